"""Rows in bulk. A domain schedules one event for each tick, however many rows are due on it."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import BadInput
from tickwork.core.rows import Row
from tickwork.core.state import Tables, raw_bytes, require
from tickwork.flow import Schedule
from tickwork.flow.columns import aligned, column, whole

NOBODY = -1


class Clocked(Tables):
    now: int
    """The tick on which whatever is asked of the domain happens."""


def known(ids: Any, what: str, count: int) -> Any:
    """A column of ids, each of which names one of `count` nodes."""
    ids = column(ids, f"the {what}", -(2**63), 2**63)
    if len(ids) and not 0 <= ids.min() <= ids.max() < count:
        raise BadInput(f"unknown {what} {ids[(ids < 0) | (ids >= count)][0]}; there are {count:,}")
    return ids


def one(index: Any, what: str, count: int) -> int:
    return int(known(whole(index, f"the {what}", -(2**63), 2**63), what, count)[0])


def moment(tick: Any, earliest: int) -> int:
    """A tick that does not turn a domain's clock back."""
    return whole(tick, "the tick", earliest, limits.TICKS + 1)


def table(row: type[Row], **columns: Any) -> Any:
    """Rows from columns, or from single values that fill theirs. Other fields are zero."""
    filled = aligned(*map(np.atleast_1d, columns.values()))
    rows = np.zeros(len(filled[0]), row)
    for name, values in zip(columns, filled, strict=True):
        rows[name] = values
    return rows


def enrol(vector: Vector[Any], count: int, rows: Any) -> range:
    """Add `count` nodes from as many rows, or from copies of one, and return their ids."""
    count = whole(count, "the count", high=limits.NODES - vector.count)
    if len(rows) not in (1, count):
        raise BadInput(f"columns must have 1 or {count:,} values, not {len(rows):,}")
    vector.extend(np.broadcast_to(rows, count) if count else rows[:0])
    return range(vector.count - count, vector.count)


def joined(batches: Iterable[Any], row: type[Row]) -> Any:
    """Batches end to end. NumPy joins bytes far faster than records."""
    return np.concatenate([np.zeros(0, np.uint8), *map(raw_bytes, batches)]).view(row.dtype)


def runs(keys: Any) -> tuple[Any, Iterator[tuple[int, int, int]]]:
    """A stable order that sorts the keys, and each distinct key with its range in that order."""
    if not len(keys):
        return np.zeros(0, np.int64), iter(())
    spread = keys - keys.min()
    order = np.argsort(spread.astype(np.min_scalar_type(spread.max())), kind="stable")
    ascending = keys[order]
    cuts = [0, *(np.flatnonzero(np.diff(ascending)) + 1).tolist(), len(keys)]
    return order, ((int(ascending[start]), start, stop) for start, stop in itertools.pairwise(cuts))


def schedule_rows(schedule: Schedule[Any], ticks: Any, rows: Any) -> None:
    order, groups = runs(ticks)
    for tick, start, stop in groups:
        schedule.at(tick, rows.take(order[start:stop]))


def waiting_rows(schedule: Schedule[Any], row: type[Row]) -> Any:
    """All the rows of a schedule of batches, in firing order."""
    batches = [batch for _, batch in schedule]
    require([getattr(batch, "dtype", None) == row.dtype for batch in batches], "scheduled rows")
    return joined(batches, row)
