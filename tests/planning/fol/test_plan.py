import pytest

from tests.planning.puzzles import CATCH, EAT, Oracle, Puzzle, action, grid, line
from tickwork.planning.search.solve import Result

TAKE_KEY = action("take", "?p:place", "(at self ?p) (at key ?p)", moves=[("self", "key", 1)])


@pytest.fixture(scope="module")
def plain():
    return Puzzle(grid(60), [CATCH, EAT])


def test_known_food_ten_hops_away_is_reached(plain):
    thought = plain.believe("(at fish p305)").slow("(fed self)")
    Oracle(plain, range(400)).check(thought, "(fed self)")
    assert thought.cost == 13


def test_the_map_is_not_walked_when_something_near_will_do(plain):
    plain.believe("(at fish p1) (at fish p3599)")
    thought = plain.slow("(fed self)")
    assert thought.text == "(go p1) (catch p1) (eat)"
    assert thought.fuel < 60


def test_with_nothing_believed_that_could_serve_it_fails_at_once(plain):
    thought = plain.believe("(at wood p9)").slow("(fed self)")
    assert thought.result == Result.EXHAUSTED
    assert thought.fuel < 15


def test_of_many_commonly_known_ponds_only_the_near_are_looked_at():
    fuel = []
    for last in (800, 1600):
        known = " ".join(f"(at fish p{place})" for place in range(3, last, 2))
        thought = Puzzle(grid(40), [CATCH, EAT], known=known).slow("(fed self)")
        assert thought.text.endswith("(go p41) (catch p41) (eat)")
        fuel.append(thought.fuel)
    assert fuel[0] == fuel[1] < 250


@pytest.mark.parametrize(("near", "far"), [(2, 6), (4, 0)])
def test_the_nearer_fish_wins_whichever_is_declared_first(near, far):
    puzzle = Puzzle(line(7), [CATCH, EAT], reach=0)
    puzzle.believe(f"(at fish p{far}) (at fish p{near})", here=3)
    assert puzzle.slow("(fed self)").text == f"(go p{near}) (catch p{near}) (eat)"


def test_two_steps_near_at_hand_beat_one_far_away():
    feast = action("feast", "?p:place", "(at self ?p) (lit ?p)", "(fed self)")
    puzzle = Puzzle(line(100), [feast, CATCH, EAT]).believe("(at fish p1) (lit p99)")
    assert puzzle.slow("(fed self)").text == "(go p1) (catch p1) (eat)"


def test_slow_thought_costs_visibly_more_fuel_than_fast():
    puzzle = Puzzle(line(3), [CATCH, EAT]).believe("(at fish p2)")
    fast, slow = puzzle.fast("(fed self)"), puzzle.slow("(fed self)")
    assert slow.text == fast.text
    assert slow.fuel > 2 * fast.fuel


def test_a_lever_opens_the_way_to_the_key_that_opens_the_way_to_the_fish():
    paths = [(0, 1), (0, 2, 1, "(on x)"), (0, 3, 1, "(holds self key)")]
    pull = action("pull", pre="(at self p1)", add="(on x)")
    puzzle = Puzzle(paths, [CATCH, EAT, TAKE_KEY, pull]).believe("(at key p2) (at fish p3)")
    steps = "(go p1) (pull) (go p0) (go p2) (take p2) (go p0) (go p3) (catch p3) (eat)"
    assert puzzle.slow("(fed self)").text == steps


def test_a_conclusion_is_reached_by_achieving_its_rule():
    light = action("light", "?p:place", "(at self ?p) (at wood ?p)", "(lit ?p)")
    puzzle = Puzzle(line(3), [light], ["(warm self) (at self ?p) (lit ?p)"]).believe("(at wood p2)")
    assert puzzle.slow("(warm self)").text == "(go p1) (go p2) (light p2)"
    assert puzzle.believe("(lit p1)").slow("(warm self)").text == "(go p1)"


def test_a_conclusion_is_undone_by_undoing_its_rule():
    puzzle = Puzzle([], [action("douse", delete="(on x)")], ["(warm self) (on x)"])
    assert puzzle.believe("(on x)").slow("(not (warm self))").text == "(douse)"


def test_an_open_precondition_may_follow_from_an_earlier_step():
    light = action("light", "?p:place", "(at self ?p)", "(lit ?p)")
    rest = action("rest", "?p:place", "(at self ?p) (safe ?p)", "(warm self)")
    puzzle = Puzzle(line(2), [rest, light], ["(safe ?p) (lit ?p)"])
    assert puzzle.slow("(warm self)").text == "(light p0) (rest p0)"


def test_a_rule_may_conclude_something_of_places_that_no_fact_names():
    rest = action("rest", "?p:place", "(at self ?p) (safe ?p)", "(warm self)")
    puzzle = Puzzle(line(3), [rest], ["(safe ?p) (not (lit ?p))"]).believe("(lit p0)")
    assert puzzle.slow("(warm self)").text == "(go p1) (rest p1)"


def test_cyclic_rules_end():
    rules = ["(on x) (on y)", "(on y) (on x)", "(on y) (on z)"]
    assert Puzzle([], [], rules).slow("(on x)").result == Result.EXHAUSTED
    assert Puzzle([], [action("flip", add="(on z)")], rules).slow("(on x)").text == "(flip)"


def test_a_rule_that_builds_ever_larger_terms_burns_no_more_than_its_fuel():
    thought = Puzzle([], [], ["(nice ?a) (nice (s ?a))"]).slow("(nice x)", fuel=2000)
    assert thought.result != Result.PLAN
    assert thought.fuel <= 2000


def test_twenty_errands_are_run_without_trying_their_orders():
    light = action("light", "?p:place", "(at self ?p)", "(lit ?p)")
    puzzle, goal = Puzzle(grid(10), [light]), " ".join(f"(lit p{p})" for p in range(3, 100, 5))
    thought = puzzle.slow(goal, fuel=5000)
    Oracle(puzzle).check(thought, goal)
    assert thought.text.count("light") == 20
