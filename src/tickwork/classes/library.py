"""The functions of Python, `math` and NumPy that a model's code may call.

Some are replaced whether or not the code is compiled, since their last bit depends on the machine
or on the order of additions. Others are replaced only in compiled code, which would otherwise skip
a check that Python makes. Numba has the rest.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tickwork.core import reals

_LIMIT = 2.0**63


def _finite(result: float) -> float:
    if math.isnan(result):
        raise ValueError("math domain error")
    if math.isinf(result):
        raise OverflowError("math range error")
    return result


def exp(x: float) -> float:
    return _finite(reals.exp(x * 1.0))


def log(x: float, base: float | None = None) -> float:
    if x <= 0:
        raise ValueError("math domain error")
    if base is None:
        return reals.log(x * 1.0)
    return _finite(reals.log(x * 1.0) / reals.log(base * 1.0))


def _log_to(x: float, base: float) -> float:
    """It is exact for a whole power of the base, as the C library's is."""
    result = log(x, base)
    nearest = math.floor(result + 0.5) * 1.0
    return nearest if reals.power(base, nearest) == x else result


def log2(x: float) -> float:
    return _log_to(x, 2.0)


def log10(x: float) -> float:
    return _log_to(x, 10.0)


def sin(x: float) -> float:
    return _finite(reals.sin(x * 1.0))


def cos(x: float) -> float:
    return _finite(reals.cos(x * 1.0))


def tan(x: float) -> float:
    return sin(x) / cos(x)


def atan2(y: float, x: float) -> float:
    return reals.atan2(y * 1.0, x * 1.0)


def atan(x: float) -> float:
    return atan2(x, 1.0)


def asin(x: float) -> float:
    return atan2(x, math.sqrt((1 - x) * (1 + x)))


def acos(x: float) -> float:
    return atan2(math.sqrt((1 - x) * (1 + x)), x)


def tanh(x: float) -> float:
    if abs(x) < 1e-3:
        return x * (1 - x * x * (1 / 3 - x * x * 2 / 15))
    small = reals.exp(-2.0 * abs(x))
    return math.copysign((1 - small) / (1 + small), x)


def hypot(x: float, y: float) -> float:
    return _finite(math.sqrt(1.0 * x * x + 1.0 * y * y))


def real_power(base: float, exponent: float) -> float:
    if exponent == 2:
        return _finite(1.0 * base * base)
    if base == 0 and exponent < 0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    return _finite(reals.power(base * 1.0, exponent * 1.0))


def whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("an int to a negative power is no int; make one of them a float")
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


def power(base: Any, exponent: Any) -> Any:
    """Compiled code makes the same choice by the types."""
    are_whole = isinstance(base, int | np.integer) and isinstance(exponent, int | np.integer)
    return whole_power(int(base), int(exponent)) if are_whole else real_power(base, exponent)


def total(values: Iterable[Any], start: Any = 0) -> Any:
    for value in values:
        start = start + value
    return start


def _array_total(values: Any) -> Any:
    return total(np.ravel(np.asarray(values)))


def _mean(values: Any) -> float:
    return _array_total(values) / np.asarray(values).size


def _variance(values: Any) -> float:
    gaps = np.asarray(values) - _mean(values)
    return _mean(gaps * gaps)


def _deviation(values: Any) -> float:
    return math.sqrt(_variance(values))


def _dot(one: Any, other: Any) -> Any:
    first, second = np.asarray(one), np.asarray(other)
    if first.ndim != 1 or second.ndim != 1 or len(first) != len(second):
        raise ValueError("np.dot needs two vectors of one length")
    return _array_total(first * second)


def _norm(values: Any) -> float:
    return math.sqrt(_array_total(np.asarray(values) * np.asarray(values)))


EVERYWHERE: dict[Any, Callable[..., Any]] = {
    **{getattr(math, each.__name__): each for each in (exp, log, log2, log10, sin, cos, tan, tanh)},
    **{getattr(math, each.__name__): each for each in (atan2, atan, asin, acos, hypot)},
    **{getattr(np, each.__name__): each for each in (exp, log, sin, cos, tan, tanh, hypot, atan2)},
    math.pow: real_power,
    pow: power,
    sum: total,
    np.sum: _array_total,
    np.mean: _mean,
    np.var: _variance,
    np.std: _deviation,
    np.dot: _dot,
    np.linalg.norm: _norm,
    np.empty: np.zeros,
}


def _sqrt(x: float) -> float:
    if x < 0:
        raise ValueError("math domain error")
    return reals.sqrt(x)


