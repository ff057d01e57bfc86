"""What a need is after. With a condition, each *way* in which that holds gives it a subject."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import NO_FACT, NUMBER, PLACE, ground
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.prover import ALL, Proof
from tickwork.minds.beliefs.conditions import answer, fuel_for_condition, unbound
from tickwork.minds.beliefs.join import begin_join, next_solution, solution
from tickwork.minds.beliefs.proximity import nearest
from tickwork.minds.beliefs.store import consider
from tickwork.minds.context import (
    MindContext,
    need_of,
    need_state_of,
    ranks_subjects,
)
from tickwork.minds.goals.insistence import insistence
from tickwork.minds.goals.shelving import key_of, list_shelf
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, PatternRun, goal_patterns


@kernel(inline=True)
def subject_of_goal(context: MindContext, goal: int) -> Array[np.int32]:
    return context.minds.subjects[context.slot, goal]


@kernel
def ground_goal(
    context: MindContext, mind: Mind, goal: int, bindings: Array[np.int32]
) -> Array[np.int64]:
    context.goal.count = 0
    for pattern in goal_patterns(context.traits, need_of(context, mind, goal)):
        append(context.goal, ground(context.knowledge.layouts, pattern, bindings))
    return live(context.goal)


@kernel
def literals_of(context: MindContext, mind: Mind, goal: int) -> Array[np.int64]:
    """A view that lasts until the next call."""
    if need_of(context, mind, goal).literal == NO_FACT:
        return ground_goal(context, mind, goal, subject_of_goal(context, goal))
    context.goal.count = 0
    append(context.goal, need_of(context, mind, goal).literal)
    return live(context.goal)


@kernel
def is_met(context: MindContext, literals: Array[np.int64]) -> bool:
    for literal in literals:
        if literal >= 0 and consider(context, int(literal)) != Proof.PROVED:
            return False
    return True


@kernel
def choose_subject(context: MindContext, mind: Mind, goal: int) -> None:
    """Of the most insistent ways that are not shelved, take the nearest.

    A lot breaks ties, so that a crowd spreads out.
    """
    ways = untried_ways(context, mind, goal, ALL)
    if ranks_subjects(context, mind, goal):
        ways, _ = keep_most_insistent(context, mind, goal, ways)
    context.rivals.count = 0
    for index in range(ways):
        literals = ground_goal(context, mind, goal, _way(context, mind, goal, index))
        rival = push(context.rivals)
        rival.rank = blend(blend(key_of(literals), mind.id), context.minds.tick)
        rival.item = _site_of(context, mind, goal, _way(context, mind, goal, index))
    if ways:
        take_way(
            context, mind, goal, nearest(context, mind, live(context.rivals)) if ways > 1 else 0
        )


@kernel
def begin_ways(context: MindContext, mind: Mind, goal: int, is_same_subject: bool) -> None:
    """Begin to go through the ways of a need's condition: all, or those that have its subject."""
    condition, patterns = _condition_of(context, mind, goal), context.traits.patterns
    bindings, subject = (
        unbound(context.bindings, width_of(context, mind, goal)),
        subject_of_goal(context, goal),
    )
    copy_cells(bindings, 0, subject, 0, len(subject) * is_same_subject)
    literals = window(patterns, condition.start, condition.tests - condition.start)
    tests = window(patterns, condition.tests, condition.stop - condition.tests)
    begin_join(context.join, literals, tests, bindings, fuel_for_condition(context.knowledge))


@kernel(inline=True)
def _condition_of(context: MindContext, mind: Mind, goal: int) -> PatternRun:
    return context.traits.conditions[need_of(context, mind, goal).condition]


@kernel
def next_way(context: MindContext, mind: Mind, goal: int, is_goal_met: bool) -> bool:
    """Go on to the next in which the goal is met, or is not. Its goal is left in `context.goal`."""
    while next_solution(context.join, context.prover):
        if is_met(context, ground_goal(context, mind, goal, solution(context.join))) == is_goal_met:
            return True
    return False


@kernel
def next_untried_way(context: MindContext, mind: Mind, goal: int) -> bool:
    """The next whose goal is unmet, and is not among those that `list_shelf` has listed."""
    while next_way(context, mind, goal, False):
        if context.seen.count == 0 or lookup(context.seen, key_of(live(context.goal))) == MISSING:
            return True
    return False


@kernel(inline=True)
def keep_way(context: MindContext) -> None:
    """Add the way in hand to the `answer`s."""
    for atom in solution(context.join):
        append(context.answers, atom)


