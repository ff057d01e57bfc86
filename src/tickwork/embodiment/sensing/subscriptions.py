"""The places within some hops of a vantage, and the subscriptions that follow from them."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.embodiment.state import Worker
from tickwork.flow.graph import add_subscription
from tickwork.flow.ways import ways_from
from tickwork.truth.space.movement import gate_is_open
from tickwork.truth.state import NOBODY


@kernel(inline=True)
def within(worker: Worker, origin: int, hops: int, row: int) -> Array[np.int32]:
    """Through the gates that are open to the agent in a row, or for NOBODY through all gates."""
    worker.frontier.count = 0
    append(worker.frontier, origin)
    if hops:
        _spread(worker, hops, row)
    return live(worker.frontier)


@kernel
def _spread(worker: Worker, hops: int, row: int) -> None:
    truth, found, start = worker.bodies.truth, worker.frontier, 0
    clear(worker.reached)
    store(worker.reached, found.cells[0], 0)
    while hops and start < found.count:
        stop = found.count
        for at in range(start, stop):
            for way in ways_from(truth.places.ways, found.cells[at]):
                target = found.cells[at] + way.offset
                is_new = lookup(worker.reached, target) == MISSING
                if is_new and (row == NOBODY or gate_is_open(truth, way.gate, row)):
                    store(worker.reached, target, 0)
                    append(found, target)
        start, hops = stop, hops - 1


@kernel
def subscribe(worker: Worker, vantage: int) -> None:
    """Subscribe a place to all that could be sensed from it.

    Minds subscribe through the place where they stand, so a step edits no list.
    """
    bodies = worker.bodies
    bodies.is_subscribed[vantage] = True
    for place in within(worker, vantage, bodies.senses.farthest, NOBODY):
        add_subscription(bodies.truth.places.graph, int(place), vantage)


@kernel
def subscribe_all(worker: Worker) -> None:
    for vantage in worker.bodies.vantages:
        if not worker.bodies.is_subscribed[vantage]:
            subscribe(worker, int(vantage))
