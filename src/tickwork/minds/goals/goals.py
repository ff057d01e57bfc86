"""Which needs have an open goal, and which of those are shelved."""

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import NO_FACT, SELF, BuiltIn, predicate_of
from tickwork.logic.knowledge import find
from tickwork.logic.prover import ALL
from tickwork.logic.spelling import spell_all
from tickwork.logic.values import ValueRequest, has_evaluator, request
from tickwork.minds.acting.plans import abandon
from tickwork.minds.beliefs.store import whose
from tickwork.minds.context import (
    EventKind,
    MindContext,
    is_job,
    is_traced,
    keeps,
    log,
    need_of,
    need_state_of,
    ranks_subjects,
    temperament_of,
    trait,
)
from tickwork.minds.goals.bindings import (
    is_met,
    keep_most_insistent,
    literals_of,
    renew_subject,
    take_way,
    untried_ways,
)
from tickwork.minds.goals.keeping import keeper_above, met_ways
from tickwork.minds.goals.shelving import (
    key_of,
    list_shelf,
    mark_leads,
    put_on_shelf,
    strike_off,
    take_down,
)
from tickwork.minds.state import VAIN, Mind
from tickwork.minds.traits import NEVER, NONE, Trait
from tickwork.planning.relevance import bears_on

MOST_GIVE_UPS = 20
"""The wait doubles so many times at most, which keeps it within an integer."""


@kernel(inline=True)
def review(context: MindContext, mind: Mind) -> None:
    """Bring each need up to date with what is believed."""
    temperament = temperament_of(context, mind)
    if not (temperament.is_watchful or mind.shelves or temperament.reads & context.touched):
        return
    if has_evaluator(context.knowledge) and temperament.retimes:
        request(context.knowledge, ValueRequest.RETIME, 0)
    mind.wants = False
    for goal in range(temperament.needs):
        need, need_state = need_of(context, mind, goal), need_state_of(context, goal)
        if 0 < need_state.shelved <= context.minds.tick:
            need_state.shelved = 0
            take_down(context, goal, context.minds.tick)
        if need.is_bodily and not need.reads & context.touched:
            is_open = need_state.woke != 0
        elif is_job(context, mind, goal):
            is_open = _review_subjects(context, mind, goal)
        else:
            is_awake = need.is_bodily or need_state.is_ripe
            is_open = is_awake and not is_met(context, literals_of(context, mind, goal))
        if need.is_inferred and need_state.is_ripe and not is_open:
            need_state.level, need_state.since, need_state.is_ripe = 0, context.minds.tick, False
            context.has_reset_drives = True
        if not is_open:
            need_state.woke = need_state.shelved = 0
            need_state.failures = need_state.vain_tries = need_state.give_ups = 0
        elif need_state.woke == 0:
            need_state.woke = context.minds.tick
        mind.wants |= is_open
    if keeps(context, mind):
        _review_kept(context, mind)


@kernel
def _review_kept(context: MindContext, mind: Mind) -> None:
    """A goal that was shelved while a stronger need kept its own is tried again after that."""
    needs = temperament_of(context, mind).needs
    for goal in range(needs):
        need, need_state = need_of(context, mind, goal), need_state_of(context, goal)
        need_state.is_kept = need.keeps and met_ways(context, mind, goal) > 0
        if need_state.is_kept and need.ranks_subjects and not need_state.woke:
            take_way(context, mind, goal, 0)  # How hard it keeps the goal depends on a subject.
    for goal in range(needs):
        need_state = need_state_of(context, goal)
        if need_state.is_held_back and keeper_above(context, mind, goal) == NONE:
            need_state.is_held_back, need_state.shelved = False, 0
            need_state.attended = context.minds.tick
            take_down(context, goal, NEVER)


@kernel
def _review_subjects(context: MindContext, mind: Mind, goal: int) -> bool:
    """Whether a need's condition holds in a way in which its goal does not. It keeps to the last.

    The need is shelved for as long as every such way is.
    """
    need_state, is_pursued = need_state_of(context, goal), mind.goal == goal
    last = key_of(literals_of(context, mind, goal)) if mind.shelves and is_pursued else 0
    is_open, has_last = renew_subject(context, mind, goal)
    if not is_open:
        if mind.shelves:
            take_down(context, goal, NEVER)
        return False
    if is_pursued and has_last:
        return True
    if not has_last:
        need_state.failures = 0
    if is_pursued:
        if mind.shelves:
            strike_off(context, goal, last)
        abandon(context, mind)
        take_down(context, goal, context.minds.tick)
    if mind.shelves:
        _review_shelf(context, mind, goal)
    if ranks_subjects(context, mind, goal):
        ways = untried_ways(context, mind, goal, ALL)
        if keep_most_insistent(context, mind, goal, ways)[0]:
            take_way(context, mind, goal, 0)
    return True


@kernel
def _review_shelf(context: MindContext, mind: Mind, goal: int) -> None:
    """A lead waits until the untried ways have had their turn, or it could keep them from it."""
    need_state, has_lead = need_state_of(context, goal), list_shelf(context, goal)
    untried = context.seen.count == 0 or untried_ways(context, mind, goal, 1) > 0
    if (untried and need_state.shelved) or (has_lead and not untried):
        take_down(context, goal, context.minds.tick)
        untried = untried or untried_ways(context, mind, goal, 1) > 0
    if untried:
        need_state.shelved = 0
    elif not need_state.shelved:
        _put_off(context, mind, goal)


