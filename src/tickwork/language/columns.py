"""Arithmetic on whole columns of numbers.

Fractions are exact at any size, so 0.1 times 30 is 3 on every machine. Reals are doubles, in which
NaN stands for no value. One number may stand for a column that has it in every row.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.language.scalars import FIRST_REAL_FUNCTION, Function, operate_on_reals
from tickwork.language.sums import sum_by_group
from tickwork.language.tree import Fold


class Ratio(NamedTuple):
    """Each part is an integer or a column of them. The bottom is 0 where there is no value."""

    top: Any
    bottom: Any = 1


Column = Any
"""A `Ratio`, a float, or an array of float64."""


def constant(value: Fraction | float) -> Column:
    return Ratio(*value.as_integer_ratio()) if isinstance(value, Fraction) else value


def size_of(value: Any) -> int:
    """No less than the largest magnitude of some integers."""
    if not isinstance(value, np.ndarray):
        return abs(int(value))
    return 2**31 if value.itemsize <= 4 else max(int(value.max()), -int(value.min()))


def widened(value: Any, size: int) -> Any:
    """Room for a result of this size: in machine words if it fits, or else in Python's integers."""
    if not isinstance(value, np.ndarray):
        return value
    return value.astype(np.int64 if size < 2**62 else object, copy=False)


def is_one(value: Any) -> bool:
    return isinstance(value, int) and value == 1


def _times(one: Any, other: Any) -> Any:
    if is_one(one) or is_one(other):
        return other if is_one(one) else one
    size = (size_of(one) + 1) * (size_of(other) + 1)
    return widened(one, size) * widened(other, size)


def _tops(one: Ratio, other: Ratio) -> tuple[Any, Any]:
    """The tops, over the product of the bottoms."""
    return _times(one.top, other.bottom), _times(other.top, one.bottom)


def _on_tops(combine: Callable[[Any, Any], Any]) -> Callable[[Ratio, Ratio], Ratio]:
    def operate(one: Ratio, other: Ratio) -> Ratio:
        left, right = _tops(one, other)
        size = size_of(left) + size_of(right)
        top = combine(widened(left, size), widened(right, size))
        return Ratio(top, _times(one.bottom, other.bottom))

    return operate


def _multiply(one: Ratio, other: Ratio) -> Ratio:
    return Ratio(_times(one.top, other.top), _times(one.bottom, other.bottom))


def _absolute(one: Ratio, _: Ratio) -> Ratio:
    return Ratio(abs(widened(one.top, size_of(one.top))), one.bottom)


def _divide(one: Ratio, other: Ratio) -> Ratio:
    if isinstance(other.top, int) and other.top > 0 and is_one(other.bottom):
        return Ratio(one.top, _times(one.bottom, other.top))
    sign, size = 1 - 2 * (other.top < 0), _absolute(other, other).top
    return _multiply(one, Ratio(_times(other.bottom, sign), _times(size, 1 * (other.bottom != 0))))


def _modulo(one: Ratio, other: Ratio) -> Ratio:
    top, bottom = _on_tops(lambda left, right: left % _nonzero(right))(one, other)
    return Ratio(top, _times(bottom, 1 * (other.top != 0)))


def _nonzero(divisor: Any) -> Any:
    return divisor + (divisor == 0)


_ON_FRACTIONS: dict[int, Callable[[Ratio, Ratio], Ratio]] = {
    Function.ADD: _on_tops(operator.add),
    Function.SUBTRACT: _on_tops(operator.sub),
    Function.MULTIPLY: _multiply,
    Function.DIVIDE: _divide,
    Function.MODULO: _modulo,
    Function.MIN: _on_tops(lambda left, right: left + (right - left) * (right < left)),
    Function.MAX: _on_tops(lambda left, right: left + (right - left) * (right > left)),
    Function.ABS: _absolute,
}

