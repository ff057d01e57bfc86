"""Quiet hops: a short cut through steps 3 to 6 of the tick, for a hop that brings no surprise.

Most hops end at a place that is new, or is as it was remembered. Then the view needs no percepts,
since only two records change. And an idle wanderer that wants nothing needs no visit either.

Whoever may have more to take in is left untouched, for the daemons. A traced run leaves everybody
to them, and so checks that both ways give the same state.
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import (
    as_int64,
    choose,
    count_ones,
    prefetch,
    prefetch_list,
)
from tickwork.core.kernel import kernel
from tickwork.core.prefetch import ahead
from tickwork.core.rows import Array
from tickwork.embodiment.acting.intents import launch_hop, list_due
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.logic.aspects import OTHER_FACTS, common_at, find_record
from tickwork.logic.knowledge import ONE
from tickwork.minds.beliefs.perception import overwrite_position
from tickwork.minds.beliefs.store import bit_for
from tickwork.minds.beliefs.views import (
    age_record,
    asserted_at,
    is_mentioned,
    lose_sight,
    record_view,
)
from tickwork.minds.context import EventKind, attend
from tickwork.minds.idling import wander_on
from tickwork.minds.prefetch import FAR, NEXT_LINES
from tickwork.minds.state import PURSUIT, SENSE_BITS, Mind
from tickwork.minds.traits import NEVER, NONE, WANDER
from tickwork.truth.storage.facts import dense_bits_at


@kernel
def survey(bodies: Bodies, places: Array[np.int32]) -> None:
    """Bring `sights` up to date, so that a place is read once for all who come to it."""
    for at in range(len(places)):
        place = places[at]
        if place < len(bodies.sights):
            others = OTHER_FACTS * has_bit(bodies.truth.facts.listed, place)
            bodies.sights[place] = dense_bits_at(bodies.truth, place) & ~OTHER_FACTS | others


@kernel(inline=True)
def hop_quietly(worker: Worker) -> None:
    """For those who must look around, and have nothing else pending."""
    list_due(worker, worker.bodies.pending, Pending.LOOK, Pending.LOOK)
    due = live(worker.due)
    for at in range(len(due)):
        _fetch(worker.bodies, ahead(due, at, 4 * FAR), ahead(due, at, 2 * FAR))
        worker.context.slot, mind = due[at], worker.bodies.minds.rows[due[at]]
        if _look(worker, due[at], mind):
            is_done = _is_carefree(worker, due[at], mind) and _wander(worker, due[at], mind)
            worker.bodies.pending[due[at]] = 0 if is_done else Pending.LOOKED


@kernel(inline=True)
def _fetch(bodies: Bodies, far: int, near: int) -> None:
    minds, places = bodies.minds, bodies.truth.population.places
    prefetch(minds.rows, far)
    prefetch(minds.intents, far)
    prefetch(minds.hints, far)
    prefetch(minds.records.spans, far)
    prefetch(minds.beliefs.spans, far)
    prefetch(minds.views.spans, far)
    prefetch(minds.ends, far)
    prefetch(minds.wakes, far)
    prefetch(bodies.rows, far)
    prefetch(bodies.began, far)
    prefetch(bodies.ripens, far)
    prefetch(places, bodies.rows[near] + NEXT_LINES)
    prefetch_list(cells(minds.records, near))
    prefetch_list(cells(minds.beliefs, near))
    prefetch(cells(minds.views, near), 0)
    prefetch(bodies.sights, places[max(bodies.rows[near], 0)])


@kernel(inline=True)
def _look(worker: Worker, slot: int, mind: Mind) -> bool:
    """Move a mind's view to where it now stands, unless that could be news."""
    bodies, context, minds = worker.bodies, worker.context, worker.bodies.minds
    sense, hint = bodies.quiet_hops[mind.temperament].sense, minds.hints[slot]
    views, has_hopped = cells(minds.views, slot), minds.ends[slot] == minds.tick
    if (sense == NONE) | (len(views) != 1) | (not has_hopped) | mind.doubts | mind.shelves:
        return False
    former, place = bodies.vantages[slot], bodies.truth.population.places[bodies.rows[slot]]
    records = context.knowledge.records = cells(minds.records, slot)
    seen = bodies.sights[place] & minds.aspects.shown[sense]
    at = find_record(records, place, sense)
    recorded = choose(at >= 0, as_int64(records[max(at, 0)].aspects), 0) if len(records) else 0
    is_news = (recorded | common_at(minds.aspects, place)) & ~seen | seen & minds.aspects.heeded
    is_odd = (views[0] != (former << SENSE_BITS | sense)) | (minds.tick >= mind.sweep)
    if is_news | is_odd | (place == former) | (bodies.sights[place] < 0):
        return False
    may_be_mentioned = hint.mentioned & (bit_for(place) | bit_for(former))
    if may_be_mentioned:
        attend(context, slot)
        asserted = asserted_at(context, sense, place) if is_mentioned(context, place) else 0
        if asserted & (seen | OTHER_FACTS):
            return False
    views[0] = place << SENSE_BITS | sense
    if may_be_mentioned and is_mentioned(context, former):
        lose_sight(context, sense, former, NONE)
    age_record(context, sense, former)
    record_view(context, sense, place, seen, at, ONE)
    context.journal.tallies[EventKind.PERCEPT] += count_ones(seen)
    return True


@kernel(inline=True)
def _is_carefree(worker: Worker, slot: int, mind: Mind) -> bool:
    """Whether it has just wandered, and a visit would only have it wander again."""
    minds = worker.bodies.minds
    has_cares = mind.wants | mind.expects | mind.has_triggers | mind.is_stalled
    is_idle = (mind.goal == NONE) & (mind.activity == PURSUIT) & (mind.steps == 0)
    has_wandered = (minds.intents[slot].action == WANDER) & (minds.wakes[slot] == minds.tick)
    only_wanders = worker.bodies.quiet_hops[mind.temperament].only_wanders
    return is_idle & has_wandered & only_wanders & (mind.leak == NONE) & (not has_cares)


@kernel(inline=True)
def _wander(worker: Worker, slot: int, mind: Mind) -> bool:
    bodies, context, minds = worker.bodies, worker.context, worker.bodies.minds
    place = bodies.truth.population.places[bodies.rows[slot]]
    if not overwrite_position(context, cells(minds.beliefs, slot), mind.here, place):
        return False
    context.journal.tallies[EventKind.PERCEPT] += 1
    mind.here = bodies.vantages[slot] = place
    minds.ends[slot], context.ripens = 0, bodies.ripens[slot]
    if wander_on(context, mind):
        launch_hop(worker, mind)
    minds.wakes[slot] = minds.ends[slot] or NEVER
    return True
