"""Continuous space: agents have real `x` and `y`, and their place is the cell around those."""

import contextlib
import math
from collections.abc import Iterable, Iterator

import numpy as np

from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel, prepare
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.random import blend, purpose, stream
from tickwork.core.reals import unit
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.language.space import NOWHERE
from tickwork.truth.state import NOBODY, Places, Truth
from tickwork.truth.storage.population import relocate
from tickwork.truth.storage.values import note_changes

_FIRST_POINT = purpose("first point")
_NEARLY = 1 - 2.0**-20
"""A share of a cell that no rounding can carry into the next."""


class Points(Tables):
    """Laws change an agent's place or its coordinates. `settle` makes the other follow."""

    size: Array[np.float64]
    """The width, the height, and the side of a cell."""
    xs: Array[np.float64]
    ys: Array[np.float64]
    ids: Array[np.int32]
    """By row, who was there when they were last settled."""
    places: Array[np.int32]


@kernel(inline=True)
def cell_at(places: Places, size: Array[np.float64], x: float, y: float) -> int:
    if size[2] != 1:
        x, y = x / size[2], y / size[2]
    return min(int(y), places.grid.height - 1) * places.grid.width + min(
        int(x), places.grid.width - 1
    )


@kernel(inline=True)
def _along(cell: int, share: float, side: float, size: float) -> float:
    """The last cell of a line may be cut short."""
    return cell * side + min(side, size - cell * side) * min(max(share, 1 - _NEARLY), _NEARLY)


@kernel
def point_in(
    places: Places, size: Array[np.float64], place: int, across: float, down: float
) -> tuple[float, float]:
    """The point that lies so far across a cell and so far down it, each from 0 to 1."""
    x = _along(place % places.grid.width, across, size[2], size[0])
    return x, _along(place // places.grid.width, down, size[2], size[1])


@kernel(inline=True)
def wrapped(at: float, size: float) -> float:
    if 0 <= at < size:
        return at
    # The remainder of a tiny negative number rounds up to the size itself.
    return at % size if at % size < size else 0.0


@kernel(inline=True)
def _inside(at: float, size: float, wraps: int) -> float:
    return wrapped(at, size) if wraps else min(max(at, 0.0), size * (1 - 2.0**-53))


@kernel(inline=True)
def _share(at: float, side: float) -> float:
    return at / side - math.floor(at / side)


@kernel
def settle(truth: Truth, points: Points) -> None:
    places, size, population = truth.places, points.size, truth.population
    for row, agent in enumerate(population.ids):
        if agent == NOBODY:
            continue
        x, y, place = points.xs[row], points.ys[row], as_int64(population.places[row])
        is_new = points.ids[row] != agent
        if is_new and (x == NOWHERE or y == NOWHERE):
            draw = blend(stream(truth.seed, _FIRST_POINT, truth.tick), int(agent))
            first = point_in(places, size, place, unit(draw), unit(blend(draw, 0)))
            x, y = first[0] if x == NOWHERE else x, first[1] if y == NOWHERE else y
        x, y = _inside(x, size[0], places.grid.wraps), _inside(y, size[1], places.grid.wraps)
        cell = cell_at(places, size, x, y)
        if cell != place:
            if is_new or points.places[row] == place:
                relocate(truth, row, cell)
            else:
                x, y = point_in(places, size, place, _share(x, size[2]), _share(y, size[2]))
        points.xs[row], points.ys[row] = x, y
        points.ids[row], points.places[row] = agent, population.places[row]


class Continuum:
    def __init__(self, truth: Truth, vocabulary: Vocabulary) -> None:
        self._truth, self.axes = truth, [vocabulary.attributes[axis] for axis in "xy"]
        self.points = Points(size=np.array(vocabulary.extent, np.float64))

    def prepare(self) -> None:
        prepare(settle, note_changes)

    def settle(self, afresh: bool = False) -> None:
        """`afresh` is for a state that has been restored, of which nothing is known."""
        truth, points = self._truth, self.points
        points.xs, points.ys = map(truth.values.column, self.axes)
        known = points.ids[: 0 if afresh else None]
        if len(known) != len(points.xs):
            points.ids = np.concatenate([known, np.full(len(points.xs) - len(known), NOBODY)])
            points.places = np.resize(points.places, len(points.ids))
        with noting_changes(truth, self.axes):
            settle(truth, points)


@contextlib.contextmanager
def noting_changes(truth: Truth, attributes: Iterable[Attribute]) -> Iterator[None]:
    """For a block that writes straight into dense columns, which minds may be watching."""
    is_watched = truth.values.storage["is_watched"]
    watched = [each for each in attributes if is_watched[each.predicate]]
    before = [truth.values.column(each).view(np.int64).copy() for each in watched]
    yield
    for attribute, words in zip(watched, before, strict=True):
        note_changes(truth, attribute.predicate, words)
