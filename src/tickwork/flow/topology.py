"""How a graph is stored, and the kernels that read and change it."""

from typing import Any

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.ragged import Ragged, cells, delete, insert, resize
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Derived, Tables

UNGATED = -1
REMOVED = -1
AHEAD = 16
"""How many rows before their use scattered rows are asked for."""


class Edge(Row):
    source: I4
    """REMOVED once the edge is gone, since its id is never used again."""
    target: I4
    kind: I4
    gate: I4


class Link(Row):
    """An edge as its source sees it."""

    target: I4
    edge: I4
    gate: I4
    kind: I4


class Hop(Row):
    """The least that a walk needs of a link. Walks wait on memory, so they read these instead."""

    target: I4
    label: I4


class Label(Row):
    """A distinct pair of kind and gate. A query judges each label once, and no edge by itself."""

    kind: I4
    gate: I4
    edges: I4


class Topology(Tables):
    edges: Vector[Edge]
    taps: Ragged[np.int32]
    links: Derived[Ragged[Link]]
    hops: Derived[Ragged[Hop]]
    labels: Derived[Vector[Label]]
    label_index: Derived[HashMap]


@kernel(inline=True)
def links_from(graph: Topology, node: int) -> Any:
    """A view of the `Link` rows that leave a node, in order of edge id."""
    return cells(graph.links, node)


@kernel(inline=True)
def subscribers_of(graph: Topology, node: int) -> Any:
    """A view of a node's subscribers, ascending."""
    return cells(graph.taps, node)


@kernel(inline=True)
def _rank(ascending: Array[np.int32], value: int) -> int:
    return lower_bound(ascending, 0, len(ascending), value)


@kernel
def is_subscribed(graph: Topology, node: int, subscriber: int) -> bool:
    subscribers = subscribers_of(graph, node)
    rank = _rank(subscribers, subscriber)
    return rank < len(subscribers) and subscribers[rank] == subscriber


@kernel
def add_subscription(graph: Topology, node: int, subscriber: int) -> bool:
    """Whether the subscription is new. Threads may share a graph if they keep to their grains."""
    subscribers = subscribers_of(graph, node)
    rank = _rank(subscribers, subscriber)
    if rank < len(subscribers) and subscribers[rank] == subscriber:
        return False
    insert(graph.taps, node, rank)[rank] = subscriber
    return True


@kernel
def drop_subscription(graph: Topology, node: int, subscriber: int) -> bool:
    """Whether there was one to drop."""
    subscribers = subscribers_of(graph, node)
    rank = _rank(subscribers, subscriber)
    if rank == len(subscribers) or subscribers[rank] != subscriber:
        return False
    delete(graph.taps, node, rank)
    return True


@kernel
def list_subscriptions(graph: Topology, subscriber: int, nodes: Vector[np.int32]) -> None:
    for node in range(len(graph.taps.spans)):
        if is_subscribed(graph, node, subscriber):
            append(nodes, node)


@kernel(inline=True)
def _label(graph: Topology, edge: Edge) -> int:
    key = (edge.kind << 32) + edge.gate
    label = lookup(graph.label_index, key)
    if label == MISSING:
        label = graph.labels.count
        store(graph.label_index, key, label)
        fresh = push(graph.labels)
        fresh.kind, fresh.gate, fresh.edges = edge.kind, edge.gate, 0
    return label


@kernel
def attach(graph: Topology, first: int) -> None:
    """Enter the edges from `first` on in the lists of their sources."""
    edges, last = graph.edges.cells, graph.edges.count - 1
    for index in range(first, graph.edges.count):
        prefetch(graph.links.spans, edges[min(index + AHEAD, last)].source)
        prefetch(graph.hops.spans, edges[min(index + AHEAD, last)].source)
        edge = edges[index]
        if edge.source == REMOVED:
            continue
        degree, label = graph.links.spans[edge.source].length, _label(graph, edge)
        graph.labels.cells[label].edges += 1
        link = resize(graph.links, edge.source, degree + 1)[degree]
        link.target, link.edge, link.gate, link.kind = edge.target, index, edge.gate, edge.kind
        hop = resize(graph.hops, edge.source, degree + 1)[degree]
        hop.target, hop.label = edge.target, label


@kernel
def detach(graph: Topology, index: int) -> None:
    edge = graph.edges.cells[index]
    links, position = links_from(graph, edge.source), 0
    while links[position].edge != index:
        position += 1
    graph.labels.cells[cells(graph.hops, edge.source)[position].label].edges -= 1
    delete(graph.hops, edge.source, position)
    delete(graph.links, edge.source, position)
    edge.source, edge.target, edge.kind, edge.gate = REMOVED, 0, 0, UNGATED
