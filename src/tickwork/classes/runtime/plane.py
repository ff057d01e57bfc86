"""Neighbours in continuous space.

Buckets are about twice as wide as the radius, so a question reaches four. Each keeps its agents'
coordinates side by side, to be tested eight at once. A bucket that fills up moves to the end of the
arrays, with twice the room. The first question of a tick builds them, in order of id.
"""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from tickwork.classes.runtime.occupancy import keep_others
from tickwork.classes.runtime.state import ANY_KIND, Bucket, Plane, Run
from tickwork.core.containers.vector import live, reserve
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.jit.lowering import WORD, data_of
from tickwork.core.kernel import kernel, primitive
from tickwork.core.state import grow

LANES = 8
_MARGIN = 1e-9
"""Of a bucket. It covers rounding, so that nobody at exactly the radius is in one left out."""


def _emit_keep_near(_: Any, packed: Any, at: Any, left: Any, circle: Any, out: Any, to: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def spread(value: Any) -> Any:
            lanes = ir.VectorType(value.type, LANES)(None)
            first = builder.insert_element(lanes, value, WORD(0))
            return builder.shuffle_vector(first, lanes, ir.VectorType(cgutils.int32_t, LANES)(None))

        def address(array: Any, index: Any) -> Any:
            cell = builder.gep(data_of(builder, array), [index])
            return builder.bitcast(cell, ir.VectorType(cell.type.pointee, LANES).as_pointer())

        def call(name: str, *given: Any) -> Any:
            form = ir.FunctionType(given[0].type, [each.type for each in given])
            return builder.call(cgutils.get_or_insert_function(builder.module, form, name), given)

        def squared(others: Any, own: Any, period: Any) -> Any:
            gap = call(f"llvm.fabs.v{LANES}f64", builder.fsub(others, own))
            around = builder.fsub(period, gap)
            gap = builder.select(builder.fcmp_ordered("<", around, gap), around, gap)
            return builder.fmul(gap, gap)

        arrays = cgutils.unpack_tuple(builder, args[0])
        xs, ys, rows = (builder.load(address(each, args[1]), align=4) for each in arrays)
        x, y, reach, width, height, asker = map(spread, cgutils.unpack_tuple(builder, args[3]))
        apart = builder.fadd(squared(xs, x, width), squared(ys, y, height))
        order = ir.VectorType(WORD, LANES)(list(range(LANES)))
        kept = builder.icmp_signed("<", order, spread(args[2]))
        kept = builder.and_(kept, builder.fcmp_ordered("<=", apart, reach))
        kept = builder.and_(kept, builder.icmp_signed("!=", builder.sext(rows, asker.type), asker))
        chosen = call(f"llvm.experimental.vector.compress.v{LANES}i32", rows, kept, rows)
        builder.store(chosen, address(args[4], args[5]), align=4)
        return builder.ctpop(builder.zext(builder.bitcast(kept, ir.IntType(LANES)), WORD))

    return types.int64(packed, types.int64, types.int64, circle, out, types.int64), emit


@primitive(_emit_keep_near)
def _keep_near(packed: Any, at: int, left: int, circle: Any, out: Any, to: int) -> int:
    """Of the next eight that are left, write the rows of those in a circle. Return how many."""
    (xs, ys, rows), (x, y, reach, width, height, asker), count = packed, circle, 0
    for each in range(at, at + min(left, LANES)):
        dx, dy = abs(xs[each] - x), abs(ys[each] - y)
        dx, dy = min(dx, width - dx), min(dy, height - dy)
        if dx * dx + dy * dy <= reach and rows[each] != asker:
            out[to + count] = rows[each]
            count += 1
    return count


@kernel(inline=True)
def bucket_of(plane: Plane, x: float, y: float) -> int:
    column = min(int(x * plane.density[0]), plane.across - 1)
    return min(int(y * plane.density[1]), plane.down - 1) * plane.across + column


@kernel(inline=True)
def _allot(plane: Plane, bucket: Bucket) -> None:
    bucket.start, bucket.room = plane.used, 2 * bucket.count + 2
    plane.used += bucket.room
    if plane.used + LANES > len(plane.packed_rows):
        grow(plane, plane.used + LANES, 0)


@kernel
def _enlarge(plane: Plane, bucket: Bucket) -> None:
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
def _index(run: Run, radius: float) -> None:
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
def push_within(run: Run, asker: int, radius: float, kinds: int) -> int:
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
            at, end = bucket.start + 0, bucket.start + bucket.count
            while True:
                count += _keep_near(packed, at, end - at, circle, cells, count)
                at += LANES
                if at >= end:
                    break
    found.count = count
    return count - start if kinds == ANY_KIND else keep_others(run, start, kinds, asker)
