"""The queue out: an intent is timed when it is emitted, and put to the world when it finishes."""

from typing import Any

from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import (
    bits_between,
    copy_cells,
    lowest_one,
    prefetch,
    wrap,
)
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY, TICKS
from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.core.prefetch import ahead
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.embodiment.acting.drives import ripen
from tickwork.embodiment.state import Pending, Worker
from tickwork.minds.acting.plans import is_resumable, resume
from tickwork.minds.context import EventKind, log_step, trait
from tickwork.minds.goals.choice import spend_time
from tickwork.minds.prefetch import FAR
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, WANDER, Trait, is_hop
from tickwork.truth.rules.actions import FiringResult
from tickwork.truth.space.movement import length_of_way, way_out
from tickwork.truth.state import NOBODY

BLOCK = 64


@kernel
def list_due(worker: Worker, column: Array[Any], low: int, high: int) -> None:
    """Put in `worker.due` its slots whose number is from `low` to `high`, testing many at once."""
    worker.due.count = count = 0
    reserve(worker.due, worker.stop - worker.start)
    due, start = worker.due.cells, worker.start
    while start + BLOCK <= worker.stop:
        bits = bits_between(column, start, low, high)
        while bits:
            due[count] = start + lowest_one(bits)
            count, bits = count + 1, wrap(bits - 1) & bits
        start += BLOCK
    for slot in range(start, worker.stop):
        due[count] = slot
        count += low <= column[slot] <= high
    worker.due.count = count


@kernel(inline=True)
def launch(worker: Worker, mind: Mind) -> None:
    """Say when the intent that a mind has just emitted will finish."""
    step = worker.bodies.minds.intents[worker.context.slot]
    if is_hop(step.action):
        launch_hop(worker, mind)
        return
    takes = _timed(worker, worker.bodies.takes[step.action])
    if is_resumable(worker.context, step):
        takes = resume(worker.context, mind, step, takes)
    _begin(worker, mind, step.action, takes)


@kernel(inline=True)
def launch_hop(worker: Worker, mind: Mind) -> None:
    bodies, slot, terrain = worker.bodies, worker.context.slot, worker.passer.terrain
    step, truth, row = bodies.minds.intents[slot], bodies.truth, bodies.rows[slot]
    pace = _timed(worker, trait(worker.context, mind, Trait.PACE))
    if step.action == WANDER:
        draw = blend(blend(bodies.draws, bodies.minds.tick), mind.id)
        step.arguments[0] = PLACE + way_out(truth, terrain, row, bodies.vantages[slot], draw)
    length = length_of_way(truth, terrain, row, step.arguments[0] - PLACE)
    _begin(worker, mind, step.action, min(pace * length, TICKS - 1))


@kernel(inline=True)
def _timed(worker: Worker, usual: int) -> int:
    return invoke(worker.timing, worker.context.slot, usual) if worker.timing.address else usual


@kernel(inline=True)
def _begin(worker: Worker, mind: Mind, action: int, takes: int) -> None:
    bodies, slot = worker.bodies, worker.context.slot
    spend_time(worker.context, mind, action, takes)
    bodies.began[slot], bodies.minds.ends[slot] = bodies.minds.tick, bodies.minds.tick + takes


@kernel
def gather(worker: Worker) -> None:
    """Sort the intents that finish now into walks, actions and speech. Then let drives wake."""
    bodies, minds, queue = worker.bodies, worker.bodies.minds, worker.queue
    queue.walks.count = queue.attempts.count = queue.speakers.count = 0
    list_due(worker, minds.ends, minds.tick, minds.tick)
    due = live(worker.due)
    for at in range(len(due)):
        prefetch(minds.intents, ahead(due, at, 8 * FAR))
        prefetch(minds.worked, ahead(due, at, 8 * FAR))
        step, row = minds.intents[due[at]], bodies.rows[due[at]]
        if bodies.truth.population.leaving.count and bodies.truth.population.ids[row] == NOBODY:
            continue
        worker.acts[step.action] += 1
        if is_hop(step.action):
            walk = push(queue.walks)
            walk.row, walk.target = row, step.arguments[0] & INDEX
        elif bodies.productions[step.action] == NONE:
            append(queue.speakers, due[at])
        else:
            attempt = push(queue.attempts)
            attempt.row, attempt.production = row, bodies.productions[step.action]
            copy_cells(attempt.arguments, 0, step.arguments, 0, ARITY)
            minds.worked[due[at]] = minds.tick  # Unless `settle` finds otherwise.
        if bodies.senses_after_acting:
            bodies.pending[due[at]] |= Pending.ACTED
    list_due(worker, bodies.ripens, 0, minds.tick)
    ripen(worker)


@kernel
def settle(worker: Worker) -> None:
    """Record how the intents in a worker's queue came out."""
    for walk in live(worker.queue.walks):
        record(worker, walk.row, walk.outcome)
    for attempt in live(worker.queue.attempts):
        record(worker, attempt.row, attempt.outcome)
        if attempt.outcome != FiringResult.DONE:
            worker.bodies.minds.worked[worker.bodies.slots[attempt.row]] = 0


@kernel(inline=True)
def record(worker: Worker, row: int, outcome: int) -> None:
    """`gather` counted the act already, so the usual success need not look at it again."""
    context, bodies = worker.context, worker.bodies
    if outcome == FiringResult.DONE and not context.journal.is_open:
        context.journal.tallies[EventKind.DONE] += 1
        return
    step, agent = bodies.minds.intents[bodies.slots[row]], bodies.minds.rows[bodies.slots[row]].id
    worker.acts[step.action] -= outcome != FiringResult.DONE
    happening = EventKind.DONE if outcome == FiringResult.DONE else EventKind.FAILED
    log_step(context, agent, happening, step, outcome)
