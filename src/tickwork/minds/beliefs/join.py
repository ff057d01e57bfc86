"""The ways in which a condition is believed, one at a time, so that a caller can stop early.

It is a nested loop over the literals, facts before denials. Only those that rules conclude are put
to the prover. Whether a colonist has any work then costs one look, however much work there is.
"""

import numpy as np

from tickwork.core.containers.vector import Vector, append, live, push, reserve
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, NO_FACT, Pattern, ground, match
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.logic.knowledge import Stance, stance
from tickwork.logic.prover import Proof, Prover, instances, solve
from tickwork.logic.rules import derives
from tickwork.planning.steps import passes


class Loop(Row):
    """Over the instances of one literal, which are `Join.found[next:stop]`.

    NO_FACT stands for one that binds nothing.
    """

    next: I4
    stop: I4


class Join(Tables):
    literals: Vector[Pattern]
    tests: Vector[Pattern]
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
    join.literals.count = join.tests.count = join.loops.count = join.rows.count = 0
    for negated in (False, True):
        for pattern in literals:
            if pattern.negated == negated:
                append(join.literals, pattern)
    for test in tests:
        append(join.tests, test)
    join.width, join.fuel, join.is_fresh = len(bindings), fuel, True
    reserve(join.rows, (len(literals) + 1) * len(bindings))
    copy_cells(join.rows.cells, 0, bindings, 0, len(bindings))


@kernel(inline=True)
def solution(join: Join) -> Array[np.int32]:
    return _row(join, join.loops.count)


@kernel(inline=True)
def _row(join: Join, depth: int) -> Array[np.int32]:
    return window(join.rows.cells, depth * join.width, join.width)


@kernel
def next_solution(join: Join, prover: Prover) -> bool:
    """Go on to the next, which `solution` then gives. When the fuel runs out, there are no more."""
    is_bound, join.is_fresh = join.is_fresh != 0, False
    while join.fuel > 0 and (is_bound or join.loops.count):
        if not is_bound:
            is_bound = _advance(join, prover)
        elif join.loops.count < join.literals.count:
            _open_loop(join, prover)
            is_bound = False
        elif passes(live(join.tests), solution(join)):
            return True
        else:
            is_bound = False
    return False


@kernel(inline=True)
def _open_loop(join: Join, prover: Prover) -> None:
    depth = join.loops.count
    pattern, bindings = join.literals.cells[depth], _row(join, depth)
    first = join.found.count = join.loops.cells[depth - 1].stop if depth else 0
    literal = ground(prover.knowledge.layouts, pattern, bindings)
    if literal != NO_FACT and not derives(prover.rules, pattern.predicate):
        is_so = stance(prover.knowledge, literal & ~DENIED) == Stance.AFFIRMS
        if is_so != pattern.negated:
            append(join.found, NO_FACT)
        join.fuel -= 1
    else:
        prover.fuel = join.fuel
        if pattern.negated:
            if _is_denied(join, prover, depth):
                append(join.found, NO_FACT)
        else:
            instances(prover, pattern, bindings, join.found)
        join.fuel = prover.fuel
    loop = push(join.loops)
    loop.next, loop.stop = first, join.found.count


@kernel
def _is_denied(join: Join, prover: Prover, depth: int) -> bool:
    """A denial binds nothing, and may have variables that nothing else has."""
    denial, join.spare.count = window(join.literals.cells, depth, 1), 0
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
    copy_cells(bindings, 0, _row(join, depth), 0, join.width)
    pattern = join.literals.cells[depth]
    return literal == NO_FACT or match(prover.knowledge.layouts, pattern, literal, bindings)
