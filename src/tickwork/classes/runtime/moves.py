"""Moves. Each goes through truth, and keeps the lists of places and the buckets in step."""

import math

from tickwork.classes.runtime.occupancy import enter, first_at, leave
from tickwork.classes.runtime.plane import add_point, bucket_of, drop_point, pack
from tickwork.classes.runtime.state import ClassRun, draw
from tickwork.core.kernel import kernel
from tickwork.core.random import below
from tickwork.core.reals import unit
from tickwork.truth.space import movement
from tickwork.truth.space.continuous import cell_at, point_in, wrapped
from tickwork.truth.space.movement import is_blocked, way_out
from tickwork.truth.state import NOBODY, UNPLACED
from tickwork.truth.storage.population import relocate

_PATIENCE = 8
"""After so many guesses for each place, one that is free would almost surely have been found."""


@kernel(inline=True)
def _relocate(run: ClassRun, row: int, place: int) -> None:
    origin = run.places[row]
    if run.is_removed[row]:
        raise ValueError("an agent that has been removed cannot move")
    if run.is_indexed:
        if origin != UNPLACED:
            leave(run, row, origin)
        enter(run, row, place)
    relocate(run.truth, row, place)


@kernel(inline=True)
def put_at_point(run: ClassRun, row: int, x: float, y: float) -> None:
    plane, was_placed = run.plane, run.places[row] != UNPLACED
    _relocate(run, row, cell_at(run.truth.places, plane.size, x, y))
    stays = False
    if plane.across and was_placed:
        stays = bucket_of(plane, x, y) == bucket_of(plane, plane.xs[row], plane.ys[row])
        if not stays:
            drop_point(plane, row)
    plane.xs[row], plane.ys[row] = x, y
    if stays:
        pack(plane, row, plane.slots[row])
    elif plane.across:
        add_point(plane, row)


@kernel
def _put_in_cell(run: ClassRun, row: int, place: int) -> None:
    x, y = point_in(run.truth.places, run.plane.size, place, unit(draw(run)), unit(draw(run)))
    put_at_point(run, row, x, y)


@kernel(inline=True)
def put(run: ClassRun, row: int, place: int) -> None:
    if len(run.plane.size):
        _put_in_cell(run, row, place)
    else:
        _relocate(run, row, place)


@kernel(inline=True)
def has_room(run: ClassRun, place: int) -> bool:
    return not is_blocked(run.truth, place) and movement.has_room(run.truth.places, place)


@kernel(inline=True)
def free_place(run: ClassRun, must_be_empty: bool) -> int:
    """A random place with room, or UNPLACED."""
    count = run.truth.places.count
    for guess in range((_PATIENCE + 1) * count):
        place = below(draw(run), count) if guess < _PATIENCE * count else guess % count
        if has_room(run, place) and not (must_be_empty and run.firsts[place] != NOBODY):
            return place
    return UNPLACED


@kernel(short_loops=True)
def move_to(run: ClassRun, row: int, place: int) -> None:
    if place != run.places[row] or run.is_removed[row]:
        if not has_room(run, place):
            raise ValueError("that place has no room; ask its has_room first")
        put(run, row, place)


@kernel(short_loops=True)
def wander(run: ClassRun, row: int) -> None:
    here = run.places[row]
    place = way_out(run.truth, run.truth.places.terrain, row, here, draw(run))
    if place != here:
        put(run, row, place)


@kernel(short_loops=True)
def move_to_empty(run: ClassRun, row: int) -> bool:
    first_at(run, 0)
    place = free_place(run, True) if run.occupied < run.truth.places.count else UNPLACED
    if place != UNPLACED:
        put(run, row, place)
    return place != UNPLACED


@kernel
def cell_of(run: ClassRun, x: int, y: int) -> int:
    """The place with these coordinates, or UNPLACED off the edge."""
    places = run.truth.places
    if not places.grid.width:
        raise ValueError("only the places of a grid have coordinates")
    if 0 <= x < places.grid.width and 0 <= y < places.grid.height:
        return y * places.grid.width + x
    return (
        y % places.grid.height * places.grid.width + x % places.grid.width
        if places.grid.wraps
        else UNPLACED
    )


@kernel(short_loops=True)
def move_to_point(run: ClassRun, row: int, x: float, y: float) -> bool:
    width, height = run.plane.size[0], run.plane.size[1]
    if not (0 <= x < width and 0 <= y < height):
        if not (math.isfinite(x) and math.isfinite(y)):
            raise ValueError("a position must be finite")
        if not run.truth.places.grid.wraps:
            return False
        x, y = wrapped(x, width), wrapped(y, height)
    put_at_point(run, row, x, y)
    return True
