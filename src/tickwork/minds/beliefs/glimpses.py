"""What an explorer remembers: when it last saw each place, and where it lost sight of others.

Only worlds with explorers compile this: `take_bearings` is bound late.
"""

from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import DENIED, SELF, Pattern, predicate_of, with_count
from tickwork.core.rows import Array
from tickwork.logic.knowledge import FRESH
from tickwork.minds.beliefs.conditions import shows, unbound
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import where, whose
from tickwork.minds.beliefs.views import seen_at, sense_for
from tickwork.minds.context import MindContext
from tickwork.minds.state import SENSE_BITS, Glimpse, Mind
from tickwork.minds.traits import NONE

MOST_GLIMPSES = 2**14
"""Beyond this, an explorer forgets having seen the places that it has seen least lately."""
MOST_LOST = 64
NEARBY = 32
"""The glimpse of the next view in sight usually lies within so many of the last."""


@kernel
def take_bearings(context: MindContext, first: int, second: int) -> int:
    """Record, from this tick's news, what has been seen and who was found to be gone.

    Returns how many glimpses the mind has.
    """
    mind = context.minds.rows[context.slot]
    for literal in live(context.news):
        if literal == position(context, mind.here):
            _note_views(context)
            if len(cells(context.minds.lost, context.slot)):
                _drop_lost(context, mind.here, NONE, NONE)
        elif literal & DENIED and whose(context, literal) > SELF:
            _note_loss(context, mind, literal)
    return len(cells(context.minds.glimpses, context.slot))


@kernel
def _note_loss(context: MindContext, mind: Mind, denial: int) -> None:
    """Only agents move. Where a stock was seen to be gone, a closer look would show no more."""
    agent, place = whose(context, denial), where(context, denial)
    if place != NONE and place != mind.here and seen_at(context, agent) == NONE:
        _drop_lost(context, NONE, predicate_of(denial), agent)
        lost = cells(context.minds.lost, context.slot)
        if len(lost) == MOST_LOST:
            copy_cells(lost, 0, lost, 1, MOST_LOST - 1)
        count = min(len(lost) + 1, MOST_LOST)
        resize(context.minds.lost, context.slot, count)[count - 1] = with_count(denial, 1)


@kernel
def _drop_lost(context: MindContext, place: int, predicate: int, agent: int) -> None:
    """Those at a place where the mind now stands, or else those that a later loss replaces."""
    lost, kept = cells(context.minds.lost, context.slot), 0
    for at in range(len(lost)):
        literal = lost[kept] = int(lost[at])
        is_replaced = predicate_of(literal) == predicate and whose(context, literal) == agent
        kept += not (is_replaced or where(context, literal) == place)
    resize(context.minds.lost, context.slot, kept)


@kernel
def last_known(context: MindContext, pattern: Pattern) -> int:
    """Where someone was last known to be, unless the mind has stood there since. Or else NONE."""
    lost = cells(context.minds.lost, context.slot)
    for at in range(len(lost) - 1, -1, -1):
        if shows(context.knowledge.layouts, pattern, lost[at], unbound(context.bindings, ARITY)):
            return where(context, lost[at])
    return NONE


@kernel
def _note_views(context: MindContext) -> None:
    """Views and glimpses are in the same order, so the next view is mostly the next glimpse."""
    if len(cells(context.minds.glimpses, context.slot)) > MOST_GLIMPSES:
        _forget_older(context)
    glimpses, fresh, at = cells(context.minds.glimpses, context.slot), context.literals, 0
    fresh.count = 0
    for view in cells(context.minds.views, context.slot):
        if at < len(glimpses) and glimpses[at].view < view:
            at = _first_from(glimpses, at, view)
        if at < len(glimpses) and glimpses[at].view == view:
            glimpses[at].seen = context.minds.tick
            at += 1
        elif view >> SENSE_BITS != context.traits.nowhere:
            append(fresh, (at << 32) + view)
    # From the back, so that each old glimpse is moved once.
    stop = len(glimpses)
    glimpses = resize(context.minds.glimpses, context.slot, stop + fresh.count)
    for index in range(fresh.count - 1, -1, -1):
        start, view = fresh.cells[index] >> 32, fresh.cells[index] & 0xFFFFFFFF
        copy_cells(glimpses, start + index + 1, glimpses, start, stop - start)
        glimpses[start + index].view, glimpses[start + index].seen = view, context.minds.tick
        stop = start


@kernel(inline=True)
def _first_from(glimpses: Array[Glimpse], low: int, view: int) -> int:
    high, stride = min(low + NEARBY, len(glimpses)), NEARBY
    while high < len(glimpses) and glimpses[high].view < view:
        stride *= 4
        low, high = high, min(high + stride, len(glimpses))
    return lower_bound(glimpses["view"], low, high, view)


@kernel
def _forget_older(context: MindContext) -> None:
    """Drop what was last seen earlier than the average."""
    glimpses, total, kept = cells(context.minds.glimpses, context.slot), 0, 0
    for glimpse in glimpses:
        total += glimpse.seen
    for at in range(len(glimpses)):
        glimpses[kept] = glimpses[at]
        kept += glimpses[at].seen * len(glimpses) >= total
    resize(context.minds.glimpses, context.slot, kept)


@kernel
def last_seen(context: MindContext, pattern: Pattern, place: int, sense: int) -> int:
    """When a place was last in view: FRESH if it is now, and 0 if it never was."""
    if sense_for(context, pattern.predicate, place) != NONE:
        return FRESH
    glimpses, view = cells(context.minds.glimpses, context.slot), place << SENSE_BITS | sense
    at = lower_bound(glimpses["view"], 0, len(glimpses), view)
    return glimpses[at].seen + 0 if at < len(glimpses) and glimpses[at].view == view else 0
