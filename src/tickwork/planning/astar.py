"""A* backward from a goal, until it reaches one that the start already satisfies.

A caller brings the operators worth trying and an estimate that never overshoots:

    if restart(search):
        enqueue(search, estimate(offered(search)))
    while take_cheapest(search, fuel):
        for index in candidates(current(search)):
            if step_back(search, operators[index], index, costs[index]):
                enqueue(search, estimate(offered(search)))
"""

import numpy as np

from tickwork.core.heap import Ranked, heap_pop, heap_push
from tickwork.core.kernel import Code, kernel
from tickwork.core.machine_ops import shift_right, window, wrap
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.core.vector import Vector, append, push, reserve
from tickwork.planning.regression import Bits, Operator, reached, regress

HOPELESS = -1
"""The estimate of a goal that no plan reaches."""
_LOW = 2**32 - 1
_FEWEST_SLOTS = 64


class Result(Code):
    PLAN = 0
    EXHAUSTED = 1
    """The space closed, so there is no plan."""
    OUT_OF_FUEL = 2
    NO_FRAME = 3
    """There was no task to search. The search itself never says this."""


class Node(Row):
    cost: I8
    parent: I4
    operator: I4


class Search(Tables):
    """A workspace for one thread. After OUT_OF_FUEL it can go on from where it stopped."""

    width: int
    start: Vector[np.int64]
    goals: Vector[Bits]
    """The goal of each node. The first is the one that was asked for."""
    contradictory: int
    nodes: Vector[Node]
    slots: Vector[np.int64]
    """The nodes by their goals: 32 bits of hash, then the node plus one. Zero is vacant."""
    frontier: Vector[Ranked]
    expanding: int
    newest: int
    result: int
    plan: Vector[np.int32]
    """Operators, in the order that they are done."""
    cost: int
    fuel_used: int
    """One for each goal that was expanded."""


@kernel(inline=True)
def goal_of(search: Search, node: int) -> Array[Bits]:
    return window(search.goals.cells, node * search.width, search.width)


@kernel(inline=True)
def current(search: Search) -> Array[Bits]:
    return goal_of(search, search.expanding)


@kernel(inline=True)
def offered(search: Search) -> Array[Bits]:
    return goal_of(search, search.newest)


@kernel
def restart(search: Search) -> bool:
    """Forget all but the first goal, and offer that unless it contradicts itself."""
    search.nodes.count = search.frontier.count = search.plan.count = 0
    search.goals.count = search.slots.count = search.fuel_used = search.cost = 0
    search.expanding = -1
    _rehash(search, _FEWEST_SLOTS)
    return not search.contradictory and _offer(search, 0, -1)


@kernel
def take_cheapest(search: Search, fuel: int) -> bool:
    """Make the most promising goal current. False when the search stops, for its `result`."""
    search.result = Result.EXHAUSTED
    while search.frontier.count:
        best = search.frontier.cells[0]
        node = node_in(best)
        if best.rank - (best.item >> 32) > search.nodes.cells[node].cost:
            heap_pop(search.frontier)
        elif reached(goal_of(search, node), search.start.cells):
            _read_plan(search, node)
            return False
        elif search.fuel_used >= fuel:
            search.result = Result.OUT_OF_FUEL
            return False
        else:
            heap_pop(search.frontier)
            search.expanding = node
            search.fuel_used += 1
            return True
    return False


@kernel(inline=True)
def step_back(search: Search, operator: Array[Operator], index: int, cost: int) -> bool:
    """Regress the current goal, and offer the outcome if it is new or now cheaper."""
    reserve(search.goals, search.width)
    if not regress(current(search), operator, goal_of(search, search.nodes.count)):
        return False
    return _offer(search, search.nodes.cells[search.expanding].cost + cost, index)


@kernel(inline=True)
def enqueue(search: Search, estimate: int) -> None:
    """Queue the offered goal. Ties go to the lesser estimate, and then to the later node."""
    if estimate != HOPELESS:
        rank = search.nodes.cells[search.newest].cost + estimate
        heap_push(search.frontier, rank, estimate << 32 | _LOW - search.newest)


@kernel(inline=True)
def node_in(entry: Ranked) -> int:
    return _LOW - (entry.item & _LOW)


@kernel
def _offer(search: Search, cost: int, operator: int) -> bool:
    """The goal on offer lies just past that of the last node."""
    goal = goal_of(search, search.nodes.count)
    key = _hash(goal)
    slot = _slot_for(search, key, goal)
    node = (search.slots.cells[slot] & _LOW) - 1
    if node < 0:
        node = search.nodes.count
        push(search.nodes)
        search.goals.count += search.width
        search.slots.cells[slot] = wrap(key << 32) | node + 1
        if 2 * node > search.slots.count:
            _rehash(search, 2 * search.slots.count)
    elif search.nodes.cells[node].cost <= cost:
        return False
    row = search.nodes.cells[node]
    row.cost, row.parent, row.operator = cost, search.expanding, operator
    search.newest = node
    return True


@kernel(inline=True)
def _hash(goal: Array[Bits]) -> int:
    mixed = 0
    for word in range(len(goal)):
        mixed = wrap((mixed ^ goal[word].mask) * GOLDEN)
        mixed = wrap(((mixed ^ shift_right(mixed, 32)) + goal[word].value) * GOLDEN)
        mixed ^= shift_right(mixed, 32)
    return shift_right(wrap(mixed * GOLDEN), 32)


@kernel(inline=True)
def _slot_for(search: Search, key: int, goal: Array[Bits]) -> int:
    """The slot that holds this goal's node, or else the vacant one where it belongs."""
    slots, last = search.slots.cells, search.slots.count - 1
    slot = key & last
    while slots[slot] and not (
        shift_right(slots[slot], 32) == key
        and _same(goal, goal_of(search, (slots[slot] & _LOW) - 1))
    ):
        slot = (slot + 1) & last
    return slot


@kernel(inline=True)
def _same(one: Array[Bits], other: Array[Bits]) -> bool:
    for word in range(len(one)):
        if one[word].mask != other[word].mask or one[word].value != other[word].value:
            return False
    return True


@kernel
def _rehash(search: Search, size: int) -> None:
    reserve(search.slots, size - search.slots.count)
    search.slots.count = size
    slots = search.slots.cells
    for slot in range(size):
        slots[slot] = 0
    for node in range(search.nodes.count):
        key = _hash(goal_of(search, node))
        slots[_slot_for(search, key, goal_of(search, node))] = wrap(key << 32) | node + 1


@kernel
def _read_plan(search: Search, node: int) -> None:
    search.result, search.cost = Result.PLAN, search.nodes.cells[node].cost
    while node > 0:
        append(search.plan, search.nodes.cells[node].operator)
        node = search.nodes.cells[node].parent
