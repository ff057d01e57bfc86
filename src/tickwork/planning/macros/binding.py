"""Choosing the objects that a macro's variables stand for."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import INDEX, SELF, UNBOUND, Pattern, resolve
from tickwork.core.rows import Array
from tickwork.planning.fol.simulate import is_possible, move_to
from tickwork.planning.macros.learn import mentions, run_of, steps_of
from tickwork.planning.macros.store import Macro
from tickwork.planning.numeric import surcharge
from tickwork.planning.outlines import outline_of
from tickwork.planning.partials import branch_on_beliefs, pop_partial
from tickwork.planning.planner import Planner, layouts_of, spend
from tickwork.planning.queries import believes, is_given, variables_in
from tickwork.planning.schemas import GO, NO_SITE, Step, add_step, site_of
from tickwork.planning.steps import unfold

UNFIT = 1e30
"""The price of objects that do not suit."""
MOST_REFUSALS = 6
"""A step that proves impossible with so many objects is left to a search, which can see why."""


@kernel(inline=True)
def bound_objects(planner: Planner) -> Array[np.int32]:
    return planner.recollection.bound[0].arguments


@kernel(inline=True)
def needs_of(planner: Planner, macro: Macro) -> Array[Pattern]:
    return run_of(planner.macros, macro.needs, macro.gains)


@kernel(inline=True)
def unbind_all(planner: Planner) -> None:
    for slot in range(ARITY):
        bound_objects(planner)[slot] = UNBOUND


@kernel(inline=True)
def bound_in(objects: Array[np.int32]) -> int:
    bound = 0
    for slot in range(ARITY):
        bound |= (objects[slot] != UNBOUND) << slot
    return bound


@kernel(inline=True)
def fill_in(step: Step, objects: Array[np.int32]) -> bool:
    """Put objects for a step's variables, and return whether that leaves none."""
    is_whole = True
    for position in range(ARITY):
        step.arguments[position] = resolve(step.arguments[position], objects)
        is_whole &= step.arguments[position] != UNBOUND
    return is_whole


@kernel
def suits(planner: Planner, macro: Macro, objects: Array[np.int32], fresh: int) -> bool:
    """Whether the variables in `fresh` are distinct objects, and meet their ground needs."""
    patterns = run_of(planner.macros, macro.goal, macro.stop)
    for slot in range(ARITY):
        atom = objects[slot]
        if atom == UNBOUND or not fresh >> slot & 1:
            continue
        if atom == SELF or _occurrences(objects, atom) > 1 or mentions(planner, patterns, atom):
            return False
    is_met = True
    for pattern in needs_of(planner, macro):
        if fresh < 0 or variables_in(pattern.arguments) & fresh:
            literal, blank = outline_of(layouts_of(planner), pattern, objects)
            if blank == 0 and not believes(planner, literal):
                if fresh < 0 or is_given(planner, literal, 0):
                    return False
                is_met = False
    planner.recollection.is_hindered |= not is_met
    return is_met


@kernel(inline=True)
def _occurrences(objects: Array[np.int32], atom: int) -> int:
    count = 0
    for slot in range(ARITY):
        count += objects[slot] == atom
    return count


@kernel
def settle(planner: Planner, macro: Macro, slot: int, site: int, limit: float) -> float:
    """Find the cheapest objects that go with a site, or with NO_SITE those for the other variables.

    If they add less than `limit` to the plan's cost, it returns how much, and leaves them in
    `recollection.chosen`. A limit of 0 asks for a quotation, and nothing is tried or chosen.
    """
    recollection, least = planner.recollection, limit or UNFIT
    before, price = bound_in(bound_objects(planner)), UNFIT
    planner.partials.count = 0
    start = add_step(planner.partials, GO, bound_objects(planner))
    if slot != NO_SITE:
        start.arguments[slot] = site
    while planner.partials.count and price > 0 and not planner.out_of_fuel:
        partial = pop_partial(planner)
        bound = bound_in(partial.arguments)
        near, fresh = -1 if slot == NO_SITE else bound & ~before, bound & ~before
        if macro.variables & ~bound and _branch(
            planner, macro, partial, near, macro.sites & ~bound
        ):
            continue
        if fresh and not suits(planner, macro, partial.arguments, fresh):
            continue
        bid = _price(planner, macro, partial, fresh) if recollection.weighs else 0.0
        if bid < least and (limit == 0 or not macro.is_delicate or _works(planner, macro, partial)):
            least = price = bid
            if limit:
                recollection.chosen[0] = partial
    return price


@kernel
def _branch(planner: Planner, macro: Macro, partial: Step, near: int, later: int) -> bool:
    """Branch on an open need that has some variable of `near`, and none of `later`."""
    bound = bound_in(partial.arguments)
    for pattern in needs_of(planner, macro):
        variables = variables_in(pattern.arguments)
        if variables & ~bound and variables & near and not (variables & later or pattern.negated):
            spend(planner, 1)
            branch_on_beliefs(planner, partial, pattern)
            return True
    return False


@kernel
def _price(planner: Planner, macro: Macro, partial: Step, fresh: int) -> float:
    """The surcharges of the steps that some fresh variables complete."""
    price = 0.0
    spend(planner, 1)
    for lifted in steps_of(planner.macros, macro):
        if variables_in(lifted.arguments) & fresh:
            planner.situated[0] = lifted
            if fill_in(planner.situated[0], partial.arguments):
                price += surcharge(planner, planner.situated[0])
    return price


@kernel
def _works(planner: Planner, macro: Macro, partial: Step) -> bool:
    """Whether the step in hand could be taken in the imagined state, once the mind was there."""
    recollection, origin = planner.recollection, planner.here
    planner.situated[0] = steps_of(planner.macros, macro)[recollection.turn]
    step = planner.situated[0]
    if not fill_in(step, partial.arguments):
        return True
    if recollection.refusals >= MOST_REFUSALS:
        return False
    site = site_of(planner.library, step.action, step.arguments)
    move_to(planner, origin if site == NO_SITE else site & INDEX)
    works = unfold(planner, step) and is_possible(planner)
    move_to(planner, origin)
    recollection.refusals += not works
    recollection.is_hindered |= not works
    return works
