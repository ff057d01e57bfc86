"""Reading one fact of many agents at once."""

from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.truth.state import NOBODY, Truth
from tickwork.truth.storage.fact_store import count_at, spot_of


def living_rows(truth: Truth) -> Any:
    """In order of id."""
    ids = np.asarray(truth.population.ids)
    rows = np.flatnonzero(ids != NOBODY)
    is_in_order = not truth.population.rows.count
    return rows if is_in_order else rows[ids[rows].argsort()]


def counts_of(truth: Truth, rows: Any, key: int) -> Any:
    counts = rows.astype(np.int32)
    count_each(truth, counts, key)
    return counts


@kernel
def count_each(truth: Truth, rows: Array[np.int32], key: int) -> None:
    """Replace each agent's row by its count of the fact with this key."""
    facts, spot = truth.facts, spot_of(truth.facts, key)
    for at in range(len(rows)):
        rows[at] = count_at(facts, facts.first_row + rows[at], spot)
