"""The cheapest plan in a packed task.

begin_search(search, task)
assume(search, bit)                             # each bit that is true at the start
want(search, task, bit, True)                   # each literal of the goal
search_backward(search, task, fuel)             # then search.plan, .cost and .fuel_used
"""

from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import lowest_one, wrap
from tickwork.core.rows import Array
from tickwork.core.vector import append, push
from tickwork.planning.astar import (
    HOPELESS,
    Result,
    Search,
    current,
    enqueue,
    offered,
    restart,
    step_back,
    take_cheapest,
)
from tickwork.planning.regression import Bits
from tickwork.planning.task import Task, bit_in, literal_in, operator_of, words_for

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
    if restart(search):
        enqueue(search, _estimate(search, task))
    while take_cheapest(search, fuel):
        for block in range(words_for(len(task.costs))):
            candidates = _achievers(task, current(search), block)
            while candidates:
                index = 64 * block + lowest_one(candidates)
                candidates &= wrap(candidates - 1)
                if step_back(search, operator_of(task, index), index, task.costs[index]):
                    enqueue(search, _estimate(search, task))
    return search.result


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
def _estimate(search: Search, task: Task) -> int:
    goal = offered(search)
    for word in range(task.width):
        unmet = goal[word].mask & (goal[word].value ^ search.start.cells[word])
        if unmet & goal[word].value & ~task.achievable[2 * word + 1]:
            return HOPELESS
        if unmet & ~goal[word].value & ~task.achievable[2 * word]:
            return HOPELESS
    return 0
