"""Minds judge `near` from the map and their beliefs."""

import random

import pytest

import tickwork as tw
from tests.minds import kit

ROAD = """(grid 7 1) (predicate glad (agent)) (kind mark)
(sense sight :of (at) :range 6 :agents true)
(agent bo :kind mark :at p-5-0) (agent ann :kind walker :at p-0-0)"""


def walk(text, traits, ticks):
    world = kit.world(f"{ROAD} {text} (kind walker :senses (sight) {traits})")
    return world, world.step(ticks, events=True)


@pytest.mark.parametrize("pair", ["self ?m", "?m self", "p-5-0 self"])
def test_a_mind_walks_just_into_range(pair):
    text = f"""(need joy :goal (glad self) :start 1)
    (action wave (?m - mark) :pre ((near {pair} 2)) :add ((glad self)))"""
    world, events = walk(text, ":needs (joy) :actions (go wave)", 8)
    assert kit.terms(events, "done")[-1] == "(wave bo)" and world.agents["ann"].place == "p-3-0"
    assert not kit.of(events, "surprise") and not world.stage.mistakes.warnings


@pytest.mark.parametrize(
    ("goal", "place"), [("(near self ?m 0)", "p-5-0"), ("(near self ?m 1)", "p-4-0")]
)
def test_a_goal_may_be_to_be_near(goal, place):
    text = f"(need follow :if ((is ?m mark)) :goal {goal})"
    assert walk(text, ":needs (follow) :actions (go)", 9)[0].agents["ann"].place == place


def test_a_goal_may_be_to_keep_away():
    text = "(need shun :if ((is ?m mark)) :goal (not (near self ?m 2))) (on-tick 2 (move bo p-0-0))"
    assert walk(text, ":needs (shun) :actions (go)", 9)[0].agents["ann"].place == "p-3-0"


def test_a_reaction_waits_until_another_is_near():
    text = """(action cry ()) (reaction alarm :on (at ?m ?p) :if ((near self ?m 2)) :do ((cry)))
    (on-tick 3 (move bo p-3-0)) (on-tick 5 (move bo p-2-0))"""
    assert kit.when(walk(text, ":reactions (alarm)", 8)[1], "react") == [5]


@pytest.mark.parametrize("seed", range(4))
def test_a_mind_that_sees_everybody_judges_as_truth_does(seed):
    draw, hops = random.Random(seed), seed
    paths = " ".join(
        f"(path place-{at} place-{draw.randrange(at)} :one-way {str(at % 3 == 0).lower()})"
        for at in range(1, 12)
    )
    world = kit.world(f"""(places 12) {paths} (predicate close (agent agent))
        (sense sight :of (at) :range 12 :agents true) (kind k :senses (sight) :rules (r))
        (rule r (close ?a ?b) :if ((near ?a ?b {hops}))) (agents 9 :kind k)""")
    world.step()
    seen = "(at ?b ?p) (believes ?a (at ?b ?p))"
    believed = world.query(f"(is ?a k) (is ?b k) {seen} (believes ?a (close self ?b))")
    assert believed and believed == world.query(f"(is ?a k) (is ?b k) {seen} (near ?a ?b {hops})")


def test_a_map_too_large_to_know_is_refused(monkeypatch):
    monkeypatch.setattr("tickwork.core.limits.PLACES", 20)
    with pytest.raises(tw.BadInput, match="over 20 pairs"):
        walk("(need follow :if ((is ?m mark)) :goal (near self ?m 5))", ":needs (follow)", 0)


@pytest.mark.parametrize(("neighbours", "hops"), [(4, 1), (4, 3), (8, 2), (8, 9)])
def test_on_a_plain_grid_minds_know_the_same_pairs_as_truth(neighbours, hops):
    world = tw.loads(
        f"""(world w) (grid 5 3 :neighbours {neighbours}) (kind k :actions (wave))
        (action wave (?p - place) :pre ((near self ?p {hops})))"""
    )
    known = map(
        world.stage.vocabulary.show, world.stage.substrates["minds"].assembly.common["literal"]
    )
    pairs = world.query(f"((is ?p place) (is ?q place) (near ?p ?q {hops}))")
    assert set(known) == {f"(within-{hops} {pair['?p']} {pair['?q']})" for pair in pairs}
