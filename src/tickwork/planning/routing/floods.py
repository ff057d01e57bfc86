"""Whether a search can succeed at all, by flooding out from both of its ends at once.

A flood keeps no costs and no order, so it covers a maze several times as fast as a search does.
It is over as soon as the smaller of two regions that are apart has been filled.
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.vector import Vector, live, reserve
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.planning.planner import Planner
from tickwork.planning.routing.astar import is_pruned
from tickwork.planning.routing.state import BLOCKED
from tickwork.planning.routing.ways import has_gates, length_into, open_ways

_OF_ORIGIN, _OF_SITES, _BOTH = 1, 2, 3


class Floods(Tables):
    """For a map whose paths were all built to run both ways."""

    planner: Planner
    sides: Array[np.uint8]
    """By place, a bit for each flood that has reached it. Between uses they are all clear."""
    queue: Vector[np.int32]


@kernel
def are_apart(floods: Floods, most: int) -> bool:
    """Whether no site can be reached. False too if so many places were too few to tell."""
    router, queue = floods.planner.router, floods.queue
    queue.count = 0
    reserve(queue, router.sites.count + 2)
    met = _reach(floods, router.origin, _OF_ORIGIN)
    for site in live(router.sites):
        met |= _reach(floods, site, _OF_SITES)
    from_origin, from_sites = 1, router.sites.count
    at, most = 0, most + queue.count
    while from_origin and from_sites and not met and at < most:
        place, before = as_int64(queue.cells[at]), queue.count
        side = as_int64(floods.sides[place])
        met = _spread(floods, place, side)
        growth, at = queue.count - before - 1, at + 1
        from_origin += growth * (side == _OF_ORIGIN)
        from_sites += growth * (side == _OF_SITES)
    is_cut = not met and (from_origin == 0 or (from_sites == 0 and not _has_way_in(floods)))
    for place in live(queue):
        floods.sides[place] = 0
    return is_cut


@kernel
def _has_way_in(floods: Floods) -> bool:
    """To the sites' region, which has none out. A mind may know of a path's change at one end."""
    for path in live(floods.planner.router.chart.paths):
        for place in as_int64(path.origin), as_int64(path.target):
            for way in open_ways(floods.planner, place):
                if floods.sides[place + way.offset] == _OF_SITES != floods.sides[place]:
                    return True
    return False


@kernel(inline=True)
def _spread(floods: Floods, place: int, side: int) -> bool:
    """Returns whether it has met the other flood."""
    planner, met = floods.planner, False
    chart, width = planner.router.chart, planner.library.atlas.grid.width
    if has_bit(chart.is_inland, place) and not (has_gates(planner.library) or chart.paths.count):
        # No corner is cut, so where a diagonal step leads, two straight ones do.
        reserve(floods.queue, 5)
        for offset in -width, -1, 1, width:
            is_open = length_into(chart, place + offset) != BLOCKED
            met |= _reach(floods, place + offset, side * is_open)
        return met
    ways = open_ways(planner, place)
    reserve(floods.queue, len(ways) + 1)
    for way in ways:
        met |= _reach(floods, place + way.offset, side)
    return met


@kernel(inline=True)
def _reach(floods: Floods, place: int, side: int) -> bool:
    """A side of 0 reaches nothing. Which places are new is anybody's guess, so nothing branches."""
    queue, before = floods.queue, as_int64(floods.sides[place])
    is_new = (before == 0) & (side != 0) & (not is_pruned(floods.planner.router, place))
    floods.sides[place] = before + side * is_new
    queue.cells[queue.count] = place
    queue.count += is_new
    return before | side == _BOTH
