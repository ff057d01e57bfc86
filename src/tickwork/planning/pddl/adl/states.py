"""A ground problem as kernels take it. A state is a set of facts, as bits."""

from collections import Counter

import numpy as np

from tickwork.core.containers.bitset import bitset, has_bit
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.adl.conditions import Condition, junction, parts_of
from tickwork.planning.pddl.adl.grounding import GroundProblem

HOLDS, FAILS = -1, -2


class Test(Row):
    """A condition is a chain of these, which ends at HOLDS or FAILS as soon as that is known."""

    literal: I4
    if_met: I4
    if_unmet: I4


class ConditionalEffect(Row):
    literal: I4
    test: I4


class AdlAction(Row):
    cost: I8
    action: I4
    literals: I4
    """The first test of the plain part of its precondition."""
    rest: I4
    """The first test of the rest, which many actions may share."""
    first_effect: I4
    stop_effect: I4


class StateSpace(Tables):
    tests: Array[Test]
    effects: Array[ConditionalEffect]
    """Those of an action have its deletions first."""
    transitions: Array[AdlAction]
    """Sorted by a fact that each needs, its trigger. Only those of true facts are tried."""
    triggered: Array[np.int32]
    """By fact, where its transitions begin."""
    start: Array[np.int64]
    goal: int

    def __init__(self, problem: GroundProblem) -> None:
        always = len(problem.facts)
        """A fact that every state has. It triggers the actions that need no other."""
        chains = _Chains()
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
            effects += ((each, chains.of(action.effects[each])) for each in sorted(action.effects))
            parts = parts_of(action.pre)
            literals = chains.of(junction(False, (p for p in parts if isinstance(p, int))))
            rest = chains.of(junction(False, (p for p in parts if not isinstance(p, int))))
            transitions.append((action.cost, index, literals, rest, first, len(effects)))
        super().__init__(
            goal=chains.of(problem.goal),
            tests=np.array(chains.tests, Test.dtype),
            effects=np.array(effects, ConditionalEffect.dtype),
            transitions=np.array(transitions, AdlAction.dtype),
            triggered=np.searchsorted(sorted(triggers), range(always + 2)).astype(np.int32),
            start=bitset([fact in problem.start or fact == always for fact in range(always + 1)]),
        )


class _Chains:
    def __init__(self) -> None:
        self.tests: list[tuple[int, int, int]] = []
        self._firsts: dict[tuple[Condition, int, int], int] = {}

    def of(self, condition: Condition, if_met: int = HOLDS, if_unmet: int = FAILS) -> int:
        """The first test of a condition."""
        if (key := (condition, if_met, if_unmet)) in self._firsts:
            return self._firsts[key]
        if isinstance(condition, int):
            first = len(self.tests)
            self.tests.append((condition, if_met, if_unmet))
        else:
            first = if_unmet if condition.is_or else if_met
            for part in reversed(condition.parts):
                first = self.of(part, *((if_met, first) if condition.is_or else (first, if_unmet)))
        self._firsts[key] = first
        return first


@kernel(inline=True)
def holds(space: StateSpace, at: int, true: Array[np.int64], denied: Array[np.int64]) -> bool:
    """A fact is met if it is in `true`, and its denial if it is not in `denied`.

    For a state, both are that state. Negation stands only at the literals, so for a state that is
    known in part, (may be true, must be true) asks if it may hold, and the reverse if it must.
    """
    while at >= 0:
        test = space.tests[at]
        literal = test.literal
        is_met = has_bit(true, literal) if literal >= 0 else not has_bit(denied, ~literal)
        at = test.if_met if is_met else test.if_unmet
    return at == HOLDS
