"""A written `(go far-place)`, in an order, a reaction or an idle step, finds its way there.

The hops are put into the plan before the written step, which becomes the last of them.
"""

from tickwork.core import limits
from tickwork.core.containers.ragged import cells, resize
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.core.random import blend
from tickwork.flow.ways import ways_from
from tickwork.minds.acting.plans import next_step
from tickwork.minds.context import MindContext
from tickwork.minds.learning.expectations import preconditions_hold
from tickwork.minds.state import Mind
from tickwork.planning.planner import begin_thought
from tickwork.planning.routing.routes import walk
from tickwork.planning.schemas import GO, Step

MOST_STUMBLES = 8
"""After so many hops in a row that come to nothing, a walker stops looking for another way."""


@kernel(inline=True)
def is_next_door(context: MindContext, mind: Mind, hop: Step) -> bool:
    is_near = hop.arguments[0] == PLACE + mind.here
    for way in ways_from(context.planner.library.atlas, mind.here):
        is_near |= PLACE + mind.here + way.offset == hop.arguments[0]
    return is_near


@kernel(inline=True)
def begin_reflex_search(context: MindContext, mind: Mind) -> None:
    """Finding the way is the engine's work, so it does not wait for a share of the budget."""
    planner = context.planner
    planner.pace, planner.tie_break = 1, blend(mind.stumbles, mind.id)
    context.prover.fuel = limits.THOUGHT_FUEL
    begin_thought(planner)


@kernel
def find_way(context: MindContext, mind: Mind) -> bool:
    """See that the next step, if it is a `go`, leads next door. Returns whether it now does.

    If the mind knows no way, it tries the written step as it stands, and is seen to fail.
    """
    step = next_step(context, mind)
    if step.action != GO:
        return True
    written = mind.cursor
    if mind.cursor < mind.walk_end:
        last = cells(context.minds.plans, context.slot)[max(mind.cursor - 1, 0)]
        has_arrived = last.action != GO or last.arguments[0] == PLACE + mind.here
        if (has_arrived or mind.cursor == 0) and preconditions_hold(context, mind, step):
            mind.stumbles *= not has_arrived
            return True
        written = mind.walk_end - 1
        mind.stumbles += 1
    elif is_next_door(context, mind, step):
        return True
    target = cells(context.minds.plans, context.slot)[written].arguments[0] & INDEX
    begin_reflex_search(context, mind)
    is_found = mind.stumbles < MOST_STUMBLES and walk(context.planner, mind.here, target)
    _put_hops_before(context, mind, written, max(context.planner.steps.count - 1, 0))
    if not is_found:
        mind.walk_end = mind.stumbles = 0
    return is_found


@kernel
def _put_hops_before(context: MindContext, mind: Mind, written: int, hops: int) -> None:
    """Replace the steps from the cursor up to the written one by the planner's first `hops`."""
    plans, slot, rest = context.minds.plans, context.slot, mind.steps - written
    steps = resize(plans, slot, max(mind.steps, mind.cursor + hops + rest))
    copy_cells(steps, mind.cursor + hops, steps, written, rest)
    copy_cells(steps, mind.cursor, context.planner.steps.cells, 0, hops)
    mind.steps, mind.walk_end = mind.cursor + hops + rest, mind.cursor + hops + 1
    resize(plans, slot, mind.steps)
