"""Getting about: which paths are open, and where a wanderer ends up."""

from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import FIRST_AGENT, SELF, substitute
from tickwork.core.random import below, blend, stream
from tickwork.flow.graph import UNGATED, Link, links_from
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.state import ENDLESS, NOBODY, Truth
from tickwork.truth.storage.facts import is_true

GUESSES = 24
"""How often to draw among all the choices, before listing those that are open."""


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
    return True


@kernel(inline=True)
def fetch_ways(truth: Truth, far: int, near: int) -> None:
    """Start loading the paths out of two places, of which the second is needed sooner."""
    places = truth.places
    prefetch(places.inland, far)
    if not places.plain:
        prefetch(places.graph.links.spans, far)
        prefetch(links_from(places.graph, near), 0)
        prefetch(links_from(places.graph, near), 3)


@kernel(inline=True)
def leads_to(truth: Truth, row: int, target: int) -> bool:
    """Whether an open path leads an agent to a place in one hop."""
    places, origin = truth.places, truth.population.places[row]
    if places.inland[origin]:
        apart = abs(target - origin)
        return (apart <= 1) | (abs(apart - places.width) <= places.diagonal)
    for link in links_from(places.graph, origin):
        if link.target == target and gate_is_open(truth, link.gate, row):
            return True
    return origin == target


@kernel(inline=True)
def _admits(truth: Truth, link: Link, row: int) -> bool:
    has_room = not truth.places.capacity or truth.places.room[link.target] > 0
    return has_room and (link.gate == UNGATED or gate_is_open(truth, link.gate, row))


@kernel
def _any_way_out(truth: Truth, row: int, here: int, draw: int) -> int:
    links, ways = links_from(truth.places.graph, here), 0
    # Or each of a crowd at a hub would look at every one of its paths.
    for guess in range(GUESSES if len(links) > GUESSES else 0):
        link = links[below(blend(draw, guess), len(links))]
        if _admits(truth, link, row):
            return link.target
    for link in links:
        ways += _admits(truth, link, row)
    chosen = below(draw, ways)
    for link in links:
        chosen -= _admits(truth, link, row)
        if chosen < 0:
            return link.target
    return here


@kernel(inline=True)
def way_out(truth: Truth, row: int, here: int, draw: int) -> int:
    """A random place that an agent can reach in a hop and that has room, or else `here`."""
    places = truth.places
    if places.inland[here] and not places.capacity:
        return here + places.steps[below(draw, len(places.steps))]
    return _any_way_out(truth, row, here, draw)


@kernel
def length_of_way(truth: Truth, row: int, here: int, target: int) -> int:
    """That of the shortest open path. Walking into a wall takes as long as a path of length 1."""
    places, shortest = truth.places, 0
    if not places.even:
        for link in links_from(places.graph, here):
            if link.target == target and gate_is_open(truth, link.gate, row):
                shortest = min(shortest or ENDLESS, places.lengths[link.edge])
    return max(shortest, 1)


@kernel
def choose_neighbours(truth: Truth, table: Bindings, slot: int, purpose: int) -> None:
    """Bind a way out for each agent."""
    draws, population = stream(truth.seed, purpose, truth.tick), truth.population
    agents, targets = table.cells[slot], table.cells[table.width]
    for at in range(table.rows):
        row = agents[at]
        targets[at] = way_out(truth, row, population.places[row], blend(draws, population.ids[row]))
    table.width += 1
