"""The map as it was built, with what a search needs to know of it."""

import functools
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
"""In a set of neighbours, bit `i` stands for the one that lies at `NEIGHBOURS[i]`."""


class Landing(Row):
    """Where a path that is no step of the grid comes down on it."""

    place: I4
    length: I4


class RouteGraph(Ways):
    grid: Derived[Grid]
    landings: Derived[Array[Landing]]
    is_two_way: Derived[int]
    """Whether every path has one back, with the same gate."""
    allowed: Derived[Array[np.uint8]]
    """By the set of open neighbours, those that a step may go to."""
    moves: Derived[Matrix[np.int64]]
    """By heading and a set of neighbours, the steps to them. See `_moves`."""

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
            allowed=_allowed(),
            moves=_moves(),
        )
        self.lay(graph, lengths, grid)


def _are_two_way(edges: Any) -> bool:
    sources, targets = edges["source"].astype(np.int64), edges["target"].astype(np.int64)
    there, back, gates = sources << 32 | targets, targets << 32 | sources, edges["gate"]
    one, other = np.lexsort((gates, there)), np.lexsort((gates, back))
    return np.array_equal(there[one], back[other]) and np.array_equal(gates[one], gates[other])


@functools.cache
def _allowed() -> Any:
    """A diagonal step needs the cells on both sides of it to be open too."""
    is_open = {step: np.arange(256) >> bit & 1 for bit, step in enumerate(NEIGHBOURS)} | {(0, 0): 1}
    steps = enumerate(NEIGHBOURS)
    return sum((is_open[x, y] & is_open[x, 0] & is_open[0, y]) << bit for bit, (x, y) in steps)


@functools.cache
def _moves() -> Any:
    """Steps, packed from the lowest bits up in the order in which they go on a stack. The one that
    points most nearly along the heading comes last.

    A step is `dx + 2 | dy + 2 << 2`. A heading is one of nine directions, and a bit to settle ties.
    """
    moves = np.zeros((HEADINGS, 256), np.int64)
    for heading, packed in enumerate(moves):
        down, across = heading // 6 - 1, heading // 2 % 3 - 1
        aims = {(x, y): -(x * across + y * down) / math.hypot(x, y) for x, y in NEIGHBOURS}
        for dx, dy in sorted(NEIGHBOURS[:: -1 if heading & 1 else 1], key=aims.__getitem__):
            has_it = np.arange(256) >> NEIGHBOURS.index((dx, dy)) & 1 == 1
            packed[has_it] = packed[has_it] << 4 | dx + 2 | dy + 2 << 2
    return moves
