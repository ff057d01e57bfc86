"""Carrying what minds say: in person at once, and over a channel by way of the messages domain."""

from tickwork.agents.border import Border, Lane, Utterance, atom_of
from tickwork.agents.intents import record
from tickwork.agents.notices import post_to
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.random import below, blend
from tickwork.core.terms import FIRST_AGENT, NO_FACT, SELF, substitute, with_count
from tickwork.core.vector import Vector, append, live, push
from tickwork.logic.knowledge import Note, note_key
from tickwork.minds.conversation import answer_question, choose_lore, choose_telling, observed
from tickwork.minds.foresight import FAR, NEAR, ahead, fetch_beliefs, fetch_mind
from tickwork.minds.head import Happening, attend, log
from tickwork.minds.scripts import ANYONE, CHANNEL, EVERYONE, HEARER, LORE, OPEN, SAID, get_wide
from tickwork.minds.state import Mind, Seen
from tickwork.minds.traits import ASK, NONE, TELL
from tickwork.planning.schemas import Step
from tickwork.planning.steps import effects
from tickwork.truth.attempts import Outcome
from tickwork.truth.facts import is_true, row_of
from tickwork.truth.population import agents_at, sort_occupants
from tickwork.truth.state import NOBODY


@kernel(short_loops=True)
def converse(lane: Lane) -> None:
    """Deliver `border.heard`, last tick's replies, and the speech that has just finished."""
    border = lane.border
    for reply in live(border.replies):
        append(border.heard, reply)
    border.replies.count = border.posted.count = 0
    speakers = live(lane.queue.speakers)
    for at, slot in enumerate(speakers):
        fetch_mind(border.minds, ahead(speakers, at, FAR))
        fetch_beliefs(border.minds, ahead(speakers, at, NEAR))
        if border.minds.ends[slot] == border.minds.tick:
            mind, step = attend(lane.head, slot), border.minds.intents[slot]
            is_speech = step.action == TELL or step.action == ASK
            is_done = _speak(lane, mind, step) if is_speech else _demonstrate(lane, mind, step)
            record(lane, border.rows[slot], Outcome.DONE if is_done else Outcome.UNMET)
    for at in range(border.heard.count - 1, -1, -1):
        _reach(lane, border.heard.cells[at])
    border.heard.count = 0


@kernel(inline=True)
def _objective(lane: Lane, literal: int, agent: int) -> int:
    """A literal with the agent in place of SELF. A note has no arguments."""
    return (
        substitute(lane.head.knowledge.layouts, literal, SELF, agent) if literal >= 0 else literal
    )


@kernel
def _utter(
    out: Vector[Utterance], mind: Mind, hearer: int, literal: int, when: int, channel: int
) -> None:
    said = push(out)
    said.speaker, said.hearer, said.channel = FIRST_AGENT + mind.id, hearer, channel
    said.literal, said.observed = literal, when


@kernel
def _speak(lane: Lane, mind: Mind, step: Step) -> bool:
    head, border = lane.head, lane.border
    draw = blend(blend(~border.draws, border.minds.tick), mind.id)
    literal, gaps, channel = get_wide(step, SAID), step.arguments[OPEN], step.arguments[CHANNEL]
    if step.action == TELL:
        is_lore = literal == LORE
        literal = choose_lore(head, draw) if is_lore else choose_telling(head, literal, gaps, draw)
    if literal == NO_FACT:
        return False
    when = observed(head, literal) if step.action == TELL else ~(gaps | (channel + 1) << ARITY)
    out, hearer = border.heard if channel == NONE else border.posted, step.arguments[HEARER]
    before, public = out.count, _objective(lane, literal, FIRST_AGENT + mind.id)
    if channel == NONE:
        _say_in_person(border, head.slot, hearer, public, when, blend(draw, 0))
    else:
        _utter(out, mind, hearer, public, when, channel)
    for at in range(before, out.count):
        log(head, mind.id, Happening.SAY, literal, out.cells[at].hearer, min(when, 0))
    return out.count > before


@kernel
def _say_in_person(
    border: Border, slot: int, hearer: int, literal: int, when: int, draw: int
) -> None:
    truth, mind, own = border.truth, border.minds.rows[slot], border.rows[slot]
    sort_occupants(truth)  # A world that has no speech of its own can be given some by an order.
    present = agents_at(truth, truth.population.places[own])
    if hearer == EVERYONE:
        for row in present:
            if row != own and border.slots[row] != NONE:
                _utter(border.heard, mind, atom_of(border, row), literal, when, NONE)
    elif hearer == ANYONE:
        if len(present) > 1:
            row = present[below(draw, len(present) - 1)]
            row = present[len(present) - 1] if row == own else row
            _utter(border.heard, mind, atom_of(border, row), literal, when, NONE)
    else:
        row = row_of(truth, hearer - FIRST_AGENT)
        if row != NOBODY and truth.population.places[row] == truth.population.places[own]:
            _utter(border.heard, mind, hearer, literal, when, NONE)


@kernel
def _demonstrate(lane: Lane, mind: Mind, step: Step) -> bool:
    """A learned action that is seen to work is passed on to those who are there to see it."""
    head, border = lane.head, lane.border
    effects(head.planner, step, head.effects)
    for effect in live(head.effects):
        gain = _objective(lane, with_count(effect, 1), FIRST_AGENT + mind.id)
        if not is_true(border.truth, gain):
            return False
    if head.effects.count:
        key = note_key(Note.SCHEMA, step.action)
        _say_in_person(border, head.slot, EVERYONE, key, border.minds.tick, 0)
    return True


@kernel
def _reach(lane: Lane, said: Utterance) -> None:
    head, border = lane.head, lane.border
    row = row_of(border.truth, said.hearer - FIRST_AGENT)
    if row == NOBODY or border.slots[row] == NONE or said.speaker == said.hearer:
        return
    literal = said.literal
    if literal >= 0:
        literal = substitute(head.knowledge.layouts, literal, said.hearer, SELF)
    if said.observed >= 0:
        post_to(border, border.slots[row], literal, Seen.TOLD, said.speaker, said.observed)
        return
    mind = attend(head, border.slots[row])
    gaps = ~said.observed % (1 << ARITY)
    channel = (~said.observed >> ARITY) - 1
    out = border.replies if channel == NONE else border.posted
    for each in answer_question(head, mind, literal, gaps):
        reply = int(each)
        _utter(
            out,
            mind,
            said.speaker,
            _objective(lane, reply, said.hearer),
            observed(head, reply),
            channel,
        )
        log(head, mind.id, Happening.SAY, reply, said.speaker, 0)
