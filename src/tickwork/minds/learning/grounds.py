"""What a plan relies on through rules, such as where somebody is whom a step must be `near`."""

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import INDEX, predicate_of, subject_of
from tickwork.core.rows import Array
from tickwork.logic.prover import Proof, prove
from tickwork.logic.values import Nature, nature_of
from tickwork.minds.acting.plans import is_busy, next_step
from tickwork.minds.beliefs.store import REFLEX_FUEL, where, whose
from tickwork.minds.beliefs.views import seen_at
from tickwork.minds.context import MindContext
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE
from tickwork.planning.fol.simulate import imagine, move_to, perform, wake
from tickwork.planning.outlines import is_position
from tickwork.planning.queries import is_volatile
from tickwork.planning.routing.routes import least_cost
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import preconditions, unfold


@kernel
def list_grounds(context: MindContext, steps: Array[Step]) -> None:
    """Put in `context.reliances` the present beliefs from which later preconditions will follow.

    `reliance` leaves those preconditions out, since earlier steps help to make them true.
    """
    planner, last = context.planner, _last_with_grounds(context, steps)
    context.reliances.count = 0
    if last == 0:
        return
    imagine(planner)
    place = planner.here
    for index in range(last + 1):
        if steps[index].action == GO:
            place = steps[index].arguments[0] & INDEX
            continue
        move_to(planner, place)
        preconditions(planner, steps[index], context.literals)
        for literal in live(context.literals):
            if index > 0 and is_volatile(planner, literal):
                _add_grounds(context, literal, index)
        if unfold(planner, steps[index]):
            perform(planner, steps[index])
        place = planner.here
    wake(planner)


@kernel
def _last_with_grounds(context: MindContext, steps: Array[Step]) -> int:
    for index in range(len(steps) - 1, 0, -1):
        if steps[index].action != GO:
            preconditions(context.planner, steps[index], context.literals)
            for literal in live(context.literals):
                if is_volatile(context.planner, literal):
                    return index
    return 0


@kernel
def _add_grounds(context: MindContext, literal: int, index: int) -> None:
    """Numbers and what they are worked out from are left to be checked when the step comes."""
    knowledge, context.prover.fuel = context.knowledge, REFLEX_FUEL
    if nature_of(knowledge, predicate_of(literal)) == Nature.COMPUTED:
        return
    if prove(context.prover, literal) == Proof.PROVED:
        for link in live(context.prover.support):
            is_fact = nature_of(knowledge, predicate_of(link.literal)) == Nature.STORED
            supposed = lookup(context.planner.imagination.index, subject_of(link.literal))
            is_given = supposed == MISSING and not is_position(knowledge.layouts, link.literal)
            if link.rule == NONE and is_fact and is_given:
                relied = push(context.reliances)
                relied.literal, relied.step = link.literal, index


@kernel
def has_strayed(context: MindContext, mind: Mind, whereabouts: int) -> bool:
    """Whether someone is seen so far from where a walk was to find them, that it is a poor one.

    A pursuer who stopped to think at every move of its quarry would never catch up. One who has
    lost sight of it goes on to where it was.
    """
    was, now = where(context, whereabouts), seen_at(context, whose(context, whereabouts))
    is_setting_off = not is_busy(context) and mind.cursor < mind.steps
    if now in (NONE, was) or not (is_setting_off and next_step(context, mind).action == GO):
        return False
    return 2 * least_cost(context.planner, was, now) > least_cost(context.planner, mind.here, was)
