"""The one search of a mind's map: A*, which with nothing to aim at is Dijkstra's.

Ranks are small whole numbers that only rise, so the queue is a ring of buckets. Each is a stack:
of equal ranks the newest goes first, and the search runs straight across open ground.

A **label** is `era << ERA_SHIFT` less twice the cost, plus one once the place is settled. A higher
label is better, and any label of this search is above all those of the last, so none is cleared.
"""

from typing import NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import live, reserve
from tickwork.core.jit.intrinsics import choose, copy_cells, lowest_one, prefetch, shift_right, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.flow.grid import Grid, coordinates, hops_across, is_cell
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.numeric import hop_cost, route_formula
from tickwork.planning.planner import Planner
from tickwork.planning.routing.crowding import EVER, is_full
from tickwork.planning.routing.graph import HEADINGS, RouteGraph, Step
from tickwork.planning.routing.state import BLOCKED, BUCKETS, NO_ROUTE, Box, Chart, Router
from tickwork.planning.routing.ways import length_into, open_ways

ERA_SHIFT = 48
PAUSED = -2
FAR = 2**46
MOST_COST = FAR - 1
TICK = 256
"""Where hops have surcharges, costs are counted in such parts of a tick."""
CROWDED = 64
"""The length that is added to a step into a full cell."""
MOST_SHORT_CUTS = 256
"""With more paths off the grid than this, a guess would cost more than it saves."""


@kernel(inline=True)
def _gap(at: int, low: int, high: int, size: int, wraps: int) -> int:
    """From a coordinate to a span of them."""
    gap = max(low - at, at - high, 0)
    return min(gap, size - (high - low) - gap) if wraps else gap


@kernel(inline=True)
def _hops_to(grid: Grid, box: Box, x: int, y: int) -> int:
    columns = _gap(x, box.left, box.right, grid.width, grid.wraps)
    return hops_across(grid, columns, _gap(y, box.top, box.bottom, grid.height, grid.wraps))


@kernel
def guess(grid: Grid, router: Router, place: int) -> int:
    """A cost that no route from a place to the box is under, and that a hop lowers by at most its
    own length. So the first route that settles a place is a shortest one."""
    if router.box.most == 0 or not is_cell(grid, place):
        return router.box.most
    (x, y), box, back = coordinates(grid, place), router.box, router.back
    left = min(_hops_to(grid, box, x, y) * box.least, box.most)
    if back.bound == 0:
        return left
    columns = _gap(x, back.x, back.x, grid.width, grid.wraps)
    hops = hops_across(grid, columns, _gap(y, back.y, back.y, grid.height, grid.wraps))
    # The search back paid to enter this cell, which a route from it does not.
    rest = back.bound - hops * box.least - length_into(router.chart, place)
    return max(left, rest - back.savings[place])


@kernel
def aim_at_nothing(planner: Planner, least: int) -> None:
    router, box = planner.router, planner.router.box
    has_surcharges = router.avoids_crowds != 0 or route_formula(planner) != NO_FORMULA
    router.unit = TICK * planner.pace if has_surcharges else 1
    box.least, router.back.bound = least * router.unit, 0
    box.left, box.right, box.top, box.bottom, box.most = limits.PLACES, -1, limits.PLACES, -1, FAR


@kernel
def aim_at(grid: Grid, box: Box, place: int) -> None:
    """Stretch the box to hold a place."""
    if is_cell(grid, place):
        x, y = coordinates(grid, place)
        box.left, box.right = min(box.left, x), max(box.right, x)
        box.top, box.bottom = min(box.top, y), max(box.bottom, y)
    else:
        box.most = 0


@kernel
def allow_for_short_cuts(atlas: RouteGraph, router: Router) -> None:
    """A route that leaves the grid costs at least its last hop back, and the guess from there."""
    grid, box = atlas.grid, router.box
    if len(atlas.landings) + router.chart.paths.count > MOST_SHORT_CUTS or box.right < 0:
        box.most = 0
        return
    for landing in atlas.landings:
        box.most = min(box.most, landing.length * router.unit + guess(grid, router, landing.place))
    for path in live(router.chart.paths):
        if path.length != BLOCKED:
            box.most = min(box.most, path.length * router.unit + guess(grid, router, path.target))


@kernel
def begin_search(planner: Planner, origin: int) -> None:
    router = planner.router
    _forget_search(planner, origin)
    router.rank = guess(planner.library.atlas.grid, router, origin)
    reserve(router.entries, 1)
    _enqueue(router, origin, router.era << ERA_SHIFT, router.rank)


@kernel
def begin_search_from(planner: Planner, cells: Array[np.int32]) -> None:
    """From all of them at once, each at the cost of entering it."""
    router = planner.router
    _forget_search(planner, cells[0])
    router.rank = 0
    reserve(router.entries, len(cells))
    for at in range(len(cells)):
        cell = int(cells[at])
        cost, left = (
            length_into(router.chart, cell),
            guess(planner.library.atlas.grid, router, cell),
        )
        _enqueue(router, cell, (router.era << ERA_SHIFT) - 2 * cost, cost + left)


