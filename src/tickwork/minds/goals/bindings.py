"""What a need is after. With a condition, each *way* in which that holds gives it a subject."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.vector import append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import NO_FACT, NUMBER, PLACE, ground
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs.conditions import answer, satisfy, unbound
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
from tickwork.minds.traits import NONE, goal_patterns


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
    ways = untried_ways(context, mind, goal)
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
def untried_ways(context: MindContext, mind: Mind, goal: int) -> int:
    """Count the ways that leave the goal unmet and are not shelved."""
    ways, _ = find_ways(context, mind, goal, False)
    list_shelf(context, goal)
    return keep_untried(context, mind, goal, ways)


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
def find_ways(context: MindContext, mind: Mind, goal: int, stops_at_last: bool) -> tuple[int, bool]:
    """Count the ways that leave the goal unmet, and say whether the last one taken is one."""
    condition = context.traits.conditions[need_of(context, mind, goal).condition]
    if (
        stops_at_last
        and need_state_of(context, goal).woke
        and _last_still_holds(context, mind, goal)
    ):
        return 1, True
    bindings = unbound(context.bindings, width_of(context, mind, goal))
    ways, has_last = 0, False
    for index in range(satisfy(context, condition, bindings)):
        if not is_met(
            context, ground_goal(context, mind, goal, answer(context, index, len(bindings)))
        ):
            has_last |= _is_same_goal(context, mind, goal)
            _move_way(context, len(bindings), index, ways)
            ways += 1
            if has_last and stops_at_last:
                take_way(context, mind, goal, ways - 1)
                break
    return ways, has_last


@kernel
def _last_still_holds(context: MindContext, mind: Mind, goal: int) -> bool:
    """It usually does, and then a thousand marked trees need not be gone through."""
    condition = context.traits.conditions[need_of(context, mind, goal).condition]
    bindings, subject = (
        unbound(context.bindings, width_of(context, mind, goal)),
        subject_of_goal(context, goal),
    )
    for slot in range(len(subject)):
        bindings[slot] = subject[slot]
    holds = satisfy(context, condition, bindings) > 0
    return holds and not is_met(context, literals_of(context, mind, goal))


@kernel
def keep_untried(context: MindContext, mind: Mind, goal: int, ways: int) -> int:
    """Drop the ways whose goals `list_shelf` has listed, and count the rest."""
    kept = 0
    for index in range(ways):
        literals = ground_goal(context, mind, goal, _way(context, mind, goal, index))
        if lookup(context.seen, key_of(literals)) == MISSING:
            _move_way(context, width_of(context, mind, goal), index, kept)
            kept += 1
    return kept


@kernel(inline=True)
def width_of(context: MindContext, mind: Mind, goal: int) -> int:
    condition = context.traits.conditions[need_of(context, mind, goal).condition]
    return max(condition.variables, len(subject_of_goal(context, goal)), 1)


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
