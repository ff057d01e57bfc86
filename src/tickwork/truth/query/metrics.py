"""Metrics, queries and `:until`: conditions that look at the world and change nothing."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Batch, Measure
from tickwork.language import columns
from tickwork.language.columns import Column, Ratio
from tickwork.language.reader import Reader
from tickwork.language.tree import Type
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.conditions import compile_number, solve
from tickwork.truth.query.context import Context
from tickwork.truth.query.query_plan import QueryPlan


class Query:
    def __init__(self, context: Context, nodes: Sequence[Node]) -> None:
        reader = Reader(context.stage, " ".join(map(str, nodes)), {}, nodes, observes=True)
        self._plan, self._table = QueryPlan(context, reader.scope, observes=True), Bindings()
        solve(self._plan, reader.conditions(nodes))

    def holds(self) -> bool:
        self._plan.context.set_tick()
        self._table.load(1, self._plan.width)
        self._plan.run(self._table)
        return self._table.rows > 0

    def batch(self) -> tuple[Batch, Scope]:
        """The solutions, in order of their atoms, and the sort of each variable."""
        plan, table = self._plan, self._table
        scope = {name: sort for name, sort in plan.scope.items() if name in plan.variables}
        if not self.holds() or not scope:
            return Batch(table.rows, dict.fromkeys(scope, np.zeros(0, np.int64))), scope
        table.pick(np.lexsort([plan.atoms(table, name) for name in reversed(scope)]))
        return plan.batch(table, scope), scope

    def numbers(self, variable: str) -> Any:
        """After `batch`, a number's values: int64 if it is sure to be whole, or else float64."""
        return self._plan.numbers(self._table, variable)

    def solutions(self) -> list[dict[str, Any]]:
        """The same, with each value as it is written."""
        plan, table = self._plan, self._table
        _, variables = self.batch()
        if not table.rows or not variables:
            return [{}] * table.rows
        names = [plan.names(table, name) for name in variables]
        return [dict(zip(variables, values, strict=True)) for values in zip(*names, strict=True)]


class Observed:
    """A number by itself, for each row of the variables that it is given."""

    def __init__(
        self, context: Context, name: str, scope: Scope, node: Node, whole: bool = False
    ) -> None:
        reader = Reader(context.stage, name, scope, [node], observes=True)
        self.tree = reader.number(node, whole)
        self._plan, self._table = QueryPlan(context, reader.scope, scope, True), Bindings()
        self._evaluate = compile_number(self._plan, self.tree)

    def over(self, rows: int, *given: Any) -> Column:
        """It has no value if it asks where a named agent stands, and that has died."""
        self._plan.context.set_tick()
        self._table.load(rows, self._plan.width, given)
        self._plan.run(self._table)
        return self._evaluate(self._table) if self._table.rows else Ratio(0, 0)


def read_measure(context: Context, form: Form) -> Measure:
    """What has no value measures 0."""
    observed = Observed(context, str(form), {}, form)

    def measure() -> int | float:
        value = columns.only(observed.over(1))
        if observed.tree.type == Type.WHOLE:
            return int(value.top * value.bottom)
        real = float(columns.as_real(value))
        if math.isinf(real):
            raise context.stopped("a metric", form, "its value is too large for a real")
        return 0.0 if math.isnan(real) else real

    return measure
