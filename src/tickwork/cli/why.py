"""`tickwork why`."""

import contextlib
import json
import sys
from typing import Annotated

import typer

from tickwork.cli.common import Seed, Settings, ThreadCount, Using, WorldName, open_world


def why(
    name: WorldName,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A name or an id.")],
    term: Annotated[
        str | None,
        typer.Argument(metavar="[TERM]", help="A fact, a step, or a need, rule or action's name."),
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
    """Say why an agent does what it does, or believes TERM, or why not."""
    from tickwork.world.why import Witness, read_question

    question, world = read_question(term), open_world(name, settings, seed, threads, using)
    who = world.agents.id_of(agent)
    with contextlib.redirect_stdout(sys.stderr):
        if world.tick == 0:
            witness = Witness(world, who)
            reason = (witness.run() if tick is None else witness.run_to(tick)).explain(question)
        else:
            world.step(max((tick or 0) - world.tick, 0))
            reason = world.why(who, term, tick, past=True)
    print(json.dumps(reason.data()) if as_json else reason)
