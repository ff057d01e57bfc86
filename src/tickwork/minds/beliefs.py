"""Level 6, the writing side: what a mind comes to believe, whom it trusts, and what it forgets."""

from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells, delete, insert, resize
from tickwork.core.terms import (
    DENIED,
    FIRST_AGENT,
    INDEX,
    SELF,
    argument_of,
    predicate_of,
)
from tickwork.logic.knowledge import (
    FRESH,
    ONE,
    Assertion,
    Note,
    Stance,
    find,
    is_held,
    note_key,
    stance,
)
from tickwork.logic.prover import Proof, prove
from tickwork.logic.rules import derives
from tickwork.minds.head import Head, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, READS_BITS, UNIT, Trait

REFLEX_FUEL = 1000
"""What a question may cost outside deliberation."""


@kernel(inline=True)
def fresh_at(place: int) -> int:
    """The stamp of what is in view at a place. That of the body is FRESH itself."""
    return FRESH + 1 + place


@kernel(inline=True)
def reads_bit(literal: int) -> int:
    return 1 << (predicate_of(literal) % READS_BITS)


@kernel(inline=True)
def whose(head: Head, literal: int) -> int:
    """The first agent among a literal's arguments, or NONE."""
    layout = head.knowledge.layouts[predicate_of(literal)]
    return argument_of(layout, literal, layout.first_agent) if layout.first_agent >= 0 else NONE


@kernel(inline=True)
def where(head: Head, literal: int) -> int:
    """The first place among a literal's arguments, or NONE."""
    layout = head.knowledge.layouts[predicate_of(literal)]
    if layout.first_place < 0:
        return NONE
    return argument_of(layout, literal, layout.first_place) & INDEX


@kernel(inline=True)
def is_asserted(head: Head, literal: int) -> bool:
    """Whether a literal holds by assertions alone."""
    affirmed = stance(head.knowledge, literal & ~DENIED) == Stance.AFFIRMS
    return affirmed != (literal & DENIED != 0)


@kernel
def consider(head: Head, literal: int) -> int:
    """The `Proof` that a reflex can afford."""
    if not derives(head.prover.rules, predicate_of(literal)):
        return Proof.PROVED if is_asserted(head, literal) else Proof.FAILED
    head.prover.fuel = REFLEX_FUEL
    return prove(head.prover, literal)


@kernel
def believe(head: Head, mind: Mind, literal: int, source: int, stamp: int) -> bool:
    """Assert a literal in place of whatever was said on its subject. Returns whether it is news."""
    at = find(head.knowledge.own, literal)
    is_news = True
    if at >= 0:
        earlier = head.knowledge.own[at]
        is_news = earlier.literal != literal or not is_held(head.knowledge, earlier)
        if mind.doubts and earlier.literal == literal and earlier.tick < FRESH <= stamp:
            reinforce(head, mind, Note.TRUST, earlier.source)
    else:
        at = _make_room(head, mind, literal, ~at)
    assertion = head.knowledge.own[at]
    assertion.literal, assertion.source, assertion.tick = literal, source, stamp
    assertion.confidence, assertion.trust = ONE, trust_in(head, mind, source)
    head.touched |= reads_bit(literal) if is_news else 0
    return is_news


@kernel
def _make_room(head: Head, mind: Mind, key: int, at: int) -> int:
    if head.minds.tick >= mind.sweep:
        _sweep(head, mind)
        at = ~find(head.knowledge.own, key)
    head.knowledge.own = insert(head.minds.beliefs, head.slot, at)
    return at


@kernel
def _sweep(head: Head, mind: Mind) -> None:
    """Reuse the space of what is too old to be believed."""
    own, kept, oldest = head.knowledge.own, 0, head.minds.tick
    for at in range(len(own)):
        own[kept] = own[at]
        kept += own[at].literal < 0 or own[at].tick >= head.knowledge.horizon
        oldest = min(oldest, own[at].tick if own[at].literal >= 0 else oldest)
    head.knowledge.own = resize(head.minds.beliefs, head.slot, kept)
    memory = trait(head, mind, Trait.MEMORY)
    mind.sweep = min(max(oldest + memory, head.minds.tick) + memory // 16 + 1, NEVER)


@kernel
def erase(head: Head, at: int) -> None:
    head.touched |= reads_bit(max(head.knowledge.own[at].literal, 0))
    delete(head.minds.beliefs, head.slot, at)
    head.knowledge.own = cells(head.minds.beliefs, head.slot)


@kernel
def next_lapse(head: Head, mind: Mind) -> int:
    """The tick on which the oldest belief will have grown too old."""
    oldest = FRESH
    for assertion in head.knowledge.own:
        if assertion.literal >= 0 and assertion.tick >= head.knowledge.horizon:
            oldest = min(oldest, assertion.tick)
    return min(oldest + trait(head, mind, Trait.MEMORY) + 1, NEVER) if oldest < FRESH else NEVER


@kernel
def note(head: Head, mind: Mind, key: int, confidence: int) -> Assertion:
    """The note with this key, made with that confidence if there is none."""
    at = find(head.knowledge.own, key)
    if at < 0:
        at = _make_room(head, mind, key, ~at)
        made = head.knowledge.own[at]
        made.literal, made.source, made.tick = key, SELF, head.minds.tick
        made.confidence, made.trust = confidence, ONE
    return head.knowledge.own[at]


@kernel(inline=True)
def trust_in(head: Head, mind: Mind, source: int) -> int:
    return _noted_trust(head, mind, source) if mind.doubts or source >= FIRST_AGENT else ONE


@kernel
def _noted_trust(head: Head, mind: Mind, source: int) -> int:
    at = find(head.knowledge.own, note_key(Note.TRUST, source))
    if at >= 0:
        return head.knowledge.own[at].confidence
    return trait(head, mind, Trait.TRUST) * ONE // UNIT if source >= FIRST_AGENT else ONE


@kernel
def confidence_in(head: Head, mind: Mind, topic: int, index: int) -> int:
    """In a rule or a source."""
    if topic == Note.TRUST:
        return trust_in(head, mind, index)
    at = find(head.knowledge.own, note_key(topic, index))
    innate = head.prover.rules.innate[mind.temperament, index]
    return head.knowledge.own[at].confidence if at >= 0 else innate


@kernel
def set_confidence(head: Head, mind: Mind, topic: int, index: int, confidence: int) -> None:
    mind.doubts = True
    head.touched = -1
    note(head, mind, note_key(topic, index), confidence).confidence = confidence
    if topic == Note.TRUST:
        for assertion in head.knowledge.own:
            if assertion.source == index and assertion.literal >= note_key(Note.SCHEMA, 0):
                assertion.trust = confidence


@kernel
def reinforce(head: Head, mind: Mind, topic: int, index: int) -> None:
    """Move a rule or a source an eighth of the way back to full confidence."""
    confidence = confidence_in(head, mind, topic, index)
    if 0 < confidence < ONE or (confidence == 0 and topic == Note.TRUST):
        set_confidence(head, mind, topic, index, confidence + (ONE - confidence + 7) // 8)
