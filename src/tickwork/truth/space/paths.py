"""The conditions `path` and `visible`. Both need the terrain's flags to be up to date."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.flow.grid import corners, is_cell
from tickwork.flow.ways import Way, ways_from
from tickwork.truth.query.bindings import Bindings, branch, narrow, reserve_rows, widen
from tickwork.truth.space.distance import ball_on_grid, branch_over_ball, is_visible
from tickwork.truth.space.movement import gate_is_open, is_blocked
from tickwork.truth.state import NOBODY, Passer, Truth


@kernel
def is_open(truth: Truth, passer: Passer, origin: int, way: Way) -> bool:
    """To nobody in particular. No open path leads into a blocked cell, or out of one."""
    target = origin + way.offset
    if len(truth.places.flags):
        one, other = corners(truth.places.grid, origin, target)
        for place in (as_int64(origin), target, one, other):
            if is_blocked(truth, place):
                return False
    return passer.ignores_gates != 0 or gate_is_open(truth, way.gate, NOBODY)


@kernel(inline=True)
def _has_path(truth: Truth, passer: Passer, origin: int, target: int) -> bool:
    for way in ways_from(truth.places.ways, origin):
        if origin + way.offset == target and is_open(truth, passer, origin, way):
            return True
    return False


@kernel
def list_ends(truth: Truth, passer: Passer, table: Bindings, place: int, inwards: bool) -> None:
    """Fill the table's ball with the other ends of a place's open paths, each once."""
    table.ball.count = 0
    clear(table.seen)
    for way in ways_from(passer.ways if inwards else truth.places.ways, place):
        end = place + way.offset
        if lookup(table.seen, end) == MISSING and (
            _has_path(truth, passer, end, place) if inwards else is_open(truth, passer, place, way)
        ):
            store(table.seen, end, 0)
            append(table.ball, end)


@kernel
def follow_paths(truth: Truth, table: Bindings, slot: int, inwards: bool) -> None:
    """Bind the other end of each open path."""
    found = 0
    for row in range(table.rows):
        list_ends(truth, truth.places.nearness, table, table.cells[slot, row], inwards)
        found = branch_over_ball(table, found, row)
    widen(table, found, 1)


@kernel
def look_around(truth: Truth, table: Bindings, slot: int, radius: int) -> None:
    """Bind each place that is visible."""
    found, places = 0, truth.places
    for row in range(table.rows):
        centre, table.ball.count = table.cells[slot, row], 0
        if is_cell(places.grid, centre):
            # A diamond that holds a disc reaches √2 times as far.
            ball_on_grid(places, table, centre, radius if places.grid.diagonal else radius * 3 // 2)
        else:
            append(table.ball, centre)
        reserve_rows(table, found + table.ball.count)
        for place in live(table.ball):
            if is_visible(truth, centre, place, radius):
                found = branch(table, found, row, place)
    widen(table, found, 1)


@kernel
def in_sight(truth: Truth, table: Bindings, slot: int, other_slot: int, radius: int) -> None:
    """Keep the rows whose two places are visible from each other."""
    kept = 0
    for row in range(table.rows):
        table.picks[kept] = row
        kept += is_visible(truth, table.cells[slot, row], table.cells[other_slot, row], radius)
    narrow(table, kept)
