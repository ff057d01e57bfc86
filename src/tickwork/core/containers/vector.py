"""A list that kernels can append to."""

import functools
import typing
from collections.abc import Mapping
from typing import Any, ClassVar, Generic

import numpy as np

from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Cell
from tickwork.core.state import (
    Moving,
    Snapshot,
    Tables,
    copied,
    grow,
    lengthened,
    raw_bytes,
    stored,
)


class Container(Tables, Generic[Cell]):
    """`Tables` over a type of cell. Each subscript, such as `Vector[Step]`, is a real class."""

    _cell: ClassVar[Any]

    @classmethod
    @functools.cache
    def __class_getitem__(cls, cell: Any) -> Any:
        if isinstance(cell, typing.TypeVar) or cell is Any:
            return super().__class_getitem__(cell)  # type: ignore[misc]
        return type(cls.__name__, (cls,), {"_cell": cell})

    @classmethod
    def _hints(cls) -> dict[str, Any]:
        hints = super()._hints().items()
        return {n: h[cls._cell] if getattr(h, "__parameters__", ()) else h for n, h in hints}


class Vector(Container[Cell]):
    """The first `count` of `cells` are live. One thread at a time may write.

    Growth moves the cells, so a row or view taken before a `push` or `reserve` is stale after it.
    """

    cells: Moving[Array[Cell]]
    count: int

    @property
    def values(self) -> Any:
        return self.cells[: self.count]

    def extend(self, values: Any) -> None:
        end = self.count + len(values)
        if end > len(self.cells):
            self.grow(end, 0)
        if self.cells.dtype.names and getattr(values, "dtype", None) == self.cells.dtype:
            # NumPy copies records field by field, which is ten times slower.
            raw_bytes(self.cells[self.count : end])[:] = raw_bytes(values)
        else:
            self.cells[self.count : end] = values
        self.count = end

    def grow(self, needed: int, afresh: int) -> None:
        kept = self.cells[:0] if afresh else self.cells
        self.cells = lengthened(kept, max(needed, len(kept) * 3 // 2, 16))

    def snapshot(self) -> Snapshot:
        return {"cells": np.asarray(self.values)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.cells = copied(stored(snapshot, "cells", self.cells.dtype, 1))
        self.count = len(self.cells)


@kernel(inline=True)
def reserve(vector: Vector[Any], extra: int) -> None:
    """Make room for `extra` more cells."""
    if vector.count + extra > len(vector.cells):
        grow(vector, vector.count + extra, 0)


@kernel(inline=True)
def push(vector: Vector[Any]) -> Any:
    """Add a row and return it. Its fields hold whatever was there, so set them all."""
    reserve(vector, 1)
    vector.count += 1
    return vector.cells[vector.count - 1]


@kernel(inline=True)
def append(vector: Vector[Any], value: Any) -> None:
    reserve(vector, 1)
    vector.cells[vector.count] = value
    vector.count += 1


@kernel(inline=True)
def refill(vector: Vector[Any], values: Any) -> None:
    """Make it a copy of values that lie outside it."""
    vector.count = 0
    reserve(vector, len(values))
    copy_cells(vector.cells, 0, values, 0, len(values))
    vector.count = len(values)


@kernel(inline=True)
def live(vector: Vector[Any]) -> Any:
    return window(vector.cells, 0, vector.count)


@kernel(inline=True)
def empty(vector: Vector[Any]) -> None:
    """Clear it, and give back the room that a burst took if the last use came nowhere near it."""
    if len(vector.cells) > 4 * vector.count + 2**16:
        grow(vector, 2 * vector.count, True)
    vector.count = 0
