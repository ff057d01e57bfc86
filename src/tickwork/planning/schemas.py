"""What minds believe about actions, and the map that they plan on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_lowercase
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup
from tickwork.core.containers.ragged import Ragged, cells
from tickwork.core.containers.vector import Vector, push
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.symbols import Term, Vocabulary, patterns
from tickwork.core.notation.terms import (
    COUNTED,
    DENIED,
    MOST_COUNT,
    NO_FACT,
    NUMBER,
    SELF,
    UNBOUND,
    BuiltIn,
    Pattern,
    predicate_of,
    subject_of,
)
from tickwork.core.random import blend, mix
from tickwork.core.rows import I4, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.logic.knowledge import ONE
from tickwork.planning.formulas import Formula, Numbers, NumberTables
from tickwork.planning.outlines import Literals
from tickwork.planning.routing.graph import RouteGraph

GO = 0
"""The schema of one hop, which takes `pace * length` ticks."""

PLACES, AGENTS = -1, -2
"""The sorts that are not rows of `Library.words`."""

NO_SITE = -(2**31)


class CountTransfer(NamedTuple):
    """A `put` on an agent or a place, or with a negative amount a `take`."""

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
    transfers: Sequence[CountTransfer] = ()
    takes: int = 1
    tests: Sequence[Term] = ()
    """Pairs of arguments that must be equal or, if negated, differ."""
    is_local: bool = False
    """Whether its last variable is where the mind stands, which steps are written without."""
    is_hopeful: bool = False
    """Whether its effects on stocks are planned on but not expected, since it also moves them."""
    numbers: Numbers = Numbers()
    shifts: Sequence[CountTransfer] = ()
    """Its transfers on those stocks that minds count."""

    @property
    def written(self) -> Sequence[str]:
        return self.variables[: len(self.variables) - self.is_local]

    @property
    def needs(self) -> list[Term]:
        """Its preconditions, and then that each holder has what is taken."""
        had = (
            Term(BuiltIn.HOLDS, (holder, thing, NUMBER - amount))
            for holder, thing, amount in self.transfers
            if amount < 0
        )
        return [*self.pre, *(term for term in had if term not in self.pre)]

    @property
    def changes(self) -> Iterator[Term]:
        """The literals that it may make true. A transfer counts as one of one."""
        yield from self.add
        yield from (term._replace(negated=not term.negated) for term in self.delete)
        for holder, thing, amount in self.transfers:
            if amount:
                yield Term(BuiltIn.HOLDS, (holder, thing, NUMBER + 1), amount < 0)
        for holder, thing, amount in self.shifts:
            if amount:
                yield Term(BuiltIn.AT_THING, (thing, holder, NUMBER + 1), amount < 0)
        yield from self.numbers.changes

    @property
    def moves(self) -> Iterator[Term]:
        """Those of its changes that put on a place or take from one."""
        moved = self._replace(add=(), delete=()).changes
        return (term for term in moved if term.predicate == BuiltIn.AT_THING)


class Guarded(NamedTuple):
    """A part of a need's goal, and the conditions that say which subjects the need is about."""

    need: int
    goal: Term
    marks: Sequence[Term]
    tests: Sequence[Term]
    variables: Sequence[str]


def is_position(term: Term) -> bool:
    return term.predicate == BuiltIn.AT_AGENT and term.arguments[0] == SELF and not term.negated


class Step(Row):
    """A schema with an atom for each parameter. The spare arguments are 0."""

    action: I4
    arguments: Annotated[Array[np.int32], ARITY]


class Action(Row):
    """A schema as kernels hold it: five runs of `Library.patterns`, each from its field on."""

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
    """`(holds holder thing amount)`, negated for a take. The takes come first."""
    stop: I4
    last_test: I4
    """The tests of equality follow `stop`."""
    has_agents: Flag
    moves_goods: Flag
    moves_stock: Flag
    is_local: Flag
    is_hopeful: Flag
    has_fixed_effects: Flag
    """Whether its effects are all that it does, and depend on no argument and no belief."""


class Changer(Row):
    """One effect or transfer of a schema."""

    action: I4
    pattern: I4


class Guard(Row):
    """`Guarded` as kernels hold it. In `Library.patterns`, its marks follow its goal."""

    goal: I4
    tests: I4
    stop: I4
    slots: I4
    need: I4
    is_sweeping: Flag
    """Whether it is about the stock at every place."""


