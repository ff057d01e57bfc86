"""The places within some hops of a vantage, and the subscriptions that follow from them."""

import numpy as np

from tickwork.agents.border import Lane
from tickwork.core.hashmap import MISSING, clear, lookup, store
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.vector import append, live
from tickwork.flow.graph import add_subscription, links_from
from tickwork.truth.places import gate_is_open
from tickwork.truth.state import NOBODY


@kernel(inline=True)
def within(lane: Lane, origin: int, hops: int, row: int) -> Array[np.int32]:
    """Through the gates that are open to the agent in a row, or for NOBODY through all gates."""
    lane.frontier.count = 0
    append(lane.frontier, origin)
    if hops:
        _spread(lane, hops, row)
    return live(lane.frontier)


@kernel
def _spread(lane: Lane, hops: int, row: int) -> None:
    truth, found, start = lane.border.truth, lane.frontier, 0
    clear(lane.reached)
    store(lane.reached, found.cells[0], 0)
    while hops and start < found.count:
        stop = found.count
        for at in range(start, stop):
            for link in links_from(truth.places.graph, found.cells[at]):
                is_new = lookup(lane.reached, link.target) == MISSING
                if is_new and (row == NOBODY or gate_is_open(truth, link.gate, row)):
                    store(lane.reached, link.target, 0)
                    append(found, link.target)
        start, hops = stop, hops - 1


@kernel
def subscribe(lane: Lane, vantage: int) -> None:
    """Subscribe a place to all that could be sensed from it.

    Minds subscribe through the place where they stand, so a step edits no list.
    """
    border = lane.border
    border.is_subscribed[vantage] = True
    for place in within(lane, vantage, border.senses.farthest, NOBODY):
        add_subscription(border.truth.places.graph, int(place), vantage)


@kernel
def subscribe_all(lane: Lane) -> None:
    for vantage in lane.border.vantages:
        if not lane.border.is_subscribed[vantage]:
            subscribe(lane, int(vantage))
