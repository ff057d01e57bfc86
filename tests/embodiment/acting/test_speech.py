import numpy as np
import pytest

import tickwork as tw
from tests.minds.kit import believes, fishing, line, of, terms, when, world

SAGE = f"""{line(3)} (stock fish :at p-3-0)
(kind sage :senses (sight)) (agent a :kind fisher :at p-0-0 :actions (go catch eat ask)
:blame paranoid)
(belief (sage) (at fish p-3-0))"""


@pytest.mark.parametrize(
    ("answers", "reply", "meals"),
    [
        ("honestly", ["(at fish p-3-0)"], 1),
        ("lies", ["(not (at fish p-3-0))"], 0),
        ("never", [], 0),
    ],
)
def test_a_stalled_mind_asks_for_what_it_lacked(answers, reply, meals):
    test = fishing(f"{SAGE} (agent b :kind sage :at p-0-0 :answers {answers})")
    events = test.step(16, events=True)
    assert "(at fish ?place)" in terms(events, "say", "a")
    assert terms(events, "say", "b") == reply
    assert terms(events, "done", "a").count("(eat)") == meals


def test_a_liar_with_nothing_to_deny_invents_and_is_found_to_betray():
    test = fishing(f"{SAGE} (agent b :kind fisher :at p-0-0 :needs () :answers lies)")
    assert [e["culprit"] for e in of(test.step(16, events=True), "blame")] == ["b"]
    assert believes(test, "a", "(betrayed b self)")


TALK = """(places here there) (predicate rich (place)) (predicate likes (agent agent))
(kind k :actions (tell) :memory 10)
(agent a :kind k :at here) (agent b :kind k :at here) (agent c :kind k :at here)
(agent far :kind k :at there)"""


def test_speech_in_person_arrives_next_tick_and_only_in_the_same_place():
    test = world(f"{TALK} (on-tick 2 (do a (tell everyone (likes self b))))")
    heard = [e for e in of(test.step(4, events=True), "percept") if e["source"] == "a"]
    assert [(e["tick"], e["agent"], e["term"]) for e in heard] == [
        (3, "b", "(likes a self)"),
        (3, "c", "(likes a b)"),
    ]


def test_retelling_does_not_renew_a_report():
    test = world(
        f"""{TALK} (belief (a) (rich there))
        (on-tick 3 (do a (tell b (rich ?p)))) (on-tick 7 (do b (tell c (rich ?p))))"""
    )
    test.step(10)
    assert believes(test, "c", "(rich there)")
    test.step(1)
    assert not believes(test, "c", "(rich there)")


def test_the_newer_report_wins_but_not_from_someone_distrusted():
    for trust, still in [(1, False), (0.3, True)]:
        test = world(
            f"""{TALK} (agent d :kind k :at here :trust (b {trust})) (belief (d)
            (rich there) :from a)
            (on-tick 2 (do b (tell d (not (rich there)))))"""
        )
        test.step(4)
        assert believes(test, "d", "(rich there)") == still


def test_a_question_and_its_answer_travel_over_a_channel():
    test = world(
        f"""{TALK} (channel post :delay 3) (contact a far :by post) (belief (far) (rich there))
        (on-tick 1 (do a (ask far (rich ?p) :by post)))"""
    )
    assert when(test.step(10, events=True), "percept", "(rich there)", "a") == [8]


def audience(blame, seed=1):
    """The shares that believe the true and the false report, over the later part of the run."""
    rumour, shares = tw.load("rumour", blame=blame, seed=seed), []
    rumour.step(200)
    for _ in range(20):
        rumour.step(10)
        shares.append([rumour.metrics()[f"{which}-report"] for which in ("true", "false")])
    return np.mean(shares, axis=0)


def test_liars_lose_their_audience_among_the_paranoid_and_keep_it_among_fatalists():
    true_for_fatalists, fatalists = audience("fatalist")
    # On about one seed in forty, the false report outlives the liars' credit.
    paranoid = np.median([audience("paranoid", seed)[1] for seed in (1, 2, 3)])
    assert min(true_for_fatalists, fatalists) > 0.1
    assert paranoid < fatalists / 5


def test_speech_that_was_ordered_is_heard_in_a_fork_of_a_silent_world():
    test = tw.loads("""(world w) (places a b) (path a b) (predicate night ())
        (kind k :actions (go)) (agent ada :kind k :at a) (agent bo :kind k :at b)""")
    test.command("(do ada (go b) (tell everyone (night)))")
    assert test.run(1).fork().run(3).agents["bo"].believes("(night)")


@pytest.mark.parametrize(
    ("whom", "audiences"),
    [("b", [{"b"}]), ("far", [set()]), ("everyone", [{"b", "c"}]), ("anyone", [{"b"}, {"c"}])],
)
def test_where_a_cell_holds_one_speech_reaches_those_a_step_away(whom, audiences):
    text = f"""(world row) (grid 4 1 :capacity 1) (predicate fire ()) (kind k :actions (tell))
    (agent b :kind k :at p-0-0) (agent a :kind k :at p-1-0) (agent c :kind k :at p-2-0)
    (agent far :kind k :at p-3-0) (on-tick 2 (do a (tell {whom} (fire))))"""
    seen = []
    for seed in range(12):
        percepts = of(tw.loads(text, seed=seed).step(4, events=True), "percept")
        hearers = {e["agent"] for e in percepts if e["source"] == "a"}
        seen += [] if hearers in seen else [hearers]
    assert sorted(seen, key=sorted) == audiences
