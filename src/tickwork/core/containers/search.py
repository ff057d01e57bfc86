"""Binary search."""

from typing import Any

from tickwork.core.jit.intrinsics import choose
from tickwork.core.kernel import kernel


@kernel(inline=True)
def lower_bound(values: Any, low: int, high: int, value: int) -> int:
    """The first index from `low` to `high` whose number is not below `value`.

    The numbers must ascend. They may be one field of some rows, such as `facts["key"]`. No branch
    depends on a comparison, since the processor would guess half of them wrong.
    """
    span = high - low
    while span > 1:
        half = span >> 1
        low = choose(values[low + half - 1] < value, low + half, low)
        span -= half
    return low + (span == 1 and values[low] < value)
