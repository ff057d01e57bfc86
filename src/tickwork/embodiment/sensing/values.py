"""Step 3 of the tick for values: a mind that looks around reads all, and then what changes."""

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    argument_of,
    count_in,
    is_counted,
    predicate_of,
    subject_of,
    substitute,
    with_argument,
)
from tickwork.core.rows import Array
from tickwork.embodiment.sensing.change_routing import alert, post_at, post_to
from tickwork.embodiment.sensing.daemons import first_for, own_name
from tickwork.embodiment.state import Bodies, Notice, Rereading, Utterance, Worker, atom_of
from tickwork.logic.knowledge import find
from tickwork.minds.beliefs.store import whose
from tickwork.minds.beliefs.views import about, sense_in
from tickwork.minds.context import attend
from tickwork.minds.state import SENSE_BITS, Seen, has_literal
from tickwork.minds.traits import BODY, NONE
from tickwork.minds.values.state import FELT, IN_VIEW, BelievedValue, Says
from tickwork.minds.values.store import believe_value
from tickwork.planning.outlines import is_stock
from tickwork.truth.state import NOBODY, Changes
from tickwork.truth.storage.facts import count_of, facts_about, facts_at, row_of
from tickwork.truth.storage.population import agents_at
from tickwork.truth.storage.values import exists, value_of, values_about, values_at, values_nowhere


@kernel
def route_values(worker: Worker, changes: Changes) -> None:
    """Mark whoever could perceive a change that `route` does not see.

    Minds whose forms read the clock are woken too, since time alone can change what they want.
    """
    bodies = worker.bodies
    bodies.value_senses.told.count = 0
    for change in live(bodies.truth.values.changed):
        slot = bodies.slots[change.row] if change.row != NOBODY else NONE
        alert(bodies, predicate_of(change.literal), change.place, slot)
        _announce(bodies, change.literal, change.row, change.place)
    if not bodies.value_senses.are_stocks_checked:
        bodies.value_senses.has_large_stocks = _has_large_stocks(worker)
        bodies.value_senses.are_stocks_checked = True
    for moved in live(changes.facts):
        if bodies.value_senses.has_exact_stocks and is_stock(moved.literal):
            bodies.value_senses.has_large_stocks |= _is_large(bodies, moved.literal)
        is_alive = moved.row == NOBODY or bodies.truth.population.ids[moved.row] != NOBODY
        if is_alive and moved.before >= MOST_COUNT and _is_large(bodies, moved.literal):
            _announce(bodies, moved.literal, moved.row, moved.place)
    minds_time = bodies.value_senses.minds_time
    for slot in range(len(bodies.rows) if minds_time.any() else 0):
        if minds_time[bodies.temperaments[slot]]:
            bodies.minds.wakes[slot] = 0


@kernel
def tell_value(bodies: Bodies, slot: int, cell: int, said: Utterance) -> None:
    """Leave what was said, as the hearer would put it, for the hearer's next readings."""
    senses = bodies.value_senses
    told = push(senses.told)
    told.literal, told.word, told.source, told.tick = cell, said.word, said.speaker, said.observed
    post_to(bodies, slot, senses.told.count - 1, Seen.READINGS, 0, 0)


@kernel
def endow(worker: Worker, slots: Array[np.int32]) -> None:
    """Give newborn minds the values that they are born believing."""
    context, values = worker.context, worker.bodies.minds.values
    for at in range(len(slots)):
        slot = slots[at]
        for inborn in cells(values.heritage, attend(context, slot).temperament):
            believe_value(context, inborn.literal, inborn.word, inborn.source, context.minds.tick)
            own = cells(values.own, slot)
            own[find(own, inborn.literal)].confidence = inborn.confidence


@kernel
def _announce(bodies: Bodies, literal: int, row: int, place: int) -> None:
    senses, predicate = bodies.value_senses, predicate_of(literal)
    if row != NOBODY:
        slot, place = bodies.slots[row], bodies.truth.population.places[row]
        if slot != NONE and senses.feels[bodies.temperaments[slot], predicate]:
            post_to(bodies, slot, literal, Seen.FACT, 0, 0)
    if senses.is_carried[predicate]:
        post_at(bodies, bodies.minds.traits.nowhere if place == NONE else place, literal, Seen.FACT)


@kernel(inline=True)
def _is_large(bodies: Bodies, literal: int) -> bool:
    """Whether it is a count that minds must know exactly, and that its literal cannot hold."""
    if not is_counted(literal) or literal & DENIED or count_in(literal) < MOST_COUNT:
        return False
    predicate = predicate_of(literal)
    position = 1 if predicate == BuiltIn.HOLDS else 0
    thing = argument_of(bodies.truth.facts.layouts[predicate], literal, position)
    return bool(bodies.value_senses.is_exact[thing])


