"""Operations on eight agents at once, for the searches of neighbours."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from tickwork.core.jit.lowering import WORD, broadcast, data_of
from tickwork.core.kernel import primitive
from tickwork.truth.state import NOBODY

LANES = 8
"""Each array that is read or written here must have so many cells to spare."""


def _address(builder: Any, array: Any, index: Any) -> Any:
    cell = builder.gep(data_of(builder, array), [index])
    return builder.bitcast(cell, ir.VectorType(cell.type.pointee, LANES).as_pointer())


def _call(builder: Any, name: str, *given: Any) -> Any:
    form = ir.FunctionType(given[0].type, [each.type for each in given])
    return builder.call(cgutils.get_or_insert_function(builder.module, form, name), given)


def _write_kept(builder: Any, rows: Any, kept: Any, out: Any, to: Any) -> Any:
    chosen = _call(builder, f"llvm.experimental.vector.compress.v{LANES}i32", rows, kept, rows)
    builder.store(chosen, _address(builder, out, to), align=4)
    return builder.ctpop(builder.zext(builder.bitcast(kept, ir.IntType(LANES)), WORD))


def _emit_keep_somebody(_: Any, rows: Any, at: Any, wanted: Any, out: Any, to: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = builder.load(_address(builder, *args[:2]), align=4)
        bits = builder.trunc(args[2], ir.IntType(LANES))
        kept = builder.bitcast(bits, ir.VectorType(cgutils.bool_t, LANES))
        kept = builder.and_(kept, builder.icmp_signed("!=", rows, rows.type([NOBODY] * LANES)))
        return _write_kept(builder, rows, kept, *args[3:])

    return types.int64(rows, types.int64, types.int64, out, types.int64), emit


@primitive(_emit_keep_somebody)
def keep_somebody(rows: Any, at: int, wanted: int, out: Any, to: int) -> int:
    """Of the next eight rows, write those whose bit is wanted, but for NOBODY. Return how many."""
    count = 0
    for lane in range(LANES):
        if wanted >> lane & 1 and rows[at + lane] != NOBODY:
            out[to + count] = rows[at + lane]
            count += 1
    return count


def _emit_keep_near(_: Any, packed: Any, at: Any, left: Any, circle: Any, out: Any, to: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def squared(others: Any, own: Any, period: Any) -> Any:
            gap = _call(builder, f"llvm.fabs.v{LANES}f64", builder.fsub(others, own))
            around = builder.fsub(period, gap)
            gap = builder.select(builder.fcmp_ordered("<", around, gap), around, gap)
            return builder.fmul(gap, gap)

        arrays, numbers = (cgutils.unpack_tuple(builder, args[at]) for at in (0, 3))
        xs, ys, rows = (builder.load(_address(builder, each, args[1]), align=4) for each in arrays)
        x, y, reach, width, height, asker = (broadcast(builder, each, LANES) for each in numbers)
        apart = builder.fadd(squared(xs, x, width), squared(ys, y, height))
        order = ir.VectorType(WORD, LANES)(list(range(LANES)))
        kept = builder.icmp_signed("<", order, broadcast(builder, args[2], LANES))
        kept = builder.and_(kept, builder.fcmp_ordered("<=", apart, reach))
        kept = builder.and_(kept, builder.icmp_signed("!=", builder.sext(rows, asker.type), asker))
        return _write_kept(builder, rows, kept, *args[4:])

    return types.int64(packed, types.int64, types.int64, circle, out, types.int64), emit


@primitive(_emit_keep_near)
def keep_near(packed: Any, at: int, left: int, circle: Any, out: Any, to: int) -> int:
    """Of the next eight that are left, write the rows of those in a circle. Return how many."""
    (xs, ys, rows), (x, y, reach, width, height, asker), count = packed, circle, 0
    for each in range(at, at + min(left, LANES)):
        dx, dy = abs(xs[each] - x), abs(ys[each] - y)
        dx, dy = min(dx, width - dx), min(dy, height - dy)
        if dx * dx + dy * dy <= reach and rows[each] != asker:
            out[to + count] = rows[each]
            count += 1
    return count
