"""Walkers who find their next cell full.

Those who want each other's cells, in a pair or a longer ring, all move at once. One who is behind
another walker waits, and tries again on the next tick. With no ring left, every queue has a head,
so nobody waits for ever. One who is behind somebody that stands still has failed, feels who is
there, and its mind looks for a way round.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX
from tickwork.core.random import blend
from tickwork.core.state import Tables
from tickwork.embodiment.state import Bodies, Worker
from tickwork.minds.traits import NONE, is_hop
from tickwork.planning.schemas import GO
from tickwork.truth.rules.actions import FiringResult, Walk
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.population import agents_at, relocate, sort_occupants


class Crowd(Tables):
    worker: Worker
    held_up: HashMap
    """By cell, the walk of one who cannot leave it. Of several, it is one by lot."""
    marks: Vector[np.int32]
    """By walk."""
    stood_in: Vector[np.int32]
    """The cells that are marked in `Minds.is_stood_in`."""


@kernel
def give_way(crowd: Crowd) -> None:
    """Call it once the walks have been resolved. Those who wait are taken off the queue."""
    bodies, walks = crowd.worker.bodies, crowd.worker.queue.walks
    _list_held_up(crowd)
    if crowd.held_up.count == 0:
        return
    _turn_rings(crowd)
    sort_occupants(bodies.truth)
    kept = 0
    for at in range(walks.count):
        walk = walks.cells[at]
        if _is_held_up(bodies, walk) and _may_clear(bodies, walk.target):
            bodies.minds.ends[bodies.slots[walk.row]] += 1
            crowd.worker.acts[GO] -= 1
        else:
            walks.cells[kept] = walk
            kept += 1
    walks.count = kept


@kernel(inline=True)
def _is_held_up(bodies: Bodies, walk: Walk) -> bool:
    """Unless somebody's action has moved or removed it meanwhile."""
    population, slot = bodies.truth.population, bodies.slots[walk.row]
    is_full = walk.outcome == FiringResult.FULL and bodies.minds.intents[slot].action == GO
    is_there = population.places[walk.row] == bodies.vantages[slot]
    return bool(is_full and is_there and population.ids[walk.row] != NOBODY)


@kernel
def _list_held_up(crowd: Crowd) -> None:
    bodies, walks = crowd.worker.bodies, live(crowd.worker.queue.walks)
    ids, lots = bodies.truth.population.ids, blend(bodies.draws, ~bodies.minds.tick)
    clear(crowd.held_up)
    crowd.marks.count = 0
    for at in range(len(walks)):
        append(crowd.marks, NONE)
        if _is_held_up(bodies, walks[at]):
            cell = bodies.truth.population.places[walks[at].row]
            rival = lookup(crowd.held_up, cell)
            lot = blend(lots, ids[walks[at].row])
            if rival == MISSING or lot < blend(lots, ids[walks[rival].row]):
                store(crowd.held_up, cell, at)


@kernel
def _turn_rings(crowd: Crowd) -> None:
    """Each walk leads to at most one other, so rings never share a walker."""
    walks, marks = live(crowd.worker.queue.walks), live(crowd.marks)
    for first in range(len(walks)):
        at = first if walks[first].outcome == FiringResult.FULL else MISSING
        while at != MISSING and marks[at] == NONE:
            marks[at] = first
            at = lookup(crowd.held_up, walks[at].target)
        while at != MISSING and marks[at] == first and walks[at].outcome == FiringResult.FULL:
            relocate(crowd.worker.bodies.truth, walks[at].row, walks[at].target)
            walks[at].outcome = FiringResult.DONE
            at = lookup(crowd.held_up, walks[at].target)


@kernel
def _may_clear(bodies: Bodies, cell: int) -> bool:
    """Whether it has room by now, or somebody in it is walking or has only just come."""
    minds = bodies.minds
    for row in agents_at(bodies.truth, cell):
        slot = bodies.slots[row] if row < len(bodies.slots) else NONE
        is_walking = slot != NONE and minds.ends[slot] and is_hop(minds.intents[slot].action)
        if is_walking and minds.intents[slot].arguments[0] & INDEX != bodies.vantages[slot]:
            return True
    return bool(bodies.truth.places.room[cell] > 0)


@kernel
def mark_standing(crowd: Crowd) -> None:
    """Call it just before the daemons run, while those who have just arrived can be told."""
    bodies, is_stood_in = crowd.worker.bodies, crowd.worker.bodies.minds.is_stood_in
    for cell in live(crowd.stood_in):
        is_stood_in[cell] = False
    crowd.stood_in.count = 0
    sort_occupants(bodies.truth)
    for row in range(len(bodies.truth.population.ids)):
        cell = bodies.truth.population.places[row]
        if bodies.truth.population.ids[row] != NOBODY and not _may_clear(bodies, cell):
            is_stood_in[cell] = True
            append(crowd.stood_in, cell)
