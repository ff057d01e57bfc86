"""The numbers that read truth directly, a column at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import BuiltIn
from tickwork.core.reals import gaussian, unit
from tickwork.core.rows import Array
from tickwork.language import columns, tree
from tickwork.language.columns import Column, Ratio
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.clauses import join_literal
from tickwork.truth.query.joins import Identity, draw_lots, look_up
from tickwork.truth.query.query_plan import Evaluator, QueryPlan
from tickwork.truth.state import ENDLESS, NOBODY, Truth
from tickwork.truth.storage.value_store import OWNERS
from tickwork.truth.storage.values import values_of


def amount(plan: QueryPlan, term: Term) -> Evaluator:
    """To an observer, a named agent that has died holds none. Otherwise it leaves no solution."""
    holder, *goods = term.arguments
    if plan.observes and not isinstance(holder, str) and plan.is_agent(holder):
        fact = plan.reference(term._replace(arguments=("the holder", *goods)))
        fact.home_slot = plan.compute(plan.row_finder(holder))
    else:
        fact = plan.reference(term)
    fact.amount = 0
    plan.call(look_up, fact, True, True)
    slot = plan.bind()
    return lambda table: Ratio(table.column(slot))


def total(plan: QueryPlan, number: tree.Total) -> Evaluator:
    """A stock that never runs out adds nothing."""
    scope = {"?agent": "agent", "?place": "place", "?count": "count"}
    held = Term(BuiltIn.HOLDS, ("?agent", number.thing, "?count"))
    lying = Term(BuiltIn.AT_THING, (number.thing, "?place", "?count"))
    searches = [QueryPlan(plan.context, scope) for _ in (held, lying)]
    for search, term in zip(searches, (held, lying), strict=True):
        join_literal(search, tree.Literal(number.node, term))

    def found(table: Bindings, search: QueryPlan) -> int:
        table.load(1, search.width)
        search.run(table)
        counts = table.column(search.slots["?count"])
        return int(counts.sum(dtype=np.int64, where=counts != ENDLESS))

    return lambda table: Ratio(sum(found(table.inner, search) for search in searches))


def value(plan: QueryPlan, number: tree.Value) -> Evaluator:
    """A cell that names the dead has no value, except to an observer, for whom it is 0."""
    context, term = plan.context, number.term
    truth, attribute = context.truth, context.vocabulary.attribute_at(term.predicate)
    if attribute.sorts in OWNERS and term.variables:
        slot = plan.slot(term.variables[0])
        typed = (lambda words: words) if attribute.is_real else Ratio
        return lambda table: typed(truth.values.column(attribute).take(table.column(slot)))
    named = [plan.row_finder(a) for a in term.arguments if isinstance(a, int) and plan.is_agent(a)]
    context.needs(values_of)

    def read(table: Bindings) -> Column:
        if not plan.observes and any(row(table) == NOBODY for row in named):
            return Ratio(0, 0)
        literals = plan.literals(table, term)
        words = np.empty(len(literals), np.int64)
        values_of(truth, literals, words)
        found = words.view(np.float64) if attribute.is_real else Ratio(words)
        return found if term.variables else columns.only(found)

    return read


def coordinate(plan: QueryPlan, number: tree.Coordinate) -> Evaluator:
    """A named place has none."""
    slot, vocabulary = plan.place_of(number.of), plan.context.vocabulary
    width, height = vocabulary.grid

    def read(table: Bindings) -> Column:
        cells = table.column(slot)
        is_cell = 1 * (cells < width * height) if vocabulary.places else 1
        return Ratio(cells % width if number.is_x else cells // width, is_cell)

    return read


@kernel
def draw_reals(
    truth: Truth, table: Bindings, identity: Identity, is_normal: bool, out: Array[np.float64]
) -> None:
    lots = draw_lots(truth, table, identity)
    for row in range(len(lots)):
        out[row] = gaussian(lots[row]) if is_normal else unit(lots[row])


def draw(plan: QueryPlan, use: int, names: Sequence[str], is_normal: bool = False) -> Evaluator:
    """For each row, a real that depends on the values of these variables."""
    truth, identity = plan.context.truth, plan.identity(str(use), names)
    plan.context.needs(draw_reals)

    def drawn(table: Bindings) -> Any:
        out = np.empty(table.rows)
        draw_reals(truth, table, identity, is_normal, out)
        return out

    return drawn
