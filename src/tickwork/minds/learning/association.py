"""Level 8: the one way in which a mind learns anything from distress. It notices what follows.

A trial opens when someone, the mind included, shows a symbol. It is *cued* until `:window` ticks
after the symbol ends, and is then a *control* for as long as that someone stays in view, up to a
limit. A hypothesis is held once its outcomes fall in cued time far more often than chance would
put them there. `hypotheses.py` says what each hypothesis then gives the mind.
"""

from typing import Annotated

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup
from tickwork.core.containers.ragged import Ragged, cells
from tickwork.core.containers.vector import Vector, live
from tickwork.core.jit.intrinsics import prefetch, prefetch_run
from tickwork.core.kernel import kernel
from tickwork.core.marks import By, Expendable, Refers
from tickwork.core.notation.terms import (
    DENIED,
    SELF,
    BuiltIn,
    argument_of,
    predicate_of,
    subject_of,
    substitute,
)
from tickwork.core.prefetch import ahead
from tickwork.core.rows import I4, I8, Array, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.knowledge import HALF, ONE, Note, find, head_with_notes, note_index, note_key
from tickwork.minds.beliefs.perception import percepts_for
from tickwork.minds.beliefs.store import bit_for, erase, note, trust_in, whose
from tickwork.minds.beliefs.views import seen_at
from tickwork.minds.context import (
    EventKind,
    MindContext,
    attend,
    log,
    need_state_of,
    temperament_of,
    trait,
)
from tickwork.minds.prefetch import FAR, NEAR, fetch_beliefs
from tickwork.minds.state import Mind, Percept, Seen, is_change
from tickwork.minds.traits import NEVER, NONE, Trait

TRIALS = 8
"""How many a mind can follow at once. The first two are kept for its own distress."""
OWN_TRIALS = 2
CONTROL_WINDOWS = 8
LIFT = 8
"""A hypothesis says that its outcomes come so many times as often in cued time."""
BIT = 256
CONVINCING = 20 * BIT
"""Odds of a million to one, which is also the chance that noise ever reaches them."""
MOST_EVIDENCE = 1000


class Hypothesis(Row):
    note: I8
    """The key of the rule or schema that it gives."""
    cue: I4


class Trial(Row):
    agent: I4
    """0 while the trial is not in use."""
    cue: Annotated[I4, Refers("cue")]
    began: I4
    control: I4
    """When its cued time ends, or NEVER while the symbol shows."""


class Count(Row):
    cued: I4
    control: I4


class Learning(Tables):
    """A cue is `2 * symbol`, plus 1 where it is the mind's own."""

    trials: Annotated[Matrix[Trial], By("slot"), Expendable()]
    exposure: Annotated[Matrix[Count], By("slot", "cue"), Expendable()]
    """By slot and cue, in ticks."""
    evidence: Annotated[Matrix[Count], By("slot", "hypothesis"), Expendable()]
    """By slot and hypothesis, in outcomes."""
    hypotheses: Derived[Array[Hypothesis]]
    symbols: Derived[HashMap]
    outcomes: Derived[HashMap]
    """Numbers the subjects, about SELF, whose rise matters. With DENIED, their fall."""
    supported: Derived[Ragged[np.int32]]
    """By outcome, the hypotheses that predict it."""


@kernel(short_loops=True)
def learn_all(context: MindContext, learning: Learning, visited: Vector[np.int32]) -> None:
    """Go through the percepts that this thread has just delivered."""
    slots, start = live(visited), 0
    for at in range(len(slots)):
        _fetch(context, learning, ahead(slots, at, FAR), ahead(slots, at, NEAR))
        percepts = percepts_for(context, slots[at], start)
        start += len(percepts)
        if len(percepts):
            mind = attend(context, slots[at])
            if temperament_of(context, mind).learns:
                _learn(context, learning, mind, percepts)


