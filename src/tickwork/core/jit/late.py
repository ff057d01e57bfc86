"""Calls through a pointer, to a kernel that is chosen after its callers have been compiled.

A caller holds none of the callee's code, so a world that never binds a feature never compiles it.
The callee may also belong to a higher package than its caller, and may reach itself.
"""

import ctypes
import typing
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.callconv import RETCODE_OK

from tickwork.core.jit.lowering import WORD
from tickwork.core.kernel import COMPILED, kernel, prepare, primitive
from tickwork.core.state import Derived, Tables

T = TypeVar("T", bound=Tables)


class Late(Tables):
    """A kernel of the form `f(tables, first, second) -> int`, and the tables that it is given."""

    address: Derived[int]
    """Of the machine code, or 0 until it is bound."""
    tables: Derived[int]

    def bind(self, callee: Callable[[T, int, int], int], tables: T) -> None:
        """Compiles the callee, unless that has been done."""
        self.bound = callee, tables
        self.tables = tables._address
        if not COMPILED:
            self.address = id(self.bound)
            return
        prepare(callee)
        (compiled,) = typing.cast("Any", callee).entry.overloads.values()
        if compiled.signature.return_type != types.int64:
            raise TypeError(f"{callee.__name__} must return an int64")
        self.address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def _emit_call(_: Any, address: Any, tables: Any, first: Any, second: Any) -> Any:
    """By Numba's convention a function takes a place for its result and one for an exception."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result, raised = cgutils.alloca_once(builder, WORD), builder.function.args[1]
        given = [result, raised, builder.inttoptr(args[1], WORD.as_pointer()), *args[2:]]
        form = ir.FunctionType(RETCODE_OK.type, [each.type for each in given])
        code = builder.call(builder.inttoptr(args[0], form.as_pointer()), given)
        with builder.if_then(builder.icmp_signed("!=", code, RETCODE_OK), likely=False):
            builder.ret(code)
        return builder.load(result)

    return types.int64(*[types.int64] * 4), emit


@primitive(_emit_call)
def _call(address: int, tables: int, first: int, second: int) -> int:
    callee, given = ctypes.cast(address, ctypes.py_object).value
    return int(callee(given, first, second))


@kernel(inline=True)
def invoke(late: Late, first: int, second: int) -> int:
    """Call what has been bound, which something must have been."""
    return _call(late.address, late.tables, first, second)