@kernel
def shelve(context: MindContext, mind: Mind, goal: int, awaited: int) -> None:
    """Set an impossible goal aside. A need with other subjects tries those first.

    `awaited` is for the trace: something reserved that is all that stands in the way, or NONE.
    """
    keeper = keeper_above(context, mind, goal) if keeps(context, mind) else NONE
    if keeper == NONE:
        log_goal(context, mind, EventKind.NO_PLAN, goal, awaited)
    else:
        log_goal(context, mind, EventKind.HOLD_BACK, goal, need_of(context, mind, keeper).name)
    need_state_of(context, goal).is_held_back = keeper != NONE
    need_state_of(context, goal).give_ups = 0
    _set_aside(context, mind, goal)


@kernel
def give_up(context: MindContext, mind: Mind, goal: int) -> None:
    """Set aside a goal that took too much thought, for twice as long each time.

    No new belief brings it back early, or a mind that keeps seeing things would do little else.
    """
    need_state = need_state_of(context, goal)
    need_state.give_ups = min(need_state.give_ups + 1, MOST_GIVE_UPS)
    log_goal(context, mind, EventKind.GAVE_UP, goal, 0)
    append(context.journal.given_up, need_of(context, mind, goal).name)
    _set_aside(context, mind, goal)


@kernel
def _set_aside(context: MindContext, mind: Mind, goal: int) -> None:
    if mind.goal == goal:
        abandon(context, mind)
    need_state = need_state_of(context, goal)
    need_state.failures = 0
    if not is_job(context, mind, goal):
        _count_try(context, mind, goal, True)
        _put_off(context, mind, goal)
    else:
        if need_state.give_ups:
            # Its wait doubles by itself, so the shelf's record must not lengthen it too.
            strike_off(context, goal, key_of(literals_of(context, mind, goal)))
        put_on_shelf(context, goal, literals_of(context, mind, goal), _wait(context, mind, goal))
        mind.shelves = True
        _count_try(context, mind, goal, untried_ways(context, mind, goal, 1) == 0)
        _review_subjects(context, mind, goal)


@kernel(inline=True)
def _count_try(context: MindContext, mind: Mind, goal: int, is_last_way: bool) -> None:
    """A need that is tried in vain is not being passed over, even if news keeps waking it."""
    need_state = need_state_of(context, goal)
    if is_last_way:
        need_state.vain_tries = min(need_state.vain_tries + 1, VAIN)
    if need_state.vain_tries == VAIN:
        need_state.attended = min(context.minds.tick + _wait(context, mind, goal), NEVER)


@kernel(inline=True)
def _wait(context: MindContext, mind: Mind, goal: int) -> int:
    return trait(context, mind, Trait.RETRY) << max(need_state_of(context, goal).give_ups - 1, 0)


@kernel(inline=True)
def _put_off(context: MindContext, mind: Mind, goal: int) -> None:
    """While it is shelved, a need is not being passed over."""
    need_state = need_state_of(context, goal)
    until = min(context.minds.tick + _wait(context, mind, goal), NEVER)
    need_state.shelved = need_state.attended = until
    mind.shelves = True


@kernel
def unshelve_by(context: MindContext, mind: Mind, literal: int) -> None:
    """Take up again each shelved goal on which a new belief bears."""
    mind.shelves = len(cells(context.minds.shelf, context.slot)) > 0
    for goal in range(temperament_of(context, mind).needs):
        need_state = need_state_of(context, goal)
        if need_state.give_ups:
            mind.shelves |= need_state.shelved != 0
            continue
        if is_job(context, mind, goal):
            mark_leads(context, goal, literal)
        elif need_state.shelved and _bears_on_need(context, mind, goal, literal):
            need_state.shelved = 0
        mind.shelves |= need_state.shelved != 0


@kernel
def new_lead(context: MindContext, mind: Mind) -> int:
    """A belief, gained since its thought forked, that would unshelve its goal, or NO_FACT."""
    fork = cells(context.minds.forks, context.slot)
    spell_all(context.knowledge, context.all_beliefs)
    for assertion in live(context.all_beliefs):
        literal = int(assertion.literal)
        if literal < 0 or (
            predicate_of(literal) == BuiltIn.AT_AGENT and whose(context, literal) == SELF
        ):
            continue
        at = find(fork, literal)
        is_new = at < 0 or fork[at].literal != literal
        if is_new and _bears_on_need(context, mind, mind.goal, literal):
            return literal
    return NO_FACT


@kernel(inline=True)
def _bears_on_need(context: MindContext, mind: Mind, goal: int, literal: int) -> bool:
    return bears_on(context.planner, literals_of(context, mind, goal), literal)


@kernel
def log_goal(context: MindContext, mind: Mind, happening: int, goal: int, detail: int) -> None:
    journal, start = context.journal, context.journal.literals.count
    if is_traced(context, mind.id):
        for literal in literals_of(context, mind, goal):
            append(journal.literals, literal)
    log(context, mind.id, happening, start, journal.literals.count, detail)
