"""Plain data to bytes and back, exactly: a tuple stays a tuple, and no code is ever loaded."""

import dataclasses
import enum
import typing
from collections.abc import Collection
from typing import Any

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from tickwork.core import limits
from tickwork.core.errors import BadInput, DamagedSave

SCALARS = frozenset({type(None), bool, int, float, str, bytes})


def records_in(hint: Any) -> frozenset[type]:
    """The named tuples, dataclasses, structs and enums that a type annotation mentions."""
    if isinstance(hint, type) and _is_record(hint):
        return frozenset({hint})
    return frozenset().union(*map(records_in, typing.get_args(hint)))


def _is_record(kind: type) -> bool:
    if dataclasses.is_dataclass(kind):
        return all(field.init for field in dataclasses.fields(kind))
    named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return named_tuple or issubclass(kind, enum.Enum | msgspec.Struct)


def _fields(record: Any) -> dict[str, Any]:
    """The arguments that would make the record again."""
    if isinstance(record, enum.Enum):
        return {"value": record.value}
    if isinstance(record, tuple):
        return record._asdict()  # type: ignore[attr-defined]
    if isinstance(record, msgspec.Struct):
        return msgspec.structs.asdict(record)
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def require_plain(value: Any, records: Collection[type], depth: int = 0) -> None:
    """Refuse a value that `pack` could not take. Callers skip the `SCALARS` themselves."""
    kind = type(value)
    if kind is tuple or kind is list:
        parts = value
    elif kind in records:
        parts = value if isinstance(value, tuple) else _fields(value).values()
    elif kind is dict:
        parts = [*value, *value.values()]
    elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return
    else:
        advice = f"; name it as in Schedule[{kind.__name__}]()" if _is_record(kind) else ""
        raise BadInput(f"this {kind.__name__} cannot be saved, since it is not plain data{advice}")
    if depth == limits.EVENT_NESTING:
        raise BadInput(f"an event holds itself, or nests deeper than {limits.EVENT_NESTING}")
    for each in parts:
        if type(each) not in SCALARS:
            require_plain(each, records, depth + 1)


def _tagged(value: Any) -> Any:
    """What MessagePack would lose or refuse becomes a list that starts with a tag."""
    kind = type(value)
    if kind is int and abs(value) >= 2**63:
        return ["int", hex(value)]
    if kind is str and not value.isascii():
        return ["str", value.encode(errors="surrogatepass")]
    if kind in SCALARS:
        return value
    if kind is tuple or kind is list:
        return [kind.__name__, *map(_tagged, value)]
    if kind is dict:
        return ["dict", *map(_tagged, value.items())]
    if isinstance(value, np.ndarray | np.generic):
        array, tag = np.asarray(value), "array" if isinstance(value, np.ndarray) else "cell"
        return [tag, _tagged(dtype_to_descr(array.dtype)), array.shape, array.tobytes()]
    return ["record", kind.__name__, {name: _tagged(v) for name, v in _fields(value).items()}]


def pack(value: Any) -> bytes:
    return msgspec.msgpack.encode(_tagged(value))


def unpack(packed: bytes, records: Collection[type]) -> Any:
    known = {record.__name__: record for record in records}

    def untagged(tree: Any) -> Any:
        match tree:
            case ["tuple", *items]:
                return tuple(map(untagged, items))
            case ["list", *items]:
                return list(map(untagged, items))
            case ["dict", *items]:
                return dict(map(untagged, items))
            case ["record", name, dict(fields)]:
                return known[name](**{field: untagged(each) for field, each in fields.items()})
            case ["array" | "cell" as tag, cell, shape, bytes(cells)]:
                array = np.frombuffer(cells, descr_to_dtype(untagged(cell))).reshape(shape).copy()
                return array if tag == "array" else array[()]
            case ["int", digits]:
                return int(digits, 16)
            case ["str", bytes(text)]:
                return text.decode(errors="surrogatepass")
        if type(tree) not in SCALARS:
            raise ValueError("unknown tag")
        return tree

    try:
        return untagged(msgspec.msgpack.decode(packed))
    except (LookupError, TypeError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedSave(f"its scheduled events cannot be read: {error!r}") from None
