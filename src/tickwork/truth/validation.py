"""Checks a snapshot from a file, since kernels trust every index that they find in the state."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import (
    AGENT,
    COUNTED,
    DENIED,
    MOST_COUNT,
    NUMBER,
    PLACE,
    PREDICATE_SHIFT,
    WORD,
    BuiltIn,
)
from tickwork.core.state import require, require_within, stored
from tickwork.core.substrate import Stage
from tickwork.truth.state import ENDLESS, NOBODY, Population, Truth
from tickwork.truth.storage.fact_store import ARGUMENTS, Facts
from tickwork.truth.storage.population import most_rows
from tickwork.truth.storage.value_store import OWNERS


def validate(truth: Truth, stage: Stage, snapshot: Mapping[str, Any]) -> None:
    """`truth` is that of the same model, and is left as it is."""
    rows = len(stored(snapshot, "population.ids", np.int32, 1))
    stage.bounds({"row": rows}).check(truth, snapshot)
    saved, vocabulary = Truth(), stage.vocabulary
    saved.values.lay_out(vocabulary)
    saved.restore(snapshot)
    require(saved.firings >= 0, "firings")
    require(saved.names.values[-1:] == ord("\n"), "agents' names")
    _check_population(truth, vocabulary, saved.population)
    require(rows <= most_rows(stage.vocabulary), "rows")
    _check_dense_columns(truth.facts, saved)
    _check_lists(truth.facts, vocabulary, saved)
    _check_journal(vocabulary, saved)
    if vocabulary.attributes:
        _check_values(truth.facts, vocabulary, saved)


def _check_population(truth: Truth, vocabulary: Vocabulary, population: Population) -> None:
    ids, places = np.asarray(population.ids), truth.places
    require_within(population.born, 0, vocabulary.most_agents + 1, "births")
    require_within(ids, NOBODY, population.born, "agents' ids")
    living = np.sort(ids[ids != NOBODY])
    require(len(living) == population.alive and (np.diff(living) > 0).all(), "agents' ids")
    require_within(population.carries, 0, ENDLESS + 1, "bounds on what agents carry")
    free = np.sort(np.concatenate([population.free.values, population.leaving.values]))
    require(np.array_equal(free, np.flatnonzero(ids == NOBODY)), "free rows")
    if places.capacity:
        crowds = np.bincount(population.places[ids != NOBODY])[
            : places.grid.width * places.grid.height
        ]
        require(crowds <= places.capacity, "crowds")


def _require_counts(counts: Any, least: int) -> None:
    require(((least <= counts) & (counts <= limits.COUNT)) | (counts == ENDLESS), "counts")


def _check_dense_columns(layout: Facts, saved: Truth) -> None:
    ids = np.asarray(saved.population.ids)
    require(len(saved.facts.words) == layout.words_for(len(ids)), "facts")
    sides = layout.by_home(np.asarray(saved.facts.words), len(ids))
    for words, keys, counts in zip(sides, layout.dense_keys, layout.sides["counts"], strict=True):
        _require_counts(words[:, :counts], 0)
        unused = np.packbits(keys == 0, bitorder="little").view("<i4")
        require(words[:, counts:] & unused[counts : words.shape[1]] == 0, "facts")
    require(sides[1][np.r_[True, ids == NOBODY]] == 0, "facts about the dead")


def _arguments(vocabulary: Vocabulary, literals: Any, born: int) -> tuple[Any, Any]:
    """The layout of each literal, and the index of each of its arguments, which are checked."""
    require_within(literals >> PREDICATE_SHIFT, 0, len(vocabulary.layouts), "predicates")
    require(~np.isin(literals >> PREDICATE_SHIFT, (BuiltIn.AT_AGENT, BuiltIn.IS)), "predicates")
    layouts = vocabulary.layouts[literals >> PREDICATE_SHIFT]
    indices = (literals[:, None] >> layouts["shifts"]) & layouts["masks"]
    require((indices << layouts["shifts"]).sum(axis=1) == literals & ARGUMENTS & ~DENIED, "facts")
    sizes = {WORD: len(vocabulary.words), PLACE: vocabulary.place_count, AGENT: born + 1}
    for tag, size in (sizes | {NUMBER: MOST_COUNT + 1}).items():
        require_within(indices[layouts["tags"] == tag], 0, size, "facts' arguments")
    return layouts, indices


def _check_lists(layout: Facts, vocabulary: Vocabulary, saved: Truth) -> None:
    ids, lists = np.asarray(saved.population.ids), saved.facts.lists.snapshot()
    require(len(lists["lengths"]) == layout.first_row + len(ids), "homes of facts")
    keys, counts = lists["cells"]["key"], lists["cells"]["count"]
    homes = np.arange(len(lists["lengths"])).repeat(lists["lengths"])
    layouts, indices = _arguments(vocabulary, keys, max(saved.population.born, len(ids)))
    predicates = keys >> PREDICATE_SHIFT
    require(~saved.values.ranges["is_attribute"][predicates], "facts")
    _require_counts(counts, 1)
    require((np.isin(predicates, COUNTED) | (counts == 1)) & (keys & DENIED == 0), "counts")
    require(indices[layouts["tags"] == NUMBER] == 0, "counts")
    require((np.diff(homes) > 0) | (np.diff(keys) > 0), "orders of facts")
    dense_columns = layout.dense_columns[predicates]
    require((keys & ARGUMENTS) >> dense_columns["shift"] >= dense_columns["size"], "facts")

    of_agent, of_place = homes > layout.nowhere, homes < layout.nowhere
    agent, place, each = layouts["first_agent"], layouts["first_place"], np.arange(len(keys))
    own = np.where(of_agent, agent, place)
    is_at_home = (own >= 0) & (indices[each, own] == 0)
    require(np.where(of_agent | of_place, is_at_home, (agent < 0) & (place < 0)), "homes of facts")
    owners = np.r_[NOBODY, ids][homes[of_agent] - layout.first_row + 1]
    by_row, rows = layout.by_row[predicates], homes[of_agent] - layout.first_row
    indices[each[of_agent], own[of_agent]] = np.where(by_row[of_agent], rows, owners) + 1
    indices[each[of_place], own[of_place]] = homes[of_place]
    for chosen, living in (~by_row, ids[ids != NOBODY]), (by_row, np.flatnonzero(ids != NOBODY)):
        mentioned = indices[(layouts["tags"] == AGENT) & chosen[:, None]] - 1
        require(np.isin(mentioned, living), "facts about the dead")
    subjects = (predicates << PREDICATE_SHIFT) + (indices << layouts["shifts"]).sum(axis=1)
    originals, twins = (subjects[layout.twinned[predicates] & at] for at in (of_agent, of_place))
    require(np.array_equal(np.sort(originals), np.sort(twins)), "facts of agents at places")


def _check_values(layout: Facts, vocabulary: Vocabulary, saved: Truth) -> None:
    values, ids, born = saved.values, np.asarray(saved.population.ids), saved.population.born
    lists, pending = values.lists.snapshot(), np.asarray(values.pending.values)
    homes = (layout.first_row + len(ids)) * values.has_sparse
    require(len(lists["lengths"]) == homes and values.ledger.count == len(pending), "values")
    keys, owners = lists["cells"]["key"], np.arange(homes).repeat(lists["lengths"])
    _arguments(vocabulary, np.r_[keys, pending["literal"]], born)
    require((np.diff(owners) > 0) | (np.diff(keys) > 0), "orders of values")
    require(ids[owners[owners >= layout.first_row] - layout.first_row] != NOBODY, "values")
    require(values.ranges["is_attribute"][pending["literal"] >> PREDICATE_SHIFT], "changes")
    require_within(pending["row"], NOBODY, len(ids), "changes")
    require_within(pending["place"], -1, vocabulary.place_count, "changes")
    checked = 0
    for attribute in values.attributes:
        if attribute.sorts in OWNERS:
            numbers = values.column(attribute)
        else:
            numbers = lists["cells"]["word"][keys >> PREDICATE_SHIFT == attribute.predicate]
            numbers, checked = numbers.view(attribute.dtype), checked + len(numbers)
        if attribute.sorts == ("agent",):
            require(len(numbers) == len(ids), "values")
            numbers = numbers[ids != NOBODY]
        require((attribute.low <= numbers) & (numbers <= attribute.high), "values")
    require(checked == len(keys), "values")


def _check_journal(vocabulary: Vocabulary, saved: Truth) -> None:
    pending = saved.journal.pending
    facts, died = np.asarray(pending.facts.values), np.asarray(pending.died.values)
    require(saved.journal.ledger.count == len(facts), "changes")
    _arguments(vocabulary, facts["literal"], saved.population.born)
    _require_counts(facts["before"], 0)
    require_within(died["id"], 0, saved.population.born, "changes")
