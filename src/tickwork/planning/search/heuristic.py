"""An estimate that is cheap enough for a frame: the sum of the prices of the unmet literals.

Each operator's cost is spent only once, so the sum never overshoots. An operator that changes a
group, such as a hop, spends it on the distances within that group. Any other shares it among the
bits that it sets or, if there are none, among those that it clears.
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.jit.intrinsics import count_ones, lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.planning.search.astar import HOPELESS
from tickwork.planning.search.regression import Bits, Operator
from tickwork.planning.search.task import MutexGroup, Task, changed_by, members_in, operator_of

_PRICELESS = 2**50
_HIGHEST = 2**31 - 1


@kernel(inline=True)
def estimate(task: Task, goal: Array[Bits], start: Array[np.int64]) -> int:
    """HOPELESS if the goal has an unmet literal that nothing brings about."""
    total = 0
    for word in range(len(goal)):
        value = goal[word].value
        unmet = goal[word].mask & (value ^ start[word])
        while unmet:
            bit = lowest_one(unmet)
            unmet &= wrap(unmet - 1)
            total = min(total + task.prices[2 * (64 * word + bit) + (value >> bit & 1)], _PRICELESS)
    return HOPELESS if total == _PRICELESS else min(total, _HIGHEST)


@kernel(inline=True)
def price_literals(task: Task, start: Array[np.int64]) -> None:
    """Prices depend only on where the start is in each group, so the last ones mostly stand."""
    stale = 0
    for word in range(task.width):
        stale |= task.priced_from[word] ^ ~(start[word] & task.grouped[word])
        task.priced_from[word] = ~(start[word] & task.grouped[word])
    if stale:
        _reprice(task, start)


@kernel
def _reprice(task: Task, start: Array[np.int64]) -> None:
    for bit in range(len(task.groups)):
        task.prices[2 * bit] = _PRICELESS
        is_origin = has_bit(task.grouped, bit) and has_bit(start, bit)
        task.prices[2 * bit + 1] = 0 if is_origin else _PRICELESS
    lowered = True
    while lowered:
        lowered = False
        for index in range(len(task.costs)):
            lowered |= _lower_prices(task, operator_of(task, index), task.costs[index])


@kernel
def _lower_prices(task: Task, operator: Array[Operator], cost: int) -> bool:
    moves = sets = clears = 0
    for word in range(len(operator)):
        changed, value = changed_by(operator[word]), operator[word].effect_value
        moves += count_ones(changed & value & task.grouped[word])
        sets += count_ones(changed & value)
        clears += count_ones(changed & ~value)
    lowered = False
    for word in range(len(operator)):
        changed = changed_by(operator[word])
        while changed:
            bit = 64 * word + lowest_one(changed)
            changed &= wrap(changed - 1)
            value = operator[word].effect_value >> (bit & 63) & 1
            if value and has_bit(task.grouped, bit):
                price = _price_of_origin(task, operator, task.groups[bit]) + cost // moves
            elif value:
                price = 0 if moves else cost // sets
            else:
                price = 0 if sets else cost // clears
            lowered |= price < task.prices[2 * bit + value]
            task.prices[2 * bit + value] = min(price, task.prices[2 * bit + value])
    return lowered


@kernel
def _price_of_origin(task: Task, operator: Array[Operator], group: MutexGroup) -> int:
    """The distance of the bit of a group that an operator needs, if it needs one."""
    for word in range(len(operator)):
        origin = operator[word].pre_value & members_in(word, group)
        if origin:
            return task.prices[2 * (64 * word + lowest_one(origin)) + 1]
    return 0
