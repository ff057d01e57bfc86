"""Carrying what minds say: in person at once, and over a channel by way of the messages domain."""

from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import FIRST_AGENT, NO_FACT, SELF, substitute, with_count
from tickwork.core.prefetch import ahead
from tickwork.core.random import below, blend
from tickwork.embodiment.acting.intents import record
from tickwork.embodiment.sensing.change_routing import post_to
from tickwork.embodiment.sensing.values import tell_value
from tickwork.embodiment.state import Bodies, Utterance, Worker, atom_of
from tickwork.flow.grid import is_cell
from tickwork.flow.ways import ways_from
from tickwork.logic.knowledge import Note, note_key
from tickwork.logic.values import is_attribute
from tickwork.minds.acting.reactions import (
    ANYONE,
    CHANNEL,
    EVERYONE,
    HEARER,
    LORE,
    OPEN,
    SAID,
    get_wide,
)
from tickwork.minds.acting.speech import answer_question, choose_lore, choose_telling, observed
from tickwork.minds.beliefs.memories import date_of_claim, is_own_lie
from tickwork.minds.context import EventKind, MindContext, attend, is_traced, log
from tickwork.minds.prefetch import FAR, NEAR, fetch_beliefs, fetch_mind
from tickwork.minds.state import Mind, Seen
from tickwork.minds.traits import ASK, NONE, TELL
from tickwork.minds.values.speech import answered_word, knows_value, told_word
from tickwork.minds.values.state import STATED
from tickwork.minds.values.store import believed_word
from tickwork.planning.schemas import Step
from tickwork.planning.steps import effects
from tickwork.truth.rules.actions import FiringResult
from tickwork.truth.space.movement import leads_to
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import is_true, row_of
from tickwork.truth.storage.population import agents_at, sort_occupants


@kernel(short_loops=True)
def converse(worker: Worker) -> None:
    """Deliver `bodies.heard`, last tick's replies, and the speech that has just finished."""
    bodies = worker.bodies
    for reply in live(bodies.replies):
        append(bodies.heard, reply)
    bodies.replies.count = bodies.posted.count = 0
    speakers = live(worker.queue.speakers)
    for at, slot in enumerate(speakers):
        fetch_mind(bodies.minds, ahead(speakers, at, FAR))
        fetch_beliefs(bodies.minds, ahead(speakers, at, NEAR))
        if bodies.minds.ends[slot] == bodies.minds.tick:
            mind, step = attend(worker.context, slot), bodies.minds.intents[slot]
            is_speech = step.action == TELL or step.action == ASK
            is_done = _speak(worker, mind, step) if is_speech else _demonstrate(worker, mind, step)
            record(worker, bodies.rows[slot], FiringResult.DONE if is_done else FiringResult.UNMET)
    # In a random order, or of two who contradict each other the same one would always be believed.
    heard, draws = bodies.heard, blend(bodies.draws, ~bodies.minds.tick)
    while heard.count:
        at = below(blend(draws, heard.count), heard.count)
        _reach(worker, heard.cells[at])
        heard.count -= 1
        heard.cells[at] = heard.cells[heard.count]


@kernel(inline=True)
def _objective(worker: Worker, literal: int, agent: int) -> int:
    """A literal with the agent in place of SELF. A note has no arguments."""
    return (
        substitute(worker.context.knowledge.layouts, literal, SELF, agent)
        if literal >= 0
        else literal
    )


@kernel
def _utter(
    out: Vector[Utterance], mind: Mind, hearer: int, literal: int, when: int, channel: int
) -> None:
    said = push(out)
    said.speaker, said.hearer, said.channel = FIRST_AGENT + mind.id, hearer, channel
    said.literal, said.observed, said.word = literal, when, 0


@kernel
def _speak(worker: Worker, mind: Mind, step: Step) -> bool:
    context, bodies = worker.context, worker.bodies
    draw = blend(blend(~bodies.draws, bodies.minds.tick), mind.id)
    literal, gaps, channel = get_wide(step, SAID), step.arguments[OPEN], step.arguments[CHANNEL]
    if step.action == TELL:
        is_lore = literal == LORE
        literal = (
            choose_lore(context, draw) if is_lore else choose_telling(context, literal, gaps, draw)
        )
    is_value = step.action == TELL and is_attribute(context.knowledge, literal)
    statement = step.arguments[STATED] - 1
    if literal == NO_FACT or (is_value and statement == NONE and not knows_value(context, literal)):
        return False
    when = (
        date_of_claim(context, literal, observed(context, literal))
        if step.action == TELL
        else ~(gaps | (channel + 1) << ARITY)
    )
    out, hearer = bodies.heard if channel == NONE else bodies.posted, step.arguments[HEARER]
    before, public = out.count, _objective(worker, literal, FIRST_AGENT + mind.id)
    if channel == NONE:
        _say_in_person(bodies, context.slot, hearer, public, when, blend(draw, 0))
    else:
        _utter(out, mind, hearer, public, when, channel)
    for at in range(before, out.count):
        if is_value:
            _put_number(
                context, mind, out.cells[at], literal, told_word(context, literal, statement)
            )
        else:
            log(context, mind.id, EventKind.SAY, literal, out.cells[at].hearer, min(when, 0))
    return out.count > before


