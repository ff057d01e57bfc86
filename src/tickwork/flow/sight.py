"""Line of sight on a grid, by symmetric shadowcasting.

Sight runs from the middle of one cell to the middle of another, so it is the same both ways. Where
it crosses a row (or, if it is flatter than a diagonal, a column), an opaque cell there stops it. A
line that passes exactly between two cells gets by if it could be nudged to one side throughout.

Between a clear cell and an opaque one it is enough that any part of the opaque one's width can be
reached. Otherwise a long wall would be seen with gaps in it.

Light is followed outward through each quarter, a row at a time. A slope is `column / depth`, and
is held as a fraction, since the answer turns on exact ties. A small radius has all of its slopes
worked out beforehand, in `wedges.py`.
"""

import math

import numpy as np

from tickwork.core.containers.vector import Vector, push, reserve
from tickwork.core.jit.intrinsics import as_int64, window
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Tables, grow
from tickwork.flow.grid import Grid, coordinates, displacement
from tickwork.flow.wedges import MOST_RADIUS, WedgeCell, patches_within

OPAQUE = 1
"""The bit of a cell's flags that sight reads."""
CONE_SCALE = 2**20


class Beam(Row):
    """Light that reaches a row between two slopes."""

    depth: I4
    low: I4
    low_over: I4
    high: I4
    high_over: I4


class Eye(Tables):
    """One thread's scratch for fields of view."""

    grid: Grid
    is_lit: Array[np.uint8]
    """By cell, and clear between calls. One more, at the end, stands for all off the grid."""
    offsets: Matrix[np.int32]
    """By axis and `middle + distance`, what that column or row adds to the index of a cell."""
    middle: int
    beams: Vector[Beam]
    seen: Vector[np.int32]
    patches: Vector[WedgeCell]
    tables: Matrix[np.int64]
    """By radius, where its patches start and how many they are, once it has been asked for."""

    def __init__(self, grid: Grid) -> None:
        middle = max(grid.width, grid.height, MOST_RADIUS)
        super().__init__(
            grid=grid,
            is_lit=np.zeros(grid.cells + 1, np.uint8),
            offsets=np.zeros((2, 2 * middle + 1), np.int32),
            middle=middle,
            tables=np.zeros((MOST_RADIUS + 1, 2), np.int64),
        )

    def grow(self, radius: int, _: int) -> None:
        patches = patches_within(radius)
        self.tables[radius] = self.patches.count, len(patches)
        self.patches.extend(patches)


def cone_of(degrees: float) -> int:
    """The signed square of the cosine of half the angle, less enough to take in the very edge."""
    cosine = math.cos(math.radians(degrees / 2))
    return round(cosine * abs(cosine) * CONE_SCALE) - 1


@kernel(inline=True)
def is_in_cone(cone: int, facing_x: int, facing_y: int, dx: int, dy: int) -> bool:
    along, lengths = dx * facing_x + dy * facing_y, (dx * dx + dy * dy) * 1.0
    return along * 1.0 * abs(along) * CONE_SCALE >= cone * lengths * (facing_x**2 + facing_y**2)


@kernel(inline=True)
def _first_column(depth: int, slope: int, over: int) -> int:
    """The lowest that light above a slope falls on."""
    return (2 * depth * slope + over) // (2 * over)


@kernel
def can_see(grid: Grid, flags: Array[np.uint8], one: int, other: int) -> bool:
    """Whether two cells are in line of sight, however far apart."""
    if flags[one] & OPAQUE:
        one, other = other, one
    dx, dy = displacement(grid, one, other)
    # Half way round a wrapped grid, either way is as short.
    for way in range(4 if grid.wraps else 1):
        is_as_short = (2 * abs(dx) == grid.width or not way & 1) and (
            2 * abs(dy) == grid.height or not way & 2
        )
        across, down = -dx if way & 1 else dx, -dy if way & 2 else dy
        if is_as_short and abs(across) >= abs(down) and _reaches(grid, flags, one, across, down, 0):
            return True
        if is_as_short and abs(down) >= abs(across) and _reaches(grid, flags, one, down, across, 1):
            return True
    return False


