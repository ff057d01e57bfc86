"""The ways in which a condition is believed, one at a time, so that a caller can stop early.

It is a nested loop over the literals, facts before denials. Only those that rules conclude are put
to the prover. Whether a colonist has any work then costs one look, however much work there is.
"""

import numpy as np

from tickwork.core.containers.vector import Vector, push, reserve
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, NO_FACT, Pattern, ground, match
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Moving, Tables
from tickwork.logic.knowledge import Stance, stance
from tickwork.logic.prover import Proof, Prover, instances, solve
from tickwork.logic.rules import derives
from tickwork.logic.values import ValueRequest, is_computed, request
from tickwork.planning.steps import passes


class Loop(Row):
    """Over the instances of one literal, which are `Join.found[next:stop]`."""

    next: I4
    stop: I4


class Join(Tables):
    literals: Moving[Array[Pattern]]
    tests: Moving[Array[Pattern]]
    loops: Vector[Loop]
    """Those that are under way, outermost first."""
    found: Vector[np.int64]
    rows: Vector[np.int32]
    """For each loop, the bindings as they were when it began. One more has the latest."""
    spare: Vector[np.int32]
    width: int
    fuel: int
    is_fresh: int


@kernel
def begin_join(
    join: Join,
    literals: Array[Pattern],
    tests: Array[Pattern],
    bindings: Array[np.int32],
    fuel: int,
) -> None:
    """Among the literals, facts must come before denials."""
    join.literals, join.tests = literals, tests
    join.loops.count = join.rows.count = 0
    join.width, join.fuel, join.is_fresh = len(bindings), fuel, True
    reserve(join.rows, (len(literals) + 1) * len(bindings))
    _copy_row(bindings, _row(join, 0))


@kernel(inline=True)
def solution(join: Join) -> Array[np.int32]:
    return _row(join, join.loops.count)


@kernel(inline=True)
def _row(join: Join, depth: int) -> Array[np.int32]:
    return window(join.rows.cells, depth * join.width, join.width)


@kernel(inline=True)
def _copy_row(source: Array[np.int32], target: Array[np.int32]) -> None:
    """It is too short to be worth the call that `copy_cells` makes."""
    for slot in range(len(source)):
        target[slot] = source[slot]


@kernel
def next_solution(join: Join, prover: Prover) -> bool:
    """Go on to the next, which `solution` then gives. When the fuel runs out, there are no more."""
    is_bound, join.is_fresh = join.is_fresh != 0, False
    while join.fuel > 0 and (is_bound or join.loops.count):
        if not is_bound:
            is_bound = _advance(join, prover)
        elif join.loops.count < len(join.literals):
            is_bound = _open_loop(join, prover)
        elif passes(join.tests, solution(join)):
            return True
        else:
            is_bound = False
    return False


@kernel(inline=True)
def _open_loop(join: Join, prover: Prover) -> bool:
    """A literal that binds nothing needs no turn of its loop. Returns whether such a one holds."""
    depth, knowledge = join.loops.count, prover.knowledge
    pattern, bindings = join.literals[depth], _row(join, depth)
    first = join.found.count = join.loops.cells[depth - 1].stop if depth else 0
    literal, holds = ground(knowledge.layouts, pattern, bindings), False
    prover.fuel = join.fuel - 1
    if literal != NO_FACT and not derives(prover.rules, pattern.predicate):
        holds = (stance(knowledge, literal & ~DENIED) == Stance.AFFIRMS) != pattern.negated
    elif is_computed(knowledge, literal):
        holds = request(knowledge, ValueRequest.TEST, literal & ~DENIED) != literal & DENIED
    elif pattern.negated:
        holds = _is_denied(join, prover, depth)
    else:
        instances(prover, pattern, bindings, join.found)
    join.fuel = prover.fuel
    if holds:
        _copy_row(bindings, _row(join, depth + 1))
    if holds or join.found.count > first:
        loop = push(join.loops)
        loop.next, loop.stop = first, join.found.count
    return holds


@kernel
def _is_denied(join: Join, prover: Prover, depth: int) -> bool:
    """A denial binds nothing, and may have variables that nothing else has."""
    denial, join.spare.count = window(join.literals, depth, 1), 0
    return solve(prover, denial, _row(join, depth), join.spare, 1) == Proof.PROVED


@kernel(inline=True)
def _advance(join: Join, prover: Prover) -> bool:
    """Bind the innermost loop's next instance, or else end that loop."""
    depth = join.loops.count - 1
    loop = join.loops.cells[depth]
    if loop.next == loop.stop:
        join.loops.count = depth
        return False
    literal, bindings = join.found.cells[loop.next], _row(join, depth + 1)
    loop.next += 1
    _copy_row(_row(join, depth), bindings)
    return match(prover.knowledge.layouts, join.literals[depth], literal, bindings)
