"""The prover's workspace: the tables, answers and attempts of one question."""

import numpy as np

from tickwork.core.containers.vector import Vector, push, reserve
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.rows import I2, I4, I8, Array, Flag, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.indexing import unsigned
from tickwork.logic.knowledge import Knowledge
from tickwork.logic.rules import NONE, ClauseBodies, Rules
from tickwork.logic.unify import Compounds, forget, intern, is_flat, keep, same, term_at

QUESTION = 0
"""The table, and the scope, of the question itself."""

_SLOTS_PER_FUEL = 16


class LineageLink(Row):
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
    first_term: I4
    """That of its first answer. Most tables get no other, and so need no hashing."""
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
    is_flat: Flag
    """Spares the lineage a visit to the term, which in a long proof is a cache miss."""
    is_cited: Flag


class Resolution(Row):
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
    support: Derived[Vector[LineageLink]]
    question: Derived[ClauseBodies]
    solutions: Derived[Vector[np.int32]]
    """The attempts that reached the end of the question."""
    terms: Derived[Compounds]
    tables: Derived[Vector[Table]]
    answers: Derived[Vector[Answer]]
    attempts: Derived[Vector[Resolution]]
    frames: Derived[Vector[np.int32]]
    agenda: Derived[int]
    facts: Derived[Vector[np.int64]]


@kernel(inline=True)
def frame_of(prover: Prover, attempt: Resolution) -> Array[np.int32]:
    return window(prover.frames.cells, attempt.frame, attempt.slots)


@kernel(inline=True)
def script_of(prover: Prover, attempt: Resolution) -> ClauseBodies:
    return prover.question if attempt.owner == QUESTION else prover.rules.script


@kernel(inline=True)
def begin(prover: Prover, bindings: Array[np.int32]) -> None:
    forget(prover.terms)
    prover.tables.count = prover.answers.count = 0
    prover.attempts.count = prover.frames.count = prover.solutions.count = 0
    prover.agenda = NONE
    add_table(prover, NONE, NONE, QUESTION, False)
    copy_cells(draft_frame(prover, len(bindings)), 0, bindings, 0, len(bindings))
    schedule(prover, QUESTION, NONE, 0, len(bindings))


@kernel(inline=True)
def draft_frame(prover: Prover, slots: int) -> Array[np.int32]:
    """Spare slots, which the next attempt to be scheduled takes. Fuel pays for their memory."""
    prover.fuel -= 1 + unsigned(slots) // _SLOTS_PER_FUEL
    reserve(prover.frames, slots)
    return window(prover.frames.cells, prover.frames.count, slots)


@kernel(inline=True)
def schedule(prover: Prover, owner: int, rule: int, goal: int, slots: int) -> Resolution:
    attempt = push(prover.attempts)
    attempt.owner, attempt.rule, attempt.goal = owner, rule, goal
    attempt.frame, attempt.slots = prover.frames.count, slots
    attempt.previous = attempt.answer = attempt.table = NONE
    attempt.next, prover.agenda = prover.agenda, prover.attempts.count - 1
    prover.frames.count += slots
    return attempt


@kernel(inline=True)
def copy_frame(prover: Prover, attempt: Resolution) -> Array[np.int32]:
    frame = draft_frame(prover, attempt.slots)
    copy_cells(frame, 0, prover.frames.cells, attempt.frame, attempt.slots)
    return frame


@kernel(inline=True)
def add_table(prover: Prover, subgoal: int, predicate: int, scope: int, is_ground: bool) -> None:
    table = push(prover.tables)
    table.subgoal, table.predicate, table.scope = subgoal, predicate, scope
    table.answers = table.waiting = NONE
    table.is_ground, table.is_complete, table.is_cited = is_ground, False, False


@kernel(inline=True)
def add_answer(prover: Prover, table: Table, reason: int) -> bool:
    """Add the drafted term to a table's answers, and tell whether it is news."""
    terms, term = prover.terms, prover.terms.count
    if table.answers == NONE:
        table.first_term = keep(terms)
    elif same(term_at(terms, table.first_term), term_at(terms, term)) or intern(terms) != term:
        return False
    answer = push(prover.answers)
    answer.term, answer.reason = term, reason
    answer.is_flat, answer.is_cited = is_flat(term_at(terms, term)), False
    answer.next, table.answers = table.answers, prover.answers.count - 1
    return True
