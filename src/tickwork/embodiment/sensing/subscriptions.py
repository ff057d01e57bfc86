"""The places within some hops of a vantage, and the subscriptions that follow from them."""

import numpy as np

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.embodiment.state import Worker
from tickwork.flow.graph import add_subscription
from tickwork.truth.space.distance import flood


@kernel(inline=True)
def within(worker: Worker, origin: int, hops: int, row: int) -> None:
    """List places in `worker.frontier`, by the ways that are open to the agent in a row."""
    worker.frontier.count = 0
    append(worker.frontier, origin)
    if hops:
        worker.passer.row = row
        flood(worker.bodies.truth, worker.passer, worker.frontier, worker.reached, origin, hops)


@kernel
def subscribe(worker: Worker, vantage: int) -> None:
    """Subscribe a place to all that could be sensed from it.

    Minds subscribe through the place where they stand, so a step edits no list.
    """
    bodies = worker.bodies
    bodies.is_subscribed[vantage] = True
    hops = bodies.senses.farthest
    flood(bodies.truth, bodies.unhindered, worker.frontier, worker.reached, vantage, hops)
    for place in live(worker.frontier):
        add_subscription(bodies.truth.places.graph, int(place), vantage)


@kernel
def subscribe_all(worker: Worker, vantages: Array[np.int32]) -> None:
    for vantage in vantages:
        if not worker.bodies.is_subscribed[vantage]:
            subscribe(worker, int(vantage))
