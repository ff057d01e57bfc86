"""Shorter LLVM code for what kernels do most: index arrays, read fields and call each other.

Numba's general forms take about thirty instructions each, and the time to compile follows their
number. An index here also never counts from the end, which saves a test on every access.
"""

import functools
import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, lowering, types
from numba.core import ir as numba_ir
from numba.core.callconv import RETCODE_OK
from numba.core.registry import cpu_target
from numba.np import arrayobj

WORD = ir.IntType(64)

_ITEMS, _DATA, _SHAPE, _STRIDES = 2, 4, 5, 6
"""Positions in Numba's record of an array."""


def make_array(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """A C-ordered array over memory that something else keeps alive."""
    form = context.get_value_type(kind)
    stride = WORD(_size_of(kind.dtype))
    blank = [None, None, None, stride, None, None, form.elements[_STRIDES]([stride] * len(shape))]
    array = builder.insert_value(form(blank), builder.bitcast(address, form.elements[_DATA]), _DATA)
    items = None
    for axis, extent in reversed(list(enumerate(shape))):
        array = builder.insert_value(array, extent, [_SHAPE, axis])
        if items is not None:
            array = builder.insert_value(array, builder.mul(items, stride), [_STRIDES, axis])
        items = extent if items is None else builder.mul(items, extent)
    return builder.insert_value(array, items, _ITEMS)


@functools.cache
def _size_of(cell: Any) -> int:
    context = cpu_target.target_context
    return int(context.get_abi_sizeof(context.get_data_type(cell)))


def data_of(builder: Any, array: Any) -> Any:
    return builder.extract_value(array, _DATA)


def shape_of(builder: Any, array: Any, dimensions: int) -> list[Any]:
    return [builder.extract_value(array, [_SHAPE, axis]) for axis in range(dimensions)]


def stride_of(builder: Any, array: Any) -> Any:
    return builder.extract_value(array, [_STRIDES, 0])


def with_data(builder: Any, array: Any, address: Any) -> Any:
    return builder.insert_value(array, builder.bitcast(address, array.type.elements[_DATA]), _DATA)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with the same value in each lane."""
    blank = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(blank, value, WORD(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, lanes)(None))


def set_apart(access: Any, name: str) -> None:
    """Tell LLVM that a load or store cannot touch what any access of another name touches."""
    access.set_metadata("tbaa", _tag(access.module, name))


@functools.lru_cache(64)
def _tag(module: Any, name: str) -> Any:
    kind = module.add_metadata([name, module.add_metadata(["tickwork"]), WORD(0)])
    return module.add_metadata([kind, kind, WORD(0)])


def _variable(builder: Any, form: Any) -> Any:
    """Numba would zero it, for the sake of reference counts."""
    with builder.goto_entry_block():
        return builder.alloca(form)


def call_of(description: Any, library: Any) -> Any:
    """How to call a translated kernel. It shares the caller's place for an exception."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([library])
        callee = context.declare_function(builder.module, description)
        result = _variable(builder, callee.args[0].type.pointee)
        packed = context.get_arg_packer(description.argtypes).as_arguments(builder, args)
        code = builder.call(callee, [result, builder.function.args[1], *packed])
        with builder.if_then(builder.icmp_signed("!=", code, RETCODE_OK), likely=False):
            builder.ret(code)
        return context.get_returned_value(builder, description.restype, builder.load(result))

    return emit


class Lean(lowering.Lower):
    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, numba_ir.Del):
            return
        block, name = self.builder.block, self._touched_by(inst)
        start = len(block.instructions)
        super().lower_inst(inst)
        for each in block.instructions[start:] if name else ():
            is_access = each.opname in ("load", "store")
            if is_access and not isinstance(each.operands[-1], ir.AllocaInstr):
                set_apart(each, name)

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        return _variable(self.builder, lltype)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self._alloca_var(name, self.typeof(name))
            self.builder.store(value, self.varmap[name])

    def lower_binop(self, result: Any, expr: Any, operation: Any) -> Any:
        """Numba would work out the types again, up to four times. Only a power gains by that."""
        signature, cast = self.fndesc.calltypes[expr], self.context.cast
        is_power = operation in (operator.pow, operator.ipow)
        if is_power or not all(type(each) is types.Integer for each in signature.args):
            return super().lower_binop(result, expr, operation)
        operands = [
            cast(self.builder, self.loadvar(each.name), self.typeof(each.name), kind)
            for each, kind in zip((expr.lhs, expr.rhs), signature.args, strict=True)
        ]
        value = self.context.get_function(operation, signature)(self.builder, operands)
        return cast(self.builder, value, signature.return_type, result)

    def _touched_by(self, inst: Any) -> str:
        """A name for the field of a row, or the type of cell, that a statement reads or writes."""
        read: Any = inst.value if isinstance(inst, numba_ir.Assign) else None
        operation = read.op if isinstance(read, numba_ir.Expr) else None
        if isinstance(inst, numba_ir.SetAttr) or operation == "getattr":
            row = self.typeof((read.value if operation else inst.target).name)
            is_row = isinstance(row, types.Record)
            return f"{list(row.fields)}.{(read if operation else inst).attr}" if is_row else ""
        if isinstance(inst, numba_ir.SetItem) or operation == "getitem":
            array = self.typeof((read.value if operation else inst.target).name)
            # A column of rows gets no name, since the same bytes are also reached as a field.
            cell = array.dtype if isinstance(array, types.Array) and array.layout == "C" else None
            return f"{cell.bitwidth} bits" if isinstance(cell, types.Integer) else ""
        return ""

    def lower_expr(self, result: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(result, types.NestedArray):
            offset = self.typeof(expr.value.name).offset(expr.attr)
            row = self.loadvar(expr.value.name)
            address = self.builder.gep(row, [WORD(0), WORD(offset)])
            return make_array(
                self.context, self.builder, result, address, [*map(WORD, result.shape)]
            )
        if expr.op == "static_getitem" and isinstance(expr.index, str):
            rows = self.typeof(expr.value.name)
            if isinstance(rows, types.Array) and rows.ndim == 1 and rows.layout == "C":
                return self._column(result, expr.value, rows.dtype.offset(expr.index))
        called = self.typeof(expr.func.name) if expr.op == "call" else None
        is_len = getattr(called, "typing_key", None) is len
        if is_len and isinstance(self.typeof(expr.args[0].name), types.Array):
            return shape_of(self.builder, self.loadvar(expr.args[0].name), 1)[0]
        return super().lower_expr(result, expr)

    def _column(self, kind: Any, rows: Any, offset: int) -> Any:
        """One field of all the rows."""
        builder, whole = self.builder, self.loadvar(rows.name)
        start = builder.bitcast(data_of(builder, whole), cgutils.voidptr_t)
        shape, stride = shape_of(builder, whole, 1), WORD(self.typeof(rows.name).dtype.size)
        column = make_array(self.context, builder, kind, builder.gep(start, [WORD(offset)]), shape)
        return builder.insert_value(column, stride, [_STRIDES, 0])

    def lower_getitem(self, result: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if not self._is_plain(array, index):
            return super().lower_getitem(result, expr, array, index, signature)
        address, rest = self._locate(array, index)
        if rest:
            return make_array(self.context, self.builder, signature.return_type, address, rest)
        value = arrayobj.load_item(self.context, self.builder, self.typeof(array.name), address)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        kind = self.typeof(array.name)
        if not self._is_plain(array, index) or len(self._kinds_in(index)) < kind.ndim:
            super().lower_setitem(array, index, value, signature)
            return
        cell = self.context.cast(
            self.builder, self.loadvar(value.name), self.typeof(value.name), kind.dtype
        )
        arrayobj.store_item(self.context, self.builder, kind, cell, self._locate(array, index)[0])

    def _kinds_in(self, index: Any) -> list[Any]:
        kind = self.typeof(index.name)
        return list(kind) if isinstance(kind, types.BaseTuple) else [kind]

    def _is_plain(self, array: Any, index: Any) -> bool:
        kind = self.typeof(array.name)
        are_integers = all(isinstance(each, types.Integer) for each in self._kinds_in(index))
        is_array = isinstance(kind, types.Array)
        return is_array and (kind.layout == "C" or kind.ndim == 1) and are_integers

    def _locate(self, array: Any, index: Any) -> tuple[Any, list[Any]]:
        """The address at an index, and the shape of what lies there."""
        builder, kinds = self.builder, self._kinds_in(index)
        whole, given = self.loadvar(array.name), self.loadvar(index.name)
        is_tuple = isinstance(self.typeof(index.name), types.BaseTuple)
        parts = cgutils.unpack_tuple(builder, given, len(kinds)) if is_tuple else [given]
        dimensions = self.typeof(array.name).ndim
        needs_extents = dimensions > 1 or config.BOUNDSCHECK
        shape = shape_of(builder, whole, dimensions) if needs_extents else [None]
        offset = None
        for axis, extent in enumerate(shape):
            offset = offset and builder.mul(offset, extent)
            if axis < len(parts):
                part = self.context.cast(builder, parts[axis], kinds[axis], types.intp)
                offset = builder.add(offset, part) if offset else part
                if config.BOUNDSCHECK:
                    cgutils.do_boundscheck(self.context, builder, part, extent, axis)
        data = data_of(builder, whole)
        if self.typeof(array.name).layout != "C":
            distance = builder.mul(offset, stride_of(builder, whole))
            address = builder.gep(
                builder.bitcast(data, cgutils.voidptr_t), [distance], inbounds=True
            )
            return builder.bitcast(address, data.type), []
        return builder.gep(data, [offset], inbounds=True), shape[len(parts) :]
