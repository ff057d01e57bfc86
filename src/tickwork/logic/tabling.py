"""Backward chaining with tables, so that cyclic and left-recursive rules end.

Each distinct subgoal is opened once and gets a `Table`. A rule that is part-way through its body
is an `Attempt`, which waits on the table of its next goal and goes on once for each answer, be it
known already or found later. Attempts point back at the answers they used, and that is the lineage.

`not` needs every answer to its goal, so it opens a **scope**: tables that share no unfinished work
with those outside. The agenda is a stack, so the scope is complete when the `not` is on top again.
"""

import numpy as np

from tickwork.core.hashmap import clear
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import PROOF_FUEL
from tickwork.core.machine_ops import copy_cells, window
from tickwork.core.rows import I2, I4, I8, Array, Flag, Row
from tickwork.core.state import Derived, Tables
from tickwork.core.terms import NO_FACT, PREDICATE_SHIFT, UNBOUND, argument_of, is_counted, resolve
from tickwork.core.vector import Vector, append, live, push, reserve
from tickwork.logic.clauses import EQUAL
from tickwork.logic.facts import asserted, packed
from tickwork.logic.knowledge import HALF, Knowledge, Stance, stance
from tickwork.logic.rules import NONE, Goal, Rules, Script, last_rule, rule_strength
from tickwork.logic.unify import Compounds, build, draft, fill, intern, unify

QUESTION = 0
"""The table, and the scope, of the question itself."""

_SLOTS_PER_FUEL = 16
_ANSWERS = 1 << 32
"""The functor of the answers of table 0. Subgoals have negative functors."""


class Proof(Code):
    PROVED = 0
    FAILED = 1
    OUT_OF_FUEL = 2


class Link(Row):
    """One assertion or rule that a conclusion rests on."""

    literal: I8
    """What was asserted, or what the rule concluded: NO_FACT if that holds a nested term."""
    rule: I4
    """NONE for an assertion."""
    source: I4
    tick: I4
    depth: I4
    strength: I2


class Table(Row):
    subgoal: I4
    predicate: I4
    scope: I4
    answers: I4
    waiting: I4
    """This and `answers` are lists, newest first."""
    is_ground: Flag
    is_complete: Flag
    """Kept only for the table that opened a scope."""
    is_cited: Flag


class Answer(Row):
    term: I4
    reason: I4
    """The attempt that concluded it, or NONE for an assertion."""
    next: I4
    is_cited: Flag


class Attempt(Row):
    owner: I4
    """The table that it is trying to answer."""
    rule: I4
    goal: I4
    frame: I4
    slots: I4
    previous: I4
    answer: I4
    """What took the previous attempt past its goal. NONE if that goal was a `not`."""
    table: I4
    """The table of its goal, once it has asked."""
    next: I4
    """Its neighbour on the agenda, and after that among those waiting on its table."""


class Prover(Tables):
    """One thread's workspace. Nothing carries over between questions, not even their cost."""

    knowledge: Derived[Knowledge]
    rules: Derived[Rules]
    fuel: Derived[int]
    """What is left. Everything metered subtracts from it."""
    support: Derived[Vector[Link]]
    question: Derived[Script]
    solutions: Derived[Vector[np.int32]]
    """The attempts that reached the end of the question."""
    terms: Derived[Compounds]
    tables: Derived[Vector[Table]]
    answers: Derived[Vector[Answer]]
    attempts: Derived[Vector[Attempt]]
    frames: Derived[Vector[np.int32]]
    agenda: Derived[int]
    facts: Derived[Vector[np.int64]]


@kernel
def search(prover: Prover, bindings: Array[np.int32], most: int, flat: bool) -> int:
    """Find up to `most` solutions of `prover.question`: if `flat`, those with no nested value."""
    _begin(prover, bindings)
    floor = max(prover.fuel - PROOF_FUEL, 0)
    while prover.agenda != NONE and prover.fuel >= floor and prover.solutions.count < most:
        index = prover.agenda
        attempt = prover.attempts.cells[index]
        prover.agenda = attempt.next
        owner = prover.tables.cells[attempt.owner]
        if owner.is_ground and owner.answers != NONE:
            continue
        script, frame = _script(prover, attempt), frame_of(prover, attempt)
        goal = script.goals.cells[attempt.goal]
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
def frame_of(prover: Prover, attempt: Attempt) -> Array[np.int32]:
    return window(prover.frames.cells, attempt.frame, attempt.slots)


