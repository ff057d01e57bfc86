"""Numbers in conditions and effects, and the comparisons between them."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from tickwork.core.errors import LimitExceeded
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import NUMBER, BuiltIn
from tickwork.truth.query.arithmetic import OPERATORS, Ratio, clipped, compare, floor
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.clauses import (
    Clause,
    Cost,
    Every,
    Near,
    Stored,
    mentioned_in,
    solve,
    variables_in,
)
from tickwork.truth.query.joins import look_up
from tickwork.truth.query.query_plan import Argument, QueryPlan
from tickwork.truth.query.subqueries import Subquery
from tickwork.truth.space.distance import Census, count_around, take_census
from tickwork.truth.state import ENDLESS

Value = Callable[[Bindings], Ratio]

_MOST_BOUND = 2**31 - 1
"""What fits in a cell of a table."""


class Expression:
    def needs(self) -> list[str]:
        """The variables that must be bound outside it."""
        return []

    def mentions(self) -> list[str]:
        return self.needs()

    def is_whole(self) -> bool:
        """Whether it is sure to be a whole number."""
        return True

    def compile(self, plan: QueryPlan) -> Value:
        raise NotImplementedError


@dataclass
class Constant(Expression):
    value: Fraction

    def is_whole(self) -> bool:
        return self.value.denominator == 1

    def compile(self, plan: QueryPlan) -> Value:
        value = Ratio(*self.value.as_integer_ratio())
        return lambda _: value


@dataclass
class Variable(Expression):
    """A number, or for any other sort the atom, which can be compared but not computed with."""

    name: str

    def needs(self) -> list[str]:
        return [self.name]

    def compile(self, plan: QueryPlan) -> Value:
        if plan.scope[self.name] != "count":
            return lambda table: Ratio(plan.atoms(table, self.name))
        slot = plan.slot(self.name)
        return lambda table: Ratio(table.column(slot))


class Tick(Expression):
    def compile(self, plan: QueryPlan) -> Value:
        return lambda _: Ratio(plan.context.stage.tick)


@dataclass
class Operation(Expression):
    sign: str
    operands: Sequence[Expression]

    def needs(self) -> list[str]:
        return [name for operand in self.operands for name in operand.needs()]

    def mentions(self) -> list[str]:
        return mentioned_in(self.operands)

    def is_whole(self) -> bool:
        of_wholes = all(operand.is_whole() for operand in self.operands)
        return self.sign == "floor" or (self.sign != "/" and of_wholes)

    def compile(self, plan: QueryPlan) -> Value:
        operands = [operand.compile(plan) for operand in self.operands]
        if self.sign == "floor":
            return lambda table: floor(operands[0](table))
        operate = OPERATORS[self.sign]
        return lambda table: functools.reduce(operate, [operand(table) for operand in operands])


@dataclass
class Amount(Expression):
    """How many of a thing an agent holds, or lie at a place."""

    term: Term
    counts_the_dead: bool
    """Whether a named agent that has died holds none. Otherwise it leaves no solution."""

    def needs(self) -> list[str]:
        return variables_in(*self.term.arguments)

    def compile(self, plan: QueryPlan) -> Value:
        holder, *goods = self.term.arguments
        if self.counts_the_dead and not isinstance(holder, str) and plan.is_agent(holder):
            fact = plan.reference(self.term._replace(arguments=("the holder", *goods)))
            fact.home_slot = plan.compute(plan.row_finder(holder))
        else:
            fact = plan.reference(self.term)
        fact.amount = 0
        plan.call(look_up, fact, True, True)
        slot = plan.bind()
        return lambda table: Ratio(table.column(slot))


@dataclass
class Total(Expression):
    """How many of a thing lie anywhere or are held. A stock that never runs out adds nothing."""

    node: Any
    thing: int

    def compile(self, plan: QueryPlan) -> Value:
        scope = {"?agent": "agent", "?place": "place", "?count": "count"}
        held = Term(BuiltIn.HOLDS, ("?agent", self.thing, "?count"))
        lying = Term(BuiltIn.AT_THING, (self.thing, "?place", "?count"))
        searches = [QueryPlan(plan.context, scope) for _ in (held, lying)]
        for search, term in zip(searches, (held, lying), strict=True):
            Stored(self.node, term).emit(search)

        def total(table: Bindings, search: QueryPlan) -> int:
            table.load(1, search.width)
            search.run(table)
            counts = table.column(search.slots["?count"])
            return int(counts.sum(dtype=np.int64, where=counts != ENDLESS))

        return lambda table: Ratio(sum(total(table.inner, search) for search in searches))


@dataclass
class Count(Expression):
    """How many values of a variable satisfy some conditions."""

    counted: str
    clauses: Sequence[Clause]

    def mentions(self) -> list[str]:
        return [name for name in mentioned_in(self.clauses) if name != self.counted]

    def compile(self, plan: QueryPlan) -> Value:
        one_by_one = Subquery(plan, self.clauses, self.counted).counts
        tallied = _Neighbours.of(plan, self)
        if tallied is None:
            return lambda table: Ratio(one_by_one(table))
        return lambda table: Ratio(tallied.counts(table, otherwise=one_by_one))


class _Neighbours:
    """Counts neighbours without pairing anyone: it tallies by place, and sums the places around.

    That works when who is counted does not depend on who asks, or only through one word, such as
    the asker's kind. Then there is a tally for each word.
    """

    @classmethod
    def of(cls, plan: QueryPlan, count: Count) -> "_Neighbours | None":
        counted = count.counted
        for near in count.clauses:
            if isinstance(near, Near) and [near.one, near.other].count(counted) == 1:
                centre = near.other if near.one == counted else near.one
                rest = [clause for clause in count.clauses if clause is not near]
                shared = [name for name in mentioned_in(rest) if plan.has(name) and name != counted]
                by_word = len(shared) == 1 and plan.scope[shared[0]] in ("kind", "symbol", "thing")
                if centre in plan.variables and plan.is_agent(counted) and (by_word or not shared):
                    tally = QueryPlan(plan.context, plan.scope, shared)
                    solve(tally, [*rest, Every(near.node, [counted])])
                    return cls(plan, centre, near.hops, tally, counted, shared)
        return None

    def __init__(
        self,
        plan: QueryPlan,
        centre: Argument,
        hops: int,
        tally: QueryPlan,
        counted: str,
        shared: list[str],
    ) -> None:
        self._context, self._hops, self._tally = plan.context, hops, tally
        self._centre, self._is_agent = plan.slot(centre), plan.is_agent(centre)
        self._counted = tally.slots[counted]
        self._word = plan.slot(shared[0]) if shared else None
        plan.context.needs(take_census, count_around)

    def counts(self, table: Bindings, otherwise: Callable[[Bindings], Any]) -> Any:
        """`otherwise` gives the same answer, and is cheaper when few ask."""
        truth, centres = self._context.truth, table.column(self._centre)
        words = [None] if self._word is None else np.bincount(table.column(self._word)).nonzero()[0]
        everybody = len(words) * (truth.population.alive + truth.places.count)
        if 4 * table.rows * (2 * self._hops + 1) ** 2 < everybody:
            return otherwise(table)
        if self._word is None:
            return self._around(table.inner, centres.copy(), [])
        counts = np.empty(table.rows, np.int32)
        for word in words:
            rows = (table.column(self._word) == word).nonzero()[0]
            counts[rows] = self._around(table.inner, centres.take(rows), [word])
        return counts

    def _around(self, table: Bindings, centres: Any, given: list[Any]) -> Any:
        truth = self._context.truth
        table.load(1, self._tally.width, given)
        self._tally.run(table)
        sums = np.empty(truth.places.count + 1, np.int32)
        census = Census(sums=sums, counted=np.empty(len(truth.population.ids), np.int8))
        take_census(truth, table, census, self._counted)
        count_around(truth, table, census, centres, self._hops, self._is_agent)
        return centres


@dataclass(eq=False)
class Compare(Clause):
    """`(= ?n …)` also gives a number its value, and holds if that is whole."""

    sign: str
    left: Expression
    right: Expression
    names_a_number: bool = False

    def mentions(self) -> list[str]:
        return mentioned_in([self.left, self.right])

    def number(self) -> str | None:
        return self.left.needs()[0] if self.names_a_number else None

    def binds(self) -> list[str]:
        return self.left.needs() if self.names_a_number else []

    def waits_for(self, outer: set[str]) -> list[str]:
        sides = [self.right] if self.names_a_number else [self.left, self.right]
        shared = [name for name in mentioned_in(sides) if name in outer]
        return [*(name for side in sides for name in side.needs()), *shared]

    def cost(self, plan: QueryPlan) -> Cost:
        simple = all(isinstance(side, Constant | Variable) for side in (self.left, self.right))
        return Cost.FOLLOW if simple else Cost.INQUIRE

    def emit(self, plan: QueryPlan) -> None:
        right = self.right.compile(plan)
        if plan.has(self.number() or NUMBER):
            left = self.left.compile(plan)
            plan.require(lambda table: compare(self.sign, left(table), right(table)))
            return

        def bind_if_whole(table: Bindings) -> None:
            value = right(table)
            table.add(clipped(value, -_MOST_BOUND, _MOST_BOUND))
            fits = compare("=", Ratio(table.column(table.width - 1)), value)
            if not np.all(fits) and np.any(compare("=", floor(value), value) & ~fits):
                raise LimitExceeded(
                    f"in {self.node}, a variable may be {_MOST_BOUND:,} at most, of either sign"
                )
            table.select(fits)

        plan.then(bind_if_whole)
        plan.bind(self.number())
