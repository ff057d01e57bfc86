"""Dead ends, which a long search need not go into. In a maze they are nearly everything.

A place with only one way out is **pruned**, and so in turn is any that this leaves with one. No
shortest route passes through a pruned place unless it starts or ends behind it, and what lies
behind one offers nothing to the rest. So leaving them out changes no route, nor any tie.

That holds all the more of a map with more walls. The index is therefore of every place that has
been open on this thread's chart, and it serves every mind. It is mended as places open, and a
place that shuts needs nothing.
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.grid import corners
from tickwork.flow.ways import ways_from
from tickwork.planning.routing.graph import RouteGraph
from tickwork.planning.routing.state import Router

SHUT, KEPT = 0, -1
"""Any other mark is that of a pruned place: one more than the place that is its way out."""
NOWHERE, MANY = -1, -2
_LEAST_SHARE = 32


class DeadEnds(Tables):
    """For a map whose paths all run both ways, and are never added to."""

    atlas: RouteGraph
    router: Router
    marks: Array[np.int32]
    ends: Vector[np.int32]
    """The places that were let back in for the last search."""
    pruned: int


@kernel(inline=True)
def is_worth_using(index: DeadEnds) -> bool:
    """Where few places are pruned, looking each one up costs more than it saves."""
    return _LEAST_SHARE * index.pruned > len(index.marks)


@kernel
def prune_search(index: DeadEnds) -> None:
    """Keep the search in hand out of every dead end but those that hold its origin or a site."""
    router, chart = index.router, index.router.chart
    for place in live(index.ends):
        _prune(index, place)
    if chart.has_changed_all:
        _take_in_all(index)
    for place in live(chart.changed):
        if _has_opened(index, place):
            _admit(index, place)
            _prune(index, place)
    chart.changed.count = chart.has_changed_all = index.ends.count = 0
    append(index.ends, router.origin)
    for site in live(router.sites):
        append(index.ends, site)
    for place in live(index.ends):
        if index.marks[place] == SHUT:
            _admit(index, place)
        _restore(index, place)
    router.pruning = is_worth_using(index)


@kernel(inline=True)
def _has_opened(index: DeadEnds, place: int) -> bool:
    chart = index.router.chart
    return index.marks[place] == SHUT and chart.was_open.cells[chart.grounds[place & chart.mask]]


@kernel
def _take_in_all(index: DeadEnds) -> None:
    marks, opened = index.marks, 0
    for place in range(len(marks)):
        opened += _has_opened(index, place)
    if opened:
        index.pruned = 0
        for place in range(len(marks)):
            marks[place] = KEPT if marks[place] != SHUT or _has_opened(index, place) else SHUT
        for place in range(len(marks)):
            _prune(index, place)


@kernel
def _admit(index: DeadEnds, place: int) -> None:
    """An opening may join two dead ends into a loop."""
    index.marks[place] = KEPT
    for way in ways_from(index.atlas, place):
        _restore(index, place + way.offset)


@kernel(inline=True)
def _restore(index: DeadEnds, place: int) -> None:
    while index.marks[place] > 0:
        onward = index.marks[place] - 1
        index.marks[place], place = KEPT, onward
        index.pruned -= 1


@kernel
def _prune(index: DeadEnds, place: int) -> None:
    while index.marks[place] == KEPT:
        onward = _only_way_out(index, place)
        if onward < 0:
            return
        index.marks[place], place = onward + 1, onward
        index.pruned += 1


@kernel(inline=True)
def _only_way_out(index: DeadEnds, place: int) -> int:
    """Or NOWHERE, or MANY. A diagonal step does not count, since it needs a square of open cells,
    and those keep each other from being pruned."""
    atlas, onward, count = index.atlas, NOWHERE, 0
    if has_bit(atlas.is_inland, place):
        for target in place - atlas.grid.width, place - 1, place + 1, place + atlas.grid.width:
            is_kept = index.marks[target] == KEPT
            onward, count = target if is_kept else onward, count + is_kept
    else:
        for way in ways_from(atlas, place):
            one, other = corners(atlas.grid, place, place + way.offset)
            if one == other and index.marks[one] == KEPT:
                onward, count = one, count + 1
    return MANY if count > 1 else onward
