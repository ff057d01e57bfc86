"""Level 6, the writing side: what a mind comes to believe, whom it trusts, and what it forgets."""

from tickwork.core.containers.ragged import cells, delete, insert, resize
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    INDEX,
    SELF,
    BuiltIn,
    argument_of,
    predicate_of,
)
from tickwork.logic.aspects import aspect_of, first_fact, record_with
from tickwork.logic.knowledge import (
    FRESH,
    ONE,
    OUT_OF_VIEW,
    Assertion,
    Note,
    Stance,
    find,
    horizon_for,
    is_held,
    note_key,
    source_of,
    spell,
    stance,
)
from tickwork.logic.prover import Proof, prove
from tickwork.logic.rules import derives
from tickwork.minds.context import MindContext, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, READS_BITS, UNIT, Trait

REFLEX_FUEL = 1000
"""What a question may cost outside deliberation."""


@kernel(inline=True)
def _remainder(number: int, divisor: int) -> int:
    """The mask tells the compiler that the number is small and not negative, which is quicker."""
    return (number & 0x7FFFFFFF) % divisor


@kernel(inline=True)
def reads_bit(literal: int) -> int:
    return 1 << _remainder(predicate_of(literal), READS_BITS)


@kernel(inline=True)
def bit_for(number: int) -> int:
    """One bit of a set that errs toward having a number. Cells in a line get different bits."""
    return 1 << _remainder(number, 61)


@kernel(inline=True)
def whose(context: MindContext, literal: int) -> int:
    """The first agent among a literal's arguments, or NONE."""
    layout = context.knowledge.layouts[predicate_of(literal)]
    return argument_of(layout, literal, layout.first_agent) if layout.first_agent >= 0 else NONE


@kernel(inline=True)
def where(context: MindContext, literal: int) -> int:
    """The first place among a literal's arguments, or NONE."""
    layout = context.knowledge.layouts[predicate_of(literal)]
    if layout.first_place < 0:
        return NONE
    return argument_of(layout, literal, layout.first_place) & INDEX


@kernel(inline=True)
def places_another(context: MindContext, literal: int) -> bool:
    is_whereabouts = predicate_of(literal) == BuiltIn.AT_AGENT and not literal & DENIED
    return is_whereabouts and whose(context, literal) != SELF


@kernel(inline=True)
def _mention_in(context: MindContext, assertion: Assertion) -> int:
    """Its part of `Hint.mentioned`. One that is in view names that place, or none."""
    place = max(as_int64(assertion.place), where(context, assertion.literal))
    return bit_for(place) if place != NONE else 0


@kernel
def note_mentions(context: MindContext) -> None:
    """Work out `Hint.mentioned` afresh."""
    mentioned = 0
    for assertion in context.knowledge.own:
        if assertion.literal >= 0:
            mentioned |= _mention_in(context, assertion)
    context.minds.hints[context.slot].mentioned = mentioned


@kernel(inline=True)
def is_asserted(context: MindContext, literal: int) -> bool:
    """Whether a literal holds by assertions alone."""
    affirmed = stance(context.knowledge, literal & ~DENIED) == Stance.AFFIRMS
    return affirmed != (literal & DENIED != 0)


@kernel(inline=True)
def is_well_known(context: MindContext, literal: int) -> bool:
    """Whether common knowledge says just this."""
    at = find(context.knowledge.common, literal)
    return at >= 0 and context.knowledge.common[at].literal == literal


@kernel
def consider(context: MindContext, literal: int) -> int:
    """The `Proof` that a reflex can afford."""
    if not derives(context.prover.rules, predicate_of(literal)):
        return Proof.PROVED if is_asserted(context, literal) else Proof.FAILED
    context.prover.fuel = REFLEX_FUEL
    return prove(context.prover, literal)


@kernel(inline=True)
def believe(context: MindContext, mind: Mind, literal: int, source: int, tick: int) -> bool:
    """Assert a literal in place of whatever was said on its subject. Returns whether it is news."""
    return believe_at(context, mind, literal, source, tick, OUT_OF_VIEW)


