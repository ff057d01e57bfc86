"""Numbers the distinct facts that a tick touches, so that a list beside it can hold their notes.

Neighbouring homes fall in neighbouring buckets, so a pass over agents in order of row reads memory
in order too. A general hash map would miss the cache on every one of them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.random import mix
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Moving, Snapshot, Tables, grow, require, stored

NONE = -1


class IndexedFact(Row):
    key: I8
    home: I4
    next: I4


class FactIndex(Tables):
    entries: Moving[Array[IndexedFact]]
    buckets: Moving[Array[np.int32]]
    count: int

    def grow(self, needed: int, _: int) -> None:
        entries = np.zeros(2 << max(needed, 8).bit_length(), IndexedFact)
        entries[: self.count] = self.entries[: self.count]
        self.entries, self.buckets = entries, np.full(len(entries), NONE, np.int32)

    def snapshot(self) -> Snapshot:
        entries = np.asarray(self.entries[: self.count])
        return {"keys": entries["key"].copy(), "homes": entries["home"].copy()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """The entries are left with no room and no buckets, so the next use relinks them."""
        keys, homes = stored(snapshot, "keys", np.int64, 1), stored(snapshot, "homes", np.int32, 1)
        require(len(keys) == len(homes), "notes")
        self.entries, self.count = np.zeros(len(keys), IndexedFact), len(keys)
        self.entries["key"], self.entries["home"] = keys, homes
        self.buckets = np.full(1, NONE, np.int32)


@kernel(inline=True)
def _bucket(ledger: FactIndex, home: int, key: int) -> int:
    return (home + (mix(key) >> 32)) & (len(ledger.buckets) - 1)


@kernel(inline=True)
def fetch_entry(ledger: FactIndex, home: int, key: int) -> None:
    prefetch(ledger.buckets, _bucket(ledger, home, key))


@kernel
def _widen(ledger: FactIndex) -> None:
    grow(ledger, ledger.count, 0)
    for number in range(ledger.count):
        entry = ledger.entries[number]
        bucket = _bucket(ledger, entry.home, entry.key)
        entry.next, ledger.buckets[bucket] = ledger.buckets[bucket], number


@kernel(inline=True)
def number_of(ledger: FactIndex, home: int, key: int) -> int:
    """The entry's number. A new entry gets the next."""
    if ledger.count == len(ledger.entries):
        _widen(ledger)
    entries, bucket = ledger.entries, _bucket(ledger, home, key)
    number = ledger.buckets[bucket]
    while number != NONE and (entries[number].home != home or entries[number].key != key):
        number = entries[number].next
    if number == NONE:
        number, fresh = ledger.count, entries[ledger.count]
        fresh.key, fresh.home, fresh.next = key, home, ledger.buckets[bucket]
        ledger.buckets[bucket] = number
        ledger.count += 1
    return number


@kernel
def wipe(ledger: FactIndex) -> None:
    buckets = ledger.buckets
    if 16 * ledger.count > len(buckets):
        for bucket in range(len(buckets)):
            buckets[bucket] = NONE
    else:
        for number in range(ledger.count):
            entry = ledger.entries[number]
            buckets[_bucket(ledger, entry.home, entry.key)] = NONE
    ledger.count = 0
