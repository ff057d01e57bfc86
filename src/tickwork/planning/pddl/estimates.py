"""The best of several cost partitions, added up side by side, and their use on a frontier."""

from collections.abc import Sequence

import numpy as np

from tickwork.core.containers.heap import Ranked
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.planning.pddl.partitions import Partition
from tickwork.planning.pddl.projections import Projection
from tickwork.planning.search.astar import HOPELESS, Search, enqueue, node_in

LANES = 16


class Estimates(Tables):
    distances: Matrix[np.int32]
    """A row for each state of each projection, and a lane for each partition: one cache line."""
    sums: Array[np.int32]
    rows: Array[np.int64]
    """By projection, the row for the node in hand."""

    def __init__(self) -> None:
        super().__init__(sums=np.zeros(LANES, np.int32))

    def adopt(self, partitions: Sequence[Partition]) -> dict[Projection, int]:
        """Returns the first row of each projection."""
        offsets, offset = {}, 0
        for projection in {each: None for partition in partitions for each in partition}:
            offsets[projection] = offset
            offset += projection.states
        distances = np.zeros((offset, LANES), np.int32)
        for lane, partition in enumerate(partitions):
            for projection, table in partition.items():
                distances[offsets[projection] :][: len(table), lane] = table
        distances[distances.min(axis=1) == HOPELESS] = HOPELESS
        self.distances, self.rows = distances, np.zeros(len(offsets), np.int64)
        return offsets


@kernel(inline=True)
def add_up(estimates: Estimates) -> int:
    """A sum that overflows wraps to something smaller, and so still does not overshoot."""
    # With a constant count of lanes, LLVM would unroll the additions and not vectorise them.
    sums, distances = estimates.sums, estimates.distances
    for lane in range(LANES):
        sums[lane] = 0
    for row in estimates.rows:
        if distances[row, 0] == HOPELESS:
            return HOPELESS
        for lane in range(len(sums)):
            sums[lane] += distances[row, lane]
    best = 0
    for lane in range(LANES):
        best = max(best, sums[lane])
    return best


@kernel(inline=True)
def is_current(search: Search, entry: Ranked) -> bool:
    """False if its node has since been reached more cheaply."""
    return entry.rank - (entry.item >> 32) == search.nodes.cells[node_in(entry)].cost


@kernel(inline=True)
def requeue(search: Search, entry: Ranked, estimate: int) -> None:
    """No estimate is lowered."""
    old = entry.item >> 32
    enqueue(search, node_in(entry), HOPELESS if estimate == HOPELESS else max(old, estimate))
