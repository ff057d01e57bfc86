"""Noting where a plan has been let down. `planning/let_downs.py` says what comes of it."""

from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PLACE
from tickwork.logic.knowledge import Note, note_key
from tickwork.logic.values import is_attribute
from tickwork.minds.acting.plans import is_busy
from tickwork.minds.beliefs.store import erase, note, where
from tickwork.minds.context import MindContext, trait
from tickwork.minds.state import EFFECT, Expectation, Mind
from tickwork.minds.traits import Trait, is_built_in
from tickwork.planning.let_downs import MOST_LET_DOWNS, is_let_down, is_minded
from tickwork.planning.schemas import site_of


@kernel
def note_let_down(context: MindContext, mind: Mind, failed: Expectation) -> None:
    """If a surprise has wasted work at the place where the mind stands.

    To find on arrival that things have changed is no let-down: the new belief says all that is
    needed. Nor is a value that is other than was thought, since plans weigh that for themselves.
    """
    step = context.minds.intents[context.slot]
    if is_built_in(step.action) or is_attribute(context.knowledge, failed.predicted):
        return
    is_stopped = is_busy(context) and where(context, failed.predicted) == mind.here
    is_here = site_of(context.planner.library, step.action, step.arguments) == PLACE + mind.here
    if is_here and (is_stopped or failed.step == EFFECT):
        forgive(context, mind)
        noted = note(context, mind, note_key(Note.LET_DOWN, mind.here), 0)
        noted.confidence = min(noted.confidence + 1, MOST_LET_DOWNS)
        noted.tick = context.minds.tick


@kernel
def forgive(context: MindContext, mind: Mind) -> None:
    """Erase the let-downs that are no longer minded."""
    at, pace = 0, trait(context, mind, Trait.PACE)
    while at < len(context.knowledge.own) and is_let_down(context.knowledge.own[at]):
        if is_minded(context.knowledge.own[at], context.minds.tick, pace):
            at += 1
        else:
            erase(context, at)
