"""Claims: whatever a firing uses up is gathered, shared out by lot, and only then committed.

The result is that of taking all firings one by one in order of rank, each winning all of its claims
or none. Only those that want something of which there is too little are really put in order.
"""

from typing import Any

import numpy as np

from tickwork.core.kernel import Code, kernel
from tickwork.core.ragged import cells
from tickwork.core.random import stream
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.core.terms import BuiltIn, predicate_of
from tickwork.core.vector import Vector, live, push
from tickwork.truth.facts import Write, count_at, revised
from tickwork.truth.joins import Identity, Reference, amount_in, draw_for, home_in, key_in
from tickwork.truth.ledger import NONE, Ledger, number_of, wipe
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.table import NO_SLOT, Table


class Outcome(Code):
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


class Supply(Row):
    amount: I8
    demand: I8


class Claim(Row):
    firing: I4
    supply: I4
    amount: I4
    """Negative for room that the firing frees."""
    previous: I4


class Claims(Tables):
    ledger: Ledger
    supplies: Vector[Supply]
    claims: Vector[Claim]
    contested: int
    last: Array[np.int32]
    """By firing, the last of its contested claims."""
    ranks: Array[np.int64]
    outcomes: Array[np.int8]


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
    claim.firing, claim.supply, claim.amount = firing, number, amount


@kernel
def claim_facts(truth: Truth, table: Table, claims: Claims, fact: Reference, how: int) -> None:
    """Claim what is taken, or the whole of what is retracted."""
    for row in range(table.rows):
        home, key = home_in(table, fact, row), key_in(truth, table, fact, row)
        count = count_at(truth.facts, home, key)
        if count != ENDLESS or how != Write.SUBTRACT:
            amount = amount_in(table, fact, row) if how == Write.SUBTRACT else count
            _claim(claims, table.first + row, home, key, amount, count)


@kernel
def claim_load(truth: Truth, table: Table, claims: Claims, fact: Reference, how: int) -> None:
    """Claim, or free, room in what an agent carries."""
    for row in range(table.rows):
        home = home_in(table, fact, row)
        room = truth.population.carries[home - truth.facts.first_row]
        if room == ENDLESS:
            continue
        for held in cells(truth.facts.lists, home):
            room -= held.count if predicate_of(held.key) == BuiltIn.HOLDS else 0
        count = count_at(truth.facts, home, key_in(truth, table, fact, row))
        gain = revised(count, how, amount_in(table, fact, row)) - count
        _claim(claims, table.first + row, home, Scarce.LOAD, gain, max(room, 0))


@kernel
def claim_each(
    truth: Truth, table: Table, claims: Claims, slot: int, key: int, supply: int
) -> None:
    """Claim one of something that each value of a slot has, or with no slot, that the world has."""
    for row in range(table.rows):
        home = 0 if slot == NO_SLOT else table.cells[slot, row]
        _claim(claims, table.first + row, home, key, 1, supply)


@kernel
def claim_room(truth: Truth, table: Table, claims: Claims, slot: int, place_slot: int) -> None:
    """Claim room at a place, unless the agent is there already. One yet unborn has no slot."""
    for row in range(table.rows):
        place = table.cells[place_slot, row]
        if slot == NO_SLOT or truth.population.places[table.cells[slot, row]] != place:
            _claim(claims, table.first + row, place, Scarce.ROOM, 1, truth.places.room[place])


@kernel
def _link_contested(claims: Claims) -> None:
    for number in range(claims.claims.count):
        claim = claims.claims.cells[number]
        supply = claims.supplies.cells[claim.supply]
        if supply.demand > supply.amount:
            claim.previous, claims.last[claim.firing] = claims.last[claim.firing], number


@kernel
def _rank(truth: Truth, table: Table, claims: Claims, identity: Identity, index: int) -> None:
    """Draw lots. The bits of `index` hold the firing's number, so no two ranks are equal."""
    draws = stream(truth.seed, identity.purpose, truth.tick)
    for row in range(table.rows):
        firing = table.first + row
        claims.ranks[firing] = draw_for(truth, table, identity, draws, row) & ~index | firing


@kernel(inline=True)
def _spend(claims: Claims, firing: int, sign: int) -> None:
    number = claims.last[firing]
    while number != NONE:
        claim = claims.claims.cells[number]
        claims.supplies.cells[claim.supply].demand += sign * claim.amount
        number = claim.previous


@kernel(inline=True)
def _verdict(claims: Claims, firing: int) -> int:
    number = claims.last[firing]
    while number != NONE:
        claim = claims.claims.cells[number]
        supply = claims.supplies.cells[claim.supply]
        if claim.amount > 0 and supply.demand > supply.amount:
            if Scarce.LOAD <= claims.ledger.entries[claim.supply].key <= Scarce.ROOM:
                return Outcome.FULL
            return Outcome.UNMET if claim.amount > supply.amount else Outcome.LOST_CLAIM
        number = claim.previous
    return Outcome.DONE


@kernel
def _share_out(claims: Claims, firings: Array[np.int64]) -> None:
    """From here on, a supply's `demand` is what has been granted."""
    for supply in live(claims.supplies):
        supply.demand = 0
    for turn in range(len(firings)):
        firing = firings[turn]
        if claims.outcomes[firing] != Outcome.REFUSED:
            _spend(claims, firing, 1)
            claims.outcomes[firing] = _verdict(claims, firing)
            if claims.outcomes[firing] != Outcome.DONE:
                _spend(claims, firing, -1)


class Lottery:
    """The order of precedence among a round's firings, and who wins in that order."""

    KERNELS = (open_round, _link_contested, _rank, _share_out)

    def __init__(
        self, truth: Truth, claims: Claims, entrants: list[tuple[Table, Identity | None]]
    ) -> None:
        """Firings with no identity draw no lots, and go in the order of their rows."""
        firings = sum(table.rows for table, _ in entrants)
        self._claims, self._index = claims, (1 << firings.bit_length()) - 1
        claims.last = np.full(firings, NONE, np.int32)
        claims.ranks, claims.outcomes = np.arange(firings), np.zeros(firings, np.int8)
        _link_contested(claims)
        for table, identity in entrants:
            if identity:
                _rank(truth, table, claims, identity, self._index)
        self._contenders = self.in_order((claims.last != NONE).nonzero()[0])

    def in_order(self, firings: Any) -> Any:
        ranks = self._claims.ranks[firings]
        ranks.sort()
        return ranks & self._index

    def draw(self) -> None:
        """Set the outcome of every firing but those that are REFUSED, which stand aside."""
        _share_out(self._claims, self._contenders)
