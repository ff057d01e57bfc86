"""The kernels that conditions compile to. Each is one pass over a table of bindings."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import reserve
from tickwork.core.jit.intrinsics import count_ones, lowest_one, window, wrap
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import predicate_of
from tickwork.core.random import GOLDEN, blend, happens, stream
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.truth.query.bindings import (
    NO_SLOT,
    Bindings,
    narrow,
    pair_with_each,
    reserve_rows,
    widen,
)
from tickwork.truth.state import FEW, Truth
from tickwork.truth.storage.fact_store import Spot, count_at, dense_count, position, spot_of
from tickwork.truth.storage.facts import id_of, row_in
from tickwork.truth.storage.population import sort_occupants


class Index(Code):
    KIND = 0
    AGENTS_WITH = 1
    PLACES_WITH = 2


class KeyField(Row):
    """A slot of the table, and where its value lies in a key."""

    slot: I4
    is_agent: I4
    shift: I4
    mask: I4


class Reference(Tables):
    """A stored fact, as each row of a table would fill it in."""

    home: int
    home_slot: int
    key: int
    given: Array[KeyField]
    sought: Array[KeyField]
    blanks: int
    """The bits of a key that are sought."""
    amount: int
    amount_slot: int


class Operand(NamedTuple):
    """A constant, plus a column unless the mask is 0. It is stale once the table has grown."""

    constant: int
    column: Any
    mask: int


@kernel(inline=True)
def index_in(truth: Truth, table: Bindings, field: KeyField, row: int) -> int:
    """The index of a cell's atom, which for an agent goes by its id and not by its row."""
    cell = table.cells[field.slot, row]
    return id_of(truth, cell) + 1 if field.is_agent else cell


@kernel(inline=True)
def spot_in(truth: Truth, table: Bindings, fact: Reference, row: int) -> Spot:
    key = fact.key
    for at in range(len(fact.given)):
        key += index_in(truth, table, fact.given[at], row) << fact.given[at].shift
    return spot_of(truth.facts, key)


@kernel(inline=True)
def operand(table: Bindings, constant: int, slot: int) -> Operand:
    return Operand(constant, table.cells[max(slot, 0)], 0 if slot == NO_SLOT else -1)


@kernel(inline=True)
def operands(table: Bindings, fact: Reference) -> tuple[Operand, Operand]:
    """The homes and the amounts."""
    return operand(table, fact.home, fact.home_slot), operand(table, fact.amount, fact.amount_slot)


@kernel(inline=True)
def value(of: Operand, row: int) -> int:
    return of.constant + (of.column[row] & of.mask)


@kernel
def look_up(truth: Truth, table: Bindings, fact: Reference, wanted: bool, binds: bool) -> None:
    """Keep the rows for which there is at least that amount, or is not. It may bind the count."""
    homes, least = operands(table, fact)
    picks, counts, kept = table.picks, table.cells[table.width], 0
    spot = spot_of(truth.facts, fact.key)
    if spot.mask and not len(fact.given):
        for row in range(table.rows):
            counts[row] = dense_count(truth.facts, value(homes, row), spot)
    else:
        for row in range(table.rows):
            counts[row] = count_at(truth.facts, value(homes, row), spot_in(truth, table, fact, row))
    for row in range(table.rows):
        count = counts[row]
        picks[kept], counts[kept] = row, count
        kept += (count >= value(least, row)) == wanted
    narrow(table, kept)
    table.width += binds


@kernel
def _bind_sought(
    truth: Truth, table: Bindings, fact: Reference, key: int, row: int, found: int
) -> int:
    reserve_rows(table, found + 1)
    for offset in range(len(fact.sought)):
        field = fact.sought[offset]
        index = (key >> field.shift) & field.mask
        cell = row_in(truth, predicate_of(fact.key), index) if field.is_agent else index
        table.cells[table.width + offset, found] = cell
    table.picks[found] = row
    return found + 1


@kernel
def match(truth: Truth, table: Bindings, fact: Reference) -> None:
    """Bind what is sought to each fact at the home that agrees with the rest."""
    store, found = truth.facts, 0
    dense = store.dense_columns[predicate_of(fact.key)]
    for row in range(table.rows):
        home = value(operand(table, fact.home, fact.home_slot), row)
        key = spot_in(truth, table, fact, row).key
        for index in range(dense.size):
            if count_at(store, home, spot_of(store, key + (index << dense.shift))):
                found = _bind_sought(truth, table, fact, index << dense.shift, row, found)
        facts = cells(store.lists, home)
        at = position(facts, key)
        while at < len(facts) and facts[at].key <= key | fact.blanks:
            if facts[at].key & ~fact.blanks == key:
                found = _bind_sought(truth, table, fact, facts[at].key, row, found)
            at += 1
    widen(table, found, len(fact.sought))


