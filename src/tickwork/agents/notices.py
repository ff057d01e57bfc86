"""Step 2 of the tick, seen from the border: each change is left where its witnesses will look."""

from tickwork.agents.border import Border, Lane, Scope, Stir, atom_of
from tickwork.agents.reach import subscribe
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.terms import (
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    BuiltIn,
    argument_of,
    count_in,
    predicate_of,
    with_count,
)
from tickwork.core.vector import append, live, push
from tickwork.flow.graph import subscribers_of
from tickwork.minds.state import Seen
from tickwork.minds.traits import NONE
from tickwork.truth.state import NOBODY, Change, Changes


@kernel
def route(lane: Lane, changes: Changes) -> None:
    border = lane.border
    places, watches_agents = border.truth.population.places, border.senses.sees_agents
    _clear_notices(border)
    facts = live(changes.facts)
    for at in range(len(facts)):
        _fetch(border, facts[min(at + 32, len(facts) - 1)], facts[min(at + 16, len(facts) - 1)])
        _route_fact(border, facts[at], changes.died.count + changes.born.count > 0)
    for move in live(changes.moves):
        slot = border.slots[move.row]
        if slot != NONE:
            border.stirs[slot] |= Stir.LOOK
            if not border.is_subscribed[places[move.row]]:
                subscribe(lane, places[move.row])
        if watches_agents:
            _post_at(border, move.origin, atom_of(border, move.row), Seen.PARTING)
            _post_at(border, places[move.row], atom_of(border, move.row), Seen.SIGHTING)
    if watches_agents:
        for row in live(changes.born):
            _post_at(border, places[row], atom_of(border, row), Seen.SIGHTING)
        for death in live(changes.died):
            _post_at(border, death.place, FIRST_AGENT + death.id, Seen.PARTING)
    has_stirred = changes.moves.count or changes.born.count or changes.died.count
    if has_stirred and border.senses.scopes[BuiltIn.AT_AGENT] & (Scope.THERE | Scope.EVERYONE):
        border.everyone |= Stir.LOOK


@kernel(inline=True)
def _fetch(border: Border, far: Change, near: Change) -> None:
    prefetch(border.slots, far.row)
    if near.row != NOBODY:
        prefetch(border.personal, border.slots[near.row])
        prefetch(border.stirs, border.slots[near.row])


@kernel(inline=True)
def _clear_notices(border: Border) -> None:
    for place in live(border.noticed):
        border.local[place] = NONE
    for vantage in live(border.marked):
        border.marks[vantage] = 0
    border.notices.count = border.noticed.count = border.marked.count = border.everyone = 0


@kernel(inline=True)
def _route_fact(border: Border, change: Change, has_deaths: bool) -> None:
    population, senses = border.truth.population, border.senses
    scope, place = senses.scopes[predicate_of(change.literal)], change.place
    is_alive = change.row != NOBODY and not (has_deaths and population.ids[change.row] == NOBODY)
    slot = border.slots[change.row] if is_alive else NONE
    if scope & Scope.EVERYONE:
        border.everyone |= Stir.LOOK
    if scope & Scope.THERE and place != NONE:
        _mark_witnesses(border, place, Stir.LOOK)
    if scope & Scope.ITS_AGENT and slot != NONE:
        border.stirs[slot] |= Stir.LOOK

    literal = as_seen(border, change.literal)
    if literal == as_seen(border, with_count(literal, change.before)):
        return
    form = (
        Seen.RISE
        if not literal & DENIED and count_in(change.literal) > change.before
        else Seen.FALL
    )
    if slot != NONE:
        post_to(border, slot, literal, form, 0, 0)
    if change.row == NOBODY:
        _post_at(border, border.minds.traits.nowhere if place == NONE else place, literal, form)
    elif senses.sees_agents and (is_alive or place != NONE):
        _post_at(border, population.places[change.row] if place == NONE else place, literal, form)


@kernel(inline=True)
def as_seen(border: Border, literal: int) -> int:
    """Minds see that a stock is there, and which of the counts that matter to them it reaches."""
    if predicate_of(literal) != BuiltIn.AT_THING or literal & DENIED:
        return literal
    thing, seen = argument_of(border.truth.facts.layouts[BuiltIn.AT_THING], literal, 0), 1
    for threshold in border.senses.thresholds:
        count = int(threshold & MOST_COUNT) or count_in(literal)
        if threshold >> 16 == thing and seen < count <= count_in(literal):
            seen = count
    return with_count(literal, seen)


@kernel
def post_to(border: Border, slot: int, literal: int, form: int, source: int, stamp: int) -> None:
    notice = push(border.notices)
    notice.literal, notice.form, notice.source, notice.stamp = literal, form, source, stamp
    notice.next, border.personal[slot] = border.personal[slot], border.notices.count - 1
    border.stirs[slot] |= Stir.TOUCHED


@kernel
def _post_at(border: Border, place: int, literal: int, form: int) -> None:
    if border.local[place] == NONE:
        append(border.noticed, place)
        if place == border.minds.traits.nowhere:
            border.everyone |= Stir.TOUCHED
        else:
            _mark_witnesses(border, place, Stir.TOUCHED)
    notice = push(border.notices)
    notice.literal, notice.form = literal, form
    notice.next, border.local[place] = border.local[place], border.notices.count - 1
    if form < Seen.VIEW and border.truth.facts.layouts[predicate_of(literal)].first_agent < 0:
        notice.next_plain = border.local[place]
    else:
        is_last = notice.next == NONE
        notice.next_plain = NONE if is_last else border.notices.cells[notice.next].next_plain


@kernel
def _mark_witnesses(border: Border, place: int, stir: int) -> None:
    """A subscriber is a vantage, or beyond those the slot of a mind with a feed."""
    for subscriber in subscribers_of(border.truth.places.graph, place):
        if subscriber >= len(border.marks):
            border.stirs[subscriber - len(border.marks)] |= stir
        else:
            if border.marks[subscriber] == 0:
                append(border.marked, subscriber)
            border.marks[subscriber] |= stir
