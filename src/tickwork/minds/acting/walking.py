"""Keeping to a route: going round a wall that was not known of, or whoever stands in the way.

A **leg** is a run of hops in a plan. Only the leg in hand is looked after, since the steps before
a later one may be what opens it. Mending it is a reflex, and takes no thought.
"""

from tickwork.core.containers.hashmap import clear, lookup, store
from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, INDEX, NO_FACT, PREDICATE_SHIFT, SELF, predicate_of
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.grid import corners
from tickwork.logic.knowledge import between, is_held
from tickwork.minds.acting.plans import is_busy
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import REFLEX_FUEL, where, whose
from tickwork.minds.context import EventKind, MindContext, log, temperament_of
from tickwork.minds.state import PURSUIT, Mind
from tickwork.minds.traits import NONE, Commitment
from tickwork.planning.planner import Planner, begin_thought
from tickwork.planning.routing.routes import walk
from tickwork.planning.routing.state import Bearing
from tickwork.planning.routing.ways import has_terrain, is_passable, update_chart
from tickwork.planning.schemas import GO, Step

REJOIN = 12
"""How many hops ahead a way round somebody comes back to the route."""
SLACK = 8
"""A way round a wall that adds more hops than this and a quarter calls for a new plan."""


class Walking(Tables):
    context: MindContext
    capacity: int


@kernel(inline=True)
def _target(hop: Step) -> int:
    return int(hop.arguments[0] & INDEX)


@kernel
def keep_to_route(walking: Walking, _: int, __: int) -> int:
    """Call it once a mind with a plan has taken in its percepts. Returns the leg's first step."""
    context, minds = walking.context, walking.context.minds
    mind, step, plan = (
        minds.rows[context.slot],
        minds.intents[context.slot],
        cells(minds.plans, context.slot),
    )
    if mind.cursor == 0 or plan[mind.cursor - 1].action != step.action:
        return mind.cursor + 0
    has_finished = not is_busy(context)
    has_stumbled = has_finished and step.action == GO and _target(step) != mind.here
    if step.action == GO:
        if _target(plan[mind.cursor - 1]) != _target(step):
            return mind.cursor + 0
    elif not has_finished:
        return mind.cursor + 0
    first = mind.cursor - has_stumbled
    origin = _target(step) if is_busy(context) else mind.here + 0
    is_due = has_stumbled or step.action != GO
    if has_terrain(context.planner) and (is_due or context.news.count):
        leg = _leg_from(context, mind, first)
        news = NO_FACT if is_due else _news_of(context, origin, leg)
        shut = _first_shut(context.planner, origin, leg) if is_due or news != NO_FACT else NONE
        if shut != NONE:
            expected = position(context, shut) if news == NO_FACT else news ^ DENIED
            _go_round_wall(context, mind, first, origin, expected)
            return first
    if has_stumbled and walking.capacity:
        _go_round_crowd(walking, mind, first)
    return first


@kernel
def _leg_from(context: MindContext, mind: Mind, first: int) -> Array[Step]:
    plan, stop = cells(context.minds.plans, context.slot), first
    while stop < mind.steps and plan[stop].action == GO:
        stop += 1
    return window(plan, first, stop - first)


@kernel
def _news_of(context: MindContext, origin: int, leg: Array[Step]) -> int:
    """Something just perceived that may have shut the leg, or NO_FACT."""
    bearings = context.planner.router.chart.bearings
    for literal in live(context.news):
        bearing = bearings[predicate_of(literal)] if literal >= 0 else 0
        may_shut = bearing & (Bearing.DENIAL_SHUTS if literal & DENIED else Bearing.FACT_SHUTS)
        is_local = may_shut and not bearing & Bearing.EVERYWHERE
        if _passes(context, origin, leg, where(context, literal)) if is_local else may_shut:
            return int(literal)
    return NO_FACT


