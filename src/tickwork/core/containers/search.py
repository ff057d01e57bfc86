"""Binary search."""

from typing import Any

from tickwork.core.jit.intrinsics import choose, skip_if
from tickwork.core.kernel import kernel


@kernel(inline=True)
def lower_bound(values: Any, low: int, high: int, value: int) -> int:
    """The first index from `low` to `high` whose number is not below `value`.

    The numbers must ascend. They may be one field of some rows, such as `facts["key"]`. No branch
    depends on a comparison, since the processor would guess half of them wrong.
    The next probe is found from an address and not from `low`, which would take a multiplication.
    """
    span, rest = high - low, skip_if(True, values, low)
    while span > 1:
        half = span >> 1
        is_below = rest[half - 1] < value
        rest, low = skip_if(is_below, rest, half), choose(is_below, low + half, low)
        span -= half
    return low + (span == 1 and rest[0] < value)
