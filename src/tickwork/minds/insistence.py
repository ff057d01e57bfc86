"""Level 2: how much each goal presses, and when a rival may replace it."""

from tickwork.core.kernel import kernel
from tickwork.minds.head import Head, need_of, need_trait, temperament_of, trait, urge_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, UNIT, Commitment, NeedTrait, Trait, scaled

MOST_URGENT = 4


@kernel(inline=True)
def drive(head: Head, mind: Mind, goal: int, tick: int) -> int:
    if need_of(head, mind, goal).condition != NONE:
        return UNIT
    urge = urge_of(head, goal)
    return min(
        urge.level + need_trait(head, mind, goal, NeedTrait.RISES) * (tick - urge.since), UNIT
    )


@kernel(inline=True)
def urgency(head: Head, mind: Mind, goal: int, tick: int) -> int:
    deadline = need_trait(head, mind, goal, NeedTrait.DEADLINE)
    if deadline == 0:
        return UNIT
    waited = min(tick - urge_of(head, goal).woke, deadline)
    return UNIT + (MOST_URGENT - 1) * UNIT * waited // deadline


@kernel
def insistence(head: Head, mind: Mind, goal: int, tick: int) -> int:
    pressure = scaled(drive(head, mind, goal, tick), urgency(head, mind, goal, tick))
    return scaled(pressure, need_trait(head, mind, goal, NeedTrait.WEIGHT))


@kernel
def top_goal(head: Head, mind: Mind, counts_shelved: bool, tick: int) -> int:
    """The most insistent open goal, with or without those that are shelved, or NONE."""
    top, most = NONE, -1
    for goal in range(temperament_of(head, mind).needs):
        urge = urge_of(head, goal)
        if urge.woke and (counts_shelved or urge.shelved == 0):
            pressing = insistence(head, mind, goal, tick)
            if pressing > most:
                top, most = goal, pressing
    return top


@kernel(inline=True)
def should_switch(head: Head, mind: Mind, candidate: int) -> bool:
    """A goal that is met or impossible has been given up already, so it counts as none."""
    if mind.goal == NONE or mind.goal == candidate:
        return mind.goal != candidate
    if temperament_of(head, mind).commitment != Commitment.OPEN_MINDED:
        return False
    tick = head.minds.tick
    bar = scaled(
        insistence(head, mind, mind.goal, tick), UNIT + trait(head, mind, Trait.HYSTERESIS)
    )
    return insistence(head, mind, candidate, tick) > bar
