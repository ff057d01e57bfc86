"""Reading and writing the values of attributes, by home and key or by literal."""

import math

import numpy as np

from tickwork.core.containers.ragged import cells, insert, resize
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import prefetch, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    AGENT,
    INDEX,
    PLACE,
    PREDICATE_SHIFT,
    argument_of,
    predicate_of,
)
from tickwork.core.random import blend
from tickwork.core.reals import bits_of, gaussian, real_of, unit
from tickwork.core.rows import Array
from tickwork.language.attributes import clamped, clamped_real
from tickwork.truth.state import NOBODY, Truth
from tickwork.truth.storage.fact_index import number_of, wipe
from tickwork.truth.storage.fact_store import position
from tickwork.truth.storage.facts import address_of, mentions_the_dead, subject_at
from tickwork.truth.storage.value_store import Cell, Initial, Owner, Values, dense_column, is_a_run

_MOST_FETCHED = 4


@kernel(inline=True)
def first_home(truth: Truth, owner: int) -> int:
    """The home of the first word of a dense column."""
    if owner == Owner.AGENT:
        return truth.facts.first_row
    return truth.facts.nowhere if owner == Owner.WORLD else 0


@kernel
def _unwritten(truth: Truth, home: int, key: int) -> int:
    """A start that is drawn depends on the cell's arguments alone, so it need not be kept."""
    storage, bounds = (
        truth.values.storage[predicate_of(key)],
        truth.values.ranges[predicate_of(key)],
    )
    if storage.start == Initial.PLAIN:
        return bounds.start
    draw, literal = storage.draws, subject_at(truth, home, key)
    layout = truth.facts.layouts[predicate_of(key)]
    for at in range(layout.arity):
        atom = argument_of(layout, literal, at)
        if len(truth.values.word_keys) and atom < AGENT:
            keys = truth.values.word_keys if atom < PLACE else truth.values.place_keys
            atom = (atom & ~INDEX) + keys[atom & INDEX]
        draw = blend(draw, atom)
    first, second = real_of(storage.first), real_of(storage.second)
    value = first + second * (unit(draw) if storage.start == Initial.UNIFORM else gaussian(draw))
    return clamped(bounds, bits_of(value) if bounds.is_real else math.floor(value))


@kernel
def word_at(truth: Truth, home: int, key: int) -> int:
    """The home must not be that of NOBODY."""
    values, owner = truth.values, truth.values.storage[predicate_of(key)].owner
    if owner != Owner.SPARSE:
        return dense_column(values, predicate_of(key))[home - first_home(truth, owner)]
    own = cells(values.lists, home)
    at = position(own, key)
    return own[at].word if at < len(own) and own[at].key == key else _unwritten(truth, home, key)


@kernel
def set_word(truth: Truth, home: int, key: int, word: int) -> None:
    """Clamp a word, and write it."""
    values, predicate = truth.values, predicate_of(key)
    storage, word = values.storage[predicate], clamped(values.ranges[predicate], word)
    if storage.is_watched and word != word_at(truth, home, key):
        note_change(truth, home, key, word_at(truth, home, key))
    if storage.owner != Owner.SPARSE:
        dense_column(values, predicate)[home - first_home(truth, storage.owner)] = word
        return
    own = cells(values.lists, home)
    at = position(own, key)
    if at == len(own) or own[at].key != key:
        own = insert(values.lists, home, at)
    own[at].key, own[at].word = key, word


@kernel
def note_change(truth: Truth, home: int, key: int, before: int) -> None:
    values, layout = truth.values, truth.facts.layouts[predicate_of(key)]
    if number_of(values.ledger, home, key) == values.pending.count:
        change, literal = push(values.pending), subject_at(truth, home, key)
        change.literal, change.before, change.after = literal, before, before
        change.row, change.place = max(home - truth.facts.first_row, NOBODY), -1
        if layout.first_place >= 0:
            change.place = argument_of(layout, literal, layout.first_place) - PLACE


@kernel
def note_changes(truth: Truth, predicate: int, before: Array[np.int64]) -> None:
    """Log the writes that were made straight into a dense column, given the words that it had."""
    storage, after = truth.values.storage[predicate], dense_column(truth.values, predicate)
    for at in range(min(len(before), len(after)) if storage.is_watched else 0):
        lives = storage.owner != Owner.AGENT or truth.population.ids[at] != NOBODY
        if before[at] != after[at] and lives:
            home = first_home(truth, storage.owner) + at
            note_change(truth, home, predicate << PREDICATE_SHIFT, before[at])


@kernel
def collect_values(truth: Truth) -> None:
    """Turn the log into net changes. The cells of the dead have none."""
    values = truth.values
    values.changed.count = 0
    for change in live(values.pending):
        change.after = value_of(truth, change.literal)
        if change.after != change.before and exists(truth, change.literal):
            append(values.changed, change)
    values.pending.count = 0
    wipe(values.ledger)


