"""Why a projection's cheapest path fails in the real space, and so which variable it should see.

This is counterexample-guided refinement (Rovner, Sievers and Helmert, 2019).
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.planning.pddl.partitions import ARRIVED
from tickwork.planning.pddl.projections import Projection
from tickwork.planning.pddl.spaces import SearchSpace
from tickwork.planning.pddl.variables import ANY


@kernel
def blame(
    space: SearchSpace,
    projection: Projection,
    onward: Array[np.int32],
    values: Array[np.int32],
    faults: Array[np.int64],
) -> None:
    """Follow a projection's cheapest path from real values, and count what stands in its way.

    `onward` has the label that leaves each state, or ARRIVED.
    """
    while onward[_rank(projection, values)] != ARRIVED:
        action = _least_hindered(space, projection, onward[_rank(projection, values)], values)
        for variable in range(len(values)):
            faults[variable] += _hinders(space, variable, values[variable], action)
            if space.results[variable, action] != ANY:
                values[variable] = space.results[variable, action]


@kernel
def _rank(projection: Projection, values: Array[np.int32]) -> int:
    rank = 0
    for digit in projection.digits:
        rank += values[digit.variable] * digit.stride
    return rank


@kernel
def _least_hindered(
    space: SearchSpace, projection: Projection, label: int, values: Array[np.int32]
) -> int:
    """Of the cheapest actions that bear a label, the one that is nearest to being allowed."""
    best, least = label, 2**62
    for member in projection.members:
        if member.label == label:
            trouble = space.costs[member.action] * (len(values) + 1)
            for variable in range(len(values)):
                trouble += _hinders(space, variable, values[variable], member.action)
            if trouble < least:
                best, least = member.action, trouble
    return best


@kernel(inline=True)
def _hinders(space: SearchSpace, variable: int, value: int, action: int) -> bool:
    return not has_bit(space.allowed[space.fields[variable].first + value], action)