_UFUNCS: dict[int, Any] = {
    Function.ADD: operator.add,
    Function.SUBTRACT: operator.sub,
    Function.MULTIPLY: operator.mul,
    Function.REAL: lambda one, _: one,
}
"""What NumPy does exactly as `operate_on_reals` would, only faster."""

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@kernel
def operate_on_each(
    function: int, ones: Array[np.float64], others: Array[np.float64], out: Array[np.float64]
) -> None:
    """An operand that is shorter than `out` has one real, which stands for all."""
    one, other = len(ones) == len(out), len(others) == len(out)
    for at in range(len(out)):
        out[at] = operate_on_reals(function, ones[at * one], others[at * other])


def operate(function: int, one: Column, other: Column) -> Column:
    """For a function of one operand, give that twice."""
    if function == Function.FLOOR:
        return floor(one)
    if isinstance(one, Ratio) and isinstance(other, Ratio) and function < FIRST_REAL_FUNCTION:
        return _ON_FRACTIONS[function](one, other)
    return _on_reals(function, as_real(one), as_real(other))


def _on_reals(function: int, one: Any, other: Any) -> Any:
    if function in _UFUNCS:
        with np.errstate(all="ignore"):
            return _UFUNCS[function](one, other)
    ones, others = np.atleast_1d(one, other)
    out = np.empty(max(len(ones), len(others)))
    operate_on_each(int(function), np.ascontiguousarray(ones), np.ascontiguousarray(others), out)
    return out if isinstance(one, np.ndarray) or isinstance(other, np.ndarray) else float(out[0])


def _quotient(top: int, bottom: int) -> float:
    if bottom and abs(top) >> 1023 < bottom:
        return top / bottom
    return math.nan if not bottom else math.inf if top > 0 else -math.inf


def as_real(value: Column) -> Any:
    if not isinstance(value, Ratio):
        return value
    top, bottom = value
    if not (isinstance(top, np.ndarray) or isinstance(bottom, np.ndarray)):
        return _quotient(int(top), int(bottom))
    if is_one(bottom) and top.dtype != object:
        return top.astype(np.float64)
    if max(size_of(top), size_of(bottom)) > 2**53:
        return np.frompyfunc(_quotient, 2, 1)(top, bottom).astype(np.float64)
    return np.asarray(top, np.float64) / np.where(
        bottom != 0, np.asarray(bottom, np.float64), np.nan
    )


def has_value(value: Column) -> Any:
    """Where it is a finite number."""
    return value.bottom != 0 if isinstance(value, Ratio) else np.isfinite(value)


