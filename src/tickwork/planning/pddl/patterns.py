"""Which variables to look at together. Every pattern grows from a variable of the goal.

No one way of choosing suits all domains, so there are three: every small pattern, large random
ones, and ones that are mended for as long as their paths fail.

Effort is counted from the sizes of things, in rough nanoseconds, so no clock sways a result.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tickwork.planning.pddl.flaws import blame
from tickwork.planning.pddl.partitions import CostShares
from tickwork.planning.pddl.projections import CALL_EFFORT, MOST_STATES, Projection, Projector
from tickwork.planning.pddl.spaces import SearchSpace
from tickwork.planning.pddl.variables import Variables
from tickwork.planning.search.astar import HOPELESS

Pattern: TypeAlias = tuple[int, ...]

_MOST_ARCS = 2**22
_ARC_EFFORT = 25
_STATE_EFFORT = 500
"""Of finding a typical state's arcs, and of the partitions that it then takes part in."""
_LEAST_EFFORT = 500_000


class Find(NamedTuple):
    """A projection, with its distances and its wants if it had every cost to itself."""

    pattern: Pattern
    projection: Projection
    distances: Any
    wants: Any


def most_arcs(effort: int) -> int:
    return min(_MOST_ARCS, max(effort, _LEAST_EFFORT) // _ARC_EFFORT)


class Scout:
    def __init__(self, space: SearchSpace, variables: Variables, ledger: CostShares) -> None:
        self.effort = 0
        self._space, self._ledger, self._projector = space, ledger, Projector(space)
        self._sizes = self._projector.sizes
        self._goals, self._influences = list(variables.goal), variables.influences()
        self._small, self._turns = self._smallest_first(), itertools.cycle(self._goals)
        self._chance = random.Random(0)

    def finds(self, samples: Any, effort: int) -> Iterator[Find]:
        """Spend about so much effort. `samples` are rows of values that want better estimates."""
        each = max(effort // (4 * len(self._goals)), _LEAST_EFFORT)
        small = (self._look(pattern, max(effort // 4, each)) for pattern in self._small)
        large = self._per_goal(lambda goal: self._look(self._random(goal, effort), effort // 3))
        mended = self._per_goal(lambda goal: self._mended(goal, self._chance.choice(samples), each))
        for finds, share in (small, 0.25), (large, 0.3), (mended, 0.45):
            end = self.effort + share * effort
            for find in finds:
                if find:
                    yield find
                if self.effort >= end:
                    break

    def _per_goal(self, find: Callable[[int], Find | None]) -> Iterator[Find | None]:
        return map(find, itertools.islice(self._turns, 4 * len(self._goals)))

    def _smallest_first(self) -> Iterator[Pattern]:
        patterns: list[Pattern] = [(goal,) for goal in self._goals]
        seen = set(patterns)
        yield from patterns
        for pattern in patterns:
            for variable in self._next_to(pattern):
                if (longer := tuple(sorted((*pattern, variable)))) not in seen:
                    seen.add(longer)
                    patterns.append(longer)
                    yield longer

    def _random(self, goal: int, effort: int) -> Pattern:
        states = min(effort // (_STATE_EFFORT * len(self._goals)), MOST_STATES)
        pattern, room = [goal], states // self._sizes[goal]
        while fitting := [each for each in self._next_to(pattern) if self._sizes[each] <= room]:
            pattern.append(self._chance.choice(fitting))
            room //= self._sizes[pattern[-1]]
        return tuple(sorted(pattern))

    def _next_to(self, pattern: Sequence[int]) -> list[int]:
        """A variable comes up once for each member that it influences."""
        return [each for v in pattern for each in self._influences[v] if each not in pattern]

    def _mended(self, goal: int, sample: Any, effort: int) -> Find | None:
        """Add one culprit after another, and keep the first pattern that tells the sample most."""
        pattern: Pattern = (goal,)
        end, best, farthest = self.effort + effort, None, 0
        while find := self._look(pattern, end - self.effort):
            distance = find.distances[find.projection.ranks(sample)]
            if distance == HOPELESS:
                return find
            if distance > farthest:
                best, farthest = find, distance
            room = (end - self.effort) // (2 * find.projection.effort)
            if not (culprits := self._culprits(find, sample, room)):
                break
            pattern = tuple(sorted((*pattern, self._chance.choice(culprits))))
        return best

    def _culprits(self, find: Find, sample: Any, most_values: int) -> list[int]:
        """Variables that block the path; else that it leaves wrong; else that it never mends."""
        self.effort += CALL_EFFORT
        space, values, faults = self._space, sample.copy(), np.zeros(len(sample), np.int64)
        blame(space, find.projection, self._ledger.onward, values, faults)
        wrong = ~space.final[space.fields["first"] + values]
        for suspects in faults > 0, wrong & (values != sample), wrong:
            culprits = np.flatnonzero(suspects & (space.fields["count"] <= most_values)).tolist()
            if culprits:
                return culprits
        return []

    def _look(self, pattern: Pattern, effort: int) -> Find | None:
        """None if it would take much more than this effort."""
        self.effort += 2 * CALL_EFFORT
        if math.prod(self._sizes[each] for each in pattern) > min(MOST_STATES, effort):
            return None
        projection = self._projector.project(pattern, most_arcs(effort))
        self.effort += _ARC_EFFORT * self._projector.moves.count
        self.effort += 4 * len(pattern) * len(self._space.costs)
        if not projection:
            return None
        self.effort += projection.effort
        return Find(pattern, projection, *self._ledger.survey(projection))
