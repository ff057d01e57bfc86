import heapq
import itertools
import random
from fractions import Fraction

import pytest

from benchmarks import problems
from tickwork.core import limits
from tickwork.core.errors import LimitExceeded, Source
from tickwork.core.kernel import COMPILED
from tickwork.core.notation.reader import read_source
from tickwork.planning.pddl import Result, attempt, solve, solve_files, solver
from tickwork.planning.pddl.reader import read_problem

compiled_only = pytest.mark.skipif(not COMPILED, reason="too slow without the compiler")


def bound(atom, binding):
    return tuple(binding.get(term, term) for term in atom)


def holds(literals, state, binding):
    def true(atom):
        atom = bound(atom, binding)
        return atom[1] == atom[2] if atom[0] == "=" else atom in state

    return all(map(true, literals.true)) and not any(map(true, literals.false))


def outcome(problem, schema, arguments, state):
    """The next state and the cost, or None, straight from the meaning of PDDL."""
    binding = dict(zip(schema.parameters, arguments, strict=True))
    if not holds(schema.pre, state, binding):
        return None
    costs = [
        each if isinstance(each, Fraction) else problem.values.get(bound(each, binding))
        for each in schema.costs
    ]
    if problem.first_cost is not None and None in costs:
        return None
    state = state - {bound(atom, binding) for atom in schema.effect.false}
    state |= {bound(atom, binding) for atom in schema.effect.true}
    return state, sum(costs) if problem.first_cost is not None else 1


def cheapest_forward(problem):
    order = itertools.count()
    frontier, closed = [(0, 0, frozenset(problem.start))], set()
    while frontier:
        cost, _, state = heapq.heappop(frontier)
        if holds(problem.goal, state, {}):
            return cost
        if state not in closed:
            closed.add(state)
            for schema in problem.schemas:
                for arguments in itertools.product(*schema.parameters.values()):
                    if after := outcome(problem, schema, arguments, state):
                        heapq.heappush(frontier, (cost + after[1], next(order), after[0]))
    return None


def cost_when_run(problem, plan):
    state, total = frozenset(problem.start), 0
    for step in plan:
        name, *arguments = step.strip("()").split()
        (schema,) = (each for each in problem.schemas if each.name == name)
        assert all(map(dict.__contains__, schema.parameters.values(), arguments))
        state, cost = outcome(problem, schema, arguments, state)
        total += cost
    assert holds(problem.goal, state, {})
    return total


def random_files(seed):
    """Two tokens that move among three spots, some flags, and a static map."""
    rng = random.Random(seed)
    spots, tokens = ["a", "b", "c"], ["s", "t"]

    def atom(terms, *kinds):
        x, y, k = rng.choice(terms), rng.choice(terms), rng.choice(tokens)
        shapes = {"at": f"(at {k} {x})", "link": f"(link {x} {y})", "=": f"(= {x} {y})"}
        return (shapes | {"lit": f"(lit {x})", "on": "(on)"})[rng.choice(kinds)]

    def literals(count, terms, *kinds):
        atoms = [atom(terms, *kinds) for _ in range(count)]
        return " ".join(f"(not {each})" if rng.random() < 0.25 else each for each in atoms)

    actions, terms = [], ["?x", "?y", "?x", "?y", "a"]
    for number in range(rng.randint(3, 6)):
        pre = literals(rng.randint(0, 2), terms, "lit", "lit", "on", "link", "link", "at", "=")
        effect = literals(rng.randint(0, 2), terms, *["lit", "lit", "on"] * 5, "at")
        if rng.random() < 0.6:
            token = tokens[number % 2]
            pre += f" (at {token} ?x)"
            effect += f" (not (at {token} ?x)) (at {token} ?y)"
        cost = rng.choice(["0", "1", "2.5", "(toll ?x ?y)"])
        actions.append(
            f"(:action do{number} :parameters (?x ?y - spot) :precondition (and {pre})"
            f" :effect (and {effect} (increase (total-cost) {cost})))"
        )
    domain = f"""(define (domain d) (:types spot token) (:constants a - spot s t - token)
        (:predicates (at ?k ?x) (link ?x ?y) (lit ?x) (on)) (:functions (toll ?x ?y))
        {" ".join(actions)})"""
    pairs = list(itertools.product(spots, spots))
    start = [f"(at {token} {rng.choice(spots)})" for token in tokens] + [atom(spots, "lit", "on")]
    start += [f"(link {x} {y})" for x, y in rng.sample(pairs, 6)]
    start += [f"(= (toll {x} {y}) {rng.randint(0, 9)})" for x, y in rng.sample(pairs, 8)]
    goal = literals(rng.randint(2, 4), spots, "at", "lit", "lit", "on")
    metric = "(:metric minimize (total-cost))" * (seed % 3 > 0)
    problem = f"""(define (problem p) (:domain d) (:objects b c - spot)
        (:init {" ".join(start)}) (:goal (and {goal})) {metric})"""
    return Source("domain", domain), Source("problem", problem)