@kernel
def believe_at(
    context: MindContext, mind: Mind, literal: int, source: int, tick: int, place: int
) -> bool:
    """The same for one that may be in view at a place."""
    knowledge, is_news = context.knowledge, True
    at = record_with(knowledge.aspects, knowledge.records, literal)
    if at >= 0:
        unpack(context, at, aspect_of(knowledge.aspects, literal))
    at = find(knowledge.own, literal)
    if at >= 0:
        earlier = knowledge.own[at]
        is_news = earlier.literal != literal or not is_held(knowledge, earlier)
        if not is_news and place != OUT_OF_VIEW and _outlasts(context, mind, earlier, source):
            source = earlier.source
        if mind.doubts and earlier.literal == literal and earlier.tick < FRESH == tick:
            reinforce(context, mind, Note.TRUST, earlier.source)
    else:
        at = make_room(context, mind, literal, ~at)
    assertion = knowledge.own[at]
    assertion.literal, assertion.source = literal, source
    assertion.tick, assertion.place = tick, place
    assertion.confidence, assertion.trust = ONE, trust_in(context, mind, source)
    context.minds.hints[context.slot].mentioned |= _mention_in(context, assertion)
    context.touched |= reads_bit(literal) if is_news else 0
    return is_news


@kernel(inline=True)
def _outlasts(context: MindContext, mind: Mind, seen: Assertion, source: int) -> bool:
    """Of two senses that show a fact at once, it is remembered by that with the longer memory."""
    knowledge = context.knowledge
    is_longer = horizon_for(knowledge, seen.source) < horizon_for(knowledge, source)
    return seen.place != OUT_OF_VIEW and is_longer and seen.trust >= trust_in(context, mind, source)


@kernel
def unpack(context: MindContext, at: int, aspects: int) -> None:
    """Turn some aspects of a record into assertions, which can be changed one by one."""
    knowledge, left = context.knowledge, aspects
    while left:
        fact = first_fact(knowledge.aspects, left, knowledge.records[at].place)
        row = ~find(knowledge.own, fact)
        knowledge.own = insert(context.minds.beliefs, context.slot, row)
        spell(knowledge, knowledge.records[at], fact, knowledge.own[row])
        left &= left - 1
    context.minds.hints[context.slot].mentioned |= bit_for(knowledge.records[at].place)
    drop_aspects(context, at, aspects)


@kernel
def drop_aspects(context: MindContext, at: int, aspects: int) -> None:
    record = context.knowledge.records[at]
    record.aspects &= ~aspects
    if record.aspects == 0:
        delete(context.minds.records, context.slot, at)
        context.knowledge.records = cells(context.minds.records, context.slot)


@kernel
def make_room(context: MindContext, mind: Mind, key: int, at: int) -> int:
    """Open a row for a key that belongs at a position, and return where it is after any sweep."""
    if context.minds.tick >= mind.sweep:
        sweep(context, mind)
        at = ~find(context.knowledge.own, key)
    context.knowledge.own = insert(context.minds.beliefs, context.slot, at)
    context.knowledge.own[at].place = OUT_OF_VIEW
    return at


