"""From two files to a cheapest plan. The problem's own space races its dual."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from tickwork.core import limits
from tickwork.core.containers.hashmap import HashMap
from tickwork.core.errors import Source
from tickwork.core.kernel import prepare
from tickwork.core.notation.reader import read_source
from tickwork.planning.pddl import flaws, guided, mutexes, partitions, projections, spaces
from tickwork.planning.pddl.adl import forward
from tickwork.planning.pddl.adl import projections as fact_projections
from tickwork.planning.pddl.adl.grounding import GroundProblem, ground_adl
from tickwork.planning.pddl.adl.splitting import FINISH, as_strips
from tickwork.planning.pddl.attempt import SearchAttempt
from tickwork.planning.pddl.grounding import Strips, ground
from tickwork.planning.pddl.problem import Atom, Problem
from tickwork.planning.pddl.reader import read_problem
from tickwork.planning.pddl.variables import Variables
from tickwork.planning.search.astar import Result

_UNLIMITED = 2**62
_LEAD = 8
"""The space that is ahead gets this many times the effort of the other."""


@dataclass(frozen=True)
class Solution:
    result: Result
    plan: tuple[str, ...] = ()
    cost: Fraction | None = None
    fuel_used: int = 0
    """Goals expanded. OUT_OF_FUEL with fuel to spare means that the search filled its memory."""
    seconds: float = 0
    """Of parsing, grounding and search, without compiling."""


def solve_files(domain: str | Path, problem: str | Path, fuel: int | None = None) -> Solution:
    """Comments need not be UTF-8, since those of older competition files are not."""
    return solve(read_source(domain, "replace"), read_source(problem, "replace"), fuel)


def solve(domain: Source, problem: Source, fuel: int | None = None) -> Solution:
    """A cheapest plan. The same files always give the same one, for the same fuel."""
    start = time.perf_counter()
    read = read_problem(domain, problem)
    task = _ground(read)
    seconds = time.perf_counter() - start
    if task is None:
        return Solution(Result.EXHAUSTED, seconds=seconds)
    fuel = _UNLIMITED if fuel is None else min(fuel, _UNLIMITED)
    _compile(isinstance(task, Strips))
    start = time.perf_counter()
    if isinstance(task, Strips):
        solution = _solve(task, fuel)
    else:
        solution = _race(task, iter([forward.ForwardSearch(task)]), fuel)
    cost = None if solution.cost is None else solution.cost + (read.first_cost or 0)
    return replace(solution, cost=cost, seconds=seconds + time.perf_counter() - start)


def _ground(problem: Problem) -> Strips | GroundProblem | None:
    if problem.is_strips:
        return ground(problem)
    whole = ground_adl(problem)
    return as_strips(whole) or whole


def _written(steps: Iterable[Atom]) -> tuple[str, ...]:
    """Free actions may follow the one that stands for the goal, and could undo it."""
    return tuple(f"({' '.join(step)})" for step in itertools.takewhile(FINISH.__ne__, steps))


def _compile(is_strips: bool) -> None:
    # The first call of any kernel makes Numba import more of NumPy, which is part of starting up.
    HashMap().fill([0], [0])
    prepare(projections.sort_by_target, partitions.claim)
    if is_strips:
        prepare(mutexes.sweep, spaces.allow_companions, spaces.impose, spaces.tell_manners_apart)
        prepare(projections.explore, flaws.blame)
        prepare(guided.advance, guided.reconsider, guided.read_samples)
    else:
        prepare(fact_projections.explore, fact_projections.hash_each)
        prepare(forward.advance, forward.reconsider, forward.read_samples)


def _solve(strips: Strips, fuel: int) -> Solution:
    needs, forbids = set(strips.goal.needs), set(strips.goal.forbids)
    if needs <= strips.start and not forbids & strips.start:
        return Solution(Result.PLAN, cost=Fraction(0))
    pairs = mutexes.Pairs(strips)
    if needs & forbids or not pairs.allow_all(needs):
        return Solution(Result.EXHAUSTED)
    variables, poses = Variables(strips, pairs), (spaces.dual_space, spaces.backward_space)
    return _race(strips, (guided.SpaceSearch(variables, pose) for pose in poses), fuel)


def _race(task: Strips | GroundProblem, entrants: Iterator[SearchAttempt], fuel: int) -> Solution:
    """One more enters after each turn, so that an easy problem pays only for the first."""
    attempts = [next(entrants)]
    attempt, used, room = attempts[0], 0, limits.PDDL_SEARCH_BYTES
    while True:
        result = attempt.take_turn(fuel - used, room)
        used = sum(each.search.fuel_used for each in attempts)
        room = limits.PDDL_SEARCH_BYTES - sum(each.bytes_held for each in attempts)
        if result == Result.PLAN:
            plan = _written(task.actions[step].name for step in attempt.plan)
            return Solution(result, plan, attempt.search.cost * task.unit, used)
        if result == Result.EXHAUSTED or used >= fuel or room <= 0:
            return Solution(result, fuel_used=used)
        attempts += itertools.islice(entrants, 1)
        attempt = _next_up(attempts)


def _next_up(attempts: list[SearchAttempt]) -> SearchAttempt:
    """Bounds are compared after equally many turns, or whichever led at first would stay ahead."""
    rested = min(attempts, key=lambda each: each.effort)
    if _LEAD * rested.effort <= max(each.effort for each in attempts):
        return rested
    turns = min(len(each.bounds) for each in attempts)
    return max(attempts, key=lambda each: each.bounds[turns - 1])
