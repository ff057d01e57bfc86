"""What a mind with default settings does, where a lesser planner would look foolish."""

import pytest

import tickwork as tw
from tests.minds.kit import of, terms, when, world

HAULING = """
(things log) (sense eyes :of (at) :range 3)
(action lift (?p - place) :pre ((at self ?p) (at log ?p))
  :does ((take log ?p 1) (put log self 1)))
(action unload (?p - place) :pre ((at self ?p)) :does ((take log self 1) (put log ?p 1)))
"""
CRATES = """(places field a b) (path field a :length 4) (path field b :length 4) (path a b)
(need fill-a :if ((not (at log a 3))) :goal (at log a 3))
(need fill-b :if ((not (at log b 3))) :goal (at log b 3))"""


def hauler(text, traits, actions=""):
    kind = f"(kind hauler :senses (eyes) :actions (go lift unload {actions}) {traits})"
    return world(f"{HAULING} {text} {kind} (agent ada :kind hauler :at field)")


def logs(at):
    return {row["?p"]: row["?n"] for row in at.query("(at log ?p ?n)")}


def trips(events):
    return terms(events, "done").count("(go site)")


@pytest.mark.parametrize(("there", "carries", "loads"), [(50, 5, 2), (50, 4, 3), (7, 5, 2)])
def test_a_hauler_brings_full_loads_and_then_what_is_left(there, carries, loads):
    text = f"""(places field site) (path field site :length 5) (stock log :at field :amount {there})
        (need supply :if ((not (at log site 10))) :goal (at log site 10))"""
    yard = hauler(text, f":needs (supply) :carries {carries}")
    events = yard.step(80, events=True)
    assert (logs(yard)["site"], trips(events)) == (min(there, 10), loads)
    assert not of(events, "surprise") and not of(events, "failed")


def test_a_load_is_made_up_from_several_piles():
    text = """(places field copse site) (path field copse) (path copse site :length 9)
        (stock log :at (field copse) :amount 2)
        (need supply :if ((not (at log site 4))) :goal (at log site 4))"""
    yard = hauler(text, ":needs (supply) :carries 4")
    assert (trips(yard.step(30, events=True)), logs(yard)) == (1, {"site": 4})


def test_logs_are_fetched_from_where_a_far_tree_will_fall():
    yard = world(f"""{HAULING} (grid 9 9) (things tree) (stock tree :at p-8-8 :amount 1)
        (fact (at tree p-8-8) :known true)
        (action fell (?p - place) :pre ((at self ?p) (at tree ?p))
          :does ((take tree ?p 1) (put log ?p 3)))
        (need supply :if ((not (at log p-0-0 3))) :goal (at log p-0-0 3))
        (kind k :needs (supply) :senses (eyes) :actions (go fell lift unload))
        (agent ada :kind k :at p-0-0)""")
    assert logs(yard.run(42)) == {"p-0-0": 3}


def test_one_log_too_few_is_no_plan_however_large_the_map():
    events = world(f"""{HAULING} (grid 40 40) (stock log :at p-1-1 :amount 1)
        (predicate gap (place)) (fact (gap p-9-9) :known true)
        (action mend (?p - place) :pre ((near self ?p 1) (not (at self ?p)))
          :del ((gap ?p)) :does ((take log self 2)))
        (need mending :if ((gap ?p)) :goal (not (gap ?p)))
        (need supply :if ((not (at log p-0-0 9))) :goal (at log p-0-0 9))
        (kind k :needs (mending) :senses (eyes) :actions (go lift unload mend))
        (agent ada :kind k :at p-0-0)""").step(1, events=True)
    assert terms(events, "no-plan") == ["(not (gap p-9-9))"]


def test_a_stock_is_filled_to_meet_a_precondition():
    text = """(places field site) (path field site) (stock log :at field :amount 9)
        (predicate roofed (place))
        (action build (?p - place) :pre ((at self ?p) (at log ?p 5)) :add ((roofed ?p))
          :does ((take log ?p 5)))
        (need home :if ((not (roofed site))) :goal (roofed site))"""
    yard = hauler(text, ":needs (home) :carries 3", "build")
    events = yard.step(30, events=True)
    assert (trips(events), logs(yard), len(yard.query("(roofed site)"))) == (2, {"field": 4}, 1)


