"""Goals that are kept: `(need … :keep true)` guards what it has won against lesser needs."""

import numpy as np

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, SELF, BuiltIn, predicate_of, subject_of
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Stance, stance_of
from tickwork.minds.beliefs.conditions import answer
from tickwork.minds.beliefs.store import whose
from tickwork.minds.context import (
    MindContext,
    keeps,
    need_state_of,
    temperament_of,
)
from tickwork.minds.goals.bindings import (
    begin_ways,
    ground_goal,
    keep_way,
    next_way,
    width_of,
)
from tickwork.minds.goals.insistence import insistence
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, WANDER
from tickwork.planning.schemas import Step
from tickwork.planning.steps import effects


@kernel
def met_ways(context: MindContext, mind: Mind, goal: int) -> int:
    """Count the ways in which a need's condition holds and its goal does too. See `answer`."""
    met = context.answers.count = 0
    begin_ways(context, mind, goal, False)
    while next_way(context, mind, goal, True):
        keep_way(context)
        met += 1
    return met


@kernel(inline=True)
def guards_against(context: MindContext, mind: Mind, keeper: int, goal: int) -> bool:
    """Whether one need keeps a goal that the other may not undo. Idling, or NONE, never may."""
    if keeper == goal or not need_state_of(context, keeper).is_kept:
        return False
    tick = context.minds.tick
    return goal == NONE or (
        insistence(context, mind, keeper, tick) > insistence(context, mind, goal, tick)
    )


@kernel
def keeper_above(context: MindContext, mind: Mind, goal: int) -> int:
    """The first need that keeps a goal against this one, or NONE."""
    for keeper in range(temperament_of(context, mind).needs):
        if guards_against(context, mind, keeper, goal):
            return keeper
    return NONE


@kernel
def kept_literals(context: MindContext, mind: Mind) -> Array[np.int64]:
    """What a plan for the mind's goal must leave true, so that the search finds another way.

    Its position is left out, since a plan could meet that by leaving and coming back.
    """
    context.literals.count = 0
    for keeper in range(temperament_of(context, mind).needs):
        if guards_against(context, mind, keeper, mind.goal):
            for index in range(met_ways(context, mind, keeper)):
                way = answer(context, index, width_of(context, mind, keeper))
                for kept in ground_goal(context, mind, keeper, way):
                    if kept >= 0 and not _is_own_position(context, int(kept)):
                        append(context.literals, kept)
    return live(context.literals)


@kernel(inline=True)
def undoes_kept_goal(context: MindContext, mind: Mind, goal: int, step: Step) -> bool:
    """Whether a step for a goal, or for NONE, would undo what a stronger need keeps."""
    return keeps(context, mind) and _undoes_kept_goal(context, mind, goal, step)


@kernel
def _undoes_kept_goal(context: MindContext, mind: Mind, goal: int, step: Step) -> bool:
    for keeper in range(temperament_of(context, mind).needs):
        if guards_against(context, mind, keeper, goal):
            effects(context.planner, step, context.effects)
            for index in range(met_ways(context, mind, keeper)):
                way = answer(context, index, width_of(context, mind, keeper))
                for kept in ground_goal(context, mind, keeper, way):
                    if _undoes(context, step, int(kept)):
                        return True
    return False


@kernel(inline=True)
def _undoes(context: MindContext, step: Step, kept: int) -> bool:
    """The step's effects are in `context.effects`. Arriving anywhere is leaving everywhere else."""
    is_undone = step.action == WANDER and _is_own_position(context, kept)
    for effect in live(context.effects):
        if subject_of(effect) == subject_of(kept):
            is_so = stance_of(effect, kept & ~DENIED) == Stance.AFFIRMS
            is_undone |= is_so == (kept & DENIED != 0)
        else:
            is_undone |= _is_own_position(context, kept) and _is_own_position(context, effect)
    return is_undone


@kernel(inline=True)
def _is_own_position(context: MindContext, literal: int) -> bool:
    is_position = predicate_of(literal) == BuiltIn.AT_AGENT and not literal & DENIED
    return is_position and whose(context, literal) == SELF
