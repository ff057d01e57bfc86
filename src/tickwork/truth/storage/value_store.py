"""Where the values of attributes are kept.

An attribute of one agent, of one place or of the world is **dense**: a column with a word for each
row, for each place, or with one word. Any other is **sparse**. Its cells lie in sorted lists by
home and key, as facts do, and only once they have been written.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.rows import I4, I8, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Snapshot, Tables, require, stored
from tickwork.language.attributes import Range, ranges
from tickwork.truth.storage.fact_index import FactIndex


class Owner(Code):
    SPARSE = 0
    WORLD = 1
    PLACE = 2
    AGENT = 3


OWNERS: dict[tuple[str, ...], int] = {
    (): Owner.WORLD,
    ("place",): Owner.PLACE,
    ("agent",): Owner.AGENT,
}


class Initial(Code):
    """How a sparse cell that was never written gets its value."""

    PLAIN = 0
    UNIFORM = 1
    NORMAL = 2


class Storage(Row):
    draws: I8
    """The stream of a start that is drawn. `first` and `second` are the bits of its two reals."""
    first: I8
    second: I8
    start: I4
    owner: I4
    column: I4
    is_watched: Flag


class Cell(Row):
    key: I8
    word: I8


class ValueChange(Row):
    literal: I8
    before: I8
    after: I8
    row: I4
    """That of its first agent, or NOBODY."""
    place: I4
    """Its first place, or -1."""


class Values(Tables):
    lists: Ragged[Cell]
    """By home, if any attribute is sparse."""
    pending: Vector[ValueChange]
    """The watched cells that have been written since changes were last collected."""
    ledger: FactIndex
    """Numbers `pending`, so that a cell has one change however often it is written."""
    of_world: Derived[Matrix[np.int64]]
    """State, like the next two. `snapshot` names each of their columns."""
    of_places: Derived[Matrix[np.int64]]
    of_agents: Derived[Matrix[np.int64]]
    changed: Derived[Vector[ValueChange]]
    """The net changes that were last collected."""
    ranges: Derived[Array[Range]]
    storage: Derived[Array[Storage]]
    """By predicate, as `ranges` is."""
    dense: Derived[Array[np.int64]]
    """The predicates of the dense attributes."""
    word_keys: Derived[Array[np.int64]]
    place_keys: Derived[Array[np.int64]]
    """What a drawn start goes by, once a patch has renumbered words and places. Or else empty."""
    has_relations: Derived[int]
    """Whether any attribute has several agents."""

    def __init__(self) -> None:
        super().__init__()
        self.attributes: list[Attribute] = []
        self.has_sparse = False

    def lay_out(self, vocabulary: Vocabulary) -> None:
        self.attributes = list(vocabulary.attributes.values())
        self.ranges, self._first_row = ranges(vocabulary), vocabulary.place_count + 2
        self.storage, columns = np.zeros(len(self.ranges), Storage), [0] * len(Owner)
        for each in self.attributes:
            owner = OWNERS.get(each.sorts, Owner.SPARSE)
            self.storage["owner"][each.predicate] = owner
            self.storage["column"][each.predicate] = columns[owner]
            columns[owner] += 1
        self.dense = np.flatnonzero(self.storage["owner"] != Owner.SPARSE)
        self.has_sparse = columns[Owner.SPARSE] > 0
        self.has_relations = any(each.sorts.count("agent") > 1 for each in self.attributes)
        self.of_world = np.zeros((columns[Owner.WORLD], 1), np.int64)
        self.of_places = np.zeros((columns[Owner.PLACE], vocabulary.place_count), np.int64)
        self.of_agents = np.zeros((columns[Owner.AGENT], 0), np.int64)

    def set_rows(self, rows: int) -> None:
        """A row that nobody lives in is all zero."""
        if len(old := self.of_agents):
            self.of_agents = np.zeros((len(old), rows), np.int64)
            self.of_agents[:, : old.shape[1]] = old
        if self.has_sparse:
            self.lists.set_rows(self._first_row + rows)

    def column(self, attribute: Attribute) -> Any:
        """A view of a dense attribute's values. One of agents is stale once rows are added."""
        matrices = {(): self.of_world, ("place",): self.of_places, ("agent",): self.of_agents}
        words = matrices[attribute.sorts][self.storage["column"][attribute.predicate]]
        return np.asarray(words).view(attribute.dtype)

    def dense_attributes(self) -> list[Attribute]:
        return [each for each in self.attributes if each.sorts in OWNERS]

    def snapshot(self) -> Snapshot:
        """A world without attributes has none of this state."""
        if not self.attributes:
            return {}
        dense = {f"dense.{each.name}": self.column(each) for each in self.dense_attributes()}
        return super().snapshot() | dense

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        if not self.attributes:
            return
        super().restore(snapshot)
        dense = self.dense_attributes()
        saved = {each: stored(snapshot, f"dense.{each.name}", each.dtype, 1) for each in dense}
        rows = max((len(saved[each]) for each in dense if each.sorts == ("agent",)), default=0)
        self.of_agents = np.zeros((len(self.of_agents), rows), np.int64)
        for each, numbers in saved.items():
            require(len(numbers) == len(self.column(each)), "values")
            self.column(each)[:] = numbers


@kernel(inline=True)
def dense_column(values: Values, predicate: int) -> Array[np.int64]:
    storage = values.storage[predicate]
    if storage.owner == Owner.AGENT:
        return values.of_agents[storage.column]
    if storage.owner == Owner.PLACE:
        return values.of_places[storage.column]
    return values.of_world[storage.column]


@kernel(inline=True)
def is_a_run(positions: Array[np.int32]) -> bool:
    """Whether they count up by one, so that their words can be moved several at a time."""
    strays = 0
    for at in range(len(positions)):
        strays |= positions[at] - at - positions[0]
    return strays == 0
