"""`=`, `near` and the sorts of variables, wherever a mind tests its beliefs."""

import pytest

from tests.minds.kit import believes, terms, trace, when, world

SOCIETY = """
(places a b c) (path a b) (path b c) (things coin)
(predicate happy (agent)) (predicate greeted (agent))
(sense eyes :of (at holds greeted) :agents true :range 2)
(need joy :goal (happy self) :start 1 :rises 0.25)
(action greet (?w - agent) :add ((greeted ?w)))
(kind other)
"""
GIVE = """(action give (?w - agent) :pre ((near self ?w 0)) :add ((happy self))
  :does ((take coin self) (put coin ?w)))"""
PLANNERS = pytest.mark.parametrize("bits", [64, 0])


@PLANNERS
@pytest.mark.parametrize("test", ["(not (= ?w self))", "(!= self ?w)"])
@pytest.mark.parametrize(("company", "hugs"), [("", set()), ("bo", {"(hug bo)"})])
def test_an_inequality_keeps_a_mind_from_taking_itself_for_another(bits, test, company, hugs):
    events = trace(
        f"""{SOCIETY} (action hug (?w - agent) :pre ({test}) :add ((happy self)))
        (kind k :needs (joy) :actions (hug) :frame-bits {bits}) (agent ada :kind k)
        {company and "(agent bo :kind other)"}""",
        9,
    )
    assert set(terms(events, "act")) == set(terms(events, "done")) == hugs


@PLANNERS
def test_a_mind_walks_to_whoever_an_action_must_be_near(bits):
    giver = world(
        f"""{SOCIETY} {GIVE} (agent ada :kind k :at a) (agent bo :kind other :at c)
        (kind k :needs (joy) :senses (eyes) :actions (go give) :holds (coin 2)
          :frame-bits {bits})"""
    )
    events = giver.step(4, events=True)
    assert "(give bo)" in str(giver.agents["ada"].why())
    events += giver.step(6, events=True)
    assert terms(events, "done") == ["(go b)", "(go c)", "(give bo)", "(give bo)"]
    assert not terms(events, "surprise")


def test_a_written_step_is_near_only_where_the_mind_stands():
    events = trace(
        f"""{SOCIETY} {GIVE} (agent ada :kind k :at b) (agent bo :kind other :at c)
        (kind k :senses (eyes) :holds (coin 1) :idle ((give self) (give bo)))
        (on-tick 3 (move bo b))""",
        6,
    )
    assert (when(events, "act"), terms(events, "done")) == ([3], ["(give bo)"])


@pytest.mark.parametrize(
    ("form", "option"),
    [
        ("(reaction r :on (at ?x a) :if ((!= ?x self)) :do ((greet ?x)))", ":reactions (r)"),
        ("(need n :if ((at self ?p) (at ?x ?p) (!= ?x self)) :goal (greeted ?x))", ":needs (n)"),
        ("(need n :if ((near self ?x 0)) :goal (greeted ?x))", ":needs (n)"),
        (
            """(rule r (happy self) :if ((near self ?x 0)))
            (need n :if ((happy self)) :goal (greeted bo))""",
            ":needs (n) :rules (r)",
        ),
    ],
)
def test_a_variable_is_an_agent_if_any_part_of_its_form_says_so(form, option):
    events = trace(
        f"""{SOCIETY} {form} (kind k :senses (eyes) :actions (greet) {option})
        (agent ada :kind k :at a) (agent bo :kind other :at b) (on-tick 3 (move bo a))""",
        8,
    )
    assert terms(events, "done") == ["(greet bo)"]
    assert when(events, "act")[0] >= 3


def test_a_filter_can_hide_an_agent():
    crowd = world(
        f"""{SOCIETY} (filter f :on (at ?x ?p) :if ((happy ?x)) :becomes ()) (fact (happy bo))
        (kind k :senses (eyes)) (agent ada :kind k :at a)
        (agent bo :kind other :at b) (agent cy :kind other :at b)"""
    )
    crowd.step(1)
    assert [believes(crowd, "ada", f"(at {name} b)") for name in ("bo", "cy")] == [False, True]


def test_an_action_that_adds_a_position_moves_the_agent():
    events = trace(
        """(places a b) (action jump (?p - place) :add ((at self ?p)))
        (need roam :goal (at self b) :start 1) (kind k :needs (roam) :actions (jump))
        (agent ada :kind k :at a)""",
        5,
    )
    assert terms(events, "done") == ["(jump b)"]
    assert "(at self b)" in terms(events, "percept")


def test_a_mind_recognises_itself_in_common_knowledge():
    firm = world(
        f"""{SOCIETY} (predicate boss (agent agent)) (fact (boss ada bo) :known true)
        (need n :if ((boss ?x self)) :goal (greeted ?x)) (kind k :needs (n) :actions (greet))
        (agent ada :kind k) (agent bo :kind k)"""
    )
    assert terms(firm.step(4, events=True), "done", "bo") == ["(greet ada)"]
    assert not [term for term in firm.agents["bo"].beliefs if " bo" in term]


def test_a_whole_kind_can_be_told_where_one_of_them_is():
    pair = world(
        """(places a b) (kind k :actions (go)) (belief (k) (at bo b))
        (agent ada :kind k :at a) (agent bo :kind k :at a)"""
    )
    pair.step(1)
    assert believes(pair, "ada", "(at bo b)")
    assert believes(pair, "bo", "(at bo a)")
