"""The cheapest plan in a packed task.

begin_search(search, task)
assume(search, bit)                             # each bit that is true at the start
want(search, task, bit, True)                   # each literal of the goal
search_backward(search, task, fuel)             # then search.plan, .cost and .fuel_used
"""

from tickwork.core.containers.vector import append, push
from tickwork.core.jit.intrinsics import lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.planning.search.astar import (
    HOPELESS,
    NO_OPERATOR,
    Result,
    Search,
    current,
    enqueue,
    keep,
    next_goal,
    restart,
    step_back,
    take_cheapest,
)
from tickwork.planning.search.heuristic import estimate, price_literals
from tickwork.planning.search.regression import Bits
from tickwork.planning.search.task import (
    Task,
    bearings_in,
    bit_in,
    literal_in,
    members_in,
    operator_of,
    words_for,
)

__all__ = ["Result", "Search", "assume", "begin_search", "search_backward", "want"]


@kernel
def begin_search(search: Search, task: Task) -> None:
    """Start from a state in which every bit is false, and want nothing."""
    search.width = task.width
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
    price_literals(task, search.start.cells)
    restart(search)
    if not search.contradictory:
        _consider(search, task, NO_OPERATOR, 0)
    while take_cheapest(search, fuel):
        for block in range(words_for(len(task.costs))):
            candidates = _worth_trying(task, current(search), block)
            while candidates:
                index = 64 * block + lowest_one(candidates)
                candidates &= wrap(candidates - 1)
                if step_back(search, operator_of(task, index)):
                    _consider(search, task, index, task.costs[index])
    return search.result


@kernel(inline=True)
def _consider(search: Search, task: Task, operator: int, cost: int) -> None:
    """Most goals need a fact that is false and stays so, so the estimate comes before the node."""
    left = estimate(task, next_goal(search), search.start.cells)
    if left != HOPELESS:
        enqueue(search, keep(search, operator, cost), left)


@kernel(inline=True)
def _worth_trying(task: Task, goal: Array[Bits], block: int) -> int:
    """Those of 64 operators that are relevant: they meet some of the goal, and undo none of it.

    One whose needs fight the goal is left out. A true bit speaks for the rest of its group.
    """
    bearings, achievers, spoilers = bearings_in(task, block), 0, 0
    for word in range(len(goal)):
        value, stated = goal[word].value, goal[word].mask
        chosen = value & task.grouped[word]
        while chosen:
            stated &= value | ~members_in(word, task.groups[64 * word + lowest_one(chosen)])
            chosen &= wrap(chosen - 1)
        while stated:
            bit = lowest_one(stated)
            stated &= wrap(stated - 1)
            bearing = bearings[2 * (64 * word + bit) + (value >> bit & 1)]
            achievers, spoilers = achievers | bearing.achievers, spoilers | bearing.spoilers
    return achievers & ~spoilers
