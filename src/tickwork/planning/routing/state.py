"""A router's working memory. None of it is state, and no route depends on what it held before."""

import numpy as np

from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.vector import Vector
from tickwork.core.jit.late import Late
from tickwork.core.kernel import Code
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.flow.ways import Way
from tickwork.planning.routing.graph import RouteGraph, Step

NO_ROUTE = -1
BLOCKED = 0
"""In place of the length of a step into a cell."""
BUCKETS = 64


class Bearing(Code):
    """What coming to believe a literal of some predicate can do to the terrain. These are bits."""

    FACT_SHUTS = 1
    """And so its denial may open a way."""
    DENIAL_SHUTS = 2
    EVERYWHERE = 4
    """Otherwise it touches only the cell that is its first place."""
    SLOWS = 8
    IS_SCENERY = 16
    """Minds see many such facts, and none needs to know when it last saw one."""


class ChangedPath(Row):
    """One that is believed to have been added, or with a length of BLOCKED removed."""

    origin: I4
    target: I4
    length: I4


class Chart(Tables):
    """The terrain as the present mind believes it.

    Cells of which the same is believed share a **ground**, so that a key in the mind's hand opens
    every door by changing one length. Without terrain there is one ground, of length 1.
    """

    update: Late
    """Makes this the chart of the present beliefs. It is unbound if beliefs cannot change it."""
    grounds: Array[np.int32]
    """By `place & mask`."""
    mask: int
    lengths: Vector[np.int32]
    """By ground, of a step into it."""
    least: int
    """The least of those lengths, BLOCKED aside."""
    is_opaque: Vector[np.bool_]
    """By ground. It is empty if beliefs cannot change the chart."""
    was_open: Vector[np.bool_]
    """By ground, whether its length has ever been other than BLOCKED."""
    changed: Vector[np.int32]
    """The cells whose ground has changed since `dead_ends.py` last looked."""
    has_changed_all: int
    """Whether that list leaves out any cell that may have opened."""
    bearings: Array[np.int8]
    """By predicate, if there is terrain."""
    find_openers: Late
    """Given two places, adds to `openers` what the mind could do to the cells that part them."""
    openers: Vector[np.int64]
    paths: Vector[ChangedPath]
    """Ascending."""
    has_paths: int
    """Whether the world ever adds or removes one."""
    is_inland: Array[np.int64]
    """A bit for each place whose ways are just the steps of the grid, and all of them."""


class Reached(Row):
    """A place that a search has reached, and how."""

    place: I4
    parent: I4
    next: I4
    """The entry beneath it in its bucket."""


class Box(Tables):
    """The rectangle that holds a search's sites, from which the guess of what is left is made."""

    left: int
    right: int
    top: int
    bottom: int
    least: int
    """What each hop is taken to cost."""
    most: int
    """No guess is higher, since a path off the grid may be a short cut."""


class Back(Tables):
    """What a search back from the sites has found. See `lookback.py`."""

    bound: int
    """The rank that it got to, or 0 if there was no such search."""
    x: int
    y: int
    """Of the origin."""
    savings: Array[np.int64]
    """By place, how far under the bound its rank was, if it was settled."""
    places: Vector[np.int32]
    """Those that may have a saving."""


class Router(Tables):
    chart: Chart
    box: Box
    back: Back
    sites: Vector[np.int32]
    is_site: Array[np.int64]
    target: Array[np.int32]
    """Room for a list of one site."""
    sites_left: int
    swept: int
    heading: int
    """Which way a search with no sites leans."""
    steps: Array[Step]
    turned_to: int
    """The heading whose order those steps are in."""
    unit: int
    """What a length of 1 costs. It is 1 unless hops have surcharges, which need finer steps."""
    is_bare: int
    """Whether the map is a grid and no more, in which every step is always open and of length 1."""
    capacity: int
    """Of a cell, or 0."""
    avoids_crowds: int
    """Whether cells that are believed full are given a wide berth."""
    dead_ends: Array[np.int32]
    """By place, positive for one that a search leaves out while it is `pruning`."""
    pruning: int
    origin: int
    labels: Array[np.int64]
    """The best cost found for each place; see `astar.py`."""
    era: int
    entries: Vector[Reached]
    settled: int
    """The entry that was last taken from the queue."""
    rank: int
    """The rank that is being served."""
    top: int
    """The newest entry of that rank, or NO_ROUTE."""
    buckets: Array[np.int32]
    """The top entry for each of the next ranks, by rank modulo BUCKETS."""
    filled: int
    """A bit for each bucket that is in use."""
    later: Vector[Ranked]
    """A heap of the entries that rank too far ahead for a bucket."""
    ways: Vector[Way]
    shut_gates: Vector[np.int32]
    """Those that the search has met."""
    seals: Late
    """See `regions.py`. It is unbound if the map is too small to need it."""

    def __init__(self, atlas: RouteGraph) -> None:
        places, one = len(atlas.styles), np.ones(1, np.int32)
        lengths = Vector[np.int32](cells=one, count=1)
        chart = Chart(grounds=0 * one, lengths=lengths, least=1, is_inland=atlas.is_inland)
        chart.was_open.extend([True])
        chart.has_changed_all = True
        super().__init__(
            chart=chart,
            steps=np.array(atlas.steps[0]),
            target=0 * one,
            is_site=np.zeros(places // 64 + 1, np.int64),
            labels=np.zeros(1 << places.bit_length(), np.int64),
            buckets=np.zeros(BUCKETS, np.int32),
        )
