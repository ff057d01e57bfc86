"""Places that have lately let the mind down, which it would rather not go back to.

Without this, a mind that loses a race at one crowded pond goes to the next, sees the first refill
as it leaves, loses again, and goes to and fro between the two while a third lies quiet.
"""

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX
from tickwork.logic.knowledge import Assertion, Note, note_key
from tickwork.planning.planner import Planner
from tickwork.planning.schemas import Step, site_of

HOPS_A_LET_DOWN = 2
"""For each, the mind will walk so much further to do a step somewhere else."""
MOST_LET_DOWNS = 8
HOPS_MINDED = 32
"""They are forgiven once there has been time for so many hops since the last."""


@kernel(inline=True)
def is_let_down(note: Assertion) -> bool:
    """These notes sort before all other assertions."""
    return note.literal < note_key(Note.LET_DOWN - 1, 0)


@kernel(inline=True)
def is_minded(note: Assertion, now: int, pace: int) -> bool:
    return now - note.tick < HOPS_MINDED * pace


@kernel(inline=True)
def is_wary(planner: Planner) -> bool:
    """Whether it may be reluctant to go anywhere."""
    own = planner.prover.knowledge.own
    return len(own) > 0 and is_let_down(own[0])


@kernel(inline=True)
def reluctance(planner: Planner, step: Step) -> int:
    """What a step costs more, in ticks, for where it is done."""
    site = site_of(planner.library, step.action, step.arguments)
    return reluctance_at(planner, site & INDEX) if site >= 0 else 0


@kernel
def reluctance_at(planner: Planner, place: int) -> int:
    knowledge = planner.prover.knowledge
    for note in knowledge.own:
        if not is_let_down(note):
            break
        is_of_place = note.literal == note_key(Note.LET_DOWN, place)
        if is_of_place and is_minded(note, knowledge.horizon + knowledge.memory, planner.pace):
            return note.confidence * HOPS_A_LET_DOWN * planner.pace
    return 0


@kernel
def reluctance_of_plan(planner: Planner) -> int:
    total = 0
    for step in live(planner.steps):
        total += reluctance(planner, step)
    return total
