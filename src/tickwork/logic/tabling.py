"""Backward chaining with tables, so that cyclic and left-recursive rules end.

Each distinct subgoal is opened once and gets a `Table`. A rule that is part-way through its body
is an `Attempt`, which waits on the table of its next goal and goes on once for each answer, be it
known already or found later. Attempts point back at the answers they used, and that is the lineage.

`not` needs every answer to its goal, so it opens a **scope**: tables that share no unfinished work
with those outside. The agenda is a stack, so the scope is complete when the `not` is on top again.
"""

import numpy as np

from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import PROOF_FUEL
from tickwork.core.notation.terms import (
    INDEX_BITS,
    NO_FACT,
    PREDICATE_SHIFT,
    UNBOUND,
    argument_of,
    is_counted,
    resolve,
)
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.facts import asserted, packed
from tickwork.logic.indexing import arity_of, row, unsigned
from tickwork.logic.knowledge import Stance, stance
from tickwork.logic.rules import NONE, Goal, derives, head_of, holds_rule, last_rule
from tickwork.logic.tableau import (
    QUESTION,
    Prover,
    Table,
    add_answer,
    add_table,
    begin,
    copy_frame,
    draft_frame,
    frame_of,
    schedule,
    script_of,
)
from tickwork.logic.unify import Compound, build, draft, fill, intern, is_flat, term_at, unify
from tickwork.logic.values import ValueRequest, is_evaluated, request

ALL = 2**62
"""As `most`, asks for every solution."""

_ANSWERS = 1 << INDEX_BITS
"""The functor of the answers of table 0. Words lie below it, and subgoals below zero."""


class Proof(Code):
    PROVED = 0
    FAILED = 1
    OUT_OF_FUEL = 2


@kernel
def search(prover: Prover, bindings: Array[np.int32], most: int, flat: bool) -> int:
    """Find up to `most` solutions of `prover.question`: if `flat`, those with no nested value."""
    floor = max(prover.fuel - PROOF_FUEL, 0)
    begin(prover, bindings)
    while prover.agenda != NONE and prover.fuel >= floor and prover.solutions.count < most:
        index = prover.agenda
        attempt = row(prover.attempts, index)
        prover.agenda = attempt.next
        owner = row(prover.tables, attempt.owner)
        if owner.is_ground and owner.answers != NONE:
            continue
        script, frame = script_of(prover, attempt), frame_of(prover, attempt)
        goal = row(script.goals, attempt.goal)
        build(prover.terms, script, goal, frame)
        if not goal.is_head:
            _pursue(prover, index, goal)
        elif attempt.owner != QUESTION:
            _conclude(prover, index, goal)
        elif not (flat and _holds_nested(frame)):
            append(prover.solutions, index)
    if prover.fuel < floor:
        prover.fuel = 0
        return Proof.OUT_OF_FUEL
    return Proof.PROVED if prover.solutions.count else Proof.FAILED


@kernel(inline=True)
def _holds_nested(frame: Array[np.int32]) -> bool:
    slot = 0
    while slot < len(frame) and frame[slot] >= UNBOUND:
        slot += 1
    return slot < len(frame)


@kernel(inline=True)
def _agrees(prover: Prover, index: int, answer: int) -> bool:
    """Draft a copy of an attempt's frame, and there bind its goal to an answer."""
    attempt = row(prover.attempts, index)
    script, term = script_of(prover, attempt), row(prover.answers, answer).term
    goal = row(script.goals, attempt.goal)
    return unify(
        prover.terms, script, goal, term_at(prover.terms, term), copy_frame(prover, attempt)
    )


@kernel(inline=True)
def _advance(prover: Prover, index: int, answer: int) -> None:
    """Go on to the goal after an attempt's, in the drafted frame."""
    old = row(prover.attempts, index)
    new = schedule(prover, old.owner, old.rule, old.goal + 1, old.slots)
    new.previous, new.answer = index, answer


@kernel
def _pass(prover: Prover, index: int) -> None:
    """Go past a goal that binds nothing."""
    copy_frame(prover, row(prover.attempts, index))
    _advance(prover, index, NONE)


@kernel(inline=True)
def _pursue(prover: Prover, index: int, goal: Goal) -> None:
    attempt = row(prover.attempts, index)
    frame = frame_of(prover, attempt)
    if goal.predicate == EQUAL:
        left, right = resolve(goal.arguments[0], frame), resolve(goal.arguments[1], frame)
        if left != right and left != UNBOUND and right != UNBOUND:
            _pass(prover, index)
    elif attempt.table != NONE:
        row(prover.tables, attempt.table).is_complete = True
        _refute(prover, index)
    else:
        _ask(prover, index, goal, frame)


@kernel(inline=True)
def _ask(prover: Prover, index: int, goal: Goal, frame: Array[np.int32]) -> None:
    """Find or open the table of an attempt's goal."""
    attempt, tables = row(prover.attempts, index), prover.tables
    term = draft(prover.terms, ~(2 * goal.predicate + goal.negated), goal.arity)
    is_ground = fill(term, goal.arguments, frame)
    subgoal = intern(prover.terms)
    table, scope = term_at(prover.terms, subgoal).meaning, row(tables, attempt.owner).scope
    is_complete = table != NONE and row(tables, row(tables, table).scope).is_complete
    if table != NONE and (is_complete or goal.negated or row(tables, table).scope == scope):
        attempt.table = table
    else:
        table = attempt.table = term_at(prover.terms, subgoal).meaning = tables.count
        if goal.negated:
            scope, prover.agenda = table, index
        add_table(prover, subgoal, goal.predicate, scope, is_ground)
        _open(prover, table)
    # A `not` that meets its own unfinished scope is a paradox, and fails.
    if not goal.negated:
        _wait(prover, index, row(tables, table))
    elif is_complete:
        _refute(prover, index)


