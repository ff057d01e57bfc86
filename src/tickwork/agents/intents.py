"""The queue out: an intent is timed when it is emitted, and put to the world when it finishes."""

import numpy as np

from tickwork.agents.border import Lane, Stir, atom_of
from tickwork.agents.drives import ripen
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY, TICKS
from tickwork.core.machine_ops import prefetch
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.terms import INDEX, PLACE, SELF
from tickwork.core.vector import Vector, append, live, push, reserve
from tickwork.minds.head import Happening, log_step, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, WANDER, Trait
from tickwork.truth.attempts import Outcome
from tickwork.truth.places import length_of_way, way_out
from tickwork.truth.state import NOBODY


@kernel(inline=True)
def list_due(
    due: Vector[np.int32], ticks: Array[np.int32], start: int, stop: int, low: int, high: int
) -> None:
    """List the slots whose tick is from `low` to `high`, with no branch to mispredict."""
    due.count = count = 0
    reserve(due, stop - start + 1)
    cells = due.cells
    for slot in range(start, stop):
        cells[count] = slot
        count += (low <= ticks[slot]) & (ticks[slot] <= high)
    due.count = count


@kernel(inline=True)
def launch(lane: Lane, mind: Mind) -> None:
    """Say when the intent that a mind has just emitted will finish."""
    border, slot = lane.border, lane.head.slot
    step, takes = border.minds.intents[slot], border.takes[border.minds.intents[slot].action] + 0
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
    """Sort the intents that finish now into walks, attempts at deeds, and speech."""
    border, minds = lane.border, lane.border.minds
    border.walks.count = border.attempts.count = border.speakers.count = 0
    list_due(lane.due, minds.ends, 0, len(minds.ends), minds.tick, minds.tick)
    due = live(lane.due)
    for at in range(len(due)):
        prefetch(minds.intents, due[min(at + 16, len(due) - 1)])
        step, row = minds.intents[due[at]], border.rows[due[at]]
        if border.truth.population.ids[row] == NOBODY:
            continue
        border.acts[step.action] += 1
        if step.action <= WANDER:
            walk = push(border.walks)
            walk.row, walk.target = row, step.arguments[0] & INDEX
        elif border.deeds[step.action] == NONE:
            append(border.speakers, due[at])
        else:
            attempt = push(border.attempts)
            attempt.row, attempt.deed = row, border.deeds[step.action]
            for position in range(ARITY):
                argument = step.arguments[position]
                attempt.arguments[position] = atom_of(border, row) if argument == SELF else argument
        if border.stirs_on_acting:
            border.stirs[due[at]] |= Stir.ACTED


@kernel
def settle(lane: Lane) -> None:
    """Record how the intents came out, which the minds are not told. Then let drives wake."""
    border, minds = lane.border, lane.border.minds
    for walk in live(border.walks):
        record(lane, walk.row, walk.outcome)
    for attempt in live(border.attempts):
        record(lane, attempt.row, attempt.outcome)
    list_due(lane.due, border.ripens, 0, len(border.ripens), 0, minds.tick)
    ripen(lane)


@kernel(inline=True)
def record(lane: Lane, row: int, outcome: int) -> None:
    """`gather` counted the act already, so the usual success need not look at it again."""
    head, border = lane.head, lane.border
    if outcome == Outcome.DONE and not head.journal.is_open:
        head.journal.tallies[Happening.DONE] += 1
        return
    step, agent = border.minds.intents[border.slots[row]], border.minds.rows[border.slots[row]].id
    border.acts[step.action] -= outcome != Outcome.DONE
    happening = Happening.DONE if outcome == Outcome.DONE else Happening.FAILED
    log_step(head, agent, happening, step, outcome)
