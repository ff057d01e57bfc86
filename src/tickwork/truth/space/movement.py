"""Getting about: which paths are open, and where a wanderer ends up."""

from tickwork.core.containers.bitset import has_bit
from tickwork.core.jit.intrinsics import as_int64, prefetch
from tickwork.core.jit.late import Late, invoke
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import FIRST_AGENT, SELF, substitute
from tickwork.core.random import below, blend, stream
from tickwork.flow.graph import UNGATED
from tickwork.flow.grid import corners
from tickwork.flow.ways import Way, ways_by, ways_from, ways_of_style
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.state import NO_PROGRAM, NOBODY, Places, Truth
from tickwork.truth.storage.facts import is_true

BLOCKED_FLAG = 2
_FIT_IN_CACHE = 2**14
HUB = 24
"""With more ways than this, each of a crowd at a place must not look at them all."""


@kernel
def gate_is_open(truth: Truth, gate: int, row: int) -> bool:
    """Whether a gate is open to the agent in a row. Of NOBODY, nothing is true."""
    if gate == UNGATED:
        return True
    places = truth.places
    agent = SELF if row == NOBODY else FIRST_AGENT + truth.population.ids[row]
    for at in range(places.gate_starts[gate], places.gate_starts[gate + 1]):
        literal = substitute(truth.facts.layouts, places.gate_literals[at], SELF, agent)
        if not is_true(truth, literal):
            return False
    program = places.gate_programs[gate]
    return program == NO_PROGRAM or invoke(places.gatekeeper, program, agent) != 0


@feature_test("obstacles")
def _is_bound(terrain: Late) -> bool:
    return terrain.address != 0


@feature_test("obstacles")
def _has_obstacles(truth: Truth, terrain: Late) -> bool:
    places = truth.places
    return len(places.gate_programs) > 0 or places.capacity != 0 or _is_bound(terrain)


@kernel(inline=True)
def length_into(terrain: Late, place: int, row: int) -> int:
    """Of an agent's step into a place, or 0 if that is blocked. Each thread has its `terrain`."""
    return invoke(terrain, place, row) if _is_bound(terrain) else 1


@kernel(inline=True)
def is_blocked(truth: Truth, place: int) -> bool:
    """To nobody in particular, by the flags as they were last brought up to date."""
    flags = truth.places.flags
    return place < len(flags) and flags[place] & BLOCKED_FLAG != 0


@kernel(inline=True)
def fetch_ways(truth: Truth, far: int, near: int) -> None:
    """Start loading the paths out of two places, of which the second is needed sooner."""
    places = truth.places
    if not places.plain:
        prefetch(places.ways.styles, far)
        prefetch(ways_from(places.ways, near), 0)


@kernel(inline=True)
def _length_along(truth: Truth, terrain: Late, row: int, way: Way) -> int:
    """How long a way from where an agent stands is, or 0 if it cannot be taken."""
    if way.gate != UNGATED and not gate_is_open(truth, way.gate, row):
        return 0
    return _length_over(truth, terrain, row, way) if _is_bound(terrain) else as_int64(way.length)


@kernel
def _length_over(truth: Truth, terrain: Late, row: int, way: Way) -> int:
    here = truth.population.places[row]
    one, other = corners(truth.places.grid, here, here + way.offset)
    if one != other and not (length_into(terrain, one, row) and length_into(terrain, other, row)):
        return 0
    length = length_into(terrain, here + way.offset, row)
    return max(length, way.length) if length else 0


@kernel
def _shortest_way(truth: Truth, terrain: Late, row: int, target: int) -> int:
    here, shortest = truth.population.places[row], 0
    ways = ways_from(truth.places.ways, here)
    if len(ways) > HUB:
        for key in ways_by(truth.places.ways, here, target - here):
            way = truth.places.ways.ways.cells[key & 0xFFFFFFFF]
            shortest = _shorter(shortest, _length_along(truth, terrain, row, way))
        return shortest
    for way in ways:
        if here + way.offset == target:
            shortest = _shorter(shortest, _length_along(truth, terrain, row, way))
    return shortest


@kernel(inline=True)
def _shorter(one: int, other: int) -> int:
    """A length of 0 is that of no way."""
    return other if 0 < other < one or not one else one


@kernel(inline=True)
def leads_to(truth: Truth, row: int, target: int) -> bool:
    """Whether an open path leads an agent to a place in one hop."""
    places, origin = truth.places, truth.population.places[row]
    if has_bit(places.ways.is_inland, origin) and not places.has_terrain:
        apart = abs(target - origin)
        return (apart <= 1) | (abs(apart - places.grid.width) <= places.grid.diagonal)
    return origin == target or _shortest_way(truth, places.terrain, row, target) > 0


@kernel(inline=True)
def length_of_way(truth: Truth, terrain: Late, row: int, target: int) -> int:
    """That of the shortest open path. Walking into a wall takes as long as a path of length 1."""
    if truth.places.even and not _is_bound(terrain):
        return 1
    return max(_shortest_way(truth, terrain, row, target), 1)


@kernel(inline=True)
def has_room(places: Places, place: int) -> bool:
    return not places.capacity or places.room[place] > 0


@kernel(inline=True)
def _admits(truth: Truth, terrain: Late, row: int, here: int, way: Way) -> bool:
    return has_room(truth.places, here + way.offset) and _length_along(truth, terrain, row, way) > 0


@kernel
def _any_way_out(truth: Truth, terrain: Late, row: int, here: int, draw: int) -> int:
    ways, count = ways_from(truth.places.ways, here), 0
    # Where there are many ways, or each takes formulas to judge, a guess mostly spares the count.
    for guess in range(min(len(ways), HUB) if len(ways) > HUB or _is_bound(terrain) else 0):
        way = ways[below(blend(draw, guess), len(ways))]
        if _admits(truth, terrain, row, here, way):
            return here + way.offset
    for way in ways:
        count += _admits(truth, terrain, row, here, way)
    chosen = below(draw, count)
    for way in ways:
        chosen -= _admits(truth, terrain, row, here, way)
        if chosen < 0:
            return here + way.offset
    return here


@kernel(inline=True)
def way_out(truth: Truth, terrain: Late, row: int, here: int, draw: int) -> int:
    """A random place that an agent can reach in a hop and that has room, or else `here`."""
    places = truth.places
    # Much of a small map is border, and there a look at the style is quicker than a wrong guess.
    is_small = places.count < _FIT_IN_CACHE
    ways = (
        ways_of_style(places.ways, places.ways.styles[here])
        if is_small
        else ways_from(places.ways, here)
    )
    if _has_obstacles(truth, terrain) or not len(ways):
        return _any_way_out(truth, terrain, row, here, draw)
    return here + ways[below(draw, len(ways))].offset


@kernel
def choose_neighbours(truth: Truth, table: Bindings, slot: int, purpose: int) -> None:
    """Bind a way out for each agent."""
    draws, population = stream(truth.seed, purpose, truth.tick), truth.population
    agents, targets = table.cells[slot], table.cells[table.width]
    for at in range(table.rows):
        row = agents[at]
        here, draw = population.places[row], blend(draws, population.ids[row])
        targets[at] = way_out(truth, truth.places.terrain, row, here, draw)
    table.width += 1
