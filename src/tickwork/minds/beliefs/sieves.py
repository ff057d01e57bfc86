"""Sets of places that err toward having one, and so spare most of a wide view any search."""

import numpy as np

from tickwork.core.containers.bitset import has_bit, set_bit
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables

_BITS = 2039
"""A prime, so that the lines of a grid do not fall on the same bits."""


class Sieve(Tables):
    bits: Array[np.int64]

    def __init__(self) -> None:
        super().__init__(bits=np.zeros(_BITS // 64 + 1, np.int64))


@kernel(inline=True)
def clear_sieve(sieve: Sieve) -> None:
    for at in range(len(sieve.bits)):
        sieve.bits[at] = 0


@kernel(inline=True)
def add_place(sieve: Sieve, place: int) -> None:
    set_bit(sieve.bits, max(place, 0) % _BITS)


@kernel(inline=True)
def may_have(sieve: Sieve, place: int) -> bool:
    return has_bit(sieve.bits, max(place, 0) % _BITS)
