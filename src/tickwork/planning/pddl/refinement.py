"""Better estimates for a search under way: projections and partitions that suit its frontier."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from tickwork.planning.pddl.estimates import LANES
from tickwork.planning.pddl.partitions import FARTHEST, CostShares, Partition
from tickwork.planning.pddl.patterns import Find, Pattern
from tickwork.planning.pddl.projections import Projection
from tickwork.planning.search.astar import HOPELESS

_POOL_STATES = 2**21
_POOL_ARCS = 2**25
_JITTER = 3
"""How far chance may scale a projection's merit, so that orders differ."""


class Finder(Protocol):
    @property
    def effort(self) -> int: ...

    def finds(self, samples: Any, effort: int) -> Iterator[Find]: ...


class Refiner:
    def __init__(self, costs: Any, scout: Callable[[CostShares], Finder]) -> None:
        self.partitions: list[Partition] = []
        self._costs, self._ledger = costs, CostShares(costs)
        self._scout = scout(self._ledger)
        self._pool: dict[Pattern, Find] = {}
        self._chance = random.Random(0)

    def refine(self, samples: Any, effort: int) -> int:
        """Raise the estimates of these rows of values. Returns the effort that it really took."""
        spent = self._enlarge_pool(samples, effort * 9 // 20)
        ranks = {find.projection: find.projection.ranks(samples) for find in self._pool.values()}
        rivals = list(self.partitions)
        for focus, order in enumerate(itertools.islice(self._orders(ranks), 2 * LANES)):
            rivals.append(self._ledger.share_out(order, ranks, focus))
            spent += 2 * sum(projection.effort for projection in order)
            if spent >= effort:
                break
        estimates = [_estimates(partition, ranks, len(samples)) for partition in rivals]
        self.partitions = [rivals[at] for at in _best_together(estimates)]
        used = {projection for partition in self.partitions for projection in partition}
        self._pool = {key: find for key, find in self._pool.items() if find.projection in used}
        return spent

    def _enlarge_pool(self, samples: Any, effort: int) -> int:
        before = self._scout.effort
        states = sum(find.projection.states for find in self._pool.values())
        arcs = sum(len(find.projection.arcs) for find in self._pool.values())
        for find in self._scout.finds(samples, effort):
            if states > _POOL_STATES or arcs > _POOL_ARCS:
                break
            if self._pool.setdefault(find.pattern, find) is find:
                states, arcs = states + find.projection.states, arcs + len(find.projection.arcs)
        return self._scout.effort - before

    def _orders(self, ranks: Mapping[Projection, Any]) -> Iterator[list[Projection]]:
        """For each sample in turn: first those that tell it most for what they take away."""
        finds = list(self._pool.values())
        if not finds:
            return
        actions = np.concatenate([find.projection.members["action"] for find in finds])
        wants = np.concatenate([find.wants for find in finds])
        owners = np.repeat(np.arange(len(finds)), [len(find.wants) for find in finds])
        excess = np.bincount(actions, wants)[actions] - self._costs[actions]
        stolen = np.bincount(owners, np.clip(excess, 0, wants), len(finds))
        told = np.array([find.distances[ranks[find.projection]] for find in finds])
        for merits in np.where(told == HOPELESS, FARTHEST, told).T / np.maximum(stolen, 1):
            jittered = [-merit * self._chance.uniform(1, _JITTER) for merit in merits.tolist()]
            yield [finds[at].projection for at in np.argsort(jittered, kind="stable").tolist()]


def _estimates(partition: Partition, ranks: Mapping[Projection, Any], samples: int) -> Any:
    terms = [table[ranks[projection]] for projection, table in partition.items()]
    distances = np.array(terms, np.int64).reshape(len(terms), samples)
    return np.where((distances == HOPELESS).any(axis=0), FARTHEST, distances.sum(axis=0))


def _best_together(estimates: list[Any]) -> Iterator[int]:
    """Choose one at a time whichever partition raises the samples' estimates most."""
    surplus = np.array(estimates)
    for _ in range(LANES):
        if not surplus.any():
            return
        best = int(surplus.sum(axis=1).argmax())
        surplus = np.maximum(surplus - surplus[best], 0)
        yield best
