"""Which needs have an open goal, and which of those are shelved."""

import numpy as np

from tickwork.core.hashmap import MISSING, lookup
from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.terms import NUMBER, PLACE, SELF, BuiltIn, ground, predicate_of
from tickwork.core.vector import append, live, push
from tickwork.logic.knowledge import find
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs import consider, whose
from tickwork.minds.conditions import answer, satisfy, unbound
from tickwork.minds.head import (
    Happening,
    Head,
    is_traced,
    log,
    need_of,
    temperament_of,
    trait,
    urge_of,
)
from tickwork.minds.plans import abandon
from tickwork.minds.proximity import nearest
from tickwork.minds.shelf import key_of, list_shelf, mark_leads, put_on_shelf, take_down
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, Trait, goal_patterns
from tickwork.planning.relevance import bears_on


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


@kernel(inline=True)
def turn_to(head: Head, mind: Mind, goal: int) -> None:
    """Have the planner use the schemas that the mind has for this goal. Its rules are the same."""
    head.knowledge.kind = need_of(head, mind, goal).outlook


@kernel
def is_met(head: Head, literals: Array[np.int64]) -> bool:
    for literal in literals:
        if literal >= 0 and consider(head, int(literal)) != Proof.PROVED:
            return False
    return True


@kernel(inline=True)
def review(head: Head, mind: Mind) -> None:
    """Bring each need up to date with what is believed."""
    temperament = temperament_of(head, mind)
    if not (temperament.is_watchful or mind.shelves or temperament.reads & head.touched):
        return
    mind.wants = False
    for goal in range(temperament.needs):
        need, urge = need_of(head, mind, goal), urge_of(head, goal)
        if 0 < urge.shelved <= head.minds.tick:
            urge.shelved = 0
            take_down(head, goal, NEVER)
        if need.is_bodily and not need.reads & head.touched:
            is_open = urge.woke != 0
        elif need.condition != NONE:
            is_open = _review_subjects(head, mind, goal)
        else:
            is_awake = need.is_bodily or urge.is_ripe
            is_open = is_awake and not is_met(head, literals_of(head, mind, goal))
        if need.is_inferred and urge.is_ripe and not is_open:
            urge.level, urge.since, urge.is_ripe = 0, head.minds.tick, False
            head.is_slaked = True
        if not is_open:
            urge.woke = urge.shelved = urge.failures = 0
        elif urge.woke == 0:
            urge.woke = head.minds.tick
        mind.wants |= is_open


@kernel
def _review_subjects(head: Head, mind: Mind, goal: int) -> bool:
    """Whether a need's condition holds in a way in which its goal does not. It keeps to the last.

    The need is shelved for as long as every such way is.
    """
    urge, tick = urge_of(head, goal), head.minds.tick
    ways, has_last = _find_ways(head, mind, goal, mind.goal == goal)
    if ways == 0:
        if mind.shelves:
            take_down(head, goal, NEVER)
        return False
    if not has_last:
        urge.failures = 0
        _take_way(head, mind, goal, 0)
    if mind.goal == goal:
        if has_last:
            return True
        abandon(head, mind)
        take_down(head, goal, tick)
    if mind.shelves:
        _review_shelf(head, mind, goal, ways)
    return True


@kernel
def _review_shelf(head: Head, mind: Mind, goal: int, ways: int) -> None:
    """A lead waits until the untried ways have had their turn, or it could keep them from it."""
    urge, has_lead = urge_of(head, goal), list_shelf(head, goal)
    untried = _keep_untried(head, mind, goal, ways)
    if (untried and urge.shelved) or (has_lead and not untried):
        take_down(head, goal, head.minds.tick)
        list_shelf(head, goal)
        untried = untried or _keep_untried(head, mind, goal, ways)
    if untried:
        urge.shelved = 0
    elif not urge.shelved:
        _put_off(head, mind, goal)


