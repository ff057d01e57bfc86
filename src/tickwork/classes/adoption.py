"""The copy of a user's code that runs, compiled or not.

Its globals are the engine's own functions and frozen data, and its classes have fields that read
and write truth. Whatever could make two runs differ is refused here, with its line.
"""

import builtins
import contextlib
import dis
import enum
import functools
import inspect
import sys
import sysconfig
import types
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.classes import library
from tickwork.classes.errors import ClassError
from tickwork.classes.handles import Handle
from tickwork.core.errors import unknown
from tickwork.core.jit.fallback import widened
from tickwork.core.jit.fingerprint import fingerprint
from tickwork.core.kernel import COMPILED

_STATE = "would keep state outside the world; make it a field of the model"
_REFUSED = {
    "STORE_GLOBAL": f"setting a global {_STATE}",
    "DELETE_GLOBAL": f"deleting a global {_STATE}",
    "IMPORT_NAME": "an import belongs at the top of the file",
    "PUSH_EXC_INFO": "`try` and `with` cannot be compiled; test first instead",
    "DELETE_FAST": "`del` of a variable cannot be compiled",
    "DELETE_ATTR": "a field cannot be deleted",
    "LOAD_BUILD_CLASS": "a class belongs at the top of the file",
    "BUILD_SET": "a set has no fixed order; use a tuple or a list",
}
_NAME_LOADS, _ATTRIBUTE_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF"), ("LOAD_ATTR", "LOAD_METHOD")
_CHANCE = ("random", "secrets", "numpy.random")
_NOTHING = object()


class _Use(NamedTuple):
    """A global or enclosed name, and the attributes that are taken of it: `np.linalg.norm`."""

    names: list[str]
    line: int


class _Unfit(Exception):
    pass