@kernel
def _put_number(context: MindContext, mind: Mind, said: Utterance, cell: int, word: int) -> None:
    """A number that is not the one believed is an invention, and so is as new as can be."""
    said.word = word
    if word != believed_word(context, cell):
        said.observed = context.minds.tick
    log(context, mind.id, EventKind.SAY, cell, said.hearer, context.journal.literals.count)
    if is_traced(context, mind.id):
        append(context.journal.literals, word)


@kernel
def _say_in_person(
    bodies: Bodies, slot: int, hearer: int, literal: int, when: int, draw: int
) -> None:
    truth, mind, own = bodies.truth, bodies.minds.rows[slot], bodies.rows[slot]
    sort_occupants(truth)  # A world that has no speech of its own can be given some by an order.
    present = agents_at(truth, truth.population.places[own])
    if truth.places.capacity == 1 and is_cell(truth.places.grid, truth.population.places[own]):
        _say_next_door(bodies, slot, hearer, literal, when, draw)
    elif hearer == EVERYONE:
        for row in present:
            if row != own and bodies.slots[row] != NONE:
                _utter(bodies.heard, mind, atom_of(bodies, row), literal, when, NONE)
    elif hearer == ANYONE:
        if len(present) > 1:
            row = present[below(draw, len(present) - 1)]
            row = present[len(present) - 1] if row == own else row
            _utter(bodies.heard, mind, atom_of(bodies, row), literal, when, NONE)
    else:
        row = row_of(truth, hearer - FIRST_AGENT)
        if row != NOBODY and truth.population.places[row] == truth.population.places[own]:
            _utter(bodies.heard, mind, hearer, literal, when, NONE)


@kernel
def _say_next_door(
    bodies: Bodies, slot: int, hearer: int, literal: int, when: int, draw: int
) -> None:
    """Where a cell holds only one, those who are a step away are the ones who are present."""
    truth, heard, own = bodies.truth, bodies.heard, bodies.rows[slot]
    here, first = truth.population.places[own], heard.count
    for way in ways_from(truth.places.ways, here):
        for row in agents_at(truth, here + way.offset):
            agent = atom_of(bodies, row)
            is_meant = (hearer == agent) | (hearer == ANYONE) | (hearer == EVERYONE)
            for at in range(first, heard.count):  # Two ways may lead to one cell.
                is_meant &= heard.cells[at].hearer != agent
            if is_meant and row != own and leads_to(truth, own, here + way.offset):
                _utter(heard, bodies.minds.rows[slot], agent, literal, when, NONE)
    if hearer == ANYONE and heard.count > first:
        heard.cells[first] = heard.cells[first + below(draw, heard.count - first)]
        heard.count = first + 1


@kernel
def _demonstrate(worker: Worker, mind: Mind, step: Step) -> bool:
    """A learned action that is seen to work is passed on to those who are there to see it."""
    context, bodies = worker.context, worker.bodies
    effects(context.planner, step, context.effects)
    for effect in live(context.effects):
        gain = _objective(worker, with_count(effect, 1), FIRST_AGENT + mind.id)
        if not is_true(bodies.truth, gain):
            return False
    if context.effects.count:
        key = note_key(Note.SCHEMA, step.action)
        _say_in_person(bodies, context.slot, EVERYONE, key, bodies.minds.tick, 0)
    return True


@kernel
def _reach(worker: Worker, said: Utterance) -> None:
    context, bodies = worker.context, worker.bodies
    row = row_of(bodies.truth, said.hearer - FIRST_AGENT)
    if row == NOBODY or bodies.slots[row] == NONE or said.speaker == said.hearer:
        return
    literal = said.literal
    if literal >= 0:
        literal = substitute(context.knowledge.layouts, literal, said.hearer, SELF)
    if said.observed >= 0 and is_attribute(context.knowledge, literal):
        tell_value(bodies, bodies.slots[row], literal, said)
        return
    if said.observed >= 0:
        if not is_own_lie(context, bodies.slots[row], literal, said.observed):
            post_to(bodies, bodies.slots[row], literal, Seen.TOLD, said.speaker, said.observed)
        return
    mind = attend(context, bodies.slots[row])
    gaps = ~said.observed % (1 << ARITY)
    channel = (~said.observed >> ARITY) - 1
    out = bodies.replies if channel == NONE else bodies.posted
    for each in answer_question(context, mind, literal, gaps):
        reply = int(each)
        _utter(
            out,
            mind,
            said.speaker,
            _objective(worker, reply, said.hearer),
            date_of_claim(context, reply, observed(context, reply)),
            channel,
        )
        if is_attribute(context.knowledge, reply):
            word = answered_word(context, mind, reply)
            _put_number(context, mind, out.cells[out.count - 1], reply, word)
        else:
            log(context, mind.id, EventKind.SAY, reply, said.speaker, 0)
