"""Macros: plans that worked, generalised, and used again without any search.

key = distil(planner, goal, steps)
macros.adopt(planners)          # between ticks
recall(planner, key, goal)      # then planner.steps and planner.cost
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    INDEX,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    Pattern,
    argument_of,
    match,
    resolve,
)
from tickwork.core.rows import Array
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.simulate import (
    imagine,
    is_possible,
    is_too_heavy,
    move_to,
    perform,
    wake,
)
from tickwork.planning.macros.learn import NO_MACRO, distil, mentions, run_of, steps_of
from tickwork.planning.macros.store import Macro, Macros
from tickwork.planning.outlines import Literals, is_position, outline_of
from tickwork.planning.partials import (
    branch_on_beliefs,
    is_listable,
    is_of_sort,
    is_well_sorted,
    pop_partial,
)
from tickwork.planning.planner import (
    Planner,
    begin_thought,
    end_thought,
    holds_schema,
    layouts_of,
    spend,
)
from tickwork.planning.queries import (
    believes,
    index_of,
    is_crowded,
    is_volatile,
    list_believed,
    variables_in,
)
from tickwork.planning.routing.routes import (
    NO_ROUTE,
    begin_sweep,
    has_obstacles,
    nearest,
    next_nearest,
    next_place,
    retrace,
    walk,
)
from tickwork.planning.schemas import GO, NO_SITE, PLACES, Step, add_step, site_of
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import destination, need_all, unfold

__all__ = ["NO_MACRO", "Macros", "distil", "recall"]

NOWHERE = -1
MOST_BLIND_STOPS = 1024
"""How far a macro is carried in search of a place, when the places that might do are not listed."""


@kernel
def recall(planner: Planner, key: int, goal: Literals) -> int:
    """Bind a macro to the nearest objects that suit it, and make it the plan.

    EXHAUSTED means only that this macro did not serve. One for another goal costs no fuel.
    """
    begin_thought(planner)
    index = lookup(planner.macros.index, key)
    if index == MISSING or not _is_for(planner, planner.macros.rows.cells[index], goal):
        return Result.EXHAUSTED
    macro = planner.macros.rows.cells[index]
    spend(planner, 1)
    is_direct = not needs_rehearsal(planner, macro)
    serves = _is_ready(planner, macro) and not (len(goal) > 1 and _redoes(planner, macro, goal))
    serves = serves and _bind(planner, macro, goal, is_direct)
    if serves and not is_direct:
        imagine(planner)
        serves = _rehearse(planner, macro, goal)
        wake(planner)
    return end_thought(planner, Result.PLAN if serves else Result.EXHAUSTED)


@kernel(inline=True)
def _objects(planner: Planner) -> Array[np.int32]:
    """What the macro's variables are bound to."""
    return planner.macro_objects[0].arguments


@kernel(inline=True)
def _needs_of(planner: Planner, macro: Macro) -> Array[Pattern]:
    return run_of(planner.macros, macro.needs, macro.gains)


@kernel(inline=True)
def _is_for(planner: Planner, macro: Macro, goal: Literals) -> bool:
    patterns, objects = run_of(planner.macros, macro.goal, macro.needs), _objects(planner)
    if len(patterns) != len(goal):
        return False
    for slot in range(ARITY):
        objects[slot] = UNBOUND
    for index in range(len(goal)):
        if not match(layouts_of(planner), patterns[index], goal[index], objects):
            return False
    return True


@kernel
def needs_rehearsal(planner: Planner, macro: Macro) -> bool:
    """Whether obstacles, a load or a rule could spoil it, even though its needs are met."""
    if macro.is_delicate or has_obstacles(planner):
        return True
    for step in steps_of(planner.macros, macro):
        if planner.carries < UNLIMITED and planner.library.actions.cells[step.action].moves_goods:
            return True
    for pattern in _needs_of(planner, macro):
        if is_volatile(planner, pattern.predicate << PREDICATE_SHIFT):
            return True
    return False


