"""Which needs have an open goal, and which of those are shelved."""

from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells
from tickwork.core.terms import SELF, BuiltIn, predicate_of
from tickwork.core.vector import append
from tickwork.logic.knowledge import find
from tickwork.minds.beliefs import whose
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
from tickwork.minds.shelf import list_shelf, mark_leads, put_on_shelf, take_down
from tickwork.minds.state import Mind
from tickwork.minds.subjects import find_ways, is_met, keep_untried, literals_of, take_way
from tickwork.minds.traits import NEVER, NONE, Trait
from tickwork.planning.relevance import bears_on


@kernel(inline=True)
def turn_to(head: Head, mind: Mind, goal: int) -> None:
    """Have the planner use the schemas that the mind has for this goal. Its rules are the same."""
    head.knowledge.kind = need_of(head, mind, goal).outlook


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
    ways, has_last = find_ways(head, mind, goal, mind.goal == goal)
    if ways == 0:
        if mind.shelves:
            take_down(head, goal, NEVER)
        return False
    if not has_last:
        urge.failures = 0
        take_way(head, mind, goal, 0)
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
    untried = keep_untried(head, mind, goal, ways)
    if (untried and urge.shelved) or (has_lead and not untried):
        take_down(head, goal, head.minds.tick)
        list_shelf(head, goal)
        untried = untried or keep_untried(head, mind, goal, ways)
    if untried:
        urge.shelved = 0
    elif not urge.shelved:
        _put_off(head, mind, goal)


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
