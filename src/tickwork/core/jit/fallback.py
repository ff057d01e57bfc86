"""What lets a kernel run as plain Python, and still compute what its compiled form does.

Compiled code widens what it loads and truncates what it stores. NumPy's scalars do neither, so with
the JIT off kernels see arrays whose cells are Python integers.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


class _Widening(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return widened(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _narrowed(value, self.dtype))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


class _Record:
    """One row of a record array, with its fields as attributes."""

    __slots__ = ("_cells",)

    def __init__(self, cells: np.void) -> None:
        object.__setattr__(self, "_cells", cells)

    def __getattr__(self, name: str) -> Any:
        return widened(self._cells[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._cells[name] = _narrowed(value, self._cells.dtype[name])

    __getitem__ = __getattr__
    __setitem__ = __setattr__


def widened(value: Any) -> Any:
    """A value as an interpreted kernel should see it."""
    if type(value) is np.ndarray:
        return value.view(_Widening)
    if isinstance(value, np.generic):
        return _Record(value) if isinstance(value, np.void) else value.item()
    return value


def _narrowed(value: Any, dtype: np.dtype[Any]) -> Any:
    if isinstance(value, _Record):
        return value._cells
    if isinstance(value, int) and dtype.kind in "iu":
        return np.uint64(value % 2**64).astype(dtype)
    return value


def interpreted(function: F) -> F:
    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return function(*map(widened, args))

    return cast("F", call)
