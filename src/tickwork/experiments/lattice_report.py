"""Every figure that the moore26 specification gives, rerun and judged.

Some figures follow from the rules alone, and must be met exactly. Most were measured on scenes that
the specification does not describe. There only a direction can be compared, or nothing at all.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tickwork.lattice.knobs import DEFAULTS
from tickwork.lattice.lattice import Lattice
from tickwork.lattice.storage.geometry import EDGES, VECTORS
from tickwork.world.load import load, loads

EXACT, DIRECTION, FAILED = "exact", "same direction; set-up not given", "FAILED"
UNKNOWN, UNSEEN = "set-up not given", "not seen; set-up not given"
ACTS = "no figure; the knob acts"


class Finding(NamedTuple):
    figure: str
    source: str
    ours: str
    verdict: str


def _judged(holds: Any, verdict: str) -> str:
    return verdict if holds else FAILED


def _after(ticks: int, scene: str, **settings: int) -> Lattice:
    return load(scene, settings, history_bytes=0).run(ticks).lattice


@functools.cache
def _knot(**knobs: int) -> int:
    return _after(300, "knot", **knobs).ledger()["dd"]


def _lowers_the_knot(knob: str, value: int, source: str) -> Finding:
    turned = _knot(**{knob: value})
    ours = f"knot dd {_knot():,} → {turned:,} at {value}"
    return Finding(knob, source, ours, _judged(turned < _knot(), DIRECTION))


def _acts_on_the_gas(knob: str, value: int, source: str, count: str) -> Finding:
    gases = (_after(40, "gas", side=8, **{knob: each}) for each in (DEFAULTS[knob], value))
    usual, turned = ((gas.census() | gas.ledger())[count] for gas in gases)
    ours = f"gas {count} {usual:,} → {turned:,} at {value}"
    return Finding(knob, source, ours, _judged(usual != turned, ACTS))


def _dir_bias() -> Finding:
    level, back, forth = _knot(dir_bias=0), _knot(), _knot(dir_bias=256)
    ours = f"knot dd {level:,} at 0; {back:,} at −256; {forth:,} at 256"
    verdict = _judged(level < min(back, forth), DIRECTION)
    return Finding("dir_bias", "dd 12 at 0; about 245 at ±256", ours, verdict)


def _commit_min() -> Finding:
    ours = f"knot dd {_knot():,} → {_knot(commit_min=128):,} at 128"
    verdict = _judged(not _knot(commit_min=128), DIRECTION)
    return Finding("commit_min", "128 kills dd", ours, verdict)


def _confirm_cap() -> Finding:
    dd = {cap: _knot(confirm_cap=cap) for cap in (1, 4, 16)}
    ours = "knot dd " + "; ".join(f"{value:,} at {cap}" for cap, value in dd.items())
    verdict = DIRECTION if dd[4] > max(dd[1], dd[16]) else UNSEEN
    return Finding("confirm_cap", "mild optimum at 4", ours, verdict)


def _dd_shift() -> Finding:
    usual, turned = (_after(8, "dimer", dd_shift=s).register("dd")[16, 16, 16, 3] for s in (2, 4))
    ours = (
        f"knot dd {_knot():,} → {_knot(dd_shift=4):,} at 4; dimer's at tick 8, {usual} → {turned}"
    )
    return Finding("dd_shift", "dd 163 → 240", ours, UNKNOWN)


def _res_emit() -> Finding:
    dark = "(world dark-knot) (lattice 32) (body (16 16 16) :radius 1)"
    off, on = (loads(dark, res_emit=each).run(300).lattice.census()["confirm"] for each in (0, 1))
    ours = f"confirms in a knot without beams, {off} → {on}"
    return Finding("res_emit", "spectral closure", ours, _judged(on > off, DIRECTION))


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
    return Finding("dimer binding", "+219 → a plateau of 519", ours, UNKNOWN)


def _mass_to_bond() -> Finding:
    def ratio(ticks: int) -> str:
        lattice = _after(ticks, "nucleus")
        bonds = lattice.register("winding")[16, 16, 16].reshape(-1, 2).min(axis=1)
        mass, bond = lattice.ledger()["mass"], 2 * bonds[bonds >= DEFAULTS["commit_min"]].sum()
        return f"1:{bond / mass:.2f} ({mass}/{bond}) at {ticks:,}"

    source = "1:3.4 (188/644), flat from 1,000 to 5,000"
    return Finding("mass:bond", source, f"{ratio(1000)}; {ratio(5000)}", UNKNOWN)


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
    yield Finding("vent", "127", f"{series['vent'][-1]:,}", UNKNOWN)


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
    yield _acts_on_the_gas("bend_shift", 4, "the cost of a turn", "dd")
    yield _acts_on_the_gas("rad_shift", 3, "radiation at a bend", "radiate")
    yield _acts_on_the_gas("phase_gate", 16, "the phase window", "offer")
    yield _res_emit()
    yield _acts_on_the_gas("ground_floor", 4096, "the ground state", "emit")
    yield _acts_on_the_gas("deflect_align", 256, "how deflections align", "heat")
    yield _rail_gate()
    yield _acts_on_the_gas("par_flip", 128, "how often offers invert", "dd")

    yield _light_speed()
    yield _dimer()
    yield _mass_to_bond()
    yield _string_break()
    yield _recoil("string", 8, EXACT)
    yield _recoil("fusion", 75, "exact, in a scene chosen for it")
    yield from _closed_box()
