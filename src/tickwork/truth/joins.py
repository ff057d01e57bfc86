"""The kernels that conditions compile to. Each is one pass over a table of bindings."""

import numpy as np

from tickwork.core.kernel import Code, kernel
from tickwork.core.machine_ops import count_ones, lowest_one, wrap
from tickwork.core.ragged import cells
from tickwork.core.random import GOLDEN, blend, happens, stream
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.truth.facts import count_at, position, row_of
from tickwork.truth.population import agents_at, sort_occupants
from tickwork.truth.state import Truth
from tickwork.truth.table import NO_SLOT, Table, branch, narrow, reserve_rows, widen


class Index(Code):
    KIND = 0
    AGENTS_WITH = 1
    PLACES_WITH = 2


class Field(Row):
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
    given: Array[Field]
    sought: Array[Field]
    blanks: int
    """The bits of a key that are sought."""
    amount: int
    amount_slot: int


@kernel(inline=True)
def index_in(truth: Truth, table: Table, field: Field, row: int) -> int:
    """The index of a cell's atom, which for an agent goes by its id and not by its row."""
    cell = table.cells[field.slot, row]
    return truth.population.ids[cell] + 1 if field.is_agent else cell


@kernel(inline=True)
def home_in(table: Table, fact: Reference, row: int) -> int:
    return fact.home if fact.home_slot == NO_SLOT else fact.home + table.cells[fact.home_slot, row]


@kernel(inline=True)
def key_in(truth: Truth, table: Table, fact: Reference, row: int) -> int:
    key = fact.key
    for at in range(len(fact.given)):
        key += index_in(truth, table, fact.given[at], row) << fact.given[at].shift
    return key


@kernel(inline=True)
def amount_in(table: Table, fact: Reference, row: int) -> int:
    return fact.amount if fact.amount_slot == NO_SLOT else table.cells[fact.amount_slot, row]


@kernel
def look_up(truth: Truth, table: Table, fact: Reference, wanted: bool, binds: bool) -> None:
    """Keep the rows for which there is at least that amount, or is not. It may bind the count."""
    picks, counts, kept = table.picks, table.cells[table.width], 0
    for row in range(table.rows):
        count = count_at(truth.facts, home_in(table, fact, row), key_in(truth, table, fact, row))
        picks[kept], counts[kept] = row, count
        kept += (count >= amount_in(table, fact, row)) == wanted
    narrow(table, kept)
    table.width += binds


@kernel
def match(truth: Truth, table: Table, fact: Reference) -> None:
    """Bind what is sought to each fact at the home that agrees with the rest."""
    found = 0
    for row in range(table.rows):
        facts = cells(truth.facts.lists, home_in(table, fact, row))
        key = key_in(truth, table, fact, row)
        at = position(facts, key)
        while at < len(facts) and facts[at].key <= key | fact.blanks:
            if facts[at].key & ~fact.blanks == key:
                reserve_rows(table, found + 1)
                for offset, field in enumerate(fact.sought):
                    index = (facts[at].key >> field.shift) & field.mask
                    cell = row_of(truth, index - 1) if field.is_agent else index
                    table.cells[table.width + offset, found] = cell
                table.picks[found] = row
                found += 1
            at += 1
    widen(table, found, len(fact.sought))


@kernel
def _each_bit(table: Table, bits: Array[np.int64], first: int, end: int) -> None:
    words, most, found = range(first >> 6, (end + 63) >> 6), 0, 0
    for word in words:
        most += count_ones(bits[word])
    reserve_rows(table, most * table.rows)
    picks, column = table.picks, table.cells[table.width]
    for row in range(table.rows):
        for word in words:
            left = bits[word]
            while left:
                index = (word << 6) + lowest_one(left)
                left &= wrap(left - 1)
                picks[found], column[found] = row, index - first
                found += first <= index < end
    widen(table, found, 1)


@kernel
def scan(truth: Truth, table: Table, index: int, of: int) -> None:
    """Bind each agent of a kind, or each agent or place that has a fact of a predicate."""
    facts, rows = truth.facts, len(truth.population.ids)
    bits = truth.population.members[index] if of == Index.KIND else facts.holders[index]
    first = facts.first_row if of == Index.AGENTS_WITH else 0
    _each_bit(table, bits, first, facts.nowhere if of == Index.PLACES_WITH else first + rows)


@kernel
def of_kind(truth: Truth, table: Table, slot: int, kind: int, wanted: bool) -> None:
    picks, agents, kept = table.picks, table.cells[slot], 0
    for row in range(table.rows):
        picks[kept] = row
        kept += (truth.population.kinds[agents[row]] == kind) == wanted
    narrow(table, kept)


@kernel
def standing(truth: Truth, table: Table, slot: int, place_slot: int) -> None:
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
def occupying(truth: Truth, table: Table, slot: int) -> None:
    """Bind each agent that stands at the place."""
    sort_occupants(truth)
    found = 0
    for row in range(table.rows):
        agents = agents_at(truth, table.cells[slot, row])
        reserve_rows(table, found + len(agents))
        for agent in agents:
            found = branch(table, found, row, agent)
    widen(table, found, 1)


class Identity(Tables):
    """What a row's random numbers depend on, beside the seed and the tick. Never its position."""

    purpose: int
    fields: Array[Field]


@kernel(inline=True)
def draw_for(truth: Truth, table: Table, identity: Identity, draws: int, row: int) -> int:
    binding = 0
    for at in range(len(identity.fields)):
        binding = wrap(binding * GOLDEN + index_in(truth, table, identity.fields[at], row))
    return blend(draws, binding)


@kernel
def by_chance(truth: Truth, table: Table, identity: Identity, chance: int) -> None:
    draws, picks, kept = stream(truth.seed, identity.purpose, truth.tick), table.picks, 0
    for row in range(table.rows):
        picks[kept] = row
        kept += happens(draw_for(truth, table, identity, draws, row), chance)
    narrow(table, kept)
