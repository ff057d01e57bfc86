"""Step 3 of the tick: daemons turn changes, and places that come into view, into percepts."""

from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.ragged import assign, cells
from tickwork.core.containers.sorting import sort_distinct
from tickwork.core.containers.vector import append, empty, live, push
from tickwork.core.jit.intrinsics import as_int64, choose, lowest_one, prefetch, window, wrap
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    PLACE,
    SELF,
    BuiltIn,
    count_in,
    predicate_of,
    substitute,
    with_argument,
    with_count,
)
from tickwork.core.prefetch import ahead
from tickwork.embodiment.acting.drives import fetch_body, reset_drives
from tickwork.embodiment.acting.intents import list_due
from tickwork.embodiment.sensing.change_routing import as_seen, kind_of
from tickwork.embodiment.sensing.inner_facts import inner_fact, inner_facts
from tickwork.embodiment.sensing.quiet_hops import hop_quietly
from tickwork.embodiment.sensing.subscriptions import within
from tickwork.embodiment.state import Bodies, Pending, Rereading, Worker, atom_of
from tickwork.logic.aspects import aspect_of
from tickwork.logic.knowledge import FRESH, OUT_OF_VIEW
from tickwork.logic.values import has_evaluator
from tickwork.minds.beliefs.perception import position
from tickwork.minds.beliefs.store import reads_bit, where, whose
from tickwork.minds.beliefs.views import sense_in
from tickwork.minds.prefetch import FAR, NEXT_LINES, fetch_pages, fetch_values
from tickwork.minds.state import SENSE_BITS, Percept, Seen, has_literal
from tickwork.minds.traits import BODY, NONE
from tickwork.truth.query.row_eval import satisfies
from tickwork.truth.state import ShutGate
from tickwork.truth.storage.fact_store import WORD_BITS
from tickwork.truth.storage.facts import (
    count_of,
    dense_bits_at,
    facts_about,
    facts_at,
    facts_nowhere,
    has_facts_at,
    is_true,
    prefetch_at,
    row_of,
)
from tickwork.truth.storage.population import agents_at
from tickwork.truth.storage.values import prefetch_values

_ANY_PENDING = 127


@kernel(short_loops=True)
def sense_all(worker: Worker) -> None:
    bodies = worker.bodies
    empty(worker.context.percepts)
    fetch_pages(bodies.minds, worker.start, worker.stop)
    if bodies.marked.count or bodies.everyone:
        _hand_out_marks(worker)
    if len(bodies.quiet_hops) and not (bodies.has_feeds or worker.context.journal.is_open):
        hop_quietly(worker)
    list_due(worker, bodies.pending, 1, _ANY_PENDING)
    due = live(worker.due)
    for at in range(len(due)):
        _fetch(bodies, ahead(due, at, 2 * FAR), ahead(due, at, FAR))
        if has_evaluator(worker.context.knowledge):
            _fetch_values(bodies, ahead(due, at, 2 * FAR), ahead(due, at, FAR))
        if bodies.rows[due[at]] != NONE:
            _sense(worker, due[at])
        bodies.pending[due[at]] = 0


@kernel(inline=True)
def _fetch(bodies: Bodies, far: int, near: int) -> None:
    prefetch(bodies.minds.views.spans, far)
    prefetch(bodies.personal, far)
    prefetch(bodies.rows, far + NEXT_LINES)
    prefetch(bodies.temperaments, far)
    prefetch(bodies.minds.wakes, far)
    prefetch(bodies.felt, bodies.rows[far])
    prefetch(bodies.truth.population.places, bodies.rows[far])
    place = bodies.truth.population.places[max(bodies.rows[near], 0)]
    prefetch_at(bodies.truth, choose(bodies.pending[near] & Pending.LOOK != 0, place, 0))
    prefetch(bodies.local, bodies.vantages[far])
    prefetch(bodies.notices.cells, max(bodies.local[bodies.vantages[near]], 0))
    prefetch(cells(bodies.minds.views, near), 0)
    prefetch(bodies.notices.cells, max(bodies.personal[near], 0))
    fetch_body(bodies, near)


