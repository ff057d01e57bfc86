"""Whether a quick plan is good enough, by a bound on all other plans that costs no search."""

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.numeric import route_formula
from tickwork.planning.outlines import Literals, outline_of
from tickwork.planning.planner import Planner, layouts_of, unbound
from tickwork.planning.queries import can_effect, is_any_said, is_derived
from tickwork.planning.relevance import survey_of
from tickwork.planning.routing.ways import has_obstacles
from tickwork.planning.schemas import GO, conditions_of


@kernel(inline=True)
def _is_within_bound(cost: int, least: int) -> bool:
    """Looking further must be able to save a third."""
    return 2 * cost <= 3 * least


@kernel
def is_habit_good(planner: Planner, goal: Literals) -> bool:
    """Of a plan just recalled. While no other method is open, the nearest places for it will do.

    That is not so of a goal in several parts, whose errands might be better run in another order.
    """
    survey, walks, was_hop = survey_of(planner, goal), 0, False
    for step in live(planner.steps):
        walks, was_hop = walks + (step.action == GO and not was_hop), step.action == GO
    is_only_way = (walks <= 1 or len(goal) == 1) and not survey.has_other_choices
    for at in range(survey.first_rival, survey.last_rival):
        is_only_way = is_only_way and not _is_alternative(
            planner, planner.bearings.rivals.cells[at]
        )
    return is_only_way or _is_within_bound(planner.cost, survey.last_step)


@kernel
def _is_alternative(planner: Planner, action: int) -> bool:
    """Whether the plan does without a schema, which lacks nothing that the mind cannot get."""
    for step in live(planner.steps):
        if step.action == action:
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
    if planner.first_agent == len(atlas.styles):
        return True
    # A way that is shut now may be opened, and then a place next door lies outside.
    hops = 1 if has_obstacles(planner) and survey.has_other_choices else planner.reach + 1
    way_out = 0 if survey.acts_from_afar else hops * planner.pace
    return _is_within_bound(planner.cost, way_out + survey.last_step)