@kernel
def _is_ready(planner: Planner, macro: Macro) -> bool:
    """Whether the mind holds the schemas, and believes the needs that the goal alone binds."""
    for step in steps_of(planner.macros, macro):
        if not holds_schema(planner, step.action):
            return False
    return _suits(planner, macro, _objects(planner), -1)


@kernel
def _redoes(planner: Planner, macro: Macro, goal: Literals) -> bool:
    """Whether it works for a part of the goal that is met already. It needs the parts it skips."""
    layouts = layouts_of(planner)
    for literal in goal:
        is_skipped = is_position(layouts, literal)
        for pattern in _needs_of(planner, macro):
            needed, blank = outline_of(layouts, pattern, _objects(planner))
            is_skipped |= needed == literal and blank == 0
        if not is_skipped and believes(planner, literal):
            return True
    return False


@kernel
def _suits(planner: Planner, macro: Macro, objects: Array[np.int32], fresh: int) -> bool:
    """Whether the variables in `fresh` are distinct objects, and meet their ground needs."""
    patterns = run_of(planner.macros, macro.goal, macro.stop)
    for slot in range(ARITY):
        atom = objects[slot]
        if atom == UNBOUND or not fresh >> slot & 1:
            continue
        if atom == SELF or _occurrences(objects, atom) > 1 or mentions(planner, patterns, atom):
            return False
    for pattern in _needs_of(planner, macro):
        if fresh < 0 or variables_in(pattern.arguments) & fresh:
            literal, blank = outline_of(layouts_of(planner), pattern, objects)
            if blank == 0 and not believes(planner, literal):
                return False
    return True


@kernel(inline=True)
def _occurrences(objects: Array[np.int32], atom: int) -> int:
    count = 0
    for slot in range(ARITY):
        count += objects[slot] == atom
    return count


@kernel(inline=True)
def _bound_in(objects: Array[np.int32]) -> int:
    bound = 0
    for slot in range(ARITY):
        bound |= (objects[slot] != UNBOUND) << slot
    return bound


@kernel
def _bind(planner: Planner, macro: Macro, goal: Literals, is_direct: bool) -> bool:
    """Bind each site to the nearest place that suits it, in turn, and then whatever is left.

    If the macro is direct, this also writes the plan.
    """
    objects, place = _objects(planner), planner.here
    for step in steps_of(planner.macros, macro):
        site = site_of(planner.library, step.action, step.arguments)
        if site != NO_SITE and resolve(site, objects) == UNBOUND:
            place = _find_site(planner, macro, place, ~site)
        elif site != NO_SITE:
            if not is_of_sort(planner.library, resolve(site, objects), PLACES):
                return False
            target = resolve(site, objects) & INDEX
            place = _travel(planner, place, target) if is_direct else target
        if place == NOWHERE:
            return False
        append(planner.steps, step)
        planner.cost += planner.library.actions.cells[step.action].takes
    end = destination(planner, goal)
    if is_direct and end != NO_SITE and _travel(planner, place, end & INDEX) == NOWHERE:
        return False
    is_bound = macro.variables & ~_bound_in(objects) == 0
    return (is_bound or _settle(planner, macro, NO_SITE, 0)) and _fill_in(planner)


@kernel
def _fill_in(planner: Planner) -> bool:
    for step in live(planner.steps):
        if step.action != GO:
            for position in range(ARITY):
                step.arguments[position] = resolve(step.arguments[position], _objects(planner))
            if index_of(step.arguments, UNBOUND) >= 0 or not is_well_sorted(planner, step):
                return False
    return True


