"""Keeping a crowd from stampeding at the job board.

Every mind reads the board at once. If each acted on every change, one free forge would cost a
thousand plans, of which all but one would be thrown away.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import window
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
from tickwork.core.rows import I8, Row
from tickwork.core.state import Tables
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


class Lead(Row):
    """What the news means for one goal."""

    notice: I8
    """The first that bears on it, or NO_FACT."""
    signs: I8
    """A bit for each sign of use that would bear on it, if believed of something that is freed."""


class BoardNews(Tables):
    notices: Vector[np.int64]
    freed: Vector[np.int32]
    """What has been posted or taken down, and what released, that no mind has yet heeded."""
    leads: Vector[Lead]
    index: HashMap
    """By goal. Many minds share one, so each lead is worked out once."""


def turns_among(minds: int) -> int:
    """A mind has one chance in so many to take up a job, whenever it could choose."""
    return min(-(-minds // MINDS_A_TURN), MOST_TURNS)


@feature_test("board")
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
def heed_news(context: MindContext, mind: Mind, news: BoardNews) -> None:
    """Take up again each shelved goal on which the news bears."""
    signs = 0
    for goal in range(temperament_of(context, mind).needs):
        if need_state_of(context, goal).shelved and not is_job(context, mind, goal):
            literals_of(context, mind, goal)
            signs |= _follow_lead(context, mind, news)
    for row in cells(context.minds.shelf, context.slot):
        context.goal.count = 0
        append(context.goal, row.literal)
        signs |= _follow_lead(context, mind, news)
    # That a forge is free bears on just the goals that knowing of the forge would.
    for at in range(len(context.traits.signs_of_use)):
        for atom in window(news.freed.cells, 0, news.freed.count if signs & _bit_of(at) else 0):
            literal = _sign_of(context, at, atom)
            if literal != NO_FACT and consider(context, literal) == Proof.PROVED:
                unshelve_by(context, mind, literal)


@kernel(inline=True)
def _bit_of(sign: int) -> int:
    return 1 << min(sign, 62)


@kernel
def _sign_of(context: MindContext, sign: int, atom: int) -> int:
    bindings = unbound(context.bindings, 1)
    bindings[0] = atom
    return ground(context.knowledge.layouts, context.traits.signs_of_use[sign], bindings)


@kernel
def _follow_lead(context: MindContext, mind: Mind, news: BoardNews) -> int:
    """Act on the first notice that bears on `context.goal`. Returns its `Lead.signs`."""
    planner = context.planner
    key = blend(repertoire(planner) ^ planner.carries, key_of(live(context.goal)))
    index = lookup(news.index, key)
    if index == MISSING:
        index = news.leads.count
        store(news.index, key, index)
        _find_lead(context, news, push(news.leads))
    lead = news.leads.cells[index]
    if lead.notice != NO_FACT:
        unshelve_by(context, mind, lead.notice)
    return int(lead.signs)


@kernel(inline=True)
def _find_lead(context: MindContext, news: BoardNews, lead: Lead) -> None:
    planner, goal = context.planner, live(context.goal)
    lead.notice, lead.signs = NO_FACT, 0
    for notice in live(news.notices):
        if bears_on(planner, goal, notice):
            lead.notice = notice
            break
    for at in range(len(context.traits.signs_of_use)):
        for atom in live(news.freed):
            literal = _sign_of(context, at, atom)
            if literal != NO_FACT and bears_on(planner, goal, literal):
                lead.signs |= _bit_of(at)
                break
