"""A* backward from the goal, until it reaches a goal that the start already satisfies.

begin_search(search, task)
assume(search, bit)                             # each bit that is true at the start
want(search, task, bit, True)                   # each literal of the goal
search_backward(search, task, fuel)             # then search.plan, .cost and .fuel_used
"""

import numpy as np

from tickwork.core.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.heap import Ranked, heap_pop, heap_push
from tickwork.core.kernel import Code, kernel
from tickwork.core.machine_ops import lowest_one, window, wrap
from tickwork.core.random import blend
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.core.vector import Vector, append, push, reserve
from tickwork.planning.regression import Bits, reached, regress
from tickwork.planning.task import Task, bit_in, literal_in, operator_of, words_for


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
    """A workspace for one thread. None of it outlives a search but the plan."""

    start: Vector[np.int64]
    goals: Vector[Bits]
    """The goal of each node. The first is the one that was asked for."""
    contradictory: int
    nodes: Vector[Node]
    seen: HashMap
    frontier: Vector[Ranked]
    plan: Vector[np.int32]
    """Operators, in the order that they are done."""
    cost: int
    fuel_used: int
    """One for each goal that was expanded."""


@kernel
def begin_search(search: Search, task: Task) -> None:
    """Start from a state in which every bit is false, and want nothing."""
    search.start.count = search.goals.count = search.contradictory = 0
    for _ in range(task.width):
        append(search.start, 0)
        goal = push(search.goals)
        goal.mask = goal.value = 0


@kernel(inline=True)
def assume(search: Search, bit: int) -> None:
    search.start.cells[bit >> 6] |= bit_in(bit >> 6, bit)


@kernel
def want(search: Search, task: Task, bit: int, value: bool) -> None:
    for word in range(task.width):
        goal = search.goals.cells[word]
        mask, bits = literal_in(word, task.groups[bit], bit, value)
        search.contradictory |= (goal.value ^ bits) & goal.mask & mask
        goal.mask |= mask
        goal.value |= bits


@kernel
def search_backward(search: Search, task: Task, fuel: int) -> int:
    """Find a cheapest plan. The same question always uses the same fuel."""
    search.nodes.count = search.frontier.count = search.plan.count = 0
    search.goals.count = search.fuel_used = search.cost = 0
    clear(search.seen)
    if not search.contradictory:
        _offer(search, task, 0, -1, -1)
    while search.frontier.count:
        rank, node = heap_pop(search.frontier)
        if rank > search.nodes.cells[node].cost:
            continue
        if reached(_goal_of(search, task, node), search.start.cells):
            _read_plan(search, node)
            return Result.PLAN
        if search.fuel_used >= fuel:
            return Result.OUT_OF_FUEL
        search.fuel_used += 1
        _expand(search, task, node)
    return Result.EXHAUSTED


@kernel(inline=True)
def _goal_of(search: Search, task: Task, node: int) -> Array[Bits]:
    return window(search.goals.cells, node * task.width, task.width)


@kernel
def _expand(search: Search, task: Task, node: int) -> None:
    for block in range(words_for(len(task.costs))):
        candidates = _achievers(task, _goal_of(search, task, node), block)
        while candidates:
            index = 64 * block + lowest_one(candidates)
            candidates &= wrap(candidates - 1)
            reserve(search.goals, task.width)
            before = _goal_of(search, task, search.nodes.count)
            if regress(_goal_of(search, task, node), operator_of(task, index), before):
                _offer(search, task, search.nodes.cells[node].cost + task.costs[index], node, index)


@kernel(inline=True)
def _achievers(task: Task, goal: Array[Bits], block: int) -> int:
    """Those of 64 operators that bring about some literal of the goal."""
    span, found = words_for(len(task.costs)), 0
    for word in range(len(goal)):
        wanted = goal[word].mask
        while wanted:
            bit = lowest_one(wanted)
            wanted &= wrap(wanted - 1)
            literal = 2 * (64 * word + bit) + (goal[word].value >> bit & 1)
            found |= task.achievers[literal * span + block]
    return found


@kernel
def _offer(search: Search, task: Task, cost: int, parent: int, operator: int) -> None:
    """Queue the goal that lies just past the last node's, unless it is hopeless or no cheaper."""
    goal, key = _goal_of(search, task, search.nodes.count), 0
    for word in range(task.width):
        unmet = goal[word].mask & (goal[word].value ^ search.start.cells[word])
        if unmet & goal[word].value & ~task.achievable[2 * word + 1]:
            return
        if unmet & ~goal[word].value & ~task.achievable[2 * word]:
            return
        key = blend(blend(key, goal[word].mask), goal[word].value)
    node = lookup(search.seen, key)
    while node != MISSING and not _same(goal, _goal_of(search, task, node)):
        key = wrap(key + 1)
        node = lookup(search.seen, key)
    if node == MISSING:
        node = search.nodes.count
        store(search.seen, key, node)
        push(search.nodes)
        search.goals.count += task.width
    elif search.nodes.cells[node].cost <= cost:
        return
    row = search.nodes.cells[node]
    row.cost, row.parent, row.operator = cost, parent, operator
    heap_push(search.frontier, cost, node)


@kernel(inline=True)
def _same(one: Array[Bits], other: Array[Bits]) -> bool:
    differing = 0
    for word in range(len(one)):
        differing |= (one[word].mask ^ other[word].mask) | (one[word].value ^ other[word].value)
    return differing == 0


@kernel
def _read_plan(search: Search, node: int) -> None:
    search.cost = search.nodes.cells[node].cost
    while node > 0:
        append(search.plan, search.nodes.cells[node].operator)
        node = search.nodes.cells[node].parent