@kernel
def exists(truth: Truth, literal: int) -> bool:
    """Whether every agent that a cell mentions is alive."""
    home, key = address_of(truth, literal)
    return home != truth.facts.first_row + NOBODY and not mentions_the_dead(truth, key)


@kernel
def value_of(truth: Truth, literal: int) -> int:
    """The word of a cell, which is 0 if it mentions the dead."""
    home, key = address_of(truth, literal)
    return word_at(truth, home, key) if exists(truth, literal) else 0


@kernel
def write_value(truth: Truth, literal: int, word: int) -> None:
    """A cell that mentions the dead is passed over. A real must be finite."""
    if exists(truth, literal):
        home, key = address_of(truth, literal)
        set_word(truth, home, key, word)


@kernel
def write_values(truth: Truth, literals: Array[np.int64], words: Array[np.int64]) -> None:
    for at in range(len(literals)):
        write_value(truth, literals[at], words[at])


@kernel
def values_of(truth: Truth, literals: Array[np.int64], words: Array[np.int64]) -> None:
    for at in range(len(literals)):
        words[at] = value_of(truth, literals[at])


@kernel
def write_column(
    truth: Truth, predicate: int, positions: Array[np.int32], words: Array[np.int64]
) -> None:
    """Clamp some words, and write them into a dense column."""
    storage, bounds = truth.values.storage[predicate], truth.values.ranges[predicate]
    column, first = dense_column(truth.values, predicate), first_home(truth, storage.owner)
    if storage.is_watched:
        for at in range(len(positions)):
            set_word(truth, first + positions[at], predicate << PREDICATE_SHIFT, words[at])
        return
    if bounds.is_real and len(positions) and is_a_run(positions):
        run = window(column, positions[0], len(positions))
        low, high = real_of(bounds.low), real_of(bounds.high)
        for at in range(len(run)):
            run[at] = clamped_real(words[at], low, high)
        return
    for at in range(len(positions)):
        column[positions[at]] = clamped(bounds, words[at])


@kernel
def _list_watched(truth: Truth, home: int, owner: int, out: Vector[Cell]) -> None:
    values = truth.values
    for predicate in values.dense:
        if values.storage[predicate].owner == owner and values.storage[predicate].is_watched:
            key, cell = int(predicate) << PREDICATE_SHIFT, push(out)
            cell.key, cell.word = subject_at(truth, home, key), word_at(truth, home, key)
    if home < len(values.lists.spans):
        for own in cells(values.lists, home):
            if values.storage[predicate_of(own.key)].is_watched:
                cell = push(out)
                cell.key, cell.word = subject_at(truth, home, own.key), own.word


@kernel(inline=True)
def prefetch_values(truth: Truth, far: int, near: int) -> None:
    """Start loading the values at two places, of which the second is needed sooner."""
    values = truth.values
    prefetch(values.lists.spans, far)
    if 0 <= near < len(values.lists.spans):
        prefetch(cells(values.lists, near), 0)
    for column in range(min(len(values.of_places), _MOST_FETCHED)):
        prefetch(values.of_places[column], near)


@kernel(inline=True)
def values_at(truth: Truth, place: int, out: Vector[Cell]) -> None:
    """Append the literal and word of each watched cell that is kept at a place."""
    _list_watched(truth, place, Owner.PLACE, out)


@kernel(inline=True)
def values_about(truth: Truth, row: int, out: Vector[Cell]) -> None:
    """The same for the cells whose first agent this is."""
    _list_watched(truth, truth.facts.first_row + row, Owner.AGENT, out)


@kernel(inline=True)
def values_nowhere(truth: Truth, out: Vector[Cell]) -> None:
    _list_watched(truth, truth.facts.nowhere, Owner.WORLD, out)


@kernel(inline=True)
def start_row(values: Values, row: int) -> None:
    """Give a newborn the plain start of each attribute."""
    for predicate in values.dense:
        if values.storage[predicate].owner == Owner.AGENT:
            values.of_agents[values.storage[predicate].column, row] = values.ranges[predicate].start


@kernel(inline=True)
def clear_row(truth: Truth, row: int) -> None:
    """Remove the values at a dead agent's home. `forget_dead_cells` removes those at others."""
    values = truth.values
    for column in range(len(values.of_agents)):
        values.of_agents[column, row] = 0
    if len(values.lists.spans):
        resize(values.lists, truth.facts.first_row + row, 0)


@kernel
def forget_dead_cells(truth: Truth) -> None:
    lists = truth.values.lists
    for home in range(truth.facts.first_row, len(lists.spans) * truth.values.has_relations):
        own, kept = cells(lists, home), 0
        for at in range(len(own)):
            own[kept] = own[at]
            kept += not mentions_the_dead(truth, own[at].key)
        lists.spans[home].length = kept
