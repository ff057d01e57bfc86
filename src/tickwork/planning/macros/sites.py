"""Choosing where a macro's step is done: at the place that is cheapest, the walk included."""

from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, PLACE, argument_of
from tickwork.core.random import blend
from tickwork.logic.values import has_evaluator
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.macros.binding import (
    MOST_REFUSALS,
    UNFIT,
    bound_objects,
    needs_of,
    settle,
)
from tickwork.planning.macros.store import Macro
from tickwork.planning.outlines import outline_of
from tickwork.planning.partials import is_listable
from tickwork.planning.planner import Planner, holds_schema, layouts_of, spend
from tickwork.planning.queries import index_of, is_crowded, is_given, list_believed
from tickwork.planning.routing.open_ground import is_open_ground, walk_to_nearest
from tickwork.planning.routing.routes import (
    NO_ROUTE,
    begin_sweep,
    least_cost,
    nearest,
    next_nearest,
    next_place,
    retrace,
    route_cost,
)
from tickwork.planning.schemas import GO

NOWHERE = NO_ROUTE
MOST_BLIND_STOPS = 1024
"""How far a macro is carried in search of a place, when the places that might do are not listed."""
_GRAIN = 16
"""Bids are ranked in such parts of a tick."""
_LOT_BITS = 8


@kernel
def travel(planner: Planner, origin: int, target: int) -> int:
    """Add the shortest route to the plan. Returns the target, or NOWHERE."""
    if origin == target:
        return target
    planner.router.target[0] = target
    if holds_schema(planner, GO):
        return walk_to_nearest(planner, origin, planner.router.target)[0]
    return NOWHERE


@kernel
def choose_site(planner: Planner, macro: Macro, origin: int, slot: int) -> int:
    """Bind a variable to the best place that it can be, and travel there. Or else NOWHERE.

    Places are tried nearest first, until even the least surcharge would make one too dear.
    """
    recollection, can_travel = planner.recollection, holds_schema(planner, GO)
    recollection.least_forgone, recollection.refusals = UNLIMITED, 0
    is_listed = _list_sites(planner, macro, slot)
    chosen, best, least_price = NOWHERE, UNFIT, 0.0
    if has_evaluator(planner.prover.knowledge) and recollection.is_priced and is_listed:
        chosen, best, least_price = _shortlist(planner, macro, origin, slot)
    left, is_latest = planner.sites.count if is_listed else MOST_BLIND_STOPS, True
    if left:
        place, ticks = _first_site(planner, origin, is_listed)
        is_latest = False
        while (place == origin or (can_travel and place != NO_ROUTE)) and (
            ticks + least_price < best
        ):
            price = _bid(planner, macro, slot, place, ticks, best - ticks)
            if price < UNFIT:
                chosen, best, is_latest = place, ticks + price, price <= least_price
            left -= 1
            if is_latest or not left or _must_stop(planner):
                break
            place, ticks = _next_site(planner, is_listed)
    if chosen == NOWHERE or _must_stop(planner):
        return NOWHERE
    recollection.bound[0] = recollection.chosen[0]
    recollection.forgone += max(int(best) - recollection.least_forgone, 0)
    if not is_latest or is_open_ground(planner):
        return travel(planner, origin, chosen)
    retrace(planner)
    return chosen


@kernel(inline=True)
def _first_site(planner: Planner, origin: int, is_listed: bool) -> tuple[int, int]:
    """The nearest of `planner.sites`, or else of all places, and how far it is."""
    if not is_listed:
        begin_sweep(planner, origin)
    elif is_open_ground(planner):
        planner.recollection.bids.count = 0
        for site in live(planner.sites):
            _queue(planner, site, float(least_cost(planner, origin, site)))
    else:
        return nearest(planner, origin, live(planner.sites))
    return _next_site(planner, is_listed)


