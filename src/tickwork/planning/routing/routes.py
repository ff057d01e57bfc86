"""What a planner asks of the map, as the mind now believes it. Costs are in ticks.

    place, ticks = nearest(planner, here, sites)
    retrace(planner)        # adds the walk there to the plan

Finding the way is the engine's work. Its fuel depends on the route that is found and not on the
search that found it, so a cache may shorten the search and change nothing else.
"""

import numpy as np

from tickwork.core.containers.bitset import clear_bit, has_bit, set_bit
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.sorting import sort_distinct
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.jit.intrinsics import window
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PLACE
from tickwork.core.rows import Array
from tickwork.flow.grid import displacement, hops_across
from tickwork.planning.planner import Planner, spend
from tickwork.planning.queries import believes
from tickwork.planning.routing.astar import (
    CROWDED,
    FAR,
    PAUSED,
    aim_at,
    aim_at_nothing,
    allow_for_short_cuts,
    begin_search,
    guess,
    search,
    ticks_to,
)
from tickwork.planning.routing.crowding import is_taken
from tickwork.planning.routing.state import BLOCKED, NO_ROUTE, Router
from tickwork.planning.routing.ways import (
    has_gates,
    has_obstacles,
    has_terrain,
    length_into,
    update_chart,
)
from tickwork.planning.schemas import GO, blank_step

__all__ = ["NO_ROUTE", "has_obstacles"]

HOPS_PER_FUEL = 64
PLACES_PER_FUEL = 4
"""Of a sweep, whose caller looks at each place."""


@kernel
def nearest(planner: Planner, origin: int, sites: Array[np.int32]) -> tuple[int, int]:
    """The site that is quickest to reach, and how long that takes. Or else NO_ROUTE and 0.

    A site where others have lately been seen to leave no room counts only if all are like that,
    and is then said to take as much longer as a full cell on the way would.
    """
    router, atlas = planner.router, planner.library.atlas
    update_chart(planner)
    _forget_sites(router)
    aim_at_nothing(planner, router.chart.least)
    _choose_sites(planner, origin, sites, True)
    if router.sites.count == 0:
        _choose_sites(planner, origin, sites, False)
    router.sites_left = router.sites.count
    allow_for_short_cuts(atlas, router)
    begin_search(planner, origin)
    spend(planner, len(sites) // HOPS_PER_FUEL)
    return next_nearest(planner)


@kernel
def _choose_sites(planner: Planner, origin: int, sites: Array[np.int32], if_free: bool) -> None:
    router = planner.router
    for at in range(len(sites)):
        site = int(sites[at])
        is_barred = length_into(router.chart, site) == BLOCKED or (
            if_free and is_taken(planner, site)
        )
        if (site == origin or not is_barred) and not has_bit(router.is_site, site):
            append(router.sites, site)
            set_bit(router.is_site, site)
            aim_at(planner.library.atlas.grid, router.box, site)


@kernel
def next_nearest(planner: Planner) -> tuple[int, int]:
    """Go on to the next of the sites that `nearest` was given."""
    router, place = planner.router, NO_ROUTE
    spend(planner, 1)
    if router.sites_left:
        place = invoke(router.seals, 0, 0) if router.seals.address else search(planner, FAR)
    if place == NO_ROUTE:
        router.sites_left = 0
        return NO_ROUTE, 0
    router.sites_left -= 1
    is_crowded = place != router.origin and is_taken(planner, place)
    return place, ticks_to(planner, place) + is_crowded * CROWDED * planner.pace


@kernel
def next_as_near(planner: Planner) -> int:
    """Another site that is just as near as the last, or NO_ROUTE."""
    router = planner.router
    rank, place = router.rank, PAUSED
    while place == PAUSED and router.sites_left and router.rank == rank:
        place = search(planner, 1)
    is_found = place >= 0 and router.rank == rank
    router.sites_left -= is_found
    return place if is_found else NO_ROUTE


@kernel(inline=True)
def _forget_sites(router: Router) -> None:
    for site in live(router.sites):
        clear_bit(router.is_site, site)
    router.sites.count = 0


@kernel
def route_cost(planner: Planner, origin: int, target: int) -> int:
    """Or NO_ROUTE."""
    planner.router.target[0] = target
    place, ticks = nearest(planner, origin, window(planner.router.target, 0, 1))
    return NO_ROUTE if place == NO_ROUTE else ticks


@kernel
def walk(planner: Planner, origin: int, target: int) -> bool:
    """Add a shortest route to the plan, if there is one."""
    if origin == target:
        return True
    is_found = route_cost(planner, origin, target) != NO_ROUTE
    if is_found:
        retrace(planner)
    return is_found


@kernel
def least_cost(planner: Planner, origin: int, target: int) -> int:
    """A cost that no route is under, whatever walls and gates there are. It takes no fuel."""
    router, atlas = planner.router, planner.library.atlas
    if router.is_bare:
        dx, dy = displacement(atlas.grid, origin, target)
        return planner.pace * hops_across(atlas.grid, abs(dx), abs(dy))
    if router.chart.has_paths:
        update_chart(planner)
    aim_at_nothing(planner, 1)
    aim_at(atlas.grid, router.box, target)
    allow_for_short_cuts(atlas, router)
    return planner.pace * max(guess(atlas.grid, router, origin) // router.unit, origin != target)


@kernel
def begin_sweep(planner: Planner, origin: int) -> None:
    """Begin to go through every place, nearest first. Any other question ends the sweep."""
    update_chart(planner)
    _forget_sites(planner.router)
    aim_at_nothing(planner, 1)
    planner.router.box.most = planner.router.swept = 0
    begin_search(planner, origin)


@kernel(inline=True)
def next_place(planner: Planner) -> tuple[int, int]:
    """And how long it takes to reach. At the end, NO_ROUTE and 0."""
    router = planner.router
    if search(planner, 1) != PAUSED:
        return NO_ROUTE, 0
    router.swept += 1
    spend(planner, router.swept % PLACES_PER_FUEL == 0)
    place = int(router.entries.cells[router.settled].place)
    return place, ticks_to(planner, place)


@kernel
def retrace(planner: Planner) -> None:
    """Add to the plan the walk to the place that was last found, and its cost."""
    router, steps = planner.router, planner.steps
    entries, first, index = router.entries.cells, steps.count, router.settled
    planner.cost += ticks_to(planner, entries[index].place)
    while index > 0:
        blank_step(steps, GO, 0).arguments[0] = PLACE + entries[index].place
        index = entries[index].parent
    for hop in range((steps.count - first) >> 1):
        early = steps.cells[first + hop].arguments
        late = steps.cells[steps.count - 1 - hop].arguments
        early[0], late[0] = late[0], early[0]
    spend(planner, (steps.count - first) // HOPS_PER_FUEL)


@kernel
def blockers(planner: Planner, origin: int, target: int, out: Vector[np.int64]) -> None:
    """Put in `out` literals that are not believed, and that might open a route where none is."""
    router = planner.router
    out.count = 0
    if has_gates(planner.library):
        begin_sweep(planner, origin)
        search(planner, FAR)
        for gate in live(router.shut_gates):
            for literal in cells(planner.library.gates, gate):
                if not believes(planner, literal):
                    append(out, literal)
    if has_terrain(planner):
        router.chart.openers.count = 0
        invoke(router.chart.find_openers, origin, target)
        for literal in live(router.chart.openers):
            append(out, literal)
    sort_distinct(out, router.chart.openers)
