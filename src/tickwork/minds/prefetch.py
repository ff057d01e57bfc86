"""Loading a mind before it is visited. With a million of them, the wait for memory is the cost.

Where a list lies must be loaded before the list can be, so there are two stages.
"""

from tickwork.core.containers.ragged import cells
from tickwork.core.jit.intrinsics import choose, prefetch, prefetch_lines, prefetch_run
from tickwork.core.kernel import feature_test, kernel
from tickwork.minds.state import Minds

FAR, NEAR = 8, 3
"""How many visits ahead each stage runs."""

NEXT_LINES = 48
"""How far ahead to load a column of int32. There are too many for the processor to follow."""

_MOST_BELIEFS = 128
_MOST_VALUES = 64


@feature_test
def _has_values(minds: Minds) -> bool:
    return minds.values.is_used != 0


@kernel(inline=True)
def fetch_mind(minds: Minds, slot: int) -> None:
    prefetch(minds.rows, slot)
    fetch_need_states(minds, slot)
    prefetch(minds.intents, slot)
    prefetch(minds.beliefs.spans, slot)
    prefetch(minds.records.spans, slot)
    prefetch(minds.hints, slot)
    prefetch(minds.plans.spans, slot)
    prefetch(minds.expectations.spans, slot)
    prefetch(minds.views.spans, slot)
    if _has_values(minds):
        prefetch(minds.values.own.spans, slot)


@kernel(inline=True)
def fetch_need_states(minds: Minds, slot: int) -> None:
    prefetch(minds.need_states[slot], 0)
    prefetch(minds.need_states[slot], minds.need_states.shape[1] - 1)


@kernel(inline=True)
def fetch_beliefs(minds: Minds, slot: int) -> None:
    beliefs, records = cells(minds.beliefs, slot), cells(minds.records, slot)
    prefetch_lines(beliefs, 0, min(len(beliefs), _MOST_BELIEFS), 4)
    prefetch_lines(records, 0, min(len(records) + 1, _MOST_BELIEFS), 6)


@kernel(inline=True)
def fetch_lists(minds: Minds, slot: int) -> None:
    mind = minds.rows[slot]
    fetch_beliefs(minds, slot)
    if _has_values(minds):
        values = cells(minds.values.own, slot)
        prefetch_run(values, 0, min(len(values) + 1, _MOST_VALUES))
    # No branch could guess who has a goal, so for the others it loads what is always at hand.
    owner = choose(mind.goal >= 0, slot, 0)
    plan = cells(minds.plans, owner)
    prefetch(plan, choose(mind.goal >= 0, mind.cursor, 0))
    prefetch(cells(minds.expectations, owner), 0)
    prefetch(cells(minds.views, owner), 0)
