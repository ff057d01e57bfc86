"""Worlds that are easy to write, and that must not go wrong in silence."""

import pytest

import tickwork as tw
from tests.minds import kit
from tickwork.explain.story.narrator import Narrator

POND = "(places home pond) (stock fish :at pond) (agent ann :kind fisher :at home)"
KNOWN = f"{POND} (belief (ann) (at fish pond))"


@pytest.mark.parametrize(
    ("gate", "tries"), [("(is self fisher)", 1), ("(not (is self fisher))", 0)]
)
def test_a_mind_knows_whether_a_gate_admits_its_kind(gate, tries):
    events = kit.fishing(f"{KNOWN} (path home pond :if ({gate}))").step(9, events=True)
    assert len(kit.when(events, "act", "(go pond)")) == tries


def test_deliberate_may_be_a_function_of_the_goal():
    world = kit.fishing(f"{KNOWN} (path home pond)", ":deliberate (lambda (g) (fol-plan g))")
    assert [event["by"] for event in kit.of(world.step(2, events=True), "plan")] == ["fol"]


def test_a_fact_with_a_count_holds_whatever_else_sets_the_count():
    world = kit.world("""(places a b) (things coin) (kind k :holds (coin 3))
        (agent x :kind k) (agent y :kind k) (stock coin :at (a b) :amount 4)
        (fact (holds x coin 9)) (fact (holds y coin)) (fact (at coin a 6)) (fact (at coin b))""")
    assert [row["?n"] for row in world.query("(holds ?a coin ?n)")] == [9, 3]
    assert [row["?n"] for row in world.query("(at coin ?p ?n)")] == [6, 4]


def test_metrics_and_queries_see_a_betrayal():
    text = """(places home pond) (path home pond) (kind idler) (agent bo :kind idler)
    (agent ann :kind fisher :at home) (belief (ann) (at fish pond) :from bo)
    (metric let-down (share (betrayed bo self)))"""
    world = kit.fishing(text, ":blame paranoid")
    assert world.metrics() == {"let-down": 0}
    world.step(4)
    assert world.query("(betrayed ?a ?b)") == [{"?a": "bo", "?b": "ann"}]
    assert world.metrics() == {"let-down": 0.5}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("(action a () :pre ((fed bo))) (agent bo :kind fisher :actions (a eat))", None),
        ("(kind idler) (agent bo :kind idler) (belief (bo) (at fish pond))", "has no mind"),
        ("(sense envy :of (fed) :agents false)", "only with :agents true"),
        ("(sense envy :of (fed))", None),
    ],
)
def test_what_can_have_no_effect_is_warned_of(text, warning):
    found = kit.fishing(f"{POND} {text}").stage.mistakes.warnings
    found = [str(each) for each in found if "none of its actions" not in str(each)]
    assert len(found) == bool(warning) and all(warning in each for each in found)


@pytest.mark.parametrize("form", ["(action a () :add ({}))", "(rule r {} :if ((fed self)))"])
def test_a_comparison_where_only_facts_may_stand_is_called_that(form):
    with pytest.raises(tw.BadInput, match="only a fact"):
        kit.fishing(f"{POND} {form.format('(< 1 2)')}")


def test_why_names_the_seller_who_has_nothing_left():
    world = kit.world("""(places shop) (things bread) (kind baker) (agent bea :kind baker)
        (sense sight :of (at holds) :agents true) (need hunger :goal (holds self bread) :start 1)
        (action buy (?s - baker ?p - place) :pre ((at self ?p) (at ?s ?p) (holds ?s bread))
          :does ((take bread ?s 1) (put bread self 1)))
        (kind buyer :needs (hunger) :senses (sight) :actions (buy)) (agent al :kind buyer)""")
    world.step(2)
    assert "lacks (holds bea bread)" in str(world.why("al"))
    assert "believes no (at ?x shop) [really none]" in str(world.why("al", "(at ?x shop)"))


def test_the_story_credits_a_deed_with_what_it_changed():
    world = kit.world("""(predicate drunk (agent)) (predicate rested (agent))
        (action nap () :add ((rested self)) :takes 2)
        (law tire :every 4 :if ((rested ?a)) :does ((retract (rested ?a))))
        (kind k :idle (nap) :facts ((drunk self))) (agent ann :kind k)""")
    narrator = Narrator(world.stage.vocabulary)
    lines = [line for _ in range(5) for line in narrator.lines(world.step(1, events=True))]
    naps = [line.sentence for line in lines if "naps" in line.sentence]
    assert naps == ["Ann naps, and so is rested."] * 2


def test_each_wrong_option_of_a_kind_is_reported():
    with pytest.raises(tw.BadInput) as raised:
        kit.fishing(POND, ":pace fast :reach far :blame humbel :commitment blnd")
    assert str(raised.value).count("<text>:") == 4


@pytest.mark.parametrize("apart", ["(at self ?p) (at ?x ?p) (!= ?x self)", "(near self ?x 0)"])
def test_a_plan_may_rest_on_a_rule_that_tells_two_agents_apart(apart):
    world = kit.world(f"""(grid 3 1) (predicate beside (agent)) (predicate glad (agent))
        (sense sight :of (at) :range 2 :agents true) (rule company (beside ?x) :if ({apart}))
        (action greet (?x - agent) :pre ((beside ?x)) :really ((near self ?x 0)) :add ((glad self)))
        (need joy :goal (glad self) :start 1) (kind host) (on-tick 3 (spawn host p-2-0))
        (kind guest :needs (joy) :senses (sight) :rules (company) :actions (go greet))
        (agent ann :kind guest :at p-0-0)""")
    done = kit.terms(world.step(8, events=True), "done")
    assert done == ["(go p-1-0)", "(go p-2-0)", "(greet #1)"]


def test_sight_overrules_a_rule_about_where_another_is():
    world = kit.world("""(places den wood) (predicate tracks (place)) (fact (tracks den))
        (sense sight :of (at tracks) :agents true) (rule spoor (at fox ?p) :if ((tracks ?p)))
        (action wait ()) (kind hunter :senses (sight) :rules (spoor) :idle (wait)) (kind beast)
        (agent ann :kind hunter :at den) (agent fox :kind beast :at wood)
        (on-tick 6 (move fox den))""")
    assert kit.when(world.step(5, events=True), "percept", "(not (at fox den))") == [1]
    assert not kit.believes(world, "ann", "(at fox den)")
    assert kit.believes(world.run(1), "ann", "(at fox den)")
