"""Who is at each place and near it, kept up to date as agents move one at a time.

The order of a place's list shows in results, so it must not depend on when a world was last saved.
The lists are therefore built in order of id, by the first question of each tick, unless they are
known to be in that order still.
"""

from tickwork.classes.runtime.lanes import LANES, keep_somebody
from tickwork.classes.runtime.state import ANY_KIND, ClassRun, draw, is_among
from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import as_int64, choose, window
from tickwork.core.kernel import kernel
from tickwork.core.random import below
from tickwork.flow.grid import Grid, coordinates, reach_aside, span, wrapped
from tickwork.flow.ways import ways_from
from tickwork.truth.space.movement import gate_is_open
from tickwork.truth.state import NOBODY


@kernel(inline=True)
def enter(run: ClassRun, row: int, place: int) -> None:
    first, own = run.firsts[place], run.neighbours[row]
    own.next, own.previous = first, NOBODY
    run.firsts[place] = row
    run.occupied += first == NOBODY
    run.is_in_order &= first == NOBODY
    # The row after the last is spare, and takes the write that is meant for nobody.
    run.neighbours[choose(first == NOBODY, len(run.ids), first)].previous = row


@kernel(inline=True)
def leave(run: ClassRun, row: int, place: int) -> None:
    after, before = run.neighbours[row].next, run.neighbours[row].previous
    # As in `enter`, what does not apply is written to a spare cell, so that no branch must guess.
    spare, is_first = len(run.ids), before == NOBODY
    run.neighbours[choose(after == NOBODY, spare, after)].previous = before
    run.neighbours[choose(is_first, spare, before)].next = after
    run.firsts[choose(is_first, place, len(run.firsts) - 1)] = after
    run.occupied -= is_first & (after == NOBODY)


@kernel
def _index(run: ClassRun) -> None:
    firsts, roster = run.firsts, live(run.roster)
    for place in range(len(firsts)):
        firsts[place] = NOBODY
    run.occupied, run.is_indexed = 0, 1
    for at in range(len(roster) - 1, -1, -1):
        if not run.is_removed[roster[at]]:
            enter(run, roster[at], run.places[roster[at]])
    run.is_in_order = 1


@kernel(inline=True)
def _are_all_alone(run: ClassRun) -> bool:
    """Whether no place has more than its first agent."""
    return run.occupied == run.truth.population.alive - run.removed.count


@kernel(inline=True)
def first_at(run: ClassRun, place: int) -> int:
    if not run.is_indexed:
        _index(run)
    return run.firsts[place]


@kernel(short_loops=True)
def count_at(run: ClassRun, place: int, kinds: int) -> int:
    row, count = first_at(run, place), 0
    while row != NOBODY:
        count += is_among(run, row, kinds)
        row = run.neighbours[row].next
    return count


@kernel
def is_empty(run: ClassRun, place: int) -> bool:
    return first_at(run, place) == NOBODY


@kernel
def _push_cells(run: ClassRun, x: int, y: int, radius: int) -> None:
    grid = run.truth.places.grid
    top, bottom = span(y, radius, grid.height, grid.wraps)
    for line in range(top, bottom):
        start = wrapped(line, grid.height) * grid.width
        left, right = span(x, reach_aside(grid, line - y, radius), grid.width, grid.wraps)
        reserve(run.found, right - left)
        cells, count = run.found.cells, run.found.count
        for column in range(left, right):
            cells[count] = start + wrapped(column, grid.width)
            count += (column != x) | (line != y)
        run.found.count = count


