"""What a cell is really like: the grid's `:blocked`, `:opaque` and `:length`, worked out on truth.

A step asks afresh, since the answer may depend on who takes it. Sight asks about hundreds of cells
at a time, so what is so for nobody in particular is kept in `Places.flags`.
"""

import numpy as np

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, SELF, predicate_of
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.grid import is_cell
from tickwork.flow.sight import OPAQUE
from tickwork.truth.query.row_eval import Scratch, satisfies
from tickwork.truth.space.movement import BLOCKED_FLAG
from tickwork.truth.state import NOBODY, Truth

ABSENT = -1
"""In place of an option that the grid does not have."""
HERE, EVERYWHERE = 1, 2
"""Which cells' flags a change can touch."""


class Surveyor(Tables):
    """Each thread has its own."""

    truth: Truth
    scratch: Scratch
    bindings: Array[np.int32]
    blocked: int
    opaque: int
    length: int
    reaches: Array[np.int8]
    """By predicate: 0, HERE or EVERYWHERE."""


@kernel(inline=True)
def _bind(surveyor: Surveyor, cell: int, row: int) -> Array[np.int32]:
    ids = surveyor.truth.population.ids
    surveyor.bindings[0] = SELF if row == NOBODY else FIRST_AGENT + ids[row]
    surveyor.bindings[1] = PLACE + cell
    return surveyor.bindings


@kernel
def _holds(surveyor: Surveyor, condition: int, cell: int, row: int) -> bool:
    if condition == ABSENT:
        return False
    return satisfies(surveyor.scratch, condition, _bind(surveyor, cell, row))


@kernel
def survey(surveyor: Surveyor, place: int, row: int) -> int:
    """The length of an agent's step into a place, or 0 if it is blocked."""
    if not is_cell(surveyor.truth.places.grid, place):
        return 1
    return 1 - _holds(surveyor, surveyor.blocked, place, row)


@kernel(inline=True)
def _flag(surveyor: Surveyor, cell: int) -> None:
    is_opaque = _holds(surveyor, surveyor.opaque, cell, NOBODY)
    is_blocked = _holds(surveyor, surveyor.blocked, cell, NOBODY)
    surveyor.truth.places.flags[cell] = is_opaque * OPAQUE | is_blocked * BLOCKED_FLAG


@kernel
def flag_cells(surveyor: Surveyor, everywhere: bool) -> None:
    """Bring the flags up to date with what has been written since changes were last collected."""
    truth = surveyor.truth
    for change in live(truth.journal.pending.facts):
        everywhere |= _flag_change(surveyor, change.literal, change.place)
    for value in live(truth.values.pending):
        everywhere |= _flag_change(surveyor, value.literal, value.place)
    for cell in range(len(truth.places.flags) if everywhere else 0):
        _flag(surveyor, cell)


@kernel
def _flag_change(surveyor: Surveyor, literal: int, place: int) -> bool:
    """Returns whether it may have changed other cells than its own."""
    reach = surveyor.reaches[predicate_of(literal)]
    if reach == HERE and is_cell(surveyor.truth.places.grid, place):
        _flag(surveyor, place)
    return bool(reach == EVERYWHERE)
