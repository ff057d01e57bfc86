"""`tickwork run`."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from tickwork.cli.common import (
    Drops,
    NewModel,
    Renames,
    Seed,
    Settings,
    ThreadCount,
    Using,
    WorldName,
    open_world,
    print_warnings,
    progress_bar,
    revision,
    say,
)
from tickwork.core.errors import BadInput, LimitExceeded
from tickwork.core.text import counted

if TYPE_CHECKING:
    from tickwork.world.world import World

STORY_AGENTS = 12
CROWD = 100
"""A story that nobody asked for ends when births bring the population above this."""
"""The most agents whose doings are told without being asked for."""


def _file(suffixes: str, purpose: str) -> Any:
    return Option(metavar=suffixes, help=purpose, readable=False)


def _count(purpose: str, least: int = 1) -> Any:
    return Option(metavar="N", min=least, help=purpose)


def run(
    context: typer.Context,
    name: WorldName,
    ticks: Annotated[int | None, _count("Instead of :ticks. Further ticks, for a save.", 0)] = None,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    save: Annotated[Path | None, _file("F.tick", "Save the world at the end.")] = None,
    save_every: Annotated[int | None, _count("Also save on every Nth tick.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from --save, if it exists.")] = False,
    trace: Annotated[Path | None, _file("F.jsonl", "Write every event.")] = None,
    record: Annotated[Path | None, _file("F.parquet|F.csv", "Write metrics by tick.")] = None,
    record_every: Annotated[int, _count("Record only every Nth tick.")] = 1,
    plot: Annotated[Path | None, _file("F.png", "Draw the metrics, and any lattice.")] = None,
    story: Annotated[bool | None, Option(help="Tell the story, whatever the size.")] = None,
    follow: Annotated[list[str] | None, Option(metavar="AGENT", help="Tell its story.")] = None,
    using: Using = None,
    model: NewModel = None,
    renames: Renames = None,
    drop: Drops = None,
    mpi: Annotated[bool, Option("--mpi", help="Spread the lattice over mpiexec's ranks.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object only.")] = False,
) -> None:
    """Run a world. A small one is told as a story."""
    from tickwork.cli.outputs import Outputs
    from tickwork.core.interrupts import HeldInterrupt

    workers = context.with_resource(_ranks(threads)) if mpi else threads
    outputs = Outputs(save, save_every, trace, record, record_every, plot)
    context.with_resource(outputs.reserved(name))
    if resume and (not save or Path(name).resolve() == save.resolve()):
        raise BadInput("--resume needs a --save file other than WORLD")
    options = revision(name, model, renames, drop) | {"history_bytes": 0, "unattended": True}
    world = open_world(name, settings, seed, workers, using, **options)
    print_warnings(world.stage.mistakes.warnings)
    if mpi and "lattice" not in world.stage.substrates:
        raise BadInput(f"--mpi spreads a lattice, and the world '{world.name}' has none")
    end = world.tick + (world.default_ticks if ticks is None else ticks)
    if resumed := bool(resume and save and save.exists()):
        expected, pool = world.model, world.stage.threads
        del world
        world = _resume(save, expected, pool)

    followed = world.agents.ids_of(follow or ())
    if is_unasked := story is None and not follow:
        story = _is_small(world)
    elif story is None:
        story = True
    telling = story and not as_json
    watch = bool(trace) or (telling and (followed or True))
    tell = _storyteller(world, followed)
    seconds, first = 0.0, world.tick
    with HeldInterrupt(signal.SIGINT, signal.SIGTERM) as interrupt:
        with (
            outputs.follow(world, resumed) as after_tick,
            progress_bar(world.name, sys.stderr.isatty() if as_json else not telling) as show,
            contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout),
            _held_limit(
                world, rewind=bool(save or plot or (record and record_every > 1))
            ) as exceeded,
        ):
            started = time.perf_counter()
            for events in world.ticks(max(end - first, 0), watch):
                seconds += time.perf_counter() - started
                after_tick(events)
                show(world.tick, end)
                if telling and is_unasked and len(world.agents) > CROWD:
                    telling = False
                    typer.echo(f"Over {CROWD} agents now; --story tells it all.", err=True)
                if telling:
                    with _outlasting_a_reader(bool(save or trace or record or plot)):
                        tell(events)
                if interrupt.waiting:
                    break
                started = time.perf_counter()
            else:
                show(world.tick, world.tick)
        if exceeded:
            raise exceeded[0]
        (_print_json if as_json else _print_summary)(world, seconds)
        if interrupt.waiting:
            typer.echo(f"Stopped after tick {world.tick}.", err=True)


@contextlib.contextmanager
def _outlasting_a_reader(has_files_to_write: bool) -> Iterator[None]:
    """The story may be piped to `head`, and the files that were asked for are still wanted."""
    try:
        yield
    except BrokenPipeError:
        if not has_files_to_write:
            raise
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


@contextlib.contextmanager
def _held_limit(world: "World", rewind: bool) -> Iterator[list[LimitExceeded]]:
    """A run that reaches a limit first writes what was asked for, as of its last whole tick."""
    exceeded: list[LimitExceeded] = []
    try:
        yield exceeded
    except LimitExceeded as error:
        exceeded.append(error.with_traceback(None))
        if rewind:
            world.rewind(world.tick)


def _ranks(threads: int | None) -> contextlib.AbstractContextManager[Any]:
    from tickwork.experiments.ranks import ranks

    return ranks(threads)


def _resume(save: Any, model: Any, threads: Any) -> "World":
    from tickwork.world.load import load
    from tickwork.world.persistence.atomic_files import remove_drafts
    from tickwork.world.persistence.save import is_save

    if not is_save(save):
        raise BadInput(f"{save} is not a save, so it cannot resume")
    world = load(save, threads=threads, plugins=model.plugins, history_bytes=0)
    if world.model.fingerprint() != model.fingerprint():
        raise BadInput(f"{save} comes from another world, seed or settings, so it cannot resume")
    remove_drafts(save)
    typer.echo(f"Resuming from tick {world.tick} of {save}.", err=True)
    return world


def _is_small(world: "World") -> bool:
    """With nobody in it, a world's story is that of its places. A lattice has none."""
    if agents := len(world.agents):
        return agents <= STORY_AGENTS
    places = world.stage.vocabulary.place_count
    return places <= STORY_AGENTS and "lattice" not in world.stage.substrates


