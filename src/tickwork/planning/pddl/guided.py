"""The regression search of a space, guided by the best of several cost partitions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.attempt import SearchAttempt
from tickwork.planning.pddl.estimates import Estimates, add_up, is_current, requeue
from tickwork.planning.pddl.partitions import Partition
from tickwork.planning.pddl.patterns import Scout
from tickwork.planning.pddl.projections import Digit
from tickwork.planning.pddl.refinement import Refiner
from tickwork.planning.pddl.spaces import SearchSpace, decode, worth_trying
from tickwork.planning.pddl.stubborn import Stubborn, prune
from tickwork.planning.pddl.variables import Variables
from tickwork.planning.search.astar import (
    NO_NODE,
    NO_OPERATOR,
    Search,
    current,
    enqueue,
    goal_of,
    keep,
    node_in,
    restart,
    step_back,
    take_cheapest,
)
from tickwork.planning.search.regression import Bits

_PRUNING_TRIAL = 1000
"""Actions offered, after which stubborn sets must have pruned a fifth to stay in use."""


class Lookup(Row):
    end: I4
    """Where its digits end."""
    offset: I4


class Guide(Tables):
    space: SearchSpace
    digits: Array[Digit]
    lookups: Array[Lookup]
    estimates: Estimates
    values: Array[np.int32]
    actions: Array[np.int64]
    stubborn: Stubborn
    pruning: int
    effort: int
    """What the present call has done, in rough nanoseconds."""


class SpaceSearch(SearchAttempt):
    def __init__(
        self, variables: Variables, pose: Callable[..., tuple[SearchSpace, Search]]
    ) -> None:
        space, search = pose(variables)
        super().__init__(search)
        self._variables, self._space = variables, space
        self._guide = Guide(
            space=space,
            values=np.zeros(len(space.fields), np.int32),
            actions=np.zeros(space.allowed.shape[1], np.int64),
            stubborn=Stubborn(space=space),
        )
        if not space.backward:
            self._guide.stubborn.fill(variables)
            self._guide.pruning = True

    @property
    def plan(self) -> list[int]:
        steps = self._variables.sources[self.search.plan.values].tolist()
        return steps if self._space.backward else steps[::-1]

    def _advance(self, fuel: int, effort: int) -> int:
        guide, stubborn = self._guide, self._guide.stubborn
        made = advance(guide, self.search, fuel, effort)
        if stubborn.offered > _PRUNING_TRIAL and 5 * stubborn.kept > 4 * stubborn.offered:
            guide.pruning = False
        return made

    def _reconsider(self, start: int, end: int) -> int:
        return reconsider(self._guide, self.search, start, end)

    def _new_refiner(self) -> Refiner:
        return Refiner(self._space.costs, functools.partial(Scout, self._space, self._variables))

    def _samples(self, places: Any) -> Any:
        samples = np.zeros((1 + len(places), len(self._space.fields)), np.int32)
        samples[0] = self._space.root
        read_samples(self._space, self.search, places, samples[1:])
        return samples

    def _adopt(self, partitions: list[Partition]) -> None:
        guide, lookups, end = self._guide, [], 0
        offsets = guide.estimates.adopt(partitions)
        for projection, offset in offsets.items():
            end += len(projection.digits)
            lookups.append((end, offset))
        digits = bytearray().join(each.digits.tobytes() for each in offsets)
        guide.digits, guide.lookups = np.frombuffer(digits, Digit), np.array(lookups, Lookup)


@kernel
def _estimate(guide: Guide, goal: Array[Bits]) -> int:
    decode(guide.space, goal, guide.values)
    guide.effort += 50 + len(guide.values) + len(guide.digits) + 4 * len(guide.lookups)
    start = 0
    for at, lookup in enumerate(guide.lookups):
        row = lookup.offset
        for digit in window(guide.digits, start, lookup.end - start):
            row += guide.values[digit.variable] * digit.stride
        guide.estimates.rows[at], start = row, lookup.end
    return add_up(guide.estimates)


@kernel
def advance(guide: Guide, search: Search, fuel: int, effort: int) -> int:
    """Search on, until there is a result or it has made so much effort. Returns what it made."""
    space, actions, guide.effort = guide.space, guide.actions, 0
    if search.nodes.count == 0:
        restart(search)
        _consider(guide, search, NO_OPERATOR, 0)
    while take_cheapest(search, fuel if guide.effort < effort else 0):
        decode(space, current(search), guide.values)
        worth_trying(space, guide.values, actions)
        if guide.pruning:
            prune(guide.stubborn, guide.values, actions)
            guide.effort += 10 * len(space.costs)
        guide.effort += 200 + len(guide.values) * (6 + len(actions) // 2)
        for word in range(len(actions)):
            while actions[word]:
                index = 64 * word + lowest_one(actions[word])
                actions[word] &= wrap(actions[word] - 1)
                guide.effort += 35 + 4 * search.width
                if step_back(search, space.operators[index]):
                    _consider(guide, search, index, space.costs[index])
    return guide.effort


@kernel(inline=True)
def _consider(guide: Guide, search: Search, action: int, cost: int) -> None:
    node = keep(search, action, cost)
    if node != NO_NODE:
        enqueue(search, node, _estimate(guide, goal_of(search, node)))


@kernel
def reconsider(guide: Guide, search: Search, start: int, end: int) -> int:
    guide.effort = 0
    for index in range(start, end):
        entry = search.frontier.cells[index]
        if is_current(search, entry):
            requeue(search, entry, _estimate(guide, goal_of(search, node_in(entry))))
    return guide.effort


@kernel
def read_samples(
    space: SearchSpace, search: Search, entries: Array[np.int64], out: Matrix[np.int32]
) -> None:
    """The values of the goals at these places in the frontier."""
    for index in range(len(entries)):
        decode(space, goal_of(search, node_in(search.frontier.cells[entries[index]])), out[index])
