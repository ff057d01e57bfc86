"""Where facts are kept. A count of zero is no fact, and a plain fact has a count of one.

A fact is stored at its **home**: its first agent, or else its first place, or else nowhere. Its
**key** is the fact with that argument blanked, so one key finds `(fed self)` at a million homes.
A fact with both an agent and a place has a **twin** at the place.

A predicate with few keys, such as `(has agent thing)`, has a **dense column**: a bit or a count
for each key, in words that every home has. Any other fact is in its home's sorted list. Which of
the two holds a fact changes only how fast it is found.
"""

from typing import Any, NamedTuple

import numpy as np

from tickwork.core.containers.bitset import bitset, has_bit, put_bit, with_room_for
from tickwork.core.containers.ragged import Ragged, cells, delete, insert
from tickwork.core.containers.search import lower_bound
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import AGENT, PREDICATE_SHIFT, BuiltIn, Layout, predicate_of
from tickwork.core.rows import I4, I8, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables, lengthened

ARGUMENTS = (1 << PREDICATE_SHIFT) - 1
WORD_BITS = 32
MOST_COUNTS, MOST_WORDS = 12, 16
"""A home's words fit a cache line."""
PLACES, AGENTS = 0, 1


class Fact(Row):
    key: I8
    count: I4


class Side(Row):
    """The words of all places, or of all agents. A home's start at `base + home * stride`."""

    base: I8
    stride: I4
    counts: I4
    """How many of them hold a count. The rest hold bits."""


class DenseColumn(Row):
    size: I4
    """It holds the keys whose one argument has an index below this."""
    shift: I4
    """Of that argument, in a key."""
    offset: I4
    """Of its first key, in bits."""
    width: I4
    side: I4
    is_whole: Flag
    """Whether its predicate has one key and no other."""


