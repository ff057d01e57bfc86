"""What a cell is really like: the grid's `:blocked`, `:opaque` and `:length`, worked out on truth.

A step asks afresh, since the answer may depend on who takes it. Sight asks about hundreds of cells
at a time, so what is so for nobody in particular is kept in `Places.flags`.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.bitset import has_bit
from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import FIRST_AGENT, PLACE, SELF, predicate_of
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.grid import is_cell
from tickwork.flow.sight import OPAQUE
from tickwork.language.scalars import Function, operate, whole, within
from tickwork.truth.query.row_eval import Scratch, evaluate, satisfies
from tickwork.truth.space.movement import BLOCKED_FLAG
from tickwork.truth.state import NOBODY, Truth

ABSENT = -1
"""In place of an option that the grid does not have."""
HERE, EVERYWHERE = 1, 2
"""Which cells' flags a change can touch."""


class CellEvaluator(Tables):
    """Each thread has its own."""

    truth: Truth
    scratch: Scratch
    bindings: Array[np.int32]
    blocked: int
    opaque: int
    length: int
    reaches: Array[np.int8]
    """By predicate: 0, HERE or EVERYWHERE."""
    local: Array[np.int32]
    """The predicates that the flags read at the cell."""
    has_no_bare_cells: int
    """Whether cells that have none of those facts can still differ."""


@kernel(inline=True)
def _bind(evaluator: CellEvaluator, cell: int, row: int) -> Array[np.int32]:
    ids = evaluator.truth.population.ids
    evaluator.bindings[0] = SELF if row == NOBODY else FIRST_AGENT + ids[row]
    evaluator.bindings[1] = PLACE + cell
    return evaluator.bindings


@kernel
def _holds(evaluator: CellEvaluator, condition: int, cell: int, row: int) -> bool:
    if condition == ABSENT:
        return False
    return satisfies(evaluator.scratch, condition, _bind(evaluator, cell, row))


@kernel
def length_for(evaluator: CellEvaluator, place: int, row: int) -> int:
    """The length of an agent's step into a place, or 0 if it is blocked."""
    if not is_cell(evaluator.truth.places.grid, place):
        return 1
    if _holds(evaluator, evaluator.blocked, place, row):
        return 0
    if evaluator.length == ABSENT:
        return 1
    length = evaluate(evaluator.scratch, evaluator.length, _bind(evaluator, place, row))
    return -within(operate(Function.SUBTRACT, whole(0), length), -limits.LENGTH, -1)


@kernel(inline=True)
def _flag(evaluator: CellEvaluator, cell: int) -> None:
    is_opaque = _holds(evaluator, evaluator.opaque, cell, NOBODY)
    is_blocked = _holds(evaluator, evaluator.blocked, cell, NOBODY)
    evaluator.truth.places.flags[cell] = is_opaque * OPAQUE | is_blocked * BLOCKED_FLAG


@kernel
def flag_cells(evaluator: CellEvaluator, everywhere: bool) -> None:
    """Bring the flags up to date with what has been written since changes were last collected."""
    truth = evaluator.truth
    for change in live(truth.journal.pending.facts):
        everywhere |= _flag_change(evaluator, change.literal, change.place)
    for value in live(truth.values.pending):
        everywhere |= _flag_change(evaluator, value.literal, value.place)
    if everywhere:
        _flag_all(evaluator)


@kernel
def _flag_all(evaluator: CellEvaluator) -> None:
    """Most cells have no fact that is read, and the first of those answers for the rest."""
    flags, holders, bare = evaluator.truth.places.flags, evaluator.truth.facts.holders, ABSENT
    for cell in range(len(flags)):
        is_bare = not evaluator.has_no_bare_cells
        for predicate in evaluator.local:
            is_bare &= not has_bit(holders[predicate], cell)
        if is_bare and bare != ABSENT:
            flags[cell] = flags[bare]
        else:
            _flag(evaluator, cell)
            bare = cell if is_bare else bare


@kernel
def _flag_change(evaluator: CellEvaluator, literal: int, place: int) -> bool:
    """Returns whether it may have changed other cells than its own."""
    reach = evaluator.reaches[predicate_of(literal)]
    if reach == HERE and is_cell(evaluator.truth.places.grid, place):
        _flag(evaluator, place)
    return bool(reach == EVERYWHERE)