@kernel(inline=True)
def _open(prover: Prover, index: int) -> None:
    """Answer a new table from the assertions, and then schedule the rules that might add more."""
    table, rules = row(prover.tables, index), prover.rules
    if is_flat(term_at(prover.terms, table.subgoal)) and _recall(prover, index):
        return
    subgoal, rule = term_at(prover.terms, table.subgoal), last_rule(rules, table.predicate)
    while rule != NONE:
        if _may_apply(head_of(rules, rule), subgoal) and holds_rule(rules, prover.knowledge, rule):
            _try_rule(prover, index, subgoal, rule)
        rule = row(rules.rules, rule).earlier


@kernel
def _recall(prover: Prover, index: int) -> bool:
    """Answer a table from the assertions. Tells whether they leave nothing to derive."""
    table, knowledge = row(prover.tables, index), prover.knowledge
    prover.facts.count = 0
    values = term_at(prover.terms, table.subgoal).arguments
    if is_evaluated(knowledge, table.predicate):
        copy_cells(knowledge.given, 0, values, 0, len(values))
        request(knowledge, ValueRequest.LIST, table.predicate)
    else:
        asserted(knowledge, table.predicate, values, prover.facts)
    layout = knowledge.layouts[unsigned(table.predicate)]
    for fact in live(prover.facts):
        term = draft(prover.terms, _ANSWERS + index, layout.arity)
        for position in range(arity_of(layout)):
            term.arguments[position] = argument_of(layout, fact, position)
        add_answer(prover, table, NONE)
    if not derives(prover.rules, table.predicate):
        return True
    return table.is_ground and _is_settled(prover, table, term_at(prover.terms, table.subgoal))


@kernel
def _is_settled(prover: Prover, table: Table, term: Compound) -> bool:
    """Whether an assertion or a denial speaks of this fact, and so beats any derivation."""
    fact = packed(prover.knowledge, table.predicate, term.arguments)
    return fact != NO_FACT and stance(prover.knowledge, fact) != Stance.SILENT


@kernel(inline=True)
def _may_apply(head: Goal, subgoal: Compound) -> bool:
    """A quick look at the first argument, which is what usually tells rules apart."""
    first, value = head.arguments[0], subgoal.arguments[0]
    return first < 0 or first == value or value == UNBOUND or head.arity == 0


@kernel(inline=True)
def _try_rule(prover: Prover, table: int, subgoal: Compound, index: int) -> None:
    rule, script = row(prover.rules.rules, index), prover.rules.script
    head = row(script.goals, rule.head)
    frame = draft_frame(prover, rule.slots)
    for slot in range(rule.slots):
        frame[slot] = UNBOUND
    # A count means "at least", so a head that promises more will do: it is left unmatched.
    last = head.arity - 1
    is_counted_goal = is_counted(head.predicate << PREDICATE_SHIFT)
    subgoal.arity -= is_counted_goal and head.arguments[last] > max(subgoal.arguments[last], 0)
    applies = unify(prover.terms, script, head, subgoal, frame)
    subgoal.arity = head.arity
    if applies:
        schedule(prover, table, index, rule.body, rule.slots)


@kernel(inline=True)
def _wait(prover: Prover, index: int, table: Table) -> None:
    row(prover.attempts, index).next, table.waiting = table.waiting, index
    answer = table.answers
    while answer != NONE:
        if _agrees(prover, index, answer):
            _advance(prover, index, answer)
        answer = row(prover.answers, answer).next


@kernel
def _refute(prover: Prover, index: int) -> None:
    """Go past a `not`, unless its complete table has an answer that fits."""
    answer = row(prover.tables, row(prover.attempts, index).table).answers
    while answer != NONE:
        if _agrees(prover, index, answer):
            return
        answer = row(prover.answers, answer).next
    _pass(prover, index)


@kernel(inline=True)
def _conclude(prover: Prover, index: int, head: Goal) -> None:
    attempt = row(prover.attempts, index)
    term = draft(prover.terms, _ANSWERS + attempt.owner, head.arity)
    if not fill(term, head.arguments, frame_of(prover, attempt)):
        return
    owner = row(prover.tables, attempt.owner)
    if is_counted(head.predicate << PREDICATE_SHIFT):
        subgoal = term_at(prover.terms, owner.subgoal)
        if subgoal.arguments[head.arity - 1] != UNBOUND:
            term.arguments[head.arity - 1] = subgoal.arguments[head.arity - 1]
    is_overruled = not owner.is_ground and is_flat(term) and _is_settled(prover, owner, term)
    if not is_overruled and add_answer(prover, owner, index):
        waiting = owner.waiting
        while waiting != NONE:
            if _agrees(prover, waiting, owner.answers):
                _advance(prover, waiting, owner.answers)
            waiting = row(prover.attempts, waiting).next
