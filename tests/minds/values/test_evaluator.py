"""A mind that sees everything must judge any condition as an evaluator that tries everything."""

import itertools
import random

import pytest

import tickwork as tw
from tests.language.naive import ATTRIBUTES, Numbers, NumericWorld
from tests.truth.naive import PREDICATES, TYPES, bound_by, text

QUESTIONS = 12


def open_world(rng):
    """One with no gate, since that would hide a part of it."""
    return next(each for each in map(NumericWorld, itertools.repeat(rng)) if not each.gated)


def random_conditions(rng, naive):
    """A mind takes the `?x` of a bare `(at ?x ?p)` for a thing, so these name its sort."""
    conditions = Numbers(rng, naive).some()
    return [*conditions, *(("is", n, "agent") for n in bound_by(conditions) if n[1] == "a")]


def seen_by_u(naive, forms, options):
    """The agent u is also named by the conditions, and must know that for itself."""
    sensed = " ".join([*PREDICATES, "at", "holds", *ATTRIBUTES])
    sense = f"(sense eyes :of ({sensed}) :range 9 :agents true)"
    own = [form.replace("(agent u ", f"(agent u :senses (eyes) {options} ") for form in naive.forms]
    return tw.loads("\n".join([*own, sense, *forms]), unattended=True)


@pytest.mark.parametrize("seed", range(20))
def test_rules_conclude_what_trying_everything_finds(seed):
    rng = random.Random(seed)
    naive = open_world(rng)
    questions, forms = [], []
    for at in range(QUESTIONS):
        conditions = random_conditions(rng, naive)
        names = [name for name in bound_by(conditions) if name[1] != "n"][:2]
        head = (f"so-{at}", *names)
        forms.append(f"(predicate so-{at} ({' '.join(TYPES[name[1]] for name in names)}))")
        forms.append(text(("rule", f"r-{at}", head, ":if", tuple(conditions))))
        questions.append((head, conditions))
    world = seen_by_u(naive, forms, f":rules ({' '.join(f'r-{at}' for at in range(QUESTIONS))})")
    world.step(1)
    for head, conditions in questions:
        true = {text(head, each) for each in naive.solutions(conditions, {})}
        sorts = [f"(is {name} {TYPES[name[1]]})" for name in head[1:]]
        found = world.query(f"(and {' '.join(sorts)} (believes u {text(head)}))")
        assert {text(head, each) for each in found} == true, text(tuple(conditions))


@pytest.mark.parametrize("seed", range(10))
def test_needs_open_when_trying_everything_finds_a_solution(seed):
    rng = random.Random(100 + seed)
    naive = open_world(rng)
    questions = {f"n-{at}": random_conditions(rng, naive) for at in range(QUESTIONS)}
    forms = [text(("need", n, ":if", tuple(c), ":goal", "(never)")) for n, c in questions.items()]
    world = seen_by_u(naive, ["(predicate never ())", *forms], f":needs ({' '.join(questions)})")
    world.step(1)
    for name, need in world.agents["u"].needs.items():
        holds = any(True for _ in naive.solutions(questions[name], {}))
        assert (need["state"] != "met") == holds, text(tuple(questions[name]))


@pytest.mark.parametrize("seed", range(10))
def test_a_formula_on_beliefs_gives_the_number_that_the_definition_does(seed):
    rng = random.Random(200 + seed)
    naive, forms = open_world(rng), ["(predicate never ())"]
    numbers = {f"n-{at}": Numbers(rng, naive).inexact([]) for at in range(QUESTIONS)}
    for name, number in numbers.items():
        forms.append(f"(need {name} :drive (/ (+ 500 {text(number)}) 1000) :wakes 0 :goal (never))")
    world = seen_by_u(naive, forms, f":needs ({' '.join(numbers)})")
    world.step(1)
    for name, need in world.agents["u"].needs.items():
        value = naive.value(numbers[name], {})
        expected = 0 if value is None else min(max((500 + float(value)) / 1000, 0), 1)
        assert need["drive"] == pytest.approx(expected, abs=1e-8), text(numbers[name])
