"""`FlowGraph`: directed, typed, gated edges between bare node ids, and a registry of taps."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.ragged import Ragged
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import BadInput
from tickwork.core.kernel import prepare
from tickwork.core.state import part, require, require_within, stored
from tickwork.core.threads import GRAIN
from tickwork.flow.columns import aligned, column, distinct, whole
from tickwork.flow.topology import (
    REMOVED,
    UNGATED,
    Edge,
    Hop,
    Link,
    Topology,
    add_subscription,
    attach,
    detach,
    drop_subscription,
    links_from,
    list_subscriptions,
    subscribers_of,
)
from tickwork.flow.walks import UNREACHED, Flood, count_hops, settle, spread

__all__ = [
    "UNGATED",
    "UNREACHED",
    "FlowGraph",
    "Link",
    "add_subscription",
    "drop_subscription",
    "links_from",
    "subscribers_of",
]

_ONE_POOL = 2 * limits.NODES
"""A grain that keeps all lists in one pool, large enough for the system to give it huge pages."""

Keys = Callable[[int], object] | None
"""Says whether a gate key is open. Without one, every gate is shut."""


def _node(node: Any) -> int:
    return whole(node, "a node", high=limits.NODES)


def _nodes(nodes: Any) -> Any:
    return column(nodes, "a node", high=limits.NODES)


class FlowGraph(Topology):
    """It holds no node data, and never interprets a kind or a gate key.

    A node exists once it is named. Edge ids count up from 0, and are never used twice.
    """

    numba_type = Topology.numba_type

    def __init__(self, nodes: int = 0, grain: int = GRAIN) -> None:
        links, hops = Ragged[Link](0, _ONE_POOL), Ragged[Hop](0, _ONE_POOL)
        super().__init__(taps=Ragged[np.int32](0, grain), links=links, hops=hops)
        self.ensure_nodes(nodes)

    @staticmethod
    def prepare() -> None:
        """Compile every query and edit now, instead of at its first use."""
        prepare(attach, detach, spread, count_hops, settle)
        prepare(add_subscription, drop_subscription, list_subscriptions)

    @property
    def node_count(self) -> int:
        return len(self.taps.spans)

    def ensure_nodes(self, count: int) -> None:
        """Make room for the ids below `count`, so that kernels may ask about them."""
        if count > self.node_count:
            self.taps.set_rows(whole(count, "the number of nodes", high=limits.NODES + 1))
            self.links.set_rows(count)
            self.hops.set_rows(count)

    def connect(self, source: int, target: int, kind: int = 0, gate: int | None = None) -> int:
        """Add one directed edge, and return its id."""
        source, target = _node(source), _node(target)
        key = UNGATED if gate is None else whole(gate, "a gate key")
        edge, row = self.edges.count, (source, target, whole(kind, "a kind"), key)
        self.ensure_nodes(max(source, target) + 1)
        self.edges.extend([row])
        attach(self, edge)
        return edge

    def link(self, a: int, b: int, kind: int = 0, gate: int | None = None) -> tuple[int, int]:
        """Add an edge each way, and return their ids."""
        return self.connect(a, b, kind, gate), self.connect(b, a, kind, gate)

    def connect_all(self, sources: Any, targets: Any, kind: Any = 0, gate: Any = None) -> range:
        """`connect` for columns. In a column of gates, UNGATED stands for None."""
        return self._add(_columns(sources, targets, kind, gate))

    def link_all(self, a: Any, b: Any, kind: Any = 0, gate: Any = None) -> range:
        """`link` for columns. Each edge is followed by its reverse."""
        a, b, *rest = _columns(a, b, kind, gate)
        return self._add([a, b, *rest], [b, a, *rest])

    def remove(self, edges: Any) -> None:
        """Remove an edge, or several, by id. One that is already gone stays gone."""
        for edge in column(edges, "an edge id", high=self.edges.count).tolist():
            if self.edges.cells["source"][edge] != REMOVED:
                detach(self, edge)

    def unlink(self, a: int, b: int, kind: int | None = None) -> None:
        """Remove every edge between two nodes, in either direction."""
        self.remove(self.edges_between(a, b, kind) + self.edges_between(b, a, kind))

    def edges_from(self, node: int) -> Any:
        """The edges that leave a node, as records with `target`, `edge`, `gate` and `kind`."""
        return np.array(self.links[node]) if _node(node) < self.node_count else np.zeros(0, Link)

    def edges_between(self, source: int, target: int, kind: int | None = None) -> list[int]:
        links = self.edges_from(source)
        wanted = (links["target"] == target) & (kind is None or links["kind"] == kind)
        return links["edge"][wanted].tolist()

    def reachable_from(self, roots: Any, is_open: Keys = None, kind: Any = None) -> Any:
        """The ids that open edges lead to, ascending, roots included.

        `is_open` is asked once about each distinct key. `kind` keeps to one kind, or several.
        """
        inside, outside = self._roots(roots)
        flood = self._flood(inside, self._passable(is_open, kind))
        if 16 * flood.end < self.node_count:
            return np.concatenate([np.sort(flood.queue[: flood.end]), outside])
        flags = np.unpackbits(flood.queued.view(np.uint8), bitorder="little").view(bool)
        reached = np.flatnonzero(flags)
        return np.concatenate([reached, outside]) if len(outside) else reached

    def is_reachable(self, roots: Any, node: int, is_open: Keys = None, kind: Any = None) -> bool:
        return _node(node) in self.reachable_from(roots, is_open, kind)

    def distances(
        self, roots: Any, lengths: Any = None, is_open: Keys = None, kind: Any = None
    ) -> Any:
        """By node, the shortest way from any root, or UNREACHED.

        `lengths` goes by edge id. Without it, every edge is one hop.
        """
        inside, outside = self._roots(roots)
        passable = self._passable(is_open, kind)
        distances = np.full(max(self.node_count, outside.max(initial=-1) + 1), UNREACHED, np.int64)
        distances[inside] = distances[outside] = 0
        if lengths is None:
            count_hops(self, self._flood(inside, passable), distances)
            return distances
        lengths = column(lengths, "a length")
        if len(lengths) != self.edges.count:
            raise BadInput(f"there are {self.edges.count} edge ids, but {len(lengths)} lengths")
        frontier = Vector[Ranked](cells=np.zeros(len(inside), Ranked), count=len(inside))
        frontier.cells["item"] = inside
        settle(self, passable, lengths, distances, frontier)
        return distances

    def subscribe(self, node: int, subscriber: int) -> bool:
        """Tap a node. Returns whether the tap is new."""
        subscriber = whole(subscriber, "a subscriber")
        self.ensure_nodes(_node(node) + 1)
        return add_subscription(self, _node(node), subscriber)

    def unsubscribe(self, node: int, subscriber: int) -> bool:
        """Returns whether there was such a tap."""
        node, subscriber = _node(node), whole(subscriber, "a subscriber")
        return node < self.node_count and drop_subscription(self, node, subscriber)

    def subscribers(self, node: int) -> list[int]:
        return self.taps[node].tolist() if _node(node) < self.node_count else []

    def subscriptions_of(self, subscriber: int) -> list[int]:
        nodes = Vector[np.int32]()
        list_subscriptions(self, whole(subscriber, "a subscriber"), nodes)
        return nodes.values.tolist()

    def subscriptions(self) -> tuple[Any, Any]:
        """Every tap, ascending, as a column of nodes and a column of subscribers."""
        lists = self.taps.snapshot()
        nodes = np.repeat(np.arange(self.node_count), lists["lengths"])
        return nodes, lists["cells"].astype(np.int64)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Take on a snapshot, or raise `DamagedSave` and stay as before."""
        edges = stored(snapshot, "edges.cells", Edge, 1)
        nodes = len(stored(part("taps", snapshot), "lengths", np.int32, 1))
        require_within(edges["source"], REMOVED, nodes, "edges")
        require_within(edges["target"], 0, nodes, "edges")
        require((edges["kind"] >= 0) & (edges["gate"] >= UNGATED), "edges")
        self.taps.restore(part("taps", snapshot))
        self.edges.restore(part("edges", snapshot))
        self._relink()

    def _add(self, *ways: list[Any]) -> range:
        """Add edges from the columns of each way in turn, row by row."""
        first, (sources, targets, *_) = self.edges.count, ways[0]
        end = whole(first + len(sources) * len(ways), "the number of edges")
        self.ensure_nodes(max(sources.max(initial=-1), targets.max(initial=-1)) + 1)
        if end > len(self.edges.cells):
            self.edges.grow(end, 0)
        for offset, columns in enumerate(ways):
            for field, values in zip(("source", "target", "kind", "gate"), columns, strict=True):
                self.edges.cells[field][first + offset : end : len(ways)] = values
        self.edges.count = end
        if end > 2 * first:
            self._relink()
        else:
            attach(self, first)
        return range(first, self.edges.count)

    def _relink(self) -> None:
        """Lay every list out afresh, with exactly the room that it needs."""
        degrees = np.bincount(self.edges.values["source"] + 1, minlength=self.node_count + 1)[1:]
        self.links.lay_out(degrees)
        self.hops.lay_out(degrees)
        self.labels.count, self.label_index = 0, HashMap()
        attach(self, 0)

    def _roots(self, roots: Any) -> list[Any]:
        """The distinct roots that the graph has room for, and the rest."""
        roots = distinct(_nodes(roots))
        return np.split(roots, [np.searchsorted(roots, self.node_count)])

    def _flood(self, roots: Any, passable: Any) -> Flood:
        queued, marked = np.zeros((2, -(-self.node_count // 64)), np.int64)
        queue = np.empty(self.node_count + 1, np.int32)
        queue[: len(roots)] = roots
        flood = Flood(passable=passable, queue=queue, end=len(roots), queued=queued, marked=marked)
        spread(self, flood)
        return flood

    def _passable(self, is_open: Keys, kind: Any) -> Any:
        labels = np.asarray(self.labels.values)
        passable = labels["edges"] > 0
        if kind is not None:
            passable &= np.isin(labels["kind"], column(kind, "a kind"))
        keys, which = np.unique(labels["gate"][passable], return_inverse=True)
        opened = [key == UNGATED or bool(is_open and is_open(key)) for key in keys.tolist()]
        passable[passable] = np.array(opened, bool)[which]
        return passable


def _columns(sources: Any, targets: Any, kind: Any, gate: Any) -> list[Any]:
    gates = column(UNGATED if gate is None else gate, "a gate key", low=UNGATED)
    return aligned(_nodes(sources), _nodes(targets), column(kind, "a kind"), gates)
