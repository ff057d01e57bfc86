"""What a user's system is handed: the running tick, read and written in batches."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from tickwork.core import arguments, limits
from tickwork.core.errors import BadInput, NoSuchKey, unknown
from tickwork.core.lots import order_by_lot
from tickwork.core.notation.labels import NODE_NUMBERS, numbers_of, places_numbered
from tickwork.core.notation.reader import fold
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Node, Number, Text
from tickwork.core.notation.terms import FIRST_ATOMS, NUMBER, PLACE, WORD
from tickwork.core.random import purpose
from tickwork.core.substrate import ONCE, Batch, Effect, Stage
from tickwork.world.queries import read_conditions, read_text, truth_of, within_limit

_NUMBERS = {"integer": np.int64, "real": np.float64}
"""The sorts whose columns hold the numbers themselves, where others hold atoms."""


class NoSuchRow(BadInput, IndexError):
    pass


class Rows:
    """Values for some variables, a column each. `rows["?a"]` is one, and `rows[mask]` some rows.

    Agents are ids, places are numbers as in a column of data, and other names are strings.
    """

    def __init__(self, stage: Stage, batch: Batch, scope: Scope) -> None:
        self._stage, self.batch, self.scope = stage, batch, scope

    def __len__(self) -> int:
        return self.batch.rows

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            try:
                chosen = np.arange(len(self))[key]
            except (IndexError, ValueError) as error:
                raise NoSuchRow(f"cannot select from {len(self):,} rows: {error}") from None
            selected = copy.copy(self)
            selected.batch = _picked(self.batch, np.atleast_1d(chosen))
            return selected
        if (name := _variable(key)) not in self.scope:
            raise NoSuchKey(unknown("variable", name, self.scope))
        if self.scope[name] in _NUMBERS:
            return self.batch.columns[name].copy()
        if self.scope[name] == "place":
            return numbers_of(self._stage.arrays, self.batch.columns[name] - PLACE)
        if self.scope[name] in FIRST_ATOMS:
            return self.batch.columns[name] - FIRST_ATOMS[self.scope[name]]
        return np.array(self._stage.vocabulary.words, str)[self.batch.columns[name] - WORD]


class View:
    """The world as a metric written in Python may read it.

    It is good for one call, which is the `with` block. A change made later would be in no log, so
    no replay would repeat it.
    """

    def __init__(self, stage: Stage, components: Mapping[str, Any]) -> None:
        self._lent: tuple[Stage, Mapping[str, Any]] | None = stage, components

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lent = None

    def _open(self) -> tuple[Stage, Mapping[str, Any]]:
        if self._lent is None:
            raise BadInput(
                "this was kept after the call that it was handed to; between ticks, "
                "use world.command and world.query"
            )
        return self._lent

    @property
    def _stage(self) -> Stage:
        return self._open()[0]

    @property
    def components(self) -> Any:
        """The user's own arrays, by name."""
        return self._open()[1]

    @property
    def parameters(self) -> Mapping[str, Any]:
        """Each `(param …)` as a number, a truth value or a string."""
        return _Parameters({n: _value(node) for n, node in self._stage.parameters.items()})

    @property
    def tick(self) -> int:
        return self._stage.tick

    def match(self, conditions: str) -> Rows:
        """Every way in which the conditions hold on truth, in a fixed order."""
        query = truth_of(self._stage).ask(read_conditions(self._stage, conditions))
        batch, scope = query.batch()
        numbers = {name: query.numbers(name) for name, sort in scope.items() if sort == "count"}
        scope |= {n: "real" if each.dtype.kind == "f" else "integer" for n, each in numbers.items()}
        return Rows(self._stage, Batch(batch.rows, {**batch.columns, **numbers}), scope)

    def random(self, use: str) -> np.random.Generator:
        """A generator whose draws depend only on the seed, this tick and the use that is named."""
        use_number = purpose(within_limit(use, "use"))
        return np.random.default_rng([self._stage.seed, self.tick, use_number])


class _Parameters(dict[str, Any]):
    def __missing__(self, name: object) -> Any:
        """As in a keyword of `load`, `_` stands for `-`."""
        if (spelling := fold(str(name)).replace("_", "-")) in self:
            return self[spelling]
        raise NoSuchKey(unknown("parameter", str(name), self))


def _value(node: Node) -> int | float | str:
    if isinstance(node, Number):
        return int(node.value) if node.value.denominator == 1 else float(node.value)
    if node.is_word("true", "false"):
        return node.flag()
    return node.value if isinstance(node, Text) else str(node)


