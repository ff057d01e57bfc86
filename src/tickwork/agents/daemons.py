"""Step 3 of the tick: daemons turn changes, and places that come into view, into percepts."""

from tickwork.agents.border import Border, Lane, Stir, atom_of
from tickwork.agents.drives import fetch_body, slake
from tickwork.agents.notices import as_seen
from tickwork.agents.reach import within
from tickwork.core.heap import heap_pop, heap_push
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.ragged import assign, cells
from tickwork.core.terms import (
    DENIED,
    FIRST_AGENT,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    predicate_of,
    substitute,
    with_argument,
)
from tickwork.core.vector import append, empty, live, push, reserve
from tickwork.logic.knowledge import FRESH
from tickwork.minds.beliefs import fresh_at, reads_bit, whose
from tickwork.minds.foresight import FAR, NEXT_LINES, ahead
from tickwork.minds.perception import position
from tickwork.minds.state import SENSE_BITS, Seen
from tickwork.minds.traits import BODY, NEVER, NONE
from tickwork.minds.views import sense_in
from tickwork.truth.checks import satisfies
from tickwork.truth.facts import facts_about, facts_at, facts_nowhere, prefetch_at, row_of
from tickwork.truth.population import agents_at


@kernel(short_loops=True)
def sense_all(lane: Lane) -> None:
    border = lane.border
    empty(lane.head.percepts)
    _list_stirred(lane)
    due = live(lane.due)
    for at in range(len(due)):
        _fetch(border, ahead(due, at, 2 * FAR), ahead(due, at, FAR))
        if border.rows[due[at]] != NONE:
            _sense(lane, due[at])
        border.stirs[due[at]] = 0


@kernel(inline=True)
def _fetch(border: Border, far: int, near: int) -> None:
    place = border.truth.population.places[max(border.rows[near], 0)]
    prefetch(border.minds.views.spans, far)
    prefetch(border.truth.population.places, border.rows[far] + NEXT_LINES)
    prefetch(border.truth.population.ids, border.rows[far] + NEXT_LINES)
    prefetch(border.rows, far + NEXT_LINES)
    prefetch(border.vantages, far + NEXT_LINES)
    prefetch(border.temperaments, far + NEXT_LINES)
    prefetch(border.personal, far + NEXT_LINES)
    prefetch(border.stirs, far + 2 * NEXT_LINES)
    prefetch(border.minds.wakes, far + NEXT_LINES)
    prefetch_at(border.truth, place)
    prefetch(border.local, place)
    prefetch(border.marks, border.vantages[near])
    prefetch(cells(border.minds.views, near), 0)
    if border.personal[near] != NONE:
        prefetch(border.notices.cells, border.personal[near])
        fetch_body(border, near)


@kernel(inline=True)
def _list_stirred(lane: Lane) -> None:
    border = lane.border
    stirs = lane.border.stirs
    vantages = lane.border.vantages
    marks = lane.border.marks
    lane.due.count = count = 0
    reserve(lane.due, lane.stop - lane.start + 1)
    due, everyone = lane.due.cells, border.everyone
    for slot in range(lane.start, lane.stop):
        due[count] = slot
        count += (stirs[slot] | marks[vantages[slot]] | everyone) != 0
    lane.due.count = count


@kernel(inline=True)
def _sense(lane: Lane, slot: int) -> None:
    border, head = lane.border, lane.head
    place = border.truth.population.places[border.rows[slot]]
    stir = border.stirs[slot] | border.marks[border.vantages[slot]] | border.everyone
    head.slot, before = slot, head.percepts.count
    if place != border.vantages[slot] or stir & Stir.BORN:
        border.vantages[slot] = place
        _emit(lane, position(head, place), Seen.FACT, BODY, FRESH)
    felt = _feel_changes(lane) if border.personal[slot] != NONE else 0
    # The body reports every change, so a view of it can only add to that where filters meddle.
    if stir & Stir.BORN or (stir & (Stir.ACTED | Stir.LOOK) and border.senses.are_meddled_with):
        _view_body(lane)
    if felt or border.stirs_on_acting:
        slake(lane, border.minds.rows[slot], felt)
    if stir & (Stir.LOOK | Stir.BORN):
        _look_around(lane, place)
    else:
        for view in cells(border.minds.views, slot):
            _report_changes(lane, view)
    if head.percepts.count > before:
        border.minds.wakes[slot] = 0