@kernel(inline=True)
def _fetch(context: MindContext, learning: Learning, far: int, near: int) -> None:
    prefetch(context.minds.rows, far)
    prefetch(context.minds.beliefs.spans, far)
    prefetch_run(learning.trials[far], 0, TRIALS)
    if _watched(learning, near):
        fetch_beliefs(context.minds, near)
        prefetch_run(learning.exposure[near], 0, learning.exposure.shape[1])
        prefetch_run(learning.evidence[near], 0, learning.evidence.shape[1])


@kernel(inline=True)
def _watched(learning: Learning, slot: int) -> int:
    """The `bit_for` each agent on whom a mind has a trial open."""
    agents = 0
    for trial in learning.trials[slot]:
        agents |= bit_for(trial.agent) * (trial.agent != 0)
    return agents


@kernel
def _learn(context: MindContext, learning: Learning, mind: Mind, percepts: Array[Percept]) -> None:
    tick, span, has_parted = context.minds.tick, trait(context, mind, Trait.WINDOW), False
    for trial in learning.trials[context.slot]:
        if (trial.agent != 0) & (tick > trial.control + CONTROL_WINDOWS * span):
            _close(context, learning, mind, trial, trial.control + CONTROL_WINDOWS * span)
    # A symbol is first seen on the tick after it is shown, along with a prompt answer to it.
    for percept in percepts:
        has_parted |= percept.form == Seen.LEAVING or percept.form == Seen.PARTING
        if _is_cue(percept):
            _notice_cue(context, learning, mind, percept.literal, span)
    watched = _watched(learning, context.slot)
    for percept in percepts:
        if percept.form == Seen.TOLD:
            if percept.literal < 0:
                _take_on_trust(context, mind, percept)
        elif watched and is_change(percept.form) and not _is_cue(percept):
            agent = whose(context, percept.literal)
            if watched & bit_for(agent):
                _notice_outcome(context, learning, percept, agent)
    if has_parted and watched:
        for trial in learning.trials[context.slot]:
            if trial.agent > SELF and seen_at(context, trial.agent) == NONE:
                _close(context, learning, mind, trial, tick)


@kernel(inline=True)
def _is_cue(percept: Percept) -> bool:
    is_seen = percept.form == Seen.FACT or is_change(percept.form)
    return is_seen and predicate_of(percept.literal) == BuiltIn.DISTRESSED


@kernel
def _notice_cue(
    context: MindContext, learning: Learning, mind: Mind, literal: int, span: int
) -> None:
    layout, tick = context.knowledge.layouts[BuiltIn.DISTRESSED], context.minds.tick
    agent, symbol = (
        whose(context, literal),
        lookup(learning.symbols, argument_of(layout, literal, 1)),
    )
    if symbol == MISSING or (agent != SELF and seen_at(context, agent) == NONE):
        return
    cue, trials = 2 * symbol + (agent == SELF), learning.trials[context.slot]
    for trial in trials:
        if trial.agent == agent and trial.cue == cue:
            if literal & DENIED:
                trial.control = min(trial.control, tick + span)
                return
            _close(context, learning, mind, trial, tick)
    for trial in trials[:OWN_TRIALS] if agent == SELF else trials[OWN_TRIALS:]:
        if trial.agent == 0 and not literal & DENIED:
            trial.agent, trial.cue, trial.began, trial.control = agent, cue, tick, NEVER
            return


@kernel
def _notice_outcome(context: MindContext, learning: Learning, percept: Percept, agent: int) -> None:
    for trial in learning.trials[context.slot]:
        if trial.agent == agent:
            subject = subject_of(
                substitute(context.knowledge.layouts, percept.literal, agent, SELF)
            )
            outcome = lookup(learning.outcomes, subject + (percept.form == Seen.FALL))
            if outcome == MISSING:
                return
            for index in cells(learning.supported, outcome):
                if learning.hypotheses[index].cue == trial.cue:
                    evidence = learning.evidence[context.slot, index]
                    evidence.cued += context.minds.tick <= trial.control
                    evidence.control += context.minds.tick > trial.control


