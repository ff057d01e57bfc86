"""The plans that a thought has found so far, and its end: one is adopted, or the goal set aside."""

from tickwork.core import limits
from tickwork.core.containers.ragged import assign, cells
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import NO_FACT
from tickwork.logic.lisp import is_box, unbox
from tickwork.minds.acting.plans import drop_plan
from tickwork.minds.acting.reactions import get_wide, put_wide
from tickwork.minds.acting.speech import plan_questions
from tickwork.minds.context import EventKind, MindContext, asks, is_traced, need_state_of
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.goals.goals import give_up, log_goal, new_lead, shelve, unshelve_by
from tickwork.minds.learning.expectations import rely_on
from tickwork.minds.learning.macro_utility import charge_matching, compiles
from tickwork.minds.state import Mind
from tickwork.minds.thinking.board import find_awaited
from tickwork.minds.thinking.primitives import Call, Opaque
from tickwork.minds.traits import NONE
from tickwork.planning.keeping import plan_does_harm
from tickwork.planning.macros.errands import recalled_reliance
from tickwork.planning.macros.recall import distil
from tickwork.planning.quality import is_frame_plan_good, is_habit_good
from tickwork.planning.steps import reliance

LENGTH, COST, METHOD, MACRO = range(4)
"""The arguments of the row, with action NONE, that heads each plan among the drafts."""
VERDICT = MACRO + 2
"""The macro's key takes two."""


class Merit(Code):
    """Of a draft."""

    DOUBTFUL = 0
    GOOD = 1
    """It costs at most half as much again as the cheapest."""
    HARMFUL = 2
    """It undoes another of the mind's goals."""


@kernel(inline=True)
def charge_recall(context: MindContext, mind: Mind, succeeded: bool) -> int:
    """Returns the macro that served, or NONE. Its worth is noted in the mind, not in the fork."""
    macro = context.tried.cells[context.tried.count - 1].item if succeeded else NONE
    context.knowledge.own = cells(context.minds.beliefs, context.slot)
    charge_matching(context, mind, macro)
    if mind.is_thinking:
        context.knowledge.own = cells(context.minds.forks, context.slot)
    return macro


@kernel(inline=True)
def add_draft(context: MindContext, call: int, macro: int, merit: int) -> int:
    """Of the planner's plan. Returns where it begins."""
    at, heading = context.drafts.count, push(context.drafts)
    heading.action = NONE
    heading.arguments[LENGTH] = context.planner.steps.count
    heading.arguments[COST], heading.arguments[METHOD] = context.planner.cost, call
    put_wide(heading, MACRO, macro)
    heading.arguments[VERDICT] = merit
    for step in live(context.planner.steps):
        append(context.drafts, step)
    return at


@kernel(inline=True)
def merit_of(context: MindContext, call: int) -> int:
    """Slow thought has looked as far as any can."""
    planner, goal = context.planner, live(context.goal)
    if call != Call.FOL_PLAN and plan_does_harm(planner):
        return Merit.HARMFUL
    if call == Call.RECALL:
        return Merit.GOOD if is_habit_good(planner, goal) else Merit.DOUBTFUL
    if call == Call.GOAP_PLAN and not is_frame_plan_good(planner, goal):
        return Merit.DOUBTFUL
    return Merit.GOOD


@kernel
def best_draft(context: MindContext) -> int:
    """Where the first of the cheapest begins, harmful ones last. NONE if there are none."""
    best, least, at = NONE, 2**62, 0
    while at < context.drafts.count:
        heading = context.drafts.cells[at].arguments
        rank = (heading[VERDICT] == Merit.HARMFUL) * 2**32 + heading[COST]
        if rank < least:
            best, least = at, rank
        at += 1 + heading[LENGTH]
    return best


@kernel(inline=True)
def cost_to_beat(context: MindContext) -> int:
    """That of the best draft, or NONE if there is none that will do."""
    at = best_draft(context)
    if at == NONE:
        return NONE
    heading = context.drafts.cells[at].arguments
    return int(heading[COST]) if heading[LENGTH] and heading[VERDICT] != Merit.HARMFUL else NONE


@kernel
def draft_in(context: MindContext, value: int) -> int:
    """Where among the drafts a value that is a plan begins, or NONE."""
    at = unbox(context.machine, value) if is_box(context.machine, value, Opaque.PLAN) else NONE
    return (
        at if 0 <= at < context.drafts.count and context.drafts.cells[at].action == NONE else NONE
    )


@kernel
def conclude(context: MindContext, mind: Mind, at: int) -> None:
    """End a thought with one of its drafts, or with NONE."""
    goal, effort = mind.goal, mind.effort
    has_plan = at != NONE and context.drafts.cells[at].arguments[LENGTH] > 0
    lead = new_lead(context, mind) if not has_plan and mind.is_thinking else NO_FACT
    drop_plan(context, mind)
    mind.waiting = 0
    if has_plan:
        _install(context, mind, at, effort)
    elif context.ran_out:
        give_up(context, mind, goal)
    elif lead != NO_FACT and need_state_of(context, goal).vain_tries == 0:
        # It thinks again at once, but only once, or steady news would keep it from all else.
        need_state_of(context, goal).vain_tries = 1
    else:
        shelve(context, mind, goal, find_awaited(context, mind))
        if lead != NO_FACT:
            unshelve_by(context, mind, lead)
        elif asks(context, mind):
            plan_questions(context, mind, literals_of(context, mind, goal))


@kernel(inline=True)
def _install(context: MindContext, mind: Mind, at: int, effort: int) -> None:
    """Adopt a plan, unless what it relies on has ceased to be believed while it was thought out."""
    heading, goal = context.drafts.cells[at], literals_of(context, mind, mind.goal)
    steps = window(context.drafts.cells, at + 1, heading.arguments[LENGTH])
    is_recalled = heading.arguments[METHOD] == Call.RECALL
    if is_recalled:
        recalled_reliance(context.planner, get_wide(heading, MACRO), goal, steps, context.reliances)
    else:
        reliance(context.planner, goal, steps, context.reliances)
    if not rely_on(context, mind, goal, steps):
        drop_plan(context, mind)
        return
    assign(context.minds.plans, context.slot, steps)
    mind.steps, mind.effort, mind.is_stalled = len(steps), effort, False
    need_state_of(context, mind.goal).give_ups = 0
    mind.is_recalled = is_recalled
    if is_recalled:
        mind.macro = get_wide(heading, MACRO)
    elif compiles(context, mind):
        context.prover.fuel = limits.THOUGHT_FUEL
        mind.macro = distil(context.planner, goal, steps)
    log_goal(context, mind, EventKind.PLAN, mind.goal, context.journal.steps.count)
    if is_traced(context, mind.id):
        heading.arguments[COST] = effort
        for step in window(context.drafts.cells, at, len(steps) + 1):
            append(context.journal.steps, step)
