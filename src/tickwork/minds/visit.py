"""Steps 5 and 6 of the tick for one mind, and when it will next need them."""

from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import INDEX, subject_of
from tickwork.core.rows import Array
from tickwork.minds.acting.plans import drop_plan, is_busy
from tickwork.minds.arbiter import Decision, reflex_arbiter
from tickwork.minds.beliefs.perception import deliver, position
from tickwork.minds.beliefs.store import next_lapse
from tickwork.minds.context import (
    EventKind,
    MindContext,
    explores,
    keeps,
    learns,
    need_state_of,
    temperament_of,
)
from tickwork.minds.goals.choice import may_be_interrupted
from tickwork.minds.goals.goals import log_goal, review
from tickwork.minds.goals.insistence import top_goal
from tickwork.minds.goals.job_board import takes_turns
from tickwork.minds.idling import idle, mask, waits_for_a_drive
from tickwork.minds.learning.effects import expect_effects
from tickwork.minds.learning.expectations import check_expectations
from tickwork.minds.learning.macro_utility import on_plan_succeeded
from tickwork.minds.state import PURSUIT, Mind, Percept, Seen, is_change
from tickwork.minds.traits import NEVER, NONE, is_built_in
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import effects


@kernel(inline=True)
def visit(context: MindContext, mind: Mind, percepts: Array[Percept]) -> None:
    minds, slot = context.minds, context.slot
    context.touched = context.surprised = context.news.count = context.effects.count = 0
    has_finished = minds.ends[slot] == minds.tick
    step = minds.intents[slot]
    if has_finished:
        minds.ends[slot] = 0
        if not is_built_in(step.action) or (
            step.action == GO and not _arrives(context, step, percepts)
        ):
            effects(context.planner, step, context.effects)
        elif step.action == GO and mind.steps and mind.activity == PURSUIT:
            need_state_of(context, mind.goal).failures = 0
    elif is_busy(context) and len(percepts) == 0 and not may_be_interrupted(context, mind):
        return

    deliver(context, mind, percepts)
    if _can_be_barred(context) and mind.steps:
        invoke(context.walking, 0, 0)
    if explores(context, mind) and context.news.count:
        invoke(context.take_bearings, 0, 0)
    if context.effects.count:
        _own_up(context, mind, percepts)
        expect_effects(context, mind, step)
    if mind.expects and (has_finished or len(percepts)):
        check_expectations(context, mind, mind.cursor - is_busy(context))
    review(context, mind)
    if has_finished and 0 < mind.steps == mind.cursor:
        if mind.activity == PURSUIT:
            need_state_of(context, mind.goal).attended = minds.tick
            if not context.surprised and need_state_of(context, mind.goal).woke == 0:
                on_plan_succeeded(context, mind)
        drop_plan(context, mind)

    outcome = reflex_arbiter(context, mind)
    if outcome != Decision.CONTINUE:
        _stand(context, mind, outcome)
    elif mind.steps:
        mind.is_stalled = False


@feature_test("obstacles")
def _can_be_barred(context: MindContext) -> bool:
    return context.walking.address != 0


@kernel(inline=True)
def _arrives(context: MindContext, hop: Step, percepts: Array[Percept]) -> bool:
    """Whether the body's first word is that a hop has worked, which leaves nothing to expect."""
    arrival = position(context, hop.arguments[0] & INDEX)
    return len(percepts) > 0 and percepts[0].literal == arrival and percepts[0].form == Seen.FACT


@kernel(inline=True)
def _own_up(context: MindContext, mind: Mind, percepts: Array[Percept]) -> None:
    """Mark the changes that the mind's own act explains, so that it learns nothing from them."""
    action = context.minds.intents[context.slot].action
    if learns(context, mind) and context.traits.signals[action] == NONE:
        for percept in percepts:
            for effect in live(context.effects):
                if is_change(percept.form) and subject_of(percept.literal) == subject_of(effect):
                    percept.form = Seen.OWN_DOING


@kernel(inline=True)
def _stand(context: MindContext, mind: Mind, outcome: int) -> None:
    """With no plan, a mind is queued for thought if it has a goal, and otherwise idles."""
    tick = context.minds.tick
    goal = troubled_by(context, mind, tick)
    if goal != NONE:
        if not mind.is_stalled:
            log_goal(context, mind, EventKind.STALL, goal, 0)
        mask(context, mind, goal)
    mind.is_stalled = goal != NONE
    if outcome == Decision.IDLE:
        if not is_busy(context):
            idle(context, mind)
        return
    mind.waiting = mind.waiting or tick
    if mind.is_thinking:
        queued = push(context.thinking)
        queued.item, queued.rank = context.slot, -mind.waiting
    else:
        append(context.unplanned, context.slot)


@kernel(inline=True)
def troubled_by(context: MindContext, mind: Mind, tick: int) -> int:
    """The goal for which a mind lacks a plan: its own, or else its most insistent, if shelved."""
    if mind.goal != NONE or not mind.shelves:
        return mind.goal
    goal = top_goal(context, mind, True, tick)
    return goal if goal != NONE and need_state_of(context, goal).shelved else NONE


@kernel(inline=True)
def next_visit(context: MindContext, mind: Mind) -> int:
    """The first tick on which something can change for this mind without a percept."""
    minds, temperament = context.minds, temperament_of(context, mind)
    # One that is queued is left to the budget, since most have a plan before the tick ends.
    is_queued = mind.is_stalled and mind.goal != NONE
    if not is_queued and (mind.is_stalled or mind.leak != NONE or learns(context, mind)):
        append(context.restless, context.slot)
    if is_busy(context):
        return minds.tick + 1 if may_be_interrupted(context, mind) else minds.ends[context.slot]
    # What holds a need back, or keeps it from exploring, can lapse by the mere passing of time.
    is_restrained = mind.wants and (
        keeps(context, mind) or explores(context, mind) or takes_turns(context)
    )
    if mind.goal != NONE or mind.has_triggers or is_restrained:
        return minds.tick + 1
    if temperament.idle_steps and not waits_for_a_drive(context, mind):
        return minds.tick + 1
    soonest = next_lapse(context, mind) if temperament.is_watchful else NEVER
    for goal in range(temperament.needs):
        soonest = min(soonest, need_state_of(context, goal).shelved or NEVER)
    return soonest
