"""Level 7: what a mind expects, and its surprise when a percept says otherwise.

Actions do not fail. The error is a difference, found in the mind, between a remembered prediction
and a later percept, which is why it can be late and can be blamed on the wrong thing.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.ragged import cells, resize
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    SELF,
    count_in,
    ground,
    is_counted,
    predicate_of,
    subject_of,
)
from tickwork.core.rows import Array
from tickwork.logic.knowledge import FRESH, HALF, Note, Stance, stance
from tickwork.logic.prover import Proof, prove
from tickwork.logic.rules import derives, has_rules, rule_strength
from tickwork.logic.values import has_evaluator, is_attribute, is_condition
from tickwork.minds.acting.plans import keep_expectations
from tickwork.minds.beliefs.store import (
    consider,
    is_asserted,
    places_another,
    reinforce,
    where,
    whose,
)
from tickwork.minds.beliefs.views import is_in_view, seen_at
from tickwork.minds.context import MindContext, trait
from tickwork.minds.learning.attribution import attribute
from tickwork.minds.learning.grounds import has_strayed, list_grounds
from tickwork.minds.state import EFFECT, NO_LINK, PURSUIT, Expectation, Mind
from tickwork.minds.traits import NEVER, NONE, Trait, is_built_in
from tickwork.planning.numeric import has_numbers, read_by
from tickwork.planning.schemas import GO, Step
from tickwork.planning.steps import passes_tests, preconditions


@kernel
def links_on(context: MindContext, literal: int) -> Array[Expectation]:
    """The links of the expectation on a literal's subject, if there is one."""
    rows = cells(context.minds.expectations, context.slot)
    for at in range(len(rows)):
        if subject_of(rows[at].predicted) == subject_of(literal):
            return _links_from(rows, at)
    return window(rows, 0, 0)


@kernel(inline=True)
def _links_from(rows: Array[Expectation], first: int) -> Array[Expectation]:
    stop = first + 1
    while stop < len(rows) and not rows[stop].is_first:
        stop += 1
    return window(rows, first, stop - first)


@kernel
def withdraw(context: MindContext, mind: Mind, literal: int) -> None:
    rows, kept = cells(context.minds.expectations, context.slot), 0
    for at in range(len(rows)):
        rows[kept] = rows[at]
        kept += subject_of(rows[at].predicted) != subject_of(literal)
    keep_expectations(context, mind, kept)


@kernel
def trace_lineage(context: MindContext, belief: int) -> bool:
    """Put the lineage of a belief in `context.lineage`, and return whether it is still believed."""
    context.lineage.count = context.prover.support.count = 0
    context.prover.fuel = limits.THOUGHT_FUEL
    is_believed = belief != NO_FACT and prove(context.prover, belief) == Proof.PROVED
    for link in live(context.prover.support):
        row = push(context.lineage)
        row.link, row.source, row.tick, row.rule = link.literal, link.source, link.tick, link.rule
    if context.lineage.count == 0:
        row = push(context.lineage)
        row.link, row.source, row.tick, row.rule = NO_FACT, SELF, 0, NO_LINK
    return is_believed


@kernel
def expect(context: MindContext, mind: Mind, predicted: int, belief: int, step: int) -> None:
    """Keep an expectation whose lineage is `context.lineage`, in place of any on its subject."""
    if mind.expects:
        withdraw(context, mind, predicted)
    lapses = min(context.minds.tick + trait(context, mind, Trait.PATIENCE), NEVER)
    for at in range(context.lineage.count):
        row = context.lineage.cells[at]
        row.predicted, row.belief, row.step, row.is_first = predicted, belief, step, at == 0
        row.lapses = lapses if step == EFFECT else NEVER
        row.need = mind.goal if mind.activity == PURSUIT else NONE
    held = len(cells(context.minds.expectations, context.slot))
    rows = resize(context.minds.expectations, context.slot, held + context.lineage.count)
    copy_cells(rows, held, context.lineage.cells, 0, context.lineage.count)
    mind.expects = True


@kernel
def rely_on(context: MindContext, mind: Mind, goal: Array[np.int64], steps: Array[Step]) -> bool:
    """Expect a plan's `context.reliances`. Returns whether they are all still believed."""
    for relied in live(context.reliances):
        if relied.step == len(steps) and _is_head_start(goal, relied.literal):
            continue
        if not trace_lineage(context, relied.literal):
            if relied.step < len(steps):
                return False
            continue
        if not is_condition(context.knowledge, relied.literal):
            _rely(context, mind, relied.literal, relied.step)
    if has_rules(context.prover.rules):
        _rely_on_grounds(context, mind, steps)
    if has_evaluator(context.knowledge):
        _rely_on_values(context, mind, steps)
    return True