@kernel
def _passes(context: MindContext, origin: int, leg: Array[Step], place: int) -> bool:
    grid = context.planner.library.atlas.grid
    for hop in leg:
        apart = abs(_target(hop) - place)
        if apart == 0:
            return True
        if grid.diagonal and (grid.wraps or apart == 1 or apart == grid.width):
            one, other = corners(grid, origin, _target(hop))
            if place in (one, other):
                return True
        origin = _target(hop)
    return False


@kernel
def _first_shut(planner: Planner, origin: int, leg: Array[Step]) -> int:
    """The first place on a leg that the terrain is believed to keep the mind from, or NONE."""
    if len(leg):
        update_chart(planner)
    for hop in leg:
        if not is_passable(planner, origin, _target(hop)):
            return _target(hop)
        origin = _target(hop)
    return NONE


@kernel
def _find(context: MindContext, mind: Mind, origin: int, target: int) -> bool:
    """Put a route in `planner.steps`."""
    planner = context.planner
    planner.pace, planner.tie_break, context.prover.fuel = 1, blend(0, mind.id), REFLEX_FUEL
    begin_thought(planner)
    return origin != target and walk(planner, origin, target)


@kernel
def _go_round_wall(
    context: MindContext, mind: Mind, first: int, origin: int, expected: int
) -> None:
    leg = _leg_from(context, mind, first)
    is_found = _find(context, mind, origin, _target(leg[len(leg) - 1]))
    is_far = context.planner.steps.count > len(leg) + len(leg) // 4 + SLACK
    is_bound = temperament_of(context, mind).commitment == Commitment.BLIND
    if is_found and (is_bound or mind.activity != PURSUIT or not is_far):
        _splice(context, mind, first, len(leg))
    elif first < mind.cursor:
        # The hop that has failed brings its own surprise.
        return
    else:
        context.surprised = True
    log(context, mind.id, EventKind.SURPRISE, expected, 0, 0)


@kernel
def _go_round_crowd(walking: Walking, mind: Mind, first: int) -> None:
    context, router = walking.context, walking.context.planner.router
    _count_others(walking)
    leg, failed = _leg_from(context, mind, first), context.minds.intents[context.slot]
    hops = min(REJOIN, len(leg))
    while hops < len(leg) and lookup(router.crowds, _target(leg[hops - 1])) >= walking.capacity:
        hops += 1
    router.capacity = walking.capacity
    is_crowded = lookup(router.crowds, _target(failed)) >= walking.capacity
    is_found = is_crowded and _find(context, mind, mind.here, _target(leg[hops - 1]))
    router.capacity, steps = 0, live(context.planner.steps)
    if is_found and _target(steps[0]) != _target(failed):
        _splice(context, mind, first, hops)


@kernel
def _count_others(walking: Walking) -> None:
    context, crowds = walking.context, walking.context.planner.router.crowds
    clear(crowds)
    for said in between(context.knowledge.own, 0, 1 << PREDICATE_SHIFT):
        is_another = not said.literal & DENIED and whose(context, said.literal) != SELF
        if is_another and is_held(context.knowledge, said):
            place = where(context, said.literal)
            store(crowds, place, max(lookup(crowds, place), 0) + 1)


@kernel
def _splice(context: MindContext, mind: Mind, first: int, hops: int) -> None:
    """Put `planner.steps` in place of some hops. A hop that has failed is then no surprise."""
    route, rest = live(context.planner.steps), mind.steps - first - hops
    gain = len(route) - hops
    plan = resize(context.minds.plans, context.slot, mind.steps + max(gain, 0))
    copy_cells(plan, first + len(route), plan, first + hops, rest)
    copy_cells(plan, first, route, 0, len(route))
    mind.steps, mind.cursor, context.effects.count = mind.steps + gain, first, 0
    resize(context.minds.plans, context.slot, mind.steps)
    for expectation in cells(context.minds.expectations, context.slot):
        if expectation.step >= first + hops:
            expectation.step += gain
        elif expectation.step >= first:
            # What the old hops relied on lapses with the first of the new.
            expectation.step = first
