"""The job board changes while a thought is suspended, so the thought's fork takes a copy of it."""

from tickwork.core.containers.ragged import cells, insert
from tickwork.core.kernel import kernel
from tickwork.logic.knowledge import find
from tickwork.minds.context import MindContext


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
