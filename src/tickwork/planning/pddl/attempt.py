"""The search of one space, in which searching and refining take turns of growing length.

So an easy problem pays for no tables, and a hard one spends about half of its time on them.
"""

import functools
import random
from collections.abc import Callable

import numpy as np

from tickwork.planning.pddl.guided import Guide, advance, read_samples, reconsider
from tickwork.planning.pddl.refinement import Refiner
from tickwork.planning.pddl.spaces import Space
from tickwork.planning.pddl.variables import Variables
from tickwork.planning.search.astar import Result, Search

_FIRST_EFFORT = 1_000_000
_LONGEST_CALL = 100_000_000
"""The effort of one kernel call, during which Ctrl-C has to wait."""
_SAMPLES = 128
_PRUNING_TRIAL = 1000
"""Actions offered, after which stubborn sets must have pruned a fifth to stay in use."""


class SpaceSearch:
    def __init__(self, variables: Variables, pose: Callable[..., tuple[Space, Search]]) -> None:
        self.effort = 0
        self.bounds: list[int] = []
        """After each turn, a cost that no plan is cheaper than."""
        self._variables = variables
        self.space, self.search = pose(variables)
        self._guide = Guide(self.space)
        if not self.space.backward:
            self._guide.stubborn.fill(self.space, variables)
            self._guide.pruning = True

    @property
    def bytes_held(self) -> int:
        search = self.search
        vectors = search.goals, search.nodes, search.slots, search.frontier
        return sum(vector.cells.nbytes for vector in vectors)

    @property
    def plan(self) -> list[int]:
        """Actions of the `Strips`, in the order that they are done."""
        steps = self._variables.sources[self.search.plan.values].tolist()
        return steps if self.space.backward else steps[::-1]

    def take_turn(self, fuel: int, room: int) -> Result:
        """Use no more than so much further fuel, and stop soon after using `room` further bytes."""
        effort = max(self.effort // 2, _FIRST_EFFORT)
        if self.effort:
            self._refine(effort)
        end, fuel, room = self.effort + effort, self.search.fuel_used + fuel, self.bytes_held + room
        while True:
            self._advance(fuel, min(end - self.effort, _LONGEST_CALL))
            spent = self.effort >= end or self.search.fuel_used >= fuel or self.bytes_held >= room
            if spent or self.search.result != Result.OUT_OF_FUEL:
                self.bounds.append(int(self.search.frontier.cells[0]["rank"]))
                return Result(self.search.result)

    def _advance(self, fuel: int, effort: int) -> None:
        guide, stubborn = self._guide, self._guide.stubborn
        guide.effort = 0
        advance(guide, self.search, fuel, effort)
        self.effort += guide.effort
        if stubborn.offered > _PRUNING_TRIAL and 5 * stubborn.kept > 4 * stubborn.offered:
            guide.pruning = False

    @functools.cached_property
    def _refiner(self) -> Refiner:
        return Refiner(self.space, self._variables)

    def _refine(self, effort: int) -> None:
        guide, frontier = self._guide, self.search.frontier
        self.effort += self._refiner.refine(self._samples(), effort)
        guide.adopt(self._refiner.partitions)
        count, frontier.count, guide.effort = frontier.count, 0, 0
        for start in range(0, count, 2**18):
            reconsider(guide, self.search, start, min(start + 2**18, count))
        self.effort += guide.effort

    def _samples(self) -> np.ndarray[tuple[int, int], np.dtype[np.int32]]:
        """The values of the root, and of goals that lie mostly near the top of the frontier."""
        count = self.search.frontier.count
        chance = random.Random(count)
        shares = np.array([chance.random() for _ in range(_SAMPLES)])
        places = (shares * shares * shares * count).astype(np.int64)
        samples = np.zeros((1 + _SAMPLES, len(self.space.fields)), np.int32)
        samples[0] = self.space.root
        read_samples(self.space, self.search, places, samples[1:])
        return samples
