"""`tickwork diff`."""

from typing import Annotated

import typer

from tickwork.cli.common import Using, open_world, say


def diff(
    first: Annotated[str, typer.Argument(metavar="A.tick")],
    second: Annotated[str, typer.Argument(metavar="B.tick")],
    using: Using = None,
) -> None:
    """Find the tick and field at which two saved runs part."""
    from tickwork.world import compare

    ours, theirs = (open_world(each, using=using) for each in (first, second))
    if ours.seed != theirs.seed:
        say(f"The seeds are {ours.seed} and {theirs.seed}.")
    for name, value in ours.parameters.items():
        if theirs.parameters.get(name, value) != value:
            say(f"The parameter {name} is {value} and {theirs.parameters[name]}.")
    difference = compare.diff(ours, theirs)
    say(f"They part at {difference}" if difference else f"The same, from tick 0 to {ours.tick}.")
    raise typer.Exit(1 if difference else 0)
