"""The map as it was built, with what a search needs to know of it."""

import math
from typing import Any

import numpy as np

from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Derived
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways, ways_from

__all__ = ["HEADINGS", "RouteGraph", "ways_from"]

HEADINGS = 18
NEIGHBOURS = (0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)


class Step(Row):
    """From a cell to a neighbour."""

    offset: I4
    dx: I4
    dy: I4
    one: I4
    other: I4
    """The offsets of the cells that it passes between. For a straight step, both are its own."""


class Landing(Row):
    """Where a path that is no step of the grid comes down on it."""

    place: I4
    length: I4


class RouteGraph(Ways):
    grid: Derived[Grid]
    landings: Derived[Array[Landing]]
    is_two_way: Derived[int]
    """Whether every path has one back, with the same gate."""
    is_even: Derived[int]
    """Whether every path has a length of 1."""
    steps: Derived[Matrix[Step]]
    """By heading, the steps of the grid in the order in which a search tries them."""

    def __init__(self, graph: FlowGraph, lengths: Any, grid: Grid) -> None:
        edges, lengths = np.asarray(graph.edges.values), np.asarray(lengths)
        is_step = grid.are_neighbours(edges["source"], edges["target"])
        lands = (edges["target"] < grid.cells) & ~is_step
        landings = np.zeros(lands.sum(), Landing)
        landings["place"], landings["length"] = edges["target"][lands], lengths[lands]
        # A step to an inland cell has one back, although the graph may not list it.
        is_listed = ~np.isin(edges["target"], np.flatnonzero(grid.inland), kind="table")
        super().__init__(
            grid=grid,
            landings=landings,
            is_two_way=_are_two_way(edges[is_listed]),
            is_even=(lengths == 1).all(),
            steps=_steps(grid),
        )
        self.lay(graph, lengths, grid)


def _are_two_way(edges: Any) -> bool:
    sources, targets = edges["source"].astype(np.int64), edges["target"].astype(np.int64)
    there, back, gates = sources << 32 | targets, targets << 32 | sources, edges["gate"]
    one, other = np.lexsort((gates, there)), np.lexsort((gates, back))
    return np.array_equal(there[one], back[other]) and np.array_equal(gates[one], gates[other])


def _steps(grid: Grid) -> Any:
    """A heading is one of nine directions, and a bit to settle ties. Steps go on a stack, so the
    one that points most nearly along it comes last."""
    rows = {}
    for dx, dy in NEIGHBOURS[: len(grid.steps)]:
        offset = dy * grid.width + dx
        rows[dx, dy] = offset, dx, dy, *((dx, offset - dx) if dx and dy else (offset, offset))
    return np.array([[rows[each] for each in order if each in rows] for order in _ORDERS], Step)


def _order(heading: int) -> list[tuple[int, int]]:
    down, across = heading // 6 - 1, heading // 2 % 3 - 1
    aims = {(x, y): -(x * across + y * down) / math.hypot(x, y) for x, y in NEIGHBOURS}
    return sorted(NEIGHBOURS[:: -1 if heading & 1 else 1], key=aims.__getitem__)[::-1]


_ORDERS = list(map(_order, range(HEADINGS)))
