"""Conditions inside conditions, which are solved apart for each row: `not`, `or` and `count`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tickwork.flow.columns import distinct
from tickwork.truth.query.bindings import ORIGIN, Bindings
from tickwork.truth.query.clauses import Clause, Cost, Every, mentioned_in, solve
from tickwork.truth.query.query_plan import QueryPlan


@dataclass(eq=False)
class Not(Clause):
    """No solution exists. A variable that nothing outside binds means "any"."""

    clauses: Sequence[Clause]

    def mentions(self) -> list[str]:
        return mentioned_in(self.clauses)

    def binds(self) -> list[str]:
        return []

    def waits_for(self, outer: set[str]) -> list[str]:
        return [name for name in self.mentions() if name in outer]

    def _is_simple(self, plan: QueryPlan) -> bool:
        return len(self.clauses) == 1 and self.clauses[0].cost(plan) == Cost.TEST

    def cost(self, plan: QueryPlan) -> Cost:
        return Cost.TEST if self._is_simple(plan) else Cost.INQUIRE

    def emit(self, plan: QueryPlan) -> None:
        bound = all(map(plan.has, self.mentions()))
        if not (bound and self._is_simple(plan) and self.clauses[0].emit_denial(plan)):
            solutions = Subquery(plan, self.clauses).counts
            plan.require(lambda table: solutions(table) == 0)


@dataclass(eq=False)
class Or(Clause):
    """It binds the variables that all of its branches do. The rest are each branch's own."""

    branches: Sequence[Sequence[Clause]]

    def mentions(self) -> list[str]:
        return mentioned_in([clause for branch in self.branches for clause in branch])

    def binds(self) -> list[str]:
        bound = [
            {name for clause in branch for name in clause.binds() if name != clause.number()}
            for branch in self.branches
        ]
        return [name for name in self.mentions() if all(name in each for each in bound)]

    def waits_for(self, outer: set[str]) -> list[str]:
        own = self.binds()
        return [name for name in self.mentions() if name in outer and name not in own]

    def cost(self, plan: QueryPlan) -> Cost:
        """That of the branch which is hardest to start."""
        sought = {name for name in self.binds() if not plan.has(name)}
        if not sought:
            return Cost.INQUIRE
        return max(
            min(clause.cost(plan) for clause in branch if sought & set(clause.binds()))
            for branch in self.branches
        )

    def chooses(self, plan: QueryPlan) -> bool:
        return not all(map(plan.has, self.binds()))

    def emit(self, plan: QueryPlan) -> None:
        sought = [name for name in self.binds() if not plan.has(name)]
        branches = [Subquery(plan, branch) for branch in self.branches]
        if not sought:
            plan.require(lambda table: sum(branch.counts(table) for branch in branches) > 0)
            return

        def unite(table: Bindings) -> None:
            found = np.hstack([branch.solutions(table, sought) for branch in branches])
            found = found[:, np.lexsort(found[::-1])]
            rows, *columns = found[:, np.diff(found, prepend=-1).any(axis=0)]
            table.pick(rows)
            for column in columns:
                table.add(column)

        plan.then(unite, multiplies=True)
        for name in sought:
            plan.bind(name)


class Subquery:
    """Conditions that are solved apart for each row of a table, to count their solutions."""

    ROWS = 4096

    def __init__(
        self, outer: QueryPlan, clauses: Sequence[Clause], counted: str | None = None
    ) -> None:
        """With `counted`, it counts the distinct values of that variable."""
        shared = [name for name in mentioned_in(clauses) if outer.has(name) and name != counted]
        self._shared = [outer.slots[name] for name in shared]
        self._repeats = 0 < len(shared) <= 2 and not any(map(outer.is_agent, shared))
        self._plan = plan = QueryPlan(outer.context, outer.scope, shared)
        if counted and all(counted not in clause.binds() for clause in clauses):
            clauses = [Every(clauses[0].node, [counted]), *clauses]
        solve(plan, clauses)
        has_others = len(plan.variables) > len(shared) + 1
        self._distinct = plan.slots[counted] if counted and has_others else None

    def counts(self, table: Bindings) -> Any:
        """A column, or one number for all rows if the conditions share no variable with them."""
        columns = [table.column(slot) for slot in self._shared]
        if not columns:
            return int(self._count(table.inner, 1, [])[0])
        each: Any = slice(None)
        if self._repeats:
            _, rows, each = np.unique(_paired(columns[0], columns[-1]), True, True)
            columns = [column[rows] for column in columns]
        starts = range(0, len(columns[0]), self.ROWS)
        batches = ([column[start : start + self.ROWS] for column in columns] for start in starts)
        return np.concatenate([self._count(table.inner, len(b[0]), b) for b in batches])[each]

    def solutions(self, table: Bindings, variables: Sequence[str]) -> Any:
        """A matrix: for each solution its row of the table, then its value for each variable."""
        inner, plan = table.inner, self._plan
        inner.load(table.rows, plan.width, [table.column(slot) for slot in self._shared])
        plan.run(inner)
        return inner.cells[[ORIGIN, *(plan.slots[name] for name in variables)], : inner.rows]

    def _count(self, table: Bindings, rows: int, columns: list[Any]) -> Any:
        table.load(rows, self._plan.width, columns)
        self._plan.run(table)
        origins = table.column(ORIGIN)
        if self._distinct is not None:
            origins = distinct(_paired(origins, table.column(self._distinct))) >> 32
        return np.bincount(origins, minlength=rows) if rows > 1 else np.array([len(origins)])


def _paired(high: Any, low: Any) -> Any:
    return (high.astype(np.int64) << 32) + low.view(np.uint32)
