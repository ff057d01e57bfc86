"""Common knowledge calls everyone by name, and a mind knows itself only as `self`.

Left alone, a founder would take its own name for somebody else. So it is born denying each common
fact that names it, and believing the same of `self`.
"""

from tickwork.agents.border import Lane
from tickwork.agents.orders import slot_of
from tickwork.core.kernel import kernel
from tickwork.core.terms import (
    AGENT,
    FIRST_AGENT,
    SELF,
    argument_of,
    predicate_of,
    substitute,
    with_count,
)
from tickwork.logic.knowledge import FRESH, find
from tickwork.minds.beliefs import believe, whose
from tickwork.minds.head import Head, attend
from tickwork.minds.traits import NONE


@kernel
def recognise_selves(lane: Lane) -> None:
    for known in lane.head.knowledge.common:
        layout = lane.head.knowledge.layouts[predicate_of(known.literal)]
        for position in range(layout.arity):
            if layout.tags[position] == AGENT:
                agent = argument_of(layout, known.literal, position)
                slot = slot_of(lane, agent - FIRST_AGENT)
                if slot != NONE:
                    _recognise(lane.head, slot, known.literal, agent)


@kernel(inline=True)
def _recognise(head: Head, slot: int, literal: int, name: int) -> None:
    """What is about the mind first of all is left to its body to report."""
    mind, own = attend(head, slot), substitute(head.knowledge.layouts, literal, name, SELF)
    believe(head, mind, with_count(literal, 0), SELF, FRESH)
    if whose(head, own) != SELF and find(head.knowledge.own, own) < 0:
        believe(head, mind, own, SELF, head.minds.tick)
