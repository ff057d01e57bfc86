"""A* backward from a goal, until it reaches one that the start already satisfies.

A caller brings the operators worth trying and an estimate that never overshoots:

    restart(search)
    enqueue(search, keep(search, NO_OPERATOR, 0), estimate(first goal))
    while take_cheapest(search, fuel):
        for index in candidates(current(search)):
            if step_back(search, operators[index]):
                enqueue(search, keep(search, index, costs[index]), estimate(that goal))
"""

import numpy as np

from tickwork.core.containers.heap import Ranked, heap_pop, heap_push
from tickwork.core.containers.vector import Vector, append, push, reserve
from tickwork.core.jit.intrinsics import shift_right, window, wrap
from tickwork.core.kernel import Code, kernel
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.planning.search.regression import Bits, Operator, reached, regress

HOPELESS = -1
"""The estimate of a goal that no plan reaches."""
NO_NODE = NO_OPERATOR = -1
_LOW = 2**32 - 1
_FEWEST_SLOTS = 64


class Result(Code):
    PLAN = 0
    EXHAUSTED = 1
    """The space closed, so there is no plan."""
    OUT_OF_FUEL = 2
    NO_FRAME = 3
    """There was no task to search. The search itself never says this."""


class SearchNode(Row):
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
    nodes: Vector[SearchNode]
    slots: Vector[np.int64]
    """The nodes by their goals: 32 bits of hash, then the node plus one. Zero is vacant."""
    frontier: Vector[Ranked]
    expanding: int
    spent: int
    """The cost of the node that is being expanded."""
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
def next_goal(search: Search) -> Array[Bits]:
    """It lies just past the goal of the last node, so keeping it moves nothing."""
    return goal_of(search, search.nodes.count)


@kernel(inline=True)
def restart(search: Search) -> None:
    """Forget all but the first goal, which becomes the `next_goal`."""
    search.nodes.count = search.frontier.count = search.plan.count = 0
    search.goals.count = search.slots.count = search.fuel_used = search.cost = 0
    search.expanding, search.spent = NO_NODE, 0
    _vacate(search, _FEWEST_SLOTS)


@kernel(inline=True)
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
            search.expanding, search.spent = node, search.nodes.cells[node].cost
            search.fuel_used += 1
            return True
    return False


@kernel(inline=True)
def step_back(search: Search, operator: Array[Operator]) -> bool:
    """Regress the current goal into the `next_goal`. False if that is BOTTOM."""
    reserve(search.goals, search.width)
    return regress(current(search), operator, next_goal(search))


@kernel(inline=True)
def enqueue(search: Search, node: int, estimate: int) -> None:
    """Ties go to the lesser estimate, and then to the later node."""
    if node != NO_NODE and estimate != HOPELESS:
        rank = search.nodes.cells[node].cost + estimate
        heap_push(search.frontier, rank, estimate << 32 | _LOW - node)


@kernel(inline=True)
def node_in(entry: Ranked) -> int:
    return _LOW - (entry.item & _LOW)


@kernel(inline=True)
def keep(search: Search, operator: int, cost: int) -> int:
    """The node of the `next_goal`, or NO_NODE if it was already reached as cheaply."""
    goal = next_goal(search)
    cost += search.spent
    key = _hash(goal)
    slot = _slot_for(search, key, goal)
    node = (search.slots.cells[slot] & _LOW) - 1
    if node < 0:
        node = search.nodes.count
        push(search.nodes)
        search.goals.count += search.width
        search.slots.cells[slot] = wrap(key << 32) | node + 1
        if 2 * node > search.slots.count:
            _rehash(search)
    elif search.nodes.cells[node].cost <= cost:
        return NO_NODE
    row = search.nodes.cells[node]
    row.cost, row.parent, row.operator = cost, search.expanding, operator
    return node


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


@kernel(inline=True)
def _vacate(search: Search, size: int) -> None:
    reserve(search.slots, size - search.slots.count)
    search.slots.count = size
    slots = search.slots.cells
    for slot in range(size):
        slots[slot] = 0


@kernel
def _rehash(search: Search) -> None:
    _vacate(search, 2 * search.slots.count)
    slots = search.slots.cells
    for node in range(search.nodes.count):
        key = _hash(goal_of(search, node))
        slots[_slot_for(search, key, goal_of(search, node))] = wrap(key << 32) | node + 1


@kernel
def _read_plan(search: Search, node: int) -> None:
    search.result, search.cost = Result.PLAN, search.nodes.cells[node].cost
    while node > 0:
        append(search.plan, search.nodes.cells[node].operator)
        node = search.nodes.cells[node].parent
