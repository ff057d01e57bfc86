"""A quarter of a small field of view, as a table that casts shadows with no branch and no division.

The edges of the quarter's cells cut its slopes into thin **rays**, each of which is either wholly
lit or wholly dark at any depth. A **wedge** is 64 neighbouring rays, so its light is one word. A
cell is the set of rays that fall on it, and an opaque one takes them out of the light.
"""

import functools
from typing import Any

import numpy as np

from tickwork.core.containers.bitset import bitset
from tickwork.core.rows import I2, I4, I8, Row

MOST_RADIUS = 16
"""A table grows as the cube of its radius, and is read whole however little is in view."""


class WedgeCell(Row):
    """A cell, as one wedge falls on it."""

    rays: I8
    middle: I8
    """The rays that hold or touch the slope of its middle."""
    depth: I2
    column: I2
    is_first: I4
    """Of its wedge."""


@functools.cache
def patches_within(radius: int) -> Any:
    """Wedge by wedge, and within each from near to far."""
    depths, columns = np.mgrid[1 : radius + 1, -radius : radius + 1].reshape(2, -1, 1)
    is_inside = (abs(columns) <= depths) & (depths**2 + columns**2 <= radius**2)
    depths, columns = depths[is_inside, None], columns[is_inside, None]
    # Division rounds correctly, so slopes that are equal as fractions are equal here.
    lows, middles, highs = (np.clip((columns + side) / depths, -1, 1) for side in (-0.5, 0, 0.5))
    edges = np.unique([lows, highs])
    falls = (lows <= edges[:-1]) & (edges[1:] <= highs)
    centres = (edges[:-1] <= middles) & (middles <= edges[1:])
    patches = []
    for first in range(0, len(edges) - 1, 64):
        rays, middle = falls[:, first : first + 64], centres[:, first : first + 64]
        for order, at in enumerate(np.flatnonzero(rays.any(axis=1))):
            where = depths[at, 0], columns[at, 0]
            patches.append((*bitset(rays[at]), *bitset(middle[at]), *where, order == 0))
    return np.array(patches, WedgeCell.dtype)
