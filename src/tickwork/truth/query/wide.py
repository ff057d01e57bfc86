"""Numbers that are too wide for one cell of a table: reals, fractions and large integers.

Such a variable's own slot has its value as a count, which is rounded down and held within a cell.
The slots after that have the halves of its word, and for a fraction those of its denominator too.
"""

from typing import Any

import numpy as np

from tickwork.language import columns, tree
from tickwork.language.columns import Column, Ratio
from tickwork.language.tree import Type

MOST_IN_A_CELL = 2**31 - 1
EXTRA_SLOTS = {Type.WHOLE: 2, Type.EXACT: 4, Type.REAL: 2}
SORTS = {"integer": Type.WHOLE, "real": Type.REAL}
"""Those of the numbers that Python gives an effect. Their columns in a batch are not atoms."""


def is_wide(number: tree.Expression) -> bool:
    if isinstance(number, tree.Constant):
        return number.type != Type.WHOLE or abs(int(number.value)) > MOST_IN_A_CELL
    is_a_count = isinstance(number, tree.Aggregate) and number.fold == tree.Fold.COUNT
    return not (is_a_count or isinstance(number, tree.Amount | tree.Tick))


def split(value: Column, kind: Type, rows: int) -> list[Any] | None:
    """The cells of the extra slots, or None if a number is too large even for those."""
    if kind == Type.REAL:
        words = [columns.broadcast(columns.as_real(value), rows).view(np.int64)]
    else:
        words = [columns.broadcast(part, rows) for part in value]
        if max(map(columns.size_of, words)) >= 2**63:
            common = np.maximum(np.gcd(*(word.astype(object) for word in words)), 1)
            words = [word // common for word in words]
        if max(map(columns.size_of, words)) >= 2**63:
            return None
        words = [word.astype(np.int64) for word in words[: EXTRA_SLOTS[kind] // 2]]
    return [half for word in words for half in (word.astype(np.int32), word >> 32)]


def joined(cells: Any, kind: Type) -> Column:
    words = (cells[1::2].astype(np.int64) << 32) + cells[::2].view(np.uint32)
    return words[0].view(np.float64) if kind == Type.REAL else Ratio(*words)
