"""The `:on` and `:if` of reactions and needs, which are tested on belief."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import window
from tickwork.core.rows import Array
from tickwork.core.terms import (
    INDEX,
    UNBOUND,
    Layout,
    Pattern,
    is_counted,
    match,
    predicate_of,
    resolve,
    with_count,
)
from tickwork.logic.knowledge import Stance, stance_of
from tickwork.logic.prover import ALL, solve
from tickwork.minds.beliefs import REFLEX_FUEL
from tickwork.minds.head import Head
from tickwork.minds.traits import Condition


@kernel(inline=True)
def unbound(bindings: Array[np.int32], count: int) -> Array[np.int32]:
    """The first `count` bindings, cleared. There is always one, so that an answer has a row."""
    for slot in range(max(count, 1)):
        bindings[slot] = UNBOUND
    return window(bindings, 0, max(count, 1))


@kernel
def shows(
    layouts: Array[Layout], pattern: Pattern, literal: int, bindings: Array[np.int32]
) -> bool:
    """Whether a perceived literal is an instance of a pattern, whose count means "at least"."""
    if predicate_of(literal) != pattern.predicate:
        return False
    if is_counted(literal) and pattern.arguments[2] >= 0:
        fact = with_count(literal, pattern.arguments[2] & INDEX)
        literal = fact + (stance_of(literal, fact) != Stance.AFFIRMS)
    return match(layouts, pattern, literal, bindings)


@kernel
def satisfy(head: Head, condition: Condition, bindings: Array[np.int32]) -> int:
    """Find the ways in which a condition is believed, and count them. See `answer`."""
    patterns, width = head.traits.patterns, len(bindings)
    literals = window(patterns, condition.start, condition.tests - condition.start)
    head.answers.count = 0
    head.prover.fuel = REFLEX_FUEL + 8 * len(head.knowledge.own) + 8 * len(head.knowledge.common)
    solve(head.prover, literals, bindings, head.answers, ALL)
    kept = 0
    for index in range(head.answers.count // width):
        row, passes = answer(head, index, width), True
        for test in window(patterns, condition.tests, condition.stop - condition.tests):
            is_equal = resolve(test.arguments[0], row) == resolve(test.arguments[1], row)
            passes &= is_equal != test.negated
        for slot in range(width):
            answer(head, kept, width)[slot] = row[slot]
        kept += passes
    return kept


@kernel(inline=True)
def answer(head: Head, index: int, width: int) -> Array[np.int32]:
    return window(head.answers.cells, index * width, width)