class Binder(View):
    """What systems, daemons and filters have in common. All may write to components."""

    def bind(self, **columns: tuple[str, Iterable[Any]]) -> Rows:
        """Rows of one's own making, as in `bind(a=("agent", ids), n=("count", wages))`."""
        if not all(isinstance(each, tuple | list) and len(each) == 2 for each in columns.values()):
            raise BadInput('bind takes a type with each column, as in a=("agent", ids)')
        scope = {_variable(name): sort for name, (sort, _) in columns.items()}
        atoms = [self._atoms(sort, as_array(values)) for sort, values in columns.values()]
        if len({each.shape for each in atoms}) != 1 or atoms[0].ndim != 1:
            raise BadInput("bind takes one or more columns, all of one length")
        return Rows(self._stage, Batch(len(atoms[0]), dict(zip(scope, atoms, strict=True))), scope)

    def _given(self, rows: Rows | None) -> tuple[Batch, Scope]:
        if not isinstance(rows, Rows | None):
            raise BadInput(f"rows come from match or bind, not {rows!r:.80}")
        if rows is not None and rows._stage is not self._stage:
            raise BadInput("these rows come from another world")
        if rows is None:
            return ONCE, {}
        # A number that is a count can stand wherever one can, in the verbs of any substrate.
        columns, scope = dict(rows.batch.columns), dict(rows.scope)
        for name in (name for name, sort in rows.scope.items() if sort in _NUMBERS):
            counts = columns[name].clip(0, limits.COUNT).astype(np.int64)
            if (counts == columns[name]).all():
                columns[name], scope[name] = NUMBER + counts, "count"
        return Batch(len(rows), columns), scope

    def _atoms(self, sort: str, values: Any) -> Any:
        """Kernels do not check bounds, so every value is checked here."""
        vocabulary = self._stage.vocabulary
        if arguments.text(sort, "a type") not in (sorts := [*vocabulary.sorts, "count", *_NUMBERS]):
            raise BadInput(unknown("type", str(sort), sorts))
        if sort in _NUMBERS:
            is_castable = values.dtype.kind in "biuf" and np.can_cast(values.dtype, _NUMBERS[sort])
            if values.size and not (is_castable and np.isfinite(values).all()):
                raise BadInput(f"each {sort} must be a finite number, of a type that holds one")
            return values.astype(_NUMBERS[sort])
        if sort == "place" and values.dtype.kind in "iu" and NODE_NUMBERS in self._stage.arrays:
            places = places_numbered(self._stage.arrays, values, vocabulary.place_count)
            if (places < 0).any():
                raise BadInput(f"the network has no node {values[places < 0][0]}")
            return PLACE + places
        if sort in FIRST_ATOMS and (values.dtype.kind != "U" or sort == "count"):
            ends = {"agent": vocabulary.most_agents, "place": vocabulary.place_count}
            end = ends.get(sort, limits.COUNT + 1)
            fits = values.dtype.kind in "iu" and ((values >= 0) & (values < end)).all()
            if values.size and not fits:
                raise BadInput(f"each {sort} must be a whole number from 0 to {end - 1:,}")
            return values.astype(np.int64) + FIRST_ATOMS[sort]
        names, which = np.unique(values.astype(str), return_inverse=True)
        atoms = [vocabulary.atom(read_text(name, sort), sort) for name in names.tolist()]
        return np.array(atoms, np.int64)[which]


class Now(Binder):
    """A system may also write to the world, through effects."""

    def apply(self, effect: str, rows: Rows | None = None, in_order: bool = False) -> Any:
        """Apply an effect at once, for each of the rows. Returns which of them were not refused.

        A row has all of a list of effects, or none. Rows that want the same thing are served by
        lot, or with `in_order` as they come.
        """
        arguments.truth_value(in_order, "in_order")
        batch, scope = self._given(rows)
        ready = self._stage.effect(read_text(effect, "effect"), scope)
        refused = ready.refusals(batch) if batch.rows else {}
        if in_order or batch.rows < 2 or not (refused or ready.is_sequential):
            return _apply_the_rest(ready, batch, refused)
        columns = [batch.columns[name] for name in sorted(batch.columns)] or [range(batch.rows)]
        order = order_by_lot(self._stage.seed, effect, self.tick, columns)
        shuffled, accepted = _picked(batch, order), np.empty(batch.rows, bool)
        accepted[order] = _apply_the_rest(ready, shuffled, ready.refusals(shuffled))
        return accepted


def _apply_the_rest(effect: Effect, batch: Batch, refused: Iterable[int]) -> Any:
    accepted = np.ones(batch.rows, bool)
    accepted[list(refused)] = False
    if accepted.any():
        effect.apply(batch.select(accepted))
    return accepted


def _picked(batch: Batch, rows: Any) -> Batch:
    return Batch(len(rows), {name: atoms[rows] for name, atoms in batch.columns.items()})


def as_array(values: Any) -> Any:
    try:
        return np.asarray(values)
    except ValueError:
        raise BadInput(f"the rows of an array must have one length: {values!r:.80}") from None


def _variable(name: str) -> str:
    return "?" + fold(name).removeprefix("?")
