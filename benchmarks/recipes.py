"""How often minds' planners are right, on random problems that the tests do not use."""

import functools
from collections.abc import Iterator

import numpy as np

from benchmarks.table import Figure, Options, Row, measure
from tests.planning.puzzles import Ask, Oracle, Puzzle, ask, costs_beside_the_cheapest
from tests.planning.recipes import FLAWS, Tree, chain
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.planning.schemas import Step
from tickwork.planning.search.solve import Result

FIRST_SEED = 100_000


def _misses(work: str, hits: list[bool]) -> Row:
    return Row(work, Figure((hits.count(False),), "missed"), limit=0, note=f"of {len(hits):,}")


def _outcome(tree: Tree) -> Result:
    """A plan counts only if it runs."""
    puzzle = tree.puzzle()
    thought = puzzle.slow(tree.goal, THOUGHT_FUEL)
    if thought.result == Result.PLAN:
        Oracle(puzzle, steps=False).check(thought, tree.goal)
    return thought.result


def _is_right_when_cramped(seed: int) -> bool:
    tree = Tree(seed, size=7)
    tree.carries = min(max(tree.peak - 1 - seed % 3, 1), 9)
    return _outcome(tree) == (Result.PLAN if tree.can_be_made() else Result.EXHAUSTED)


def _think(puzzle: Puzzle, goal: np.ndarray) -> None:
    puzzle.planner.prover.fuel = THOUGHT_FUEL
    ask(puzzle.planner, int(Ask.SLOW), goal, np.zeros(0, Step), 0, *puzzle.outs)


def rows(options: Options) -> Iterator[Row]:
    seeds = range(FIRST_SEED, FIRST_SEED + (5 if options.quick else 1000))
    solved = [_outcome(Tree(seed)) == Result.PLAN for seed in seeds]
    yield _misses("Trees of up to 30 recipes and 1,000 steps, solved", solved)
    flawed = (Tree(seed).spoil(FLAWS[seed % len(FLAWS)]) for seed in seeds)
    yield _misses("Impossible trees, found so", [_outcome(t) == Result.EXHAUSTED for t in flawed])
    yield _misses("Trees under a tight load limit, decided", [*map(_is_right_when_cramped, seeds)])
    costs = [pair for seed in seeds for pair in costs_beside_the_cheapest(seed) if pair[1]]
    within = [cost is not None and cost <= 1.5 * cheapest for cost, cheapest in costs]
    yield _misses("Plans on small random worlds, within 1.5× the cheapest", within)

    times = []
    for length in (10, 100) if options.quick else (100, 1000):
        puzzle, goal = chain(length)
        think = functools.partial(_think, puzzle, puzzle.literals(goal))
        times.append(measure(think, options.repeats))
    growth = Figure((times[1].median / times[0].median,), "times")
    yield Row("A chain of recipes ten times as long", growth, limit=15, note=f"takes {times[1]}")
