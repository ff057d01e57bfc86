"""Which of several agents and places a mind believes to be the nearest."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, PLACE, SELF, BuiltIn
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Assertion, of_predicate
from tickwork.minds.beliefs.store import REFLEX_FUEL, is_asserted, where, whose
from tickwork.minds.context import MindContext
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE
from tickwork.planning.planner import begin_thought
from tickwork.planning.routing.crowding import is_taken
from tickwork.planning.routing.routes import NO_ROUTE, least_cost, next_as_near, route_cost
from tickwork.planning.routing.routes import nearest as nearest_site

CLOSE = 12
"""A site within so many hops is found soon enough by searching all round."""


@kernel
def nearest(context: MindContext, mind: Mind, rivals: Array[Ranked]) -> int:
    """The index of the nearest, each being an atom or NONE. Among equals, the lowest rank wins.

    Those whose place is unknown or out of reach are equally far.
    """
    clear(context.seen)
    best, context.planner.sites.count = NONE, 0
    for at in range(len(rivals)):
        best = _better(rivals, best, at)
        if rivals[at].item != NONE:
            _stake(context, rivals, rivals[at].item, at)
    _locate(context, rivals, context.knowledge.own)
    _locate(context, rivals, context.knowledge.common)
    found = _first_met(context, mind, rivals) if context.planner.sites.count else NONE
    return best if found == NONE else found


@kernel(inline=True)
def _better(rivals: Array[Ranked], best: int, at: int) -> int:
    return at if best < 0 or rivals[at].rank < rivals[best].rank else best


@kernel
def _stake(context: MindContext, rivals: Array[Ranked], atom: int, at: int) -> None:
    if PLACE <= atom < SELF:
        append(context.planner.sites, atom - PLACE)
    store(context.seen, atom, _better(rivals, lookup(context.seen, atom), at))


@kernel
def _locate(context: MindContext, rivals: Array[Ranked], layer: Array[Assertion]) -> None:
    """Let each agent stand for its place."""
    for assertion in of_predicate(layer, BuiltIn.AT_AGENT):
        literal = int(assertion.literal)
        at = lookup(context.seen, whose(context, literal))
        if at != MISSING and not literal & DENIED and is_asserted(context, literal):
            _stake(context, rivals, PLACE + where(context, literal), at)


@kernel
def _first_met(context: MindContext, mind: Mind, rivals: Array[Ranked]) -> int:
    planner, best = context.planner, NONE
    planner.pace, planner.tie_break, context.prover.fuel = 1, 0, REFLEX_FUEL
    begin_thought(planner)
    _drop_the_far(context, mind)
    place, _ = nearest_site(planner, mind.here, live(planner.sites))
    while place != NO_ROUTE:
        best = _better(rivals, best, lookup(context.seen, PLACE + place))
        place = next_as_near(planner)
    return best


@kernel
def _drop_the_far(context: MindContext, mind: Mind) -> None:
    """Keep the sites that could be as near as the one that looks nearest is.

    A search for sites on all sides has nothing to aim at, and spreads evenly over the map.
    """
    planner, sites = context.planner, context.planner.sites
    closest, least = NONE, 2**62
    for site in live(sites):
        bound = least_cost(planner, mind.here, site)
        closest, least = (as_int64(site), bound) if bound < least else (closest, least)
    is_worth_it = least > CLOSE and not is_taken(planner, closest)
    cost = route_cost(planner, mind.here, closest) if is_worth_it else NO_ROUTE
    if cost != NO_ROUTE:
        kept = 0
        for site in live(sites):
            sites.cells[kept] = site
            kept += least_cost(planner, mind.here, site) <= cost
        sites.count = kept