@kernel
def _find_site(planner: Planner, macro: Macro, origin: int, slot: int) -> int:
    """Travel to the nearest place that a variable can be, and return it, or NOWHERE."""
    is_listed, can_travel = _list_sites(planner, macro, slot), holds_schema(planner, GO)
    if is_listed:
        place, _ = nearest(planner, origin, live(planner.sites))
    else:
        begin_sweep(planner, origin)
        place, _ = next_place(planner)
    left = planner.sites.count if is_listed else MOST_BLIND_STOPS
    while left and (place == origin or (can_travel and place != NO_ROUTE)):
        if _settle(planner, macro, slot, PLACE + place):
            retrace(planner)
            return place
        left = 0 if planner.out_of_fuel else left - 1
        place, _ = next_nearest(planner) if is_listed else next_place(planner)
    return NOWHERE


@kernel
def _list_sites(planner: Planner, macro: Macro, slot: int) -> bool:
    """Put in `planner.sites` the places that meet the first need which mentions a variable."""
    layouts, objects = layouts_of(planner), _objects(planner)
    planner.sites.count = 0
    for pattern in _needs_of(planner, macro):
        position = index_of(pattern.arguments, ~slot)
        if position >= 0 and not pattern.negated:
            literal, blank = outline_of(layouts, pattern, objects)
            if is_listable(planner, literal) and not is_crowded(planner, literal, blank):
                for said in list_believed(planner, pattern, objects):
                    place = argument_of(layouts[pattern.predicate], said, position) & INDEX
                    append(planner.sites, place)
                return True
    return False


@kernel
def _settle(planner: Planner, macro: Macro, slot: int, site: int) -> bool:
    """Bind a site and the objects that go with it, or with NO_SITE all the rest, if any suit."""
    objects = _objects(planner)
    before = _bound_in(objects)
    planner.partials.count = 0
    start = add_step(planner.partials, GO, objects)
    if slot != NO_SITE:
        start.arguments[slot] = site
    while planner.partials.count and not planner.out_of_fuel:
        partial = pop_partial(planner)
        bound = _bound_in(partial.arguments)
        near = -1 if slot == NO_SITE else bound & ~before
        if macro.variables & ~bound and _branch(
            planner, macro, partial, near, macro.sites & ~bound
        ):
            continue
        if bound == before or _suits(planner, macro, partial.arguments, bound & ~before):
            planner.macro_objects[0] = partial
            return True
    return False


@kernel
def _branch(planner: Planner, macro: Macro, partial: Step, near: int, later: int) -> bool:
    """Branch on an open need that has some variable of `near`, and none of `later`."""
    bound = _bound_in(partial.arguments)
    for pattern in _needs_of(planner, macro):
        variables = variables_in(pattern.arguments)
        if variables & ~bound and variables & near and not (variables & later or pattern.negated):
            spend(planner, 1)
            branch_on_beliefs(planner, partial, pattern)
            return True
    return False


@kernel
def _travel(planner: Planner, origin: int, target: int) -> int:
    """Add the shortest route to the plan. Returns the target, or NOWHERE."""
    arrives = origin == target or (holds_schema(planner, GO) and walk(planner, origin, target))
    return target if arrives else NOWHERE


@kernel
def _rehearse(planner: Planner, macro: Macro, goal: Literals) -> bool:
    """Write the plan of a bound macro while acting it out in imagination."""
    planner.steps.count = planner.cost = 0
    for lifted in steps_of(planner.macros, macro):
        step = add_step(planner.partials, lifted.action, lifted.arguments)
        for position in range(ARITY):
            step.arguments[position] = resolve(step.arguments[position], _objects(planner))
        if not _arrive(planner, site_of(planner.library, step.action, step.arguments)):
            return False
        if not (unfold(planner, step) and is_possible(planner)) or is_too_heavy(planner):
            return False
        perform(planner, step)
        append(planner.steps, step)
        planner.cost += planner.library.actions.cells[step.action].takes
    need_all(planner, goal)
    return _arrive(planner, destination(planner, goal)) and is_possible(planner)


@kernel
def _arrive(planner: Planner, site: int) -> bool:
    place = planner.here if site == NO_SITE else _travel(planner, planner.here, site & INDEX)
    if place != NOWHERE:
        move_to(planner, place)
    return place != NOWHERE
