"""What minds believe about actions, and the map that they plan on."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.machine_ops import window
from tickwork.core.ragged import Ragged
from tickwork.core.rows import I4, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.core.terms import INDEX, NUMBER, PLACE, SELF, BuiltIn, Pattern
from tickwork.core.vector import Vector
from tickwork.core.vocabulary import Term, Vocabulary, patterns
from tickwork.flow.graph import FlowGraph
from tickwork.logic.knowledge import ONE

GO = 0
"""The schema of one hop, which takes `pace * length` ticks."""

PLACES, AGENTS = -1, -2
"""The sorts that are not rows of `Library.words`."""

NO_SITE = -(2**31)


class Transfer(NamedTuple):
    """A `put` on what an agent holds, or with a negative amount a `take`."""

    holder: int | str
    thing: int | str
    amount: int


class Schema(NamedTuple):
    """Its terms may use `self` and its `variables`, and no others."""

    name: str
    variables: Sequence[str] = ()
    sorts: Sequence[str] = ()
    pre: Sequence[Term] = ()
    add: Sequence[Term] = ()
    delete: Sequence[Term] = ()
    transfers: Sequence[Transfer] = ()
    takes: int = 1


class Step(Row):
    """A schema with an atom for each parameter. The spare arguments are 0."""

    action: I4
    arguments: Annotated[Array[np.int32], ARITY]


class Action(Row):
    """A schema as kernels hold it: four runs of `Library.patterns`, each from its field on."""

    sorts: Annotated[Array[np.int32], ARITY]
    arity: I4
    takes: I4
    site: I4
    """The argument of its `(at self …)` precondition, or NO_SITE."""
    preconditions: I4
    """Those that were written, then that each holder has what is taken."""
    effects: I4
    """Deletions, negated, then additions."""
    transfers: I4
    """`(holds holder thing amount)`, negated for a take."""
    stop: I4
    has_agents: Flag


class Library(Tables):
    """Every schema of a world. All threads read it, so add to it only between ticks."""

    actions: Derived[Vector[Action]]
    patterns: Derived[Vector[Pattern]]
    innate: Derived[Matrix[np.int16]]
    """By kind and schema, ONE or 0."""
    words: Derived[Ragged[np.int32]]
    """The atoms of each sort of word, ascending."""
    graph: Derived[FlowGraph]
    lengths: Derived[Array[np.int32]]
    gates: Derived[Ragged[np.int64]]
    """By gate key, the literals that must hold for it to be open."""
    named_places: Derived[Vector[np.int32]]
    """The places that schemas name outright."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        graph: FlowGraph,
        lengths: Any,
        gates: Sequence[Sequence[Term]] = (),
        kinds: int = 1,
    ) -> None:
        """At first it holds only `go`, which no kind has until `grant` says so."""
        super().__init__(graph=graph, lengths=lengths, innate=np.zeros((kinds, 0), np.int16))
        graph.ensure_nodes(vocabulary.place_count)
        self.schemas: list[Schema] = []
        self._vocabulary = vocabulary
        words = {s: v for s, v in vocabulary.sorts.items() if s not in ("place", "agent")}
        self._sorts = {"place": PLACES, "agent": AGENTS} | {s: i for i, s in enumerate(words)}
        _fill(self.words, [sorted(atoms.values()) for atoms in words.values()])
        _fill(self.gates, [[vocabulary.pack(term) for term in gate] for gate in gates])
        self.add(Schema("go", ("?place",), ("place",)))

    def add(self, schema: Schema) -> int:
        """Returns the schema's index."""
        moved = [
            Term(BuiltIn.HOLDS, (holder, thing, NUMBER + abs(amount)), amount < 0)
            for holder, thing, amount in schema.transfers
            if amount
        ]
        had = [term._replace(negated=False) for term in moved if term.negated]
        needed = [*schema.pre, *(term for term in had if term not in schema.pre)]
        changed = [
            *(term._replace(negated=not term.negated) for term in schema.delete),
            *schema.add,
        ]
        starts = self.patterns.count + np.cumsum([0, len(needed), len(changed), len(moved)])
        rows = patterns([*needed, *changed, *moved], schema.variables)
        sites = [row["arguments"][1] for row in rows[: len(needed)] if _places_self(row)]
        sorts = [self._sorts[sort] for sort in schema.sorts]
        head = sorts + [0] * (ARITY - len(sorts)), len(sorts), schema.takes, [*sites, NO_SITE][0]
        self.actions.extend([(*head, *starts, AGENTS in sorts)])
        self.patterns.extend(rows)
        self.named_places.extend(sorted(self._places_in(rows) - set(self.named_places.values)))
        self.innate = np.pad(self.innate, ((0, 0), (0, 1)))
        self.schemas.append(schema)
        return len(self.schemas) - 1

    def grant(self, kind: int, schemas: Sequence[int]) -> None:
        """Let a kind hold these schemas from birth. Do it before any planning."""
        self.innate[kind, list(schemas)] = ONE

    def show(self, step: Any) -> str:
        """A step as it would be written."""
        schema = self.schemas[step["action"]]
        atoms = step["arguments"][: len(schema.variables)].tolist()
        return f"({' '.join([schema.name, *map(self._vocabulary.name, atoms)])})"

    def _places_in(self, rows: Any) -> set[int]:
        arguments = rows["arguments"]
        return set(arguments[(arguments & ~INDEX) == PLACE].tolist())


def _fill(lists: Ragged[Any], rows: Sequence[Sequence[int]]) -> None:
    lists.fill([len(row) for row in rows], [cell for row in rows for cell in row])


def _places_self(row: Any) -> bool:
    is_position = row["predicate"] == BuiltIn.AT_AGENT and row["arguments"][0] == SELF
    return is_position and not row["negated"]


@kernel(inline=True)
def conditions_of(library: Library, action: int) -> Array[Pattern]:
    row = library.actions.cells[action]
    return window(library.patterns.cells, row.preconditions, row.effects - row.preconditions)


@kernel(inline=True)
def changes_of(library: Library, action: int) -> Array[Pattern]:
    """Effects, then transfers. Each lowers its subject if it is negated, and else raises it."""
    row = library.actions.cells[action]
    return window(library.patterns.cells, row.effects, row.stop - row.effects)
