"""Sparse storage: a pool of 8³ chunks, and the list of those that are awake.

A chunk exists while it holds anything or something is about to fly in. Slot 0 is the vacuum, which
is always blank and stands in for every chunk that does not exist.

A tile runs when it is *called*: by a tile that sent something its way, or by itself if it is busy.
It also runs once more after it was last busy, to clear its other `Sent` copy. A call names the
channels in use too, and a light tile, one with little more than vacuum in it, runs only those.
"""

from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, discard, lookup, store
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.jit.intrinsics import count_ones
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, I8, U2, Array, Flag, Row
from tickwork.core.state import Moving, Tables, grow, raw_bytes
from tickwork.lattice.storage.geometry import (
    ALL_TILES,
    FIRST_EDGE,
    ITSELF,
    NEIGHBOURS,
    ROUTES,
    SIDE,
    TILES,
    Cell,
    Route,
)
from tickwork.lattice.storage.memory import memory, require_memory
from tickwork.lattice.storage.registers import ACCOUNTS, Held, Saturation, Sent
from tickwork.lattice.storage.tiles import blank

VACUUM = 0
CALLED_CHANNELS = TILES - FIRST_EDGE
"""The shift that puts a set of edge channels just above a set of tiles, in one word."""
FIRST_ROOM = 1024
REACH = 2
"""How many chunks away a rule can look. The fracture looks 13 cells."""


class Chunk(Row):
    key: I8
    """Its place among all the chunks of the torus, with x fastest and z slowest."""
    sums: Annotated[Array[np.int64], ACCOUNTS]
    links: Annotated[Array[np.int32], NEIGHBOURS]
    calls: Annotated[Array[np.int32], NEIGHBOURS]
    due: I4
    busy: I4
    """Like `calls` and `due`: a set of tiles, and from bit `CALLED_CHANNELS` a set of channels."""
    x: I4
    y: I4
    z: I4
    filled: U2
    """The tiles that hold anything."""
    heavy: U2
    """The tiles with winding or mass, or a full offer slot that may deflect to any channel."""
    owned: Flag
    """Otherwise it is a ghost: a partial copy of a chunk that another rank advances."""
    listed: Flag
    edited: Flag
    audited: Flag
    """Whether `sums` is up to date."""


_BY_SLOT: dict[str, tuple[Any, int]] = {
    "held": (Held, TILES),
    "sent": (Sent, 2 * TILES),
    "saturation": (Saturation, 2 * TILES),
    "chunks": (Chunk, 1),
}
"""The arrays of a pool, each with its kind of element and how many of them a chunk has."""
CHUNK_BYTES = sum(kind.dtype.itemsize * count for kind, count in _BY_SLOT.values())


