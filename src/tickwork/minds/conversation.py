"""What a mind says: when it tells, when it asks, and when it is asked."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.ragged import resize
from tickwork.core.random import below
from tickwork.core.rows import Array
from tickwork.core.terms import (
    DENIED,
    NO_FACT,
    PLACE,
    PREDICATE_SHIFT,
    argument_of,
    match,
    predicate_of,
    with_argument,
    with_count,
)
from tickwork.core.vector import append, live, push
from tickwork.flow.graph import links_from
from tickwork.logic.knowledge import FRESH, HALF, Note, between, is_held, note_key, strength
from tickwork.logic.prover import Proof, instances, prove
from tickwork.minds.beliefs import REFLEX_FUEL
from tickwork.minds.conditions import unbound
from tickwork.minds.head import Head, temperament_of
from tickwork.minds.scripts import CHANNEL, EVERYONE, HEARER, word
from tickwork.minds.state import ASKING, Mind
from tickwork.minds.traits import ASK, NONE, Answers
from tickwork.planning.relevance import lacking

MOST_QUESTIONS = 3
MOST_ANSWERS = 4


@kernel
def plan_questions(head: Head, mind: Mind, goal: Array[np.int64]) -> None:
    """Ask those nearby about the facts that a failed search lacked."""
    head.prover.fuel = REFLEX_FUEL
    lacking(head.planner, goal, head.patterns)
    mind.steps = min(head.patterns.count, MOST_QUESTIONS)
    steps = resize(head.minds.plans, head.slot, mind.steps)
    for at in range(mind.steps):
        step, mind.activity = steps[at], ASKING
        step.action, step.arguments[HEARER], step.arguments[CHANNEL] = ASK, EVERYONE, NONE
        step.arguments[ARITY - 1] = 0
        word(head, step, head.patterns.cells[at], unbound(head.bindings, ARITY))


@kernel
def _believed(head: Head, literal: int, gaps: int) -> Array[np.int64]:
    """The believed instances of a literal with gaps. Those of a denial are only the asserted."""
    head.patterns.count = head.literals.count = 0
    pattern, layout = push(head.patterns), head.knowledge.layouts[predicate_of(literal)]
    pattern.predicate, pattern.negated = predicate_of(literal), False
    for position in range(layout.arity):
        is_gap = gaps >> position & 1
        pattern.arguments[position] = (
            ~position if is_gap else argument_of(layout, literal, position)
        )
    if not literal & DENIED:
        head.prover.fuel = REFLEX_FUEL + len(head.knowledge.own)
        instances(head.prover, pattern, unbound(head.bindings, ARITY), head.literals)
        return live(head.literals)
    pattern.negated, low = True, pattern.predicate << PREDICATE_SHIFT
    for said in between(head.knowledge.own, low, low + (1 << PREDICATE_SHIFT)):
        is_instance = match(
            head.knowledge.layouts, pattern, said.literal, unbound(head.bindings, ARITY)
        )
        if is_instance and is_held(head.knowledge, said):
            append(head.literals, said.literal)
    return live(head.literals)


@kernel
def observed(head: Head, literal: int) -> int:
    """When what a literal rests on was seen. Retelling does not renew it; an invention is new."""
    oldest = head.minds.tick
    head.prover.fuel = REFLEX_FUEL
    if literal >= 0 and prove(head.prover, literal) == Proof.PROVED:
        for link in live(head.prover.support):
            oldest = min(oldest, link.tick if link.rule == NONE else FRESH)
    return oldest


@kernel
def choose_telling(head: Head, literal: int, gaps: int, draw: int) -> int:
    """What is told: the literal itself, or else a believed instance of it, or NO_FACT."""
    if gaps == 0:
        return literal
    believed = _believed(head, literal, gaps)
    return believed[below(draw, len(believed))] if len(believed) else NO_FACT


@kernel
def choose_lore(head: Head, draw: int) -> int:
    """The note on a rule or a schema that the mind has learned, or NO_FACT."""
    head.literals.count = 0
    for known in between(head.knowledge.own, note_key(Note.SCHEMA, 0), 0):
        is_rule = known.literal >= note_key(Note.RULE, 0)
        is_innate = is_rule and known.literal < note_key(Note.RULE, head.traits.written_rules)
        if strength(known) > HALF and not is_innate:
            append(head.literals, known.literal)
    return head.literals.cells[below(draw, head.literals.count)] if head.literals.count else NO_FACT


@kernel
def answer_question(head: Head, mind: Mind, literal: int, gaps: int) -> Array[np.int64]:
    """The reply. A liar denies what it believes, and affirms what it does not."""
    answers = temperament_of(head, mind).answers
    head.goal.count = 0
    if answers == Answers.NEVER:
        return live(head.goal)
    for polarity in range(2):
        for believed in _believed(head, literal & ~DENIED | polarity, gaps):
            is_wanted = polarity == 0 or gaps == 0 or answers == Answers.LIES
            if is_wanted and head.goal.count < MOST_ANSWERS:
                reverse = with_count(int(believed), polarity)
                append(head.goal, reverse if answers == Answers.LIES else believed)
    if answers == Answers.LIES and head.goal.count == 0:
        _invent(head, mind, literal & ~DENIED, gaps)
    return live(head.goal)


@kernel(inline=True)
def _invent(head: Head, mind: Mind, fact: int, gaps: int) -> None:
    """With nothing to reverse, a liar says yes, or names a place that the asker cannot see."""
    layout = head.knowledge.layouts[predicate_of(fact)]
    if gaps == 0:
        append(head.goal, fact)
    elif layout.first_place >= 0 and gaps == 1 << layout.first_place:
        for link in links_from(head.planner.library.graph, mind.here)[:1]:
            append(head.goal, with_argument(layout, fact, layout.first_place, PLACE + link.target))