def fitting(x: float) -> float:
    """A real that is about to become an int."""
    if not -_LIMIT <= x < _LIMIT:
        raise OverflowError("this number does not fit in a 64-bit int")
    return x


def item_of(values: Any, at: int, length: int) -> Any:
    if len(values) != length:
        raise TypeError("this has another length than the field")
    return values[at]


def _round_to(x: float, digits: int) -> float:
    """Scaling rounds, which could make a tie of what is none. Dekker's product finds the error."""
    if not 0 <= digits <= 15:
        raise ValueError("round can keep from 0 to 15 digits")
    scale = 1.0 * whole_power(10, digits)
    if not abs(scaled := x * scale) < 2.0**52:
        return x
    (high, low), (scale_high, scale_low) = _halves(x), _halves(scale)
    error = high * scale_high - scaled + high * scale_low + low * scale_high + low * scale_low
    below = reals.floor(scaled)
    is_false_tie = scaled - below == 0.5 and error != 0
    return math.copysign((below + (error > 0) if is_false_tie else round(scaled)) / scale, x)


def _halves(x: float) -> tuple[float, float]:
    spread = x * (2.0**27 + 1)
    return spread - (spread - x), x - (spread - (spread - x))


def _abs(x: int) -> int:
    return -x if x < 0 else +x


def _isclose(a: float, b: float, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    is_near = abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return a == b or (is_near and math.isfinite(a - b))


def _any(values: Iterable[Any]) -> bool:
    for value in values:
        if value:
            return True
    return False


def _all(values: Iterable[Any]) -> bool:
    for value in values:
        if not value:
            return False
    return True


def _itself(value: Any) -> Any:
    return value


def _extreme(is_better: Callable[[Any, Any], bool]) -> tuple[Any, Any, Any]:
    """`min` or `max`: of two values, of a sequence, and of one that has a default."""

    def of_two(one: Any, other: Any) -> Any:
        return other if is_better(other, one) else one

    def of_many(values: Iterable[Any], key: Any = _itself) -> Any:
        rest = iter(values)
        for chosen in rest:
            record = key(chosen)
            for value in rest:
                if is_better(score := key(value), record):
                    chosen, record = value, score
            return chosen
        raise ValueError("the sequence is empty")

    def with_default(values: Any, default: Any, key: Any = _itself) -> Any:
        return of_many(values, key) if len(values) else default

    return of_two, of_many, with_default


def _sorted(values: Iterable[Any], key: Any = _itself, reverse: bool = False) -> list[Any]:
    """A merge sort of positions. It is stable in both directions, as Python's is."""
    items = [value for value in values]  # noqa: C416
    keys, count = [key(value) for value in items], len(items)
    order, merged, width = [at for at in range(count)], [0] * count, 1  # noqa: C416
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for at in range(start, end):
                takes_right = left == middle
                if left < middle and right < end:
                    first, second = keys[order[left]], keys[order[right]]
                    takes_right = first < second if reverse else second < first
                merged[at] = order[right if takes_right else left]
                left, right = left + (not takes_right), right + takes_right
        order, merged, width = merged, order, 2 * width
    return [items[at] for at in order]


EXTREMES = {min: _extreme(lambda a, b: a < b), max: _extreme(lambda a, b: a > b)}
WHEN_COMPILED: dict[Any, Callable[..., Any]] = {
    math.sqrt: _sqrt,
    math.isclose: _isclose,
    any: _any,
    all: _all,
    sorted: _sorted,
}
ROUND_TO, WHOLE_ABS = _round_to, _abs
TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)

_BUILT_IN = (
    abs,
    bool,
    enumerate,
    float,
    isinstance,
    iter,
    len,
    list,
    next,
    print,
    range,
    super,
    zip,
)
_OF_MATH = "copysign fabs isfinite isinf isnan degrees radians gcd"
_OF_NUMPY = (
    "zeros ones full array arange zeros_like copy sort argmax argmin max min minimum maximum abs "
    "sqrt floor ceil sign clip where cumsum bincount count_nonzero unique any all "
    "int64 float64 bool_"
)
AS_THEY_ARE = {
    *_BUILT_IN,
    *TO_WHOLE,
    *EXTREMES,
    *WHEN_COMPILED,
    *(getattr(math, name) for name in _OF_MATH.split()),
    *(getattr(np, name) for name in _OF_NUMPY.split()),
    divmod,
    dict,
}
"""There is no `set`, since its order in compiled code is not Python's."""

METHODS_OF_ARRAYS = "shape size ndim copy fill min max argmax argmin any all cumsum sort astype"
"""No others are sure to give the same result on every machine, compiled or not."""
