"""Steps that are written out and need no thought: those of reactions, orders and idling."""

from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import wrap
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    PREDICATE_SHIFT,
    UNBOUND,
    Pattern,
    fits,
    resolve,
    with_argument,
)
from tickwork.core.rows import Array
from tickwork.minds.context import MindContext
from tickwork.minds.traits import ASK, TELL
from tickwork.planning.schemas import Step

HEARER, SAID, OPEN, CHANNEL = 0, 1, 3, 4
"""The arguments of `tell` and `ask`. SAID takes two. OPEN has a bit for each unbound position."""

ANYONE, EVERYONE = 1 << 28, (1 << 28) + 1
"""Hearers that are not agents."""

LORE = -1
"""As what is said: any rule or schema that the speaker has learned."""


@kernel(inline=True)
def put_wide(step: Step, position: int, value: int) -> None:
    """Keep an int64 in two arguments."""
    step.arguments[position], step.arguments[position + 1] = value >> 32, value


def wide(arguments: Any, position: int) -> Any:
    """`get_wide` outside kernels, for the arguments of many steps."""
    high, low = arguments[:, position], arguments[:, position + 1]
    return high.astype(np.int64) << 32 | low.astype(np.uint32)


@kernel(inline=True)
def get_wide(step: Step, position: int) -> int:
    return wrap(step.arguments[position] << 32) | step.arguments[position + 1] & 0xFFFFFFFF


@kernel
def spoken(context: MindContext, pattern: Pattern, bindings: Array[np.int32]) -> tuple[int, int]:
    """A pattern as a literal, and a bit for each position that is left open."""
    layout = context.knowledge.layouts[pattern.predicate]
    literal, gaps = (pattern.predicate << PREDICATE_SHIFT) + pattern.negated, 0
    for position in range(layout.arity):
        atom = resolve(pattern.arguments[position], bindings)
        if atom != UNBOUND and fits(layout, position, atom):
            literal = with_argument(layout, literal, position, atom)
        else:
            gaps |= 1 << position
    return literal, gaps


@kernel(inline=True)
def word(context: MindContext, step: Step, pattern: Pattern, bindings: Array[np.int32]) -> None:
    """Make a pattern what a step of speech says."""
    literal, gaps = spoken(context, pattern, bindings)
    put_wide(step, SAID, literal)
    step.arguments[OPEN] = gaps


@kernel
def fill_in(context: MindContext, step: Step, written: Step, bindings: Array[np.int32]) -> None:
    """Ground a written step. In speech, SAID is the index of a pattern."""
    step.action = written.action
    is_speech = written.action == TELL or written.action == ASK
    for position in range(ARITY):
        argument = written.arguments[position]
        is_term = position == HEARER or not is_speech
        step.arguments[position] = resolve(argument, bindings) if is_term else argument
    if is_speech and written.arguments[SAID] != LORE:
        word(context, step, context.traits.patterns[written.arguments[SAID]], bindings)
