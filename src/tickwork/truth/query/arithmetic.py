"""Exact arithmetic on columns of fractions, so that 0.1 times 30 is 3 on every machine."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Ratio(NamedTuple):
    """Each part is an integer or a column of them. The bottom is 0 after a division by zero."""

    top: Any
    bottom: Any = 1


def _size(value: Any) -> int:
    """No less than the largest magnitude."""
    if not isinstance(value, np.ndarray):
        return abs(value)
    return 2**31 if value.itemsize <= 4 else max(int(value.max()), -int(value.min()))


def _widened(value: Any, size: int) -> Any:
    """Room for a result of this size: in machine words if it fits, or else in Python's integers."""
    if not isinstance(value, np.ndarray):
        return value
    return value.astype(np.int64 if size < 2**62 else object, copy=False)


def _is_one(value: Any) -> bool:
    return isinstance(value, int) and value == 1


def _times(one: Any, other: Any) -> Any:
    if _is_one(one) or _is_one(other):
        return other if _is_one(one) else one
    size = (_size(one) + 1) * (_size(other) + 1)
    return _widened(one, size) * _widened(other, size)


def _tops(one: Ratio, other: Ratio) -> tuple[Any, Any]:
    """The tops, over the product of the bottoms."""
    return _times(one.top, other.bottom), _times(other.top, one.bottom)


def _on_tops(combine: Callable[[Any, Any], Any]) -> Callable[[Ratio, Ratio], Ratio]:
    def operate(one: Ratio, other: Ratio) -> Ratio:
        left, right = _tops(one, other)
        size = _size(left) + _size(right)
        top = combine(_widened(left, size), _widened(right, size))
        return Ratio(top, _times(one.bottom, other.bottom))

    return operate


def _multiply(one: Ratio, other: Ratio) -> Ratio:
    return Ratio(_times(one.top, other.top), _times(one.bottom, other.bottom))


def _divide(one: Ratio, other: Ratio) -> Ratio:
    if isinstance(other.top, int) and other.top > 0 and _is_one(other.bottom):
        return Ratio(one.top, _times(one.bottom, other.top))
    sign = 1 - 2 * (other.top < 0)
    flipped = Ratio(_times(other.bottom, sign), abs(other.top) * (other.bottom != 0))
    return _multiply(one, flipped)


def _modulo(one: Ratio, other: Ratio) -> Ratio:
    top, bottom = _on_tops(lambda left, right: left % (right + (right == 0)))(one, other)
    return Ratio(top, bottom * (other.top != 0))


OPERATORS: dict[str, Callable[[Ratio, Ratio], Ratio]] = {
    "+": _on_tops(operator.add),
    "-": _on_tops(operator.sub),
    "*": _multiply,
    "/": _divide,
    "mod": _modulo,
    "min": _on_tops(lambda left, right: left + (right - left) * (right < left)),
    "max": _on_tops(lambda left, right: left + (right - left) * (right > left)),
}

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def floor(value: Ratio) -> Ratio:
    if _is_one(value.bottom):
        return value
    if isinstance(value.bottom, int) and 0 < value.bottom < 2**31:
        return Ratio(value.top // value.bottom)
    size = _size(value.top) + _size(value.bottom)
    top, bottom = _widened(value.top, size), _widened(value.bottom, size)
    return Ratio(top // (bottom + (bottom == 0)), 1 * (bottom != 0))


def compare(sign: str, one: Ratio, other: Ratio) -> Any:
    """Where the comparison holds. None does with a division by zero."""
    if _is_one(one.bottom) and _is_one(other.bottom):
        return COMPARISONS[sign](one.top, other.top)
    holds = COMPARISONS[sign](*_tops(one, other))
    for bottom in (one.bottom, other.bottom):
        if not _is_one(bottom):
            holds = holds & (bottom != 0)
    return holds


def clipped(value: Ratio, low: int, high: int) -> Any:
    """Rounded down and held within bounds. A division by zero gives 0."""
    top, bottom = floor(value)
    top = _times(top, bottom)
    if isinstance(top, np.ndarray):
        return np.minimum(np.maximum(top, low), high)
    return min(max(top, low), high)
