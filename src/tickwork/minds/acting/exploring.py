"""`explore`: a mind that lacks a fact which it could sense goes to look for it.

The need stays shelved meanwhile, so whatever the mind finds takes it down in the usual way. Only
worlds with explorers compile this: `take_bearings` and `explore` are bound late.
"""

from tickwork.core.containers.ragged import cells, insert, resize
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    INDEX,
    NO_FACT,
    SELF,
    Pattern,
    predicate_of,
    with_count,
)
from tickwork.logic.knowledge import FRESH
from tickwork.minds.acting.plans import drop_plan, is_busy
from tickwork.minds.acting.reactions import spoken
from tickwork.minds.acting.wayfinding import begin_reflex_search
from tickwork.minds.beliefs.conditions import shows, unbound
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import REFLEX_FUEL, where, whose
from tickwork.minds.beliefs.views import sense_for, sense_in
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
from tickwork.minds.state import EXPLORING, SENSE_BITS, Glimpse, Mind
from tickwork.minds.traits import NONE, Trait
from tickwork.planning.relevance import lacking
from tickwork.planning.routing.routes import NO_ROUTE, begin_sweep, next_place, walk

MOST_GLIMPSES = 2**14
"""Beyond this, an explorer forgets having seen the places that it has seen least lately."""


@kernel
def take_bearings(context: MindContext, first: int, second: int) -> int:
    """Record, from this tick's news, what has been seen and where facts were found to be gone.

    Returns how many glimpses the mind has.
    """
    mind = context.minds.rows[context.slot]
    for literal in live(context.news):
        place = where(context, literal)
        if literal == position(context, mind.here):
            _note_views(context, mind)
        elif literal & DENIED and place != NONE and place != mind.here:
            sense = sense_for(context, predicate_of(literal), place)
            if sense != NONE and whose(context, literal) != SELF:
                glimpse = _glimpse_of(context, place, sense)
                glimpse.lost, glimpse.lost_at = with_count(literal, 1), context.minds.tick
    return len(cells(context.minds.glimpses, context.slot))


@kernel
def _note_views(context: MindContext, mind: Mind) -> None:
    """Views and glimpses are in the same order, so the next view is mostly the next glimpse."""
    if len(cells(context.minds.glimpses, context.slot)) > MOST_GLIMPSES:
        _forget_older(context)
    glimpses, fresh, at = cells(context.minds.glimpses, context.slot), context.literals, 0
    fresh.count = 0
    for view in cells(context.minds.views, context.slot):
        place, sense = view >> SENSE_BITS, sense_in(view)
        if at >= len(glimpses) or glimpses[at].place != place or glimpses[at].sense != sense:
            at = _find(context, place, sense)
        if at >= 0:
            glimpses[at].seen = context.minds.tick
            glimpses[at].lost = NO_FACT if place == mind.here else glimpses[at].lost
            at += 1
        else:
            at = ~at
            if place != context.traits.nowhere:
                append(fresh, (at << 32) + view)
    # From the back, so that each old glimpse is moved once.
    stop = len(glimpses)
    glimpses = resize(context.minds.glimpses, context.slot, stop + fresh.count)
    for index in range(fresh.count - 1, -1, -1):
        start, view = fresh.cells[index] >> 32, fresh.cells[index] & 0xFFFFFFFF
        copy_cells(glimpses, start + index + 1, glimpses, start, stop - start)
        _begin_glimpse(context, glimpses[start + index], view >> SENSE_BITS, sense_in(view))
        stop = start


@kernel
def _forget_older(context: MindContext) -> None:
    """Drop what was last seen earlier than the average."""
    glimpses, total, kept = cells(context.minds.glimpses, context.slot), 0, 0
    for glimpse in glimpses:
        total += glimpse.seen
    for at in range(len(glimpses)):
        glimpses[kept] = glimpses[at]
        kept += glimpses[at].seen * len(glimpses) >= total
    resize(context.minds.glimpses, context.slot, kept)


@kernel(inline=True)
def _begin_glimpse(context: MindContext, glimpse: Glimpse, place: int, sense: int) -> None:
    glimpse.place, glimpse.sense, glimpse.seen = place, sense, context.minds.tick
    glimpse.lost, glimpse.lost_at = NO_FACT, 0


