"""Births, moves and deaths, and who stands where."""

from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.bitset import bitset, put_bit, with_room_for
from tickwork.core.containers.hashmap import discard, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live, push
from tickwork.core.errors import LimitExceeded
from tickwork.core.jit.intrinsics import lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import predicate_of, subject_of
from tickwork.core.state import lengthened
from tickwork.truth.state import ENDLESS, FEW, NEWBORN, NOBODY, UNMOVED, UNPLACED, Truth
from tickwork.truth.storage.facts import list_facts, mentions_the_dead, write
from tickwork.truth.storage.values import clear_row, forget_dead_cells, start_row


@kernel(inline=True)
def relocate(truth: Truth, row: int, place: int) -> None:
    origin, journal = truth.population.places[row], truth.journal
    truth.population.places[row] = place
    truth.occupants.current = 0
    if truth.places.capacity:
        if origin != UNPLACED:
            truth.places.room[origin] += 1
        truth.places.room[place] -= 1
    if journal.open and journal.origins[row] == UNMOVED:
        journal.origins[row] = origin
        move = push(journal.pending.moves)
        move.row, move.origin = row, origin


@kernel(inline=True)
def _enrol(truth: Truth, row: int, living: bool) -> None:
    members = truth.population.members
    put_bit(members[truth.population.kinds[row]], row, living)
    put_bit(members[len(members) - 1], row, living)
    truth.population.alive += 1 if living else -1
    truth.occupants.current = 0


@kernel(inline=True)
def bear(truth: Truth, kind: int, carries: int) -> int:
    """Give a new agent a free row. It has yet to be placed."""
    population = truth.population
    population.free.count -= 1
    row, agent = population.free.cells[population.free.count], population.born
    population.born += 1
    population.ids[row], population.kinds[row] = agent, kind
    population.places[row], population.carries[row] = UNPLACED, carries
    if row != agent:
        store(population.rows, agent, row)
    _enrol(truth, row, True)
    start_row(truth.values, row)
    if truth.journal.open:
        truth.journal.origins[row] = NEWBORN
        append(truth.journal.pending.born, row)
    return row


@kernel(inline=True)
def bury(truth: Truth, row: int) -> None:
    """Remove an agent and the facts at its home. `forget_the_dead` removes those at others."""
    population, journal, home = truth.population, truth.journal, truth.facts.first_row + row
    truth.scratch.count = 0
    list_facts(truth.facts, home, 0, truth.scratch)
    for literal in live(truth.scratch):
        write(truth, home, subject_of(literal), 0)
    clear_row(truth, row)
    agent, place = population.ids[row], population.places[row]
    if journal.open and journal.origins[row] != NEWBORN:
        death = push(journal.pending.died)
        death.row, death.id = row, agent
        death.place = place if journal.origins[row] == UNMOVED else journal.origins[row]
    if truth.places.capacity:
        truth.places.room[place] += 1
    _enrol(truth, row, False)
    discard(population.rows, agent)
    population.ids[row] = NOBODY
    append(population.leaving, row)


@kernel
def forget_the_dead(truth: Truth) -> None:
    facts = truth.facts
    forget_dead_cells(truth)
    for predicate in facts.relations:
        for word in range(facts.first_row >> 6, facts.holders.shape[1]):
            bits = facts.holders[predicate, word]
            while bits:
                home = (word << 6) + lowest_one(bits)
                bits &= wrap(bits - 1)
                for at in range(len(cells(facts.lists, home)) - 1, -1, -1):
                    key = cells(facts.lists, home)[at].key
                    about = home >= facts.first_row and predicate_of(key) == predicate
                    if about and mentions_the_dead(truth, key):
                        write(truth, home, key, 0)


