"""Counts neighbours without pairing anyone: it tallies by place, and sums the places around.

That works when who is counted does not depend on who asks, or only through one word, such as the
asker's kind. Then there is a tally for each word.
"""

from typing import Any

import numpy as np

from tickwork.language.columns import Column, Ratio
from tickwork.language.tree import Aggregate, Fold, Near, Ranges, is_random, mentioned_in
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.query_plan import Evaluator, QueryPlan, Solve
from tickwork.truth.space.distance import Headcount, count_around, goes_round_walls, take_census


def by_tally(plan: QueryPlan, count: Aggregate, solve: Solve, one_by_one: Evaluator) -> Evaluator:
    """What `one_by_one` gives, more cheaply if it can be."""
    counted = count.variable
    if count.fold != Fold.COUNT or not plan.is_agent(counted) or is_random(count):
        return one_by_one
    for near in count.conditions:
        if isinstance(near, Near) and [near.one, near.other].count(counted) == 1:
            centre = near.other if near.one == counted else near.one
            rest = [each for each in count.conditions if each is not near]
            shared = [name for name in mentioned_in(rest) if plan.has(name) and name != counted]
            by_word = len(shared) == 1 and plan.scope[shared[0]] in ("kind", "symbol", "thing")
            if centre in plan.variables and (by_word or not shared):
                tally = plan.apart(shared)
                solve(tally, [*rest, Ranges(near.node, counted)])
                return _Tally(plan, near, counted, tally, one_by_one).counts
    return one_by_one


class _Tally:
    def __init__(
        self, plan: QueryPlan, near: Near, counted: str, tally: QueryPlan, one_by_one: Evaluator
    ) -> None:
        centre = near.other if near.one == counted else near.one
        self._truth, self._hops, self._tally = plan.context.truth, near.hops, tally
        self._centre, self._is_agent = plan.slot(centre), plan.is_agent(centre)
        self._counted, self._one_by_one = tally.slots[counted], one_by_one
        self._word = plan.slot(tally.given[0]) if tally.given else None
        self._context = plan.context
        plan.context.needs(take_census, count_around)

    def counts(self, table: Bindings) -> Column:
        truth, centres = self._truth, table.column(self._centre)
        words = [None] if self._word is None else np.bincount(table.column(self._word)).nonzero()[0]
        everybody = len(words) * (truth.population.alive + truth.places.count)
        if 4 * table.rows * (2 * self._hops + 1) ** 2 < everybody:
            return self._one_by_one(table)
        if goes_round_walls(truth.places, self._hops):
            self._context.refresh_terrain()
        if self._word is None:
            return Ratio(self._around(table.inner, centres.copy(), []))
        counts = np.empty(table.rows, np.int32)
        for word in words:
            rows = (table.column(self._word) == word).nonzero()[0]
            counts[rows] = self._around(table.inner, centres.take(rows), [word])
        return Ratio(counts)

    def _around(self, table: Bindings, centres: Any, given: list[Any]) -> Any:
        truth = self._truth
        table.load(1, self._tally.width, given)
        self._tally.run(table)
        sums = np.empty(truth.places.count + 1, np.int32)
        census = Headcount(sums=sums, counted=np.empty(len(truth.population.ids), np.int8))
        take_census(truth, table, census, self._counted)
        count_around(truth, table, census, centres, self._hops, self._is_agent)
        return centres
