"""Breadth-first and shortest-path walks. `passable` says, by label, which edges may be taken."""

import numpy as np

from tickwork.core.heap import Heap, heap_pop, heap_push
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.rows import Array
from tickwork.flow.topology import AHEAD, Topology, links_from

UNREACHED = -1


@kernel
def spread(
    graph: Topology,
    passable: Array[np.bool_],
    seen: Array[np.bool_],
    queue: Array[np.int32],
    end: int,
) -> int:
    """Extend the first `end` nodes of the queue by all that they reach, and return its length.

    Every target is written at the end, and kept only if it is new: no branch to mispredict. So the
    queue needs one spare cell.
    """
    head = 0
    while head < end:
        prefetch(graph.links.spans, queue[min(head + 2 * AHEAD, end - 1)])
        coming = links_from(graph, queue[min(head + AHEAD, end - 1)])
        prefetch(coming, 0)
        prefetch(coming, len(coming) - 1)
        links = links_from(graph, queue[head])
        for index in range(len(links)):
            link = links[index]
            fresh = passable[link.label] > seen[link.target]
            seen[link.target] |= fresh
            queue[end] = link.target
            end += fresh
        head += 1
    return end


@kernel
def count_hops(
    graph: Topology, passable: Array[np.bool_], order: Array[np.int32], hops: Array[np.int64]
) -> None:
    """Number the nodes that `spread` queued. The first to offer a node a number is its nearest."""
    for index in range(len(order)):
        links = links_from(graph, order[index])
        for position in range(len(links)):
            link = links[position]
            if passable[link.label] and hops[link.target] == UNREACHED:
                hops[link.target] = hops[order[index]] + 1


@kernel
def settle(
    graph: Topology,
    passable: Array[np.bool_],
    lengths: Array[np.int64],
    distances: Array[np.int64],
    frontier: Heap,
) -> None:
    """Dijkstra's algorithm from the nodes in the frontier."""
    while frontier.count:
        distance, node = heap_pop(frontier)
        if distance > distances[node]:
            continue
        links = links_from(graph, node)
        for index in range(len(links)):
            link = links[index]
            known, further = distances[link.target], distance + lengths[link.edge]
            if passable[link.label] and (known == UNREACHED or further < known):
                distances[link.target] = further
                heap_push(frontier, further, link.target)
