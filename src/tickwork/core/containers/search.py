"""Binary search."""

from typing import Any

from tickwork.core.kernel import kernel


@kernel(inline=True)
def lower_bound(values: Any, low: int, high: int, value: int) -> int:
    """The first index from `low` to `high` whose number is not below `value`. They must ascend."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
