"""Steps that are written out and need no thought: those of reactions, and those of idling."""

import numpy as np

from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import live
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
from tickwork.minds.acting.plans import drop_plan, is_busy
from tickwork.minds.beliefs.conditions import answer, satisfy, shows, unbound
from tickwork.minds.context import EventKind, MindContext, log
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
def word(context: MindContext, step: Step, pattern: Pattern, bindings: Array[np.int32]) -> None:
    """Make a pattern what a step of speech says."""
    layout = context.knowledge.layouts[pattern.predicate]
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


@kernel(inline=True)
def priority(context: MindContext, activity: int) -> int:
    if activity < 0:
        return NEVER if activity == ORDERS else 0
    return context.traits.reactions[activity].priority


@kernel
def match_reaction(context: MindContext, mind: Mind) -> int:
    """The highest reaction that a fresh percept fires, or NONE. Its bindings are answer 0."""
    traits = context.traits
    for index in cells(traits.installed, mind.temperament):
        reaction = traits.reactions[index]
        for literal in live(context.news):
            if literal & reaction.mask == reaction.value and _fires(context, reaction, literal):
                return index
    return NONE


@kernel
def _fires(context: MindContext, reaction: Reaction, literal: int) -> bool:
    condition = context.traits.conditions[reaction.condition]
    bindings = unbound(context.bindings, condition.variables)
    is_shown = shows(
        context.knowledge.layouts, context.traits.patterns[reaction.trigger], literal, bindings
    )
    return is_shown and satisfy(context, condition, bindings) > 0


@kernel(inline=True)
def outranks(context: MindContext, mind: Mind, reaction: int) -> bool:
    """A running reaction also gives way to itself, and so restarts. Anything outranks idling."""
    is_idle = mind.activity == PURSUIT and mind.goal == NONE
    is_higher = priority(context, reaction) > priority(context, mind.activity)
    return is_higher or is_idle or reaction == mind.activity


@kernel
def react(context: MindContext, mind: Mind, index: int) -> None:
    reaction = context.traits.reactions[index]
    log(context, mind.id, EventKind.REACT, reaction.name, 0, 0)
    if is_busy(context) and index != mind.activity:
        context.minds.ends[context.slot] = 0
    drop_plan(context, mind)
    mind.activity, mind.waiting = index, 0
    mind.steps = reaction.script_stop - reaction.script
    steps = resize(context.minds.plans, context.slot, mind.steps)
    bindings = answer(context, 0, max(context.traits.conditions[reaction.condition].variables, 1))
    for at in range(mind.steps):
        fill_in(context, steps[at], context.traits.scripts[reaction.script + at], bindings)
