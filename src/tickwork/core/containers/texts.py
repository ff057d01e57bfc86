"""Numbered pieces of text, and columns that are put together from them."""

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.jit.intrinsics import as_int64, copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables

EMPTY = 0
"""The number of the piece that has no text."""
STRIDE = 16
"""So many bytes are copied of even a shorter piece, which takes one instruction and no branch.
Both ends must have that many to spare."""


class Pieces(Tables):
    starts: Vector[np.int32]
    """Piece `i` is the bytes from `starts[i]` up to `starts[i + 1]`."""
    utf8: Vector[np.uint8]

    def __init__(self) -> None:
        super().__init__()
        self.starts.extend([0, 0])
        self.utf8.grow(STRIDE, 0)

    def __len__(self) -> int:
        return self.starts.count - 1

    def add(self, ends: Array[np.int32], utf8: Array[np.uint8]) -> int:
        """Add the pieces that end at these offsets in a text. Returns the number of the first."""
        first, start = len(self), int(self.starts.values[-1])
        self.utf8.count = start
        self.utf8.extend(np.append(utf8, np.zeros(STRIDE, np.uint8)))
        self.starts.extend(start + ends)
        return first


@kernel(short_loops=True)
def join_texts(
    pieces: Pieces, numbers: Matrix[np.int32], offsets: Array[np.int32], utf8: Array[np.uint8]
) -> int:
    """Write a text for each column of numbers, and the offsets between which it lies.

    Returns the length of them all. They are whole only if `utf8` is STRIDE longer than that.
    """
    starts, source, end = pieces.starts.cells, pieces.utf8.cells, 0
    for text in range(numbers.shape[1]):
        offsets[text] = end
        for part in range(len(numbers)):
            start = as_int64(starts[numbers[part, text]])
            length = starts[numbers[part, text] + 1] - start
            if end + length + STRIDE <= len(utf8):
                copy_cells(utf8, end, source, start, STRIDE)
                if length > STRIDE:
                    copy_cells(utf8, end, source, start, length)
            end += length
    offsets[numbers.shape[1]] = end
    return end
