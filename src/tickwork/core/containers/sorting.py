"""Sorting, for kernels."""

from typing import Any

from tickwork.core.containers.vector import Vector, reserve
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel


@kernel(inline=True)
def _end_of_run(values: Any, start: int, count: int) -> int:
    stop = min(start + 1, count)
    while stop < count and values[stop - 1] < values[stop]:
        stop += 1
    return stop


@kernel
def sort_distinct(vector: Vector[Any], spare: Vector[Any]) -> None:
    """Make it ascend, with each value once. It merges the runs that it finds, so few are quick."""
    spare.count = 0
    reserve(spare, vector.count)
    values, merged = vector.cells, spare.cells
    while _end_of_run(values, 0, vector.count) < vector.count:
        left = count = 0
        while left < vector.count:
            right = middle = _end_of_run(values, left, vector.count)
            stop = _end_of_run(values, middle, vector.count)
            while left < middle or right < stop:
                is_left = right == stop or (left < middle and values[left] <= values[right])
                merged[count] = values[left if is_left else right]
                left += is_left
                right += right < stop and values[right] == merged[count]
                count += 1
            left = stop
        copy_cells(values, 0, merged, 0, count)
        vector.count = count
