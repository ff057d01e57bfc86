"""Claims: whatever a firing uses up is gathered, shared out by lot, and only then committed.

The result is that of taking all firings one by one in order of rank, each winning all of its claims
or none. Only those that want something of which there is too little are really put in order.
"""

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, live, push, reserve
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import BuiltIn, predicate_of
from tickwork.core.rows import I4, I8, Array, Flag, Row
from tickwork.core.state import Tables
from tickwork.truth.query.bindings import NO_SLOT, ORIGIN, Bindings, narrow
from tickwork.truth.query.joins import (
    Identity,
    KeyField,
    Reference,
    draw_lots,
    index_in,
    operand,
    operands,
    spot_in,
    value,
)
from tickwork.truth.space.movement import length_into
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.storage.fact_index import NONE, FactIndex, number_of, wipe
from tickwork.truth.storage.fact_store import AGENTS, Facts, count_at, dense_count, spot_of
from tickwork.truth.storage.facts import Write, revised


class FiringResult(Code):
    DONE = 0
    UNMET = 1
    LOST_CLAIM = 2
    REFUSED = 3
    SHUT = 4
    FULL = 5


class Scarce(Code):
    """The keys of what can be claimed besides facts. Laws take those below, for `:once`."""

    ROOM = -1
    ROOM_ANYWHERE = -2
    LOAD = -3
    LIFE = -4
    FEET = -5
    TURN = -6
    ENTRY = -7


class Supply(Row):
    amount: I8
    demand: I8


class Claim(Row):
    firing: I4
    supply: I4
    amount: I4
    """Negative for room that the firing frees."""
    previous: I4
    is_whole: Flag
    """Whether it is for all of a fact, which a firing claims once however often it retracts it."""
    is_needed: Flag
    """If not, it uses up what later firings need, but its own firing can do without."""


class Claims(Tables):
    ledger: FactIndex
    supplies: Vector[Supply]
    claims: Vector[Claim]
    alone: int
    """Whether no other effect of this round claims the same sort of thing as the next one."""
    contested: int
    last: Vector[np.int32]
    """By firing, the last of its contested claims."""
    outcomes: Vector[np.int8]
    ranks: Vector[np.int64]
    """The low bits of a rank are its firing's number, so no two are equal."""
    number_mask: int


@kernel
def open_round(claims: Claims) -> None:
    wipe(claims.ledger)
    claims.supplies.count = claims.claims.count = claims.contested = 0


@kernel(inline=True)
def _claim(claims: Claims, firing: int, home: int, key: int, amount: int, supply: int) -> None:
    number = number_of(claims.ledger, home, key)
    if number == claims.supplies.count:
        fresh = push(claims.supplies)
        fresh.amount, fresh.demand = supply, 0
    claims.supplies.cells[number].demand += max(amount, 0)
    claims.contested |= claims.supplies.cells[number].demand > supply
    claim = push(claims.claims)
    claim.firing, claim.supply, claim.amount, claim.is_whole = firing, number, amount, False
    claim.is_needed = True


@kernel(inline=True)
def _mark_whole(claims: Claims, is_needed: bool) -> None:
    claim = claims.claims.cells[claims.claims.count - 1]
    claim.is_whole, claim.is_needed = True, is_needed


@kernel
def _are_distinct(table: Bindings, slot: int) -> bool:
    """Whether no two rows agree in a slot, judged by the cheap sign that they ascend."""
    column, descents = table.cells[max(slot, 0)], 0
    for row in range(table.rows - 1):
        descents += column[row] >= column[row + 1]
    return table.rows == 1 or (slot != NO_SLOT and descents == 0)


@kernel
def claim_facts(
    truth: Truth, table: Bindings, claims: Claims, fact: Reference, how: int, is_needed: bool
) -> None:
    """Claim what is taken, or the whole of what is retracted."""
    homes, amounts = operands(table, fact)
    spot = spot_of(truth.facts, fact.key)
    unrivalled = claims.alone and _are_distinct(table, fact.home_slot)
    if unrivalled and spot.mask and not len(fact.given):
        short = 0
        for row in range(table.rows):
            short += dense_count(truth.facts, value(homes, row), spot) < value(amounts, row)
        if not short:
            return
    for row in range(table.rows):
        spot = spot_in(truth, table, fact, row) if len(fact.given) else spot
        count = count_at(truth.facts, value(homes, row), spot)
        amount = value(amounts, row) if how == Write.SUBTRACT else count
        plenty = (unrivalled and amount <= count) or (count == ENDLESS and how == Write.SUBTRACT)
        if not plenty:
            _claim(claims, table.first + row, value(homes, row), spot.key, amount, count)
            if how != Write.SUBTRACT:
                _mark_whole(claims, is_needed)


