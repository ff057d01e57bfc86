"""Cheapest-first search through whole states, which takes any condition and effect as it is.

It runs on the A* of regression. There a state is a goal that fixes every bit, and a successor that
meets the problem's goal is stored as the empty goal, which ends the search when its turn comes.
"""

from collections import Counter

import numpy as np

from tickwork.core.containers.bitset import bitset, clear_bit, has_bit, set_bit
from tickwork.core.containers.vector import reserve
from tickwork.core.jit.intrinsics import lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.adl.conditions import Condition, junction, parts_of
from tickwork.planning.pddl.adl.grounding import GroundProblem
from tickwork.planning.search.astar import (
    NO_OPERATOR,
    Result,
    Search,
    current,
    enqueue,
    keep,
    next_goal,
    restart,
    take_cheapest,
)

_HOLDS, _FAILS = -1, -2
_LONGEST_CALL = 2**16
"""States expanded in one kernel call, during which Ctrl-C has to wait."""


class Test(Row):
    """A condition is a chain of these, which ends at _HOLDS or _FAILS as soon as that is known."""

    fact: I4
    if_true: I4
    if_false: I4


class Effect(Row):
    literal: I4
    test: I4


class Transition(Row):
    cost: I8
    action: I4
    literals: I4
    """The first test of the plain part of its precondition."""
    rest: I4
    """The first test of the rest. Many actions may share it, so it is tested once for a state."""
    first_effect: I4
    stop_effect: I4


class StateSpace(Tables):
    tests: Array[Test]
    effects: Array[Effect]
    """Those of an action have its deletions first."""
    transitions: Array[Transition]
    """Sorted by a fact that each needs, its trigger. Only those of true facts are tried."""
    triggered: Array[np.int32]
    """By fact, where its transitions begin."""
    goal: int
    least_cost: int
    tested: Array[np.int64]
    """By test: the last expansion that began a chain there, negated if that failed."""
    before: Array[np.int64]
    after: Array[np.int64]


class ForwardSearch:
    def __init__(self, problem: GroundProblem) -> None:
        always = len(problem.facts)
        """A fact that every state has. It keeps a state apart from the empty goal."""
        self._tests: list[tuple[int, int, int]] = []
        self._chains: dict[tuple[Condition, int, int], int] = {}
        needs = [
            [n for n in parts_of(a.pre) if isinstance(n, int) and n >= 0] for a in problem.actions
        ]
        uses = Counter(fact for each in needs for fact in each)
        # A fact that is false at the start, and that few actions need, is probably seldom true.
        triggers = [
            min(each, key=lambda f: (f in problem.start, uses[f]), default=always) for each in needs
        ]
        effects, transitions = list[tuple[int, int]](), []
        for index in np.argsort(triggers, kind="stable").tolist():
            action, first = problem.actions[index], len(effects)
            effects += (
                (each, self._chain(action.effects[each])) for each in sorted(action.effects)
            )
            parts = parts_of(action.pre)
            literals = self._chain(junction(False, (p for p in parts if isinstance(p, int))))
            rest = self._chain(junction(False, (p for p in parts if not isinstance(p, int))))
            transitions.append((action.cost, index, literals, rest, first, len(effects)))
        start = bitset([fact in problem.start or fact == always for fact in range(always + 1)])
        self._space = StateSpace(
            goal=self._chain(problem.goal),
            tests=np.array(self._tests, Test.dtype),
            effects=np.array(effects, Effect.dtype),
            transitions=np.array(transitions, Transition.dtype),
            triggered=np.searchsorted(sorted(triggers), range(always + 2)).astype(np.int32),
            least_cost=min((action.cost for action in problem.actions), default=0),
            tested=np.zeros(len(self._tests), np.int64),
            before=np.zeros_like(start),
            after=start,
        )
        self.search = Search(width=len(start))
        self.search.start.extend(np.zeros_like(start))
        begin(self._space, self.search)

    def _chain(self, condition: Condition, if_true: int = _HOLDS, if_false: int = _FAILS) -> int:
        """The first test of a condition."""
        if (key := (condition, if_true, if_false)) in self._chains:
            return self._chains[key]
        if isinstance(condition, int):
            test = (
                (condition, if_true, if_false)
                if condition >= 0
                else (~condition, if_false, if_true)
            )
            first = len(self._tests)
            self._tests.append(test)
        else:
            first = if_false if condition.is_or else if_true
            for part in reversed(condition.parts):
                first = self._chain(
                    part, *((if_true, first) if condition.is_or else (first, if_false))
                )
        self._chains[key] = first
        return first

    def run(self, fuel: int, room: int) -> Result:
        """Until it ends, has expanded `fuel` states, or holds `room` bytes."""
        search = self.search
        vectors = search.goals, search.nodes, search.slots, search.frontier
        while True:
            advance(self._space, search, min(fuel, search.fuel_used + _LONGEST_CALL))
            is_spent = search.fuel_used >= fuel or sum(v.cells.nbytes for v in vectors) >= room
            if is_spent or search.result != Result.OUT_OF_FUEL:
                return Result(search.result)

    @property
    def plan(self) -> list[int]:
        return self.search.plan.values.tolist()[::-1]


@kernel
def begin(space: StateSpace, search: Search) -> None:
    restart(search)
    _offer(space, search, NO_OPERATOR, 0)


@kernel
def advance(space: StateSpace, search: Search, fuel: int) -> None:
    while take_cheapest(search, fuel):
        state = current(search)
        for word in range(search.width):
            space.before[word] = state[word].value
        for word in range(search.width):
            facts = space.before[word]
            while facts:
                fact = 64 * word + lowest_one(facts)
                facts &= wrap(facts - 1)
                for at in range(space.triggered[fact], space.triggered[fact + 1]):
                    _try(space, search, space.transitions[at])


@kernel(inline=True)
def _try(space: StateSpace, search: Search, transition: Transition) -> None:
    if not _holds(space, transition.literals, space.before):
        return
    rest = transition.rest
    if rest != _HOLDS:
        if abs(space.tested[rest]) != search.fuel_used:
            holds = _holds(space, rest, space.before)
            space.tested[rest] = search.fuel_used if holds else -search.fuel_used
        if space.tested[rest] < 0:
            return
    for word in range(search.width):
        space.after[word] = space.before[word]
    for at in range(transition.first_effect, transition.stop_effect):
        effect = space.effects[at]
        if _holds(space, effect.test, space.before):
            if effect.literal < 0:
                clear_bit(space.after, ~effect.literal)
            else:
                set_bit(space.after, effect.literal)
    _offer(space, search, transition.action, transition.cost)


@kernel(inline=True)
def _offer(space: StateSpace, search: Search, action: int, cost: int) -> None:
    is_done = _holds(space, space.goal, space.after)
    reserve(search.goals, search.width)
    state, mask = next_goal(search), 0 if is_done else -1
    for word in range(search.width):
        state[word].mask, state[word].value = mask, space.after[word] & mask
    enqueue(search, keep(search, action, cost), 0 if is_done else space.least_cost)


@kernel(inline=True)
def _holds(space: StateSpace, at: int, state: Array[np.int64]) -> bool:
    while at >= 0:
        test = space.tests[at]
        at = test.if_true if has_bit(state, test.fact) else test.if_false
    return at == _HOLDS
