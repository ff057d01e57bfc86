"""Which needs have an open goal, and which of those are shelved."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells
from tickwork.core.rows import Array
from tickwork.core.terms import SELF, BuiltIn, ground, predicate_of
from tickwork.core.vector import append, live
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
        if need.is_bodily and not need.reads & head.touched:
            is_open = urge.woke != 0
        elif need.condition != NONE:
            is_open = _choose_subject(head, mind, goal)
        else:
            is_awake = need.is_bodily or urge.is_ripe
            is_open = is_awake and not is_met(head, literals_of(head, mind, goal))
        if need.is_inferred and urge.is_ripe and not is_open:
            urge.level, urge.since, urge.is_ripe = 0, head.minds.tick, False
            head.is_slaked = True
        if not is_open:
            urge.woke = urge.shelved = urge.failures = urge.skip = 0
        elif urge.woke == 0:
            urge.woke = head.minds.tick
        mind.wants |= is_open


@kernel
def _choose_subject(head: Head, mind: Mind, goal: int) -> bool:
    """Find a way in which a need's condition holds and its goal does not, keeping to the last."""
    condition = head.traits.conditions[need_of(head, mind, goal).condition]
    urge, subject = urge_of(head, goal), subject_of_goal(head, goal)
    bindings = unbound(head.bindings, max(condition.variables, len(subject)))
    chosen, unmet = NONE, 0
    for index in range(satisfy(head, condition, bindings)):
        row = answer(head, index, len(bindings))
        if is_met(head, _ground(head, mind, goal, row)):
            continue
        if mind.goal == goal and _is_same_goal(head, mind, goal):
            return True
        if unmet == 0 or unmet == urge.skip:
            chosen = index
        unmet += 1
    if chosen != NONE:
        if mind.goal == goal:
            abandon(head, mind)
        if unmet <= urge.skip:
            # It goes back to the first now, so that a visit with no news changes nothing.
            _put_off(head, mind, goal)
        for slot in range(len(subject)):
            subject[slot] = answer(head, chosen, len(bindings))[slot]
    return chosen != NONE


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
        urge.skip = min(urge.skip + 1, 2**15 - 1)
        _choose_subject(head, mind, goal)


@kernel(inline=True)
def _put_off(head: Head, mind: Mind, goal: int) -> None:
    urge = urge_of(head, goal)
    urge.shelved = min(head.minds.tick + trait(head, mind, Trait.RETRY), NEVER)
    urge.skip = 0
    mind.shelves = True


@kernel
def unshelve_by(head: Head, mind: Mind, literal: int) -> None:
    """Take up again each shelved goal on which a new belief bears."""
    mind.shelves = False
    for goal in range(temperament_of(head, mind).needs):
        urge = urge_of(head, goal)
        if urge.shelved and _bears_on_need(head, mind, goal, literal):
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
