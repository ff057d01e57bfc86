"""Looking ahead in a loop, so that what a later turn needs can be loaded during this one."""

from typing import Any

from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array

_PAGE = 4096


@kernel(inline=True)
def ahead(values: Array[Any], at: int, distance: int) -> int:
    """The value `distance` turns on, or the last one when the loop is that near its end."""
    return int(values[min(at + distance, len(values) - 1)])


@kernel(inline=True)
def touch_pages(values: Array[Any], start: int, stop: int) -> None:
    """Have the processor find the pages of some cells, before a loop that visits them sparsely.

    Until it has found a page, even a prefetch holds up all that follows. In a loop as short as this
    it looks for many at once.
    """
    for at in range(start, stop, _PAGE // values.itemsize):
        prefetch(values, at)
