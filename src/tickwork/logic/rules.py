"""Horn clauses as kernels hold them: flat goals over numbered slots."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.limits import ARITY
from tickwork.core.rows import I1, I4, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.clauses import Argument, Clause, Nested, NestedLiteral, variables_of
from tickwork.logic.indexing import row, unsigned
from tickwork.logic.knowledge import HALF, ONE, Knowledge, Note, standing

NONE = -1
COMPUTED = -2


class Goal(Row):
    """A literal of a clause. It serves wherever a `Pattern` does; a nested term is a slot."""

    arguments: Annotated[Array[np.int32], ARITY]
    predicate: I4
    first_shape: I4
    last_shape: I4
    """Its nested terms are `shapes[first_shape:last_shape]`, outermost first."""
    arity: I1
    negated: Flag
    is_head: Flag


class SlotShape(Row):
    """Says that a slot holds a term with this functor and these arguments."""

    arguments: Annotated[Array[np.int32], ARITY]
    functor: I4
    slot: I4
    arity: I4


class Rule(Row):
    """Its body is `goals[body:head]`."""

    body: I4
    head: I4
    slots: I4
    earlier: I4
    """The rule before it that concludes the same predicate, or NONE."""


class ClauseBodies(Tables):
    """The goals of clauses, each head after its body."""

    goals: Vector[Goal]
    shapes: Vector[SlotShape]

    def write(self, clause: Clause) -> int:
        """Append a clause, and count its slots. The head's variables take the first of them."""
        slots: list[Argument] = [*variables_of([clause.head, *clause.body])]
        for literal in clause.body:
            self._write_goal(literal, slots, is_head=False)
        self._write_goal(clause.head, slots, is_head=True)
        return len(slots)

    def _write_goal(self, literal: NestedLiteral, slots: list[Argument], is_head: bool) -> None:
        pending: list[tuple[int, Nested]] = []

        def cell(argument: Argument) -> int:
            if isinstance(argument, Nested):
                pending.append((len(slots), argument))
                slots.append(argument)
                return ~(len(slots) - 1)
            return ~slots.index(argument) if isinstance(argument, str) else argument

        def cells(arguments: Sequence[Argument]) -> list[int]:
            return [*map(cell, arguments)] + [0] * (ARITY - len(arguments))

        arguments, first = cells(literal.arguments), self.shapes.count
        shapes = [(cells(t.arguments), t.functor, slot, len(t.arguments)) for slot, t in pending]
        self.shapes.extend(np.array(shapes, SlotShape))
        traits = len(literal.arguments), literal.negated, is_head
        fields = arguments, literal.predicate, first, self.shapes.count, *traits
        self.goals.extend(np.array([fields], Goal))


class Rules(Tables):
    """Every rule that anyone holds or could learn. None of it is state."""

    script: Derived[ClauseBodies]
    rules: Derived[Vector[Rule]]
    latest: Derived[Array[np.int32]]
    """By predicate, the last rule that concludes it, or NONE, or COMPUTED."""
    innate: Derived[Matrix[np.int16]]
    """By kind and rule, ONE if minds of the kind are born with the rule, and otherwise 0."""

    def __init__(self, kinds: int = 1) -> None:
        super().__init__(innate=np.zeros((kinds, 0), np.int16))
        self.clauses: list[Clause] = []

    def add(self, clause: Clause, kinds: Iterable[int] = ()) -> int:
        """Add a rule that is innate to the given kinds, and return its index."""
        index, body, predicate = self.rules.count, self.script.goals.count, clause.head.predicate
        slots = self.script.write(clause)
        self._cover(predicate)
        fields = body, body + len(clause.body), slots, self.latest[predicate]
        self.rules.extend(np.array([fields], Rule))
        self.latest[predicate] = index
        self.innate = np.pad(self.innate, ((0, 0), (0, index + 1 - self.innate.shape[1])))
        self.innate[list(kinds), index] = ONE
        self.clauses.append(clause)
        return index

    def add_computed(self, predicate: int) -> None:
        """Have a predicate count as derived, though the evaluator decides it and no rule does."""
        self._cover(predicate)
        self.latest[predicate] = COMPUTED

    def _cover(self, predicate: int) -> None:
        missing = max(predicate + 1 - len(self.latest), 0)
        self.latest = np.append(self.latest, np.full(missing, NONE))


@kernel(inline=True)
def _latest(rules: Rules, predicate: int) -> int:
    return rules.latest[unsigned(predicate)] if predicate < len(rules.latest) else NONE


@kernel(inline=True)
def last_rule(rules: Rules, predicate: int) -> int:
    return max(_latest(rules, predicate), NONE) if derives(rules, predicate) else NONE


@feature_test("rules", "numbers")
def derives(rules: Rules, predicate: int) -> bool:
    """Whether any rule, whoever holds it, concludes this predicate, or it is computed."""
    return _latest(rules, predicate) != NONE


@feature_test("rules")
def has_rules(rules: Rules) -> bool:
    return rules.rules.count > 0


@kernel(inline=True)
def head_of(rules: Rules, rule: int) -> Goal:
    return row(rules.script.goals, row(rules.rules, rule).head)


@kernel(inline=True)
def body_of(rules: Rules, rule: int) -> Array[Goal]:
    span = row(rules.rules, rule)
    return window(rules.script.goals.cells, span.body, span.head - span.body)


@kernel(inline=True)
def rule_strength(rules: Rules, knowledge: Knowledge, rule: int) -> int:
    innate = rules.innate[unsigned(knowledge.kind), unsigned(rule)]
    return standing(knowledge, Note.RULE, rule, innate)


@kernel(inline=True)
def holds_rule(rules: Rules, knowledge: Knowledge, rule: int) -> bool:
    return rule_strength(rules, knowledge, rule) > HALF