@kernel
def _next_site(planner: Planner, is_listed: bool) -> tuple[int, int]:
    if not is_listed:
        return next_place(planner)
    if not is_open_ground(planner):
        return next_nearest(planner)
    spend(planner, 1)
    rank, site = heap_pop(planner.recollection.bids)
    return site, (rank >> _LOT_BITS) // _GRAIN


@kernel(inline=True)
def _must_stop(planner: Planner) -> bool:
    return planner.out_of_fuel != 0 or planner.recollection.refusals >= MOST_REFUSALS


@kernel(inline=True)
def _bid(planner: Planner, macro: Macro, slot: int, place: int, ticks: int, limit: float) -> float:
    """`settle` for a place so far off. It notes one that further steps might have made suit."""
    recollection = planner.recollection
    recollection.is_hindered = False
    if not recollection.has_weighed_a_site:
        # Sites are weighed nearest first, so the plan must walk at least as far as the first.
        recollection.least_walk = max(recollection.least_walk, ticks)
        recollection.has_weighed_a_site = True
    price = settle(planner, macro, slot, PLACE + place, limit)
    if recollection.is_hindered:
        recollection.least_forgone = min(recollection.least_forgone, ticks)
    return price


@kernel
def _list_sites(planner: Planner, macro: Macro, slot: int) -> bool:
    """Put in `planner.sites` the places that meet the first need which mentions a variable."""
    layouts, objects = layouts_of(planner), bound_objects(planner)
    planner.sites.count = 0
    for pattern in needs_of(planner, macro):
        position = index_of(pattern.arguments, ~slot)
        if position >= 0 and not pattern.negated:
            literal, blank = outline_of(layouts, pattern, objects)
            if is_listable(planner, literal) and not is_crowded(planner, literal, blank):
                if not is_given(planner, literal, blank):
                    planner.recollection.least_forgone = 0
                for said in list_believed(planner, pattern, objects):
                    place = argument_of(layouts[pattern.predicate], said, position) & INDEX
                    append(planner.sites, place)
                return True
    return False


@kernel
def _shortlist(planner: Planner, macro: Macro, origin: int, slot: int) -> tuple[int, float, float]:
    """Route to the likeliest site, and keep in `planner.sites` only those that could beat it.

    A site waits on a heap under a bound on the walk. If that brings it to the top, it is priced
    and waits again. So far sites are never priced, and mostly one route is looked for.

    Returns that site or NOWHERE, its cost, and the least price among those that are kept.
    """
    bids, chosen, best, least_price = planner.recollection.bids, NOWHERE, UNFIT, UNFIT
    bids.count, has_routed = 0, False
    for site in live(planner.sites):
        _queue(planner, 2 * site, float(least_cost(planner, origin, site)))
    planner.sites.count = 0
    while bids.count and not _must_stop(planner):
        rank, item = heap_pop(bids)
        site, bound = item >> 1, (rank >> _LOT_BITS) / _GRAIN
        if bound + 1 / _GRAIN > best:
            break
        least_walk = least_cost(planner, origin, site)
        if not item & 1:
            price = _bid(planner, macro, slot, site, least_walk, 0.0)
            if price < UNFIT:
                _queue(planner, item + 1, least_walk + price)
        elif has_routed:
            append(planner.sites, site)
            least_price = min(least_price, bound - least_walk)
        else:
            price = _bid(planner, macro, slot, site, least_walk, UNFIT)
            has_routed = price < UNFIT
            can_reach = has_routed and (site == origin or holds_schema(planner, GO))
            ticks = route_cost(planner, origin, site) if can_reach else NO_ROUTE
            if ticks != NO_ROUTE:
                chosen, best = site, ticks + price
    return chosen, best, least_price


@kernel(inline=True)
def _queue(planner: Planner, item: int, cost: float) -> None:
    lot = blend(planner.tie_break, item) & (1 << _LOT_BITS) - 1
    heap_push(planner.recollection.bids, int(cost * _GRAIN) << _LOT_BITS | lot, item)
