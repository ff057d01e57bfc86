"""Plans that take account of numbers."""

import numpy as np
import pytest

import tickwork as tw
from tests.minds.kit import of, terms, when, world


def done(test, ticks, agent=None):
    return terms(test.step(ticks, events=True), "done", agent)


@pytest.mark.parametrize("price", ["30000", "90000", "(* 3 100000)"])
def test_a_rich_buyer_knows_all_that_she_can_afford(price):
    test = world(
        f"""(things coin house) (action buy () :does ((take coin self {price}) (put house self 1)))
        (need homes :if ((not (holds self house 3))) :goal (holds self house 3))
        (kind buyer :needs (homes) :actions (buy)) (agent ada :kind buyer :holds (coin 1000000))"""
    )
    events = test.step(10, events=True)
    assert (terms(events, "done"), of(events, "surprise")) == (["(buy)"] * 3, [])


def test_a_goal_may_be_any_count():
    test = world(
        """(things coin) (action work () :does ((put coin self 40000)))
        (need greed :goal (holds self coin 200000) :start 1)
        (kind k :needs (greed) :actions (work)) (agent a :kind k :holds (coin 70000))"""
    )
    assert done(test, 12) == ["(work)"] * 4


@pytest.mark.parametrize("price", ["(* 10 5)", "(* 10 (rate))"])
def test_a_mind_works_for_a_price_that_is_computed(price):
    test = world(
        f"""(things coin house) (attribute rate () :start 5)
        (action work () :does ((put coin self 10)))
        (action buy () :does ((take coin self {price}) (put house self 1)))
        (need home :if ((not (holds self house))) :goal (holds self house))
        (kind buyer :needs (home) :actions (work buy)) (agent ada :kind buyer)"""
    )
    assert done(test, 12) == ["(work)"] * 5 + ["(buy)"]


@pytest.mark.parametrize(
    "unload",
    [
        ":pre ((at self ?p) (holds self wood)) :does ((take wood self (amount wood self))"
        " (put wood ?p (amount wood self)))",
        ":pre ((at self ?p) (holds self wood ?n)) :does ((take wood self ?n) (put wood ?p ?n))",
    ],
)
def test_a_hauler_takes_a_computed_load_in_one_trip(unload):
    test = world(
        f"""(places forest site) (path forest site :length 10) (things wood)
        (stock wood :at forest :amount 50) (sense eyes :of (at) :range 1)
        (action load (?p - place) :pre ((at self ?p) (at wood ?p))
          :does ((take wood ?p (min 5 (amount wood ?p))) (put wood self (min 5 (amount wood ?p)))))
        (action unload (?p - place) {unload})
        (need supply :if ((not (at wood site 5))) :goal (at wood site 5))
        (kind hauler :needs (supply) :senses (eyes) :actions (go load unload) :carries 5)
        (agent bo :kind hauler :at forest)"""
    )
    assert done(test, 30) == ["(load forest)", "(go site)", "(unload site)"]


FIGHT = """
(grid 6 1) (attribute hp (agent) :start 100 :min 0) (sense eyes :of (at hp) :agents true :range 6)
(action strike (?c - colonist) :pre ((near self ?c 1)) :does ((add (hp ?c) {damage})) {really})
(need kill :if ((is ?c colonist)) :goal (<= (hp ?c) 0))
(kind raider :needs (kill) :senses (eyes) :actions (go strike)) (kind colonist)
(agent orc :kind raider :at p-0-0) (agent bo :kind colonist :at p-3-0)
"""


def test_the_last_blow_need_not_be_a_whole_one():
    events = world(FIGHT.format(damage=-15, really="")).step(30, events=True)
    assert terms(events, "done") == ["(go p-1-0)", "(go p-2-0)", *["(strike bo)"] * 7]
    assert (terms(events, "goal"), of(events, "surprise")) == (["(<= (hp bo) 0)"], [])


def test_blows_that_are_drawn_go_on_until_the_foe_falls():
    test = world(FIGHT.format(damage="(- (uniform 1 20))", really=""))
    assert not of(test.step(60, events=True), "no-plan")
    assert test.query("(= (hp bo) 0)")


def test_blows_that_are_seen_to_do_nothing_are_given_up():
    events = world(FIGHT.format(damage=-15, really=":really ((= 1 2))")).step(30, events=True)
    assert (terms(events, "surprise"), len(of(events, "no-plan"))) == (["(hp bo)"] * 3, 1)


