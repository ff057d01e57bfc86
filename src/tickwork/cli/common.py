"""What the commands share: their arguments, opening a world, and showing progress."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tickwork.core.errors import BadInput
from tickwork.core.text import printable

if TYPE_CHECKING:
    from tickwork.world.world import World

WorldName = Annotated[
    str,
    typer.Argument(
        metavar="WORLD", help="A built-in name, a .world file, a .tick file or model.py:build."
    ),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Instead of the world's :seed.")]
ThreadCount = Annotated[
    int | None, typer.Option("--threads", metavar="N", help="One a core by default.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter. May be repeated."),
]
Using = Annotated[
    str | None,
    typer.Option(metavar="MODEL.PY:BUILD", help="Where a save's Python systems come from."),
]
NewModel = Annotated[
    str | None, typer.Option("--model", metavar="WORLD", help="Open a save under this model.")
]
Renames = Annotated[
    list[str] | None,
    typer.Option("--rename", metavar="OLD=NEW", help="A name that --model has changed."),
]
Drops = Annotated[
    list[str] | None,
    typer.Option("--drop", metavar="NAME", help="Lose what a save holds under this name."),
]

_REDRAW_SECONDS = 0.1


def assignments(given: Iterable[str] | None, option: str = "--set") -> dict[str, Any]:
    from tickwork.world.model.sources import Typed

    values = {}
    for each in given or ():
        name, _, value = (side.strip() for side in each.partition("="))
        if not name or not value:
            raise BadInput(f"{option} takes NAME=VALUE, not '{each}'")
        values[name.removeprefix("$")] = Typed(value)
    return values


def revision(
    world: str, model: str | None, renames: list[str] | None, drop: list[str] | None
) -> dict[str, Any]:
    """The options of `load` for `--model`, `--rename` and `--drop`."""
    from tickwork.world.persistence.save import is_save

    if not (model or renames or drop):
        return {}
    if not is_save(Path(world).expanduser()):
        raise BadInput(f"--model, --rename and --drop are for a save, and {world} is not one")
    return {"model": model, "renames": assignments(renames, "--rename"), "drop": drop}


def open_world(
    world: str,
    settings: Iterable[str] | None = None,
    seed: int | None = None,
    threads: Any = None,
    using: str | None = None,
    **options: Any,
) -> "World":
    from tickwork.world.load import load, start_of
    from tickwork.world.model.recipes import recipe_of

    with compile_notice(), contextlib.redirect_stdout(sys.stderr):
        plugins = start_of(recipe_of(using), {}, None).model.plugins if using else ()
        values = assignments(settings)
        opened = load(world, values, seed=seed, threads=threads, plugins=plugins, **options)
    if opened.migration:
        print_migration(opened.migration)
    return opened


def print_migration(report: object) -> None:
    for line in str(report).splitlines():
        print(printable(line), file=sys.stderr)


@contextlib.contextmanager
def compile_notice() -> Iterator[None]:
    """Say once that a wait has begun, if a kernel turns out not to be in the cache."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, _: object) -> None:
            if not self.given:
                print("Compiling for this machine. Later runs start at once.", file=sys.stderr)
            self.given = True

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextlib.contextmanager
def progress_bar(label: str, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call, as often as you like, with how much is done and the total."""
    if not shown:
        yield lambda done, total: None
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console.Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
    )
    task, due, latest = bar.add_task(printable(label)), 0.0, (0, 0)

    def show(done: int, total: int) -> None:
        nonlocal due, latest
        latest = done, total
        if time.monotonic() >= due:
            bar.update(task, completed=done, total=total, refresh=True)
            bar.start()
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    finally:
        if due:
            bar.update(task, completed=latest[0], total=latest[1])
            bar.stop()


def print_warnings(warnings: Iterable[Exception]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def say(text: str) -> None:
    """Print a line that may hold names from a file."""
    print(printable(text))
