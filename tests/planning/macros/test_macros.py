import pytest

from tests.planning.puzzles import (
    CATCH,
    CHOP,
    CRAFT,
    EAT,
    Oracle,
    Puzzle,
    action,
    amount,
    bound,
    grid,
    line,
    random_problem,
    subject,
)
from tickwork.core.errors import DamagedSave
from tickwork.core.notation.symbols import Term
from tickwork.core.state import digest
from tickwork.planning.macros.recall import NO_MACRO, Macros
from tickwork.planning.schemas import GO
from tickwork.planning.search.solve import Result

FED = "(fed self)"


def taught(puzzle, beliefs, goal):
    assert puzzle.believe(beliefs).slow(goal).result == Result.PLAN
    return puzzle.learn(goal)


@pytest.fixture
def fisher():
    puzzle = Puzzle(grid(9), [CATCH, EAT, CHOP, CRAFT])
    return puzzle, taught(puzzle, "(at fish p1)", FED)


def test_a_macro_applies_to_the_nearest_objects_that_it_was_not_learned_on(fisher):
    puzzle, key = fisher
    assert puzzle.planner.macros.describe(key, puzzle.library) == "(catch ?a) (eat)"
    thought = puzzle.believe("(at fish p1) (at fish p42) (at fish p80)", 40).recall(key, FED)
    assert (thought.text, thought.cost) == ("(go p41) (go p42) (catch p42) (eat)", 5)


@pytest.mark.parametrize("pond", [40, 41, 50, 43, 4, 80])
def test_recall_costs_under_half_the_fuel_of_the_search_that_it_replaces(fisher, pond):
    puzzle, key = fisher
    fast = puzzle.believe(f"(at fish p{pond})", 40).fast(FED)
    searched = fast.fuel + (0 if fast.result == Result.PLAN else puzzle.slow(FED).fuel)
    assert 2 * puzzle.recall(key, FED).fuel < searched


def test_a_macro_does_not_serve_without_its_needs_or_for_another_goal(fisher):
    puzzle, key = fisher
    assert puzzle.believe("").recall(key, FED).result == Result.EXHAUSTED
    assert puzzle.believe("(at fish p1)").recall(key, "(on x)") == (Result.EXHAUSTED, "", 0, 0)
    assert puzzle.recall(key + 1, FED).result == Result.EXHAUSTED
    assert puzzle.recall(key, FED, fuel=1).result == Result.OUT_OF_FUEL


def test_a_macro_does_not_fetch_what_is_already_had(fisher):
    puzzle, key = fisher
    puzzle.believe("(at fish p1) (has self fish)")
    assert puzzle.recall(key, FED).result == Result.EXHAUSTED


def test_a_step_that_is_needed_three_times_is_kept_three_times(fisher):
    puzzle, _ = fisher
    key = taught(puzzle, "(at wood p1)", "(holds self chair)")
    thought = puzzle.believe("(at wood p9)").recall(key, "(holds self chair)")
    assert thought.text == "(go p9)" + " (chop p9)" * 3 + " (craft)"


def test_distinct_objects_stay_distinct():
    pick = action(
        "pick", "?p:place", "(at self ?p) (lit ?p)", "", "(lit ?p)", [("self", "coin", 1)]
    )
    puzzle, goal = Puzzle(line(5), [pick]), "(holds self coin 2)"
    key = taught(puzzle, "(lit p0) (lit p1)", goal)
    assert puzzle.believe("(lit p2)", 2).recall(key, goal).result == Result.EXHAUSTED
    thought = puzzle.believe("(lit p2) (lit p3)", 2).recall(key, goal)
    assert thought.text == "(pick p2) (go p3) (pick p3)"


def test_objects_that_the_goal_names_are_lifted_and_those_that_a_schema_names_are_not():
    buy = action("buy", "?t:thing", "(at self p2)", "(has self ?t)")
    puzzle = Puzzle(line(3), [buy])
    key = taught(puzzle, "", "(has self fish)")
    assert puzzle.believe("", 1).recall(key, "(has self key)").text == "(go p2) (buy key)"


