"""Repacking facts from the names and the layout of one legend to those of another."""

from typing import Annotated, Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.migration.legend import Legend
from tickwork.core.notation.terms import DENIED, PLACE, WORD
from tickwork.core.rows import I8, Array, Row
from tickwork.core.state import Tables, require

GONE = -1
"""The new number of a name that the new model does not have."""


class SavedLayout(Row):
    tags: Annotated[Array[np.int64], ARITY]
    masks: Annotated[Array[np.int64], ARITY]
    shifts: Annotated[Array[np.int64], ARITY]
    arity: I8


class Repacker(Tables):
    old: Array[SavedLayout]
    new: Array[SavedLayout]
    old_shift: int
    new_shift: int
    predicates: Array[np.int64]
    """By old number, the new one or GONE. So are `words` and `places`."""
    words: Array[np.int64]
    places: Array[np.int64]

    def __init__(self, old: Legend, new: Legend, **numbers: Any) -> None:
        shifts = {"old_shift": old.predicate_shift, "new_shift": new.predicate_shift}
        super().__init__(old=_packings(old), new=_packings(new), **shifts, **numbers)

    def __call__(self, literals: Any, gaps: Any = ()) -> tuple[Any, Any]:
        """The literals as they are now, and which are lost. Negative ones are left as they are.

        `gaps` has a bit for each argument that a question leaves open.
        """
        repacked, is_lost = np.array(literals, np.int64), np.zeros(np.shape(literals), bool)
        if repacked.size:
            columns = repacked.reshape(-1), np.array(gaps, np.int64), is_lost.reshape(-1)
            require(_repack_all(self, *columns), "facts")
        return repacked, is_lost


def _packings(legend: Legend) -> Any:
    rows = np.zeros(len(legend.predicates), SavedLayout)
    for row, predicate in zip(rows, legend.predicates, strict=True):
        row["arity"] = len(predicate.arguments)
        for position, each in enumerate(predicate.arguments):
            row["tags"][position], row["masks"][position] = each.tag, each.mask
            row["shifts"][position] = each.shift
    return rows


@kernel
def _repack_all(
    repacker: Repacker, literals: Array[np.int64], gaps: Array[np.int64], is_lost: Array[np.bool_]
) -> bool:
    """Returns whether the old legend can read them all, since they may come from a file."""
    for at in range(len(literals)):
        literal = literals[at]
        if literal < 0:
            continue
        if literal >> repacker.old_shift >= len(repacker.old):
            return False
        predicate = repacker.predicates[literal >> repacker.old_shift]
        old, new = repacker.old[literal >> repacker.old_shift], repacker.new[max(predicate, 0)]
        repacked, fits = (predicate << repacker.new_shift) | (literal & DENIED), predicate != GONE
        for position in range(old.arity):
            if len(gaps) and gaps[at] >> position & 1:
                continue
            index = (literal >> old.shifts[position]) & old.masks[position]
            if old.tags[position] == WORD:
                if index >= len(repacker.words):
                    return False
                index = repacker.words[index]
            elif old.tags[position] == PLACE:
                if index >= len(repacker.places):
                    return False
                index = repacker.places[index]
            fits &= 0 <= index <= new.masks[position]
            repacked |= (index & new.masks[position]) << new.shifts[position]
        literals[at], is_lost[at] = repacked if fits else 0, not fits
    return True
