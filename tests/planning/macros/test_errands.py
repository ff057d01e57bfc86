import re

import numpy as np
import pytest

from tests.planning.puzzles import (
    CATCH,
    CHOP,
    CRAFT,
    EAT,
    PLENTY,
    SYMBOLS,
    Ask,
    Chance,
    Puzzle,
    action,
    grid,
)
from tickwork.core.containers.vector import Vector, live
from tickwork.core.kernel import kernel
from tickwork.planning.macros.errands import recall_quickly, recalled_reliance
from tickwork.planning.outlines import Literals
from tickwork.planning.planner import Planner
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import Reliance


@kernel
def _recall(planner: Planner, key: int, goal: Literals, reliances: Vector[Reliance]) -> int:
    result = recall_quickly(planner, key, goal)
    if result == Result.PLAN and planner.steps.count:
        recalled_reliance(planner, key, goal, live(planner.steps), reliances)
    return result


def agrees_with_binding(puzzle, key, goal, fuel=PLENTY):
    """On a map that is searched, even ties fall the same way."""
    expected, planner, reliances = (
        puzzle.recall(key, goal, fuel),
        puzzle.planner,
        Vector[Reliance](),
    )
    planner.prover.fuel = fuel
    result = _recall(planner, key, puzzle.literals(goal), reliances)
    assert (result, planner.cost, fuel - planner.prover.fuel) == (expected[0], *expected[2:])
    assert np.array_equal(planner.steps.values, puzzle.steps)
    if result == Result.PLAN and len(puzzle.steps):
        puzzle.ask(Ask.RELIANCE, goal, puzzle.steps)
        assert reliances.values.tolist() == puzzle.outs[1].values.tolist()
    return result


def errands_of(puzzle):
    return int((puzzle.planner.errands.rows.values["steps"] > 0).sum())


SIP = action("sip", "?p:place", "(at self ?p) (at fish ?p) (at wood ?p)", "(fed self)")


@pytest.mark.parametrize(
    ("actions", "lesson", "goal", "is_errand"),
    [
        ([CATCH, EAT], "(at fish p1)", "(fed self)", True),
        ([CATCH, EAT], "(has self fish)", "(fed self)", True),
        ([CHOP, CRAFT], "(at wood p1)", "(holds self chair)", True),
        ([CHOP, CRAFT], "(at wood p1) (holds self wood 2)", "(holds self chair)", True),
        ([SIP], "(at fish p1) (at wood p1)", "(fed self)", False),
    ],
)
def test_an_errand_gives_the_plan_fuel_and_reliances_of_its_macro(actions, lesson, goal, is_errand):
    puzzle, rng = Puzzle(grid(6), actions), np.random.default_rng(1)
    assert puzzle.believe(lesson).slow(goal).result == Result.PLAN
    key, results = puzzle.learn(goal), set()
    for _ in range(60):
        places = rng.integers(36, size=rng.integers(6))
        facts = [f"(at {thing} p{p})" for p in places for thing in ("fish", "wood")]
        facts += ["(has self fish)", "(holds self wood 2)"]
        puzzle.believe(" ".join(f for f in facts if rng.random() < 0.6), rng.integers(36))
        results.add(agrees_with_binding(puzzle, key, goal, rng.choice([PLENTY, PLENTY, 1, 3])))
    assert results >= {Result.PLAN, Result.EXHAUSTED, Result.OUT_OF_FUEL}
    assert errands_of(puzzle) == is_errand


class Unnamed(Chance):
    """Problems with no gate, whose actions name no place and are done where they must be."""

    def action(self, name):
        while True:
            _, parameters, pre, *_ = drawn = super().action(name)
            is_sited = "(at self ?p)" in pre and pre.count("?p") > 1
            if (is_sited or not parameters) and not re.search(r"p\d", str(drawn)):
                return drawn

    def path(self, a, b):
        return a, b, self.randint(1, 3)


def test_so_does_any_random_macro():
    errands = 0
    for seed in range(100):
        chance = (Unnamed if seed % 8 else Chance)(seed)
        puzzle = chance.puzzle()
        goal = chance.goal(puzzle) if seed % 8 < 2 else f"(on {chance.choice(SYMBOLS)})"
        if puzzle.slow(goal).result == Result.PLAN and (key := puzzle.learn(goal)) >= 0:
            for _ in range(4):
                agrees_with_binding(puzzle, key, goal)
                chance.situate(puzzle)
            errands += errands_of(puzzle)
    assert errands >= 10
