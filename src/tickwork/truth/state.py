"""What is really so: the map, who lives where, and every fact."""

from typing import Annotated

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector
from tickwork.core.jit.late import Late
from tickwork.core.marks import By, Expendable, Refers
from tickwork.core.rows import I4, I8, Array, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways
from tickwork.truth.storage.fact_index import FactIndex
from tickwork.truth.storage.fact_store import Facts
from tickwork.truth.storage.value_store import Values

NOBODY = -1
"""The row of an agent that is not alive, and the id in a row that is free."""
UNPLACED = -1
ENDLESS = 1 << 30
"""The count of a stock that never runs out, and the bound of an agent that can carry anything."""
UNMOVED, NEWBORN = -1, -2
NO_PROGRAM = -1
FEW = 4
"""So many occupants are copied from any place, since a loop of varying length is slower."""


class ShutGate(Row):
    gate: I4
    beyond: I4


class Passer(Tables):
    """How a walk outward from a place gets from one to the next."""

    ways: Ways
    row: int
    """The agent for whom gates and cells are judged, or NOBODY."""
    ignores_gates: int
    terrain: Late
    """If it is bound, a blocked cell is reached but not passed."""
    heeds_walls: int
    """Whether the same holds of a cell that is blocked to nobody in particular."""
    notes_gates: int
    shut: Vector[ShutGate]


class Places(Tables):
    graph: FlowGraph
    """Node `i` is place `i`. Whoever subscribes to it restores those subscriptions.

    It has the paths as they were built, but for the steps from the grid's inland cells. A bare
    grid needs it only for minds, and without them leaves it empty.
    """
    lengths: Array[np.int32]
    """By edge of the graph."""
    grid: Grid
    ways: Ways
    """Every path that there now is."""
    nearness: Passer
    """The map as `near` sees it, where a one-way path joins both of its ends."""
    terrain: Late
    """See `length_into`. It is for one thread at a time, and is bound only with `has_terrain`."""
    has_terrain: int
    """Whether the grid has `:blocked` or `:length`."""
    has_walls: int
    """Whether it has `:blocked`."""
    flags: Array[np.uint8]
    """By cell: whether it is opaque, and whether it is blocked to nobody in particular."""
    even: int
    """Whether every length is 1."""
    count: int
    plain: int
    """Whether the map is a grid and nothing more, so that distance is arithmetic."""
    grid_edges: int
    """How many of the edges, which come first, are the grid's own."""
    capacity: int
    """Agents that a cell of the grid holds, or 0 for any number."""
    room: Array[np.int32]
    """By place, how many more fit. It is kept only if there is a capacity."""
    gate_starts: Array[np.int32]
    gate_literals: Array[np.int64]
    gate_programs: Array[np.int32]
    """By gate, the program of its conditions that are no plain facts, or NO_PROGRAM."""
    gatekeeper: Late
    """Given such a program and the atom of an agent, it says whether that may pass."""


class Population(Tables):
    """An agent keeps its row for life. The row is reused, and the id never."""

    ids: Annotated[Array[np.int32], By("row")]
    kinds: Annotated[Array[np.int32], By("row"), Refers("kind"), Expendable()]
    places: Annotated[Array[np.int32], By("row"), Refers("place"), Expendable()]
    """A free row has one too, so which agents are lost with a name is counted apart."""
    carries: Annotated[Array[np.int32], By("row")]
    free: Annotated[Vector[np.int32], Refers("row")]
    leaving: Annotated[Vector[np.int32], Refers("row")]
    """The rows of the dead, which are not free until their deaths have been collected."""
    born: int
    alive: int
    rows: Derived[HashMap]
    """By id, for those whose row is not their id."""
    kind_atoms: Derived[Array[np.int32]]
    members: Derived[Matrix[np.int64]]
    """A bit for each row: by kind, and last for all of the living."""


class Occupants(Tables):
    """The rows of the living, sorted by place. It is rebuilt when wanted, if anyone has moved."""

    starts: Array[np.int32]
    rows: Array[np.int32]
    """It has FEW cells to spare."""
    current: int


class Change(Row):
    literal: Annotated[I8, Refers("literal")]
    """With its new count."""
    before: I4
    place: Annotated[I4, Refers("place", UNPLACED)]
    row: Annotated[I4, Refers("row", NOBODY)]


class Departure(Row):
    row: Annotated[I4, Refers("row")]
    origin: Annotated[I4, Refers("place")]


class Death(Row):
    row: Annotated[I4, Refers("row")]
    id: I4
    place: Annotated[I4, Refers("place")]
    """Where it stood when changes were last collected."""


class Changes(Tables):
    facts: Annotated[Vector[Change], Expendable()]
    moves: Annotated[Vector[Departure], Expendable()]
    born: Annotated[Vector[np.int32], Refers("row")]
    died: Annotated[Vector[Death], Expendable()]


class WriteLog(Tables):
    """What has been written since changes were last collected, if anybody watches."""

    pending: Changes
    ledger: FactIndex
    """Numbers `pending.facts`, so that a fact has one change however often it is written."""
    open: Derived[int]
    origins: Derived[Array[np.int32]]
    """By row: where it was, or UNMOVED, or NEWBORN."""


class Truth(Tables):
    population: Population
    facts: Facts
    values: Values
    journal: WriteLog
    firings: Annotated[Array[np.int64], By("law"), Expendable()]
    names: Vector[np.int8]
    """A line of UTF-8 for each agent that `spawn` has named: its id, a space and the name."""
    places: Derived[Places]
    occupants: Derived[Occupants]
    scratch: Derived[Vector[np.int64]]
    """For the kernels of a round, which never run two at a time."""
    seed: Derived[int]
    tick: Derived[int]
