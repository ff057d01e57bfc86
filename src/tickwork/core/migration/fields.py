"""The saved fields of some `Tables`, each with its marks. Checks and migrations both walk these."""

import typing
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.containers.vector import Vector
from tickwork.core.marks import Marks, Refers
from tickwork.core.rows import Row, is_array
from tickwork.core.state import Tables


class Shape(Enum):
    ARRAY = auto()
    """Or a single integer."""
    VECTOR = auto()
    LISTS = auto()
    OPAQUE = auto()
    """`Tables` that make their own snapshot."""


class SavedField(NamedTuple):
    name: str
    """Dotted, as in a snapshot."""
    former_name: str
    shape: Shape
    blank: Any
    """Its value in the tables, as an array unless it is opaque. Of a container, no cells."""
    marks: Marks
    columns: Mapping[str, Marks]
    """Those of the fields of its rows, if its cells are rows."""

    @property
    def cells(self) -> str:
        """The name of the array that holds its values."""
        return self.name if self.shape is Shape.ARRAY else f"{self.name}.cells"

    def references(self) -> Iterator[tuple[str | None, Refers]]:
        """Each column that refers to something, with None for the cells as a whole."""
        marks = [(None, self.marks), *self.columns.items()]
        return ((column, each.refers) for column, each in marks if each.refers)


def fields_of(tables: Tables, prefix: str = "", former: str = "") -> Iterator[SavedField]:
    for name, declared in tables._fields().items():
        if declared.derived:
            continue
        value, marks = getattr(tables, name), declared.marks
        names = prefix + name, former + (marks.was or name)
        if isinstance(value, Ragged | Vector):
            shape = Shape.LISTS if isinstance(value, Ragged) else Shape.VECTOR
            yield SavedField(*names, shape, np.zeros(0, value._cell), marks, _columns(value._cell))
        elif not isinstance(value, Tables):
            hint = declared.hint
            cell = typing.get_args(typing.get_args(hint)[1])[0] if is_array(hint) else np.int64
            yield SavedField(*names, Shape.ARRAY, np.asarray(value, cell), marks, _columns(cell))
        elif type(value).snapshot is Tables.snapshot:
            yield from fields_of(value, f"{names[0]}.", f"{names[1]}.")
        else:
            yield SavedField(*names, Shape.OPAQUE, value, marks, {})


def _columns(cell: type) -> Mapping[str, Marks]:
    return cell.marks if issubclass(cell, Row) else {}


def owners_of(shape: tuple[int, ...], lengths: Any = None) -> Any:
    """For each value of an array, its first index. With `lengths`, the list that it is in."""
    first = np.arange(shape[0]) if lengths is None else np.arange(len(lengths)).repeat(lengths)
    return np.broadcast_to(first.reshape(-1, *[1] * (len(shape) - 1)), shape)
