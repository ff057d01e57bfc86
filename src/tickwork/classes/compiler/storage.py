"""Compiled reads and writes of fields, and of the items of groups."""

import enum
import math
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.registry import cpu_target
from numba.extending import lower_builtin

from tickwork.classes.compiler.types import (
    RUN,
    Binding,
    Cursor,
    HandleType,
    Refusal,
    SequenceType,
    bare,
    describe,
    packed,
    raise_if,
)
from tickwork.classes.fields import Field
from tickwork.classes.runtime.state import NO_AGENT, UNGUARDED, Callback
from tickwork.core.jit.lowering import WORD, data_of, set_apart

_REAL = ir.DoubleType()


def reach(context: Any, builder: Any, owner: Any, *path: str) -> Any:
    """A field of the run that a handle belongs to: `reach(…, "found", "count")`."""
    kind, value = RUN, builder.extract_value(owner, 0)
    for name in path:
        value = context.get_getattr(kind, name)(context, builder, kind, value, name)
        kind = kind.slots[name].kind
    return value


def assign(context: Any, builder: Any, owner: Any, value: Any, *path: str) -> None:
    kind = RUN
    for name in path[:-1]:
        kind = kind.slots[name].kind
    setter = context.get_setattr(path[-1], types.void(kind, types.int64))
    setter(builder, (reach(context, builder, owner, *path[:-1]), value))


def cell_of(builder: Any, array: Any, index: Any) -> Any:
    """One of an array of integers, widened."""
    cell = builder.load(builder.gep(data_of(builder, array), [index]))
    set_apart(cell, f"{cell.type.width} bits")
    return builder.sext(cell, WORD)


def cell_type(field: Field) -> Any:
    if issubclass(field.cell, enum.Enum):
        return cpu_target.typing_context.resolve_value_type(next(iter(field.cell)))
    return {float: types.float64, bool: types.boolean}.get(field.cell, types.int64)


def _address(context: Any, builder: Any, field: Field, owner: Any, at: Any) -> Any:
    column = builder.add(WORD(field.column), at)
    start = cell_of(builder, reach(context, builder, owner, "columns"), column)
    form = _REAL if field.cell is float else WORD
    return builder.gep(
        builder.inttoptr(start, form.as_pointer()), [builder.extract_value(owner, 1)]
    )


def load(context: Any, builder: Any, field: Field, owner: Any, at: Any) -> Any:
    word = builder.load(_address(context, builder, field, owner, at))
    set_apart(word, f"field {field.column}")
    return builder.icmp_signed("!=", word, WORD(0)) if field.cell is bool else word


def storing(field: Field, given: Any, announce: Binding) -> Callable[..., None]:
    """How to write a value of some type to a field, or to one part of it."""
    wanted = cell_type(field)
    fit = {
        types.float64: (types.Number, types.Boolean),
        types.int64: (types.Integer, types.Boolean),
    }
    if bare(given) != wanted and not isinstance(bare(given), fit.get(wanted, ())):
        hint = f"; declare it as a float, or use {field.cell.__name__}(…)"
        hint *= bare(given) == types.float64 and field.cell is int
        raise Refusal(
            f"'{field.name}' is {field.describe()}, and cannot be {describe(given)}{hint}"
        )

    def emit(context: Any, builder: Any, owner: Any, at: Any, value: Any) -> None:
        word = context.cast(builder, value, given, wanted)
        if field.cell is float:
            size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_REAL]), [word])
            is_unfit = builder.fcmp_unordered(">=", size, _REAL(math.inf))
            raise_if(context, builder, is_unfit, ValueError, f"'{field.name}' must stay finite")
        guarded = reach(context, builder, owner, "guarded")
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", guarded, WORD(UNGUARDED))):
            note_spot(context, builder, owner)
            row = builder.extract_value(owner, 1) if field.owner == "agent" else WORD(NO_AGENT)
            request = builder.add(WORD(Callback.WRITE + field.column), at)
            announce.emit(context, builder, [builder.extract_value(owner, 0), request, row])
        word = builder.zext(word, WORD) if field.cell is bool else word
        store = builder.store(word, _address(context, builder, field, owner, at))
        set_apart(store, f"field {field.column}")

    return emit


def note_spot(context: Any, builder: Any, owner: Any) -> None:
    if builder.spot:
        assign(context, builder, owner, WORD(builder.spot), "spot")


def read_numbers(owner: HandleType, field: Field) -> Binding:
    """Of any field but a reference."""
    cell = cell_type(field)
    if field.vector is list:
        kind = SequenceType((owner.program.vector,), cell, field)
    else:
        kind = types.UniTuple(cell, field.length) if field.vector else cell

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        if field.vector is list:
            return builder.insert_value(values[0], WORD(field.length), 2)
        parts = [load(context, builder, field, values[0], WORD(at)) for at in range(field.length)]
        return context.make_tuple(builder, kind, parts) if field.vector else parts[0]

    return Binding(kind, emit)


def write_numbers(field: Field, given: Any, announce: Binding) -> Binding:
    is_tuple = isinstance(bare(given), types.BaseTuple)
    parts = list(bare(given)) if is_tuple else [given]
    if is_tuple != bool(field.vector) or len(parts) != field.length:
        raise Refusal(f"'{field.name}' is {field.describe()}, and cannot be {describe(given)}")
    stores = [storing(field, each, announce) for each in parts]

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        owner, value = values
        if isinstance(given, types.Optional) and is_tuple:
            value = context.cast(builder, value, given, given.type)
        for at, store in enumerate(stores):
            part = builder.extract_value(value, at) if is_tuple else value
            store(context, builder, owner, WORD(at), part)
        return context.get_dummy_value()

    return Binding(types.none, emit)


def item_at(context: Any, builder: Any, kind: SequenceType, sequence: Any, at: Any) -> Any:
    if kind.field:
        return load(context, builder, kind.field, sequence, at)
    start, index = builder.extract_value(sequence, 1), cgutils.alloca_once_value(builder, at)
    is_listed = (
        builder.icmp_signed(">=", start, WORD(0)) if kind.item.role == "place" else cgutils.true_bit
    )
    with builder.if_then(is_listed):
        cells = reach(context, builder, sequence, "found", "cells")
        builder.store(cell_of(builder, cells, builder.add(start, at)), index)
    run = builder.extract_value(sequence, 0)
    return packed(context, builder, kind.item, run, builder.load(index))


@lower_builtin("getiter", SequenceType)
def _start(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    at = cgutils.alloca_once_value(builder, WORD(0))
    return packed(context, builder, signature.return_type, args[0], at)


@lower_builtin("iternext", Cursor)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    sequence, position = (builder.extract_value(args[0], member) for member in range(2))
    at = builder.load(position)
    is_left = builder.icmp_signed("<", at, builder.extract_value(sequence, 2))
    result.set_valid(is_left)
    with builder.if_then(is_left):
        result.yield_(item_at(context, builder, signature.args[0].sequence, sequence, at))
        builder.store(builder.add(at, WORD(1)), position)
