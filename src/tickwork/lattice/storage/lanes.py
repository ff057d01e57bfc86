"""`Lanes`: one 32-bit integer for each of sixteen nodes, which a kernel treats as one value.

Arithmetic works lane by lane, and a plain integer stands for itself in every lane. A comparison
gives a `Mask`. LLVM maps both to whatever vector registers the processor has, and with the JIT off
they are NumPy arrays. `where`, `minimum` and `maximum` take plain integers too, so a rule that is
written with them serves sixteen nodes or one.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import models, register_model

from tickwork.core.jit.lowering import broadcast
from tickwork.core.kernel import kernel, primitive

LANES = 16

Lanes: TypeAlias = Any
Mask: TypeAlias = Any


class LanesType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.vector = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"Lanes{bits}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        plain = types.Boolean if self.bits == 1 else types.Integer
        return Conversion.safe if isinstance(other, plain) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


MASK, NARROW, WIDE = LanesType(1), LanesType(32), LanesType(64)


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


@imputils.lower_cast(types.Integer, LanesType)
@imputils.lower_cast(types.Boolean, LanesType)
def _in_every_lane(context: Any, builder: Any, source: Any, kind: LanesType, value: Any) -> Any:
    if kind != MASK:
        value = context.cast(builder, value, source, types.Integer.from_bitwidth(kind.bits))
    return broadcast(builder, value, LANES)


def _common(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None)


def _define(name: str, build: Callable[..., Any], arity: int = 2, result: Any = None) -> None:
    """Give lanes an operator, and its in-place form if it has one."""

    class Typing(templates.AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            kind = _common(*args)
            return kind and templates.signature(result or kind, *[kind] * arity)

    for function in filter(None, (getattr(operator, f"__{i}{name}__", None) for i in ("", "i"))):
        templates.infer_global(function)(Typing)
        lower = imputils.lower_builtin(function, *[LanesType] * arity)
        lower(lambda _, builder, __, args: build(builder, *args))


def _quotient(builder: Any, top: Any, bottom: Any) -> Any:
    """Processors divide no integer vectors. Floats are exact for 0 ≤ top < 2²³ and bottom > 0."""
    real = ir.VectorType(ir.FloatType(), LANES)
    ratio = builder.fdiv(builder.sitofp(top, real), builder.sitofp(bottom, real))
    return builder.fptosi(ratio, top.type)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.icmp_signed(symbol, left, right)


for _name in ("add", "sub", "mul", "xor"):
    _define(_name, getattr(ir.IRBuilder, _name))
for _name, _symbol in dict(eq="==", ne="!=", lt="<", le="<=", gt=">", ge=">=").items():  # noqa: C408
    _define(_name, _comparison(_symbol), result=MASK)
_define("and", ir.IRBuilder.and_)
_define("or", ir.IRBuilder.or_)
_define("lshift", ir.IRBuilder.shl)
_define("rshift", ir.IRBuilder.ashr)
_define("floordiv", _quotient)
_define("mod", lambda builder, a, b: builder.sub(a, builder.mul(_quotient(builder, a, b), b)))
_define("neg", lambda builder, a: builder.sub(a.type(None), a), arity=1)
_define("invert", lambda builder, a: builder.xor(a, a.type([-1] * LANES)), arity=1)


class _Interpreted(np.ndarray[Any, Any]):
    """Lanes with the JIT off. They are values, so `a += b` must leave other names for `a` alone."""

    def _makes_a_new_value(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __iand__ = __ior__ = __ixor__ = _makes_a_new_value


def as_lanes(values: Any) -> Any:
    """NumPy values as an interpreted kernel should see them: lanes, or one plain integer."""
    if not np.ndim(values):
        return int(values)
    return np.asarray(values).astype(np.int64).view(_Interpreted)


def _emit_where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    kind = _common(chosen, otherwise) or (NARROW if mask == MASK else types.int64)
    return kind(mask, kind, kind), lambda _, builder, __, args: builder.select(*args)


@primitive(_emit_where)
def where(mask: Mask, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return as_lanes(np.where(mask, chosen, otherwise))


def _conversion(source: Any, target: Any, build: Callable[[Any, Any], Any]) -> Any:
    return primitive(lambda _, value: (target(source), lambda _, b, __, args: build(b, *args)))


_BITS, _WORD = ir.IntType(LANES), ir.IntType(64)


@_conversion(MASK, types.int64, lambda b, mask: b.zext(b.bitcast(mask, _BITS), _WORD))
def bits_of(mask: Mask) -> int:
    """A mask as an integer, with lane 0 lowest."""
    return int.from_bytes(np.packbits(np.broadcast_to(mask, LANES), bitorder="little"), "little")


@_conversion(types.int64, MASK, lambda b, bits: b.bitcast(b.trunc(bits, _BITS), MASK.vector))
def mask_of(bits: int) -> Mask:
    return as_lanes(bits >> np.arange(LANES) & 1) != 0


@_conversion(NARROW, WIDE, lambda builder, lanes: builder.sext(lanes, WIDE.vector))
def wide(lanes: Lanes) -> Lanes:
    """Lanes of 64 bits, whose arithmetic wraps."""
    return lanes


@_conversion(WIDE, NARROW, lambda builder, lanes: builder.trunc(lanes, NARROW.vector))
def narrow(lanes: Lanes) -> Lanes:
    """The low 32 bits of wide lanes."""
    return as_lanes(lanes.astype(np.int32))


def _sum(builder: Any, lanes: Any) -> Any:
    form = ir.FunctionType(_WORD, [WIDE.vector])
    add = cgutils.get_or_insert_function(
        builder.module, form, f"llvm.vector.reduce.add.v{LANES}i64"
    )
    return builder.call(add, [builder.sext(lanes, WIDE.vector)])


@_conversion(NARROW, types.int64, _sum)
def total(lanes: Lanes) -> int:
    return int(lanes.sum())


@kernel(inline=True)
def some(mask: Mask) -> bool:
    return bits_of(mask) != 0


@kernel(inline=True)
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


@kernel(inline=True)
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@kernel(inline=True)
def magnitude(value: Lanes) -> Lanes:
    return where(value < 0, -value, value)


@kernel(inline=True)
def within(value: Lanes, bound: int) -> Lanes:
    """The nearest value from `-bound` to `bound`. With a bound of 1, the sign."""
    return minimum(maximum(value, -bound), bound)
