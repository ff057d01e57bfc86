"""The numbers by which a mind chooses, worked out for an observer by the mind's own kernels."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import I8, Array, Row
from tickwork.minds.context import MindContext, attend, need_trait, trait
from tickwork.minds.goals.choice import bar_for, priority
from tickwork.minds.goals.insistence import drive, insistence, urgency
from tickwork.minds.traits import NONE, UNIT, NeedTrait


class Pressure(Row):
    drive: I8
    urgency: I8
    weight: I8
    insistence: I8
    """0 while the need is met."""
    priority: I8
    bar: I8
    """What it must exceed to replace the mind's goal, or 0 if there is none."""


@kernel
def appraise(
    context: MindContext, slot: int, traits: Array[np.int64], needs: Array[Pressure]
) -> None:
    mind, tick = attend(context, slot), context.minds.tick
    for which in range(len(traits)):
        traits[which] = trait(context, mind, which)
    for goal in range(len(needs)):
        need, is_open = needs[goal], context.minds.need_states[slot, goal].woke != 0
        need.drive = drive(context, mind, goal, tick)
        need.urgency = urgency(context, mind, goal, tick) if is_open else UNIT
        need.weight = need_trait(context, mind, goal, NeedTrait.WEIGHT)
        need.insistence = insistence(context, mind, goal, tick) if is_open else 0
        need.priority = priority(context, mind, goal) if is_open else 0
        need.bar = bar_for(context, mind, goal) if is_open and mind.goal != NONE else 0
