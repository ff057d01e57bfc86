"""The goals of needs with a condition that a mind has found impossible, so that it tries others.

A goal stays on record after it has fallen due, so that each further failure can put it off for
longer. News that bears on it wipes the record.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells, insert, resize
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.minds.context import MindContext
from tickwork.minds.traits import NEVER
from tickwork.planning.relevance import bears_on

HAS_LEAD = 0
"""In `Shelved.until`, marks a goal on which a new belief bears."""
BACKOFF = 4
"""Each failure in a row multiplies the wait by this. A doctor who loses patients at a steady rate
then spends on all of them together little more than on the latest few."""
MOST_TRIES = 12


@kernel(inline=True)
def key_of(literals: Array[np.int64]) -> int:
    key = 0
    for literal in literals:
        key = blend(key, int(literal))
    return key >> 2 & (2**61 - 1)


@kernel
def put_on_shelf(context: MindContext, need: int, literals: Array[np.int64], retry: int) -> None:
    tries = min(strike_off(context, need, key_of(literals)) + 1, MOST_TRIES)
    until = min(context.minds.tick + retry * BACKOFF ** (tries - 1), NEVER - 1)
    for literal in literals:
        if literal >= 0:
            at = len(cells(context.minds.shelf, context.slot))
            row = insert(context.minds.shelf, context.slot, at)[at]
            row.key, row.literal, row.until, row.need = key_of(literals), literal, until, need
            row.tries, row.is_due = tries, False


@kernel
def strike_off(context: MindContext, need: int, key: int) -> int:
    """Remove the record of a goal, and return how often in a row it had proved impossible."""
    rows, kept, tries = cells(context.minds.shelf, context.slot), 0, 0
    for at in range(len(rows)):
        rows[kept] = rows[at]
        if rows[at].need == need and rows[at].key == key:
            tries = rows[at].tries
        else:
            kept += 1
    resize(context.minds.shelf, context.slot, kept)
    return tries


@kernel
def list_shelf(context: MindContext, need: int) -> bool:
    """Put in `context.seen` until when each goal is shelved. Returns whether one has a lead."""
    has_lead = False
    clear(context.seen)
    for row in cells(context.minds.shelf, context.slot):
        is_listed = row.need == need and not row.is_due
        if is_listed and (row.until == HAS_LEAD or lookup(context.seen, row.key) == MISSING):
            store(context.seen, row.key, row.until)
            has_lead |= row.until == HAS_LEAD
    return has_lead


@kernel
def take_down(context: MindContext, need: int, tick: int) -> None:
    """Have the goals that are due by a tick tried again. NEVER wipes the need's records."""
    rows, kept = cells(context.minds.shelf, context.slot), 0
    if len(rows):
        list_shelf(context, need)
        for at in range(len(rows)):
            is_own, until = rows[at].need == need, lookup(context.seen, rows[at].key)
            rows[at].is_due |= is_own and until <= tick
            is_wiped = is_own and (tick == NEVER or until == HAS_LEAD or rows[at].until == HAS_LEAD)
            rows[kept] = rows[at]
            kept += not is_wiped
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
