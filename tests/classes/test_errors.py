"""A mistake gets two lines: the user's file, line and reason, and then the line itself."""

import os
import signal
import textwrap
import threading

import pytest

import tickwork as tw
from tickwork.core.kernel import COMPILED

pytestmark = pytest.mark.skipif(not COMPILED, reason="plain Python finds these only as it runs")

TEMPLATE = """
import math, random
import numpy as np
import tickwork as tw
SEEN = [1, 2]

class Wolf(tw.Agent):
    pack: int = 0

class Stray(tw.Agent):
    pass

class Sheep(tw.Agent):
    energy: float = 1.0
    age: int = 1
    genes: list[int] = (0, 0)

    def step(self):
{body}

class Farm(tw.Model):
    kinds = (Sheep, Wolf)

    def space(self):
        return tw.Grid(2, 1, capacity=1)

    def setup(self):
        self.create(Sheep)
        self.create(Wolf)

    def step(self):
        self.activate(Sheep)
"""

REFUSED = {
    "self.energy = random.random()": "random.random is not seeded by the world",
    "self.energy = np.random.rand()": "is not seeded by the world",
    "self.energy = enrgy": "enrgy is not defined",
    "self.energy = math.gamma(2.0)": "math.gamma is not among the functions",
    "global SEEN; SEEN = 1": "would keep state outside the world",
    "self.energy = self.enrgy": "Sheep has no 'enrgy'; did you mean 'energy'?",
    "self.wool = 3": "Sheep has no field 'wool'; declare it",
    "self.age = self.energy": "'age' is an int, and cannot be float",
    "self.genes = [1, 2]": "'genes' is a list, so set its items",
    "self.energy = self.place + 1": "`+` does not work on Place and int",
    "self.move_to(self)": "expected a place, not Sheep",
    "self.neighbours(1.5)": "expected an int, not float",
    "self.model.create(Stray)": "Stray is not among the model's `kinds`",
    "self.wander(3)": "wander(): too many positional arguments",
    "self.step()": "step() calls itself",
    "x = np.zeros(3); x[np.array([7])] = 1.0": "indexed only by ints and slices",
    "print(f'{self.energy}')": "give print the float itself",
    "SEEN[0] = 3": "cannot be changed",
    "x = [0]; x[0] = 0.5": "this list of int cannot hold float",
    "x = 1 if self.age else 'one'": "values of different types",
    "others = (a for a in self.neighbours())": "put it in [ ] to make a list",
}

FAILING = {
    "self.age = 2**62 * (self.age + 1)": "OverflowError",
    "self.age = int(self.energy * 1e30)": "OverflowError",
    "self.energy = 1 / (self.age - 1)": "ZeroDivisionError",
    "self.energy = math.sqrt(-self.energy)": "math domain error",
    "self.energy = 1e308 * (self.energy + 9)": "'energy' must stay finite",
    "self.genes[self.age + 1] = 0": "IndexError",
    "self.energy = np.zeros(2)[self.age + 1]": "IndexError",
    "self.age = self.random_neighbour(0, Wolf).pack": "a value here is None",
    "self.energy = self.neighbours()[0].energy": "Wolf has no 'energy'",
    "if self.age > 5: x = 1\nself.age = x": "'x' is read before it is set",
    "self.move_to(self.place.neighbours()[0])": "that place has no room",
    "self.spawn()": "there is no room",
    "self.remove(); self.move_to(self.place)": "has been removed",
    "raise ValueError('too old')": "ValueError: too old",
}


def farm(tmp_path, body):
    path = tmp_path / "farm.py"
    path.write_text(TEMPLATE.format(body=textwrap.indent(body, " " * 8)))
    return str(path)


def check(error, body, reason):
    where, line = str(error.value).split("\n")
    assert f"farm.py:{19 + body.count(chr(10))}: " in where
    assert reason in where
    assert line.strip() == body.splitlines()[-1]


@pytest.mark.parametrize(("body", "reason"), REFUSED.items())
def test_code_that_cannot_be_compiled(tmp_path, body, reason):
    with pytest.raises(tw.BadInput) as error:
        tw.load(farm(tmp_path, body))
    check(error, body, reason)


def test_code_that_fails_as_it_runs(tmp_path):
    """One model holds every failure, each on a tick of its own, so that it is compiled once."""
    cases = [
        f"if self.model.case == {number}:\n{textwrap.indent(body, '    ')}"
        for number, body in enumerate(FAILING)
    ]
    path = farm(tmp_path, "\n".join(["if self.model.tick < 3: return", *cases]))
    with open(path, "a") as file:
        file.write("\n    case: int = 0\n")
    for number, (body, reason) in enumerate(FAILING.items()):
        world = tw.load(path, case=number)
        sound = world.fork().run(2).digest()
        with pytest.raises(tw.BadInput) as error:
            world.run(10)
        where, line = str(error.value).split("\n")
        assert ": at tick 3, " in where and reason in where
        assert line.strip() == body.splitlines()[-1]
        world.rewind(2)
        assert world.digest() == sound


class Meddler(tw.Model):
    total: int = 0

    @tw.metric
    def counted(self):
        self.total += 1
        return self.total


def test_a_metric_cannot_change_the_world():
    world = tw.load(Meddler)
    before = world.digest()
    with pytest.raises(tw.BadInput, match=r"cannot change the world\n  self.total \+= 1"):
        world.metrics()
    assert world.digest() == before


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"__annotations__": {"title": str}}, "'title' has a type that cannot be stored"),
        ({"__annotations__": {"age": int}, "age": 1.5}, "'age' is an int, and cannot be 1.5"),
        ({"__annotations__": {"x": float}}, "'x' is a name that every agent has already"),
        ({"__init__": lambda self: None}, "__init__ is never called"),
    ],
)
def test_a_class_that_cannot_be_laid_out(members, reason):
    model = type("Farm", (tw.Model,), {"kinds": (type("Goat", (tw.Agent,), members),)})
    with pytest.raises(tw.BadInput, match=f"in Goat, {reason}"):
        tw.load(model)


class Endless(tw.Model):
    n: int = 1

    def setup(self):
        while self.n > 0:
            self.n = self.n % 7 + 1


@pytest.mark.skipif(os.name == "nt", reason="a process cannot send itself Ctrl-C")
def test_ctrl_c_stops_an_endless_loop():
    tw.load(Endless, n=0)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        tw.load(Endless)


def test_setting_a_name_that_has_no_type_says_how_to_make_it_a_field():
    class Miser(tw.Agent):
        wealth = 1

        def step(self):
            self.wealth += 1

    class Town(tw.Model):
        kinds = (Miser,)

    with pytest.raises(tw.BadInput, match="give it a type, as `wealth: int = 1`"):
        tw.load(Town)
