"""The clauses of a condition, the join that each becomes, and the order in which they are joined.

Clauses are taken cheapest first, so a variable is sought through an index wherever some clause
offers one. The order in which they are written only breaks ties.
"""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import COUNTED, NUMBER
from tickwork.core.substrate import Batch
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.joins import Index, look_up, match, occupying, of_kind, scan, standing
from tickwork.truth.query.query_plan import Argument, QueryPlan
from tickwork.truth.space.distance import spread


class Cost(enum.IntEnum):
    TEST = enum.auto()
    FOLLOW = enum.auto()
    """One value for each row, such as where an agent stands."""
    INQUIRE = enum.auto()
    """A test that runs conditions of its own."""
    LOOK_HERE = enum.auto()
    LOOK_AROUND = enum.auto()
    CROSS_REFER = enum.auto()
    SCAN_PREDICATE = enum.auto()
    SCAN_KIND = enum.auto()
    SCAN_COUNTS = enum.auto()
    SCAN_ALL = enum.auto()


def variables_in(*arguments: Argument) -> list[str]:
    return list(dict.fromkeys(each for each in arguments if isinstance(each, str)))


def mentioned_in(parts: Sequence[Any]) -> list[str]:
    return variables_in(*(name for each in parts for name in each.mentions()))


@dataclass(eq=False)
class Clause:
    node: Node

    def mentions(self) -> list[str]:
        raise NotImplementedError

    def binds(self) -> list[str]:
        """The variables that it can give values to."""
        return self.mentions()

    def number(self) -> str | None:
        """The number that it would give a value to. Of several clauses, the first written does."""
        return None

    def waits_for(self, outer: set[str]) -> list[str]:
        """What others must bind first, given all that is bound in the list where it stands."""
        return []

    def cost(self, plan: QueryPlan) -> Cost:
        raise NotImplementedError

    def chooses(self, plan: QueryPlan) -> bool:
        """Whether it may turn one row into several."""
        return self.cost(plan) >= Cost.LOOK_HERE

    def emit(self, plan: QueryPlan) -> None:
        raise NotImplementedError

    def emit_denial(self, plan: QueryPlan) -> bool:
        """Deny it with one test, if that can be done. All its variables are bound."""
        return False


def solve(plan: QueryPlan, clauses: Sequence[Clause]) -> None:
    """Add the steps that find every solution of all these clauses."""
    outer = {*plan.variables, *(name for clause in clauses for name in clause.binds())}
    first_to_bind = {clause.number(): clause for clause in reversed(clauses)}

    def missing(clause: Clause) -> list[str]:
        number = clause.number()
        borrowed = [number] if number and first_to_bind[number] is not clause else []
        return [name for name in (*clause.waits_for(outer), *borrowed) if not plan.has(name)]

    waiting = list(clauses)
    while waiting:
        ready = [clause for clause in waiting if not missing(clause)]
        if not ready:
            raise unbound(waiting[0].node, missing(waiting[0])[0])
        cheapest = min(ready, key=lambda clause: clause.cost(plan))
        chooses = cheapest.chooses(plan)
        cheapest.emit(plan)
        if chooses:
            plan.note_choice()
        waiting.remove(cheapest)


def unbound(node: Node, variable: str) -> Exception:
    return node.mistake(f"{variable} is unbound: no positive condition gives it a value")