@kernel(inline=True)
def _fetch_values(bodies: Bodies, far: int, near: int) -> None:
    places, rows = bodies.truth.population.places, bodies.rows
    prefetch_values(bodies.truth, places[max(rows[far], 0)], places[max(rows[near], 0)])
    fetch_values(bodies.minds, far, choose(bodies.personal[near] != NONE, near, 0))


@kernel(inline=True)
def _hand_out_marks(worker: Worker) -> None:
    bodies, everyone = worker.bodies, worker.bodies.everyone
    for slot in range(worker.start, worker.stop):
        bodies.pending[slot] |= bodies.marks[bodies.vantages[slot]] | everyone


@kernel(inline=True)
def _sense(worker: Worker, slot: int) -> None:
    bodies, context = worker.bodies, worker.context
    place = bodies.truth.population.places[bodies.rows[slot]]
    context.slot, pending, before = slot, bodies.pending[slot], context.percepts.count
    if place != bodies.vantages[slot] or pending & Pending.BORN:
        bodies.vantages[slot] = place
        _emit(worker, position(context, place), Seen.FACT, BODY, OUT_OF_VIEW)
    felt, heard = _feel_changes(worker) if bodies.personal[slot] != NONE else (0, NONE)
    felt |= _feel_inner_changes(worker) if bodies.inner else 0
    # The body reports every change, so a view of it can only add to that under a filter.
    if pending & Pending.BORN or (
        pending & (Pending.ACTED | Pending.LOOK) and bodies.senses.are_altered
    ):
        _view_body(worker)
    if felt or bodies.senses_after_acting:
        reset_drives(worker, bodies.minds.rows[slot], felt)
    if pending & (Pending.LOOK | Pending.BORN):
        _look_around(worker, place)
    elif not pending & Pending.LOOKED:
        for view in cells(bodies.minds.views, slot):
            _report_changes(worker, view)
    if worker.value_senses.address:
        _sense_values(worker, pending, felt, heard)
    if context.percepts.count > before:
        bodies.minds.wakes[slot] = 0


@kernel
def _sense_values(worker: Worker, pending: int, felt: int, heard: int) -> None:
    """Have them read, if one of them could be other than it was."""
    bodies, slot = worker.bodies, worker.context.slot
    senses = bodies.value_senses
    causes = Rereading.BODY if felt or pending & Pending.BORN else 0
    if pending & (Pending.LOOK | Pending.BORN):
        causes |= Rereading.VIEWS
    for view in cells(bodies.minds.views, slot):
        if causes & (Rereading.VIEWS | Rereading.CHANGES):
            break
        sense = sense_in(view)
        at = first_for(bodies, sense, int(bodies.local[view >> SENSE_BITS]))
        while at != NONE and senses.shows_values[sense] and not causes & Rereading.CHANGES:
            notice = bodies.notices.cells[at]
            if not has_literal(notice.form) or senses.carries[sense, predicate_of(notice.literal)]:
                causes |= Rereading.CHANGES
            at = first_for(bodies, sense, notice.next)
    if (causes or heard != NONE) and invoke(worker.value_senses, causes, heard):
        _emit(worker, 0, Seen.READINGS, BODY, OUT_OF_VIEW)


@kernel(inline=True)
def _emit(worker: Worker, literal: int, form: int, sense: int, place: int) -> Percept:
    """Of what is in view at a place, or is felt."""
    percept: Percept = push(worker.context.percepts)
    percept.literal, percept.form, percept.sense, percept.place = literal, form, sense, place
    percept.mind, percept.source = worker.context.slot, worker.context.traits.sense_names[sense]
    percept.tick, percept.aspects = FRESH, 0
    return percept


@kernel(inline=True)
def own_name(worker: Worker) -> int:
    return atom_of(worker.bodies, worker.bodies.rows[worker.context.slot])


@kernel(inline=True)
def _show(worker: Worker, literal: int, form: int, sense: int, place: int) -> None:
    """Emit a fact of the world, if the sense carries it."""
    if worker.context.traits.covers[sense, predicate_of(literal)]:
        if worker.bodies.truth.facts.layouts[predicate_of(literal)].first_agent < 0:
            _emit(worker, literal, form, sense, place)
        else:
            _show_personal(worker, literal, form, sense, place)


