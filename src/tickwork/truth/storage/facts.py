"""Reading and writing facts, by home and key or as literals."""

import numpy as np

from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.hashmap import lookup
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import lowest_one, prefetch, window
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import (
    AGENT,
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    PLACE,
    PREDICATE_SHIFT,
    BuiltIn,
    argument_of,
    count_in,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.prefetch import ahead
from tickwork.core.rows import Array
from tickwork.truth.state import ENDLESS, NOBODY, Truth
from tickwork.truth.storage.fact_index import fetch_entry, number_of
from tickwork.truth.storage.fact_store import (
    AGENTS,
    PLACES,
    WORD_BITS,
    Facts,
    Spot,
    count_at,
    set_dense,
    set_listed,
    spot_of,
)

AHEAD = 12
"""How many writes before their turn a home's words are asked for."""


class Write(Code):
    ADD = 0
    SUBTRACT = 1
    AT_LEAST = 2
    BELOW = 3


@kernel(inline=True)
def revised(count: int, how: int, amount: int) -> int:
    if how == Write.ADD:
        return count if count == ENDLESS else count + amount
    if how == Write.SUBTRACT:
        return count if count == ENDLESS else max(count - amount, 0)
    return max(count, amount) if how == Write.AT_LEAST else min(count, max(amount - 1, 0))


@kernel
def row_of(truth: Truth, agent: int) -> int:
    """The row of the agent with this id, or NOBODY."""
    population = truth.population
    untouched = population.alive == population.born and not population.rows.count
    is_a_row = 0 <= agent < min(population.born, len(population.ids))
    if is_a_row and (untouched or population.ids[agent] == agent):
        return agent
    return lookup(population.rows, agent)


@kernel(inline=True)
def id_of(truth: Truth, row: int) -> int:
    """The id of a living agent. Where nobody has been born to another's row, it costs no load."""
    return truth.population.ids[row] if truth.population.rows.count else row


@kernel(inline=True)
def row_in(truth: Truth, predicate: int, index: int) -> int:
    """The row of the agent that an argument's index stands for, or NOBODY."""
    if not truth.facts.by_row[predicate]:
        return row_of(truth, index - 1)
    ids = truth.population.ids
    return index - 1 if 0 < index <= len(ids) and ids[index - 1] != NOBODY else NOBODY


@kernel
def address_of(truth: Truth, literal: int) -> tuple[int, int]:
    """The home and the key of a literal's subject."""
    store = truth.facts
    layout = store.layouts[predicate_of(literal)]
    own = layout.first_agent if layout.first_agent >= 0 else layout.first_place
    if own < 0:
        return store.nowhere, subject_of(literal)
    index = (literal >> layout.shifts[own]) & layout.masks[own]
    home = index
    if layout.first_agent >= 0:
        home = store.first_row + row_in(truth, predicate_of(literal), index)
    return home, subject_of(literal) - (index << layout.shifts[own])


@kernel(inline=True)
def _subject(store: Facts, key: int, side: int, index: int) -> int:
    """A key with its blank filled by the index of an agent's or a place's atom."""
    layout = store.layouts[predicate_of(key)]
    own = layout.first_agent if side == AGENTS else max(layout.first_place, 0)
    return key + (index << layout.shifts[own])


@kernel(inline=True)
def subject_at(truth: Truth, home: int, key: int) -> int:
    """The inverse of `address_of`."""
    store = truth.facts
    if home >= store.first_row:
        row = home - store.first_row
        agent = row if store.by_row[predicate_of(key)] else id_of(truth, row)
        return _subject(store, key, AGENTS, agent + 1)
    return _subject(store, key, PLACES, home if home < store.nowhere else 0)


@kernel
def count_of(truth: Truth, literal: int) -> int:
    """How many there are of a literal's subject, whether the literal affirms or denies it."""
    predicate = predicate_of(literal)
    if predicate != BuiltIn.AT_AGENT and predicate != BuiltIn.IS:
        home, key = address_of(truth, literal)
        return count_at(truth.facts, home, spot_of(truth.facts, key))
    layout, population = truth.facts.layouts[predicate], truth.population
    row = row_of(truth, argument_of(layout, literal, 0) - FIRST_AGENT)
    if row == NOBODY:
        return 0
    if predicate == BuiltIn.IS:
        actual = population.kind_atoms[population.kinds[row]]
    else:
        actual = PLACE + population.places[row]
    return 1 if argument_of(layout, literal, 1) == actual else 0


@kernel(inline=True)
def is_true(truth: Truth, literal: int) -> bool:
    return (count_of(truth, literal) >= count_in(literal)) != (literal & DENIED != 0)


@kernel
def list_facts(store: Facts, home: int, index: int, out: Vector[np.int64]) -> None:
    """Append a home's facts in ascending order, each with its blank filled by `index`."""
    first, side = out.count, AGENTS if home > store.nowhere else PLACES
    words = store.sides[side]
    goods = BuiltIn.HOLDS if side == AGENTS else BuiltIn.AT_THING
    counted = _subject(store, goods << PREDICATE_SHIFT, side, index) - (goods << PREDICATE_SHIFT)
    for word in range(words.stride if home != store.nowhere else 0):
        value = store.words[words.base + home * words.stride + word] & (2**WORD_BITS - 1)
        if word < words.counts:
            # Whether a stock is there is anybody's guess, so it is written and then counted or not.
            key = store.dense_keys[side, word * WORD_BITS]
            append(out, key + counted + (min(value, MOST_COUNT) << 1))
            out.count -= value == 0
            continue
        while value:
            key = store.dense_keys[side, word * WORD_BITS + lowest_one(value)]
            append(out, with_count(_subject(store, key, side, index), 1))
            value &= value - 1
    if has_bit(store.listed, home):
        for fact in cells(store.lists, home):
            # A literal that holds rows means nothing outside truth, so only its key is listed.
            if not store.by_row[predicate_of(fact.key)] or (side == AGENTS and not index):
                _insert(out, first, with_count(_subject(store, fact.key, side, index), fact.count))


@kernel(inline=True)
def _insert(out: Vector[np.int64], first: int, literal: int) -> None:
    at = out.count
    append(out, literal)
    while at > first and out.cells[at - 1] > literal:
        out.cells[at], out.cells[at - 1] = out.cells[at - 1], literal
        at -= 1


@kernel(inline=True)
def facts_at(truth: Truth, place: int, out: Vector[np.int64]) -> None:
    """Append, in ascending order, every fact whose first place this is."""
    list_facts(truth.facts, place, place, out)


@kernel(inline=True)
def facts_about(truth: Truth, row: int, out: Vector[np.int64]) -> None:
    """Append, in ascending order, every fact whose first agent this is."""
    list_facts(truth.facts, truth.facts.first_row + row, id_of(truth, row) + 1, out)


@kernel(inline=True)
def facts_nowhere(truth: Truth, out: Vector[np.int64]) -> None:
    list_facts(truth.facts, truth.facts.nowhere, 0, out)


@kernel(inline=True)
def has_facts_at(truth: Truth, place: int) -> bool:
    side, present = truth.facts.sides[PLACES], 0
    for word in window(truth.facts.words, place * side.stride, side.stride):
        present |= word
    return present != 0 or has_bit(truth.facts.listed, place)


@kernel(inline=True)
def dense_bits_at(truth: Truth, place: int) -> int:
    """A bit for each count that is dense at a place, and then its first word of bits."""
    side, present = truth.facts.sides[PLACES], 0
    words = window(truth.facts.words, place * side.stride, side.stride)
    for word in range(side.counts):
        present |= (words[word] != 0) << word
    return present | words[side.counts] << side.counts if side.counts < side.stride else present


@kernel(inline=True)
def prefetch_at(truth: Truth, place: int) -> None:
    """Start loading a place's facts."""
    prefetch(truth.facts.words, place * truth.facts.sides[PLACES].stride)


@kernel(inline=True)
def prefetch_about(truth: Truth, row: int) -> None:
    words = truth.facts.sides[AGENTS]
    prefetch(truth.facts.words, words.base + (truth.facts.first_row + row) * words.stride)


@kernel
def _echo(truth: Truth, home: int, key: int, before: int, after: int) -> None:
    """Tell a changed fact to its twin, and to the journal."""
    store, journal, predicate = truth.facts, truth.journal, predicate_of(key)
    layout, row = store.layouts[predicate], max(home - store.first_row, NOBODY)
    subject, has_a_place = subject_at(truth, home, key), layout.first_place >= 0
    place = argument_of(layout, subject, layout.first_place) - PLACE if has_a_place else -1
    if store.twinned[predicate]:
        set_listed(store, place, subject - (place << layout.shifts[layout.first_place]), after)
    if store.watched[predicate]:
        number, changes = number_of(journal.ledger, home, key), journal.pending.facts
        if number == changes.count:
            first = push(changes)
            first.before, first.place, first.row = before, place, row
        changes.cells[number].literal = with_count(subject, after)


@kernel(inline=True)
def change(truth: Truth, home: int, spot: Spot, before: int, after: int) -> None:
    """Write a fact. For one that is dense and has no echo, this is just `set_dense`."""
    if spot.mask:
        set_dense(truth.facts, home, spot, before, after)
    elif after != before:
        set_listed(truth.facts, home, spot.key, after)
    if spot.echoes and after != before:
        _echo(truth, home, spot.key, before, after)


@kernel
def write(truth: Truth, home: int, key: int, count: int) -> None:
    spot = spot_of(truth.facts, key)
    change(truth, home, spot, count_at(truth.facts, home, spot), count)


@kernel(inline=True)
def _set(truth: Truth, literal: int, count: int) -> None:
    home, key = address_of(truth, literal)
    if home != truth.facts.first_row + NOBODY and not mentions_the_dead(truth, key):
        write(truth, home, key, count)


@kernel
def mentions_the_dead(truth: Truth, key: int) -> bool:
    """Whether any agent but the first is not alive."""
    layout = truth.facts.layouts[predicate_of(key)]
    for at in range(layout.first_agent + 1, layout.arity):
        index = argument_of(layout, key, at) - AGENT
        if layout.tags[at] == AGENT and row_in(truth, predicate_of(key), index) == NOBODY:
            return True
    return False


@kernel
def write_fact(truth: Truth, literal: int) -> None:
    """Make a stored fact so, with exactly its count. One that mentions the dead is passed over."""
    _set(truth, literal, 0 if literal & DENIED else count_in(literal))


@kernel
def write_facts(truth: Truth, literals: Array[np.int64], counts: Array[np.int64]) -> None:
    """`write_fact` for each. `counts`, unless it is empty, overrides theirs and can be larger."""
    for at in range(len(literals)):
        later, key = address_of(truth, ahead(literals, at, AHEAD))
        prefetch_about(truth, later - truth.facts.first_row)
        if truth.facts.watched[predicate_of(key)]:
            fetch_entry(truth.journal.ledger, later, key)
        own = 0 if literals[at] & DENIED else count_in(literals[at])
        _set(truth, literals[at], counts[at] if len(counts) else own)
