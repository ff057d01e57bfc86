"""Level 2: which goal to pursue, and when a rival may replace it.

Insistence decides, with four amendments. Each is there so that a need which could be met is met.

- A need that is passed over grows *overdue*, until it has had a turn.
- A full drive need not clear the hysteresis to interrupt a standing job, which never lets up.
- A walk is wasted if the mind turns back, so a rival must be the stronger the less of it is left.
- A need that keeps being taken up in vain lets another take a step between its tries.
"""

from tickwork.core.containers.ragged import cells
from tickwork.core.kernel import feature_test, kernel
from tickwork.logic.prover import ALL
from tickwork.minds.acting.plans import is_busy
from tickwork.minds.context import (
    MindContext,
    is_job,
    need_of,
    need_state_of,
    ranks_subjects,
    temperament_of,
    trait,
)
from tickwork.minds.goals.bindings import keep_most_insistent, untried_ways
from tickwork.minds.goals.insistence import drive, insistence
from tickwork.minds.goals.job_board import awaits_turn, takes_turns
from tickwork.minds.state import ORDERS, PURSUIT, VAIN, Mind
from tickwork.minds.traits import ASK, NONE, UNIT, Commitment, Trait
from tickwork.planning.schemas import GO

SHORT_PLAN = 8
"""A plan with no more steps than this to go is finished before an overdue need has its turn."""
MOST_SUNK = 4
"""The most by which a walk that is nearly over raises the bar, so that danger still turns it."""
MOST_OVERDUE = 1000
ACTIONS_A_TURN = 8
"""So many actions make up for `:defers` ticks of being passed over."""


@kernel(inline=True)
def passed_over(context: MindContext, goal: int) -> int:
    """For how many ticks an open need has waited, less the attention that it has had."""
    need_state = need_state_of(context, goal)
    return max(context.minds.tick - max(need_state.woke, need_state.attended), 0)


@kernel
def priority(context: MindContext, mind: Mind, goal: int) -> int:
    """Insistence, times how many periods of `:defers` ticks the need has been passed over."""
    pressing, defers = insistence(context, mind, goal, context.minds.tick), _defers(context, mind)
    waited = min(passed_over(context, goal), MOST_OVERDUE * defers)
    return pressing if waited <= defers else pressing // 1000 * waited // defers * 1000


@kernel(inline=True)
def _defers(context: MindContext, mind: Mind) -> int:
    return trait(context, mind, Trait.DEFERS)


@kernel(inline=True)
def next_goal(context: MindContext, mind: Mind) -> int:
    """The goal to switch to, or NONE. One that is met or impossible has been given up already.

    In the middle of a step, only a need that `:interrupts` is heard. It is the mind's own goal if
    that should take up another subject.
    """
    if mind.goal != NONE and not is_open_to_rivals(context, mind):
        return NONE
    # Most often no goal or only one could be taken up, and then nothing need be weighed.
    rivals, last = 0, NONE
    for goal in range(temperament_of(context, mind).needs):
        is_rival = _is_rival(context, mind, goal)
        rivals, last = rivals + is_rival, goal if is_rival else last
    is_unopposed = rivals == 1 and mind.goal == NONE
    is_settled = rivals == 0 or (is_unopposed and need_state_of(context, last).vain_tries != VAIN)
    best = last if is_settled else _strongest_rival(context, mind)
    if best != NONE or mind.goal == NONE or not ranks_subjects(context, mind, mind.goal):
        return best
    return mind.goal if _has_graver_subject(context, mind) else NONE


@kernel
def _strongest_rival(context: MindContext, mind: Mind) -> int:
    best, most = NONE, -1 if mind.goal == NONE else priority(context, mind, mind.goal) - 1
    for goal in range(temperament_of(context, mind).needs):
        if _is_rival(context, mind, goal):
            if need_state_of(context, goal).vain_tries == VAIN and _gives_way(context, mind, goal):
                continue
            if is_at_a_pause(context, mind):
                pressing = priority(context, mind, goal)
            else:
                pressing = insistence(context, mind, goal, context.minds.tick)
            if pressing > most and (mind.goal == NONE or pressing > bar_for(context, mind, goal)):
                best, most = goal, pressing
    return best


@kernel
def _has_graver_subject(context: MindContext, mind: Mind) -> bool:
    """Another subject of the need in hand takes over as a rival need would."""
    goal = mind.goal
    if is_busy(context) and not need_of(context, mind, goal).interrupts:
        return False
    ways = untried_ways(context, mind, goal, ALL)
    _, pressing = keep_most_insistent(context, mind, goal, ways)
    return pressing > bar_for(context, mind, goal)


@kernel(inline=True)
def _is_rival(context: MindContext, mind: Mind, goal: int) -> bool:
    need_state = need_state_of(context, goal)
    is_heard = not is_busy(context) or _interrupts(context, mind, goal)
    is_rival = (need_state.woke != 0) & (need_state.shelved == 0) & (goal != mind.goal) & is_heard
    if takes_turns(context) and is_rival:
        return not awaits_turn(context, mind, goal)
    return is_rival


