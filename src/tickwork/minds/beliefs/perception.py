"""Step 5 of the tick: percepts become beliefs."""

from tickwork.core.containers.hashmap import clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64, count_ones, prefetch, prefetch_run, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    PLACE,
    SELF,
    BuiltIn,
    argument_of,
    count_in,
    predicate_of,
    with_argument,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.logic.aspects import (
    OTHER_FACTS,
    aspects_of,
    common_at,
    find_record,
    first_fact,
)
from tickwork.logic.knowledge import (
    FRESH,
    HALF,
    ONE,
    OUT_OF_VIEW,
    Assertion,
    common_for,
    find,
    is_held,
    is_record_held,
    of_predicate,
    own_assertion,
)
from tickwork.logic.rules import derives, has_rules
from tickwork.logic.values import ValueRequest, request
from tickwork.minds.beliefs.deaths import forget_the_dead
from tickwork.minds.beliefs.sieves import add_place, may_have
from tickwork.minds.beliefs.store import (
    believe,
    believe_at,
    erase,
    note_mentions,
    places_another,
    reads_bit,
    remove,
    sweep,
    trust_in,
    unpack,
    where,
    whose,
)
from tickwork.minds.beliefs.views import (
    age_record,
    asserted_at,
    find_misderived,
    find_missing,
    is_in_view,
    is_mentioned,
    lose_sight,
    record_view,
    sense_in,
    sift_places,
)
from tickwork.minds.context import EventKind, MindContext, log
from tickwork.minds.goals.goals import unshelve_by
from tickwork.minds.state import SENSE_BITS, UNKNOWN, Mind, Percept, Seen, has_literal
from tickwork.minds.traits import BODY, NONE

_PERCEPTS_AHEAD = 32
_FEW_PERCEPTS = 16


@kernel(inline=True)
def percepts_for(context: MindContext, slot: int, start: int) -> Array[Percept]:
    """One mind's part of the queue, which begins at `start` unless it is empty."""
    queue, stop = live(context.percepts), start
    prefetch_run(queue, start + _PERCEPTS_AHEAD, 4)
    while stop < len(queue) and queue[stop].mind == slot:
        stop += 1
    return window(queue, start, stop - start)


@kernel(inline=True)
def deliver(context: MindContext, mind: Mind, percepts: Array[Percept]) -> None:
    """What is missing from a view is looked for last, since a later percept may yet show it."""
    context.met_others, context.unchecked.count = False, 0
    if context.minds.hints[context.slot].mentioned == UNKNOWN:
        note_mentions(context)
    is_wide = len(percepts) > _FEW_PERCEPTS
    if is_wide:
        for percept in percepts:
            prefetch(context.knowledge.aspects.common, percept.place)
        sift_places(context)
    for percept in percepts:
        form, place = percept.form, percept.place
        if form == Seen.VIEW:
            is_named = may_have(context.named, place) if is_wide else is_mentioned(context, place)
            asserted = asserted_at(context, percept.sense, place) if is_named else 0
            _enter_view(context, mind, percept, asserted)
        elif form == Seen.LEAVING:
            age_record(context, percept.sense, place)
            if may_have(context.in_view, place) if is_wide else is_mentioned(context, place):
                lose_sight(context, percept.sense, place, NONE)
        elif form == Seen.TOLD:
            _hear(context, mind, percept)
        elif has_literal(form):
            if is_wide:
                add_place(context.in_view, place)
            perceive(context, mind, percept.literal, percept.source, percept.tick, place)
            if form == Seen.FALL and predicate_of(percept.literal) == BuiltIn.IS:
                forget_the_dead(context, whose(context, percept.literal))
        elif form == Seen.READINGS:
            _take_readings(context, mind)
        else:
            _meet_or_part(context, percept)
    for view in live(context.unchecked):
        agent = NONE if view.form == Seen.VIEW else whose(context, view.literal)
        find_missing(context, view.sense, view.place, agent)
        _perceive_absent(context, mind, view.sense, view.place)
    if context.met_others:
        _keep_latest_whereabouts(context)
    if has_rules(context.prover.rules) and context.traits.senses_show_derived:
        _correct_rules(context, mind)


