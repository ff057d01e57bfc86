"""Keeping a crowd from stampeding at the job board.

Every mind reads the board at once. If each acted on every change, one free forge would cost a
thousand plans, of which all but one would be thrown away.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import (
    INDEX_BITS,
    NO_FACT,
    PREDICATE_SHIFT,
    ground,
    predicate_of,
    with_argument,
)
from tickwork.core.random import below, blend
from tickwork.core.rows import Array
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs.conditions import unbound
from tickwork.minds.beliefs.store import consider
from tickwork.minds.context import MindContext, is_job, need_of, need_state_of, temperament_of
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.goals.goals import unshelve_by
from tickwork.minds.goals.shelving import key_of
from tickwork.minds.state import Mind
from tickwork.planning.planner import repertoire
from tickwork.planning.relevance import bears_on, survey_of

MINDS_A_TURN = 64
MOST_TURNS = 16


def turns_among(minds: int) -> int:
    """A mind has one chance in so many to take up a job, whenever it could choose."""
    return min(-(-minds // MINDS_A_TURN), MOST_TURNS)


@feature_test
def takes_turns(context: MindContext) -> bool:
    return context.minds.turns > 1


@kernel
def awaits_turn(context: MindContext, mind: Mind, goal: int) -> bool:
    """Whether a job that may need a reservation must wait. One who has just done one need not."""
    minds = context.minds
    if not is_job(context, mind, goal) or need_of(context, mind, goal).interrupts:
        return False
    has_just_worked = minds.worked[context.slot] == minds.tick
    if has_just_worked or below(blend(blend(0, minds.tick), mind.id), minds.turns) == 0:
        return False
    survey = survey_of(context.planner, literals_of(context, mind, goal))
    for at in range(survey.first, survey.last):
        if context.traits.is_spoken_for[
            predicate_of(context.planner.bearings.outlines.cells[at].literal)
        ]:
            return True
    return False


@kernel
def spoken_for(context: MindContext, atom: int) -> int:
    predicate = context.traits.spoken_for[atom >> INDEX_BITS]
    layout = context.knowledge.layouts[predicate]
    return with_argument(layout, predicate << PREDICATE_SHIFT, 0, atom)


@kernel
def heed_release(context: MindContext, mind: Mind, atom: int) -> None:
    """That a forge is free bears on just the goals that knowing of the forge would."""
    for sign in context.traits.signs_of_use:
        bindings = unbound(context.bindings, 1)
        bindings[0] = atom
        literal = ground(context.knowledge.layouts, sign, bindings)
        if literal != NO_FACT and consider(context, literal) == Proof.PROVED:
            unshelve_by(context, mind, literal)


@kernel
def heed_notices(
    context: MindContext, mind: Mind, notices: Array[np.int64], leads: HashMap
) -> None:
    """`leads` remembers which of these notices bears on each goal, for the minds that come next."""
    if len(notices) == 0:
        return
    for goal in range(temperament_of(context, mind).needs):
        if need_state_of(context, goal).shelved and not is_job(context, mind, goal):
            literals_of(context, mind, goal)
            _follow_lead(context, mind, notices, leads)
    for row in cells(context.minds.shelf, context.slot):
        context.goal.count = 0
        append(context.goal, row.literal)
        _follow_lead(context, mind, notices, leads)


@kernel
def _follow_lead(
    context: MindContext, mind: Mind, notices: Array[np.int64], leads: HashMap
) -> None:
    """Act on the first notice that bears on `context.goal`."""
    planner, goal = context.planner, live(context.goal)
    key = blend(repertoire(planner) ^ planner.carries, key_of(goal))
    first = lookup(leads, key)
    if first == MISSING:
        first = 0
        while first < len(notices) and not bears_on(planner, goal, notices[first]):
            first += 1
        store(leads, key, first)
    if first < len(notices):
        unshelve_by(context, mind, notices[first])