def test_an_agent_is_bound_together_with_the_place_where_it_stands():
    greet = action(
        "greet", "?who:agent ?p:place", "(is ?who trader) (at ?who ?p) (at self ?p)", FED
    )
    puzzle = Puzzle(line(6), [greet])
    key = taught(puzzle, "(is #1 trader) (at #1 p1)", FED)
    puzzle.believe("(is #2 trader) (at #2 p0) (is #3 trader) (at #3 p5) (at #4 p4)", 4)
    assert puzzle.recall(key, FED).text == "(go p5) (greet #3 p5)"


def test_a_macro_is_carried_through_a_gate_that_it_opens():
    pull, rest = action("pull", add="(on x)"), action("rest", pre="(at self p1)", add=FED)
    puzzle = Puzzle([(0, 1, 1, "(on x)")], [pull, rest])
    assert puzzle.recall(taught(puzzle, "", FED), FED).text == "(pull) (go p1) (rest)"


def test_travel_alone_makes_no_macro():
    assert taught(Puzzle(line(3), []), "", "(at self p2)") == NO_MACRO


def test_equal_macros_are_stored_once_in_an_order_that_does_not_show(fisher):
    puzzle, key = fisher
    assert taught(puzzle, "(at fish p30)", FED) == key
    taught(puzzle, "(has self fish)", FED)
    other = Puzzle(grid(9), [CATCH, EAT, CHOP, CRAFT])
    taught(other, "(has self fish)", FED), taught(other, "(at fish p7)", FED)
    assert len(puzzle.planner.macros) == 2
    assert digest(puzzle.planner.macros.snapshot()) == digest(other.planner.macros.snapshot())


def test_macros_survive_a_snapshot_and_can_be_forgotten(fisher):
    puzzle, key = fisher
    macros, other = puzzle.planner.macros, taught(puzzle, "(has self fish)", FED)
    snapshot = macros.snapshot()
    macros.keep({other})
    assert puzzle.recall(other, FED).text == "(eat)"
    assert puzzle.believe("(at fish p0)").recall(key, FED).result == Result.EXHAUSTED
    Macros.validate(snapshot, puzzle.library)
    macros.restore(snapshot)
    assert puzzle.recall(key, FED).text == "(catch p0) (eat)"


@pytest.mark.parametrize(
    ("table", "field", "value"),
    [
        ("rows", "stop", 99),
        ("rows", "needs", -1),
        ("rows", "last_step", 0),
        ("patterns", "predicate", 500),
        ("patterns", "arguments", -7),
        ("steps", "action", 9),
        ("steps", "arguments", 2**29 + 81),
        ("steps", "arguments", 5000),
    ],
)
def test_a_damaged_snapshot_is_refused(fisher, table, field, value):
    puzzle, _ = fisher
    snapshot = puzzle.planner.macros.snapshot()
    snapshot[table][field] = value
    with pytest.raises(DamagedSave):
        Macros.validate(snapshot, puzzle.library)


def counts_by_macro(puzzle, key, start):
    """What the macro says of itself, bound as in the plan that was just recalled."""
    parts, counts = puzzle.planner.macros.parts(key), dict(start)
    steps = puzzle.steps[puzzle.steps["action"] != GO]
    lifted, atoms = (each["arguments"].ravel().tolist() for each in (parts["steps"], steps))
    values = dict(zip(lifted, atoms, strict=True))
    for name in ("gains", "effects"):
        for arguments, predicate, negated in parts[name].tolist():
            arity = len(puzzle.vocabulary.predicates[predicate].sorts)
            [term] = bound([Term(predicate, arguments[:arity].tolist(), negated)], values)
            count, n = counts.get(subject(term), 0), amount(term)
            if name == "gains":
                counts[subject(term)] = count - n if negated else count + n
            else:
                counts[subject(term)] = min(count, n - 1) if negated else max(count, n)
    return counts


def test_a_macro_equals_its_steps():
    recalled = 0
    for seed in range(150):
        chance, puzzle, goal = random_problem(seed)
        puzzle.slow(goal)
        key = puzzle.learn(goal)
        for _ in range(0 if key == NO_MACRO else 8):
            thought = puzzle.recall(key, goal)
            if thought.result == Result.PLAN:
                oracle, recalled = Oracle(puzzle), recalled + 1
                _, counts = oracle.check(thought, goal)
                claimed = counts_by_macro(puzzle, key, oracle.start[1])
                assert {s: n for s, n in claimed.items() if n} == {
                    s: n for s, n in counts.items() if n
                }, seed
            chance.situate(puzzle)
    assert recalled > 100
