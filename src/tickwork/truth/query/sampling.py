"""Pairs that are each kept with a small chance, found without listing all the pairs.

The values that a row could be paired with are cut into blocks, by id. In each block the row skips
from one kept id to the next, by gaps with the geometric distribution. So every pair is kept
independently, and whether it is depends on its own ids alone, as with a draw for each pair.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tickwork.core.containers.search import lower_bound
from tickwork.core.jit.intrinsics import shift_right
from tickwork.core.kernel import kernel
from tickwork.core.random import CERTAIN, blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.truth.query.bindings import NO_SLOT, Bindings, branch, reserve_rows, widen
from tickwork.truth.query.context import Context, Step
from tickwork.truth.query.joins import Identity, draw_lots
from tickwork.truth.state import NOBODY, Truth

SMALL = CERTAIN // 64
"""Above this chance, a draw for each pair costs little more than the pairs that are kept."""
_MOST_BLOCK_BITS = 20


class Pairing(NamedTuple):
    """A step of a plan that binds one more variable to each of many values."""

    step: int
    earlier: list[str]
    """The names that were bound before it."""
    is_agent: bool
    place_slot: int
    """Where the agents must stand, or NO_SLOT if the values are the same for every row."""


class Candidates(Tables):
    keys: Array[np.int64]
    """Ascending. The high half of each is its place, or 0, and the low half its id or index."""
    cells: Array[np.int32]
    gaps: Array[np.int64]
    """The chance that a gap is at most 0, 1, 2 and so on, for as many as a block has ids."""
    place_slot: int


def sampling(
    context: Context, pairing: Pairing, every: Step, identity: Identity, chance: int
) -> Step:
    """A step in place of `every`, which would make all the pairs."""
    truth, probability = context.truth, float(Fraction(chance, CERTAIN))
    size = 1 << min((CERTAIN // max(chance, 1)).bit_length(), _MOST_BLOCK_BITS)
    misses = np.cumprod(np.r_[1.0, np.full(size - 1, 1 - probability)])
    gaps = (np.cumsum(probability * misses) * CERTAIN).astype(np.int64)
    candidates = Candidates(gaps=gaps, place_slot=pairing.place_slot)
    context.needs(sample)

    def step(table: Bindings) -> None:
        ids, places = np.asarray(truth.population.ids), np.asarray(truth.population.places)
        if pairing.place_slot == NO_SLOT:
            table.inner.load(1, 2)
            every(table.inner)
            cells = np.array(table.inner.column(1))
            keys = (ids[cells] if pairing.is_agent else cells).astype(np.int64)
        else:
            cells = np.flatnonzero(ids != NOBODY).astype(np.int32)
            keys = (places[cells].astype(np.int64) << 32) + ids[cells]
        order = keys.argsort()
        candidates.keys, candidates.cells = keys[order], cells[order]
        sample(truth, table, identity, candidates)

    return step


@kernel
def sample(truth: Truth, table: Bindings, identity: Identity, candidates: Candidates) -> None:
    lots, keys, gaps, found = draw_lots(truth, table, identity), candidates.keys, candidates.gaps, 0
    for row in range(len(lots)):
        slot = candidates.place_slot
        group = 0 if slot == NO_SLOT else table.cells[slot, row] << 32
        at = lower_bound(keys, 0, len(keys), group)
        while at < len(keys) and keys[at] < group + (1 << 32):
            key = keys[at] & -len(gaps)
            end, last = key + len(gaps), min(at + len(gaps), len(keys))
            draw = blend(lots[row], key - group)
            while key < end:
                key += lower_bound(gaps, 0, len(gaps), shift_right(draw, 2) + 1)
                at = lower_bound(keys, at, last, min(key, end))
                if key < end and at < last and keys[at] == key:
                    reserve_rows(table, found + 1)
                    found = branch(table, found, row, candidates.cells[at])
                key, draw = key + 1, blend(draw, 0)
            at = lower_bound(keys, at, last, end)
    widen(table, found, 1)