@kernel
def _push_by_hops(run: ClassRun, place: int, radius: int, row: int) -> None:
    """Breadth first, along the paths that are open to the agent in a row.

    The walk of `flow/flood.py` hashes each place, which makes a model on a network a quarter
    slower. Only one thread runs here, so it can afford a flag for each.
    """
    found, is_reached, start = run.found, run.is_reached, run.found.count
    is_reached[place] = True
    at, ring_end, hops = start - 1, start, 0
    while at < found.count and hops < radius:
        here = place if at < start else as_int64(found.cells[at])
        for way in ways_from(run.truth.places.ways, here):
            if not is_reached[here + way.offset] and gate_is_open(run.truth, way.gate, row):
                is_reached[here + way.offset] = True
                append(found, here + way.offset)
        at += 1
        if at == ring_end:
            ring_end, hops = found.count, hops + 1
    is_reached[place] = False
    for at in range(start, found.count):
        is_reached[found.cells[at]] = False


@kernel(inline=True)
def _lanes(count: int, but: int) -> int:
    """A bit for each of the first so many, but for one that may not be among them."""
    return (1 << min(count, LANES)) - 1 & ~(1 << choose(but < 0, LANES, min(but, LANES)))


@kernel(inline=True)
def _is_inland(grid: Grid, x: int, y: int, radius: int) -> bool:
    return min(min(x, y), min(grid.width - 1 - x, grid.height - 1 - y)) >= radius


@kernel
def _list_steps(run: ClassRun, radius: int) -> None:
    run.across.count, run.down.count, run.strips.count, run.steps_radius = 0, 0, 0, radius
    for dy in range(-radius, radius + 1):
        reach = reach_aside(run.truth.places.grid, dy, radius)
        for dx in range(-reach, reach + 1):
            if dx or dy:
                append(run.across, dx)
                append(run.down, dy)
        for dx in range(-reach, reach + 1, LANES):
            strip = push(run.strips)
            strip.offset = dy * run.truth.places.grid.width + dx
            strip.wanted = _lanes(reach + 1 - dx, -strip.offset)


@kernel(inline=True)
def _push_around(run: ClassRun, place: int, radius: int) -> None:
    places, found, start = run.truth.places, run.found, run.found.count
    if radius < 0:
        raise ValueError("a radius cannot be negative")
    if radius == 0:
        return
    if not places.plain:
        _push_by_hops(run, place, radius, NOBODY)
        return
    y = place // places.grid.width
    x, radius = place - y * places.grid.width, min(radius, places.count)
    # One list of steps serves wherever the reach is not cut short, and does not meet itself.
    is_small = 2 * radius < min(places.grid.width, places.grid.height)
    is_inland = _is_inland(places.grid, x, y, radius)
    if not (is_small and (is_inland or places.grid.wraps)):
        _push_cells(run, x, y, radius)
        return
    if run.steps_radius != radius:
        _list_steps(run, radius)
    across, down, width, height = (
        live(run.across),
        live(run.down),
        places.grid.width,
        places.grid.height,
    )
    reserve(found, len(across))
    cells = window(found.cells, start, len(across))
    if is_inland:
        for at in range(len(cells)):
            cells[at] = place + down[at] * width + across[at]
    else:
        for at in range(len(cells)):
            cells[at] = wrapped(y + down[at], height) * width + wrapped(x + across[at], width)
    found.count = start + len(cells)


@kernel
def push_places(run: ClassRun, place: int, radius: int) -> int:
    """Put the other places within a radius on the stack, and return how many they are."""
    start = run.found.count
    _push_around(run, place, radius)
    return run.found.count - start


@kernel(inline=True)
def _push_line(run: ClassRun, start: int, stop: int, but: int, count: int) -> int:
    """Write the first agent of each of a run of cells but one, from `count` on. Returns the end."""
    while start < stop:
        wanted = _lanes(stop - start, but - start)
        count += keep_somebody(run.firsts, start, wanted, run.found.cells, count)
        start += LANES
    return count


@kernel(inline=True)
def _push_firsts_on_grid(run: ClassRun, place: int, radius: int) -> None:
    """The cells of a line lie side by side, and so do their first agents."""
    x, y = coordinates(run.truth.places.grid, place)
    if not _is_inland(run.truth.places.grid, x, y, radius):
        _push_firsts_near_edge(run, x, y, radius)
        return
    if run.steps_radius != radius:
        _list_steps(run, radius)
    reserve(run.found, run.across.count + LANES)
    cells, count = run.found.cells, run.found.count
    for strip in live(run.strips):
        count += keep_somebody(run.firsts, place + strip.offset, strip.wanted, cells, count)
    run.found.count = count


