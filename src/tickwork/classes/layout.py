"""A model's kinds and fields, checked, and laid out as truth's attributes."""

import dataclasses
import functools
import inspect
import re
from typing import Any

from tickwork.classes import api
from tickwork.classes.errors import refusal
from tickwork.classes.fields import Field, declared_fields
from tickwork.classes.runtime.state import LAST_KIND
from tickwork.core.notation.reader import fold
from tickwork.core.notation.terms import BuiltIn
from tickwork.language.attributes import RESERVED

LINKED = "linked"
_TAKEN = {
    *RESERVED,
    LINKED,
    "at",
    "is",
    "holds",
    "name",
    "kind",
    *map(str.lower, BuiltIn.__members__),
}
_BASES = {"agent": api.AgentInPlane, "place": api.PlaceInPlane, "model": api.Model}
_MEANT_TO_BE_REPLACED = ("kinds", "world", "space", "setup", "step")


def layout_of(model: Any) -> "ClassLayout":
    """The same object until one of the classes is changed, as it may be in a notebook."""
    classes = (model, getattr(model, "Place", api.Place), *_kinds_of(model))
    bodies = [vars(base) for cls in classes for base in cls.__mro__ if _is_users(base)]
    return _layout(
        model, tuple((n, id(each)) for body in bodies for n, each in body.items() if n[0] != "_")
    )


@functools.lru_cache(maxsize=64)
def _layout(model: type[api.Model], members: object) -> "ClassLayout":
    return ClassLayout(model)


def _is_users(cls: type) -> bool:
    return cls is not object and not cls.__module__.startswith(f"{__package__}.")


class ClassLayout:
    def __init__(self, model: type[api.Model]) -> None:
        self.model, self.kinds = model, _kinds_of(model)
        self.place: type = getattr(model, "Place", api.Place)
        self.fields: dict[tuple[str, str], Field] = {}
        """By owner and name, in the order of their columns."""
        self.starts: dict[type, dict[Field, list[int | float]]] = {}
        """The fields of each class, and the words that they start as."""
        self.metrics = [n for n, each in _members(model).items() if hasattr(each, "is_metric")]
        owners = [
            *((kind, "agent") for kind in self.kinds),
            (self.place, "place"),
            (model, "model"),
        ]
        names = {base.__name__: base for cls, _ in owners for base in cls.__mro__}
        self._members = [_members(cls) for cls, _ in owners]
        """Holding them keeps their ids, by which a layout is found again, from being reused."""
        for cls, owner in owners:
            _check_members(cls, owner)
            found = declared_fields(cls, owner, names)
            self.starts[cls] = {self._shared(cls, field): words for field, words in found}
        taken, column = set(_TAKEN), 0
        for field in self.fields.values():
            field.stem, field.column = fold(field.name), column
            while field.stem in taken:
                field.stem = f"{field.owner}-{field.stem}"
            taken.add(field.stem)
            column += field.length

    def _shared(self, cls: type, field: Field) -> Field:
        first = self.fields.setdefault((field.owner, field.name), field)
        if dataclasses.astuple(first) != dataclasses.astuple(field):
            cause = f"'{field.name}' is {field.describe()}, but {first.describe()} in another kind"
            raise refusal(cls, f"{cause}; rename one, or give them one type", field.name)
        return first

    def of(self, owner: str) -> list[Field]:
        return [field for field in self.fields.values() if field.owner == owner]


def word_for(cls: type) -> str:
    """`GrassPatch` is `grass-patch`."""
    return _hyphenated(cls.__name__)


@functools.lru_cache(maxsize=256)
def _hyphenated(name: str) -> str:
    return fold(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name))


def _kinds_of(model: Any) -> tuple[type[api.Agent], ...]:
    kinds = model.kinds
    is_listed = isinstance(kinds, tuple | list)
    if not (is_listed and all(inspect.isclass(k) and issubclass(k, api.Agent) for k in kinds)):
        raise refusal(model, "`kinds` must be a tuple of Agent classes, as `(Sheep,)`", "kinds")
    if len(set(map(word_for, kinds))) < len(kinds):
        raise refusal(model, "two of the `kinds` have one name", "kinds")
    if len(kinds) > LAST_KIND:
        raise refusal(model, f"there may be {LAST_KIND} kinds at most", "kinds")
    if not isinstance(model.world, str):
        raise refusal(model, "`world` must be text in the world language", "world")
    return tuple(kinds)


def _members(cls: type) -> dict[str, Any]:
    own = filter(_is_users, reversed(cls.__mro__))
    return {
        n: each
        for base in own
        for n, each in (inspect.get_annotations(base) | dict(vars(base))).items()
    }


def _check_members(cls: type, owner: str) -> None:
    """The engine's methods call each other, and trust what they get, so none may be replaced."""
    reserved = {
        n for base in _BASES[owner].__mro__ for n in (*vars(base), *inspect.get_annotations(base))
    }
    for name, member in _members(cls).items():
        if name == "__init__":
            cause = (
                "__init__ is never called; give fields defaults, and set them in the model's setup"
            )
            raise refusal(cls, cause, name)
        if name.startswith("__"):
            if inspect.isfunction(member) and name not in (
                "__repr__",
                "__str__",
                "__annotate_func__",
            ):
                raise refusal(cls, f"{name} cannot be compiled; use an ordinary method", name)
        elif name in reserved and not (owner == "model" and name in _MEANT_TO_BE_REPLACED):
            cause = f"'{name}' is a name that every {owner} has already; choose another"
            raise refusal(cls, cause, name)
