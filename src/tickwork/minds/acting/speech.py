"""What a mind says: when it tells, when it asks, and when it is asked."""

import numpy as np

from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    NO_FACT,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    argument_of,
    match,
    predicate_of,
    substitute,
    with_argument,
    with_count,
)
from tickwork.core.random import below
from tickwork.core.rows import Array
from tickwork.flow.ways import ways_from
from tickwork.logic.knowledge import (
    FRESH,
    HALF,
    Note,
    between,
    is_held,
    most_assertions,
    note_key,
    strength,
)
from tickwork.logic.prover import Proof, instances, prove
from tickwork.logic.values import is_attribute, is_condition
from tickwork.minds.acting.reactions import CHANNEL, EVERYONE, HEARER, word
from tickwork.minds.beliefs.conditions import shows, unbound
from tickwork.minds.beliefs.store import REFLEX_FUEL, whose
from tickwork.minds.context import MindContext, temperament_of
from tickwork.minds.state import ASKING, Mind
from tickwork.minds.traits import ASK, NONE, Answers
from tickwork.planning.relevance import lacking

MOST_QUESTIONS = 3
MOST_ANSWERS = 4


@kernel
def plan_questions(context: MindContext, mind: Mind, goal: Array[np.int64]) -> None:
    """Ask those nearby about the facts that a failed search lacked."""
    context.prover.fuel = REFLEX_FUEL
    lacking(context.planner, goal, context.patterns)
    mind.steps = min(context.patterns.count, MOST_QUESTIONS)
    steps = resize(context.minds.plans, context.slot, mind.steps)
    for at in range(mind.steps):
        step, mind.activity = steps[at], ASKING
        step.action, step.arguments[HEARER], step.arguments[CHANNEL] = ASK, EVERYONE, NONE
        step.arguments[ARITY - 1] = 0
        word(context, step, context.patterns.cells[at], unbound(context.bindings, ARITY))


@kernel
def _believed(context: MindContext, literal: int, gaps: int) -> Array[np.int64]:
    """The believed instances of a literal with gaps. Those of a denial are only the asserted."""
    context.patterns.count = context.literals.count = 0
    pattern, layout = push(context.patterns), context.knowledge.layouts[predicate_of(literal)]
    pattern.predicate, pattern.negated = predicate_of(literal), False
    for position in range(layout.arity):
        is_gap = gaps >> position & 1
        pattern.arguments[position] = (
            ~position if is_gap else argument_of(layout, literal, position)
        )
    if not literal & DENIED:
        context.prover.fuel = REFLEX_FUEL + most_assertions(context.knowledge)
        instances(context.prover, pattern, unbound(context.bindings, ARITY), context.literals)
        return live(context.literals)
    pattern.negated, low = True, pattern.predicate << PREDICATE_SHIFT
    for said in between(context.knowledge.own, low, low + (1 << PREDICATE_SHIFT)):
        is_instance = match(
            context.knowledge.layouts, pattern, said.literal, unbound(context.bindings, ARITY)
        )
        if is_instance and is_held(context.knowledge, said):
            append(context.literals, said.literal)
    return live(context.literals)


@kernel
def observed(context: MindContext, literal: int) -> int:
    """When what a literal rests on was seen. Retelling does not renew it; an invention is new."""
    oldest = context.minds.tick
    context.prover.fuel = REFLEX_FUEL
    if literal >= 0 and prove(context.prover, literal) == Proof.PROVED:
        for link in live(context.prover.support):
            oldest = min(oldest, link.tick if link.rule == NONE else FRESH)
    return oldest


@kernel
def choose_telling(context: MindContext, literal: int, gaps: int, draw: int) -> int:
    """What is told: the literal itself, or else a believed instance of it, or NO_FACT."""
    name = FIRST_AGENT + context.minds.rows[context.slot].id
    literal = substitute(context.knowledge.layouts, literal, name, SELF)
    if gaps == 0:
        return NO_FACT if _conceals(context, literal) else literal
    believed, kept = _believed(context, literal, gaps), 0
    for at in range(len(believed)):
        believed[kept] = believed[at]
        kept += not _conceals(context, int(believed[at]))
    return believed[below(draw, kept)] if kept else NO_FACT