@kernel
def _push_firsts_near_edge(run: ClassRun, x: int, y: int, radius: int) -> None:
    grid, found = run.truth.places.grid, run.found
    width, place, count = grid.width, y * grid.width + x, found.count
    top, bottom = span(y, radius, grid.height, grid.wraps)
    left, right = span(x, radius, width, grid.wraps)
    reserve(found, (bottom - top) * (right - left) + LANES)
    is_split = (left < 0) | (right > width)
    for at in range(top, bottom):
        line, reach = wrapped(at, grid.height) * width, reach_aside(grid, at - y, radius)
        start, stop = max(left, x - reach), min(right, x + reach + 1)
        if is_split:
            count = _push_line(run, line + width + start, line + width, place, count)
        count = _push_line(run, line + max(start, 0), line + min(stop, width), place, count)
        if is_split:
            count = _push_line(run, line, line + stop - width, place, count)
    found.count = count


@kernel
def _push_firsts_by_hops(run: ClassRun, place: int, radius: int, asker: int) -> None:
    found, start = run.found, run.found.count
    _push_by_hops(run, place, radius, asker)
    cells, count = found.cells, start
    # Whether a place is empty is anybody's guess, so its first agent is written and then counted.
    for at in range(start, found.count):
        row = run.firsts[cells[at]]
        cells[count] = row
        count += row != NOBODY
    found.count = count


@kernel(inline=True)
def _push_those_here(run: ClassRun, place: int, kinds: int, asker: int) -> None:
    row = first_at(run, place)
    if _are_all_alone(run) and row == asker:
        return
    reserve(run.found, len(run.ids) + 1)
    cells, count = run.found.cells, run.found.count
    while row != NOBODY:
        cells[count] = row
        count += (row != asker) & is_among(run, row, kinds)
        row = run.neighbours[row].next
    run.found.count = count


@kernel(inline=True)
def _push_the_rest(run: ClassRun, start: int) -> None:
    """After the first agent of each place on the stack, all the others."""
    reserve(run.found, len(run.ids))
    cells, at, count = run.found.cells, start, run.found.count
    while at < count:
        row = run.neighbours[cells[at]].next
        cells[count] = row
        at, count = at + 1, count + (row != NOBODY)
    run.found.count = count


@kernel(inline=True)
def keep_others(run: ClassRun, start: int, kinds: int, asker: int) -> int:
    """Thin the group on top of the stack to those of some kinds, less the asker."""
    cells, count = run.found.cells, start
    for at in range(start, run.found.count):
        row = cells[at]
        cells[count] = row
        count += (row != asker) & is_among(run, row, kinds)
    run.found.count = count
    return count - start


@kernel(short_loops=True)
def push_agents(run: ClassRun, place: int, radius: int, kinds: int, asker: int) -> int:
    """Put the agents within a radius of a place on the stack, and return how many they are."""
    places, found, start = run.truth.places, run.found, run.found.count
    if radius < 0:
        raise ValueError("a radius cannot be negative")
    _push_those_here(run, place, kinds, asker)
    if radius:
        others = found.count
        if places.plain:
            _push_firsts_on_grid(run, place, min(radius, places.count))
        else:
            _push_firsts_by_hops(run, place, radius, asker)
        if not _are_all_alone(run):
            _push_the_rest(run, others)
        if kinds != ANY_KIND:
            keep_others(run, others, kinds, asker)
    return found.count - start


@kernel(inline=True)
def pop_one(run: ClassRun, count: int) -> int:
    """Take a group off the stack, and return one of it by lot, or NOBODY."""
    run.found.count -= count
    return run.found.cells[run.found.count + below(draw(run), count)] if count else NOBODY