@kernel(inline=True)
def _script(prover: Prover, attempt: Attempt) -> Script:
    return prover.question if attempt.owner == QUESTION else prover.rules.script


@kernel(inline=True)
def _holds_nested(frame: Array[np.int32]) -> bool:
    slot = 0
    while slot < len(frame) and frame[slot] >= UNBOUND:
        slot += 1
    return slot < len(frame)


@kernel(inline=True)
def _begin(prover: Prover, bindings: Array[np.int32]) -> None:
    clear(prover.terms.by_hash)
    prover.terms.rows.count = prover.tables.count = prover.answers.count = 0
    prover.attempts.count = prover.frames.count = prover.solutions.count = 0
    prover.agenda = NONE
    _add_table(prover, NONE, NONE, QUESTION, False)
    copy_cells(_draft_frame(prover, len(bindings)), 0, bindings, 0, len(bindings))
    _schedule(prover, QUESTION, NONE, 0, len(bindings))


@kernel(inline=True)
def _draft_frame(prover: Prover, slots: int) -> Array[np.int32]:
    """Spare slots, which the next attempt to be scheduled takes. Fuel pays for their memory."""
    prover.fuel -= 1 + slots // _SLOTS_PER_FUEL
    reserve(prover.frames, slots)
    return window(prover.frames.cells, prover.frames.count, slots)


@kernel
def _schedule(prover: Prover, owner: int, rule: int, goal: int, slots: int) -> Attempt:
    attempt = push(prover.attempts)
    attempt.owner, attempt.rule, attempt.goal = owner, rule, goal
    attempt.frame, attempt.slots = prover.frames.count, slots
    attempt.previous = attempt.answer = attempt.table = NONE
    attempt.next, prover.agenda = prover.agenda, prover.attempts.count - 1
    prover.frames.count += slots
    return attempt


@kernel
def _agrees(prover: Prover, index: int, answer: int) -> bool:
    """Draft a copy of an attempt's frame, and bind its goal there to an answer, if there is one."""
    attempt = prover.attempts.cells[index]
    frame = _draft_frame(prover, attempt.slots)
    copy_cells(frame, 0, prover.frames.cells, attempt.frame, attempt.slots)
    if answer == NONE:
        return True
    script, term = _script(prover, attempt), prover.answers.cells[answer].term
    goal = script.goals.cells[attempt.goal]
    return unify(prover.terms, script, goal, prover.terms.rows.cells[term], frame)


@kernel
def _advance(prover: Prover, index: int, answer: int) -> None:
    if _agrees(prover, index, answer):
        old = prover.attempts.cells[index]
        new = _schedule(prover, old.owner, old.rule, old.goal + 1, old.slots)
        new.previous, new.answer = index, answer


@kernel(inline=True)
def _pursue(prover: Prover, index: int, goal: Goal) -> None:
    attempt = prover.attempts.cells[index]
    frame = frame_of(prover, attempt)
    if goal.predicate == EQUAL:
        left, right = resolve(goal.arguments[0], frame), resolve(goal.arguments[1], frame)
        if left != right and left != UNBOUND and right != UNBOUND:
            _advance(prover, index, NONE)
    elif attempt.table != NONE:
        prover.tables.cells[attempt.table].is_complete = True
        _refute(prover, index)
    else:
        _ask(prover, index, goal, frame)


@kernel(inline=True)
def _ask(prover: Prover, index: int, goal: Goal, frame: Array[np.int32]) -> None:
    """Find or open the table of an attempt's goal."""
    attempt, tables = prover.attempts.cells[index], prover.tables
    term = draft(prover.terms, ~(2 * goal.predicate + goal.negated), goal.arity)
    is_ground = fill(term, goal.arguments, frame)
    subgoal = intern(prover.terms)
    table, scope = prover.terms.rows.cells[subgoal].meaning, tables.cells[attempt.owner].scope
    is_complete = table != NONE and tables.cells[tables.cells[table].scope].is_complete
    if table != NONE and (is_complete or goal.negated or tables.cells[table].scope == scope):
        attempt.table = table
    else:
        table = attempt.table = prover.terms.rows.cells[subgoal].meaning = tables.count
        if goal.negated:
            scope, prover.agenda = table, index
        _add_table(prover, subgoal, goal.predicate, scope, is_ground)
        _open(prover, table)
    # A `not` that meets its own unfinished scope is a paradox, and fails.
    if not goal.negated:
        _wait(prover, index, table)
    elif is_complete:
        _refute(prover, index)


