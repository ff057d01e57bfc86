"""Where two runs part: `diff` for two histories, and `verify` for one that is run several ways."""

import functools
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import arguments
from tickwork.core.state import Snapshot, digest, raw_bytes
from tickwork.core.threads import GRAIN, Threads
from tickwork.world.load import load
from tickwork.world.persistence.past import start_for
from tickwork.world.world import World


class Difference(NamedTuple):
    tick: int
    field: str
    detail: str

    def __str__(self) -> str:
        return f"tick {self.tick}, field {self.field}: {self.detail}"


class Comparison(NamedTuple):
    way: str
    difference: Difference | None


def diff(first: World, second: World) -> Difference | None:
    """The first tick and field in which the histories of two worlds differ, if any does.

    Runs can part and meet again, so both are replayed from the start and compared on every tick.
    """
    for each in first, second:
        arguments.expect(each, World, "each side of a diff", "a world, as tw.load gives")
    start, last = max(first.earliest_tick, second.earliest_tick), min(first.tick, second.tick)
    if start > last:
        return Difference(last, "tick", f"one ends here, and the other has no past before {start}")
    ours, theirs = _from_the_start(first), _from_the_start(second)
    for world in ours, theirs:
        world.step(start - world.tick)
    while not (found := _compare(ours, theirs, ignoring="seed")) and ours.tick < last:
        ours.step()
        theirs.step()
    if first.tick != second.tick:
        ends = f"they agree this far, but end at ticks {first.tick} and {second.tick}"
        return found or Difference(last, "tick", ends)
    return found or _compare(first, second, ignoring="")


def verify(world: World, ticks: int | None = None) -> list[Comparison]:
    """Run a world from the start in each way that must not matter, and compare every tick.

    It runs to the world's own tick, or for its `:ticks` if it has not run, and is left as it was.
    """
    return list(trials(world, ticks))


def trials(world: World, ticks: int | None) -> Iterator[Comparison]:
    """Those of `verify`, each as soon as it is over."""
    first = arguments.expect(world, World, "what is verified", "a world").earliest_tick
    ticks = (world.tick - first or world.default_ticks) if ticks is None else ticks
    reference = _from_the_start(world, Threads(1))
    expected = {first: _prints(reference)}
    for _ in reference.ticks(ticks):
        expected[reference.tick] = _prints(reference)
    last = reference.tick
    del reference
    if first < world.tick <= last:
        yield Comparison("as it stands", _check(world, expected))
    grain = min(GRAIN, 1 << (len(world.agents) // 16).bit_length())
    ways: dict[str, tuple[Threads, Callable[[World], World]]] = {
        "again on 1 thread": (Threads(1), _step),
        "on 2 threads": (Threads(2, grain), _step),
        "on 3 threads": (Threads(3, grain), _step),
        "traced and measured": (Threads(1), _step_watched),
        "saved and reopened": (Threads(1), _step_reopened),
        "forked": (Threads(1), _step_forked),
        "rewound": (Threads(1), functools.partial(_step_rewound, last=last)),
    }
    for way, (threads, step) in ways.items():
        rerun = _from_the_start(world, threads)
        while not (found := _check(rerun, expected)) and rerun.tick < last:
            rerun = step(rerun)
        yield Comparison(way, found)


def _from_the_start(world: World, threads: Threads | None = None) -> World:
    history, threads = world.history.entries(), threads or world.stage.threads
    return World(start_for(world.earliest_tick, history, world.model, threads), history)


def _step(world: World) -> World:
    world.step()
    return world


def _step_watched(world: World) -> World:
    world.metrics()
    world.step(events=True)
    return world


def _is_due(tick: int) -> bool:
    """At tick 0 and at each square number: often at first, and out of step with cycles."""
    return math.isqrt(tick) ** 2 == tick


def _step_reopened(world: World) -> World:
    if _is_due(world.tick):
        with tempfile.TemporaryDirectory() as folder:
            history, world.history = world.history, world.history.entries(world.tick)
            world.save(path := Path(folder, "verify.tick"))
            models = [world.model, *(each.before for each in world.history.reloads)]
            plugins = {
                plugin.name: plugin for model in reversed(models) for plugin in model.plugins
            }
            world = load(path, threads=1, plugins=plugins.values())
            world.history = history
    return _step(world)


def _step_forked(world: World) -> World:
    if _is_due(world.tick):
        history, world = world.history, world.fork()
        world.history = history
    return _step(world)


def _step_rewound(world: World, last: int) -> World:
    """Run on until a rewind is next due, and come back in place. So every tick is undone once."""
    if _is_due(tick := world.tick):
        history, world.history = world.history, world.history.entries(budget=sys.maxsize)
        world.history.offer(world.simulation)
        world.history.budget = 0  # It needs no later checkpoint.
        world.step(min((math.isqrt(tick) + 1) ** 2, last) - tick)
        world.rewind(tick)
        world.history = history
    return _step(world)


class _Prints(NamedTuple):
    """A short hash of each field on one tick."""

    names: tuple[str, ...]
    hashes: Any


def _prints(world: World) -> _Prints:
    snapshot = world.snapshot()
    hashes = [int(digest({name: values})[:15], 16) for name, values in snapshot.items()]
    return _Prints(tuple(map(sys.intern, snapshot)), np.array(hashes))


def _check(world: World, expected: dict[int, _Prints]) -> Difference | None:
    ours = dict(zip(*_prints(world), strict=True))
    theirs = dict(zip(*expected[world.tick], strict=True))
    fields = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    if not fields:
        return None
    return Difference(world.tick, fields[0], f"it differs from the first run{_also(fields)}")


def _compare(first: World, second: World, ignoring: str) -> Difference | None:
    ours, theirs = first.snapshot(), second.snapshot()
    fields = [name for name in ours | theirs if name != ignoring and not _same(ours, theirs, name)]
    if not fields:
        return None
    cell, detail = _contrast(ours.get(fields[0]), theirs.get(fields[0]))
    return Difference(first.tick, fields[0] + cell, detail + _also(fields))


def _same(ours: Snapshot, theirs: Snapshot, name: str) -> bool:
    if name not in ours or name not in theirs or _form(ours[name]) != _form(theirs[name]):
        return False
    return bool(np.array_equal(raw_bytes(ours[name]), raw_bytes(theirs[name])))


def _form(values: Any) -> tuple[Any, ...]:
    return values.shape, values.dtype


def _contrast(ours: Any, theirs: Any) -> tuple[str, str]:
    """The first cell in which two arrays differ, and its two values."""
    if ours is None or theirs is None:
        return "", "only one of them has it"
    if _form(ours) != _form(theirs):
        return "", f"{ours.size:,} values against {theirs.size:,}"
    byte = int(np.argmax(raw_bytes(ours) != raw_bytes(theirs)))
    index = np.unravel_index(byte // ours.itemsize, ours.shape)
    cell, ours, theirs = "".join(f"[{each}]" for each in index), ours[index], theirs[index]
    for name in ours.dtype.names or ():
        if ours[name].tobytes() != theirs[name].tobytes():
            return f"{cell}.{name}", f"{ours[name]} against {theirs[name]}"
    return cell, f"{ours} against {theirs}"


def _also(fields: list[str]) -> str:
    more = ", …" if fields[4:] else ""
    return f" (also in {', '.join(fields[1:4])}{more})" if fields[1:] else ""
