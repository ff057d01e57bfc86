"""Fused arithmetic gives NumPy's bits, across blocks whose rows do and do not lie side by side."""

import numpy as np
import pytest

import tickwork as tw
from tickwork.truth.query.fusion import BLOCK

WORLD = f"""(world w) (grid 5 1) (kind cell) (kind stone)
(agents {2 * BLOCK + 70} :kind cell :at random) (agents 3 :kind stone)
(agents {BLOCK + 9} :kind cell :at random)
(attribute mass (agent) :real true :start (uniform 1 2))
(attribute age (agent) :start (uniform 1 9)) (attribute heat (place) :real true :start (x ?place))
(law grow :if ((is ?a cell) (at ?a ?p)) :does ((set (mass ?a) $growth)))"""


def world_of(growth):
    return tw.loads(f"(param growth {growth}) {WORLD}")


@pytest.mark.parametrize(
    ("growth", "expected"),
    [
        ("(* (mass ?a) (mass ?a) (- 1 (mass ?a)))", lambda m, age, x: m * m * (1 - m)),
        ("(+ (heat ?p) (/ (age ?a) (mass ?a)) (heat ?p))", lambda m, age, x: x + age / m + x),
        ("(- (abs (- (x ?p) (mass ?a))) (sqrt (mass ?a)))", lambda m, _, x: abs(x - m) - m**0.5),
        ("(max (mass ?a) (* 2 (age ?a)))", lambda m, age, x: np.maximum(m, 2 * age)),
    ],
)
def test_a_law_gives_what_numpy_gives(growth, expected):
    world = world_of(growth)
    before = world.agents.table().to_pydict()
    mass, age, x = (np.array(before[name]) for name in ("mass", "age", "x"))
    wanted = np.where(np.array(before["kind"]) == "cell", expected(mass, age, x), mass)
    assert world.run(1).agents.table()["mass"].to_pylist() == wanted.tolist()


def test_one_row_without_a_value_stops_the_run():
    world = world_of("(/ (mass ?a) (+ (mass ?a) 7))")
    world.command(f"(set (mass #{BLOCK + 5}) -7)")
    with pytest.raises(tw.BadInput, match="'mass' would not be a finite number"):
        world.step()