@kernel(inline=True)
def _emit(lane: Lane, literal: int, form: int, sense: int, stamp: int) -> None:
    percept = push(lane.head.percepts)
    percept.literal, percept.form, percept.sense, percept.stamp = literal, form, sense, stamp
    percept.mind, percept.source = lane.head.slot, lane.head.traits.sense_names[sense]


@kernel(inline=True)
def _own_atom(lane: Lane) -> int:
    return atom_of(lane.border, lane.border.rows[lane.head.slot])


@kernel(inline=True)
def _show(lane: Lane, literal: int, form: int, sense: int, stamp: int) -> None:
    """Emit a fact of the world, if the sense carries it."""
    if lane.head.traits.covers[sense, predicate_of(literal)]:
        if lane.border.truth.facts.layouts[predicate_of(literal)].first_agent < 0:
            _emit(lane, literal, form, sense, stamp)
        else:
            _show_personal(lane, literal, form, sense, stamp)


@kernel
def _show_personal(lane: Lane, literal: int, form: int, sense: int, stamp: int) -> None:
    """Facts about oneself are the body's to report, and no other sense's."""
    literal = substitute(lane.border.truth.facts.layouts, literal, _own_atom(lane), SELF)
    if (whose(lane.head, literal) == SELF) == (sense == BODY):
        _emit(lane, literal, form, sense, stamp)


@kernel
def _feel_changes(lane: Lane) -> int:
    """Emit what has changed in a body or been said to it. Returns the former's `reads_bit`s."""
    border, slot, felt = lane.border, lane.head.slot, 0
    at, border.personal[slot] = border.personal[slot], NONE
    while at != NONE:
        notice = border.notices.cells[at]
        if notice.form == Seen.TOLD:
            _emit(lane, notice.literal, Seen.TOLD, BODY, notice.stamp)
            lane.head.percepts.cells[lane.head.percepts.count - 1].source = notice.source
        else:
            felt |= reads_bit(notice.literal)
            _show(lane, notice.literal, notice.form, BODY, FRESH)
        at = notice.next
    return felt


@kernel
def _view_body(lane: Lane) -> None:
    row = lane.border.rows[lane.head.slot]
    if lane.border.senses.are_meddled_with:
        _emit(lane, SELF, Seen.PARTING, BODY, FRESH)
    _emit(lane, SELF, Seen.SIGHTING, BODY, FRESH)
    lane.facts.count = 0
    facts_about(lane.border.truth, row, lane.facts)
    for literal in live(lane.facts):
        _show(lane, literal, Seen.FACT, BODY, FRESH)


@kernel(inline=True)
def _look_around(lane: Lane, vantage: int) -> None:
    """Work out the views anew. One that is new is seen whole, and one that is kept only changes."""
    _list_views(lane, vantage)
    old, new = cells(lane.border.minds.views, lane.head.slot), live(lane.views)
    kept = 0
    for view in new:
        while kept < len(old) and old[kept] < view:
            _frame(lane, old[kept], Seen.LEAVING)
            kept += 1
        if kept < len(old) and old[kept] == view:
            _report_changes(lane, view)
            kept += 1
            if not _is_fickle(lane):
                continue
            _frame(lane, view, Seen.LEAVING)
        _view_place(lane, view)
    for at in range(kept, len(old)):
        _frame(lane, old[at], Seen.LEAVING)
    assign(lane.border.minds.views, lane.head.slot, new)


@kernel(inline=True)
def _is_fickle(lane: Lane) -> bool:
    """Whether a filter's condition may have changed, so that every view must be seen anew."""
    return bool(lane.border.senses.fickle[lane.border.temperaments[lane.head.slot]])


@kernel(inline=True)
def _list_views(lane: Lane, vantage: int) -> None:
    border, slot = lane.border, lane.head.slot
    lane.views.count = 0
    for index in cells(border.senses.installed, border.temperaments[slot]):
        sense = border.senses.rows[index]
        for place in within(lane, vantage, sense.range, border.rows[slot]):
            if sense.condition == NONE or _can_see(lane, sense.condition, int(place)):
                append(lane.views, place << SENSE_BITS | index)
        if sense.sees_nowhere and (
            sense.condition == NONE or _can_see(lane, sense.condition, vantage)
        ):
            append(lane.views, lane.head.traits.nowhere << SENSE_BITS | index)
    if border.has_feeds:
        for view in cells(border.feeds, slot):
            condition = border.senses.rows[sense_in(view)].condition
            if condition == NONE or _can_see(lane, condition, view >> SENSE_BITS):
                append(lane.views, view)
    if lane.views.count > 1:
        _sort_views(lane)


