"""The walk by breadth of the places within so many hops. Each caller says which ways are open:

begin_flood(found, hops, origin)
while leads_on(found, hops, at, limit):
    for way in ways_from(ways, found.cells[at]):
        if is_new(found, hops, at, way) and ...:
            cross(found, hops, at, way)
    at += 1

`found` then lists the places, nearest first, and `hops` holds how far each is.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append
from tickwork.core.kernel import kernel
from tickwork.flow.ways import Way


@kernel(inline=True)
def begin_flood(found: Vector[np.int32], hops: HashMap, origin: int) -> None:
    found.count = 0
    clear(hops)
    store(hops, origin, 0)
    append(found, origin)


@kernel(inline=True)
def leads_on(found: Vector[np.int32], hops: HashMap, at: int, limit: int) -> bool:
    """Whether so many places were found, and one more hop from that one is within the limit."""
    return at < found.count and lookup(hops, found.cells[at]) < limit


@kernel(inline=True)
def is_new(found: Vector[np.int32], hops: HashMap, at: int, way: Way) -> bool:
    return lookup(hops, found.cells[at] + way.offset) == MISSING


@kernel(inline=True)
def cross(found: Vector[np.int32], hops: HashMap, at: int, way: Way) -> None:
    place = found.cells[at]
    store(hops, place + way.offset, lookup(hops, place) + 1)
    append(found, place + way.offset)
