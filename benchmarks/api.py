"""What a game loop and a notebook feel: one step, a frame, a save, a fork, history and start-up."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import tickwork as tw
from benchmarks.table import Figure, Options, Row, measure, seconds
from tickwork.world.persistence.history import INTERVAL

PEOPLE_A_PLACE = 8


def village(people: int, **options: object) -> tw.World:
    return tw.load(
        "village", people=people, side=round((people / PEOPLE_A_PLACE) ** 0.5), **options
    )


def rows(options: Options) -> Iterator[Row]:
    yield from start_up(options)
    yield from single_steps(options)
    yield frames(options)
    yield from tables(options)
    yield from questions(options)
    yield from large_state(options)
    yield long_history(options)


def start_up(options: Options) -> Iterator[Row]:
    for arguments, limit in [("--help", 0.3), ("run empty-cave", 1.5)]:
        command = [sys.executable, "-m", "tickwork", *arguments.split()]
        taken = measure(lambda c=command: subprocess.check_output(c), options.repeats)
        yield Row(f"`tickwork {arguments}`, once compiled", taken, limit=limit)


def single_steps(options: Options) -> Iterator[Row]:
    count = 200 if options.quick else 5000
    cases = [
        ("`step()` of an empty world", tw.loads("(world empty)"), None),
        ("`step()` of one villager", tw.load("village", people=1), 100e-6),
    ]
    for work, world, limit in cases:
        taken = measure(lambda w=world: [w.step() for _ in range(count)], options.repeats)
        yield Row(work, taken / count, limit=limit)


def frames(options: Options) -> Row:
    world, count = village(10_000), 2 * INTERVAL if options.quick else 2000
    ticks = np.array([[seconds(world.step) for _ in range(count)] for _ in range(options.repeats)])
    return Row(
        "A tick of 10,000 minds, 99th percentile",
        Figure(tuple(np.percentile(ticks, 99, axis=1))),
        limit=1 / 60,
        note=f"{len(world.history.checkpoints)} checkpoints kept; worst {ticks.max() * 1e3:.1f} ms",
    )


def tables(options: Options) -> Iterator[Row]:
    """A table after every tick, as a game would ask for it."""
    count = 50 if options.quick else 500
    for side in 35, 300:
        world = tw.load("village", people=10_000, side=side, threads=1, history_bytes=0).run(100)
        frames = [
            [(seconds(world.step), seconds(world.agents.table)) for _ in range(count)]
            for _ in range(options.repeats)
        ]
        ticks, tables = (Figure(tuple(each)) for each in np.mean(frames, axis=1).T)
        work = f"The table of 10,000 minds on {side} × {side}"
        note = f"{world.agents.table().num_columns} columns; one thread"
        yield Row(work, tables, "A tick", ticks, 1, note=note)


def questions(options: Options) -> Iterator[Row]:
    world = village(1000 if options.quick else 10_000).run(1000)
    name, others = f"{len(world.agents):,} minds", iter(world.agents)
    cases = {
        f"`why` among {name}, with a replay": lambda: next(others).why(past=True),
        "A tick and `why` again, of the same mind": lambda: world.run(1).why(0, past=True),
    }
    for work, ask in cases.items():
        yield Row(work, measure(ask, options.repeats))


def large_state(options: Options) -> Iterator[Row]:
    people = 20_000 if options.quick else 1_000_000
    world = village(people)
    world.step(INTERVAL - 1)
    offering, after = seconds(world.step), seconds(world.step)
    world.digest()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    yield Row(
        f"Peak memory of {people:,} minds, with default history and a digest",
        Figure((peak,), "B"),
        limit=2e9,
        note=f"a tick that may checkpoint: {offering * 1e3:.0f} ms; the next: {after * 1e3:.0f} ms",
    )
    present = measure(lambda: world.why(people // 2, past=False), options.repeats)
    yield Row(f"`why` among {people:,} minds, without a replay", present)
    yield from copies(world, f"{people:,} minds", options)


def copies(world: tw.World, name: str, options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        save, plain = Path(folder, "world.tick"), Path(folder, "plain")
        world.save(save)
        content = np.fromfile(save, np.uint8)

        def write() -> None:
            with plain.open("wb") as file:
                file.write(content.data)
                os.fsync(file.fileno())

        cases = [
            ("Save", lambda: world.save(save), "writing its bytes", write),
            ("Reopen", lambda: tw.load(save), "reading its bytes", plain.read_bytes),
            ("Fork", world.fork, "copying its bytes", content.copy),
        ]
        for verb, work, peer, baseline in cases:
            _warm_up, *rounds = [
                (making(work), making(baseline)) for _ in range(1 + options.repeats)
            ]
            ours, theirs = map(Figure, zip(*rounds, strict=True))
            size = f"{len(content) / 1e6:.0f} MB"
            yield Row(f"{verb} {name}", ours, peer, theirs, target=1 / 3, note=size)


def making(work: Callable[[], object]) -> float:
    """The seconds to make something, without those to free it."""
    kept: list[object] = []
    return seconds(lambda: kept.append(work()))


def long_history(options: Options) -> Row:
    """The budget is a small one, which a small world fills."""
    budget, ticks, most = 16 * 2**20, 2000 if options.quick else 100_000, 0
    world = village(1000, history_bytes=budget)
    while world.tick < ticks:
        world.command("(put fish p-1-1 1)")
        world.step(10)
        most = max(most, world.history.bytes)
    back = seconds(lambda: world.rewind(ticks - 100))
    return Row(
        f"History of 1,000 minds over {ticks:,} ticks, at its largest",
        Figure((most,), "B"),
        limit=budget,
        note=f"a command every 10 ticks; going back 100 ticks takes {back:.2f} s",
    )
