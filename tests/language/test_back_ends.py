"""Both back ends on truth, against an evaluator that tries everything."""

import collections
import itertools
import math
import random

import numpy as np
import pytest

import tickwork as tw
from tests.language.naive import ATTRIBUTES, HIGH, LOW, REAL, Numbers, NumericWorld, sorts_of
from tests.truth.naive import TYPES, bound_by, text
from tickwork.core.kernel import kernel
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.terms import NUMBER
from tickwork.language.scalars import as_real
from tickwork.truth.query.row_eval import evaluate, satisfies
from tickwork.truth.query.subqueries import Subquery
from tickwork.truth.substrate import TruthSubstrate


@kernel
def as_float(scratch, index, bindings):
    return as_real(evaluate(scratch, index, bindings))


class Trial:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.naive = NumericWorld(self.rng)
        self.make = Numbers(self.rng, self.naive)

    def load(self, *more):
        self.world = tw.loads("\n".join([*self.naive.forms, *more]), unattended=True)
        self.truth = self.world.stage.get(TruthSubstrate)
        self.scratch = self.truth.scratch()
        return self

    def bindings(self, values):
        find, bindings = self.world.stage.vocabulary.find, np.zeros(64, np.int32)
        bindings[: len(values)] = [find(value, TYPES[name[1]]) for name, value in values.items()]
        return bindings

    def everything(self, names):
        domains = itertools.product(*(self.naive.constants(name[1]) for name in names))
        return [dict(zip(names, values, strict=True)) for values in domains]

    def cells(self):
        found = {}
        for name, sorts in ATTRIBUTES.items():
            names = [f"?{sort}{at}" for at, sort in enumerate(sorts)]
            for row in self.world.query(f"(= ?n {text((name, *names))})"):
                found[(name, *map(row.get, names))] = row["?n"]
        return found


@pytest.mark.parametrize("seed", range(12))
def test_columns_and_rows_give_the_number_that_the_definition_does(seed, monkeypatch):
    monkeypatch.setattr(Subquery, "ROWS", 3 if seed % 2 else 4096)
    trial, names = Trial(seed).load(), ["?a1", "?p1"]
    for _ in range(20):
        number = trial.make.inexact(names)
        found = trial.world.query(f"((is ?a1 agent) (is ?p1 place) (= ?n {text(number)}))")
        columns = {(row["?a1"], row["?p1"]): row["?n"] for row in found}
        program = trial.truth.number(read_one(text(number)), sorts_of(number, names))
        for values in trial.rng.sample(trial.everything(names), 6):
            expected = trial.naive.value(number, values)
            expected = pytest.approx(math.nan if expected is None else float(expected), nan_ok=True)
            assert columns.get(tuple(values.values()), math.nan) == expected, text(number, values)
            row = as_float(trial.scratch, program.index, trial.bindings(values))
            assert row == expected, text(number, values)


@pytest.mark.parametrize("seed", range(12))
def test_columns_and_rows_find_the_solutions_that_trying_everything_does(seed):
    trial = Trial(seed).load()
    vocabulary = trial.world.stage.vocabulary
    for _ in range(15):
        conditions = trial.make.some()
        query, solutions = text(("and", *conditions)), list(trial.naive.solutions(conditions, {}))
        tally = [
            collections.Counter(frozenset(each.items()) for each in found)
            for found in (trial.world.query(query), solutions)
        ]
        assert tally[0] == tally[1], query
        given = [name for name in bound_by(conditions) if name[1] != "n"][: trial.rng.randrange(3)]
        program = trial.truth.condition([read_one(query)], sorts_of((), given))
        for values in trial.everything(given):
            own = [each for each in solutions if values.items() <= each.items()]
            bindings = trial.bindings(values)
            assert satisfies(trial.scratch, program.index, bindings) == bool(own), (query, values)
            first = {
                name: int(atom) - NUMBER if name[1] == "n" else vocabulary.name(int(atom))
                for name, atom in zip(program.variables, bindings, strict=False)
            }
            assert not own or first in own, (query, values)


@pytest.mark.parametrize("seed", range(12))
def test_a_pick_is_one_of_the_best_on_either_back_end(seed):
    trial = Trial(seed).load()
    for _ in range(10):
        name, conditions = trial.make.inner(["?a1"], 1)
        if trial.rng.random() < 0.5:
            name, conditions = "?a2", [("is", "?a2", "agent"), trial.make.test(["?a1", "?a2"])]
        conditions.append(("is", name, TYPES[name[1]]))
        score = trial.make.number(trial.rng.choice([[name], ["?a1", name]]), 1)
        pick = text(("pick", name, *conditions, ":least", score))
        picks = {row["?a1"]: row[name] for row in trial.world.query(f"((is ?a1 agent) {pick})")}
        program = trial.truth.condition([read_one(pick)], {"?a1": "agent"})
        for values in trial.everything(["?a1"]):
            found = trial.naive.solutions(conditions, values)
            scores = {each[name]: trial.naive.value(score, each) for each in found}
            least = min((each for each in scores.values() if each is not None), default=math.nan)
            best = {value for value, each in scores.items() if each == least} or {None}
            assert picks.get(values["?a1"]) in best, (pick, values)
            bindings = trial.bindings(values)
            holds = satisfies(trial.scratch, program.index, bindings)
            assert (trial.world.stage.vocabulary.name(int(bindings[1])) if holds else None) in best


@pytest.mark.parametrize("seed", range(20))
def test_a_round_sets_then_adds_then_clamps(seed):
    trial, laws = Trial(seed), []
    naive, make = trial.naive, trial.make
    set_by, added = collections.defaultdict(list), collections.Counter()
    while len(laws) < 6:
        conditions = make.some()
        names, verb = bound_by(conditions), trial.rng.choice(["set", "add", "add"])
        cell, number = make.cell(names), make.number(names, 1)
        solutions = list(naive.solutions(conditions, {}))
        numbers = [naive.value(number, each) for each in solutions]
        if None in numbers or number in ("0.5", "1.5"):
            continue
        laws.append(
            text(
                ("law", f"l{len(laws)}", ":if", ("and", *conditions), ":does", (verb, cell, number))
            )
        )
        for values, each in zip(solutions, numbers, strict=True):
            own, each = tuple(map(values.get, cell, cell)), each if cell[0] in REAL else each // 1
            if verb == "set":
                set_by[own].append(each)
            else:
                added[own] += each
    trial.load(*laws).world.step(1)
    for cell, value in trial.cells().items():
        starts = set_by.get(cell) or [naive.read(cell)]
        assert value in [min(max(start + added[cell], LOW), HIGH) for start in starts], (cell, laws)
