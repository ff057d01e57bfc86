"""A search in which searching and refining its estimates take turns of growing length.

So an easy problem pays for no tables, and a hard one spends about half of its time on them.
"""

import abc
import functools
import random
from typing import Any

import numpy as np

from tickwork.planning.pddl.partitions import Partition
from tickwork.planning.pddl.refinement import Refiner
from tickwork.planning.search.astar import Result, Search

_FIRST_EFFORT = 1_000_000
_LONGEST_CALL = 100_000_000
"""The effort of one kernel call, during which Ctrl-C has to wait."""
_SAMPLES = 128


class SearchAttempt(abc.ABC):
    def __init__(self, search: Search) -> None:
        self.search, self.effort = search, 0
        self.bounds: list[int] = []
        """After each turn, a cost that no plan is cheaper than."""

    @property
    @abc.abstractmethod
    def plan(self) -> list[int]:
        """The problem's actions, in the order that they are done."""

    @abc.abstractmethod
    def _advance(self, fuel: int, effort: int) -> int:
        """Search on, and return the effort that was made."""

    @abc.abstractmethod
    def _reconsider(self, start: int, end: int) -> int:
        """Queue again these entries of a frontier whose count was set to 0. Return the effort."""

    @abc.abstractmethod
    def _new_refiner(self) -> Refiner: ...

    @abc.abstractmethod
    def _samples(self, places: Any) -> Any:
        """A row for the root, and for the nodes at these places in the frontier."""

    @abc.abstractmethod
    def _adopt(self, partitions: list[Partition]) -> None: ...

    @property
    def bytes_held(self) -> int:
        search = self.search
        vectors = search.goals, search.nodes, search.slots, search.frontier
        return sum(vector.cells.nbytes for vector in vectors)

    def take_turn(self, fuel: int, room: int) -> Result:
        """Use no more than so much further fuel, and stop soon after using `room` further bytes."""
        effort = max(self.effort // 2, _FIRST_EFFORT)
        if self.effort:
            self._refine(effort)
        end, fuel, room = self.effort + effort, self.search.fuel_used + fuel, self.bytes_held + room
        while True:
            self.effort += self._advance(fuel, min(end - self.effort, _LONGEST_CALL))
            spent = self.effort >= end or self.search.fuel_used >= fuel or self.bytes_held >= room
            if spent or self.search.result != Result.OUT_OF_FUEL:
                self.bounds.append(int(self.search.frontier.cells[0]["rank"]))
                return Result(self.search.result)

    @functools.cached_property
    def _refiner(self) -> Refiner:
        return self._new_refiner()

    def _refine(self, effort: int) -> None:
        """The samples lie mostly near the top of the frontier."""
        frontier = self.search.frontier
        count, chance = frontier.count, random.Random(frontier.count)
        shares = np.array([chance.random() for _ in range(_SAMPLES)])
        samples = self._samples((shares * shares * shares * count).astype(np.int64))
        self.effort += self._refiner.refine(samples, effort)
        self._adopt(self._refiner.partitions)
        frontier.count = 0
        for start in range(0, count, 2**18):
            self.effort += self._reconsider(start, min(start + 2**18, count))
