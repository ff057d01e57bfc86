"""Appending to a list. Numba's own way locks the bus twice each time, to count references."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, ir, types
from numba.cpython.listobj import ListInstance

from tickwork.classes.compiler.types import Binding
from tickwork.core.jit.lowering import WORD

_FIRST_ROOM = 32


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


def append(context: Any, builder: Any, kind: Any, values: Any, item: Any) -> None:
    listed = ListInstance(context, builder, kind, values)
    size = listed.size
    with cgutils.if_unlikely(builder, builder.icmp_signed("==", size, listed._payload.allocated)):
        listed.resize(builder.add(builder.add(size, size), WORD(_FIRST_ROOM)))
    listed.size = builder.add(size, WORD(1))
    listed.setitem(size, item, incref=True)


def keeping_last(kind: Any, test: Any, wanted: Any) -> Binding:
    """Take the last item off again, unless a test came out as wanted."""

    def emit(context: Any, builder: Any, values: Any) -> Any:
        listed = ListInstance(context, builder, kind, values[0])
        given = zip(values[1:], (test, wanted), strict=True)
        outcomes = (context.cast(builder, *each, types.boolean) for each in given)
        is_dropped = builder.xor(*outcomes)
        size = builder.sub(listed.size, builder.zext(is_dropped, WORD))
        if context.data_model_manager[kind.dtype].contains_nrt_meminfo():
            with builder.if_then(is_dropped):
                listed.clear_value(size)
        listed.size = size
        return context.get_dummy_value()

    return Binding(types.none, emit)