@dataclass(eq=False)
class Stored(Clause):
    """A fact that is kept at a home."""

    term: Term

    @property
    def _names(self) -> tuple[Argument, ...]:
        return self.term.arguments[: -1 if self.term.predicate in COUNTED else None]

    def mentions(self) -> list[str]:
        return variables_in(*self.term.arguments)

    def number(self) -> str | None:
        count = self.term.arguments[-1] if self.term.predicate in COUNTED else None
        return count if isinstance(count, str) else None

    def _homes(self, plan: QueryPlan) -> list[Argument]:
        """The argument that is its home, if there is one, then that which is its twin's."""
        layout = plan.context.vocabulary.layouts[self.term.predicate]
        positions = (layout["first_agent"], layout["first_place"])
        return [self.term.arguments[at] for at in positions if at >= 0]

    def cost(self, plan: QueryPlan) -> Cost:
        if all(map(plan.has, self._names)):
            return Cost.TEST
        if any(map(plan.has, self._homes(plan))):
            return Cost.LOOK_HERE
        if any(map(plan.has, variables_in(*self._names))):
            return Cost.CROSS_REFER
        return Cost.SCAN_COUNTS if self.term.predicate in COUNTED else Cost.SCAN_PREDICATE

    def emit(self, plan: QueryPlan) -> None:
        homes, cost = self._homes(plan), self.cost(plan)
        if homes and cost == Cost.CROSS_REFER:
            self._cross_refer(plan)
        elif homes and cost > Cost.CROSS_REFER:
            index = Index.AGENTS_WITH if plan.is_agent(homes[0]) else Index.PLACES_WITH
            plan.call(scan, self.term.predicate, int(index))
            plan.bind(homes[0])
            return self.emit(plan)
        elif cost != Cost.TEST:
            self._match(plan, twin=bool(homes) and not plan.has(homes[0]))
        if cost == Cost.TEST or self.term.predicate in COUNTED:
            binds = not plan.has(self.number() or NUMBER)
            plan.call(look_up, plan.reference(self.term), True, binds)
            if binds:
                plan.bind(self.number())

    def _match(self, plan: QueryPlan, twin: bool) -> None:
        sought = [name for name in self._names if not plan.has(name)]
        plan.call(match, plan.reference(self.term, twin), multiplies=True)
        slots = [plan.bind() for _ in sought]
        _name_or_compare(plan, sought, slots)

    def _cross_refer(self, plan: QueryPlan) -> None:
        """Find all of the predicate's facts apart, and merge them in by a shared variable."""
        counts = (NUMBER + 1,) * (self.term.predicate in COUNTED)
        apart = QueryPlan(plan.context, plan.scope)
        Stored(self.node, self.term._replace(arguments=(*self._names, *counts))).emit(apart)
        shared = next(name for name in apart.variables if plan.has(name))
        slot, others = plan.slot(shared), [name for name in apart.variables if name != shared]

        def merge(table: Bindings) -> None:
            facts = table.inner
            facts.load(1, apart.width)
            apart.run(facts)
            order = np.argsort(facts.column(apart.slots[shared]), kind="stable")
            keys = facts.column(apart.slots[shared])[order]
            starts = np.searchsorted(keys, table.column(slot))
            matches = np.searchsorted(keys, table.column(slot), "right") - starts
            table.reserve(int(matches.sum()))
            table.pick(np.arange(table.rows).repeat(matches))
            offsets = (starts - matches.cumsum() + matches).repeat(matches)
            for name in others:
                table.add(facts.column(apart.slots[name])[order[offsets + np.arange(table.rows)]])

        plan.then(merge)
        _name_or_compare(plan, others, [plan.bind() for _ in others])

    def emit_denial(self, plan: QueryPlan) -> bool:
        if any(plan.is_agent(each) and each not in plan.slots for each in self._names):
            return False
        plan.call(look_up, plan.reference(self.term), False, False)
        return True


def _name_or_compare(plan: QueryPlan, names: Sequence[Argument], slots: Sequence[int]) -> None:
    for name, slot in zip(names, slots, strict=True):
        if plan.has(name):
            plan.require_same(plan.slot(name), slot)
        else:
            plan.slots[name] = slot


@dataclass(eq=False)
class Stands(Clause):
    agent: Argument
    place: Argument

    def mentions(self) -> list[str]:
        return variables_in(self.agent, self.place)

    def cost(self, plan: QueryPlan) -> Cost:
        if plan.has(self.agent):
            return Cost.TEST if plan.has(self.place) else Cost.FOLLOW
        return Cost.LOOK_HERE if plan.has(self.place) else Cost.SCAN_ALL

    def emit(self, plan: QueryPlan) -> None:
        if not plan.has(self.place):
            plan.slots[self.place] = plan.place_of(self.agent)
        elif plan.has(self.agent):
            plan.call(standing, plan.slot(self.agent), plan.slot(self.place))
        else:
            _bind_occupants(plan, self.agent, plan.slot(self.place))


