"""Whole states seen through a pattern of facts. Distances there never overshoot.

Nothing is known of the other facts, so an action is taken to be possible if it may be, and an
effect that may or may not happen leads both ways. Only the states that can be reached are numbered,
so a pattern may have many facts if few are true together. A state is found by a hash of its words.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.containers.bitset import bitset, clear_bit, set_bit
from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import copy_cells, wrap
from tickwork.core.jit.struct_abi import TablesType
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.planning.pddl.adl.states import AdlAction, ConditionalEffect, StateSpace, holds
from tickwork.planning.pddl.projections import (
    CALL_EFFORT,
    MOST_STATES,
    AbstractMove,
    LabelledAction,
    Projection,
)


class FactProjection(Projection):
    """Its states have hashes instead of digits."""

    def __init__(self, work: "FactProjector") -> None:
        members = np.zeros(len(work.transitions), LabelledAction)
        members["action"] = members["label"] = work.transitions["action"]
        super().__init__(members=members, finals=work.finals.values.copy())
        self.take_arcs(work.moves, work.keys.count)
        self.mask, self.salt, self.keys = work.mask, work.salt, work.keys.values.copy()

    @classmethod
    def numba_type(cls) -> TablesType:  # type: ignore[override]
        """Kernels see it as any other."""
        return Projection.numba_type()

    @functools.cached_property
    def _order(self) -> Any:
        return np.argsort(self.keys)

    def ranks(self, values: Any) -> Any:
        keys = np.zeros(len(values), np.int64)
        hash_each(values, self.mask, self.salt, keys)
        return self._order[np.searchsorted(self.keys, keys, sorter=self._order)]


class FactProjector(Tables):
    space: StateSpace
    mask: Array[np.int64]
    salt: int
    """Different for each projection, so that all of their states can share one table."""
    transitions: Array[AdlAction]
    effects: Array[ConditionalEffect]
    """With `transitions`, those that change a fact of the pattern."""
    states: Vector[np.int64]
    keys: Vector[np.int64]
    numbers: HashMap
    finals: Vector[np.int32]
    moves: Vector[AbstractMove]
    scratch: Matrix[np.int64]
    room: int
    """For further arcs. It is negative once the projection has been given up."""
    effort: int

    def __init__(self, space: StateSpace) -> None:
        super().__init__(space=space, scratch=np.zeros((5, len(space.start)), np.int64))
        literals = np.asarray(space.effects["literal"])
        self._changed = np.maximum(literals, ~literals)

    def project(self, pattern: Sequence[int], most_arcs: int) -> FactProjection | None:
        """None if it would be too large."""
        is_seen = np.zeros(64 * len(self.space.start), bool)
        is_seen[list(pattern)] = True
        kept, transitions = is_seen[self._changed], self.space.transitions.copy()
        before = np.concatenate([[0], np.cumsum(kept)])
        for end in "first_effect", "stop_effect":
            transitions[end] = before[transitions[end]]
        self.transitions = transitions[transitions["first_effect"] < transitions["stop_effect"]]
        self.effects, self.mask = self.space.effects[kept], bitset(is_seen)
        self.salt, self.room = self.salt + 1, most_arcs
        self.effort += 3 * CALL_EFFORT + 5 * len(kept) + 50 * len(transitions)
        explore(self)
        return FactProjection(self) if self.room >= 0 else None


@kernel(inline=True)
def hash_of(state: Array[np.int64], mask: Array[np.int64], salt: int) -> int:
    key = blend(0, salt)
    for word in range(len(mask)):
        key = blend(key, state[word] & mask[word])
    return key


@kernel
def hash_each(
    states: Matrix[np.int64], mask: Array[np.int64], salt: int, out: Array[np.int64]
) -> None:
    for at in range(len(out)):
        out[at] = hash_of(states[at], mask, salt)


@kernel
def explore(work: FactProjector) -> None:
    space, width, source = work.space, len(work.mask), 0
    must, may = work.scratch[0], work.scratch[1]
    clear(work.numbers)
    work.states.count = work.keys.count = work.finals.count = work.moves.count = 0
    _number_of(work, space.start)
    # An action that changes nothing somewhere cannot be given a negative price. One loop says so.
    for transition in work.transitions:
        _add_move(work, 0, transition.action, 0)
    while source < work.keys.count and work.room >= 0:
        for word in range(width):
            must[word] = work.states.cells[source * width + word]
            may[word] = must[word] | ~work.mask[word]
        if holds(space, space.goal, may, must):
            append(work.finals, source)
        for each in work.transitions:
            if holds(space, each.literals, may, must) and holds(space, each.rest, may, must):
                _follow(work, source, each)
        work.effort += 12 * len(work.transitions)
        work.room -= len(work.transitions) >> 3
        source += 1


@kernel(inline=True)
def _follow(work: FactProjector, source: int, transition: AdlAction) -> None:
    """Add a move to each state from the `least` that the effects may leave to the `most`."""
    space, width = work.space, len(work.mask)
    must, may = work.scratch[0], work.scratch[1]
    least, most, after = work.scratch[2], work.scratch[3], work.scratch[4]
    for word in range(width):
        least[word] = most[word] = must[word]
    for at in range(transition.first_effect, transition.stop_effect):
        effect = work.effects[at]
        if holds(space, effect.test, may, must):
            is_sure = holds(space, effect.test, must, may)
            if effect.literal < 0:
                clear_bit(least, ~effect.literal)
                if is_sure:
                    clear_bit(most, ~effect.literal)
            else:
                set_bit(most, effect.literal)
                if is_sure:
                    set_bit(least, effect.literal)
    work.effort += 10 * (transition.stop_effect - transition.first_effect)
    copy_cells(after, 0, least, 0, width)
    while work.room >= 0:
        target = _number_of(work, after)
        work.effort += 100
        work.room -= 1
        if target != source:
            _add_move(work, source, transition.action, target)
        if not _count_on(after, least, most):
            return


@kernel(inline=True)
def _count_on(state: Array[np.int64], least: Array[np.int64], most: Array[np.int64]) -> bool:
    """Add one to the number that the undecided bits spell. False when that runs over."""
    for word in range(len(state)):
        undecided = most[word] & ~least[word]
        counted = wrap((state[word] | ~undecided) + 1) & undecided
        state[word] = least[word] | counted
        if counted:
            return True
    return False


@kernel(inline=True)
def _add_move(work: FactProjector, source: int, label: int, target: int) -> None:
    move = push(work.moves)
    move.source, move.label, move.target = source, label, target


@kernel
def _number_of(work: FactProjector, state: Array[np.int64]) -> int:
    """Two states with one hash end the projection, so those of any that is finished all differ."""
    key, width = hash_of(state, work.mask, work.salt), len(state)
    number = lookup(work.numbers, key)
    if number == MISSING:
        number = work.keys.count
        store(work.numbers, key, number)
        append(work.keys, key)
        for word in range(width):
            append(work.states, state[word] & work.mask[word])
    for word in range(width):
        is_other = work.states.cells[number * width + word] != state[word] & work.mask[word]
        if is_other or number == MOST_STATES:
            work.room = -1
    return number
