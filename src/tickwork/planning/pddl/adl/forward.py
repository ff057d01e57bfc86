"""A* through whole states, which takes any condition and effect as it is.

It runs on the A* of regression. There a state is a goal that fixes every bit, and a successor that
meets the problem's goal is stored as the empty goal, which ends the search when its turn comes.
"""

import functools
from typing import Any, cast

import numpy as np

from tickwork.core.containers.bitset import clear_bit, set_bit
from tickwork.core.containers.hashmap import HashMap, lookup
from tickwork.core.containers.vector import reserve
from tickwork.core.jit.intrinsics import lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.planning.pddl.adl.grounding import GroundProblem
from tickwork.planning.pddl.adl.patterns import FactScout
from tickwork.planning.pddl.adl.projections import FactProjection, hash_of
from tickwork.planning.pddl.adl.states import HOLDS, AdlAction, StateSpace, holds
from tickwork.planning.pddl.attempt import SearchAttempt
from tickwork.planning.pddl.estimates import Estimates, add_up, is_current, requeue
from tickwork.planning.pddl.partitions import Partition
from tickwork.planning.pddl.refinement import Refiner
from tickwork.planning.search.astar import (
    HOPELESS,
    NO_NODE,
    NO_OPERATOR,
    Search,
    current,
    enqueue,
    goal_of,
    keep,
    next_goal,
    node_in,
    restart,
    take_cheapest,
)
from tickwork.planning.search.regression import Bits


class StateGuide(Tables):
    space: StateSpace
    least_cost: int
    tested: Array[np.int64]
    """By test: the last expansion that began a chain there, negated if that failed."""
    before: Array[np.int64]
    after: Array[np.int64]
    estimates: Estimates
    masks: Matrix[np.int64]
    salts: Array[np.int64]
    rows: HashMap
    """By the hash of a projection's state, its row of distances."""
    effort: int


class ForwardSearch(SearchAttempt):
    def __init__(self, problem: GroundProblem) -> None:
        self._problem, space = problem, StateSpace(problem)
        super().__init__(Search(width=len(space.start)))
        self.search.start.extend(np.zeros_like(space.start))
        self._guide = StateGuide(
            space=space,
            least_cost=min((action.cost for action in problem.actions), default=0),
            tested=np.zeros(len(space.tests), np.int64),
            before=np.zeros_like(space.start),
            after=space.start.copy(),
        )

    @property
    def plan(self) -> list[int]:
        return self.search.plan.values.tolist()[::-1]

    def _advance(self, fuel: int, effort: int) -> int:
        return advance(self._guide, self.search, fuel, effort)

    def _reconsider(self, start: int, end: int) -> int:
        return reconsider(self._guide, self.search, start, end)

    def _new_refiner(self) -> Refiner:
        costs = np.array([action.cost for action in self._problem.actions], np.int64)
        return Refiner(costs, functools.partial(FactScout, self._problem, self._guide.space))

    def _samples(self, places: Any) -> Any:
        samples = np.tile(self._guide.space.start, (1 + len(places), 1))
        read_samples(self.search, places, samples[1:])
        return samples

    def _adopt(self, partitions: list[Partition]) -> None:
        guide, estimates, rows = self._guide, Estimates(), HashMap()
        projections = cast("list[FactProjection]", list(estimates.adopt(partitions)))
        keys = np.concatenate([np.zeros(0, np.int64), *(each.keys for each in projections)])
        rows.fill(keys, np.arange(len(keys)))
        # Were two hashes ever alike, a state would get another's distances. The old ones then stay.
        if projections and rows.count == len(keys):
            guide.estimates, guide.rows = estimates, rows
            guide.masks = np.array([each.mask for each in projections])
            guide.salts = np.array([each.salt for each in projections])


@kernel
def advance(guide: StateGuide, search: Search, fuel: int, effort: int) -> int:
    """Search on, until there is a result or it has made so much effort. Returns what it made."""
    space, guide.effort = guide.space, 0
    if search.nodes.count == 0:
        restart(search)
        _offer(guide, search, NO_OPERATOR, 0)
    while take_cheapest(search, fuel if guide.effort < effort else 0):
        _read_state(current(search), guide.before)
        guide.effort += 200
        for word in range(search.width):
            facts = guide.before[word]
            while facts:
                fact = 64 * word + lowest_one(facts)
                facts &= wrap(facts - 1)
                for at in range(space.triggered[fact], space.triggered[fact + 1]):
                    _try(guide, search, space.transitions[at])
    return guide.effort


@kernel(inline=True)
def _read_state(goal: Array[Bits], state: Array[np.int64]) -> None:
    for word in range(len(state)):
        state[word] = goal[word].value


@kernel(inline=True)
def _try(guide: StateGuide, search: Search, transition: AdlAction) -> None:
    space, before, rest = guide.space, guide.before, transition.rest
    guide.effort += 5
    if not holds(space, transition.literals, before, before):
        return
    if rest != HOLDS:
        if abs(guide.tested[rest]) != search.fuel_used:
            is_met = holds(space, rest, before, before)
            guide.tested[rest] = search.fuel_used if is_met else -search.fuel_used
        if guide.tested[rest] < 0:
            return
    for word in range(search.width):
        guide.after[word] = before[word]
    for at in range(transition.first_effect, transition.stop_effect):
        effect = space.effects[at]
        if holds(space, effect.test, before, before):
            if effect.literal < 0:
                clear_bit(guide.after, ~effect.literal)
            else:
                set_bit(guide.after, effect.literal)
    guide.effort += 50 + 3 * (transition.stop_effect - transition.first_effect)
    _offer(guide, search, transition.action, transition.cost)


@kernel(inline=True)
def _offer(guide: StateGuide, search: Search, action: int, cost: int) -> None:
    is_done = holds(guide.space, guide.space.goal, guide.after, guide.after)
    reserve(search.goals, search.width)
    state, mask = next_goal(search), 0 if is_done else -1
    for word in range(search.width):
        state[word].mask, state[word].value = mask, guide.after[word] & mask
    node = keep(search, action, cost)
    if node != NO_NODE:
        enqueue(search, node, 0 if is_done else _estimate(guide, guide.after))


@kernel
def _estimate(guide: StateGuide, state: Array[np.int64]) -> int:
    """Of a state that can be reached, and so is in every projection, and that is not the end."""
    rows = guide.estimates.rows
    guide.effort += 30 + len(rows) * (10 + 3 * len(state))
    for at in range(len(rows)):
        rows[at] = lookup(guide.rows, hash_of(state, guide.masks[at], guide.salts[at]))
    estimate = add_up(guide.estimates)
    return HOPELESS if estimate == HOPELESS else max(estimate, guide.least_cost)


@kernel
def reconsider(guide: StateGuide, search: Search, start: int, end: int) -> int:
    guide.effort = 0
    for index in range(start, end):
        entry = search.frontier.cells[index]
        if is_current(search, entry):
            goal = goal_of(search, node_in(entry))
            _read_state(goal, guide.after)
            requeue(search, entry, _estimate(guide, guide.after) if goal[0].mask else 0)
    return guide.effort


@kernel
def read_samples(search: Search, entries: Array[np.int64], out: Matrix[np.int64]) -> None:
    """The states at these places in the frontier. The empty goal leaves its row as it was."""
    for index in range(len(entries)):
        goal = goal_of(search, node_in(search.frontier.cells[entries[index]]))
        if goal[0].mask:
            _read_state(goal, out[index])