@kernel
def _close(context: MindContext, learning: Learning, mind: Mind, trial: Trial, tick: int) -> None:
    exposure = learning.exposure[context.slot, trial.cue]
    exposure.cued += min(trial.control, tick) - trial.began
    exposure.control += max(tick - trial.control, 0)
    is_full = exposure.cued + exposure.control > 100 * MOST_EVIDENCE
    for index in range(len(learning.hypotheses)):
        if learning.hypotheses[index].cue == trial.cue:
            evidence = learning.evidence[context.slot, index]
            _judge(context, mind, learning.hypotheses[index].note, evidence, exposure)
            is_full |= evidence.cued + evidence.control > MOST_EVIDENCE
    if is_full:
        _halve(exposure)
        for index in range(len(learning.hypotheses)):
            if learning.hypotheses[index].cue == trial.cue:
                _halve(learning.evidence[context.slot, index])
    trial.agent = trial.cue = trial.began = trial.control = 0


@kernel(inline=True)
def _halve(count: Count) -> None:
    count.cued, count.control = count.cued // 2, count.control // 2


@kernel
def _log2(numerator: int, denominator: int) -> int:
    """Of a ratio from 1 to 2¹⁵, in BITs, by repeated squaring."""
    ratio, bits = (numerator << 15) // denominator, 0
    while ratio >= 2 << 15:
        ratio, bits = ratio >> 1, bits + 1
    for _ in range(8):
        ratio = ratio * ratio >> 15
        is_over = ratio >= 2 << 15
        ratio, bits = ratio >> is_over, 2 * bits + is_over
    return bits


@kernel(inline=True)
def _weight(evidence: Count, exposure: Count) -> int:
    """The log of how much likelier the evidence is if the hypothesis is true than by chance."""
    ticks = max(exposure.cued + exposure.control, 1)
    dilution = _log2(ticks + (LIFT - 1) * exposure.cued, ticks)
    return evidence.cued * _log2(LIFT, 1) - (evidence.cued + evidence.control) * dilution


@kernel
def _judge(context: MindContext, mind: Mind, key: int, evidence: Count, exposure: Count) -> None:
    """What was abduced goes when its evidence has gone, and what was taught when it is refuted."""
    if evidence.cued + evidence.control == 0:
        return
    at, weight = find(head_with_notes(context.knowledge.own), key), _weight(evidence, exposure)
    if at < 0:
        if weight >= CONVINCING:
            _adopt(context, mind, key, SELF)
    elif weight < (0 if context.knowledge.own[at].source == SELF else -CONVINCING // 2):
        log(context, mind.id, EventKind.FORGET, key, context.knowledge.own[at].source, 0)
        erase(context, at)
        context.minds.wakes[context.slot] = 0


@kernel(inline=True)
def _take_on_trust(context: MindContext, mind: Mind, told: Percept) -> None:
    is_innate = told.literal >= note_key(Note.RULE, 0)
    is_innate = (
        is_innate and context.prover.rules.innate[mind.temperament, note_index(told.literal)]
    )
    is_new = find(context.knowledge.own, told.literal) < 0 and not is_innate
    if is_new and trust_in(context, mind, told.source) > HALF:
        _adopt(context, mind, told.literal, told.source)


@kernel
def _adopt(context: MindContext, mind: Mind, key: int, source: int) -> None:
    """The source is the provenance: SELF for what was abduced, or else the teacher."""
    learned = note(context, mind, key, ONE)
    learned.source, learned.trust = source, trust_in(context, mind, source)
    log(context, mind.id, EventKind.LEARN, key, source, 0)
    for goal in range(temperament_of(context, mind).needs):
        need_state = need_state_of(context, goal)
        need_state.shelved = min(need_state.shelved, context.minds.tick + 1)
    context.minds.wakes[context.slot] = 0
