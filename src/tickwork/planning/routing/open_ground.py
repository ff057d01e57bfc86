"""Walks on a bare grid, where the way to a place is a matter of arithmetic and needs no search."""

import numpy as np

from tickwork.core.jit.intrinsics import shift_right, wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, INDEX_BITS, PLACE
from tickwork.core.rows import Array
from tickwork.flow.grid import displacement, hops_across, neighbour
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.numeric import route_formula
from tickwork.planning.planner import Planner, spend
from tickwork.planning.routing.routes import HOPS_PER_FUEL, nearest, retrace
from tickwork.planning.routing.state import NO_ROUTE
from tickwork.planning.schemas import GO, blank_step

_LOT_BITS = 8


@kernel(inline=True)
def is_open_ground(planner: Planner) -> bool:
    """Whether every walk costs this mind just what `least_cost` says."""
    return planner.router.is_bare != 0 and route_formula(planner) == NO_FORMULA


@kernel
def walk_to_nearest(planner: Planner, origin: int, sites: Array[np.int32]) -> tuple[int, int]:
    """Like `nearest`, but it also adds the walk there to the plan."""
    if len(sites) and is_open_ground(planner):
        site = _closest(planner, origin, sites)
        hops = _cross(planner, origin, site)
        planner.cost += hops * planner.pace
        spend(planner, 1 + len(sites) // HOPS_PER_FUEL + hops // HOPS_PER_FUEL)
        return site, hops * planner.pace
    site, ticks = nearest(planner, origin, sites)
    if site != NO_ROUTE:
        retrace(planner)
    return site, ticks


@kernel(inline=True)
def _closest(planner: Planner, origin: int, sites: Array[np.int32]) -> int:
    """Each mind settles ties by lots of its own, so that a crowd does not drift one way."""
    grid, best = planner.library.atlas.grid, 2**62
    for at in range(len(sites)):
        site = int(sites[at])
        dx, dy = displacement(grid, origin, site)
        lot = shift_right(wrap((site - origin) * planner.tie_break), 64 - _LOT_BITS)
        best = min(
            best, (hops_across(grid, abs(dx), abs(dy)) << _LOT_BITS | lot) << INDEX_BITS | site
        )
    return best & INDEX


@kernel(inline=True)
def _cross(planner: Planner, origin: int, target: int) -> int:
    """Add the hops, and count them. Each shortens the longer side of what is left."""
    grid, place = planner.library.atlas.grid, origin
    dx, dy = displacement(grid, origin, target)
    hops = hops_across(grid, abs(dx), abs(dy))
    for _ in range(hops):
        across, down = (dx > 0) - (dx < 0), (dy > 0) - (dy < 0)
        if not grid.diagonal:
            is_across = 2 * abs(dx) + (planner.tie_break & 1) > 2 * abs(dy)
            across, down = across * is_across, down * (not is_across)
        place, dx, dy = neighbour(grid, place, across, down), dx - across, dy - down
        blank_step(planner.steps, GO, 0).arguments[0] = PLACE + place
    return hops
