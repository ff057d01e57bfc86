"""A snapshot whose lists are packed only as they are read, so that no copy of them all is held."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.state import Tables, raw_bytes


class UnpackedCells:
    """Stands for the `cells` of a snapshot of some lists. It is good until they change."""

    def __init__(self, lists: Ragged[Any]) -> None:
        self._lists, self.lengths = lists, np.array(lists.spans["length"])
        self.dtype, self.shape = lists.like.dtype, (int(self.lengths.sum()),)

    def __iter__(self) -> Iterator[Any]:
        """Their bytes, one run of rows at a time. Each is overwritten by the next."""
        buffer = np.empty(self._lists.shards["room"].max() * self.dtype.itemsize, np.uint8)
        for shard in range(len(self._lists.shards)):
            yield buffer[: self._lists.pack(shard, buffer)]


Section: TypeAlias = np.ndarray[Any, Any] | UnpackedCells
Sections: TypeAlias = Mapping[str, Section]


def sections_of(tables: Tables) -> Sections:
    """The names and the bytes of `tables.snapshot()`."""
    if type(tables).snapshot is Ragged.snapshot and isinstance(tables, Ragged):
        cells = UnpackedCells(tables)
        return {"lengths": cells.lengths, "cells": cells}
    if type(tables).snapshot is not Tables.snapshot:
        return tables.snapshot()
    return tables.flatten(sections_of)


def bytes_of(section: Section) -> Iterator[Any]:
    return iter(section if isinstance(section, UnpackedCells) else [raw_bytes(section)])