@kernel
def _forget_search(planner: Planner, origin: int) -> None:
    router = planner.router
    if router.era == 2 ** (63 - ERA_SHIFT) - 1:
        router.era = 0
        for at in range(len(router.labels)):
            router.labels[at] = 0
    router.era += 1
    router.origin, router.pruning = origin, False
    router.settled = router.top = NO_ROUTE
    router.heading = (planner.tie_break >> 1 & 0xFFFF) * HEADINGS >> 16
    router.entries.count = router.later.count = router.shut_gates.count = router.filled = 0


@kernel(inline=True)
def _slot(router: Router, place: int) -> int:
    """Counted from the origin, so that searches all over a regular map use the same few lines."""
    return (place - router.origin) & (len(router.labels) - 1)


@kernel(inline=True)
def is_pruned(router: Router, place: int) -> bool:
    return router.pruning != 0 and router.dead_ends[place] > 0


@kernel(inline=True)
def is_settled(router: Router, place: int) -> bool:
    """Of a place that has been reached."""
    return router.labels[_slot(router, place)] & 1 == 1


@kernel(inline=True)
def cost_of(router: Router, place: int) -> int:
    return ((router.era << ERA_SHIFT) + 1 - router.labels[_slot(router, place)]) >> 1


@kernel(inline=True)
def ticks_to(planner: Planner, place: int) -> int:
    cost = cost_of(planner.router, place)
    return planner.pace * cost if planner.router.unit == 1 else (cost + TICK - 1) // TICK


@kernel(inline=True)
def _enqueue(router: Router, place: int, label: int, rank: int) -> None:
    """There must be room for the entry."""
    index = router.entries.count
    router.entries.count += 1
    router.labels[_slot(router, place)] = label
    router.entries.cells[index].place, router.entries.cells[index].parent = place, router.settled
    # Behind this branch, the processor goes on to the next place before it has worked out the rank.
    if rank == router.rank:
        router.entries.cells[index].next, router.top = router.top, index
    elif rank - router.rank < BUCKETS:
        _stack(router, index, rank & (BUCKETS - 1))
    else:
        heap_push(router.later, rank, index)


@kernel(inline=True)
def _stack(router: Router, index: int, bucket: int) -> None:
    is_filled = router.filled >> bucket & 1 == 1
    router.entries.cells[index].next = choose(is_filled, router.buckets[bucket], NO_ROUTE)
    router.buckets[bucket] = index
    router.filled |= wrap(1 << bucket)


@kernel
def _advance_rank(router: Router) -> bool:
    """Go on to the least rank that has an entry, if any has."""
    bucket, later = router.rank & (BUCKETS - 1), router.later
    if router.filled:
        ahead = shift_right(router.filled, bucket) if bucket else router.filled
        router.rank += lowest_one(ahead) if ahead else BUCKETS - bucket + lowest_one(router.filled)
    if later.count and (router.filled == 0 or later.cells[0].rank <= router.rank):
        router.rank = later.cells[0].rank
        while later.count and later.cells[0].rank == router.rank:
            _stack(router, heap_pop(later)[1], router.rank & (BUCKETS - 1))
    bucket = router.rank & (BUCKETS - 1)
    if router.filled:
        router.top = router.buckets[bucket]
        router.filled ^= wrap(1 << bucket)
    return router.top != NO_ROUTE


@kernel(inline=True)
def _settle_next(router: Router) -> int:
    """Take the best entry of a place that is not yet settled, and return the place."""
    while router.top != NO_ROUTE or _advance_rank(router):
        index = router.top
        entry = router.entries.cells[index]
        router.top = entry.next
        if not is_settled(router, entry.place):
            router.labels[_slot(router, entry.place)] += 1
            router.settled = index
            return int(entry.place)
    router.settled = NO_ROUTE
    return NO_ROUTE


@kernel
def search(planner: Planner, most: int) -> int:
    """Settle places up to the next site, and return it. PAUSED if `most` of them held none."""
    router = planner.router
    place = router.entries.cells[router.settled].place if router.settled != NO_ROUTE else NO_ROUTE
    for _ in range(most):
        if place != NO_ROUTE:
            if router.unit == 1 and has_bit(router.chart.is_inland, place):
                _step_from(planner.library.atlas, router, place)
            else:
                _hop_from(planner, place)
        place = _settle_next(router)
        if place == NO_ROUTE or has_bit(router.is_site, place):
            return place
    return PAUSED


class _Spot(NamedTuple):
    """What the steps from one cell share."""

    cell: int
    x: int
    y: int
    label: int
    best: int
    """The best label that any of them can give."""


