"""Reading and changing the values that one mind believes."""

import math

from tickwork.core.containers.ragged import cells, delete, insert, resize
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import as_int64, choose, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    FIRST_AGENT,
    MOST_COUNT,
    PLACE,
    SELF,
    is_counted,
    predicate_of,
    substitute,
)
from tickwork.core.reals import bits_of, real_of
from tickwork.core.rows import Array
from tickwork.language.attributes import clamped
from tickwork.logic.knowledge import FRESH, HALF, ONE, Note, count_stated, find, horizon_for
from tickwork.logic.values import is_condition
from tickwork.minds.beliefs.store import erase, reads_bit, reinforce, trust_in, where, whose
from tickwork.minds.beliefs.views import about
from tickwork.minds.context import EventKind, MindContext, log
from tickwork.minds.state import Mind
from tickwork.minds.values.state import IN_VIEW, BelievedValue, Reading, Says
from tickwork.planning.numeric import may_read

_LARGEST_WHOLE = 2.0**63 - 1024
"""The last double below 2⁶³."""
_NONE_STALE = -1


@kernel(inline=True)
def own_values(context: MindContext) -> Array[BelievedValue]:
    values = context.minds.values
    return cells(values.forks if context.knowledge.is_forked else values.own, context.slot)


@kernel(inline=True)
def value_strength(context: MindContext, believed: BelievedValue) -> int:
    """As for a fact, what is in view is held whatever the trust in its sense."""
    if believed.tick >= FRESH:
        return believed.confidence
    mind = context.minds.rows[context.slot]
    return min(believed.confidence, trust_in(context, mind, believed.source))


@kernel(inline=True)
def holds_value(context: MindContext, believed: BelievedValue) -> bool:
    is_remembered = believed.tick >= horizon_for(context.knowledge, believed.source)
    return is_remembered and value_strength(context, believed) > HALF


@kernel
def testimony_on(context: MindContext, cell: int) -> Array[BelievedValue]:
    """The held belief about a cell, as an array of one, or else of none."""
    own = own_values(context)
    return _testimony_at(context, own, find(own, cell), cell)


@kernel(inline=True)
def _testimony_at(
    context: MindContext, own: Array[BelievedValue], at: int, cell: int
) -> Array[BelievedValue]:
    """The same, given what `find` says of the cell among the mind's own."""
    common = context.minds.values.common
    if at >= 0 and holds_value(context, own[at]):
        return window(own, at, 1)
    if len(common):
        # Common knowledge calls everyone by name.
        name = FIRST_AGENT + context.minds.rows[context.slot].id
        cell = substitute(context.knowledge.layouts, cell, SELF, name)
    at = find(common, cell)
    return window(common, max(at, 0), 1 if at >= 0 else 0)


@kernel
def believed_word(context: MindContext, cell: int) -> int:
    """What is supposed of an attribute's cell, or else believed, or else its `:start`."""
    for supposed in live(context.knowledge.supposed):
        if supposed.cell == cell:
            return word_for(context, cell, supposed.value)
    said = testimony_on(context, cell)
    return said[0].word if len(said) else context.minds.values.ranges[predicate_of(cell)].start


@kernel
def believed_count(context: MindContext, subject: int) -> int:
    """A literal's count stops at MOST_COUNT. What lies beyond is kept among the values."""
    count = count_stated(context.knowledge, subject)
    if count < MOST_COUNT:
        return count
    for supposed in live(context.knowledge.supposed):
        if supposed.cell == subject:
            return int(supposed.value)
    own = own_values(context)
    at = find(own, subject)
    return own[at].word if at >= 0 else count


@kernel(inline=True)
def is_real(context: MindContext, cell: int) -> bool:
    return bool(context.minds.values.ranges[predicate_of(cell)].is_real)


@kernel(inline=True)
def number_in(context: MindContext, cell: int, word: int) -> float:
    return real_of(word) if is_real(context, cell) else float(word)


@kernel
def word_for(context: MindContext, cell: int, number: float) -> int:
    """What the cell would hold if a number were written to it."""
    bounds = context.minds.values.ranges[predicate_of(cell)]
    if bounds.is_real:
        return clamped(bounds, bits_of(number))
    whole = math.floor(min(max(number, -_LARGEST_WHOLE), _LARGEST_WHOLE))
    return whole if is_counted(cell) else clamped(bounds, whole)


@kernel
def suppose_number(context: MindContext, cell: int, number: float) -> None:
    supposed, at = context.knowledge.supposed, 0
    while at < supposed.count and supposed.cells[at].cell != cell:
        at += 1
    if at == supposed.count:
        push(supposed).cell = cell
    supposed.cells[at].value = number_in(context, cell, word_for(context, cell, number))


@kernel
def believe_value(context: MindContext, cell: int, word: int, source: int, tick: int) -> None:
    """Hold a value in place of whatever was believed of its cell."""
    at = find(cells(context.minds.values.own, context.slot), cell)
    believed = _row_at(context, at, cell)
    believed.word, believed.source, believed.tick = word, source, tick


@kernel(inline=True)
def _row_at(context: MindContext, at: int, cell: int) -> BelievedValue:
    """The row for a new belief about a cell, given what `find` says of that."""
    own = cells(context.minds.values.own, context.slot)
    if at < 0:
        own, at = insert(context.minds.values.own, context.slot, ~at), ~at
    believed: BelievedValue = own[at]
    believed.literal, believed.confidence = cell, ONE
    return believed


@kernel
def forget_value(context: MindContext, cell: int) -> bool:
    """Returns whether it had a belief of its own to forget."""
    at = find(cells(context.minds.values.own, context.slot), cell)
    if at >= 0:
        delete(context.minds.values.own, context.slot, at)
        context.touched |= reads_bit(cell)
    return at >= 0


