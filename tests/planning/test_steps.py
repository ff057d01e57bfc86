import pytest

from tests.planning.puzzles import (
    CATCH,
    CHOP,
    CRAFT,
    EAT,
    Ask,
    Oracle,
    Puzzle,
    action,
    line,
    random_problem,
)
from tickwork.core.notation.symbols import Term
from tickwork.planning.search.solve import Result


def relied_on(puzzle, goal):
    puzzle.slow(goal)
    puzzle.ask(Ask.RELIANCE, goal, puzzle.steps)
    return [(puzzle.vocabulary.show(each), step) for each, step in puzzle.outs[1].values.tolist()]


def said_of(puzzle, question, steps):
    puzzle.ask(question, steps=steps)
    return " ".join(map(puzzle.vocabulary.show, puzzle.outs[0].values.tolist()))


def test_a_plan_relies_on_what_no_earlier_step_supplies():
    puzzle = Puzzle([(0, 1, 1, "(on x)")], [CATCH, EAT]).believe("(on x) (on y) (at fish p1)")
    expected = [("(on x)", 0), ("(at fish p1)", 1), ("(on y)", 3)]
    assert relied_on(puzzle, "(fed self) (on y)") == expected


def test_a_plan_relies_only_on_the_part_of_a_count_that_it_does_not_gather():
    puzzle = Puzzle([], [CHOP, CRAFT]).believe("(at wood p0) (holds self wood 2)")
    expected = [("(at wood p0)", 0), ("(holds self wood 2)", 1)]
    assert relied_on(puzzle, "(holds self chair)") == expected


def test_a_plan_does_not_rely_on_what_a_rule_will_conclude_from_its_steps():
    actions = [action("stoke", add="(on x)"), action("nap", pre="(warm self)", add="(on y)")]
    assert relied_on(Puzzle([], actions, ["(warm self) (on x)"]), "(on y)") == []


def test_what_a_plan_relies_on_is_believed_and_is_enough():
    checked = 0
    for seed in range(150):
        chance, puzzle, goal = random_problem(seed, carries=10**6)
        has_twins = len({edge[:2] for edge in puzzle.edges}) < len(puzzle.edges)
        if puzzle.slow(goal, fuel=20_000).result != Result.PLAN:
            continue
        text, oracle = " ".join(each for each, _ in relied_on(puzzle, goal)), Oracle(puzzle)
        assert oracle.holds(oracle.start, puzzle.terms(text)), seed
        if chance.has_rules or has_twins or "holds" in text:
            continue
        bare = Oracle(puzzle.believe(text, puzzle.planner.here))
        ran = bare.run(puzzle.steps)
        assert ran, seed
        assert bare.holds(ran[1], puzzle.terms(goal)), seed
        checked += 1
    assert checked > 10


def test_preconditions_and_effects_are_ground_and_counted_from_beliefs():
    moves = [("self", "wood", -3), ("self", "chair", 1)]
    craft = action("craft", "?p:place", "(lit ?p) (at self ?p)", "(on x)", "(lit ?p)", moves)
    puzzle = Puzzle([(0, 1, 1, "(on y)")], [craft])
    puzzle.believe("(on y) (lit p1) (holds self wood 3) (holds self chair 4)").slow("(on x)")
    hop, work = puzzle.steps[:1], puzzle.steps[1:]
    assert said_of(puzzle, Ask.PRECONDITIONS, hop) == "(on y)"
    assert said_of(puzzle, Ask.EFFECTS, hop) == "(at self p1)"
    assert said_of(puzzle, Ask.PRECONDITIONS, work) == "(lit p1) (at self p1) (holds self wood 3)"
    after = "(not (lit p1)) (on x) (not (holds self wood)) (holds self chair 5)"
    assert said_of(puzzle, Ask.EFFECTS, work) == after


@pytest.mark.parametrize(
    ("literal", "bears"),
    [
        ("(fed self)", True),
        ("(has self fish)", True),
        ("(at fish p2 7)", True),
        ("(reeks p1 fish)", True),
        ("(on x)", True),
        ("(not (at fish p2))", False),
        ("(at wood p2)", False),
        ("(reeks p1 wood)", False),
        ("(has #4 fish)", False),
        ("(at self p1)", False),
    ],
)
def test_a_literal_bears_on_a_goal_that_regresses_to_it(literal, bears):
    paths = [(0, 1), (1, 2, 1, "(on x)")]
    puzzle = Puzzle(paths, [CATCH, EAT, CHOP], ["(at fish ?p) (reeks ?p fish)"])
    assert puzzle.ask(Ask.BEARS_ON, "(fed self)", number=int(puzzle.literals(literal)[0])) == bears


def lacked(puzzle, goal):
    puzzle.ask(Ask.LACKING, goal)
    shown = []
    for arguments, predicate, _ in puzzle.outs[2].values.tolist():
        arguments = arguments[: len(puzzle.vocabulary.predicates[predicate].sorts)].tolist()
        term = Term(predicate, tuple(f"?{~each}" if each < 0 else each for each in arguments))
        shown.append(puzzle.vocabulary.show(term))
    return shown


def test_a_stuck_mind_lacks_first_what_it_knows_nothing_of():
    catch = action("catch", "?p:place", "(at self ?p) (lit ?p) (at fish ?p)", "(has self fish)")
    puzzle = Puzzle(line(2), [catch, EAT]).believe("(lit p1)")
    assert lacked(puzzle, "(fed self)") == ["(at fish ?0)", "(lit ?0)"]


def test_a_mind_looks_for_somewhere_to_drop_its_load_but_never_for_more_to_drop():
    take = action("take", "?p:place", "(at self ?p) (at key ?p)", moves=[("self", "key", 1)])
    burn = action("burn", "?p:place", "(at self ?p) (lit ?p)", moves=[("self", "wood", -1)])
    puzzle = Puzzle(line(2), [take, CHOP, burn], carries=1)
    assert lacked(puzzle, "(holds self key 1)") == ["(at key ?0)"]
    puzzle.believe("(holds self wood 1)")
    assert lacked(puzzle, "(holds self key 1)") == ["(at key ?0)", "(lit ?0)"]
