"""Saturated cost partitioning (Seipp, Keller and Helmert, 2020).

Projections take turns. Each measures its distances under the costs that remain, and keeps of each
action's cost only what those distances need. No cost is used twice, so the distances add up.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from tickwork.core.containers.heap import Ranked, heap_pop, heap_push
from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.planning.pddl.projections import Arc, Projection
from tickwork.planning.search.astar import HOPELESS

Partition: TypeAlias = dict[Projection, Any]
"""A table of distances for each projection that has a share."""

FARTHEST = 2**30 - 1
"""Distances are cut off here, so that two of them fit an int32."""
ARRIVED = -1
_UNREACHED = 2**62
_NO_FOCUS = -1


class CostShares(Tables):
    remaining: Array[np.int64]
    by_label: Array[np.int64]
    distances: Array[np.int64]
    onward: Array[np.int32]
    """The first label of a cheapest path from each state."""
    heap: Vector[Ranked]
    level: Vector[np.int32]
    """States as far away as the one being settled."""

    def __init__(self, costs: Any) -> None:
        super().__init__(remaining=costs.copy(), by_label=np.zeros_like(costs))
        self.heap.grow(2**8, 0)
        self.level.grow(2**8, 0)
        self._costs = costs

    def share_out(self, order: Sequence[Projection], ranks: Mapping[Any, Any], focus: int) -> Any:
        """A partition that is good for one sample, and spends what is left on the others.

        `ranks` has the samples' states in each projection.
        """
        self._reset(max(projection.states for projection in order))
        tables = {projection: np.zeros(projection.states, np.int32) for projection in order}
        sharing = [
            projection
            for turn in (focus, _NO_FOCUS)
            for projection in order
            if claim(self, projection, tables[projection], ranks[projection], turn)
        ]
        return {projection: tables[projection] for projection in sharing}

    def survey(self, projection: Projection) -> tuple[Any, Any]:
        """Its distances if it had every cost to itself, and what it would keep of its members'."""
        self._reset(projection.states)
        table, actions = np.zeros(projection.states, np.int32), projection.members["action"]
        claim(self, projection, table, np.arange(projection.states), _NO_FOCUS)
        return table, np.maximum(self._costs[actions] - self.remaining[actions], 0)

    def _reset(self, states: int) -> None:
        self.remaining[:] = self._costs
        if len(self.distances) < states:
            self.distances = np.zeros(2 * states, np.int64)
            self.onward = np.zeros(2 * states, np.int32)


@kernel
def claim(
    ledger: CostShares,
    projection: Projection,
    table: Array[np.int32],
    samples: Array[np.int64],
    focus: int,
) -> bool:
    """Add distances to a table and pay for them, unless no sample would gain.

    With a sample in `focus`, nothing is paid for being farther away than it is.
    """
    _measure(ledger, projection)
    distances, gain = ledger.distances, 0
    cap = FARTHEST if focus == _NO_FOCUS else min(distances[samples[focus]], FARTHEST)
    for sample in samples:
        gain |= min(distances[sample], cap)
    if not gain:
        return False
    for state in range(len(table)):
        if distances[state] == _UNREACHED:
            table[state] = HOPELESS
        else:
            distances[state] = min(distances[state], cap)
            table[state] += distances[state]
    _pay(ledger, projection)
    return True


@kernel
def _measure(ledger: CostShares, projection: Projection) -> None:
    """Dijkstra, from the final states. Most costs are used up, and free arcs skip the heap."""
    distances, costs, level = ledger.distances, ledger.by_label, ledger.level
    for member in projection.members:
        cost = ledger.remaining[member.action]
        costs[member.label] = (
            cost if member.action == member.label else min(costs[member.label], cost)
        )
    for state in range(len(projection.bounds) - 1):
        distances[state], ledger.onward[state] = _UNREACHED, ARRIVED
    for final in projection.finals:
        distances[final] = 0
        append(level, final)
    while level.count or ledger.heap.count:
        if level.count:
            level.count -= 1
            _settle(ledger, projection, level.cells[level.count])
        else:
            distance, state = heap_pop(ledger.heap)
            if distance == distances[state]:
                append(level, state)


@kernel(inline=True)
def _arcs_into(projection: Projection, state: int) -> Array[Arc]:
    start = projection.bounds[state]
    return window(projection.arcs, start, projection.bounds[state + 1] - start)


@kernel(inline=True)
def _settle(ledger: CostShares, projection: Projection, state: int) -> None:
    distances, here = ledger.distances, ledger.distances[state]
    for arc in _arcs_into(projection, state):
        distance = here + ledger.by_label[arc.label]
        if distance < distances[arc.source]:
            distances[arc.source], ledger.onward[arc.source] = distance, arc.label
            if distance == here:
                append(ledger.level, arc.source)
            else:
                heap_push(ledger.heap, distance, arc.source)


@kernel
def _pay(ledger: CostShares, projection: Projection) -> None:
    """A label that only ever leads away from the end has a negative price, which others may use."""
    distances, prices = ledger.distances, ledger.by_label
    for member in projection.members:
        prices[member.label] = -FARTHEST
    for state in range(len(projection.bounds) - 1):
        here = distances[state]
        if here != _UNREACHED:
            for arc in _arcs_into(projection, state):
                prices[arc.label] = max(prices[arc.label], distances[arc.source] - here)
    for member in projection.members:
        left = ledger.remaining[member.action] - prices[member.label]
        ledger.remaining[member.action] = min(left, FARTHEST)
