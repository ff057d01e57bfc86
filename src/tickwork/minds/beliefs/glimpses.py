"""What an explorer remembers: when it last saw each place, and where it lost sight of others.

Only worlds with explorers compile this: `take_bearings` is bound late.
"""

from tickwork.core.containers.ragged import cells, delete, insert, resize
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import (
    as_int64,
    copy_cells,
    lowest_one,
    prefetch_run,
    window,
    wrap,
)
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import DENIED, SELF, Pattern, predicate_of, with_count
from tickwork.logic.knowledge import FRESH
from tickwork.minds.beliefs.conditions import shows, unbound
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import where, whose
from tickwork.minds.beliefs.views import seen_at, sense_for, sense_in
from tickwork.minds.context import MindContext, trait
from tickwork.minds.state import SENSE_BITS, Mind
from tickwork.minds.traits import NONE, Trait

BLOCK = 31
"""So many places, by their numbers, share a glimpse. They are the bits of a positive int32."""
WIDE = 32
"""A mind with more views than this dates them only to half of its `:retry`, to need fewer rows."""
MOST_GLIMPSES = 2**12
"""Beyond this, an explorer forgets having seen the places that it has seen least lately."""
MOST_LOST = 64
_NEARBY = 16


@kernel
def take_bearings(context: MindContext, first: int, second: int) -> int:
    """Record, from this tick's news, what has been seen and who was found to be gone.

    Returns how many glimpses the mind has.
    """
    mind = context.minds.rows[context.slot]
    for literal in live(context.news):
        if literal == position(context, mind.here):
            _note_views(context, mind)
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


@kernel(inline=True)
def _block_of(place: int, sense: int) -> int:
    return (place - place % BLOCK) << SENSE_BITS | sense


@kernel
def _note_views(context: MindContext, mind: Mind) -> None:
    """Views are in order of place, so those of one block come together."""
    if len(cells(context.minds.glimpses, context.slot)) > MOST_GLIMPSES:
        _forget_older(context)
    views, start, at = cells(context.minds.views, context.slot), 0, 0
    span = 1 + trait(context, mind, Trait.RETRY) // 2 if len(views) > WIDE else 1
    while start < len(views):
        first = _block_of(views[start] >> SENSE_BITS, 0) >> SENSE_BITS
        stop, senses, end = start, 0, min(first + BLOCK, context.traits.nowhere)
        while stop < len(views) and views[stop] >> SENSE_BITS < end:
            senses |= wrap(1 << sense_in(views[stop]))
            stop += 1
        if stop == start:
            break
        while senses:
            sense, places = lowest_one(senses), 0
            for view in window(views, start, stop - start):
                places |= int(sense_in(view) == sense) << ((view >> SENSE_BITS) - first)
            at = _note_block(context, _block_of(first, sense), places, span, at)
            senses &= wrap(senses - 1)
        start = stop


@kernel
def _note_block(context: MindContext, block: int, places: int, span: int, low: int) -> int:
    """Move these places to the block's latest glimpse, or to a new one if that is `span` old.

    Returns where that is. It is not before `low`, and is mostly just after.
    """
    lists, slot, tick = context.minds.glimpses, context.slot, context.minds.tick
    glimpses = cells(lists, slot)
    high = min(low + _NEARBY, len(glimpses))
    if high < len(glimpses) and glimpses[high].view < block:
        low, high = high, len(glimpses)
    at = lower_bound(glimpses["view"], low, high, block)
    prefetch_run(glimpses, at + _NEARBY, _NEARBY)
    while at < len(glimpses) and glimpses[at].view == block:
        is_latest = at + 1 == len(glimpses) or glimpses[at + 1].view != block
        if is_latest and tick - glimpses[at].seen < span:
            glimpses[at].places |= places
            return at
        glimpses[at].places &= ~places
        if glimpses[at].places:
            at += 1
        else:
            delete(lists, slot, at)
            glimpses = cells(lists, slot)
    glimpse = insert(lists, slot, at)[at]
    glimpse.view, glimpse.seen, glimpse.places = block, tick, places
    return at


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
    glimpses, block = cells(context.minds.glimpses, context.slot), _block_of(place, sense)
    at = lower_bound(glimpses["view"], 0, len(glimpses), block)
    while at < len(glimpses) and glimpses[at].view == block:
        if glimpses[at].places >> place % BLOCK & 1:
            return as_int64(glimpses[at].seen)
        at += 1
    return 0
