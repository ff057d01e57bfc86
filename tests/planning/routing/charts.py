"""A planner on a map that is given outright, and a naive search to judge its routes by."""

import heapq

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.jit.late import Late
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import PLACE
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.logic.knowledge import Knowledge
from tickwork.logic.prover import Prover
from tickwork.logic.rules import Rules
from tickwork.planning.macros.store import Macros
from tickwork.planning.planner import Planner
from tickwork.planning.routing.regions import use_seals
from tickwork.planning.routing.routes import NO_ROUTE, least_cost, nearest, next_nearest, retrace
from tickwork.planning.schemas import Library

PLENTY = 10**6


@kernel
def leave_alone(tables: Late, first: int, second: int) -> int:
    return first


@kernel
def ask(planner, origin, sites, costs):
    """The cost of each site that can be reached, then the lower bound. Walks to the first."""
    planner.steps.count = planner.cost = costs.count = 0
    place, ticks = nearest(planner, origin, sites)
    if place != NO_ROUTE:
        retrace(planner)
    while place != NO_ROUTE:
        costs.cells[costs.count], costs.count = ticks, costs.count + 1
        place, ticks = next_nearest(planner)
    return least_cost(planner, origin, sites[0])


def maze(random, side):
    """Lengths for corridors one cell wide, with exactly one way between any two."""
    lengths, stack = np.zeros((side, side), int), [(0, 0)]
    lengths[0, 0] = 1
    while stack:
        y, x = stack[-1]
        ahead = [(y + dy, x + dx) for dy, dx in ((0, 2), (2, 0), (0, -2), (-2, 0))]
        ahead = [cell for cell in ahead if 0 <= min(cell) <= max(cell) < side and not lengths[cell]]
        if ahead:
            stack.append(cell := ahead[random.integers(len(ahead))])
            lengths[cell] = lengths[(y + cell[0]) // 2, (x + cell[1]) // 2] = 1
        else:
            stack.pop()
    return lengths


class Land:
    """`lengths` is a matrix with 0 for a wall. A path is (a, b, length), and is one-way."""

    def __init__(self, lengths, diagonal, wraps=False, paths=(), named=0, seals=True):
        self.height, self.width = height, width = lengths.shape
        self.grid = Grid(width=width, height=height, wraps=wraps, diagonal=diagonal)
        self.count, self.paths = lengths.size + named, list(paths)
        steps = [(a, b, 1) for a in range(lengths.size) for b, _ in self.steps_from(a)]
        inland = np.zeros(self.count, bool)
        inland[: lengths.size].reshape(height, width)[1:-1, 1:-1] = True
        inland[[end for path in paths for end in path[:2]]] = False
        self.grid.inland = inland
        sources, targets, own = np.array([e for e in steps + self.paths if not inland[e[0]]]).T
        graph, vocabulary = FlowGraph(self.count), Vocabulary()
        graph.connect_all(sources, targets)
        vocabulary.grid, vocabulary.places = (width, height), [f"n{n}" for n in range(named)]
        vocabulary.seal()
        prover = Prover(knowledge=Knowledge(layouts=vocabulary.layouts), rules=Rules())
        self.planner = Planner(prover, Library(vocabulary, graph, own, grid=self.grid), Macros())
        chart = self.planner.router.chart
        chart.update.bind(leave_alone, Late())
        chart.grounds, chart.mask = np.arange(self.count), -1
        chart.lengths.cells = np.append(lengths.ravel(), [1] * named)
        chart.was_open.cells = chart.lengths.cells > 0
        self.lengths = chart.lengths.cells
        if seals:
            use_seals(self.planner)

    def change(self, cell, length):
        chart = self.planner.router.chart
        self.lengths[cell] = length
        chart.was_open.cells[cell] |= length > 0
        chart.changed.extend([cell])

    def steps_from(self, cell):
        """Each neighbour, with the cells that the step passes between."""
        y, x = divmod(cell, self.width)
        for dx, dy in self.grid.steps:
            to_x, to_y = x + dx, y + dy
            if self.grid.wraps:
                to_x, to_y = to_x % self.width, to_y % self.height
            if 0 <= to_x < self.width and 0 <= to_y < self.height:
                beside = [y * self.width + to_x, to_y * self.width + x] if dx and dy else []
                yield to_y * self.width + to_x, beside

    def ways(self, place):
        steps = self.steps_from(place) if place < self.grid.cells else ()
        ways = [(b, 1) for b, beside in steps if all(self.lengths[beside])]
        ways += [(b, length) for a, b, length in self.paths if a == place]
        return [(b, max(length, int(self.lengths[b]))) for b, length in ways if self.lengths[b]]

    def naive_costs(self, origin):
        costs, queue = {}, [(0, origin)]
        while queue:
            cost, place = heapq.heappop(queue)
            if place not in costs:
                costs[place] = cost
                for target, length in self.ways(place):
                    heapq.heappush(queue, (cost + length, target))
        return costs

    def ask(self, origin, sites, tie_break=0):
        """The costs, the route to the nearest, a bound for the first site, and the fuel used."""
        planner, costs = self.planner, Vector[np.int64](cells=np.zeros(len(sites), np.int64))
        planner.prover.fuel, planner.tie_break = PLENTY, tie_break
        planner.router.chart.least = self.lengths[self.lengths > 0].min()
        bound = ask(planner, origin, np.array(sites, np.int32), costs)
        route = (planner.steps.values["arguments"][:, 0] - PLACE).tolist()
        return costs.values.tolist(), route, bound, PLENTY - planner.prover.fuel
