from tests.planning.puzzles import Oracle
from tests.planning.recipes import Tree
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.planning.search.solve import Result


def test_under_a_tight_load_limit_there_is_a_plan_just_when_some_order_fits():
    made = 0
    for seed in range(40):
        tree = Tree(seed, size=6)
        tree.carries = min(max(tree.peak - 1 - seed % 3, 1), 8)
        puzzle = tree.puzzle()
        thought = puzzle.slow(tree.goal, THOUGHT_FUEL)
        assert thought.result == (Result.PLAN if tree.can_be_made() else Result.EXHAUSTED), seed
        if thought.result == Result.PLAN:
            Oracle(puzzle, steps=False).check(thought, tree.goal)
            made += 1
    assert 5 < made < 35
