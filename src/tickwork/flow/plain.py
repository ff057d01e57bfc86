"""Plain data to arrays and back, exactly: a tuple stays a tuple, and nothing is ever executed."""

import dataclasses
import enum
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import numpy as np

from tickwork.core.errors import BadInput, DamagedSave
from tickwork.core.state import Snapshot, stored

_SCALARS = (type(None), bool, float, str, bytes)
_SEQUENCES = {"tuple": tuple, "list": list}


def _fields(record: Any) -> list[Any]:
    if isinstance(record, enum.Enum):
        return [record.value]
    if dataclasses.is_dataclass(record):
        return [getattr(record, field.name) for field in dataclasses.fields(record)]
    return list(msgspec.structs.astuple(record) if isinstance(record, msgspec.Struct) else record)


def pack(value: Any, records: Iterable[type]) -> Snapshot:
    """A tree of tagged lists as MessagePack, and beside it each array that the value holds."""
    snapshot: Snapshot = {}
    known = set(records)

    def tagged(value: Any) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is int:
            return value if abs(value) < 2**63 else ["int", hex(value)]
        if kind in (tuple, list):
            return [kind.__name__, *map(tagged, value)]
        if kind is dict:
            return ["dict", *map(tagged, value.items())]
        if kind in known:
            return ["record", kind.__name__, *map(tagged, _fields(value))]
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            name = f"array{len(snapshot)}"
            snapshot[name] = np.asarray(value)
            return ["array" if isinstance(value, np.ndarray) else "scalar", name]
        raise BadInput(
            f"a {kind.__name__} is not plain data; if it is a record, "
            f"name it as in Schedule[{kind.__name__}]()"
        )

    tree = msgspec.msgpack.encode(tagged(value))
    return snapshot | {"tree": np.frombuffer(tree, np.uint8)}


def unpack(snapshot: Mapping[str, Any], records: Iterable[type]) -> Any:
    known = {record.__name__: record for record in records}

    def untagged(tree: Any) -> Any:
        match tree:
            case ["int", digits]:
                return int(digits, 16)
            case ["dict", *items]:
                return dict(map(untagged, items))
            case ["record", name, *fields]:
                return known[name](*map(untagged, fields))
            case ["array", name]:
                return snapshot[name].copy()
            case ["scalar", name]:
                return snapshot[name].copy()[()]
            case [tag, *items]:
                return _SEQUENCES[tag](map(untagged, items))
        return tree

    try:
        return untagged(msgspec.msgpack.decode(stored(snapshot, "tree", np.uint8, 1).tobytes()))
    except (KeyError, TypeError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedSave(f"its scheduled events cannot be read: {error!r}") from None
