"""State that a file starts and a run then changes. A patch applies what it changes, and no more.

There are three versions: how the old model starts it (`before`), how the run left it (`saved`),
and how the new model starts it (`after`).
"""

from typing import Any

import numpy as np

from tickwork.core.migration.carry import Remapper
from tickwork.core.migration.fields import fields_of
from tickwork.core.migration.migration import Migration
from tickwork.core.state import Snapshot, Tables, digest


def merged_values(before: Any, saved: Any, after: Any) -> Any:
    return np.where(before == after, saved, after)


def merged_rows(before: Any, saved: Any, after: Any) -> Any:
    """Of three sets of rows, such as edges. The saved ones keep their order, and come first."""
    kept = saved[~are_among(saved, before) | are_among(saved, after)]
    return np.concatenate([kept, after[~are_among(after, before) & ~are_among(after, kept)]])


def are_among(rows: Any, others: Any) -> Any:
    """Whether each row of one matrix is also one of another."""
    ours, theirs = (
        np.ascontiguousarray(each, np.int64).view(f"V{8 * each.shape[1]}")[:, 0]
        for each in (rows, others)
    )
    return np.isin(ours, theirs)


def merged_tables(
    before: Tables, saved: Snapshot, after: Tables, migration: Migration, is_renumbered: bool
) -> tuple[Snapshot, list[str]]:
    """A snapshot for `after`, and the fields for which nothing says what to do.

    A field with marks follows them. One without is taken for plain numbers, which is safe only
    while the names that could index it keep their numbers.
    """
    merged = Remapper(migration).carry(after, saved)
    firsts, lasts, unclear = before.snapshot(), after.snapshot(), []
    declared: dict[str, bool] = {}
    for field in fields_of(after):
        name = field.name.partition(".")[0]
        declared[name] = declared.get(name, False) or bool(
            field.marks.axes or [*field.references()]
        )
    for name in (name for name, is_marked in declared.items() if not is_marked):
        first, last, now = (_of_field(name, each) for each in (firsts, lasts, merged))
        is_number = all(values.ndim == 0 for values in now.values())
        if digest(now) == digest(first) or (is_number and digest(first) != digest(last)):
            merged |= last
        elif is_renumbered and not is_number:
            unclear.append(name)
        elif digest(first) != digest(last):
            if name in now and _is_extended(first[name], now[name], last[name]):
                merged[name] = np.array(last[name])
                shared = tuple(map(slice, now[name].shape))
                merged[name][shared] = merged_values(first[name], now[name], last[name][shared])
            else:
                unclear.append(name)
    return merged, unclear


def _of_field(name: str, snapshot: Snapshot) -> Snapshot:
    return {key: values for key, values in snapshot.items() if key.partition(".")[0] == name}


def _is_extended(before: Any, saved: Any, after: Any) -> bool:
    """Whether the model gives an array its shape, and the new one gives it at least as much."""
    return before.shape == saved.shape and bool(np.all(np.less_equal(saved.shape, after.shape)))
