"""Which places a mind takes to be near one another or in sight, by the map that it believes."""

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.jit.late import Late, invoke
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.flood import begin_flood, cross, is_new, leads_on
from tickwork.flow.grid import coordinates, displacement, hops_across, is_cell
from tickwork.flow.sight import OPAQUE, Eye, look
from tickwork.flow.ways import ways_from
from tickwork.minds.context import MindContext
from tickwork.planning.queries import index_of
from tickwork.planning.routing.state import BLOCKED
from tickwork.planning.routing.ways import length_into, update_chart


class Vicinity(Tables):
    """One evaluator's scratch."""

    context: MindContext
    is_plain: int
    """Whether the map is a grid and nothing more."""
    has_walls: int
    extents: Array[np.int32]
    """By spatial predicate, its distance."""
    places: Vector[np.int32]
    hops: HashMap
    look: Late
    """`list_in_sight`, in a world that asks what is visible."""


class MindsEye(Tables):
    context: MindContext
    eye: Eye
    """What it sees goes straight into `Vicinity.places`."""
    flags: Array[np.uint8]
    """By cell. Only those round the last place that was looked from are up to date."""


@kernel(inline=True)
def consult_chart(context: MindContext) -> None:
    """Drawing it leaves no mark, since how much must be drawn depends on what the thread has."""
    read = context.knowledge.cells_read
    count = read.count
    update_chart(context.planner)
    read.count = count


@kernel
def places_around(vicinity: Vicinity, centre: int, extent: int, by_sight: bool) -> Array[np.int32]:
    """Those within so many hops or, `by_sight`, in line of sight within a straight distance."""
    context, found, hops, at = vicinity.context, vicinity.places, vicinity.hops, 0
    if by_sight or (vicinity.has_walls and extent > 1):
        consult_chart(context)
    if by_sight:
        invoke(vicinity.look, centre, extent)
        return live(found)
    # Every gate is taken to be open. A wall is reached, but not passed.
    begin_flood(found, hops, centre)
    while leads_on(found, hops, at, extent):
        place = found.cells[at]
        is_wall = vicinity.has_walls and length_into(context.planner.router.chart, place) == BLOCKED
        if at == 0 or not is_wall:
            for way in ways_from(context.minds.values.both_ways, place):
                if is_new(found, hops, at, way):
                    cross(found, hops, at, way)
        at += 1
    return live(found)


@kernel
def is_around(vicinity: Vicinity, one: int, other: int, extent: int, by_sight: bool) -> bool:
    """Whether one place is among the `places_around` another. Arithmetic settles most pairs."""
    grid = vicinity.context.planner.library.atlas.grid
    if one == other:
        return True
    if is_cell(grid, max(one, other)) and (by_sight or vicinity.is_plain):
        dx, dy = displacement(grid, one, other)
        hops = hops_across(grid, abs(dx), abs(dy))
        if dx * dx + dy * dy > extent * extent if by_sight else hops > extent:
            return False
        if hops == 1 or not (by_sight or vicinity.has_walls):
            return True
    return index_of(places_around(vicinity, one, extent, by_sight), other) >= 0


@kernel
def list_in_sight(minds_eye: MindsEye, origin: int, radius: int) -> int:
    """By the chart as it stands. Returns how many places there are."""
    eye, grid, chart = minds_eye.eye, minds_eye.eye.grid, minds_eye.context.planner.router.chart
    if not is_cell(grid, origin):
        eye.seen.count = 0
        append(eye.seen, origin)
        return eye.seen.count
    x, y = coordinates(grid, origin)
    across, down = min(radius, grid.width), min(radius, grid.height)
    for row in range(y - down, y + down + 1 if chart.is_opaque.count else y - down):
        for column in range(x - across, x + across + 1):
            cell = row % grid.height * grid.width + column % grid.width
            minds_eye.flags[cell] = OPAQUE * chart.is_opaque.cells[chart.grounds[cell]]
    look(eye, minds_eye.flags, origin, radius)
    return eye.seen.count