SHOPS = """
(places home dear cheap) (path home dear) (path home cheap :length 3) (things coin bread)
(predicate fed (agent)) (attribute price (place)) (attribute thrift (agent) :real true)
(stock bread :at (dear cheap)) (fact (at bread dear) :known true)
(fact (at bread cheap) :known true)
(fact (= (price dear) 9) :known true) (sense eyes :of (at price))
(action buy (?p - place) :pre ((at self ?p) (at bread ?p))
  :does ((take coin self (price ?p)) (put bread self 1)) :cost (* (thrift self) (price ?p)))
(action eat () :does ((take bread self 1)) :add ((fed self)))
(need hunger :goal (fed self) :start 1 :rises 0.001)
(kind shopper :needs (hunger) :senses (eyes) :actions (go buy eat) :holds (coin 30))
"""


@pytest.mark.parametrize(
    ("options", "shop"),
    [
        (":values (thrift 1)", "cheap"),
        (":values (thrift 0.1)", "dear"),
        (":holds (coin 5)", "cheap"),
    ],
)
def test_a_shopper_weighs_the_price_against_the_walk(options, shop):
    test = world(
        f"{SHOPS} (fact (= (price cheap) 2) :known true) (agent a :kind shopper :at home {options})"
    )
    assert done(test, 12) == [f"(go {shop})", f"(buy {shop})", "(eat)"]


def test_a_shopper_who_was_lied_to_blames_the_liar_and_thinks_again():
    test = world(
        f"""{SHOPS} (fact (= (price cheap) 25)) (kind bystander) (agent bo :kind bystander :at home)
        (agent a :kind shopper :at home :values (thrift 1) :blame paranoid)
        (belief (a) (= (price cheap) 2) :from bo)"""
    )
    test.step(2)
    why = str(test.agents["a"].why())
    assert "believes (= (price cheap) 2) [really 25]" in why
    assert "told by bo" in why
    events = test.step(18, events=True)
    assert [(e["term"], e["culprit"]) for e in of(events, "blame")] == [("(price cheap)", "bo")]
    assert terms(events, "done") == ["(go cheap)", "(go home)", "(go dear)", "(buy dear)", "(eat)"]


def test_a_goal_that_was_too_dear_returns_when_the_price_falls():
    events = world(
        f"""{SHOPS} (fact (= (price cheap) 9) :known true)
        (agent a :kind shopper :at dear :holds (coin 5)) (on-tick 10 (set (price dear) 4))"""
    ).step(20, events=True)
    assert (when(events, "no-plan"), when(events, "plan")) == ([1], [10])


@pytest.mark.parametrize(
    ("start", "steps"),
    [
        (":values (might 9)", ["(force)"]),
        (":facts ((keyed self))", ["(force)"]),
        (":values (might 4)", ["(train)", "(force)"]),
        (":values (might -90)", ["(fetch)", "(force)"]),
    ],
)
def test_a_plan_meets_whichever_branch_of_an_or_is_cheapest(start, steps):
    test = world(
        f"""(attribute might (agent)) (predicate keyed (agent)) (predicate free (agent))
        (action train () :does ((add (might self) 2)))
        (action fetch () :add ((keyed self)) :takes 5)
        (action force () :pre ((or (keyed self) (> (might self) 5))) :add ((free self)))
        (need escape :goal (free self) :start 1)
        (kind k :needs (escape) :actions (train fetch force)) (agent a :kind k {start})"""
    )
    assert done(test, 12) == steps


def test_a_mind_believes_what_it_does_to_a_value_that_it_cannot_see():
    test = world(
        """(places well) (attribute depth (place) :max 10)
        (action dig () :does ((add (depth well) 4)))
        (need water :goal (= (depth well) 10) :start 1 :rises 0)
        (kind k :needs (water) :actions (dig)) (agent a :kind k)"""
    )
    assert done(test, 12) == ["(dig)"] * 3
    assert test.agents["a"].beliefs["(= (depth well) 10)"]["source"] == "self"


@pytest.mark.parametrize(("fear", "way"), [(0, "alley"), (2, "road")])
def test_a_fearful_mind_goes_the_long_way_round(fear, way):
    test = world(
        f"""(places home alley road inn) (path home alley) (path alley inn)
        (path home road :length 3)
        (path road inn) (attribute danger (place)) (fact (= (danger alley) 3) :known true)
        (attribute fear (agent) :start {fear}) (need visit :goal (at self inn) :start 1)
        (kind k :needs (visit) :actions (go) :route-cost (* (fear self) (danger ?to)))
        (agent a :kind k :at home)"""
    )
    assert done(test, 12) == [f"(go {way})", "(go inn)"]