@kernel
def _each_bit(table: Bindings, bits: Array[np.int64], first: int, end: int) -> None:
    words, most, found = range(first >> 6, (end + 63) >> 6), 0, 0
    for word in words:
        most += count_ones(bits[word])
    reserve_rows(table, most)
    column = table.cells[table.width]
    for word in words:
        left, start = bits[word], word << 6
        if left == -1 and first <= start <= end - 64:
            whole = window(column, found, 64)
            for at in range(64):
                whole[at] = start - first + at
            found, left = found + 64, 0
        while left:
            index = start + lowest_one(left)
            left &= wrap(left - 1)
            column[np.uint32(found)] = index - first
            found += (first <= index) & (index < end)
    pair_with_each(table, found)


@kernel
def scan(truth: Truth, table: Bindings, index: int, of: int) -> None:
    """Bind each agent of a kind, or each agent or place that has a fact of a predicate."""
    facts, rows = truth.facts, len(truth.population.ids)
    bits = truth.population.members[index] if of == Index.KIND else facts.holders[index]
    first = facts.first_row if of == Index.AGENTS_WITH else 0
    _each_bit(table, bits, first, facts.nowhere if of == Index.PLACES_WITH else first + rows)


@kernel
def of_kind(truth: Truth, table: Bindings, slot: int, kind: int, wanted: bool) -> None:
    picks, agents, kept = table.picks, table.cells[slot], 0
    for row in range(table.rows):
        picks[kept] = row
        kept += (truth.population.kinds[agents[row]] == kind) == wanted
    narrow(table, kept)


@kernel
def standing(truth: Truth, table: Bindings, slot: int, place_slot: int) -> None:
    """Keep the agents that stand at the place, or with no such slot bind where they stand."""
    picks, agents, kept = table.picks, table.cells[slot], 0
    if place_slot == NO_SLOT:
        places = table.cells[table.width]
        for row in range(table.rows):
            places[row] = truth.population.places[agents[row]]
        table.width += 1
        return
    for row in range(table.rows):
        picks[kept] = row
        kept += truth.population.places[agents[row]] == table.cells[place_slot, row]
    narrow(table, kept)


@kernel
def occupying(truth: Truth, table: Bindings, slot: int) -> None:
    """Bind each agent that stands at the place."""
    sort_occupants(truth)
    starts, agents = truth.occupants.starts, truth.occupants.rows
    places, found = table.cells[slot], 0
    most = FEW
    for row in range(table.rows):
        most += starts[places[row] + 1] - starts[places[row]]
    reserve_rows(table, most)
    picks, places, column = table.picks, table.cells[slot], table.cells[table.width]
    for row in range(table.rows):
        first, count = starts[places[row]], starts[places[row] + 1] - starts[places[row]]
        for at in range(FEW):
            picks[found + at], column[found + at] = row, agents[first + at]
        for at in range(FEW, count):
            picks[found + at], column[found + at] = row, agents[first + at]
        found += count
    widen(table, found, 1)


class Identity(Tables):
    """What a row's random numbers depend on, beside the seed and the tick. Never its position."""

    purpose: int
    fields: Array[KeyField]


@kernel
def draw_lots(truth: Truth, table: Bindings, identity: Identity) -> Array[np.int64]:
    """A random number for each row. The next call overwrites them."""
    truth.scratch.count = 0
    reserve(truth.scratch, table.rows)
    lots = window(truth.scratch.cells, 0, table.rows)
    draws = stream(truth.seed, identity.purpose, truth.tick)
    for row in range(len(lots)):
        lots[row] = 0
    for field in identity.fields:
        column, is_agent = table.cells[field.slot], field.is_agent
        for row in range(len(lots)):
            index = id_of(truth, column[row]) + 1 if is_agent else column[row]
            lots[row] = wrap(lots[row] * GOLDEN + index)
    for row in range(len(lots)):
        lots[row] = blend(draws, lots[row])
    return lots


@kernel
def by_chance(truth: Truth, table: Bindings, identity: Identity, chance: int) -> None:
    lots, picks, kept = draw_lots(truth, table, identity), table.picks, 0
    for row in range(len(lots)):
        picks[kept] = row
        kept += happens(lots[row], chance)
    narrow(table, kept)
