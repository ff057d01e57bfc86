"""What a mind has in view. A view is closed: what is believed there and not found is absent."""

from tickwork.core.containers.ragged import cells, insert
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import as_int64, choose, window
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    BuiltIn,
    predicate_of,
    with_argument,
)
from tickwork.core.rows import Array
from tickwork.logic.aspects import (
    OTHER_FACTS,
    aspect_of,
    common_at,
    find_record,
    key_at,
    record_key,
)
from tickwork.logic.knowledge import (
    FRESH,
    OUT_OF_VIEW,
    Assertion,
    between,
    common_for,
    find,
    first_from,
    is_held,
    own_assertion,
)
from tickwork.logic.prover import instances
from tickwork.logic.rules import derives
from tickwork.minds.beliefs.sieves import add_place, clear_sieve
from tickwork.minds.beliefs.store import (
    REFLEX_FUEL,
    bit_for,
    drop_aspects,
    is_well_known,
    remove,
    where,
    whose,
)
from tickwork.minds.context import MindContext
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.traits import NONE
from tickwork.planning.routing.state import Bearing
from tickwork.planning.routing.ways import bearing_of


@kernel(inline=True)
def sense_in(view: int) -> int:
    return view & ((1 << SENSE_BITS) - 1)


@kernel
def sense_for(context: MindContext, predicate: int, place: int) -> int:
    """A sense that shows such facts at a place, or NONE."""
    views = cells(context.minds.views, context.slot)
    low = lower_bound(views, 0, len(views), place << SENSE_BITS)
    while low < len(views) and views[low] >> SENSE_BITS == place:
        sense = sense_in(views[low])
        if context.traits.covers[sense, predicate]:
            return sense
        low += 1
    return NONE


@kernel
def seen_at(context: MindContext, agent: int) -> int:
    """The place at which another agent is in view, or NONE."""
    for assertion in about(context, context.knowledge.own, BuiltIn.IS, 0, agent):
        if assertion.place != OUT_OF_VIEW:
            return assertion.place
    return NONE


@kernel
def is_in_view(context: MindContext, literal: int) -> bool:
    agent, place = whose(context, literal), where(context, literal)
    if agent == SELF or context.traits.is_beyond_doubt[predicate_of(literal)]:
        return True
    if place == NONE:
        place = context.traits.nowhere if agent == NONE else seen_at(context, agent)
    return sense_for(context, predicate_of(literal), place) != NONE


@kernel(inline=True)
def about(
    context: MindContext, layer: Array[Assertion], predicate: int, position: int, atom: int
) -> Array[Assertion]:
    """The assertions of a predicate, narrowed to one atom if its position is the leading one."""
    layout, low = context.knowledge.layouts[predicate], predicate << PREDICATE_SHIFT
    width = 1 << PREDICATE_SHIFT
    if position == max(layout.first_place, 0):
        low, width = with_argument(layout, low, position, atom), 1 << layout.shifts[position]
    return between(layer, low, low + width)


@kernel(inline=True)
def _framed(
    context: MindContext, layer: Array[Assertion], predicate: int, place: int, agent: int
) -> Array[Assertion]:
    """A run that holds all of a predicate's assertions about an agent, or for NONE at a place."""
    layout = context.knowledge.layouts[predicate]
    if agent == NONE:
        is_shown = layout.first_place < 0 or place != context.traits.nowhere
        position, atom = layout.first_place, PLACE + place
    else:
        is_shown = agent == SELF or layout.first_place < 0
        position, atom = layout.first_agent, agent
    return about(context, window(layer, 0, len(layer) * is_shown), predicate, position, atom)


@kernel
def sift_places(context: MindContext) -> None:
    """Of a wide view, most places have nothing but their record. This finds those that have more.

    `context.in_view` gets the places at which an assertion is in view. `context.named` gets those
    that one names, from the first in view to the last. Somebody who has met many has every bit of
    `Hint.mentioned`, but few of these.
    """
    own, views = context.knowledge.own, cells(context.minds.views, context.slot)
    clear_sieve(context.in_view)
    clear_sieve(context.named)
    for assertion in own:
        if assertion.place != OUT_OF_VIEW:
            add_place(context.in_view, assertion.place)
    at = first_from(own, 0) if len(views) else len(own)
    while at < len(own):
        start = predicate_of(own[at].literal) << PREDICATE_SHIFT
        layout = context.knowledge.layouts[predicate_of(start)]
        if layout.first_place >= 0:
            shift = layout.shifts[layout.first_place]
            first, last = views[0] >> SENSE_BITS, views[len(views) - 1] >> SENSE_BITS
            last = min(last, context.traits.nowhere - 1)
            at = first_from(own, start + (first << shift))
            while at < len(own) and own[at].literal < start + (last + 1 << shift):
                add_place(context.named, own[at].literal - start >> shift)
                at += 1
        at = first_from(own, start + (1 << PREDICATE_SHIFT))


@kernel(inline=True)
def is_mentioned(context: MindContext, place: int) -> bool:
    """Whether any assertion may name a place, or be in view there."""
    return context.minds.hints[context.slot].mentioned & bit_for(place) != 0


@kernel
def asserted_at(context: MindContext, sense: int, place: int) -> int:
    """The aspects of a place on which there are assertions, among a sense's predicates.

    It has OTHER_FACTS too if there is any assertion that a view could find missing.
    """
    knowledge, found = context.knowledge, 0
    for predicate in cells(context.traits.sensed, sense):
        position = knowledge.layouts[predicate].first_place
        if position >= 0:
            for said in about(context, knowledge.own, predicate, position, PLACE + place):
                found |= aspect_of(knowledge.aspects, said.literal)
                is_felt = said.tick == FRESH and said.place == OUT_OF_VIEW
                found |= 0 if said.literal & DENIED or is_felt else OTHER_FACTS
    return found


