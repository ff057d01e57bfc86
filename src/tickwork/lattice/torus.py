"""The size of a lattice, and checks on the cells and boxes that people name in it."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput
from tickwork.lattice.storage.geometry import SIDE, SPOTS, VECTORS, Cell


class Torus(NamedTuple):
    x: int
    y: int
    z: int

    @classmethod
    def of(cls, sides: int | Sequence[int]) -> "Torus":
        """From one side or three."""
        given = list(sides) if isinstance(sides, Sequence) else [sides] * 3
        if len(given) != 3:
            raise BadInput(f"a lattice has one side or three, not {len(given)}")
        for side in given:
            if not isinstance(side, Integral) or side % SIDE or not 0 < side <= limits.LATTICE_SIDE:
                raise BadInput(
                    f"a side must be a multiple of {SIDE} from {SIDE} to {limits.LATTICE_SIDE:,},"
                    f" not {side}"
                )
        return cls(*map(int, given))

    @property
    def in_chunks(self) -> Cell:
        return self.x // SIDE, self.y // SIDE, self.z // SIDE

    def cells(self, given: Any) -> Any:
        """One cell or several, as rows of three coordinates inside the torus."""
        cells = np.asarray(given)
        if cells.dtype.kind not in "iu" or cells.shape[-1:] != (3,):
            raise BadInput("a cell is three whole numbers")
        cells = cells.reshape(-1, 3).astype(np.int64)
        outside = cells[((cells < 0) | (cells >= self)).any(axis=1)]
        if len(outside):
            size = "×".join(map(str, self))
            raise BadInput(f"the cell {_shown(outside[0])} lies outside the {size} lattice")
        return cells

    def nodes(self, given: Any) -> Any:
        """Cells that must be even."""
        cells = self.cells(given)
        odd = cells[cells.sum(axis=1) % 2 == 1]
        if len(odd):
            raise BadInput(f"the cell {_shown(odd[0])} is odd, and a node has x+y+z even")
        return cells

    def box(self, low: Any = None, high: Any = None) -> Any:
        """Two corners, both inside the box, as six numbers. They default to those of the torus."""
        first = self.cells((0, 0, 0) if low is None else low)[0]
        last = self.cells(np.subtract(self, 1) if high is None else high)[0]
        if (first > last).any():
            raise BadInput(f"the corner {_shown(first)} lies beyond the corner {_shown(last)}")
        return np.concatenate([first, last])

    def walk(self, start: Any, channels: Sequence[int]) -> Any:
        """The nodes that a walk along channels leaves from."""
        steps = VECTORS[list(channels)]
        return (self.nodes(start) + steps.cumsum(axis=0) - steps) % self

    def keys_of(self, cells: Any) -> Any:
        """The keys of the chunks that hold some cells."""
        return np.ravel_multi_index(tuple(cells.T[::-1] // SIDE), self.in_chunks[::-1])

    def cells_of(self, keys: Any) -> Any:
        """The cell of every node of some chunks."""
        return self._corners_of(keys)[:, None] + SPOTS

    def touching(self, keys: Any, box: Any) -> Any:
        """Those of some chunks that have a cell in a box."""
        corners = self._corners_of(keys)
        return keys[((corners + SIDE > box[:3]) & (corners <= box[3:])).all(axis=1)]

    def _corners_of(self, keys: Any) -> Any:
        return np.stack(np.unravel_index(keys, self.in_chunks[::-1])[::-1], axis=-1) * SIDE


def chunks_in(box: Any) -> int:
    return math.prod((box[3:] // SIDE - box[:3] // SIDE + 1).tolist())


def _shown(cell: Any) -> str:
    return f"({' '.join(map(str, cell))})"
