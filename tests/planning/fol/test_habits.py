"""Macros as steps of larger plans."""

from tests.minds.kit import of, world
from tests.planning.puzzles import Oracle, Puzzle, action, line, random_problem
from tickwork.logic.knowledge import Note, note_key
from tickwork.planning.macros.learn import NO_MACRO
from tickwork.planning.search.solve import Result


def keep(puzzle, key):
    """Give the mind a note on a macro, beside what it believes."""
    own = puzzle.knowledge.own
    rows = own[[0, *range(len(own))]]
    rows["literal"][0] = note_key(int(Note.MACRO), key)
    puzzle.knowledge.own = rows


def rings(count):
    """A lock of rings. Each moves only while the one before is on, and all before that are off."""
    for ring in range(count):
        pre = [f"(not (lit p{other}))" for other in range(ring - 1)]
        pre += [f"(lit p{ring - 1})"] * (ring > 0)
        yield action(f"on-{ring}", pre=" ".join(pre), add=f"(lit p{ring})")
        yield action(f"off-{ring}", pre=" ".join(pre), delete=f"(lit p{ring})")


def test_a_trick_that_took_a_search_is_a_step_of_a_larger_plan():
    unlocked = " ".join(["(lit p5)", *(f"(not (lit p{ring}))" for ring in range(5))])
    actions = [
        *rings(6),
        action("open", pre=unlocked, add="(on x)"),
        action("feast", pre="(on x) (at self p5)", add="(fed self)"),
    ]
    puzzle = Puzzle(line(6), actions)
    puzzle.slow("(on x)")
    key, trick = puzzle.learn("(on x)"), len(puzzle.steps)
    assert key != NO_MACRO
    keep(puzzle, key)
    thought = puzzle.slow("(fed self)", fuel=4 * trick)
    assert thought.result == Result.PLAN
    Oracle(puzzle, steps=False).check(thought, "(fed self)")
    assert puzzle.believe("").slow("(fed self)", fuel=4 * trick).result == Result.OUT_OF_FUEL


def test_plans_with_macros_as_steps_run_and_are_good():
    used = 0
    for seed in range(1000):
        _, puzzle, goal = random_problem(seed)
        part = puzzle.vocabulary.show(int(puzzle.literals(goal)[0]))
        puzzle.slow(part)
        key = puzzle.learn(part)
        if key != NO_MACRO:
            keep(puzzle, key)
            thought, cheapest = puzzle.slow(goal), Oracle(puzzle).cheapest(goal)
            assert (thought.result == Result.PLAN) == (cheapest is not None), seed
            if cheapest is not None:
                Oracle(puzzle).check(thought, goal)
                assert thought.cost <= 1.5 * cheapest, seed
                used += puzzle.planner.chain.habit == key
    assert used > 20


WOODS = """(places home woods) (path home woods) (things wood plank table)
    (stock wood :at woods) (fact (at wood woods) :known true) (predicate guests ())
    (sense ears :of (guests))
    (action chop (?p - place) :pre ((at self ?p) (at wood ?p)) :does ((put wood self 1)) :takes 5)
    (action saw () :does ((take wood self 1) (put plank self 1)))
    (action join () :does ((take plank self 2) (put table self 1)))
    (need mending :if ((not (guests))) :goal (holds self plank))
    (need hosting :if ((guests)) :goal (holds self table))
    (kind k :needs (mending hosting) :senses (ears) :actions (go chop saw join))
    (agent ada :kind k :at home :deliberate (fol-plan goal))
    (on-tick 20 (take plank ada 1) (assert (guests)))"""


def test_the_trace_and_why_name_a_habit_that_is_a_step():
    slow = world(WOODS)
    plan = of(slow.step(23, events=True), "plan")[-1]
    assert (plan["term"], plan["habit"]) == ("(holds self table)", "(chop ?a) (saw)")
    assert "with the habit (chop ?a) (saw) as a step" in str(slow.agents["ada"].why())