@kernel
def _rely(context: MindContext, mind: Mind, literal: int, step: int) -> None:
    earlier = links_on(context, literal)
    if len(earlier) == 0 or EFFECT < earlier[0].step < step:
        expect(context, mind, literal, literal, step)


@kernel
def _rely_on_grounds(context: MindContext, mind: Mind, steps: Array[Step]) -> None:
    """It is no surprise that another moves, so no belief answers for where one is expected."""
    list_grounds(context, steps)
    for relied in live(context.reliances):
        trace_lineage(context, relied.literal)
        if not places_another(context, relied.literal):
            _rely(context, mind, relied.literal, relied.step)
        elif len(links_on(context, relied.literal)) == 0:
            expect(context, mind, relied.literal, NO_FACT, relied.step)


@kernel
def _rely_on_values(context: MindContext, mind: Mind, steps: Array[Step]) -> None:
    """Expect each value out of view that went into a plan to be as believed, once it is seen."""
    for index in range(len(steps)):
        if has_numbers(context.planner.library, steps[index].action):
            preconditions(context.planner, steps[index], context.literals)
            spell_out(context, steps[index])
            for literal in live(context.literals):
                if is_attribute(context.knowledge, literal) and is_stale(context, literal):
                    _rely(context, mind, literal, index)


@kernel
def spell_out(context: MindContext, step: Step) -> None:
    """Add to a step's preconditions what its conditions rest on, and the cells that it reads."""
    knowledge = context.knowledge
    for at in range(context.literals.count):
        if is_condition(knowledge, context.literals.cells[at]):
            trace_lineage(context, context.literals.cells[at])
            for link in live(context.lineage):
                if link.rule == NONE:
                    append(context.literals, link.link)
    for pattern in read_by(context.planner.library, step.action):
        is_bound = True
        for argument in pattern.arguments:
            is_bound &= int(argument) >= -ARITY
        cell = ground(knowledge.layouts, pattern, step.arguments) if is_bound else NO_FACT
        if is_attribute(knowledge, cell):
            append(context.literals, cell)


@kernel
def is_stale(context: MindContext, cell: int) -> bool:
    """Whether a value is believed and out of view. Its lineage is left as by `trace_lineage`."""
    return trace_lineage(context, cell) and context.lineage.cells[0].tick < FRESH


@kernel(inline=True)
def _is_head_start(goal: Array[np.int64], literal: int) -> bool:
    """Whether it is a count on the way to the goal's. If that slips, the plan is worth no less."""
    is_short = False
    if is_counted(literal):
        for at in range(len(goal)):
            wanted = int(goal[at])
            if subject_of(wanted) == subject_of(literal) and not (wanted ^ literal) & DENIED:
                lack = count_in(wanted) - count_in(literal)
                is_short |= lack < 0 if literal & DENIED else lack > 0
    return is_short


@kernel
def preconditions_hold(context: MindContext, mind: Mind, step: Step) -> bool:
    """By direct belief, or else by the support that was stored with the plan."""
    if is_built_in(step.action) and step.action != GO:
        return True
    preconditions(context.planner, step, context.literals)
    for literal in live(context.literals):
        links = (
            links_on(context, literal)
            if _is_inferred(context, literal)
            else live(context.lineage)[:0]
        )
        if len(links) and links[0].step != EFFECT and links[0].rule != NO_LINK:
            if not _is_sound(context, literal, links):
                return False
        elif literal == NO_FACT or consider(context, literal) == Proof.FAILED:
            return False
    return passes_tests(context.planner, step)


@feature_test("rules", "numbers")
def _is_inferred(context: MindContext, literal: int) -> bool:
    """Whether it is left to the rules to say."""
    has_rules = literal >= 0 and derives(context.prover.rules, predicate_of(literal))
    return has_rules and stance(context.knowledge, literal & ~DENIED) == Stance.SILENT


@kernel
def _is_sound(context: MindContext, literal: int, links: Array[Expectation]) -> bool:
    for link in links:
        if is_attribute(context.knowledge, link.link):
            # A link does not keep the number, so whether it still suffices must be worked out.
            return consider(context, literal) != Proof.FAILED
        if link.rule == NONE and not is_asserted(context, link.link):
            return False
        if (
            link.rule >= 0
            and rule_strength(context.prover.rules, context.knowledge, link.rule) <= HALF
        ):
            return False
    return True


