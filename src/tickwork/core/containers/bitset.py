"""Sets of small integers, as bits in int64 words."""

from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array


@kernel(inline=True)
def has_bit(bits: Array[np.int64], index: int) -> bool:
    return bits[index >> 6] >> (index & 63) & 1 == 1


@kernel(inline=True)
def set_bit(bits: Array[np.int64], index: int) -> None:
    bits[index >> 6] |= wrap(1 << (index & 63))


@kernel(inline=True)
def clear_bit(bits: Array[np.int64], index: int) -> None:
    bits[index >> 6] &= ~wrap(1 << (index & 63))


@kernel(inline=True)
def put_bit(bits: Array[np.int64], index: int, value: bool) -> None:
    bits[index >> 6] ^= wrap((bits[index >> 6] >> (index & 63) & 1 ^ value) << (index & 63))


def bitset(flags: Any) -> Any:
    padded = np.zeros(-(-len(flags) // 64) * 64, bool)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view("<i8")


def with_room_for(bits: Any, length: int) -> Any:
    """A copy of a set, or of a matrix of sets, that can hold everything below `length`."""
    wider = np.zeros((*bits.shape[:-1], -(-length // 64)), np.int64)
    wider[..., : bits.shape[-1]] = bits
    return wider