@kernel(inline=True)
def _step_from(atlas: RouteGraph, router: Router, cell: int) -> None:
    """Steps are tried in an order that goes by the heading, so each one's test is easy to guess."""
    grid, box, steps = atlas.grid, router.box, router.steps
    x, y = coordinates(grid, cell)
    heading = router.heading
    if box.most:
        across, down = (x < box.left) - (x > box.right), (y < box.top) - (y > box.bottom)
        heading = 2 * (3 * down + across + 4) + (heading & 1)
    # It is nearly always the same as before. Behind a branch, no step need wait to know that.
    if heading != router.turned_to:
        router.turned_to = heading
        copy_cells(router.steps, 0, atlas.steps[heading], 0, len(router.steps))
    reserve(router.entries, 8)
    # The lines of a wide map lie too far apart for the processor to see a search coming.
    for ahead in cell + 4 * grid.width, cell - 4 * grid.width:
        prefetch(router.labels, _slot(router, ahead))
        prefetch(router.chart.grounds, ahead)
    label = router.labels[_slot(router, cell)] - 1
    spot = _Spot(cell, x, y, label, label - 2 * router.chart.least)
    # Written out, each step has branches of its own, and those are guessed better than a loop's.
    _take_step(grid, router, spot, steps[0])
    _take_step(grid, router, spot, steps[1])
    _take_step(grid, router, spot, steps[2])
    _take_step(grid, router, spot, steps[3])
    if grid.diagonal:
        _take_step(grid, router, spot, steps[4])
        _take_step(grid, router, spot, steps[5])
        _take_step(grid, router, spot, steps[6])
        _take_step(grid, router, spot, steps[7])


@kernel(inline=True)
def _take_step(grid: Grid, router: Router, spot: _Spot, step: Step) -> None:
    chart, target, box = router.chart, spot.cell + step.offset, router.box
    known = router.labels[_slot(router, target)]
    if spot.best <= known:
        return
    length = length_into(chart, target)
    label = spot.label - 2 * length
    if length == BLOCKED or label <= known:
        return
    if is_pruned(router, target) or (grid.diagonal and _cuts_corner(chart, spot.cell, step)):
        return
    if grid.wraps | router.back.bound:
        left = guess(grid, router, target)
    else:
        columns = _gap(spot.x + step.dx, box.left, box.right, grid.width, False)
        lines = _gap(spot.y + step.dy, box.top, box.bottom, grid.height, False)
        left = min(hops_across(grid, columns, lines) * box.least, box.most)
    _enqueue(router, target, label, (((router.era << ERA_SHIFT) - label) >> 1) + left)


@kernel(inline=True)
def _cuts_corner(chart: Chart, cell: int, step: Step) -> bool:
    return (
        min(length_into(chart, cell + step.one), length_into(chart, cell + step.other)) == BLOCKED
    )


@kernel
def _hop_from(planner: Planner, place: int) -> None:
    """The mind's tie-break says which way comes first, and so which of two equals it takes."""
    router, ways = planner.router, open_ways(planner, place)
    here, cost = router.labels[_slot(router, place)] - 1, cost_of(router, place)
    first = router.heading * len(ways) // HEADINGS
    reserve(router.entries, len(ways))
    is_owed = router.unit > 1 and _pays_on_leaving(router, place)
    owed = _surcharge(planner, place) if is_owed else 0
    for turn in range(first, first + len(ways)):
        at = turn - len(ways) if turn >= len(ways) else turn
        way = ways[at if planner.tie_break & 1 else len(ways) - 1 - at]
        target, step = place + way.offset, min(way.length * router.unit + owed, MOST_COST - cost)
        if is_pruned(router, target):
            continue
        is_due = router.unit > 1 and not _pays_on_leaving(router, target)
        if is_due and here - 2 * step > router.labels[_slot(router, target)]:
            step = min(step + _surcharge(planner, target), MOST_COST - cost)
        if here - 2 * step > router.labels[_slot(router, target)]:
            left = guess(planner.library.atlas.grid, router, target)
            _enqueue(router, target, here - 2 * step, max(cost + step + left, router.rank))


@kernel(inline=True)
def _pays_on_leaving(router: Router, place: int) -> bool:
    """A route to a site costs the same if each place on the way is paid for as it is left. Then
    no surcharge is worked out for the many places that are queued and never settled."""
    return router.sites.count > 0 and place != router.origin and not has_bit(router.is_site, place)


@kernel
def _surcharge(planner: Planner, place: int) -> int:
    router, fuel = planner.router, planner.prover.fuel
    planner.prover.fuel = limits.GATE_FUEL
    surcharge = int(hop_cost(planner, place) * TICK + 0.5)
    planner.prover.fuel = fuel
    is_crowded = router.avoids_crowds != 0 and is_full(planner, place, EVER)
    return surcharge + is_crowded * CROWDED * router.unit
