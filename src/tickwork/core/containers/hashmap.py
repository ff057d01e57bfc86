"""A map from int64 keys to int32 values, for kernels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import prefetch_run, shift_right, wrap
from tickwork.core.kernel import kernel, prepare
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Derived, Moving, Snapshot, Tables, grow, require, stored

MISSING = -1


class Bucket(Row):
    key: I8
    value: I4
    era: I4


class HashMap(Tables):
    """Open addressing. An entry is live while its era is the map's, so clearing costs nothing."""

    entries: Moving[Array[Bucket]]
    count: Derived[int]
    era: Derived[int]
    shift: Derived[int]

    def __init__(self) -> None:
        super().__init__()
        self.fill((), ())

    def items(self) -> tuple[Any, Any]:
        """Keys and values, in no useful order."""
        entries = self.entries[self.entries["era"] == self.era]
        return np.array(entries["key"]), np.array(entries["value"])

    def fill(self, keys: Any, values: Any, room: int = 0) -> None:
        """Replace everything."""
        prepare(_store_all)
        bits = (2 * max(len(keys), room) + 15).bit_length()
        self.entries = np.zeros(1 << bits, Bucket.dtype)
        self.count, self.era, self.shift = 0, 1, 64 - bits
        if len(keys):
            _store_all(self, np.array(keys, np.int64), np.array(values, np.int32))

    def grow(self, needed: int, _: int) -> None:
        self.fill(*self.items(), room=needed)

    def snapshot(self) -> Snapshot:
        keys, values = self.items()
        order = np.argsort(keys)
        return {"keys": keys[order], "values": values[order]}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        keys = stored(snapshot, "keys", np.int64, 1)
        values = stored(snapshot, "values", np.int32, 1)
        require(len(keys) == len(values), "keys")
        self.fill(keys, values)


@kernel(inline=True)
def _home(table: HashMap, key: int) -> int:
    return shift_right(wrap(key * GOLDEN), table.shift)


@kernel(inline=True)
def fetch_key(table: HashMap, key: int) -> None:
    """Start loading where a key would lie, and the next entries, which a probe often reaches."""
    prefetch_run(table.entries, _home(table, key), 3)


@kernel(inline=True)
def _probe(table: HashMap, key: int) -> int:
    entries = table.entries
    slot = _home(table, key)
    while entries[slot].era == table.era and entries[slot].key != key:
        slot = (slot + 1) & (len(entries) - 1)
    return slot


@kernel(inline=True)
def lookup(table: HashMap, key: int) -> int:
    """The key's value, or MISSING."""
    entry = table.entries[_probe(table, key)]
    return entry.value if entry.era == table.era else MISSING


@kernel
def store(table: HashMap, key: int, value: int) -> None:
    if 2 * table.count >= len(table.entries):
        grow(table, table.count + 1, 0)
    entry = table.entries[_probe(table, key)]
    table.count += entry.era != table.era
    entry.key, entry.value, entry.era = key, value, table.era


@kernel
def discard(table: HashMap, key: int) -> None:
    """Remove a key, pulling back the entries that had probed past it."""
    entries, mask = table.entries, len(table.entries) - 1
    hole = _probe(table, key)
    if entries[hole].era != table.era:
        return
    slot = (hole + 1) & mask
    while entries[slot].era == table.era:
        if (slot - _home(table, entries[slot].key)) & mask >= (slot - hole) & mask:
            entries[hole] = entries[slot]
            hole = slot
        slot = (slot + 1) & mask
    entries[hole].era = 0
    table.count -= 1


@kernel
def clear(table: HashMap) -> None:
    if table.era == 2**31 - 1:
        table.era = 0
        for slot in range(len(table.entries)):
            table.entries[slot].era = 0
    table.era += 1
    table.count = 0


@kernel
def _store_all(table: HashMap, keys: Array[np.int64], values: Array[np.int32]) -> None:
    for index in range(len(keys)):
        store(table, keys[index], values[index])
