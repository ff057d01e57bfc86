"""How compiled code reaches `Tables`: through one pointer to a block of words.

Word 0 is the Python object. Then each field takes a word, followed by the shape if it is an array.
Passing a hundred arrays so costs one register, and a call from Python unboxes one integer.
"""

from typing import Any, NamedTuple

import xxhash
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typing import templates
from numba.extending import NativeValue, models, register_model, unbox

from tickwork.core.jit.lowering import WORD, data_of, make_array, set_apart, shape_of


class Slot(NamedTuple):
    kind: Any
    word: int
    fixed: bool
    """Whether it keeps its value throughout a call, which lets LLVM hoist the load out of loops."""


class TablesType(types.Type):
    def __init__(self, name: str, slots: dict[str, Slot]) -> None:
        self.slots = slots
        super().__init__(f"{name}.{xxhash.xxh3_64_hexdigest(repr(slots).encode())}")


@register_model(TablesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: TablesType) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@unbox(TablesType)
def _unbox(kind: TablesType, tables: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(tables, "_address")
    block = c.builder.bitcast(c.pyapi.long_as_voidptr(address), WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(block)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = TablesType

    def generic_resolve(self, kind: TablesType, name: str) -> Any:
        return kind.slots[name].kind if name in kind.slots else None


@imputils.lower_getattr_generic(TablesType)
def _get(context: Any, builder: Any, kind: TablesType, block: Any, name: str) -> Any:
    slot = kind.slots[name]

    def load(offset: int, form: Any) -> Any:
        word = builder.gep(block, [WORD(slot.word + offset)])
        value = builder.load(builder.bitcast(word, form.as_pointer()))
        if slot.fixed:
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        else:
            set_apart(value, f"{kind}.{name}")
        return value

    if not isinstance(slot.kind, types.Array):
        return load(0, context.get_value_type(slot.kind))
    shape = [load(1 + axis, WORD) for axis in range(slot.kind.ndim)]
    return make_array(context, builder, slot.kind, load(0, cgutils.voidptr_t), shape)


@imputils.lower_setattr_generic(TablesType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    slot = signature.args[0].slots[name]
    if slot.fixed:
        raise TypeError(f"a kernel cannot replace {name!r}, which is not declared to move")
    words = [context.cast(builder, args[1], signature.args[1], slot.kind)]
    if isinstance(slot.kind, types.Array):
        address = builder.ptrtoint(data_of(builder, words[0]), WORD)
        words = [address, *shape_of(builder, words[0], slot.kind.ndim)]
    for offset, word in enumerate(words):
        store = builder.store(word, builder.gep(args[0], [WORD(slot.word + offset)]))
        set_apart(store, f"{signature.args[0]}.{name}")


def emit_grow(_: Any, tables: Any, first: Any, second: Any) -> Any:
    """Call `tables.grow(first, second)` in Python. What it raises ends the kernel."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        has_raised = builder.call(_grower(context, builder.module), args)
        with cgutils.if_unlikely(builder, has_raised):
            context.call_conv.return_exc(builder)

    return types.void(tables, types.int64, types.int64), emit


def _grower(context: Any, module: Any) -> Any:
    """Every `append` could call it, so it stays out of line."""
    form = ir.FunctionType(cgutils.bool_t, [WORD.as_pointer(), WORD, WORD])
    function = cgutils.get_or_insert_function(module, form, "tickwork.grow")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        function.attributes.add("cold")
        function.attributes.add("noinline")
        builder = ir.IRBuilder(function.append_basic_block())
        python, (block, *numbers) = context.get_python_api(builder), function.args
        gil = python.gil_ensure()
        owner = builder.inttoptr(builder.load(block), python.pyobj)
        boxed = [python.long_from_longlong(number) for number in numbers]
        result = python.call_method(owner, "grow", boxed)
        for each in (*boxed, result):
            python.decref(each)
        python.gil_release(gil)
        builder.ret(cgutils.is_null(builder, result))
    return function