@kernel
def claim_cells(truth: Truth, table: Bindings, claims: Claims, cell: Reference) -> None:
    """Claim the cell that a `set` writes, once however often a firing sets it."""
    if not (claims.alone and _are_distinct(table, cell.home_slot)):
        homes = operand(table, cell.home, cell.home_slot)
        for row in range(table.rows):
            key = spot_in(truth, table, cell, row).key
            _claim(claims, table.first + row, value(homes, row), key, 1, 1)
            _mark_whole(claims, True)


class Absence(Tables):
    """That no fact has these arguments, whatever its others are. An assertion uses it up."""

    key: int
    """The predicate, and the arguments that are constants."""
    fields: Array[KeyField]
    home: int
    """Says which arguments count. It is negative, so no stored fact has it."""


@kernel
def claim_absence(
    truth: Truth, table: Bindings, claims: Claims, absence: Absence, is_needed: bool
) -> None:
    fields = absence.fields
    if claims.alone and _are_distinct(table, fields[0].slot if len(fields) else NO_SLOT):
        return
    for row in range(table.rows):
        key = absence.key
        for at in range(len(fields)):
            key += index_in(truth, table, fields[at], row) << fields[at].shift
        _claim(claims, table.first + row, absence.home, key, 1, 1)
        _mark_whole(claims, is_needed)


@kernel
def _load_of(store: Facts, home: int) -> int:
    words, load = store.sides[AGENTS], 0
    for word in range(words.counts):
        load += store.words[words.base + home * words.stride + word]
    for held in cells(store.lists, home):
        load += held.count if predicate_of(held.key) == BuiltIn.HOLDS else 0
    return load


@kernel
def claim_load(truth: Truth, table: Bindings, claims: Claims, fact: Reference, how: int) -> None:
    """Claim, or free, room in what an agent carries."""
    homes, amounts = operands(table, fact)
    for row in range(table.rows):
        home = value(homes, row)
        carries = truth.population.carries[home - truth.facts.first_row]
        if carries != ENDLESS:
            count = count_at(truth.facts, home, spot_in(truth, table, fact, row))
            gain = revised(count, how, value(amounts, row)) - count
            room = carries - _load_of(truth.facts, home)
            _claim(claims, table.first + row, home, Scarce.LOAD, gain, max(room, 0))


@kernel
def claim_each(
    truth: Truth, table: Bindings, claims: Claims, slot: int, key: int, supply: int
) -> None:
    """Claim one of something that each value of a slot has, or with no slot, that the world has."""
    if not (claims.alone and supply and _are_distinct(table, slot)):
        homes = operand(table, 0, slot)
        for row in range(table.rows):
            _claim(claims, table.first + row, value(homes, row), key, 1, supply)


@kernel
def claim_room(
    truth: Truth, table: Bindings, claims: Claims, slot: int, place_slot: int, exit_slot: int
) -> None:
    """Claim room at a place, unless the agent is there already. One yet unborn has no slot.

    `exit_slot` is where the same firing sends somebody from that place, whose room will then do.
    """
    for row in range(table.rows):
        place = table.cells[place_slot, row]
        is_there = slot != NO_SLOT and truth.population.places[table.cells[slot, row]] == place
        if not is_there and (exit_slot == NO_SLOT or table.cells[exit_slot, row] == place):
            _claim(claims, table.first + row, place, Scarce.ROOM, 1, truth.places.room[place])


@kernel
def claim_entry(truth: Truth, table: Bindings, claims: Claims, slot: int, place_slot: int) -> None:
    """Nobody is moved into a cell that is blocked to them, which is a claim that none can win."""
    for row in range(table.rows):
        agent, place = table.cells[slot, row], table.cells[place_slot, row]
        is_there = truth.population.places[agent] == place
        if not (is_there or length_into(truth.places.terrain, place, agent)):
            _claim(claims, table.first + row, place, Scarce.ENTRY, 1, 0)