@kernel
def _show_personal(worker: Worker, literal: int, form: int, sense: int, place: int) -> None:
    """Facts about oneself are the body's to report, and no other sense's."""
    literal = substitute(worker.bodies.truth.facts.layouts, literal, own_name(worker), SELF)
    if (whose(worker.context, literal) == SELF) == (sense == BODY):
        _emit(worker, literal, form, sense, place)


@kernel
def _feel_changes(worker: Worker) -> tuple[int, int]:
    """Emit what has changed in a body or been said to it.

    Returns the former's `reads_bit`s, and the first notice of a value that was told, or NONE.
    """
    bodies, slot, felt, heard = worker.bodies, worker.context.slot, 0, NONE
    at, bodies.personal[slot] = bodies.personal[slot], NONE
    while at != NONE:
        notice = bodies.notices.cells[at]
        if notice.form == Seen.TOLD:
            told = _emit(worker, notice.literal, Seen.TOLD, BODY, OUT_OF_VIEW)
            told.source, told.tick = notice.source, notice.stamp
        elif notice.form == Seen.READINGS:
            heard = as_int64(at) if heard == NONE else heard
        else:
            felt |= reads_bit(notice.literal)
            _show(worker, notice.literal, notice.form, BODY, OUT_OF_VIEW)
        at = notice.next
    return felt, heard


@kernel(inline=True)
def _feel_inner_changes(worker: Worker) -> int:
    """The same for inner facts, gains first."""
    bodies, row, felt = worker.bodies, worker.bodies.rows[worker.context.slot], 0
    now, before = inner_facts(bodies, row), bodies.felt[row]
    changes, bodies.felt[row] = now & ~before | (before & ~now) << WORD_BITS, now
    while changes:
        is_lost, bit = lowest_one(changes) >= WORD_BITS, lowest_one(changes) & (WORD_BITS - 1)
        literal = inner_fact(bodies, bit) | DENIED * is_lost
        _emit(worker, literal, choose(is_lost, Seen.FALL, Seen.RISE), BODY, OUT_OF_VIEW)
        felt, changes = felt | reads_bit(literal), changes & (changes - 1)
    return felt


@kernel
def _view_body(worker: Worker) -> None:
    row = worker.bodies.rows[worker.context.slot]
    itself = position(worker.context, worker.bodies.vantages[worker.context.slot])
    if worker.bodies.senses.are_altered:
        _emit(worker, itself, Seen.PARTING, BODY, OUT_OF_VIEW)
    _emit(worker, itself, Seen.SIGHTING, BODY, OUT_OF_VIEW)
    worker.facts.count = 0
    facts_about(worker.bodies.truth, row, worker.facts)
    for literal in live(worker.facts):
        _show(worker, literal, Seen.FACT, BODY, OUT_OF_VIEW)


@kernel(inline=True)
def _look_around(worker: Worker, vantage: int) -> None:
    """Work out the views anew. One that is new is seen whole, and one that is kept only changes."""
    _list_views(worker, vantage)
    old, new = cells(worker.bodies.minds.views, worker.context.slot), live(worker.views)
    # One who sees one place leaves it before seeing the next, whichever has the lower number.
    kept, has_moved_on = 0, len(old) == len(new) == 1 and old[0] != new[0]
    for view in new:
        while kept < len(old) and (has_moved_on or old[kept] < view):
            _leave(worker, old[kept])
            kept += 1
        if kept < len(old) and old[kept] == view:
            _report_changes(worker, view)
            kept += 1
            if not _is_fickle(worker):
                continue
            _frame(worker, view, Seen.LEAVING)
        _view_place(worker, view)
    for at in range(kept, len(old)):
        _leave(worker, old[at])
    assign(worker.bodies.minds.views, worker.context.slot, new)


@kernel(inline=True)
def _is_fickle(worker: Worker) -> bool:
    """Whether a sense or a filter's condition may have changed, so that all is seen anew."""
    bodies, slot = worker.bodies, worker.context.slot
    return bool(
        bodies.senses.fickle[bodies.temperaments[slot]] or bodies.pending[slot] & Pending.AFRESH
    )


