"""Loading a mind before it is visited. With a million of them, the wait for memory is the cost.

Where a list lies must be loaded before the list can be, so there are two stages.
"""

from tickwork.core.containers.ragged import cells, touch_lists
from tickwork.core.jit.intrinsics import choose, prefetch, prefetch_list, prefetch_run
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.prefetch import touch_pages
from tickwork.minds.state import Minds

FAR, NEAR = 8, 3
"""How many visits ahead each stage runs."""

AT_HAND = 16
"""So many minds that have just been visited need no loading."""

NEXT_LINES = 48
"""How far ahead to load a column of int32. There are too many for the processor to follow."""


@feature_test("numbers")
def _has_values(minds: Minds) -> bool:
    return minds.values.is_used != 0


@kernel
def fetch_pages(minds: Minds, start: int, stop: int) -> None:
    """Those of a block of minds."""
    touch_lists(minds.beliefs, start, stop)
    touch_lists(minds.records, start, stop)
    touch_lists(minds.plans, start, stop)
    touch_lists(minds.expectations, start, stop)
    touch_lists(minds.views, start, stop)
    if _has_values(minds):
        touch_lists(minds.values.own, start, stop)
    touch_pages(minds.rows, start, stop)
    touch_pages(minds.intents, start, stop)
    touch_pages(minds.hints, start, stop)
    if start < stop:
        needs = minds.need_states.shape[1]
        touch_pages(minds.need_states[start], 0, (stop - start) * needs)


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
    prefetch_list(cells(minds.beliefs, slot))
    prefetch_list(cells(minds.records, slot))


@kernel(inline=True)
def fetch_values(minds: Minds, far: int, near: int) -> None:
    """Both stages, for values alone."""
    if _has_values(minds):
        prefetch(minds.values.own.spans, far)
        prefetch_list(cells(minds.values.own, near))


@kernel(inline=True)
def fetch_lists(minds: Minds, slot: int) -> None:
    mind = minds.rows[slot]
    fetch_beliefs(minds, slot)
    if _has_values(minds):
        prefetch_list(cells(minds.values.own, slot))
    # No branch could guess who has a goal, so for the others it loads what is always at hand.
    owner = choose(mind.goal >= 0, slot, 0)
    prefetch_run(cells(minds.plans, owner), max(mind.cursor - 3, 0), 4)
    prefetch_run(cells(minds.expectations, owner), 0, 2)
    prefetch(cells(minds.views, owner), 0)
    prefetch(minds.shelf.spans, choose(mind.shelves, slot, 0))
