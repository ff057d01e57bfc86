"""Level 2: how much each goal presses."""

from tickwork.core.kernel import kernel
from tickwork.minds.context import (
    MindContext,
    evaluate_for_need,
    is_job,
    need_of,
    need_state_of,
    need_trait,
    temperament_of,
)
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, UNIT, NeedTrait, scaled

MOST_URGENT = 4


@kernel(inline=True)
def drive(context: MindContext, mind: Mind, goal: int, tick: int) -> int:
    if is_job(context, mind, goal):
        formula = need_of(context, mind, goal).drive
        return UNIT if formula == NONE else _believed_drive(context, goal, formula)
    need_state = need_state_of(context, goal)
    return min(
        need_state.level
        + need_trait(context, mind, goal, NeedTrait.RISES) * (tick - need_state.since),
        UNIT,
    )


@kernel
def _believed_drive(context: MindContext, goal: int, formula: int) -> int:
    return int(min(max(evaluate_for_need(context, goal, formula), 0.0), 1.0) * UNIT + 0.5)


@kernel(inline=True)
def urgency(context: MindContext, mind: Mind, goal: int, tick: int) -> int:
    deadline = need_trait(context, mind, goal, NeedTrait.DEADLINE)
    if deadline == 0:
        return UNIT
    waited = min(tick - need_state_of(context, goal).woke, deadline)
    return UNIT + (MOST_URGENT - 1) * UNIT * waited // deadline


@kernel
def insistence(context: MindContext, mind: Mind, goal: int, tick: int) -> int:
    pressure = scaled(drive(context, mind, goal, tick), urgency(context, mind, goal, tick))
    return scaled(pressure, need_trait(context, mind, goal, NeedTrait.WEIGHT))


@kernel
def top_goal(context: MindContext, mind: Mind, counts_shelved: bool, tick: int) -> int:
    """The most insistent open goal, with or without those that are shelved, or NONE."""
    top, most = NONE, -1
    for goal in range(temperament_of(context, mind).needs):
        need_state = need_state_of(context, goal)
        if need_state.woke and (counts_shelved or need_state.shelved == 0):
            pressing = insistence(context, mind, goal, tick)
            if pressing > most:
                top, most = goal, pressing
    return top
