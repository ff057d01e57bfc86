"""Level 8: being stuck shows. It is no move of the arbiter, and the mind has no say in it."""

from tickwork.agents.border import Lane
from tickwork.agents.drives import fetch_body
from tickwork.core.kernel import kernel
from tickwork.core.terms import DENIED, FIRST_AGENT, PREDICATE_SHIFT, BuiltIn, with_argument
from tickwork.core.vector import append, live
from tickwork.minds.foresight import FAR, ahead
from tickwork.minds.head import Happening, Head, log, need_of, temperament_of, trait, urge_of
from tickwork.minds.insistence import insistence
from tickwork.minds.plans import is_busy
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, Trait
from tickwork.minds.visit import troubled_by


@kernel(short_loops=True)
def leak_all(lane: Lane) -> None:
    """Put in the outbox each change in the distress of one thread's restless minds."""
    head, minds, restless = lane.head, lane.border.minds, live(lane.head.restless)
    for at in range(len(restless)):
        fetch_body(lane.border, ahead(restless, at, FAR))
        head.slot = restless[at]
        mind = minds.rows[head.slot]
        symbol = _distress(head, mind, minds.tick)
        if symbol != mind.leak:
            _show(lane, mind, symbol)
        if mind.is_stalled and _may_change(head, mind, symbol):
            minds.wakes[head.slot] = min(minds.wakes[head.slot], minds.tick + 1)


@kernel
def _distress(head: Head, mind: Mind, tick: int) -> int:
    """The symbol that a mind shows, or NONE."""
    if temperament_of(head, mind).learns and is_busy(head):
        signal = head.traits.signals[head.minds.intents[head.slot].action]
        if signal != NONE:
            return signal
    if not mind.is_stalled or mind.masked or not temperament_of(head, mind).leaks:
        return NONE
    goal = troubled_by(head, mind, tick)
    if goal == NONE or insistence(head, mind, goal, tick) <= trait(head, mind, Trait.LEAKS_AT):
        return NONE
    return need_of(head, mind, goal).leak


@kernel(inline=True)
def _may_change(head: Head, mind: Mind, symbol: int) -> bool:
    """Before the mind's next visit. One goal's insistence only rises, but two may change places."""
    troubles = 0
    for goal in range(temperament_of(head, mind).needs):
        troubles += urge_of(head, goal).woke != 0
    return troubles > 1 or symbol != _distress(head, mind, head.minds.wakes[head.slot] - 1)


@kernel
def _show(lane: Lane, mind: Mind, symbol: int) -> None:
    layout, agent = lane.head.knowledge.layouts[BuiltIn.DISTRESSED], FIRST_AGENT + mind.id
    distressed = with_argument(layout, BuiltIn.DISTRESSED << PREDICATE_SHIFT, 0, agent)
    if mind.leak != NONE:
        append(lane.outbox, with_argument(layout, distressed, 1, mind.leak) | DENIED)
    if symbol != NONE:
        append(lane.outbox, with_argument(layout, distressed, 1, symbol))
        log(lane.head, mind.id, Happening.LEAK, symbol, 0, 0)
    mind.leak = symbol
