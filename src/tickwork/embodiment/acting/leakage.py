"""Level 8: being stuck shows. It is no move of the arbiter, and the mind has no say in it."""

from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64, prefetch
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    PREDICATE_SHIFT,
    BuiltIn,
    with_argument,
)
from tickwork.core.prefetch import ahead
from tickwork.embodiment.state import Worker
from tickwork.logic.values import has_evaluator
from tickwork.minds.acting.plans import is_busy
from tickwork.minds.context import (
    EventKind,
    MindContext,
    attend,
    learns,
    log,
    need_of,
    need_state_of,
    temperament_of,
    trait,
)
from tickwork.minds.goals.insistence import insistence, top_goal
from tickwork.minds.prefetch import FAR, fetch_need_states
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, Trait
from tickwork.minds.visit import troubled_by

_LONGEST_GUESS = 64


@kernel(short_loops=True)
def leak_all(worker: Worker) -> None:
    """Put in the outbox each change in the distress of one thread's restless minds."""
    context, minds, restless = worker.context, worker.bodies.minds, live(worker.context.restless)
    for at in range(len(restless)):
        prefetch(minds.rows, ahead(restless, at, 2 * FAR))
        prefetch(minds.wakes, ahead(restless, at, 2 * FAR))
        fetch_need_states(minds, ahead(restless, at, 2 * FAR))
        context.slot, mind = restless[at], minds.rows[restless[at]]
        if has_evaluator(context.knowledge):  # Only a formula makes insistence depend on beliefs.
            attend(context, context.slot)
        symbol = _distress(context, mind, minds.tick)
        if symbol != mind.leak:
            _show(worker, mind, symbol)
        if mind.is_stalled and minds.wakes[context.slot] > minds.tick + 1:
            minds.wakes[context.slot] = _steady_until(context, mind, minds.wakes[context.slot])


@kernel
def _distress(context: MindContext, mind: Mind, tick: int) -> int:
    """The symbol that a mind shows, or NONE."""
    if learns(context, mind) and is_busy(context):
        signal = context.traits.signals[context.minds.intents[context.slot].action]
        if signal != NONE:
            return signal
    if not mind.is_stalled or mind.masked or not temperament_of(context, mind).leaks:
        return NONE
    goal = troubled_by(context, mind, tick)
    if goal == NONE or insistence(context, mind, goal, tick) <= trait(
        context, mind, Trait.LEAKS_AT
    ):
        return NONE
    return need_of(context, mind, goal).leak


@kernel(inline=True)
def _steady_until(context: MindContext, mind: Mind, wakes: int) -> int:
    """A tick, no later than the mind's next visit, before which its distress cannot change.

    It changes when the goal that troubles it is overtaken, or passes `:leaks-at`. Insistence only
    rises, so whatever is below a level at the end of a stretch is below it throughout.
    """
    tick = context.minds.tick
    top = top_goal(context, mind, True, tick) if mind.goal == NONE else as_int64(mind.goal)
    if top == NONE or mind.masked or not temperament_of(context, mind).leaks:
        return wakes
    level, stretch = insistence(context, mind, top, tick), wakes - tick
    while stretch > 1 and _may_cross(context, mind, top, level, tick + stretch - 1):
        stretch = min((stretch + 1) // 2, _LONGEST_GUESS)
    return tick + stretch


@kernel
def _may_cross(context: MindContext, mind: Mind, top: int, level: int, last: int) -> bool:
    """A formula can also fall, so with those two goals may change places on any tick."""
    leaks_at = trait(context, mind, Trait.LEAKS_AT)
    if level <= leaks_at < insistence(context, mind, top, last):
        return True
    for goal in range(temperament_of(context, mind).needs):
        if goal != top and need_state_of(context, goal).woke:
            if has_evaluator(context.knowledge):
                return True
            # Of two that are level, the first is on top.
            if insistence(context, mind, goal, last) + (goal < top) > level:
                return True
    return False


@kernel
def _show(worker: Worker, mind: Mind, symbol: int) -> None:
    layout, agent = worker.context.knowledge.layouts[BuiltIn.DISTRESSED], FIRST_AGENT + mind.id
    distressed = with_argument(layout, BuiltIn.DISTRESSED << PREDICATE_SHIFT, 0, agent)
    if mind.leak != NONE:
        append(worker.outbox, with_argument(layout, distressed, 1, mind.leak) | DENIED)
    if symbol != NONE:
        append(worker.outbox, with_argument(layout, distressed, 1, symbol))
        log(worker.context, mind.id, EventKind.LEAK, symbol, 0, 0)
    mind.leak = symbol
