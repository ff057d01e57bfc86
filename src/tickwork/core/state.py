"""State is data, declared once. Kernels, the digest, saves, forks and rewinds all use that.

    class Pond(Tables):
        fish: Array[np.int32]
        caught: int
        ripples: Vector[Ripple]
        depth: Derived[Array[np.int16]]

A kernel takes a `Pond` as one pointer, and reads and writes `pond.fish[i]` and `pond.caught`.
"""

import array
import functools
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import xxhash

from tickwork.core.errors import DamagedSave
from tickwork.core.jit.fallback import widened
from tickwork.core.jit.struct_abi import Slot, TablesType, emit_grow
from tickwork.core.kernel import COMPILED, primitive
from tickwork.core.marks import Marks
from tickwork.core.rows import array_form, is_array, numba_type

T = TypeVar("T")

_MARGIN = 8
"""Words on each side of a block, which keep two threads' counters off one cache line."""

Derived: TypeAlias = Annotated[T, "derived"]
"""Not state: it follows from the model or other fields, is scratch, or has another owner."""

Moving: TypeAlias = Annotated[T, "derived", "moves"]
"""A derived array that may be replaced while a kernel runs."""

Snapshot: TypeAlias = dict[str, np.ndarray[Any, Any]]
"""Live values by dotted field name. The arrays may be views of the state itself."""


class _Field(NamedTuple):
    hint: Any
    derived: bool
    slot: Slot
    marks: Marks


class Tables:
    """A named group of integers, arrays and further `Tables`. Fields start zero or empty.

    Every annotation is a field, unless its name starts with an underscore. Plain attributes may be
    set beside them, and are neither state nor visible to kernels.
    """

    def __init__(self, **values: Any) -> None:
        blank, attributes, inner = self._blank()
        own, block = self.__dict__, blank[:]
        own.update(attributes)
        self._words = words = memoryview(block)[_MARGIN:]
        words[0], self._address = id(self), block.buffer_info()[0] + _MARGIN * block.itemsize
        for name, tables, word in inner:
            if name not in values:
                own[name] = made = tables()
                words[word] = made._address
        fields = self._fields() if values else ()
        for name, value in values.items():
            if name not in fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)

    @classmethod
    @functools.cache
    def _blank(cls) -> tuple[Any, dict[str, Any], list[tuple[str, Any, int]]]:
        """The words and the attributes that all instances start with, and the inner `Tables`.

        A world has hundreds of arrays that stay empty, and making each would slow every load.
        """
        fields, inner = cls._fields(), []
        attributes: dict[str, Any] = {"_numba_type_": cls.numba_type()}
        words = array.array("q", [0] * (4 * len(fields) + 2 * _MARGIN + 1))
        for name, field in fields.items():
            if is_array(field.hint):
                dtype, dimensions = array_form(field.hint)
                empty = np.zeros((0,) * dimensions, dtype)
                words[_MARGIN + field.slot.word] = empty.ctypes.data
                attributes[name] = empty if COMPILED else widened(empty)
            elif field.hint is not int:
                inner.append((name, field.hint, field.slot.word))
        return words, attributes, inner

    @classmethod
    def _hints(cls) -> dict[str, Any]:
        return typing.get_type_hints(cls, include_extras=True)

    @classmethod
    @functools.cache
    def _fields(cls) -> dict[str, _Field]:
        fields, word = {}, 1
        for name, hint in cls._hints().items():
            if name.startswith("_"):
                continue
            marks = getattr(hint, "__metadata__", ())
            bare = typing.get_args(hint)[0] if marks else hint
            slot = Slot(numba_type(bare), word, fixed=bare is not int and "moves" not in marks)
            fields[name] = _Field(bare, "derived" in marks, slot, Marks.among(marks))
            reference = _ArrayField if is_array(bare) else _TablesField
            setattr(cls, name, _Integer(word) if bare is int else reference(name, bare, word))
            word += 1 + (array_form(bare)[1] if is_array(bare) else 0)
        return fields

    @classmethod
    @functools.cache
    def numba_type(cls) -> TablesType:
        return TablesType(cls.__name__, {name: field.slot for name, field in cls._fields().items()})

    def _state(self) -> Iterator[tuple[str, Any]]:
        return ((name, getattr(self, name)) for name, f in self._fields().items() if not f.derived)

    def snapshot(self) -> Snapshot:
        """The live values, never spare capacity. Override it together with `restore`."""
        return self.flatten(lambda inner: inner.snapshot())

    def flatten(self, contents_of: Callable[["Tables"], Mapping[str, Any]]) -> Snapshot:
        """Each field of state by name, with what `contents_of` gives for the tables among them."""
        snapshot: Snapshot = {}
        for name, value in self._state():
            if isinstance(value, Tables):
                snapshot |= nest(name, contents_of(value))
            else:
                snapshot[name] = np.asarray(np.int64(value) if isinstance(value, int) else value)
        return snapshot

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Take on a copy of a snapshot's values."""
        for name, value in self._state():
            if isinstance(value, Tables):
                value.restore(part(name, snapshot))
            else:
                self.restore_field(name, snapshot)

    def restore_field(self, name: str, snapshot: Mapping[str, Any]) -> None:
        """The same for one integer or array."""
        like = np.asarray(getattr(self, name))
        setattr(self, name, copied(stored(snapshot, name, like.dtype, like.ndim)))

    def __reduce__(self) -> Any:
        raise TypeError("Tables hold addresses; copy them with snapshot and restore")


