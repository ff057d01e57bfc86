"""Errands: the macros that go to one place, or to none, and do all of their steps there.

Most are like that, and need no binding. An errand is worked out once, for place 0: what it needs,
its steps, and what it relies on. To run it at another place is to add that to each place argument.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import lowest_one, window
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    AGENT,
    INDEX,
    NO_FACT,
    PLACE,
    Pattern,
    ground,
    predicate_of,
    resolve,
)
from tickwork.core.rows import Array
from tickwork.logic.rules import derives
from tickwork.planning.let_downs import is_wary
from tickwork.planning.macros.learn import run_of, steps_of
from tickwork.planning.macros.recall import needs_rehearsal, recall
from tickwork.planning.macros.store import Macro
from tickwork.planning.outlines import Literals, outline_of
from tickwork.planning.planner import (
    Planner,
    begin_thought,
    end_thought,
    has_load_limit,
    holds_schema,
    layouts_of,
    repertoire,
    spend,
    unbound,
)
from tickwork.planning.queries import believes, is_crowded, is_given, pay_to_list_said
from tickwork.planning.routing.open_ground import walk_to_nearest
from tickwork.planning.routing.state import NO_ROUTE
from tickwork.planning.schemas import GO, NO_SITE, Step, add_step, patterns_of, site_of
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import reliance
from tickwork.planning.workspace import Errand, Reliance


@kernel(inline=True)
def recall_quickly(planner: Planner, key: int, goal: Literals) -> int:
    """The same as `recall`, but of two places that are equally near it may take the other."""
    errand = _errand_for(planner, key)
    if not _serves(errand, goal) or (
        errand.blank and (is_wary(planner) or is_crowded(planner, errand.site, errand.blank))
    ):
        return recall(planner, key, goal)
    begin_thought(planner)
    spend(planner, 1)
    return end_thought(planner, Result.PLAN if _run(planner, errand) else Result.EXHAUSTED)


@kernel(inline=True)
def recalled_reliance(
    planner: Planner, key: int, goal: Literals, steps: Array[Step], out: Vector[Reliance]
) -> None:
    """The same as `reliance`, for a plan that came from this macro."""
    errand, cache = _errand_for(planner, key), planner.errands
    if not _serves(errand, goal):
        reliance(planner, goal, steps, out)
        return
    hops, out.count = len(steps) - errand.steps, 0
    place = site_of(planner.library, steps[hops].action, steps[hops].arguments) & INDEX
    for relied in window(cache.reliances.cells, errand.first_reliance, errand.reliances):
        row = push(out)
        row.literal, row.step = _moved(planner, relied.literal, place), hops + relied.step


@kernel(inline=True)
def _serves(errand: Errand, goal: Literals) -> bool:
    return errand.steps > 0 and len(goal) == 1 and goal[0] == errand.goal


@kernel(inline=True)
def _moved(planner: Planner, literal: int, place: int) -> int:
    layout = layouts_of(planner)[predicate_of(literal)]
    return literal + (place << layout.shifts[layout.first_place] if layout.first_place >= 0 else 0)


@kernel(inline=True)
def _run(planner: Planner, errand: Errand) -> bool:
    cache, place, planner.recollection.forgone = planner.errands, 0, 0
    for need in window(cache.needs.cells, errand.first_need, errand.needs):
        if not believes(planner, need):
            return False
    if errand.blank:
        planner.sites.count, shift = 0, lowest_one(errand.blank)
        for said in pay_to_list_said(planner, errand.site, errand.blank):
            append(planner.sites, (said & errand.blank) >> shift)
        if planner.sites.count == 0:
            return False
        place = walk_to_nearest(planner, planner.here, live(planner.sites))[0]
        if place == NO_ROUTE:
            return False
        spend(planner, 1)
        if not is_given(planner, errand.site, errand.blank):
            planner.recollection.forgone = planner.cost
    for lifted in window(cache.steps.cells, errand.first_step, errand.steps):
        step = add_step(planner.steps, lifted.action, lifted.arguments)
        for position in range(ARITY):
            step.arguments[position] += place * (step.arguments[position] == PLACE)
    planner.cost += errand.takes
    return True


@kernel(inline=True)
def _errand_for(planner: Planner, macro_key: int) -> Errand:
    """One of no steps, if the macro is no errand for this mind."""
    key = macro_key ^ repertoire(planner) ^ has_load_limit(planner)
    index = lookup(planner.errands.index, key)
    if index == MISSING:
        index = _add_errand(planner, macro_key, key)
    return planner.errands.rows.cells[index]


@kernel
def _add_errand(planner: Planner, macro_key: int, key: int) -> int:
    cache = planner.errands
    if cache.rows.count + cache.steps.count > planner.frames.room:
        cache.rows.count = cache.needs.count = cache.steps.count = cache.reliances.count = 0
        clear(cache.index)
    errand, index = push(cache.rows), lookup(planner.macros.index, macro_key)
    errand.steps = 0
    if index != MISSING:
        macro = planner.macros.rows.cells[index]
        if _is_errand(planner, macro) and _write_needs(planner, macro, errand):
            _write_steps(planner, macro, errand)
        store(cache.index, key, cache.rows.count - 1)
    return cache.rows.count - 1


@kernel
def _is_errand(planner: Planner, macro: Macro) -> bool:
    """Its one variable, if it has any, must be the place of its first step."""
    library, steps = planner.library, steps_of(planner.macros, macro)
    site = site_of(library, steps[0].action, steps[0].arguments)
    is_errand = site == (~0 if macro.variables else NO_SITE) and macro.variables <= 1
    is_errand &= macro.needs - macro.goal == 1 and not needs_rehearsal(planner, macro)
    is_errand &= _are_movable(planner, run_of(planner.macros, macro.goal, macro.gains))
    for step in steps:
        is_errand &= holds_schema(planner, step.action)
        is_errand &= _are_movable(planner, patterns_of(library, step.action))
        for argument in step.arguments:
            is_errand &= not PLACE <= argument < AGENT
    return is_errand and (site == NO_SITE or holds_schema(planner, GO))


@kernel
def _are_movable(planner: Planner, patterns: Array[Pattern]) -> bool:
    """Whether each names no place, has room for one at most, and is concluded by no rule."""
    for pattern in patterns:
        layout = layouts_of(planner)[pattern.predicate]
        for position in range(layout.arity):
            is_variable = pattern.arguments[position] < 0 and position == layout.first_place
            if layout.tags[position] == PLACE and not is_variable:
                return False
        if derives(planner.prover.rules, pattern.predicate):
            return False
    return True


@kernel
def _write_needs(planner: Planner, macro: Macro, errand: Errand) -> bool:
    """Returns whether the goal is ground, and just one need says what the place must be like."""
    cache, layouts, objects = planner.errands, layouts_of(planner), unbound(planner, ARITY)
    errand.goal = ground(layouts, planner.macros.patterns.cells[macro.goal], objects)
    errand.first_need, errand.blank, site_needs = cache.needs.count, 0, 0
    for pattern in run_of(planner.macros, macro.needs, macro.gains):
        literal, blank = outline_of(layouts, pattern, objects)
        if blank:
            errand.site, errand.blank = literal, blank
            site_needs += 1 + pattern.negated
        else:
            append(cache.needs, literal)
    errand.needs = cache.needs.count - errand.first_need
    return errand.goal != NO_FACT and site_needs == macro.sites


@kernel
def _write_steps(planner: Planner, macro: Macro, errand: Errand) -> None:
    cache, objects = planner.errands, unbound(planner, ARITY)
    errand.first_step, errand.takes, objects[0] = cache.steps.count, 0, PLACE
    for lifted in steps_of(planner.macros, macro):
        step = add_step(cache.steps, lifted.action, lifted.arguments)
        for position in range(ARITY):
            step.arguments[position] = resolve(step.arguments[position], objects)
        errand.takes += planner.library.actions.cells[step.action].takes
    errand.steps = cache.steps.count - errand.first_step
    planner.found.count = 0
    append(planner.found, errand.goal)
    steps = window(cache.steps.cells, errand.first_step, errand.steps)
    reliance(planner, live(planner.found), steps, planner.reliances)
    errand.first_reliance, errand.reliances = cache.reliances.count, planner.reliances.count
    for relied in live(planner.reliances):
        append(cache.reliances, relied)
