"""Sums of reals that do not depend on the order of their terms.

Each term is cut to a fixed point, 72 bits below the top of the largest, and the pieces are added as
integers. That is more precise than adding reals in any order, and has room for 2²⁷ terms.
"""

import math

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.reals import exponent_of, is_finite, scaled
from tickwork.core.rows import Array, Matrix

_BITS = 36


@kernel(inline=True)
def larger(peak: float, term: float) -> float:
    """The largest magnitude so far. Once it is not finite, it stays so."""
    return max(peak, abs(term)) if is_finite(term) else math.inf


@kernel(inline=True)
def pieces(term: float, peak: float) -> tuple[int, int]:
    fixed = scaled(term, _BITS - 1 - exponent_of(peak)) if is_finite(peak) else 0.0
    return int(fixed), int((fixed - int(fixed)) * 2.0**_BITS)


@kernel(inline=True)
def joined(high: int, low: int, peak: float) -> float:
    """The sum, from those of the pieces. It has no value if any term was not finite."""
    fixed = (high + (low >> _BITS)) + (low & (2**_BITS - 1)) * 2.0**-_BITS
    return scaled(fixed, exponent_of(peak) + 1 - _BITS) if is_finite(peak) else math.nan


@kernel
def sum_by_group(
    groups: Array[np.int64],
    terms: Array[np.float64],
    sums: Array[np.float64],
    work: Matrix[np.int64],
) -> None:
    """`sums` starts as zeros, and so does `work`, which has two cells for each group."""
    for at in range(len(terms)):
        sums[groups[at]] = larger(sums[groups[at]], terms[at])
    for at in range(len(terms)):
        high, low = pieces(terms[at], sums[groups[at]])
        work[groups[at], 0] += high
        work[groups[at], 1] += low
    for group in range(len(sums)):
        sums[group] = joined(work[group, 0], work[group, 1], sums[group])
