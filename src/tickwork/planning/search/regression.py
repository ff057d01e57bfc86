"""Regression: what must hold before an operator, for a goal to hold after it.

A state is an array of words. A goal is an array of `Bits` and an operator an array of `Operator`,
with a row for each word. A value never has a bit outside its mask.
"""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import I8, Array, Row


class Bits(Row):
    mask: I8
    value: I8


class Operator(Row):
    pre_mask: I8
    pre_value: I8
    effect_mask: I8
    effect_value: I8


@kernel(inline=True)
def regress(goal: Array[Bits], operator: Array[Operator], before: Array[Bits]) -> bool:
    """Write the goal as it stands `before` the operator. False is BOTTOM: no state would do."""
    for word in range(len(goal)):
        op, g = operator[word], goal[word]
        keep = g.mask & ~op.effect_mask
        fought = (g.value ^ op.pre_value) & keep & op.pre_mask
        undone = (g.value ^ op.effect_value) & g.mask & op.effect_mask
        if fought | undone:
            return False
        before[word].mask, before[word].value = keep | op.pre_mask, (g.value & keep) | op.pre_value
    return True


@kernel(inline=True)
def reached(goal: Array[Bits], state: Array[np.int64]) -> bool:
    unmet = 0
    for word in range(len(goal)):
        unmet |= (state[word] & goal[word].mask) ^ goal[word].value
    return unmet == 0