@kernel(inline=True)
def _list_views(worker: Worker, vantage: int) -> None:
    bodies, slot = worker.bodies, worker.context.slot
    worker.views.count = worker.passer.shut.count = listed = 0
    for index in cells(bodies.senses.installed, bodies.temperaments[slot]):
        sense = bodies.senses.rows[index]
        if not sense.range | sense.sight and sense.condition == NONE:
            append(worker.views, vantage << SENSE_BITS | index)
        elif not listed >> index & 1:
            listed |= _list_places(worker, index, vantage)
        if sense.sees_nowhere and (
            sense.condition == NONE or _can_see(worker, sense.condition, vantage)
        ):
            append(worker.views, worker.context.traits.nowhere << SENSE_BITS | index)
    if bodies.has_feeds:
        for view in cells(bodies.feeds, slot):
            condition = bodies.senses.rows[sense_in(view)].condition
            if condition == NONE or _can_see(worker, condition, view >> SENSE_BITS):
                append(worker.views, view)
    if worker.views.count > 1:
        sort_distinct(worker.views, worker.frontier)


@kernel
def _list_places(worker: Worker, index: int, vantage: int) -> int:
    """Add the views of one sense, and of any that see the same places. Returns a bit for each."""
    sense, earlier = worker.bodies.senses.rows[index], worker.passer.shut.count
    if sense.sight:
        invoke(worker.sight, index, vantage)
    else:
        within(worker, vantage, sense.range, worker.bodies.rows[worker.context.slot])
    for at in range(earlier, worker.passer.shut.count):
        _show_gate(worker, worker.passer.shut.cells[at], index)
    senses = _seeing_alike(worker, index)
    for place in live(worker.frontier):
        if sense.condition == NONE or _can_see(worker, sense.condition, place):
            left = senses
            while left:
                append(worker.views, place << SENSE_BITS | lowest_one(left))
                left &= wrap(left - 1)
    return senses


@kernel(inline=True)
def _seeing_alike(worker: Worker, index: int) -> int:
    """A bit for a sense, and for each other of the mind's that has the same line of sight."""
    bodies, senses = worker.bodies, wrap(1 << index)
    sense = bodies.senses.rows[index]
    for at in cells(bodies.senses.installed, bodies.temperaments[worker.context.slot]):
        other = bodies.senses.rows[at]
        is_alike = 0 < sense.sight == other.sight and sense.condition == other.condition == NONE
        is_alike = is_alike and sense.has_cone == other.has_cone and sense.cone == other.cone
        senses |= wrap(is_alike << at)
    return senses


@kernel
def _show_gate(worker: Worker, shut: ShutGate, sense: int) -> None:
    """What shuts a gate from its far side can be seen, although nothing else there can."""
    truth, condition = worker.bodies.truth, worker.bodies.senses.rows[sense].condition
    if condition != NONE and not _can_see(worker, condition, shut.beyond):
        return
    for at in range(truth.places.gate_starts[shut.gate], truth.places.gate_starts[shut.gate + 1]):
        literal = truth.places.gate_literals[at]
        is_there = where(worker.context, literal) == shut.beyond
        if is_there and whose(worker.context, literal) == NONE and not is_true(truth, literal):
            actual = as_seen(worker.bodies, with_count(literal, count_of(truth, literal)))
            if worker.context.traits.covers[sense, predicate_of(literal)]:
                _emit(worker, actual, Seen.TOLD, sense, OUT_OF_VIEW).tick = worker.bodies.minds.tick


@kernel(inline=True)
def _leave(worker: Worker, view: int) -> None:
    """The change that shuts a gate is the last thing seen beyond it."""
    for shut in live(worker.passer.shut):
        if shut.beyond == view >> SENSE_BITS:
            _report_changes(worker, view)
            break
    _frame(worker, view, Seen.LEAVING)


@kernel
def _can_see(worker: Worker, condition: int, place: int) -> bool:
    worker.bindings[0], worker.bindings[1] = own_name(worker), PLACE + place
    return satisfies(worker.scratch, condition, window(worker.bindings, 0, 2))


@kernel(inline=True)
def _frame(worker: Worker, view: int, form: int) -> Percept:
    return _emit(worker, 0, form, sense_in(view), view >> SENSE_BITS)


