"""The records of places, under a model whose aspects may be other ones."""

from typing import Any

import numpy as np

from tickwork.core.migration.fields import owners_of
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.state import Snapshot, copied, require, require_within, stored
from tickwork.embodiment.load.aspects import index_among
from tickwork.embodiment.state import Bodies
from tickwork.logic.aspects import MOST_ASPECTS, Aspect, PlaceRecord
from tickwork.logic.knowledge import Assertion
from tickwork.logic.spelling import spelled
from tickwork.truth.storage.fact_store import PLACES


def with_records_renumbered(
    saved: Snapshot, bodies: Bodies, temperaments: Any, migration: Migration
) -> Snapshot:
    """Give each aspect its new bit. Places and senses are left for their marks to translate.

    One that can no longer be in its record becomes an assertion, and is carried or lost as those
    are. So does a whole record whose place is gone, or whose sense its mind no longer has.
    """
    if not len(saved.get("minds.records.cells", ())):
        return saved
    lengths, records = _lists(saved, "minds.records", PlaceRecord, len(temperaments))
    old, owners = _old_aspects(migration), owners_of(records.shape, lengths)
    require_within(records["aspects"], 1, 1 << len(old), "beliefs")
    require_within(records["place"], 0, migration.old.size("place"), "beliefs")
    require_within(records["sense"], 0, migration.old.size("sense"), "beliefs")
    # The spare last row and column are empty, and are where NONE and GONE point.
    shown = np.asarray(bodies.minds.aspects.shown)
    allowed = np.zeros((len(bodies.senses.installed) + 1, len(shown) + 1), np.int32)
    for temperament, row in enumerate(allowed[:-1]):
        senses = np.asarray(bodies.senses.installed[temperament])
        row[senses] = shown[senses]
    fits = allowed[temperaments[owners], migration.numbers("sense")[records["sense"]]]
    fits[migration.numbers("place")[records["place"]] == GONE] = 0
    left, renumbered = records["aspects"].copy(), np.zeros(len(records), np.int32)
    for before, after in enumerate(_new_numbers(old, bodies, migration).tolist()):
        if after != GONE:
            is_kept = left >> before & fits >> after & 1
            left, renumbered = left ^ is_kept << before, renumbered | is_kept << after
    kept, rest = copied(records), records[left != 0]
    kept["aspects"], rest["aspects"] = renumbered, left[left != 0]
    saved = saved | _as_lists("minds.records", kept, owners, renumbered != 0, len(lengths))
    return _with_spelled(saved, rest, owners[left != 0], old, migration) if len(rest) else saved


def _lists(saved: Snapshot, name: str, cell: Any, slots: int) -> tuple[Any, Any]:
    lengths = stored(saved, f"{name}.lengths", np.int32, 1)
    cells = stored(saved, f"{name}.cells", cell, 1)
    require(len(lengths) == slots and (lengths >= 0).all() and lengths.sum() == len(cells), name)
    return lengths, cells


def _as_lists(name: str, cells: Any, owners: Any, picked: Any, slots: int) -> Snapshot:
    lengths = np.bincount(owners[picked], minlength=slots).astype(np.int32)
    rows = cells.view(f"V{cells.itemsize}")[picked].view(cells.dtype)
    return {f"{name}.lengths": lengths, f"{name}.cells": rows}


def _old_aspects(migration: Migration) -> Any:
    """They follow from the dense columns of places, which truth has checked already."""
    dense, legend = (
        np.array(migration.old.layout["shelves"], np.int64).reshape(-1, 4),
        migration.old,
    )
    aspects = []
    for _, _, width, key in dense[dense[:, 0] == PLACES][:MOST_ASPECTS].tolist():
        arguments = legend.predicates[key >> legend.predicate_shift].arguments
        shift = max(each.shift for each in arguments)
        aspects.append((key | (width > 1) << 1, shift))
    return np.array(aspects, Aspect)


def _new_numbers(old: Any, bodies: Bodies, migration: Migration) -> Any:
    """By old aspect, the new one or GONE. Each is followed at some place that is still there."""
    new, places = np.asarray(bodies.minds.aspects.rows), migration.numbers("place")
    place = int(places.argmax())
    facts, is_lost = migration.literals(old["fact"] + (place << old["place_shift"]))
    found = index_among(new["fact"] + (max(places[place], 0) << new["place_shift"]), facts)
    return np.where(is_lost | _merges_names(migration), GONE, found)


def _merges_names(migration: Migration) -> bool:
    """Whether two names become one. Beliefs then collide, and only assertions can be merged."""
    numberings = map(migration.numbers, ("word", "place", "predicate", "sense"))
    return any(np.bincount(each[each != GONE]).max(initial=0) > 1 for each in numberings)


def _with_spelled(
    saved: Snapshot, records: Any, owners: Any, aspects: Any, migration: Migration
) -> Snapshot:
    """Each list is sorted again once its literals have been translated."""
    words = {word: at for at, word in enumerate(migration.old.words)}
    sources = np.array([words.get(name, GONE) for name in migration.old.names("sense")])
    added, which = spelled(records, aspects, sources)
    slots = len(saved["minds.records.lengths"])
    lengths, beliefs = _lists(saved, "minds.beliefs", Assertion, slots)
    owners = np.concatenate([owners_of(beliefs.shape, lengths), owners[which]])
    order = np.argsort(owners, kind="stable")
    return saved | _as_lists(
        "minds.beliefs", np.concatenate([beliefs, added]), owners, order, slots
    )
