"""Step 2 of the tick, seen from the border: each change is left where its witnesses will look."""

from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    PREDICATE_SHIFT,
    BuiltIn,
    argument_of,
    count_in,
    predicate_of,
    with_argument,
    with_count,
)
from tickwork.embodiment.sensing.quiet_hops import survey
from tickwork.embodiment.sensing.subscriptions import subscribe
from tickwork.embodiment.state import Audience, Bodies, Pending, Worker, atom_of
from tickwork.flow.graph import subscribers_of
from tickwork.minds.state import Seen, has_literal
from tickwork.minds.traits import NONE
from tickwork.truth.state import NOBODY, Change, Changes


@kernel
def route(worker: Worker, changes: Changes) -> None:
    bodies = worker.bodies
    places, watches_agents = bodies.truth.population.places, bodies.senses.sees_agents
    _clear_notices(bodies)
    facts = live(changes.facts)
    for at in range(len(facts)):
        _fetch(bodies, facts[min(at + 32, len(facts) - 1)], facts[min(at + 16, len(facts) - 1)])
        _route_fact(bodies, facts[at], changes.died.count + changes.born.count > 0)
    survey(bodies, live(bodies.noticed))
    for move in live(changes.moves):
        slot = bodies.slots[move.row]
        if slot != NONE:
            bodies.pending[slot] |= Pending.LOOK
            if not bodies.is_subscribed[places[move.row]]:
                subscribe(worker, places[move.row])
        if watches_agents:
            post_at(bodies, move.origin, atom_of(bodies, move.row), Seen.PARTING)
            post_at(bodies, places[move.row], atom_of(bodies, move.row), Seen.SIGHTING)
    if watches_agents:
        for row in live(changes.born):
            post_at(bodies, places[row], atom_of(bodies, row), Seen.SIGHTING)
        for death in live(changes.died):
            post_at(bodies, death.place, FIRST_AGENT + death.id, Seen.PARTING)
            # Unlike one who walks out of view, it is seen to be no more.
            gone = kind_of(worker, death.row, FIRST_AGENT + death.id) | DENIED
            post_at(bodies, death.place, gone, Seen.FALL)
    has_anyone_moved = changes.moves.count or changes.born.count or changes.died.count
    if has_anyone_moved and bodies.senses.scopes[BuiltIn.AT_AGENT] & (
        Audience.THERE | Audience.EVERYONE
    ):
        bodies.everyone |= Pending.LOOK


@kernel(inline=True)
def _fetch(bodies: Bodies, far: Change, near: Change) -> None:
    prefetch(bodies.slots, far.row)
    if near.row != NOBODY:
        prefetch(bodies.personal, bodies.slots[near.row])
        prefetch(bodies.pending, bodies.slots[near.row])


@kernel(inline=True)
def _clear_notices(bodies: Bodies) -> None:
    for place in live(bodies.noticed):
        bodies.local[place] = NONE
    for vantage in live(bodies.marked):
        bodies.marks[vantage] = 0
    bodies.notices.count = bodies.noticed.count = bodies.marked.count = 0
    bodies.everyone = Pending.LOOK if bodies.senses.change_by_themselves else 0


@kernel(inline=True)
def alert(bodies: Bodies, predicate: int, place: int, slot: int) -> None:
    """Have those look around again whose views may depend on something that has changed."""
    scope = bodies.senses.scopes[predicate]
    if scope & Audience.EVERYONE:
        bodies.everyone |= Pending.LOOK
    if scope & Audience.THERE and place != NONE:
        _mark_witnesses(bodies, place, Pending.LOOK)
    if scope & Audience.ITS_AGENT and slot != NONE:
        bodies.pending[slot] |= Pending.LOOK


@kernel(inline=True)
def _route_fact(bodies: Bodies, change: Change, has_deaths: bool) -> None:
    population, senses = bodies.truth.population, bodies.senses
    place = change.place
    is_alive = change.row != NOBODY and not (has_deaths and population.ids[change.row] == NOBODY)
    slot = bodies.slots[change.row] if is_alive else NONE
    alert(bodies, predicate_of(change.literal), place, slot)

    literal = as_seen(bodies, change.literal)
    if literal == as_seen(bodies, with_count(literal, change.before)):
        return
    form = (
        Seen.RISE
        if not literal & DENIED and count_in(change.literal) > change.before
        else Seen.FALL
    )
    if slot != NONE:
        post_to(bodies, slot, literal, form, 0, 0)
    if change.row == NOBODY:
        post_at(bodies, bodies.minds.traits.nowhere if place == NONE else place, literal, form)
    elif senses.sees_agents and (is_alive or place != NONE):
        post_at(bodies, population.places[change.row] if place == NONE else place, literal, form)


@kernel(inline=True)
def as_seen(bodies: Bodies, literal: int) -> int:
    """Minds see that a stock is there, and which of the counts that matter to them it reaches."""
    if predicate_of(literal) != BuiltIn.AT_THING or literal & DENIED:
        return literal
    thing, seen = argument_of(bodies.truth.facts.layouts[BuiltIn.AT_THING], literal, 0), 1
    for threshold in bodies.senses.thresholds:
        count = int(threshold & MOST_COUNT) or count_in(literal)
        if threshold >> 16 == thing and seen < count <= count_in(literal):
            seen = count
    return with_count(literal, seen)


@kernel
def post_to(bodies: Bodies, slot: int, literal: int, form: int, source: int, stamp: int) -> None:
    notice = push(bodies.notices)
    notice.literal, notice.form, notice.source, notice.stamp = literal, form, source, stamp
    notice.next, bodies.personal[slot] = bodies.personal[slot], bodies.notices.count - 1
    bodies.pending[slot] |= Pending.TOUCHED


@kernel
def post_at(bodies: Bodies, place: int, literal: int, form: int) -> None:
    if bodies.local[place] == NONE:
        append(bodies.noticed, place)
        if place == bodies.minds.traits.nowhere:
            bodies.everyone |= Pending.TOUCHED
        else:
            _mark_witnesses(bodies, place, Pending.TOUCHED)
    notice = push(bodies.notices)
    notice.literal, notice.form = literal, form
    notice.next, bodies.local[place] = bodies.local[place], bodies.notices.count - 1
    if has_literal(form) and bodies.truth.facts.layouts[predicate_of(literal)].first_agent < 0:
        notice.next_plain = bodies.local[place]
    else:
        is_last = notice.next == NONE
        notice.next_plain = NONE if is_last else bodies.notices.cells[notice.next].next_plain


@kernel
def _mark_witnesses(bodies: Bodies, place: int, pending: int) -> None:
    """A subscriber is a vantage, or beyond those the slot of a mind with a feed."""
    if bodies.senses.has_sight:
        mark = push(bodies.place_marks)
        mark.place, mark.pending = place, pending
    for subscriber in subscribers_of(bodies.truth.places.graph, place):
        if subscriber >= len(bodies.marks):
            bodies.pending[subscriber - len(bodies.marks)] |= pending
        else:
            if bodies.marks[subscriber] == 0:
                append(bodies.marked, subscriber)
            bodies.marks[subscriber] |= pending


@kernel
def kind_of(worker: Worker, row: int, agent: int) -> int:
    """`(is agent kind)`."""
    truth = worker.bodies.truth
    layout, kind = truth.facts.layouts[BuiltIn.IS], truth.population.kinds[row]
    literal = with_argument(layout, BuiltIn.IS << PREDICATE_SHIFT, 0, agent)
    return with_argument(layout, literal, 1, truth.population.kind_atoms[kind])
