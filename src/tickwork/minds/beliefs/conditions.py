"""The `:on` and `:if` of reactions and needs, which are tested on belief."""

import numpy as np

from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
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
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Knowledge, Stance, most_assertions, stance_of
from tickwork.logic.prover import ALL, solve
from tickwork.minds.beliefs.store import REFLEX_FUEL
from tickwork.minds.context import MindContext
from tickwork.minds.traits import PatternRun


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


@kernel(inline=True)
def fuel_for_condition(knowledge: Knowledge) -> int:
    """Enough to go through all that is believed, a few times over."""
    return REFLEX_FUEL + 8 * (
        most_assertions(knowledge) + len(knowledge.common) + knowledge.spatial_facts
    )


@kernel
def satisfy(context: MindContext, condition: PatternRun, bindings: Array[np.int32]) -> int:
    """Find the ways in which a condition is believed, and count them. See `answer`."""
    patterns, width = context.traits.patterns, len(bindings)
    literals = window(patterns, condition.start, condition.tests - condition.start)
    context.answers.count = 0
    context.prover.fuel = fuel_for_condition(context.knowledge)
    solve(context.prover, literals, bindings, context.answers, ALL)
    kept = 0
    for index in range(context.answers.count // width):
        row, passes = answer(context, index, width), True
        for test in window(patterns, condition.tests, condition.stop - condition.tests):
            is_equal = resolve(test.arguments[0], row) == resolve(test.arguments[1], row)
            passes &= is_equal != test.negated
        for slot in range(width):
            answer(context, kept, width)[slot] = row[slot]
        kept += passes
    return kept


@kernel(inline=True)
def answer(context: MindContext, index: int, width: int) -> Array[np.int32]:
    return window(context.answers.cells, index * width, width)
