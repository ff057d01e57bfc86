"""`tickwork check`."""

from pathlib import Path

from tickwork.cli.common import (
    Settings,
    Using,
    WorldName,
    assignments,
    compile_notice,
    open_world,
    print_warnings,
    say,
)
from tickwork.core.text import counted


def check(name: WorldName, settings: Settings = None, using: Using = None) -> None:
    """Report every mistake in a world, without running it."""
    from tickwork.core.threads import Threads
    from tickwork.world.load import start_of
    from tickwork.world.model.recipes import recipe_of
    from tickwork.world.persistence.save import is_save
    from tickwork.world.simulation import Simulation

    if is_save(Path(name)):
        simulation = open_world(name, settings, using=using).simulation
    else:
        model = start_of(recipe_of(name), assignments(settings), None).model
        with compile_notice():
            simulation = Simulation(model, Threads())
    warnings = simulation.stage.mistakes.warnings
    print_warnings(warnings)
    count = f", {counted(len(warnings), 'warning')}" if warnings else ""
    say(f"{simulation.header.name}: no mistakes{count}")
