"""What a crowd is doing, as columns. One pass reads each mind, where NumPy would take a dozen."""

import numpy as np

from tickwork.core.jit.intrinsics import as_int64, choose
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.embodiment.state import Bodies
from tickwork.minds.traits import NONE


class Doings(Tables):
    """For each of some rows of truth. One without a mind has a slot of NONE, and an end of 0."""

    slots: Array[np.int32]
    activities: Matrix[np.int32]
    """One column, with all that `MindView.activity` depends on."""
    goals: Matrix[np.int32]
    """The temperament, the need, a column for the caller, and then the subjects of the goal."""
    beginnings: Array[np.int32]
    ends: Array[np.int32]
    """Of its step, or 0 if it has none."""
    actions: Array[np.int32]
    targets: Array[np.int32]
    """The first argument of its step."""


def doings_of(bodies: Bodies, rows: Array[np.int64]) -> Doings:
    names = "beginnings", "ends", "actions", "targets"
    doings = Doings(
        slots=np.asarray(bodies.slots).take(rows),
        activities=np.zeros((len(rows), 1), np.int32),
        goals=np.zeros((len(rows), 3 + bodies.minds.subjects.shape[2]), np.int32),
        **{name: np.zeros(len(rows), np.int32) for name in names},
    )
    read_doings(bodies, doings)
    return doings


@kernel(short_loops=True)
def read_doings(bodies: Bodies, doings: Doings) -> None:
    minds = bodies.minds
    for at, slot in enumerate(doings.slots):
        if slot == NONE:
            continue
        mind, step, goal = minds.rows[slot], minds.intents[slot], doings.goals[at]
        flags = 8 * (mind.goal == NONE) + 4 * (mind.steps > 0) + 2 * mind.is_stalled
        doings.activities[at, 0] = 16 * as_int64(mind.activity) + flags + mind.is_thinking
        goal[0], goal[1] = mind.temperament, mind.goal
        for subject in range(len(goal) - 3 if minds.subjects.size else 0):
            need = max(as_int64(mind.goal), 0)
            is_open = (mind.goal != NONE) & (minds.need_states[slot, need].woke > 0)
            goal[3 + subject] = choose(is_open, minds.subjects[slot, need, subject], NONE)
        doings.beginnings[at], doings.ends[at] = bodies.began[slot], minds.ends[slot]
        doings.actions[at], doings.targets[at] = step.action, step.arguments[0]
