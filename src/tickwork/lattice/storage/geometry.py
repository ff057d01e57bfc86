"""Channels, and where nodes lie in chunks and tiles.

Only the even cells of the torus are nodes. Channel `c` points along `VECTORS[c]`, `c ^ 1` is its
reverse, and pair `e` is channels `2e` and `2e + 1`. Nodes exchange only over the edge channels.
"""

import itertools
from typing import Any, TypeAlias

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import I2, U2, Row
from tickwork.lattice.storage.lanes import LANES

Cell: TypeAlias = tuple[int, int, int]

_FACES = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
_EDGES = [(1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1), (0, 1, -1)]
_CORNERS = [(1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)]
VECTORS = np.array([way * np.array(v) for v in _FACES + _EDGES + _CORNERS for way in (1, -1)])

CHANNELS, FIRST_EDGE, END_EDGE = 26, 6, 18
PAIRS, FIRST_EDGE_PAIR, END_EDGE_PAIR = 13, 3, 9
EDGES = range(FIRST_EDGE, END_EDGE)
EDGE_COUNT = len(EDGES)
EDGE_PAIRS = range(FIRST_EDGE_PAIR, END_EDGE_PAIR)
ALL_EDGES = (1 << END_EDGE) - (1 << FIRST_EDGE)
"""A set of channels is an integer, with bit `c` for channel `c`."""
NONE = -1

FANS = np.zeros((END_EDGE, 4), np.int64)
"""The four edge channels at 60° to each edge channel."""
FANS[EDGES] = [[d for d in EDGES if VECTORS[d] @ VECTORS[c] == 1] for c in EDGES]

SIDE = 8
NODES = SIDE**3 // 2
TILES = NODES // LANES
ALL_TILES = (1 << TILES) - 1
NEIGHBOURS, ITSELF = 27, 13
"""A chunk and those around it. Neighbour `26 - n` lies opposite neighbour `n`."""

SPOTS = np.array([c[::-1] for c in itertools.product(range(SIDE), repeat=3) if sum(c) % 2 == 0])
"""The cell of each node of a chunk. Node `i` is lane `i % LANES` of tile `i // LANES`."""


@kernel(inline=True)
def edges() -> range:
    return range(FIRST_EDGE, END_EDGE)


@kernel(inline=True)
def edge_pairs() -> range:
    return range(FIRST_EDGE_PAIR, END_EDGE_PAIR)


def nodes_at(x: Any, y: Any, z: Any) -> Any:
    """Which node of its chunk each even cell is."""
    return ((x & 7) >> 1) + 4 * (y & 7) + 32 * (z & 7)


def neighbours_at(x: Any, y: Any, z: Any) -> Any:
    """Which neighbour holds each cell, given from this chunk's corner."""
    return ITSELF + (x >> 3) + 3 * (y >> 3) + 9 * (z >> 3)


node_at, neighbour_at = kernel(nodes_at), kernel(neighbours_at)


class Route(Row):
    """Lanes of a tile whose nodes behind all lie in one other tile, the same distance along it."""

    lanes: U2
    neighbour: I2
    tile: I2
    shift: I2


def _routes(tile: int, channel: int) -> list[tuple[int, ...]]:
    behind = (SPOTS[tile * LANES : (tile + 1) * LANES] - VECTORS[channel]).T
    sources = zip(neighbours_at(*behind).tolist(), nodes_at(*behind).tolist(), strict=True)
    routes: dict[tuple[int, int, int], int] = {}
    for lane, (neighbour, node) in enumerate(sources):
        source = neighbour, node // LANES, node % LANES - lane
        routes[source] = routes.get(source, 0) | 1 << lane
    return [(lanes, *source) for source, lanes in routes.items()]


_ROUTES = [_routes(tile, channel) for tile in range(TILES) for channel in EDGES]
ROUTES = np.array([route for routes in _ROUTES for route in routes], Route)
_FIRST_ROUTE = np.cumsum([0, *map(len, _ROUTES)])


@kernel(inline=True)
def routes_behind(tile: int, channel: int) -> range:
    """Where in `ROUTES` to find the nodes behind those of a tile."""
    at = tile * EDGE_COUNT + channel - FIRST_EDGE
    return range(_FIRST_ROUTE[at], _FIRST_ROUTE[at + 1])
