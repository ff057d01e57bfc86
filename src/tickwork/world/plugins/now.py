"""What a user's system is handed: the running tick, read and written in batches."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tickwork.core.errors import BadInput, unknown
from tickwork.core.notation.reader import fold, read_one
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.terms import FIRST_ATOMS, MOST_COUNT, WORD
from tickwork.core.random import purpose
from tickwork.core.substrate import ONCE, Batch, Stage
from tickwork.world.queries import read_conditions, truth_of


class Rows:
    """Values for some variables, a column each. `rows["?a"]` is one, and `rows[mask]` some rows.

    Agents are ids, places are numbers in order of declaration, and other names are strings.
    """

    def __init__(self, stage: Stage, batch: Batch, scope: Scope) -> None:
        self._stage, self.batch, self.scope = stage, batch, scope

    def __len__(self) -> int:
        return self.batch.rows

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            chosen = np.atleast_1d(np.arange(len(self))[key])
            columns = {name: atoms[chosen] for name, atoms in self.batch.columns.items()}
            selected = copy.copy(self)
            selected.batch = Batch(len(chosen), columns)
            return selected
        if (name := _variable(key)) not in self.scope:
            raise KeyError(unknown("variable", name, self.scope))
        if self.scope[name] in FIRST_ATOMS:
            return self.batch.columns[name] - FIRST_ATOMS[self.scope[name]]
        return np.array(self._stage.vocabulary.words, str)[self.batch.columns[name] - WORD]


class View:
    """The world as a metric written in Python may read it."""

    def __init__(self, stage: Stage, components: Mapping[str, Any]) -> None:
        self._stage = stage
        self.components: Any = components
        """The user's own arrays, by name."""

    @property
    def tick(self) -> int:
        return self._stage.tick

    def match(self, conditions: str) -> Rows:
        """Every way in which the conditions hold on truth, in a fixed order."""
        return Rows(self._stage, *truth_of(self._stage).ask(read_conditions(conditions)).batch())

    def random(self, use: str) -> np.random.Generator:
        """A generator whose draws depend only on the seed, this tick and the use that is named."""
        return np.random.default_rng([self._stage.seed, self.tick, purpose(use)])


class Binder(View):
    """What systems, daemons and filters have in common. All may write to components."""

    def bind(self, **columns: tuple[str, Iterable[Any]]) -> Rows:
        """Rows of one's own making, as in `bind(a=("agent", ids), n=("count", wages))`."""
        if not all(isinstance(each, tuple | list) and len(each) == 2 for each in columns.values()):
            raise BadInput('bind takes a type with each column, as in a=("agent", ids)')
        scope = {_variable(name): sort for name, (sort, _) in columns.items()}
        atoms = [self._atoms(sort, np.asarray(values)) for sort, values in columns.values()]
        if len({each.shape for each in atoms}) != 1 or atoms[0].ndim != 1:
            raise BadInput("bind takes one or more columns, all of one length")
        return Rows(self._stage, Batch(len(atoms[0]), dict(zip(scope, atoms, strict=True))), scope)

    def _atoms(self, sort: str, values: Any) -> Any:
        """Kernels do not check bounds, so every value is checked here."""
        vocabulary = self._stage.vocabulary
        if sort not in (sorts := {*vocabulary.sorts, "count"}):
            raise BadInput(unknown("type", sort, sorts))
        if sort in FIRST_ATOMS and (values.dtype.kind != "U" or sort == "count"):
            ends = {"agent": vocabulary.most_agents, "place": vocabulary.place_count}
            end = ends.get(sort, MOST_COUNT + 1)
            fits = values.dtype.kind in "iu" and ((values >= 0) & (values < end)).all()
            if values.size and not fits:
                raise BadInput(f"each {sort} must be a whole number from 0 to {end - 1:,}")
            return values.astype(np.int64) + FIRST_ATOMS[sort]
        names, which = np.unique(values.astype(str), return_inverse=True)
        atoms = [vocabulary.atom(read_one(name, f"<{sort}>"), sort) for name in names.tolist()]
        return np.array(atoms, np.int64)[which]


class Now(Binder):
    """A system may also write to the world, through effects."""

    def apply(self, effect: str, rows: Rows | None = None) -> Any:
        """Apply an effect at once, for each of the rows. Returns which of them were not refused."""
        if not isinstance(rows, Rows | None):
            raise BadInput(f"rows come from match or bind, not {rows!r:.80}")
        batch, scope = (ONCE, {}) if rows is None else (rows.batch, dict(rows.scope))
        ready = self._stage.effect(read_one(effect, "<effect>"), scope)
        accepted = np.ones(batch.rows, bool)
        if batch.rows:
            accepted[list(ready.refusals(batch))] = False
        if accepted.any():
            ready.apply(batch.select(accepted))
        return accepted


def _variable(name: str) -> str:
    return "?" + fold(name).removeprefix("?")
