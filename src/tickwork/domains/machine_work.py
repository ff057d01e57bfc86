"""Machine work. Information is wired, and suspicion is physical.

Demand and Thought move one hop a tick toward the nearest machine that serves them. Exposure lies
on the floor, and spreads from cell to cell whatever the wires do.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import LimitExceeded
from tickwork.core.kernel import Code, kernel, prepare
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Derived, Tables, require, require_within
from tickwork.domains.batches import enrol, known, one, table
from tickwork.flow.columns import aligned, column, whole
from tickwork.flow.graph import FlowGraph, links_from


class Token(Code):
    DEMAND = 0
    THOUGHT = 1
    EXPOSURE = 2


WIRED = 2
"""The kinds of token below this travel by wire."""

SPREAD = 5
"""Neighbouring cells even out this fraction of their difference, so four never drain a cell."""


class Workstation(Row):
    queued: Annotated[Array[np.int64], WIRED]
    makes: Annotated[Array[np.int32], len(Token)]
    serves: Annotated[Array[np.int32], len(Token)]
    x: I4
    y: I4
    heat: I4
    """The Exposure that comes of each token that it serves."""


class WorkGrid(Tables):
    """Machines on a floor of cells. For each kind of token, made = queued + consumed."""

    graph: FlowGraph
    machines: Vector[Workstation]
    floor: Matrix[np.int64]
    fade: int
    """The Exposure that each cell loses in a tick."""
    made: Array[np.int64]
    consumed: Array[np.int64]
    hops: Derived[Matrix[np.int32]]
    arriving: Derived[Array[np.int64]]

    def __init__(self, width: int = 1, height: int = 1, fade: int = 0) -> None:
        width = whole(width, "the width", 1, limits.FLOOR_CELLS + 1)
        height = whole(height, "the height", 1, limits.FLOOR_CELLS // width + 1)
        super().__init__(floor=np.zeros((height, width), np.int64), fade=int(_rate(fade)[0]))
        self.made, self.consumed = np.zeros((2, len(Token)), np.int64)
        self._routed = False

    @staticmethod
    def prepare() -> None:
        prepare(_choose_hops, _work)

    def add_machines(self, count: int, x: Any = 0, y: Any = 0, heat: Any = 0) -> range:
        height, width = self.floor.shape
        position = {"x": column(x, "x", high=width), "y": column(y, "y", high=height)}
        machines = enrol(self.machines, count, table(Workstation, heat=_rate(heat), **position))
        self.graph.ensure_nodes(self.machines.count)
        self._routed = False
        return machines

    def wire(self, a: Any, b: Any) -> None:
        self.graph.link_all(self._machines(a), self._machines(b))
        self._routed = False

    def sever(self, a: int, b: int) -> None:
        self.graph.unlink(*(one(end, "machine", self.machines.count) for end in (a, b)))
        self._routed = False

    def set_service(self, machine: Any, token: int, rate: Any) -> None:
        """Consume up to so many tokens a tick. Above zero, this makes the machine a sink."""
        self._set("serves", machine, token, rate)

    def set_output(self, machine: Any, token: int, rate: Any) -> None:
        """Make so many tokens every tick."""
        self._set("makes", machine, token, rate)

    def require_room(self, count: int) -> None:
        if sum(self.made.tolist()) + count > limits.AMOUNT:
            raise LimitExceeded(f"overflow: a grid makes {limits.AMOUNT:,} tokens at most")

    def emit(self, machine: Any, token: int, count: Any = 1) -> None:
        counts = column(count, "a count of tokens", high=limits.AMOUNT + 1)
        machines, counts = aligned(self._machines(machine), counts)
        token, total = _token(token), sum(counts.tolist())
        self.require_room(total)
        rows = np.asarray(self.machines.values)
        if token == Token.EXPOSURE:
            np.add.at(self.floor, (rows["y"][machines], rows["x"][machines]), counts)
        else:
            np.add.at(rows["queued"][:, token], machines, counts)
        self.made[token] += total

    def depths(self, token: int) -> Any:
        """By machine, its queue. For Exposure, what lies on its cell."""
        rows = np.asarray(self.machines.values)
        if _token(token) == Token.EXPOSURE:
            return np.asarray(self.floor[rows["y"], rows["x"]])
        return rows["queued"][:, token].copy()

    def queued(self, token: int) -> int:
        return int((self.floor if _token(token) == Token.EXPOSURE else self.depths(token)).sum())

    def next_hops(self, token: int) -> Any:
        """By machine, where its tokens go next. At a sink, and where stranded, they stay."""
        self._route()
        return np.asarray(self.hops[whole(token, "a wired token", high=WIRED)])

    def stranded(self, token: int) -> Any:
        """By machine, the tokens that have no route to a sink."""
        stays = self.next_hops(token) == np.arange(self.machines.count)
        return self.depths(token) * (stays & (self.machines.values["serves"][:, token] == 0))

    def step(self, ticks: int = 1) -> None:
        """Each tick: sinks serve, tokens move, machines make more, and Exposure spreads."""
        self._route()
        self.require_room(self._most_made * whole(ticks, "the number of ticks"))
        for _ in range(ticks):
            if self._is_making or (self.made != self.consumed).any():
                _work(self)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._routed = False
        rows, (height, width) = self.machines.values, self.floor.shape
        require(len(rows) == self.graph.node_count and self.floor.size > 0, "machines")
        require_within(rows["x"], 0, width, "positions")
        require_within(rows["y"], 0, height, "positions")
        for rates in rows["makes"], rows["serves"], rows["heat"], self.fade:
            require_within(rates, 0, limits.RATE + 1, "rates")
        require(len(self.made) == len(self.consumed) == len(Token), "token counts")
        for counts in rows["queued"], self.floor, self.made, self.consumed:
            require_within(counts, 0, limits.AMOUNT + 1, "token counts")
        require(self.made - self.consumed == [self.queued(each) for each in Token], "token counts")

    def _machines(self, machines: Any) -> Any:
        return known(machines, "machine", self.machines.count)

    def _set(self, field: str, machine: Any, token: int, rate: Any) -> None:
        machines, rates = aligned(self._machines(machine), _rate(rate))
        self.machines.cells[field][machines, _token(token)] = rates
        self._routed = False

    def _route(self) -> None:
        if self._routed:
            return
        rows = np.asarray(self.machines.values)
        sinks = rows["serves"][:, :WIRED]
        distances = np.array([self.graph.distances(np.flatnonzero(each)) for each in sinks.T])
        self.hops = np.empty((WIRED, len(rows)), np.int32)
        self.arriving = np.zeros(max(len(rows), self.floor.size), np.int64)
        _choose_hops(self, distances)
        self._is_making = bool(rows["makes"].any())
        most_heat = int(sinks.sum()) * int(rows["heat"].max(initial=0))
        self._most_made, self._routed = int(rows["makes"].sum()) + most_heat, True


def _rate(rates: Any) -> Any:
    return column(rates, "a rate", high=limits.RATE + 1)


def _token(token: int) -> int:
    return one(token, "token", len(Token))


@kernel
def _choose_hops(grid: WorkGrid, distances: Matrix[np.int64]) -> None:
    """Of the wires that lead nearer to a sink, take the oldest."""
    for machine in range(grid.machines.count):
        links = links_from(grid.graph, machine)
        for token in range(WIRED):
            hop = machine
            for index in range(len(links)):
                if distances[token, links[index].target] < distances[token, hop]:
                    hop = links[index].target
            grid.hops[token, machine] = hop


@kernel(inline=True)
def _expose(grid: WorkGrid, machine: Workstation, count: int) -> None:
    if count:
        grid.floor[machine.y, machine.x] += count
        grid.made[Token.EXPOSURE] += count


@kernel
def _carry(grid: WorkGrid, token: int) -> None:
    machines, arriving, made, consumed = grid.machines.cells, grid.arriving, 0, 0
    for index in range(grid.machines.count):
        machine = machines[index]
        served = min(machine.queued[token], machine.serves[token])
        arriving[grid.hops[token, index]] += machine.queued[token] - served
        _expose(grid, machine, served * machine.heat)
        consumed += served
    for index in range(grid.machines.count):
        machine = machines[index]
        machine.queued[token], arriving[index] = arriving[index] + machine.makes[token], 0
        made += machine.makes[token]
    grid.made[token] += made
    grid.consumed[token] += consumed


@kernel
def _vent_and_absorb(grid: WorkGrid) -> None:
    for index in range(grid.machines.count):
        machine = grid.machines.cells[index]
        _expose(grid, machine, machine.makes[Token.EXPOSURE])
        if machine.serves[Token.EXPOSURE]:
            absorbed = min(grid.floor[machine.y, machine.x], machine.serves[Token.EXPOSURE])
            grid.floor[machine.y, machine.x] -= absorbed
            grid.consumed[Token.EXPOSURE] += absorbed


@kernel(inline=True)
def _inflow(here: int, there: int) -> int:
    share = abs(there - here) // SPREAD
    return share if there > here else -share


@kernel
def _spread_exposure(grid: WorkGrid) -> None:
    floor, arriving, faded = grid.floor, grid.arriving, 0
    height, width = floor.shape
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            here, left, right = floor[y, x], max(x - 1, 0), min(x + 1, width - 1)
            across = _inflow(here, floor[y, left]) + _inflow(here, floor[y, right])
            along = _inflow(here, floor[up, x]) + _inflow(here, floor[down, x])
            arriving[y * width + x] = here + across + along
    for y in range(height):
        for x in range(width):
            lost = min(arriving[y * width + x], grid.fade)
            floor[y, x], arriving[y * width + x] = arriving[y * width + x] - lost, 0
            faded += lost
    grid.consumed[Token.EXPOSURE] += faded


@kernel
def _work(grid: WorkGrid) -> None:
    for token in range(WIRED):
        _carry(grid, token)
    _vent_and_absorb(grid)
    if grid.made[Token.EXPOSURE] > grid.consumed[Token.EXPOSURE]:
        _spread_exposure(grid)
