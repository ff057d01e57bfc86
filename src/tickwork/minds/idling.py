"""What a mind does without a plan: its idle steps, and hiding that it is stuck."""

from tickwork.core.containers.ragged import resize
from tickwork.core.containers.vector import push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PLACE
from tickwork.logic.knowledge import HALF, Note, standing
from tickwork.logic.values import has_evaluator
from tickwork.minds.acting.plans import drop_plan, emit_intent, situated
from tickwork.minds.acting.wayfinding import find_way, is_next_door
from tickwork.minds.arbiter import take_next_step
from tickwork.minds.context import MindContext, need_of, temperament_of, trait
from tickwork.minds.goals.keeping import undoes_kept_goal
from tickwork.minds.learning.expectations import preconditions_hold
from tickwork.minds.state import IDLING, Mind
from tickwork.minds.traits import NONE, Trait, is_hop
from tickwork.planning.schemas import GO, Step


@kernel(inline=True)
def idle(context: MindContext, mind: Mind) -> None:
    """Take the next idle step that can be taken. A walk keeps its turn until the mind arrives."""
    if mind.steps and take_next_step(context, mind, False):
        return
    temperament = temperament_of(context, mind)
    for _ in range(temperament.idle_steps):
        step = situated(context, mind, context.traits.scripts[temperament.idle + mind.idled])
        if is_hop(step.action) and _would_be_caught_out(context, mind):
            return
        is_there = step.action == GO and step.arguments[0] == PLACE + mind.here
        is_worth_trying = not is_there and not undoes_kept_goal(context, mind, NONE, step)
        is_far = is_worth_trying and step.action == GO and not is_next_door(context, mind, step)
        if is_far and _set_out(context, mind, step):
            return
        mind.idled = mind.idled + 1 if mind.idled + 1 < temperament.idle_steps else 0
        if is_worth_trying and preconditions_hold(context, mind, step):
            emit_intent(context, mind, step)
            return


@kernel(inline=True)
def wander_on(context: MindContext, mind: Mind) -> bool:
    """`idle`, for a mind that keeps no goal and only ever wanders. Returns whether it sets off."""
    if _would_be_caught_out(context, mind):
        return False
    emit_intent(context, mind, context.traits.scripts[temperament_of(context, mind).idle])
    return True


@kernel(inline=True)
def waits_for_a_drive(context: MindContext, mind: Mind) -> bool:
    """Whether an idle mind will stand still until its next drive wakes."""
    step = context.traits.scripts[temperament_of(context, mind).idle + mind.idled]
    is_settled = not (mind.wants or mind.steps or has_evaluator(context.knowledge))
    return is_settled and is_hop(step.action) and _would_be_caught_out(context, mind)


@kernel(inline=True)
def _would_be_caught_out(context: MindContext, mind: Mind) -> bool:
    """Whether a drive will wake before a hop could end. The need would have to wait for it."""
    return 0 < context.ripens - context.minds.tick < trait(context, mind, Trait.PACE)


@kernel
def _set_out(context: MindContext, mind: Mind, step: Step) -> bool:
    resize(context.minds.plans, context.slot, 1)[0] = step
    mind.activity, mind.steps = IDLING, 1
    if find_way(context, mind):
        return take_next_step(context, mind, False)
    drop_plan(context, mind)
    return False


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
