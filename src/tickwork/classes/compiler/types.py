"""Numba's types for handles, and for what is known of a value as the code is compiled."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numba.core import cgutils, errors, imputils, types
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import lower_builtin, lower_cast, models, register_model

from tickwork.classes.runtime.state import ClassRun
from tickwork.core.jit.lowering import WORD

RUN = ClassRun.numba_type()


class Binding(NamedTuple):
    """An operation for given types: the type of its result, and how to write its LLVM code."""

    result: Any
    emit: Callable[[Any, Any, Sequence[Any]], Any]
    """Takes Numba's context, the builder and the operands."""


class Refusal(errors.TypingError):
    """Numba keeps only the text of an error in typing, so the cause is marked within that."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"\0{cause}\0")


def cause_in(error: Exception) -> str | None:
    found = re.search("\0(.*?)\0", str(error), re.DOTALL)
    return found and found[1]


class HandleType(types.Type):
    """The run and two indices. Which of its classes an agent has is looked up when it matters."""

    def __init__(self, classes: tuple[Any, ...], item: Any = None, field: Any = None) -> None:
        self.classes, self.item, self.field = classes, item, field
        self.role, self.program = classes[0]._role, classes[0]._classes
        names = " or ".join(each.__name__ for each in classes)
        super().__init__(f"{self.role} of {describe(item)}" if item else names)

    @property
    def key(self) -> Any:
        return self.classes, self.item, self.field

    def unify(self, context: Any, other: Any) -> Any:
        if not isinstance(other, HandleType) or self.role != other.role:
            return None
        if self.role == "group":
            item = self.item.unify(context, other.item)
            return item and SequenceType(self.classes, item)
        either = (*self.classes, *other.classes)
        agents = tuple(each for each in self.program.agents if each in either)
        return HandleType(agents) if self.role == "agent" else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.unify(context, other) == other else None


class SequenceType(HandleType, types.IterableType):
    """A group, or the value of a field that is a list."""

    @property
    def iterator_type(self) -> "Cursor":
        return Cursor(self)


class Cursor(types.SimpleIteratorType):
    def __init__(self, sequence: SequenceType) -> None:
        self.sequence = sequence
        super().__init__(f"iterator over a {sequence}", sequence.item)

    @property
    def key(self) -> Any:
        return self.sequence


class Known(types.Dummy):
    """A class, a function or a namespace. It takes no room, since its type says what it is."""

    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(getattr(value, "__name__", "module"))

    @property
    def key(self) -> Any:
        return id(self.value)


class Member(NamedTuple):
    name: str
    after: type | None = None
    """For `super()`: the class after which the search starts."""


class Closure(types.Type):
    """A method with its `self`, or a function with the variables that it encloses."""

    def __init__(self, callee: Any, captured: tuple[Any, ...]) -> None:
        self.callee, self.captured = callee, captured
        super().__init__("method" if isinstance(callee, Member) else "function")

    @property
    def key(self) -> Any:
        return self.callee, self.captured


@register_model(HandleType)
@register_model(SequenceType)
class _HandleModel(models.StructModel):
    def __init__(self, manager: Any, kind: HandleType) -> None:
        members = [("run", RUN), ("first", types.int64), ("second", types.int64)]
        super().__init__(manager, kind, members)


@register_model(Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Cursor) -> None:
        members = [("sequence", kind.sequence), ("at", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


@register_model(Closure)
class _ClosureModel(models.StructModel):
    def __init__(self, manager: Any, kind: Closure) -> None:
        members = [(f"f{at}", each) for at, each in enumerate((*kind.captured, types.int64))]
        super().__init__(manager, kind, members)


register_model(Known)(models.OpaqueModel)
imputils.lower_constant(Known)(lambda context, *_: context.get_dummy_value())
lower_cast(HandleType, HandleType)(lambda context, builder, source, target, value: value)


@templates.infer_global(operator.eq)
class _Equality(templates.AbstractTemplate):
    """Numba's own lists compare their items through this."""

    def generic(self, args: Any, keywords: Any) -> Any:
        if all(type(each) is HandleType for each in args):
            return types.boolean(*args)
        return None


@lower_builtin(operator.eq, HandleType, HandleType)
def _equal(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if signature.args[0].role != signature.args[1].role:
        return cgutils.false_bit
    return builder.icmp_signed("==", *(builder.extract_value(each, 1) for each in args))


def packed(context: Any, builder: Any, kind: Any, *members: Any) -> Any:
    """A handle, a cursor or a closure. The members that are left out are zero."""
    value = context.get_value_type(kind)(None)
    for at, member in enumerate(members):
        value = builder.insert_value(value, WORD(member) if type(member) is int else member, at)
    return value


def bare(kind: Any) -> Any:
    """Without the chance of None, or the knowledge of a constant's value."""
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def native(operation: Any, *args: Any) -> Binding:
    """What Numba itself does."""
    typing = cpu_target.typing_context
    function = typing.resolve_value_type(operation)
    signature = typing.resolve_function_type(function, args, {})

    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        given = zip(values, args, signature.args, strict=True)
        cast = [context.cast(builder, *each) for each in given]
        return context.get_function(function, signature)(builder, cast)

    return Binding(signature.return_type, emit)


def raise_if(context: Any, builder: Any, condition: Any, error: type, message: str) -> None:
    with builder.if_then(condition, likely=False):
        context.call_conv.return_user_exc(builder, error, (message,))


def describe(kind: Any) -> str:
    """A type in Python's words."""
    if isinstance(kind, types.Optional):
        return f"{describe(kind.type)} or None"
    kind = types.unliteral(kind)
    if isinstance(kind, HandleType | Closure | Cursor | Known):
        return str(kind)
    if isinstance(kind, types.EnumMember | types.EnumClass):
        return kind.instance_class.__name__
    if isinstance(kind, types.BaseTuple):
        return f"({', '.join(map(describe, kind))})"
    if isinstance(kind, types.List) and kind.is_precise():
        return f"list of {describe(kind.dtype)}"
    return next((name for cls, name in _PLAIN_NAMES.items() if isinstance(kind, cls)), "value")


_PLAIN_NAMES = {
    types.Boolean: "bool",
    types.Integer: "int",
    types.Float: "float",
    types.NoneType: "None",
    types.UnicodeType: "str",
    types.List: "list",
    types.Array: "array",
    types.DictType: "dict",
    types.RangeType: "range",
    types.Callable: "function",
}
