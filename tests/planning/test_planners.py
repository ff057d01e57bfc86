"""What fast and slow thought must both get right."""

import numpy as np
import pytest

from tests.planning.puzzles import (
    CATCH,
    CHOP,
    CRAFT,
    EAT,
    Oracle,
    Puzzle,
    action,
    grid,
    line,
    random_problem,
)
from tickwork.logic.knowledge import HALF, ONE, OUT_OF_VIEW, Assertion, Note, note_key
from tickwork.planning.search.solve import Result

SMELL = "(at fish ?p) (reeks ?p fish)"


@pytest.fixture(params=[Puzzle.fast, Puzzle.slow], ids=["fast", "slow"])
def plan(request):
    return request.param


def test_a_hungry_mind_goes_catches_and_eats(plan):
    puzzle = Puzzle(line(3), [CATCH, EAT], pace=3).believe("(at fish p2)")
    thought = plan(puzzle, "(fed self)")
    assert (thought.text, thought.cost) == ("(go p1) (go p2) (catch p2) (eat)", 9)


def test_a_goal_that_holds_needs_no_steps(plan):
    thought = plan(Puzzle(line(2), [CATCH, EAT]).believe("(fed self)"), "(fed self)")
    assert (thought.result, thought.text) == (Result.PLAN, "")


@pytest.mark.parametrize("goal", ["(on x) (on y)", "(on y) (on x)"])
def test_steps_come_in_the_order_that_leaves_both_facts_true(plan, goal):
    actions = [action("gentle", add="(on x)"), action("rough", add="(on y)", delete="(on x)")]
    assert plan(Puzzle([], actions), goal).text == "(rough) (gentle)"


def test_a_false_fact_that_nothing_changes_exhausts_the_whole_goal(plan):
    puzzle = Puzzle(line(2), [CATCH, EAT]).believe("(at fish p1)")
    assert plan(puzzle, "(fed self) (lit p0)").result == Result.EXHAUSTED


def test_the_same_step_is_planned_three_times(plan):
    puzzle = Puzzle(line(2), [CHOP, CRAFT]).believe("(at wood p1)")
    assert plan(puzzle, "(holds self chair)").text == "(go p1)" + " (chop p1)" * 3 + " (craft)"


def test_large_counts_are_gathered_and_spent(plan):
    puzzle = Puzzle(line(2), [CHOP, CRAFT]).believe("(at wood p1) (holds self wood 2)")
    thought = plan(puzzle, "(holds self chair 12)")
    Oracle(puzzle).check(thought, "(holds self chair 12)")
    assert (thought.text.count("chop"), thought.text.count("craft")) == (34, 12)


def test_giving_to_oneself_makes_nothing(plan):
    give = action("give", "?who:agent", moves=[("self", "wood", -1), ("?who", "wood", 1)])
    puzzle = Puzzle([], [give]).believe("(holds self wood) (is #3 trader)")
    assert plan(puzzle, "(holds self wood 2)").result == Result.EXHAUSTED
    assert plan(puzzle, "(not (holds self wood))").text == "(give #3)"


def test_a_trade_is_planned_with_whoever_has_the_goods(plan):
    meet = "(is ?who trader) (at ?who ?p) (at self ?p)"
    swap = [("self", "coin", -2), ("?who", "coin", 2), ("?who", "fish", -1), ("self", "fish", 1)]
    puzzle = Puzzle(line(3), [action("buy", "?who:agent ?p:place", meet, moves=swap)])
    traders = "(is #1 trader) (at #1 p1) (is #2 trader) (at #2 p2) (holds #2 fish)"
    puzzle.believe(f"{traders} (holds self coin 5)")
    assert plan(puzzle, "(holds self fish)").text == "(go p1) (go p2) (buy #2 p2)"
    assert plan(puzzle, "(holds self fish 2)").result == Result.EXHAUSTED


def test_a_full_pack_is_lightened_first(plan):
    drop = action("drop", moves=[("self", "coin", -1)])
    beliefs = "(at wood p0) (holds self coin 2)"
    puzzle = Puzzle([], [CHOP, CRAFT, drop], carries=3).believe(beliefs)
    thought = plan(puzzle, "(holds self chair)")
    Oracle(puzzle).check(thought, "(holds self chair)")
    assert thought.text.count("drop") == 2
    burdened = Puzzle([], [CHOP, CRAFT], carries=3).believe(beliefs)
    assert plan(burdened, "(holds self chair)").result == Result.EXHAUSTED


def test_trading_in_a_circle_ends(plan):
    sell = action("sell", moves=[("self", "wood", -2), ("self", "coin", 1)])
    buy = action("buy", moves=[("self", "coin", -1), ("self", "wood", 1)])
    puzzle = Puzzle([], [sell, buy]).believe("(holds self wood 4)")
    assert plan(puzzle, "(holds self coin 3)").result == Result.EXHAUSTED


