"""A row for each living agent. A column is worked out only if it is asked for."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickwork.core.errors import BadInput, unknown
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import NUMBER, SELF, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.truth.storage.columns import counts_of, living_rows
from tickwork.truth.substrate import TruthSubstrate
from tickwork.world.plugins.plugins import Python
from tickwork.world.table.lexicon import PlaceNames, Positions, Words, numbers_in

if TYPE_CHECKING:
    from tickwork.world.table.minds import Lexicons

Column = Callable[[], Any]

_SPARE_WORDS = 2**18
"""With so many more than its columns need, a table forgets its words and starts again."""


class AgentTable:
    """It belongs to one simulation, and remembers only words."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._vocabulary = stage, stage.vocabulary
        self._truth = stage.find(TruthSubstrate)
        self._forget()

    def _forget(self) -> None:
        self._words = Words()
        self._places = PlaceNames(self._vocabulary, self._words)
        self._first_kind = self._words.add(
            [k.name for k in self._truth.kinds] if self._truth else []
        )
        self._lexicons: Lexicons | None = None

    def read(self, wanted: Iterable[str] | None) -> pa.Table:
        columns = self._columns()
        if wanted is not None:
            if isinstance(wanted, str) or not isinstance(wanted, Iterable):
                raise BadInput(f"columns are a list of names, not {wanted!r:.80}")
            for name in (wanted := list(map(str, wanted))):
                if name not in columns:
                    raise BadInput(unknown("column", name[:80], columns))
            columns = {name: columns[name] for name in wanted}
        return pa.Table.from_arrays([column() for column in columns.values()], [*columns])

    def _columns(self) -> dict[str, Column]:
        """One of the world's own names that is taken gets a prefix."""
        if (truth := self._truth) is None:
            texts = dict.fromkeys(("name", "kind", "place"), lambda: pa.nulls(0, pa.string()))
            return {"id": lambda: pa.nulls(0, pa.int32()), **texts}
        population, rows = truth.state.population, living_rows(truth.state)
        ids, kinds, places = (
            np.asarray(each).take(rows)
            for each in (population.ids, population.kinds, population.places)
        )
        lexicons = self._lexicons
        if lexicons and (lexicons.are_stale or lexicons.size > _SPARE_WORDS + 4 * len(rows)):
            self._forget()
        columns: dict[str, Column] = {
            "id": lambda: numbers_in(ids),
            "name": lambda: self._names(ids),
            "kind": lambda: self._words.column([kinds + self._first_kind]),
            **self._positions("place", "", lambda: places),
        }
        if "minds" in self._stage.substrates:
            columns |= self._of_minds(rows)
        for prefix, name, column in self._of_the_world(truth, rows, ids):
            replaces = prefix == "values" and name in ("x", "y")
            is_taken = prefix == "holds" or (name in columns and not replaces)
            columns[f"{prefix}.{name}" if is_taken else name] = column
        return columns

    def _names(self, ids: Any) -> pa.Array:
        if not (named := self._vocabulary.agents | self._vocabulary.names_at_birth):
            return pa.nulls(len(ids), pa.string())
        positions = pc.index_in(ids, pa.array(named.keys(), pa.int32()))
        return pa.array(named.values(), pa.string()).take(positions)

    def _positions(self, name: str, prefix: str, find: Callable[[], Any]) -> dict[str, Column]:
        """A place's name, and on a grid its coordinates. A negative place is null."""
        found = functools.cache(lambda: Positions(self._places, find()))
        axes = {f"{prefix}x": lambda: found().x(), f"{prefix}y": lambda: found().y()}
        return {name: lambda: found().name(), **(axes if self._places.width else {})}

    def _of_minds(self, rows: Any) -> dict[str, Column]:
        from tickwork.world.table.minds import Lexicons, MindColumns

        self._lexicons = self._lexicons or Lexicons(self._stage, self._places)
        of = MindColumns(rows, self._lexicons)
        doing = {"step": of.step, "first": of.first, "last": of.last}
        walks = self._positions("to", "to.", of.destinations)
        return {"activity": of.activity, "goal": of.goal, **doing, **walks}

    def _of_the_world(
        self, truth: TruthSubstrate, rows: Any, ids: Any
    ) -> Iterator[tuple[str, str, Column]]:
        def counts(key: int, dtype: Any) -> pa.Array:
            return numbers_in(counts_of(truth.state, rows, key).astype(dtype, copy=False))

        def values(attribute: Attribute) -> pa.Array:
            numbers = truth.state.values.column(attribute).take(rows)
            if attribute.is_link:
                return numbers_in(numbers, np.isin(numbers, ids))
            if attribute.is_flag:
                return numbers_in(numbers != 0)
            if labels := attribute.labels:
                return pa.array(labels.values()).take(pc.index_in(numbers, pa.array(labels.keys())))
            return numbers_in(numbers)

        for name, attribute in self._vocabulary.attributes.items():
            if attribute.sorts == ("agent",):
                yield "values", name, functools.partial(values, attribute)
        own = self._stage.find(Python)
        for name, whole in own.of_agents().items() if own else ():
            yield "component", name, functools.partial(_component, whole, ids)
        for prefix, name, key, dtype in self._keys:
            yield prefix, name, functools.partial(counts, key, dtype)

    @functools.cached_property
    def _keys(self) -> list[tuple[str, str, int, Any]]:
        """Of each thing, and each of the world's own predicates of one agent."""
        vocabulary, keys = self._vocabulary, list[tuple[str, str, int, Any]]()
        for name, thing in vocabulary.sorts["thing"].items():
            key = vocabulary.pack(Term(BuiltIn.HOLDS, (SELF, thing, NUMBER)))
            keys.append(("holds", name, int(key), np.int32))
        for name, predicate in vocabulary.predicate_ids.items():
            if vocabulary.predicates[predicate].sorts == ("agent",):
                keys.append(("facts", name, int(vocabulary.pack(Term(predicate, (SELF,)))), bool))
        return keys


def _component(whole: Any, ids: Any) -> pa.Array:
    return pa.array(whole[ids] if whole.ndim == 1 else whole[ids].tolist())
