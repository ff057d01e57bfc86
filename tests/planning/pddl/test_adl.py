"""Random ADL problems, against a search that reads the formulas as they are written."""

import heapq
import itertools
import random

import pytest

from benchmarks import problems
from tickwork.core.errors import Source
from tickwork.core.kernel import COMPILED
from tickwork.planning.pddl import Result, attempt, solve, solve_files, solver
from tickwork.planning.pddl.adl import splitting

OBJECTS = {"ball": ["a", "b"], "box": ["c"], "ghost": [], "object": ["a", "b", "c"]}
ARITIES = {"p": 0, "q": 1, "r": 1, "fixed": 2}
FACTS = [(name, *row) for name, n in ARITIES.items() for row in itertools.product("abc", repeat=n)]


def atom(rng, terms, names=tuple(ARITIES)):
    name = rng.choice(names)
    return (name, *rng.choices(terms, k=ARITIES[name]))


def quantified(rng, terms, head, body, depth):
    variable = rng.choice(["?x", "?y"])
    kind = rng.choices(list(OBJECTS), [4, 1, 1, 4])[0]
    return head, (variable, "-", kind), body(rng, [*terms, *[variable] * 4], depth - 1)


def condition(rng, terms, depth):
    head = rng.choice(["and", "or", "not", "imply", "exists", "forall", None]) if depth else None
    if head is None:
        return ("=", *rng.choices(terms, k=2)) if rng.random() < 0.1 else atom(rng, terms)
    if head in ("exists", "forall"):
        return quantified(rng, terms, head, condition, depth)
    count = {"not": 1, "imply": 2}.get(head) or rng.choice([0, 1, 2, 2, 3])
    return head, *(condition(rng, terms, depth - 1) for _ in range(count))


def effect(rng, terms, depth):
    head = rng.choice(["and", "and", "when", "when", "forall"]) if depth else None
    if head == "forall":
        return quantified(rng, terms, head, effect, depth)
    if head == "when":
        return head, condition(rng, terms, rng.randrange(2)), effect(rng, terms, depth - 1)
    if head == "and":
        return head, *(effect(rng, terms, rng.randrange(depth)) for _ in range(3))
    fact = atom(rng, terms, "pqrqr")
    return fact if rng.random() < 0.55 else ("not", fact)


def each_value(declared, values):
    return ({**values, declared[0]: each} for each in OBJECTS[declared[2]])


def holds(formula, state, values):
    head, *rest = formula
    if head in ("exists", "forall"):
        cases = (holds(rest[1], state, each) for each in each_value(rest[0], values))
        return any(cases) if head == "exists" else all(cases)
    if head in ("and", "or", "not", "imply"):
        parts = [holds(each, state, values) for each in rest]
        if head in ("not", "imply"):
            return not parts[0] or any(parts[1:])
        return all(parts) if head == "and" else any(parts)
    terms = [values.get(term, term) for term in rest]
    return terms[0] == terms[1] if head == "=" else (head, *terms) in state


def changes(formula, state, values):
    head, *rest = formula
    if head == "forall":
        return [c for each in each_value(rest[0], values) for c in changes(rest[1], state, each)]
    if head == "when":
        return changes(rest[1], state, values) if holds(rest[0], state, values) else []
    if head == "and":
        return [change for each in rest for change in changes(each, state, values)]
    fact = rest[0] if head == "not" else formula
    return [(tuple(values.get(term, term) for term in fact), head != "not")]


def successors(actions, state):
    for (name, (pre, does, cost)), argument in itertools.product(actions.items(), "abc"):
        if holds(pre, state, {"?x": argument}):
            made = changes(does, state, {"?x": argument})
            after = state - {fact for fact, _ in made} | {fact for fact, adds in made if adds}
            yield f"({name} {argument})", after, cost


def cheapest_costs(actions, start):
    costs, frontier = {}, [(0, sorted(start))]
    while frontier:
        cost, facts = heapq.heappop(frontier)
        if (state := frozenset(facts)) not in costs:
            costs[state] = cost
            for _, after, more in successors(actions, state):
                heapq.heappush(frontier, (cost + more, sorted(after)))
    return costs


def text(tree):
    return f"({' '.join(map(text, tree))})" if isinstance(tree, tuple) else str(tree)