def _bind_occupants(plan: QueryPlan, agent: Argument, place_slot: int) -> None:
    plan.call(occupying, place_slot, multiplies=True)
    plan.bind(agent)
    plan.slots["at", agent] = place_slot


@dataclass(eq=False)
class Is(Clause):
    agent: Argument
    kind: Argument

    def mentions(self) -> list[str]:
        return variables_in(self.agent, self.kind)

    def cost(self, plan: QueryPlan) -> Cost:
        if plan.has(self.agent):
            return Cost.TEST if plan.has(self.kind) else Cost.FOLLOW
        return Cost.SCAN_KIND if plan.has(self.kind) else Cost.SCAN_ALL

    def emit(self, plan: QueryPlan) -> None:
        if isinstance(self.kind, str):
            population, slot = plan.context.truth.population, plan.slot(self.agent)
            kinds = plan.compute(
                lambda table: population.kind_atoms.take(population.kinds.take(table.column(slot)))
            )
            _name_or_compare(plan, [self.kind], [kinds])
        elif plan.has(self.agent):
            plan.call(of_kind, plan.slot(self.agent), plan.context.kind_of(self.kind), True)
        else:
            plan.call(scan, plan.context.kind_of(self.kind), int(Index.KIND))
            plan.bind(self.agent)

    def emit_denial(self, plan: QueryPlan) -> bool:
        if isinstance(self.kind, str) or not isinstance(self.agent, str):
            return False
        plan.call(of_kind, plan.slot(self.agent), plan.context.kind_of(self.kind), False)
        return True


@dataclass(eq=False)
class Same(Clause):
    """Two names are one, so whichever is known first gives the other its value."""

    one: Argument
    other: Argument

    def mentions(self) -> list[str]:
        return variables_in(self.one, self.other)

    def cost(self, plan: QueryPlan) -> Cost:
        return Cost.FOLLOW if plan.has(self.one) or plan.has(self.other) else Cost.SCAN_ALL

    def emit(self, plan: QueryPlan) -> None:
        known, other = (self.one, self.other) if plan.has(self.one) else (self.other, self.one)
        _name_or_compare(plan, [other], [plan.slot(known)])


@dataclass(eq=False)
class Every(Clause):
    """Its arguments range over their sorts. It may go on to ask the minds about each row."""

    arguments: Sequence[Argument]
    ask: Callable[[Batch], Any] | None = None

    def mentions(self) -> list[str]:
        return variables_in(*self.arguments)

    def cost(self, plan: QueryPlan) -> Cost:
        return Cost.INQUIRE if all(map(plan.has, self.arguments)) else Cost.SCAN_ALL

    def emit(self, plan: QueryPlan) -> None:
        for argument in self.arguments:
            plan.slot(argument)
        if ask := self.ask:
            plan.require(lambda table: np.asarray(ask(plan.batch(table, self.mentions()))))


@dataclass(eq=False)
class Near(Clause):
    """Two agents or places lie within so many hops. An agent is never near itself."""

    one: Argument
    other: Argument
    hops: int

    def mentions(self) -> list[str]:
        return variables_in(self.one, self.other)

    def cost(self, plan: QueryPlan) -> Cost:
        known = plan.has(self.one) + plan.has(self.other)
        return (Cost.SCAN_ALL, Cost.LOOK_AROUND, Cost.INQUIRE)[known]

    def emit(self, plan: QueryPlan) -> None:
        centre, other = (self.one, self.other) if plan.has(self.one) else (self.other, self.one)
        place = plan.place_of(centre)
        if self.hops:
            plan.call(spread, place, self.hops, multiplies=True)
            place = plan.bind()
        if plan.has(other):
            plan.require_same(place, plan.place_of(other))
        elif plan.is_agent(other):
            _bind_occupants(plan, other, place)
        else:
            plan.slots[other] = place
        if plan.is_agent(centre) and plan.is_agent(other):
            plan.require_same(plan.slot(centre), plan.slot(other), same=False)
