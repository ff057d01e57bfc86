"""Arithmetic on reals, fused into one pass over a table.

A block of rows goes through the whole of an expression while it is in the processor's nearest
cache, so no column is made for anything but the result. Each operation is still rounded by itself.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import array_at, as_int64, prefetch_run, window
from tickwork.core.kernel import Code, kernel
from tickwork.core.reals import is_finite, real_of
from tickwork.core.rows import I4, I8, Array, Matrix, Row
from tickwork.core.state import Tables
from tickwork.language import columns, functions, tree
from tickwork.language.scalars import Function, operate_on_reals
from tickwork.truth.query.bindings import NO_SLOT, Bindings
from tickwork.truth.query.query_plan import Evaluator, QueryPlan
from tickwork.truth.state import Truth
from tickwork.truth.storage.value_store import OWNERS, dense_column, is_a_run

BLOCK = 128
_AHEAD = 4 * BLOCK
"""Columns are read in bursts, which the processor does not see coming unless it is told."""
_LINE = 8
"""Reals to a cache line."""
Reals = Array[np.float64]


class StepSource(Code):
    """Where a step's result comes from."""

    FUNCTION = 0  # `detail`, of the results at its own level of the stack and at `second`
    CONSTANT = 1  # with the bits `detail`
    ARRAY = 2  # at the address `detail`
    ATTRIBUTE = 3  # the dense one `detail`, of those in a slot


class FusedStep(Row):
    detail: I8
    source: I4
    level: I4
    second: I4
    slot: I4


class Stack(Tables):
    results: Array[np.int64]
    """By level, the address of a block. One that lies in a column as it is wanted is not copied."""
    scratch: Matrix[np.float64]
    """Two blocks for each level. They take turns, since a loop in place is not vectorised."""


@kernel(inline=True)
def _operate(function: int, one: Reals, other: Reals, out: Reals) -> None:
    """The commonest have loops of their own, which the compiler turns into vector code."""
    if function == Function.ADD:
        for at in range(len(out)):
            out[at] = one[at] + other[at]
    elif function == Function.SUBTRACT:
        for at in range(len(out)):
            out[at] = one[at] - other[at]
    elif function == Function.MULTIPLY:
        for at in range(len(out)):
            out[at] = one[at] * other[at]
    elif function == Function.DIVIDE:
        for at in range(len(out)):
            out[at] = operate_on_reals(Function.DIVIDE, one[at], other[at])
    else:
        for at in range(len(out)):
            out[at] = operate_on_reals(function, one[at], other[at])


@kernel(inline=True)
def _gather(
    truth: Truth, predicate: int, holders: Array[np.int32], is_run: bool, own: Reals
) -> int:
    """Returns the address of the values, which is that of `own` if they had to be gathered."""
    words = dense_column(truth.values, predicate)
    if not truth.values.ranges[predicate].is_real:
        for at in range(len(own)):
            own[at] = float(words[holders[at]])
    elif is_run:
        prefetch_run(words, holders[0] + _AHEAD, BLOCK)
        return _address(words) + 8 * holders[0]
    else:
        for at in range(len(own)):
            own[at] = real_of(words[holders[at]])
    return _address(own)


@kernel(inline=True)
def _address(cells: Any) -> int:
    return int(np.int64(cells.ctypes.data))


@kernel
def run_steps(
    truth: Truth, table: Bindings, steps: Array[FusedStep], stack: Stack, out: Reals
) -> bool:
    """Returns whether the result is all finite."""
    results, are_finite = stack.results, True
    for start in range(0, len(out), BLOCK):
        rows, slot, is_run = min(BLOCK, len(out) - start), NO_SLOT, False
        prefetch_run(out, start + _AHEAD, BLOCK)
        for step in steps:
            is_taken = results[step.level] == _address(stack.scratch[2 * step.level])
            own = window(stack.scratch[2 * step.level + is_taken], 0, rows)
            result = _address(own)
            if step.source == StepSource.FUNCTION:
                one = array_at(out, results[step.level], rows)
                _operate(step.detail, one, array_at(out, results[step.second], rows), own)
            elif step.source == StepSource.ATTRIBUTE:
                holders = window(table.cells[step.slot], start, rows)
                if step.slot != slot:
                    slot, is_run = as_int64(step.slot), is_a_run(holders)
                result = _gather(truth, step.detail, holders, is_run, own)
            elif step.source == StepSource.ARRAY:
                result = step.detail + 8 * start
            else:
                constant = real_of(step.detail)
                for at in range(rows):
                    own[at] = constant
            results[step.level] = result
        block, kept = array_at(out, results[0], rows), window(out, start, rows)
        for at in range(rows):
            kept[at] = block[at]
            are_finite &= is_finite(block[at])
    return are_finite


