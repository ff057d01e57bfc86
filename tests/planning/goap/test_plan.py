import random

from tests.planning.puzzles import CATCH, EAT, Oracle, Puzzle, action, grid, line, random_problem
from tickwork.planning.search.solve import Result


def test_thirteen_places_fit_in_a_word_and_not_in_a_byte():
    puzzle = Puzzle(grid(5), [CATCH, EAT]).believe("(at fish p2)", here=12)
    assert puzzle.fast("(fed self)").text == "(go p7) (go p2) (catch p2) (eat)"
    puzzle.planner.frame_bits = 8
    assert puzzle.fast("(fed self)").result == Result.NO_FRAME


def test_a_frame_may_be_wider_than_a_word():
    puzzle = Puzzle(grid(11), [CATCH, EAT], reach=5, frame_bits=124).believe("(at fish p5)", 60)
    thought = puzzle.fast("(fed self)")
    Oracle(puzzle).check(thought, "(fed self)")
    assert thought.cost == 8
    puzzle.planner.frame_bits = 123
    assert puzzle.fast("(fed self)").result == Result.NO_FRAME


def test_what_lies_beyond_reach_or_a_shut_gate_is_not_nearby():
    puzzle = Puzzle([(0, 1), (1, 2), (2, 3), (0, 4, 1, "(on x)")], [CATCH, EAT])
    assert puzzle.believe("(at fish p3) (at fish p4)").fast("(fed self)").result == Result.EXHAUSTED
    assert puzzle.believe("(at fish p4) (on x)").fast("(fed self)").result == Result.PLAN


def test_a_lever_opens_a_short_cut():
    paths = [(0, 1, 5), (1, 2, 5), (0, 2, 1, "(on x)")]
    puzzle = Puzzle(paths, [action("pull", add="(on x)")])
    assert puzzle.fast("(at self p2)").text == "(pull) (go p2)"


def test_facts_that_all_know_and_none_change_take_no_bits():
    ride = action("ride", "?a:place ?b:place", "(at self ?a) (road ?a ?b)", "(at self ?b)")
    puzzle = Puzzle(line(5), [ride], known="(road p0 p4)", reach=4, frame_bits=5)
    assert puzzle.fast("(at self p4)").text == "(ride p0 p4)"
    assert puzzle.believe("(not (road p0 p4))").fast("(at self p4)").cost == 4


def test_a_conclusion_that_steps_can_change_is_left_to_slow_thought():
    puzzle = Puzzle([], [action("stoke", add="(on x)")], ["(warm self) (on x)"])
    assert puzzle.fast("(warm self)").result == Result.NO_FRAME


def test_a_step_with_too_many_groundings_has_no_frame():
    survey = action("survey", " ".join(f"?{name}:place" for name in "abcdef"), add="(on x)")
    puzzle = Puzzle(grid(5), [survey]).believe("", here=12)
    assert puzzle.fast("(on x)").result == Result.NO_FRAME


def test_minds_in_like_surroundings_share_a_frame_and_an_answer():
    puzzle = Puzzle(grid(9), [CATCH, EAT])
    for here in (20, 40, 51):
        thought = puzzle.believe(f"(at fish p{here + 1})", here).fast("(fed self)")
        assert thought.text == f"(go p{here + 1}) (catch p{here + 1}) (eat)"
    assert (puzzle.planner.frames.compiled, puzzle.planner.frames.searched) == (1, 1)


def test_a_place_that_a_schema_names_is_not_mistaken_for_one_like_it():
    puzzle = Puzzle(line(12), [action("pray", pre="(at self p4)", add="(on x)")])
    assert puzzle.believe("", here=3).fast("(on x)").text == "(go p4) (pray)"
    assert puzzle.believe("", here=7).fast("(on x)").result == Result.EXHAUSTED


def test_an_agent_that_a_gate_names_is_not_mistaken_for_another():
    beg = action("beg", "?a:agent", "(at self p1) (has ?a fish)", "(on x)")
    puzzle = Puzzle([(0, 1, 1, "(fed #3)"), (0, 2), (2, 1, 5)], [beg])
    for who, plan in ("#3", "(go p1) (beg #3)"), ("#4", "(go p2) (go p1) (beg #4)"):
        puzzle.believe(f"(is {who} trader) (fed {who}) (has {who} fish)")
        assert puzzle.fast("(on x)").text == plan


def test_a_place_that_a_gate_names_is_not_mistaken_for_one_like_it():
    paths = [(a, b, 1, "(not (lit p4))") for a, b in line(12)]
    puzzle = Puzzle(paths, [action("light", "?p:place", "(at self ?p)", "(lit ?p)")])
    assert puzzle.believe("", here=8).fast("(lit p8) (at self p9)").text == "(light p8) (go p9)"
    assert puzzle.believe("", here=4).fast("(lit p4) (at self p5)").result == Result.EXHAUSTED


def test_agents_that_all_know_are_objects_beside_those_that_the_mind_has_met():
    beg = action("beg", "?a:agent", "(has ?a fish)", "(on x)")
    puzzle = Puzzle([], [beg], known="(is #3 trader) (is #5 trader) (is #7 trader)")
    met = "(is #2 trader) (is #5 trader) (is #6 trader) (is #9 trader)"
    for who in "#2", "#3", "#5", "#6", "#7", "#9":
        assert puzzle.believe(f"{met} (has {who} fish)").fast("(on x)").text == f"(beg {who})"


def test_a_frame_can_name_any_of_a_great_many_agents():
    feed = action("feed", "?a:agent", "(has ?a fish)", "(fed ?a)")
    puzzle = Puzzle([], [feed], known=" ".join(f"(is #{n} trader)" for n in range(33_000)))
    assert puzzle.believe("(has #32999 fish)").fast("(fed #32999)").text == "(feed #32999)"


def test_the_caches_are_bounded():
    chance = random.Random(1)
    paths = [(a, b, chance.randint(1, 9)) for a, b in grid(12)]
    puzzle = Puzzle(paths, [CATCH, EAT], room=64)
    for here in range(144):
        assert puzzle.believe(f"(at fish p{here})", here).fast("(fed self)").cost == 3
    planner = puzzle.planner
    assert planner.frames.compiled == 144
    assert planner.frames.rows.count < 10
    assert planner.frames.answers.count < 20
    assert planner.neighbourhoods.rows.count < 60


def test_no_thought_depends_on_what_is_cached():
    for seed in range(25):
        chance, roomy, goal = random_problem(seed)
        same_chance, forgetful, _ = random_problem(seed, room=0)
        for turn in range(12):
            chance.situate(roomy), same_chance.situate(forgetful)
            for fuel in (5 + turn, 10_000, 5 + turn):
                assert roomy.fast(goal, fuel) == forgetful.fast(goal, fuel), seed