@feature_test("interrupts")
def _interrupts(context: MindContext, mind: Mind, goal: int) -> bool:
    return need_of(context, mind, goal).interrupts


@kernel
def _gives_way(context: MindContext, mind: Mind, vain: int) -> bool:
    """Whether a need that was last tried in vain must wait, however insistent it is.

    After a thought that found nothing, and any questions that it raised, the turn goes to a need
    that is not in that state, or else to the one that was tried longest ago. The turn lasts until
    the first step of a plan is over.
    """
    if mind.goal != NONE:
        has_begun = mind.steps > 0 or mind.is_stalled
        return mind.activity == PURSUIT and has_begun and mind.cursor <= int(is_busy(context))
    if mind.is_stalled or context.minds.intents[context.slot].action == ASK:
        for goal in range(temperament_of(context, mind).needs):
            other = need_state_of(context, goal)
            is_ahead = other.attended < need_state_of(context, vain).attended
            if _is_rival(context, mind, goal) and (other.vain_tries != VAIN or is_ahead):
                return True
    return False


@kernel(inline=True)
def is_open_to_rivals(context: MindContext, mind: Mind) -> bool:
    commitment = temperament_of(context, mind).commitment
    return commitment == Commitment.OPEN_MINDED or (
        commitment == Commitment.BLIND and mind.steps == 0
    )


@kernel(inline=True)
def is_at_a_pause(context: MindContext, mind: Mind) -> bool:
    """Whether it is between plans, or between the errands of a long one."""
    is_long = mind.steps - mind.cursor > SHORT_PLAN
    is_between = mind.steps == 0 or (is_long and not _is_hop(context, mind.cursor - 1))
    return is_between and not is_busy(context)


@kernel(inline=True)
def _is_hop(context: MindContext, at: int) -> bool:
    steps = cells(context.minds.plans, context.slot)
    return 0 <= at < len(steps) and steps[at].action == GO


@kernel
def bar_for(context: MindContext, mind: Mind, rival: int) -> int:
    """What a rival must exceed to replace the mind's goal."""
    own = priority(context, mind, mind.goal)
    is_due_a_break = is_job(context, mind, mind.goal) and _is_full_drive(context, mind, rival)
    if is_due_a_break and is_at_a_pause(context, mind):
        return own - 1
    bar = with_hysteresis(context, mind, own)
    if mind.steps == 0 or need_of(context, mind, rival).interrupts:
        return bar
    walked, left = 0, 1
    while _is_hop(context, mind.cursor - 1 - walked):
        walked += 1
    while walked and _is_hop(context, mind.cursor + left - 1):
        left += 1
    return bar + bar // left * min(walked, (MOST_SUNK - 1) * left)


@kernel(inline=True)
def with_hysteresis(context: MindContext, mind: Mind, pressing: int) -> int:
    """In two parts, since an overdue priority times a fraction in UNITs would not fit."""
    margin = trait(context, mind, Trait.HYSTERESIS) // 1000
    return pressing + pressing // 10**6 * margin + pressing % 10**6 * margin // 10**6


@kernel(inline=True)
def _is_full_drive(context: MindContext, mind: Mind, goal: int) -> bool:
    is_full = drive(context, mind, goal, context.minds.tick) == UNIT
    return is_full and not is_job(context, mind, goal)


@kernel(inline=True)
def spend_time(context: MindContext, mind: Mind, action: int, ticks: int) -> None:
    """Account for a step that begins. No need is passed over for a reaction or an order."""
    if mind.activity >= 0 or mind.activity == ORDERS:
        if mind.wants:
            _credit_all(context, mind, ticks)
    elif mind.goal != NONE:
        progress = 0 if action == GO else _defers(context, mind) // ACTIONS_A_TURN
        _credit(context, mind.goal, ticks, progress)


@kernel
def _credit_all(context: MindContext, mind: Mind, ticks: int) -> None:
    for goal in range(temperament_of(context, mind).needs):
        _credit(context, goal, ticks, 0)


@kernel(inline=True)
def _credit(context: MindContext, goal: int, ticks: int, progress: int) -> None:
    waited = max(passed_over(context, goal) - progress, 0)
    need_state_of(context, goal).attended = context.minds.tick + ticks - waited


@feature_test("interrupts")
def may_be_interrupted(context: MindContext, mind: Mind) -> bool:
    """Whether a need that `:interrupts` is waiting, and so could win on any tick."""
    return temperament_of(context, mind).interrupts and _has_interrupter(context, mind)


@kernel
def _has_interrupter(context: MindContext, mind: Mind) -> bool:
    for goal in range(temperament_of(context, mind).needs):
        need_state = need_state_of(context, goal)
        need = need_of(context, mind, goal)
        is_rival = goal != mind.goal or need.ranks_subjects
        if need.interrupts and is_rival and (need_state.woke or need_state.is_ripe):
            return True
    return False
