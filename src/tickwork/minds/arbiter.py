"""Level 1: the floor under every mind. It never plans, and it never asks for a thought."""

from tickwork.core.containers.vector import push
from tickwork.core.kernel import Code, kernel
from tickwork.logic.knowledge import HALF, Note, standing
from tickwork.minds.acting.plans import (
    abandon,
    drop_plan,
    emit_intent,
    is_busy,
    next_step,
    situated,
)
from tickwork.minds.acting.reactions import match_reaction, outranks, react
from tickwork.minds.context import EventKind, MindContext, need_of, need_state_of, temperament_of
from tickwork.minds.goals.bindings import choose_subject
from tickwork.minds.goals.goals import log_goal
from tickwork.minds.goals.insistence import should_switch, top_goal
from tickwork.minds.learning.expectations import preconditions_hold
from tickwork.minds.state import ORDERS, PURSUIT, Mind
from tickwork.minds.traits import ASK, NONE, WANDER, Commitment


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

    # b. A percept fired a compiled reaction that outranks us.
    reaction = match_reaction(context, mind) if context.news.count else NONE
    if reaction != NONE and outranks(context, mind, reaction):
        react(context, mind, reaction)
    if is_busy(context):
        return Decision.CONTINUE

    # c. Is this still the right goal?
    is_open_to_doubt = mind.activity == PURSUIT and not (is_blind and mind.steps)
    if is_open_to_doubt and (mind.wants or mind.goal != NONE):
        _reconsider(context, mind)

    # d. Keep going.
    if mind.steps:
        step = situated(context, mind, next_step(context, mind))
        if is_blind or preconditions_hold(context, mind, step):
            emit_intent(context, mind, step)
            mind.cursor += 1
            return Decision.CONTINUE
        drop_plan(context, mind)
        _reconsider(context, mind)

    # e. An unmet goal, and nothing applicable. A state, not an act.
    return Decision.IDLE if mind.goal == NONE else Decision.STALL


@kernel
def _reconsider(context: MindContext, mind: Mind) -> None:
    if mind.goal != NONE and need_state_of(context, mind.goal).woke == 0:
        abandon(context, mind)
    goal = top_goal(context, mind, False, context.minds.tick)
    if goal != NONE and should_switch(context, mind, goal):
        abandon(context, mind)
        mind.goal = goal
        if need_of(context, mind, goal).condition != NONE:
            choose_subject(context, mind, goal)
        log_goal(context, mind, EventKind.GOAL, goal, need_of(context, mind, goal).name)


@kernel
def idle(context: MindContext, mind: Mind) -> None:
    """Take the next idle step that can be taken."""
    temperament = temperament_of(context, mind)
    for _ in range(temperament.idle_steps):
        step = situated(context, mind, context.traits.scripts[temperament.idle + mind.idled])
        mind.idled = mind.idled + 1 if mind.idled + 1 < temperament.idle_steps else 0
        if WANDER <= step.action <= ASK or preconditions_hold(context, mind, step):
            emit_intent(context, mind, step)
            return


@kernel
def mask(context: MindContext, mind: Mind, goal: int) -> None:
    """A stalled mind that knows how hides its leak, for this action and the next."""
    schema = need_of(context, mind, goal).mask
    if (
        schema != NONE
        and mind.masked < 2
        and standing(context.knowledge, Note.SCHEMA, schema, 0) > HALF
    ):
        context.drafts.count = 0
        step = push(context.drafts)
        step.action = schema
        for position in range(len(step.arguments)):
            step.arguments[position] = 0
        emit_intent(context, mind, step)
        mind.masked = 2