@kernel(inline=True)
def _is_opaque(
    grid: Grid, flags: Array[np.uint8], origin: int, out: int, aside: int, axis: int
) -> int:
    x, y = coordinates(grid, origin)
    x, y = (x + aside, y + out) if axis else (x + out, y + aside)
    return int(flags[y % grid.height * grid.width + x % grid.width] & OPAQUE)


@kernel
def _reaches(
    grid: Grid, flags: Array[np.uint8], origin: int, out: int, aside: int, axis: int
) -> bool:
    """Follow the one beam that falls on a cell. It is never more than two cells wide."""
    far, step = abs(out), 1 if out > 0 else -1
    low, high, low_over, high_over = (
        max(2 * aside - 1, -2 * far),
        min(2 * aside + 1, 2 * far),
        2 * far,
        2 * far,
    )
    for depth in range(1, far):
        first, last = _first_column(depth, low, low_over), -_first_column(depth, -high, high_over)
        if _is_opaque(grid, flags, origin, step * depth, first, axis):
            low, low_over = 2 * first + 1, 2 * depth
        if _is_opaque(grid, flags, origin, step * depth, last, axis):
            high, high_over = 2 * last - 1, 2 * depth
        if low * high_over >= high * low_over:
            return False
    if _is_opaque(grid, flags, origin, out, aside, axis) and not flags[origin] & OPAQUE:
        return True
    return low * far <= aside * low_over and aside * high_over <= high * far


@kernel(inline=True)
def _extent(at: int, size: int, wraps: int, radius: int) -> tuple[int, int]:
    """How far there is to see along an axis, backward and forward."""
    if wraps:
        return min(radius, size >> 1), min(radius, size >> 1)
    return min(radius, at), min(radius, size - 1 - at)


@kernel
def look(eye: Eye, flags: Array[np.uint8], origin: int, radius: int) -> None:
    """Put in `eye.seen`, ascending, the cells in sight that lie within a straight distance."""
    grid = eye.grid
    x, y = coordinates(grid, origin)
    left, right = _extent(x, grid.width, grid.wraps, radius)
    up, down = _extent(y, grid.height, grid.wraps, radius)
    _lay_axis(eye, 0, x - left, -left, right)
    _lay_axis(eye, 1, y - up, -up, down)
    eye.is_lit[origin] = 1
    if flags[origin] & OPAQUE:
        for dy in range(-up, down + 1):
            for dx in range(-left, right + 1):
                cell = eye.offsets[0, eye.middle + dx] + eye.offsets[1, eye.middle + dy]
                if dx * dx + dy * dy <= radius * radius and can_see(grid, flags, origin, cell):
                    eye.is_lit[cell] = 1
    elif 0 < radius <= MOST_RADIUS:
        _shut_axis(eye, 0, left, right, radius)
        _shut_axis(eye, 1, up, down, radius)
        _cast_wedges(eye, flags, radius)
    else:
        _cast(eye, flags, 0, radius, (-left, -up, down))
        _cast(eye, flags, 0, radius, (right, -up, down))
        _cast(eye, flags, 1, radius, (-up, -left, right))
        _cast(eye, flags, 1, radius, (down, -left, right))
    _gather(eye, x - left, x + right + 1, y - up, y + down + 1)


@kernel(inline=True)
def _lay_axis(eye: Eye, axis: int, first: int, back: int, forth: int) -> None:
    size, stride = (eye.grid.height, eye.grid.width) if axis else (eye.grid.width, 1)
    at = first + size if first < 0 else first
    for distance in range(back, forth + 1):
        eye.offsets[axis, eye.middle + distance] = at * stride
        at = 0 if at + 1 == size else at + 1


@kernel(inline=True)
def _shut_axis(eye: Eye, axis: int, back: int, forth: int, radius: int) -> None:
    """Whatever lies beyond the edge hides nothing, since a line that leaves never comes back."""
    for distance in range(min(back, forth) + 1, radius + 1):
        if distance > back:
            eye.offsets[axis, eye.middle - distance] = len(eye.is_lit)
        if distance > forth:
            eye.offsets[axis, eye.middle + distance] = len(eye.is_lit)


