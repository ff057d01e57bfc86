"""Looking ahead in a loop, so that what a later turn needs can be loaded during this one."""

from typing import Any

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array


@kernel(inline=True)
def ahead(values: Array[Any], at: int, distance: int) -> int:
    """The value `distance` turns on, or the last one when the loop is that near its end."""
    return int(values[min(at + distance, len(values) - 1)])
