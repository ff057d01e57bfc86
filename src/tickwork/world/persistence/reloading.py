"""Putting a saved or running state under another model."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput, Mistakes
from tickwork.core.forms import words_in
from tickwork.core.migration.migration import remedies
from tickwork.core.migration.patch import Patch, renamed
from tickwork.core.migration.report import MigrationReport
from tickwork.core.notation.reader import fold, read_one
from tickwork.core.state import Snapshot, digest
from tickwork.world.model.classes import class_of, described
from tickwork.world.model.model import Model, outline, parameter_names
from tickwork.world.model.recipes import made_by, recipe_of
from tickwork.world.persistence.history import Reload
from tickwork.world.plugins.plugins import as_plugins
from tickwork.world.simulation import Simulation


class Revision(NamedTuple):
    """What the user asks of a reload. Whatever is left out stays as it is."""

    model: Any = None
    values: Mapping[str, Any] = {}
    seed: int | None = None
    plugins: Iterable[Any] = ()
    renames: Mapping[str, str] | None = None
    drop: Iterable[str] | None = None

    def of(self, earlier: Simulation, state: Snapshot) -> Reload:
        """The entry for the log. `earlier` has the model that the state is of."""
        renames, drop = _renames(self.renames), _drop(self.drop)
        if both := renames.keys() & drop:
            raise BadInput(f"'{min(both)}' is both renamed and dropped")
        before, after = earlier.model, self._revised(earlier, renames, drop)
        patch = Patch(earlier.stage.forms, outline(after, Mistakes()).forms, renames, drop)
        if earlier.truth and not _says_the_same(before, after, patch):
            born = int(state["truth.population.born"])
            firsts = earlier.stage.firsts.after(earlier.stage.vocabulary, renames)
            roster = earlier.truth.roster_for(patch, born)._replace(firsts=firsts)
            after = dataclasses.replace(after, roster=roster)
        return Reload(int(state["tick"]), before, after, renames, drop)

    def _revised(
        self, earlier: Simulation, renames: Mapping[str, str], drop: Sequence[str]
    ) -> Model:
        old = earlier.model
        recipe = Model(old.source) if self.model is None else recipe_of(self.model)
        new, _ = made_by(recipe, self.values, self.seed)
        own = [*new.plugins, *as_plugins(self.plugins)]
        code = {plugin.name: plugin for plugin in own}
        # A text says nothing of Python, so it keeps the old model's. A builder has its own.
        kept = [code.get(each.name, each) for each in old.plugins if not new.plugins]
        roles = {plugin.name: plugin.role for plugin in reversed([*new.plugins, *old.plugins])}
        plugins = {p.name: p._replace(role=roles.get(p.name, p.role)) for p in (*kept, *own)}
        seed = earlier.stage.seed if self.seed is None else new.seed
        first_seed = earlier.stage.first_seed
        revised = Model(
            new.source,
            _kept_values(old, new, renames, drop) | dict(new.values),
            old.seed if (new.source, seed) == (old.source, earlier.stage.seed) else seed,
            {**old.arrays, **new.arrays},
            tuple(plugin for name, plugin in plugins.items() if fold(name) not in drop),
            None if seed == first_seed else first_seed,
            old.roster,
        )
        # The text of a class depends on its parameters, of which some have only now been added.
        is_of_a_class = class_of(new) or (self.model is None and self.values)
        return described(revised) if is_of_a_class else revised


def _renames(given: Any) -> dict[str, str]:
    given = {} if given is None else given
    names = [*given, *given.values()] if isinstance(given, Mapping) else [None]
    if not all(isinstance(name, str) for name in names):
        raise BadInput(f"renames are a mapping of old names to new ones, not {given!r:.80}")
    return {fold(old): fold(new) for old, new in given.items() if fold(old) != fold(new)}


def _drop(given: Any) -> tuple[str, ...]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if given is not None and not all(isinstance(name, str) for name in names):
        raise BadInput(f"drop is a list of names, not {given!r:.80}")
    return () if given is None else tuple(sorted(set(map(fold, names))))


def _kept_values(
    old: Model, new: Model, renames: Mapping[str, str], drop: Sequence[str]
) -> dict[str, str]:
    """The parameters that were set, and are not set again."""
    known, kept = parameter_names(new) if old.values else [], {}
    given = {name.replace("_", "-") for name in new.values}
    for name, value in old.values.items():
        spellings = {name, name.replace("_", "-")}
        names = [*(renames[each] for each in spellings if each in renames), *sorted(spellings)]
        now = next((each for each in names if each in known), None)
        if now is None and spellings.isdisjoint(drop):
            raise BadInput(
                f"the new model has no parameter '{name}', which was set to {value}. "
                + remedies([name])
            )
        if now and spellings.isdisjoint(drop) and now.replace("_", "-") not in given:
            kept[now] = renamed(value, renames)
    return kept


def _says_the_same(before: Model, after: Model, patch: Patch) -> bool:
    """Whether a state of one is a state of the other as it stands. The seeds may differ."""

    def said(model: Model, forms: Iterable[object]) -> object:
        plugins = [(plugin.role, plugin.name) for plugin in model.plugins]
        data = digest({name: np.asarray(values) for name, values in model.arrays.items()})
        return list(map(str, forms)), plugins, data, outline(model, Mistakes()).knobs

    is_plain = not patch.renames and not patch.drop
    return is_plain and said(before, patch.old_forms) == said(after, patch.new_forms)


def reloaded(
    earlier: Simulation, state: Snapshot, reload: Reload, trusted: bool = True
) -> tuple[Simulation, MigrationReport]:
    """`earlier` has the old model, and has only been built. It and the state stay as they are."""
    later = Simulation(reload.after, earlier.stage.threads).prepare()
    patch = Patch(earlier.stage.forms, later.stage.forms, reload.renames, reload.drop)
    if _says_the_same(reload.before, reload.after, patch):
        return later.restore(state, trusted), MigrationReport()
    return later, later.migrate(state, earlier.stage.legend, earlier, patch)


def reworded(
    commands: Sequence[str], later: Simulation, reload: Reload, report: MigrationReport
) -> list[str]:
    """The commands that wait for the next tick, as the new model must read them."""
    kept = []
    for text in commands:
        words = {word.value for word in words_in([read_one(text, "<command>")])}
        if lost := words.intersection(reload.drop):
            report.note_dropped("name", min(lost), "waiting command")
            continue
        try:
            kept.append(str(later.read_command(renamed(text, reload.renames))[0]))
        except BadInput as error:
            raise BadInput(
                f"the new model cannot read a command that waits for the next tick: {error}\n"
                "Rename or drop the name, or run that tick first"
            ) from None
    return kept
