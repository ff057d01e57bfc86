"""`explore`: a mind that lacks a fact which it could sense goes to look for it.

The need stays shelved meanwhile, so whatever the mind finds takes it down in the usual way. Only
worlds with explorers compile this: `explore` is bound late.
"""

from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    INDEX,
    NO_FACT,
    Pattern,
    ground,
    subject_of,
)
from tickwork.logic.knowledge import FRESH
from tickwork.minds.acting.plans import drop_plan, is_busy
from tickwork.minds.acting.reactions import spoken
from tickwork.minds.acting.wayfinding import begin_reflex_search
from tickwork.minds.beliefs.conditions import unbound
from tickwork.minds.beliefs.glimpses import last_known, last_seen
from tickwork.minds.beliefs.store import REFLEX_FUEL
from tickwork.minds.beliefs.views import sense_for
from tickwork.minds.context import (
    EventKind,
    MindContext,
    log,
    need_state_of,
    temperament_of,
    trait,
)
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.goals.choice import bar_for, is_open_to_rivals, priority, with_hysteresis
from tickwork.minds.goals.insistence import insistence
from tickwork.minds.goals.keeping import undoes_kept_goal
from tickwork.minds.state import EXPLORING, Mind
from tickwork.minds.traits import NONE, Trait
from tickwork.planning.relevance import lacking
from tickwork.planning.routing.routes import NO_ROUTE, begin_sweep, next_place, walk


@kernel
def explore(context: MindContext, rival: int, second: int) -> int:
    """Go on looking, or begin to, for a shelved need that outweighs the goal to be pursued.

    Returns 1 if the mind is exploring, and else 0. The most insistent needs are tried first.
    """
    mind, tick = context.minds.rows[context.slot], context.minds.tick
    if is_busy(context):
        return 0
    needs, last, ceiling = temperament_of(context, mind).needs, NONE, 2**62
    while True:
        best, most = NONE, -1
        for goal in range(needs):
            if need_state_of(context, goal).woke and need_state_of(context, goal).shelved:
                pressing = insistence(context, mind, goal, tick)
                if most < pressing and (
                    pressing < ceiling or (pressing == ceiling and goal > last)
                ):
                    best, most = goal, pressing
        if best == NONE or not _outweighs(context, mind, best, rival):
            break
        if _look_for_what_lacks(context, mind, best):
            return 1
        last, ceiling = best, most
    if mind.activity == EXPLORING:
        drop_plan(context, mind)
    return 0


@kernel
def _outweighs(context: MindContext, mind: Mind, goal: int, rival: int) -> bool:
    pressing = insistence(context, mind, goal, context.minds.tick)
    if rival != NONE:
        held = with_hysteresis(context, mind, pressing) if mind.activity == EXPLORING else pressing
        return held > priority(context, mind, rival)
    if mind.goal != NONE:
        return is_open_to_rivals(context, mind) and pressing > bar_for(context, mind, goal)
    return True


@kernel
def _look_for_what_lacks(context: MindContext, mind: Mind, goal: int) -> bool:
    context.prover.fuel = REFLEX_FUEL
    lacking(context.planner, literals_of(context, mind, goal), context.patterns)
    # The means come first. Otherwise all who lack them would troop off to see if the goal is met.
    count = context.patterns.count
    for at in range(2 * count):
        pattern = context.patterns.cells[at % count]
        sense = _sense_of(context, mind, pattern)
        if sense == NONE or _is_part_of_goal(context, mind, goal, pattern) != (at >= count):
            continue
        if mind.activity == EXPLORING and _is_still_worth_it(context, mind, pattern, sense):
            return True
        if _find_route(context, mind, pattern, sense):
            steps = live(context.planner.steps)
            if undoes_kept_goal(context, mind, goal, steps[0]):
                return False
            drop_plan(context, mind)
            copy_cells(
                resize(context.minds.plans, context.slot, len(steps)), 0, steps, 0, len(steps)
            )
            mind.activity, mind.goal, mind.waiting = EXPLORING, NONE, 0
            mind.steps = mind.walk_end = len(steps)
            literal, gaps = spoken(context, pattern, unbound(context.bindings, ARITY))
            log(
                context,
                mind.id,
                EventKind.EXPLORE,
                literal,
                gaps,
                steps[len(steps) - 1].arguments[0],
            )
            return True
    return False


@kernel
def _is_part_of_goal(context: MindContext, mind: Mind, goal: int, pattern: Pattern) -> bool:
    lacked, is_part = (
        ground(context.knowledge.layouts, pattern, unbound(context.bindings, ARITY)),
        False,
    )
    for literal in literals_of(context, mind, goal):
        is_part |= lacked != NO_FACT and subject_of(int(literal)) == subject_of(lacked)
    return is_part


@kernel
def _sense_of(context: MindContext, mind: Mind, pattern: Pattern) -> int:
    """The sense with which to look for a pattern, or NONE if walking about would not help."""
    layout = context.knowledge.layouts[pattern.predicate]
    is_of_anyone = layout.first_agent >= 0 and pattern.arguments[layout.first_agent] < 0
    if layout.first_place < 0 and not is_of_anyone:
        return NONE
    return sense_for(context, pattern.predicate, mind.here)


@kernel
def _is_still_worth_it(context: MindContext, mind: Mind, pattern: Pattern, sense: int) -> bool:
    target = cells(context.minds.plans, context.slot)[mind.steps - 1].arguments[0] & INDEX
    lead = last_known(context, pattern)
    if lead != NONE:
        return bool(lead == target)
    # The nearest unseen place is often in view after one hop, and to turn then would be dithering.
    return 2 * mind.cursor < mind.steps or last_seen(context, pattern, target, sense) != FRESH


@kernel
def _find_route(context: MindContext, mind: Mind, pattern: Pattern, sense: int) -> bool:
    """Put in the planner a walk to the place that is most worth a look."""
    planner, first_place = context.planner, context.knowledge.layouts[pattern.predicate].first_place
    lately = context.minds.tick - trait(context, mind, Trait.RETRY)
    begin_reflex_search(context, mind)
    lead = last_known(context, pattern)
    if lead != NONE and lead != mind.here and walk(planner, mind.here, lead):
        return True
    best, oldest = NONE, max(lately, 1)
    if first_place >= 0 and pattern.arguments[first_place] >= 0:
        place = pattern.arguments[first_place] & INDEX
        best = place if last_seen(context, pattern, place, sense) < oldest else NONE
    else:
        begin_sweep(planner, mind.here)
        while oldest:
            place, _ = next_place(planner)
            if place == NO_ROUTE:
                break
            seen = last_seen(context, pattern, place, sense)
            if seen < oldest:
                best, oldest = place, seen
    return best != NONE and best != mind.here and walk(planner, mind.here, best)
