"""Many lists of different lengths, pooled: one for each mind, place or node."""

import contextlib
import mmap
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.vector import Container
from tickwork.core.jit.intrinsics import array_at, as_int64, choose, copy_cells, prefetch
from tickwork.core.kernel import kernel, prepare
from tickwork.core.prefetch import touch_pages
from tickwork.core.rows import I4, I8, Array, Cell, Row
from tickwork.core.state import Derived, Snapshot, grow, lengthened, raw_bytes, require, stored
from tickwork.core.threads import GRAIN

_SHORT = 6
_RECYCLED = 16
"""Room for fewer cells than this is used again."""
_HEADROOM_BYTES = 64
"""The least free room at the end of a long list, in a new pool."""
_SPARE_BYTES = 16
"""The free room in a new pool for each short list, since those come and go."""
_MAPPED_BYTES = 2**18
_HUGE_PAGE = 2**21


def _allocate(cells: int, dtype: Any) -> Any:
    """A large pool gets pages of its own. On the heap, outgrown ones would stay resident."""
    size = cells * dtype.itemsize
    if size < _MAPPED_BYTES:
        return np.empty(cells, dtype)
    try:
        # Linux aligns a mapping to huge pages only if it is a whole number of them.
        pages = mmap.mmap(-1, size + -size % _HUGE_PAGE, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError(error.strerror) from None
    with contextlib.suppress(AttributeError, OSError):  # Only some Linux kernels have huge pages.
        pages.madvise(mmap.MADV_HUGEPAGE, 0, (size + dtype.itemsize) // _HUGE_PAGE * _HUGE_PAGE)
    return np.frombuffer(pages, dtype, cells)


def _in_whole_pages(cells: int, dtype: Any) -> int:
    """So many or more, so that a large pool lies wholly in huge pages, and is like others."""
    size = cells * dtype.itemsize
    return cells if size < _HUGE_PAGE // 2 else (size + -size % _HUGE_PAGE) // dtype.itemsize


def _reused(outgrown: Any, cells: int) -> Any:
    """A pool in the pages of another, if they suit. New ones have room to grow, untouched."""
    pages = outgrown.base if isinstance(outgrown.base, np.ndarray) else outgrown
    if len(outgrown) <= cells + cells // 4 and cells <= len(pages):
        return pages[:cells]
    return _allocate(3 * cells, outgrown.dtype)[:cells]


class Span(Row):
    address: I8
    length: I4
    capacity: I4


class Shard(Row):
    address: I8
    used: I8
    room: I8
    ordered: I8
    """So many cells are in order of row. Lists that have since outgrown their room come after."""
    vacant: Annotated[Array[np.int32], _RECYCLED]
    """By capacity, one more than the start of some room that a list has left, or 0.

    The room itself begins with the same for the next.
    """


class Ragged(Container[Cell]):
    """A list of cells for each row. Where a list lies in memory is not state.

    Each run of `grain` rows has a pool of its own, so threads that keep to different runs never
    meet. Lengthening a list may move every list of its run, and makes views of them stale.
    """

    spans: Derived[Array[Span]]
    shards: Derived[Array[Shard]]
    like: Derived[Array[Cell]]
    shift: Derived[int]

    def __init__(self, rows: int = 0, grain: int = GRAIN) -> None:
        super().__init__(shift=grain.bit_length() - 1)
        self._pools: list[Any] = []
        self._outgrown: dict[int, Any] = {}
        """Under 0, the pool that was last left: another run can use it, and be spared the zeroing
        of fresh pages. Of two threads that `pop` it, only one gets it."""
        self._spare = self.spans
        self.set_rows(rows)
        prepare(_gather, _allot, _shift)

    @property
    def grain(self) -> int:
        return 1 << self.shift

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, row: int) -> Any:
        address, length, _ = np.asarray(self.spans)[row].item()
        pool = self._pools[row >> self.shift]
        return pool[(address - pool.ctypes.data) // pool.itemsize :][:length]

    def set_rows(self, rows: int) -> None:
        """Have at least this many rows. New ones are empty."""
        if rows > len(self._spare):
            self._spare = lengthened(self.spans, max(rows, len(self._spare) * 3 // 2))
        if rows > len(self.spans):
            self.spans = self._spare[:rows]
        if (shards := (rows >> self.shift) + 1) > len(self._pools):
            self._pools += [self.like] * (shards - len(self._pools))
            self.shards = lengthened(self.shards, shards)

    def lay_out(self, capacities: Any) -> None:
        """Replace everything by empty lists, with room for `capacities[i]` cells in row `i`."""
        self.spans = self._spare = np.zeros(0, Span)
        self._pools, self.shards = [], np.zeros(0, Shard)
        self.set_rows(len(capacities))
        for shard in range(len(self._pools)):
            own = np.asarray(capacities[shard << self.shift : (shard + 1) << self.shift], np.int64)
            if used := int(own.sum()):  # Spans that are never written take no memory.
                pool, spans = _allocate(used, self.like.dtype), self._spans_of(shard)
                spans["address"] = pool.ctypes.data + (own.cumsum() - own) * pool.itemsize
                spans["capacity"] = own
                self._adopt(shard, pool, used)

    def lay_out_like(self, other: "Ragged[Cell]") -> list[tuple[Any, Any]]:
        """Have the other's lists, once the second of each pair has been copied to the first."""
        self.shift, self.shards = other.shift, other.shards.copy()
        self.spans = self._spare = np.zeros(len(other), Span)
        self._pools, moves = list(other._pools), []
        for shard, used in enumerate(other.shards["used"].tolist()):
            old = other._pools[shard]
            self._adopt(shard, _allocate(len(old), old.dtype), used)
            if used:
                distance = self._pools[shard].ctypes.data - old.ctypes.data
                _shift(self._spans_of(shard), other._spans_of(shard), distance)
                moves.append((self._pools[shard][:used], old[:used]))
        return moves

    def fill(self, lengths: Any, values: Any) -> None:
        """Replace everything: row `i` takes the next `lengths[i]` of the values."""
        self.lay_out(lengths)
        taken = 0
        for shard, pool in enumerate(self._pools):
            if len(pool):
                self._spans_of(shard)["length"] = self._spans_of(shard)["capacity"]
                own = np.asarray(values[taken : taken + len(pool)], pool.dtype)
                raw_bytes(pool)[:] = raw_bytes(own)
                taken += len(pool)

    def fill_from(self, lists: Sequence[Sequence[Any]]) -> None:
        self.fill([len(each) for each in lists], [cell for each in lists for cell in each])

    def grow(self, shard: int, extra: int) -> None:
        """Move a run's lists to another pool, in row order and without the holes."""
        spans, old, dtype = self._spans_of(shard), self._pools[shard], self.like.dtype
        used = _allot(spans, max(_HEADROOM_BYTES // dtype.itemsize, 1))
        short = int(np.count_nonzero(spans["length"] <= _SHORT))
        spare = min(short * _SPARE_BYTES // dtype.itemsize, 2 * used + short // 8)
        # Where there are few runs, their pools are small beside the process, and may be roomy.
        spare = max(spare, used // min(2 * len(self._pools), 32))
        room = _in_whole_pages(used + spare + 2 * extra + 16, dtype)
        pool = _reused(self._outgrown.pop(0, np.zeros(0, dtype)), room)
        _gather(spans, raw_bytes(pool), pool.itemsize, pool.ctypes.data)
        self._adopt(shard, pool, used)
        if len(self._pools) > 1 or old.nbytes <= 8 * _HUGE_PAGE:
            self._outgrown[0] = old

    def snapshot(self) -> Snapshot:
        lengths = np.array(self.spans["length"])
        values = np.empty(int(lengths.sum()), self.like.dtype)
        rest = raw_bytes(values)
        for shard in range(len(self.shards)):
            rest = rest[self.pack(shard, rest) :]
        return {"lengths": lengths, "cells": values}

    def pack(self, shard: int, target: Array[np.uint8]) -> int:
        """Copy a run's lists end to end, and return how many bytes that took."""
        return _gather(self._spans_of(shard), target, self.like.itemsize, 0)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        lengths = stored(snapshot, "lengths", np.int32, 1)
        values = stored(snapshot, "cells", self.like.dtype, 1)
        require((lengths >= 0).all() and lengths.sum() == len(values), "list lengths")
        self.fill(lengths, values)

    def _spans_of(self, shard: int) -> Any:
        return self.spans[shard << self.shift : (shard + 1) << self.shift]

    def _adopt(self, shard: int, pool: Any, used: int) -> None:
        self._pools[shard] = pool
        self.shards[shard] = (pool.ctypes.data, used, len(pool), used, 0)


@kernel
def _allot(spans: Array[Span], headroom: int) -> int:
    """Give each list its capacity in a new pool, and return their sum.

    A short list keeps the room that it has needed, unless it is empty. Long ones all get headroom
    now, since each that outgrew its place would leave a large hole.
    """
    total = 0
    for row in range(len(spans)):
        span = spans[row]
        kept = min(as_int64(span.capacity), 2 * _SHORT) * (span.length > 0)
        span.capacity = choose(
            span.length > _SHORT, span.length + max(span.length >> 3, headroom), kept
        )
        total += span.capacity
    return total


@kernel
def _gather(spans: Array[Span], target: Array[np.uint8], width: int, new_home: int) -> int:
    """Copy lists end to end, or given the target's address, move them. Returns the bytes used."""
    end = 0
    for span in spans:
        size = span.length * width
        copy_cells(target, end, array_at(target, span.address, size), 0, size)
        if new_home:
            span.address, size = new_home + end, span.capacity * width
        end += size
    return end


@kernel
def _shift(spans: Array[Span], source: Array[Span], distance: int) -> None:
    for row in range(len(spans)):
        spans[row] = source[row]
        spans[row].address += distance


@kernel(inline=True)
def cells(lists: Ragged[Any], row: int) -> Any:
    """A view of one list."""
    return array_at(lists.like, lists.spans[row].address, lists.spans[row].length)


@kernel
def touch_lists(lists: Ragged[Any], start: int, stop: int) -> None:
    """`touch_pages`, for the spans of some rows and about where their lists lie."""
    touch_pages(lists.spans, start, stop)
    while start < stop:
        shard, first = lists.shards[start >> lists.shift], start >> lists.shift << lists.shift
        rows = min(len(lists.spans) - first, 1 << lists.shift)
        low, high = start - first, min(stop - first, rows)
        pool = array_at(lists.like, shard.address, shard.used)
        touch_pages(pool, shard.ordered * low // rows, shard.ordered * high // rows)
        touch_pages(pool, shard.ordered, shard.used)
        start = first + high


@kernel(inline=True)
def resize(lists: Ragged[Any], row: int, length: int) -> Any:
    """Set a list's length, and return a view of it. New cells hold whatever was there."""
    if length > lists.spans[row].capacity:
        _rehouse(lists, row, length + (length >> 2) + (lists.spans[row].capacity > 0))
    lists.spans[row].length = length
    return cells(lists, row)


@kernel(inline=True)
def shorten(lists: Ragged[Any], row: int, length: int) -> None:
    """For lists that come and go. One that is emptied gives up its room, and views of it die."""
    span = lists.spans[row]
    span.length = length
    if length == 0 and span.capacity:
        _vacate(lists, row, span.address, span.capacity)
        span.capacity = 0


@kernel
def _rehouse(lists: Ragged[Any], row: int, capacity: int) -> None:
    shard = lists.shards[row >> lists.shift]
    if capacity < _RECYCLED and shard.vacant[capacity]:
        address = shard.address + (shard.vacant[capacity] - 1) * lists.like.itemsize
        copy_cells(shard.vacant, capacity, array_at(shard.vacant, address, 1), 0, 1)
        pool = array_at(lists.like, shard.address, shard.used)
        prefetch(pool, shard.vacant[capacity] - 1)
    else:
        if shard.used + capacity > shard.room:
            grow(lists, row >> lists.shift, capacity)
        address = shard.address + shard.used * lists.like.itemsize
        shard.used += capacity
    span = lists.spans[row]
    if span.capacity:
        copy_cells(array_at(lists.like, address, capacity), 0, cells(lists, row), 0, span.length)
        _vacate(lists, row, span.address, span.capacity)
    span.address, span.capacity = address, capacity


@kernel
def _vacate(lists: Ragged[Any], row: int, address: int, capacity: int) -> None:
    shard = lists.shards[row >> lists.shift]
    if capacity < _RECYCLED and capacity * lists.like.itemsize >= shard.vacant.itemsize:
        copy_cells(array_at(shard.vacant, address, 1), 0, shard.vacant, capacity, 1)
        shard.vacant[capacity] = (address - shard.address) // lists.like.itemsize + 1


@kernel
def insert(lists: Ragged[Any], row: int, index: int) -> Any:
    """Open a gap for one cell at `index`, and return a view of the whole list."""
    values = resize(lists, row, lists.spans[row].length + 1)
    copy_cells(values, index + 1, values, index, len(values) - index - 1)
    return values


@kernel
def delete(lists: Ragged[Any], row: int, index: int) -> None:
    values = cells(lists, row)
    copy_cells(values, index, values, index + 1, len(values) - index - 1)
    lists.spans[row].length -= 1


@kernel
def assign(lists: Ragged[Any], row: int, values: Any) -> None:
    """Make a list a copy of values that lie outside these pools."""
    copy_cells(resize(lists, row, len(values)), 0, values, 0, len(values))
