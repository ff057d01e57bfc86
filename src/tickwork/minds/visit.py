"""Steps 5 and 6 of the tick for one mind, and when it will next need them."""

from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.core.terms import INDEX, subject_of
from tickwork.core.vector import append, live, push
from tickwork.minds.arbiter import Outcome, idle, mask, reflex_arbiter
from tickwork.minds.beliefs import next_lapse
from tickwork.minds.expectations import check_expectations, expect_effects
from tickwork.minds.goals import log_goal, review
from tickwork.minds.habits import on_plan_succeeded
from tickwork.minds.head import Happening, Head, temperament_of, urge_of
from tickwork.minds.insistence import insistence, top_goal
from tickwork.minds.perception import deliver, position
from tickwork.minds.plans import drop_plan, is_busy
from tickwork.minds.state import PURSUIT, Mind, Percept, Seen
from tickwork.minds.traits import ASK, NEVER, NONE, UNIT
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import effects


@kernel(inline=True)
def visit(head: Head, mind: Mind, percepts: Array[Percept]) -> None:
    minds, slot = head.minds, head.slot
    head.touched = head.surprised = head.news.count = head.effects.count = 0
    has_finished = minds.ends[slot] == minds.tick
    step = minds.intents[slot]
    if has_finished:
        minds.ends[slot] = 0
        if step.action > ASK or (step.action == GO and not _arrives(head, step, percepts)):
            effects(head.planner, step, head.effects)
        elif step.action == GO and mind.steps and mind.activity == PURSUIT:
            urge_of(head, mind.goal).failures = 0
    elif is_busy(head) and len(percepts) == 0:
        return

    deliver(head, mind, percepts)
    if head.effects.count:
        _own_up(head, mind, percepts)
        expect_effects(head, mind, step)
    if mind.expects and (has_finished or len(percepts)):
        check_expectations(head, mind, mind.cursor - is_busy(head))
    review(head, mind)
    if has_finished and 0 < mind.steps == mind.cursor:
        if mind.activity == PURSUIT and not head.surprised and urge_of(head, mind.goal).woke == 0:
            on_plan_succeeded(head, mind)
        drop_plan(head, mind)

    outcome = reflex_arbiter(head, mind)
    if outcome != Outcome.CONTINUE:
        _stand(head, mind, outcome)
    elif mind.steps:
        mind.is_stalled = False


@kernel(inline=True)
def _arrives(head: Head, hop: Step, percepts: Array[Percept]) -> bool:
    """Whether the body's first word is that a hop has worked, which leaves nothing to expect."""
    arrival = position(head, hop.arguments[0] & INDEX)
    return len(percepts) > 0 and percepts[0].literal == arrival and percepts[0].form == Seen.FACT


@kernel(inline=True)
def _own_up(head: Head, mind: Mind, percepts: Array[Percept]) -> None:
    """Mark the changes that the mind's own act explains, so that it learns nothing from them."""
    action = head.minds.intents[head.slot].action
    if temperament_of(head, mind).learns and head.traits.signals[action] == NONE:
        for percept in percepts:
            for effect in live(head.effects):
                is_change = Seen.RISE <= percept.form <= Seen.FALL
                if is_change and subject_of(percept.literal) == subject_of(effect):
                    percept.form = Seen.OWN_DOING


@kernel
def _stand(head: Head, mind: Mind, outcome: int) -> None:
    """With no plan, a mind is queued for thought if it has a goal, and otherwise idles."""
    tick = head.minds.tick
    goal = troubled_by(head, mind, tick)
    if goal != NONE:
        if not mind.is_stalled:
            log_goal(head, mind, Happening.STALL, goal, 0)
        mask(head, mind, goal)
    mind.is_stalled = goal != NONE
    if outcome == Outcome.IDLE:
        if not is_busy(head):
            idle(head, mind)
        return
    mind.waiting = mind.waiting or tick
    queued = push(head.thinking if mind.is_thinking else head.stalled)
    queued.item = head.slot
    if mind.is_thinking:
        queued.rank = -mind.waiting
    else:
        staleness = 1 + tick - mind.waiting
        queued.rank = (insistence(head, mind, goal, tick) // (UNIT // 10**6) + 1) * staleness


@kernel(inline=True)
def troubled_by(head: Head, mind: Mind, tick: int) -> int:
    """The goal for which a mind lacks a plan: its own, or else its most insistent, if shelved."""
    if mind.goal != NONE or not mind.shelves:
        return mind.goal
    goal = top_goal(head, mind, True, tick)
    return goal if goal != NONE and urge_of(head, goal).shelved else NONE


@kernel
def next_visit(head: Head, mind: Mind) -> int:
    """The first tick on which something can change for this mind without a percept."""
    minds, temperament = head.minds, temperament_of(head, mind)
    # One that is queued is left to the budget, since most have a plan before the tick ends.
    is_queued = mind.is_stalled and mind.goal != NONE
    if not is_queued and (mind.is_stalled or mind.leak != NONE or temperament.learns):
        append(head.restless, head.slot)
    if is_busy(head):
        return minds.ends[head.slot]
    if mind.goal != NONE or temperament.idle_steps:
        return minds.tick + 1
    soonest = next_lapse(head, mind) if temperament.is_watchful else NEVER
    for goal in range(temperament.needs):
        soonest = min(soonest, urge_of(head, goal).shelved or NEVER)
    return soonest
