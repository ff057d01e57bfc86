"""Walks between the sites of a slow thought, and the moves that they are part of.

A route is looked for only when a plan is about to take it. Until then a lower bound stands in.
"""

from tickwork.core.containers.hashmap import MISSING, lookup, store
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.core.random import blend
from tickwork.core.reals import bits_of
from tickwork.planning.fol.simulate import is_news, move_to, perform
from tickwork.planning.fol.state import HOPELESS, NONE, TRAVEL, Leg, Option, Want
from tickwork.planning.fol.wants import services_of
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.numeric import route_formula, step_cost
from tickwork.planning.planner import Planner, holds_schema, spend
from tickwork.planning.queries import believes
from tickwork.planning.routing.open_ground import is_open_ground, walk_to_nearest
from tickwork.planning.routing.routes import NO_ROUTE, least_cost
from tickwork.planning.routing.ways import has_gates, has_obstacles, toll
from tickwork.planning.schemas import GO, Step, blank_step

HOPS_PER_FUEL = 8
PATIENCE_PER_HOP = 8
"""A long route costs little fuel, but real time. So few are looked for just to improve a plan."""


@kernel
def values_key(planner: Planner) -> int:
    key = 0
    for supposed in live(planner.prover.knowledge.supposed):
        key = wrap(key + blend(supposed.cell, bits_of(supposed.value)))
    return key


@kernel
def map_key(planner: Planner) -> int:
    """A hash of where the mind imagines that it is, and of all that could alter its routes."""
    key = planner.here
    if has_obstacles(planner) or route_formula(planner) != NO_FORMULA:
        key = wrap(key + values_key(planner))
        for supposed in live(planner.imagination.suppositions):
            key = wrap(key + blend(supposed.literal, 1)) if is_news(planner, supposed) else key
    return blend(key, planner.here)


@kernel(inline=True)
def find_leg(planner: Planner, key: int, site: int) -> int:
    return lookup(planner.chain.leg_index, blend(key, site))


@kernel
def guess_walk(planner: Planner, key: int, option: Option) -> float:
    """The cost of walking to an option's site, or a lower bound on it."""
    if option.site == NONE or option.site == planner.here:
        return 0.0
    if option.is_cut_off:
        return HOPELESS
    leg = find_leg(planner, key, option.site)
    if leg != MISSING:
        return planner.chain.legs.cells[leg].cost
    return float(least_cost(planner, planner.here, option.site))


@kernel
def is_measured(planner: Planner, key: int, site: int) -> bool:
    """Whether `guess_walk` is exact, as on open ground it always is."""
    if site in (NONE, planner.here) or (is_open_ground(planner) and holds_schema(planner, GO)):
        return True
    return _is_traced(planner, key, site)


@kernel(inline=True)
def _is_traced(planner: Planner, key: int, site: int) -> bool:
    leg = find_leg(planner, key, site)
    return leg != MISSING and planner.chain.legs.cells[leg].is_exact


@kernel
def _leg_to(planner: Planner, key: int, site: int) -> Leg:
    chain, index = planner.chain, find_leg(planner, key, site)
    if index == MISSING:
        index = chain.legs.count
        store(chain.leg_index, blend(key, site), index)
        leg = push(chain.legs)
        leg.cost, leg.is_exact = least_cost(planner, planner.here, site), False
    return chain.legs.cells[index]


@kernel
def measure_nearest(planner: Planner, key: int, want: Want) -> None:
    """Find the nearest site of a want's services. That one search bounds the rest."""
    agenda = planner.chain.agenda
    planner.sites.count = 0
    for service in services_of(agenda, want):
        site = agenda.options.cells[service.option].site
        if not is_measured(planner, key, site):
            append(planner.sites, site)
    _measure_sites(planner, key)


