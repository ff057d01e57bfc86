"""Trees of recipes are planned by working out what is needed."""

import pytest

from tests.planning.puzzles import Oracle
from tests.planning.recipes import FLAWS, Tree, chain
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.planning.search.solve import Result


@pytest.mark.parametrize("seed", range(20))
def test_a_tree_that_a_naive_worker_can_make_is_planned(seed):
    tree = Tree(seed)
    puzzle = tree.puzzle()
    thought = puzzle.slow(tree.goal, THOUGHT_FUEL)
    assert thought.result == Result.PLAN
    Oracle(puzzle, steps=False).check(thought, tree.goal)


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("seed", range(4))
def test_an_impossible_tree_is_found_to_be_so(seed, flaw):
    tree = Tree(seed).spoil(flaw)
    assert tree.puzzle().slow(tree.goal, 5000).result == Result.EXHAUSTED


def test_a_chain_ten_times_as_long_takes_about_ten_times_the_fuel():
    fuel = {}
    for length in (100, 1000):
        puzzle, goal = chain(length)
        thought = puzzle.slow(goal, THOUGHT_FUEL)
        assert thought.cost == length
        fuel[length] = thought.fuel
    assert fuel[1000] < 12 * fuel[100]
