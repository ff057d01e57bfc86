"""The job board, as a thought sees it.

It changes while a thought is suspended, so the thought's fork takes a copy of it.
"""

from tickwork.core.containers.ragged import cells, insert
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import argument_of, predicate_of
from tickwork.logic.knowledge import find
from tickwork.minds.beliefs.store import is_asserted
from tickwork.minds.context import MindContext, is_traced
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE
from tickwork.planning.fol.plan import fol_plan
from tickwork.planning.fol.state import Phase
from tickwork.planning.steps import preconditions

AWAITING_FUEL = 100_000


@kernel
def fork_board(context: MindContext) -> None:
    """Add the board to the fork that has just been made, where the mind's own word is silent."""
    for posted in context.board:
        at = find(cells(context.minds.forks, context.slot), posted.literal)
        if at < 0:
            insert(context.minds.forks, context.slot, ~at)[~at] = posted


@kernel(inline=True)
def hide_board(context: MindContext) -> None:
    """Until the next `attend`."""
    context.knowledge.common = context.fixed_knowledge


@feature_test("board")
def has_board(context: MindContext) -> bool:
    return len(context.board) > 0


@kernel
def find_awaited(context: MindContext, mind: Mind) -> int:
    """What another has reserved, if the mind's goal would have a plan but for that. Or else NONE.

    Only the trace says so. So an untraced mind is spared the search, and it costs no fuel.
    """
    if not (has_board(context) and is_traced(context, mind.id) and _hide_reservations(context)):
        return NONE
    context.prover.fuel = AWAITING_FUEL
    fol_plan(context.planner, literals_of(context, mind, mind.goal))
    context.planner.chain.phase, context.knowledge.common = Phase.FRESH, context.common_knowledge
    for step in live(context.planner.steps):
        preconditions(context.planner, step, context.literals)
        for literal in live(context.literals):
            if _is_reservation(context, literal) and not is_asserted(context, literal):
                layout = context.knowledge.layouts[predicate_of(literal)]
                return argument_of(layout, literal, 0)
    return NONE


@kernel(inline=True)
def _is_reservation(context: MindContext, literal: int) -> bool:
    return bool(context.traits.is_spoken_for[predicate_of(literal)])


@kernel
def _hide_reservations(context: MindContext) -> bool:
    """Returns whether there are any. If there are none, it hides nothing."""
    rest = context.unreserved
    rest.count = 0
    for said in context.common_knowledge:
        if not _is_reservation(context, said.literal):
            append(rest, said)
    if rest.count < len(context.common_knowledge):
        context.knowledge.common = live(rest)
    return rest.count < len(context.common_knowledge)