def floor(value: Column) -> Ratio:
    """An infinite real gives no value."""
    if not isinstance(value, Ratio):
        return _floor_of_reals(value)
    if is_one(value.bottom):
        return value
    if isinstance(value.bottom, int) and 0 < value.bottom < 2**31:
        return Ratio(value.top // value.bottom)
    size = size_of(value.top) + size_of(value.bottom)
    top, bottom = widened(value.top, size), widened(value.bottom, size)
    return Ratio(top // _nonzero(bottom), 1 * (bottom != 0))


def _floor_of_reals(value: Any) -> Ratio:
    if not isinstance(value, np.ndarray):
        return Ratio(math.floor(value)) if math.isfinite(value) else Ratio(0, 0)
    if np.abs(value).max() < 2.0**62:
        return Ratio(np.floor(value).astype(np.int64))
    finite = np.isfinite(value)
    return Ratio(np.frompyfunc(math.floor, 1, 1)(np.where(finite, value, 0)), 1 * finite)


def compare(sign: str, one: Column, other: Column) -> Any:
    """Where the comparison holds. None does of a number that has no value."""
    if not (isinstance(one, Ratio) and isinstance(other, Ratio)):
        left, right = as_real(one), as_real(other)
        return (left < right) | (left > right) if sign == "!=" else COMPARISONS[sign](left, right)
    holds = COMPARISONS[sign](*_tops(one, other))
    bottoms = (bottom != 0 for bottom in (one.bottom, other.bottom) if not is_one(bottom))
    return functools.reduce(operator.and_, bottoms, holds)


def select(chosen: Any, one: Column, other: Column) -> Column:
    """The first where an array is true, and elsewhere the second."""
    if not isinstance(chosen, np.ndarray):
        return one if chosen else other
    if not (isinstance(one, Ratio) and isinstance(other, Ratio)):
        return np.where(chosen, as_real(one), as_real(other))
    return Ratio(*(_select_integers(chosen, *pair) for pair in zip(one, other, strict=True)))


def _select_integers(chosen: Any, one: Any, other: Any) -> Any:
    if isinstance(one, int) and isinstance(other, int) and one == other:
        return one
    dtype = np.int64 if max(size_of(one), size_of(other)) < 2**63 else object
    return np.where(chosen, np.asarray(one, dtype), np.asarray(other, dtype))


def clipped(value: Column, low: int, high: int) -> Any:
    """Rounded down and held within bounds. What has no value counts as 0."""
    top, bottom = floor(value)
    top = _times(top, bottom)
    if isinstance(top, np.ndarray):
        return np.minimum(np.maximum(top, low), high)
    return min(max(top, low), high)


def broadcast(numbers: Any, rows: int) -> Any:
    """An array of reals or of integers, even if one number stood for them all."""
    if isinstance(numbers, np.ndarray) and len(numbers) == rows:
        return numbers
    is_huge = isinstance(numbers, int) and abs(numbers) >= 2**63
    return np.full(rows, numbers, object if is_huge else None)


def _each_part(change: Callable[[Any], Any], value: Column) -> Column:
    """Change whatever in it is an array."""
    parts = value if isinstance(value, Ratio) else [value]
    changed = [change(part) if isinstance(part, np.ndarray) else part for part in parts]
    return Ratio(*changed) if isinstance(value, Ratio) else changed[0]


def only(value: Column) -> Column:
    """The number of a column that has one row."""
    return _each_part(lambda part: part.item(0), value)


def take(value: Column, rows: Any) -> Column:
    return _each_part(lambda part: part[rows], value)


def concatenate(values: Sequence[tuple[Column, int]]) -> Column:
    """Columns end to end. Each comes with its number of rows."""
    if len(values) == 1:
        return values[0][0]
    if not all(isinstance(value, Ratio) for value, _ in values):
        return np.concatenate([broadcast(as_real(value), rows) for value, rows in values])
    tops = np.concatenate([broadcast(value.top, rows) for value, rows in values])
    if all(is_one(value.bottom) for value, _ in values):
        return Ratio(tops)
    return Ratio(tops, np.concatenate([broadcast(value.bottom, rows) for value, rows in values]))


def fold(how: Fold, groups: Any, count: int, value: Column) -> Column:
    """The sum, mean, least or most of each group of rows, whatever their order.

    A group with no rows gives 0. One in which any row has no value has none.
    """
    if how == Fold.MEAN:
        sizes = Ratio(np.maximum(np.bincount(groups, minlength=count), 1))
        return operate(Function.DIVIDE, fold(Fold.SUM, groups, count, value), sizes)
    if not isinstance(value, Ratio):
        return _fold_numbers(how, groups, count, broadcast(value, len(groups)))
    top, bottom = value
    if isinstance(bottom, np.ndarray) or not bottom:
        bottom = broadcast(bottom, len(groups))
        common = math.lcm(*np.unique(bottom[bottom != 0]).tolist())
        top = _times(top, common // widened(_nonzero(bottom), common))
        bottom = _times(common, 1 * (np.bincount(groups[bottom == 0], minlength=count) == 0))
    tops = broadcast(top, len(groups))
    size = size_of(tops) * (len(groups) if how == Fold.SUM else 1)
    return Ratio(_fold_numbers(how, groups, count, widened(tops, size)), bottom)


def _fold_numbers(how: Fold, groups: Any, count: int, numbers: Any) -> Any:
    results = np.zeros(count, numbers.dtype)
    if how == Fold.SUM and numbers.dtype == np.float64:
        sum_by_group(groups.astype(np.int64), numbers, results, np.zeros((count, 2), np.int64))
        return results
    if how != Fold.SUM:
        results[groups] = numbers
    with np.errstate(invalid="ignore"):
        {Fold.SUM: np.add, Fold.LEAST: np.minimum, Fold.MOST: np.maximum}[how].at(
            results, groups, numbers
        )
    return results


KERNELS = (operate_on_each, sum_by_group)
