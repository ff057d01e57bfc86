import pytest

from tests.planning.puzzles import CATCH, EAT, Puzzle, action, costs_beside_the_cheapest, line


@pytest.mark.parametrize("first", [1000, 1020])
def test_the_default_plan_costs_at_most_half_as_much_again_as_the_cheapest(first):
    for seed in range(first, first + 20):
        for cost, cheapest in costs_beside_the_cheapest(seed):
            assert cost is None if cheapest is None else cost <= 1.5 * cheapest, seed


def test_a_cheap_source_just_outside_the_frame_is_not_missed():
    forage = action("forage", add="(fed self)", takes=30)
    puzzle = Puzzle(line(9), [forage, CATCH, EAT]).believe("(at fish p3)")
    assert (puzzle.fast("(fed self)").cost, puzzle.deliberate("(fed self)")) == (30, 6)
