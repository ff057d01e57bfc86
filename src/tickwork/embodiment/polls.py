"""What an observer can ask of many minds at once. Asking costs them no fuel and changes nothing."""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import FIRST_AGENT, SELF, Pattern, substitute
from tickwork.core.rows import Array
from tickwork.embodiment.acting.orders import slot_of
from tickwork.embodiment.state import Worker
from tickwork.logic.knowledge import HALF, Note, note_index, note_key, standing
from tickwork.logic.prover import Proof, prove, solve
from tickwork.minds.context import attend
from tickwork.minds.traits import NONE


@kernel
def poll_beliefs(
    worker: Worker, agents: Array[np.int64], literals: Array[np.int64], out: Array[np.bool_]
) -> None:
    """Whether each agent believes its literal."""
    context = worker.context
    for at in range(len(agents)):
        slot = slot_of(worker, agents[at] - FIRST_AGENT)
        if slot != NONE:
            attend(context, slot)
            context.prover.fuel = limits.THOUGHT_FUEL
            literal = substitute(context.knowledge.layouts, literals[at], agents[at], SELF)
            out[at] = prove(context.prover, literal) == Proof.PROVED


@kernel
def poll_solutions(
    worker: Worker,
    slot: int,
    question: Array[Pattern],
    bindings: Array[np.int32],
    answers: Vector[np.int32],
    most: int,
) -> None:
    """The ways in which one mind believes a question, as `solve` gives them."""
    attend(worker.context, slot)
    worker.context.prover.fuel = limits.THOUGHT_FUEL
    solve(worker.context.prover, question, bindings, answers, most)


@kernel
def poll_lore(
    worker: Worker, agents: Array[np.int64], keys: Array[np.int64], out: Array[np.bool_]
) -> None:
    """Whether each agent holds any of these rules and schemas."""
    context = worker.context
    for at in range(len(agents)):
        slot = slot_of(worker, agents[at] - FIRST_AGENT)
        if slot != NONE:
            kind = attend(context, slot).temperament
            for key in keys:
                is_rule, index = key >= note_key(Note.RULE, 0), note_index(int(key))
                topic = Note.RULE if is_rule else Note.SCHEMA
                innate = context.prover.rules.innate if is_rule else context.planner.library.innate
                out[at] |= standing(context.knowledge, topic, index, innate[kind, index]) > HALF