@kernel
def _conceals(context: MindContext, literal: int) -> bool:
    for secret in cells(context.traits.concealed, context.minds.rows[context.slot].temperament):
        if shows(context.knowledge.layouts, secret, literal, unbound(context.bindings, ARITY)):
            return True
    return False


@kernel
def choose_lore(context: MindContext, draw: int) -> int:
    """The note on a rule or a schema that the mind has learned, or NO_FACT."""
    context.literals.count = 0
    for known in between(context.knowledge.own, note_key(Note.SCHEMA, 0), 0):
        is_rule = known.literal >= note_key(Note.RULE, 0)
        is_innate = is_rule and known.literal < note_key(Note.RULE, context.traits.written_rules)
        if strength(known) > HALF and not is_innate:
            append(context.literals, known.literal)
    return (
        context.literals.cells[below(draw, context.literals.count)]
        if context.literals.count
        else NO_FACT
    )


@kernel
def answer_question(context: MindContext, mind: Mind, literal: int, gaps: int) -> Array[np.int64]:
    """The reply. A liar denies what it believes, and affirms what it does not.

    What a mind conceals it denies if the question points at it, and otherwise leaves out. A liar
    volunteers nothing about itself, which would as often be a confession.
    """
    answers = temperament_of(context, mind).answers
    context.goal.count = 0
    if answers == Answers.NEVER or is_condition(context.knowledge, literal):
        return live(context.goal)
    if is_attribute(context.knowledge, literal):
        for cell in _believed(context, literal, gaps):
            if context.goal.count < MOST_ANSWERS and not _conceals(context, int(cell)):
                append(context.goal, cell)
        return live(context.goal)
    for polarity in range(2):
        for believed in _believed(context, literal & ~DENIED | polarity, gaps):
            is_wanted = polarity == 0 or gaps == 0 or answers == Answers.LIES
            if is_wanted and context.goal.count < MOST_ANSWERS:
                reverse = with_count(int(believed), polarity)
                reply = reverse if answers == Answers.LIES else int(believed)
                is_pointed = gaps == 0 or _names_self(context, literal, gaps)
                if _conceals(context, int(believed)) or _conceals(context, reply):
                    if is_pointed:
                        append(
                            context.goal, reverse if _conceals(context, int(believed)) else believed
                        )
                elif is_pointed or reply == believed or whose(context, reply) != SELF:
                    append(context.goal, reply)
    if answers == Answers.LIES and context.goal.count == 0:
        _invent(context, mind, literal & ~DENIED, gaps)
        if context.goal.count and _conceals(context, int(context.goal.cells[0])):
            context.goal.cells[0] = with_count(int(context.goal.cells[0]), 0)
    return live(context.goal)


@kernel(inline=True)
def _names_self(context: MindContext, literal: int, gaps: int) -> bool:
    layout, is_named = context.knowledge.layouts[predicate_of(literal)], False
    for position in range(layout.arity):
        is_named |= not gaps >> position & 1 and argument_of(layout, literal, position) == SELF
    return is_named


@kernel(inline=True)
def _invent(context: MindContext, mind: Mind, fact: int, gaps: int) -> None:
    """With nothing to reverse, a liar says yes, or names a place that the asker cannot see."""
    layout = context.knowledge.layouts[predicate_of(fact)]
    if gaps == 0:
        append(context.goal, fact)
    elif layout.first_place >= 0 and gaps == 1 << layout.first_place:
        for way in ways_from(context.planner.library.atlas, mind.here)[:1]:
            next_door = PLACE + mind.here + way.offset
            append(context.goal, with_argument(layout, fact, layout.first_place, next_door))
