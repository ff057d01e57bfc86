"""`tickwork verify`."""

from typing import Annotated

import typer

from tickwork.cli.common import Seed, Settings, Using, WorldName, open_world, say


def verify(
    name: WorldName,
    ticks: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Instead of :ticks, or a save's tick.")
    ] = None,
    seed: Seed = None,
    settings: Settings = None,
    using: Using = None,
) -> None:
    """Check that threads, tracing, saves, forks and rewinds change nothing."""
    from tickwork.world import compare

    agreed = True
    for way, difference in compare.trials(open_world(name, settings, seed, None, using), ticks):
        say(f"{way}: {f'DIFFERS at {difference}' if difference else 'the same on every tick'}")
        agreed = agreed and not difference
    raise typer.Exit(0 if agreed else 1)
