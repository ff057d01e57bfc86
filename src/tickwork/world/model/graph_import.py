"""Maps from NumPy and NetworkX, as the columns that `places` and `paths` read."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.notation.labels import name_of_node
from tickwork.flow.columns import whole
from tickwork.world.plugins.now import as_array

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
    numbers: Any = None
    """Those of the places, unless they count from 0 in order."""


def from_graph(graph: Any, length: str | None) -> Map:
    """A place for each node of a NetworkX graph, in its order. Loops are left out."""
    if not isinstance(length, str | None):
        raise BadInput(f"'length' is the name of an attribute of the edges, not {length!r:.80}")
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
    names = np.array(list(map(name_of_node, numbers)), str)
    return Map(names, sources, targets, lengths, graph.is_directed(), _numbers(list(numbers)))


def _numbers(nodes: list[Any]) -> Any:
    """An integer label is its place's number. Other nodes are numbered after the largest."""
    labels = [int(each) if isinstance(each, int | np.integer) else None for each in nodes]
    if all(label in (None, at) for at, label in enumerate(labels)):
        return None
    integers = [label for label in labels if label is not None]
    if max(map(abs, integers)) >= 2**61:
        raise BadInput("a node's label is beyond 61 bits; write such labels as strings")
    spare = itertools.count(max(integers) + 1)
    return np.array([next(spare) if label is None else label for label in labels], np.int64)


def _of_numbers(values: Any, what: str) -> Any:
    array = as_array(values.filled(0) if np.ma.isMaskedArray(values) else values)
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{what} is an array of numbers, not {values!r:.80}")
    return array


def from_matrix(matrix: Any) -> Map:
    """`matrix[a, b]` is the length of a path from place a to place b, or 0 for none."""
    is_sparse = hasattr(matrix, "tocsr")
    matrix = matrix.tocsr() if is_sparse else _of_numbers(matrix, "an adjacency matrix")
    if matrix.ndim != 2 or len(set(matrix.shape)) > 1:
        raise BadInput(f"an adjacency matrix is square, but this has the shape {matrix.shape}")
    ends = np.array(matrix.nonzero())
    sources, targets = np.unique(ends[:, ends[0] != ends[1]], axis=1)
    lengths = np.ravel(matrix[sources, targets]) if len(sources) else sources
    names = np.array(list(map(name_of_node, range(matrix.shape[0]))), str)
    return Map(names, sources, targets, lengths, one_way=True)


def from_terrain(costs: Any, neighbours: int) -> tuple[Map, Any]:
    """`costs[y, x]` is the length of a step into `p-x-y`, or 0 for a wall."""
    costs = _of_numbers(costs, "terrain")
    if costs.ndim != 2 or whole(neighbours, "neighbours") not in _STEPS:
        raise BadInput("terrain is an array of two dimensions, with 4 or 8 neighbours")
    ys, xs = np.nonzero(costs)
    bordered = np.full(np.add(costs.shape, 2), -1, np.int32)
    bordered[ys + 1, xs + 1] = np.arange(len(xs))
    around = np.stack([bordered[ys + 1 + dy, xs + 1 + dx] for dx, dy in _STEPS[neighbours]], axis=1)
    sources, targets = np.nonzero(around >= 0)[0], around[around >= 0]
    names = np.array([f"p-{x}-{y}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)], str)
    return Map(names, sources, targets, costs[ys, xs][targets], True), bordered[1:-1, 1:-1]
