"""A mind's plan, and the intents that it emits from it."""

from tickwork.core.containers.ragged import cells, delete, insert, resize, shorten
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.limits import ARITY, UNFINISHED
from tickwork.core.notation.terms import PLACE
from tickwork.minds.context import EventKind, MindContext, log_step
from tickwork.minds.state import EFFECT, PURSUIT, Mind, UnfinishedStep
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Step, add_step

EMITTED = -1
"""In `Minds.ends`, marks an intent whose length the world has yet to tell."""


@kernel(inline=True)
def is_busy(context: MindContext) -> bool:
    return context.minds.ends[context.slot] != 0


@kernel(inline=True)
def next_step(context: MindContext, mind: Mind) -> Step:
    return cells(context.minds.plans, context.slot)[mind.cursor]


@kernel(inline=True)
def situated(context: MindContext, mind: Mind, step: Step) -> Step:
    """The step, or a copy of it that has the place which it is written without."""
    action = context.planner.library.actions.cells[step.action]
    if not action.is_local:
        return step
    context.drafts.count = 0
    copy = add_step(context.drafts, step.action, step.arguments)
    copy.arguments[action.arity - 1] = PLACE + mind.here
    return copy


@kernel(inline=True)
def emit_intent(context: MindContext, mind: Mind, step: Step) -> None:
    context.minds.intents[context.slot] = step
    context.minds.ends[context.slot] = EMITTED
    mind.masked = max(mind.masked - 1, 0)
    log_step(context, mind.id, EventKind.ACT, step, 0)


@feature_test("resumable")
def is_resumable(context: MindContext, step: Step) -> bool:
    return bool(context.traits.is_resumable[step.action])


@kernel
def cut_short(context: MindContext, mind: Mind, cause: int) -> None:
    """Stop the step in hand, if there is one. It has no effect, but the work may be kept."""
    minds, slot = context.minds, context.slot
    left, step = minds.ends[slot] - minds.tick, minds.intents[slot]
    if left <= 0:
        return
    minds.ends[slot] = 0
    log_step(context, mind.id, EventKind.STOP, step, cause)
    if is_resumable(context, step):
        if len(cells(minds.unfinished, slot)) == UNFINISHED:
            delete(minds.unfinished, slot, 0)
        at = len(cells(minds.unfinished, slot))
        work = insert(minds.unfinished, slot, at)[at]
        work.action, work.left = step.action, left
        copy_cells(work.arguments, 0, step.arguments, 0, ARITY)


@kernel
def resume(context: MindContext, mind: Mind, step: Step, takes: int) -> int:
    """How long a resumable step will take, given any work that was done on it before."""
    for at, work in enumerate(cells(context.minds.unfinished, context.slot)):
        if _is_work_on(context, work, step):
            left = min(work.left, takes)
            delete(context.minds.unfinished, context.slot, at)
            log_step(context, mind.id, EventKind.RESUME, step, left)
            return left
    return takes


@kernel(inline=True)
def _is_work_on(context: MindContext, work: UnfinishedStep, step: Step) -> bool:
    """An action may have several schemas, for different needs."""
    is_same = context.traits.written_as[work.action] == context.traits.written_as[step.action]
    for position in range(context.planner.library.actions.cells[step.action].arity):
        is_same &= work.arguments[position] == step.arguments[position]
    return bool(is_same)


@kernel
def drop_plan(context: MindContext, mind: Mind) -> None:
    """End the plan or the thought of one, and with it whatever the plan relied on."""
    minds, slot = context.minds, context.slot
    shorten(minds.plans, slot, 0)
    mind.steps = mind.cursor = mind.effort = mind.walk_end = mind.stumbles = 0
    mind.activity, mind.macro, mind.is_recalled = PURSUIT, NONE, False
    if mind.is_thinking:
        mind.is_thinking = False
        resize(minds.thoughts, slot, 0)
        resize(minds.forks, slot, 0)
    if mind.expects:
        rows, kept = cells(minds.expectations, slot), 0
        for at in range(len(rows)):
            rows[kept] = rows[at]
            kept += rows[at].step == EFFECT
        keep_expectations(context, mind, kept)


@kernel(inline=True)
def keep_expectations(context: MindContext, mind: Mind, count: int) -> None:
    """The first so many."""
    shorten(context.minds.expectations, context.slot, count)
    mind.expects = count > 0


@kernel
def abandon(context: MindContext, mind: Mind) -> None:
    """Give up the goal. A reaction or an order runs on."""
    if mind.activity == PURSUIT:
        drop_plan(context, mind)
    mind.goal, mind.waiting = NONE, 0