@kernel(inline=True)
def _view_place(worker: Worker, view: int) -> None:
    """A place that shows nothing but aspects takes one percept."""
    truth, place, sense = worker.bodies.truth, view >> SENSE_BITS, sense_in(view)
    percept = _frame(worker, view, Seen.VIEW)
    may_show_more = worker.bodies.senses.shows_more[sense] or has_bit(truth.facts.listed, place)
    if may_show_more and _list_facts(worker, sense, place):
        for literal in live(worker.facts):
            _show(worker, literal, Seen.FACT, sense, place)
    elif place != worker.context.traits.nowhere:
        percept.aspects = dense_bits_at(truth, place) & worker.bodies.minds.aspects.shown[sense]
    if worker.bodies.senses.rows[sense].sees_agents and place != worker.context.traits.nowhere:
        for row in agents_at(truth, place):
            _sight(worker, atom_of(worker.bodies, row), sense, place)


@kernel
def _list_facts(worker: Worker, sense: int, place: int) -> bool:
    """Put a place's facts in `worker.facts`. Returns whether a sense shows any that has no bit."""
    bodies, aspects, has_others = worker.bodies, worker.bodies.minds.aspects, False
    worker.facts.count = 0
    if place == worker.context.traits.nowhere:
        facts_nowhere(bodies.truth, worker.facts)
    elif has_facts_at(bodies.truth, place):
        facts_at(bodies.truth, place, worker.facts)
    for at in range(worker.facts.count):
        worker.facts.cells[at] = fact = as_seen(bodies, worker.facts.cells[at])
        has_a_bit = aspect_of(aspects, fact) & aspects.shown[sense] != 0 and count_in(fact) == 1
        has_others |= worker.context.traits.covers[sense, predicate_of(fact)] and not has_a_bit
    return has_others


@kernel(inline=True)
def _report_changes(worker: Worker, view: int) -> None:
    if worker.bodies.local[view >> SENSE_BITS] != NONE:
        _report_notices(worker, view)


@kernel
def _report_notices(worker: Worker, view: int) -> None:
    bodies, place, sense = worker.bodies, view >> SENSE_BITS, sense_in(view)
    at = first_for(bodies, sense, int(bodies.local[place]))
    while at != NONE:
        notice = bodies.notices.cells[at]
        if has_literal(notice.form):
            _show(worker, notice.literal, notice.form, sense, place)
        elif notice.form == Seen.SIGHTING:
            _sight(worker, notice.literal, sense, place)
        elif notice.literal != own_name(worker):
            there = whereabouts(worker, notice.literal, place)
            _show(worker, there | DENIED, Seen.FACT, sense, place)
            _emit(worker, there, Seen.PARTING, sense, place)
        at = first_for(bodies, sense, notice.next)


@kernel(inline=True)
def first_for(bodies: Bodies, sense: int, at: int) -> int:
    """A sense that is blind to agents leaps over their notices, or a crowd would be quadratic."""
    if at == NONE or bodies.senses.rows[sense].sees_agents:
        return at
    return int(bodies.notices.cells[at].next_plain)


@kernel(inline=True)
def whereabouts(worker: Worker, agent: int, place: int) -> int:
    layout = worker.bodies.truth.facts.layouts[BuiltIn.AT_AGENT]
    return with_argument(layout, position(worker.context, place), 0, agent)


@kernel
def _sight(worker: Worker, agent: int, sense: int, place: int) -> None:
    """Another agent has come into view, and with it the facts about it that have no place."""
    truth, there = worker.bodies.truth, whereabouts(worker, agent, place)
    row = row_of(truth, agent - FIRST_AGENT)
    if agent == own_name(worker):
        return
    _emit(worker, there, Seen.SIGHTING, sense, place)
    _show(worker, kind_of(worker, row, agent), Seen.FACT, sense, place)
    _show(worker, there, Seen.FACT, sense, place)
    worker.facts.count = 0
    facts_about(truth, row, worker.facts)
    for literal in live(worker.facts):
        if truth.facts.layouts[predicate_of(literal)].first_place < 0:
            _show(worker, literal, Seen.FACT, sense, place)
