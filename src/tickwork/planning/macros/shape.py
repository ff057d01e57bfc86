"""Whether a plan with numbers can be a macro.

A macro keeps its steps and chooses their objects afresh. That will do where numbers only say which
objects are cheapest, or are allowed. It will not where they say which steps there are, or how many:
a buyer who once had to work five shifts may need two today, or none at another shop.
"""

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, subject_of
from tickwork.core.rows import Array
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.numeric import target_of
from tickwork.planning.outlines import Literals, is_stock
from tickwork.planning.planner import Planner
from tickwork.planning.queries import index_of, is_numeric, meets
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import unfold_constants


@kernel
def has_fixed_shape(planner: Planner, goal: Literals, steps: Array[Step]) -> bool:
    """Whether each step supplies a plain need of a later one, and none supplies a number.

    It goes backward. `planner.found` has each subject that is needed later, denied if less of it
    is, and as `~subject` each of which a computed amount is taken later.
    """
    planner.found.count = 0
    for literal in goal:
        if is_stock(literal) or is_numeric(planner, literal):
            return False
        append(planner.found, subject_of(literal) | literal & DENIED)
    for at in range(len(steps) - 1, -1, -1):
        step = steps[at]
        if step.action != GO:
            unfold_constants(planner, step)
            if not (_supplies_plainly(planner) and _note_needs(planner, step)):
                return False
    return True


@kernel(inline=True)
def _supplies_plainly(planner: Planner) -> bool:
    later, is_needed = live(planner.found), False
    for effect in live(planner.unfolded):
        if effect.changes:
            rises = effect.gain > 0 or effect.floor > 0
            supplies = index_of(later, effect.subject | (0 if rises else DENIED)) >= 0
            is_amount = is_stock(effect.subject) and effect.gain != 0
            if (supplies and is_amount) or (rises and index_of(later, ~effect.subject) >= 0):
                return False
            is_needed |= supplies
    return is_needed


@kernel(inline=True)
def _note_needs(planner: Planner, step: Step) -> bool:
    """False if a comparison does not hold yet, so that earlier steps must bring it about."""
    for effect in live(planner.unfolded):
        if is_numeric(planner, effect.subject) and not meets(planner, effect):
            return False
        if effect.least > 0:
            append(planner.found, effect.subject)
        if effect.most < UNLIMITED:
            append(planner.found, effect.subject | DENIED)
    for transfer in cells(planner.library.numbers.transfers, step.action):
        stock = target_of(planner, transfer, step)
        if stock & DENIED:
            append(planner.found, ~subject_of(stock))
    return True
