"""Every figure that the moore26 specification gives, rerun and judged.

Some figures follow from the rules alone, and must be met exactly. Most were measured on scenes that
the specification does not describe. There only a direction can be compared, on means over seeds.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tickwork.lattice.lattice import Lattice
from tickwork.lattice.storage.geometry import EDGES, VECTORS
from tickwork.world.load import load, loads
from tickwork.world.world import World

EXACT, DIRECTION, FAILED = "exact", "same direction; set-up not given", "FAILED"
NOT_REPRODUCED = "not reproduced"
ACTS = "no figure; the knob acts"

_SEEDS = range(1, 13)
_STANDARD_ERRORS = 4
"""With twelve seeds, a knob that did nothing would pass about once in a thousand times."""

_FULL_OFFER_SLOTS = """(world beam :ticks 24) (lattice 32) (knobs :catch_gate 1 :phase_gate 0)
    (beam (16 16 16) :along (6) :length 32 :count 96 :nu 13 :parity 1)"""
"""Every node of the beam catches a packet on every tick, so that many are deflected."""


class Finding(NamedTuple):
    figure: str
    source: str
    ours: str
    verdict: str


def _judged(holds: Any, verdict: str) -> str:
    return verdict if holds else FAILED


def _after(ticks: int, scene: str, **settings: int) -> Lattice:
    return load(scene, settings, history_bytes=0).run(ticks).lattice


class _Sample(NamedTuple):
    """One measure of one scene, with each of the seeds."""

    values: Any

    def __str__(self) -> str:
        return f"{self.values.mean():,.0f}"

    def exceeds(self, other: "_Sample") -> bool:
        """By more than chance: the differences, seed by seed, are set against their own spread."""
        gaps = self.values - other.values
        return bool(gaps.mean() > _STANDARD_ERRORS * gaps.std(ddof=1) / np.sqrt(len(gaps)))


def _sample(scene: str, measure: Callable[[Lattice], int], **knobs: int) -> _Sample:
    """`scene` is a built-in name, or the text of a world."""
    opener: Callable[..., World] = loads if scene.startswith("(") else load
    worlds = (opener(scene, knobs, seed=seed, history_bytes=0).run() for seed in _SEEDS)
    return _Sample(np.array([measure(world.lattice) for world in worlds]))


def _total(name: str) -> Callable[[Lattice], int]:
    return lambda lattice: (lattice.census() | lattice.ledger())[name]


@functools.cache
def _knot(**knobs: int) -> _Sample:
    return _sample("knot", _total("dd"), **knobs)


def _lowers_the_knot(knob: str, value: int, source: str) -> Finding:
    turned = _knot(**{knob: value})
    ours = f"knot dd {_knot()} → {turned} at {value}"
    return Finding(knob, source, ours, _judged(_knot().exceeds(turned), DIRECTION))


class _Test(NamedTuple):
    """Where to look for the effect of a knob for which the specification gives no figure."""

    label: str
    scene: str
    measure: Callable[[Lattice], int]


def _in_the_gas(total: str) -> _Test:
    return _Test(f"gas {total}", "(world gas :ticks 40) (lattice 8) (gas)", _total(total))


def _offers_beyond_the_fan(lattice: Lattice) -> int:
    return int(lattice.nonzero("incip")[1][:, VECTORS @ VECTORS[6] < 1].sum())


def _parity_of_offers(lattice: Lattice) -> int:
    return int(lattice.nonzero("incip_par")[1].sum())


_WIDE_OFFERS = _Test("offers beyond a beam's fan", _FULL_OFFER_SLOTS, _offers_beyond_the_fan)
_OFFERS_PARITY = _Test("parity of a beam's offers", _FULL_OFFER_SLOTS, _parity_of_offers)


def _lowers(knob: str, value: int, source: str, test: _Test) -> Finding:
    usual = _sample(test.scene, test.measure)
    turned = _sample(test.scene, test.measure, **{knob: value})
    ours = f"{test.label} {usual} → {turned} at {value}"
    return Finding(knob, source, ours, _judged(usual.exceeds(turned), ACTS))


def _dir_bias() -> Finding:
    level, back, forth = _knot(dir_bias=0), _knot(), _knot(dir_bias=256)
    ours = f"knot dd {level} at 0; {back} at −256; {forth} at 256"
    verdict = _judged(back.exceeds(level) and forth.exceeds(level), DIRECTION)
    return Finding("dir_bias", "dd 12 at 0; about 245 at ±256", ours, verdict)


def _commit_min() -> Finding:
    ours = f"knot dd {_knot()} → {_knot(commit_min=128)} at 128"
    verdict = _judged(not _knot(commit_min=128).values.any(), DIRECTION)
    return Finding("commit_min", "128 kills dd", ours, verdict)


def _confirm_cap() -> Finding:
    dd = {cap: _knot(confirm_cap=cap) for cap in (1, 4, 16)}
    ours = "knot dd " + "; ".join(f"{sample} at {cap}" for cap, sample in dd.items())
    verdict = DIRECTION if dd[4].exceeds(dd[1]) and dd[4].exceeds(dd[16]) else NOT_REPRODUCED
    return Finding("confirm_cap", "mild optimum at 4", ours, verdict)


def _dd_shift() -> Finding:
    turned = _knot(dd_shift=4)
    verdict = DIRECTION if turned.exceeds(_knot()) else NOT_REPRODUCED
    return Finding("dd_shift", "dd 163 → 240", f"knot dd {_knot()} → {turned} at 4", verdict)


def _res_emit() -> Finding:
    dark = "(world dark-knot :ticks 300) (lattice 32) (body (16 16 16) :radius 1)"
    off, on = (_sample(dark, _total("confirm"), res_emit=each) for each in (0, 1))
    ours = f"confirms in a knot without beams, {off} → {on}"
    return Finding("res_emit", "spectral closure", ours, _judged(on.exceeds(off), DIRECTION))


def _rail_gate() -> Finding:
    kept, ungated = (_after(2000, "rail", rail_gate=gate).ledger() for gate in (64, 0))
    ours = f"{kept['packets']} packets and {kept['heat']} heat; {ungated['packets']} packets at 0"
    verdict = _judged((kept["packets"], kept["heat"]) == (12, 0), EXACT)
    return Finding("rail_gate", "64 keeps 12 packets for 2,000 ticks", ours, verdict)


def _fusion_wall() -> Finding:
    def fuses(energy: int) -> bool:
        return _after(1, "fusion", count=1, nu=energy - 128, other_nu=128).census()["fuse"] > 0

    least = min(filter(fuses, range(250, 263)), default=None)
    ours = f"of nu sums from 250 to 262, the least to fuse is {least}"
    return Finding("fusion_wall", "256", ours, _judged(least == 256, EXACT))


def _light_speed() -> Finding:
    world, kept = load("front"), 0
    for tick in range(1, 31):
        cells, packets = world.run(1).lattice.nonzero("packet")
        found = {(channel, *cells[at]) for at, channel in np.argwhere(packets)}
        kept += found == {(channel, *(32 + tick * VECTORS[channel])) for channel in EDGES}
    ours = f"all 12 rays at hop t on {kept} ticks of 30"
    return Finding("v/c", "1.00 hop a tick", ours, _judged(kept == 30, EXACT))


def _dimer() -> Finding:
    first, late, last = (_after(t, "dimer").register("dd")[..., 3].sum() for t in (0, 500, 1000))
    ours = f"dd {first} → {late} at tick 500; {last} at 1,000"
    verdict = EXACT if late == last == 519 else NOT_REPRODUCED
    return Finding("dimer binding", "+219 → a plateau of 519", ours, verdict)


def _mass_to_bond() -> Finding:
    def mass_and_bond(ticks: int) -> tuple[int, int]:
        lattice = _after(ticks, "nucleus")
        bonds = lattice.register("winding")[16, 16, 16].reshape(-1, 2).min(axis=1)
        return lattice.ledger()["mass"], int(bonds.sum())

    found = {ticks: mass_and_bond(ticks) for ticks in (1000, 5000)}
    ours = "; ".join(f"{mass}/{bond} at {ticks:,}" for ticks, (mass, bond) in found.items())
    verdict = _judged(set(found.values()) == {(188, 644)}, "exact, from the original's start")
    return Finding("mass:bond", "1:3.4 (188/644), flat from 1,000 to 5,000", ours, verdict)


def _string_break() -> Finding:
    lattice = _after(1, "string")
    ends, flying = lattice.nonzero("mass")[1].tolist(), lattice.ledger()["mass_flight"]
    breaking = (n for n in range(1, 14) if _after(1, "string", length=n).census()["break"])
    least = next(breaking, None)
    ours = f"{' + '.join(map(str, [*ends, flying]))} = {sum(ends) + flying:,}; from {least} nodes"
    verdict = _judged((ends, flying, least) == ([768, 768], 128, 12), EXACT)
    return Finding("string-break", "2·768 + 128 = 1,664; from 12 nodes", ours, verdict)


def _recoil(scene: str, source: int, verdict: str) -> Finding:
    charges = _after(1, scene).nonzero("charge_flight")[1]
    found = sorted(charges[charges != 0].tolist())
    ours = " and ".join(f"{charge:+}" for charge in found)
    holds = found == [-source, source]
    return Finding(f"{scene} recoil", f"±{source}", ours, _judged(holds, verdict))


def _closed_box() -> Iterator[Finding]:
    world = load("box", history_bytes=0)
    start, series = world.metrics()["energy"], world.series(500)
    dust = max(abs(energy - start) for energy in series["energy"])
    ours = f"{1 - dust / start:.3%} of {start:,} on every tick; dust {dust}"
    yield Finding("conservation", "99.999% over 500 ticks; dust −5", ours, _judged(not dust, EXACT))
    vent = series["vent"][-1]
    yield Finding("vent", "127", f"{vent:,}", EXACT if vent == 127 else NOT_REPRODUCED)


def findings() -> Iterator[Finding]:
    """The sixteen knobs, and then the locked constants."""
    yield _dir_bias()
    yield _lowers_the_knot("chain_share", 128, "dd 182 → 78")
    yield _lowers_the_knot("vol_share", 256, "dd 259 → 25")
    yield _commit_min()
    yield _lowers_the_knot("catch_gate", 32, "dd 227 → 86 at 32")
    yield _confirm_cap()
    yield _fusion_wall()
    yield _dd_shift()
    yield _lowers("bend_shift", 4, "the cost of a turn", _in_the_gas("radiate"))
    yield _lowers("rad_shift", 3, "radiation at a bend", _in_the_gas("radiate"))
    yield _lowers("phase_gate", 16, "the phase window", _in_the_gas("offer"))
    yield _res_emit()
    yield _lowers("ground_floor", 4096, "the ground state", _in_the_gas("emit"))
    yield _lowers("deflect_align", 256, "how deflections align", _WIDE_OFFERS)
    yield _rail_gate()
    yield _lowers("par_flip", 128, "how often offers invert", _OFFERS_PARITY)

    yield _light_speed()
    yield _dimer()
    yield _mass_to_bond()
    yield _string_break()
    yield _recoil("string", 8, EXACT)
    yield _recoil("fusion", 75, "exact, in a scene chosen for it")
    yield from _closed_box()
