"""Level 1: the floor under every mind. It never plans, and it never asks for a thought."""

from tickwork.core.kernel import Code, kernel
from tickwork.core.vector import push
from tickwork.logic.knowledge import HALF, Note, standing
from tickwork.minds.expectations import preconditions_hold
from tickwork.minds.goals import log_goal
from tickwork.minds.head import Happening, Head, need_of, temperament_of, urge_of
from tickwork.minds.insistence import should_switch, top_goal
from tickwork.minds.plans import abandon, drop_plan, emit_intent, is_busy, next_step, situated
from tickwork.minds.scripts import match_reaction, outranks, react
from tickwork.minds.state import ORDERS, PURSUIT, Mind
from tickwork.minds.subjects import choose_subject
from tickwork.minds.traits import ASK, NONE, WANDER, Commitment


class Outcome(Code):
    CONTINUE = 0
    STALL = 1
    IDLE = 2
    """No goal can be pursued."""


@kernel(inline=True)
def reflex_arbiter(head: Head, mind: Mind) -> int:
    is_blind = temperament_of(head, mind).commitment == Commitment.BLIND or mind.activity == ORDERS

    # a. Did the world already contradict us?
    if mind.steps and head.surprised and not is_blind:
        drop_plan(head, mind)

    # b. A percept fired a compiled reaction that outranks us.
    reaction = match_reaction(head, mind) if head.news.count else NONE
    if reaction != NONE and outranks(head, mind, reaction):
        react(head, mind, reaction)
    if is_busy(head):
        return Outcome.CONTINUE

    # c. Is this still the right goal?
    is_open_to_doubt = mind.activity == PURSUIT and not (is_blind and mind.steps)
    if is_open_to_doubt and (mind.wants or mind.goal != NONE):
        _reconsider(head, mind)

    # d. Keep going.
    if mind.steps:
        step = situated(head, mind, next_step(head, mind))
        if is_blind or preconditions_hold(head, mind, step):
            emit_intent(head, mind, step)
            mind.cursor += 1
            return Outcome.CONTINUE
        drop_plan(head, mind)
        _reconsider(head, mind)

    # e. An unmet goal, and nothing applicable. A state, not an act.
    return Outcome.IDLE if mind.goal == NONE else Outcome.STALL


@kernel
def _reconsider(head: Head, mind: Mind) -> None:
    if mind.goal != NONE and urge_of(head, mind.goal).woke == 0:
        abandon(head, mind)
    goal = top_goal(head, mind, False, head.minds.tick)
    if goal != NONE and should_switch(head, mind, goal):
        abandon(head, mind)
        mind.goal = goal
        if need_of(head, mind, goal).condition != NONE:
            choose_subject(head, mind, goal)
        log_goal(head, mind, Happening.GOAL, goal, need_of(head, mind, goal).name)


@kernel
def idle(head: Head, mind: Mind) -> None:
    """Take the next idle step that can be taken."""
    temperament = temperament_of(head, mind)
    for _ in range(temperament.idle_steps):
        step = situated(head, mind, head.traits.scripts[temperament.idle + mind.idled])
        mind.idled = mind.idled + 1 if mind.idled + 1 < temperament.idle_steps else 0
        if WANDER <= step.action <= ASK or preconditions_hold(head, mind, step):
            emit_intent(head, mind, step)
            return


@kernel
def mask(head: Head, mind: Mind, goal: int) -> None:
    """A stalled mind that knows how hides its leak, for this action and the next."""
    schema = need_of(head, mind, goal).mask
    if (
        schema != NONE
        and mind.masked < 2
        and standing(head.knowledge, Note.SCHEMA, schema, 0) > HALF
    ):
        head.drafts.count = 0
        step = push(head.drafts)
        step.action = schema
        for position in range(len(step.arguments)):
            step.arguments[position] = 0
        emit_intent(head, mind, step)
        mind.masked = 2
