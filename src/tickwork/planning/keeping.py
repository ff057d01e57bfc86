"""The mind's other goals, which a plan should leave as it finds them."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, count_in, is_counted, subject_of
from tickwork.core.rows import Array
from tickwork.planning.count_effects import CountEffect, count_after
from tickwork.planning.planner import Planner
from tickwork.planning.queries import count_believed
from tickwork.planning.workspace import Kept


@kernel
def keep_nothing(planner: Planner) -> None:
    planner.kept.count = 0
    clear(planner.kept_index)


@kernel
def keep(planner: Planner, literal: int, is_firm: bool) -> None:
    """Have plans leave a stored literal true: always if it is firm, else if there is a way."""
    kept = push(planner.kept)
    kept.literal, kept.is_firm = literal, is_firm
    kept.next = lookup(planner.kept_index, subject_of(literal))
    store(planner.kept_index, subject_of(literal), planner.kept.count - 1)


@kernel(inline=True)
def _binds(planner: Planner, kept: Kept, is_slow: bool) -> bool:
    """Slow thought notes what held it back, so that it can try again without."""
    if is_slow and not kept.is_firm:
        planner.chain.was_refused = True
        return not planner.chain.is_lenient
    return True


@kernel
def amount_kept(planner: Planner, subject: int) -> int:
    """How many of a count slow thought may not use up."""
    amount, index = 0, lookup(planner.kept_index, subject_of(subject))
    while index != MISSING and is_counted(subject):
        kept = planner.kept.cells[index]
        if not kept.literal & DENIED and _binds(planner, kept, True):
            amount = max(amount, count_in(kept.literal))
        index = kept.next
    return amount


@kernel
def undoes_kept(planner: Planner, counts_too: bool) -> bool:
    """Whether slow thought must not take the step that has just been unfolded.

    Without `counts_too` the answer holds in every state, since a count may be topped up first.
    """
    return planner.kept.count > 0 and _undo(planner, live(planner.touches), counts_too, True)


@kernel(inline=True)
def summary_undoes_kept(planner: Planner) -> bool:
    """Whether the plan in `planner.summary` leaves any kept literal false."""
    return _undo(planner, live(planner.summary), True, False)


@kernel
def _undo(planner: Planner, touches: Array[CountEffect], counts_too: bool, is_slow: bool) -> bool:
    for touch in touches:
        index = lookup(planner.kept_index, touch.subject)
        while index != MISSING and touch.changes and (counts_too or not is_counted(touch.subject)):
            kept = planner.kept.cells[index]
            count = count_after(touch, count_believed(planner, touch.subject))
            is_true = (count >= count_in(kept.literal)) != (kept.literal & DENIED != 0)
            if not is_true and _binds(planner, kept, is_slow):
                return True
            index = kept.next
    return False