@pytest.fixture(params=["backward", "dual"])
def one_space(request, monkeypatch):
    """Let one space have every turn but the first, and refine from the very start."""
    monkeypatch.setattr(attempt, "_FIRST_EFFORT", 1)
    monkeypatch.setattr(solver, "_next_up", lambda attempts: attempts[request.param != "dual"])


@pytest.mark.usefixtures("one_space")
def test_plans_cost_the_same_as_forward_search_and_reach_their_goal():
    lengths = []
    for seed in range(200 if COMPILED else 30):
        files = random_files(seed)
        problem, solution = read_problem(*files), solve(*files)
        assert solution.cost == cheapest_forward(problem), seed
        assert solution.result == (Result.EXHAUSTED if solution.cost is None else Result.PLAN)
        if solution.plan:
            assert cost_when_run(problem, solution.plan) == solution.cost, seed
            lengths.append(len(solution.plan))
    assert max(lengths) >= 3


# The costs are those that Fast Downward finds with astar(lmcut()).
KNOWN = [
    ("couriers", 3, 118),
    ("pegs", 2, 4),
    ("cellar", 3, 2),
    ("lawn", 4, 18),
    ("telescopes", 3, 14),
    ("divers", 3, 14),
    ("joinery", 3, 155),
    ("painters", 4, 36),
    ("airline", 4, 17),
    ("masons", 5, 30),
    ("sidings", 3, 10),
    ("canteen", 3, 11),
]


@compiled_only
@pytest.mark.usefixtures("one_space")
@pytest.mark.parametrize(("name", "size", "cost"), KNOWN)
def test_either_space_finds_the_known_cost(name, size, cost, tmp_path):
    files = problems.write(tmp_path, name, size)
    solution = solve_files(*files)
    assert (
        solution.cost
        == cost
        == cost_when_run(read_problem(*map(read_source, files)), solution.plan)
    )


@compiled_only
def test_a_search_needs_exactly_the_fuel_that_it_reports_and_repeats_itself(tmp_path):
    files = problems.write(tmp_path, "couriers", 4)
    first = solve_files(*files)
    assert solve_files(*files, fuel=first.fuel_used).plan == first.plan
    short = solve_files(*files, fuel=first.fuel_used // 2)
    assert (short.result, short.fuel_used) == (Result.OUT_OF_FUEL, first.fuel_used // 2)


@compiled_only
def test_a_search_that_fills_its_memory_stops(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDDL_SEARCH_BYTES", 2**22)
    assert solve_files(*problems.write(tmp_path, "canteen", 8)).result == Result.OUT_OF_FUEL


def files_of(actions, start, goal, objects=0):
    names = " ".join(f"o{number}" for number in range(objects))
    predicates = "(p) (q) (r) (near ?a ?b) (at ?a) (wide ?a ?b ?c ?d ?e ?f ?g ?h)"
    return (
        Source("domain", f"(define (domain d) (:predicates {predicates}) {actions})"),
        Source(
            "problem", f"(define (problem p) (:objects {names}) (:init {start}) (:goal {goal}))"
        ),
    )


def test_steps_come_in_the_order_that_leaves_both_facts_true():
    actions = "(:action get-p :effect (p)) (:action get-q :effect (and (q) (not (p))))"
    assert solve(*files_of(actions, "", "(and (p) (q))")).plan == ("(get-q)", "(get-p)")


@pytest.mark.parametrize("rest", ["(r)", "(not (q))", "(not (p))", "(= o0 o1)"])
def test_a_goal_with_a_part_that_can_never_hold_is_exhausted(rest):
    files = files_of("(:action get-p :effect (p))", "(q)", f"(and (p) {rest})", objects=2)
    assert solve(*files).result == Result.EXHAUSTED


def test_the_same_step_is_planned_as_often_as_it_is_needed():
    actions = """(:action fill :effect (p)) (:action pour :parameters (?a ?b)
        :precondition (and (p) (at ?a) (near ?a ?b)) :effect (and (not (p)) (at ?b)))"""
    files = files_of(actions, "(at o0) (near o0 o1) (near o1 o2) (near o2 o3)", "(at o3)", 4)
    assert solve(*files).plan.count("(fill)") == 3


def test_adding_wins_over_deleting():
    files = files_of("(:action both :effect (and (p) (not (p)) (q)))", "(p)", "(and (p) (q))")
    assert solve(*files).plan == ("(both)",)


def test_a_wide_action_is_grounded_by_its_facts_and_not_by_its_objects():
    names = "?a ?b ?c ?d ?e ?f ?g ?h"
    action = f"(:action go :parameters ({names}) :precondition (wide {names}) :effect (at ?h))"
    files = files_of(action, "(wide o1 o2 o3 o4 o5 o6 o7 o8)", "(at o8)", objects=100)
    assert solve(*files).plan == ("(go o1 o2 o3 o4 o5 o6 o7 o8)",)


def test_grounding_past_the_limit_is_refused_by_the_action_s_name():
    action = """(:action sprawl :parameters (?a ?b ?c ?d ?e ?f)
        :effect (and (near ?a ?b) (near ?c ?d) (near ?e ?f)))"""
    with pytest.raises(LimitExceeded, match=r"'sprawl'.*1,000,000 actions"):
        solve(*files_of(action, "", "(near o1 o2)", objects=200))
