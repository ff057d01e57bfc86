"""The queue out: an intent is timed when it is emitted, and put to the world when it finishes."""

import numpy as np

from tickwork.agents.border import Lane, Stir
from tickwork.agents.drives import ripen
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY, TICKS
from tickwork.core.machine_ops import copy_cells, lowest_one, prefetch, window
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.terms import INDEX, PLACE
from tickwork.core.vector import append, live, push, reserve
from tickwork.minds.foresight import FAR, ahead
from tickwork.minds.head import Happening, log_step, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, WANDER, Trait
from tickwork.truth.attempts import Outcome
from tickwork.truth.places import length_of_way, way_out
from tickwork.truth.state import NOBODY

BLOCK = 64


@kernel
def list_due(lane: Lane, ticks: Array[np.int32], low: int, high: int) -> None:
    """Put in `lane.due` its slots whose tick is from `low` to `high`, testing many at once."""
    lane.due.count = count = 0
    reserve(lane.due, lane.stop - lane.start)
    due, start = lane.due.cells, lane.start
    while start < lane.stop:
        block, bits = window(ticks, start, min(BLOCK, lane.stop - start)), 0
        for at in range(len(block)):
            bits |= ((low <= block[at]) & (block[at] <= high)) << at
        while bits:
            due[count] = start + lowest_one(bits)
            count, bits = count + 1, (bits - 1) & bits
        start += BLOCK
    lane.due.count = count


@kernel(inline=True)
def launch(lane: Lane, mind: Mind) -> None:
    """Say when the intent that a mind has just emitted will finish."""
    border, slot = lane.border, lane.head.slot
    step = border.minds.intents[slot]
    takes = border.takes[step.action] + 0
    if step.action <= WANDER:
        truth, row, here = border.truth, border.rows[slot], border.vantages[slot]
        if step.action == WANDER:
            draw = blend(blend(border.draws, border.minds.tick), mind.id)
            step.arguments[0] = PLACE + way_out(truth, row, here, draw)
        length = length_of_way(truth, row, here, step.arguments[0] - PLACE)
        takes = min(trait(lane.head, mind, Trait.PACE) * length, TICKS - 1)
    border.began[slot], border.minds.ends[slot] = border.minds.tick, border.minds.tick + takes


@kernel
def gather(lane: Lane) -> None:
    """Sort the intents that finish now into walks, deeds and speech. Then let drives wake."""
    border, minds, queue = lane.border, lane.border.minds, lane.queue
    queue.walks.count = queue.attempts.count = queue.speakers.count = 0
    list_due(lane, minds.ends, minds.tick, minds.tick)
    due = live(lane.due)
    for at in range(len(due)):
        prefetch(minds.intents, ahead(due, at, 2 * FAR))
        step, row = minds.intents[due[at]], border.rows[due[at]]
        if border.truth.population.leaving.count and border.truth.population.ids[row] == NOBODY:
            continue
        lane.acts[step.action] += 1
        if step.action <= WANDER:
            walk = push(queue.walks)
            walk.row, walk.target = row, step.arguments[0] & INDEX
        elif border.deeds[step.action] == NONE:
            append(queue.speakers, due[at])
        else:
            attempt = push(queue.attempts)
            attempt.row, attempt.deed = row, border.deeds[step.action]
            copy_cells(attempt.arguments, 0, step.arguments, 0, ARITY)
        if border.stirs_on_acting:
            border.stirs[due[at]] |= Stir.ACTED
    list_due(lane, border.ripens, 0, minds.tick)
    ripen(lane)


@kernel
def settle(lane: Lane) -> None:
    """Record how the intents in a lane's queue came out. The minds are not told."""
    for walk in live(lane.queue.walks):
        record(lane, walk.row, walk.outcome)
    for attempt in live(lane.queue.attempts):
        record(lane, attempt.row, attempt.outcome)


@kernel(inline=True)
def record(lane: Lane, row: int, outcome: int) -> None:
    """`gather` counted the act already, so the usual success need not look at it again."""
    head, border = lane.head, lane.border
    if outcome == Outcome.DONE and not head.journal.is_open:
        head.journal.tallies[Happening.DONE] += 1
        return
    step, agent = border.minds.intents[border.slots[row]], border.minds.rows[border.slots[row]].id
    lane.acts[step.action] -= outcome != Outcome.DONE
    happening = Happening.DONE if outcome == Outcome.DONE else Happening.FAILED
    log_step(head, agent, happening, step, outcome)
