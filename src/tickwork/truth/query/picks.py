"""`pick`: one of the values that satisfy some conditions, by lot, for each row of a table.

In general each row's candidates are listed. But often all rows choose from one **pool**, such as a
whole kind, and differ only in tests such as `(!= ?a ?b)`. Then a row draws from the pool until a
value passes, which is as fair and costs nothing for the values that it never looks at. Only a row
that keeps failing has its candidates listed.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.language import columns, tree
from tickwork.language.columns import Column, Ratio
from tickwork.truth.query.bindings import ORIGIN, Bindings
from tickwork.truth.query.expressions import draw
from tickwork.truth.query.query_plan import Evaluator, QueryPlan, Solve
from tickwork.truth.query.subqueries import Subquery

NO_PICK = -1
GUESSES = 24

Compile = Callable[[QueryPlan, tree.Expression], Evaluator]


@kernel
def _keep_best(
    origins: Array[np.int32], scores: Array[np.float64], best: Array[np.float64]
) -> None:
    for at in range(len(origins)):
        if scores[at] > best[origins[at]]:
            best[origins[at]] = scores[at]


def _the_best(table: Bindings, rows: int, scores: Column) -> None:
    """Keep the solutions that have the highest score among those of their row."""
    scores, best = columns.broadcast(columns.as_real(scores), table.rows), np.full(rows, -math.inf)
    _keep_best(table.column(ORIGIN), scores, best)
    table.select(scores == best[table.column(ORIGIN)])


class Picker:
    def __init__(self, plan: QueryPlan, pick: tree.Pick, solve: Solve, number: Compile) -> None:
        self._plan, self._variable = plan, pick.variable
        self._listing = Subquery(plan, [pick])
        listing = self._listing.plan
        solve(listing, pick.conditions)
        self._score = number(listing, pick.score) if pick.score else None
        self._lots = draw(listing, pick.use, [*plan.identifying, pick.variable])
        plan.context.needs(_keep_best)
        self._pool: QueryPlan | None = None
        shared = [each for each in pick.parts if tree.is_random(each) or self._is_shared(each)]
        common = [each for each in pick.conditions if each not in shared]
        if self._can_pool(shared, common):
            self._pool = plan.apart()
            solve(self._pool, [*common, tree.Ranges(pick.node, pick.variable)])
            self._pool_score = number(self._pool, pick.score) if pick.score else None
            given = tree.variables_in(*plan.identifying, *filter(plan.has, pick.mentions))
            self._tests = plan.apart([*given, pick.variable])
            solve(self._tests, [each for each in pick.conditions if each in shared])
            self._guesses = [
                draw(self._tests, pick.use + n, plan.identifying) for n in range(GUESSES)
            ]

    def _is_shared(self, part: tree.Part) -> bool:
        return any(map(self._plan.has, part.mentions))

    def _can_pool(self, shared: list[tree.Part], common: list[tree.Condition]) -> bool:
        """Not if a row has a join of its own, such as `near`, which finds its few candidates."""
        tests = tree.NameOrder | tree.Compare | tree.Not
        others = {*tree.bound_by(common)} - {self._variable}
        return all(isinstance(each, tests) and not others & {*each.mentions} for each in shared)

    def bind(self, table: Bindings) -> None:
        picked = np.full(table.rows, NO_PICK, np.int32)
        rows = (
            np.arange(table.rows) if self._pool is None else self._guess(table, self._pool, picked)
        )
        if len(rows):
            picked[rows] = self._listing.summarise(table, self._choose, rows).top
        table.add(picked)
        table.select(picked != NO_PICK)

    def _choose(self, table: Bindings, rows: int) -> Column:
        for score in self._score, self._lots:
            if score and table.rows:
                _the_best(table, rows, score(table))
        picked = np.full(rows, NO_PICK, np.int32)
        picked[table.column(ORIGIN)] = table.column(self._listing.plan.slots[self._variable])
        return Ratio(picked)

    def _values(self, table: Bindings, pool: QueryPlan) -> Any:
        """The pool, in an order that storage does not affect."""
        table.load(1, pool.width)
        pool.run(table)
        if self._pool_score and table.rows:
            _the_best(table, 1, self._pool_score(table))
        if not table.rows:
            return np.zeros(0, np.int32)
        cells, atoms = table.column(pool.slots[self._variable]), pool.atoms(table, self._variable)
        return cells.copy() if (np.diff(atoms) > 0).all() else cells[np.unique(atoms, True)[1]]

    def _guess(self, table: Bindings, pool: QueryPlan, picked: Any) -> Any:
        """Fill in what can be drawn from the pool, and return the rows that are left."""
        inner, plan, tests = table.inner, self._plan, self._tests
        values = self._values(inner, pool)
        slots = [slot for name in tests.given[:-1] for slot in plan.slots_of(name)]
        rows = np.arange(table.rows if len(values) else 0)
        for guess in self._guesses:
            if not len(rows):
                break
            inner.load(len(rows), tests.width, [table.column(slot)[rows] for slot in slots])
            inner.add(values[(guess(inner) * len(values)).astype(np.int64)])
            tests.run(inner)
            picked[rows[inner.column(ORIGIN)]] = inner.column(tests.slots[self._variable])
            rows = rows[picked[rows] == NO_PICK]
        return rows
