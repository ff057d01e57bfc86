import pytest

import tickwork as tw
from tests.minds.kit import FISHING, believes, fishing, line, of, terms, trace, when, world


def test_ada_is_surprised_by_her_empty_hands_blames_her_rule_and_eats_in_the_end():
    events = tw.load("empty-cave").step(40, events=True)
    story = [(e["event"], e["term"]) for e in events]
    beats = [
        ("percept", "(reeks cave fish)"),
        ("act", "(catch cave)"),
        ("surprise", "(has self fish)"),
        ("blame", "(at fish cave)"),
        ("leak", "growl"),
        ("done", "(catch river)"),
        ("done", "(eat)"),
    ]
    assert sorted(beats, key=story.index) == beats
    assert of(events, "plan")[0]["steps"] == ["(go cave)", "(catch cave)", "(eat)"]
    assert [(e["verdict"], e["culprit"]) for e in of(events, "blame")] == [
        ("rule", "smell-means-fish")
    ]


def test_the_same_evidence_gets_four_verdicts():
    four = tw.load("four-blames")
    verdicts = {
        e["agent"]: (e["verdict"], e["culprit"]) for e in of(four.step(20, events=True), "blame")
    }
    assert verdicts == {
        "ada": ("rule", "fishy"),
        "cy": ("informant", "bo"),
        "dee": ("sense", "smell"),
        "eli": ("world", None),
    }
    assert [believes(four, who, "(betrayed bo self)") for who in ("cy", "eli")] == [True, False]


LEADS = f"""{FISHING}
(places home cave by-rule by-bo by-nose)
(path home cave) (path home by-rule :length 2) (path home by-bo :length 3)
(path home by-nose :length 4)
(predicate reeks (place)) (predicate wet (place))
(sense smell :of (reeks) :range 0)
(rule fishy (at fish ?p) :if ((reeks ?p) (wet ?p)))
(kind bystander) (agent bo :kind bystander :at home)
(kind fisher :needs (hunger) :senses (sight) :actions (go catch eat) :rules (fishy))
(belief (fisher) (reeks cave) :from smell) (belief (fisher) (wet cave) :from bo)
(belief (fisher) (reeks by-rule)) (belief (fisher) (wet by-rule))
(belief (fisher) (at fish by-bo) :from bo)
(belief (fisher) (at fish by-nose) :from smell)
"""


@pytest.mark.parametrize(
    ("policy", "followed"),
    [
        ("humble", ["cave", "by-bo", "by-nose"]),
        ("paranoid", ["cave", "by-rule", "by-nose"]),
        ("sceptic", ["cave", "by-rule", "by-bo"]),
        ("fatalist", ["cave", "by-rule", "by-bo", "by-nose"]),
    ],
)
def test_each_verdict_costs_a_mind_the_leads_that_share_its_culprit(policy, followed):
    events = trace(f"{LEADS} (agent a :kind fisher :at home :blame {policy})", 40)
    assert terms(events, "surprise") == [f"(at fish {place})" for place in followed]


def test_a_forgiving_mind_believes_again_and_trust_recovers_when_claims_are_borne_out():
    def believes_after(true_claims):
        claims = " ".join(
            f"(fact (lit p-{x}-0)) (belief (a) (lit p-{x}-0) :from bo)"
            for x in range(2, 2 + true_claims)
        )
        test = fishing(
            f"""{line(6)} (places far) (predicate lit (place)) (sense eyes :of (lit))
            (kind bystander) (agent bo :kind bystander :at far)
            (agent a :kind fisher :at p-0-0 :senses (sight eyes) :blame paranoid :doubt 0.4)
            (belief (a) (at fish p-1-0) :from bo) (belief (a) (lit far) :from bo) {claims}
            (on-tick 6 (do a (go p-2-0) (go p-3-0) (go p-4-0)))"""
        )
        test.step(12)
        return believes(test, "a", "(lit far)")

    # 0.4, then 0.475, then 0.54.
    assert [believes_after(claims) for claims in (0, 1, 2)] == [False, False, True]


def test_three_failures_with_nothing_to_blame_shelve_the_goal():
    events = trace(
        """(places here) (predicate lucky ()) (predicate rich (agent))
        (action dig () :add ((rich self)) :really ((lucky)))
        (need greed :goal (rich self) :start 1)
        (kind k :needs (greed) :actions (dig)) (agent a :kind k :at here)""",
        30,
    )
    assert [e["verdict"] for e in of(events, "blame")] == ["world"] * 3
    assert when(events, "no-plan") == when(events, "blame")[-1:]


@pytest.mark.parametrize(("patience", "surprises"), [(256, [21]), (10, [])])
def test_an_effect_out_of_sight_surprises_when_it_is_next_seen_unless_it_has_lapsed(
    patience, surprises
):
    events = trace(
        f"""(places home wood) (path home wood) (predicate set (place)) (predicate never ())
        (sense sight :of (set)) (action set (?p - place) :add ((set ?p)) :really ((never)))
        (kind k :senses (sight) :patience {patience}) (agent a :kind k :at home)
        (on-tick 1 (do a (set wood))) (on-tick 20 (do a (go wood)))""",
        25,
    )
    assert when(events, "surprise") == surprises


def test_a_gate_that_is_really_shut_surprises_and_the_mind_goes_round():
    events = trace(
        """(places yard hall lane) (predicate open ())
        (path yard hall :if ((open))) (path yard lane) (path lane hall)
        (need home :goal (at self hall) :start 1)
        (kind k :needs (home) :actions (go)) (agent a :kind k :at yard) (belief (a) (open))""",
        10,
    )
    assert terms(events, "blame") == ["(open)"]
    assert terms(events, "done") == ["(go lane)", "(go hall)"]


def test_memory_fades_out_of_view_and_not_in_it():
    test = world(
        f"""{line(1)} (things fish) (stock fish :at p-0-0) (stock fish :at p-1-0)
        (sense sight :of (at)) (kind k :senses (sight) :memory 5) (agent a :kind k :at p-0-0)
        (on-tick 9 (do a (go p-1-0)))"""
    )
    test.step(14)
    assert believes(test, "a", "(at fish p-0-0)")
    test.step(1)
    assert not believes(test, "a", "(at fish p-0-0)")
    test.step(50)
    assert believes(test, "a", "(at fish p-1-0)")
