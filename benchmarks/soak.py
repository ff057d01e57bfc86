"""A long run of minds, flows and a lattice, which must keep its invariants in flat memory."""

import gc
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

import tickwork as tw
from benchmarks.table import Figure, Options, Row

MIXED = Path(__file__).with_name("mixed.world")
STAGES = 10


class Reading(NamedTuple):
    resident: int
    state: int
    """The bytes of a save."""
    born: int


def soak(ticks: int) -> list[Reading]:
    """Run in stages, and check every invariant after each."""
    world = tw.load(MIXED, threads=1, history_bytes=0)
    conserved, readings = _conserved(world), []
    for _ in range(STAGES):
        world.step(ticks // STAGES - 20)
        file = io.BytesIO()
        world.save(file)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "soak.tick").write_bytes(file.getvalue())
            twin = tw.load(Path(folder, "soak.tick"), threads=2, history_bytes=0)
        world.step(20)
        twin.step(20, events=True)
        assert twin.digest() == world.digest(), "reopening, tracing or threads changed the run"
        assert _conserved(world) == conserved, "energy, charge or money was not conserved"
        del twin
        gc.collect()
        born = world.simulation.truth.state.population.born
        readings.append(Reading(psutil.Process().memory_info().rss, file.tell(), born))
    return readings


def _conserved(world: tw.World) -> tuple[int, ...]:
    ledger, economy = world.lattice.ledger(), world.stage.substrates["economy"].state
    return ledger["energy"], ledger["charge"], int(economy.balances[1:].sum())


def rows(options: Options) -> Iterator[Row]:
    ticks = 2000 if options.quick else 100_000
    start = time.perf_counter()
    readings = soak(ticks)
    speed = Figure((time.perf_counter() - start,)).rate(ticks, "ticks")
    half, last = readings[STAGES // 2 - 1], readings[-1]
    yield Row(f"Soak of {ticks:,} ticks over all three substrates", speed)
    growth = Figure((max(last.resident - half.resident, 0),), "B")
    yield Row("Soak: growth of memory in its second half", growth, limit=8e6)
    each = Figure((max(last.state - half.state, 0) / (last.born - half.born),), "B")
    yield Row("Soak: growth of a save, for each birth", each)