@kernel
def untried_ways(context: MindContext, mind: Mind, goal: int, most: int) -> int:
    """Find up to so many ways that leave the goal unmet and are not shelved. See `answer`."""
    ways = context.answers.count = 0
    list_shelf(context, goal)
    begin_ways(context, mind, goal, False)
    while ways < most and next_untried_way(context, mind, goal):
        keep_way(context)
        ways += 1
    return ways


@kernel
def keep_most_insistent(context: MindContext, mind: Mind, goal: int, ways: int) -> tuple[int, int]:
    """Drop the ways that press less than another. Returns how many are left, and how they press."""
    kept, most = 0, -1
    for index in range(ways):
        _swap_subject(context, mind, goal, index)
        pressing = insistence(context, mind, goal, context.minds.tick)
        _swap_subject(context, mind, goal, index)
        if pressing > most:
            kept, most = 0, pressing
        if pressing == most:
            _move_way(context, width_of(context, mind, goal), index, kept)
            kept += 1
    return kept, most


@kernel
def _swap_subject(context: MindContext, mind: Mind, goal: int, index: int) -> None:
    subject, way = subject_of_goal(context, goal), _way(context, mind, goal, index)
    for slot in range(len(subject)):
        subject[slot], way[slot] = way[slot], subject[slot]


@kernel
def renew_subject(context: MindContext, mind: Mind, goal: int) -> tuple[bool, bool]:
    """Keep to the last subject if its goal is still wanted, and otherwise take any that is.

    Returns whether there is any, and whether it is the last.
    """
    was_open = need_state_of(context, goal).woke != 0 or mind.goal == goal
    if was_open:
        begin_ways(context, mind, goal, True)
        if next_way(context, mind, goal, False):
            return True, True
    # The goal may still be the same, through other values of the variables that are not in it.
    may_be_same = was_open and _has_spare_variables(context, mind, goal)
    is_same, context.answers.count = False, 0
    begin_ways(context, mind, goal, False)
    while not is_same and next_way(context, mind, goal, False):
        is_same = _is_same_goal(context, mind, goal)
        if is_same or context.answers.count == 0:
            context.answers.count = 0
            keep_way(context)
        if not may_be_same:
            break
    if context.answers.count:
        take_way(context, mind, goal, 0)
    return context.answers.count > 0, is_same


@kernel(inline=True)
def _has_spare_variables(context: MindContext, mind: Mind, goal: int) -> bool:
    """Whether the subject holds more of the condition's variables than the goal has."""
    in_goal = 0
    for pattern in goal_patterns(context.traits, need_of(context, mind, goal)):
        for position in range(context.knowledge.layouts[pattern.predicate].arity):
            in_goal = max(in_goal, -pattern.arguments[position])
    held = min(len(subject_of_goal(context, goal)), _condition_of(context, mind, goal).variables)
    return bool(held > in_goal)


@kernel(inline=True)
def width_of(context: MindContext, mind: Mind, goal: int) -> int:
    return max(_condition_of(context, mind, goal).variables, len(subject_of_goal(context, goal)), 1)


@kernel
def _way(context: MindContext, mind: Mind, goal: int, index: int) -> Array[np.int32]:
    return answer(context, index, width_of(context, mind, goal))


@kernel(inline=True)
def _move_way(context: MindContext, width: int, origin: int, target: int) -> None:
    for slot in range(width):
        answer(context, target, width)[slot] = answer(context, origin, width)[slot]


@kernel
def take_way(context: MindContext, mind: Mind, goal: int, index: int) -> None:
    subject, way = subject_of_goal(context, goal), _way(context, mind, goal, index)
    for slot in range(len(subject)):
        subject[slot] = way[slot]


@kernel
def _site_of(context: MindContext, mind: Mind, goal: int, way: Array[np.int32]) -> int:
    """The first place or agent that a variable of the goal stands for, or NONE."""
    for pattern in goal_patterns(context.traits, need_of(context, mind, goal)):
        for position in range(context.knowledge.layouts[pattern.predicate].arity):
            argument = pattern.arguments[position]
            if argument < 0 and PLACE <= way[~argument] < NUMBER:
                return int(way[~argument])
    return NONE


@kernel(inline=True)
def _is_same_goal(context: MindContext, mind: Mind, goal: int) -> bool:
    """Whether `context.goal` is what this need was after already."""
    patterns, is_same = goal_patterns(context.traits, need_of(context, mind, goal)), True
    for at in range(len(patterns)):
        earlier = ground(context.knowledge.layouts, patterns[at], subject_of_goal(context, goal))
        is_same &= earlier == context.goal.cells[at]
    return is_same
