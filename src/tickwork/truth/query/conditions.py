"""The back end on columns: it turns conditions and numbers into the steps of a `QueryPlan`."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwork.core.substrate import Batch
from tickwork.language import columns, tree
from tickwork.language.columns import COMPARISONS, Column, Ratio
from tickwork.language.ordering import Cost, unbound
from tickwork.language.tree import Condition, Expression
from tickwork.truth.query import expressions
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.clauses import (
    deny_literal,
    join_literal,
    join_near,
    join_path,
    name_or_compare,
)
from tickwork.truth.query.fusion import Fused
from tickwork.truth.query.neighbours import by_tally
from tickwork.truth.query.picks import Picker
from tickwork.truth.query.query_plan import Evaluator, QueryPlan
from tickwork.truth.query.subqueries import Subquery, unite

Test = Callable[[Bindings], Any]
"""Gives a truth value for each row, or one for them all."""


def solve(plan: QueryPlan, conditions: Sequence[Condition]) -> None:
    """Add the steps that find every solution of all these conditions."""
    for condition in plan.order.each(conditions):
        chooses = plan.order.chooses(condition)
        _join(plan, condition)
        if chooses:
            plan.note_choice()


def _join(plan: QueryPlan, condition: Condition) -> None:
    match condition:
        case tree.Literal():
            join_literal(plan, condition)
        case tree.Ranges(argument=argument):
            plan.slot(argument)
        case tree.Same(one=one, other=other):
            known, other = (one, other) if plan.has(one) else (other, one)
            name_or_compare(plan, [other], [plan.slot(known)])
        case tree.NameOrder():
            plan.require(_test(plan, condition))
        case tree.Compare():
            _compare(plan, condition)
        case tree.Near() | tree.Visible():
            join_near(plan, condition)
        case tree.Path():
            join_path(plan, condition)
        case tree.Not():
            _deny(plan, condition)
        case tree.Or():
            _either(plan, condition)
        case tree.Pick():
            plan.then(Picker(plan, condition, solve, compile_number).bind)
            plan.bind(condition.variable)
        case tree.Believes() | tree.Knows():
            _ask_minds(plan, condition)


def _subquery(plan: QueryPlan, conditions: Sequence[Condition]) -> Subquery:
    subquery = Subquery(plan, conditions)
    solve(subquery.plan, conditions)
    return subquery


def _compare(plan: QueryPlan, compare: tree.Compare) -> None:
    for name in compare.holders:
        plan.slot(name)
    if compare.number is None or plan.has(compare.number):
        plan.require(_test(plan, compare))
    else:
        plan.bind_number(compare.number, compare.right, compile_number(plan, compare.right))


def _test(plan: QueryPlan, comparison: tree.Compare | tree.NameOrder) -> Test:
    """One whose variables are all bound."""
    sign = comparison.sign
    if isinstance(comparison, tree.Compare):
        left, right = (compile_number(plan, each) for each in (comparison.left, comparison.right))
        return lambda table: columns.compare(sign, left(table), right(table))
    names = comparison.one, comparison.other
    return lambda table: COMPARISONS[sign](
        *(plan.atoms(table, name) if isinstance(name, str) else name for name in names)
    )


def _holds(plan: QueryPlan, conditions: Sequence[Condition]) -> Test:
    """Whether some conditions have a solution, for each row. It binds nothing."""
    comparisons = [each for each in conditions if isinstance(each, tree.Compare | tree.NameOrder)]
    if comparisons == [*conditions] and all(map(plan.has, tree.bound_by(conditions))):
        for each in comparisons:
            require_bound(plan, each, each.mentions * isinstance(each, tree.NameOrder))
        tests = [_test(plan, each) for each in comparisons]
        return lambda table: functools.reduce(operator.and_, (test(table) for test in tests), True)
    subquery = _subquery(plan, conditions)
    return lambda table: subquery.counts(table) > 0


def _deny(plan: QueryPlan, denial: tree.Not) -> None:
    is_simple = plan.order.cost(denial) == Cost.TEST and all(map(plan.has, denial.mentions))
    only = denial.conditions[0] if is_simple else None
    if not (isinstance(only, tree.Literal) and deny_literal(plan, only)):
        subquery = _subquery(plan, denial.conditions)
        plan.require(lambda table: subquery.counts(table) == 0)


def _either(plan: QueryPlan, either: tree.Or) -> None:
    sought = [name for name in either.binds if not plan.has(name)]
    branches = [_subquery(plan, branch) for branch in either.branches]
    if not sought:
        plan.require(lambda table: sum(branch.counts(table) for branch in branches) > 0)
        return
    plan.then(lambda table: unite(table, branches, sought), multiplies=True)
    for name in sought:
        plan.bind(name)


def _ask_minds(plan: QueryPlan, question: tree.Believes | tree.Knows) -> None:
    """The minds are handed the one that is asked about as `self`."""
    minds = plan.context.minds
    if isinstance(question, tree.Knows):
        answer = minds.knows(question.name)
    else:
        answer = functools.partial(minds.believes, question.term)
    for argument in question.agent, *question.mentions:
        plan.slot(argument)

    def ask(table: Bindings) -> Any:
        batch = plan.batch(table, question.mentions)
        asked = {**batch.columns, "self": batch.column(question.agent)}
        return np.asarray(answer(Batch(batch.rows, asked)))

    plan.require(ask)


def require_bound(plan: QueryPlan, part: tree.Part, names: Sequence[str]) -> None:
    for name in names:
        if not plan.has(name):
            raise unbound(part.node, name)


def compile_number(plan: QueryPlan, number: Expression) -> Evaluator:
    """It may add steps to the plan. What it returns may be called on the table after those."""
    require_bound(plan, number, number.needs)
    match number:
        case tree.Constant(value=value):
            constant = columns.constant(value)
            return lambda _: constant
        case tree.Variable(name=name):
            return lambda table: plan.number(table, name)
        case tree.Tick():
            return lambda _: Ratio(plan.context.stage.tick)
        case tree.Operation():
            return _operation(plan, number)
        case tree.If():
            holds = _holds(plan, number.conditions)
            then, otherwise = (compile_number(plan, n) for n in (number.then, number.otherwise))
            return lambda table: columns.select(holds(table), then(table), otherwise(table))
        case tree.Let():
            return _let(plan, number)
        case tree.Local():
            return lambda _: plan.locals[number]
        case tree.Draw(use=use, is_normal=is_normal):
            return expressions.draw(plan, use, plan.identifying, is_normal)
        case tree.Amount(term=term):
            return expressions.amount(plan, term)
        case tree.Total():
            return expressions.total(plan, number)
        case tree.Value():
            return expressions.value(plan, number)
        case tree.Coordinate():
            return expressions.coordinate(plan, number)
        case tree.Aggregate():
            return _aggregate(plan, number)
    raise number.node.mistake(tree.ONLY_MINDS)


def _operation(plan: QueryPlan, operation: tree.Operation) -> Evaluator:
    if operation.type == tree.Type.REAL:
        return Fused(plan, operation, compile_number)
    first, *rest = (compile_number(plan, each) for each in operation.operands)
    operate = functools.partial(columns.operate, operation.function)
    if not rest:
        return lambda table: operate(*[first(table)] * 2)
    return lambda table: functools.reduce(operate, (each(table) for each in rest), first(table))


def _let(plan: QueryPlan, let: tree.Let) -> Evaluator:
    value, body = compile_number(plan, let.value), compile_number(plan, let.body)

    def evaluate(table: Bindings) -> Column:
        plan.locals[let.local] = value(table)
        result = body(table)
        del plan.locals[let.local]
        return result

    return evaluate


def _aggregate(plan: QueryPlan, aggregate: tree.Aggregate) -> Evaluator:
    subquery = Subquery(plan, [aggregate], aggregate.variable)
    solve(subquery.plan, aggregate.conditions)
    evaluate = subquery.aggregator(aggregate, compile_number(subquery.plan, aggregate.operand))
    if aggregate.type != tree.Type.REAL:
        return by_tally(plan, aggregate, solve, evaluate)
    plan.context.needs(*columns.KERNELS)
    return lambda table: columns.as_real(evaluate(table))
