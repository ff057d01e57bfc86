"""Step 5 of the tick: percepts become beliefs."""

from tickwork.core.containers.hashmap import clear, lookup, store
from tickwork.core.containers.ragged import cells, delete
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import prefetch_run, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    count_in,
    predicate_of,
    with_argument,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.logic.knowledge import FRESH, HALF, ONE, find, first_from, is_held, of_predicate
from tickwork.logic.rules import derives, has_rules
from tickwork.logic.values import Request, request
from tickwork.minds.beliefs.deaths import forget_the_dead
from tickwork.minds.beliefs.store import believe, erase, fresh_at, reads_bit, trust_in, where, whose
from tickwork.minds.beliefs.views import (
    bit_for,
    find_misderived,
    find_missing,
    is_in_view,
    lose_sight,
    placeless_stamps,
    sense_in,
)
from tickwork.minds.context import EventKind, MindContext, log
from tickwork.minds.goals.goals import unshelve_by
from tickwork.minds.state import SENSE_BITS, Mind, Percept, Seen, has_literal
from tickwork.minds.traits import BODY, NONE

_PERCEPTS_AHEAD = 32
_FEW_PERCEPTS = 16


@kernel(inline=True)
def percepts_for(context: MindContext, slot: int, start: int) -> Array[Percept]:
    """One mind's part of the queue, which begins at `start` unless it is empty."""
    queue, stop = live(context.percepts), start
    prefetch_run(queue, start + _PERCEPTS_AHEAD, 5)
    while stop < len(queue) and queue[stop].mind == slot:
        stop += 1
    return window(queue, start, stop - start)


@kernel
def deliver(context: MindContext, mind: Mind, percepts: Array[Percept]) -> None:
    context.met_others = False
    placeless = placeless_stamps(context) if len(percepts) > _FEW_PERCEPTS else -1
    for percept in percepts:
        if has_literal(percept.form) and percept.form != Seen.TOLD:
            if placeless != -1 and where(context, max(percept.literal, 0)) == NONE:
                placeless |= bit_for(percept.stamp)
            perceive(context, mind, percept.literal, percept.source, percept.stamp)
            if percept.form == Seen.FALL and predicate_of(percept.literal) == BuiltIn.IS:
                forget_the_dead(context, whose(context, percept.literal))
        elif percept.form == Seen.TOLD:
            _hear(context, mind, percept)
        elif percept.form == Seen.READINGS:
            _take_readings(context, mind)
        elif percept.form != Seen.VIEW:
            agent = NONE if percept.form == Seen.LEAVING else percept.literal
            if percept.form != Seen.SIGHTING:
                is_bare = agent == NONE and not placeless & bit_for(percept.stamp)
                lose_sight(context, percept.sense, percept.stamp, agent, is_bare)
            context.touched |= -1 if agent == SELF else 0
    for percept in percepts:
        if percept.form == Seen.VIEW or percept.form == Seen.SIGHTING:
            agent = NONE if percept.form == Seen.VIEW else percept.literal
            find_missing(context, percept.sense, percept.stamp, agent)
            if context.literals.count:
                _perceive_absent(context, mind, percept.sense, percept.stamp)
    if context.met_others:
        _keep_latest_whereabouts(context)
    if has_rules(context.prover.rules):
        _correct_rules(context, mind)


@kernel
def _correct_rules(context: MindContext, mind: Mind) -> None:
    """Deny what only rules say of the places in view. Most senses show nothing that rules say."""
    is_beyond_rules = 0
    for view in cells(context.minds.views, context.slot):
        place, sense = view >> SENSE_BITS, sense_in(view)
        if not is_beyond_rules >> sense & 1:
            is_beyond_rules |= wrap((not find_misderived(context, sense, place)) << sense)
            _perceive_absent(context, mind, sense, fresh_at(place))


@kernel
def _take_readings(context: MindContext, mind: Mind) -> None:
    earlier = context.news.count
    request(context.knowledge, Request.DELIVER, 0)
    for at in range(earlier, context.news.count):
        if mind.shelves:
            unshelve_by(context, mind, context.news.cells[at])


@kernel(inline=True)
def perceive(context: MindContext, mind: Mind, literal: int, source: int, stamp: int) -> None:
    log(context, mind.id, EventKind.PERCEPT, literal, source, 0)
    append(context.news, literal)
    if predicate_of(literal) != BuiltIn.AT_AGENT:
        _take_in(context, mind, literal, source, stamp)
    elif whose(context, literal) == SELF:
        if not literal & DENIED:
            _arrive(context, mind, literal)
    elif literal & DENIED:
        _lose_track(context, mind, literal, source, stamp)
    else:
        context.met_others = True
        _take_in(context, mind, literal, source, stamp)


@kernel(inline=True)
def _take_in(context: MindContext, mind: Mind, literal: int, source: int, stamp: int) -> None:
    if stamp < FRESH and not literal & DENIED:
        literal, source, stamp = _fit_to_view(context, literal, source, stamp)
    if not believe(context, mind, literal, source, stamp):
        # Where there are filters the body is viewed after each act, which must fire no reaction.
        context.news.count -= stamp == FRESH
    elif mind.shelves:
        unshelve_by(context, mind, literal)


