"""A random order for rows that compete, so that no id and no storage gives one an advantage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.random import blend, purpose, stream
from tickwork.core.rows import Array


def order_by_lot(seed: int, use: str, tick: int, columns: Sequence[Any]) -> Any:
    """The rows' positions. A row's lot depends on its values, and not on where it stands."""
    lots = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        draw_with(lots, np.array(column, np.int64), seed, purpose(use), tick)
    return lots.argsort(kind="stable")


@kernel
def draw_with(
    lots: Array[np.int64], values: Array[np.int64], seed: int, use: int, tick: int
) -> None:
    """Hash one more column into the lots."""
    draws = stream(seed, use, tick)
    for at in range(len(lots)):
        lots[at] = blend(lots[at] ^ draws, values[at])