@kernel
def sort_occupants(truth: Truth) -> None:
    """Bring `agents_at` up to date, by a counting sort that puts the free rows last."""
    occupants, ids, places = truth.occupants, truth.population.ids, truth.population.places
    if occupants.current:
        return
    starts, nowhere, total = occupants.starts, truth.places.count, 0
    for place in range(len(starts)):
        starts[place] = 0
    for row in range(len(ids)):
        starts[nowhere if ids[row] == NOBODY else places[row]] += 1
    for place in range(len(starts)):
        total += starts[place]
        starts[place] = total
    for row in range(len(ids) - 1, -1, -1):
        place = nowhere if ids[row] == NOBODY else places[row]
        starts[place] -= 1
        occupants.rows[starts[place]] = row
    occupants.current = 1


@kernel(inline=True)
def agents_at(truth: Truth, place: int) -> Any:
    """A view of the rows that stand at a place, ascending."""
    starts = truth.occupants.starts
    return window(truth.occupants.rows, starts[place], starts[place + 1] - starts[place])


def make_room(truth: Truth, births: int, vocabulary: Vocabulary) -> None:
    """Have a free row for each of these births, or refuse them all."""
    population = truth.population
    if population.alive + births > limits.POPULATION:
        raise LimitExceeded(
            f"at tick {truth.tick} the population would reach {population.alive + births:,}, "
            f"over the limit of {limits.POPULATION:,}"
        )
    if population.born + births > vocabulary.most_agents:
        widest = vocabulary.births_limited_by
        raise LimitExceeded(
            f"at tick {truth.tick} over {vocabulary.most_agents:,} agents would have been born, "
            f"which is as many as {repr(widest) if widest else 'a world'} can name"
        )
    if births <= population.free.count:
        return
    rows = len(population.ids)
    most = most_rows(vocabulary)
    if rows + births - population.free.count > most:
        raise LimitExceeded(
            f"at tick {truth.tick} there would be over {most:,} agents at once, which is as many "
            "as the predicate with the most arguments can name"
        )
    extra = min(max(births - population.free.count, rows // 4), most - rows)
    population.ids = _longer(population.ids, extra, NOBODY)
    for name in ("kinds", "places", "carries"):
        setattr(population, name, lengthened(getattr(population, name), rows + extra))
    population.free.extend(np.arange(rows + extra - 1, rows - 1, -1))
    population.members = with_room_for(population.members, rows + extra)
    truth.journal.origins = _longer(truth.journal.origins, extra, UNMOVED)
    truth.facts.set_rows(rows + extra)
    truth.values.set_rows(rows + extra)
    truth.occupants.rows, truth.occupants.current = np.zeros(rows + extra + FEW, np.int32), 0


def most_rows(vocabulary: Vocabulary) -> int:
    layouts = (vocabulary.layouts[each] for each in vocabulary.by_row)
    return int(min((each["masks"][each["first_agent"]] for each in layouts), default=2**31 - 1))


def _longer(column: Any, extra: int, value: int) -> Any:
    return np.concatenate([column, np.full(extra, value, column.dtype)])


def reindex(truth: Truth) -> None:
    """Work out everything that follows from the population, the facts and the journal."""
    truth.facts.reindex()
    index_population(truth)


def index_population(truth: Truth) -> None:
    population, places = truth.population, truth.places
    ids, rows = np.asarray(population.ids), len(population.ids)
    alive = ids != NOBODY
    living = np.flatnonzero(alive)
    strays = living[ids[living] != living]
    population.rows.fill(ids[strays], strays)
    kinds = [alive & (population.kinds == kind) for kind in range(len(population.kind_atoms))]
    population.members = np.array([bitset(each) for each in (*kinds, alive)])

    if places.capacity:
        standing = population.places[living]
        crowd = np.bincount(standing[standing != UNPLACED], minlength=places.count)
        cell = np.arange(places.count) < places.grid.width * places.grid.height
        places.room = (np.where(cell, places.capacity, ENDLESS) - crowd).astype(np.int32)
    truth.occupants.starts = np.zeros(places.count + 1, np.int32)
    truth.occupants.rows, truth.occupants.current = np.zeros(rows + FEW, np.int32), 0

    pending, origins = truth.journal.pending, np.full(rows, UNMOVED, np.int32)
    origins[pending.moves.values["row"]] = pending.moves.values["origin"]
    origins[pending.born.values] = NEWBORN
    truth.journal.origins = origins
