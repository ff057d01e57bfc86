import pytest

import tickwork as tw
from tests.minds.kit import of, terms, when, world


def office(traits, fun=":start 1"):
    return world(
        f"""(places desk street inn) (path desk street) (path street inn)
        (predicate hours ()) (predicate merry (agent)) (fact (hours)) (sense clock :of (hours))
        (action drink () :pre ((at self inn)) :add ((merry self)))
        (need shift :if ((hours)) :goal (at self desk) :keep true)
        (need fun :goal (merry self) {fun})
        (kind clerk :needs (shift fun) :senses (clock) :actions (go drink) {traits})
        (agent bo :kind clerk :at desk) (on-tick 300 (retract (hours)))"""
    )


@pytest.mark.parametrize("idle", ["", ":idle (wander)", ":idle ((go inn))"])
def test_a_kept_goal_is_not_undone_until_its_condition_ends(idle):
    events = office(f":weights (shift 10) {idle}").step(310, events=True)
    assert when(events, "act")[0] == 301
    assert when(events, "done", "(drink)") == [304]


def test_a_need_leaves_as_soon_as_it_is_as_insistent_as_the_keeper():
    events = office(":weights (shift 0.8)", ":rises 0.01").step(90, events=True)
    assert when(events, "act")[0] == 81
    assert "(drink)" in terms(events, "done")


def test_the_trace_and_why_say_what_holds_a_need_back():
    clerk = office(":weights (shift 10)")
    assert of(clerk.step(5, events=True), "hold-back")[0]["keeps"] == "shift"
    assert "it may not undo what it keeps for shift" in clerk.agents["bo"].why()


@pytest.mark.parametrize(("gems", "sold"), [(1, ["(sell-gem)"]), (0, [])])
def test_a_lesser_need_finds_a_way_that_spares_what_is_kept_or_else_waits(gems, sold):
    events = world(
        f"""(things sword gem coin) (predicate war ()) (fact (war) :known true)
        (action sell-sword () :does ((take sword self 1) (put coin self 1)))
        (action sell-gem () :does ((take gem self 1) (put coin self 1)) :takes 9)
        (need armed :if ((war)) :goal (holds self sword) :keep true)
        (need thrift :goal (holds self coin) :start 1)
        (kind k :needs (armed thrift) :weights (armed 2) :actions (sell-sword sell-gem))
        (agent a :kind k :holds (sword 1 gem {gems}))"""
    ).step(20, events=True)
    assert terms(events, "done") == sold


def test_keep_without_a_condition_is_refused():
    with pytest.raises(tw.BadInput, match=":keep needs one"):
        world("(places a) (need n :goal (at self a) :keep true)")
