"""Forms that call an agent by its name, in the minds of others and in its own."""

import pytest

from tests.minds import kit

OFFICE = """(places hall office) (path hall office)
(predicate paid (agent)) (predicate glad (agent)) (predicate met (agent agent))
(sense sight :of (at paid) :range 1 :agents true)
(agent boss :kind clerk :at office) (agent ann :kind clerk :at hall)"""


def run(text, traits, ticks=10):
    world = kit.world(f"{OFFICE} {text} (kind clerk :senses (sight) {traits})")
    return world, world.step(ticks, events=True)


def glad(world):
    return {row["?a"] for row in world.query("(glad ?a)")}


def test_a_goal_may_name_the_mind_that_has_it():
    text = "(need duty :goal (at ann office) :start 1)"
    world, _ = run(text, ":needs (duty) :actions (go)")
    assert world.agents["ann"].place == "office"
    assert world.agents["ann"].needs["duty"]["state"] == "met"
    assert "(at self office)" in str(world.why("ann", "duty"))


@pytest.mark.parametrize("planner", ["goap-plan", "fol-plan"])
def test_an_action_that_names_an_agent_serves_it_and_the_others(planner):
    text = """(need joy :goal (glad self) :start 1 :rises 0) (metric parties (count-acts party))
    (action pay () :pre ((at self office)) :add ((paid boss)))
    (action party () :pre ((paid boss) (at boss office)) :add ((glad self)))"""
    world, events = run(text, f":needs (joy) :actions (go pay party) :deliberate ({planner} goal)")
    assert glad(world) == {"boss", "ann"} and world.metrics() == {"parties": 2}
    assert not kit.of(events, "surprise")


def test_a_rule_and_a_reaction_may_name_the_mind_that_holds_them():
    text = """(on-tick 2 (assert (paid boss)))
    (rule relief (met self self) :if ((paid boss)))
    (action cheer () :pre ((paid boss)) :add ((glad self)))
    (reaction payday :on (paid boss) :do ((cheer)))"""
    world, _ = run(text, ":rules (relief) :reactions (payday)")
    assert glad(world) == {"boss", "ann"}
    assert kit.believes(world, "boss", "(met boss boss)")
    assert "relief" in str(world.why("boss", "(met self self)"))


def test_an_idle_step_may_name_the_mind_that_takes_it():
    text = "(action greet (?a - agent) :pre ((at ?a office)) :add ((glad self)))"
    world, _ = run(text, ":idle ((greet boss))")
    assert glad(world) == {"boss", "ann"}


def test_a_mind_walks_up_to_a_named_agent_who_is_never_near_itself():
    text = """(need joy :goal (glad self) :start 1 :rises 0)
    (action report () :pre ((near self boss 0)) :add ((glad self)))"""
    world, events = run(text, ":needs (joy) :actions (go report)")
    assert glad(world) == {"ann"} and not kit.of(events, "failed")


def test_a_drive_sleeps_at_first_though_the_body_does_not_report_its_goal():
    text = "(need company :goal (met boss self) :rises 0.1) (action call () :add ((met boss self)))"
    _, events = run(text, ":needs (company) :actions (call)")
    assert kit.when(events, "goal", agent="ann") == [5]
