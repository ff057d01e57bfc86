"""The mind's other goals, which a plan should leave as it finds them.

A step does **harm** if it undoes a goal that is met. Slow thought does that only if it finds no
other way. Two things it never does, since they would go on for ever: to move the stock of its own
goal the wrong way, and to serve one stock at the expense of another that matters as much.
"""

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import Code, feature_test, kernel
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    UNBOUND,
    argument_of,
    count_in,
    ground,
    is_counted,
    predicate_of,
    subject_of,
)
from tickwork.core.rows import Array
from tickwork.logic.prover import ALL, Proof, solve
from tickwork.planning.count_effects import CountEffect, count_after
from tickwork.planning.outlines import is_stock, unify_subject
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.queries import count_believed
from tickwork.planning.schemas import Guard
from tickwork.planning.steps import passes, reliance


class Harm(Code):
    """Each is worse than the one before."""

    NONE = 0
    REGRETTABLE = 1
    FORBIDDEN = 2


@kernel(inline=True)
def guards_of(planner: Planner) -> Array[Guard]:
    return cells(planner.library.guards, planner.prover.knowledge.kind)


@feature_test("guards")
def has_guards(planner: Planner) -> bool:
    """Whether one of the mind's actions could undo one of its goals."""
    return len(guards_of(planner)) > 0


@kernel
def _goal_about(planner: Planner, guard: Guard, subject: int) -> int:
    """The goal that a need has, or would have, about a subject. Or else NO_FACT."""
    patterns, layouts = planner.library.patterns.cells, layouts_of(planner)
    goal, bindings = patterns[guard.goal], window(planner.guard_bindings, 0, guard.slots)
    for slot in range(guard.slots):
        bindings[slot] = UNBOUND
    if not unify_subject(layouts[goal.predicate], goal, subject, 0, bindings):
        return NO_FACT
    marks, answers = window(patterns, guard.goal + 1, guard.tests - guard.goal - 1), planner.answers
    answers.count = 0
    planner.out_of_fuel |= solve(planner.prover, marks, bindings, answers, ALL) == Proof.OUT_OF_FUEL
    for first in range(0, answers.count, guard.slots):
        answer = window(answers.cells, first, guard.slots)
        if passes(window(patterns, guard.tests, guard.stop - guard.tests), answer):
            return ground(layouts, goal, answer)
    return NO_FACT


@kernel
def _harm(planner: Planner, subject: int, before: int, after: int) -> tuple[int, int]:
    """Of changing a count, and the highest count that one of the goals it harms asks for."""
    worst, level, is_rival, layout = 0, 0, False, layouts_of(planner)[predicate_of(subject)]
    for aim in live(planner.aims):
        if subject_of(aim) == subject:
            is_wrong = is_stock(aim) and (after > before) == (aim & DENIED != 0)
            return Harm.FORBIDDEN if is_wrong else Harm.NONE, 0
        if is_stock(aim) and is_stock(subject):
            is_rival |= argument_of(layout, aim, 0) == argument_of(layout, subject, 0)
    for guard in guards_of(planner):
        pattern = planner.library.patterns.cells[guard.goal]
        is_threat = (
            pattern.predicate == predicate_of(subject) and (after > before) == pattern.negated
        )
        # A store is filled in order to be used. Only to fill another from it is no gain.
        if is_threat and (is_rival or pattern.negated or not is_stock(subject)):
            goal = _goal_about(planner, guard, subject)
            is_undone = goal != NO_FACT and (after >= count_in(goal)) == pattern.negated
            if is_undone and (is_rival or (before >= count_in(goal)) != pattern.negated):
                is_firm = is_rival and planner.outweighs[guard.need] != 0
                if guard.is_sweeping and is_firm:
                    # A schema that names the place is how the world says where such things go.
                    is_firm = lookup(planner.library.named, argument_of(layout, goal, 1)) == MISSING
                worst = max(worst, Harm.FORBIDDEN if is_firm else Harm.REGRETTABLE)
                level = max(level, count_in(goal))
    return worst, level


@kernel
def _worst(planner: Planner, effects: Array[CountEffect], counts_too: bool) -> int:
    worst = 0
    for effect in effects:
        if effect.changes and (counts_too or not is_counted(effect.subject)):
            before = count_believed(planner, effect.subject)
            after = count_after(effect, before)
            if after != before:
                worst = max(worst, _harm(planner, effect.subject, before, after)[0])
    return worst


@kernel(inline=True)
def _rules_out(planner: Planner, harm: int) -> bool:
    """Slow thought notes that it has held back, so that it can try again without."""
    planner.chain.was_refused |= harm == Harm.REGRETTABLE
    return harm == Harm.FORBIDDEN or (harm == Harm.REGRETTABLE and not planner.chain.is_lenient)


@kernel
def amount_kept(planner: Planner, literal: int) -> int:
    """How many of a count slow thought may not use up."""
    if not has_guards(planner) or not is_counted(literal):
        return 0
    count = count_believed(planner, literal)
    harm, level = _harm(planner, subject_of(literal), count, 0) if count else (0, 0)
    return min(level, count) if _rules_out(planner, harm) else 0


@kernel
def does_harm(planner: Planner, counts_too: bool) -> bool:
    """Whether slow thought must not take the step that has just been unfolded.

    Without `counts_too` the answer holds for the whole thought. A count may be topped up first.
    """
    if not has_guards(planner):
        return False
    return _rules_out(planner, _worst(planner, live(planner.unfolded), counts_too))


@kernel(inline=True)
def plan_does_harm(planner: Planner) -> bool:
    """Whether `planner.steps`, taken together, do any."""
    if not has_guards(planner):
        return False
    reliance(planner, live(planner.aims), live(planner.steps), planner.reliances)
    return _worst(planner, live(planner.summary), True) != Harm.NONE
