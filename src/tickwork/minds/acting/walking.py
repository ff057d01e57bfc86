"""Keeping to a route: going round a wall that was not known of, or whoever stands in the way.

A **leg** is a run of hops in a plan. Only the leg in hand is looked after, since the steps before
a later one may be what opens it. Mending it is a reflex, and takes no thought.
"""

from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import as_int64, copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, INDEX, NO_FACT
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.grid import corners, displacement, is_cell
from tickwork.language.attributes import NO_PATH
from tickwork.logic.knowledge import FRESH
from tickwork.logic.values import is_attribute
from tickwork.minds.acting.plans import is_busy
from tickwork.minds.beliefs.paths import path_cell
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import REFLEX_FUEL, is_well_known, where
from tickwork.minds.context import EventKind, MindContext, log, temperament_of
from tickwork.minds.state import PURSUIT, Mind
from tickwork.minds.traits import BODY, NONE, Commitment
from tickwork.minds.values.store import believe_value
from tickwork.planning.planner import Planner, begin_thought
from tickwork.planning.routing.crowding import EVER, is_full
from tickwork.planning.routing.routes import walk
from tickwork.planning.routing.state import Bearing
from tickwork.planning.routing.ways import bearing_of, has_terrain, is_passable, toll, update_chart
from tickwork.planning.schemas import GO, Step

REJOIN = 12
"""How many hops ahead a way round somebody comes back to the route."""
FORESIGHT = 4
"""How many hops ahead a walker heeds those who stand still. Further off, they may yet move."""
SLACK = 8
"""A way round a wall that adds more hops than this and a quarter calls for a new plan."""


class Walking(Tables):
    context: MindContext
    paths: int
    """The predicate of `path-length`, or NONE."""


@kernel(inline=True)
def _target(hop: Step) -> int:
    return int(hop.arguments[0] & INDEX)


@kernel
def keep_to_route(walking: Walking, _: int, __: int) -> int:
    """Call it once a mind with a plan has taken in its percepts. Returns whether it has looked."""
    context, minds = walking.context, walking.context.minds
    mind, step = minds.rows[context.slot], minds.intents[context.slot]
    is_walking = _is_on_its_way(context, mind, step)
    if is_walking:
        if step.action == GO and not is_busy(context) and _target(step) != mind.here:
            _after_stumbling(walking, mind, _target(step))
        elif has_terrain(context.planner) and (step.action != GO or context.news.count):
            _look_ahead(context, mind, step)
    has_route = mind.activity == PURSUIT or mind.cursor < mind.walk_end
    if len(minds.is_stood_in) and has_route and not is_busy(context):
        _avoid_standing(context, mind)
    return as_int64(is_walking)


@kernel(inline=True)
def _is_on_its_way(context: MindContext, mind: Mind, step: Step) -> bool:
    """Whether its intent is a hop of its plan, or else a step that it has just finished."""
    if mind.cursor == 0:
        return False
    planned = cells(context.minds.plans, context.slot)[mind.cursor - 1]
    if step.action == GO:
        return planned.action == GO and _target(planned) == _target(step)
    return planned.action == step.action and not is_busy(context)


@kernel
def _look_ahead(context: MindContext, mind: Mind, step: Step) -> None:
    """At the whole of a new leg, and otherwise only if there is news of it."""
    origin = _target(step) if is_busy(context) else as_int64(mind.here)
    news = _news_of(context, mind, origin)
    if step.action == GO and news == NO_FACT:
        return
    shut = _first_shut(context.planner, origin, _leg_from(context, mind, mind.cursor))
    if shut != NONE:
        is_fact = news != NO_FACT and not is_attribute(context.knowledge, news)
        log(
            context,
            mind.id,
            EventKind.SURPRISE,
            news ^ DENIED if is_fact else position(context, shut),
            0,
            0,
        )
        context.surprised |= not _go_round(context, mind, mind.cursor, origin)
    elif bearing_of(context.planner, news) & Bearing.SLOWS:
        _go_round(context, mind, mind.cursor, origin)


@kernel
def _avoid_standing(context: MindContext, mind: Mind) -> None:
    """Go round whoever is seen to stand still on the next few cells, short of the leg's end."""
    leg = _leg_from(context, mind, mind.cursor)
    for at in range(min(FORESIGHT, len(leg) - 1)):
        cell = _target(leg[at])
        if context.minds.is_stood_in[cell] and is_full(context.planner, cell, FRESH):
            _go_round_crowd(context, mind, mind.cursor, cell)
            return


