"""`tickwork why`."""

import contextlib
import json
import sys
from typing import Annotated

import typer

from tickwork.cli.common import Seed, Settings, ThreadCount, Using, WorldName, open_world


def why(
    name: WorldName,
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A name or an id; or a TERM alone.")
    ],
    term: Annotated[
        str | None,
        typer.Argument(metavar="[TERM]", help="A fact, value or step, or a name such as a law's."),
    ] = None,
    tick: Annotated[
        int | None,
        typer.Option(metavar="T", min=0, help="Instead of the end of the run, or a save's tick."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the tree as data.")] = False,
    seed: Seed = None,
    threads: ThreadCount = None,
    settings: Settings = None,
    using: Using = None,
) -> None:
    """Say why an agent does what it does, or why TERM is so, or why not."""
    from tickwork.world.why import Witness, read_question
    from tickwork.world.why_really import who_and_what

    world = open_world(name, settings, seed, threads, using)
    who, term = who_and_what(world, agent, term)
    read_question(term)
    with contextlib.redirect_stdout(sys.stderr):
        if world.tick == 0 and who is not None:
            # Watching this run spares a mind's explanation a second one.
            witness = Witness(world, who)
            world.witness = witness.run() if tick is None else witness.run_to(tick)
        elif world.tick == 0 and tick is None:
            world.run()
        else:
            world.step(max((tick or 0) - world.tick, 0))
        reason = world.why(who, term, tick, past=True)
    print(json.dumps(reason.data()) if as_json else reason)