@kernel(inline=True)
def _enter_view(context: MindContext, mind: Mind, view: Percept, asserted: int) -> None:
    """Mostly a place is new, or is as it was, and then its record is all that has to be written.

    `asserted` is what `asserted_at` says of it.
    """
    knowledge, aspects, seen = context.knowledge, context.knowledge.aspects, as_int64(view.aspects)
    if seen and context.minds.tick >= mind.sweep:
        sweep(context, mind)
    at = find_record(knowledge.records, view.place, view.sense)
    recorded = as_int64(knowledge.records[at].aspects) if at >= 0 else 0
    expected = asserted & OTHER_FACTS | recorded | common_at(aspects, view.place)
    if expected & ~seen or aspects.can_be_invented or view.place == context.traits.nowhere:
        append(context.unchecked, view)
    if recorded & ~seen or asserted & seen or trust_in(context, mind, view.source) < ONE:
        _enter_fact_by_fact(context, mind, view, at)
    else:
        known = recorded if at >= 0 and is_record_held(knowledge, knowledge.records[at]) else 0
        record_view(context, view.sense, view.place, view.aspects, at, ONE)
        _notice_aspects(context, mind, view, seen & ~known)


@kernel(inline=True)
def _notice_aspects(context: MindContext, mind: Mind, view: Percept, new: int) -> None:
    """As `perceive` would, but those that are of no further interest are only counted."""
    aspects, left = context.knowledge.aspects, new
    while left:
        fact = first_fact(aspects, left, 0)
        context.touched |= reads_bit(fact)
        left &= ~aspects_of(aspects, predicate_of(fact))
    left = view.aspects & (-1 if context.journal.is_open else aspects.heeded | new * mind.shelves)
    context.journal.tallies[EventKind.PERCEPT] += count_ones(view.aspects & ~left)
    while left:
        fact, aspect = first_fact(aspects, left, view.place), left & -left
        log(context, mind.id, EventKind.PERCEPT, fact, view.source, 0)
        if aspect & aspects.heeded:
            append(context.news, fact)
        if aspect & new and mind.shelves:
            unshelve_by(context, mind, fact)
        left ^= aspect


@kernel
def _enter_fact_by_fact(context: MindContext, mind: Mind, view: Percept, at: int) -> None:
    """For a place where something has gone, was believed otherwise, or can restore some trust."""
    knowledge = context.knowledge
    if at >= 0:
        unpack(context, at, knowledge.records[at].aspects)
    for is_perceived in False, True:
        left = as_int64(view.aspects)
        while left:
            fact = first_fact(knowledge.aspects, left, view.place)
            if is_perceived:
                remove(context, find(knowledge.own, fact))
            else:
                perceive(context, mind, fact, view.source, FRESH, view.place)
            left &= left - 1
    at = find_record(knowledge.records, view.place, view.sense)
    trust = trust_in(context, mind, view.source)
    record_view(context, view.sense, view.place, view.aspects, at, trust)


@kernel
def _meet_or_part(context: MindContext, percept: Percept) -> None:
    agent = whose(context, percept.literal)
    if percept.form == Seen.SIGHTING:
        append(context.unchecked, percept)
    else:
        lose_sight(context, percept.sense, percept.place, agent)
    context.touched |= -1 if agent == SELF else 0


@kernel
def _correct_rules(context: MindContext, mind: Mind) -> None:
    """Deny what only rules say of the places in view. Some senses show nothing that rules say."""
    is_beyond_rules = 0
    for view in cells(context.minds.views, context.slot):
        place, sense = view >> SENSE_BITS, sense_in(view)
        if not is_beyond_rules >> sense & 1:
            is_beyond_rules |= wrap((not find_misderived(context, sense, place)) << sense)
            _perceive_absent(context, mind, sense, place)


@kernel
def _take_readings(context: MindContext, mind: Mind) -> None:
    earlier = context.news.count
    request(context.knowledge, ValueRequest.DELIVER, 0)
    for at in range(earlier, context.news.count):
        if mind.shelves:
            unshelve_by(context, mind, context.news.cells[at])


@kernel
def perceive(
    context: MindContext, mind: Mind, literal: int, source: int, tick: int, place: int
) -> None:
    log(context, mind.id, EventKind.PERCEPT, literal, source, 0)
    append(context.news, literal)
    if predicate_of(literal) == BuiltIn.AT_AGENT:
        if whose(context, literal) == SELF:
            if not literal & DENIED:
                _arrive(context, mind, literal)
            return
        if literal & DENIED:
            _lose_track(context, mind, literal, source, tick, place)
            return
        context.met_others = True
    if tick < FRESH and not literal & DENIED:
        literal, source, tick, place = _fit_to_view(context, literal, source, tick)
    if not believe_at(context, mind, literal, source, tick, place):
        # Where there are filters the body is viewed after each act, which must fire no reaction.
        context.news.count -= tick == FRESH and place == OUT_OF_VIEW
    elif mind.shelves:
        unshelve_by(context, mind, literal)


@kernel
def _fit_to_view(context: MindContext, literal: int, source: int, tick: int) -> tuple[int, ...]:
    """An invented percept of a fact that is in view must not make it look out of view.

    The view would then find it missing, and deny it. A percept with no count says "some", which
    adds nothing to what is seen.
    """
    for seen in own_assertion(context.knowledge, literal):
        if seen.tick == FRESH and not seen.literal & DENIED:
            if count_in(literal) == 1:
                return seen.literal, int(seen.source), int(seen.tick), int(seen.place)
            return literal, source, int(seen.tick), int(seen.place)
    return literal, source, tick, OUT_OF_VIEW