@kernel
def _after_stumbling(walking: Walking, mind: Mind, target: int) -> None:
    """If no way round is found, the hop that has failed brings its own surprise."""
    context, planner, first = walking.context, walking.context.planner, mind.cursor - 1
    is_crowded = is_full(planner, target, EVER)
    update_chart(planner)
    is_shut = not is_passable(planner, mind.here, target)
    is_explained = is_crowded or is_shut or len(toll(planner.library, mind.here, target)) > 0
    if walking.paths != NONE and not is_explained:
        cell, is_shut = path_cell(context, walking.paths, mind.here, target), True
        believe_value(context, cell, NO_PATH, context.traits.sense_names[BODY], context.minds.tick)
    if is_shut and _go_round(context, mind, first, mind.here):
        log(context, mind.id, EventKind.SURPRISE, position(context, target), 0, 0)
    elif is_crowded and not is_shut:
        _go_round_crowd(context, mind, first, target)


@kernel
def _leg_from(context: MindContext, mind: Mind, first: int) -> Array[Step]:
    plan, stop = cells(context.minds.plans, context.slot), first
    while stop < mind.steps and plan[stop].action == GO:
        stop += 1
    return window(plan, first, stop - first)


@kernel
def _news_of(context: MindContext, mind: Mind, origin: int) -> int:
    """Something just perceived that may have shut the leg or else slowed it, or NO_FACT."""
    slowing = NO_FACT
    for literal in live(context.news):
        bearing = bearing_of(context.planner, literal)
        may_shut = bearing & (Bearing.DENIAL_SHUTS if literal & DENIED else Bearing.FACT_SHUTS)
        if may_shut and bearing & Bearing.EVERYWHERE:
            return int(literal)
        may_slow = bearing & Bearing.SLOWS and not is_well_known(context, literal)
        if (may_shut or may_slow) and _passes(context, mind, origin, where(context, literal)):
            if may_shut:
                return int(literal)
            slowing = literal
    return slowing


@kernel
def _passes(context: MindContext, mind: Mind, origin: int, place: int) -> bool:
    """Whether the leg in hand enters a place, or cuts its corner.

    Where each hop goes to a neighbouring cell, one that is far from the place says that the next
    few are not near it either. So of a long leg, only a few hops are looked at.
    """
    atlas, plan = context.planner.library.atlas, cells(context.minds.plans, context.slot)
    is_regular = len(atlas.landings) == 0 and not context.planner.router.chart.has_paths
    at = as_int64(mind.cursor)
    while at < mind.steps and plan[at].action == GO:
        target, apart = _target(plan[at]), 1
        if is_regular and place >= 0 and is_cell(atlas.grid, max(place, target)):
            dx, dy = displacement(atlas.grid, target, place)
            apart = max(abs(dx), abs(dy))
        if apart <= 1:
            last = origin if at == mind.cursor else _target(plan[at - 1])
            if place == target or place in corners(atlas.grid, last, target):
                # It may have leapt past the leg's end.
                return at - mind.cursor < len(_leg_from(context, mind, mind.cursor))
        at += max(apart - 1, 1)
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
def _go_round(context: MindContext, mind: Mind, first: int, origin: int) -> bool:
    """Find the rest of the leg again. Returns whether there is a way that it is content with."""
    leg = _leg_from(context, mind, first)
    is_found = _find(context, mind, origin, _target(leg[len(leg) - 1]))
    is_far = context.planner.steps.count > len(leg) + len(leg) // 4 + SLACK
    is_bound = temperament_of(context, mind).commitment == Commitment.BLIND
    is_content = is_found and (is_bound or mind.activity != PURSUIT or not is_far)
    if is_content:
        _splice(context, mind, first, len(leg))
    return is_content


@kernel
def _go_round_crowd(context: MindContext, mind: Mind, first: int, full: int) -> None:
    router, leg = context.planner.router, _leg_from(context, mind, first)
    hops = min(REJOIN, len(leg))
    while hops < len(leg) and is_full(context.planner, _target(leg[hops - 1]), EVER):
        hops += 1
    router.avoids_crowds = True
    is_found = _find(context, mind, mind.here, _target(leg[hops - 1]))
    router.avoids_crowds = False
    for hop in live(context.planner.steps):
        is_found = is_found and _target(hop) != full
    if is_found:
        _splice(context, mind, first, hops)


@kernel
def _splice(context: MindContext, mind: Mind, first: int, hops: int) -> None:
    """Put `planner.steps` in place of some hops. A hop that has failed is then no surprise."""
    route, rest = live(context.planner.steps), mind.steps - first - hops
    gain = len(route) - hops
    plan = resize(context.minds.plans, context.slot, mind.steps + max(gain, 0))
    copy_cells(plan, first + len(route), plan, first + hops, rest)
    copy_cells(plan, first, route, 0, len(route))
    context.effects.count *= first == mind.cursor
    mind.steps, mind.cursor = mind.steps + gain, first
    mind.walk_end += gain * (mind.walk_end >= first + hops)
    resize(context.minds.plans, context.slot, mind.steps)
    for expectation in cells(context.minds.expectations, context.slot):
        if expectation.step >= first + hops:
            expectation.step += gain
        elif expectation.step >= first:
            # What the old hops relied on lapses with the first of the new.
            expectation.step = first