def test_endless_gathering_does_not_hide_that_a_goal_is_impossible(plan):
    craft = action("craft", add="(on x)", delete="(on y)", moves=[("self", "wood", -3)])
    puzzle = Puzzle([], [CHOP, craft]).believe("(at wood p0) (on y)")
    assert plan(puzzle, "(on x) (on y)").result == Result.EXHAUSTED


def test_a_precondition_may_follow_from_a_rule_unless_it_is_denied(plan):
    puzzle = Puzzle(line(3), [CATCH, EAT], [SMELL]).believe("(reeks p1 fish)")
    assert plan(puzzle, "(fed self)").text == "(go p1) (catch p1) (eat)"
    puzzle.believe("(reeks p1 fish) (not (at fish p1))")
    assert plan(puzzle, "(fed self)").result == Result.EXHAUSTED


def test_a_mind_without_go_cannot_travel(plan):
    puzzle = Puzzle(line(2), [CATCH, EAT], go=False)
    assert plan(puzzle.believe("(at fish p1)"), "(fed self)").result == Result.EXHAUSTED
    assert plan(puzzle.believe("(at fish p0)"), "(fed self)").text == "(catch p0) (eat)"


def test_a_doubted_schema_is_not_planned_with(plan):
    puzzle = Puzzle([], [CATCH, EAT]).believe("(at fish p0)")
    assert plan(puzzle, "(fed self)").result == Result.PLAN
    doubt = np.array([(note_key(Note.SCHEMA, 1), 0, 0, HALF, ONE, OUT_OF_VIEW)], Assertion)
    puzzle.knowledge.own = np.concatenate([doubt, puzzle.knowledge.own])
    assert plan(puzzle, "(fed self)").result == Result.EXHAUSTED


def test_a_schema_added_later_is_planned_with(plan):
    puzzle = Puzzle([], [EAT])
    assert plan(puzzle, "(fed self)").result == Result.EXHAUSTED
    puzzle.library.grant(0, [puzzle.library.add(puzzle.schema(*action("beg", add="(fed self)")))])
    assert plan(puzzle, "(fed self)").text == "(beg)"


def test_a_key_is_not_spent_before_the_gate_that_needs_it(plan):
    melt = action("melt", add="(on x)", moves=[("self", "key", -1)])
    puzzle = Puzzle([(0, 1, 1, "(holds self key)")], [melt]).believe("(holds self key)")
    assert plan(puzzle, "(on x) (at self p1)").text == "(go p1) (melt)"


@pytest.mark.parametrize("fuel", range(0, 40, 3))
def test_short_of_fuel_is_never_exhausted(plan, fuel):
    puzzle = Puzzle(line(3), [CATCH, EAT], [SMELL]).believe("(reeks p2 fish)")
    short, full = plan(puzzle, "(fed self)", fuel), plan(puzzle, "(fed self)")
    # Slow thought that is cut off while it looks for a better plan keeps the one that it has.
    outcomes = [(Result.OUT_OF_FUEL, "", 0, fuel), full._replace(fuel=fuel)]
    assert short == full if fuel >= full.fuel else short in outcomes
    assert plan(puzzle, "(fed self)", fuel) == short


def test_a_crowd_has_no_favourite_direction(plan):
    puzzle = Puzzle(grid(3), [CATCH, EAT])
    puzzle.believe("(at fish p1) (at fish p3) (at fish p5) (at fish p7)", here=4)
    drift = 0
    for puzzle.planner.tie_break in range(0, 2**17, 2**11 + 1):
        drift += int(plan(puzzle, "(fed self)").text[5]) - 4
    assert abs(drift) < 10


@pytest.mark.parametrize("first", range(0, 150, 50))
def test_random_problems_agree_with_brute_force(first):
    solved = 0
    for seed in range(first, first + 50):
        _, puzzle, goal = random_problem(seed)
        everywhere = Oracle(puzzle)
        slow = puzzle.slow(goal)
        if (cheapest := everywhere.cheapest(goal)) is None:
            assert slow.result == Result.EXHAUSTED, seed
        else:
            everywhere.check(slow, goal)
            assert slow.cost <= 1.5 * cheapest, seed
            solved += 1
        fast, nearby = puzzle.fast(goal), everywhere.within_reach()
        if fast.result == Result.PLAN:
            nearby.check(fast, goal)
            assert fast.cost == nearby.cheapest(goal), seed
        elif fast.result != Result.NO_FRAME:
            assert (fast.result, nearby.cheapest(goal)) == (Result.EXHAUSTED, None), seed
    assert 15 < solved < 45
