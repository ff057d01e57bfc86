"""Senses with `:sight`: the cells that each has in view, and who must attend to a change.

A place cannot list all who might see it, as it does for a `:range`, since every cell would list
hundreds. Instead the grid is cut into blocks at least as wide as anyone sees, and a change marks
the sighted in its own block and the eight round it. One who stands off the grid sees only that
place, to which it is subscribed like anybody else.
"""

import numpy as np

from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.flow.grid import coordinates, displacement, is_cell
from tickwork.flow.sight import Eye, is_in_cone, look
from tickwork.minds.traits import NONE
from tickwork.truth.storage.facts import prefetch_at

LEAST_BLOCK = 4
_MOST_FETCHED = 12


class Sight(Tables):
    worker: Worker
    eye: Eye
    """What it sees goes straight into `worker.frontier`."""


class Blocks(Tables):
    worker: Worker
    side: int
    pending: Matrix[np.int8]
    """The last block of a row or column takes in what is left over, so that none is narrow."""
    is_sighted: Array[np.bool_]
    """By temperament."""
    is_restless: int
    """Whether a cell can turn opaque with no change to a fact, so that all must keep looking."""


def give_sight(worker: Worker) -> None:
    eye = Eye(worker.bodies.truth.places.grid)
    eye.seen = worker.frontier
    worker.sight.bind(list_in_sight, Sight(worker=worker, eye=eye))


def blocks_for(worker: Worker, is_restless: bool) -> Blocks:
    senses, grid = worker.bodies.senses, worker.bodies.truth.places.grid
    radii = np.asarray(senses.rows["sight"])
    side = max(int(radii.max()), LEAST_BLOCK)
    return Blocks(
        worker=worker,
        side=side,
        is_restless=is_restless,
        pending=np.zeros((max(grid.height // side, 1), max(grid.width // side, 1)), np.int8),
        is_sighted=[radii[senses.installed[kind]].any() for kind in range(len(senses.fickle))],
    )


@kernel
def list_in_sight(sight: Sight, index: int, vantage: int) -> int:
    """Put the places that a sense shows in `worker.frontier`, ascending, and count them."""
    bodies, seen = sight.worker.bodies, sight.eye.seen
    places, sense = bodies.truth.places, bodies.senses.rows[index]
    if is_cell(places.grid, vantage):
        _fetch_around(bodies, vantage, sense.sight)
        look(sight.eye, places.flags, vantage, sense.sight)
        if sense.has_cone:
            _keep_cone(sight, sense.cone, vantage)
    else:
        seen.count = 0
        append(seen, vantage)
    return seen.count


@kernel(inline=True)
def _fetch_around(bodies: Bodies, vantage: int, radius: int) -> None:
    """Start loading both ends of each line in sight, which the daemons will soon go through."""
    width, reach = bodies.truth.places.grid.width, min(radius, _MOST_FETCHED)
    for middle in range(vantage - reach * width, vantage + reach * width + 1, width):
        _fetch_place(bodies, middle - reach)
        _fetch_place(bodies, middle + reach)


@kernel(inline=True)
def _fetch_place(bodies: Bodies, place: int) -> None:
    prefetch(bodies.local, place)
    prefetch(bodies.truth.occupants.starts, place)
    prefetch_at(bodies.truth, place)


@kernel
def _keep_cone(sight: Sight, cone: int, vantage: int) -> None:
    grid, seen = sight.eye.grid, sight.eye.seen
    behind = sight.worker.bodies.came_from[sight.worker.context.slot]
    x, y = 1, 0
    if behind != NONE and is_cell(grid, behind):
        x, y = displacement(grid, behind, vantage)
    kept = 0
    for cell in live(seen):
        dx, dy = displacement(grid, vantage, cell)
        seen.cells[kept] = cell
        kept += is_in_cone(cone, x, y, dx, dy)
    seen.count = kept


@kernel(inline=True)
def _block_of(blocks: Blocks, cell: int) -> tuple[int, int]:
    x, y = coordinates(blocks.worker.bodies.truth.places.grid, cell)
    rows, columns = blocks.pending.shape
    return min(y // blocks.side, rows - 1), min(x // blocks.side, columns - 1)


@kernel
def mark_the_sighted(blocks: Blocks) -> None:
    """Call it just before the daemons run. It also notes which way each has turned."""
    bodies = blocks.worker.bodies
    grid, places = bodies.truth.places.grid, bodies.truth.population.places
    _mark_blocks(blocks, True)
    for slot in range(len(bodies.rows)):
        if bodies.rows[slot] != NONE and blocks.is_sighted[bodies.temperaments[slot]]:
            place = places[bodies.rows[slot]]
            if place != bodies.vantages[slot]:
                bodies.came_from[slot] = bodies.vantages[slot]
            if blocks.is_restless:
                bodies.pending[slot] |= Pending.LOOK
            elif bodies.place_marks.count and is_cell(grid, place):
                row, column = _block_of(blocks, place)
                bodies.pending[slot] |= blocks.pending[row, column]
    _mark_blocks(blocks, False)
    bodies.place_marks.count = 0


@kernel
def _mark_blocks(blocks: Blocks, is_set: bool) -> None:
    bodies, (rows, columns) = blocks.worker.bodies, blocks.pending.shape
    for mark in live(bodies.place_marks):
        if is_cell(bodies.truth.places.grid, mark.place):
            row, column = _block_of(blocks, mark.place)
            for y in (row or rows) - 1, row, 0 if row + 1 == rows else row + 1:
                for x in (
                    (column or columns) - 1,
                    column,
                    0 if column + 1 == columns else column + 1,
                ):
                    blocks.pending[y, x] = (blocks.pending[y, x] | mark.pending) * is_set
