"""Level 7: what a mind expects, and its surprise when a percept says otherwise.

Actions do not fail. The error is a difference, found in the mind, between a remembered prediction
and a later percept, which is why it can be late and can be blamed on the wrong thing.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import copy_cells, window
from tickwork.core.ragged import cells, resize
from tickwork.core.rows import Array
from tickwork.core.terms import (
    DENIED,
    NO_FACT,
    SELF,
    count_in,
    is_counted,
    predicate_of,
    subject_of,
)
from tickwork.core.vector import append, live, push
from tickwork.logic.knowledge import FRESH, HALF, Note, Stance, stance
from tickwork.logic.prover import Proof, prove
from tickwork.logic.rules import derives, rule_strength
from tickwork.minds.attribution import attribute
from tickwork.minds.beliefs import believe, consider, is_asserted, reinforce, whose
from tickwork.minds.goals import unshelve_by
from tickwork.minds.head import Head, trait, urge_of
from tickwork.minds.state import EFFECT, NO_LINK, PURSUIT, Expectation, Mind
from tickwork.minds.traits import ASK, NEVER, NONE, WANDER, Trait
from tickwork.minds.views import is_in_view
from tickwork.planning.queries import count_believed
from tickwork.planning.schemas import Step
from tickwork.planning.steps import gain_in, passes_tests, preconditions, reliance


@kernel
def _stored(head: Head, literal: int) -> Array[Expectation]:
    """The links of the expectation on a literal's subject, if there is one."""
    rows = cells(head.minds.expectations, head.slot)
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
def _withdraw(head: Head, mind: Mind, literal: int) -> None:
    rows, kept = cells(head.minds.expectations, head.slot), 0
    for at in range(len(rows)):
        rows[kept] = rows[at]
        kept += subject_of(rows[at].predicted) != subject_of(literal)
    mind.expects = len(resize(head.minds.expectations, head.slot, kept)) > 0


@kernel
def _trace(head: Head, belief: int) -> bool:
    """Put the lineage of a belief in `head.lineage`, and return whether it is still believed."""
    head.lineage.count = head.prover.support.count = 0
    head.prover.fuel = limits.THOUGHT_FUEL
    is_believed = belief != NO_FACT and prove(head.prover, belief) == Proof.PROVED
    for link in live(head.prover.support):
        row = push(head.lineage)
        row.link, row.source, row.tick, row.rule = link.literal, link.source, link.tick, link.rule
    if head.lineage.count == 0:
        row = push(head.lineage)
        row.link, row.source, row.tick, row.rule = NO_FACT, SELF, 0, NO_LINK
    return is_believed


@kernel
def _expect(head: Head, mind: Mind, predicted: int, belief: int, step: int) -> None:
    """Keep an expectation whose lineage is `head.lineage`, in place of any on its subject."""
    if mind.expects:
        _withdraw(head, mind, predicted)
    lapses = min(head.minds.tick + trait(head, mind, Trait.PATIENCE), NEVER)
    for at in range(head.lineage.count):
        row = head.lineage.cells[at]
        row.predicted, row.belief, row.step, row.is_first = predicted, belief, step, at == 0
        row.lapses = lapses if step == EFFECT else NEVER
        row.need = mind.goal if mind.activity == PURSUIT else NONE
    held = len(cells(head.minds.expectations, head.slot))
    rows = resize(head.minds.expectations, head.slot, held + head.lineage.count)
    copy_cells(rows, held, head.lineage.cells, 0, head.lineage.count)
    mind.expects = True


@kernel
def rely_on(head: Head, mind: Mind, goal: Array[np.int64], steps: Array[Step]) -> bool:
    """Expect what a plan needs and does not supply. Returns whether it is all still believed."""
    reliance(head.planner, goal, steps, head.reliances)
    for relied in live(head.reliances):
        if relied.step == len(steps) and _is_head_start(goal, relied.literal):
            continue
        if not _trace(head, relied.literal):
            if relied.step < len(steps):
                return False
            continue
        earlier = _stored(head, relied.literal)
        if len(earlier) == 0 or EFFECT < earlier[0].step < relied.step:
            _expect(head, mind, relied.literal, relied.literal, relied.step)
    return True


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
def preconditions_hold(head: Head, mind: Mind, step: Step) -> bool:
    """By direct belief, or else by the support that was stored with the plan."""
    if WANDER <= step.action <= ASK:
        return True
    preconditions(head.planner, step, head.literals)
    for literal in live(head.literals):
        links = _stored(head, literal) if _is_inferred(head, literal) else live(head.lineage)[:0]
        if len(links) and links[0].step != EFFECT and links[0].rule != NO_LINK:
            if not _is_sound(head, links):
                return False
        elif literal == NO_FACT or consider(head, literal) == Proof.FAILED:
            return False
    return passes_tests(head.planner, step)


@kernel(inline=True)
def _is_inferred(head: Head, literal: int) -> bool:
    """Whether it is left to the rules to say."""
    has_rules = literal >= 0 and derives(head.prover.rules, predicate_of(literal))
    return has_rules and stance(head.knowledge, literal & ~DENIED) == Stance.SILENT


@kernel
def _is_sound(head: Head, links: Array[Expectation]) -> bool:
    for link in links:
        if link.rule == NONE and not is_asserted(head, link.link):
            return False
        if link.rule >= 0 and rule_strength(head.prover.rules, head.knowledge, link.rule) <= HALF:
            return False
    return True


