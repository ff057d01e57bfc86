import pytest

import tickwork as tw

KEEP = """
(world keep)
(places gate hall tower)
(path gate hall :length 3)
(path hall tower)
(things bread wolf)
(predicate fed (agent))
(stock bread :at hall)
(sense sight :of (at) :range 0)
(action eat (?p - place) :pre ((at self ?p) (at bread ?p)) :add ((fed self)) :takes 2)
(reaction flee :on (at wolf ?p) :do ((go gate)) :priority 99)
(need hunger :goal (fed self) :start 1)
(kind player :senses (sight) :actions (go eat) :reactions (flee))
(kind statue)
(agent ada :kind player :at gate)
(agent bo :kind player :at hall :needs (hunger))
(agent rex :kind statue :at gate)
"""


def acts(events, *kinds):
    return [(e["tick"], e["event"], e["term"]) for e in events if e["event"] in kinds]


@pytest.fixture
def world():
    return tw.loads(KEEP)


def test_a_player_takes_its_steps_in_order_and_only_its_events_are_told(world):
    world.command("(do ada (go hall) (eat hall))")
    events = world.step(8, events=["ada"])
    assert {event["agent"] for event in events} == {"ada", None}
    assert acts(events, "act", "done") == [
        (1, "act", "(go hall)"),
        (4, "done", "(go hall)"),
        (4, "act", "(eat hall)"),
        (6, "done", "(eat hall)"),
    ]
    assert (world.agents["ada"].activity, world.agents["ada"].doing) == ("idle", None)


def test_doing_gives_the_ticks_to_animate_between(world):
    world.command("(do ada (go hall) (go tower))")
    ada = world.run(2).agents["ada"]
    assert ada.doing == {"step": "(go hall)", "first": 1, "last": 4, "to": "hall"}
    assert (ada.place, ada.plan) == ("gate", ["(go hall)", "(go tower)"])
    assert "it was ordered to: step 1 of (go hall) (go tower)" in ada.why()


def test_a_new_order_waits_for_the_step_in_hand_and_replaces_the_rest(world):
    world.command("(do ada (go hall) (go tower))")
    world.run(2).command("(do ada (eat hall))")
    ada = world.run(1).agents["ada"]
    assert (ada.doing["step"], ada.plan) == ("(go hall)", ["(eat hall)"])
    assert "then it is under orders" in ada.why()
    done = acts(world.step(6, events=["ada"]), "done")
    assert done == [(4, "done", "(go hall)"), (6, "done", "(eat hall)")]


def test_an_impossible_order_is_tried_and_fails():
    world = tw.loads(KEEP.replace("(path hall tower)", ""))
    world.command("(do ada (go tower))")
    (failure,) = [e for e in world.step(3, events=["ada"]) if e["event"] == "failed"]
    assert (failure["why"], world.agents["ada"].place) == ("shut", "gate")
    assert "tower is not next to gate" in world.why("ada")


def test_no_reaction_or_need_stops_an_order_and_the_mind_goes_on_afterwards(world):
    world.command("(put wolf tower 1)")
    world.command("(do bo (go tower) (go hall))")
    done = [term for _, _, term in acts(world.step(8, events=["bo"]), "done")]
    assert done == ["(go tower)", "(go hall)", "(eat hall)"]


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("(do ada)", "argument"),
        ("(do zed (go hall))", "unknown agent"),
        ("(do ada (fly))", "unknown action"),
        ("(do ada (go moon))", "unknown place"),
        ("(do ada (go hall) (eat ?p))", r"nothing gives \?p"),
    ],
)
def test_a_malformed_order_is_refused_at_once_and_changes_nothing(world, order, cause):
    with pytest.raises(tw.BadInput, match=cause):
        world.command(order)
    assert world.run(3).digest() == tw.loads(KEEP).run(3).digest()


@pytest.mark.parametrize("who", ["rex", "#9"])
def test_an_order_to_one_who_cannot_act_is_refused_on_its_tick(world, who):
    world.command(f"(do {who} (go hall))")
    (refusal,) = [e for e in world.step(events=True) if e["event"] == "refused"]
    assert who in refusal["reason"]
