"""The numbers by which a mind chooses, worked out for an observer by the mind's own kernels."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import I8, Array, Row
from tickwork.minds.head import Head, attend, need_trait, trait
from tickwork.minds.insistence import drive, insistence, urgency
from tickwork.minds.traits import UNIT, NeedTrait


class Pressure(Row):
    drive: I8
    urgency: I8
    weight: I8
    insistence: I8
    """0 while the need is met."""


@kernel
def appraise(head: Head, slot: int, traits: Array[np.int64], needs: Array[Pressure]) -> None:
    mind, tick = attend(head, slot), head.minds.tick
    for which in range(len(traits)):
        traits[which] = trait(head, mind, which)
    for goal in range(len(needs)):
        need, is_open = needs[goal], head.minds.urges[slot, goal].woke != 0
        need.drive = drive(head, mind, goal, tick)
        need.urgency = urgency(head, mind, goal, tick) if is_open else UNIT
        need.weight = need_trait(head, mind, goal, NeedTrait.WEIGHT)
        need.insistence = insistence(head, mind, goal, tick) if is_open else 0
