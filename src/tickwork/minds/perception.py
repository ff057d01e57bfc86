"""Step 5 of the tick: percepts become beliefs."""

from tickwork.core.hashmap import MISSING, clear, lookup, store
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch_run, window
from tickwork.core.ragged import cells, resize
from tickwork.core.rows import Array
from tickwork.core.terms import (
    DENIED,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    predicate_of,
    with_argument,
    with_count,
)
from tickwork.core.vector import append, live
from tickwork.logic.knowledge import FRESH, HALF, ONE, between, find, is_held
from tickwork.logic.rules import derives
from tickwork.minds.beliefs import believe, erase, fresh_at, reads_bit, trust_in, where, whose
from tickwork.minds.goals import unshelve_by
from tickwork.minds.head import Happening, Head, log
from tickwork.minds.state import SENSE_BITS, Mind, Percept, Seen
from tickwork.minds.traits import BODY, NONE
from tickwork.minds.views import find_misderived, find_missing, is_in_view, lose_sight, sense_in

_PERCEPTS_AHEAD = 32


@kernel(inline=True)
def percepts_for(head: Head, slot: int, start: int) -> Array[Percept]:
    """One mind's part of the queue, which begins at `start` unless it is empty."""
    queue, stop = live(head.percepts), start
    prefetch_run(queue, start + _PERCEPTS_AHEAD, 5)
    while stop < len(queue) and queue[stop].mind == slot:
        stop += 1
    return window(queue, start, stop - start)


@kernel
def deliver(head: Head, mind: Mind, percepts: Array[Percept]) -> None:
    head.met_others = False
    for percept in percepts:
        if percept.form < Seen.TOLD:
            perceive(head, mind, percept.literal, percept.source, percept.stamp)
        elif percept.form == Seen.TOLD:
            _hear(head, mind, percept)
        elif percept.form != Seen.VIEW:
            agent = NONE if percept.form == Seen.LEAVING else percept.literal
            if percept.form != Seen.SIGHTING:
                lose_sight(head, percept.sense, percept.stamp, agent)
            head.touched |= -1 if agent == SELF else 0
    for percept in percepts:
        if percept.form == Seen.VIEW or percept.form == Seen.SIGHTING:
            agent = NONE if percept.form == Seen.VIEW else percept.literal
            find_missing(head, percept.sense, percept.stamp, agent)
            if head.literals.count:
                _perceive_absent(head, mind, percept.sense, percept.stamp)
    if head.met_others:
        _keep_latest_whereabouts(head)
    if head.prover.rules.rules.count:
        for view in cells(head.minds.views, head.slot):
            place, sense = view >> SENSE_BITS, sense_in(view)
            find_misderived(head, sense, place)
            _perceive_absent(head, mind, sense, fresh_at(place))


@kernel(inline=True)
def perceive(head: Head, mind: Mind, literal: int, source: int, stamp: int) -> None:
    log(head, mind.id, Happening.PERCEPT, literal, source, 0)
    append(head.news, literal)
    if predicate_of(literal) != BuiltIn.AT_AGENT:
        _take_in(head, mind, literal, source, stamp)
    elif whose(head, literal) == SELF:
        if not literal & DENIED:
            _arrive(head, mind, literal)
    elif literal & DENIED:
        _lose_track(head, mind, literal, source, stamp)
    else:
        head.met_others = True
        _take_in(head, mind, literal, source, stamp)


@kernel(inline=True)
def _take_in(head: Head, mind: Mind, literal: int, source: int, stamp: int) -> None:
    if not believe(head, mind, literal, source, stamp):
        # Where there are filters the body is viewed after each act, which must fire no reaction.
        head.news.count -= stamp == FRESH
    elif mind.shelves:
        unshelve_by(head, mind, literal)


@kernel
def _perceive_absent(head: Head, mind: Mind, sense: int, stamp: int) -> None:
    for literal in live(head.literals):
        perceive(head, mind, with_count(literal, 0), head.traits.sense_names[sense], stamp)


@kernel(inline=True)
def position(head: Head, place: int) -> int:
    """`(at self place)`."""
    return with_argument(head.knowledge.layouts[BuiltIn.AT_AGENT], 0, 1, PLACE + place)


@kernel
def _arrive(head: Head, mind: Mind, literal: int) -> None:
    own, former, at = head.knowledge.own, position(head, mind.here), 0
    while at < len(own) and own[at].literal < 0:
        at += 1
    if at == len(own) or own[at].literal != former:
        at = find(own, former)
    mind.here = head.planner.here = where(head, literal)
    head.touched |= reads_bit(literal)
    is_alone = at >= 0 and (at == 0 or own[at - 1].literal < 0)
    if is_alone and (at + 1 == len(own) or own[at + 1].literal >= 1 << PREDICATE_SHIFT):
        own[at].literal, own[at].tick, own[at].confidence = literal, FRESH, ONE
        return
    if at >= 0:
        erase(head, at)
    believe(head, mind, literal, head.traits.sense_names[BODY], FRESH)


@kernel
def _lose_track(head: Head, mind: Mind, literal: int, source: int, stamp: int) -> None:
    """Where someone is not is worth keeping only if common knowledge or a rule says otherwise."""
    at = find(head.knowledge.own, literal)
    if find(head.knowledge.common, literal) >= 0 or derives(head.prover.rules, BuiltIn.AT_AGENT):
        believe(head, mind, literal, source, stamp)
    elif at >= 0:
        erase(head, at)


@kernel(inline=True)
def _places_another(head: Head, literal: int) -> bool:
    is_position = predicate_of(literal) == BuiltIn.AT_AGENT and not literal & DENIED
    return is_position and whose(head, literal) != SELF


@kernel
def _keep_latest_whereabouts(head: Head) -> None:
    """Nobody is in two places."""
    own = head.knowledge.own
    clear(head.seen)
    for assertion in between(own, 0, 1 << PREDICATE_SHIFT):
        agent = whose(head, assertion.literal)
        if not assertion.literal & DENIED and assertion.tick > lookup(head.seen, agent):
            store(head.seen, agent, assertion.tick)
    kept = 0
    for at in range(len(own)):
        own[kept] = own[at]
        is_position = own[at].literal >= 0 and _places_another(head, own[at].literal)
        latest = lookup(head.seen, whose(head, own[at].literal)) if is_position else MISSING
        kept += not is_position or own[at].tick >= latest
    head.knowledge.own = resize(head.minds.beliefs, head.slot, kept)


@kernel
def _hear(head: Head, mind: Mind, told: Percept) -> None:
    """Hearsay yields to one's own eyes and to newer word. Only a change of mind is perceived."""
    literal = told.literal
    if literal < 0 or is_in_view(head, literal) or told.stamp < head.knowledge.horizon:
        return
    is_credible = trust_in(head, mind, told.source) > HALF
    at = find(head.knowledge.own, literal)
    if at >= 0 and is_held(head.knowledge, head.knowledge.own[at]):
        earlier = head.knowledge.own[at]
        if earlier.tick >= told.stamp or not is_credible:
            return
        if earlier.literal == literal:
            believe(head, mind, literal, told.source, told.stamp)
            return
    if is_credible:
        perceive(head, mind, literal, told.source, told.stamp)
    else:
        believe(head, mind, literal, told.source, told.stamp)
