"""Breadth-first and shortest-path walks. `passable` says, by label, which edges may be taken."""

from typing import Any

import numpy as np

from tickwork.core.containers.heap import Heap, heap_pop, heap_push
from tickwork.core.containers.ragged import cells
from tickwork.core.jit.intrinsics import lowest_one, prefetch, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.topology import AHEAD, Hop, Topology, links_from

UNREACHED = -1


class Flood(Tables):
    """A breadth-first walk. The first `end` nodes of the queue, and no others, are `queued`."""

    passable: Array[np.bool_]
    queue: Array[np.int32]
    end: int
    queued: Array[np.int64]
    """A bit for each node, as in `marked`."""
    marked: Array[np.int64]


@kernel(inline=True)
def _index(value: int) -> int:
    """Shows the compiler that an index is not negative, which saves a quarter of a walk."""
    return value & (2**31 - 1)


@kernel(inline=True)
def _target(flood: Flood, hop: Hop) -> tuple[int, int]:
    """Where a hop leads, and 1 if it may be taken."""
    return _index(hop.target), 1 if flood.passable[_index(hop.label)] else 0


@kernel(inline=True)
def _hops_at(graph: Topology, queue: Array[np.int32], head: int, end: int) -> Any:
    """The hops of one queued node. Those of the nodes behind it start to load."""
    prefetch(graph.hops.spans, queue[min(head + 2 * AHEAD, end - 1)])
    coming = cells(graph.hops, _index(queue[min(head + AHEAD, end - 1)]))
    prefetch(coming, 0)
    prefetch(coming, len(coming) - 1)
    return cells(graph.hops, _index(queue[head]))


@kernel
def _cross_narrow_level(graph: Topology, flood: Flood, start: int) -> None:
    """Each target is written at the end of the queue, and kept if it is new: nothing branches."""
    queue, queued, end = flood.queue, flood.queued, flood.end
    for head in range(start, flood.end):
        hops = _hops_at(graph, queue, head, end)
        for index in range(len(hops)):
            target, passable = _target(flood, hops[index])
            fresh = passable & ~(queued[target >> 6] >> (target & 63))
            queued[target >> 6] |= wrap(fresh << (target & 63))
            queue[_index(end)] = target
            end += fresh
    flood.end = end


@kernel
def _cross_wide_level(graph: Topology, flood: Flood, start: int) -> None:
    """Mark the targets, then queue them ascending, so the next level reads memory in order."""
    queue, marked, end = flood.queue, flood.marked, flood.end
    for head in range(start, end):
        hops = _hops_at(graph, queue, head, end)
        for index in range(len(hops)):
            target, passable = _target(flood, hops[index])
            marked[target >> 6] |= wrap(passable << (target & 63))
    for word in range(len(marked)):
        fresh = marked[word] & ~flood.queued[word]
        flood.queued[word] |= fresh
        while fresh:
            queue[_index(end)] = (word << 6) + lowest_one(fresh)
            fresh &= wrap(fresh - 1)
            end += 1
    flood.end = end


@kernel
def spread(graph: Topology, flood: Flood) -> None:
    """Extend the queue, which needs a spare cell, by all that its nodes reach."""
    for index in range(flood.end):
        flood.queued[flood.queue[index] >> 6] |= wrap(1 << (flood.queue[index] & 63))
    start = 0
    while start < flood.end < len(graph.hops.spans):
        stop = flood.end
        if stop - start > len(flood.marked):
            _cross_wide_level(graph, flood, start)
        else:
            _cross_narrow_level(graph, flood, start)
        start = stop


@kernel
def count_hops(graph: Topology, flood: Flood, distances: Array[np.int64]) -> None:
    """Number the nodes that `spread` queued. The first to offer a node a number is its nearest."""
    for head in range(flood.end):
        hops = _hops_at(graph, flood.queue, head, flood.end)
        for index in range(len(hops)):
            hop = hops[index]
            if flood.passable[hop.label] and distances[hop.target] == UNREACHED:
                distances[hop.target] = distances[flood.queue[head]] + 1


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
        links, hops = links_from(graph, node), cells(graph.hops, node)
        for index in range(len(links)):
            link = links[index]
            known, further = distances[link.target], distance + lengths[link.edge]
            if passable[hops[index].label] and (known == UNREACHED or further < known):
                distances[link.target] = further
                heap_push(frontier, further, link.target)
