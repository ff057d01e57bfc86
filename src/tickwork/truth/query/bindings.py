"""A table of bindings, which conditions narrow and widen a column at a time.

A cell is the index of a place or a word, the row of a living agent, or a number.
"""

import functools
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import LimitExceeded
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Derived, Moving, Tables, grow

ORIGIN = 0
"""The slot that says which row of the table as it was loaded each row came from."""
NO_SLOT = -1


class Loser(Row):
    origin: I4
    outcome: I4


class Bindings(Tables):
    cells: Moving[Matrix[np.int32]]
    """By slot, then by row. The last slot is always spare."""
    picks: Moving[Array[np.int32]]
    """The old row that each new row will copy."""
    rows: Derived[int]
    width: Derived[int]
    first: Derived[int]
    """Within a round, the number of the firing in row 0."""
    losers: Derived[Vector[Loser]]
    ball: Derived[Vector[np.int32]]
    seen: Derived[HashMap]

    @functools.cached_property
    def inner(self) -> "Bindings":
        """Where the conditions inside a `count` or a `not` run."""
        return Bindings()

    def grow(self, rows: int, slots: int) -> None:
        if rows > limits.BINDINGS:
            raise LimitExceeded(f"a condition has over {limits.BINDINGS:,} solutions")
        old_slots, old_rows = self.cells.shape
        rows = min(max(rows, 2 * old_rows), limits.BINDINGS) if rows > old_rows else old_rows
        cells = np.zeros((max(slots + 2, old_slots), rows), np.int32)
        cells[:old_slots, :old_rows] = self.cells
        picks = np.zeros(rows, np.int32)
        picks[:old_rows] = self.picks
        self.cells, self.picks = cells, picks

    def reserve(self, rows: int) -> None:
        if rows > len(self.picks):
            self.grow(rows, 0)

    def open(self, rows: int, slots: int) -> None:
        """Start again with rows that are still to be filled, and with room for so many slots."""
        room = self.cells.shape
        if rows > room[1] or slots + 2 > room[0]:
            self.grow(rows, slots)
        self.rows, self.width = rows, 1

    def load(self, rows: int, slots: int, columns: Any = ()) -> None:
        self.open(rows, slots)
        self.cells[ORIGIN, :rows] = np.arange(rows) if rows != 1 else 0
        for column in columns:
            self.add(column)

    def column(self, slot: int) -> Any:
        return self.cells[slot, : self.rows]

    def add(self, column: Any) -> None:
        self.cells[self.width, : self.rows] = column
        self.width += 1

    def pick(self, rows: Any) -> None:
        """Replace the rows by these, which may repeat."""
        self.reserve(len(rows))
        self.picks[: len(rows)] = rows
        gather(self, len(rows))

    def select(self, chosen: Any) -> None:
        """Keep the rows where an array is true, or all or none for a single truth value."""
        if isinstance(chosen, np.ndarray) and chosen.ndim:
            self.pick(chosen.nonzero()[0])
        elif not chosen:
            self.rows = 0


@kernel
def gather(table: Bindings, count: int) -> None:
    """Replace the rows by the first `count` picks. Slots past the width are left as they are."""
    picks, spare = table.picks, table.cells[len(table.cells) - 1]
    for slot in range(table.width):
        column = table.cells[slot]
        for row in range(count):
            spare[row] = column[np.uint32(picks[row])]
        copy_cells(column, 0, spare, 0, count)
    table.rows = count


@kernel(inline=True)
def narrow(table: Bindings, count: int) -> None:
    """`gather`, for picks that ascend."""
    if count < table.rows:
        gather(table, count)


@kernel(inline=True)
def reserve_rows(table: Bindings, count: int) -> None:
    if count > len(table.picks):
        grow(table, count, 0)


@kernel(inline=True)
def branch(table: Bindings, found: int, row: int, value: int) -> int:
    """Note one more row of a join: `row` with `value` in a new slot. Room must be reserved."""
    table.picks[found] = row
    table.cells[table.width, found] = value
    return found + 1


@kernel(inline=True)
def widen(table: Bindings, found: int, slots: int) -> None:
    """End a join."""
    gather(table, found)
    table.width += slots


@kernel
def pair_with_each(table: Bindings, values: int) -> None:
    """Pair every row with each of the values at the head of the next slot."""
    reserve_rows(table, table.rows * values)
    for row in range(1, table.rows):
        copy_cells(table.cells[table.width], row * values, table.cells[table.width], 0, values)
    for slot in range(table.width):
        for row in range(table.rows - 1, -1, -1):
            cell, copies = table.cells[slot, row], window(table.cells[slot], row * values, values)
            for at in range(values):
                copies[at] = cell
    table.rows *= values
    table.width += 1