@kernel
def _perceive_absent(context: MindContext, mind: Mind, sense: int, place: int) -> None:
    source = context.traits.sense_names[sense]
    for literal in live(context.literals):
        perceive(context, mind, with_count(literal, 0), source, FRESH, place)


@kernel(inline=True)
def position(context: MindContext, place: int) -> int:
    """`(at self place)`."""
    return with_argument(context.knowledge.layouts[BuiltIn.AT_AGENT], 0, 1, PLACE + place)


@kernel(inline=True)
def _arrive(context: MindContext, mind: Mind, literal: int) -> None:
    """Believe that it is at a new place, and no longer at the old one."""
    former, place = mind.here, where(context, literal)
    mind.here = context.planner.here = place
    context.touched |= 1 << BuiltIn.AT_AGENT
    if not overwrite_position(context, context.knowledge.own, former, place):
        at = find(context.knowledge.own, position(context, former))
        if at >= 0:
            erase(context, at)
        believe(context, mind, literal, context.traits.sense_names[BODY], FRESH)


@kernel(inline=True)
def overwrite_position(
    context: MindContext, own: Array[Assertion], former: int, place: int
) -> bool:
    """Move a mind's belief of where it is, if that can be done in place.

    Notes have negative keys and positions have predicate 0, so positions come right after the
    notes. A mind that knows nobody else's has just one there, which a short scan finds. And then
    the new position, wherever it is, sorts into the same cell.
    """
    at = 0
    while at < len(own) and own[at].literal < 0:
        at += 1
    if at == len(own) or own[at].literal != position(context, former):
        return False
    if at + 1 < len(own) and predicate_of(own[at + 1].literal) == BuiltIn.AT_AGENT:
        return False
    own[at].literal, own[at].tick, own[at].confidence = position(context, place), FRESH, ONE
    return True


@kernel
def _lose_track(
    context: MindContext, mind: Mind, literal: int, source: int, tick: int, place: int
) -> None:
    """Where someone is not is worth keeping only if common knowledge or a rule says otherwise."""
    at = find(context.knowledge.own, literal)
    if find(common_for(context.knowledge, BuiltIn.AT_AGENT), literal) >= 0 or derives(
        context.prover.rules, BuiltIn.AT_AGENT
    ):
        believe_at(context, mind, literal, source, tick, place)
    elif at >= 0:
        erase(context, at)


@kernel(inline=True)
def _recency(assertion: Assertion) -> int:
    """A filter can show one agent at two places at once. The place then breaks the tie."""
    return assertion.tick + assertion.place + 1


@kernel
def _keep_latest_whereabouts(context: MindContext) -> None:
    """Nobody is in two places. Of the many that a mind may know, few are in its news."""
    own, layout, met = context.knowledge.own, context.knowledge.layouts[BuiltIn.AT_AGENT], 0
    clear(context.seen)
    for literal in live(context.news):
        is_position = literal >= 0 and places_another(context, literal)
        met |= wrap(is_position << (argument_of(layout, literal, 0) & 63))
    context.literals.count = 0
    for assertion in of_predicate(own, BuiltIn.AT_AGENT):
        agent = argument_of(layout, assertion.literal, 0)
        if met >> (agent & 63) & 1 and places_another(context, assertion.literal):
            append(context.literals, assertion.literal)
            store(context.seen, agent, max(_recency(assertion), lookup(context.seen, agent)))
    if context.literals.count == context.seen.count:
        return
    for literal in live(context.literals):
        at = find(context.knowledge.own, literal)
        if _recency(context.knowledge.own[at]) < lookup(context.seen, whose(context, literal)):
            remove(context, at)


@kernel
def _hear(context: MindContext, mind: Mind, told: Percept) -> None:
    """Hearsay yields to one's own eyes and to newer word. Only a change of mind is perceived."""
    literal = told.literal
    if literal < 0 or is_in_view(context, literal) or told.tick < context.knowledge.horizon:
        return
    is_credible = trust_in(context, mind, told.source) > HALF
    said = own_assertion(context.knowledge, literal)
    if len(said) and is_held(context.knowledge, said[0]):
        earlier = said[0]
        if earlier.tick >= told.tick or not is_credible:
            return
        if earlier.literal == literal:
            believe(context, mind, literal, told.source, told.tick)
            return
    if is_credible:
        perceive(context, mind, literal, told.source, told.tick, OUT_OF_VIEW)
    else:
        believe(context, mind, literal, told.source, told.tick)
