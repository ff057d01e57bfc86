"""A mind's plan, and the intents that it emits from it."""

from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells, resize
from tickwork.core.terms import PLACE
from tickwork.minds.head import Happening, Head, log_step
from tickwork.minds.state import EFFECT, PURSUIT, Mind
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Step, add_step

EMITTED = -1
"""In `Minds.ends`, marks an intent whose length the world has yet to tell."""


@kernel(inline=True)
def is_busy(head: Head) -> bool:
    return head.minds.ends[head.slot] != 0


@kernel(inline=True)
def next_step(head: Head, mind: Mind) -> Step:
    return cells(head.minds.plans, head.slot)[mind.cursor]


@kernel(inline=True)
def situated(head: Head, mind: Mind, step: Step) -> Step:
    """The step, or a copy of it that has the place which it is written without."""
    action = head.planner.library.actions.cells[step.action]
    if not action.is_local:
        return step
    head.drafts.count = 0
    copy = add_step(head.drafts, step.action, step.arguments)
    copy.arguments[action.arity - 1] = PLACE + mind.here
    return copy


@kernel(inline=True)
def emit_intent(head: Head, mind: Mind, step: Step) -> None:
    head.minds.intents[head.slot] = step
    head.minds.ends[head.slot] = EMITTED
    mind.masked = max(mind.masked - 1, 0)
    log_step(head, mind.id, Happening.ACT, step, 0)


@kernel
def drop_plan(head: Head, mind: Mind) -> None:
    """End the plan or the thought of one, and with it whatever the plan relied on."""
    minds, slot = head.minds, head.slot
    resize(minds.plans, slot, 0)
    mind.steps = mind.cursor = mind.effort = 0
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
        mind.expects = len(resize(minds.expectations, slot, kept)) > 0


@kernel
def abandon(head: Head, mind: Mind) -> None:
    """Give up the goal. A reaction or an order runs on."""
    if mind.activity == PURSUIT:
        drop_plan(head, mind)
    mind.goal, mind.waiting = NONE, 0
