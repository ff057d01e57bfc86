"""Functions of real numbers that give the same bits on every machine.

C libraries differ in the last bit, which a chaotic model turns into another history. These use only
`+ - * /` and `sqrt`, which IEEE 754 defines exactly, and the compiler neither fuses nor reorders
them. Each is within a few units of the last place. Outside its domain, a function gives NaN.
"""

import math
import struct
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numba.core import types

from tickwork.core.jit.intrinsics import shift_right
from tickwork.core.kernel import kernel, primitive
from tickwork.core.random import mix

LARGEST_ANGLE = 2.0**50
"""Beyond it, neighbouring reals lie a quarter of a radian apart."""
_FRACTION = 2**52 - 1


def _in_pieces(digits: str) -> tuple[float, float, float]:
    """Reals that add up to a constant. The first two are short, so their multiples are exact."""
    whole = Fraction(Decimal(digits))
    first = Fraction(round(whole * 2**28), 2**28)
    second = Fraction(round((whole - first) * 2**56), 2**56)
    return float(first), float(second), float(whole - first - second)


_LOG_2 = _in_pieces("0.6931471805599453094172321214581765680755")
_RIGHT_ANGLE = _in_pieces("1.5707963267948966192313216916397514420986")

# Taylor series, highest power first.
_EXP = tuple(1 / math.factorial(n) for n in range(13, 0, -1))
_SIN = tuple(1 / math.factorial(n) for n in range(17, 2, -2))
_COS = tuple(1 / math.factorial(n) for n in range(18, 1, -2))
_ATANH = tuple(1 / n for n in range(25, 2, -2))


def _reinterpret(source: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(target))

    return primitive(lambda _, value: (target(source), emit))


@_reinterpret(types.float64, types.int64)
def bits_of(value: float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0])


@_reinterpret(types.int64, types.float64)
def real_of(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


@kernel(inline=True)
def is_finite(x: float) -> bool:
    return abs(x) < math.inf


@kernel(inline=True)
def exponent_of(x: float) -> int:
    """The `n` for which `2ⁿ <= abs(x) < 2ⁿ⁺¹`, or -1023 for the tiniest reals and zero."""
    return ((bits_of(x) >> 52) & 0x7FF) - 1023


@kernel(inline=True)
def scaled(x: float, exponent: int) -> float:
    """`x` times a power of two, in two steps, since that power may itself be out of range."""
    half = exponent >> 1
    return x * real_of((half + 1023) << 52) * real_of((exponent - half + 1023) << 52)


@kernel(inline=True)
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule in x⁴, on every fourth coefficient: four short chains that run side by side."""
    square = x * x
    cubic, quadratic, linear, constant = coefficients[:4]
    for coefficient in coefficients[4:]:
        latest = cubic * (square * square) + coefficient
        cubic, quadratic, linear, constant = quadratic, linear, constant, latest
    return (cubic * x + quadratic) * square + (linear * x + constant)


@kernel(inline=True)
def _less_multiple(x: float, times: float, pieces: tuple[float, float, float]) -> float:
    return x - times * pieces[0] - times * pieces[1] - times * pieces[2]


@kernel(inline=True)
def divide(top: float, bottom: float) -> float:
    """A division by zero has no value, as among fractions."""
    return top / bottom if bottom != 0 else math.nan


@kernel(inline=True)
def floor(x: float) -> float:
    return float(math.floor(x)) if abs(x) < 2.0**52 else x


@kernel(inline=True)
def sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0 else math.nan


@kernel
def exp(x: float) -> float:
    if not -746 < x < 710:
        return 0.0 if x < 0 else x + math.inf
    doublings = float(np.floor(x * (1 / _LOG_2[0]) + 0.5))
    rest = _less_multiple(x, doublings, _LOG_2)
    return scaled(1 + rest * _polynomial(_EXP, rest), int(doublings))


@kernel
def log(x: float) -> float:
    if not 0 < x < math.inf:
        return x if x > 0 else math.nan
    normal, doublings = (x, 0) if x > 2.0**-1000 else (x * 2.0**64, -64)
    is_high = bits_of(normal) & _FRACTION > bits_of(1.4142) & _FRACTION
    doublings += exponent_of(normal) + is_high
    near_one = real_of(bits_of(normal) & _FRACTION | (1023 - is_high) << 52)
    # log(m) is twice the inverse hyperbolic tangent of (m - 1) / (m + 1).
    ratio = (near_one - 1) / (near_one + 1)
    square = ratio * ratio
    rest = 2 * ratio + 2 * ratio * square * _polynomial(_ATANH, square)
    return doublings * _LOG_2[0] + (rest + doublings * (_LOG_2[1] + _LOG_2[2]))


@kernel
def power(base: float, exponent: float) -> float:
    """Whole and half powers go by squaring and `sqrt`, so that 4 to the 1.5 is exactly 8.

    The error grows with the exponent, by about a unit of the last place for each unit of it.
    """
    if math.isnan(base) or not abs(exponent) < 2.0**62:
        return math.nan
    times = math.floor(abs(exponent))
    part, result = abs(exponent) - times, 1.0
    if part:
        result = sqrt(base) if part == 0.5 or base == 0 else exp(part * log(base))
    factor = base
    while times:
        if times & 1:
            result *= factor
        factor, times = factor * factor, times >> 1
    if exponent >= 0:
        return result
    return 1 / result if result != 0 else divide(math.inf, base)


@kernel
def _sine(x: float, more_right_angles: int) -> float:
    if not abs(x) < LARGEST_ANGLE:
        return math.nan
    right_angles = math.floor(x * (2 / math.pi) + 0.5)
    rest, quadrant = _less_multiple(x, right_angles, _RIGHT_ANGLE), right_angles + more_right_angles
    square = -rest * rest
    if quadrant & 1:
        value = 1 + square * _polynomial(_COS, square)
    else:
        value = rest + rest * square * _polynomial(_SIN, square)
    return -value if quadrant & 2 else value


@kernel(inline=True)
def sin(x: float) -> float:
    return _sine(x, 0)


@kernel(inline=True)
def cos(x: float) -> float:
    return _sine(x, 1)


@kernel
def atan2(y: float, x: float) -> float:
    """The angle from the x axis to a point, from -π to π. That of the origin is 0."""
    if math.isnan(x) or math.isnan(y):
        return math.nan
    angle = math.pi / 4 if x else 0.0
    if abs(x) != abs(y):
        slope = min(abs(x), abs(y)) / max(abs(x), abs(y))
        # Halving the angle twice leaves a slope below 0.2, for which the series is short.
        slope /= 1 + math.sqrt(1 + slope * slope)
        slope /= 1 + math.sqrt(1 + slope * slope)
        square = -slope * slope
        angle = 4 * (slope + slope * square * _polynomial(_ATANH, square))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0 else angle
    return -angle if y < 0 else angle


@kernel(inline=True)
def unit(draw: int) -> float:
    """A draw as a real from 0 up to, but not including, 1."""
    return shift_right(draw, 11) * 2.0**-53


@kernel
def gaussian(draw: int) -> float:
    """A draw as a standard normal deviate, by the method of Box and Muller."""
    return math.sqrt(-2 * log(1 - unit(draw))) * cos(2 * math.pi * unit(mix(draw)))
