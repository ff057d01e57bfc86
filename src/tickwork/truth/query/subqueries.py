"""Conditions inside conditions, which are solved apart for each row of a table."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwork.flow.columns import distinct
from tickwork.language import columns
from tickwork.language.columns import Column, Ratio
from tickwork.language.tree import Aggregate, Fold, Part, is_random, mentioned_in
from tickwork.truth.query.bindings import ORIGIN, Bindings
from tickwork.truth.query.query_plan import Evaluator, QueryPlan

Summary = Callable[[Bindings, int], Column]
"""Given the solutions for so many rows, it gives a number for each of those rows."""


class Subquery:
    """Whoever makes one then adds the steps of the inner conditions to its `plan`."""

    ROWS = 4096
    """The most that are solved at once."""
    SOLUTIONS = 2**20
    """Fewer rows are taken if they would otherwise have more than about this many."""

    def __init__(self, outer: QueryPlan, parts: Sequence[Part], own: str | None = None) -> None:
        """`own` hides any variable of that name outside. A draw depends on all the others."""
        wanted = [*mentioned_in(parts), *(outer.identifying if is_random(*parts) else ())]
        shared = [name for name in dict.fromkeys(wanted) if outer.has(name) and name != own]
        self._shared = [slot for name in shared for slot in outer.slots_of(name)]
        self._repeats = 0 < len(self._shared) <= 2 and not any(map(outer.is_agent, shared))
        self.plan, self._given, self._rows = outer.apart(shared), shared, 16

    def summarise(self, table: Bindings, summary: Summary, rows: Any = slice(None)) -> Column:
        """A column, or one number for all rows if the conditions share no variable with them."""
        given = [table.column(slot)[rows] for slot in self._shared]
        if not given:
            return columns.only(summary(self._solved(table.inner, 1, []), 1))
        each = None
        if self._repeats:
            _, firsts, each = np.unique(_paired(given[0], given[-1]), True, True)
            given = [column[firsts] for column in given]
        parts, start = [], 0
        while batch := min(self._rows, self.ROWS, len(given[0]) - start):
            solved = self._solved(table.inner, batch, [c[start : start + batch] for c in given])
            parts.append((summary(solved, batch), batch))
            self._rows, start = max(batch * self.SOLUTIONS // self.plan.peak, 1), start + batch
        whole = columns.concatenate(parts)
        return whole if each is None else columns.take(whole, each)

    def counts(self, table: Bindings) -> Any:
        """How many solutions each row has."""
        return self.summarise(table, _count).top

    def solutions(self, table: Bindings, variables: Sequence[str]) -> Any:
        """A matrix: for each solution its row of the table, then its value for each variable."""
        inner = self._solved(table.inner, table.rows, [table.column(s) for s in self._shared])
        return inner.cells[[ORIGIN, *(self.plan.slots[name] for name in variables)], : inner.rows]

    def _solved(self, table: Bindings, rows: int, given: list[Any]) -> Bindings:
        table.load(rows, self.plan.width, given)
        self.plan.peak = rows
        self.plan.run(table)
        return table

    def aggregator(self, aggregate: Aggregate, operand: Evaluator) -> Evaluator:
        plan = self.plan
        own = [name for name in aggregate.keys if name not in self._given]
        keys = [slot for name in own for slot in plan.slots_of(name)]
        repeats = len(plan.variables) > len(self._given) + len(own)

        def summary(table: Bindings, rows: int) -> Column:
            if aggregate.fold == Fold.COUNT and repeats and len(keys) == 1:
                pairs = distinct(_paired(table.column(ORIGIN), table.column(keys[0])))
                return Ratio(np.bincount(pairs >> 32, minlength=rows))
            if repeats and table.rows:
                table.pick(_one_of_each(table.cells[[ORIGIN, *keys], : table.rows]))
            if aggregate.fold == Fold.COUNT or not table.rows:
                return _count(table, rows)
            return columns.fold(aggregate.fold, table.column(ORIGIN), rows, operand(table))

        return lambda table: self.summarise(table, summary)


def _count(table: Bindings, rows: int) -> Ratio:
    return Ratio(np.bincount(table.column(ORIGIN), minlength=rows) if rows > 1 else table.rows)


def _paired(high: Any, low: Any) -> Any:
    return (high.astype(np.int64) << 32) + low.view(np.uint32)


def _one_of_each(matrix: Any) -> Any:
    """The index of one of each set of equal columns, in their sorted order."""
    order = np.lexsort(matrix[::-1])
    return order[np.r_[True, np.diff(matrix[:, order]).any(axis=0)][: len(order)]]


def unite(table: Bindings, branches: Sequence[Subquery], sought: Sequence[str]) -> None:
    """Bind some variables to each solution that any of the branches has."""
    found = np.hstack([branch.solutions(table, sought) for branch in branches])
    rows, *values = found[:, _one_of_each(found)]
    table.pick(rows)
    for column in values:
        table.add(column)
