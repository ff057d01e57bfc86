"""Walks that nobody can hinder or see, which each thread makes for its own minds.

Where there is no gate, terrain or capacity, one walk cannot bear on another. Where no sense shows
agents or depends on where they are, a walk is news only to the walker, and needs no record.
"""

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import BuiltIn
from tickwork.embodiment.acting.intents import record
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.truth.rules.actions import FiringResult
from tickwork.truth.space.movement import leads_to


def are_walks_free(bodies: Bodies) -> bool:
    places, senses = bodies.truth.places, bodies.senses
    are_hindered = len(places.gate_programs) or places.has_terrain or places.capacity
    return not (are_hindered or senses.sees_agents or senses.scopes[BuiltIn.AT_AGENT])


@kernel
def make_free_walks(worker: Worker) -> None:
    """Those in its own queue. It lists in `queue.new_vantages` the places to be subscribed."""
    bodies, truth = worker.bodies, worker.bodies.truth
    places, worker.queue.new_vantages.count = truth.population.places, 0
    for walk in live(worker.queue.walks):
        is_open = leads_to(truth, walk.row, walk.target)
        record(worker, walk.row, FiringResult.DONE if is_open else FiringResult.SHUT)
        if is_open and walk.target != places[walk.row]:
            places[walk.row] = walk.target
            bodies.pending[bodies.slots[walk.row]] |= Pending.LOOK
            if not bodies.is_subscribed[walk.target]:
                append(worker.queue.new_vantages, walk.target)
    worker.queue.walks.count = 0