@kernel
def expect_effects(head: Head, mind: Mind, step: Step) -> None:
    """Believe and expect `head.effects`, those of the step that has just finished."""
    belief, is_traced, has_worked = NO_FACT, False, True
    for effect in live(head.effects):
        is_shown = is_in_view(head, effect)
        is_seen = is_shown and is_asserted(head, effect)
        is_near_enough = is_shown and not is_seen and _others_explain(head, step, effect)
        has_worked &= is_seen or is_near_enough
        if is_near_enough or (is_seen and not mind.doubts):
            # What the plan relied on was the count that it began with, which the step has changed.
            if is_counted(effect) and mind.expects:
                _withdraw(head, mind, effect)
            continue
        if not is_traced:
            belief, is_traced = _trace_weak_point(head, step), True
        _expect(head, mind, effect, belief, EFFECT)
        if not is_shown and believe(head, mind, effect, SELF, head.minds.tick) and mind.shelves:
            unshelve_by(head, mind, effect)
    if has_worked and mind.goal != NONE and mind.activity == PURSUIT:
        urge_of(head, mind.goal).failures = 0


@kernel
def _others_explain(head: Head, step: Step, effect: int) -> bool:
    """Whether a count is not as predicted, though there are signs that the step worked."""
    if not is_counted(effect):
        return False
    if _has_paid_off(head, step):
        return True
    if effect & DENIED:
        return False
    gain = gain_in(head.planner, step, subject_of(effect))
    count_before = count_in(effect) - gain
    return gain < 0 or count_believed(head.planner, subject_of(effect)) > count_before


@kernel
def _has_paid_off(head: Head, step: Step) -> bool:
    """Whether the mind has just felt a gain that the step promised. Effects come all or none."""
    for effect in live(head.effects):
        is_own = not effect & DENIED and whose(head, effect) == SELF
        if is_own and (
            not is_counted(effect) or gain_in(head.planner, step, subject_of(effect)) > 0
        ):
            for literal in live(head.news):
                if literal == effect:
                    return True
    return False


@kernel
def _trace_weak_point(head: Head, step: Step) -> int:
    """A step's first precondition that the mind cannot check, with its lineage as by `_trace`."""
    preconditions(head.planner, step, head.literals)
    for literal in live(head.literals):
        if literal >= 0 and not is_in_view(head, literal):
            links = _stored(head, literal)
            if len(links) == 0 or links[0].step == EFFECT:
                _trace(head, literal)
            else:
                _take(head, links)
            return literal
    _trace(head, NO_FACT)
    return NO_FACT


@kernel(inline=True)
def _take(head: Head, links: Array[Expectation]) -> None:
    head.lineage.count = 0
    for link in links:
        append(head.lineage, link)


@kernel
def check_expectations(head: Head, mind: Mind, done: int) -> None:
    """Let each expectation that is now in view mature. The plan's first `done` steps are over."""
    at = 0
    while at < len(cells(head.minds.expectations, head.slot)):
        links = _links_from(cells(head.minds.expectations, head.slot), at)
        predicted, step = links[0].predicted, links[0].step
        if links[0].lapses < head.minds.tick or EFFECT < step < done:
            _withdraw(head, mind, predicted)
        elif not is_in_view(head, predicted) or _is_about_inferred_self(head, predicted, step):
            at += len(links)
        elif is_asserted(head, predicted):
            _take(head, links)
            at = _confirm(head, mind, at)
        else:
            _take(head, links)
            _withdraw_siblings(head, mind, head.lineage.cells[0])
            attribute(head, mind)
            at = 0


@kernel(inline=True)
def _is_about_inferred_self(head: Head, predicted: int, step: int) -> bool:
    """The body cannot contradict what a plan only infers about the mind itself."""
    return step != EFFECT and whose(head, predicted) == SELF and _is_inferred(head, predicted)


@kernel
def _confirm(head: Head, mind: Mind, at: int) -> int:
    """Strengthen `head.lineage`. What a plan relies on stays expected, but now on sight alone."""
    first = head.lineage.cells[0]
    predicted, step = first.predicted, first.step
    if first.rule == NO_LINK and step != EFFECT:
        return at + 1
    if (
        first.rule == NONE
        and first.link == predicted
        and head.lineage.count == 1
        and step != EFFECT
    ):
        # `believe` has already credited the source of a claim that was borne out.
        row = cells(head.minds.expectations, head.slot)[at]
        if row.tick < FRESH and _trace(head, predicted) and head.lineage.count == 1:
            row.source, row.tick = head.lineage.cells[0].source, head.lineage.cells[0].tick
        return at + 1
    for link in live(head.lineage):
        if link.rule >= 0:
            reinforce(head, mind, Note.RULE, link.rule)
        elif link.rule == NONE:
            reinforce(head, mind, Note.TRUST, link.source)
    _withdraw(head, mind, predicted)
    if step != EFFECT:
        _trace(head, NO_FACT)
        _expect(head, mind, predicted, predicted, step)
    return at


@kernel
def _withdraw_siblings(head: Head, mind: Mind, failed: Expectation) -> None:
    """One act that fails is one surprise, however many effects it was to have."""
    rows, kept = cells(head.minds.expectations, head.slot), 0
    for at in range(len(rows)):
        rows[kept] = rows[at]
        is_sibling = rows[at].step == failed.step == EFFECT and rows[at].lapses == failed.lapses
        kept += not is_sibling and rows[at].predicted != failed.predicted
    mind.expects = len(resize(head.minds.expectations, head.slot, kept)) > 0
