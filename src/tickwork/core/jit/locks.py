"""A lock that kernels can take, for something small and seldom wanted that threads must share."""

import threading
from typing import Any

import numpy as np
from numba.core import types

from tickwork.core.jit.lowering import data_of
from tickwork.core.kernel import kernel, primitive
from tickwork.core.rows import Array

_INTERPRETED = threading.Lock()


def _emit_exchange(_: Any, cell: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("xchg", data_of(builder, args[0]), args[1], "acq_rel")

    return types.int64(cell, types.int64), emit


@primitive(_emit_exchange)
def _exchange(cell: Array[np.int64], value: int) -> int:
    with _INTERPRETED:
        old, cell[0] = cell[0], value
    return int(old)


@kernel(inline=True)
def acquire(lock: Array[np.int64]) -> None:
    """A lock is an array of one cell, which starts at 0."""
    while _exchange(lock, 1):
        pass


@kernel(inline=True)
def release(lock: Array[np.int64]) -> None:
    _exchange(lock, 0)