def files(actions, start, goal):
    schemas = (
        f"(:action {name} :parameters (?x) :precondition {text(pre)}"
        f" :effect (and {text(does)} (increase (total-cost) {cost})))"
        for name, (pre, does, cost) in actions.items()
    )
    domain = f"""(define (domain d) (:types ball box ghost) (:constants a b - ball c - box)
        (:predicates (p) (q ?x) (r ?x) (fixed ?x ?y)) {" ".join(schemas)})"""
    problem = f"""(define (problem p) (:init {" ".join(map(text, sorted(start)))})
        (:goal {text(goal)}) (:metric minimize (total-cost)))"""
    return Source("domain", domain), Source("problem", problem)


@pytest.fixture
def unsplit(monkeypatch):
    """Search whole states, and refine from the very start."""
    monkeypatch.setattr(solver, "as_strips", lambda _: None)
    monkeypatch.setattr(attempt, "_FIRST_EFFORT", 1)


@pytest.mark.parametrize("splits", [True, False])
def test_plans_are_valid_and_cheapest_whether_actions_are_split_or_not(
    splits, request, monkeypatch
):
    monkeypatch.setattr(splitting, "_SPARE", 10**4)
    if not splits:
        request.getfixturevalue("unsplit")
    lengths = []
    for seed in range(150):
        rng = random.Random(seed)
        terms = ["?x", "?x", "?x", "a", "c"]
        actions = {
            name: (condition(rng, terms, 2), effect(rng, terms, 3), rng.choice([0, 1, 2, 5]))
            for name in ("one", "two", "three", "four")
        }
        start = frozenset(fact for fact in FACTS if rng.random() < 0.4)
        costs = cheapest_costs(actions, start)
        goals = [("and", *(condition(rng, "abc", 2) for _ in range(3))) for _ in range(30)]
        best = {
            g: min((c for s, c in costs.items() if holds(g, s, {})), default=None) for g in goals
        }
        for goal in goals[0], max(goals, key=lambda each: best[each] or 0):
            solution, state = solve(*files(actions, start, goal)), start
            assert solution.cost == best[goal], seed
            assert solution.result == (Result.EXHAUSTED if best[goal] is None else Result.PLAN)
            for step in solution.plan:
                state = {name: after for name, after, _ in successors(actions, state)}[step]
            assert best[goal] is None or holds(goal, state, {})
            lengths.append(len(solution.plan))
    assert sum(length >= 2 for length in lengths) > 30


def test_many_independent_conditions_are_not_split_into_every_case():
    lamps = [f"l{index}" for index in range(100)]
    domain = """(define (domain d) (:predicates (on ?l) (wired ?s ?l))
        (:action flip :parameters (?s) :effect (forall (?l) (when (wired ?s ?l)
            (and (when (on ?l) (not (on ?l))) (when (not (on ?l)) (on ?l)))))))"""
    wires = [f"(wired all {each})" for each in lamps] + [f"(wired half {e})" for e in lamps[:50]]
    problem = f"""(define (problem p) (:objects all half {" ".join(lamps)})
        (:init {" ".join(wires)})
        (:goal (forall (?l) (imply (wired all ?l) (or (and (on ?l) (not (wired half ?l)))
                                                      (and (not (on ?l)) (wired half ?l)))))))"""
    sources = Source("d", domain), Source("p", problem)
    assert sorted(solve(*sources).plan) == ["(flip all)", "(flip half)"]
    assert solve(*sources, fuel=1).result == Result.OUT_OF_FUEL


@pytest.mark.skipif(not COMPILED, reason="too slow without the compiler")
@pytest.mark.parametrize("name", [each.__name__ for each in problems.ADL])
def test_whole_states_lead_to_the_cost_that_splitting_finds(name, request, monkeypatch, tmp_path):
    suite = [problems.write(tmp_path, name, size, seed) for size in (3, 4) for seed in range(2)]
    monkeypatch.setattr(splitting, "_SPARE", 10**4)
    costs = [solve_files(*each).cost for each in suite]
    request.getfixturevalue("unsplit")
    assert [solve_files(*each).cost for each in suite] == costs


@pytest.mark.skipif(not COMPILED, reason="too slow without the compiler")
def test_estimates_solve_a_problem_with_far_more_states_than_the_fuel(tmp_path):
    """Each pot is thrown, loaded, dipped and loaded. There are two firings and three glazes."""
    assert solve_files(*problems.write(tmp_path, "potters", 10, 1), fuel=10**6).cost == 45
