"""What each operation means when an operand is a handle, or when Numba's meaning is not Python's.

Typing and lowering both ask `Operations`, and leave to Numba whatever it has no binding for.
"""

import functools
import inspect
import operator
import types as python_types
from collections.abc import Callable, Sequence
from typing import Any

from numba.core import cgutils, imputils, types
from numba.core.registry import cpu_target

from tickwork.classes import api, handles, library, tasks
from tickwork.classes.access import FieldAccess, in_place_only, reader_of
from tickwork.classes.compiler import primitives, storage
from tickwork.classes.compiler.calls import kernel_call
from tickwork.classes.compiler.frontend import Inner, Super
from tickwork.classes.compiler.types import (
    RUN,
    Binding,
    Closure,
    HandleType,
    Known,
    Member,
    Refusal,
    SequenceType,
    bare,
    describe,
    native,
    packed,
    raise_if,
)
from tickwork.classes.fields import NO_LINK, Field
from tickwork.core.errors import unknown
from tickwork.core.jit.compiler import Callee
from tickwork.core.jit.lowering import WORD

Translate = Callable[[Any, tuple[Any, ...]], Binding]

_DUNDERS = {
    len: "__len__",
    operator.getitem: "__getitem__",
    operator.setitem: "__setitem__",
    operator.contains: "__contains__",
}
_TESTS = {operator.is_: True, operator.eq: True, operator.is_not: False, operator.ne: False}
_OWN_BUILT_INS = (isinstance, super, operator.index, *library.EXTREMES, *library.WHEN_COMPILED)
_ONE_INDEX = types.Integer, types.IntEnumMember, types.SliceType
_MISSING = object()


class HeldGlobal:
    """Stands in the IR for a global, and gives it a type of ours."""

    def __init__(self, value: Any) -> None:
        self._numba_type_ = Known(value)


def held(value: Any) -> Any:
    kind: Any = getattr(value, "_numba_type_", None)
    is_ours = (
        isinstance(value, python_types.SimpleNamespace | python_types.ModuleType | Inner | Super)
        or (inspect.isfunction(value) and not value.__module__.startswith("numpy"))
        or (inspect.isclass(value) and issubclass(value, handles.Handle))
        or any(value is each for each in _OWN_BUILT_INS)
        or (isinstance(kind, Callee) and not kind.inline)
    )
    if type(value) is tuple:
        return tuple(map(held, value))
    return HeldGlobal(value) if is_ours else value


def constant(value: Any) -> Binding:
    value, typing = held(value), cpu_target.typing_context
    try:
        kind = types.literal(value) if isinstance(value, str) else typing.resolve_value_type(value)
    except ValueError:
        raise Refusal(f"{value!r:.60} cannot be used in compiled code") from None
    return Binding(kind, lambda c, builder, _: c.get_constant_generic(builder, kind, value))


def is_engines(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).startswith(f"{api.__package__}.")


def _arranged(
    inner: Binding, arrange: Callable[[Any, Any, Sequence[Any]], Sequence[Any]]
) -> Binding:
    return Binding(inner.result, lambda c, b, values: inner.emit(c, b, arrange(c, b, values)))


def _present(owner: Any, inner: Binding) -> Binding:
    """The same, for a first operand that may be None, which is then an error."""
    if not isinstance(owner, types.Optional):
        return inner
    return _arranged(
        inner, lambda c, b, values: [c.cast(b, values[0], owner, owner.type), *values[1:]]
    )


def _member(cls: type, member: Member) -> Any:
    order = cls.__mro__[cls.__mro__.index(member.after) + 1 if member.after else 0 :]
    found = next((vars(each)[member.name] for each in order if member.name in vars(each)), _MISSING)
    return found.field if isinstance(found, FieldAccess) else found