def _storyteller(world: "World", followed: frozenset[int]) -> Callable[[list[Any]], None]:
    from tickwork.explain.story.narrator import Narrator

    narrator = Narrator(world.stage.vocabulary)
    names = set(map(world.agents.name_of, followed))

    def tell_all(events: list[Any]) -> None:
        for line in narrator.lines([e for e in events if not names or e.get("agent") in names]):
            print(f"{line.tick:>5}  {line.picture}  {line.sentence}")

    return tell_all


def _print_json(world: "World", seconds: float) -> None:
    from tickwork.world.persistence.atomic_files import json_lines

    summary = {"world": world.name, "tick": world.tick, "digest": world.digest()}
    summary |= {"agents": len(world.agents), "seconds": seconds, "metrics": world.metrics()}
    typer.echo(json_lines([summary]), nl=False)


def _print_summary(world: "World", seconds: float) -> None:
    from tickwork.world.output.notebook import figure

    agents = f", {counted(len(world.agents), 'agent')}" if world.simulation.truth else ""
    ending = ", where its :until holds" if world.finished else ""
    say(f"{world.name}: tick {world.tick:,}{ending}{agents}, {seconds:,.3f} s in ticks")
    rows = [(name, figure(value)) for name, value in world.metrics().items()]
    rows.append(("digest", world.digest()))
    width = max(len(name) for name, _ in rows)
    for name, value in rows:
        say(f"  {name:<{width}}  {value}")
