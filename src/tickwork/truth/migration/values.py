"""The values of attributes under another model. Each keeps to its new `:min`, `:max` and type."""

from typing import Any

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.state import Snapshot, require, stored
from tickwork.truth.migration.facts import Counted, listed_subjects
from tickwork.truth.storage.value_store import OWNERS, Cell, ValueChange, Values


def converted(words: Any, literals: Any, vocabulary: Vocabulary, migration: Migration) -> Any:
    """The words of these saved cells, as their attributes now hold them."""
    words, predicates = np.array(words), np.asarray(literals) >> migration.old.predicate_shift
    for number in np.unique(predicates).tolist():
        old, now = migration.old.predicates[number], migration.numbers("predicate")[number]
        if now != GONE and (attribute := vocabulary.attribute_of(now)):
            numbers = words[predicates == number].view(
                np.float64 if old.holds == "reals" else np.int64
            )
            words[predicates == number] = _fitted(numbers, attribute, migration).view(np.int64)
    return words


def _fitted(numbers: Any, attribute: Attribute, migration: Migration) -> Any:
    require(np.isfinite(numbers), "values")
    clamped = np.clip(numbers, attribute.low, attribute.high)
    with np.errstate(invalid="ignore"):
        fitted = clamped.astype(attribute.dtype)
    if not attribute.is_real and (is_rounded := fitted != clamped).any():
        name = attribute.name
        raise BadInput(
            f"this world has a value of {numbers[is_rounded][0]}, but {attribute.describe()}. "
            f"To start '{name}' afresh, pass drop=['{name}'] (--drop {name})"
        )
    migration.clamp(f"value of '{attribute.name}'", (clamped != numbers).sum())
    return fitted


def carried_columns(values: Values, saved: Snapshot, migration: Migration, ids: Any) -> Snapshot:
    """Those of the dense attributes. What is new has a plain start, until it is given its own."""
    columns, dense = {}, {each.predicate: each for each in values.dense_attributes()}
    for each in dense.values():
        columns[each.name] = np.full(len(values.column(each)), each.start, each.dtype)
    for old, now in zip(
        migration.old.predicates, migration.numbers("predicate").tolist(), strict=True
    ):
        if old.holds == "facts" or old.sorts not in OWNERS:
            continue
        numbers = stored(
            saved, f"dense.{old.name}", np.float64 if old.holds == "reals" else np.int64, 1
        )
        targets = migration.numbers("place") if old.sorts == ("place",) else np.arange(len(numbers))
        is_kept = ids >= 0 if old.sorts == ("agent",) else targets != GONE
        if now == GONE:
            migration.lose("attribute", old.name, "value", int(is_kept.sum()))
            continue
        columns[dense[now].name][targets[is_kept]] = _fitted(
            numbers[is_kept], dense[now], migration
        )
        if old.sorts == ("place",):
            migration.translate(
                "place", np.flatnonzero(~is_kept & (numbers != dense[now].start)), "value"
            )
    for each in (each for each in dense.values() if each.sorts == ("agent",)):
        columns[each.name][ids < 0] = 0
    return {f"dense.{name}": column for name, column in columns.items()}


def carried_cells(saved: Snapshot, vocabulary: Vocabulary, migration: Migration) -> Counted:
    """Those of the sparse attributes, each with its word."""
    if "values.lists.cells" not in saved:
        return Counted(np.zeros(0, np.int64), np.zeros(0, np.int64))
    cells = stored(saved, "values.lists.cells", Cell, 1)
    subjects, rows = listed_subjects(saved, "values.lists", migration.old)
    words = converted(cells["word"][rows], subjects, vocabulary, migration)
    literals, is_lost = migration.literals(subjects, "value")
    return Counted(literals[~is_lost], words[~is_lost])


def carried_changes(saved: Snapshot, vocabulary: Vocabulary, migration: Migration) -> Any:
    """Those that minds have yet to be told of."""
    if "values.pending.cells" not in saved:
        return np.zeros(0, ValueChange)
    changes = np.array(stored(saved, "values.pending.cells", ValueChange, 1))
    literals, is_lost = migration.literals(changes["literal"])
    for side in "before", "after":
        changes[side] = converted(changes[side], changes["literal"], vocabulary, migration)
    changes["literal"], changes["place"] = (
        literals,
        migration.translate("place", changes["place"]).values,
    )
    return changes[~is_lost]