class Pool(Tables):
    """One rank's chunks. Sizes and layers count chunks, not cells."""

    width: int
    height: int
    depth: int
    first_layer: int
    end_layer: int
    current: int
    """Which `Sent` copy the last tick wrote."""
    held: Moving[Array[Held]]
    sent: Moving[Array[Sent]]
    saturation: Moving[Array[Saturation]]
    chunks: Moving[Array[Chunk]]
    used: int
    slots: HashMap
    spare: Vector[np.int32]
    awake: Vector[np.int32]
    """The chunks that ran on the last tick, or have been edited or received since."""
    routes: Array[Route]

    def __init__(self, shape: Cell, layers: range) -> None:
        width, height, depth = (side // SIDE for side in shape)
        super().__init__(width=width, height=height, depth=depth, routes=ROUTES)
        self.first_layer, self.end_layer = layers.start, layers.stop
        self._resize(1)
        self.clear()

    def clear(self) -> None:
        """Go back to vacuum, keeping the memory."""
        for name in _BY_SLOT:
            raw_bytes(self._in_use(name))[:] = 0
        self.slots, self.used = HashMap(), 1
        self.spare.count = self.awake.count = 0

    def open(self, keys: Any) -> Any:
        """The slots of chunks that the caller is about to write. Missing ones are created."""
        slots = np.array(keys, np.int64)
        summon(self, slots)
        return slots

    def find(self, keys: Any) -> Any:
        """The slots of chunks to read."""
        slots = np.array(keys, np.int64)
        find(self, slots)
        return slots

    def make_room(self, chunks: int) -> None:
        """Be able to hold so many chunks in all.

        Growing copies, so it is done seldom and by far too much: a page costs nothing until used.
        """
        if chunks >= len(self.chunks):
            require_memory(chunks * CHUNK_BYTES)
            layers = min(self.end_layer - self.first_layer + 2 * REACH, self.depth)
            most = min(self.width * self.height * layers, memory() // CHUNK_BYTES)
            self._resize(1 + min(most, max(FIRST_ROOM, 4 * chunks)))

    def grow(self, _: int, __: int) -> None:
        self.make_room(self.used)

    def _resize(self, slots: int) -> None:
        for name, (kind, count) in _BY_SLOT.items():
            cells, kept = blank(kind, slots * count), raw_bytes(self._in_use(name))
            raw_bytes(cells)[: len(kept)] = kept
            setattr(self, name, cells)

    def _in_use(self, name: str) -> Any:
        return np.asarray(getattr(self, name))[: self.used * _BY_SLOT[name][1]]

    def tiles(self, name: str) -> Any:
        """The current copy of `held`, `sent` or `saturation`, by slot and tile."""
        copies = np.asarray(getattr(self, name)).reshape(len(self.chunks), -1, TILES)
        return copies[:, self.current % copies.shape[1]]


@kernel(inline=True)
def held_at(pool: Pool, slot: int, tile: int) -> Held:
    return pool.held[slot * TILES + tile]


@kernel(inline=True)
def current_copy(pool: Pool, slot: int, tile: int) -> int:
    """Where `sent` and `saturation` hold what the last tick left."""
    return (2 * slot + pool.current) * TILES + tile


@kernel(inline=True)
def next_copy(pool: Pool, slot: int, tile: int) -> int:
    return current_copy(pool, slot, tile) ^ TILES


@kernel(inline=True)
def sent_at(pool: Pool, slot: int, tile: int) -> Sent:
    return pool.sent[current_copy(pool, slot, tile)]


@kernel
def _key_beside(pool: Pool, chunk: Chunk, neighbour: int) -> int:
    x = (chunk.x + neighbour % 3 - 1) % pool.width
    y = (chunk.y + neighbour // 3 % 3 - 1) % pool.height
    z = (chunk.z + neighbour // 9 - 1) % pool.depth
    return x + pool.width * (y + pool.height * z)


@kernel(inline=True)
def _is_owned(pool: Pool, key: int) -> bool:
    return pool.first_layer <= key // (pool.width * pool.height) < pool.end_layer


@kernel
def _spare_slot(pool: Pool) -> int:
    if pool.spare.count:
        pool.spare.count -= 1
        return pool.spare.cells[pool.spare.count]
    if pool.used == len(pool.chunks):
        grow(pool, 0, 0)
    pool.used += 1
    return pool.used - 1


@kernel
def _create(pool: Pool, key: int) -> int:
    slot = _spare_slot(pool)
    store(pool.slots, key, slot)
    chunk, row = pool.chunks[slot], key // pool.width
    chunk.x, chunk.y, chunk.z = key % pool.width, row % pool.height, row // pool.height
    chunk.key, chunk.owned, chunk.audited = key, _is_owned(pool, key), False
    for neighbour in range(NEIGHBOURS):
        other = max(lookup(pool.slots, _key_beside(pool, chunk, neighbour)), VACUUM)
        chunk.links[neighbour] = other
        if other != VACUUM:
            pool.chunks[other].links[NEIGHBOURS - 1 - neighbour] = slot
    return slot


@kernel
def _free(pool: Pool, slot: int) -> None:
    chunk = pool.chunks[slot]
    for neighbour in range(NEIGHBOURS):
        pool.chunks[chunk.links[neighbour]].links[NEIGHBOURS - 1 - neighbour] = VACUUM
    discard(pool.slots, chunk.key)
    chunk.owned = False
    append(pool.spare, slot)


@kernel(inline=True)
def _list(pool: Pool, slot: int) -> None:
    if not pool.chunks[slot].listed:
        pool.chunks[slot].listed = True
        append(pool.awake, slot)


@kernel
def find(pool: Pool, keys: Array[np.int64]) -> None:
    """Replace keys with slots."""
    for at in range(len(keys)):
        keys[at] = max(lookup(pool.slots, keys[at]), VACUUM)


@kernel
def summon(pool: Pool, keys: Array[np.int64]) -> None:
    """Replace keys with the slots of chunks that exist, are awake and count as edited."""
    for at in range(len(keys)):
        slot = lookup(pool.slots, keys[at])
        keys[at] = _create(pool, keys[at]) if slot == MISSING else slot
        chunk = pool.chunks[keys[at]]
        chunk.edited, chunk.audited = chunk.owned, False
        _list(pool, keys[at])


@kernel
def _answer_calls(pool: Pool, slot: int) -> None:
    for neighbour in range(NEIGHBOURS):
        called = pool.chunks[slot].calls[neighbour]
        if called:
            other = pool.chunks[slot].links[neighbour]
            if other == VACUUM:
                key = _key_beside(pool, pool.chunks[slot], neighbour)
                other = _create(pool, key) if _is_owned(pool, key) else VACUUM
            if pool.chunks[other].owned:
                pool.chunks[other].due |= called
                _list(pool, other)


@kernel
def plan(pool: Pool) -> int:
    """Leave in `awake` the chunks that have tiles due, free empty ones, and count the tiles."""
    for at in range(pool.awake.count):
        _answer_calls(pool, pool.awake.cells[at])
    kept = tiles = 0
    for slot in live(pool.awake):
        chunk = pool.chunks[slot]
        chunk.listed = chunk.due != 0
        if chunk.listed:
            pool.awake.cells[kept] = slot
            kept, tiles = kept + 1, tiles + count_ones(chunk.due & ALL_TILES)
        elif not chunk.filled and not chunk.calls[ITSELF]:
            _free(pool, slot)
    pool.awake.count = kept
    return tiles
