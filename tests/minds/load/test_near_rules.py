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


def walled(seed, text):
    """Nine agents among walls and windows, all of which everybody knows."""
    draw = random.Random(seed)
    rows = " ".join(f'"{"".join(draw.choices("..##=", [3, 3, 1, 1, 1], k=7))}"' for _ in range(6))
    return kit.world(f"""(predicate wall (place)) (predicate pane (place))
        (grid 7 6 :neighbours {4 + 4 * (seed % 2)} :wrap {str(seed % 3 == 0).lower()}
          :blocked (or (wall ?p) (pane ?p)) :opaque (wall ?p))
        (tiles :rows ({rows}) :legend ("#" (wall ?p) "=" (pane ?p)) :known true)
        (predicate close (agent place)) (kind k :actions (go) :rules (r))
        (agents 9 :kind k :at random) {text}""")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("head", ["near", "visible"])
@pytest.mark.parametrize("form", ["{}", "(= (count ?q (= ?q ?p) {}) 1)"])
def test_among_walls_a_mind_judges_as_truth_does(seed, head, form):
    tested = form.format(f"({head} self ?p 3)")
    world = walled(seed, f"(rule r (close self ?p) :if ((is ?p place) {tested}))").run(1)
    believed = world.query("(is ?a k) (is ?p place) (believes ?a (close self ?p))")
    really = world.query(f"(is ?a k) (is ?p place) ({head} ?a ?p 3)")
    assert believed == really and 9 < len(really) < 9 * 42


YARD = """(predicate wall (place)) (predicate barred (agent))
(grid 3 4 :blocked (wall ?p) :opaque (wall ?p))
(tiles :rows (".#." ".#." ".#." "...") :legend ("#" (wall ?p)) :known true)
(need order :if ((is ?x visitor)) :goal (barred ?x))
(kind visitor) (kind porter :needs (order) :actions (go bar))
(agent vic :kind visitor :at p-2-0) (agent otto :kind porter :at p-0-0)
(belief (otto) (at vic p-2-0))"""


@pytest.mark.parametrize(
    ("test", "place"), [("near self ?x 2", "2-2"), ("visible self ?x 5", "2-3")]
)
def test_a_mind_goes_round_a_wall_to_come_near_or_into_sight(test, place):
    world = kit.world(f"{YARD} (action bar (?x - visitor) :pre (({test})) :add ((barred ?x)))")
    events = world.step(12, events=True)
    assert world.query("(barred vic)") and not kit.of(events, "failed")
    assert world.agents["otto"].place == f"p-{place}"
    assert "believes" in world.agents["otto"].why("(barred vic)")


def test_a_wide_radius_on_a_large_map_costs_nothing_in_advance():
    world = kit.world(
        """(grid 400 400) (predicate glad (agent)) (need joy :goal (glad self) :start 1)
        (action wave () :pre ((near self p-40-0 30)) :add ((glad self)))
        (kind k :needs (joy) :actions (go wave)) (agent ann :kind k :at p-0-0)"""
    )
    assert world.run(14).query("(glad ann)") and world.agents["ann"].place == "p-10-0"


def test_what_is_blocked_cannot_depend_on_going_round_what_is():
    with pytest.raises(tw.BadInput, match="goes round blocked cells"):
        kit.world("(grid 5 5 :blocked (near ?p p-0-0 2))")
