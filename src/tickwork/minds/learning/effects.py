"""Level 7: what a mind makes of a step that has finished, and what it blames if that failed.

It first blames what it has seen change. Failing that, it doubts the first precondition that could
be false without its seeing so.
"""

from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    SELF,
    count_in,
    is_counted,
    predicate_of,
    subject_of,
)
from tickwork.logic.knowledge import FRESH, find
from tickwork.logic.prover import Proof
from tickwork.logic.values import (
    ValueRequest,
    conclude_value,
    has_evaluator,
    is_attribute,
    is_computed,
    is_condition,
    request,
)
from tickwork.minds.beliefs.store import believe, consider, is_asserted, whose
from tickwork.minds.beliefs.views import is_in_view
from tickwork.minds.context import MindContext, need_state_of
from tickwork.minds.goals.goals import unshelve_by
from tickwork.minds.learning.expectations import (
    expect,
    is_stale,
    links_on,
    spell_out,
    take_lineage,
    trace_lineage,
    withdraw,
)
from tickwork.minds.state import EFFECT, PURSUIT, Mind
from tickwork.minds.traits import NONE
from tickwork.planning.numeric import predict_updates
from tickwork.planning.queries import count_believed
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import gain_in, preconditions


@kernel
def expect_effects(context: MindContext, mind: Mind, step: Step) -> None:
    """Believe and expect `context.effects`, those of the step that has just finished."""
    belief, is_traced, has_worked = NO_FACT, False, True
    for effect in live(context.effects):
        if is_attribute(context.knowledge, effect):
            has_worked &= _expect_updates(context, mind, step, has_worked)
            break
        is_shown = is_in_view(context, effect)
        is_seen = is_shown and is_asserted(context, effect)
        is_near_enough = is_shown and not is_seen and _others_explain(context, step, effect)
        has_worked &= is_seen or is_near_enough
        if (
            is_shown
            and not (is_seen or is_near_enough)
            and _blame_change(context, mind, step, effect)
        ):
            return
        if is_near_enough or (is_seen and not mind.doubts):
            # What the plan relied on was the count that it began with, which the step has changed.
            if is_counted(effect) and mind.expects:
                withdraw(context, mind, effect)
            continue
        if not is_traced:
            belief, is_traced = _trace_weak_point(context, step), True
        expect(context, mind, effect, belief, EFFECT)
        if (
            not is_shown
            and believe(context, mind, effect, SELF, context.minds.tick)
            and mind.shelves
        ):
            unshelve_by(context, mind, effect)
    if has_worked and mind.goal != NONE and mind.activity == PURSUIT:
        need_state_of(context, mind.goal).failures = 0


@kernel
def _expect_updates(context: MindContext, mind: Mind, step: Step, may_have_worked: bool) -> bool:
    """Believe what a step did to values out of view. Returns whether it was seen to work.

    Others change a value too, so no number is expected of one in view: only that the step moved it.
    """
    is_seen, has_worked = False, context.minds.worked[context.slot] == context.minds.tick
    for predicted in predict_updates(context.planner, step):
        if trace_lineage(context, predicted.cell) and context.lineage.cells[0].tick >= FRESH:
            is_seen = True
            if not has_worked:
                if may_have_worked and not _blame_change(context, mind, step, predicted.cell):
                    expect(context, mind, predicted.cell, _trace_weak_point(context, step), EFFECT)
                return False
    for predicted in live(context.knowledge.predicted):
        conclude_value(context.knowledge, predicted.cell, predicted.value)
    return is_seen


@kernel
def _others_explain(context: MindContext, step: Step, effect: int) -> bool:
    """Whether an effect in view is not as predicted, though there are signs that the step worked.

    Actions finish before the laws run, so a mind has seen an effect that a law then undid.
    """
    has_worked = context.minds.worked[context.slot] == context.minds.tick
    if has_worked and context.traits.laws_change[predicate_of(effect)]:
        return True
    if not is_counted(effect):
        return False
    if _has_paid_off(context, step):
        return True
    if effect & DENIED:
        return False
    gain = gain_in(context.planner, step, subject_of(effect))
    count_before = count_in(effect) - gain
    return gain < 0 or count_believed(context.planner, subject_of(effect)) > count_before


@kernel
def _has_paid_off(context: MindContext, step: Step) -> bool:
    """Whether the mind has just felt a gain that the step promised. Effects come all or none."""
    for effect in live(context.effects):
        is_own = not effect & DENIED and whose(context, effect) == SELF
        if is_own and (
            not is_counted(effect) or gain_in(context.planner, step, subject_of(effect)) > 0
        ):
            for literal in live(context.news):
                if literal == effect:
                    return True
    return False


@kernel
def _blame_change(context: MindContext, mind: Mind, step: Step, effect: int) -> bool:
    """Put a failed effect down to a precondition that the mind can see has gone, if there is one.

    That is the world's doing, so the expectation has no lineage, and no belief is at risk. Effects
    come all or none, so those that are out of view are no longer expected.
    """
    preconditions(context.planner, step, context.literals)
    for literal in live(context.literals):
        is_checkable = literal >= 0 and (
            is_in_view(context, literal) or is_condition(context.knowledge, literal)
        )
        if is_checkable and _has_gone(context, literal):
            trace_lineage(context, NO_FACT)
            expect(context, mind, effect, literal, EFFECT)
            return True
    return False


@kernel(inline=True)
def _has_gone(context: MindContext, literal: int) -> bool:
    """What the step itself uses up tells nothing, since it would also be gone had it worked."""
    for effect in live(context.effects):
        if subject_of(effect) == subject_of(literal) and is_asserted(context, effect):
            return False
    return consider(context, literal) == Proof.FAILED


@kernel(inline=True)
def _could_be_false(context: MindContext, literal: int) -> bool:
    """A condition is judged by what it rests on."""
    if is_condition(context.knowledge, literal) or is_in_view(context, literal):
        return False
    at = find(context.fixed_knowledge, literal)
    return at < 0 or literal & DENIED != 0 or not context.traits.is_certain[at]


@kernel(inline=True)
def _is_guess(context: MindContext, literal: int) -> bool:
    """A shut gate does not show by how much a number was wrong, so its comparison is doubted."""
    knowledge = context.knowledge
    return (
        is_computed(knowledge, literal) and request(knowledge, ValueRequest.IS_GUESS, literal) != 0
    )


@kernel
def _trace_weak_point(context: MindContext, step: Step) -> int:
    """A step's first precondition that could be false unseen. Its lineage is left traced."""
    preconditions(context.planner, step, context.literals)
    if has_evaluator(context.knowledge):
        spell_out(context, step)
    for literal in live(context.literals):
        if is_attribute(context.knowledge, literal):
            if is_stale(context, literal):
                return literal
        elif step.action == GO and _is_guess(context, literal):
            trace_lineage(context, literal)
            return literal
        elif literal >= 0 and _could_be_false(context, literal):
            links = links_on(context, literal)
            if len(links) == 0 or links[0].step == EFFECT:
                trace_lineage(context, literal)
            else:
                take_lineage(context, links)
            return literal
    trace_lineage(context, NO_FACT)
    return NO_FACT
