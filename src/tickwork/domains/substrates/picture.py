"""The one shape in which every domain shows itself to the viewer."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from tickwork.flow import UNGATED, FlowGraph

MOST_NODES = 300
MOST_ROWS = 1500
"""Of edges, of taps, and of things in transit."""

Name = Callable[[int], str]


def picture(
    graph: FlowGraph,
    name: Name,
    values: Sequence[int | float],
    unit: str,
    *,
    kind: Name | None = None,
    gate: Name | None = None,
    taps: Iterable[tuple[int, str]] = (),
    transit: Iterable[tuple[int, int, str, int]] = (),
    reach: Iterable[tuple[str, Any]] = (),
    nodes: list[int] | None = None,
) -> dict[str, Any]:
    """The first nodes, or those given, each with a value in `unit`, and what lies between them.

    Taps are (node, who). Things in transit are (source, target, label, tick due). Reach is (who,
    ascending nodes). Nodes are given by their position in "nodes".
    """
    nodes = list(range(min(graph.node_count, MOST_NODES))) if nodes is None else nodes
    at = {node: position for position, node in enumerate(nodes)}
    links = ((node, graph.edges_from(node)) for node in nodes)
    edges = ((node, link) for node, own in links for link in own[np.isin(own["target"], nodes)])
    return {
        "node_count": graph.node_count,
        "unit": unit,
        "nodes": [{"name": name(node), "value": values[at[node]]} for node in nodes],
        "edges": [
            {
                "source": at[source],
                "target": at[link["target"]],
                "kind": kind and kind(link["kind"]),
                "gate": gate(link["gate"]) if gate and link["gate"] != UNGATED else None,
            }
            for source, link in islice(edges, MOST_ROWS)
        ],
        "taps": [{"node": at[n], "who": who} for n, who in islice(taps, MOST_ROWS) if n in at],
        "transit": [
            {"source": at[source], "target": at[target], "label": label, "due": due}
            for source, target, label, due in islice(transit, MOST_ROWS)
            if source in at and target in at
        ],
        "reach": {
            who: np.flatnonzero(np.isin(nodes, reached)).tolist()
            for who, reached in islice(reach, MOST_NODES)
        },
    }