@kernel
def _has_large_stocks(worker: Worker) -> bool:
    bodies = worker.bodies
    for place in range(bodies.minds.traits.nowhere if bodies.value_senses.has_exact_stocks else 0):
        worker.facts.count = 0
        facts_at(bodies.truth, place, worker.facts)
        for literal in live(worker.facts):
            if _is_large(bodies, literal):
                return True
    return False


@kernel(short_loops=True)
def sense_values(worker: Worker, causes: int, heard: int) -> int:
    """Queue a mind's readings, for some `Rereading`s. Returns whether there are any.

    `heard` is the first of its notices of a value that was told, or NONE.
    """
    bodies, senses, slot = worker.bodies, worker.bodies.value_senses, worker.context.slot
    before = worker.context.readings.count
    looks = senses.looks[bodies.temperaments[slot]] or bodies.has_feeds
    # Old beliefs are swept away on this word, so one who never looks needs it too.
    if causes & Rereading.VIEWS if looks else causes != Rereading.VIEWS or heard != NONE:
        _signal(worker, Says.NEW_VIEWS, 0, SELF)
    if causes & Rereading.BODY:
        _read_agent(worker, bodies.rows[slot], BODY)
    if looks and causes & Rereading.VIEWS:
        for view in cells(bodies.minds.views, slot):
            if senses.shows_values[sense_in(view)]:
                _read_view(worker, view >> SENSE_BITS, sense_in(view))
    elif looks and causes & Rereading.CHANGES:
        _read_changes(worker)
    while heard != NONE:
        notice = bodies.notices.cells[heard]
        if notice.form == Seen.READINGS:
            told = senses.told.cells[notice.literal]
            _queue(worker, told.literal, told.word, told.source, told.tick)
        heard = notice.next
    return int(worker.context.readings.count > before)


@kernel(inline=True)
def _read_view(worker: Worker, place: int, sense: int) -> None:
    bodies = worker.bodies
    # Of the many places in sight, most have nothing to read.
    if bodies.value_senses.shows_places[sense] or bodies.value_senses.has_large_stocks:
        _read_place(worker, place, sense)
    if bodies.senses.rows[sense].sees_agents and place != bodies.minds.traits.nowhere:
        for row in agents_at(bodies.truth, place):
            _read_other(worker, row, sense)


@kernel
def _read_changes(worker: Worker) -> None:
    """Those who have left a place go first, since they may have come to another that is in view."""
    bodies, context = worker.bodies, worker.context
    for is_parting in (True, False):
        for view in cells(bodies.minds.views, context.slot):
            place, sense = view >> SENSE_BITS, sense_in(view)
            at, has_changed = first_for(bodies, sense, int(bodies.local[place])), False
            while at != NONE and bodies.value_senses.shows_values[sense]:
                notice = bodies.notices.cells[at]
                if is_parting and notice.form == Seen.PARTING:
                    _signal(worker, Says.PARTING, 0, notice.literal)
                elif not is_parting and notice.form != Seen.PARTING:
                    has_changed |= _read_notice(worker, notice, place, sense)
                at = first_for(bodies, sense, notice.next)
            if has_changed:
                _read_place(worker, place, sense)


@kernel(inline=True)
def _read_notice(worker: Worker, notice: Notice, place: int, sense: int) -> bool:
    """Read the agent that it is about, if any. Returns whether it is about a value of the place."""
    truth, agent = worker.bodies.truth, notice.literal
    if has_literal(notice.form):
        if not _is_carried(worker, predicate_of(notice.literal), sense):
            return False
        agent = whose(worker.context, notice.literal)
    if agent != NONE:
        row = row_of(truth, agent - FIRST_AGENT)
        if row != NOBODY and truth.population.places[row] == place:
            _read_other(worker, row, sense)
    return agent == NONE


@kernel
def _read_place(worker: Worker, place: int, sense: int) -> None:
    bodies, truth = worker.bodies, worker.bodies.truth
    worker.cells.count = worker.facts.count = 0
    if place == bodies.minds.traits.nowhere:
        values_nowhere(truth, worker.cells)
        place = NONE
    else:
        values_at(truth, place, worker.cells)
        if bodies.value_senses.has_large_stocks:
            facts_at(truth, place, worker.facts)
    _read_cells(worker, sense, place, NONE)


@kernel
def _read_other(worker: Worker, row: int, sense: int) -> None:
    if row != worker.bodies.rows[worker.context.slot]:
        _read_agent(worker, row, sense)
        _read_relations(worker, atom_of(worker.bodies, row), sense)