@kernel
def _fit_to_view(context: MindContext, literal: int, source: int, stamp: int) -> tuple[int, ...]:
    """An invented percept of a fact that is in view must not make it look out of view.

    The view would then find it missing, and deny it. A percept with no count says "some", which
    adds nothing to what is seen.
    """
    at = find(context.knowledge.own, literal)
    if at >= 0:
        seen = context.knowledge.own[at]
        if seen.tick >= FRESH and not seen.literal & DENIED:
            if count_in(literal) == 1:
                return seen.literal, int(seen.source), int(seen.tick)
            return literal, source, int(seen.tick)
    return literal, source, stamp


@kernel
def _perceive_absent(context: MindContext, mind: Mind, sense: int, stamp: int) -> None:
    for literal in live(context.literals):
        perceive(context, mind, with_count(literal, 0), context.traits.sense_names[sense], stamp)


@kernel(inline=True)
def position(context: MindContext, place: int) -> int:
    """`(at self place)`."""
    return with_argument(context.knowledge.layouts[BuiltIn.AT_AGENT], 0, 1, PLACE + place)


@kernel
def _arrive(context: MindContext, mind: Mind, literal: int) -> None:
    """Believe that it is at a new place, and no longer at the old one.

    This happens on every hop, so it avoids closing one gap in the sorted beliefs and opening
    another. Notes have negative keys and positions have predicate 0, so positions come right after
    the notes. A mind that knows nobody else's has just one there, which a short scan finds. And
    then the new position, wherever it is, sorts into the same cell, and can be written over it.
    """
    own, former, at = context.knowledge.own, position(context, mind.here), 0
    while at < len(own) and own[at].literal < 0:
        at += 1
    if at == len(own) or own[at].literal != former:
        at = find(own, former)
    mind.here = context.planner.here = where(context, literal)
    context.touched |= reads_bit(literal)
    is_alone = at >= 0 and (at == 0 or own[at - 1].literal < 0)
    if is_alone and (at + 1 == len(own) or own[at + 1].literal >= 1 << PREDICATE_SHIFT):
        own[at].literal, own[at].tick, own[at].confidence = literal, FRESH, ONE
        return
    if at >= 0:
        erase(context, at)
    believe(context, mind, literal, context.traits.sense_names[BODY], FRESH)


@kernel
def _lose_track(context: MindContext, mind: Mind, literal: int, source: int, stamp: int) -> None:
    """Where someone is not is worth keeping only if common knowledge or a rule says otherwise."""
    at = find(context.knowledge.own, literal)
    if find(context.knowledge.common, literal) >= 0 or derives(
        context.prover.rules, BuiltIn.AT_AGENT
    ):
        believe(context, mind, literal, source, stamp)
    elif at >= 0:
        erase(context, at)


@kernel(inline=True)
def _places_another(context: MindContext, literal: int) -> bool:
    is_position = predicate_of(literal) == BuiltIn.AT_AGENT and not literal & DENIED
    return is_position and whose(context, literal) != SELF


@kernel
def _keep_latest_whereabouts(context: MindContext) -> None:
    """Nobody is in two places. Of the many that a mind may know, few are in its news."""
    own, met = context.knowledge.own, 0
    clear(context.seen)
    for literal in live(context.news):
        is_position = literal >= 0 and _places_another(context, literal)
        met |= bit_for(whose(context, literal)) if is_position else 0
    first, whereabouts = first_from(own, 0), of_predicate(own, BuiltIn.AT_AGENT)
    for assertion in whereabouts:
        agent = whose(context, assertion.literal)
        is_met = met & bit_for(agent) and _places_another(context, assertion.literal)
        if is_met and assertion.tick > lookup(context.seen, agent):
            store(context.seen, agent, assertion.tick)
    for at in range(first + len(whereabouts) - 1, first - 1, -1):
        agent = whose(context, own[at].literal)
        is_met = met & bit_for(agent) and _places_another(context, own[at].literal)
        if is_met and own[at].tick < lookup(context.seen, agent):
            delete(context.minds.beliefs, context.slot, at)
    context.knowledge.own = cells(context.minds.beliefs, context.slot)


@kernel
def _hear(context: MindContext, mind: Mind, told: Percept) -> None:
    """Hearsay yields to one's own eyes and to newer word. Only a change of mind is perceived."""
    literal = told.literal
    if literal < 0 or is_in_view(context, literal) or told.stamp < context.knowledge.horizon:
        return
    is_credible = trust_in(context, mind, told.source) > HALF
    at = find(context.knowledge.own, literal)
    if at >= 0 and is_held(context.knowledge, context.knowledge.own[at]):
        earlier = context.knowledge.own[at]
        if earlier.tick >= told.stamp or not is_credible:
            return
        if earlier.literal == literal:
            believe(context, mind, literal, told.source, told.stamp)
            return
    if is_credible:
        perceive(context, mind, literal, told.source, told.stamp)
    else:
        believe(context, mind, literal, told.source, told.stamp)
