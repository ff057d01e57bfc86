"""Distance in hops: along paths in either direction, and never through a shut gate."""

import numpy as np

from tickwork.core.hashmap import MISSING, clear, lookup, store
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.vector import append, live, reserve
from tickwork.flow.graph import FlowGraph, links_from
from tickwork.truth.places import gate_is_open
from tickwork.truth.state import NOBODY, Places, Truth
from tickwork.truth.table import Table, branch, reserve_rows, widen


@kernel(inline=True)
def _span(centre: int, reach: int, size: int, wraps: int) -> tuple[int, int]:
    """Coordinates within reach, each once. With wrapping they can lie up to a size outside."""
    if wraps:
        return centre - min(reach, (size - 1) >> 1), centre + min(reach, size >> 1) + 1
    return max(centre - reach, 0), min(centre + reach + 1, size)


@kernel(inline=True)
def _wrapped(coordinate: int, size: int) -> int:
    if coordinate < 0:
        return coordinate + size
    return coordinate - size if coordinate >= size else coordinate


@kernel(inline=True)
def _run(places: Places, x: int, rise: int, hops: int) -> tuple[int, int]:
    """The columns within reach, on a line of the grid that lies `rise` above or below."""
    return _span(x, hops if places.diagonal else hops - abs(rise), places.width, places.wraps)


@kernel(inline=True)
def _ball_on_grid(places: Places, table: Table, place: int, hops: int) -> None:
    ball, y = table.ball, place // places.width
    top, bottom = _span(y, hops, places.height, places.wraps)
    for line in range(top, bottom):
        start = _wrapped(line, places.height) * places.width
        left, right = _run(places, place - y * places.width, line - y, hops)
        reserve(ball, right - left)
        for column in range(left, right):
            ball.cells[ball.count + column - left] = start + _wrapped(column, places.width)
        ball.count += right - left


@kernel
def _ball_on_graph(truth: Truth, table: Table, paths: FlowGraph, place: int, hops: int) -> None:
    ball, seen, at = table.ball, table.seen, 0
    clear(seen)
    store(seen, place, 0)
    append(ball, place)
    while at < ball.count and lookup(seen, ball.cells[at]) < hops:
        further = lookup(seen, ball.cells[at]) + 1
        for link in links_from(paths, ball.cells[at]):
            if lookup(seen, link.target) == MISSING and gate_is_open(truth, link.gate, NOBODY):
                store(seen, link.target, further)
                append(ball, link.target)
        at += 1


@kernel
def _find_ball(truth: Truth, table: Table, paths: FlowGraph, place: int, hops: int) -> None:
    """List the places within so many hops, this one included."""
    table.ball.count = 0
    if truth.places.plain:
        _ball_on_grid(truth.places, table, place, hops)
    else:
        _ball_on_graph(truth, table, paths, place, hops)


@kernel
def spread(truth: Truth, table: Table, paths: FlowGraph, slot: int, hops: int) -> None:
    """Bind each place within so many hops."""
    found = 0
    for row in range(table.rows):
        _find_ball(truth, table, paths, table.cells[slot, row], hops)
        reserve_rows(table, found + table.ball.count)
        for place in live(table.ball):
            found = branch(table, found, row, place)
    widen(table, found, 1)


@kernel(inline=True)
def _sum_on_grid(places: Places, sums: Array[np.int64], place: int, hops: int) -> int:
    width, total = places.width, 0
    y = place // width
    top, bottom = _span(y, hops, places.height, places.wraps)
    for line in range(top, bottom):
        start = _wrapped(line, places.height) * width
        left, right = _run(places, place - y * width, line - y, hops)
        total += sums[start + min(right, width)] - sums[start + max(left, 0)]
        if left < 0:
            total += sums[start + width] - sums[start + width + left]
        if right > width:
            total += sums[start + right - width] - sums[start]
    return total


@kernel
def sum_around(
    truth: Truth,
    table: Table,
    paths: FlowGraph,
    sums: Array[np.int64],
    centres: Array[np.int32],
    hops: int,
) -> None:
    """Replace each centre by a tally's sum within so many hops. `sums` is its running total."""
    for at in range(len(centres)):
        if truth.places.plain:
            centres[at] = _sum_on_grid(truth.places, sums, centres[at], hops)
            continue
        _find_ball(truth, table, paths, centres[at], hops)
        centres[at] = 0
        for place in live(table.ball):
            centres[at] += sums[place + 1] - sums[place]
