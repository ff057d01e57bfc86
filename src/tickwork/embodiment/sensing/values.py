"""Step 3 of the tick for values: whenever a mind is marked, its senses list those in view."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    PLACE,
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
from tickwork.embodiment.state import Bodies, Pending, Utterance, Worker, atom_of
from tickwork.logic.knowledge import find
from tickwork.minds.beliefs.store import whose
from tickwork.minds.beliefs.views import about, sense_in
from tickwork.minds.context import attend
from tickwork.minds.state import SENSE_BITS, Seen
from tickwork.minds.traits import BODY, NONE
from tickwork.minds.values.state import FELT, IN_VIEW, BelievedValue
from tickwork.minds.values.store import believe_value
from tickwork.truth.state import NOBODY, Changes
from tickwork.truth.storage.facts import count_of, facts_about, facts_at
from tickwork.truth.storage.population import agents_at
from tickwork.truth.storage.values import exists, value_of, values_about, values_at, values_nowhere


@kernel
def route_values(worker: Worker, changes: Changes) -> None:
    """Mark whoever could perceive a change that `route` does not see.

    Minds whose forms read the clock are woken too, since time alone can change what they want.
    """
    bodies = worker.bodies
    bodies.value_senses.told.count = 0
    clear(bodies.value_senses.last_told)
    for change in live(bodies.truth.values.changed):
        slot = bodies.slots[change.row] if change.row != NOBODY else NONE
        alert(bodies, predicate_of(change.literal), change.place, slot)
        _announce(bodies, change.literal, change.row, change.place)
    for moved in live(changes.facts):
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
    told.earlier = lookup(senses.last_told, slot)
    store(senses.last_told, slot, senses.told.count - 1)
    bodies.pending[slot] |= Pending.TOUCHED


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


@kernel(short_loops=True)
def sense_values(worker: Worker, slot: int, feels_change: int) -> int:
    """Queue a mind's readings, and return whether it has any use for a delivery."""
    bodies, senses, before = (
        worker.bodies,
        worker.bodies.value_senses,
        worker.context.readings.count,
    )
    if feels_change:
        _read_agent(worker, bodies.rows[slot], BODY)
    looks = senses.looks[bodies.temperaments[slot]] or bodies.has_feeds
    for view in cells(bodies.minds.views, slot):
        if looks and senses.shows_values[sense_in(view)]:
            _read_view(worker, view >> SENSE_BITS, sense_in(view))
    at = lookup(senses.last_told, slot) if senses.told.count else MISSING
    while at != MISSING:
        told = senses.told.cells[at]
        _queue(worker, told.literal, told.word, told.source, told.tick)
        at = told.earlier
    return int(looks or worker.context.readings.count > before)


@kernel(inline=True)
def _read_view(worker: Worker, place: int, sense: int) -> None:
    bodies, truth = worker.bodies, worker.bodies.truth
    worker.cells.count = worker.facts.count = 0
    if place == bodies.minds.traits.nowhere:
        values_nowhere(truth, worker.cells)
        _read_cells(worker, sense, NONE, NONE)
        return
    values_at(truth, place, worker.cells)
    if bodies.value_senses.has_exact_stocks:
        facts_at(truth, place, worker.facts)
    _read_cells(worker, sense, place, NONE)
    if bodies.senses.rows[sense].sees_agents:
        for row in agents_at(truth, place):
            if row != bodies.rows[worker.context.slot]:
                _read_agent(worker, row, sense)
                _read_relations(worker, atom_of(bodies, row), sense)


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
        position = layout.first_agent if has_agent else layout.first_place
        atom = agent if has_agent else PLACE + place
        for drawn in cells(senses.drawn, predicate):
            cell = with_argument(layout, drawn, position, atom) if position >= 0 else drawn
            _look_up(worker, int(cell), sense)
        own, common = cells(bodies.minds.values.own, context.slot), bodies.minds.values.common
        _check(worker, about(context, own, predicate, position, atom), sense, agent)
        _check(worker, about(context, common, predicate, position, atom), sense, agent)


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
    cell = substitute(truth.facts.layouts, felt, SELF, _own_atom(worker))
    for listed in live(worker.cells):
        if listed.key == cell:
            return
    if exists(truth, cell):
        _show(worker, cell, value_of(truth, cell), sense)


@kernel(inline=True)
def _own_atom(worker: Worker) -> int:
    return atom_of(worker.bodies, worker.bodies.rows[worker.context.slot])


@kernel
def _show(worker: Worker, cell: int, word: int, sense: int) -> None:
    bodies, context, predicate = worker.bodies, worker.context, predicate_of(cell)
    if sense == BODY:
        is_carried = bodies.value_senses.feels[bodies.temperaments[context.slot], predicate]
    else:
        is_carried = bodies.value_senses.carries[sense, predicate]
    if is_carried:
        if context.knowledge.layouts[predicate].first_agent >= 0:
            cell = substitute(context.knowledge.layouts, cell, _own_atom(worker), SELF)
        stamp = FELT if sense == BODY else IN_VIEW
        _queue(worker, cell, word, context.traits.sense_names[sense], stamp)


@kernel(inline=True)
def _queue(worker: Worker, cell: int, word: int, source: int, tick: int) -> None:
    reading = push(worker.context.readings)
    reading.literal, reading.word, reading.mind = cell, word, worker.context.slot
    reading.source, reading.tick = source, tick
