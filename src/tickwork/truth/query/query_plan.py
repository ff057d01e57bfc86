"""A plan: the steps that turn a table of given bindings into the solutions of some conditions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.terms import (
    AGENT,
    FIRST_AGENT,
    FIRST_ATOMS,
    INDEX,
    PREDICATE_SHIFT,
    WORD,
)
from tickwork.core.random import purpose
from tickwork.core.substrate import Batch
from tickwork.language import columns
from tickwork.language.columns import Column, Ratio
from tickwork.language.ordering import Ordering
from tickwork.language.tree import Argument, Condition, Expression, Local, Type
from tickwork.truth.query import wide
from tickwork.truth.query.bindings import NO_SLOT, Bindings, gather, pair_with_each
from tickwork.truth.query.context import Context, Step
from tickwork.truth.query.joins import (
    Identity,
    Index,
    KeyField,
    Reference,
    by_chance,
    scan,
    standing,
)
from tickwork.truth.query.sampling import SMALL, Pairing, sampling
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import row_of

Evaluator = Callable[[Bindings], Column]
"""Gives a number for each row of a table that has at least one."""

Solve = Callable[["QueryPlan", Sequence[Condition]], None]

BATCH = 32_768
"""The most rows that go through a join at once, which keeps what it makes within the cache."""


class QueryPlan:
    def __init__(
        self,
        context: Context,
        scope: Scope,
        given: Iterable[str] = (),
        observes: bool = False,
        wides: Mapping[str, Type] | None = None,
    ) -> None:
        self.context, self.scope, self.given, self.observes = context, scope, list(given), observes
        self.title = "a query"
        """What to call it in an error."""
        self.slots: dict[Any, int] = {}
        """By variable, and by whatever else has been given a column."""
        self.order = Ordering(context.vocabulary.layouts, self.slots)
        self.width = self.peak = 1
        """`peak` is the most rows that a table has had between two steps."""
        self.locals: dict[Local, Column] = {}
        self.unborn: set[str] = set()
        """The variables whose slots are filled only when the round commits."""
        self._wides = {name: kind for name, kind in (wides or {}).items() if name in self.given}
        self._steps: list[tuple[Step, bool]] = []
        for variable in self.given:
            self.bind(variable)
            self.width += len(self.slots_of(variable)) - 1
        self._last_choice: tuple[int, list[str]] = 0, []
        self._pairing: Pairing | None = None
        self._last_pairing: Pairing | None = None
        """That of the last choice, if it was nothing more."""
        context.needs(gather)

    @property
    def variables(self) -> list[str]:
        return [name for name in self.slots if isinstance(name, str)]

    @property
    def identifying(self) -> list[str]:
        """The names bound so far, on which a draw depends."""
        names = (name for name in self.variables if self.scope[name] != "count")
        return sorted(name for name in names if name not in self.unborn)

    def apart(self, given: Iterable[str] = ()) -> "QueryPlan":
        """A plan for another table, which starts with the `slots_of` some of these variables."""
        plan = QueryPlan(self.context, self.scope, given, self.observes, self._wides)
        plan.title = self.title
        return plan

    def slots_of(self, variable: str) -> range:
        extra = wide.EXTRA_SLOTS[self._wides[variable]] if variable in self._wides else 0
        return range(self.slots[variable], self.slots[variable] + 1 + extra)

    def run(self, table: Bindings, first: int = 0) -> None:
        for index, (step, multiplies) in enumerate(self._steps[first:], first):
            if not (rows := table.rows):
                break
            if multiplies and rows > BATCH:
                return self._run_in_batches(table, index)
            step(table)
            self.peak = max(self.peak, table.rows)
        table.width = self.width

    def _run_in_batches(self, table: Bindings, first: int) -> None:
        given, parts, rows = table.cells[: table.width, : table.rows].copy(), [], 0
        for start in range(0, given.shape[1], BATCH):
            batch = given[:, start : start + BATCH]
            table.width, table.rows = batch.shape
            table.cells[: table.width, : table.rows] = batch
            self.run(table, first)
            parts.append(table.cells[: self.width, : table.rows].copy())
            rows += table.rows
            if rows > limits.BINDINGS:
                break
        table.open(rows, self.width)
        table.width = self.width
        np.concatenate(parts, axis=1, out=table.cells[: self.width, :rows])

    def then(self, step: Step, multiplies: bool = False) -> None:
        self._steps.append((step, multiplies))
        self._pairing = None if multiplies else self._pairing

    def pair(self, variable: Argument, step: Step, place_slot: int = NO_SLOT) -> int:
        """Bind a variable to the same values for every row, or to the agents at a place."""
        pairing = Pairing(len(self._steps), self.identifying, self.is_agent(variable), place_slot)
        self.then(step, multiplies=place_slot != NO_SLOT)
        self._pairing = pairing
        return self.bind(variable)

    def call(self, kernel: Callable[..., Any], *arguments: Any, multiplies: bool = False) -> None:
        self.then(self.context.step(kernel, *arguments), multiplies)

    def note_choice(self) -> None:
        """The steps so far may have multiplied the rows."""
        self._last_choice = len(self._steps), self.variables
        self._last_pairing, self._pairing = self._pairing, None

    def thin(self, use: str, chance: int) -> None:
        """Keep each solution by chance, as early as the variables bound so far determine it."""
        if chance <= SMALL and (pairing := self._last_pairing) and pairing.earlier:
            identity, (every, _) = self.identity(use, pairing.earlier), self._steps[pairing.step]
            step = sampling(self.context, pairing, every, identity, chance)
            self._steps[pairing.step] = step, False
            return
        index, variables = self._last_choice
        identity = self.identity(use, sorted(variables))
        self._steps.insert(index, (self.context.step(by_chance, identity, chance), False))

    def bind(self, name: Any = None) -> int:
        """Name the next slot, which the last step has filled."""
        if name is not None:
            self.slots[name] = self.width
        self.width += 1
        return self.width - 1

    def compute(self, column: Callable[[Bindings], Any], name: Any = None) -> int:
        self.then(lambda table: table.add(column(table)))
        return self.bind(name)

    def bind_number(self, name: str, number: Expression, evaluate: Evaluator) -> None:
        """A row in which it has no value is dropped."""
        kind = number.type if wide.is_wide(number) else None

        def step(table: Bindings) -> None:
            value = evaluate(table)
            extra = [] if kind is None else wide.split(value, kind, table.rows)
            if extra is None:
                raise self.context.stopped(self.title, number.node, f"{name} would be too large")
            table.add(columns.clipped(value, -wide.MOST_IN_A_CELL, wide.MOST_IN_A_CELL))
            for cells in extra:
                table.add(cells)
            table.select(columns.has_value(value))

        self.then(step)
        self.bind(name)
        if kind is not None:
            self._wides[name] = kind
            self.width += wide.EXTRA_SLOTS[kind]

    def number(self, table: Bindings, variable: str) -> Column:
        own, *extra = self.slots_of(variable)
        if not extra:
            return Ratio(table.column(own))
        return wide.joined(
            table.cells[extra[0] : extra[-1] + 1, : table.rows], self._wides[variable]
        )

    def numbers(self, table: Bindings, variable: str) -> Any:
        """As an array: of int64 if it is sure to be whole, or else of float64."""
        if self._wides.get(variable, Type.WHOLE) == Type.WHOLE:
            return self.number(table, variable).top.astype(np.int64)
        return columns.as_real(self.number(table, variable)) if table.rows else np.zeros(0)

    def require(self, holds: Callable[[Bindings], Any]) -> None:
        self.then(lambda table: table.select(holds(table)))

    def require_same(self, one: int, other: int, same: bool = True) -> None:
        compare = np.equal if same else np.not_equal
        self.require(lambda table: compare(table.column(one), table.column(other)))

    def has(self, argument: Argument) -> bool:
        return not isinstance(argument, str) or argument in self.slots

    def is_agent(self, argument: Argument) -> bool:
        if isinstance(argument, str):
            return self.scope[argument] == "agent"
        return argument & ~INDEX == AGENT

    def slot(self, argument: Argument) -> int:
        """Where an argument is. A variable not yet bound ranges over its whole sort.

        A constant gets a column of its own. If it names an agent that is dead, no row is left.
        """
        if argument in self.slots:
            return self.slots[argument]
        if isinstance(argument, str):
            return self._range_over(argument)
        if not self.is_agent(argument):
            return self.compute(lambda _: argument & INDEX, argument)
        row = self.row_finder(argument)
        self.require(lambda table: row(table) != NOBODY)
        return self.compute(row, argument)

    def row_finder(self, agent: int) -> Callable[[Bindings], int]:
        """Gives the row of the agent with this atom, or NOBODY once it is dead."""
        self.context.needs(row_of)
        return lambda _: row_of(self.context.truth, agent - FIRST_AGENT)

    def _range_over(self, variable: str) -> int:
        sort, vocabulary = self.scope[variable], self.context.vocabulary
        if sort == "agent":
            everyone = self.context.step(scan, len(self.context.kinds), int(Index.KIND))
            return self.pair(variable, everyone)
        is_place = sort == "place"
        every = range(vocabulary.place_count) if is_place else vocabulary.sorts[sort].values()
        values = np.fromiter(every, np.int32)

        def pair(table: Bindings) -> None:
            table.reserve(len(values))
            table.cells[table.width, : len(values)] = values
            pair_with_each(table, len(values))

        self.context.needs(pair_with_each)
        return self.pair(variable, pair)

    def place_of(self, argument: Argument) -> int:
        """The slot of a place, or of the place where an agent stands."""
        if not self.is_agent(argument):
            return self.slot(argument)
        if ("at", argument) not in self.slots:
            self.call(standing, self.slot(argument), NO_SLOT)
            self.bind(("at", argument))
        return self.slots["at", argument]

    def reference(self, term: Term, twin: bool = False) -> Reference:
        """How to find a stored fact whose home is bound. It binds the variables that are not."""
        vocabulary, facts = self.context.vocabulary, self.context.truth.facts
        _, masks, shifts, _, place, agent = vocabulary.layouts[term.predicate].item()
        own = place if twin or agent < 0 else agent
        fact = Reference(key=term.predicate << PREDICATE_SHIFT, amount=1)
        fact.home, fact.home_slot, fact.amount_slot = facts.nowhere, NO_SLOT, NO_SLOT
        given, sought = [], []
        for at, sort in enumerate(vocabulary.predicates[term.predicate].sorts):
            argument, is_agent = term.arguments[at], sort == "agent"
            constant = not (isinstance(argument, str) or is_agent)
            index = int(argument) & INDEX if constant else 0
            slot = self.slot(argument) if self.has(argument) and not constant else NO_SLOT
            if sort == "count":
                fact.amount, fact.amount_slot = index if constant else int(slot == NO_SLOT), slot
            elif at == own:
                fact.home, fact.home_slot = facts.first_row if is_agent else index, slot
            elif constant:
                fact.key += index << int(shifts[at])
            elif self.has(argument):
                is_a_row = is_agent and term.predicate in vocabulary.by_row
                given.append((slot, is_agent and not is_a_row, shifts[at], masks[at]))
                fact.key += is_a_row << int(shifts[at])
            else:
                sought.append((NO_SLOT, is_agent, shifts[at], masks[at]))
                fact.blanks += int(masks[at]) << int(shifts[at])
        fact.given, fact.sought = np.array(given, KeyField), np.array(sought, KeyField)
        return fact

    def identity(self, use: str, variables: Sequence[str]) -> Identity:
        fields = [(self.slots[name], self.is_agent(name), 0, 0) for name in variables]
        return Identity(purpose=purpose(use), fields=np.array(fields, KeyField))

    def atoms(self, table: Bindings, variable: str) -> Any:
        cells = table.column(self.slots[variable])
        if self.is_agent(variable):
            cells = self.context.truth.population.ids[cells]
        return np.asarray(cells, np.int64) + FIRST_ATOMS.get(self.scope[variable], WORD)

    def literals(self, table: Bindings, term: Term) -> Any:
        """One for each row, or just one if the term has no variables."""
        atoms = {name: self.atoms(table, name) for name in term.variables}
        return np.array(self.context.vocabulary.pack(term, atoms), np.int64, ndmin=1, copy=None)

    def batch(self, table: Bindings, variables: Iterable[str]) -> Batch:
        return Batch(table.rows, {name: self.atoms(table, name) for name in variables})

    def load(self, table: Bindings, batch: Batch, given: Sequence[str]) -> None:
        """Fill a table with the given variables' atoms. A row that names the dead is left out."""
        table.load(batch.rows, self.width)
        alive = np.ones(batch.rows, bool)
        for name in given:
            if (kind := self._wides.get(name)) is not None:
                values = batch.columns[name] if kind == Type.REAL else Ratio(batch.columns[name])
                table.add(columns.clipped(values, -wide.MOST_IN_A_CELL, wide.MOST_IN_A_CELL))
                for extra in wide.split(values, kind, batch.rows) or ():
                    table.add(extra)
                continue
            cells = np.asarray(batch.columns[name]) - FIRST_ATOMS.get(self.scope[name], WORD)
            if self.is_agent(name):
                cells = np.array([row_of(self.context.truth, id) for id in cells.tolist()])
            alive &= cells >= 0
            table.add(cells)
        table.select(alive)

    def names(self, table: Bindings, variable: str, rows: Any = slice(None)) -> list[Any]:
        """A variable's values as they are written."""
        if self.scope[variable] == "count":
            numbers = self.numbers(table, variable)[rows].tolist()
            is_exact = self._wides.get(variable) == Type.EXACT
            return [int(n) if is_exact and n.is_integer() else n for n in numbers]
        return list(map(self.context.vocabulary.name, self.atoms(table, variable)[rows].tolist()))