def test_one_crate_is_not_robbed_for_another_though_it_is_nearer():
    yard = hauler(f"{CRATES} (stock log :at field :amount 9)", ":needs (fill-a fill-b) :carries 1")
    lifts = [step for step in terms(yard.step(150, events=True), "done") if "lift" in step]
    assert (lifts, logs(yard)) == (["(lift field)"] * 6, {"a": 3, "b": 3, "field": 3})


@pytest.mark.parametrize(("weight", "filled"), [(1, {"a": 3, "b": 1}), (2, {"a": 1, "b": 3})])
def test_with_too_few_logs_only_a_weightier_need_takes_from_a_crate(weight, filled):
    traits = f":needs (fill-a fill-b) :weights (fill-b {weight})"
    yard = hauler(f"{CRATES} (stock log :at a :amount 3) (stock log :at field :amount 1)", traits)
    yard.step(60)
    assert logs(yard) == filled and not of(yard.step(100, events=True), "done")


@pytest.mark.parametrize(("twigs", "step"), [("(stock twig :at here)", "(kindle)"), ("", "(burn)")])
def test_a_met_goal_is_undone_only_if_there_is_no_other_way(twigs, step):
    hearth = world(f"""(places here) (things chair twig) (predicate warm (agent)) {twigs}
        (sense eyes :of (at)) (action burn () :add ((warm self)) :does ((take chair self 1)))
        (action kindle () :pre ((at twig here)) :add ((warm self)) :takes 5)
        (need seat :if ((not (holds self chair))) :goal (holds self chair))
        (need cold :goal (warm self) :start 1)
        (kind k :needs (seat cold) :senses (eyes) :actions (burn kindle))
        (agent ada :kind k :holds (chair 1))""")
    assert terms(hearth.step(7, events=True), "done") == [step]


def test_a_habit_is_given_up_when_a_tool_makes_it_slow():
    events = world("""(things axe) (predicate warm (agent))
        (action gather () :add ((warm self)) :takes 30)
        (action chop () :pre ((holds self axe)) :add ((warm self)) :takes 2)
        (need cold :goal (warm self) :start 0.6 :rises 0.05)
        (kind k :needs (cold) :actions (gather chop)) (agent ada :kind k)
        (on-tick 75 (put axe ada 1))""").step(150, events=True)
    assert [each["by"] for each in of(events, "plan")][:3] == ["goap", "macro", "goap"]
    assert max(when(events, "act", "(gather)")) < 75 < min(when(events, "done", "(chop)"))


def test_a_habit_learned_for_one_need_serves_another():
    events = world("""(things coin) (predicate paid (agent symbol)) (symbols rent tax)
        (action work () :does ((put coin self 1)))
        (action pay (?what - symbol) :add ((paid self ?what)) :does ((take coin self 2)))
        (need rent :goal (paid self rent) :start 1 :rises 0)
        (need tax :goal (paid self tax) :start 0.9 :rises 0)
        (kind k :needs (rent tax) :actions (work pay)) (agent ada :kind k)""").step(9, events=True)
    assert [each["by"] for each in of(events, "plan")] == ["goap", "macro"]


WORKSHOP = """(things t0 t1 t2 t3 t4 t5 t6 t7) (action m0 () :does ((put t0 self 1)))
(need craft :if ((not (holds self t7 2))) :goal (holds self t7 2))
(kind smith :needs (craft) :actions (m0 m1 m2 m3 m4 m5 m6 m7)) (agents 3 :kind smith)
""" + " ".join(
    f"(action m{n} () :does ((take t{n - 1} self 2) (put t{n} self 1)))" for n in range(1, 8)
)


def test_a_paused_search_ends_the_same_whether_or_not_the_world_was_reopened(tmp_path):
    def plans(events):
        return [(e["tick"], e["fuel"], e["steps"]) for e in of(events, "plan")]

    whole, cut = (world(WORKSHOP, ":slice 150") for _ in range(2))
    expected, found = plans(whole.step(60, events=True)), []
    for _ in range(12):
        found += plans(cut.step(5, events=True))
        cut.save(tmp_path / "cut.tick")
        cut = tw.load(tmp_path / "cut.tick")
    assert found == expected and [len(steps) for *_, steps in found] == [510] * 3
    assert cut.digest() == whole.digest()
