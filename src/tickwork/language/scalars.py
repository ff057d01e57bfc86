"""Arithmetic on one number at a time, for kernels.

A `Scalar` is a fraction, a real, or no value at all. Arithmetic that touches no real stays exact
for as long as its fractions fit in 64 bits, and goes on in reals after that.
"""

import math
from typing import NamedTuple

from tickwork.core import reals
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import Code, kernel
from tickwork.core.reals import bits_of, real_of

REAL = -1
"""The `bottom` of a real, whose `top` is its bits."""
_ROOM = 2.0**63 - 2.0**14
"""What an int64 holds, less the most that an estimate in reals can be out by."""


class Scalar(NamedTuple):
    top: int
    bottom: int
    """Positive in a fraction, and 0 where there is no value."""


class Function(Code):
    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    DIVIDE = 3
    MODULO = 4
    MIN = 5
    MAX = 6
    ABS = 7
    FLOOR = 8
    REAL = 9
    SQRT = 10
    EXP = 11
    LOG = 12
    SIN = 13
    COS = 14
    POW = 15
    ATAN2 = 16
    HYPOT = 17


FIRST_REAL_FUNCTION = int(Function.REAL)
"""It and those after it give a real, whatever their operands are."""

LESS, EQUAL, GREATER = 1, 2, 4
SIGNS = {
    "=": EQUAL,
    "!=": LESS | GREATER,
    "<": LESS,
    "<=": LESS | EQUAL,
    ">": GREATER,
    ">=": GREATER | EQUAL,
}
"""For each comparison, the results of `compare` at which it holds."""


@kernel(inline=True)
def whole(number: int) -> Scalar:
    return Scalar(as_int64(number), 1)


@kernel(inline=True)
def no_value() -> Scalar:
    return Scalar(0, 0)


@kernel(inline=True)
def real(number: float) -> Scalar:
    return no_value() if math.isnan(number) else Scalar(bits_of(number), REAL)


@kernel(inline=True)
def of_word(word: int, is_real: bool) -> Scalar:
    return Scalar(word, REAL if is_real else 1)


@kernel(inline=True)
def as_real(number: Scalar) -> float:
    if number.bottom == REAL:
        return real_of(number.top)
    return reals.divide(float(number.top), float(number.bottom))


@kernel
def rounded_down(number: Scalar) -> Scalar:
    """A whole number, unless it has no value or is too large for one."""
    if number.bottom > 0:
        return whole(number.top // number.bottom)
    return whole(math.floor(as_real(number))) if abs(as_real(number)) < 2.0**63 else number


@kernel
def within(number: Scalar, low: int, high: int) -> int:
    """Rounded down and held within bounds. What has no value counts as 0."""
    down = rounded_down(number)
    if down.bottom == REAL:
        return high if as_real(down) > 0 else low
    return min(max(down.top, low), high)


@kernel
def operate_on_reals(function: int, one: float, other: float) -> float:
    """A function of one operand ignores the other."""
    if function == Function.ADD:
        return one + other
    if function == Function.SUBTRACT:
        return one - other
    if function == Function.MULTIPLY:
        return one * other
    if function == Function.DIVIDE:
        return reals.divide(one, other)
    if function == Function.MODULO:
        return _real_modulo(one, other)
    if function == Function.MIN:
        return one if one <= other or math.isnan(one) else other
    if function == Function.MAX:
        return one if one >= other or math.isnan(one) else other
    if function == Function.ABS:
        return abs(one)
    if function == Function.FLOOR:
        return reals.floor(one)
    return one if function == Function.REAL else _transcendental(function, one, other)


@kernel(inline=True)
def _real_modulo(one: float, other: float) -> float:
    rest = one - other * reals.floor(reals.divide(one, other))
    # Rounding can leave it just outside the range, which is all but a multiple.
    return 0.0 if abs(rest) >= abs(other) or rest * other < 0 else rest


@kernel
def _transcendental(function: int, one: float, other: float) -> float:
    if function == Function.SQRT:
        return reals.sqrt(one)
    if function == Function.EXP:
        return reals.exp(one)
    if function == Function.LOG:
        return reals.log(one)
    if function == Function.SIN:
        return reals.sin(one)
    if function == Function.COS:
        return reals.cos(one)
    if function == Function.POW:
        return reals.power(one, other)
    if function == Function.ATAN2:
        return reals.atan2(one, other)
    return reals.sqrt(one * one + other * other)


@kernel
def _reduced(number: Scalar) -> Scalar:
    divisor, rest = number.bottom, number.top % number.bottom
    while rest:
        divisor, rest = rest, divisor % rest
    return Scalar(number.top // divisor, number.bottom // divisor)


@kernel(inline=True)
def _size(number: int) -> float:
    return abs(float(number))


@kernel
def _fits(function: int, one: Scalar, other: Scalar) -> bool:
    """Whether `_on_fractions` is sure not to overflow."""
    left, right = _size(one.top) * other.bottom, _size(other.top) * one.bottom
    top = _size(one.top) * _size(other.top) if function == Function.MULTIPLY else left + right
    return max(top, _size(one.bottom) * other.bottom) < _ROOM


@kernel
def _on_fractions(function: int, one: Scalar, other: Scalar) -> Scalar:
    bottom = one.bottom * other.bottom
    if function == Function.MULTIPLY:
        return Scalar(one.top * other.top, bottom)
    left, right = one.top * other.bottom, other.top * one.bottom
    if function == Function.ADD:
        return Scalar(left + right, bottom)
    if function == Function.SUBTRACT:
        return Scalar(left - right, bottom)
    if not right:
        return no_value()
    if function == Function.MODULO:
        return Scalar(left % right, bottom)
    return Scalar(left if right > 0 else -left, abs(right))


@kernel
def operate(function: int, one: Scalar, other: Scalar) -> Scalar:
    """For a function of one operand, give that twice."""
    if function == Function.FLOOR:
        return rounded_down(one)
    if one.bottom > 0 and other.bottom > 0 and function < FIRST_REAL_FUNCTION:
        if function == Function.MIN or function == Function.MAX:
            return one if (compare(one, other) == LESS) == (function == Function.MIN) else other
        if function == Function.ABS:
            function, one = as_int64(Function.MULTIPLY), whole(-1 if one.top < 0 else 1)
        if not _fits(function, one, other):
            one, other = _reduced(one), _reduced(other)
        if _fits(function, one, other):
            return _on_fractions(function, one, other)
    return real(operate_on_reals(function, as_real(one), as_real(other)))


@kernel(inline=True)
def compare(one: Scalar, other: Scalar) -> int:
    """LESS, EQUAL or GREATER, or 0 if either has no value."""
    if one.bottom == other.bottom and one.bottom > 0:
        return LESS if one.top < other.top else EQUAL if one.top == other.top else GREATER
    return _compare_unlike(one, other)


@kernel
def _compare_unlike(one: Scalar, other: Scalar) -> int:
    if one.bottom > 0 and other.bottom > 0 and _fits(Function.SUBTRACT, one, other):
        gap = one.top * other.bottom - other.top * one.bottom
        return LESS * (gap < 0) + EQUAL * (gap == 0) + GREATER * (gap > 0)
    left, right = as_real(one), as_real(other)
    return LESS * (left < right) + EQUAL * (left == right) + GREATER * (left > right)
