"""What one thread works with."""

from typing import Annotated

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.lattice.knobs import Knobs
from tickwork.lattice.phases.random import seeds_of
from tickwork.lattice.storage.chunks import Chunk, Pool
from tickwork.lattice.storage.geometry import NODES, SIDE, SPOTS, TILES
from tickwork.lattice.storage.lanes import Lanes, Mask, total
from tickwork.lattice.storage.registers import TALLIES, Nodes
from tickwork.lattice.storage.tiles import Tile, blank, lanes_of


class Spots(Tile):
    """Where the nodes of a tile lie in their chunk."""

    x: Annotated[Lanes, np.int32]
    y: Annotated[Lanes, np.int32]
    z: Annotated[Lanes, np.int32]
    node: Annotated[Lanes, np.int32]


class Workspace(Tables):
    seed: int
    tick: int
    knobs: Knobs
    nodes: Array[Nodes]
    spots: Array[Spots]
    tallies: Array[np.int64]

    def __init__(self, seed: int, knobs: Knobs) -> None:
        super().__init__(seed=seed, knobs=knobs, nodes=blank(Nodes, 1), spots=blank(Spots, TILES))
        self.tallies = np.zeros(TALLIES, np.int64)
        for name, values in zip(("x", "y", "z", "node"), (*SPOTS.T, np.arange(NODES)), strict=True):
            self.spots[name] = values.reshape(TILES, -1)


@kernel(inline=True)
def seeds_for(bench: Workspace, pool: Pool, chunk: Chunk, tile: int) -> Lanes:
    """A tile lies in one plane of z, so its cells' numbers differ by less than 2³¹."""
    spots, width, height = lanes_of(bench.spots[tile]), pool.width * SIDE, pool.height * SIDE
    z = chunk.z * SIDE + bench.spots[tile].z[0]
    origin = chunk.x * SIDE + width * (chunk.y * SIDE + height * z)
    return seeds_of(bench.seed, bench.tick, origin, spots.x + width * spots.y)


@kernel
def count_up(bench: Workspace) -> None:
    """Move the lanes' tallies into the thread's, before they can overflow."""
    nodes = lanes_of(bench.nodes[0])
    for tally in range(TALLIES):
        bench.tallies[tally] += total(nodes.tally[tally])
        nodes.tally[tally] = 0


@kernel(inline=True)
def inside(bench: Workspace, chunk: Chunk, tile: int, box: Array[np.int64]) -> Mask:
    """The nodes of a tile that lie in a box, given as its low corner and then its high one."""
    spots = lanes_of(bench.spots[tile])
    x, y, z = spots.x + chunk.x * SIDE, spots.y + chunk.y * SIDE, spots.z + chunk.z * SIDE
    above = (x >= box[0]) & (y >= box[1]) & (z >= box[2])
    return above & (x <= box[3]) & (y <= box[4]) & (z <= box[5])
