"""The questions that a kernel can put to the prover. Each subtracts its cost from `prover.fuel`."""

import numpy as np

from tickwork.core.containers.vector import Vector, append, live, push, reserve
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    Pattern,
    argument_of,
    ground,
    predicate_of,
    resolve,
)
from tickwork.core.rows import Array
from tickwork.logic.facts import asserted
from tickwork.logic.knowledge import Stance, stance_of, testimony
from tickwork.logic.lineage import cite, trace, weakest
from tickwork.logic.rules import NONE, Goal, derives
from tickwork.logic.tableau import LineageLink, Prover, frame_of
from tickwork.logic.tabling import ALL, Proof, search
from tickwork.logic.values import ValueRequest, is_evaluated, request

__all__ = ["ALL", "LineageLink", "Proof", "Prover", "instances", "prove", "solve", "weakest"]


@kernel
def prove(prover: Prover, literal: int) -> int:
    """Whether a literal is believed, and if so, why, in `prover.support`.

    A denied literal is proved when its fact fails.
    """
    prover.support.count = 0
    fact = literal & ~DENIED
    said = testimony(prover.knowledge, fact)
    verdict = stance_of(said[0].literal, fact) if len(said) else Stance.SILENT
    if verdict == Stance.SILENT and derives(prover.rules, predicate_of(fact)):
        return _derive(prover, literal)
    if not _pay(prover, 1):
        return Proof.OUT_OF_FUEL
    if (verdict == Stance.AFFIRMS) != (literal == fact):
        return Proof.FAILED
    if verdict != Stance.SILENT:
        cite(prover, said[0], said[0].literal, NONE, 0)
    return Proof.PROVED


@kernel
def solve(
    prover: Prover,
    patterns: Array[Pattern],
    bindings: Array[np.int32],
    answers: Vector[np.int32],
    most: int,
) -> int:
    """Append up to `most` distinct ways to complete the bindings so that all the patterns hold.

    `prover.support` is the lineage of the first. Negated patterns are tried last and bind nothing.
    Out of fuel, it appends nothing.
    """
    prover.question.goals.count = prover.support.count = 0
    for negated in (False, True):
        for pattern in patterns:
            if pattern.negated == negated:
                _pose(prover, pattern)
    proof = _answer(prover, bindings, most)
    if proof == Proof.PROVED:
        reserve(answers, prover.solutions.count * len(bindings))
        for solution in live(prover.solutions):
            frame = frame_of(prover, prover.attempts.cells[solution])
            copy_cells(answers.cells, answers.count, frame, 0, len(frame))
            answers.count += len(frame)
        trace(prover, prover.solutions.cells[0])
    return proof


@kernel
def instances(
    prover: Prover, pattern: Pattern, bindings: Array[np.int32], out: Vector[np.int64]
) -> int:
    """Append the believed ground instances of a pattern: first the asserted ones, ascending.

    Out of fuel, it appends nothing.
    """
    prover.question.goals.count = 0
    goal, start = _pose(prover, pattern), out.count
    if pattern.negated or derives(prover.rules, pattern.predicate) or _repeats(goal, bindings):
        if _answer(prover, bindings, ALL) == Proof.OUT_OF_FUEL:
            return Proof.OUT_OF_FUEL
        for solution in live(prover.solutions):
            frame = frame_of(prover, prover.attempts.cells[solution])
            literal = ground(prover.knowledge.layouts, pattern, frame)
            if literal != NO_FACT:
                append(out, literal)
    else:
        for position in range(goal.arity):
            goal.arguments[position] = resolve(goal.arguments[position], bindings)
        asserted(prover.knowledge, pattern.predicate, goal.arguments, out)
        if not _pay(prover, 1 + out.count - start):
            out.count = start
            return Proof.OUT_OF_FUEL
    return Proof.PROVED if out.count > start else Proof.FAILED


@kernel(inline=True)
def _pay(prover: Prover, cost: int) -> bool:
    can_pay = prover.fuel >= cost
    prover.fuel = max(prover.fuel - cost, 0)
    return can_pay


@kernel(inline=True)
def _repeats(goal: Goal, bindings: Array[np.int32]) -> bool:
    """Whether an unbound variable stands twice among a goal's arguments."""
    for position in range(goal.arity):
        argument = goal.arguments[position]
        for earlier in range(position if resolve(argument, bindings) < 0 else 0):
            if goal.arguments[earlier] == argument:
                return True
    return False


@kernel
def _compute(prover: Prover, literal: int) -> int:
    if not _pay(prover, 1):
        return Proof.OUT_OF_FUEL
    if request(prover.knowledge, ValueRequest.CITE, literal & ~DENIED) == literal & DENIED:
        prover.support.count = 0
        return Proof.FAILED
    return Proof.PROVED


@kernel
def _derive(prover: Prover, literal: int) -> int:
    if is_evaluated(prover.knowledge, predicate_of(literal)):
        return _compute(prover, literal)
    prover.question.goals.count = 0
    goal = _add_goal(prover, predicate_of(literal), literal & DENIED != 0)
    layout = prover.knowledge.layouts[goal.predicate]
    for position in range(goal.arity):
        goal.arguments[position] = argument_of(layout, literal, position)
    proof = _answer(prover, window(prover.frames.cells, 0, 0), 1)
    if proof == Proof.PROVED:
        trace(prover, prover.solutions.cells[0])
    return proof


@kernel
def _add_goal(prover: Prover, predicate: int, negated: bool) -> Goal:
    goal = push(prover.question.goals)
    goal.predicate, goal.arity = predicate, prover.knowledge.layouts[predicate].arity
    goal.negated, goal.is_head = negated, False
    goal.first_shape = goal.last_shape = 0
    return goal


@kernel(inline=True)
def _pose(prover: Prover, pattern: Pattern) -> Goal:
    goal = _add_goal(prover, pattern.predicate, pattern.negated)
    copy_cells(goal.arguments, 0, pattern.arguments, 0, len(goal.arguments))
    return goal


@kernel(inline=True)
def _answer(prover: Prover, bindings: Array[np.int32], most: int) -> int:
    """End the question that has been posed, and search."""
    _add_goal(prover, 0, False).is_head = True
    return search(prover, bindings, most, True)