def test_a_number_may_count_what_a_rule_concludes_from_another_number():
    text = """(attribute hp (agent) :start 9) (predicate weak (agent)) (predicate calm (agent))
    (sense eyes :of (hp) :agents true) (rule frail (weak ?a) :if ((< (hp ?a) {bound})))
    (need worry :if ((>= (count ?a (weak ?a)) 2)) :goal (calm self))
    (kind k :senses (eyes) :rules (frail) :needs (worry)) (kind other) (agent a :kind k)
    (agents 3 :kind other) (on-tick 3 (set (hp #1) 1)) (on-tick 6 (set (hp a) 2))"""
    assert when(world(text.format(bound=5)).step(9, events=True), "goal") == [6]
    with pytest.raises(tw.BadInput, match="depends, through a rule, on a test of itself"):
        world(text.format(bound="(count ?b (weak ?b))"))


def test_times_are_read_from_the_truth_when_a_step_starts_and_round_up():
    test = world(
        """(places a b) (path a b :length 2) (attribute skill (agent) :start 2)
        (attribute mud (place))
        (action carve () :takes (/ 9 (skill self)) :does ((add (skill self) 7)))
        (kind k :actions (go) :pace (+ 1.5 (mud a))) (agent ada :kind k :at a) (fact (= (mud a) 1))
        (on-tick 1 (do ada (carve) (carve) (go b)))"""
    )
    assert when(test.step(20, events=True), "done") == [6, 7, 13]


def test_a_time_that_is_drawn_includes_both_ends_and_differs_each_time():
    test = world("(action nap () :takes (uniform 2 4)) (kind k :idle (nap)) (agent a :kind k)")
    assert set(np.diff(when(test.step(120, events=True), "done"))) == {2, 3, 4}


def test_a_plan_goes_by_the_time_that_a_mind_believes_a_step_takes():
    def chosen(skill):
        return done(
            world(
                f"""(attribute skill (agent) :start {skill}) (predicate housed (agent))
                (action rent () :add ((housed self)) :takes 4)
                (action build () :add ((housed self)) :takes (/ 12 (skill self)))
                (need shelter :goal (housed self) :start 1)
                (kind k :needs (shelter) :actions (rent build)) (agent a :kind k)"""
            ),
            9,
        )

    assert (chosen(2), chosen(6)) == (["(rent)"], ["(build)"])


@pytest.mark.parametrize(("start", "lead"), [(0, "(fact (= (light hall) 1) :known true)"), (1, "")])
def test_a_mind_goes_round_a_gate_that_a_value_had_led_it_to_think_open(start, lead):
    test = world(
        f"""(places yard lane hall) (attribute light (place) :start {start}) {lead}
        (path yard hall :if (> (light hall) 0)) (path yard lane) (path lane hall)
        (sense eyes :of (light)) (need home :goal (at self hall) :start 1)
        (kind k :needs (home) :senses (eyes) :actions (go)) (agent a :kind k :at yard)
        (on-tick 1 (set (light hall) 0)) (on-tick 20 (set (light hall) 5))
        (on-tick 22 (move a yard))"""
    )
    assert done(test, 15) == ["(go lane)", "(go hall)"]
    assert done(test, 90) == ["(go hall)"]


def test_a_wrong_price_that_cannot_be_seen_or_forgotten_shelves_the_goal():
    events = world(
        """(things coin) (attribute fee () :start 9) (fact (= (fee) 1) :known true)
        (on-tick 1 (set (fee) 9)) (predicate inside (agent))
        (action enter () :does ((take coin self (fee))) :add ((inside self)))
        (need visit :goal (inside self) :start 1)
        (kind k :needs (visit) :actions (enter) :holds (coin 3)) (agent a :kind k)"""
    ).step(30, events=True)
    assert (len(of(events, "failed")), len(of(events, "no-plan"))) == (3, 1)


@pytest.mark.filterwarnings("error")
def test_a_goal_that_is_a_comparison_is_warned_of_only_if_nothing_can_move_it():
    world(FIGHT.format(damage=-15, really=""))
    with pytest.warns(match=r"none of its actions can bring about \(<= \(hp \?c\) 0\)"):
        world(FIGHT.format(damage=-15, really="").replace("(go strike)", "(go)"))


@pytest.mark.filterwarnings("error")
def test_setting_what_a_comparison_reads_can_meet_it_and_setting_something_else_cannot():
    text = """(attribute stamina (agent)) (attribute mood (agent))
        (action nap () :does ((set ({} self) 100)))
        (need rest :if ((< (stamina self) 50)) :goal (>= (stamina self) 80))
        (kind k :needs (rest) :actions (nap)) (agent a :kind k)"""
    world(text.format("stamina"))
    with pytest.warns(match=r"none of its actions can bring about \(>= \(stamina self\) 80\)"):
        world(text.format("mood"))