class Adoption:
    def __init__(self, bases: Mapping[type, type]) -> None:
        """`bases` says which of the engine's classes stands for each that users inherit from."""
        self._copies: dict[int, tuple[Any, Any]] = {id(k): (k, v) for k, v in bases.items()}
        self._lookups: list[tuple[Callable[[], Any], Any]] = []
        self._mutable: list[Any] = []
        self._members: list[tuple[type, type, str]] = []
        self._names = {"step", "setup"}
        """Every attribute that the code names. Other methods are never called, so are not read."""
        self.files: list[str] = []
        self.parts: list[Any] = []
        """All that the code's behaviour depends on."""
        self.lines: list[Any] = []
        """Where it stands in its files, which machine code also holds."""

    def finish(self, *names: str) -> None:
        """Adopt the methods of these names, and all that they reach."""
        self._names.update(names)
        while wanted := [each for each in self._members if each[2] in self._names]:
            self._members = [each for each in self._members if each[2] not in self._names]
            for original, copy, name in wanted:
                self._adopt_member(original, copy, name)
        self._contents = fingerprint(*self._mutable)

    def is_current(self) -> bool:
        """Whether nothing that was copied has been changed since, as it may be in a notebook."""
        unmoved = all(look_up() is value for look_up, value in self._lookups)
        return unmoved and (not self._mutable or fingerprint(*self._mutable) == self._contents)

    def of_class(self, cls: type) -> type:
        if id(cls) not in self._copies:
            bases = tuple(self.of_class(base) for base in cls.__bases__ if base is not object)
            copy = type(cls.__name__, bases, {"__module__": cls.__module__})
            self._copies[id(cls)] = cls, copy
            self.parts.append((cls.__name__, *(base.__name__ for base in bases)))
            self._members += [(cls, copy, name) for name in vars(cls) if not name.startswith("__")]
        return self._copies[id(cls)][1]

    def _adopt_member(self, original: type, copy: type, name: str) -> None:
        member = self._look_up(functools.partial(vars(original).get, name))
        self.parts.append((original.__name__, name))
        if isinstance(member, property):
            accessors = (each and self._of_function(each) for each in (member.fget, member.fset))
            setattr(copy, name, property(*accessors))
        elif isinstance(member, staticmethod):
            setattr(copy, name, staticmethod(self._of_function(member.__func__)))
        elif name not in ("kinds", "world", "space", "Place"):
            # The code may mean another class's member of this name. A use of this one is refused.
            with contextlib.suppress(_Unfit):
                setattr(copy, name, self._of_value(member))

    def _look_up(self, look_up: Callable[[], Any]) -> Any:
        self._lookups.append((look_up, look_up()))
        return self._lookups[-1][1]

    def _of_value(self, value: Any) -> Any:
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if isinstance(value, type) and issubclass(value, Handle):
            return self.of_class(value)
        if isinstance(value, enum.EnumType | enum.Enum):
            self.parts.append(value)
            return value
        if callable(value):
            return self._of_callable(value)
        if isinstance(value, list | np.ndarray | dict):
            self._mutable.append(value)
        if isinstance(value, list | tuple):
            return self._of_sequence(value)
        frozen = _frozen(value)
        self.parts.append(frozen)
        return frozen

    def _of_sequence(self, values: Any) -> Any:
        """A tuple can be indexed by a variable only if its values are all of one type."""
        items = [self._of_value(each) for each in values]
        self.parts.append((type(values).__name__, len(items), getattr(values, "_fields", ())))
        if hasattr(values, "_make"):
            return values._make(items)
        if isinstance(values, list) and {type(each) for each in items} == {int, float}:
            items = list(map(float, items))
        is_long = len(items) > 64 and type(items[0]) in (int, float, bool)
        return _frozen(np.array(items)) if is_long and isinstance(values, list) else tuple(items)

    def _of_callable(self, value: Any) -> Any:
        owner = getattr(value, "__self__", None)
        home = getattr(value, "__module__", None) or type(owner).__module__
        if home.startswith(tuple(f"{each}." for each in _CHANCE)) or home.strip("_") in _CHANCE:
            raise _Unfit(
                "is not seeded by the world; use self.random(), self.choice() and the like"
            )
        is_error = isinstance(value, type) and issubclass(value, Exception) and home == "builtins"
        if is_error or (
            isinstance(value, Hashable)
            and (value in library.AS_THEY_ARE or value in library.EVERYWHERE)
        ):
            self.parts.append((home, value.__name__))
            return library.EVERYWHERE.get(value, value)
        if not inspect.isfunction(value) or _is_of_a_library(value):
            raise _Unfit("is not among the functions that a model's code can call")
        return self._of_function(value)

    def _of_function(self, function: Any) -> Any:
        if id(function) in self._copies:
            return self._copies[id(function)][1]
        code, free = function.__code__, function.__code__.co_freevars
        cells = {name: types.CellType() for name in free}
        around = {"__name__": function.__module__, "__builtins__": builtins}
        copy = types.FunctionType(_as_run(code), around, None, None, tuple(cells.values()))
        self._copies[id(function)] = function, copy
        self._look_up(lambda: function.__code__)
        if code.co_filename not in self.files:
            self.files.append(code.co_filename)
        self.lines.append(self.files.index(code.co_filename))
        found: dict[str, Any] = {}
        try:
            use = _Use(["a default"], code.co_firstlineno)
            copy.__defaults__ = tuple(map(self._of_value, function.__defaults__ or ())) or None
            keywords = (function.__kwdefaults__ or {}).items()
            copy.__kwdefaults__ = {name: self._of_value(each) for name, each in keywords} or None
            for use in [
                *(_Use([name], use.line) for name in free if name == "__class__"),
                *self._uses_in(code, free),
            ]:
                self._resolve(function, use.names, found)
        except _Unfit as unfit:
            raise ClassError(f"{'.'.join(use.names)} {unfit}", code.co_filename, use.line) from None
        for name, value in found.items():
            if name in cells:
                cells[name].cell_contents = value
            else:
                around[name] = value
        return copy

    def _resolve(self, function: Any, names: list[str], found: dict[str, Any]) -> None:
        """A module is copied as a namespace that holds only what is taken from it."""
        first, free = names[0], function.__code__.co_freevars
        if first in free:
            cell = function.__closure__[free.index(first)]
            value = self._look_up(lambda: cell.cell_contents)
        else:
            around = function.__globals__
            value = self._look_up(lambda: around.get(first, vars(builtins).get(first, _NOTHING)))
            if value is _NOTHING:
                hint = unknown("name", first, [*around, *function.__code__.co_varnames])
                del names[1:]
                raise _Unfit("is not defined" + "".join(hint.partition("; did")[1:]))
        at = 0
        while inspect.ismodule(value):
            if at + 1 == len(names):
                raise _Unfit("is a module, which cannot be kept in a variable")
            found, at = vars(found.setdefault(names[at], types.SimpleNamespace())), at + 1
            value = self._look_up(functools.partial(getattr, value, names[at], _NOTHING))
        del names[at + 1 :]
        if value is _NOTHING:
            raise _Unfit("does not exist")
        self.parts.append(names[at])
        found[names[at]] = self._of_value(value)

    def _uses_in(self, code: types.CodeType, free: tuple[str, ...]) -> Iterator[_Use]:
        constants = [each for each in code.co_consts if not inspect.iscode(each)]
        self.lines.append(repr(list(code.co_lines())))
        self.parts.append(
            (
                code.co_code,
                code.co_names,
                code.co_varnames,
                code.co_freevars,
                code.co_argcount,
                *constants,
            )
        )
        self._names.update(code.co_names, (each for each in constants if isinstance(each, str)))
        uses, line, is_chained = list[_Use](), code.co_firstlineno, False
        for each in dis.get_instructions(code):
            line = (each.positions and each.positions.lineno) or line
            if cause := _objection(code, each):
                raise ClassError(cause, code.co_filename, line)
            if is_chained and each.opname in _ATTRIBUTE_LOADS:
                uses[-1].names.append(each.argval)
                continue
            is_enclosed = each.opname != "LOAD_DEREF" or each.argval in free
            is_chained = each.opname in _NAME_LOADS and is_enclosed
            uses += [_Use([each.argval], line)] * is_chained
        yield from uses
        for inner in filter(inspect.iscode, code.co_consts):
            yield from self._uses_in(inner, tuple(set(free) & set(inner.co_freevars)))


