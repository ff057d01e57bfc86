import logging
from importlib import resources

import numpy as np
import pytest

import tickwork as tw
from tests.minds.kit import FISHER, FISHING, fishing, line, of, terms, trace, when, world
from tickwork.core import limits
from tickwork.minds.thinking.deliberation import DELIBERATE
from tickwork.minds.thinking.scheduler import LEAST_BUDGET

FAR = f"{line(10)} (stock fish :at p-10-0) (fact (at fish p-10-0) :known true)"
NEAR = "(grid 5 5) (stock fish :at p-3-3) (fact (at fish p-3-3) :known true)"


def first_plan(map_, traits="", at="p-2-2", header=""):
    world = fishing(f"{map_} (agent a :kind fisher :at {at})", traits, header)
    return of(world.step(300, events=True), "plan")[0]


def test_a_narrow_mind_finds_by_slow_thought_what_a_wide_one_finds_at_once():
    wide, narrow = (first_plan(NEAR, f":frame-bits {bits}") for bits in (64, 8))
    assert (wide["by"], narrow["by"]) == ("goap", "fol")
    assert len(wide["steps"]) == len(narrow["steps"]) == 4
    assert narrow["fuel"] > wide["fuel"]


def test_known_food_ten_hops_away_is_reached():
    world = fishing(f"{FAR} (agent a :kind fisher :at p-0-0) (metric meals (count-acts eat))")
    world.step(15)
    assert world.metrics()["meals"] == 1


@pytest.mark.parametrize("order", [("p-1-0", "p-5-0"), ("p-5-0", "p-1-0")])
def test_with_no_reach_the_nearer_fish_is_still_chosen(order):
    known = " ".join(f"(fact (at fish {place}) :known true)" for place in order)
    assert first_plan(f"{line(5)} {known}", ":reach 0", "p-2-0")["steps"][0] == "(go p-1-0)"


def test_a_kind_with_its_own_program_thinks_differently():
    assert first_plan(NEAR, ":deliberate (fol-plan goal)")["by"] == "fol"
    lazy = ":deliberate (let ((p (fol-plan goal))) (if (< (plan-cost p) 6) p nil))"
    events = fishing(f"{FAR} (agent a :kind fisher :at p-0-0)", lazy).step(3, events=True)
    assert terms(events, "no-plan") == ["(fed self)"]
    assert first_plan(FAR, lazy, "p-8-0")["steps"][0] == "(go p-9-0)"


def test_a_program_can_ask_what_is_believed():
    for place, plans in [("p-3-3", 1), ("p-0-0", 0)]:
        traits = f":deliberate (and (believes? '(at fish {place})) (fol-plan goal))"
        events = fishing(f"{NEAR} (agent a :kind fisher :at p-2-2)", traits).step(1, events=True)
        assert len(of(events, "plan")) == plans


