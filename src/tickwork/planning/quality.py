"""Whether a quick plan is good enough, by a bound on all other plans that costs no search."""

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import INDEX, BuiltIn, argument_of
from tickwork.logic.values import has_evaluator
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.let_downs import is_wary, reluctance, reluctance_at, reluctance_of_plan
from tickwork.planning.numeric import is_quantitative, route_formula
from tickwork.planning.outlines import Literals, outline_of
from tickwork.planning.planner import Planner, layouts_of, unbound
from tickwork.planning.queries import (
    can_effect,
    index_of,
    is_any_said,
    is_crowded,
    is_derived,
    list_said,
)
from tickwork.planning.relevance import Part, survey_of
from tickwork.planning.routing.routes import least_cost
from tickwork.planning.routing.ways import has_obstacles
from tickwork.planning.schemas import GO, NO_SITE, Step, conditions_of
from tickwork.planning.workspace import Survey


@kernel(inline=True)
def _is_within_bound(cost: int, least: int) -> bool:
    """Looking further must be able to save a third."""
    return 2 * cost <= 3 * least


@kernel
def is_habit_good(planner: Planner, goal: Literals) -> bool:
    """Of a plan just recalled. While no other method is open, the cheapest places for it will do.

    That is not so of a goal in several parts, whose errands might be better run in another order.
    A round of several sites with numbers is also held to a bound, since the best first site may be
    far from the next.
    """
    survey, walks, was_hop = survey_of(planner, goal), 0, False
    for step in live(planner.steps):
        walks, was_hop = walks + (step.action == GO and not was_hop), step.action == GO
    is_only_way = (walks <= 1 or len(goal) == 1) and not survey.has_other_choices
    if has_evaluator(planner.prover.knowledge) and _is_a_round_with_numbers(planner):
        least = planner.recollection.cost_of_steps + planner.recollection.least_walk
        is_only_way = is_only_way and _is_within_bound(planner.cost, least)
    is_only_way = is_only_way and not _has_alternative(planner, survey)
    return is_only_way or _is_within_bound(planner.cost, survey.last_step)


@kernel
def _is_a_round_with_numbers(planner: Planner) -> bool:
    """Whether the plan has numbers, and more than one of its schemas is done at a site."""
    library, first, is_round, is_numerical = planner.library, GO, False, False
    for step in live(planner.steps):
        is_numerical |= is_quantitative(library, step.action)
        if step.action != GO and library.actions.cells[step.action].site != NO_SITE:
            first = step.action if first == GO else first
            is_round |= step.action != first
    return is_round and is_numerical


@kernel(inline=True)
def _has_alternative(planner: Planner, survey: Survey) -> bool:
    """Whether a schema that the plan does without could make it much cheaper.

    It could do the work of one of the plan's steps, or alter a cost. And if `recall` had to pass
    over a much better place, any schema at all might be the one to make that place suit.
    """
    rivals = planner.bearings.rivals.cells
    is_hindered = not _is_within_bound(planner.cost, planner.cost - planner.recollection.forgone)
    first = survey.first_rival
    while first < survey.last_rival:
        last, part = first + 1, rivals[first].part
        while last < survey.last_rival and rivals[last].outline == rivals[first].outline:
            last += 1
        matters = is_hindered or part & Part.COST != 0
        for at in range(first, last if last - first > 1 and part & Part.NEED else first):
            matters = matters or _is_in_plan(planner, rivals[at].action)
        for at in range(first, last if matters else first):
            if _is_alternative(planner, rivals[at].action):
                return True
        first = last
    return False


@kernel(inline=True)
def _is_in_plan(planner: Planner, action: int) -> bool:
    for step in live(planner.steps):
        if step.action == action:
            return True
    return False


@kernel
def _is_alternative(planner: Planner, action: int) -> bool:
    """Whether the plan does without a schema, which lacks nothing that the mind cannot get."""
    if _is_in_plan(planner, action):
        return False
    for pattern in conditions_of(planner.library, action):
        literal, blank = outline_of(layouts_of(planner), pattern, unbound(planner, ARITY))
        is_plain = not (pattern.negated or is_derived(planner, literal))
        if is_plain and not (
            can_effect(planner, literal, blank) or is_any_said(planner, literal, blank)
        ):
            return False
    return True


@kernel
def is_frame_plan_good(planner: Planner, goal: Literals) -> bool:
    """Of the cheapest plan in a frame. Any that is cheaper must first walk out of the frame."""
    survey, atlas = survey_of(planner, goal), planner.library.atlas
    if route_formula(planner) != NO_FORMULA:
        return False
    if is_wary(planner) and _could_go_elsewhere(planner):
        # A frame is shared by all minds, so its search knew nothing of this one's let-downs.
        return False
    if planner.first_agent == len(atlas.styles):
        return True
    # A way that is shut now may be opened, and then a place next door lies outside.
    hops = 1 if has_obstacles(planner) and survey.has_other_choices else planner.reach + 1
    way_out = 0 if survey.acts_from_afar else hops * planner.pace
    cost = planner.cost - (reluctance_of_plan(planner) if is_wary(planner) else 0)
    return _is_within_bound(cost, way_out + survey.last_step)


@kernel
def _could_go_elsewhere(planner: Planner) -> bool:
    """Whether a step is at a place that has let the mind down, and another would be much better."""
    takes = 0
    for step in live(planner.steps):
        takes += 0 if step.action == GO else planner.library.actions.cells[step.action].takes
    for step in live(planner.steps):
        if reluctance(planner, step) and not _is_within_bound(
            planner.cost, takes + _least_walk_elsewhere(planner, step)
        ):
            return True
    return False


@kernel
def _least_walk_elsewhere(planner: Planner, step: Step) -> int:
    """A bound on the walk to a site that has not let it down, by the first fact asked of one."""
    layouts, site = layouts_of(planner), planner.library.actions.cells[step.action].site
    for pattern in conditions_of(planner.library, step.action):
        position = index_of(pattern.arguments, site)
        if position >= 0 and not pattern.negated and pattern.predicate != BuiltIn.AT_AGENT:
            literal, blank = outline_of(layouts, pattern, unbound(planner, ARITY))
            if is_derived(planner, literal) or is_crowded(planner, literal, blank):
                return 0
            least = planner.cost
            for said in list_said(planner, literal, blank):
                place = argument_of(layouts[pattern.predicate], said, position) & INDEX
                if reluctance_at(planner, place) == 0:
                    least = min(least, least_cost(planner, planner.here, place))
            return least
    return 0
