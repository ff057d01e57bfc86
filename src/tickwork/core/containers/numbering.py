"""Numbers for the distinct rows of a matrix, which last from one call to the next."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import shift_right, wrap
from tickwork.core.kernel import kernel
from tickwork.core.random import GOLDEN
from tickwork.core.rows import Array, Matrix


@kernel(short_loops=True)
def number_rows(
    known: HashMap, keys: Matrix[np.int32], chosen: Array[np.int32], fresh: Vector[np.int32]
) -> None:
    """Replace each chosen row by its number, from 1 on, and a negative one by 0.

    The first row with each new key is appended to `fresh`. Rows are told apart by a 64-bit hash.
    """
    for at in range(len(chosen)):
        row, number = chosen[at], 0
        if row >= 0:
            key = 0
            for column in range(keys.shape[1]):
                key = wrap((key ^ shift_right(key, 32)) * GOLDEN + keys[row, column])
            number = lookup(known, key)
            if number == MISSING:
                number = known.count + 1
                store(known, key, number)
                append(fresh, row)
        chosen[at] = number