@kernel(inline=True)
def take_lineage(context: MindContext, links: Array[Expectation]) -> None:
    context.lineage.count = 0
    for link in links:
        append(context.lineage, link)


@kernel
def check_expectations(context: MindContext, mind: Mind, done: int) -> None:
    """Let each expectation that is now in view mature. The plan's first `done` steps are over."""
    at = 0
    while at < len(cells(context.minds.expectations, context.slot)):
        links = _links_from(cells(context.minds.expectations, context.slot), at)
        predicted, step = links[0].predicted, links[0].step
        if links[0].lapses < context.minds.tick or EFFECT < step < done:
            withdraw(context, mind, predicted)
        elif step != EFFECT and places_another(context, predicted) and _may_move(context, links[0]):
            context.surprised |= has_strayed(context, mind, predicted)
            at += len(links)
        elif is_attribute(context.knowledge, predicted):
            at = _check_value(context, mind, at, links)
        elif not is_in_view(context, predicted) or _is_about_inferred_self(
            context, predicted, step
        ):
            at += len(links)
        elif is_asserted(context, predicted):
            take_lineage(context, links)
            at = _confirm(context, mind, at)
        else:
            _fail(context, mind, links)
            at = 0


@kernel
def _may_move(context: MindContext, link: Expectation) -> bool:
    """A move is no surprise if a step need only be near the agent, or if the mind was watching."""
    now = seen_at(context, whose(context, link.predicted))
    is_elsewhere = now not in (NONE, where(context, link.predicted))
    return link.belief == NO_FACT or (is_elsewhere and link.tick >= FRESH)


@kernel
def _fail(context: MindContext, mind: Mind, links: Array[Expectation]) -> None:
    take_lineage(context, links)
    _withdraw_siblings(context, mind, context.lineage.cells[0])
    attribute(context, mind)


@kernel
def _check_value(context: MindContext, mind: Mind, at: int, links: Array[Expectation]) -> int:
    """Let the expectation on a cell mature if that is in view, and say where to look next.

    A value is news only if it differs from what was believed.
    """
    cell, is_wrong = links[0].predicted, links[0].step == EFFECT
    if not is_wrong and (not trace_lineage(context, cell) or context.lineage.cells[0].tick < FRESH):
        return at + len(links)
    for literal in live(context.news):
        is_wrong |= literal == cell
    if is_wrong:
        _fail(context, mind, links)
        return 0
    withdraw(context, mind, cell)
    return at


@kernel(inline=True)
def _is_about_inferred_self(context: MindContext, predicted: int, step: int) -> bool:
    """The body cannot contradict what a plan only infers about the mind itself."""
    return step != EFFECT and whose(context, predicted) == SELF and _is_inferred(context, predicted)


@kernel
def _confirm(context: MindContext, mind: Mind, at: int) -> int:
    """Strengthen `context.lineage`. What a plan relies on stays expected, now on sight alone."""
    first = context.lineage.cells[0]
    predicted, step = first.predicted, first.step
    if first.rule == NO_LINK and step != EFFECT:
        return at + 1
    if (
        first.rule == NONE
        and first.link == predicted
        and context.lineage.count == 1
        and step != EFFECT
    ):
        # `believe` has already credited the source of a claim that was borne out.
        row = cells(context.minds.expectations, context.slot)[at]
        if row.tick < FRESH and trace_lineage(context, predicted) and context.lineage.count == 1:
            row.source, row.tick = context.lineage.cells[0].source, context.lineage.cells[0].tick
        return at + 1
    for link in live(context.lineage):
        if link.rule >= 0:
            reinforce(context, mind, Note.RULE, link.rule)
        elif link.rule == NONE:
            reinforce(context, mind, Note.TRUST, link.source)
    withdraw(context, mind, predicted)
    if step != EFFECT:
        trace_lineage(context, NO_FACT)
        expect(context, mind, predicted, predicted, step)
    return at


@kernel
def _withdraw_siblings(context: MindContext, mind: Mind, failed: Expectation) -> None:
    """One act that fails is one surprise, however many effects it was to have."""
    rows, kept = cells(context.minds.expectations, context.slot), 0
    for at in range(len(rows)):
        rows[kept] = rows[at]
        is_sibling = rows[at].step == failed.step == EFFECT and rows[at].lapses == failed.lapses
        kept += not is_sibling and rows[at].predicted != failed.predicted
    keep_expectations(context, mind, kept)
