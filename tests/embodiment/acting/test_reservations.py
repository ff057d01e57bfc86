import pytest

import tickwork as tw
from tests.minds.kit import of, terms, when, world
from tickwork.explain.story.sentences import tell

SMITHY = """
(places yard shop) (path yard shop :length 5) (things sword)
(predicate bench (place)) (predicate ordered (agent)) (fact (bench shop) :known true)
(action forge (?p - place) :pre ((at self ?p) (bench ?p)) :does ((put sword self 1))
  :reserves (?p) :takes 5)
(need work :if ((ordered self)) :goal (holds self sword))
(kind smith :needs (work) :actions (go forge))
(agent bo :kind smith :at yard :facts ((ordered self)))
"""
CY = "(agent cy :kind smith :at yard :facts ((ordered self)))"
LATE = "(agent cy :kind smith :at yard) (on-tick 3 (assert (ordered cy)))"


def holders(smithy):
    return [row["?who"] for row in smithy.query("(reserved shop ?who)")]


def test_of_two_who_want_one_bench_one_walks_and_the_other_waits_until_it_is_free():
    smithy = world(SMITHY + CY)
    events = smithy.step(30, events=True)
    (lost,) = of(events, "outbid")
    assert lost["tick"] == 2
    assert when(events, "act", agent=lost["holder"]) == [2, 7]
    assert when(events, "act", agent=lost["agent"]) == [13, 18]
    assert not holders(smithy)


def test_the_loser_takes_another_bench_if_there_is_one():
    events = world(
        f"{SMITHY} {CY} (places shed) (path yard shed :length 9) (fact (bench shed) :known true)"
    ).step(18, events=True)
    assert {term for term in terms(events, "done") if "forge" in term} == {
        "(forge shop)",
        "(forge shed)",
    }


@pytest.mark.parametrize(
    "end", ["(retract (ordered bo))", "(remove bo)", "(cancel bo) (retract (ordered bo))"]
)
def test_a_reservation_ends_with_the_plan_or_the_life_of_its_holder(end):
    smithy = world(f"{SMITHY} {LATE} (on-tick 4 {end})")
    assert holders(smithy.run(3)) == ["bo"]
    assert holders(smithy.run(6)) == ["cy"]
    assert smithy.run(12).agents["cy"].holds == {"sword": 1}


def test_everyone_knows_the_board_and_the_holder_knows_itself():
    smithy = world(SMITHY + LATE).run(4)
    bo, cy = smithy.agents
    assert cy.believes("(reserved shop bo)")
    assert bo.believes("(reserved shop self)")
    assert "it has reserved shop" in bo.why()
    assert "it must wait for shop, which bo has reserved" in cy.why()
    assert "bo has shop" in cy.why()


def forest(header=""):
    return world(
        """(grid 8 8) (predicate tree (place)) (things log)
        (law plant :every 1000 :from 1 :if ((is ?p place)) :chance 0.4 :does ((assert (tree ?p))))
        (sense eyes :of (tree) :range 14)
        (action fell (?p - place) :pre ((at self ?p) (tree ?p)) :del ((tree ?p))
          :does ((put log self 1)) :reserves (?p) :takes 6)
        (need timber :if ((tree ?p)) :goal (not (tree ?p)))
        (kind cutter :needs (timber) :senses (eyes) :actions (go fell))
        (agents 9 :kind cutter :at random)""",
        header,
    )


def test_a_crew_fells_each_tree_once_and_nobody_works_or_searches_in_vain():
    wood = forest()
    events = wood.step(90, events=True)
    begun = [term for term in terms(events, "act") if term.startswith("(fell")]
    assert len(begun) == len(set(begun)) > 15
    assert not wood.query("(tree ?p)")
    assert not [e for e in events if e["event"] in ("failed", "stop", "surprise", "no-plan")]


def test_thoughts_that_span_changes_of_the_board_go_on_alike_in_a_fork():
    wood, other = forest(":slice 9"), forest(":slice 9")
    for _ in range(12):
        other = other.fork()
        assert other.run(4).digest() == wood.run(4).digest()


def test_an_agent_can_be_reserved():
    events = world(
        """(places ward) (predicate sick (agent)) (sense eye :of (at sick) :agents true)
        (action cure (?w - patient) :del ((sick ?w)) :reserves (?w) :takes 5)
        (need care :if ((sick ?w)) :goal (not (sick ?w))) (kind patient :facts ((sick self)))
        (kind doctor :needs (care) :senses (eye) :actions (cure))
        (agents 4 :kind doctor) (agents 4 :kind patient)"""
    ).step(14, events=True)
    assert sorted(terms(events, "act")) == [f"(cure #{patient})" for patient in range(4, 8)]


