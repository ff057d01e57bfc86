"""Fields, as code that is not compiled reads and writes them."""

from collections.abc import Callable
from typing import Any

from tickwork.classes import api
from tickwork.classes.fields import Field
from tickwork.classes.handles import made


class FieldAccess(property):
    """A field as uncompiled code reads and writes it. The compiler looks only at `field`."""

    def __init__(self, field: Field) -> None:
        super().__init__(self._read, self._write)
        self.field = field

    def _read(self, owner: Any) -> Any:
        field, run, index = self.field, owner._run, _index_of(owner)
        if field.vector is list:
            return made(owner._classes.vector, run, index, field.length, _field=field)
        words = [run._views[field.column + at][index] for at in range(field.length)]
        if field.is_reference:
            return reader_of(field)(owner, owner._classes.adoption.of_class(field.cell), words[0])
        return tuple(map(field.cell, words)) if field.vector else field.cell(words[0])

    def _write(self, owner: Any, value: Any) -> None:
        field, classes = self.field, owner._classes
        if field.vector is list:
            raise TypeError(in_place_only(field))
        if field.is_reference and isinstance(value, classes.adoption.of_class(field.cell)):
            words = [value.id]
        else:
            words = field.words(value)
        for at, word in enumerate(words):
            classes.store(owner._run, field, at, _index_of(owner), word)


def _index_of(owner: Any) -> int:
    return getattr(owner, owner._slots[0]) if owner._slots else 0


def reader_of(field: Field) -> Callable[..., Any]:
    return api.agent_with_id if field.cell._role == "agent" else api.place_with_id


def in_place_only(field: Field) -> str:
    return (
        f"'{field.name}' is a list, so set its items, as `{field.name}[0] = …`, or make it a tuple"
    )
