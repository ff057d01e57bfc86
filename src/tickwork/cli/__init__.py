"""The command line: a file per command, each a thin layer over the Python API.

A command imports the engine inside its function, so that `--help` stays quick.
"""

import atexit
import gc
import importlib
import io
import sys
import warnings
from typing import Annotated

import typer

from tickwork import __version__
from tickwork.cli.lattice import lattice
from tickwork.core.errors import BadInput, WorldWarning

COMMANDS = [
    "run",
    "check",
    "worlds",
    "new",
    "why",
    "verify",
    "diff",
    "plan",
    "sweep",
    "view",
    "serve",
]
"""Each is the function of that name in the module of that name."""

app = typer.Typer(
    name="tickwork",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"tickwork {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", help="Show the version.", callback=_print_version)


@app.callback()
def _tickwork(_: Annotated[bool, _VERSION] = False) -> None:
    """Deterministic simulation of flows, minds and a lattice, on one clock."""


for _name in COMMANDS:
    app.command()(getattr(importlib.import_module(f"tickwork.cli.{_name}"), _name))
app.add_typer(lattice, name="lattice")


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 for success, 1 for a negative answer, 2 for bad input and 130 for Ctrl-C."""
    if arguments is None:
        # Collecting while Numba is imported, and again on the way out, takes a quarter of a start.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            # `run` and `check` print a world's warnings in their own way.
            warnings.simplefilter("ignore", WorldWarning)
            app(arguments, prog_name="tickwork")
    except Exception as error:
        from tickwork.world.model.sources import describe_failure, spot_in_model

        if not isinstance(error, BadInput | OSError | MemoryError) and not spot_in_model(error):
            raise
        print(describe_failure(error), file=sys.stderr)
        sys.exit(2)
