from tests.minds.kit import of, terms, trace, world


def test_an_order_finds_its_way_and_goes_on_with_its_other_steps():
    walker = world("(grid 6 6) (action bow ()) (kind k :actions (go)) (agent a :kind k :at p-0-0)")
    walker.command("(do a (go p-5-3) (bow) (go p-0-3))")
    events = walker.step(20, events=True)
    done = terms(events, "done")
    assert (len(done), done[7:9], done[-1]) == (14, ["(go p-5-3)", "(bow)"], "(go p-0-3)")
    assert not of(events, "failed")


def test_an_order_finds_another_way_when_it_sees_a_gate_shut():
    events = trace(
        """(places a b c d e far) (predicate open ()) (fact (open) :known true)
        (path a b) (path b c) (path c far :if ((open))) (path c d) (path d e) (path e far)
        (sense sky :of (open)) (kind k :senses (sky)) (agent x :kind k :at a)
        (on-tick 1 (do x (go far))) (on-tick 2 (retract (open)))""",
        10,
    )
    assert terms(events, "done") == [f"(go {place})" for place in ("b", "c", "d", "e", "far")]


def test_an_order_to_a_place_with_no_way_there_fails_once():
    events = trace(
        "(places a z) (kind k :actions (go)) (agent x :kind k :at a) (on-tick 1 (do x (go z)))", 9
    )
    assert terms(events, "failed") == ["(go z)"]


def test_an_order_through_a_gate_that_is_secretly_shut_comes_to_an_end():
    walker = world(
        """(places a b c far) (predicate open ()) (path a b) (path b c :if ((open))) (path c far)
        (kind k :actions (go)) (agent x :kind k :at a) (belief (x) (open))
        (on-tick 1 (do x (go far)))"""
    )
    assert walker.run(30).agents["x"].activity == "idle"


PATROL = """
(grid 5 1) (predicate fed (agent)) (action eat () :add ((fed self)))
(need hunger :goal (fed self) :rises 0.1 :wakes 0.3) (agent a :kind k :at p-0-0)
"""


def test_idle_steps_patrol_between_far_places():
    events = trace(f"{PATROL} (kind k :idle ((go p-4-0) (go p-1-0)))", 11)
    assert terms(events, "done") == [f"(go p-{x}-0)" for x in (1, 2, 3, 4, 3, 2, 1, 2, 3, 4)]


def test_an_idle_walk_gives_way_to_a_need_and_then_goes_on():
    events = trace(
        f"{PATROL} (kind k :needs (hunger) :actions (eat) :idle ((go p-4-0) (go p-0-0)))", 7
    )
    assert terms(events, "done") == [
        "(go p-1-0)",
        "(go p-2-0)",
        "(eat)",
        "(go p-3-0)",
        "(go p-4-0)",
    ]
