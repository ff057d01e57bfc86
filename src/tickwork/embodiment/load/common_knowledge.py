"""Common knowledge calls everyone by name, and a mind knows itself only as `self`.

Left alone, a founder would take its own name for somebody else. So it is born denying each common
fact that names it, and believing the same of `self`.
"""

from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    AGENT,
    FIRST_AGENT,
    SELF,
    argument_of,
    predicate_of,
    substitute,
    with_count,
)
from tickwork.embodiment.acting.orders import slot_of
from tickwork.embodiment.state import Worker
from tickwork.logic.knowledge import FRESH, find
from tickwork.minds.beliefs.store import believe, whose
from tickwork.minds.context import MindContext, attend
from tickwork.minds.traits import NONE


@kernel
def recognise_selves(worker: Worker) -> None:
    for known in worker.context.knowledge.common:
        layout = worker.context.knowledge.layouts[predicate_of(known.literal)]
        for position in range(layout.arity):
            if layout.tags[position] == AGENT:
                agent = argument_of(layout, known.literal, position)
                slot = slot_of(worker, agent - FIRST_AGENT)
                if slot != NONE:
                    _recognise(worker.context, slot, known.literal, agent)


@kernel(inline=True)
def _recognise(context: MindContext, slot: int, literal: int, name: int) -> None:
    """What is about the mind first of all is left to its body to report."""
    mind, own = attend(context, slot), substitute(context.knowledge.layouts, literal, name, SELF)
    believe(context, mind, with_count(literal, 0), SELF, FRESH)
    if whose(context, own) != SELF and find(context.knowledge.own, own) < 0:
        believe(context, mind, own, SELF, context.minds.tick)