class Facts(Tables):
    words: Array[np.int32]
    lists: Ragged[Fact]
    """By home. Homes are the places, `nowhere`, an empty one, and then the rows of agents."""
    nowhere: Derived[int]
    first_row: Derived[int]
    """The home of row 0. That of NOBODY is thus the empty one."""
    sides: Derived[Array[Side]]
    dense_columns: Derived[Array[DenseColumn]]
    dense_keys: Derived[Matrix[np.int64]]
    """By side and offset, the key that lies there."""
    listed: Derived[Array[np.int64]]
    """A bit for each home whose list is not empty."""
    holders: Derived[Matrix[np.int64]]
    """By predicate, a bit for each home that may have a fact of it."""
    layouts: Derived[Array[Layout]]
    twinned: Derived[Array[np.bool_]]
    by_row: Derived[Array[np.bool_]]
    """By predicate, whether its agents are rows. `by_row.py` says why."""
    watched: Derived[Array[np.bool_]]
    relations: Derived[Array[np.int32]]
    """The predicates with several agents."""
    overflowed: Derived[int]

    def lay_out(self, vocabulary: Vocabulary, holdings: bool) -> None:
        """Give a dense column to what fits. `holdings` says whether agents may hold anything."""
        layouts = self.layouts = vocabulary.layouts
        self.nowhere, self.first_row = vocabulary.place_count, vocabulary.place_count + 2
        self.twinned = (layouts["first_agent"] >= 0) & (layouts["first_place"] >= 0)
        self.watched = np.zeros(len(layouts), bool)
        self.by_row = np.array([each in vocabulary.by_row for each in range(len(layouts))])
        self.relations = np.flatnonzero((layouts["tags"] == AGENT).sum(axis=1) > 1).astype(np.int32)
        self.holders = np.zeros((len(layouts), 0), np.int64)
        self.dense_columns = np.zeros(len(layouts), DenseColumn)
        self.dense_keys = np.zeros((2, MOST_WORDS * WORD_BITS), np.int64)
        bits = [0, 0]
        for predicate in range(BuiltIn.HOLDS if holdings else BuiltIn.AT_THING, len(layouts)):
            if predicate != BuiltIn.IS and not vocabulary.attribute_of(predicate):
                self._make_dense(vocabulary, predicate, bits)
        strides = [-(-each // WORD_BITS) for each in bits]
        counts = self.dense_columns["size"][[BuiltIn.AT_THING, BuiltIn.HOLDS]]
        bases = 0, self.nowhere * strides[PLACES] - (self.first_row - 1) * strides[AGENTS]
        self.sides = np.array(list(zip(bases, strides, counts, strict=True)), Side)

    def _make_dense(self, vocabulary: Vocabulary, predicate: int, bits: list[int]) -> None:
        _, _, shifts, _, place, agent = vocabulary.layouts[predicate].item()
        sorts, home = vocabulary.predicates[predicate].sorts, agent if agent >= 0 else place
        others = [at for at, sort in enumerate(sorts) if at != home and sort != "count"]
        if home < 0 or [sorts[at] for at in others] not in ([], ["thing"], ["kind"]):
            return
        side, is_counted = AGENTS if agent >= 0 else PLACES, "count" in sorts
        keys = 1 + max(vocabulary.sorts[sorts[others[0]]].values(), default=-1) if others else 1
        size = min(keys, MOST_COUNTS if is_counted else MOST_WORDS * WORD_BITS - bits[side])
        shift, width = int(shifts[others[0]]) if others else 0, WORD_BITS if is_counted else 1
        self.dense_columns[predicate] = size, shift, bits[side], width, side, not others
        for index in range(size):
            self.dense_keys[side, bits[side]] = (predicate << PREDICATE_SHIFT) + (index << shift)
            bits[side] += width

    def words_for(self, rows: int) -> int:
        base, stride, _ = np.asarray(self.sides)[AGENTS].item()
        return int(base + (self.first_row + rows) * stride)

    def by_home(self, words: Any, rows: int) -> tuple[Any, Any]:
        """The words of the places, and those of NOBODY and then of the rows, as two matrices."""
        places, agents = self.sides["stride"].tolist()
        split = self.nowhere * places
        return words[:split].reshape(self.nowhere, places), words[split:].reshape(rows + 1, agents)

    def set_rows(self, rows: int) -> None:
        self.words = lengthened(self.words, self.words_for(rows))
        self.lists.set_rows(self.first_row + rows)
        self.holders = with_room_for(self.holders, len(self.lists))
        self.listed = with_room_for(self.listed, len(self.lists))

    def reindex(self) -> None:
        lists, homes = self.lists.snapshot(), len(self.lists)
        self.listed = bitset(lists["lengths"] > 0)
        self.holders = with_room_for(np.zeros((len(self.layouts), 0), np.int64), homes)
        predicates = lists["cells"]["key"] >> PREDICATE_SHIFT
        owners = np.arange(homes).repeat(lists["lengths"])
        sides = self.by_home(np.asarray(self.words), homes - self.first_row)
        for predicate, dense in enumerate(np.asarray(self.dense_columns)):
            size, _, offset, width, side, _ = dense.item()
            if not (size or len(predicates)):
                continue
            has = np.zeros(homes, bool)
            has[owners[predicates == predicate]] = True
            mask, first = ((1 << size * width) - 1) << offset, (0, self.first_row - 1)[side]
            for word, column in enumerate(sides[side].view(np.uint32).T):
                if own := (mask >> word * WORD_BITS) % 2**WORD_BITS:
                    has[first : first + len(column)] |= column & own != 0
            self.holders[predicate] = bitset(has)


class Spot(NamedTuple):
    """Where to find a key at any home. A mask of 0 means in the list."""

    key: int
    base: int
    stride: int
    shift: int
    mask: int
    echoes: bool
    """Whether a twin or the journal must hear of a change."""


@kernel(inline=True)
def spot_of(store: Facts, key: int) -> Spot:
    dense = store.dense_columns[predicate_of(key)]
    side, index = store.sides[dense.side], (key & ARGUMENTS) >> dense.shift
    offset = dense.offset + index * dense.width
    mask = ((1 << dense.width) - 1) * (index < dense.size)
    echoes = store.twinned[predicate_of(key)] | store.watched[predicate_of(key)]
    return Spot(key, side.base + (offset >> 5), as_int64(side.stride), offset & 31, mask, echoes)


@kernel(inline=True)
def position(facts: Array[Fact], key: int) -> int:
    """How many of a list's facts come before this key."""
    return lower_bound(facts["key"], 0, len(facts), key)


@kernel
def _listed_count(store: Facts, home: int, key: int) -> int:
    if not has_bit(store.listed, home):
        return 0
    facts = cells(store.lists, home)
    at = position(facts, key)
    return facts[at].count if at < len(facts) and facts[at].key == key else 0


@kernel(inline=True)
def dense_count(store: Facts, home: int, spot: Spot) -> int:
    return (store.words[spot.base + home * spot.stride] >> spot.shift) & spot.mask


@kernel(inline=True)
def count_at(store: Facts, home: int, spot: Spot) -> int:
    return dense_count(store, home, spot) if spot.mask else _listed_count(store, home, spot.key)


@kernel
def set_listed(store: Facts, home: int, key: int, count: int) -> None:
    """Change a listed fact's count to one that it does not have."""
    facts, predicate = cells(store.lists, home), predicate_of(key)
    at = position(facts, key)
    if count:
        if at == len(facts) or facts[at].key != key:
            facts = insert(store.lists, home, at)
        facts[at].key, facts[at].count = key, count
        may_have = True
    else:
        earlier = at > 0 and predicate_of(facts[at - 1].key) == predicate
        later = at + 1 < len(facts) and predicate_of(facts[at + 1].key) == predicate
        may_have = earlier or later or store.dense_columns[predicate].size > 0
        delete(store.lists, home, at)
    put_bit(store.holders[predicate], home, may_have)
    put_bit(store.listed, home, store.lists.spans[home].length > 0)


@kernel(inline=True)
def set_dense(store: Facts, home: int, spot: Spot, before: int, after: int) -> None:
    store.words[spot.base + home * spot.stride] ^= (before ^ after) << spot.shift
    if spot.mask == 1 or not before:
        predicate = predicate_of(spot.key)
        if after or store.dense_columns[predicate].is_whole:
            put_bit(store.holders[predicate], home, after > 0)
