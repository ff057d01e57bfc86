"""The geometry of a grid. Cell (x, y) is the place `y * width + x`, and other places come after."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Derived, Tables


class Grid(Tables):
    """A world without a grid has one of no cells."""

    width: int
    height: int
    wraps: int
    diagonal: int
    inland: Array[np.bool_]
    """By place, whether its paths are just the grid's steps, and all of them."""
    inverse: Derived[int]
    shift: Derived[int]
    """Any place times `inverse`, shifted right so far, is its quotient by the width."""

    def __init__(self, width: int = 0, **fields: Any) -> None:
        # The inverse is at most 1 too high, which adds less than 1 / width to a quotient.
        shift = limits.PLACES.bit_length() + int(width).bit_length()
        inverse = (1 << shift) // max(int(width), 1) + 1
        super().__init__(width=width, inverse=inverse, shift=shift, **fields)

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def steps(self) -> list[tuple[int, int]]:
        """The (dx, dy) that lead to a cell's neighbours, in the order of their places."""
        around = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
        return [(dx, dy) for dx, dy in around if self.diagonal or not (dx and dy)]

    def parts(self) -> Iterator[tuple[slice, slice, list[int]]]:
        """The sides, the corners and the inside: the lines and the columns of each, and the offsets
        of its cells' neighbours."""
        steps, width = self.steps, self.width
        for (lines, down), (columns, across) in itertools.product(
            _stretches(self.height, self.wraps), _stretches(width, self.wraps)
        ):
            reached = ((dx, dy) for dx, dy in steps if dx in across and dy in down)
            yield lines, columns, [down[dy] * width + across[dx] for dx, dy in reached]

    def are_neighbours(self, ones: Any, others: Any) -> Any:
        """For two columns of places, whether each pair is one step of the grid apart."""
        width = max(self.width, 1)
        columns, rows = abs(ones % width - others % width), abs(ones // width - others // width)
        if self.wraps:
            columns = np.minimum(columns, width - columns)
            rows = np.minimum(rows, self.height - rows)
        hops = np.maximum(columns, rows) if self.diagonal else columns + rows
        return (hops == 1) & (np.maximum(ones, others) < self.cells)


def _stretches(size: int, wraps: int) -> list[tuple[slice, dict[int, int]]]:
    """The ends and the middle of an axis, each with how far the steps that it allows lead.

    Round an axis of one or two cells, a step would meet a neighbour that has been met already.
    """
    if size <= 2:
        return [(slice(at, at + 1), {to - at: to - at for to in range(size)}) for at in range(size)]
    first, last = ({-1: size - 1}, {1: 1 - size}) if wraps else ({}, {})
    return [
        (slice(0, 1), first | {0: 0, 1: 1}),
        (slice(1, size - 1), {-1: -1, 0: 0, 1: 1}),
        (slice(size - 1, size), last | {-1: -1, 0: 0}),
    ]


@kernel(inline=True)
def is_cell(grid: Grid, place: int) -> bool:
    return place < grid.width * grid.height


@kernel(inline=True)
def coordinates(grid: Grid, cell: int) -> tuple[int, int]:
    y = cell * grid.inverse >> grid.shift
    return cell - y * grid.width, y


@kernel(inline=True)
def span(centre: int, reach: int, size: int, wraps: int) -> tuple[int, int]:
    """The coordinates within reach, each once. With wrapping they can lie up to a size outside."""
    if wraps:
        return centre - min(reach, (size - 1) >> 1), centre + min(reach, size >> 1) + 1
    return max(centre - reach, 0), min(centre + reach + 1, size)


@kernel(inline=True)
def wrapped(coordinate: int, size: int) -> int:
    """A coordinate of a `span`, brought back onto the grid."""
    return coordinate + size * ((coordinate < 0) - (coordinate >= size))


@kernel(inline=True)
def reach_aside(grid: Grid, rise: int, hops: int) -> int:
    """How far to each side so many hops reach, on a line that lies `rise` above or below."""
    return hops if grid.diagonal else hops - abs(rise)


@kernel(inline=True)
def _shorter(apart: int, size: int, wraps: int) -> int:
    """A difference of coordinates, going round the other way if that is shorter."""
    if wraps and 2 * abs(apart) > size:
        return apart - size if apart > 0 else apart + size
    return apart


@kernel(inline=True)
def displacement(grid: Grid, origin: int, target: int) -> tuple[int, int]:
    """The shortest (dx, dy) from one cell to another."""
    (x, y), (to_x, to_y) = coordinates(grid, origin), coordinates(grid, target)
    return _shorter(to_x - x, grid.width, grid.wraps), _shorter(to_y - y, grid.height, grid.wraps)


@kernel(inline=True)
def neighbour(grid: Grid, cell: int, dx: int, dy: int) -> int:
    """The cell one step away, which must exist."""
    if not grid.wraps:
        return cell + dy * grid.width + dx
    x, y = coordinates(grid, cell)
    return (y + dy) % grid.height * grid.width + (x + dx) % grid.width


@kernel(inline=True)
def hops_across(grid: Grid, columns: int, rows: int) -> int:
    """The fewest steps that cover so many columns and rows."""
    return max(columns, rows) if grid.diagonal else columns + rows


@kernel
def are_adjacent(grid: Grid, one: int, other: int) -> bool:
    if not is_cell(grid, max(one, other)):
        return False
    dx, dy = displacement(grid, one, other)
    return hops_across(grid, abs(dx), abs(dy)) == 1


@kernel(inline=True)
def corners(grid: Grid, origin: int, target: int) -> tuple[int, int]:
    """The two cells that a diagonal step passes between. For any other hop, both are its target."""
    if grid.diagonal and is_cell(grid, max(origin, target)):
        dx, dy = displacement(grid, origin, target)
        if abs(dx) == abs(dy) == 1:
            across = target % grid.width - origin % grid.width
            return origin + across, target - across
    return target, target
