"""A domain numbers its nodes from 0, and a world names them. This translates."""

import functools
from typing import Any

import numpy as np

from tickwork.core.errors import unknown
from tickwork.core.notation.reader import fold
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Form, Node, Word
from tickwork.core.notation.terms import FIRST_AGENT, FIRST_ATOMS, PLACE
from tickwork.core.substrate import Census, Stage
from tickwork.domains.batches import NOBODY
from tickwork.flow.columns import column


class Names:
    """An agent's index is its id. A word's is its rank among the words of its sort."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._vocabulary = stage, stage.vocabulary
        self._tables: dict[str, tuple[Any, Any]] = {}

    @functools.cached_property
    def _census(self) -> Census | None:
        return self._stage.find(Census)  # type: ignore[type-abstract]

    @property
    def agents_born(self) -> int:
        return self._census.births() if self._census else 0

    @property
    def deaths(self) -> int:
        return self._census.deaths() if self._census else 0

    def declare(self, head: str, sort: str) -> None:
        """The first argument of each form with this head is a new name of this sort."""
        self._vocabulary.sorts.setdefault(sort, {})
        self._stage.read_each(head, lambda f: self._vocabulary.declare(f.arguments(1)[0], sort))

    def count(self, sort: str) -> int:
        return len(self._vocabulary.sorts.get(sort, ()))

    def atoms(self, sort: str, indices: Any) -> Any:
        indices = np.asarray(indices, np.int64)
        if sort in FIRST_ATOMS:
            return FIRST_ATOMS[sort] + indices
        return self._table(sort)[0][indices]

    def indices(self, sort: str, atoms: Any) -> Any:
        """NOBODY where an atom is not of the sort, or is an agent that has not been born."""
        if sort == "agent":
            ids = atoms - FIRST_AGENT
            return np.where((ids >= 0) & (ids < self.agents_born), ids, NOBODY)
        if sort == "place":
            return atoms - PLACE
        ranks = self._table(sort)[1]
        return ranks[np.minimum(atoms, len(ranks) - 1)]

    def name(self, sort: str, index: int) -> str:
        return self._vocabulary.name(int(self.atoms(sort, index)))

    def read(self, node: Node, sort: str) -> int:
        self._vocabulary.sorts.setdefault(sort, {})
        index = int(self.indices(sort, self._vocabulary.atom(node, sort)))
        if index == NOBODY:
            raise node.mistake(f"there is no agent {node} at the start")
        return index

    def read_all(self, node: Node | None, sort: str) -> list[int]:
        """One name, or a list of them. An option that is left out names nothing."""
        if node is None:
            return []
        return [self.read(each, sort) for each in (node if isinstance(node, Form) else [node])]

    def read_agents(self, node: Node) -> Any:
        """The ids of an agent, a kind at the start, a `(data name)` column, or a list of those."""
        if node.is_form("data"):
            values = node.form().parts(1)[0][0].lookup("data", self._stage.arrays)
            if values.dtype.kind == "U":
                names = (Word(node.source, node.offset, fold(value)) for value in values)
                values = [self.read(name, "agent") for name in names]
            return column(values, "an agent id", high=self.agents_born)
        if isinstance(node, Form):
            return np.concatenate([np.zeros(0, np.int64), *map(self.read_agents, node)])
        if self._vocabulary.find(node.name(), "agent") is not None:
            return np.array([self.read(node, "agent")])
        kinds, agents = self._vocabulary.sorts["kind"], self._vocabulary.sorts["agent"]
        if node.name() not in kinds:
            raise node.mistake(unknown("agent or kind", node.name(), [*kinds, *agents]))
        own = self._census.first_ids(node.name()) if self._census else []
        ranges = [np.arange(ids.start, ids.stop) for ids in own]
        return np.concatenate([np.zeros(0, np.int64), *ranges])

    def literals(self, predicate: str, *indices: Any) -> Any:
        """A column of facts, from a value or a column of indices for each argument."""
        index = self._vocabulary.predicate_ids[predicate]
        sorts = self._vocabulary.predicates[index].sorts
        atoms = dict(enumerate(map(self.atoms, sorts, indices)))
        term = Term(index, tuple(map(str, atoms)))
        return np.atleast_1d(self._vocabulary.pack(term, {str(k): v for k, v in atoms.items()}))

    def are_dead(self, agents: Any) -> Any:
        if self._census and self.deaths and len(agents):
            return self._census.are_dead(agents)
        return np.zeros(len(agents), bool)

    def of_the_dead(self, agents: Any, others: Any) -> list[tuple[int, int]]:
        """Those pairs, of two columns, whose agent is not alive."""
        is_dead = self.are_dead(agents)
        return list(zip(agents[is_dead].tolist(), others[is_dead].tolist(), strict=True))

    def _table(self, sort: str) -> tuple[Any, Any]:
        """Atoms by index, and indices by atom with a last cell for every other atom."""
        if sort not in self._tables:
            atoms = np.fromiter(self._vocabulary.sorts[sort].values(), np.int64)
            ranks = np.full(atoms.max(initial=0) + 2, NOBODY)
            ranks[atoms] = np.arange(len(atoms))
            self._tables[sort] = atoms, ranks
        return self._tables[sort]


def flattened(owners: list[int], lists: list[Any]) -> tuple[Any, Any]:
    """Two columns, with a row for each member of each owner's list."""
    none = np.zeros(0, np.int64)
    repeated = np.repeat(np.array(owners, np.int64), np.fromiter(map(len, lists), np.int64))
    return repeated, np.concatenate([none, *lists])
