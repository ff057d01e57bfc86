"""Neighbours in continuous space.

Buckets are about twice as wide as the radius, so a question reaches four. Each keeps its agents'
coordinates side by side, to be tested eight at once. A bucket that fills up moves to the end of the
arrays, with twice the room. The first question of a tick builds them, in order of id.
"""

import math

from tickwork.classes.runtime.lanes import LANES, keep_near
from tickwork.classes.runtime.occupancy import keep_others
from tickwork.classes.runtime.state import ANY_KIND, CellRange, ClassRun, Plane
from tickwork.core.containers.vector import live, reserve
from tickwork.core.jit.intrinsics import as_int64, copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.state import grow

_MARGIN = 1e-9
"""Of a bucket. It covers rounding, so that nobody at exactly the radius is in one left out."""


@kernel(inline=True)
def bucket_of(plane: Plane, x: float, y: float) -> int:
    column = min(int(x * plane.density[0]), plane.across - 1)
    return min(int(y * plane.density[1]), plane.down - 1) * plane.across + column


@kernel(inline=True)
def _allot(plane: Plane, bucket: CellRange) -> None:
    bucket.start, bucket.room = plane.used, 2 * bucket.count + 2
    plane.used += bucket.room
    if plane.used + LANES > len(plane.packed_rows):
        grow(plane, plane.used + LANES, 0)


@kernel
def _enlarge(plane: Plane, bucket: CellRange) -> None:
    old = bucket.start
    _allot(plane, bucket)
    copy_cells(plane.packed_xs, bucket.start, plane.packed_xs, old, bucket.count)
    copy_cells(plane.packed_ys, bucket.start, plane.packed_ys, old, bucket.count)
    copy_cells(plane.packed_rows, bucket.start, plane.packed_rows, old, bucket.count)
    for slot in range(bucket.start, bucket.start + bucket.count):
        plane.slots[plane.packed_rows[slot]] = slot


@kernel(inline=True)
def pack(plane: Plane, row: int, slot: int) -> None:
    plane.packed_xs[slot], plane.packed_ys[slot] = plane.xs[row], plane.ys[row]
    plane.packed_rows[slot], plane.slots[row] = row, slot


@kernel(inline=True)
def add_point(plane: Plane, row: int) -> None:
    bucket = plane.buckets.cells[bucket_of(plane, plane.xs[row], plane.ys[row])]
    if bucket.count == bucket.room:
        _enlarge(plane, bucket)
    pack(plane, row, bucket.start + bucket.count)
    bucket.count += 1


@kernel(inline=True)
def drop_point(plane: Plane, row: int) -> None:
    bucket = plane.buckets.cells[bucket_of(plane, plane.xs[row], plane.ys[row])]
    bucket.count -= 1
    pack(plane, plane.packed_rows[bucket.start + bucket.count], plane.slots[row])


@kernel
def _index(run: ClassRun, radius: float) -> None:
    plane, agents = run.plane, run.roster.count
    width, height = plane.size[0], plane.size[1]
    side = max(2 * radius, math.sqrt(width * height / agents))
    plane.across = max(int(min(width / side, agents)), 1)
    plane.down = max(int(min(height / side, agents)), 1)
    plane.density[0], plane.density[1] = plane.across / width, plane.down / height
    plane.buckets.count = plane.used = 0
    reserve(plane.buckets, plane.across * plane.down)
    plane.buckets.count = plane.across * plane.down
    for bucket in live(plane.buckets):
        bucket.count = 0
    for row in live(run.roster):
        plane.buckets.cells[bucket_of(plane, plane.xs[row], plane.ys[row])].count += 1
    for bucket in live(plane.buckets):
        _allot(plane, bucket)
        bucket.count = 0
    for row in live(run.roster):
        if not run.is_removed[row]:
            add_point(plane, row)


@kernel(inline=True)
def _span(at: float, reach: float, buckets: int, wraps: int) -> tuple[int, int]:
    """The first bucket along an axis that a circle reaches, and how many it does."""
    reach = min(reach, buckets) + _MARGIN
    first, last = math.floor(at - reach), math.floor(at + reach)
    if not wraps or last - first >= buckets:
        first, last = (0, buckets - 1) if wraps else (max(first, 0), min(last, buckets - 1))
    return first + buckets * (first < 0), last - first + 1


@kernel(short_loops=True)
def push_within(run: ClassRun, asker: int, radius: float, kinds: int) -> int:
    """Put the agents within a radius of one on the stack, and return how many they are."""
    plane, found, wraps = run.plane, run.found, run.truth.places.grid.wraps
    if not radius >= 0:
        raise ValueError("a radius cannot be negative")
    if not plane.across:
        _index(run, radius)
    reserve(found, run.roster.count + LANES)
    x, y, density, cells = plane.xs[asker], plane.ys[asker], plane.density, found.cells
    width, height = (plane.size[0], plane.size[1]) if wraps else (math.inf, math.inf)
    circle = x, y, radius * radius, width, height, asker
    packed = plane.packed_xs, plane.packed_ys, plane.packed_rows
    left, columns = _span(x * density[0], radius * density[0], plane.across, wraps)
    top, lines = _span(y * density[1], radius * density[1], plane.down, wraps)
    start = count = found.count
    for line in range(top, top + lines):
        first = (line - plane.down * (line >= plane.down)) * plane.across
        for column in range(left, left + columns):
            bucket = plane.buckets.cells[first + column - plane.across * (column >= plane.across)]
            at, end = as_int64(bucket.start), bucket.start + bucket.count
            while True:
                count += keep_near(packed, at, end - at, circle, cells, count)
                at += LANES
                if at >= end:
                    break
    found.count = count
    return count - start if kinds == ANY_KIND else keep_others(run, start, kinds, asker)
