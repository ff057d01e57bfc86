"""Whole numbers from a caller, checked before a kernel may index with them."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from tickwork.core.errors import BadInput

INT32 = 2**31


def whole(value: Any, what: str, low: int = 0, high: int = INT32) -> int:
    """One integer in `range(low, high)`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise BadInput(f"{what} must be a whole number, not {value!r}") from None
    if not low <= number < high:
        raise BadInput(f"{what} must be from {low:,} to {high - 1:,}, not {number:,}")
    return number


def column(values: Any, what: str, low: int = 0, high: int = INT32) -> Any:
    """An integer, or any collection of them, as a flat int64 array in `range(low, high)`."""
    if isinstance(values, range):
        values = np.arange(values.start, values.stop, values.step)
    if not isinstance(values, np.ndarray):
        values = list(values) if _is_collection(values) else [values]
        if len(values) > 1 and isinstance(values[0], bool):
            raise BadInput(f"{what} must be whole numbers in one column, not bool")
        return np.array([whole(value, what, low, high) for value in values], np.int64)
    if values.size and (values.dtype.kind not in "iu" or values.ndim > 1):
        raise BadInput(f"{what} must be whole numbers in one column, not {values.dtype}")
    if values.size:
        whole(values.min(), what, low, high)
        whole(values.max(), what, low, high)
    return np.require(values.reshape(-1), np.int64, ["C", "W"])


def _is_collection(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes)


def distinct(values: Any) -> Any:
    """As `np.unique`, which hashes integers and so is far slower on large columns."""
    ascending = np.sort(values, axis=None)
    is_first = np.ones(len(ascending), bool)
    is_first[1:] = ascending[1:] != ascending[:-1]
    return ascending[is_first]


def aligned(*columns: Any) -> list[Any]:
    """Columns of one length. A column of one value becomes a view that repeats it."""
    lengths = {len(each) for each in columns} - {1}
    if len(lengths) > 1:
        raise BadInput(f"columns must be of one length, not {sorted(lengths)}")
    rows = lengths.pop() if lengths else 1
    return [each if len(each) == rows else np.broadcast_to(each, rows) for each in columns]
