"""Rows and arrays, declared by annotations that give both NumPy's dtype and mypy's type.

class Packet(Row):
    count: U2
    route: Annotated[Array[np.int32], 6]    # six cells inside the row
"""

import functools
import typing
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar

import numba
import numpy as np

from tickwork.core.marks import Marks

I1 = Annotated[int, np.int8]
I2 = Annotated[int, np.int16]
I4 = Annotated[int, np.int32]
I8 = Annotated[int, np.int64]
U2 = Annotated[int, np.uint16]
Flag = Annotated[bool, np.bool_]

Cell = TypeVar("Cell", bound=np.generic)
Array: TypeAlias = np.ndarray[tuple[int], np.dtype[Cell]]
Matrix: TypeAlias = np.ndarray[tuple[int, int], np.dtype[Cell]]
Cube: TypeAlias = np.ndarray[tuple[int, int, int], np.dtype[Cell]]

if TYPE_CHECKING:
    _Base: TypeAlias = Any
else:
    _Base = object


class Row(_Base):
    """A record. It has no padding, so put wide fields first. The class serves as its own dtype."""

    dtype: ClassVar[np.dtype[Any]]
    marks: ClassVar[dict[str, Marks]]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls, include_extras=True)
        del hints["dtype"], hints["marks"]
        cls.marks = {name: Marks.among(hint.__metadata__) for name, hint in hints.items()}
        cls.dtype = np.dtype([(name, *_field(hint)) for name, hint in hints.items()])


def _field(hint: Any) -> tuple[Any, ...]:
    base, detail, *_ = typing.get_args(hint)
    return (array_form(base)[0], (detail,)) if is_array(base) else (detail,)


@functools.cache
def is_array(hint: Any) -> bool:
    return typing.get_origin(hint) is np.ndarray


@functools.cache
def array_form(hint: Any) -> tuple[np.dtype[Any], int]:
    """The dtype and the number of dimensions of an array annotation."""
    shape, dtype = typing.get_args(hint)
    return np.dtype(typing.get_args(dtype)[0]), len(typing.get_args(shape))


def numba_type(hint: Any) -> Any:
    """Numba's type for an annotation."""
    if is_array(hint):
        dtype, dimensions = array_form(hint)
        return numba.types.Array(numba.from_dtype(dtype), dimensions, "C")
    if hint is float:
        return numba.types.float64
    if hint in (int, bool):
        return numba.types.int64 if hint is int else numba.types.boolean
    return numba.from_dtype(hint.dtype) if issubclass(hint, Row) else hint.numba_type()
