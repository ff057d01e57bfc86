"""What a model's code works with while it runs. All of it follows from truth, and none is saved."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.jit.intrinsics import wrap
from tickwork.core.kernel import Code, kernel
from tickwork.core.random import GOLDEN, mix
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Moving, Tables, lengthened
from tickwork.truth.state import Changes, Truth

ANY_KIND = -1
"""A set of kinds is a mask. Kinds that the world language declares all share its last bit."""
LAST_KIND = 62
UNGUARDED, EVERYONE = -1, -2
UNBORN = -4
"""Guarded while the agent that is watched has yet to be born."""
NO_AGENT = -3
"""In place of a row, for a change to a place or to the model."""


class Callback(Code):
    """What compiled code asks of Python. All but the first two announce a change."""

    ROOM = 0
    END = 1
    """Of a step that is watched, before the removed are buried."""
    BIRTH = 2
    REMOVAL = 3
    MOVE = 4
    LINK = 5
    WRITE = 6
    """Plus the number of the column."""


class Neighbour(Row):
    """The agents before and after one in the list of those at its place."""

    next: I4
    previous: I4


class Strip(Row):
    """Up to LANES cells of a line, by the offset of the first and a bit for each."""

    offset: I4
    wanted: I4


class CellRange(Row):
    start: I4
    count: I4
    room: I4


class Plane(Tables):
    """The agents of a continuous space, with their coordinates packed by rectangular bucket."""

    xs: Moving[Array[np.float64]]
    """By row. It is truth's own column, as `ys` is."""
    ys: Moving[Array[np.float64]]
    size: Array[np.float64]
    """The width, the height, and the side of a cell."""
    density: Array[np.float64]
    """Buckets for each unit of width, and of height."""
    across: int
    """Buckets in a line, or 0 while nobody has asked for neighbours."""
    down: int
    buckets: Vector[CellRange]
    slots: Moving[Array[np.int32]]
    """By row, where it is in the packed arrays."""
    packed_xs: Moving[Array[np.float64]]
    packed_ys: Moving[Array[np.float64]]
    packed_rows: Moving[Array[np.int32]]
    used: int

    def grow(self, needed: int, _: int) -> None:
        for name in ("packed_xs", "packed_ys", "packed_rows"):
            setattr(self, name, lengthened(getattr(self, name), needed * 3 // 2))


class ClassRun(Tables):
    """Births move truth's arrays in mid-call, so a model's code reads them through these names."""

    truth: Truth
    changes: Changes
    ids: Moving[Array[np.int32]]
    kinds: Moving[Array[np.int32]]
    places: Moving[Array[np.int32]]
    columns: Moving[Array[np.int64]]
    """The address of each field's attribute. Those of agents come first."""
    agent_columns: Array[np.int32]
    """Where truth keeps each of those."""
    starts: Matrix[np.int64]
    """By kind, the word that each of them starts as."""

    roster: Vector[np.int32]
    """The rows of the living in order of id, and of those that were removed on this tick."""
    counts: Array[np.int64]
    """The living, by bit of a mask of kinds."""
    is_removed: Moving[Array[np.bool_]]
    removed: Vector[np.int32]
    """They are buried as the step ends, so that their fields can be read until then."""

    is_indexed: int
    """Whether `firsts`, `neighbours` and `occupied` are up to date."""
    is_in_order: int
    """Whether nobody has joined others at a place since then, so that each list is by id."""
    firsts: Array[np.int32]
    """By place, the row of the first agent there. It has LANES cells to spare."""
    neighbours: Moving[Array[Neighbour]]
    occupied: int
    across: Vector[np.int32]
    """With `down`, the steps from a cell to those within `steps_radius`."""
    down: Vector[np.int32]
    strips: Vector[Strip]
    """The same cells, for one that is that far from every edge."""
    steps_radius: int
    is_reached: Array[np.bool_]
    """By place, for a search of a network. It is all false between searches."""
    plane: Plane
    linked: int
    """The predicate of links."""

    found: Vector[np.int32]
    """A stack of the groups that the code has asked for, each as rows or as places."""
    draws: int
    tick: int
    actor: int
    """The row of the agent whose turn it is, or NOBODY."""
    guarded: int
    """The row whose changes are announced, or UNGUARDED, or EVERYONE."""
    spot: int
    """The user's line that made the change, or that failed."""
    stopped: int
    result: int
    result_is_real: int

    _answer: Callable[[int, int], None]
    _views: list[Any]
    """The same as `columns`, for code that runs as Python."""
    _handles: dict[tuple[type, int], Any]
    """Such code must get the same object each time that it reaches one agent."""

    def grow(self, request: int, row: int) -> None:
        self._answer(request, row)


@kernel(inline=True)
def draw(run: ClassRun) -> int:
    """The next of a SplitMix64 sequence, which starts afresh for each turn of each agent."""
    run.draws = wrap(run.draws + GOLDEN)
    return mix(run.draws)


@kernel(inline=True)
def is_among(run: ClassRun, row: int, kinds: int) -> bool:
    return kinds >> min(run.kinds[row], LAST_KIND) & 1 == 1
