"""A short search back from the sites, which tells a long search what awaits it at the end.

If a site is in a building whose door faces away, every route costs a little more than the guess.
A* must then settle every place that the guess made look as good, and on open ground those are
thousands. So A* is then run the other way, for a few hundred places. The rank that it gets to, less
the guess from the origin, bounds what is left from any place that it has not settled (Kaindl and
Kainz, 1997). For those that it has, what is left is known exactly.

It uses no cache, since it bears on which of two equal routes is taken.
"""

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.flow.grid import coordinates, is_cell
from tickwork.planning.planner import Planner
from tickwork.planning.routing.astar import (
    FAR,
    PAUSED,
    aim_at,
    aim_at_nothing,
    begin_search,
    begin_search_from,
    cost_of,
    guess,
    is_settled,
    search,
)
from tickwork.planning.routing.state import BLOCKED, NO_ROUTE
from tickwork.planning.routing.ways import length_into

LEAST_HOPS, MOST_HOPS = 48, 1024


@kernel(inline=True)
def set_out(planner: Planner) -> int:
    """Search for four times as long as a straight run takes. If that has come near, look back."""
    router, grid = planner.router, planner.library.atlas.grid
    distance, has_come_near = router.rank, False
    hops = min(distance // router.box.least, MOST_HOPS)
    for _ in range(4):
        place = search(planner, max(hops, LEAST_HOPS))
        if place != PAUSED:
            return place
        last = router.entries.cells[router.settled].place
        has_come_near |= 4 * guess(grid, router, last) < distance
    if has_come_near and hops >= LEAST_HOPS and _can_reverse(planner):
        _look_back(planner, 2 * hops)
    return PAUSED


@kernel(inline=True)
def _can_reverse(planner: Planner) -> bool:
    """Whether every hop has one back, and costs just what the cell that it enters does."""
    router, atlas, chart = planner.router, planner.library.atlas, planner.router.chart
    is_plain = atlas.is_two_way & atlas.is_even & (router.unit == 1) & (chart.paths.count == 0)
    is_on_grid = router.box.most == FAR and is_cell(atlas.grid, router.origin)
    return is_plain != 0 and is_on_grid and length_into(chart, router.origin) != BLOCKED


@kernel
def _look_back(planner: Planner, most: int) -> None:
    """Begin the search in hand again, with a better guess."""
    router, atlas, chart = planner.router, planner.library.atlas, planner.router.chart
    origin, known = router.origin, router.rank
    aim_at_nothing(planner, chart.least)
    aim_at(atlas.grid, router.box, origin)
    begin_search_from(planner, live(router.sites))
    for _ in range(most):
        search(planner, 1)
        if router.settled == NO_ROUTE or router.entries.cells[router.settled].place == origin:
            break
    bound = _note_savings(planner)
    aim_at_nothing(planner, chart.least)
    for site in live(router.sites):
        aim_at(atlas.grid, router.box, site)
    # The better guess is slower to make, so it must tell the search more than it had found out.
    if bound - length_into(chart, origin) > known:
        back = router.back
        back.bound, (back.x, back.y) = bound, coordinates(atlas.grid, origin)
    begin_search(planner, origin)


@kernel(inline=True)
def _note_savings(planner: Planner) -> int:
    router, back = planner.router, planner.router.back
    for place in live(back.places):
        back.savings[place] = 0
    back.places.count = 0
    for entry in live(router.entries):
        place = int(entry.place)
        if is_settled(router, place):
            rank = cost_of(router, place) + guess(planner.library.atlas.grid, router, place)
            back.savings[place] = router.rank - rank
            append(back.places, place)
    return router.rank
