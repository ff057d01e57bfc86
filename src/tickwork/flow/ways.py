"""A map, held small enough to stay in the processor's cache.

A way leads to a place by its offset, and places whose ways are alike share one list of them, their
**style**. So a grid of any size is nine lists and a number for each place.
"""

import itertools
from typing import Any

import numpy as np

from tickwork.core.containers.bitset import bitset, has_bit
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import Vector
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.flow.graph import UNGATED, FlowGraph
from tickwork.flow.grid import Grid

INLAND = 0
"""The style of the inside of the grid."""

_MULTIPLIER = 0x2545F4914F6CDD1D
"""Of a hash: any large odd number will do."""


class Way(Row):
    offset: I4
    length: I4
    gate: I4


class Ways(Tables):
    styles: Array[np.int32]
    is_inland: Array[np.int64]
    """A bit for each place whose style is INLAND, which spares looking it up."""
    starts: Vector[np.int32]
    ways: Vector[Way]
    by_offset: Vector[np.int64]
    """For each style, its ways as `offset << 32 | position`, ascending, to search a hub's by."""

    def lay_grid(self, grid: Grid) -> None:
        """The grid's steps, and nothing else. Places beyond its cells have no ways."""
        inside = tuple(dy * grid.width + dx for dx, dy in grid.steps)
        numbers, styles = {inside: INLAND}, np.empty(len(grid.inland), np.int32)
        cells = styles[: grid.cells].reshape(grid.height, grid.width)
        for lines, columns, offsets in grid.parts():
            cells[lines, columns] = numbers.setdefault(tuple(offsets), len(numbers))
        if len(styles) > grid.cells:
            styles[grid.cells :] = numbers.setdefault((), len(numbers))
        self.styles, self.is_inland = styles, bitset(grid.inland)
        self.starts.extend([0, *itertools.accumulate(map(len, numbers))])
        self.ways.extend([(offset, 1, UNGATED) for offsets in numbers for offset in offsets])
        self._index(0)

    def lay(self, graph: FlowGraph, lengths: Any, grid: Grid) -> None:
        """The graph need not have the edges that leave the grid's inland cells."""
        inland = np.zeros(graph.node_count, bool)
        inland[: len(grid.inland)] = grid.inland
        edges = np.asarray(graph.edges.values)
        ids = np.flatnonzero(~inland[edges["source"]])
        ids = ids[np.argsort(edges["source"][ids], kind="stable")]
        edges, ways = edges[ids], np.zeros(len(ids), Way)
        ways["offset"], ways["gate"] = edges["target"] - edges["source"], edges["gate"]
        ways["length"] = np.asarray(lengths)[ids]
        degrees = np.bincount(edges["source"], minlength=len(inland))[~inland]
        _, examples, alike = np.unique(_hashes(ways, degrees), True, True)
        # Number the styles in order of their examples, so that one mask keeps their ways.
        is_example = np.zeros(len(degrees), bool)
        is_example[examples] = True
        self.styles, self.is_inland = np.zeros(len(inland), np.int32), bitset(inland)
        self.styles[~inland] = is_example.cumsum()[examples][alike]
        steps = [(dy * grid.width + dx, 1, UNGATED) for dx, dy in grid.steps]
        self.starts.extend(np.cumsum(np.append([0, len(steps)], degrees[is_example])))
        self.ways.extend(np.append(np.array(steps, Way), ways[is_example.repeat(degrees)]))
        self._index(0)

    def _index(self, first: int) -> None:
        """Extend `by_offset` to the styles from this one on."""
        starts = np.asarray(self.starts.values)[first:]
        positions = np.arange(starts[0], starts[-1])
        offsets = np.asarray(self.ways.values)["offset"][positions].astype(np.int64)
        styles = np.arange(len(starts) - 1).repeat(np.diff(starts))
        self.by_offset.extend(((offsets << 32) + positions)[np.lexsort((offsets, styles))])

    def add_style(self, ways: Any) -> int:
        self.ways.extend(ways)
        self.starts.extend([self.ways.count])
        self._index(self.starts.count - 2)
        return self.starts.count - 2

    def restyle(self, place: int, style: int) -> None:
        self.styles[place] = style
        np.asarray(self.is_inland).view(np.uint8)[place >> 3] &= 0xFF ^ 1 << (place & 7)

    def copy(self) -> "Ways":
        twin = Ways(styles=np.array(self.styles), is_inland=np.array(self.is_inland))
        twin.starts.extend(self.starts.values)
        twin.ways.extend(self.ways.values)
        twin.by_offset.extend(self.by_offset.values)
        return twin

    def of_style(self, style: int) -> Any:
        start, stop = self.starts.cells[style : style + 2]
        return np.array(self.ways.cells[start:stop])

    def __getitem__(self, place: int) -> Any:
        return self.of_style(self.styles[place])

    def edges(self, places: Any = None) -> tuple[Any, Any]:
        """The source and the target of every way, or of those from some places."""
        places = np.arange(len(self.styles)) if places is None else places
        starts, styles = np.asarray(self.starts.values), np.asarray(self.styles)[places]
        degrees = np.diff(starts)[styles]
        sources = places.repeat(degrees)
        at = (starts[styles] - degrees.cumsum() + degrees).repeat(degrees) + np.arange(len(sources))
        return sources, sources + self.ways.values["offset"][at]


def _hashes(ways: Any, degrees: Any) -> Any:
    """By place, a hash of its ways in their order."""
    ends = degrees.cumsum()
    hashes = np.arange(len(ways)) - (ends - degrees).repeat(degrees)
    for field in ("offset", "length", "gate"):
        hashes = (hashes * _MULTIPLIER + ways[field]) * _MULTIPLIER
        hashes ^= hashes >> 32
    sums = np.append(0, (hashes * _MULTIPLIER).cumsum())
    return sums[ends] - sums[ends - degrees] + degrees


@kernel
def ways_by(ways: Ways, place: int, offset: int) -> Array[np.int64]:
    """Those from a place that have an offset. The low half of each is its position in `ways`."""
    style, keys = ways.styles[place], ways.by_offset.cells
    start = lower_bound(keys, ways.starts.cells[style], ways.starts.cells[style + 1], offset << 32)
    stop = lower_bound(keys, start, ways.starts.cells[style + 1], offset + 1 << 32)
    return window(keys, start, stop - start)


@kernel(inline=True)
def ways_from(ways: Ways, place: int) -> Array[Way]:
    return ways_of_style(ways, INLAND if has_bit(ways.is_inland, place) else ways.styles[place])


@kernel(inline=True)
def ways_of_style(ways: Ways, style: int) -> Array[Way]:
    start = ways.starts.cells[style]
    return window(ways.ways.cells, start, ways.starts.cells[style + 1] - start)