class Library(Tables):
    """Every schema of a world. All threads read it, so add to it only between ticks."""

    actions: Derived[Vector[Action]]
    patterns: Derived[Vector[Pattern]]
    literals: Derived[Vector[np.int64]]
    """By pattern, its literal, or NO_FACT if it has variables."""
    innate: Derived[Matrix[np.int16]]
    """By kind and schema, ONE or 0."""
    words: Derived[Ragged[np.int32]]
    """The atoms of each sort of word, ascending."""
    graph: Derived[FlowGraph]
    atlas: Derived[RouteGraph]
    gates: Derived[Ragged[np.int64]]
    """By gate key, the literals that must hold for it to be open."""
    gate_literals: Derived[Literals]
    changers: Derived[Ragged[Changer]]
    """By `2 * predicate + negated`, whatever might make such a literal true. Then come
    the parts of those lists that `changer_rows` leads to."""
    changer_rows: Derived[HashMap]
    """By a subject and a sign, the row of the changers that name it or leave it open. Without an
    entry, the row for a predicate's open changers alone is as far again into `changers`."""
    guards: Derived[Ragged[Guard]]
    """By kind."""
    signed_predicates: Derived[int]
    numbers: Derived[NumberTables]
    named: Derived[HashMap]
    """The atoms that schemas and gates name outright, which no other object can stand in for."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        graph: FlowGraph,
        lengths: Any,
        gates: Sequence[Sequence[Term]] = (),
        kinds: int = 1,
        grid: Grid | None = None,
        tests: Mapping[int, Formula] = MappingProxyType({}),
    ) -> None:
        """At first it holds only `go`, which no kind has until `grant` says so.

        `tests` has the formula of each computed predicate.
        """
        graph.ensure_nodes(vocabulary.place_count)
        innate = np.zeros((kinds, 0), np.int16)
        atlas = RouteGraph(graph, lengths, grid or Grid())
        super().__init__(graph=graph, atlas=atlas, innate=innate)
        self.schemas: list[Schema] = []
        self.vocabulary = vocabulary
        words = {s: v for s, v in vocabulary.sorts.items() if s not in ("place", "agent")}
        self._sorts = {"place": PLACES, "agent": AGENTS} | {s: i for i, s in enumerate(words)}
        self.words.fill_from([sorted(atoms.values()) for atoms in words.values()])
        literals = [[int(vocabulary.pack(term)) for term in gate] for gate in gates]
        self.gates.fill_from(literals)
        self.gate_literals = np.array(sorted(set().union(*literals)), np.int64)
        self._changers: list[list[tuple[int, int]]] = [[] for _ in 2 * vocabulary.predicates]
        self._named = _atoms_in(term for gate in gates for term in gate)
        self._tests, self._numbered = tests, list[tuple[Numbers, int, bool]]()
        self.numbers.fill_tested(tests, len(vocabulary.predicates))
        self.guard([()] * kinds)
        self.add(Schema("go", ("?place",), ("place",)))

    def add(self, schema: Schema) -> int:
        """Returns the schema's index."""
        self.add_all([schema])
        return len(self.schemas) - 1

    def add_all(self, schemas: Sequence[Schema]) -> None:
        for schema in schemas:
            self._write(schema)
        self._index_changers()
        self.numbers.fill(self._numbered)
        self.named.fill(list(self._named), [0] * len(self._named))
        self.innate = np.pad(self.innate, ((0, 0), (0, len(schemas))))

    def _index_changers(self) -> None:
        """So that a recipe is found among a thousand without looking at the rest."""
        literals = self.literals.values.tolist()
        open_ones = [
            [each for each in row if literals[each[1]] == NO_FACT] for row in self._changers
        ]
        named: dict[int, list[tuple[int, int]]] = {}
        for row, changers in enumerate(self._changers):
            for changer in changers:
                if (literal := literals[changer[1]]) != NO_FACT:
                    count = MOST_COUNT << 1 if row >> 1 in COUNTED else 0
                    named.setdefault(literal & ~count, [*open_ones[row]]).append(changer)
        self.changers.fill_from([*self._changers, *open_ones, *map(sorted, named.values())])
        self.changer_rows.fill(list(named), 2 * len(open_ones) + np.arange(len(named)))
        self.signed_predicates = len(open_ones)

    def _write(self, schema: Schema) -> None:
        moved = [
            Term(BuiltIn.HOLDS, (holder, thing, NUMBER + abs(amount)), amount < 0)
            for holder, thing, amount in sorted(schema.transfers, key=lambda each: each.amount > 0)
            if amount
        ]
        moved += [
            Term(BuiltIn.AT_THING, (thing, place, NUMBER + abs(amount)), amount < 0)
            for place, thing, amount in sorted(schema.shifts, key=lambda each: each.amount > 0)
            if amount
        ]
        needed = schema.needs
        changed = [
            *(term._replace(negated=not term.negated) for term in schema.delete),
            *schema.add,
        ]
        runs = needed, changed, moved, schema.tests
        starts = self.patterns.count + np.cumsum([0, *map(len, runs)])
        terms = [term for run in runs for term in run]
        rows = patterns(terms, schema.variables)
        sites = [rows[at]["arguments"][1] for at, term in enumerate(needed) if is_position(term)]
        sorts = [self._sorts[sort] for sort in schema.sorts]
        head = sorts + [0] * (ARITY - len(sorts)), len(sorts), schema.takes, [*sites, NO_SITE][0]
        moves_goods = any(term.predicate == BuiltIn.HOLDS for term in schema.changes)
        flags = (
            AGENTS in sorts,
            moves_goods,
            bool(schema.shifts),
            schema.is_local,
            schema.is_hopeful,
            _are_fixed(changed) and not (moved or schema.tests or [*schema.numbers.changes]),
        )
        self.actions.extend([(*head, *starts, *flags)])
        self.patterns.extend(rows)
        self.literals.extend([NO_FACT if t.variables else self.vocabulary.pack(t) for t in terms])
        for index, term in enumerate([*changed, *moved], starts[1]):
            self._changers[2 * term.predicate + term.negated].append((len(self.schemas), index))
        self._named |= _atoms_in(terms)
        self._write_numbers(schema)
        self.schemas.append(schema)

    def _write_numbers(self, schema: Schema) -> None:
        """The patterns of its updates and computed transfers follow its tests."""
        start, changes = self.patterns.count, list(schema.numbers.changes)
        is_tested = any(term.predicate in self._tests for term in schema.pre)
        self._numbered.append((schema.numbers, start, is_tested))
        self.patterns.extend(patterns(changes, schema.variables))
        self.literals.extend([NO_FACT] * len(changes))
        for index, term in enumerate(changes, start):
            self._changers[2 * term.predicate + term.negated].append((len(self.schemas), index))
        reads = [term for formula in schema.numbers.formulas for term in formula.reads]
        self._named |= _atoms_in([*changes, *reads])

    def guard(self, kinds: Iterable[Iterable[Guarded]]) -> None:
        """Set, for each kind, the goals that its plans should not undo."""
        self.guards.fill_from([[*map(self._write_guard, each)] for each in kinds])

    def _write_guard(self, guarded: Guarded) -> tuple[int, ...]:
        need, goal, marks, tests, variables = guarded
        start, terms = self.patterns.count, [goal, *marks, *tests]
        self.patterns.extend(patterns(terms, variables))
        self.literals.extend([NO_FACT] * len(terms))
        is_sweeping = bool(goal.variables) and len(terms) == 1
        stop = self.patterns.count
        return start, stop - len(tests), stop, max(len(variables), 1), need, is_sweeping

    def grant(self, kind: int, schemas: Sequence[int]) -> None:
        """Let a kind hold these schemas from birth. Do it before any planning."""
        self.innate[kind, list(schemas)] = ONE

    def show(self, step: Any) -> str:
        """A step as it would be written."""
        schema = self.schemas[step["action"]]
        atoms = step["arguments"][: len(schema.written)].tolist()
        names = (self.vocabulary.name(a) if a >= 0 else f"?{ascii_lowercase[~a]}" for a in atoms)
        return f"({' '.join([schema.name, *names])})"


