"""The map as planners read it, small enough to stay in the processor's cache.

A way leads to a place by its offset, and places whose ways are alike share one list of them. So a
grid of any size is nine lists and a number for each place.
"""

import functools
import math
from typing import Any

import numpy as np

from tickwork.core.containers.bitset import bitset, has_bit
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.flow.graph import UNGATED, FlowGraph
from tickwork.flow.grid import Grid

HEADINGS = 18
NEIGHBOURS = (0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)


class Way(Row):
    offset: I4
    length: I4
    gate: I4


class Landing(Row):
    """Where a path that is no step of the grid comes down on it."""

    place: I4
    length: I4


class RouteGraph(Tables):
    grid: Derived[Grid]
    styles: Derived[Array[np.int32]]
    """By place, which list of ways it has."""
    is_inland: Derived[Array[np.int64]]
    """A bit for each place that has the style of the grid's inside, which spares looking it up."""
    inland_style: Derived[int]
    starts: Derived[Array[np.int32]]
    ways: Derived[Array[Way]]
    landings: Derived[Array[Landing]]
    is_two_way: Derived[int]
    """Whether every path has one back, with the same gate."""
    moves: Derived[Matrix[np.int64]]
    """By heading and open neighbours, the steps to take. See `_moves`."""
    usual_length: Derived[int]

    def __init__(self, graph: FlowGraph, lengths: Any, grid: Grid) -> None:
        inland = np.zeros(graph.node_count, bool)
        inland[: len(grid.inland)] = grid.inland
        # One inland place stands for them all, so a large grid costs only its border.
        is_listed, first = ~inland, int(inland.argmax())
        is_listed[first] = True
        edges = np.asarray(graph.edges.values)
        ids = np.flatnonzero(is_listed[edges["source"]])
        ids = ids[np.argsort(edges["source"][ids], kind="stable")]
        edges, ways = edges[ids], np.zeros(len(ids), Way)
        ways["offset"], ways["gate"] = edges["target"] - edges["source"], edges["gate"]
        ways["length"] = np.asarray(lengths)[ids]
        degrees = np.bincount(edges["source"], minlength=len(inland))[is_listed]
        _, examples, listed = np.unique(_hashes(ways, degrees), True, True)
        # Number the styles in order of their examples, so that one mask keeps their ways.
        is_example = np.zeros(len(degrees), bool)
        is_example[examples] = True
        styles = np.zeros(len(inland), np.int32)
        styles[is_listed] = (is_example.cumsum() - 1)[examples][listed]
        styles[inland] = styles[first]
        is_step = grid.are_neighbours(edges["source"], edges["target"])
        lands = (edges["target"] < grid.cells) & ~is_step
        is_inland_step = is_step & (edges["gate"] == UNGATED) & inland[edges["target"]]
        landings = np.zeros(lands.sum(), Landing)
        landings["place"], landings["length"] = edges["target"][lands], ways["length"][lands]
        super().__init__(
            grid=grid,
            styles=styles,
            is_inland=bitset(inland),
            inland_style=styles[first],
            starts=np.append(0, degrees[is_example].cumsum()),
            ways=ways[is_example.repeat(degrees)],
            landings=landings,
            is_two_way=_are_two_way(edges[~is_inland_step & ~inland[edges["source"]]]),
            moves=_moves(),
            usual_length=max(np.sum(lengths) // max(len(lengths), 1), 1),
        )


def _are_two_way(edges: Any) -> bool:
    sources, targets = edges["source"].astype(np.int64), edges["target"].astype(np.int64)
    there, back, gates = sources << 32 | targets, targets << 32 | sources, edges["gate"]
    one, other = np.lexsort((gates, there)), np.lexsort((gates, back))
    return np.array_equal(there[one], back[other]) and np.array_equal(gates[one], gates[other])


@functools.cache
def _moves() -> Any:
    """The steps that some open neighbours allow, packed from the lowest bits up in the order in
    which they go on a stack. The one that points most nearly along the heading comes last.

    A step is `dx + 2 | dy + 2 << 2`. A heading is one of nine directions, and a bit that settles
    ties. Bit `i` of the neighbours is `NEIGHBOURS[i]`.
    """
    moves, neighbours = np.zeros((HEADINGS, 256), np.int64), np.arange(256)
    is_open = {step: neighbours >> bit & 1 for bit, step in enumerate(NEIGHBOURS)} | {(0, 0): 1}
    for heading, packed in enumerate(moves):
        down, across = heading // 6 - 1, heading // 2 % 3 - 1
        aims = {(x, y): -(x * across + y * down) / math.hypot(x, y) for x, y in NEIGHBOURS}
        for dx, dy in sorted(NEIGHBOURS[:: -1 if heading & 1 else 1], key=aims.__getitem__):
            allowed = is_open[dx, dy] & is_open[dx, 0] & is_open[0, dy] == 1
            packed[allowed] = packed[allowed] << 4 | dx + 2 | dy + 2 << 2
    return moves


def _hashes(ways: Any, degrees: Any) -> Any:
    """By place, a hash of its ways in their order."""
    ends = degrees.cumsum()
    hashes = np.arange(len(ways)) - (ends - degrees).repeat(degrees)
    for field in ("offset", "length", "gate"):
        hashes = (hashes * GOLDEN + ways[field]) * GOLDEN
        hashes ^= hashes >> 32
    sums = np.append(0, (hashes * GOLDEN).cumsum())
    return sums[ends] - sums[ends - degrees] + degrees


@kernel(inline=True)
def ways_from(atlas: RouteGraph, place: int) -> Array[Way]:
    style = atlas.inland_style if has_bit(atlas.is_inland, place) else atlas.styles[place]
    return window(atlas.ways, atlas.starts[style], atlas.starts[style + 1] - atlas.starts[style])