@kernel
def _add_table(prover: Prover, subgoal: int, predicate: int, scope: int, is_ground: bool) -> None:
    table = push(prover.tables)
    table.subgoal, table.predicate, table.scope = subgoal, predicate, scope
    table.answers = table.waiting = NONE
    table.is_ground, table.is_complete, table.is_cited = is_ground, False, False


@kernel(inline=True)
def _open(prover: Prover, index: int) -> None:
    """Answer a new table from the assertions, and then schedule the rules that might add more."""
    table, knowledge = prover.tables.cells[index], prover.knowledge
    values = prover.terms.rows.cells[table.subgoal].arguments
    is_settled = table.is_ground and _is_settled(prover, table.predicate, values)
    prover.facts.count = 0
    asserted(knowledge, table.predicate, values, prover.facts)
    layout = knowledge.layouts[table.predicate]
    for fact in live(prover.facts):
        term = draft(prover.terms, _ANSWERS + index, layout.arity)
        for position in range(layout.arity):
            term.arguments[position] = argument_of(layout, fact, position)
        _answer(prover, index, NONE)
    rule = NONE if is_settled else last_rule(prover.rules, table.predicate)
    while rule != NONE:
        if rule_strength(prover.rules, knowledge, rule) > HALF:
            _try_rule(prover, index, rule)
        rule = prover.rules.rules.cells[rule].earlier


@kernel
def _is_settled(prover: Prover, predicate: int, values: Array[np.int32]) -> bool:
    """Whether an assertion or a denial speaks of this fact, and so beats any derivation."""
    fact = packed(prover.knowledge, predicate, values)
    return fact != NO_FACT and stance(prover.knowledge, fact) != Stance.SILENT


@kernel(inline=True)
def _try_rule(prover: Prover, table: int, index: int) -> None:
    rule, script = prover.rules.rules.cells[index], prover.rules.script
    head = script.goals.cells[rule.head]
    subgoal = prover.terms.rows.cells[prover.tables.cells[table].subgoal]
    frame = _draft_frame(prover, rule.slots)
    for slot in range(rule.slots):
        frame[slot] = UNBOUND
    # A count means "at least", so a head that promises more will do: it is left unmatched.
    last = head.arity - 1
    is_counted_goal = is_counted(head.predicate << PREDICATE_SHIFT)
    subgoal.arity -= is_counted_goal and head.arguments[last] > max(subgoal.arguments[last], 0)
    applies = unify(prover.terms, script, head, subgoal, frame)
    subgoal.arity = head.arity
    if applies:
        _schedule(prover, table, index, rule.body, rule.slots)


@kernel(inline=True)
def _wait(prover: Prover, index: int, table: int) -> None:
    row = prover.tables.cells[table]
    prover.attempts.cells[index].next, row.waiting = row.waiting, index
    answer = row.answers
    while answer != NONE:
        _advance(prover, index, answer)
        answer = prover.answers.cells[answer].next


@kernel
def _refute(prover: Prover, index: int) -> None:
    """Go past a `not`, unless its complete table has an answer that fits."""
    answer = prover.tables.cells[prover.attempts.cells[index].table].answers
    while answer != NONE:
        if _agrees(prover, index, answer):
            return
        answer = prover.answers.cells[answer].next
    _advance(prover, index, NONE)


@kernel(inline=True)
def _conclude(prover: Prover, index: int, head: Goal) -> None:
    attempt = prover.attempts.cells[index]
    term = draft(prover.terms, _ANSWERS + attempt.owner, head.arity)
    if not fill(term, head.arguments, frame_of(prover, attempt)):
        return
    if is_counted(head.predicate << PREDICATE_SHIFT):
        subgoal = prover.terms.rows.cells[prover.tables.cells[attempt.owner].subgoal]
        if subgoal.arguments[head.arity - 1] != UNBOUND:
            term.arguments[head.arity - 1] = subgoal.arguments[head.arity - 1]
    if not _is_settled(prover, head.predicate, term.arguments):
        _answer(prover, attempt.owner, index)


@kernel
def _answer(prover: Prover, table: int, reason: int) -> None:
    """Add the drafted term to a table's answers. If it is news, pass it to those who wait."""
    known, row = prover.terms.rows.count, prover.tables.cells[table]
    term = intern(prover.terms)
    if term < known:
        return
    answer = push(prover.answers)
    answer.term, answer.reason, answer.is_cited = term, reason, False
    answer.next, row.answers = row.answers, prover.answers.count - 1
    waiting = row.waiting
    while waiting != NONE:
        _advance(prover, waiting, row.answers)
        waiting = prover.attempts.cells[waiting].next
