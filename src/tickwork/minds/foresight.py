"""Loading a mind before it is visited. With a million of them, the wait for memory is the cost.

Where a list lies must be loaded before the list can be, so there are two stages.
"""

from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.ragged import cells
from tickwork.minds.state import Minds

FAR, NEAR = 8, 3
"""How many visits ahead each stage runs."""

NEXT_LINES = 48
"""How far ahead to load a column of int32. There are too many for the processor to follow."""

_ASSERTIONS_IN_TWO_LINES = 7
_MOST_ASSERTIONS = 64


@kernel(inline=True)
def fetch_mind(minds: Minds, slot: int) -> None:
    prefetch(minds.rows, slot)
    prefetch(minds.rows, slot + 1)
    prefetch(minds.urges[slot], 0)
    prefetch(minds.urges[slot], minds.urges.shape[1])
    prefetch(minds.intents, slot)
    prefetch(minds.beliefs.spans, slot)
    prefetch(minds.plans.spans, slot)
    prefetch(minds.expectations.spans, slot)
    prefetch(minds.views.spans, slot)


@kernel(inline=True)
def fetch_lists(minds: Minds, slot: int) -> None:
    mind, beliefs = minds.rows[slot], cells(minds.beliefs, slot)
    at, stop = 0, min(len(beliefs), _MOST_ASSERTIONS)
    while at <= stop:
        prefetch(beliefs, at)
        prefetch(beliefs, at + 3)
        at += _ASSERTIONS_IN_TWO_LINES
    if mind.goal >= 0:
        prefetch(cells(minds.plans, slot), mind.cursor)
        prefetch(cells(minds.plans, slot), mind.cursor + 2)
        prefetch(cells(minds.expectations, slot), 0)
        prefetch(cells(minds.expectations, slot), 1)
    if mind.expects:
        prefetch(cells(minds.views, slot), 0)
