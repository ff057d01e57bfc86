"""ADL as STRIPS: an action for each way that a precondition holds and its effects turn out."""

import itertools
from collections.abc import Iterator

from tickwork.planning.pddl.adl.conditions import FALSE, TRUE, literals_in, parts_of
from tickwork.planning.pddl.adl.grounding import GroundAction, GroundProblem, assuming
from tickwork.planning.pddl.grounding import Strips, StripsAction, relevant_part

FINISH = ()
"""The name of the free action that stands for a goal with a disjunction."""

_GROWTH, _SPARE = 3, 100
"""Splitting may multiply the actions so many times, and add so many more.

Beyond that, searching whole states is the quicker.
"""


class _TooMany(Exception):
    pass


def as_strips(problem: GroundProblem) -> Strips | None:
    """None if there would be too many cases: their number can double with each condition."""
    facts, goal = list(problem.facts), parts_of(problem.goal)
    wanted, actions = [each for each in goal if isinstance(each, int)], problem.actions
    if len(wanted) < len(goal):
        actions = [*actions, GroundAction(FINISH, problem.goal, {len(facts): TRUE}, 0)]
        wanted = [len(facts)]
        facts.append(FINISH)
    budget = iter(range(_GROWTH * len(actions) + _SPARE))
    try:
        cases = [case for action in actions for case in _cases(action, budget)]
    except _TooMany:
        return None
    needs, forbids = _by_sign(set(wanted))
    target = StripsAction((), sorted(needs), sorted(forbids), (), (), 0)
    return relevant_part(Strips(facts, cases, problem.start, target, problem.unit))


def _cases(whole: GroundAction, budget: Iterator[int]) -> Iterator[StripsAction]:
    """Cases exclude each other: each split is on whether one literal holds."""
    pending = [(whole, set[int]())]
    while pending:
        action, known = _propagated(*pending.pop())
        if action.pre == FALSE:
            continue
        open_ = (
            each for literal, each in action.effects.items() if not _is_moot(literal, action, known)
        )
        undecided = itertools.chain.from_iterable(map(literals_in, [action.pre, *open_]))
        if (literal := next(undecided, None)) is None:
            yield _plain(action, known)
        elif next(budget, None) is None:
            raise _TooMany
        else:
            pending += (action, known | {literal}), (action, known | {~literal})


def _propagated(action: GroundAction, known: set[int]) -> tuple[GroundAction, set[int]]:
    """Move each literal that the precondition requires into what is known."""
    while True:
        action = assuming(action, known)
        required = {each for each in parts_of(action.pre) if isinstance(each, int)}
        if not required:
            return action, known
        known = known | required


def _is_moot(literal: int, action: GroundAction, known: set[int]) -> bool:
    """Whether the literal holds afterwards, whichever way its condition falls."""
    is_unopposed = ~literal not in action.effects
    return is_unopposed and (literal in known or action.effects[literal] == ~literal)


def _plain(action: GroundAction, known: set[int]) -> StripsAction:
    needs, forbids = _by_sign(known)
    adds, deletes = _by_sign(set(action.effects))
    changes = sorted(adds - needs), sorted(deletes - adds - forbids)
    return StripsAction(action.name, sorted(needs), sorted(forbids), *changes, action.cost)


def _by_sign(literals: set[int]) -> tuple[set[int], set[int]]:
    return {each for each in literals if each >= 0}, {~each for each in literals if each < 0}