@kernel
def sweep(context: MindContext, mind: Mind) -> None:
    """Reuse the space of what is too old to be believed."""
    knowledge, oldest = context.knowledge, context.minds.tick
    own, kept = knowledge.own, 0
    for at in range(len(own)):
        own[kept] = own[at]
        kept += own[at].literal < 0 or own[at].tick >= horizon_for(knowledge, own[at].source)
        oldest = min(oldest, own[at].tick if own[at].literal >= 0 else oldest)
    knowledge.own = resize(context.minds.beliefs, context.slot, kept)
    note_mentions(context)
    records, kept = knowledge.records, 0
    for at in range(len(records)):
        records[kept] = records[at]
        kept += records[at].tick >= horizon_for(knowledge, source_of(knowledge, records[at]))
        oldest = min(oldest, records[at].tick)
    knowledge.records = resize(context.minds.records, context.slot, kept)
    memory = trait(context, mind, Trait.MEMORY)
    mind.sweep = min(max(oldest + memory, context.minds.tick) + memory // 16 + 1, NEVER)


@kernel
def erase(context: MindContext, at: int) -> None:
    context.touched |= reads_bit(max(context.knowledge.own[at].literal, 0))
    remove(context, at)


@kernel
def remove(context: MindContext, at: int) -> None:
    """Like `erase`, for an assertion without which the mind believes the same."""
    delete(context.minds.beliefs, context.slot, at)
    context.knowledge.own = cells(context.minds.beliefs, context.slot)


@kernel
def next_lapse(context: MindContext, mind: Mind) -> int:
    """The tick on which the oldest belief will have grown too old."""
    soonest = NEVER
    for assertion in context.knowledge.own:
        if assertion.literal >= 0:
            soonest = min(soonest, lapse_of(context, assertion.tick, assertion.source))
    for record in context.knowledge.records:
        soonest = min(soonest, lapse_of(context, record.tick, source_of(context.knowledge, record)))
    return soonest


@kernel(inline=True)
def lapse_of(context: MindContext, tick: int, source: int) -> int:
    """When an observation will have grown too old, or NEVER if it is in view or has already."""
    left = tick - horizon_for(context.knowledge, source)
    return min(context.minds.tick + left + 1, NEVER) if tick < FRESH and left >= 0 else NEVER


@kernel
def note(context: MindContext, mind: Mind, key: int, confidence: int) -> Assertion:
    """The note with this key, made with that confidence if there is none."""
    at = find(context.knowledge.own, key)
    if at < 0:
        at = make_room(context, mind, key, ~at)
        made = context.knowledge.own[at]
        made.literal, made.source, made.tick = key, SELF, context.minds.tick
        made.confidence, made.trust = confidence, ONE
    return context.knowledge.own[at]


@kernel(inline=True)
def trust_in(context: MindContext, mind: Mind, source: int) -> int:
    return _noted_trust(context, mind, source) if mind.doubts or source >= FIRST_AGENT else ONE


@kernel
def _noted_trust(context: MindContext, mind: Mind, source: int) -> int:
    at = find(context.knowledge.own, note_key(Note.TRUST, source)) if mind.doubts else NONE
    if at >= 0:
        return context.knowledge.own[at].confidence
    return trait(context, mind, Trait.TRUST) * ONE // UNIT if source >= FIRST_AGENT else ONE


@kernel
def confidence_in(context: MindContext, mind: Mind, topic: int, index: int) -> int:
    """In a rule or a source."""
    if topic == Note.TRUST:
        return trust_in(context, mind, index)
    at = find(context.knowledge.own, note_key(topic, index))
    innate = context.prover.rules.innate[mind.temperament, index]
    return context.knowledge.own[at].confidence if at >= 0 else innate


@kernel
def set_confidence(
    context: MindContext, mind: Mind, topic: int, index: int, confidence: int
) -> None:
    mind.doubts = True
    context.touched = -1
    note(context, mind, note_key(topic, index), confidence).confidence = confidence
    if topic == Note.TRUST:
        for assertion in context.knowledge.own:
            if assertion.source == index and assertion.literal >= note_key(Note.SCHEMA, 0):
                assertion.trust = confidence
        for record in context.knowledge.records:
            if source_of(context.knowledge, record) == index:
                record.trust = confidence


@kernel
def reinforce(context: MindContext, mind: Mind, topic: int, index: int) -> None:
    """Move a rule or a source an eighth of the way back to full confidence."""
    confidence = confidence_in(context, mind, topic, index)
    if 0 < confidence < ONE or (confidence == 0 and topic == Note.TRUST):
        set_confidence(context, mind, topic, index, confidence + (ONE - confidence + 7) // 8)
