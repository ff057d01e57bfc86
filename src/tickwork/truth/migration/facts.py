"""Reading a saved store of facts back into literals, with nothing but its legend."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.migration.legend import Legend, SavedPredicate
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.terms import AGENT, COUNTED, PLACE, PREDICATE_SHIFT, BuiltIn
from tickwork.core.state import Snapshot, require, require_within, stored
from tickwork.truth.state import ENDLESS, NOBODY
from tickwork.truth.storage.fact_store import AGENTS, PLACES, WORD_BITS, Fact, Facts


class Counted(NamedTuple):
    """Facts, each as its subject and how many of that there are."""

    subjects: Any
    counts: Any


def dense_layout(facts: Facts) -> dict[str, list[int]]:
    """For a legend: the words that each side has for a home, and where each key lies in them."""
    sides, offsets = np.nonzero(facts.dense_keys)
    is_count = offsets < np.asarray(facts.sides["counts"])[sides] * WORD_BITS
    dense_columns = (
        sides,
        offsets,
        np.where(is_count, WORD_BITS, 1),
        facts.dense_keys[sides, offsets],
    )
    strides = facts.sides["stride"].tolist()
    return {"strides": strides, "shelves": np.column_stack(dense_columns).ravel().tolist()}


def carried_facts(saved: Snapshot, migration: Migration, published: Collection[int]) -> Counted:
    """In the new names. The facts of the `published` predicates are worked out anew if lost."""
    none = Counted(np.zeros(0, np.int64), np.zeros(0, np.int64))
    ids = stored(saved, "population.ids", np.int32, 1).astype(np.int64)
    found = [none, *_shelved(saved, migration.old, ids), _listed(saved, migration.old)]
    subjects, counts = (np.concatenate(column) for column in zip(*found, strict=True))
    require(((counts > 0) & (counts <= limits.COUNT)) | (counts == ENDLESS), "counts")
    require(subjects >= 0, "facts")
    translated, is_lost = migration.literals(subjects)
    if is_lost.any():
        lost = subjects[is_lost]
        expendable = [*published, BuiltIn.DISTRESSED]
        migration.literals(
            lost[~np.isin(lost >> migration.old.predicate_shift, expendable)], "fact"
        )
        translated, counts = translated[~is_lost], counts[~is_lost]
    predicates = translated >> PREDICATE_SHIFT
    require((predicates != BuiltIn.AT_AGENT) & (predicates != BuiltIn.IS), "facts")
    facts = _merged(translated, counts) if migration.renames else Counted(translated, counts)
    is_counted = np.isin(facts.subjects >> PREDICATE_SHIFT, COUNTED)
    return facts._replace(counts=np.where(is_counted, facts.counts, 1))


def had_rows(migration: Migration) -> set[int]:
    """The predicates, by their new numbers, whose saved facts hold rows in place of ids."""
    sources, old = migration.sources("predicate").tolist(), migration.old.predicates
    return {new for new, source in enumerate(sources) if source >= 0 and old[source].by_row}


def _merged(subjects: Any, counts: Any) -> Counted:
    """Two things that are renamed to one are counted together."""
    distinct, which = np.unique(subjects, return_inverse=True)
    sums, is_endless = np.zeros(len(distinct), np.int64), np.zeros(len(distinct), bool)
    np.add.at(sums, which, counts)
    is_endless[which[counts == ENDLESS]] = True
    return Counted(distinct, np.where(is_endless, ENDLESS, np.minimum(sums, limits.COUNT)))


def _shelved(saved: Snapshot, legend: Legend, ids: Any) -> Iterator[Counted]:
    words, places = stored(saved, "facts.words", np.int32, 1), legend.size("place")
    of_place, of_agent = legend.layout["strides"]
    sides = {
        PLACES: words[: places * of_place].reshape(places, of_place),
        AGENTS: words[places * of_place :].reshape(len(ids) + 1, of_agent)[1:],
    }
    for side, offset, width, key in np.reshape(legend.layout["shelves"], (-1, 4)).tolist():
        require_within(width, 1, WORD_BITS + 1, "shelves")
        column = sides[side][:, offset // WORD_BITS].view(np.uint32)
        counts = column >> offset % WORD_BITS & (1 << width) - 1
        homes = np.flatnonzero(counts)
        indices = ids[homes] + 1 if side == AGENTS else homes
        shift = _home_shift(legend.predicates[key >> legend.predicate_shift])
        yield Counted(key + (indices << shift), counts[homes].astype(np.int64))


def _listed(saved: Snapshot, legend: Legend) -> Counted:
    counts = stored(saved, "facts.lists.cells", Fact, 1)["count"]
    subjects, rows = listed_subjects(saved, "facts.lists", legend)
    return Counted(subjects, counts[rows].astype(np.int64))


def listed_subjects(saved: Snapshot, lists: str, legend: Legend) -> tuple[Any, Any]:
    """Each key with its home filled in, and where it is among the cells. Twins are left out."""
    keys, places = saved[f"{lists}.cells"]["key"], legend.size("place")
    lengths = stored(saved, f"{lists}.lengths", np.int32, 1)
    require(
        (lengths >= 0).all() and lengths.sum() == len(keys) and (keys >= 0).all(), "homes of facts"
    )
    homes, predicates = np.arange(len(lengths)).repeat(lengths), keys >> legend.predicate_shift
    indices = np.concatenate([np.arange(places), [0, 0], saved["population.ids"] + 1])[homes]
    by_row = np.array([each.by_row for each in legend.predicates])[predicates]
    indices = np.where(by_row & (homes >= places), homes - places - 1, indices)
    shifts = np.array(list(map(_home_shift, legend.predicates)))[predicates]
    has_agent = np.array([_first(each, AGENT) is not None for each in legend.predicates])
    rows = np.flatnonzero(~(has_agent[predicates] & (homes < places)))
    return (keys + (indices << shifts))[rows], rows


def _first(predicate: SavedPredicate, tag: int) -> int | None:
    return next((each.shift for each in predicate.arguments if each.tag == tag), None)


def _home_shift(predicate: SavedPredicate) -> int:
    """Where a key leaves its home blank."""
    return _first(predicate, AGENT) or _first(predicate, PLACE) or 0


def ledger_of(changes: Any, facts: Facts, legend: Legend) -> Mapping[str, Any]:
    """The snapshot of the index that numbers these pending changes."""
    subjects = np.array(changes["literal"]) & ~1
    for predicate in np.unique(subjects >> PREDICATE_SHIFT).tolist():
        own, shift = (
            subjects >> PREDICATE_SHIFT == predicate,
            _home_shift(legend.predicates[predicate]),
        )
        for each in legend.predicates[predicate].arguments:
            if each.shift == shift or (each.sort == "count" and predicate in COUNTED):
                subjects[own] &= ~(each.mask << each.shift)
    of_place = np.where(changes["place"] >= 0, changes["place"], facts.nowhere)
    homes = np.where(changes["row"] != NOBODY, facts.first_row + changes["row"], of_place)
    return {"keys": subjects, "homes": homes.astype(np.int32)}
