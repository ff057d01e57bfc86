"""A firing that makes its own condition false claims that condition."""

import pytest

import tickwork as tw


def after_a_tick(law, agents=2, seed=1, facts=""):
    return tw.loads(
        f"(world w :seed {seed}) (things stub) (predicate link (agent agent)) (predicate lit ())"
        f"(kind k :holds (stub 1)) (agents {agents} :kind k) {facts} (law l {law})"
        "(metric firings (count-firings l))"
    ).run(1)


@pytest.mark.parametrize("seed", range(4))
def test_each_firing_that_spends_a_stub_makes_a_new_link(seed):
    world = after_a_tick(
        ":if ((holds ?a stub) (is ?b k) (!= ?a ?b) (not (link ?a ?b)))"
        ":does ((take stub ?a) (assert (link ?a ?b)) (assert (link ?b ?a)))",
        agents=4,
        seed=seed,
    )
    assert len(world.query("(link ?a ?b)")) == 2 * world.metrics()["firings"] >= 6


def test_a_link_in_both_directions_is_cut_once():
    world = after_a_tick(
        ":if ((link ?a ?b)) :does ((retract (link ?b ?a)) (retract (link ?a ?b)) (put stub ?a))",
        facts="(fact (link #0 #1)) (fact (link #1 #0))",
    )
    assert world.metrics()["firings"] == 1


@pytest.mark.parametrize("seed", range(4))
def test_whoever_must_have_no_partner_gets_one(seed):
    world = after_a_tick(
        ":if ((is ?a k) (is ?b k) (!= ?a ?b) (not (link ?a ?x)) (not (link ?b ?y)))"
        ":does ((assert (link ?a ?b)) (assert (link ?b ?a)))",
        agents=8,
        seed=seed,
    )
    assert sorted(each["?a"] for each in world.query("(link ?a ?b)")) == [f"#{n}" for n in range(8)]


def test_one_of_many_lights_the_lamp():
    assert after_a_tick(":if ((is ?a k) (not (lit))) :does ((assert (lit)))", 5).metrics() == {
        "firings": 1
    }


def test_an_assertion_that_no_condition_denies_is_no_claim():
    assert after_a_tick(":if ((is ?a k)) :does ((assert (lit)))", 5).metrics() == {"firings": 5}
