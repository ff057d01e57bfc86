"""Steps 5 and 6 of the tick, for one thread's minds. Those that are quiet are passed over."""

from tickwork.agents.border import Border, Lane
from tickwork.agents.drives import schedule
from tickwork.agents.intents import launch, list_due
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.vector import live
from tickwork.minds.foresight import FAR, NEAR, NEXT_LINES, ahead, fetch_lists, fetch_mind
from tickwork.minds.head import attend
from tickwork.minds.perception import percepts_for
from tickwork.minds.plans import EMITTED
from tickwork.minds.traits import NEVER, NONE
from tickwork.minds.visit import next_visit, visit
from tickwork.truth.places import fetch_ways


@kernel(short_loops=True)
def visit_all(lane: Lane) -> None:
    head, minds = lane.head, lane.border.minds
    head.stalled.count = head.thinking.count = head.restless.count = 0
    list_due(lane, minds.wakes, 0, minds.tick)
    due, delivered = live(lane.due), 0
    for at in range(len(due)):
        far, near = ahead(due, at, FAR), ahead(due, at, NEAR)
        fetch_mind(minds, far)
        _fetch_for_launch(lane.border, far, near)
        fetch_lists(minds, near)
        prefetch(due, at + NEXT_LINES)
        slot = due[at]
        percepts = percepts_for(head, slot, delivered)
        delivered += len(percepts)
        if minds.rows[slot].id == NONE:
            minds.wakes[slot] = NEVER
            continue
        mind = attend(head, slot)
        visit(head, mind, percepts)
        if head.is_slaked:
            head.is_slaked = False
            schedule(lane, mind)
        if minds.ends[slot] == EMITTED:
            launch(lane, mind)
        minds.wakes[slot] = next_visit(head, mind)


@kernel(inline=True)
def _fetch_for_launch(border: Border, far: int, near: int) -> None:
    fetch_ways(border.truth, border.vantages[far], border.vantages[near])
    prefetch(border.vantages, far + NEXT_LINES)
    prefetch(border.rows, far + NEXT_LINES)
    prefetch(border.began, far + NEXT_LINES)
    prefetch(border.minds.ends, far + NEXT_LINES)
    prefetch(border.minds.wakes, far + NEXT_LINES)


@kernel
def add_up(lane: Lane) -> None:
    """Move what a lane has counted into the state."""
    border, tallies = lane.border, lane.head.journal.tallies
    for at in range(len(tallies)):
        border.minds.tallies[at] += tallies[at]
        tallies[at] = 0
    for at in range(len(lane.acts)):
        border.acts[at] += lane.acts[at]
        lane.acts[at] = 0