@kernel
def measure(planner: Planner, key: int, site: int) -> None:
    """Find the route to a site that is not where the mind stands."""
    if not _is_traced(planner, key, site):
        planner.sites.count = 0
        append(planner.sites, site)
        _measure_sites(planner, key)


@kernel
def _measure_sites(planner: Planner, key: int) -> None:
    chain, place, ticks = planner.chain, NO_ROUTE, 0
    planner.steps.count = 0
    if holds_schema(planner, GO):
        place, ticks = walk_to_nearest(planner, planner.here, live(planner.sites))
    for site in live(planner.sites):
        leg = _leg_to(planner, key, site)
        leg.cost = HOPELESS if place == NO_ROUTE else max(leg.cost, ticks)
        leg.is_exact = place == NO_ROUTE
    if place != NO_ROUTE:
        leg = _leg_to(planner, key, place)
        leg.cost, leg.is_exact, leg.first_hop = ticks, True, chain.hops.count
        for hop in live(planner.steps):
            append(chain.hops, hop.arguments[0] & INDEX)
        leg.last_hop = chain.hops.count
        spend(planner, planner.steps.count // HOPS_PER_FUEL)
        chain.deadline -= planner.steps.count * PATIENCE_PER_HOP


@kernel
def _add_move(planner: Planner, leg: int, cost: float) -> None:
    """Extend the plan so far by a move. The caller adds its step."""
    chain = planner.chain
    move = push(chain.moves)
    move.cost, move.parent, move.leg = chain.moves.cells[chain.move].cost + cost, chain.move, leg
    chain.move = chain.moves.count - 1


@kernel
def make_move(planner: Planner, step: Step) -> None:
    """Extend the plan so far by a step that has been unfolded, and imagine its effects."""
    _add_move(planner, NONE, step_cost(planner, step))
    append(planner.chain.steps, step)
    perform(planner, step)


@kernel
def go_to(planner: Planner, site: int) -> bool:
    """Imagine walking to a place, as a move of the plan so far. Returns whether the mind can."""
    if site in (NONE, planner.here):
        return True
    chain, key = planner.chain, map_key(planner)
    measure(planner, key, site)
    index = find_leg(planner, key, site)
    leg = chain.legs.cells[index]
    if leg.cost >= HOPELESS or not _stays_open(planner, leg):
        leg.cost = HOPELESS
        return False
    move_to(planner, site)
    _add_move(planner, index, leg.cost)
    blank_step(chain.steps, TRAVEL, 0)
    return True


@kernel
def _stays_open(planner: Planner, leg: Leg) -> bool:
    """A route is found by the gates as they are at its start, which walking it may change."""
    if not has_gates(planner.library) or not planner.chain.agenda.has_live_gates:
        return True
    origin, is_open = planner.here, True
    for hop in window(planner.chain.hops.cells, leg.first_hop, leg.last_hop - leg.first_hop):
        for literal in toll(planner.library, planner.here, hop):
            is_open = is_open and believes(planner, literal)
        move_to(planner, hop)
    move_to(planner, origin)
    return is_open


@kernel
def write_plan(planner: Planner, last: int) -> None:
    """Make `planner.steps` and `planner.cost` those of the plan that ends in a move."""
    chain, steps = planner.chain, planner.steps
    steps.count, planner.cost = 0, int(min(chain.moves.cells[last].cost + 0.5, 2.0**30))
    while last > 0:
        move = chain.moves.cells[last]
        if move.leg == NONE:
            append(steps, chain.steps.cells[last])
        else:
            leg = chain.legs.cells[move.leg]
            for at in range(leg.last_hop - 1, leg.first_hop - 1, -1):
                blank_step(steps, GO, 0).arguments[0] = PLACE + chain.hops.cells[at]
        last = move.parent
    for at in range(steps.count >> 1):
        planner.popped[0] = steps.cells[at]
        steps.cells[at] = steps.cells[steps.count - 1 - at]
        steps.cells[steps.count - 1 - at] = planner.popped[0]
