import pytest

import tickwork as tw
from tests.minds.kit import of, terms, when, world
from tickwork.explain.story.sentences import tell

THEFT = """
(places shop street) (path shop street) (things gem) (stock gem :at shop :amount 9)
(event stole (agent thing place))
(action steal (?p - place) :pre ((at self ?p))
  :does ((take gem ?p 1) (put gem self 1) (emit (stole self gem ?p))))
(sense eyes :of (at stole) :agents true)
(kind folk :senses (eyes) :actions (go))
(kind thief :actions (steal) :conceals ((stole self ?t ?p)))
(agent tom :kind thief :at shop) (agent ada :kind folk :at shop)
(agent late :kind folk :at street) (on-tick 1 (do tom (steal shop))) (on-tick 4 (move late shop))
"""
STOLE = "(stole tom gem shop)"


def seen(tick, source="eyes", term=STOLE):
    return {"term": term, "tick": tick, "source": source, "witnessed": source in ("eyes", "body")}


def test_witnesses_and_the_doer_remember_an_event_and_latecomers_know_nothing():
    tom, ada, late = world(THEFT).run(20).agents
    assert ada.memories() == [seen(2)]
    assert tom.memories() == [seen(2, "body", "(stole self gem shop)")]
    assert ada.believes(STOLE)
    assert not late.believes(STOLE)


def test_each_occurrence_is_remembered_until_memory_ends():
    town = world(
        f"{THEFT} (agent bo :kind folk :at shop :memory 10) (on-tick 6 (do tom (steal shop)))"
    )
    bo = town.run(10).agents["bo"]
    assert bo.memories("(stole ?who gem ?where)") == [seen(2), seen(7)]
    assert bo.memories("(stole ada ?t ?p)") == []
    assert town.run(5) and bo.memories() == [seen(7)]
    assert town.run(5) and not bo.believes(STOLE)


def test_the_trace_marks_the_percept_of_an_event():
    marked = [e for e in world(THEFT).step(3, events=True) if e.get("happened")]
    assert [(e["agent"], e["source"]) for e in marked] == [("tom", "body"), ("ada", "eyes")]


def test_the_story_tells_events_in_the_past_tense_and_open_questions_in_words():
    town = world(f"{THEFT} (on-tick 6 (do late (ask ada (stole ?who gem ?p))))")
    story = [tell(event, town.stage.vocabulary).sentence for event in town.step(9, events=True)]
    assert "Ada notices, by eyes, that Tom stole gem at the shop." in story
    assert "Late asks Ada whether anyone stole gem at any place." in story


def test_laws_and_queries_see_an_event_on_its_tick_only():
    town = world(f"{THEFT} (law alarm :if ((stole ?a ?t ?p)) :does ((put gem street 1)))")
    assert town.run(2).query("(stole ?who ?t ?p)")
    assert not town.run(1).query("(stole ?who ?t ?p)")
    assert when(town.step(9, events=True), "law") == []
    assert town.query("(at gem street ?n)") == [{"?n": 1}]


def test_a_report_keeps_the_date_and_a_denial_sways_a_hearer_but_no_witness():
    town = world(
        f"""{THEFT} (on-tick 6 (do late (ask everyone (stole ?who ?t ?p))))
        (on-tick 12 (do tom (tell everyone (not {STOLE}))))"""
    )
    _, ada, late = town.run(10).agents
    assert late.memories() == [seen(2, "ada")]
    assert "ada witnessed it, by eyes, at tick 2" in late.why(STOLE)
    town.run(5)
    assert ada.believes(STOLE)
    assert not late.believes(STOLE)


@pytest.mark.parametrize(
    ("speech", "said"),
    [
        (f"(do tom (tell late {STOLE}))", []),
        ("(do tom (tell late (stole ?who ?t ?p)))", []),
        ("(do late (ask tom (stole ?who ?t ?p)))", []),
        (f"(do late (ask tom {STOLE}))", ["(not (stole self gem shop))"]),
        ("(do late (ask tom (stole tom ?t ?p)))", ["(not (stole self gem shop))"]),
    ],
)
def test_what_is_concealed_is_never_told_and_is_denied_when_asked_directly(speech, said):
    assert terms(world(f"{THEFT} (on-tick 6 {speech})").step(12, events=True), "say", "tom") == said


def test_why_follows_a_false_report_back_to_whoever_made_it_up():
    town = world(
        f"""{THEFT} (on-tick 5 (do tom (tell ada (stole late gem street))))
        (agent cop :kind folk :at shop) (on-tick 8 (do ada (tell everyone (stole late ?t ?p))))"""
    ).run(12)
    assert [
        each["agent"]
        for each in town.agents["cop"].why("(stole late gem street)")
        if each.kind in ("retelling", "lie")
    ] == ["ada", "tom"]
    assert not town.agents["tom"].believes("(stole late gem street)")
    assert not town.agents["late"].memories()


def test_a_liar_neither_confesses_nor_comes_to_believe_its_own_lie():
    inn = world(
        """(places shop inn) (predicate stealing (agent place))
        (kind liar :actions (go) :answers lies) (kind folk :actions (go))
        (agent tom :kind liar :at inn) (agent ada :kind folk :at inn) (agent cy :kind folk :at shop)
        (on-tick 1 (assert (stealing tom shop))) (on-tick 2 (retract (stealing tom shop)))
        (on-tick 3 (do tom (tell ada (stealing cy shop))))
        (on-tick 6 (do ada (tell tom (stealing ?x ?p))))
        (on-tick 10 (do ada (ask tom (stealing ?x ?p))))"""
    )
    assert terms(inn.step(16, events=True), "say", "tom") == ["(stealing cy shop)"]
    assert not inn.agents["tom"].believes("(stealing cy shop)")


def test_a_killing_is_witnessed_though_its_victim_is_gone():
    town = world(
        """(places lane) (event killed (agent agent)) (sense eyes :of (killed) :agents true)
        (action kill (?v - agent) :does ((remove ?v) (emit (killed self ?v))))
        (kind folk :senses (eyes)) (agent cain :kind folk) (agent abel :kind folk)
        (agent eve :kind folk) (on-tick 1 (do cain (kill abel)))"""
    )
    assert town.run(4).agents["eve"].memories() == [seen(2, term="(killed cain abel)")]


def test_an_event_fires_a_reaction_each_time_and_can_be_a_goal():
    events = world(
        """(places hall) (event rang (place)) (event greeted (agent agent))
        (sense ears :of (rang)) (action jump ()) (reaction start :on (rang ?p) :do ((jump)))
        (action greet (?w - agent) :does ((emit (greeted self ?w))))
        (need manners :if ((rang ?p)) :goal (greeted self bo))
        (kind k :senses (ears) :reactions (start) :needs (manners) :actions (greet)) (kind m)
        (agent a :kind k) (agent bo :kind m) (law bell :every 5 :does ((emit (rang hall))))"""
    ).step(18, events=True)
    assert terms(events, "done") == ["(jump)", "(greet bo)", "(jump)", "(jump)"]
    assert not of(events, "surprise")


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("(on-tick 1 (emit (at tom shop)))", "unknown event"),
        (f"(on-tick 1 (assert {STOLE}))", "follows from"),
        ("(need n :goal (stole self gem shop))", "must have an :if"),
    ],
)
def test_events_and_facts_are_not_mistaken_for_each_other(form, cause):
    with pytest.raises(tw.BadInput, match=cause):
        world(THEFT + form)