@kernel
def _sort_views(lane: Lane) -> None:
    """Ascending, and each once."""
    for view in live(lane.views):
        heap_push(lane.ordered, int(view), 0)
    lane.views.count, last = 0, NEVER
    while lane.ordered.count:
        view, _ = heap_pop(lane.ordered)
        if view != last:
            append(lane.views, view)
        last = view


@kernel
def _can_see(lane: Lane, condition: int, place: int) -> bool:
    for slot in range(len(lane.bindings)):
        lane.bindings[slot] = NONE
    lane.bindings[0], lane.bindings[1] = _own_atom(lane), PLACE + place
    return satisfies(lane.border.truth, lane.scratch, condition, lane.bindings)


@kernel(inline=True)
def _frame(lane: Lane, view: int, form: int) -> None:
    _emit(lane, 0, form, sense_in(view), fresh_at(view >> SENSE_BITS))


@kernel(inline=True)
def _view_place(lane: Lane, view: int) -> None:
    truth, place, sense = lane.border.truth, view >> SENSE_BITS, sense_in(view)
    _frame(lane, view, Seen.VIEW)
    lane.facts.count = 0
    if place == lane.head.traits.nowhere:
        facts_nowhere(truth, lane.facts)
    else:
        facts_at(truth, place, lane.facts)
    for literal in live(lane.facts):
        _show(lane, as_seen(lane.border, literal), Seen.FACT, sense, fresh_at(place))
    if lane.border.senses.rows[sense].sees_agents and place != lane.head.traits.nowhere:
        for row in agents_at(truth, place):
            _sight(lane, atom_of(lane.border, row), sense, place)


@kernel
def _report_changes(lane: Lane, view: int) -> None:
    border, place, sense = lane.border, view >> SENSE_BITS, sense_in(view)
    at = _first_for(border, sense, int(border.local[place]))
    while at != NONE:
        notice = border.notices.cells[at]
        if notice.form < Seen.VIEW:
            _show(lane, notice.literal, notice.form, sense, fresh_at(place))
        elif notice.form == Seen.SIGHTING:
            _sight(lane, notice.literal, sense, place)
        elif notice.literal != _own_atom(lane):
            gone = _whereabouts(lane, notice.literal, place) | DENIED
            _show(lane, gone, Seen.FACT, sense, fresh_at(place))
            _emit(lane, notice.literal, Seen.PARTING, sense, fresh_at(place))
        at = _first_for(border, sense, notice.next)


@kernel(inline=True)
def _first_for(border: Border, sense: int, at: int) -> int:
    """A sense that is blind to agents leaps over their notices, or a crowd would be quadratic."""
    if at == NONE or border.senses.rows[sense].sees_agents:
        return at
    return int(border.notices.cells[at].next_plain)


@kernel(inline=True)
def _whereabouts(lane: Lane, agent: int, place: int) -> int:
    layout = lane.border.truth.facts.layouts[BuiltIn.AT_AGENT]
    return with_argument(layout, position(lane.head, place), 0, agent)


@kernel
def kind_of(lane: Lane, row: int, agent: int) -> int:
    """`(is agent kind)`."""
    truth = lane.border.truth
    layout, kind = truth.facts.layouts[BuiltIn.IS], truth.population.kinds[row]
    literal = with_argument(layout, BuiltIn.IS << PREDICATE_SHIFT, 0, agent)
    return with_argument(layout, literal, 1, truth.population.kind_atoms[kind])


@kernel
def _sight(lane: Lane, agent: int, sense: int, place: int) -> None:
    """Another agent has come into view, and with it the facts about it that have no place."""
    truth, stamp = lane.border.truth, fresh_at(place)
    row = row_of(truth, agent - FIRST_AGENT)
    if agent == _own_atom(lane):
        return
    _emit(lane, agent, Seen.SIGHTING, sense, stamp)
    _show(lane, kind_of(lane, row, agent), Seen.FACT, sense, stamp)
    _show(lane, _whereabouts(lane, agent, place), Seen.FACT, sense, stamp)
    lane.facts.count = 0
    facts_about(truth, row, lane.facts)
    for literal in live(lane.facts):
        if truth.facts.layouts[predicate_of(literal)].first_place < 0:
            _show(lane, literal, Seen.FACT, sense, stamp)
