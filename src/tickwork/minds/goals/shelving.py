"""The goals of needs with a condition that a mind has found impossible, so that it tries others."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells, insert, resize
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.minds.context import MindContext
from tickwork.planning.relevance import bears_on

HAS_LEAD = 0
"""In `Shelved.until`, marks a goal on which a new belief bears."""


@kernel(inline=True)
def key_of(literals: Array[np.int64]) -> int:
    key = 0
    for literal in literals:
        key = blend(key, int(literal))
    return key >> 2 & (2**61 - 1)


@kernel
def put_on_shelf(context: MindContext, need: int, literals: Array[np.int64], until: int) -> None:
    for literal in literals:
        if literal >= 0:
            at = len(cells(context.minds.shelf, context.slot))
            row = insert(context.minds.shelf, context.slot, at)[at]
            row.key, row.literal, row.until, row.need = key_of(literals), literal, until, need


@kernel
def list_shelf(context: MindContext, need: int) -> bool:
    """Put in `head.seen` when each of a need's goals is due. Returns whether one has a lead."""
    has_lead = False
    clear(context.seen)
    for row in cells(context.minds.shelf, context.slot):
        if row.need == need and (row.until == HAS_LEAD or lookup(context.seen, row.key) == MISSING):
            store(context.seen, row.key, row.until)
            has_lead |= row.until == HAS_LEAD
    return has_lead


@kernel
def take_down(context: MindContext, need: int, tick: int) -> None:
    """Have the goals that are due by a tick tried again."""
    rows, kept = cells(context.minds.shelf, context.slot), 0
    if len(rows):
        list_shelf(context, need)
        for at in range(len(rows)):
            rows[kept] = rows[at]
            kept += rows[at].need != need or lookup(context.seen, rows[at].key) > tick
        resize(context.minds.shelf, context.slot, kept)


@kernel
def mark_leads(context: MindContext, need: int, literal: int) -> None:
    """Note each of a need's goals on which a new belief bears, by the schemas in use."""
    for row in cells(context.minds.shelf, context.slot):
        if row.need == need and row.until != HAS_LEAD:
            context.goal.count = 0
            append(context.goal, row.literal)
            if bears_on(context.planner, live(context.goal), literal):
                row.until = HAS_LEAD
