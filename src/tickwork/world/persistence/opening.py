"""From a `.tick` file to a simulation and its history, under its own model or another."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from tickwork.core.errors import Mistakes, refusing_damage
from tickwork.core.migration.report import MigrationReport
from tickwork.core.release import VERSION
from tickwork.core.state import Snapshot, copied
from tickwork.core.threads import Threads
from tickwork.world.model.classes import MODEL, class_of
from tickwork.world.model.model import Model, Plugin, outline
from tickwork.world.model.recipes import made_by, recipe_of
from tickwork.world.persistence import format_1, outdated
from tickwork.world.persistence.history import History, Origin
from tickwork.world.persistence.reloading import Revision, reloaded, reworded
from tickwork.world.persistence.save import Save, read_save
from tickwork.world.plugins.plugins import as_plugins, matching
from tickwork.world.simulation import Simulation


class Opened(NamedTuple):
    simulation: Simulation
    history: History
    migration: MigrationReport


def open_save(
    path: Path, threads: Threads, plugins: Iterable[Any], revision: Revision | None
) -> Opened:
    plugins = as_plugins(plugins)
    save = read_save(path)
    plugins = (*plugins, *_standing_in(save, plugins, revision))
    save = _with_code(save, plugins, may_be_spare=revision is not None)
    history, state, report = save.history, save.state, MigrationReport()
    with refusing_damage(path):
        simulation = _built(save, threads, revision)
        if save.release != VERSION or save.legend != simulation.stage.legend:
            report, state = _upgrade(save, simulation), _copy(simulation.snapshot())
            history.origin = Origin(int(state["tick"]), len(history.reloads), save.release, state)
            if revision is not None:
                simulation = Simulation(simulation.model, threads)
        elif revision is None:
            simulation.prepare().restore(state, trusted=False)
        if revision is not None:
            known = {plugin.name for plugin in save.model.plugins}
            revision = revision._replace(plugins=[p for p in plugins if p.name not in known])
            reload = revision.of(simulation, state)
            simulation, report = reloaded(simulation, state, reload, trusted=False)
            waiting = reworded(history.waiting(reload.tick), simulation, reload, report)
            if not reload.changes_nothing:
                history.note_reload(reload, waiting)
    return Opened(simulation, history, report)


def _built(save: Save, threads: Threads, revision: Revision | None) -> Simulation:
    try:
        return Simulation(save.model, threads)
    except Mistakes as mistakes:
        if save.release == VERSION:
            raise
        if revision is None or revision.model is None:
            raise outdated.refusal(save.release, mistakes) from None
        has_truth = "truth.population.ids" in save.state
        return Simulation(outdated.without(mistakes, save.model, has_truth), threads)


def _upgrade(save: Save, simulation: Simulation) -> MigrationReport:
    """Have it take on a state that another release has numbered and laid out."""
    legend, state = save.legend, save.state
    if legend is None:
        as_written = dataclasses.replace(
            simulation.stage, forms=outline(save.model, Mistakes()).forms
        )
        legend, state = format_1.legend_of(as_written, state), format_1.with_places(state)
    return simulation.prepare().migrate(state, legend, simulation)


def _copy(snapshot: Snapshot) -> Snapshot:
    return {name: copied(values) for name, values in snapshot.items()}


def _standing_in(save: Save, given: Iterable[Plugin], revision: Revision | None) -> list[Plugin]:
    """The class that is given as the new model also serves for those that the save was made with.

    If its code is not theirs, the ticks that they ran are refused when a replay comes to them.
    """
    models = [*(each.before for each in save.history.reloads), save.model]
    names = {each.name for model in models for each in model.plugins if each.role == MODEL}
    names -= {each.name for each in given}
    if not names or revision is None or revision.model is None:
        return []
    cls = class_of(made_by(recipe_of(revision.model), {}, None)[0])
    return [Plugin(MODEL, name, cls) for name in sorted(names) if cls]


def _with_code(save: Save, plugins: Iterable[Any], may_be_spare: bool) -> Save:
    """A replay needs the Python of every model that the world has had."""
    history = save.history
    models = [*(each.before for each in history.reloads), save.model]
    needed = {plugin.name: plugin.role for model in models for plugin in model.plugins}
    given = [each for each in plugins if each.name in needed or not may_be_spare]
    code = {p.name: p.code for p in matching([(r, name) for name, r in needed.items()], given)}

    def whole(model: Model) -> Model:
        own = tuple(plugin._replace(code=code[plugin.name]) for plugin in model.plugins)
        return dataclasses.replace(model, plugins=own)

    models = list(map(whole, models))
    changes = zip(history.reloads, models, models[1:], strict=False)
    history.reloads = [each._replace(before=before, after=after) for each, before, after in changes]
    return save._replace(model=models[-1])
