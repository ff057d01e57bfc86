"""Reading and writing facts. A count of zero is no fact, and a plain fact has a count of one."""

import numpy as np

from tickwork.core.hashmap import lookup
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import COUNT
from tickwork.core.ragged import cells, delete, insert
from tickwork.core.rows import Array
from tickwork.core.terms import (
    AGENT,
    DENIED,
    FIRST_AGENT,
    PLACE,
    BuiltIn,
    argument_of,
    count_in,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.vector import Vector, push, reserve
from tickwork.truth.ledger import number_of
from tickwork.truth.state import ENDLESS, NOBODY, Fact, Facts, Truth


class Write(Code):
    ADD = 0
    SUBTRACT = 1
    AT_LEAST = 2
    BELOW = 3
    EXACTLY = 4


@kernel(inline=True)
def revised(count: int, how: int, amount: int) -> int:
    if how == Write.ADD:
        return count if count == ENDLESS else count + amount
    if how == Write.SUBTRACT:
        return count if count == ENDLESS else max(count - amount, 0)
    if how == Write.AT_LEAST:
        return max(count, amount)
    return min(count, max(amount - 1, 0)) if how == Write.BELOW else amount


@kernel
def row_of(truth: Truth, agent: int) -> int:
    """The row of the agent with this id, or NOBODY."""
    ids = truth.population.ids
    if 0 <= agent < len(ids) and ids[agent] == agent:
        return agent
    return lookup(truth.population.rows, agent)


@kernel(inline=True)
def set_bit(bits: Array[np.int64], index: int, value: bool) -> None:
    bit = -(1 << 63) if index & 63 == 63 else 1 << (index & 63)
    bits[index >> 6] = bits[index >> 6] | bit if value else bits[index >> 6] & ~bit


@kernel(inline=True)
def position(facts: Array[Fact], key: int) -> int:
    """How many of a home's facts come before this key."""
    low, high = 0, len(facts)
    while low < high:
        middle = (low + high) >> 1
        if facts[middle].key < key:
            low = middle + 1
        else:
            high = middle
    return low


@kernel(inline=True)
def count_at(store: Facts, home: int, key: int) -> int:
    facts = cells(store.lists, home)
    at = position(facts, key)
    return facts[at].count if at < len(facts) and facts[at].key == key else 0


@kernel
def address_of(truth: Truth, literal: int) -> tuple[int, int]:
    """The home and the key of a literal's subject."""
    store = truth.facts
    layout = store.layouts[predicate_of(literal)]
    own = layout.first_agent if layout.first_agent >= 0 else layout.first_place
    if own < 0:
        return store.nowhere, subject_of(literal)
    index = (literal >> layout.shifts[own]) & layout.masks[own]
    home = store.first_row + row_of(truth, index - 1) if layout.first_agent >= 0 else index
    return home, subject_of(literal) - (index << layout.shifts[own])


@kernel(inline=True)
def subject_at(truth: Truth, home: int, key: int) -> int:
    """The inverse of `address_of`, which serves for twins too."""
    store = truth.facts
    layout = store.layouts[predicate_of(key)]
    if home >= store.first_row:
        index = truth.population.ids[home - store.first_row] + 1
        return key + (index << layout.shifts[layout.first_agent])
    return key + (home << layout.shifts[layout.first_place]) if home < store.nowhere else key


@kernel
def count_of(truth: Truth, literal: int) -> int:
    """How many there are of a literal's subject, whether the literal affirms or denies it."""
    predicate = predicate_of(literal)
    if predicate != BuiltIn.AT_AGENT and predicate != BuiltIn.IS:
        home, key = address_of(truth, literal)
        return count_at(truth.facts, home, key)
    layout, population = truth.facts.layouts[predicate], truth.population
    row = row_of(truth, argument_of(layout, literal, 0) - FIRST_AGENT)
    if row == NOBODY:
        return 0
    is_kind = predicate == BuiltIn.IS
    actual = (
        population.kind_atoms[population.kinds[row]] if is_kind else PLACE + population.places[row]
    )
    return 1 if argument_of(layout, literal, 1) == actual else 0


@kernel(inline=True)
def is_true(truth: Truth, literal: int) -> bool:
    return (count_of(truth, literal) >= count_in(literal)) != (literal & DENIED != 0)


@kernel
def _list(truth: Truth, home: int, out: Vector[np.int64]) -> None:
    facts = cells(truth.facts.lists, home)
    reserve(out, len(facts))
    for at in range(len(facts)):
        subject = subject_at(truth, home, facts[at].key)
        out.cells[out.count + at] = with_count(subject, facts[at].count)
    out.count += len(facts)


@kernel(inline=True)
def facts_at(truth: Truth, place: int, out: Vector[np.int64]) -> None:
    """Append, in ascending order, every fact whose first place this is."""
    _list(truth, place, out)


@kernel(inline=True)
def facts_about(truth: Truth, row: int, out: Vector[np.int64]) -> None:
    """Append, in ascending order, every fact whose first agent this is."""
    _list(truth, truth.facts.first_row + row, out)


@kernel(inline=True)
def facts_nowhere(truth: Truth, out: Vector[np.int64]) -> None:
    _list(truth, truth.facts.nowhere, out)


@kernel
def _enter(store: Facts, home: int, at: int, key: int, count: int) -> None:
    fact = insert(store.lists, home, at)[at]
    fact.key, fact.count = key, count
    set_bit(store.holders[predicate_of(key)], home, True)


@kernel
def _strike(store: Facts, home: int, at: int, key: int) -> None:
    delete(store.lists, home, at)
    facts, predicate = cells(store.lists, home), predicate_of(key)
    earlier = at > 0 and predicate_of(facts[at - 1].key) == predicate
    later = at < len(facts) and predicate_of(facts[at].key) == predicate
    set_bit(store.holders[predicate], home, earlier or later)


@kernel(inline=True)
def _revise(store: Facts, home: int, key: int, how: int, amount: int) -> tuple[int, int]:
    """Returns the count before and after."""
    facts = cells(store.lists, home)
    at = position(facts, key)
    before = facts[at].count if at < len(facts) and facts[at].key == key else 0
    after = revised(before, how, amount)
    if after > COUNT and how == Write.ADD and before != ENDLESS:
        store.overflowed, after = 1, COUNT
    if before and after:
        facts[at].count = after
    elif after:
        _enter(store, home, at, key, after)
    elif before:
        _strike(store, home, at, key)
    return before, after


@kernel
def _echo(truth: Truth, home: int, key: int, before: int, after: int) -> None:
    """Tell a changed fact to its twin, and to the journal."""
    store, journal, predicate = truth.facts, truth.journal, predicate_of(key)
    layout, subject, place = store.layouts[predicate], subject_at(truth, home, key), -1
    if layout.first_place >= 0:
        place = argument_of(layout, subject, layout.first_place) - PLACE
    if store.twinned[predicate]:
        _revise(
            store,
            place,
            subject - (place << layout.shifts[layout.first_place]),
            Write.EXACTLY,
            after,
        )
    if store.watched[predicate]:
        number, changes = number_of(journal.ledger, home, key), journal.pending.facts
        if number == changes.count:
            change = push(changes)
            change.before, change.place, change.row = before, place, max(home - store.first_row, -1)
        changes.cells[number].literal = with_count(subject, after)


@kernel
def write(truth: Truth, home: int, key: int, how: int, amount: int) -> None:
    store, predicate = truth.facts, predicate_of(key)
    before, after = _revise(store, home, key, how, amount)
    if after != before and (store.twinned[predicate] or store.watched[predicate]):
        _echo(truth, home, key, before, after)


@kernel(inline=True)
def _set(truth: Truth, literal: int, count: int) -> None:
    home, key = address_of(truth, literal)
    if home != truth.facts.first_row + NOBODY and not mentions_the_dead(truth, key):
        write(truth, home, key, Write.EXACTLY, count)


@kernel
def mentions_the_dead(truth: Truth, key: int) -> bool:
    """Whether any agent but the first is not alive."""
    layout = truth.facts.layouts[predicate_of(key)]
    for at in range(layout.first_agent + 1, layout.arity):
        agent = argument_of(layout, key, at) - FIRST_AGENT
        if layout.tags[at] == AGENT and row_of(truth, agent) == NOBODY:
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
        own = 0 if literals[at] & DENIED else count_in(literals[at])
        _set(truth, literals[at], counts[at] if len(counts) else own)
