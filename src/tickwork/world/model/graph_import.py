"""Maps from NumPy and NetworkX, as the columns that `places` and `paths` read."""

import re
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.notation.reader import fold

_STEPS = {
    4: [(0, -1), (-1, 0), (1, 0), (0, 1)],
    8: [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy],
}


class Map(NamedTuple):
    names: Any
    sources: Any
    targets: Any
    lengths: Any
    one_way: bool


def from_graph(graph: Any, length: str | None) -> Map:
    """A place for each node of a NetworkX graph, in its order. Loops are left out."""
    numbers = {node: number for number, node in enumerate(graph)}
    edges = [
        (numbers[source], numbers[target], 1 if length is None else data.get(length))
        for source, target, data in graph.edges(data=True)
        if source != target
    ]
    if any(edge[2] is None for edge in edges):
        raise BadInput(f"an edge of the graph has no attribute {length!r}")
    columns = zip(*edges, strict=True) if edges else np.zeros((3, 0))
    sources, targets, lengths = map(np.array, columns)
    names = np.array(list(map(_name_of, numbers)), str)
    return Map(names, sources, targets, lengths, graph.is_directed())


def _name_of(node: Any) -> str:
    """`"New York"` is `new-york`, 7 is `place-7`, and (2, 3) is `place-2-3`."""
    text = "-".join(map(str, node)) if isinstance(node, tuple) else str(node)
    name = re.sub(r'[\s();"]+', "-", fold(text).strip())
    return name if isinstance(node, str) and name[:1].isalpha() else f"place-{name}"


def from_matrix(matrix: Any) -> Map:
    """`matrix[a, b]` is the length of a path from place a to place b, or 0 for none."""
    is_sparse = hasattr(matrix, "tocsr")
    matrix = matrix.tocsr() if is_sparse else np.asarray(np.ma.filled(matrix, 0))
    if matrix.ndim != 2 or len(set(matrix.shape)) > 1:
        raise BadInput(f"an adjacency matrix is square, but this has the shape {matrix.shape}")
    ends = np.array(matrix.nonzero())
    sources, targets = np.unique(ends[:, ends[0] != ends[1]], axis=1)
    lengths = np.ravel(matrix[sources, targets]) if len(sources) else sources
    names = np.array(list(map(_name_of, range(matrix.shape[0]))), str)
    return Map(names, sources, targets, lengths, one_way=True)


def from_terrain(costs: Any, neighbours: int) -> tuple[Map, Any]:
    """`costs[y, x]` is the length of a step into `p-x-y`, or 0 for a wall."""
    costs = np.asarray(np.ma.filled(costs, 0))
    if costs.ndim != 2 or neighbours not in _STEPS:
        raise BadInput("terrain is an array of two dimensions, with 4 or 8 neighbours")
    ys, xs = np.nonzero(costs)
    bordered = np.full(np.add(costs.shape, 2), -1, np.int32)
    bordered[ys + 1, xs + 1] = np.arange(len(xs))
    around = np.stack([bordered[ys + 1 + dy, xs + 1 + dx] for dx, dy in _STEPS[neighbours]], axis=1)
    sources, targets = np.nonzero(around >= 0)[0], around[around >= 0]
    names = np.array([f"p-{x}-{y}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)], str)
    return Map(names, sources, targets, costs[ys, xs][targets], True), bordered[1:-1, 1:-1]
