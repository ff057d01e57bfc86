"""Single machine operations that Numba does not offer. Only kernels can call them."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from tickwork.core.jit.fallback import widened
from tickwork.core.jit.lowering import WORD, broadcast, data_of, make_array, stride_of, with_data
from tickwork.core.kernel import kernel, primitive

_MASK = 2**64 - 1
_INT = types.int64
_LINE = 64
_LONGEST_FETCH = 2048
_ALIGNMENT = 16
"""Of any array. A cell whose size does not divide it can lie across two cache lines."""


def _instruction(arity: int, build: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, *args)

    typed = _INT(*[_INT] * arity), emit
    return primitive((lambda _, a: typed) if arity == 1 else (lambda _, a, b: typed))


def _allow_overflow(builder: Any, value: Any) -> Any:
    """Numba promises LLVM that no signed sum overflows, so LLVM may discard one that does."""
    if getattr(value, "opname", None) in ("add", "sub", "mul"):
        value.flags = []
        for operand in value.operands:
            _allow_overflow(builder, operand)
    return value


@_instruction(1, _allow_overflow)
def wrap(value: int) -> int:
    """A sum, product or shift modulo 2⁶⁴, as the int64 that compiled code would hold."""
    return ((value + 2**63) & _MASK) - 2**63


@_instruction(2, lambda builder, value, bits: builder.lshr(value, bits))
def shift_right(value: int, bits: int) -> int:
    """Shift in zeros, by 1 to 63 bits."""
    return (value & _MASK) >> bits


@_instruction(1, lambda builder, value: builder.ctpop(value))
def count_ones(value: int) -> int:
    return (value & _MASK).bit_count()


@_instruction(1, lambda builder, value: builder.cttz(value, cgutils.false_bit))
def lowest_one(value: int) -> int:
    """The position of the lowest set bit, or 64."""
    return (value & -value).bit_length() - 1 if value else 64


@kernel(inline=True)
def as_int64(value: int) -> int:
    """A narrow integer or a flag as an int64. Numba's `int` keeps the width that it is given."""
    return value + 0


