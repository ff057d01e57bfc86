"""Laws over pairs with a small chance, which never list all the pairs."""

import numpy as np
import pytest

import tickwork as tw
from tickwork.core import limits

SHAPES = {
    "(is ?a k) (is ?b k) (!= ?a ?b)": 400 * 399,
    "(is ?a k) (near ?a ?b 0)": 300 * 299 + 100 * 99,
    "(is ?a k) (near ?a ?b 1)": 400 * 399,
    "(marked ?a) (marked ?b)": 100 * 100,
}


def pairs(conditions, more="", ticks=1):
    world = tw.loads(f"""(world w) (places p q) (path p q) (kind k) (predicate marked (agent))
        (agents 300 :kind k :at p) (agents 100 :kind k :at q :facts ((marked self))) {more}
        (predicate met (agent agent))
        (law meet :from {ticks} :chance 0.01 :if ({conditions}) :does ((assert (met ?a ?b))))""")
    found = world.run(ticks).query("(met ?a ?b)")
    return {(int(row["?a"][1:]), int(row["?b"][1:])) for row in found}


@pytest.mark.parametrize(("conditions", "count"), SHAPES.items())
def test_each_pair_has_the_chance_and_they_are_never_all_listed(conditions, count, monkeypatch):
    monkeypatch.setattr(limits, "BINDINGS", 5000)
    found = pairs(conditions)
    assert abs(len(found) - count / 100) < 4 * (count / 100) ** 0.5


def test_no_agent_is_favoured_as_either_of_a_pair():
    for ids in np.array([*pairs("(is ?a k) (is ?b k)")]).T:
        counts = np.bincount(ids, minlength=400)
        assert counts.var() / counts.mean() == pytest.approx(1, abs=0.25)
        assert ids.mean() == pytest.approx(199.5, abs=12)


@pytest.mark.parametrize("conditions", ["(is ?a k) (is ?b k)", "(is ?a k) (near ?a ?b 0)"])
def test_births_and_deaths_shift_no_other_pair(conditions):
    turnover = "(on-tick 1 (remove #5) (remove #130)) (on-tick 2 (spawn k p) (spawn k q))"
    changed = {5, 130, 400, 401}
    before, after = (pairs(conditions, more, ticks=2) for more in ("", turnover))
    assert {pair for pair in before ^ after if changed.isdisjoint(pair)} == set()
