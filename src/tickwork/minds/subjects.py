"""What a need is after. With a condition, each *way* in which that holds gives it a subject."""

import numpy as np

from tickwork.core.hashmap import MISSING, lookup
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.terms import NUMBER, PLACE, ground
from tickwork.core.vector import append, live, push
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs import consider
from tickwork.minds.conditions import answer, satisfy, unbound
from tickwork.minds.head import (
    Head,
    need_of,
)
from tickwork.minds.proximity import nearest
from tickwork.minds.shelf import key_of, list_shelf
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, goal_patterns


@kernel(inline=True)
def subject_of_goal(head: Head, goal: int) -> Array[np.int32]:
    return head.minds.subjects[head.slot, goal]


@kernel
def _ground(head: Head, mind: Mind, goal: int, bindings: Array[np.int32]) -> Array[np.int64]:
    head.goal.count = 0
    for pattern in goal_patterns(head.traits, need_of(head, mind, goal)):
        append(head.goal, ground(head.knowledge.layouts, pattern, bindings))
    return live(head.goal)


@kernel
def literals_of(head: Head, mind: Mind, goal: int) -> Array[np.int64]:
    """A view that lasts until the next call."""
    return _ground(head, mind, goal, subject_of_goal(head, goal))


@kernel
def is_met(head: Head, literals: Array[np.int64]) -> bool:
    for literal in literals:
        if literal >= 0 and consider(head, int(literal)) != Proof.PROVED:
            return False
    return True


@kernel
def choose_subject(head: Head, mind: Mind, goal: int) -> None:
    """Take the nearest way that is not shelved. A lot breaks ties, so that a crowd spreads out."""
    ways, _ = find_ways(head, mind, goal, False)
    list_shelf(head, goal)
    ways = keep_untried(head, mind, goal, ways)
    head.rivals.count = 0
    for index in range(ways):
        literals = _ground(head, mind, goal, _way(head, mind, goal, index))
        rival = push(head.rivals)
        rival.rank = blend(blend(key_of(literals), mind.id), head.minds.tick)
        rival.item = _site_of(head, mind, goal, _way(head, mind, goal, index))
    if ways:
        take_way(head, mind, goal, nearest(head, mind, live(head.rivals)) if ways > 1 else 0)


@kernel
def find_ways(head: Head, mind: Mind, goal: int, stops_at_last: bool) -> tuple[int, bool]:
    """Count the ways that leave the goal unmet, and say whether the last one taken is one."""
    condition = head.traits.conditions[need_of(head, mind, goal).condition]
    bindings = unbound(head.bindings, _width(head, mind, goal))
    ways, has_last = 0, False
    for index in range(satisfy(head, condition, bindings)):
        if not is_met(head, _ground(head, mind, goal, answer(head, index, len(bindings)))):
            has_last |= _is_same_goal(head, mind, goal)
            _move_way(head, len(bindings), index, ways)
            ways += 1
            if has_last and stops_at_last:
                break
    return ways, has_last


@kernel
def keep_untried(head: Head, mind: Mind, goal: int, ways: int) -> int:
    """Drop the ways whose goals `list_shelf` has listed, and count the rest."""
    kept = 0
    for index in range(ways):
        literals = _ground(head, mind, goal, _way(head, mind, goal, index))
        if lookup(head.seen, key_of(literals)) == MISSING:
            _move_way(head, _width(head, mind, goal), index, kept)
            kept += 1
    return kept


@kernel(inline=True)
def _width(head: Head, mind: Mind, goal: int) -> int:
    condition = head.traits.conditions[need_of(head, mind, goal).condition]
    return max(condition.variables, len(subject_of_goal(head, goal)), 1)


@kernel
def _way(head: Head, mind: Mind, goal: int, index: int) -> Array[np.int32]:
    return answer(head, index, _width(head, mind, goal))


@kernel(inline=True)
def _move_way(head: Head, width: int, origin: int, target: int) -> None:
    for slot in range(width):
        answer(head, target, width)[slot] = answer(head, origin, width)[slot]


@kernel
def take_way(head: Head, mind: Mind, goal: int, index: int) -> None:
    subject, way = subject_of_goal(head, goal), _way(head, mind, goal, index)
    for slot in range(len(subject)):
        subject[slot] = way[slot]


@kernel
def _site_of(head: Head, mind: Mind, goal: int, way: Array[np.int32]) -> int:
    """The first place or agent that a variable of the goal stands for, or NONE."""
    for pattern in goal_patterns(head.traits, need_of(head, mind, goal)):
        for position in range(head.knowledge.layouts[pattern.predicate].arity):
            argument = pattern.arguments[position]
            if argument < 0 and PLACE <= way[~argument] < NUMBER:
                return int(way[~argument])
    return NONE


@kernel(inline=True)
def _is_same_goal(head: Head, mind: Mind, goal: int) -> bool:
    """Whether `head.goal` is what this need was after already."""
    patterns, is_same = goal_patterns(head.traits, need_of(head, mind, goal)), True
    for at in range(len(patterns)):
        earlier = ground(head.knowledge.layouts, patterns[at], subject_of_goal(head, goal))
        is_same &= earlier == head.goal.cells[at]
    return is_same
