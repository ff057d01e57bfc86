"""Thinking a need through again, for an observer who asks why it has no plan."""

from tickwork.core.kernel import kernel
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.minds.context import MindContext, attend
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.thinking.deliberation import brief_planner
from tickwork.planning.fol.diagnosis import diagnose
from tickwork.planning.fol.state import Phase


@kernel
def think_again(context: MindContext, slot: int, need: int) -> int:
    """See `diagnose`. It costs the mind no fuel, and changes no state."""
    mind, planner = attend(context, slot), context.planner
    brief_planner(context, mind, need, 0)
    context.prover.fuel = THOUGHT_FUEL
    result = diagnose(planner, literals_of(context, mind, need))
    planner.chain.phase = Phase.FRESH
    return result
