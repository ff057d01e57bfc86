"""The ways out of a place that a mind believes to be open."""

from tickwork.core import limits
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import as_int64, window
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import DENIED, predicate_of
from tickwork.core.rows import Array
from tickwork.flow.graph import UNGATED
from tickwork.flow.grid import Grid, corners
from tickwork.flow.ways import Way
from tickwork.planning.outlines import Literals
from tickwork.planning.planner import Planner
from tickwork.planning.queries import believes
from tickwork.planning.routing.graph import ways_from
from tickwork.planning.routing.state import BLOCKED, Bearing, ChangedPath, Chart
from tickwork.planning.schemas import Library


@feature_test("obstacles")
def has_gates(library: Library) -> bool:
    return len(library.gate_literals) > 0


@feature_test("obstacles")
def has_terrain(planner: Planner) -> bool:
    return planner.router.chart.update.address != 0


@feature_test("obstacles")
def has_obstacles(planner: Planner) -> bool:
    """Whether what a mind believes has any bearing on its routes."""
    return has_gates(planner.library) or has_terrain(planner)


@kernel(inline=True)
def update_chart(planner: Planner) -> None:
    if has_terrain(planner):
        invoke(planner.router.chart.update, 0, 0)


@kernel(inline=True)
def bearing_of(planner: Planner, literal: int) -> int:
    bearings = planner.router.chart.bearings
    return as_int64(bearings[predicate_of(literal)]) if len(bearings) and literal >= 0 else 0


@feature_test("obstacles")
def may_open(planner: Planner, literal: int) -> bool:
    """Whether coming to believe it could unblock a cell or add a path."""
    shuts = Bearing.FACT_SHUTS if literal & DENIED else Bearing.DENIAL_SHUTS
    return bearing_of(planner, literal) & shuts != 0


@kernel(inline=True)
def length_into(chart: Chart, place: int) -> int:
    return chart.lengths.cells[chart.grounds[place & chart.mask]]


@kernel
def is_open(planner: Planner, gate: int) -> bool:
    """It costs the thought nothing, since how many gates a search meets depends on its caches."""
    fuel, was_out, passes = planner.prover.fuel, planner.out_of_fuel, True
    planner.prover.fuel = limits.GATE_FUEL
    for literal in cells(planner.library.gates, gate):
        passes = passes and believes(planner, literal)
    planner.prover.fuel, planner.out_of_fuel = fuel, was_out
    return passes


@kernel
def toll(library: Library, origin: int, target: int) -> Literals:
    """What a hop cannot do without: the literals of its gate, unless a second path runs beside."""
    gate, paths = UNGATED, 0
    if has_gates(library):
        for way in ways_from(library.atlas, origin):
            if origin + way.offset == target:
                gate, paths = way.gate, paths + 1
    if gate == UNGATED or paths > 1:
        return window(library.gate_literals, 0, 0)
    return cells(library.gates, gate)


@kernel(inline=True)
def open_ways(planner: Planner, place: int) -> Array[Way]:
    """By the chart as it stands, and with their believed lengths. Shut gates are noted."""
    if has_obstacles(planner):
        _sift_ways(planner, place)
        return live(planner.router.ways)
    return ways_from(planner.library.atlas, place)


@kernel
def is_passable(planner: Planner, origin: int, target: int) -> bool:
    """Whether the chart as it stands allows a hop. Its gate is left aside."""
    chart = planner.router.chart
    for path in paths_from(chart, origin):
        if path.target == target and path.length == BLOCKED:
            return False
    return _can_enter(chart, planner.library.atlas.grid, origin, target)


@kernel(inline=True)
def _can_enter(chart: Chart, grid: Grid, origin: int, target: int) -> bool:
    one, other = corners(grid, origin, target)
    return min(length_into(chart, target), length_into(chart, one), length_into(chart, other)) > 0


@kernel
def _sift_ways(planner: Planner, place: int) -> None:
    router = planner.router
    router.ways.count = 0
    changed = paths_from(router.chart, place)
    for way in ways_from(planner.library.atlas, place):
        is_replaced = False
        for path in changed:
            is_replaced |= path.target == place + way.offset
        if is_replaced:
            continue
        if way.gate == UNGATED or is_open(planner, way.gate):
            _keep_way(planner, place, place + way.offset, way.length)
        else:
            append(router.shut_gates, way.gate)
    for path in changed:
        if path.length != BLOCKED:
            _keep_way(planner, place, path.target, path.length)


@kernel(inline=True)
def paths_from(chart: Chart, place: int) -> Array[ChangedPath]:
    paths = live(chart.paths)
    start = stop = lower_bound(paths["origin"], 0, len(paths), place)
    while stop < len(paths) and paths[stop].origin == place:
        stop += 1
    return window(paths, start, stop - start)


@kernel
def _keep_way(planner: Planner, origin: int, target: int, length: int) -> None:
    chart = planner.router.chart
    if _can_enter(chart, planner.library.atlas.grid, origin, target):
        way = push(planner.router.ways)
        way.offset, way.gate = target - origin, UNGATED
        way.length = max(length, length_into(chart, target))