class Operations:
    def __init__(self, translate: Translate) -> None:
        self._translate = translate
        self.call = functools.cache(self._call)
        self.get = functools.cache(self._get)
        self.set = functools.cache(self._set)

    def _call(
        self, callee: Any, args: tuple[Any, ...], names: tuple[str, ...] = ()
    ) -> Binding | None:
        """The last operands are the keywords that `names` lists. A closure is the first operand."""
        if isinstance(callee, Closure):
            return self._of_closure(callee, args, names)
        if isinstance(callee, Known):
            return self._of_known(callee.value, args, names)
        operation = getattr(callee, "typing_key", callee)
        return None if names or not args else self._of_built_in(operation, *args)

    def _of_built_in(self, operation: Any, first: Any, *rest: Any) -> Binding | None:
        kind, args = bare(first), (first, *rest)
        others = [each for each in map(bare, args) if each != types.none]
        if operation in _TESTS and others and all(isinstance(each, HandleType) for each in others):
            same = primitives.sameness(*args)
            return same if _TESTS[operation] else primitives.negated(same)
        if isinstance(kind, HandleType) and operation in (bool, operator.not_):
            truth = primitives.truth_of(first)
            return truth if operation is bool else primitives.negated(truth)
        if isinstance(kind, SequenceType) and operation in _DUNDERS:
            return _present(first, self._of_method(Member(_DUNDERS[operation]), (kind, *rest)))
        is_indexing = operation in (operator.getitem, operator.setitem)
        if is_indexing and isinstance(kind, types.Array) and _has_many(rest[0]):
            raise Refusal("an array can be indexed only by ints and slices; use a loop or np.where")
        if operation in (operator.pow, operator.ipow):
            return self._of_known(library.power, args)
        if operation in (operator.matmul, operator.imatmul):
            raise Refusal("`@` may round differently on another machine; use np.dot(a, b)")
        if operation is operator.invert and kind == types.boolean:
            raise Refusal("`~` of a bool is -1 or -2; use `not`")
        if operation is str and not isinstance(kind, types.Integer | types.UnicodeType):
            raise Refusal(
                f"only an int can be made into text; give print the {describe(kind)} itself"
            )
        if operation is abs and isinstance(kind, types.Integer):
            return self._of_function(library.WHOLE_ABS, args)
        if operation is round and rest:
            return self._of_function(library.ROUND_TO, args)
        if operation in library.TO_WHOLE and isinstance(kind, types.Float):
            check = self._of_function(library.fitting, (first,))
            return _arranged(native(operation, types.float64), lambda *given: [check.emit(*given)])
        return None

    def _of_known(self, value: Any, args: tuple[Any, ...], names: tuple[str, ...] = ()) -> Binding:
        if isinstance(value, Inner | Super):
            callee = value if isinstance(value, Inner) else Member("", value.after)
            return _closure(Closure(callee, tuple(map(widened, args))), args)
        if isinstance(value, type | python_types.SimpleNamespace):
            raise Refusal("a class cannot be called; make an agent with the model's create(Kind)")
        if isinstance(getattr(value, "_numba_type_", None), Callee):
            return kernel_call(value.function.__module__, value.function.__name__, args)
        if value in primitives.PRIMITIVES:
            return primitives.PRIMITIVES[value](*args)
        if value in library.EXTREMES:
            return self._of_extreme(library.EXTREMES[value], args, names)
        if value is library.power:
            if not all(isinstance(bare(each), types.Number | types.Boolean) for each in args):
                raise Refusal("`**` works on numbers, one at a time")
            is_real = any(isinstance(bare(each), types.Float) for each in args)
            value = library.real_power if is_real else library.whole_power
        own = {
            handles.call_method: self._by_name,
            handles.set_item: self._set_item,
            tasks.measure: self._measure,
        }
        if value in own:
            return own[value](*args)  # type: ignore[operator]
        return self._of_function(library.WHEN_COMPILED.get(value, value), args, names)

    def _of_extreme(self, versions: Any, args: tuple[Any, ...], names: tuple[str, ...]) -> Binding:
        of_two, of_many, with_default = versions
        count = len(args) - len(names)
        if count == 1:
            return self._of_function(with_default if "default" in names else of_many, args, names)
        if count == 2 and not names:
            return self._of_function(of_two, args)
        listed = types.BaseTuple.from_types(args[:count])
        kind = cpu_target.typing_context.unify_types(*map(bare, listed)) or types.none
        together = types.UniTuple(kind, count)

        def arrange(context: Any, builder: Any, values: Sequence[Any]) -> list[Any]:
            items = [
                context.cast(builder, *each, kind) for each in zip(values, listed, strict=False)
            ]
            return [context.make_tuple(builder, together, items), *values[count:]]

        return _arranged(self._of_function(of_many, (together, *args[count:]), names), arrange)

    def _of_function(
        self, function: Any, args: tuple[Any, ...], names: tuple[str, ...] = ()
    ) -> Binding:
        count, signature = len(args) - len(names), inspect.signature(function)
        if any(
            each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
            for each in signature.parameters.values()
        ):
            raise Refusal(f"{function.__name__}() takes * or **, which cannot be compiled")
        try:
            given = signature.bind(
                *range(count), **{name: at for at, name in enumerate(names, count)}
            )
        except TypeError as error:
            raise Refusal(f"{function.__name__}(): {error}") from None
        sources = [
            Binding(args[at], lambda c, b, values, at=at: values[at])  # type: ignore[misc]
            if (at := given.arguments.get(name)) is not None
            else constant(parameter.default)
            for name, parameter in signature.parameters.items()
        ]
        inner = self._translate(function, tuple(each.result for each in sources))
        return _arranged(inner, lambda *operands: [each.emit(*operands) for each in sources])

    def _of_closure(
        self, closure: Closure, args: tuple[Any, ...], names: tuple[str, ...]
    ) -> Binding:
        def enclosed(builder: Any, value: Any) -> list[Any]:
            return [builder.extract_value(value, at) for at in range(len(closure.captured))]

        if isinstance(closure.callee, Member):
            method = self._of_method(closure.callee, (*closure.captured, *args), names)
            return _arranged(method, lambda c, b, values: [*enclosed(b, values[0]), *values[1:]])
        code = closure.callee.code
        if (
            names
            or len(args) != code.co_argcount
            or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
        ):
            raise Refusal(f"{code.co_name} takes {code.co_argcount} arguments, all by position")
        inner = self._translate(closure.callee, (*args, *closure.captured))
        return _arranged(inner, lambda c, b, values: [*values[1:], *enclosed(b, values[0])])

    def _of_method(
        self, member: Member, args: tuple[Any, ...], names: tuple[str, ...] = ()
    ) -> Binding:
        def bind(found: Any, owner: HandleType) -> Binding:
            if isinstance(found, staticmethod):
                inner = self._of_function(found.__func__, args[1:], names)
                return _arranged(inner, lambda c, b, values: values[1:])
            if not inspect.isfunction(found):
                raise Refusal(f"'{member.name}' is not a method of {owner}")
            if not is_engines(found):
                return self._of_function(found, (owner, *args[1:]), names)
            # One translation serves every kind, unless the result is of the agent's own.
            if owner.role == "agent" and found is not api.Agent.spawn:
                owner = HandleType(owner.program.agents)
            inner = self._of_function(found, (owner, *args[1:]), names)
            return _arranged(inner, _noting_spot) if found.__name__ in api.CHANGES else inner

        return self._by_class(args[0], member, bind)

    def _by_class(
        self, owner: HandleType, member: Member, bind: Callable[[Any, HandleType], Binding]
    ) -> Binding:
        """Test an agent's class as the code runs, if its classes differ in a member."""
        sharing: dict[int, list[type]] = {}
        for cls in owner.classes:
            sharing.setdefault(id(_member(cls, member)), []).append(cls)
        lacking = sharing.pop(id(_MISSING), [])
        if not sharing:
            known = (name for cls in owner.classes for name in dir(cls) if name[0] != "_")
            raise Refusal(
                f"{owner} has {unknown('', member.name, known).replace('unknown ', 'no', 1)}"
            )
        if len(sharing) == 1 and not lacking:
            return bind(_member(owner.classes[0], member), owner)
        cases = [
            (each, bind(_member(each[0], member), HandleType(tuple(each))))
            for each in sharing.values()
        ]
        result = cpu_target.typing_context.unify_types(*(case.result for _, case in cases))
        if result is None:
            raise Refusal(f"'{member.name}' has a different type in each of {owner}")

        def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
            slot = cgutils.alloca_once(builder, context.get_value_type(result))
            for cls in lacking:
                is_it = primitives.has_class(context, builder, owner, values[0], [cls])
                raise_if(
                    context,
                    builder,
                    is_it,
                    AttributeError,
                    f"{cls.__name__} has no '{member.name}'",
                )
            for classes, case in cases:
                with builder.if_then(
                    primitives.has_class(context, builder, owner, values[0], classes)
                ):
                    value = case.emit(context, builder, values)
                    builder.store(context.cast(builder, value, case.result, result), slot)
            return builder.load(slot)

        return Binding(result, emit)

    def _by_name(self, agent: HandleType, name: Any) -> Binding:
        if not isinstance(name, types.StringLiteral):
            raise Refusal(
                'the name of the method must be written out, as in activate(Sheep, "eat")'
            )
        method = self._of_method(Member(name.literal_value), (agent,))
        return _arranged(method, lambda c, b, values: values[:1])

    def _measure(self, model: HandleType, number: Any) -> Binding:
        metrics = [self._of_method(Member(name), (model,)) for name in model.program.layout.metrics]
        for name, metric in zip(model.program.layout.metrics, metrics, strict=True):
            if not isinstance(types.unliteral(metric.result), types.Number | types.Boolean):
                cause = f"the metric '{name}' must return a number, not {describe(metric.result)}"
                raise Refusal(f"{cause}\1{_where(getattr(model.classes[0], name))}")

        def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
            for at, metric in enumerate(metrics):
                with builder.if_then(builder.icmp_signed("==", values[1], WORD(at))):
                    is_real = isinstance(metric.result, types.Float)
                    value = metric.emit(context, builder, values[:1])
                    value = context.cast(
                        builder, value, metric.result, types.float64 if is_real else types.int64
                    )
                    storage.assign(
                        context, builder, values[0], builder.bitcast(value, WORD), "result"
                    )
                    storage.assign(
                        context, builder, values[0], WORD(int(is_real)), "result_is_real"
                    )
            return context.get_dummy_value()

        return Binding(types.none, emit)

    def _get(self, given: Any, name: str) -> Binding | None:
        owner = bare(given)
        if isinstance(owner, Known):
            value = getattr(owner.value, name, _MISSING)
            if value is _MISSING or isinstance(value, property):
                raise Refusal(f"{owner}.{name} is not a constant; ask an agent or the model for it")
            return constant(value)
        if (
            isinstance(owner, Closure)
            and getattr(owner.callee, "after", None)
            and not owner.callee.name
        ):
            bound = Closure(Member(name, owner.callee.after), owner.captured)
            return Binding(bound, lambda c, b, values: values[0])
        if isinstance(owner, types.Array) and name not in library.METHODS_OF_ARRAYS.split():
            hint = f"; write np.{name}(values)" * (name in ("sum", "mean", "std", "var", "dot"))
            raise Refusal(f"an array's '{name}' cannot be compiled{hint}")
        return (
            _present(given, self._of_handle(owner, name)) if isinstance(owner, HandleType) else None
        )

    def _of_handle(self, owner: HandleType, name: str) -> Binding:
        slots = ("_run", *owner.classes[0]._slots)
        if name in slots:
            kind = RUN if name == "_run" else types.int64
            return Binding(
                kind, lambda c, builder, values: builder.extract_value(values[0], slots.index(name))
            )
        if name in ("_row", "_place", "_point") and not hasattr(owner.classes[0], name):
            raise Refusal(f"expected {'a place' if name == '_place' else 'an agent'}, not {owner}")
        found = [_member(cls, Member(name)) for cls in owner.classes]
        if any(inspect.isfunction(each) or isinstance(each, staticmethod) for each in found):
            return _closure(Closure(Member(name), (owner,)), (owner,))

        def bind(member: Any, narrowed: HandleType) -> Binding:
            if isinstance(member, Field):
                return self._read(narrowed, member)
            if not isinstance(member, property):
                return constant(member)
            is_shared = is_engines(member.fget) and narrowed.role == "agent"
            return self._of_function(
                member.fget, (HandleType(owner.program.agents) if is_shared else narrowed,)
            )

        return self._by_class(owner, Member(name), bind)

    def _read(self, owner: HandleType, field: Field) -> Binding:
        numbers = storage.read_numbers(owner, field)
        if not field.is_reference:
            return numbers
        target = constant(owner.program.adoption.of_class(field.cell))
        reader = self._of_function(reader_of(field), (owner, target.result, types.int64))
        return _arranged(
            reader, lambda *given: [given[2][0], target.emit(*given), numbers.emit(*given)]
        )

    def _set(self, given: Any, name: str, value: Any) -> Binding | None:
        if isinstance(owner := bare(given), Known):
            raise Refusal(f"{owner}.{name} cannot be set; make it a field of the model")
        if not isinstance(owner, HandleType):
            return None

        def bind(member: Any, narrowed: HandleType) -> Binding:
            if isinstance(member, Field):
                return self._write(narrowed, member, value)
            if not isinstance(member, property) or member.fset is None:
                raise Refusal(handles.no_field(narrowed.classes[0], name))
            return self._of_function(member.fset, (narrowed, value))

        if not any(hasattr(cls, name) for cls in owner.classes):
            raise Refusal(handles.no_field(owner.classes[0], name))
        return _present(given, self._by_class(owner, Member(name), bind))

    @functools.cached_property
    def _announce(self) -> Binding:
        return self._of_function(api.announce, (RUN, types.int64, types.int64))

    def _write(self, owner: HandleType, field: Field, value: Any) -> Binding:
        if field.vector is list:
            raise Refusal(in_place_only(field))
        if field.vector and isinstance(value, types.Array | types.List):
            return self._write_items(field, value)
        if not field.is_reference:
            return storage.write_numbers(field, value, self._announce)
        write, target = storage.write_numbers(field, types.int64, self._announce), bare(value)
        if value == types.none:
            return _arranged(write, lambda c, b, values: [values[0], WORD(NO_LINK)])
        wanted = primitives.type_for(owner, Known(owner.program.adoption.of_class(field.cell)))
        complaint = f"'{field.name}' is {field.describe()}, and cannot be {describe(value)}"
        if not isinstance(target, HandleType) or not set(target.classes) & set(wanted.classes):
            raise Refusal(complaint)
        id_of = self._of_handle(target, "id")

        def arrange(context: Any, builder: Any, values: Sequence[Any]) -> list[Any]:
            word = cgutils.alloca_once_value(builder, WORD(NO_LINK))
            is_there, other = primitives.unpacked(context, builder, value, values[1])
            with builder.if_then(is_there):
                fits = primitives.has_class(context, builder, target, other, wanted.classes)
                raise_if(context, builder, builder.not_(fits), TypeError, complaint)
                found = id_of.emit(context, builder, [other])
                builder.store(context.cast(builder, found, id_of.result, types.int64), word)
            return [values[0], builder.load(word)]

        return _arranged(write, arrange)

    def _write_items(self, field: Field, values: Any) -> Binding:
        """A tuple takes its items from a list or an array, whose length is checked as it runs."""
        item = self._of_function(library.item_of, (values, types.int64, types.int64))
        kind = types.UniTuple(item.result, field.length)

        def arrange(context: Any, builder: Any, given: Sequence[Any]) -> list[Any]:
            operands = ([given[1], WORD(at), WORD(field.length)] for at in range(field.length))
            items = [item.emit(context, builder, each) for each in operands]
            return [given[0], context.make_tuple(builder, kind, items)]

        return _arranged(storage.write_numbers(field, kind, self._announce), arrange)

    def _set_item(self, vector: SequenceType, at: Any, value: Any) -> Binding:
        store = storage.storing(vector.field, value, self._announce)
        return Binding(types.none, lambda c, b, values: store(c, b, *values) or c.get_dummy_value())


def widened(kind: Any) -> Any:
    """What a function is translated for. Only a string keeps its value, which may name a method."""
    if isinstance(kind, types.StringLiteral):
        return kind
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


def _has_many(index: Any) -> bool:
    """Numba does not check the bounds of such an index."""
    parts = index if isinstance(index, types.BaseTuple) else [index]
    return not all(isinstance(bare(each), _ONE_INDEX) for each in parts)


def _closure(kind: Closure, given: tuple[Any, ...]) -> Binding:
    def emit(context: Any, builder: Any, values: Sequence[Any]) -> Any:
        cast = [
            context.cast(builder, *each) for each in zip(values, given, kind.captured, strict=True)
        ]
        return imputils.impl_ret_borrowed(
            context, builder, kind, packed(context, builder, kind, *cast)
        )

    return Binding(kind, emit)


def _noting_spot(context: Any, builder: Any, values: Sequence[Any]) -> Sequence[Any]:
    storage.note_spot(context, builder, values[0])
    return values


def _where(function: Any) -> str:
    return f"{function.__code__.co_filename}\1{function.__code__.co_firstlineno}"