POSTED = """
(grid 30 1) (predicate marked (place)) (board marked) (fact (marked p-3-0) :known true)
(action dig (?p - place) :pre ((at self ?p) (marked ?p)) :del ((marked ?p)))
(need digging :if ((marked ?p)) :goal (not (marked ?p)))
(kind digger :needs (digging) :actions (go dig)) (agent hal :kind digger :at p-0-0)
(on-tick 10 (assert (marked p-29-0))) (on-tick 14 (retract (marked p-29-0)))
(on-tick 20 (assert (marked p-3-0)))
"""


def test_what_is_posted_on_the_board_is_known_at_any_distance_as_it_changes():
    site = world(POSTED)
    events = site.step(30, events=True)
    assert when(events, "done", "(dig p-3-0)") == [6, 25]
    assert "(go p-7-0)" not in terms(events, "done")
    assert site.fork(12).run(18).digest() == site.digest()


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("(reaction r :on (marked ?p) :do ((wander)))", "known and not perceived"),
        ("(predicate owns (agent place)) (board owns)", "mention no agent"),
    ],
)
def test_what_the_board_cannot_carry_is_refused(form, cause):
    with pytest.raises(tw.BadInput, match=cause):
        world(POSTED + form)


def test_only_parameters_can_be_reserved():
    with pytest.raises(tw.BadInput, match="only its parameters"):
        world("(places x) (action a (?p - place) :reserves (?q))")


def test_cancel_drops_an_order_and_the_step_in_hand():
    events = world(
        """(things x) (action make () :does ((put x self 1)) :takes 5) (kind k :actions (make))
        (agent a :kind k) (on-tick 1 (do a (make) (make))) (on-tick 6 (cancel a))"""
    ).step(20, events=True)
    assert [(e["tick"], e["cause"]) for e in of(events, "stop")] == [(6, "cancelled")]
    assert not of(events, "done")


def test_what_a_dropped_plan_reserved_is_free_before_the_tick_is_over():
    smithy = world(f"{SMITHY} (on-tick 4 (retract (ordered bo)))").run(6)
    assert holders(smithy) == ["bo"]
    assert not holders(smithy.run(1))


def test_one_who_lacks_only_what_is_reserved_is_said_to_wait_for_it():
    smithy = world(SMITHY + LATE)
    (stuck,) = of(smithy.step(4, events=True), "no-plan", "cy")
    assert stuck["awaits"] == "shop"
    assert "and waits for the shop" in tell(stuck, smithy.stage.vocabulary).sentence


def test_one_who_could_not_use_what_is_reserved_is_not_said_to_wait_for_it():
    lame = "(agent cy :kind smith :at yard :actions (forge)) (on-tick 3 (assert (ordered cy)))"
    (stuck,) = of(world(SMITHY + lame).step(4, events=True), "no-plan", "cy")
    assert "awaits" not in stuck


@pytest.mark.parametrize("seed", range(4))
def test_of_two_who_ask_at_once_the_nearer_gets_it(seed):
    near = "(agent cy :kind smith :at shop :facts ((ordered self)))"
    assert holders(world(SMITHY + near, f":seed {seed}").run(2)) == ["cy"]


def test_a_release_wakes_only_those_who_could_use_the_thing():
    naps = """(places loft) (path yard loft) (predicate bed (place)) (fact (bed loft) :known true)
    (action nap (?p - place) :pre ((at self ?p) (bed ?p)) :reserves (?p) :takes 2)
    (kind idler :actions (go nap) :idle ((nap loft))) (agent di :kind idler :at loft)
    (on-tick 5 (do di (go yard)))"""
    events = world(SMITHY + LATE + naps).step(14, events=True)
    assert set(when(events, "release", "loft")) & set(range(4, 12))
    assert when(events, "goal", agent="cy") == [3, 12]


def test_a_crowd_takes_turns_at_the_board_and_still_does_each_job_once():
    site = world(
        """(grid 20 20) (predicate marked (place)) (board marked)
        (law survey :from 3 :every 1000 :if ((is ?p place)) :chance 0.05
          :does ((assert (marked ?p))))
        (action dig (?p - place) :pre ((at self ?p) (marked ?p)) :del ((marked ?p)) :reserves (?p))
        (need digging :if ((marked ?p)) :goal (not (marked ?p)))
        (kind digger :needs (digging) :actions (go dig)) (agents 640 :kind digger :at random)"""
    )
    events = site.step(40, events=True)
    dug = [term for term in terms(events, "act") if term.startswith("(dig")]
    assert len(dug) == len(set(dug)) > 10 and not site.query("(marked ?p)")
    assert len(of(events, "plan")) < 640 / 3
    assert site.fork(4).run(36).digest() == site.digest()
