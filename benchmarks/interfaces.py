"""What lies around a tick: each way to drive a world, and how each use grows with a world."""

import functools
import gc
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import tickwork as tw
from benchmarks import shapes
from benchmarks.api import village
from benchmarks.table import Figure, Options, Row, measure, seconds, side_by_side
from tickwork.explain.story.narrator import Narrator
from tickwork.viewer.scene import Lens, Scenery, encode
from tickwork.viewer.timeline import Timeline
from tickwork.world.output.protocol import reply
from tickwork.world.persistence.atomic_files import json_lines

MOST_GROWTH = 30
"""For ten times the size, linear work takes 10 times as long, and quadratic work 100."""
NOTICEABLE = 0.002
"""Seconds. The growth of anything quicker is counted from here, since it is mostly noise."""

REQUESTS = {
    "command": {"text": "(put fish #1 N)"},
    "query": {"text": "(at ?a p-0-0) (fed ?a)"},
    "agent": {"agent": 1},
    "why": {"agent": 1, "past": False},
    "metrics": {},
}
"""N is a new number each time, since a command that repeats is not read again."""


def rows(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from command_line(Path(folder), options)
        yield from requests(options)
        yield events(options)
        for shape, size in shapes.SIZES.items():
            yield growth(shape, size // 10 if options.quick else size, Path(folder))


def command_line(folder: Path, options: Options) -> Iterator[Row]:
    people, ticks = (200, 20) if options.quick else (2000, 300)
    world = f"village --set people={people} --set side=16"
    run = f"run {world} --ticks {ticks}"
    commands = {
        "`run --record`": f"{run} --record a.parquet",
        "`run --trace`": f"{run} --trace a.jsonl",
        "`run --plot`": f"{run} --plot a.png",
        "`serve`, a request a tick,": f"serve {world}",
        "`why`": f"why {world} 1 --tick {ticks}",
        "`sweep` of one run": f"sweep {world} --ticks {ticks} --out sweep",
    }

    def call(arguments: str) -> None:
        command = [sys.executable, "-m", "tickwork", *arguments.split()]
        steps, fresh = b'{"op": "step"}\n' * ticks, tempfile.mkdtemp(dir=folder)
        subprocess.run(command, input=steps, cwd=fresh, capture_output=True, check=True)

    calls = [functools.partial(call, arguments) for arguments in (run, *commands.values())]
    tw.load("village")  # So that no command waits for the compiler.
    plain, *others = side_by_side(*calls, repeats=1 if options.quick else 2, warm=False)
    for name, taken in zip(commands, others, strict=True):
        yield Row(f"{name} of {people:,} minds for {ticks} ticks", taken, "plain `run`", plain)


def requests(options: Options) -> Iterator[Row]:
    few, many = (village(people).run(50) for people in (300, 2000 if options.quick else 100_000))

    numbers = itertools.count(1)

    def ask(world: tw.World, message: bytes) -> None:
        answer = reply(world, message.replace(b"N", b"%d" % next(numbers)))
        assert "error" not in answer, answer
        json_lines([answer])

    for op, fields in REQUESTS.items():
        message = json.dumps({"op": op, **fields}).encode()
        calls = (functools.partial(ask, world, message) for world in (many, few))
        large, small = side_by_side(*calls, repeats=options.repeats)
        yield Row(f"The request `{op}` among {len(many.agents):,} minds", large, "among 300", small)


def events(options: Options) -> Row:
    world, counts = village(1000 if options.quick else 10_000).run(100), []
    taken = measure(lambda: counts.append(len(world.step(10, True))), options.repeats)
    rates = (count / each for count, each in zip(counts[1:], taken.samples, strict=True))
    work = f"`step(events=True)` of {len(world.agents):,} minds"
    return Row(work, Figure(tuple(rates), "events/s"))


def growth(shape: shapes.Shape, size: int, folder: Path) -> Row:
    """Each use is timed twice at each size, and the quicker time counts."""
    passes = [times(shapes.text(shape, n), folder) for n in (size // 10, size) * 2]
    small, large = ({use: min(a[use], b[use]) for use in a} for a, b in (passes[::2], passes[1::2]))
    factors = {use: large[use] / max(small[use], NOTICEABLE) for use in large}
    steepest, slowest = max(factors, key=factors.get), max(large, key=large.get)
    return Row(
        f"{shape.__name__.replace('_', ' ').capitalize()}: growth from {size // 10:,} to {size:,}",
        Figure((factors[steepest],), "times"),
        limit=MOST_GROWTH,
        note=f"of {steepest}; the slowest use is {slowest}, at {Figure((large[slowest],))}",
    )


def times(text: str, folder: Path) -> dict[str, float]:
    worlds = []
    loading = seconds(lambda: worlds.append(tw.loads(text)))
    gc.collect()  # Or the pause would fall on whichever use came next.
    return {"loading": loading} | {name: seconds(use) for name, use in uses(*worlds, folder)}


def uses(world: tw.World, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each is made before the next is asked for."""
    told, save = [], folder / "world.tick"
    yield "ticks", lambda: world.step(12)
    yield "a trace", lambda: json_lines(world.step(2, events=True))
    yield "following one agent", lambda: told.extend(world.step(2, events=0))
    yield "its story", lambda: list(Narrator(world.stage.vocabulary).lines(told))
    yield "a command", lambda: (world.command("(put fish #0 1)"), world.step())
    yield "a query", lambda: world.query("(at ?a ?p) (at fish ?p)")
    yield "metrics", world.metrics
    yield "a table of agents", world.agents.table
    yield "`why`", lambda: str(world.why(0, "(at fish ?p)", past=False))
    yield "`why` with a replay", lambda: str(world.why(0, past=True))
    yield "a save", lambda: world.save(save)
    yield "reopening", lambda: tw.load(save)
    lens = Lens(agent=0, believed=True)
    yield "a picture", lambda: encode(Scenery(Timeline(world), 1).draw(lens, at_leisure=False))
