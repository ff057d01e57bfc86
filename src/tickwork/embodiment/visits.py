"""Steps 5 and 6 of the tick, for one thread's minds. Those that are quiet are passed over."""

from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.prefetch import ahead
from tickwork.embodiment.acting.drives import schedule
from tickwork.embodiment.acting.intents import launch, list_due
from tickwork.embodiment.state import Bodies, Worker
from tickwork.minds.acting.plans import EMITTED
from tickwork.minds.beliefs.perception import percepts_for
from tickwork.minds.context import attend
from tickwork.minds.prefetch import AT_HAND, FAR, NEAR, NEXT_LINES, fetch_lists, fetch_mind
from tickwork.minds.thinking.deliberation import follow_habits
from tickwork.minds.traits import NEVER, NONE
from tickwork.minds.visit import next_visit, visit
from tickwork.truth.space.movement import fetch_ways


@kernel(short_loops=True)
def visit_all(worker: Worker) -> None:
    context, minds = worker.context, worker.bodies.minds
    list_due(worker, minds.wakes, 0, minds.tick)
    due, delivered = live(worker.due), 0
    for at in range(len(due)):
        far, near = ahead(due, at, FAR), ahead(due, at, NEAR)
        fetch_mind(minds, far)
        _fetch_for_launch(worker.bodies, far, near)
        fetch_lists(minds, near)
        prefetch(due, at + NEXT_LINES)
        slot = due[at]
        percepts = percepts_for(context, slot, delivered)
        delivered += len(percepts)
        if minds.rows[slot].id == NONE:
            minds.wakes[slot] = NEVER
            continue
        mind = attend(context, slot)
        context.ripens = worker.bodies.ripens[slot]
        visit(context, mind, percepts)
        if context.has_reset_drives:
            context.has_reset_drives = False
            schedule(worker, mind)
            context.ripens = worker.bodies.ripens[slot]
        if minds.ends[slot] == EMITTED:
            launch(worker, mind)
        minds.wakes[slot] = next_visit(context, mind)
        if context.unplanned.count == AT_HAND and not worker.bodies.has_learners:
            follow_habits(context)
    if not worker.bodies.has_learners:
        follow_habits(context)


@kernel(inline=True)
def _fetch_for_launch(bodies: Bodies, far: int, near: int) -> None:
    fetch_ways(bodies.truth, bodies.vantages[far], bodies.vantages[near])
    prefetch(bodies.vantages, far + NEXT_LINES)
    prefetch(bodies.rows, far + NEXT_LINES)
    prefetch(bodies.ripens, far + NEXT_LINES)
    prefetch(bodies.began, far + NEXT_LINES)
    prefetch(bodies.minds.ends, far + NEXT_LINES)
    prefetch(bodies.minds.wakes, far + NEXT_LINES)


@kernel
def add_up(worker: Worker) -> None:
    """Move what a worker has counted into the state."""
    bodies, tallies = worker.bodies, worker.context.journal.tallies
    for at in range(len(tallies)):
        bodies.minds.tallies[at] += tallies[at]
        tallies[at] = 0
    for at in range(len(worker.acts)):
        bodies.acts[at] += worker.acts[at]
        worker.acts[at] = 0