@kernel(inline=True)
def record_view(
    context: MindContext, sense: int, place: int, seen: int, at: int, trust: int
) -> None:
    """Make a view's aspects its record, if it has any. `at` is what `find_record` says."""
    if seen:
        if at < 0:
            at = ~at
            context.knowledge.records = insert(context.minds.records, context.slot, at)
        record = context.knowledge.records[at]
        record.place, record.sense, record.aspects = place, sense, seen
        record.tick, record.trust = FRESH, trust
    hint = context.minds.hints[context.slot]
    hint.key, hint.record = record_key(place, sense), at


@kernel(inline=True)
def age_record(context: MindContext, sense: int, place: int) -> None:
    """Of a view that has ended."""
    aspects, records = context.knowledge.aspects, context.knowledge.records
    if len(records):
        hint, key = context.minds.hints[context.slot], record_key(place, sense)
        at = as_int64(hint.record)
        is_still_there = (at < len(records)) & (key_at(records, at) == key)
        if not (hint.key == key) & ((at < 0) | is_still_there):
            at = find_record(records, place, sense)
        # Whether the place had a record is anybody's guess, so some record is written either way.
        record = records[max(at, 0)]
        record.tick = choose(at >= 0, context.minds.tick - 1, as_int64(record.tick))
        if aspects.scenery and at >= 0:
            drop_aspects(context, at, aspects.scenery & common_at(aspects, place))


@kernel
def lose_sight(context: MindContext, sense: int, place: int, agent: int) -> None:
    """Let the assertions that were in view about an agent, or for NONE at a place, begin to age."""
    for predicate in cells(context.traits.sensed, sense):
        framed = _framed(context, context.knowledge.own, predicate, place, agent)
        is_shared = len(framed) > 0 and agent == NONE and context.traits.is_shared[predicate]
        shown_by = sense_for(context, predicate, place) if is_shared else NONE
        if shown_by != NONE and shown_by != sense:
            continue
        has_lost = False
        for assertion in framed:
            is_lost = agent == NONE or whose(context, assertion.literal) == agent
            if is_lost and assertion.tick == FRESH and assertion.place == place:
                assertion.tick, assertion.place = context.minds.tick - 1, OUT_OF_VIEW
                has_lost = True
        if (
            has_lost
            and bearing_of(context.planner, predicate << PREDICATE_SHIFT) & Bearing.IS_SCENERY
        ):
            _leave_to_common_knowledge(context, predicate, place)


@kernel
def _leave_to_common_knowledge(context: MindContext, predicate: int, place: int) -> None:
    """Or else every mind would come to hold its own copy of the map."""
    context.literals.count = 0
    for assertion in _framed(context, context.knowledge.own, predicate, place, NONE):
        is_impersonal = whose(context, assertion.literal) == NONE
        if is_impersonal and assertion.tick < FRESH and is_well_known(context, assertion.literal):
            append(context.literals, assertion.literal)
    for literal in live(context.literals):
        remove(context, find(context.knowledge.own, literal))


@kernel
def find_missing(context: MindContext, sense: int, place: int, agent: int) -> None:
    """Put in `context.literals` what is asserted within a view, but was not among its facts.

    What a record had and the view lacked has been unpacked by now.
    """
    knowledge = context.knowledge
    context.literals.count = 0
    for predicate in cells(context.traits.sensed, sense):
        if not _is_closed(context, predicate, place, agent):
            continue
        for assertion in _framed(context, knowledge.own, predicate, place, agent):
            if assertion.tick < FRESH and is_held(knowledge, assertion):
                _suspect(context, assertion.literal, agent)
        common = common_for(knowledge, predicate)
        if len(common):
            for assertion in _framed(context, common, predicate, place, agent):
                _suspect(context, assertion.literal, agent)


@kernel
def find_misderived(context: MindContext, sense: int, place: int) -> bool:
    """Put in `context.literals` what only rules say of a place in view.

    Returns whether the sense shows any predicate that has rules.
    """
    context.literals.count, has_rules = 0, False
    for predicate in cells(context.traits.sensed, sense):
        has_rules |= derives(context.prover.rules, predicate)
        if derives(context.prover.rules, predicate) and _is_closed(context, predicate, place, NONE):
            context.patterns.count = context.goal.count = 0
            pattern = push(context.patterns)
            pattern.predicate, pattern.negated = predicate, False
            for position in range(ARITY):
                pattern.arguments[position], context.bindings[position] = ~position, UNBOUND
            if place != context.traits.nowhere:
                pattern.arguments[context.knowledge.layouts[predicate].first_place] = PLACE + place
            context.prover.fuel = REFLEX_FUEL
            instances(context.prover, pattern, window(context.bindings, 0, ARITY), context.goal)
            for literal in live(context.goal):
                _suspect(context, literal, NONE)
    return has_rules


@kernel(inline=True)
def _is_closed(context: MindContext, predicate: int, place: int, agent: int) -> bool:
    """Whether a view of a place, or else of an agent, shows all such facts."""
    layout = context.knowledge.layouts[predicate]
    if agent != NONE:
        return layout.first_agent >= 0
    if place == context.traits.nowhere:
        return layout.first_place < 0 and layout.first_agent < 0
    return layout.first_place >= 0


@kernel
def _suspect(context: MindContext, literal: int, agent: int) -> None:
    owner = whose(context, literal)
    is_shown = owner != SELF if agent == NONE else owner == agent
    if is_shown and not literal & DENIED:
        said = own_assertion(context.knowledge, literal)
        if len(said) == 0 or said[0].tick < FRESH:
            append(context.literals, literal)
