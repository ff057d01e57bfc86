"""The geometry of a grid. Cell (x, y) is the place `y * width + x`, and other places come after."""

from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables


class Grid(Tables):
    """A world without a grid has one of no cells."""

    width: int
    height: int
    wraps: int
    diagonal: int
    inland: Array[np.bool_]
    """By place, whether its paths are just the grid's steps, and all of them."""

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def steps(self) -> list[tuple[int, int]]:
        """The (dx, dy) that lead to a cell's neighbours, in the order of their places."""
        around = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
        return [(dx, dy) for dx, dy in around if self.diagonal or not (dx and dy)]

    def are_neighbours(self, ones: Any, others: Any) -> Any:
        """For two columns of places, whether each pair is one step of the grid apart."""
        width = max(self.width, 1)
        columns, rows = abs(ones % width - others % width), abs(ones // width - others // width)
        if self.wraps:
            columns = np.minimum(columns, width - columns)
            rows = np.minimum(rows, self.height - rows)
        hops = np.maximum(columns, rows) if self.diagonal else columns + rows
        return (hops == 1) & (np.maximum(ones, others) < self.cells)


@kernel(inline=True)
def is_cell(grid: Grid, place: int) -> bool:
    return place < grid.width * grid.height


@kernel(inline=True)
def coordinates(grid: Grid, cell: int) -> tuple[int, int]:
    y = cell // grid.width
    return cell - y * grid.width, y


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
