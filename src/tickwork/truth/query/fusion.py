"""Arithmetic on reals, fused into one pass over a table.

A block of rows goes through the whole of an expression while it is in the processor's nearest
cache, so no column is made for anything but the result. Each operation is still rounded by itself.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core.jit.intrinsics import array_at, prefetch_run, window
from tickwork.core.kernel import Code, kernel
from tickwork.core.reals import is_finite, real_of
from tickwork.core.rows import I4, I8, Array, Matrix, Row
from tickwork.language import columns, functions, tree
from tickwork.language.scalars import Function, operate_on_reals
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.query_plan import Evaluator, QueryPlan
from tickwork.truth.state import Truth
from tickwork.truth.storage.value_store import OWNERS, dense_column, is_a_run

BLOCK = 256
_AHEAD = 1 * BLOCK
"""Columns are read in bursts, which the processor does not see coming unless it is told."""
Reals = Array[np.float64]


class StepSource(Code):
    """Where a step's result comes from."""

    FUNCTION = 0  # `detail`, of its own level of the stack and the next
    CONSTANT = 1  # with the bits `detail`
    ARRAY = 2  # at the address `detail`
    ATTRIBUTE = 3  # the dense one `detail`, of those in a slot


class FusedStep(Row):
    detail: I8
    source: I4
    level: I4
    slot: I4


@kernel(inline=True)
def _operate(function: int, own: Reals, other: Reals) -> None:
    """The commonest have loops of their own, which the compiler turns into vector code."""
    if function == Function.ADD:
        for at in range(len(own)):
            own[at] += other[at]
    elif function == Function.SUBTRACT:
        for at in range(len(own)):
            own[at] -= other[at]
    elif function == Function.MULTIPLY:
        for at in range(len(own)):
            own[at] *= other[at]
    elif function == Function.DIVIDE:
        for at in range(len(own)):
            own[at] = operate_on_reals(Function.DIVIDE, own[at], other[at])
    else:
        for at in range(len(own)):
            own[at] = operate_on_reals(function, own[at], other[at])


@kernel(inline=True)
def _gather(truth: Truth, predicate: int, holders: Array[np.int32], own: Reals) -> None:
    words = dense_column(truth.values, predicate)
    if not truth.values.ranges[predicate].is_real:
        for at in range(len(own)):
            own[at] = float(words[holders[at]])
    elif is_a_run(holders):
        run = window(words, holders[0], len(own))
        prefetch_run(run, _AHEAD, BLOCK)
        for at in range(len(own)):
            own[at] = real_of(run[at])
    else:
        for at in range(len(own)):
            own[at] = real_of(words[holders[at]])


@kernel
def run_steps(
    truth: Truth, table: Bindings, steps: Array[FusedStep], stack: Matrix[np.float64], out: Reals
) -> bool:
    """The bottom level of the stack is the result itself. Returns whether that is all finite."""
    are_finite = True
    for start in range(0, len(out), BLOCK):
        rows = min(BLOCK, len(out) - start)
        prefetch_run(out, start + _AHEAD, BLOCK)
        for step in steps:
            own = window(stack[step.level], 0, rows) if step.level else window(out, start, rows)
            if step.source == StepSource.FUNCTION:
                _operate(step.detail, own, stack[step.level + 1])
            elif step.source == StepSource.ATTRIBUTE:
                _gather(truth, step.detail, window(table.cells[step.slot], start, rows), own)
            elif step.source == StepSource.ARRAY:
                given = array_at(out, step.detail + 8 * start, rows)
                for at in range(rows):
                    own[at] = given[at]
            else:
                constant = real_of(step.detail)
                for at in range(rows):
                    own[at] = constant
        for at in range(start, start + rows):
            are_finite &= is_finite(out[at])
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
        self._rows: list[tuple[int, int, int, int]] = []
        self._inputs: dict[int, Evaluator] = {}
        self._add(operation, 0)
        self._steps = np.array(self._rows, FusedStep)
        self._stack = np.zeros((self._steps["level"].max() + 2, BLOCK))
        self.was_finite = False
        """Whether the last result was, throughout. It is cheap to tell while it is in the cache."""
        plan.context.needs(run_steps)

    def _add(self, number: tree.Expression, level: int) -> None:
        if isinstance(number, tree.Operation) and number.type == tree.Type.REAL:
            first, *rest = _exact_ones_first(number)
            self._add(first, level)
            for operand in rest:
                self._add(operand, level + 1)
                self._rows.append((number.function, StepSource.FUNCTION, level, 0))
            if not rest and number.function != Function.REAL:
                self._rows.append((number.function, StepSource.FUNCTION, level, 0))
        elif isinstance(number, tree.Value) and self._is_dense(number):
            slot = self._plan.slot(number.term.variables[0])
            self._rows.append((number.term.predicate, StepSource.ATTRIBUTE, level, slot))
        else:
            self._inputs[len(self._rows)] = self._compile(self._plan, number)
            self._rows.append((0, StepSource.ARRAY, level, 0))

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


def _exact_ones_first(operation: tree.Operation) -> list[tree.Expression]:
    """Its operands. Any that come before the first real are combined exactly, as one."""
    operands, function = list(operation.operands), Function(operation.function)
    exact = next((at for at, each in enumerate(operands) if each.type == tree.Type.REAL), 0)
    if exact < 2:
        return operands
    return [functions.operation(operation.node, function, *operands[:exact]), *operands[exact:]]
