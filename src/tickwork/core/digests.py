"""A fingerprint of `Tables` that never holds a copy of all their lists, as a snapshot does."""

from typing import Any

import numpy as np
import xxhash

from tickwork.core.containers.ragged import Ragged
from tickwork.core.sections import UnpackedCells
from tickwork.core.state import Tables, digest, raw_bytes


def digest_in_place(tables: Tables) -> str:
    """Two have the same one exactly when their snapshots are equal."""
    if type(tables).snapshot is Ragged.snapshot and isinstance(tables, Ragged):
        return _digest_lists(tables)
    if type(tables).snapshot is not Tables.snapshot:
        return digest(tables.snapshot())
    parts = {
        name: digest_in_place(value).encode() if isinstance(value, Tables) else value
        for name, value in tables._state()
    }
    return digest({name: np.asarray(part) for name, part in parts.items()})


def _digest_lists(lists: Ragged[Any]) -> str:
    """One run of rows at a time, end to end, so that the grain leaves no mark."""
    hasher = xxhash.xxh3_128(f"{len(lists)} lists".encode())
    cells = UnpackedCells(lists)
    hasher.update(raw_bytes(cells.lengths))
    for run in cells:
        hasher.update(run)
    return hasher.hexdigest()
