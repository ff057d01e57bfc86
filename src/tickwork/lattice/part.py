"""One rank's share of a lattice: some layers of chunks along z. Alone, it has them all.

Every rank is asked the same thing with the same arguments, and answers for its own layers.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import xxhash

from tickwork.core.kernel import prepare
from tickwork.core.threads import Threads
from tickwork.lattice import halo
from tickwork.lattice.knobs import DEFAULTS, Knobs
from tickwork.lattice.ledger import audit
from tickwork.lattice.scenes.seeding import fill_with_gas, inject
from tickwork.lattice.storage.activity import announce_edits
from tickwork.lattice.storage.catalogue import FIELDS, READABLE, SENT_FIELDS, values_of
from tickwork.lattice.storage.chunks import CHUNK_BYTES, Pool, find, plan, summon
from tickwork.lattice.storage.geometry import NODES, SIDE, nodes_at
from tickwork.lattice.storage.lanes import LANES
from tickwork.lattice.storage.registers import ACCOUNTS, FULL
from tickwork.lattice.storage.workspace import Workspace
from tickwork.lattice.tick import advance
from tickwork.lattice.torus import Torus

BATCH = 64
"""How many chunks are copied at a time, so that no query doubles the memory."""


def batches(count: int) -> Iterator[slice]:
    return (slice(at, at + BATCH) for at in range(0, count, BATCH))


class Part:
    def __init__(
        self, torus: Torus, seed: int, threads: Threads, peers: halo.Peers | None = None
    ) -> None:
        prepare(advance, announce_edits, audit, fill_with_gas, find, inject, plan, summon)
        self._torus, self._threads, self._peers = torus, threads, peers
        self._knobs = Knobs(**DEFAULTS)
        self._benches = [Workspace(seed, self._knobs) for _ in range(threads.count)]
        rank, ranks = (peers.rank, peers.ranks) if peers else (0, 1)
        self.pool = Pool(torus, halo.layers_of(rank, ranks, torus.z // SIDE))
        self._edited = False

    def clear(self) -> None:
        self.pool.clear()
        for bench in self._benches:
            bench.tallies[:] = 0

    def step(self, tick: int) -> None:
        pool = self.pool
        self._announce_edits()
        if self._peers:
            halo.exchange(pool, self._peers)
        lanes = len(self._threads.split(plan(pool) * LANES))
        count, calls = pool.awake.count, []
        for lane, bench in enumerate(self._benches[:lanes]):
            bench.tick = tick
            calls.append((bench, pool, count * lane // lanes, count * (lane + 1) // lanes))
        self._threads.run(advance, calls)
        pool.current ^= 1

    def _announce_edits(self) -> None:
        if self._edited:
            announce_edits(self.pool, self._knobs)
            self._edited = False

    def _open(self, keys: Any) -> Any:
        """The slots of chunks that are about to be edited."""
        self._edited = True
        return self.pool.open(keys)

    def _is_mine(self, keys: Any) -> Any:
        layers = keys // (self.pool.width * self.pool.height)
        return (self.pool.first_layer <= layers) & (layers < self.pool.end_layer)

    def _open_box(self, box: Any) -> Any:
        pool, low, end = self.pool, box[:3] // SIDE, box[3:] // SIDE + 1
        first_layer, end_layer = max(low[2], pool.first_layer), min(end[2], pool.end_layer)
        layers = slice(first_layer, max(first_layer, end_layer))
        z, y, x = np.ogrid[layers, low[1] : end[1], low[0] : end[0]]
        pool.make_room(pool.slots.count + z.size * y.size * x.size)
        return self._open((x + pool.width * (y + pool.height * z)).ravel())

    def _open_nodes(self, cells: Any) -> tuple[Any, Any, Any]:
        """Which of some cells are this part's, and their slots and nodes."""
        keys = self._torus.keys_of(cells)
        mine = self._is_mine(keys)
        return mine, self._open(keys[mine]), nodes_at(*cells[mine].T)

    def _field(self, name: str) -> Any:
        return self.pool.tiles("sent" if name in SENT_FIELDS else "held")[name]

    def set_knobs(self, values: Mapping[str, int]) -> None:
        """Adverts depend on the knobs, and a lower `commit_min` makes matter of sleeping nodes."""
        for name, value in values.items():
            setattr(self._knobs, name, value)
        chunks = np.asarray(self.pool.chunks[: self.pool.used])
        self._open(chunks["key"][chunks["owned"]])

    def wake(self, box: Any) -> None:
        self._open_box(box)

    def fill_with_gas(self, box: Any, tick: int) -> None:
        self._benches[0].tick = tick
        fill_with_gas(self._benches[0], self.pool, self._open_box(box), box)

    def inject(self, cells: Any, channel: int, packets: int) -> None:
        _, slots, nodes = self._open_nodes(cells)
        inject(self._benches[0], self.pool, slots * NODES + nodes, channel, packets)

    def write(self, cells: Any, rows: Mapping[str, int], words: Mapping[str, Any]) -> None:
        mine, slots, nodes = self._open_nodes(cells)
        for name, values in words.items():
            field = self._field(name)[:, :, rows[name]] if name in rows else self._field(name)
            field[slots, nodes // LANES, nodes % LANES] = values[mine]

    def wind(self, cells: Any, winding: Any) -> None:
        """Add a row of winding to each node. No cell may be given twice."""
        mine, slots, nodes = self._open_nodes(cells)
        field, at = self._field("winding"), (slots, nodes // LANES, slice(None), nodes % LANES)
        field[at] = np.minimum(field[at] + winding[mine], FULL)

    def tallies(self) -> Any:
        return sum(np.asarray(bench.tallies) for bench in self._benches)

    def totals(self, box: Any) -> Any:
        sums = np.zeros(ACCOUNTS, np.int64)
        audit(self._benches[0], self.pool, box, sums)
        return sums

    def storage(self) -> Any:
        """Chunks that exist, chunks that are awake, and the bytes that the pool has used."""
        pool = self.pool
        size = pool.used * CHUNK_BYTES + pool.slots.entries.nbytes
        return np.array([pool.slots.count, pool.awake.count, size])

    def keys(self) -> Any:
        """Those of the chunks that hold anything, in order."""
        self._announce_edits()
        chunks = np.asarray(self.pool.chunks[: self.pool.used])
        return np.sort(chunks["key"][chunks["owned"] & (chunks["filled"] != 0)])

    def nonzero(self, name: str, box: Any, keys: Any = None) -> tuple[Any, Any]:
        """The cells in a box where a register is not all 0, and its values there."""
        keys = self._torus.touching(self.keys(), box) if keys is None else keys[self._is_mine(keys)]
        found = [(np.zeros((0, 3), np.int64), np.zeros((0, *READABLE[name]), np.int32))]
        for batch in batches(len(keys)):
            cells = self._torus.cells_of(keys[batch])
            values = values_of(name, self.export(keys[batch]))
            kept = ((cells >= box[:3]) & (cells <= box[3:])).all(axis=2)
            kept &= values.reshape(*kept.shape, -1).any(axis=2)
            found.append((cells[kept], values[kept]))
        return np.concatenate([f[0] for f in found]), np.concatenate([f[1] for f in found])

    def export(self, keys: Any) -> dict[str, Any]:
        """The fields of those chunks that are this part's. They must all exist."""
        slots = self.pool.find(keys[self._is_mine(keys)])
        return {name: self._field(name)[slots] for name in FIELDS}

    def make_room(self, keys: Any) -> None:
        self.pool.make_room(int(self._is_mine(keys).sum()))

    def load(self, keys: Any, fields: Mapping[str, Any]) -> None:
        mine = self._is_mine(keys)
        slots = self._open(keys[mine])
        for name, values in fields.items():
            self._field(name)[slots] = values[mine]

    def fingerprint(self) -> int:
        """A sum of the chunks' hashes, so that it is the same however they are shared out."""
        keys, fingerprint = self.keys(), 0
        for batch in batches(len(keys)):
            fields = self.export(keys[batch]).values()
            for at, key in enumerate(keys[batch].tolist()):
                hasher = xxhash.xxh3_128(seed=key)
                for values in fields:
                    hasher.update(values[at])
                fingerprint += hasher.intdigest()
        return fingerprint


class Crew:
    """All the parts of one lattice. This one is a single part, in this process."""

    def __init__(self, part: Part) -> None:
        self.part = part

    def ask(self, method: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Call a method of every part, and return the answers in order of z."""
        return [method(self.part, *arguments)]

    def blank(self, shape: tuple[int, ...], dtype: Any) -> Any:
        """Room in which to gather a field of the whole lattice."""
        return np.empty(shape, dtype)


class Machines(Threads):
    """Threads on each of several ranks. A lattice that is given them spreads over all the ranks."""

    ranks: int
    ranks_here: int
    """How many of them run on this machine."""

    def crew(self, torus: Torus, seed: int) -> Crew:
        raise NotImplementedError


def share_of_this_machine(threads: Threads) -> float:
    """How much of an evenly filled lattice its memory must hold."""
    return threads.ranks_here / threads.ranks if isinstance(threads, Machines) else 1