@kernel
def _find(context: MindContext, place: int, sense: int) -> int:
    """The position of a glimpse, or else `~` where it would go."""
    glimpses = cells(context.minds.glimpses, context.slot)
    at = lower_bound(glimpses["place"], 0, len(glimpses), place)
    while at < len(glimpses) and glimpses[at].place == place and glimpses[at].sense <= sense:
        if glimpses[at].sense == sense:
            return at
        at += 1
    return ~at


@kernel
def _glimpse_of(context: MindContext, place: int, sense: int) -> Glimpse:
    at = _find(context, place, sense)
    if at < 0:
        at = ~at
        _begin_glimpse(context, insert(context.minds.glimpses, context.slot, at)[at], place, sense)
    return cells(context.minds.glimpses, context.slot)[at]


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
    for at in range(context.patterns.count):
        pattern = context.patterns.cells[at]
        sense = _sense_of(context, mind, pattern)
        if sense == NONE:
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
    lead = _last_known(context, mind, pattern)
    if lead != NONE:
        return bool(lead == target)
    # The nearest unseen place is often in view after one hop, and to turn then would be dithering.
    return 2 * mind.cursor < mind.steps or _seen(context, pattern, target, sense) != FRESH


@kernel
def _seen(context: MindContext, pattern: Pattern, place: int, sense: int) -> int:
    """When a place was last in view: FRESH if it is now, and 0 if it never was."""
    if sense_for(context, pattern.predicate, place) != NONE:
        return FRESH
    at = _find(context, place, sense)
    return cells(context.minds.glimpses, context.slot)[at].seen + 0 if at >= 0 else 0


@kernel
def _last_known(context: MindContext, mind: Mind, pattern: Pattern) -> int:
    """Where someone was last known to be, unless the mind has stood there since. Or else NONE.

    Only agents move. Where a stock was seen to be gone, a closer look would show nothing more.
    """
    place, latest = NONE, 0
    if context.knowledge.layouts[pattern.predicate].first_agent < 0:
        return NONE
    for glimpse in cells(context.minds.glimpses, context.slot):
        if glimpse.lost_at > latest and glimpse.lost != NO_FACT:
            bindings = unbound(context.bindings, ARITY)
            if shows(context.knowledge.layouts, pattern, glimpse.lost, bindings):
                place, latest = glimpse.place, glimpse.lost_at
    return place


@kernel
def _find_route(context: MindContext, mind: Mind, pattern: Pattern, sense: int) -> bool:
    """Put in the planner a walk to the place that is most worth a look."""
    planner, first_place = context.planner, context.knowledge.layouts[pattern.predicate].first_place
    lately = context.minds.tick - trait(context, mind, Trait.RETRY)
    begin_reflex_search(context, mind)
    lead = _last_known(context, mind, pattern)
    if lead != NONE and lead != mind.here and walk(planner, mind.here, lead):
        _follow_only(context, lead)
        return True
    best, oldest = NONE, max(lately, 1)
    if first_place >= 0 and pattern.arguments[first_place] >= 0:
        place = pattern.arguments[first_place] & INDEX
        best = place if _seen(context, pattern, place, sense) < oldest else NONE
    else:
        begin_sweep(planner, mind.here)
        while oldest:
            place, _ = next_place(planner)
            if place == NO_ROUTE:
                break
            seen = _seen(context, pattern, place, sense)
            if seen < oldest:
                best, oldest = place, seen
    return best != NONE and best != mind.here and walk(planner, mind.here, best)


@kernel
def _follow_only(context: MindContext, lead: int) -> None:
    """An agent that crossed the view was lost at each place in turn. Only the last one counts."""
    glimpses, agent = cells(context.minds.glimpses, context.slot), NONE
    for glimpse in glimpses:
        if glimpse.place == lead and glimpse.lost != NO_FACT:
            agent = whose(context, glimpse.lost)
    for glimpse in glimpses:
        if glimpse.place != lead and glimpse.lost != NO_FACT:
            glimpse.lost = NO_FACT if whose(context, glimpse.lost) == agent else glimpse.lost
