"""Macros: plans that worked, generalised, and used again without any search.

key = distil(planner, goal, steps)
macros.adopt(planners)          # between ticks
recall(planner, key, goal)      # then planner.steps and planner.cost
"""

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, PREDICATE_SHIFT, UNBOUND, match, resolve
from tickwork.logic.values import has_evaluator
from tickwork.planning.fol.simulate import (
    imagine,
    is_possible,
    is_too_heavy,
    move_to,
    perform,
    wake,
)
from tickwork.planning.let_downs import is_wary
from tickwork.planning.macros.binding import (
    UNFIT,
    bound_in,
    bound_objects,
    fill_in,
    needs_of,
    settle,
    suits,
    unbind_all,
)
from tickwork.planning.macros.learn import NO_MACRO, distil, run_of, steps_of
from tickwork.planning.macros.sites import NOWHERE, choose_site, travel
from tickwork.planning.macros.store import Macro, Macros
from tickwork.planning.numeric import is_priced, step_cost
from tickwork.planning.outlines import Literals, is_position, outline_of
from tickwork.planning.partials import is_of_sort, is_well_sorted
from tickwork.planning.planner import (
    Planner,
    begin_thought,
    end_thought,
    has_load_limit,
    holds_schema,
    layouts_of,
    spend,
)
from tickwork.planning.queries import believes, is_volatile, variables_in
from tickwork.planning.routing.routes import has_obstacles, least_cost
from tickwork.planning.schemas import NO_SITE, PLACES, Step, add_step, site_of
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import destination, need_all, unfold

__all__ = ["NO_MACRO", "Macros", "distil", "recall"]


@kernel
def recall(planner: Planner, key: int, goal: Literals) -> int:
    """Bind a macro to the cheapest objects that suit it, and make it the plan.

    EXHAUSTED means only that this macro did not serve. One for another goal costs no fuel.
    """
    begin_thought(planner)
    index = lookup(planner.macros.index, key)
    if index == MISSING or not is_for(planner, planner.macros.rows.cells[index], goal):
        return Result.EXHAUSTED
    macro = planner.macros.rows.cells[index]
    spend(planner, 1)
    if not is_ready(planner, macro) or (len(goal) > 1 and _redoes(planner, macro, goal)):
        return end_thought(planner, Result.EXHAUSTED)
    rehearses = needs_rehearsal(planner, macro)
    if rehearses:
        imagine(planner)
    place, end = follow(planner, macro, rehearses), destination(planner, goal)
    if place != NOWHERE and end != NO_SITE:
        place = travel(planner, place, end & INDEX)
    serves = place != NOWHERE
    if rehearses:
        serves = serves and _ends_well(planner, goal, place)
        wake(planner)
    return end_thought(planner, Result.PLAN if serves else Result.EXHAUSTED)


@kernel(inline=True)
def is_for(planner: Planner, macro: Macro, goal: Literals) -> bool:
    patterns, objects = run_of(planner.macros, macro.goal, macro.needs), bound_objects(planner)
    if len(patterns) != len(goal):
        return False
    unbind_all(planner)
    for index in range(len(goal)):
        if not match(layouts_of(planner), patterns[index], goal[index], objects):
            return False
    return True


@kernel
def needs_rehearsal(planner: Planner, macro: Macro) -> bool:
    """Whether obstacles, a load, a number or a rule could spoil it, though its needs are met."""
    if macro.is_delicate or has_obstacles(planner):
        return True
    for step in steps_of(planner.macros, macro):
        if has_load_limit(planner) and planner.library.actions.cells[step.action].moves_goods:
            return True
    for pattern in needs_of(planner, macro):
        if is_volatile(planner, pattern.predicate << PREDICATE_SHIFT):
            return True
    return False


@kernel
def is_ready(planner: Planner, macro: Macro) -> bool:
    """Whether the mind holds the schemas, and believes the needs that the goal alone binds."""
    for step in steps_of(planner.macros, macro):
        if not holds_schema(planner, step.action):
            return False
    return suits(planner, macro, bound_objects(planner), -1)


