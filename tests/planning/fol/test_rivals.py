"""Slow thought that has only to beat a plan which the mind has already."""

from tests.planning.puzzles import CATCH, EAT, Ask, Oracle, Puzzle, action, line, random_problem
from tickwork.planning.search.solve import Result


def test_a_rival_is_beaten_unless_it_is_good_enough():
    beaten = spared = 0
    for seed in range(300):
        _, puzzle, goal = random_problem(seed)
        cheapest = Oracle(puzzle).cheapest(goal)
        for rival in (cheapest, cheapest + 1, 2 * cheapest, 9 * cheapest) if cheapest else ():
            thought = puzzle.think(Ask.BEAT, goal, rival)
            if thought.result == Result.PLAN:
                Oracle(puzzle).check(thought, goal)
                assert min(thought.cost, rival) <= 1.5 * cheapest, seed
                beaten += thought.cost < rival
            else:
                assert rival <= 1.2 * cheapest, seed
                spared += 1
    assert min(beaten, spared) > 50


def test_places_too_far_off_to_beat_it_cost_little_thought():
    ponds = " ".join(f"(at fish p{place})" for place in range(10, 22))
    puzzle = Puzzle(line(40), [CATCH, EAT]).believe(ponds)
    thought = puzzle.think(Ask.BEAT, "(fed self)", 2)
    assert thought.result == Result.EXHAUSTED
    assert thought.fuel < puzzle.slow("(fed self)").fuel / 2


def test_no_place_is_too_far_off_for_a_mind_that_can_jump():
    leap = action("leap", add="(at self p30)")
    puzzle = Puzzle(line(40), [CATCH, EAT, leap]).believe("(at fish p7) (at fish p30)")
    assert puzzle.think(Ask.BEAT, "(fed self)", 10).text == "(leap) (catch p30) (eat)"
