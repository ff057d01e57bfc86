"""Metrics, queries and `:until`: conditions that look at the world and change nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.substrate import Batch, Measure
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.clauses import solve, unbound
from tickwork.truth.query.conditions import Reader
from tickwork.truth.query.context import Context
from tickwork.truth.query.query_plan import QueryPlan

MEASURES = ("count", "share", "total", "amount", "+", "-", "*", "/", "min", "max", "floor")


class Query:
    def __init__(self, context: Context, nodes: Sequence[Node]) -> None:
        reader = Reader(context, {}, nodes, observes=True)
        self._plan, self._table = QueryPlan(context, reader.scope), Bindings()
        solve(self._plan, reader.clauses(nodes))

    def holds(self) -> bool:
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

    def solutions(self) -> list[dict[str, Any]]:
        """The same, with each value as it is written."""
        plan, table = self._plan, self._table
        _, variables = self.batch()
        if not table.rows or not variables:
            return [{}] * table.rows
        columns = [plan.names(table, name) for name in variables]
        return [dict(zip(variables, values, strict=True)) for values in zip(*columns, strict=True)]


def read_measure(context: Context, form: Form) -> Measure:
    reader = Reader(context, {}, [form], observes=True)
    expression = reader.expression(form)
    for name in expression.needs():
        raise unbound(form, name)
    plan, table = QueryPlan(context, reader.scope), Bindings()
    value, is_whole = expression.compile(plan), expression.is_whole()

    def measure() -> int | float:
        table.load(1, plan.width)
        plan.run(table)
        top, bottom = (int(np.ravel(part)[0]) for part in value(table)) if table.rows else (0, 1)
        if not bottom:
            top, bottom = 0, 1
        return top // bottom if is_whole else top / bottom

    return measure
