"""Which facts to look at together.

A fact's **support** is what decides whether it changes, and what decides those in turn. A pattern
is the support of one fact of the goal after another, for as long as its projection stays small.
"""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tickwork.planning.pddl.adl.conditions import fact_of, literals_in, parts_of
from tickwork.planning.pddl.adl.grounding import GroundProblem
from tickwork.planning.pddl.adl.projections import FactProjector
from tickwork.planning.pddl.adl.states import StateSpace
from tickwork.planning.pddl.partitions import CostShares
from tickwork.planning.pddl.patterns import Find, most_arcs

_LONGEST_SUPPORT = 256
_PYTHON_STEP = 50
"""The effort of one turn of a loop here."""


class FactScout:
    def __init__(self, problem: GroundProblem, space: StateSpace, ledger: CostShares) -> None:
        self._projector, self._ledger, self._chance = FactProjector(space), ledger, random.Random(0)
        self._goals = list(dict.fromkeys(map(fact_of, literals_in(problem.goal))))
        self._untried, self._uncovered = iter(self._goals), list[int]()
        self._changers: dict[int, list[int]] = defaultdict(list)
        self._conditions: dict[int, dict[int, None]] = defaultdict(dict)
        self._needs: dict[int, dict[int, None]] = defaultdict(dict)
        for index, action in enumerate(problem.actions):
            plain = (fact_of(each) for each in parts_of(action.pre) if isinstance(each, int))
            needs = dict.fromkeys(plain)
            for literal, condition in action.effects.items():
                fact = fact_of(literal)
                self._changers[fact].append(index)
                self._conditions[fact] |= dict.fromkeys(map(fact_of, literals_in(condition)))
                self._needs[fact] |= needs

    @property
    def effort(self) -> int:
        return self._projector.effort

    def finds(self, samples: Any, effort: int) -> Iterator[Find]:
        """First each goal by itself, and then goals together."""
        alone = ([goal] for goal in self._untried)
        together = (self._related() for _ in self._goals)
        for orders, each in (alone, effort // 8), (together, effort // 4):
            end = self.effort + effort // 2
            for goals in orders:
                if find := self._find(iter(goals), each):
                    yield find
                if self.effort >= end:
                    break

    def _related(self) -> Iterator[int]:
        """Goals that no recent pattern has. Those that the same actions change come together."""
        self._uncovered = self._uncovered or list(self._goals)
        shared, others = Counter[int](), list(self._goals)

        def merit(goal: int) -> float:
            changers = self._changers[goal]
            self._projector.effort += _PYTHON_STEP * (len(changers) + 10)
            overlap = sum(shared[each] for each in changers) / max(len(changers), 1)
            return overlap + self._chance.random()

        while others:
            goal = max(self._uncovered or others, key=merit)
            others.remove(goal)
            self._uncovered = [each for each in self._uncovered if each != goal]
            shared.update(self._changers[goal])
            yield goal

    def _find(self, goals: Iterator[int], effort: int) -> Find | None:
        """If even the first support is too much, as much of it as fits."""
        first = self._support(next(goals))
        whole = itertools.chain([first], map(self._support, goals))
        return self._grown(whole, effort) or self._grown(([fact] for fact in first), effort)

    def _support(self, goal: int) -> list[int]:
        """The conditions of effects come first, since an effect in doubt doubles the moves.

        A disjunction in a precondition is left out: it often names every object there is.
        """
        support, known = [goal], {goal}
        read = [0, 0]
        while len(support) < _LONGEST_SUPPORT and read[1] < len(support):
            kind = int(read[0] == len(support))
            causes = (self._conditions, self._needs)[kind][support[read[kind]]]
            read[kind] += 1
            support += (fact for fact in causes if fact not in known)
            known.update(causes)
            self._projector.effort += _PYTHON_STEP * (len(causes) + 10)
        return support[:_LONGEST_SUPPORT]

    def _grown(self, additions: Iterable[Sequence[int]], effort: int) -> Find | None:
        end, facts, largest = self.effort + 2 * effort, set[int](), None
        for more in additions:
            if facts.issuperset(more):
                continue
            pattern = tuple(sorted(facts.union(more)))
            if not (projection := self._projector.project(pattern, most_arcs(effort))):
                break
            facts, largest = set(pattern), projection
            if self.effort >= end:
                break
        if not largest:
            return None
        self._projector.effort += largest.effort
        return Find(tuple(sorted(facts)), largest, *self._ledger.survey(largest))
