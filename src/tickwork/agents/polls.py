"""What an observer can ask of many minds at once. Asking costs them no fuel and changes nothing."""

import numpy as np

from tickwork.agents.border import Lane
from tickwork.agents.orders import slot_of
from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.terms import FIRST_AGENT, SELF, substitute
from tickwork.logic.knowledge import HALF, Note, note_index, note_key, standing
from tickwork.logic.prover import Proof, prove
from tickwork.minds.head import attend
from tickwork.minds.traits import NONE


@kernel
def poll_beliefs(
    lane: Lane, agents: Array[np.int64], literals: Array[np.int64], out: Array[np.bool_]
) -> None:
    """Whether each agent believes its literal."""
    head = lane.head
    for at in range(len(agents)):
        slot = slot_of(lane, agents[at] - FIRST_AGENT)
        if slot != NONE:
            attend(head, slot)
            head.prover.fuel = limits.THOUGHT_FUEL
            literal = substitute(head.knowledge.layouts, literals[at], agents[at], SELF)
            out[at] = prove(head.prover, literal) == Proof.PROVED


@kernel
def poll_lore(
    lane: Lane, agents: Array[np.int64], keys: Array[np.int64], out: Array[np.bool_]
) -> None:
    """Whether each agent holds any of these rules and schemas."""
    head = lane.head
    for at in range(len(agents)):
        slot = slot_of(lane, agents[at] - FIRST_AGENT)
        if slot != NONE:
            kind = attend(head, slot).temperament
            for key in keys:
                is_rule, index = key >= note_key(Note.RULE, 0), note_index(int(key))
                topic = Note.RULE if is_rule else Note.SCHEMA
                innate = head.prover.rules.innate if is_rule else head.planner.library.innate
                out[at] |= standing(head.knowledge, topic, index, innate[kind, index]) > HALF
