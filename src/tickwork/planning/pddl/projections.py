"""A space seen through a pattern of a few variables. Distances there never overshoot.

A state of a projection is ranked by its values, as the digits of a number. Actions that look alike
through the pattern share one label, and so one arc.
"""

import functools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.bitset import set_bit
from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import copy_cells, lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.spaces import SearchSpace, narrow
from tickwork.planning.pddl.variables import ANY

MOST_STATES = 2**18
CALL_EFFORT = 20_000
"""Of the Python around a kernel."""

Index = Annotated[int, np.uint32]
"""Unsigned, which spares the hottest loops Python's check for a negative index."""


class Digit(Row):
    variable: Index
    stride: I4


class LabelledAction(Row):
    action: I4
    label: I4


class Arc(Row):
    source: Index
    label: Index


class AbstractMove(Row):
    source: I4
    label: I4
    target: I4


class Projection(Tables):
    """Only what can be reached from the root. A label is the first action that bears it."""

    digits: Array[Digit]
    members: Array[LabelledAction]
    """Each action that may change a variable of the pattern."""
    bounds: Array[np.int32]
    """Where the arcs into each state begin."""
    arcs: Array[Arc]
    finals: Array[np.int32]

    @property
    def states(self) -> int:
        return len(self.bounds) - 1

    @functools.cached_property
    def effort(self) -> int:
        """Of measuring its distances once, in rough nanoseconds."""
        return 4_000 + 25 * self.states + 5 * (len(self.arcs) + len(self.members))

    def take_arcs(self, moves: Vector[AbstractMove], states: int) -> None:
        self.bounds, self.arcs = np.zeros(states + 1, np.int32), np.empty(moves.count, Arc.dtype)
        sort_by_target(moves, self)

    def ranks(self, values: Any) -> Any:
        """The state of a row of values, or of each of several rows."""
        return values[..., self.digits["variable"]] @ self.digits["stride"].astype(np.int64)


class Projector(Tables):
    space: SearchSpace
    digits: Array[Digit]
    names: HashMap
    members: Vector[LabelledAction]
    labels: Array[np.int64]
    actions: Array[np.int64]
    queue: Vector[np.int32]
    finals: Vector[np.int32]
    moves: Vector[AbstractMove]
    values: Array[np.int32]

    def __init__(self, space: SearchSpace) -> None:
        labels, actions = np.zeros((2, space.allowed.shape[1]), np.int64)
        values = np.zeros(len(space.fields), np.int32)
        super().__init__(space=space, labels=labels, actions=actions, values=values)
        self.names.grow(len(space.costs), 0)
        for vector in self.members, self.queue, self.finals, self.moves:
            vector.grow(2**10, 0)
        self.sizes: list[int] = space.fields["count"].tolist()

    def project(self, pattern: Sequence[int], most_arcs: int) -> Projection | None:
        """None if it would have too many arcs."""
        rows, states = [], 1
        for variable in pattern:
            rows.append((variable, states))
            states *= self.sizes[variable]
        self.digits = np.array(rows, Digit.dtype)
        if not explore(self, np.zeros(states, np.bool_), most_arcs):
            return None
        members, finals = self.members.values.copy(), self.finals.values.copy()
        projection = Projection(digits=self.digits, members=members, finals=finals)
        projection.take_arcs(self.moves, states)
        return projection


@kernel
def explore(work: Projector, seen: Array[np.bool_], most: int) -> bool:
    digits = work.digits
    _label_actions(work, digits)
    work.queue.count = work.finals.count = work.moves.count = root = visited = 0
    for digit in digits:
        root += work.space.root[digit.variable] * digit.stride
    append(work.queue, root)
    seen[root] = True
    while visited < work.queue.count and work.moves.count <= most:
        _leave(work, digits, seen, work.queue.cells[visited])
        visited += 1
    return work.moves.count <= most


@kernel
def _label_actions(work: Projector, digits: Array[Digit]) -> None:
    """Name each action's manners, digit by digit. The last name is the label."""
    space = work.space
    clear(work.names)
    work.members.count = 0
    for word in range(len(work.labels)):
        work.labels[word] = 0
    for action in range(len(space.costs)):
        if not _changes(space, digits, action):
            continue
        label = 0
        for at in range(len(digits)):
            key = (label * len(digits) + at) << 24 | space.manners[digits[at].variable, action]
            label = lookup(work.names, key)
            if label == MISSING:
                label = action
                store(work.names, key, label)
        member = push(work.members)
        member.action, member.label = action, label
        set_bit(work.labels, label)


@kernel(inline=True)
def _changes(space: SearchSpace, digits: Array[Digit], action: int) -> bool:
    changes = False
    for digit in digits:
        changes |= space.results[digit.variable, action] != ANY
    return changes


@kernel
def _leave(work: Projector, digits: Array[Digit], seen: Array[np.bool_], source: int) -> None:
    space, actions, final, rest = work.space, work.actions, True, source
    copy_cells(actions, 0, work.labels, 0, len(actions))
    for at in range(len(digits)):
        field = space.fields[digits[at].variable]
        rest, work.values[at] = divmod(rest, field.count)
        final &= space.final[field.first + work.values[at]]
        narrow(actions, space.allowed[field.first + work.values[at]])
    if final:
        append(work.finals, source)
    for word in range(len(actions)):
        while actions[word]:
            label, target = 64 * word + lowest_one(actions[word]), source
            actions[word] &= wrap(actions[word] - 1)
            for at in range(len(digits)):
                result = space.results[digits[at].variable, label]
                target += 0 if result == ANY else (result - work.values[at]) * digits[at].stride
            move = push(work.moves)
            move.source, move.label, move.target = source, label, target
            if not seen[target]:
                seen[target] = True
                append(work.queue, target)


@kernel
def sort_by_target(moves: Vector[AbstractMove], projection: Projection) -> None:
    bounds, arcs = projection.bounds, projection.arcs
    for index in range(moves.count):
        bounds[moves.cells[index].target] += 1
    for state in range(1, len(bounds)):
        bounds[state] += bounds[state - 1]
    for index in range(moves.count):
        move = moves.cells[index]
        bounds[move.target] -= 1
        arc = arcs[bounds[move.target]]
        arc.source, arc.label = move.source, move.label