@kernel
def choose_subject(head: Head, mind: Mind, goal: int) -> None:
    """Take the nearest way that is not shelved. A lot breaks ties, so that a crowd spreads out."""
    ways, _ = _find_ways(head, mind, goal, False)
    list_shelf(head, goal)
    ways = _keep_untried(head, mind, goal, ways)
    head.rivals.count = 0
    for index in range(ways):
        literals = _ground(head, mind, goal, _way(head, mind, goal, index))
        rival = push(head.rivals)
        rival.rank = blend(blend(key_of(literals), mind.id), head.minds.tick)
        rival.item = _site_of(head, mind, goal, _way(head, mind, goal, index))
    if ways:
        _take_way(head, mind, goal, nearest(head, mind, live(head.rivals)) if ways > 1 else 0)


@kernel
def _find_ways(head: Head, mind: Mind, goal: int, stops_at_last: bool) -> tuple[int, bool]:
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
def _keep_untried(head: Head, mind: Mind, goal: int, ways: int) -> int:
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
def _take_way(head: Head, mind: Mind, goal: int, index: int) -> None:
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


@kernel
def shelve(head: Head, mind: Mind, goal: int) -> None:
    """Set an impossible goal aside. A need with other subjects tries those first."""
    log_goal(head, mind, Happening.NO_PLAN, goal, 0)
    if mind.goal == goal:
        abandon(head, mind)
    urge = urge_of(head, goal)
    urge.failures = 0
    if need_of(head, mind, goal).condition == NONE:
        _put_off(head, mind, goal)
    else:
        put_on_shelf(head, goal, literals_of(head, mind, goal), _retry_tick(head, mind))
        mind.shelves = True
        _review_subjects(head, mind, goal)


@kernel(inline=True)
def _retry_tick(head: Head, mind: Mind) -> int:
    return min(head.minds.tick + trait(head, mind, Trait.RETRY), NEVER)


@kernel(inline=True)
def _put_off(head: Head, mind: Mind, goal: int) -> None:
    urge_of(head, goal).shelved = _retry_tick(head, mind)
    mind.shelves = True


@kernel
def unshelve_by(head: Head, mind: Mind, literal: int) -> None:
    """Take up again each shelved goal on which a new belief bears."""
    mind.shelves = len(cells(head.minds.shelf, head.slot)) > 0
    for goal in range(temperament_of(head, mind).needs):
        urge = urge_of(head, goal)
        if need_of(head, mind, goal).condition != NONE:
            turn_to(head, mind, goal)
            mark_leads(head, goal, literal)
        elif urge.shelved and _bears_on_need(head, mind, goal, literal):
            urge.shelved = 0
        mind.shelves |= urge.shelved != 0


@kernel
def has_new_lead(head: Head, mind: Mind) -> bool:
    """Whether it has come to believe, since its thought forked, what would unshelve its goal."""
    fork = cells(head.minds.forks, head.slot)
    for assertion in head.knowledge.own:
        literal = int(assertion.literal)
        if literal < 0 or (
            predicate_of(literal) == BuiltIn.AT_AGENT and whose(head, literal) == SELF
        ):
            continue
        at = find(fork, literal)
        is_new = at < 0 or fork[at].literal != literal
        if is_new and _bears_on_need(head, mind, mind.goal, literal):
            return True
    return False


@kernel(inline=True)
def _bears_on_need(head: Head, mind: Mind, goal: int, literal: int) -> bool:
    turn_to(head, mind, goal)
    return bears_on(head.planner, literals_of(head, mind, goal), literal)


@kernel
def log_goal(head: Head, mind: Mind, happening: int, goal: int, detail: int) -> None:
    journal, start = head.journal, head.journal.literals.count
    if is_traced(head, mind.id):
        for literal in literals_of(head, mind, goal):
            append(journal.literals, literal)
    log(head, mind.id, happening, start, journal.literals.count, detail)