def _are_fixed(effects: Sequence[Term]) -> bool:
    subjects = {term._replace(negated=False) for term in effects}
    is_open = any(term.variables or term.predicate in COUNTED for term in effects)
    return len(subjects) == len(effects) and not is_open


def _atoms_in(terms: Iterable[Term]) -> set[int]:
    return {each for term in terms for each in term.arguments if not isinstance(each, str)}


@kernel(inline=True)
def conditions_of(library: Library, action: int) -> Array[Pattern]:
    row = library.actions.cells[action]
    return window(library.patterns.cells, row.preconditions, row.effects - row.preconditions)


@kernel(inline=True)
def patterns_of(library: Library, action: int) -> Array[Pattern]:
    row = library.actions.cells[action]
    return window(library.patterns.cells, row.preconditions, row.stop - row.preconditions)


@kernel(inline=True)
def tests_of(library: Library, action: int) -> Array[Pattern]:
    row = library.actions.cells[action]
    return window(library.patterns.cells, row.stop, row.last_test - row.stop)


@kernel(inline=True)
def changers_of(library: Library, literal: int, blank: int) -> Array[Changer]:
    """All that might make an instance of an outline true, and perhaps some that cannot."""
    row = 2 * predicate_of(literal) + (literal & DENIED)
    if blank == 0 and len(cells(library.changers, row)):
        named = lookup(library.changer_rows, subject_of(literal) | literal & DENIED)
        row = row + library.signed_predicates if named == MISSING else named
    return cells(library.changers, row)


@kernel(inline=True)
def site_of(library: Library, action: int, arguments: Array[np.int32]) -> int:
    """The argument that says where a step is done, or NO_SITE."""
    site = library.actions.cells[action].site
    return arguments[~site] if NO_SITE < site < 0 else site


@kernel(inline=True)
def add_step(steps: Vector[Step], action: int, arguments: Array[np.int32]) -> Step:
    step = push(steps)
    step.action = action
    copy_cells(step.arguments, 0, arguments, 0, ARITY)
    return step


@kernel(inline=True)
def blank_step(steps: Vector[Step], action: int, arity: int) -> Step:
    """Add a step whose parameters are all unbound."""
    step = push(steps)
    step.action = action
    for position in range(ARITY):
        step.arguments[position] = UNBOUND if position < arity else 0
    return step


@kernel(inline=True)
def hash_arguments(key: int, arguments: Array[np.int32]) -> int:
    key = mix(key)
    for position in range(0, ARITY, 2):
        key = blend(key, (arguments[position] << 32) + arguments[position + 1])
    return key


@kernel(inline=True)
def hash_step(step: Step) -> int:
    return hash_arguments(step.action, step.arguments)
