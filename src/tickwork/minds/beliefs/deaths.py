"""The world keeps no fact about the dead, and nor does a mind that has seen one go."""

from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, predicate_of
from tickwork.minds.beliefs.store import erase, whose
from tickwork.minds.context import MindContext


@kernel
def forget_the_dead(context: MindContext, agent: int) -> None:
    """All that is kept is the events in its life, and what is not so of it."""
    for at in range(len(context.knowledge.own) - 1, -1, -1):
        literal = context.knowledge.own[at].literal
        is_about = literal >= 0 and not literal & DENIED and whose(context, literal) == agent
        if is_about and not context.traits.is_event[predicate_of(literal)]:
            erase(context, at)