@pytest.mark.parametrize("slice_", [1, 3, 7])
def test_a_thought_in_slices_ends_with_the_same_plan_for_the_same_fuel(slice_):
    whole = first_plan(FAR, at="p-0-0")
    sliced = first_plan(FAR, at="p-0-0", header=f":slice {slice_}")
    assert (sliced["steps"], sliced["fuel"]) == (whole["steps"], whole["fuel"])
    assert sliced["tick"] == -(-whole["fuel"] // slice_)


def test_with_a_tiny_budget_minds_wait_and_leak_and_are_all_served():
    world = fishing(
        f"{NEAR} (agents 12 :kind fisher :at p-2-2) (metric fuel (fuel))", header=":budget 10"
    )
    events, spent = [], 0
    for _ in range(120):
        events += world.step(1, events=True)
        assert world.metrics()["fuel"] - spent <= 10
        spent = world.metrics()["fuel"]
    assert len({e["agent"] for e in of(events, "plan")}) == 12
    assert len({e["agent"] for e in of(events, "leak")}) == 12
    assert not of(events, "no-plan")


def test_the_most_insistent_is_served_first():
    agents = "(agent a :kind fisher :at p-2-2) (agent b :kind fisher :at p-2-2 :weights (hunger 2))"
    events = fishing(f"{NEAR} {agents}", header=":budget 10").step(30, events=True)
    assert [e["agent"] for e in of(events, "plan")] == ["b", "a"]


def test_a_plan_is_dropped_if_what_it_relies_on_ended_while_it_was_thought_out():
    world = fishing(
        """(places pond) (stock fish :at pond :amount 1) (agent a :kind fisher :at pond)
        (on-tick 2 (take fish pond 1))""",
        header=":slice 2",
    )
    events = world.step(60, events=True)
    assert not of(events, "act")
    assert terms(events, "no-plan") == ["(fed self)"]


ENDLESS = ":deliberate (let loop ((n 0)) (loop (+ n 1)))"
DREAMER = """(places here) (predicate wise (agent)) (predicate fed (agent))
    (predicate big (symbol)) (rule grow (big ?x) :if ((big (more ?x))))
    (action ponder () :pre ((big one)) :add ((wise self))) (action eat () :add ((fed self)))
    (need wisdom :if ((not (wise self))) :goal (wise self))
    (need hunger :goal (fed self) :start 0.4 :rises 0.05)
    (kind dreamer :needs (wisdom hunger) :rules (grow) :actions (ponder eat) :retry 10)
    (kind eater :needs (hunger) :actions (eat))"""


def test_a_thought_that_never_ends_is_given_up_at_the_cap():
    world = fishing(
        "(places pond) (agent a :kind fisher :at pond) (metric fuel (fuel))",
        ENDLESS,
        ":budget unlimited",
    )
    events = world.step(3, events=True)
    assert world.metrics()["fuel"] == limits.THOUGHT_FUEL
    assert (terms(events, "gave-up"), of(events, "no-plan")) == (["(fed self)"], [])


def test_a_mind_that_gives_up_eats_and_waits_twice_as_long_each_time(caplog):
    dreaming = world(f"{DREAMER} (agent a :kind dreamer)", ":budget unlimited")
    with caplog.at_level(logging.WARNING, "tickwork"):
        events = dreaming.step(80, events=True)
    assert np.diff(when(events, "gave-up")).tolist() == pytest.approx([10, 20, 40], abs=1)
    assert len(when(events, "done", "(eat)")) >= 6
    assert ["wisdom" in each.message for each in caplog.records] == [True]
    assert "it gave up, having found no plan in 250,000 fuel, 4 times" in str(dreaming.why("a"))


def test_hard_thoughts_neither_hold_up_easy_ones_nor_each_other():
    crowd = f"(kind lost :needs (hunger) {ENDLESS}) (agents 20 :kind eater)"
    meals, header = {}, ":budget 8000"
    for lost in (0, 10):
        events = trace(f"{DREAMER} {crowd} (agents {lost} :kind lost)", 60, header)
        meals[lost] = len(when(events, "done", "(eat)"))
    assert meals[10] >= 0.9 * meals[0] > 0
    thinking = world(
        f"{DREAMER} (kind lost :needs (hunger) {ENDLESS}) (agents 10 :kind lost)", header
    )
    thinking.step(40)
    fuel = [thinking.why(f"#{agent}").find("thinking")[0]["fuel"] for agent in range(10)]
    assert 0 < max(fuel) <= 1.25 * min(fuel)


def test_fuel_that_nobody_else_wants_goes_to_a_thought_in_hand():
    events = fishing("(places pond) (agent a :kind fisher)", ENDLESS).step(5, events=True)
    assert when(events, "gave-up") == [-(-limits.THOUGHT_FUEL // LEAST_BUDGET)]


@pytest.mark.parametrize(
    ("search", "outcome"),
    [
        ("(goap-plan '((big one)))", "no-fuel?"),
        ("(fol-plan '((big one)))", "no-fuel?"),
        ("(fol-plan '((wise self)))", "no-plan?"),
        ("(goap-plan '((fed self) (at self here)))", "no-frame?"),
    ],
    ids=["fast", "slow", "impossible", "narrow"],
)
def test_a_program_can_tell_how_a_search_failed(search, outcome):
    for asked in ("no-plan?", "no-frame?", "no-fuel?"):
        program = f"(or {search} (and ({asked}) (fol-plan goal)))"
        kind = f"""(kind k :needs (hunger) :rules (grow) :actions (eat) :frame-bits 1
            :deliberate {program})"""
        events = trace(f"{DREAMER} {kind} (agent a :kind k)", 4, ":budget unlimited")
        assert bool(of(events, "plan")) == (asked == outcome)


def test_a_rule_that_builds_ever_larger_terms_cannot_stop_the_tick():
    events = trace(
        """(places here) (predicate big (symbol)) (predicate done (agent))
        (rule grow (big ?x) :if ((big (more ?x))))
        (action finish () :pre ((big one)) :add ((done self)))
        (need end :goal (done self) :start 1)
        (kind k :needs (end) :rules (grow) :actions (finish)) (agent a :kind k :at here)""",
        2,
        ":budget unlimited",
    )
    assert when(events, "goal") == [1]
    assert not of(events, "plan")


def test_a_mind_can_fail_to_reach_a_belief_that_more_fuel_proves():
    chain = " ".join(f"(predicate p{n} ()) (rule r{n} (p{n}) :if ((p{n + 1})))" for n in range(30))
    text = f"""(places here) {chain} (predicate p30 ()) (fact (p30) :known true)
        (predicate done (agent)) (action finish () :pre ((p0)) :add ((done self)) :really ())
        (need end :goal (done self) :start 1)
        (kind k :needs (end) :actions (finish) :rules ({" ".join(f"r{n}" for n in range(30))}))
        (agent a :kind k :at here)"""
    assert not of(trace(text, 5, ":budget 5"), "plan")
    assert terms(trace(text, 5), "done") == ["(finish)"]


@pytest.mark.parametrize("body", ["(let loop () (loop))", "(car 7)", "(goap-plan diff)"])
def test_a_policy_that_loops_or_fails_is_reported_and_blames_nobody(body, caplog):
    world = fishing(
        f"""{line(1)} (policy bad (support diff) {body})
        (agent a :kind fisher :at p-0-0) (belief (a) (at fish p-1-0) :from sight)""",
        ":blame bad",
    )
    with caplog.at_level(logging.WARNING, "tickwork"):
        events = world.step(5, events=True)
    assert [e["verdict"] for e in of(events, "blame")] == ["world"]
    assert len(of(events, "fault")) == len(caplog.records) == 1


def test_the_default_budget_and_macros_leave_the_village_as_well_fed():
    meals = {}
    for budget in ("default", "unlimited"):
        village = tw.load("village", budget=budget)
        village.step(1000)
        meals[budget] = village.metrics()["meals"]
    assert meals["default"] >= 0.95 * meals["unlimited"]
    assert meals["default"] == pytest.approx(9400, rel=0.1)


@pytest.mark.parametrize("header", ["", ":slice 7", ":slice 10", ":budget unlimited"])
def test_the_default_program_does_just_what_it_would_if_it_were_written_out(header):
    text = (resources.files("tickwork") / "worlds/village.world").read_text("utf-8")
    text = text.replace(":budget $budget", header).replace("(param budget default)", "")
    written = text.replace(":reach 2", f":reach 2 :deliberate {DELIBERATE}")
    default, same = (tw.loads(each, {"people": 40}) for each in (text, written))
    events = default.step(400, events=True)
    assert events == same.step(400, events=True)
    assert "macro" in {plan["by"] for plan in of(events, "plan")}


def test_a_habit_is_followed_at_once_while_others_wait_for_fuel():
    dither = ":retry 1 :deliberate (let loop ((n 0)) (if (< n 200) (loop (+ n 1)) nil))"
    text = f"""{FISHING.replace(":rises 0.001", ":rises 0.05")} {NEAR}
        (kind fisher {FISHER})
        (kind lost :needs (hunger) :actions (go catch eat) :senses (sight) {dither})
        (agents 400 :kind lost :at p-0-0) (agent a :kind fisher :at p-2-2)"""
    events = world(text, ":seed 1").step(150, events=["a"])
    waits = {"macro": [], "goap": []}
    for plan, stalled in zip(of(events, "plan"), when(events, "stall"), strict=False):
        waits[plan["by"]].append(plan["tick"] - stalled)
    assert set(waits["macro"]) == {0}
    assert max(waits["goap"]) > 0
