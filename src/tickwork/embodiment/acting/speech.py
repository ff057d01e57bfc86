"""Carrying what minds say: in person at once, and over a channel by way of the messages domain."""

import numpy as np

from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import FIRST_AGENT, NO_FACT, SELF, substitute, with_count
from tickwork.core.prefetch import ahead
from tickwork.core.random import below, blend
from tickwork.core.rows import Array
from tickwork.embodiment.acting.intents import record
from tickwork.embodiment.sensing.change_routing import post_to
from tickwork.embodiment.sensing.values import tell_value
from tickwork.embodiment.state import Utterance, Worker, atom_of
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
from tickwork.planning.queries import index_of
from tickwork.planning.schemas import Step
from tickwork.planning.steps import effects
from tickwork.truth.rules.actions import FiringResult
from tickwork.truth.space.movement import leads_to
from tickwork.truth.state import NOBODY, Truth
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
        _say_in_person(worker, hearer, public, when, blend(draw, 0))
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
def _say_in_person(worker: Worker, hearer: int, literal: int, when: int, draw: int) -> None:
    bodies, truth, slot = worker.bodies, worker.bodies.truth, worker.context.slot
    mind, own = bodies.minds.rows[slot], bodies.rows[slot]
    sort_occupants(truth)  # A world that has no speech of its own can be given some by an order.
    earshot = _earshot(worker, own)
    if hearer == EVERYONE:
        for place in earshot:
            for row in agents_at(truth, int(place)):
                if row != own and bodies.slots[row] != NONE:
                    _utter(bodies.heard, mind, atom_of(bodies, row), literal, when, NONE)
        return
    is_named = hearer != ANYONE
    row = row_of(truth, hearer - FIRST_AGENT) if is_named else _anyone(truth, earshot, own, draw)
    if row != NOBODY and index_of(earshot, truth.population.places[row]) >= 0:
        _utter(bodies.heard, mind, atom_of(bodies, row), literal, when, NONE)


@kernel
def _earshot(worker: Worker, row: int) -> Array[np.int32]:
    """The speaker's place and, where a cell holds only one, the places that are a step away."""
    truth, places = worker.bodies.truth, worker.frontier
    here, places.count = truth.population.places[row], 0
    append(places, here)
    if truth.places.capacity == 1 and is_cell(truth.places.grid, here):
        for way in ways_from(truth.places.ways, here):
            is_new = index_of(live(places), here + way.offset) < 0
            if is_new and leads_to(truth, row, here + way.offset):
                append(places, here + way.offset)
    return live(places)


@kernel
def _anyone(truth: Truth, earshot: Array[np.int32], own: int, draw: int) -> int:
    """The row of one of the others there, by lot, or NOBODY."""
    count, last = 0, own
    for place in earshot:
        present = agents_at(truth, int(place))
        count, last = count + len(present), present[len(present) - 1] if len(present) else last
    # The lot falls on one of all but the last, who stands in for the speaker.
    chosen = below(draw, count - 1) if count > 1 else count
    for place in earshot:
        present = agents_at(truth, int(place))
        if chosen < len(present):
            return int(last if present[chosen] == own else present[chosen])
        chosen -= len(present)
    return NOBODY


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
        _say_in_person(worker, EVERYONE, key, bodies.minds.tick, 0)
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
