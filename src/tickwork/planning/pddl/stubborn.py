"""Stubborn sets (Valmari, 1989): of actions whose order does not matter, try only one order.

The set starts with the actions that give some unmet part of the goal. For an action in it that
cannot be done yet, it takes in those that give something it lacks. For one that can, it takes in
those that it would spoil. The first action of any plan that is in the set can then be moved to the
front of that plan, so nothing outside the set needs trying. This is for the dual space.
"""

import numpy as np

from tickwork.core.containers.bitset import has_bit, set_bit
from tickwork.core.jit.intrinsics import count_ones, lowest_one, window
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.planning.pddl.spaces import SearchSpace, narrow, widen
from tickwork.planning.pddl.variables import ANY, Transition, Variables

_GIVERS, _SPOILED = 1, 2


class Stubborn(Tables):
    space: SearchSpace
    touches: Array[Transition]
    bounds: Array[np.int64]
    givers: Matrix[np.int64]
    """For each value, the set of actions that give it."""
    users: Matrix[np.int64]
    """For each value, the set of actions that need it or give it."""
    taken: Array[np.int8]
    """For each value, which sets are in already: _GIVERS, and those that it has _SPOILED."""
    members: Array[np.int64]
    visited: Array[np.int64]
    offered: int
    kept: int

    def fill(self, variables: Variables) -> None:
        space, touches = self.space, variables.touches
        self.touches, self.bounds = touches, variables.bounds
        self.givers, self.users = np.zeros((2, *space.allowed.shape), np.int64)
        self.members, self.visited = np.zeros((2, space.allowed.shape[1]), np.int64)
        self.taken = np.zeros(len(space.final), np.int8)
        for sets, column in (self.givers, "give"), (self.users, "give"), (self.users, "need"):
            rows = touches[touches[column] != ANY]
            values, actions = space.fields["first"][rows["variable"]] + rows[column], rows["action"]
            np.bitwise_or.at(sets, (values, actions >> 6), np.int64(1) << (actions & 63))


@kernel
def prune(stubborn: Stubborn, values: Array[np.int32], actions: Array[np.int64]) -> None:
    """Narrow the set of actions that can be done in a state, which is not a final one."""
    members, visited = stubborn.members, stubborn.visited
    for word in range(len(members)):
        members[word] = visited[word] = 0
    for value in range(len(stubborn.taken)):
        stubborn.taken[value] = 0
    _take_givers(stubborn, _unmet_goal(stubborn.space, values))
    word = 0
    while word < len(members):
        if members[word] == visited[word]:
            word += 1
            continue
        action = 64 * word + lowest_one(members[word] & ~visited[word])
        set_bit(visited, action)
        start = stubborn.bounds[action]
        touches = window(stubborn.touches, start, stubborn.bounds[action + 1] - start)
        if has_bit(actions, action):
            grew = _take_spoiled(stubborn, touches)
        else:
            grew = _take_givers(stubborn, _lack(stubborn, touches, values))
        word = 0 if grew else word
    stubborn.offered += _size(actions)
    narrow(actions, members)
    stubborn.kept += _size(actions)


@kernel
def _size(actions: Array[np.int64]) -> int:
    size = 0
    for word in actions:
        size += count_ones(word)
    return size


@kernel
def _unmet_goal(space: SearchSpace, values: Array[np.int32]) -> int:
    variable = 0
    while space.final[space.fields[variable].first + values[variable]]:
        variable += 1
    value = space.fields[variable].first
    while not space.final[value]:
        value += 1
    return value


@kernel(inline=True)
def _lack(stubborn: Stubborn, touches: Array[Transition], values: Array[np.int32]) -> int:
    """A value that an action needs and does not have: for choice, one that adds nothing new."""
    lack = len(stubborn.taken)
    for touch in touches:
        if touch.need != ANY and touch.need != values[touch.variable]:
            value = stubborn.space.fields[touch.variable].first + touch.need
            if stubborn.taken[value] & _GIVERS:
                return value
            lack = min(lack, value)
    return lack


@kernel(inline=True)
def _take_givers(stubborn: Stubborn, value: int) -> bool:
    if stubborn.taken[value] & _GIVERS:
        return False
    stubborn.taken[value] |= _GIVERS
    widen(stubborn.members, stubborn.givers[value])
    return True


@kernel
def _take_spoiled(stubborn: Stubborn, touches: Array[Transition]) -> bool:
    """Giving one value spoils the actions that need or give any other."""
    grew = False
    for touch in touches:
        field = stubborn.space.fields[touch.variable]
        for value in range(field.first, field.first + field.count * (touch.give != ANY)):
            if value != field.first + touch.give and not stubborn.taken[value] & _SPOILED:
                stubborn.taken[value] |= _SPOILED
                widen(stubborn.members, stubborn.users[value])
                grew = True
    return grew
