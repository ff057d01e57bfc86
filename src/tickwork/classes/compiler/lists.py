"""Making and growing lists. Numba's own way is for lists that threads may share, and none is."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.cpython.listobj import ListInstance, ListPayloadAccessor

from tickwork.classes.compiler.types import Binding
from tickwork.core.jit.lowering import WORD, set_apart

_FIRST_ROOM = 32
_MOST_FIRST_ROOM = 1024
_DATA_WORD = 3
"""Of Numba's record of an allocation, whose first word is its count of references."""


def appenders_in(block: Any, typeof: Callable[[str], Any]) -> dict[str, str]:
    """The list of each temporary that holds an `append`, if that needs no reference of its own.

    It needs none if it is called within the block, throughout which the list's variable stays.
    """
    assignments = list(block.find_insts(ir.Assign))
    deleted = {each.value for each in block.find_insts(ir.Del)}
    called = {each.func.name for each in block.find_exprs("call") if not each.vararg}
    found: dict[str, str] = {}
    for each in assignments:
        made, name = each.value, each.target.name
        found = {method: listed for method, listed in found.items() if listed != name}
        is_append = isinstance(made, ir.Expr) and made.op == "getattr" and made.attr == "append"
        if is_append and each.target.is_temp and name in called & deleted:
            listed = made.value.name
            if isinstance(typeof(listed), types.List) and listed not in deleted:
                found[name] = listed
    return found


def count_references(context: Any, builder: Any, kind: Any, value: Any, change: int) -> None:
    """Add 1 or -1 for each list or array in a value, without locking the bus as Numba does."""
    for _, block in context.nrt.get_meminfos(builder, kind, value):
        builder.call(_counter(builder.module), [block, WORD(change)])


def _counter(module: Any) -> Any:
    """A constant has no record of an allocation, and so no count."""
    form = llvm.FunctionType(llvm.VoidType(), [cgutils.voidptr_t, WORD])
    function = cgutils.get_or_insert_function(module, form, "count_references")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        builder, (block, change) = llvm.IRBuilder(function.append_basic_block()), function.args
        with builder.if_then(cgutils.is_not_null(builder, block)):
            address = builder.bitcast(block, WORD.as_pointer())
            count = builder.add(builder.load(address), change)
            builder.store(count, address)
            with builder.if_then(cgutils.is_null(builder, count)):
                form = llvm.FunctionType(llvm.VoidType(), [cgutils.voidptr_t])
                free = cgutils.get_or_insert_function(module, form, "NRT_MemInfo_call_dtor")
                builder.call(free, [block])
        builder.ret_void()
    return function


def with_room_for(context: Any, builder: Any, kind: Any, items: Any) -> Any:
    """An empty list, which need not grow to take so many items unless they are very many."""
    is_few = builder.icmp_signed("<", items, WORD(_MOST_FIRST_ROOM))
    room = builder.select(is_few, items, WORD(_MOST_FIRST_ROOM))
    return ListInstance.allocate(context, builder, kind, room).value


class _Contents:
    """Where a list's length and items now lie. LLVM is told that no field can lie there too."""

    def __init__(self, context: Any, builder: Any, kind: Any, values: Any) -> None:
        self._builder = builder
        self.listed = ListInstance(context, builder, kind, values)
        record = builder.bitcast(self.listed.meminfo, cgutils.voidptr_t.as_pointer())
        address = builder.load(builder.gep(record, [WORD(_DATA_WORD)]))
        set_apart(address, "list address")
        self.payload = ListPayloadAccessor(context, builder, kind, address)._payload

    def read(self, name: str) -> Any:
        value = self._builder.load(self.payload._get_ptr_by_name(name))
        set_apart(value, f"list {name}")
        return value

    def set_size(self, size: Any) -> None:
        set_apart(self._builder.store(size, self.payload._get_ptr_by_name("size")), "list size")


def append(context: Any, builder: Any, kind: Any, values: Any, item: Any) -> None:
    contents = _Contents(context, builder, kind, values)
    size = contents.read("size")
    with cgutils.if_unlikely(builder, builder.icmp_signed("==", size, contents.read("allocated"))):
        contents.listed.resize(builder.add(builder.add(size, size), WORD(_FIRST_ROOM)))
    contents = _Contents(context, builder, kind, values)
    cell = cgutils.gep(builder, contents.payload._get_ptr_by_name("data"), size)
    stored = context.data_model_manager[kind.dtype].as_data(builder, item)
    set_apart(builder.store(stored, cell), "list items")
    contents.set_size(builder.add(size, WORD(1)))
    count_references(context, builder, kind.dtype, item, 1)


def keeping_last(kind: Any, test: Any, wanted: Any) -> Binding:
    """Take the last item off again, unless a test came out as wanted."""

    def emit(context: Any, builder: Any, values: Any) -> Any:
        contents = _Contents(context, builder, kind, values[0])
        given = zip(values[1:], (test, wanted), strict=True)
        outcomes = (context.cast(builder, *each, types.boolean) for each in given)
        is_dropped = builder.xor(*outcomes)
        size = builder.sub(contents.read("size"), builder.zext(is_dropped, WORD))
        if context.data_model_manager[kind.dtype].contains_nrt_meminfo():
            with builder.if_then(is_dropped):
                contents.listed.clear_value(size)
        contents.set_size(size)
        return context.get_dummy_value()

    return Binding(types.none, emit)
