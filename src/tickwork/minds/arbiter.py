"""Level 1: the floor under every mind. It never plans, and it never asks for a thought."""

from tickwork.core.jit.late import invoke
from tickwork.core.kernel import Code, kernel
from tickwork.minds.acting.plans import (
    abandon,
    cut_short,
    drop_plan,
    emit_intent,
    is_busy,
    next_step,
    situated,
)
from tickwork.minds.acting.triggers import note_triggers, react
from tickwork.minds.acting.wayfinding import find_way
from tickwork.minds.context import (
    EventKind,
    Interruption,
    MindContext,
    explores,
    is_job,
    need_of,
    need_state_of,
    temperament_of,
)
from tickwork.minds.goals.bindings import choose_subject
from tickwork.minds.goals.choice import may_be_interrupted, next_goal
from tickwork.minds.goals.goals import log_goal, shelve
from tickwork.minds.goals.keeping import undoes_kept_goal
from tickwork.minds.learning.expectations import preconditions_hold
from tickwork.minds.state import EXPLORING, IDLING, ORDERS, PURSUIT, Mind
from tickwork.minds.traits import NONE, Commitment


class Decision(Code):
    CONTINUE = 0
    STALL = 1
    IDLE = 2
    """No goal can be pursued."""


@kernel(inline=True)
def reflex_arbiter(context: MindContext, mind: Mind) -> int:
    is_blind = (
        temperament_of(context, mind).commitment == Commitment.BLIND or mind.activity == ORDERS
    )

    # a. Did the world already contradict us?
    if mind.steps and context.surprised and not is_blind:
        drop_plan(context, mind)
    if is_busy(context) and context.touched and not is_blind:
        _stop_if_futile(context, mind)

    # b. A percept fired a compiled reaction that outranks us.
    if context.news.count:
        note_triggers(context, mind)
    if mind.has_triggers:
        react(context, mind)

    # c. Is this still the right goal? Most needs wait for the end of the step in hand.
    if _has_a_choice(mind) and (not is_busy(context) or may_be_interrupted(context, mind)):
        _reconsider(context, mind, is_blind)
    if is_busy(context):
        return Decision.CONTINUE

    # d. Keep going.
    if mind.steps and mind.activity != IDLING:
        if take_next_step(context, mind, is_blind):
            return Decision.CONTINUE
        _reconsider(context, mind, is_blind)

    # e. An unmet goal, and nothing applicable. A state, not an act.
    return Decision.IDLE if mind.goal == NONE else Decision.STALL


@kernel
def _stop_if_futile(context: MindContext, mind: Mind) -> None:
    """A plan that has yet to begin is not the one that the step in hand came from."""
    if not preconditions_hold(context, mind, context.minds.intents[context.slot]):
        cut_short(context, mind, Interruption.FUTILE)
        if mind.cursor:
            drop_plan(context, mind)


@kernel(inline=True)
def _has_a_choice(mind: Mind) -> bool:
    """Reactions, orders and questions run to their end."""
    if mind.activity == PURSUIT or mind.activity == IDLING:
        return mind.wants or mind.goal != NONE
    return mind.activity == EXPLORING


@kernel
def _reconsider(context: MindContext, mind: Mind, is_blind: bool) -> None:
    if is_blind and mind.steps and mind.goal != NONE:
        return
    if mind.goal != NONE and need_state_of(context, mind.goal).woke == 0:
        abandon(context, mind)
    goal = next_goal(context, mind)
    if explores(context, mind) and invoke(context.explore, goal, 0):
        return
    if goal != NONE:
        cut_short(context, mind, Interruption.NEED)
        drop_plan(context, mind)
        mind.goal, mind.waiting = goal, 0
        if is_job(context, mind, goal):
            choose_subject(context, mind, goal)
        log_goal(context, mind, EventKind.GOAL, goal, need_of(context, mind, goal).name)


@kernel
def take_next_step(context: MindContext, mind: Mind, is_blind: bool) -> bool:
    """Begin the plan's next step, or else drop the plan."""
    if mind.activity != PURSUIT:
        find_way(context, mind)
    step = situated(context, mind, next_step(context, mind))
    is_planned = mind.activity == PURSUIT
    if (is_planned or mind.activity == IDLING) and undoes_kept_goal(context, mind, mind.goal, step):
        # A fresh plan was made knowing what is kept, so no better one is to be had.
        if is_planned and mind.cursor == 0:
            shelve(context, mind, mind.goal, NONE)
    elif is_blind or preconditions_hold(context, mind, step):
        emit_intent(context, mind, step)
        mind.cursor += 1
        if is_planned:
            need_state_of(context, mind.goal).vain_tries = 0
        return True
    drop_plan(context, mind)
    return False