def _is_of_a_library(function: Any) -> bool:
    """A user's `queue.py` has the name of a module of Python's, but not its folder."""
    package, file = str(function.__module__).partition(".")[0], function.__code__.co_filename
    is_pythons = package in sys.stdlib_module_names and file.startswith(
        sysconfig.get_path("stdlib")
    )
    return is_pythons or package in ("numpy", "tickwork")


def _objection(code: types.CodeType, instruction: dis.Instruction) -> str | None:
    name, value = instruction.opname, instruction.argval
    if name == "STORE_DEREF" and value in code.co_freevars:
        return f"'{value}' belongs to an enclosing function, and cannot be set from this one"
    if name == "YIELD_VALUE" and code.co_name != "<genexpr>":
        return "`yield` cannot be compiled; return a list"
    if name == "LOAD_CONST" and isinstance(value, int) and not -(2**63) <= value < 2**63:
        return f"{value} does not fit in a 64-bit int"
    if name == "LOAD_CONST" and isinstance(value, frozenset):
        return _REFUSED["BUILD_SET"]
    return _REFUSED.get(name)


def _frozen(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        wide = {"b": np.bool_, "f": np.float64}.get(value.dtype.kind, np.int64)
        copy: Any = np.array(value, wide, order="C")
        copy.flags.writeable = False
        return copy if COMPILED else widened(copy)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise _Unfit("does not fit in a 64-bit int")
    if value is None or isinstance(value, int | float | str):
        return value
    if type(value).__module__.strip("_").startswith(_CHANCE):
        raise _Unfit("is not seeded by the world; use self.random(), self.choice() and the like")
    kind = type(value).__name__
    raise _Unfit(
        f"is a {kind}; a model's code can use numbers, tuples, lists and arrays from outside"
    )


class _Exponent:
    """In `a ** (b @ EXPONENT)`, this takes `b`, and then does the `**` itself."""

    __array_ufunc__ = None

    def __init__(self, value: Any = None) -> None:
        self._value = value

    def __rmatmul__(self, value: Any) -> "_Exponent":
        return _Exponent(value)

    def __rpow__(self, base: Any) -> Any:
        return library.power(base, self._value)


def _as_run(code: types.CodeType) -> types.CodeType:
    """Python's `**` calls the C library, so uncompiled code has each one routed to the engine's."""
    if COMPILED:
        return code
    from bytecode import BinaryOp, Bytecode, Instr

    listing = Bytecode.from_code(code)
    for at in reversed(range(len(listing))):
        if not isinstance(each := listing[at], Instr):
            continue
        if isinstance(each.arg, types.CodeType):
            each.arg = _as_run(each.arg)
        elif each.name == "BINARY_OP" and each.arg in (BinaryOp.POWER, BinaryOp.INPLACE_POWER):
            listing[at:at] = [
                Instr("LOAD_CONST", _Exponent(), location=each.location),
                Instr("BINARY_OP", BinaryOp.MATRIX_MULTIPLY, location=each.location),
            ]
    return listing.to_code()
