"""How compiled code calls a function: one that is translated with it, or a finished kernel."""

import importlib
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils, types
from numba.core.callconv import RETCODE_NONE, RETCODE_OK

from tickwork.classes.compiler.types import Binding, Refusal, bare, describe
from tickwork.core.kernel import prepare

_SUCCESSES = RETCODE_OK, RETCODE_NONE


def link_kernel(module: str, name: str) -> Any:
    """Compile a kernel, or fetch it from the cache, and let other code call it by its name.

    The engine's part of a model is thus compiled once for all models, and not once for each.
    """
    kernel = getattr(importlib.import_module(module), name)
    prepare(kernel)
    (compiled,) = kernel.entry.overloads.values()
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    llvm.add_symbol(f"{module}.{name}", address)
    return compiled.signature


def kernel_call(module: str, name: str, args: tuple[Any, ...]) -> Binding:
    signature = link_kernel(module, name)
    for given, wanted in zip(args, signature.args, strict=True):
        is_whole = isinstance(bare(given), types.Integer | types.Boolean)
        if bare(given) != wanted and not (is_whole and isinstance(wanted, types.Number)):
            raise Refusal(f"expected {describe(wanted)}, not {describe(given)}")
    return call(f"{module}.{name}", signature, args, [])


def call(symbol: str, signature: Any, args: tuple[Any, ...], libraries: list[Any]) -> Binding:
    result = signature.return_type

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        given = zip(values, args, signature.args, strict=True)
        cast = [context.cast(builder, *each) for each in given]
        context.add_linking_libs(libraries)
        form = context.call_conv.get_function_type(result, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, form, symbol)
        slot = cgutils.alloca_once(builder, callee.args[0].type.pointee, zfill=True)
        operands = context.get_arg_packer(signature.args).as_arguments(builder, cast)
        status = builder.call(callee, [slot, builder.function.args[1], *operands])
        is_value, is_none = (builder.icmp_signed("==", status, each) for each in _SUCCESSES)
        with cgutils.if_unlikely(builder, builder.not_(builder.or_(is_value, is_none))):
            builder.ret(status)
        value = context.get_returned_value(builder, result, builder.load(slot))
        if not isinstance(result, types.Optional):
            return value
        some = context.make_optional_value(builder, result.type, value)
        return builder.select(is_none, context.make_optional_none(builder, result.type), some)

    return Binding(result, emit)