@kernel
def _read_agent(worker: Worker, row: int, sense: int) -> None:
    worker.cells.count = worker.facts.count = 0
    values_about(worker.bodies.truth, row, worker.cells)
    if worker.bodies.value_senses.has_exact_holdings:
        facts_about(worker.bodies.truth, row, worker.facts)
    _read_cells(worker, sense, NONE, SELF if sense == BODY else atom_of(worker.bodies, row))


@kernel
def _read_cells(worker: Worker, sense: int, place: int, agent: int) -> None:
    """Show what truth has listed of a place or an agent, and what it keeps no cell for."""
    bodies, context, senses = worker.bodies, worker.context, worker.bodies.value_senses
    for cell in live(worker.cells):
        _show(worker, cell.key, cell.word, sense)
    for literal in live(worker.facts):
        if _is_large(bodies, literal):
            _show(worker, subject_of(literal), count_of(bodies.truth, int(literal)), sense)
    for at in range(len(senses.sparse)):
        predicate = senses.sparse[at]
        layout = context.knowledge.layouts[predicate]
        has_agent, has_place = layout.first_agent >= 0, layout.first_place >= 0
        if has_agent != (agent != NONE) or (not has_agent and has_place != (place != NONE)):
            continue
        if not _is_carried(worker, predicate, sense):
            continue
        position = layout.first_agent if has_agent else layout.first_place
        atom = agent if has_agent else PLACE + place
        for drawn in cells(senses.drawn, predicate):
            cell = with_argument(layout, drawn, position, atom) if position >= 0 else drawn
            _look_up(worker, int(cell), sense)
        common = bodies.minds.values.common
        _check(worker, about(context, common, predicate, position, atom), sense, agent)
        if has_agent or not has_place:
            own = cells(bodies.minds.values.own, context.slot)
            _check(worker, about(context, own, predicate, position, atom), sense, agent)
        else:
            # This is on every hop, so it is left to the visit, which has the beliefs at hand.
            rest = with_argument(layout, int(predicate) << PREDICATE_SHIFT, position, atom)
            _signal(worker, Says.UNWRITTEN, rest, context.traits.sense_names[sense])


@kernel
def _check(worker: Worker, beliefs: Array[BelievedValue], sense: int, agent: int) -> None:
    """A view is closed: a cell that the mind has a belief about is seen, even if never written."""
    for believed in beliefs:
        if whose(worker.context, believed.literal) == agent:
            _look_up(worker, believed.literal, sense)


@kernel
def _read_relations(worker: Worker, other: int, sense: int) -> None:
    """The values between the mind and another whose start is drawn, and so may never be written."""
    pairs = worker.bodies.value_senses.drawn_pairs
    for at in range(len(pairs)):
        pair = pairs[at]
        layout = worker.context.knowledge.layouts[predicate_of(pair)]
        _look_up(worker, with_argument(layout, pair, 1, other), BODY)
        _look_up(worker, with_argument(layout, pair, 0, other), sense)


@kernel
def _look_up(worker: Worker, felt: int, sense: int) -> None:
    """Show a cell, given as the mind would put it, unless truth has just listed it."""
    truth = worker.bodies.truth
    cell = substitute(truth.facts.layouts, felt, SELF, own_name(worker))
    for listed in live(worker.cells):
        if listed.key == cell:
            return
    if exists(truth, cell):
        _show(worker, cell, value_of(truth, cell), sense)


@kernel(inline=True)
def _is_carried(worker: Worker, predicate: int, sense: int) -> bool:
    bodies = worker.bodies
    if sense == BODY:
        return bool(bodies.value_senses.feels[bodies.temperaments[worker.context.slot], predicate])
    return bool(bodies.value_senses.carries[sense, predicate])


@kernel
def _show(worker: Worker, cell: int, word: int, sense: int) -> None:
    context, predicate = worker.context, predicate_of(cell)
    if _is_carried(worker, predicate, sense):
        if context.knowledge.layouts[predicate].first_agent >= 0:
            cell = substitute(context.knowledge.layouts, cell, own_name(worker), SELF)
        stamp = FELT if sense == BODY else IN_VIEW
        _queue(worker, cell, word, context.traits.sense_names[sense], stamp)


@kernel(inline=True)
def _queue(worker: Worker, cell: int, word: int, source: int, tick: int) -> None:
    reading = push(worker.context.readings)
    reading.literal, reading.word, reading.mind = cell, word, worker.context.slot
    reading.source, reading.tick, reading.says = source, tick, Says.VALUE


@kernel(inline=True)
def _signal(worker: Worker, says: int, literal: int, source: int) -> None:
    reading = push(worker.context.readings)
    reading.says, reading.literal, reading.source = says, literal, source
    reading.mind = worker.context.slot