@kernel
def _cast_wedges(eye: Eye, flags: Array[np.uint8], radius: int) -> None:
    """All four quarters at once, since none waits for another."""
    if eye.tables[radius, 1] == 0:
        grow(eye, radius, 0)
    columns, rows, middle = eye.offsets[0], eye.offsets[1], eye.middle
    east = west = south = north = 0
    for patch in window(eye.patches.cells, eye.tables[radius, 0], eye.tables[radius, 1]):
        if patch.is_first:
            east = west = south = north = -1
        out, back, aside = middle + patch.depth, middle - patch.depth, middle + patch.column
        rays, row, column = (patch.rays, patch.middle), rows[aside], columns[aside]
        cells = columns[out] + row, columns[back] + row, rows[out] + column, rows[back] + column
        east = _shine(eye, flags, cells[0], rays, east)
        west = _shine(eye, flags, cells[1], rays, west)
        south = _shine(eye, flags, cells[2], rays, south)
        north = _shine(eye, flags, cells[3], rays, north)


@kernel(inline=True)
def _shine(eye: Eye, flags: Array[np.uint8], cell: int, rays: tuple[int, int], light: int) -> int:
    """Light a cell, given all of its rays and those of its middle. Returns the light left."""
    off_grid = len(eye.is_lit) - 1
    stopped = rays[0] & -int(flags[min(cell, off_grid - 1)] & OPAQUE)
    eye.is_lit[min(cell, off_grid)] |= light & (stopped | rays[1]) != 0
    return light & ~stopped


@kernel
def _cast(
    eye: Eye, flags: Array[np.uint8], axis: int, radius: int, bounds: tuple[int, int, int]
) -> None:
    """Light one quarter. `bounds` are its last row, and its least and greatest columns."""
    (far, least, most), beams = bounds, eye.beams
    rows, columns, is_lit, middle = eye.offsets[axis], eye.offsets[1 - axis], eye.is_lit, eye.middle
    beams.count, step = 0, 1 if far > 0 else -1
    depth, low, low_over, high, high_over = 1, -1, 1, 1, 1
    while True:
        if depth > abs(far):
            if beams.count == 0:
                return
            beams.count -= 1
            beam = beams.cells[beams.count]
            depth, low, low_over = as_int64(beam.depth), as_int64(beam.low), as_int64(beam.low_over)
            high, high_over = as_int64(beam.high), as_int64(beam.high_over)
        half = int(math.sqrt(radius * radius - depth * depth))
        first = max(_first_column(depth, low, low_over), least, -half)
        last = min(-_first_column(depth, -high, high_over), most, half)
        row, was_clear = rows[middle + step * depth], False
        for column in range(first, last + 1):
            cell = row + columns[middle + column]
            if flags[cell] & OPAQUE:
                is_lit[cell] = 1
                if was_clear and depth < abs(far):
                    beam = push(beams)
                    beam.depth, beam.low, beam.low_over = depth + 1, low, low_over
                    beam.high, beam.high_over = 2 * column - 1, 2 * depth
                low, low_over, was_clear = 2 * column + 1, 2 * depth, False
            else:
                is_lit[cell] |= (low * depth <= column * low_over) & (
                    column * high_over <= high * depth
                )
                was_clear = True
        depth = depth + 1 if was_clear else abs(far) + 1


@kernel(inline=True)
def _spans(start: int, stop: int, size: int) -> tuple[int, int, int]:
    """A run of coordinates that may wrap, as `range(a)` followed by `range(b, c)`."""
    if stop - start >= size:
        return 0, 0, size
    if start < 0:
        return stop, start + size, size
    return max(stop - size, 0), start, min(stop, size)


@kernel
def _gather(eye: Eye, left: int, right: int, top: int, bottom: int) -> None:
    width, is_lit, count = eye.grid.width, eye.is_lit, 0
    eye.seen.count = 0
    reserve(eye.seen, (right - left) * (bottom - top) + 1)
    seen, (wrapped, start, stop) = eye.seen.cells, _spans(left, right, width)
    wrapped_rows, first_row, last_row = _spans(top, bottom, eye.grid.height)
    for at in range(wrapped_rows + last_row - first_row):
        row = (at if at < wrapped_rows else at - wrapped_rows + first_row) * width
        for cell in range(row, row + wrapped):
            seen[count], count, is_lit[cell] = cell, count + is_lit[cell], 0
        for cell in range(row + start, row + stop):
            seen[count], count, is_lit[cell] = cell, count + is_lit[cell], 0
    eye.seen.count = count
