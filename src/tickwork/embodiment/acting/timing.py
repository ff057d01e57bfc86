"""A `:takes` or a `:pace` that is computed. It reads the truth, on the tick that a step starts."""

import math

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY, PACE, TICKS
from tickwork.core.notation.terms import SELF
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.embodiment.state import Worker, atom_of
from tickwork.language.scalars import as_real
from tickwork.minds.traits import NONE, is_hop
from tickwork.truth.query.row_eval import evaluate


class Timing(Tables):
    """One for each worker."""

    worker: Worker
    takes: Array[np.int32]
    """By schema, its program, or NONE."""
    paces: Array[np.int32]
    """The same by temperament."""
    bindings: Array[np.int32]


@kernel
def time_step(timing: Timing, slot: int, usual: int) -> int:
    """The ticks of a mind's new intent, or for a hop its pace. With no program, it is `usual`."""
    bodies, step = timing.worker.bodies, timing.worker.bodies.minds.intents[slot]
    is_walking = is_hop(step.action)
    program = timing.paces[bodies.temperaments[slot]] if is_walking else timing.takes[step.action]
    if program == NONE:
        return usual
    own = timing.bindings[0] = atom_of(bodies, bodies.rows[slot])
    for position in range(ARITY):
        argument = step.arguments[position]
        timing.bindings[1 + position] = own if argument == SELF else argument
    ticks = as_real(evaluate(timing.worker.scratch, program, timing.bindings))
    # What has no value is not above 1 either.
    return math.ceil(min(ticks, float(PACE if is_walking else TICKS // 4))) if ticks > 1 else 1
