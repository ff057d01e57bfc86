import pytest

import tickwork as tw
from tests.minds.kit import FISHER, FISHING, fishing
from tickwork.cli import main


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(kind k :needs (hungre))", "unknown need 'hungre'; did you mean 'hunger'"),
        ("(kind k :senses (sigth))", "did you mean 'sight'"),
        ("(kind k :idle (wander) :blame humbel)", "did you mean 'humble'"),
        ("(kind k :idle (wander) :comitment blind)", "did you mean ':commitment'"),
        ("(kind k :idle (wander) :pace 0)", "from 1 to"),
        ("(kind k :idle (wander) :pace (uniform 5 2))", "the low end comes first"),
        ("(kind k :needs (hunger) :weights (hunger))", "needs a value after it"),
        ("(kind k :idle ((go ?p)))", r"nothing gives \?p a value"),
        ("(kind k :needs (hunger) :deliberate (goap-plna goal))", "did you mean 'goap-plan'"),
        ("(action a (?p) :pre ((at self ?p)))", r"\?p needs a type"),
        ("(action a (?p - plase))", "did you mean 'place'"),
        ("(action a () :pre ((at fish ?p)))", r"nothing gives \?p a value"),
        ("(action a (?p - place) :del ((at self ?p)))", "only by arriving at another"),
        ("(action a (?b - agent) :pre ((near self ?b far)))", "expected a number"),
        ("(action a (?b ?c - agent) :pre ((near ?b ?c 0)))", "'near' must join self"),
        ("(action a () :pre ((near self ?b 0)))", r"nothing gives \?b a value"),
        ("(action a () :pre ((< (uniform 0 1) 0.5)))", "cannot plan on the fall of a lot"),
        ("(need n :goal (pick ?p (at fish ?p)))", "belongs in the need's :if"),
        ("(need n :if ((believes self (fed self))) :goal (fed self))", "only for metrics"),
        ("(need n :drive 0.5 :rises 0.1 :goal (fed self))", "works its drive out"),
        ("(kind k :idle (wander) :retry (amount fish self))", "settled when a mind is born"),
        ("(reaction r :on (> (tick) 5) :do ((eat)))", "fires on one percept"),
        (
            "(action a () :really ((holds self fish ?n)) :does ((take fish self ?n)))"
            "(kind k :actions (a))",
            r"its :pre gives \?n no value",
        ),
        ("(action a (?b - agent) :pre ((= ?b ?c)))", r"nothing gives \?c a value"),
        ("(action eat ())", "declared twice"),
        ("(action a () :takes 0)", "from 1 to"),
        ("(need n)", "needs :goal"),
        ("(need n :goal (fed ?x))", r"nothing gives \?x a value"),
        ("(need n :if ((not (fed ?x))) :goal (fed ?x))", r"nothing gives \?x a value"),
        ("(need n :if ((fed self)) :goal (fed self) :rises 0.1)", "has no drive"),
        ("(sense s :of (att))", "did you mean 'at'"),
        ("(reaction r :on (fed self) :do ((eta)))", "did you mean 'eat'"),
        ("(reaction r :on (fed self) :do ((tell anyone (fed self) :by email)))", "over a channel"),
        ("(filter f :on (at fish ?p) :becomes ((at fish ?q)))", r"nothing gives \?q a value"),
        ("(filter f :for (fsher) :on (fed self) :becomes ())", "did you mean 'fisher'"),
        ("(policy p (support) nil)", "two parameters"),
        ("(belief (fisher) (fed self) :from nobody)", "unknown agent or sense"),
        ("(metric m (count-acts eta))", "did you mean 'eat'"),
        ("(kind k :senses (sight) (sight)) (metric m (count-acts eat))", "expected an option"),
        ("(metric m (share (knows self eta)))", "did you mean 'eat'"),
    ],
)
def test_a_mistake_is_placed_and_named(text, cause):
    with pytest.raises(tw.BadInput, match=rf":\d+:\d+: .*{cause}") as caught:
        fishing(f"(places pond)\n{text}")
    assert len(caught.value.found) == 1


def test_mistakes_in_different_forms_are_reported_together():
    with pytest.raises(tw.BadInput) as caught:
        fishing("(places pond) (need n) (sense s :of (att)) (kind k :needs (n) :actions (eta))")
    assert len(caught.value.found) == 3


def test_check_warns_of_a_goal_that_no_action_can_bring_about(tmp_path, capsys):
    path = tmp_path / "a.world"
    path.write_text(
        f"(world a) (places pond) {FISHING} (kind able {FISHER}) (kind k :needs (hunger))"
    )
    with pytest.raises(SystemExit, match="0"):
        main(["check", str(path)])
    assert capsys.readouterr().err.count("none of its actions can bring about (fed self)") == 1


def test_a_uniform_number_spans_its_range_and_differs_between_agents():
    test = fishing("(places pond) (agents 200 :kind fisher :at pond :retry (uniform 3 6))")
    events = [e for e in test.step(7, events=True) if e["event"] == "no-plan" and e["tick"] > 1]
    first_retry = {e["agent"]: e["tick"] for e in reversed(events)}
    assert set(first_retry.values()) == {4, 5, 6, 7}


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (
            "(action shout () :does ((tell everyone (rain))))",
            "write (do self (tell everyone (rain)))",
        ),
        ("(reaction r :on (rain) :do ((retract (rain))))", "put it in the :does of an action"),
    ],
)
def test_a_step_and_an_effect_in_each_others_places_are_told_apart(text, hint):
    with pytest.raises(tw.BadInput) as raised:
        tw.loads(f"(world w) (predicate rain ()) {text}")
    assert hint in str(raised.value)