class Fused:
    """A real operation, and all the real operations directly inside it."""

    def __init__(
        self,
        plan: QueryPlan,
        operation: tree.Operation,
        compile_number: Callable[[QueryPlan, tree.Expression], Evaluator],
    ) -> None:
        self._plan, self._compile = plan, compile_number
        self._rows: list[tuple[int, ...]] = []
        self._inputs: dict[int, Evaluator] = {}
        self._add(operation, 0)
        self._steps = np.array(self._rows, FusedStep)
        levels = self._steps["level"].max() + 1
        self._stack = Stack(results=np.zeros(levels, np.int64), scratch=_aligned(2 * levels))
        self.was_finite = False
        """Whether the last result was, throughout. It is cheap to tell while it is in the cache."""
        plan.context.needs(run_steps)

    def _add(self, number: tree.Expression, level: int) -> None:
        if isinstance(number, tree.Operation) and number.type == tree.Type.REAL:
            first, *rest = _exact_ones_first(number)
            self._add(first, level)
            for operand in rest:
                self._add(operand, level + 1)
                self._rows.append((number.function, StepSource.FUNCTION, level, level + 1, 0))
            if not rest and number.function != Function.REAL:
                self._rows.append((number.function, StepSource.FUNCTION, level, level, 0))
        elif isinstance(number, tree.Value) and self._is_dense(number):
            slot = self._plan.slot(number.term.variables[0])
            self._rows.append((number.term.predicate, StepSource.ATTRIBUTE, level, 0, slot))
        else:
            self._inputs[len(self._rows)] = self._compile(self._plan, number)
            self._rows.append((0, StepSource.ARRAY, level, 0, 0))

    def _is_dense(self, value: tree.Value) -> bool:
        attribute = self._plan.context.vocabulary.attribute_at(value.term.predicate)
        return attribute.sorts in OWNERS and bool(value.term.variables)

    def __call__(self, table: Bindings) -> Any:
        given = [columns.as_real(evaluate(table)) for evaluate in self._inputs.values()]
        arrays = [np.ascontiguousarray(each, np.float64) for each in given]
        for at, array in zip(self._inputs, arrays, strict=True):
            if len(array) == 1:
                self._steps[at] = array.view(np.int64)[0], StepSource.CONSTANT, *self._rows[at][2:]
            else:
                self._steps[at] = array.ctypes.data, *self._rows[at][1:]
        out = np.empty(table.rows)
        self.was_finite = run_steps(self._plan.context.truth, table, self._steps, self._stack, out)
        return out


def _aligned(blocks: int) -> Any:
    """So many, each at the start of a cache line. A store across two lines takes twice as long."""
    cells = np.zeros(blocks * BLOCK + _LINE)
    first = -cells.ctypes.data // cells.itemsize % _LINE
    return cells[first : first + blocks * BLOCK].reshape(blocks, BLOCK)


def _exact_ones_first(operation: tree.Operation) -> list[tree.Expression]:
    """Its operands. Any that come before the first real are combined exactly, as one."""
    operands, function = list(operation.operands), Function(operation.function)
    exact = next((at for at, each in enumerate(operands) if each.type == tree.Type.REAL), 0)
    if exact < 2:
        return operands
    return [functions.operation(operation.node, function, *operands[:exact]), *operands[exact:]]