@kernel
def deliver_readings(context: MindContext, mind: Mind) -> None:
    """Believe this mind's part of `context.readings`. The cells that changed join its news."""
    first_stale = _NONE_STALE
    readings = live(context.readings)
    while context.readings_read < len(readings):
        reading = readings[context.readings_read]
        if reading.mind != context.slot:
            break
        context.readings_read += 1
        if reading.says == Says.NEW_VIEWS:
            first_stale = _age(context)
        elif reading.says == Says.PARTING:
            _part_with(context, reading.source)
        elif reading.says == Says.UNWRITTEN:
            _see_unwritten(context, mind, reading)
        elif is_counted(reading.literal):
            believe_value(context, reading.literal, reading.word, reading.source, reading.tick)
            context.touched |= reads_bit(reading.literal)
        else:
            _take_in(context, mind, reading)
    if context.readings_read == len(readings):
        context.readings.count = context.readings_read = 0
    if first_stale != _NONE_STALE:
        _sweep(context, first_stale)


@kernel(inline=True)
def _age(context: MindContext) -> int:
    """Take all out of view, and return the position of the first that may be swept away."""
    own, just_now = cells(context.minds.values.own, context.slot), context.minds.tick - 1
    first_stale = _NONE_STALE
    for at in range(len(own) - 1, -1, -1):
        tick = as_int64(own[at].tick)
        is_old = tick < horizon_for(context.knowledge, own[at].source)
        first_stale = choose(is_old | (tick == IN_VIEW), at, first_stale)
        own[at].tick = choose(tick == IN_VIEW, just_now, tick)
    return first_stale


@kernel
def _part_with(context: MindContext, agent: int) -> None:
    for believed in cells(context.minds.values.own, context.slot):
        if believed.tick == IN_VIEW and whose(context, believed.literal) == agent:
            believed.tick = context.minds.tick - 1


@kernel
def _see_unwritten(context: MindContext, mind: Mind, reading: Reading) -> None:
    """A view is closed: a cell that the mind has a belief about is seen, even if never written."""
    predicate, place = predicate_of(reading.literal), where(context, reading.literal)
    position = context.knowledge.layouts[predicate].first_place
    reading.tick, reading.word = IN_VIEW, context.minds.values.ranges[predicate].start
    own = cells(context.minds.values.own, context.slot)
    for believed in about(context, own, predicate, position, PLACE + place):
        if believed.tick < FRESH and where(context, believed.literal) == place:
            reading.literal = believed.literal
            _take_in(context, mind, reading)


@kernel(inline=True)
def _sweep(context: MindContext, first: int) -> None:
    """Free the room of what has been forgotten, and of ordinary ground that has just left view."""
    own, kept = cells(context.minds.values.own, context.slot), first
    for at in range(first, len(own)):
        own[kept] = own[at]
        is_remembered = own[at].tick >= horizon_for(context.knowledge, own[at].source)
        is_just_lost = own[at].tick == context.minds.tick - 1
        kept += is_remembered and not (is_just_lost and _is_unremarkable(context, own[at]))
    resize(context.minds.values.own, context.slot, kept)


@kernel
def _is_unremarkable(context: MindContext, believed: BelievedValue) -> bool:
    """Whether it is of a field, and is what the mind would assume there anyway."""
    values, predicate = context.minds.values, predicate_of(believed.literal)
    if not values.is_field[predicate]:
        return False
    at = find(values.common, believed.literal)
    return believed.word == (values.common[at].word if at >= 0 else values.ranges[predicate].start)


@kernel(inline=True)
def _is_worth_hearing(context: MindContext, mind: Mind, told: Reading, at: int) -> bool:
    """Hearsay yields to one's own eyes and to newer word, and a distrusted teller to anything."""
    own = cells(context.minds.values.own, context.slot)
    if at >= 0 and holds_value(context, own[at]):
        return own[at].tick < told.tick and trust_in(context, mind, told.source) > HALF
    return told.tick >= context.knowledge.horizon


@kernel
def _take_in(context: MindContext, mind: Mind, reading: Reading) -> None:
    cell, own = reading.literal, cells(context.minds.values.own, context.slot)
    at = find(own, cell)
    if reading.source >= FIRST_AGENT and not _is_worth_hearing(context, mind, reading, at):
        return
    said = _testimony_at(context, own, at, cell)
    earlier = said[0].word if len(said) else context.minds.values.ranges[predicate_of(cell)].start
    is_borne_out = len(said) > 0 and earlier == reading.word and reading.tick >= FRESH
    if is_borne_out and mind.doubts and said[0].source != reading.source:
        reinforce(context, mind, Note.TRUST, said[0].source)
    believed = _row_at(context, at, cell)
    believed.word, believed.source, believed.tick = reading.word, reading.source, reading.tick
    if earlier != reading.word and value_strength(context, believed) > HALF:
        log(context, mind.id, EventKind.PERCEPT, cell, reading.source, reading.word)
        append(context.news, cell)
        context.touched |= reads_bit(cell)
        _lift_denials(context, predicate_of(cell))


@kernel(inline=True)
def _lift_denials(context: MindContext, attribute: int) -> None:
    """A comparison that proved false is denied until there is news of an attribute that it reads.

    Such denials are the last of a mind's assertions, since their predicates are added last.
    """
    at = len(context.knowledge.own) - 1
    while at >= 0 and is_condition(context.knowledge, context.knowledge.own[at].literal):
        is_moot = False
        for read in may_read(
            context.planner.library, predicate_of(context.knowledge.own[at].literal)
        ):
            is_moot |= read.predicate == attribute
        if is_moot:
            erase(context, at)
        at -= 1
