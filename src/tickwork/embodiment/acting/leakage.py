"""Level 8: being stuck shows. It is no move of the arbiter, and the mind has no say in it."""

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    PREDICATE_SHIFT,
    BuiltIn,
    with_argument,
)
from tickwork.core.prefetch import ahead
from tickwork.embodiment.acting.drives import fetch_body
from tickwork.embodiment.state import Worker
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
from tickwork.minds.goals.insistence import insistence
from tickwork.minds.prefetch import FAR
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, Trait
from tickwork.minds.visit import troubled_by


@kernel(short_loops=True)
def leak_all(worker: Worker) -> None:
    """Put in the outbox each change in the distress of one thread's restless minds."""
    context, minds, restless = worker.context, worker.bodies.minds, live(worker.context.restless)
    for at in range(len(restless)):
        fetch_body(worker.bodies, ahead(restless, at, FAR))
        mind = attend(context, restless[at])
        symbol = _distress(context, mind, minds.tick)
        if symbol != mind.leak:
            _show(worker, mind, symbol)
        if mind.is_stalled and _may_change(context, mind, symbol):
            minds.wakes[context.slot] = min(minds.wakes[context.slot], minds.tick + 1)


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
def _may_change(context: MindContext, mind: Mind, symbol: int) -> bool:
    """Before the mind's next visit. One goal's insistence only rises, but two may change places."""
    troubles = 0
    for goal in range(temperament_of(context, mind).needs):
        troubles += need_state_of(context, goal).woke != 0
    return troubles > 1 or symbol != _distress(context, mind, context.minds.wakes[context.slot] - 1)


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
