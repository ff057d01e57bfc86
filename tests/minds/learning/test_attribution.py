import pytest

import tickwork as tw
from tests.minds.kit import believes, of, terms, world

BAKERY = """
(places bakery mill) (things bread) (predicate shop (place)) (predicate fed (agent))
(sense eyes :of (at))
(action buy (?p - place) :pre ((at self ?p) (shop ?p) (at bread ?p))
  :does ((take bread ?p 1) (put bread self 1)) {really})
(action eat () :does ((take bread self 1)) :add ((fed self)))
(need hunger :goal (fed self) :start 1 :rises 0.01)
(kind customer :needs (hunger) :senses (eyes) :actions (buy eat))
"""


@pytest.mark.parametrize(
    "lead",
    ["(fact (shop bakery) :known true)", "(fact (shop bakery)) (belief (customer) (shop bakery))"],
)
def test_the_loser_of_a_race_blames_the_empty_shelf_and_buys_the_next_loaf(lead):
    test = world(
        f"""{BAKERY.format(really="")} {lead} (agents 5 :kind customer :at bakery)
        (stock bread :at bakery :amount 1 :regrows 1 :every 6)"""
    )
    events = test.step(32, events=True)
    assert {(e["term"], e["verdict"]) for e in of(events, "blame")} == {
        ("(at bread bakery)", "world")
    }
    assert len({e["agent"] for e in of(events, "done") if e["term"] == "(eat)"}) == 5
    assert all(believes(test, f"#{n}", "(shop bakery)") for n in range(5))


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ("", True),
        ("(on-tick 900 (retract (shop mill)))", True),
        ("(on-tick 900 (retract (shop bakery)))", False),
        ("(law ruin :from 900 :if ((shop ?p)) :does ((retract (shop ?p))))", False),
    ],
)
def test_a_known_fact_is_given_up_only_if_some_form_could_change_it(change, is_kept):
    test = world(
        f"""{BAKERY.format(really=":really ((at self mill))")} {change}
        (fact (shop bakery) :known true) (stock bread :at bakery)
        (agent ada :kind customer :at bakery)"""
    )
    assert of(test.step(10, events=True), "surprise")
    assert believes(test, "ada", "(shop bakery)") == is_kept


@pytest.mark.parametrize(
    ("really", "blows", "surprises"), [("", 19, 0), (":really ((never))", 0, 3)]
)
def test_a_blow_that_a_law_undoes_is_no_failure_but_one_that_misses_is(really, blows, surprises):
    events = world(
        f"""(predicate struck (agent)) (predicate never ())
        (sense eyes :of (at struck) :agents true)
        (action strike (?c - dummy) :pre ((near self ?c 0)) :add ((struck ?c)) :takes 2 {really})
        (law recover :if ((struck ?c)) :does ((retract (struck ?c))))
        (need drill :if ((is ?c dummy)) :goal (struck ?c))
        (kind recruit :needs (drill) :senses (eyes) :actions (strike)) (kind dummy)
        (agent ada :kind recruit) (agent post :kind dummy)"""
    ).step(60, events=True)
    assert len(terms(events, "done")) == blows
    assert len(terms(events, "surprise")) == surprises


@pytest.mark.parametrize("shown", ["(wounded ?x)", "(holds ?x coin)", "(at coin ?p)"])
def test_a_daemon_that_shows_a_true_fact_never_makes_a_sense_deny_it(shown):
    def looker(senses):
        senses.show("?x", shown, senses.match("(at ?x ?p) (wounded ?x)"))

    test = world(
        """(grid 2 1) (things coin) (predicate wounded (agent)) (stock coin :at everywhere)
        (sense eyes :of (at)) (kind folk :senses (eyes) :actions (go) :idle (wander))
        (agent tom :kind folk :holds (coin 5)) (on-tick 3 (assert (wounded tom)))""",
        plugins=[tw.daemon(looker)],
    )
    assert not [term for term in terms(test.step(8, events=True), "percept") if "(not" in term]
    assert believes(test, "tom", "(wounded self)")
    assert believes(test, "tom", "(holds self coin 5)")