class _Integer:
    def __init__(self, word: int) -> None:
        self._word = word

    def __get__(self, tables: Tables | None, owner: type) -> Any:
        return self if tables is None else tables._words[self._word]

    def __set__(self, tables: Tables, value: int) -> None:
        tables._words[self._word] = int(value)


class _ArrayField:
    """Keeps an array alive, and its address and shape where kernels look for them."""

    def __init__(self, name: str, hint: Any, word: int) -> None:
        self._name, self._hint, self._word = name, hint, word
        self._dtype, self._dimensions = array_form(hint)

    def __set__(self, tables: Tables, value: Any) -> None:
        value, words, word = np.ascontiguousarray(value, self._dtype), tables._words, self._word
        if value.ndim != self._dimensions:
            raise TypeError(f"{type(tables).__name__}.{self._name} must be {self._hint}")
        tables.__dict__[self._name] = value if COMPILED else widened(value)
        words[word] = value.ctypes.data
        for extent in value.shape:
            word += 1
            words[word] = extent


class _TablesField:
    """The same for nested `Tables`."""

    def __init__(self, name: str, hint: Any, word: int) -> None:
        self._name, self._hint, self._word, self._kind = name, hint, word, hint.numba_type()

    def __set__(self, tables: Tables, value: Any) -> None:
        if value._numba_type_ is not self._kind and value._numba_type_ != self._kind:
            raise TypeError(f"{type(tables).__name__}.{self._name} must be {self._hint}")
        tables.__dict__[self._name], tables._words[self._word] = value, value._address


@primitive(emit_grow)
def grow(tables: Any, first: int, second: int) -> None:
    """From a kernel that is short of room, call the `grow` method of its `Tables` in Python.

    The method may replace only `Moving` arrays, and only those that no other thread is using.
    """
    tables.grow(first, second)


def nest(name: str, snapshot: Mapping[str, Any]) -> Snapshot:
    return {f"{name}.{inner}": values for inner, values in snapshot.items()}


def part(name: str, snapshot: Mapping[str, Any]) -> Snapshot:
    """The inverse of `nest`."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): v for key, v in snapshot.items() if key.startswith(prefix)}


def stored(snapshot: Mapping[str, Any], name: str, dtype: Any, dimensions: int) -> Any:
    """One array of a snapshot, which may have come from a file."""
    values = snapshot.get(name)
    if values is None or values.dtype != np.dtype(dtype) or values.ndim != dimensions:
        raise DamagedSave(f"its field {name!r} is missing or of the wrong type")
    return values


def require(holds: Any, what: str) -> None:
    """Refuse restored state that breaks an invariant on which kernels rely."""
    if not np.all(holds):
        raise DamagedSave(f"its {what} are out of range")


def require_within(values: Any, low: int, high: int, what: str) -> None:
    """Refuse restored state unless `low <= value < high` throughout."""
    values = np.asarray(values)
    require(values.size == 0 or (low <= values.min() and values.max() < high), what)


def raw_bytes(values: np.ndarray[Any, Any]) -> Any:
    return np.ascontiguousarray(values).ravel().view(np.uint8)


def copied(values: np.ndarray[Any, Any]) -> Any:
    """NumPy's own copy goes through records field by field, which is ten times slower."""
    return raw_bytes(values).copy().view(values.dtype).reshape(values.shape)


def lengthened(values: np.ndarray[Any, Any], length: int) -> Any:
    """A copy with zeros added, to make so many."""
    longer = np.zeros(length, values.dtype)
    if len(values):
        raw_bytes(longer)[: values.nbytes] = raw_bytes(values)
    return longer


def digest(snapshot: Mapping[str, Any]) -> str:
    """A 128-bit fingerprint of live state."""
    hasher = xxhash.xxh3_128()
    for name, values in sorted(snapshot.items()):
        hasher.update(f"{name}{values.shape}".encode())
        hasher.update(raw_bytes(values))
    return hasher.hexdigest()
