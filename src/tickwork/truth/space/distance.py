"""Distance in hops: along paths in either direction, and never through a wall or a shut gate."""

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.vector import Vector, live, push, reserve
from tickwork.core.kernel import expression, kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.flood import begin_flood, cross, is_new, leads_on
from tickwork.flow.grid import displacement, is_cell, reach_aside, span, wrapped
from tickwork.flow.sight import can_see
from tickwork.flow.ways import ways_from
from tickwork.truth.query.bindings import Bindings, branch, reserve_rows, widen
from tickwork.truth.space.movement import gate_is_open, is_blocked, length_into
from tickwork.truth.state import Passer, Places, Truth


@kernel(inline=True)
def ball_on_grid(places: Places, table: Bindings, place: int, hops: int) -> None:
    ball, y, x = table.ball, place // places.grid.width, place % places.grid.width
    ball.count = 0
    top, bottom = span(y, hops, places.grid.height, places.grid.wraps)
    for line in range(top, bottom):
        start = wrapped(line, places.grid.height) * places.grid.width
        left, right = span(
            x, reach_aside(places.grid, line - y, hops), places.grid.width, places.grid.wraps
        )
        reserve(ball, right - left)
        for column in range(left, right):
            ball.cells[ball.count + column - left] = start + wrapped(column, places.grid.width)
        ball.count += right - left


@kernel
def flood(
    truth: Truth, passer: Passer, found: Vector[np.int32], seen: HashMap, origin: int, hops: int
) -> None:
    """List the places within so many hops, nearest first, and put the hops to each in `seen`."""
    begin_flood(found, seen, origin)
    at = -1
    while leads_on(found, seen, at + 1, hops):
        at += 1
        place = int(found.cells[at])
        if place != origin and _is_wall(truth, passer, place):
            continue
        for way in ways_from(passer.ways, place):
            if not is_new(found, seen, at, way):
                continue
            if passer.ignores_gates or gate_is_open(truth, way.gate, passer.row):
                cross(found, seen, at, way)
            elif passer.notes_gates:
                shut = push(passer.shut)
                shut.gate, shut.beyond = way.gate, place + way.offset


@kernel(inline=True)
def _is_wall(truth: Truth, passer: Passer, place: int) -> bool:
    if passer.heeds_walls:
        return is_blocked(truth, place)
    return not length_into(passer.terrain, place, passer.row)


@expression
def goes_round_walls(places: Places, hops: int) -> bool:
    """Whether `near` must heed walls. A wall can itself be near, so one hop never does."""
    return places.has_walls != 0 and hops > 1


@kernel(inline=True)
def _ball_on_graph(truth: Truth, table: Bindings, place: int, hops: int) -> None:
    flood(truth, truth.places.nearness, table.ball, table.seen, place, hops)


@kernel
def is_visible(truth: Truth, one: int, other: int, radius: int) -> bool:
    """Whether two places are within a straight distance and in line of sight."""
    grid = truth.places.grid
    if one == other or not is_cell(grid, max(one, other)):
        return one == other
    dx, dy = displacement(grid, one, other)
    return dx * dx + dy * dy <= radius * radius and can_see(grid, truth.places.flags, one, other)


@kernel(inline=True)
def list_ball(truth: Truth, passer: Passer, table: Bindings, place: int, hops: int) -> None:
    """Fill the table's ball with the places within so many hops."""
    if truth.places.plain and not goes_round_walls(truth.places, hops):
        ball_on_grid(truth.places, table, place, hops)
    else:
        flood(truth, passer, table.ball, table.seen, place, hops)


@kernel(inline=True)
def branch_over_ball(table: Bindings, found: int, row: int) -> int:
    """`branch` once for each place in the table's ball."""
    reserve_rows(table, found + table.ball.count)
    for place in live(table.ball):
        found = branch(table, found, row, place)
    return found


@kernel
def spread(truth: Truth, table: Bindings, slot: int, hops: int) -> None:
    """Bind each place within so many hops."""
    found = 0
    for row in range(table.rows):
        list_ball(truth, truth.places.nearness, table, table.cells[slot, row], hops)
        found = branch_over_ball(table, found, row)
    widen(table, found, 1)


class Headcount(Tables):
    """Some agents, tallied by place."""

    sums: Array[np.int32]
    """By place, how many stand at the places before it."""
    counted: Array[np.int8]
    """By row."""


@kernel
def take_census(truth: Truth, table: Bindings, census: Headcount, slot: int) -> None:
    """Tally the agents in a slot, each once."""
    sums, counted, agents, total = census.sums, census.counted, table.cells[slot], 0
    for place in range(len(sums)):
        sums[place] = 0
    for row in range(len(counted)):
        counted[row] = 0
    for at in range(table.rows):
        sums[truth.population.places[agents[at]]] += 1 - counted[agents[at]]
        counted[agents[at]] = 1
    for place in range(len(sums)):
        sums[place], total = total, total + sums[place]


@kernel(inline=True)
def _sum_on_grid(places: Places, sums: Array[np.int32], place: int, hops: int) -> int:
    width, total = places.grid.width, 0
    y, x = place // width, place % width
    if hops <= x < width - hops and hops <= y < places.grid.height - hops:
        for rise in range(-hops, hops + 1):
            middle, reach = place + rise * width, reach_aside(places.grid, rise, hops)
            total += sums[np.uint32(middle + reach + 1)] - sums[np.uint32(middle - reach)]
        return total
    top, bottom = span(y, hops, places.grid.height, places.grid.wraps)
    for line in range(top, bottom):
        start = wrapped(line, places.grid.height) * width
        left, right = span(x, reach_aside(places.grid, line - y, hops), width, places.grid.wraps)
        total += sums[start + min(right, width)] - sums[start + max(left, 0)]
        if left < 0:
            total += sums[start + width] - sums[start + width + left]
        if right > width:
            total += sums[start + right - width] - sums[start]
    return total


@kernel
def _sum_on_graph(
    truth: Truth, table: Bindings, sums: Array[np.int32], place: int, hops: int
) -> int:
    _ball_on_graph(truth, table, place, hops)
    total = 0
    for near in live(table.ball):
        total += sums[near + 1] - sums[near]
    return total


@kernel
def count_around(
    truth: Truth,
    table: Bindings,
    census: Headcount,
    centres: Array[np.int32],
    hops: int,
    agents: bool,
) -> None:
    """Replace each centre, an agent or a place, by how many others of the census are near it."""
    for at in range(len(centres)):
        place = truth.population.places[centres[at]] if agents else centres[at]
        itself = census.counted[centres[at]] if agents else 0
        if truth.places.plain and not goes_round_walls(truth.places, hops):
            centres[at] = _sum_on_grid(truth.places, census.sums, place, hops) - itself
        else:
            centres[at] = _sum_on_graph(truth, table, census.sums, place, hops) - itself