@kernel
def link_contested(claims: Claims, firings: int) -> None:
    claims.last.count = claims.outcomes.count = claims.ranks.count = 0
    reserve(claims.last, firings)
    reserve(claims.outcomes, firings)
    last, outcomes = claims.last.cells, claims.outcomes.cells
    for firing in range(firings):
        last[firing], outcomes[firing] = NONE, FiringResult.DONE
    for number in range(claims.claims.count):
        claim = claims.claims.cells[number]
        supply, claim.previous = claims.supplies.cells[claim.supply], last[claim.firing]
        is_contested = supply.demand > supply.amount and not _is_repeated(claims, claim)
        last[claim.firing] = number if is_contested else claim.previous


@kernel(inline=True)
def _is_repeated(claims: Claims, claim: Claim) -> bool:
    number, is_repeated = claim.previous if claim.is_whole else NONE, False
    while number != NONE:
        earlier = claims.claims.cells[number]
        is_repeated |= earlier.is_whole and earlier.supply == claim.supply
        number = earlier.previous
    return is_repeated


@kernel
def rank(truth: Truth, table: Bindings, claims: Claims, identity: Identity, everyone: bool) -> None:
    """Rank those in contention. With no identity all draw the same, and keep their order."""
    lots, last = draw_lots(truth, table, identity), claims.last.cells
    reserve(claims.ranks, len(lots))
    ranks, count = claims.ranks.cells, claims.ranks.count
    for row in range(len(lots)):
        ranks[count] = lots[row] & ~claims.number_mask | table.first + row
        count += everyone | (last[table.first + row] != NONE)
    claims.ranks.count = count


@kernel(inline=True)
def _spend(claims: Claims, firing: int, sign: int) -> None:
    number = claims.last.cells[firing]
    while number != NONE:
        claim = claims.claims.cells[number]
        claims.supplies.cells[claim.supply].demand += sign * claim.amount
        number = claim.previous


@kernel(inline=True)
def _verdict(claims: Claims, firing: int) -> int:
    number = claims.last.cells[firing]
    while number != NONE:
        claim = claims.claims.cells[number]
        supply = claims.supplies.cells[claim.supply]
        if claim.is_needed and claim.amount > 0 and supply.demand > supply.amount:
            key = claims.ledger.entries[claim.supply].key
            if key == Scarce.ROOM or key == Scarce.ROOM_ANYWHERE or key == Scarce.LOAD:
                return FiringResult.FULL
            if key == Scarce.ENTRY:
                return FiringResult.SHUT
            return FiringResult.UNMET if claim.amount > supply.amount else FiringResult.LOST_CLAIM
        number = claim.previous
    return FiringResult.DONE


@kernel
def share_out(claims: Claims) -> None:
    """Set the outcomes, in order of rank. Those that are REFUSED stand aside.

    From here on, a supply's `demand` is what has been granted.
    """
    outcomes = claims.outcomes.cells
    for supply in live(claims.supplies):
        supply.demand = 0
    for lot in live(claims.ranks):
        firing = lot & claims.number_mask
        if outcomes[firing] != FiringResult.REFUSED:
            _spend(claims, firing, 1)
            outcomes[firing] = _verdict(claims, firing)
            if outcomes[firing] != FiringResult.DONE:
                _spend(claims, firing, -1)


@kernel
def drop_losers(table: Bindings, claims: Claims) -> None:
    """Leave the winners in a table, and list the rest beside it."""
    picks, outcomes, kept = table.picks, claims.outcomes.cells, 0
    reserve(table.losers, table.rows)
    for row in range(table.rows):
        loser, outcome = table.losers.cells[row - kept], outcomes[table.first + row]
        picks[kept], loser.origin, loser.outcome = row, table.cells[ORIGIN, row], outcome
        kept += outcome == FiringResult.DONE
    table.losers.count = table.rows - kept
    narrow(table, kept)


CONTEST = (open_round, link_contested, rank, share_out, drop_losers)
"""The kernels that any claim needs."""
