"""What ranks tell each other before a tick, each about its chunks that have just changed.

Across each face of a rank's layers go the slots that point over it, from the one plane of nodes on
the face. For the fracture, a byte of saturation goes for every node within two layers.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from tickwork.lattice.storage.chunks import REACH, Pool
from tickwork.lattice.storage.geometry import EDGE_PAIRS, EDGES, FIRST_EDGE, SIDE, TILES, VECTORS


class Peers(Protocol):
    rank: int
    ranks: int

    def swap(self, letters: dict[int, Any]) -> list[Any]:
        """Send a letter to each of some ranks, and receive one from each of them."""


def layers_of(rank: int, ranks: int, depth: int) -> range:
    return range(depth * rank // ranks, depth * (rank + 1) // ranks)


def _owner(layer: int, ranks: int, depth: int) -> int:
    return ((layer % depth + 1) * ranks - 1) // depth


class _Face:
    """The plane of a chunk that touches the next layer up or down, and what crosses it."""

    def __init__(self, way: int) -> None:
        self.way, per_plane = way, TILES // SIDE
        self.tiles = slice(TILES - per_plane, TILES) if way > 0 else slice(per_plane)
        slots = np.flatnonzero(VECTORS[EDGES, 2] == way)
        self.rows = {"packets": slots, "flights": slots, "acks": slots}
        self.rows["outflow"] = (slots + FIRST_EDGE) // 2 - EDGE_PAIRS.start

    def read(self, pool: Pool, slots: Any) -> dict[str, Any]:
        tiles = pool.tiles("sent")[slots, self.tiles]
        return {"advert": tiles["advert"].copy()} | {
            name: tiles[name].take(rows, axis=2) for name, rows in self.rows.items()
        }

    def write(self, pool: Pool, slots: Any, fields: dict[str, Any]) -> None:
        tiles = pool.tiles("sent")[slots, self.tiles]
        tiles["advert"] = fields["advert"]
        for name, rows in self.rows.items():
            tiles[name][:, :, rows] = fields[name]
        pool.tiles("sent")[slots, self.tiles] = tiles


_FACES = _Face(-1), _Face(1)


class Letter(NamedTuple):
    keys: Any
    calls: Any
    filled: Any
    saturation: Any
    faces: list[tuple[Any, dict[str, Any]]]
    """For each of `_FACES`, which of the chunks touch the reader there, and their planes."""


def exchange(pool: Pool, peers: Peers) -> None:
    near: dict[int, set[int]] = {}
    for layer in range(pool.first_layer, pool.end_layer):
        for other in range(layer - REACH, layer + REACH + 1):
            near.setdefault(_owner(other, peers.ranks, pool.depth), set()).add(layer)
    near.pop(peers.rank, None)
    letters = {
        rank: _write(pool, list(layers), layers_of(rank, peers.ranks, pool.depth))
        for rank, layers in near.items()
    }
    for letter in peers.swap(letters):
        _read(pool, letter)


def _write(pool: Pool, layers: list[int], readers: range) -> Letter:
    chunks, awake = np.asarray(pool.chunks), np.asarray(pool.awake.values)
    slots = awake[np.isin(chunks["z"][awake], layers)]
    chunks, faces = chunks[slots], []
    for face in _FACES:
        beside = (chunks["z"] + face.way) % pool.depth
        touching = np.flatnonzero((readers.start <= beside) & (beside < readers.stop))
        faces.append((touching, face.read(pool, slots[touching])))
    saturation = pool.tiles("saturation")["pairs"][slots]
    return Letter(
        chunks["key"].copy(), chunks["calls"].copy(), chunks["filled"] != 0, saturation, faces
    )


def _read(pool: Pool, letter: Letter) -> None:
    slots = pool.open(letter.keys)
    pool.chunks["calls"][slots], pool.chunks["filled"][slots] = letter.calls, letter.filled
    pool.tiles("saturation")["pairs"][slots] = letter.saturation
    for face, (touching, fields) in zip(_FACES, letter.faces, strict=True):
        face.write(pool, slots[touching], fields)
