"""What a form leaves unsaid is taken as its author would have meant it."""

import pytest

from tests.minds import kit

ROOMS = "(places hall den loft) (path hall den) (path den loft)"


def test_a_sense_of_a_fact_about_agents_sees_agents():
    world = kit.world("""(predicate sick (agent)) (attribute hp (agent))
        (sense eyes :of (sick)) (sense touch :of (hp)) (kind k)
        (agent ada :kind k :senses (eyes)) (agent bo :kind k :senses (touch))
        (agent cy :kind k :facts ((sick self)) :values (hp 7))""").run(1)
    assert world.agents["ada"].believes("(sick cy)")
    assert "(= (hp cy) 7)" in world.agents["bo"].beliefs


def test_in_a_world_with_no_things_whatever_is_at_a_place_is_an_agent():
    world = kit.world(f"""{ROOMS} (sense eyes :of (at) :agents true) (action wave ())
        (reaction greet :on (at ?who hall) :do ((wave))) (kind k :actions (go))
        (agent ada :kind k :at hall :senses (eyes) :reactions (greet)) (agent bo :kind k :at den)
        (on-tick 4 (do bo (go hall)))""")
    reactions = kit.of(world.step(8, events=True), "react")
    assert "(at bo hall)" in [each["trigger"] for each in reactions]


@pytest.mark.parametrize("body", ["(not (wet ?p))", "(is ?p place) (not (wet ?p))"])
@pytest.mark.parametrize("asked", ["(safe ?p)", "(is ?p place) (safe ?p)", "(cosy ?p)"])
def test_a_job_finds_what_a_rule_concludes_from_a_denial_alone(body, asked):
    world = kit.world(f"""{ROOMS} (predicate wet (place)) (predicate safe (place))
        (predicate cosy (place)) (fact (wet hall) :known true) (fact (wet den) :known true)
        (rule dry (safe ?p) :if ({body})) (rule snug (cosy ?p) :if ((safe ?p)))
        (need shelter :if ({asked}) :goal (at self ?p))
        (kind k :needs (shelter) :rules (dry snug) :actions (go)) (agent ada :kind k :at hall)""")
    assert world.run(6).agents["ada"].place == "loft"


@pytest.mark.parametrize(
    ("gate", "place"),
    [
        ("(invited ada)", "den"),
        ("(not (invited ada))", "hall"),
        ("(holds ada key)", "den"),
        ("(or (invited ada) (holds self key 2))", "den"),
        ("(= self ada)", "den"),
        ("(invited ada) (holds ada key 2)", "den"),
        ("(holds ada key ?n) (> ?n 1)", "den"),
    ],
)
def test_a_mind_knows_its_own_name_in_a_gate(gate, place):
    world = kit.world(f"""(places hall den) (path hall den :if ({gate})) (things key)
        (predicate invited (agent)) (action cut-a-key () :does ((put key self 1)))
        (need visit :goal (at self den) :start 1) (kind k :needs (visit) :actions (go cut-a-key))
        (agent ada :kind k :at hall :facts ((invited self)))""")
    assert not kit.of(world.step(6, events=True), "failed")
    assert "visit" in str(world.why("ada"))
    assert (world.agents["ada"].place, world.stage.mistakes.warnings) == (place, [])


@pytest.mark.parametrize(
    "order",
    [
        "(on-tick 1 (do ada (cheer ada)))",
        "(law l :every 99 :from 1 :if ((is ?a k)) :does ((do ?a (cheer ?a))))",
    ],
)
def test_a_mind_knows_its_own_name_in_an_order(order):
    world = kit.world(f"""(predicate happy (agent)) (action cheer (?a - agent) :add ((happy ?a)))
        (kind k :actions (cheer)) (agent ada :kind k) {order}""")
    assert [each["term"] for each in kit.of(world.step(4, events=True), "done")] == ["(cheer self)"]
    assert world.query("(happy ada)")


@pytest.mark.parametrize(("goal", "place"), [("den", "den"), ("loft", "hall")])
def test_gates_with_variables_that_begin_alike_are_told_apart(goal, place):
    world = kit.world(f"""(places hall den loft) (things key)
        (path hall den :if ((holds self key ?n) (> ?n 1)))
        (path hall loft :if ((holds self key ?n) (> ?n 5)))
        (need visit :goal (at self {goal}) :start 1) (kind k :needs (visit) :actions (go))
        (agent ada :kind k :at hall :holds (key 3))""")
    assert not kit.of(world.step(4, events=True), "failed")
    assert world.agents["ada"].place == place
    needs = "it needs (and (holds self key ?n) (> ?n 5))"
    assert (needs in str(world.why("ada"))) == (goal == "loft")
