"""What a mind remembers: each occurrence of an event, and each lie that it has told.

That an event has happened is an ordinary belief, stamped with its tick, and no view ends it. A
belief holds one occurrence only, so all are also listed in `Minds.memories`, oldest news first.
"""

from tickwork.core import limits
from tickwork.core.containers.ragged import cells, resize
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, FIRST_AGENT, SELF, predicate_of, subject_of
from tickwork.logic.knowledge import HALF
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs.store import consider, is_asserted, trust_in, whose
from tickwork.minds.context import MindContext
from tickwork.minds.state import Mind


@kernel
def remember(context: MindContext, literal: int, tick: int, source: int, is_lie: bool) -> bool:
    """Add an occurrence, unless it is listed already. Returns whether it was not."""
    rows, kept = cells(context.minds.memories, context.slot), 0
    for row in rows:
        if row.literal == literal and row.tick == tick and row.is_lie == is_lie:
            return False
    for at in range(len(rows)):
        rows[kept] = rows[at]
        is_crowded_out = at == 0 and len(rows) >= limits.MEMORIES
        kept += rows[at].tick >= context.knowledge.horizon and not is_crowded_out
    row = resize(context.minds.memories, context.slot, kept + 1)[kept]
    row.literal, row.tick, row.source, row.is_lie = literal, tick, source, is_lie
    return True


@kernel
def has_witnessed(context: MindContext, event: int) -> bool:
    for row in cells(context.minds.memories, context.slot):
        is_own_eyes = row.source < FIRST_AGENT and not row.is_lie
        if row.literal == event and is_own_eyes and row.tick >= context.knowledge.horizon:
            return True
    return False


@kernel
def weigh_report(context: MindContext, mind: Mind, literal: int, teller: int, tick: int) -> bool:
    """Take note of a report of an event, and return whether it should change a belief.

    Nobody is told what they did or saw themselves. Between reports that disagree the last heard
    wins: a denial is always newer than what it denies, so dates would favour every liar.
    """
    event = subject_of(literal)
    is_credible = trust_in(context, mind, teller) > HALF and tick >= context.knowledge.horizon
    if not is_credible or whose(context, literal) == SELF:
        return False
    if literal & DENIED:
        return is_asserted(context, event) and not has_witnessed(context, event)
    is_new = remember(context, event, tick, teller, False)
    return not has_witnessed(context, event) and (is_new or not is_asserted(context, event))


@kernel
def date_of_claim(context: MindContext, literal: int, observed: int) -> int:
    """The tick that a speaker gives to what it says. If that is a lie, it remembers telling it.

    A liar keeps to its story of when an event happened.
    """
    if literal < 0 or consider(context, literal) == Proof.PROVED:
        return observed
    for row in cells(context.minds.memories, context.slot):
        if row.is_lie and row.literal == literal:
            if not context.traits.is_event[predicate_of(literal)]:
                row.tick = observed
            return as_int64(row.tick)
    remember(context, literal, observed, SELF, True)
    return observed


@kernel(inline=True)
def is_own_lie(context: MindContext, slot: int, literal: int, observed: int) -> bool:
    """Whether a report is a mind's own lie come back. Retelling would keep its date."""
    is_echo = False
    for row in cells(context.minds.memories, slot):
        is_echo |= row.is_lie and row.literal == literal and observed <= row.tick
    return is_echo
