"""The regression search of a space, guided by the best of several cost partitions."""

from collections.abc import Sequence

import numpy as np

from tickwork.core.jit.intrinsics import lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Tables
from tickwork.planning.pddl.partitions import Partition
from tickwork.planning.pddl.projections import Digit
from tickwork.planning.pddl.spaces import Space, decode, worth_trying
from tickwork.planning.pddl.stubborn import Stubborn, prune
from tickwork.planning.search.astar import (
    HOPELESS,
    NO_NODE,
    NO_OPERATOR,
    Search,
    current,
    enqueue,
    goal_of,
    keep,
    node_in,
    restart,
    step_back,
    take_cheapest,
)
from tickwork.planning.search.regression import Bits

LANES = 16


class Lookup(Row):
    end: I4
    """Where its digits end."""
    offset: I4


class Guide(Tables):
    space: Space
    digits: Array[Digit]
    lookups: Array[Lookup]
    distances: Matrix[np.int32]
    """A row for each state of each projection, and a lane for each partition: one cache line."""
    sums: Array[np.int32]
    values: Array[np.int32]
    actions: Array[np.int64]
    stubborn: Stubborn
    pruning: int
    effort: int
    """What the kernels have done, in rough nanoseconds."""

    def __init__(self, space: Space) -> None:
        super().__init__(
            space=space,
            sums=np.zeros(LANES, np.int32),
            values=np.zeros(len(space.fields), np.int32),
            actions=np.zeros(space.allowed.shape[1], np.int64),
        )

    def adopt(self, partitions: Sequence[Partition]) -> None:
        offsets, lookups, end, offset = {}, [], 0, 0
        for projection in {each: None for partition in partitions for each in partition}:
            offsets[projection], end = offset, end + len(projection.digits)
            lookups.append((end, offset))
            offset += projection.states
        distances = np.zeros((offset, LANES), np.int32)
        for lane, partition in enumerate(partitions):
            for projection, table in partition.items():
                distances[offsets[projection] :][: len(table), lane] = table
        distances[distances.min(axis=1) == HOPELESS] = HOPELESS
        self.digits = np.frombuffer(
            b"".join(each.digits.tobytes() for each in offsets), Digit
        ).copy()
        self.lookups, self.distances = np.array(lookups, Lookup), distances


@kernel
def _estimate(guide: Guide, goal: Array[Bits]) -> int:
    """A sum that overflows wraps to something smaller, and so still does not overshoot."""
    decode(guide.space, goal, guide.values)
    guide.effort += 50 + len(guide.values) + len(guide.digits) + 4 * len(guide.lookups)
    # With a constant count of lanes, LLVM would unroll the additions and not vectorise them.
    sums, start = guide.sums, 0
    for lane in range(LANES):
        sums[lane] = 0
    for lookup in guide.lookups:
        row = lookup.offset
        for digit in window(guide.digits, start, lookup.end - start):
            row += guide.values[digit.variable] * digit.stride
        start = lookup.end
        if guide.distances[row, 0] == HOPELESS:
            return HOPELESS
        for lane in range(len(sums)):
            sums[lane] += guide.distances[row, lane]
    best = 0
    for lane in range(LANES):
        best = max(best, sums[lane])
    return best


@kernel
def advance(guide: Guide, search: Search, fuel: int, effort: int) -> None:
    """Search on, until there is a result or the guide has made so much effort."""
    space, actions = guide.space, guide.actions
    if search.nodes.count == 0:
        restart(search)
        _consider(guide, search, NO_OPERATOR, 0)
    while take_cheapest(search, fuel if guide.effort < effort else 0):
        decode(space, current(search), guide.values)
        worth_trying(space, guide.values, actions)
        if guide.pruning:
            prune(guide.stubborn, guide.values, actions)
            guide.effort += 10 * len(space.costs)
        guide.effort += 200 + len(guide.values) * (6 + len(actions) // 2)
        for word in range(len(actions)):
            while actions[word]:
                index = 64 * word + lowest_one(actions[word])
                actions[word] &= wrap(actions[word] - 1)
                guide.effort += 35 + 4 * search.width
                if step_back(search, space.operators[index]):
                    _consider(guide, search, index, space.costs[index])


@kernel(inline=True)
def _consider(guide: Guide, search: Search, action: int, cost: int) -> None:
    node = keep(search, action, cost)
    if node != NO_NODE:
        enqueue(search, node, _estimate(guide, goal_of(search, node)))


@kernel
def reconsider(guide: Guide, search: Search, start: int, end: int) -> None:
    """Queue again these entries of a frontier whose count was set to 0. No estimate is lowered."""
    for index in range(start, end):
        entry = search.frontier.cells[index]
        node, old = node_in(entry), entry.item >> 32
        if entry.rank - old == search.nodes.cells[node].cost:
            new = _estimate(guide, goal_of(search, node))
            enqueue(search, node, HOPELESS if new == HOPELESS else max(old, new))


@kernel
def read_samples(
    space: Space, search: Search, entries: Array[np.int64], out: Matrix[np.int32]
) -> None:
    """The values of the goals at these places in the frontier."""
    for index in range(len(entries)):
        decode(space, goal_of(search, node_in(search.frontier.cells[entries[index]])), out[index])