def _select(builder: Any, *operands: Any) -> Any:
    chosen = builder.select(*operands)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _emit_choose(_: Any, condition: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _select(builder, *args)

    return _INT(types.boolean, _INT, _INT), emit


@primitive(_emit_choose)
def choose(condition: bool, first: int, second: int) -> int:
    """`first if condition else second`, for a condition on which a branch would guess wrong."""
    return first if condition else second


def _emit_skip_if(_: Any, condition: Any, array: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(data_of(builder, args[1]), cgutils.voidptr_t)
        later = builder.gep(start, [builder.mul(args[2], stride_of(builder, args[1]))])
        return with_data(builder, args[1], _select(builder, args[0], later, start))

    return array(types.boolean, array, _INT), emit


@primitive(_emit_skip_if)
def skip_if(condition: bool, array: Any, count: int) -> Any:
    """`choose` between `array[count:]` and the array. The result's length is not to be used."""
    return array[count:] if condition else array


def _emit_bits_between(_: Any, array: Any, start: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cell = ir.IntType(array.dtype.bitwidth)
        lanes = ir.VectorType(cell, 64)
        cells = builder.load(
            builder.bitcast(_address(builder, *args[:2]), lanes.as_pointer()), align=1
        )
        least, most = (broadcast(builder, builder.trunc(each, cell), 64) for each in args[2:])
        above, below = (
            builder.icmp_signed(">=", cells, least),
            builder.icmp_signed("<=", cells, most),
        )
        return builder.bitcast(builder.and_(above, below), WORD)

    return (
        (_INT(array, _INT, _INT, _INT), emit) if array.dtype in (types.int8, types.int32) else None
    )


@primitive(_emit_bits_between)
def bits_between(array: Any, start: int, low: int, high: int) -> int:
    """A bit for each of the 64 int8 or int32 from `start` on that is from `low` to `high`."""
    cells = np.asarray(array[start : start + 64])
    return int(np.packbits((low <= cells) & (cells <= high), bitorder="little").view("<i8")[0])


def _address(builder: Any, array: Any, index: Any) -> Any:
    return builder.gep(data_of(builder, array), [index])


def _emit_fetch(_: Any, array: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        i32 = ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, i32, i32, i32])
        hint = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        start = builder.bitcast(data_of(builder, args[0]), cgutils.voidptr_t)
        builder.call(hint, [builder.gep(start, [args[1]]), i32(0), i32(3), i32(1)])

    return types.void(array, _INT), emit


@primitive(_emit_fetch)
def _fetch_line(array: Any, byte: int) -> None:
    """Start loading the cache line that holds a byte of an array."""


@kernel(inline=True)
def prefetch(array: Any, index: int) -> None:
    """Start loading a cell. An index out of range is harmless."""
    _fetch_line(array, index * array.itemsize)
    if _ALIGNMENT % array.itemsize:
        _fetch_line(array, (index + 1) * array.itemsize - 1)


@kernel(inline=True)
def prefetch_run(array: Any, start: int, count: int) -> None:
    """The same for consecutive cells. Up to two lines' worth take no branch."""
    first, last = start * array.itemsize, (start + count) * array.itemsize - 1
    _fetch_line(array, first)
    _fetch_line(array, min(first + _LINE, last))
    _fetch_rest(array, first + 2 * _LINE, last)


@kernel(inline=True)
def prefetch_list(array: Any) -> None:
    """The same for a whole list and the cell after it, or as much as is worth having of a long one.

    A short one is touched at six evenly spaced bytes, so that no branch depends on its length.
    """
    last = min((len(array) + 1) * array.itemsize - 1, _LONGEST_FETCH)
    step = min(last * 13 >> 6, _LINE)  # Just over a fifth.
    _fetch_line(array, 0)
    _fetch_line(array, step)
    _fetch_line(array, 2 * step)
    _fetch_line(array, 3 * step)
    _fetch_line(array, 4 * step)
    _fetch_rest(array, 5 * _LINE, last)


@kernel(inline=True)
def _fetch_rest(array: Any, byte: int, last: int) -> None:
    while byte < last:
        _fetch_line(array, byte)
        byte += _LINE
    _fetch_line(array, last)


def _emit_window(_: Any, array: Any, start: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(builder, args[0], args[1])
        return make_array(context, builder, array, address, [args[2]])

    return array(array, _INT, _INT), emit


@primitive(_emit_window)
def window(array: Any, start: int, length: int) -> Any:
    """`array[start : start + length]`, without the clamping that makes a slice slow."""
    return array[start : start + length]


def _emit_array_at(_: Any, like: Any, address: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.inttoptr(args[1], cgutils.voidptr_t)
        return make_array(context, builder, like, address, [args[2]])

    return like(like, _INT, _INT), emit


@primitive(_emit_array_at)
def array_at(like: Any, address: int, length: int) -> Any:
    """An array of the same type as `like`, over memory that something else keeps alive."""
    memory = (ctypes.c_char * (length * like.itemsize)).from_address(address)
    return widened(np.frombuffer(memory, like.dtype))


def _emit_copy(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        size = WORD(context.get_abi_sizeof(context.get_data_type(target.dtype)))
        ends = (
            _address(builder, *args[:2]),
            _address(builder, *args[2:4]),
        )
        cgutils.raw_memmove(builder, *ends, args[4], size)

    if target.dtype == source.dtype:
        return types.void(target, _INT, source, _INT, _INT), emit
    return None


@primitive(_emit_copy)
def copy_cells(target: Any, to: int, source: Any, start: int, count: int) -> None:
    """Copy `count` cells. The two ranges may overlap."""
    target[to : to + count] = source[start : start + count].copy()
