"""The compiled twins of the functions in `handles.py`. Each takes the types of its operands."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from tickwork.classes import handles
from tickwork.classes.compiler.frontend import keep_last, require_set
from tickwork.classes.compiler.lists import keeping_last
from tickwork.classes.compiler.storage import cell_of, item_at, reach
from tickwork.classes.compiler.types import (
    Binding,
    HandleType,
    Known,
    Refusal,
    SequenceType,
    bare,
    describe,
    packed,
    raise_if,
)
from tickwork.core.jit.lowering import WORD


def _asking(question: Callable[[Any], Any], kind: Any) -> Any:
    if not isinstance(kind, Known | types.NoneType):
        raise Refusal(f"expected a class of agents, not {describe(kind)}")
    try:
        return question(kind.value if isinstance(kind, Known) else None)
    except TypeError as error:
        raise Refusal(str(error)) from None


def type_for(owner: HandleType, kind: Any) -> HandleType:
    return kind if type(kind) is HandleType else HandleType(_asking(owner.program.matching, kind))


def _handle(owner: HandleType, kind: Any, *indices: Any, is_group: bool = False) -> Binding:
    result = type_for(owner, kind)
    result = SequenceType((owner.program.group,), result) if is_group else result

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        given = zip(values[2:], indices, strict=True)
        words = [context.cast(builder, value, index, types.int64) for value, index in given]
        return packed(context, builder, result, builder.extract_value(values[0], 0), *words)

    return Binding(result, emit)


def model_of(run: Any, cls: type) -> Any:
    """Stands for the first handle, from which all others are made."""


def _model_of(run: Any, cls: Known) -> Binding:
    kind = HandleType((cls.value,))
    return Binding(kind, lambda context, builder, values: packed(context, builder, kind, values[0]))


def _item(sequence: SequenceType, at: Any) -> Binding:
    return Binding(sequence.item, lambda c, builder, values: item_at(c, builder, sequence, *values))


def _number(value: int) -> Binding:
    return Binding(types.int64, lambda *_: WORD(value))


def _whole(given: Any) -> Binding:
    if not isinstance(bare(given), types.Integer | types.Boolean):
        raise Refusal(f"expected an int, not {describe(given)}")
    return Binding(
        types.int64, lambda c, builder, values: c.cast(builder, values[0], given, types.int64)
    )


def poll(context: Any, builder: Any, values: Sequence[Any] = ()) -> Any:
    """Run Python's signal handlers. What one raises ends the call."""
    python = context.get_python_api(builder)
    form = ir.FunctionType(cgutils.int32_t, [])
    gil = python.gil_ensure()
    status = builder.call(
        cgutils.get_or_insert_function(builder.module, form, "PyErr_CheckSignals"), []
    )
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()


def _require_set(flag: Any, name: Any) -> Binding:
    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        is_unset = builder.not_(context.cast(builder, values[0], flag, types.boolean))
        message = f"'{name.literal_value}' is read before it is set"
        raise_if(context, builder, is_unset, UnboundLocalError, message)
        return context.get_dummy_value()

    return Binding(types.none, emit)


def has_class(context: Any, builder: Any, kind: HandleType, value: Any, classes: Any) -> Any:
    """Whether a handle is of one of some classes."""
    chosen = [each for each in kind.classes if each in classes]
    if len(chosen) in (0, len(kind.classes)):
        return cgutils.bool_t(bool(chosen))
    kinds = kind.program.kinds
    number = cell_of(
        builder, reach(context, builder, value, "kinds"), builder.extract_value(value, 1)
    )
    tests = [
        builder.icmp_signed("==", number, WORD(kinds.index(each)))
        if each in kinds
        else builder.icmp_signed(">=", number, WORD(len(kinds)))
        for each in chosen
    ]
    while len(tests) > 1:
        tests.append(builder.or_(tests.pop(), tests.pop()))
    return tests[0]


def unpacked(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """Whether a value is not None, and what it is then."""
    if not isinstance(kind, types.Optional):
        return cgutils.true_bit, value
    optional = context.make_helper(builder, kind, value)
    return cgutils.as_bool_bit(builder, optional.valid), optional.data


def _isinstance(given: Any, kinds: Any) -> Binding:
    wanted = list(kinds) if isinstance(kinds, types.BaseTuple) else [kinds]
    if not all(isinstance(each, Known) and isinstance(each.value, type) for each in wanted):
        raise Refusal("isinstance works only with the classes of a model")
    if not isinstance(kind := bare(given), HandleType):
        return Binding(types.boolean, lambda *_: cgutils.false_bit)
    classes = [each for each in kind.classes if issubclass(each, tuple(w.value for w in wanted))]

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        is_there, value = unpacked(context, builder, given, values[0])
        result = cgutils.alloca_once_value(builder, cgutils.false_bit)
        with builder.if_then(is_there):
            builder.store(has_class(context, builder, kind, value, classes), result)
        return builder.load(result)

    return Binding(types.boolean, emit)


def truth_of(given: Any) -> Binding:
    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        is_there, value = unpacked(context, builder, given, values[0])
        if not isinstance(bare(given), SequenceType):
            return is_there
        return builder.and_(is_there, cgutils.is_not_null(builder, builder.extract_value(value, 2)))

    return Binding(types.boolean, emit)


def sameness(one: Any, other: Any) -> Binding:
    """`is` and `==` are the same for agents, places and None."""
    is_sequence = isinstance(bare(one), SequenceType) or isinstance(bare(other), SequenceType)
    if is_sequence and types.none not in (one, other):
        raise Refusal("groups, and lists that are fields, cannot be compared; compare their items")

    def index(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if kind == types.none:
            return WORD(-2)
        is_there, inner = unpacked(context, builder, kind, value)
        role = ("agent", "place", "model", "group", "vector").index(bare(kind).role)
        tagged = builder.add(builder.extract_value(inner, 1), WORD(role << 40))
        return builder.select(is_there, tagged, WORD(-2))

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        indices = (
            index(context, builder, *each) for each in zip((one, other), values, strict=True)
        )
        return builder.icmp_signed("==", *indices)

    return Binding(types.boolean, emit)


def negated(test: Binding) -> Binding:
    return Binding(
        types.boolean, lambda c, builder, values: builder.not_(test.emit(c, builder, values))
    )


PRIMITIVES: dict[Any, Callable[..., Binding]] = {
    handles.handle: _handle,
    handles.group: lambda *operands: _handle(*operands, is_group=True),
    handles.item: _item,
    handles.mask_of: lambda owner, kind: _number(_asking(owner.program.mask_of, kind)),
    handles.number_of: lambda owner, kind: _number(_asking(owner.program.number_of, kind)),
    handles.whole: _whole,
    handles.poll: lambda: Binding(types.none, poll),
    model_of: _model_of,
    require_set: _require_set,
    keep_last: keeping_last,
    isinstance: _isinstance,
}