@kernel
def _redoes(planner: Planner, macro: Macro, goal: Literals) -> bool:
    """Whether it works for a part of the goal that is met already. It needs the parts it skips."""
    layouts = layouts_of(planner)
    for literal in goal:
        is_skipped = is_position(layouts, literal)
        for pattern in needs_of(planner, macro):
            needed, blank = outline_of(layouts, pattern, bound_objects(planner))
            is_skipped |= needed == literal and blank == 0
        if not is_skipped and believes(planner, literal):
            return True
    return False


@kernel
def follow(planner: Planner, macro: Macro, rehearses: bool) -> int:
    """Add a macro's steps to the plan, and return the place where they end, or else NOWHERE.

    Each variable is bound when a step first needs it. If it `rehearses`, the beliefs must be
    imagined ones, and each step is acted out on them.
    """
    recollection, steps, place = planner.recollection, steps_of(planner.macros, macro), planner.here
    recollection.forgone = recollection.is_priced = 0
    recollection.cost_of_steps = recollection.least_walk = recollection.has_weighed_a_site = 0
    if has_evaluator(planner.prover.knowledge):
        _bound_by_fixed_sites(planner, macro)
    for step in steps:
        recollection.is_priced |= macro.is_delicate and is_priced(planner.library, step.action)
    recollection.weighs = recollection.is_priced or is_wary(planner)
    for turn in range(len(steps)):
        recollection.turn = turn
        place = _reach_site(planner, macro, steps[turn], place)
        is_last = turn + 1 == len(steps)
        variables = macro.variables if is_last else variables_in(steps[turn].arguments)
        if place == NOWHERE or not _bind(planner, macro, variables):
            return NOWHERE
        step = add_step(planner.steps, steps[turn].action, steps[turn].arguments)
        if not (fill_in(step, bound_objects(planner)) and is_well_sorted(planner, step)):
            return NOWHERE
        if rehearses:
            move_to(planner, place)
        cost = planner.library.actions.cells[step.action].takes
        cost = int(step_cost(planner, step) + 0.5) if recollection.weighs else cost
        planner.cost += cost
        recollection.cost_of_steps += cost
        if rehearses:
            if not _act_out(planner, step):
                return NOWHERE
            place = planner.here
    return place


@kernel
def _bound_by_fixed_sites(planner: Planner, macro: Macro) -> None:
    """Those that a schema or the goal names must be walked to, whichever the others are."""
    for step in steps_of(planner.macros, macro):
        site = site_of(planner.library, step.action, step.arguments)
        atom = UNBOUND if site == NO_SITE else resolve(site, bound_objects(planner))
        if is_of_sort(planner.library, atom, PLACES):
            walk = least_cost(planner, planner.here, atom & INDEX)
            planner.recollection.least_walk = max(planner.recollection.least_walk, walk)


@kernel(inline=True)
def _reach_site(planner: Planner, macro: Macro, lifted: Step, origin: int) -> int:
    site = site_of(planner.library, lifted.action, lifted.arguments)
    if site == NO_SITE:
        return origin
    atom = resolve(site, bound_objects(planner))
    if atom == UNBOUND:
        return choose_site(planner, macro, origin, ~site)
    if not is_of_sort(planner.library, atom, PLACES):
        return NOWHERE
    return travel(planner, origin, atom & INDEX)


@kernel(inline=True)
def _bind(planner: Planner, macro: Macro, variables: int) -> bool:
    """Bind any of some variables that no site has."""
    recollection = planner.recollection
    if variables & ~bound_in(bound_objects(planner)) == 0:
        return True
    recollection.refusals = recollection.is_hindered = 0
    price = settle(planner, macro, NO_SITE, 0, UNFIT)
    if price == UNFIT:
        return False
    recollection.bound[0] = recollection.chosen[0]
    recollection.forgone += int(price) if recollection.is_hindered else 0
    return True


@kernel
def _act_out(planner: Planner, step: Step) -> bool:
    if not (unfold(planner, step) and is_possible(planner)) or is_too_heavy(planner):
        return False
    perform(planner, step)
    return True


@kernel
def _ends_well(planner: Planner, goal: Literals, place: int) -> bool:
    move_to(planner, place)
    need_all(planner, goal)
    return is_possible(planner)
