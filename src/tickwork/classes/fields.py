"""The annotated fields of a model's classes, each of which becomes one attribute or several."""

import enum
import inspect
import math
import numbers
import sys
import types
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tickwork.classes.errors import refusal
from tickwork.classes.handles import Handle
from tickwork.core import limits

NO_LINK = -1

_TYPES = (
    "a field is an int, a float, a bool, an Enum of ints, a tuple or a list of one of those, "
    "`SomeAgent | None` or `tw.Place | None`"
)


@dataclass(eq=False)
class Field:
    """Kinds that have a field of one name share it."""

    name: str
    owner: str
    """`agent`, `place` or `model`."""
    cell: Any
    """The type of the value, or of each part of a vector. For a reference, its target's class."""
    vector: type | None = None
    """A tuple is replaced whole, and a list is changed in place, so neither can be aliased."""
    length: int = 1
    stem: str = ""
    """The name of its attribute."""
    column: int = 0
    """Of its first attribute, in `Run.columns`."""

    @property
    def is_reference(self) -> bool:
        return issubclass(self.cell, Handle)

    @property
    def attributes(self) -> list[str]:
        return [f"{self.stem}-{at}" for at in range(self.length)] if self.vector else [self.stem]

    def describe(self) -> str:
        name = self.cell.__name__
        if self.vector:
            return f"a {self.vector.__name__} of {self.length} {name}s"
        return (
            f"{name} or None" if self.is_reference else f"{'an' if name == 'int' else 'a'} {name}"
        )

    def words(self, value: Any) -> list[int | float]:
        """What its attributes hold for a value that is not a handle. Raises if that is unfit."""
        if not self.vector:
            return [self.word(value)]
        if not isinstance(value, tuple | list | np.ndarray) or len(value) != self.length:
            raise TypeError(f"'{self.name}' is {self.describe()}, and cannot be {value!r:.60}")
        return list(map(self.word, value))

    def word(self, value: Any) -> int | float:
        value = value.item() if hasattr(value, "item") else value
        if self.is_reference and value is None:
            return NO_LINK
        if self.cell is float and isinstance(value, numbers.Real):
            if not math.isfinite(value):
                raise ValueError(f"'{self.name}' must stay finite")
            return float(value)
        if not isinstance(value, self.cell):
            raise TypeError(f"'{self.name}' is {self.describe()}, and cannot be {value!r:.60}")
        if not -(2**63) <= (whole := int(getattr(value, "value", value))) < 2**63:
            raise OverflowError("a whole number has passed 64 bits")
        return whole


def declared_fields(
    cls: type, owner: str, names: Mapping[str, Any]
) -> Iterator[tuple[Field, list[int | float]]]:
    """Each field of a class and of its bases, with the words that it starts as.

    `names` are the model's classes, which an annotation in quotes may name.
    """
    hints = {
        name: _evaluated(base, name, hint, names)
        for base in reversed(cls.__mro__)
        for name, hint in inspect.get_annotations(base).items()
        if not base.__module__.startswith(f"{__package__}.") and name not in ("kinds", "world")
    }
    for name, hint in hints.items():
        if hint is ClassVar or typing.get_origin(hint) is ClassVar:
            continue
        field = _field(cls, name, owner, hint)
        try:
            given = hasattr(cls, name)
            yield field, field.words(getattr(cls, name)) if given else _blank(field)
        except (TypeError, ValueError, OverflowError) as error:
            raise refusal(cls, str(error), name) from None


def _evaluated(cls: type, name: str, hint: Any, names: Mapping[str, Any]) -> Any:
    around = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    holder = types.SimpleNamespace(__annotations__={name: hint})
    try:
        if isinstance(hint, str) and "ClassVar" in hint:
            return ClassVar
        return typing.get_type_hints(holder, around, dict(names))[name]
    except (NameError, TypeError, SyntaxError, AttributeError) as error:
        raise refusal(cls, f"the type of '{name}' cannot be read: {error}", name) from None


def _field(cls: type, name: str, owner: str, hint: Any) -> Field:
    origin, parts = typing.get_origin(hint), set(typing.get_args(hint))
    if origin in (types.UnionType, typing.Union) and len(parts - {type(None)}) == 1:
        (target,) = parts - {type(None)}
        if isinstance(target, type) and issubclass(target, Handle) and target._role != "model":
            return Field(name, owner, target)
    elif origin in (tuple, list) and len(parts - {...}) == 1 and _is_cell(*(parts - {...})):
        is_spelt_out = origin is tuple and ... not in parts
        default = getattr(cls, name, ())
        length = len(default) if isinstance(default, tuple | list) else 0
        length = len(typing.get_args(hint)) if is_spelt_out else length
        if not 0 < length <= limits.VECTOR:
            cause = (
                f"'{name}' needs a default of 1 to {limits.VECTOR} values, which fixes its length"
            )
            raise refusal(cls, cause, name)
        return Field(name, owner, (parts - {...}).pop(), origin, length)
    elif _is_cell(hint):
        return Field(name, owner, hint)
    raise refusal(cls, f"'{name}' has a type that cannot be stored: {_TYPES}", name)


def _is_cell(hint: Any) -> bool:
    if isinstance(hint, enum.EnumType) and not issubclass(hint, enum.Flag):
        members: list[Any] = list(typing.cast("Any", hint))
        return bool(members) and all(type(each.value) is int for each in members)
    return hint in (int, float, bool)


def _blank(field: Field) -> list[int | float]:
    if field.is_reference:
        return [NO_LINK]
    first = next(iter(field.cell)) if issubclass(field.cell, enum.Enum) else field.cell()
    return [field.word(first)] * field.length
