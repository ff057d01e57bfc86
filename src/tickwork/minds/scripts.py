"""Steps that are written out and need no thought: those of reactions, and those of idling."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.machine_ops import wrap
from tickwork.core.ragged import cells, resize
from tickwork.core.rows import Array
from tickwork.core.terms import (
    PREDICATE_SHIFT,
    UNBOUND,
    Pattern,
    fits,
    resolve,
    with_argument,
)
from tickwork.core.vector import live
from tickwork.minds.conditions import answer, satisfy, shows, unbound
from tickwork.minds.head import Happening, Head, log
from tickwork.minds.plans import drop_plan, is_busy
from tickwork.minds.state import ORDERS, PURSUIT, Mind
from tickwork.minds.traits import ASK, NEVER, NONE, TELL, Reaction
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


@kernel(inline=True)
def get_wide(step: Step, position: int) -> int:
    return wrap(step.arguments[position] << 32) | step.arguments[position + 1] & 0xFFFFFFFF


@kernel
def word(head: Head, step: Step, pattern: Pattern, bindings: Array[np.int32]) -> None:
    """Make a pattern what a step of speech says."""
    layout = head.knowledge.layouts[pattern.predicate]
    literal, gaps = (pattern.predicate << PREDICATE_SHIFT) + pattern.negated, 0
    for position in range(layout.arity):
        atom = resolve(pattern.arguments[position], bindings)
        if atom != UNBOUND and fits(layout, position, atom):
            literal = with_argument(layout, literal, position, atom)
        else:
            gaps |= 1 << position
    put_wide(step, SAID, literal)
    step.arguments[OPEN] = gaps


@kernel
def fill_in(head: Head, step: Step, written: Step, bindings: Array[np.int32]) -> None:
    """Ground a written step. In speech, SAID is the index of a pattern."""
    step.action = written.action
    is_speech = written.action == TELL or written.action == ASK
    for position in range(ARITY):
        argument = written.arguments[position]
        is_term = position == HEARER or not is_speech
        step.arguments[position] = resolve(argument, bindings) if is_term else argument
    if is_speech and written.arguments[SAID] != LORE:
        word(head, step, head.traits.patterns[written.arguments[SAID]], bindings)


@kernel(inline=True)
def priority(head: Head, activity: int) -> int:
    if activity < 0:
        return NEVER if activity == ORDERS else 0
    return head.traits.reactions[activity].priority


@kernel
def match_reaction(head: Head, mind: Mind) -> int:
    """The highest reaction that a fresh percept fires, or NONE. Its bindings are answer 0."""
    traits = head.traits
    for index in cells(traits.installed, mind.temperament):
        reaction = traits.reactions[index]
        for literal in live(head.news):
            if literal & reaction.mask == reaction.value and _fires(head, reaction, literal):
                return index
    return NONE


@kernel
def _fires(head: Head, reaction: Reaction, literal: int) -> bool:
    condition = head.traits.conditions[reaction.condition]
    bindings = unbound(head.bindings, condition.variables)
    is_shown = shows(
        head.knowledge.layouts, head.traits.patterns[reaction.trigger], literal, bindings
    )
    return is_shown and satisfy(head, condition, bindings) > 0


@kernel(inline=True)
def outranks(head: Head, mind: Mind, reaction: int) -> bool:
    """A running reaction also gives way to itself, and so restarts. Anything outranks idling."""
    is_idle = mind.activity == PURSUIT and mind.goal == NONE
    is_higher = priority(head, reaction) > priority(head, mind.activity)
    return is_higher or is_idle or reaction == mind.activity


@kernel
def react(head: Head, mind: Mind, index: int) -> None:
    reaction = head.traits.reactions[index]
    log(head, mind.id, Happening.REACT, reaction.name, 0, 0)
    if is_busy(head) and index != mind.activity:
        head.minds.ends[head.slot] = 0
    drop_plan(head, mind)
    mind.activity, mind.waiting = index, 0
    mind.steps = reaction.script_stop - reaction.script
    steps = resize(head.minds.plans, head.slot, mind.steps)
    bindings = answer(head, 0, max(head.traits.conditions[reaction.condition].variables, 1))
    for at in range(mind.steps):
        fill_in(head, steps[at], head.traits.scripts[reaction.script + at], bindings)
