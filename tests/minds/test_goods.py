"""Actions that move goods and agents, and goals about stocks."""

import pytest

from tests.minds import kit

MAP = """
(places home store woods) (path home store) (path store woods)
(things wood key litter)
(predicate busy (agent))
(sense sight :of (at) :range 2 :agents true)
(action get (?t - thing ?p - place) :pre ((at self ?p) (at ?t ?p))
  :does ((take ?t ?p 1) (put ?t self 1)))
(action drop (?t - thing ?p - place) :pre ((at self ?p))
  :does ((take ?t self 1) (put ?t ?p 1)))
"""
PLANNERS = pytest.mark.parametrize("planner", ["goap-plan", "fol-plan"])


def run(text, actions, ticks, traits="", planner="fol-plan"):
    world = kit.world(
        f"""{MAP} {text}
        (kind worker :needs (job) :senses (sight) :actions (go {actions}) :frame-bits 256
          :deliberate (or (recall goal) ({planner} goal)))
        (agent ann :kind worker :at home {traits})"""
    )
    return world, world.step(ticks, events=True)


def stocks(world):
    return {(row["?t"], row["?p"]): row["?n"] for row in world.query("(at ?t ?p ?n)")}


def test_a_thing_is_delivered_to_a_place():
    text = "(stock key :at woods :amount 1) (need job :if ((is self worker)) :goal (at key home))"
    world, events = run(text, "get drop", 12)
    assert stocks(world) == {("key", "home"): 1}
    assert not kit.of(events, "surprise") and not world.stage.mistakes.warnings


def test_a_store_is_filled_from_elsewhere_and_never_from_itself():
    text = "(stock wood :at woods :amount 9) (need job :if ((at wood ?p)) :goal (at wood store 5))"
    world, events = run(text, "get drop", 60)
    assert stocks(world) == {("wood", "store"): 5, ("wood", "woods"): 4}
    assert "(get wood store)" not in kit.terms(events, "act")
    assert not kit.of(events, "surprise") and world.agents["ann"].goal is None


def test_a_store_that_one_need_fills_is_open_to_another():
    text = """(stock wood :at woods) (need job :if ((at wood ?p)) :goal (at wood store 2))
    (action burn () :pre ((at self home)) :add ((busy self)) :does ((take wood self 1)))
    (need warmth :goal (busy self) :rises 0.02)"""
    world, events = run(text, "get drop burn", 45, ":needs (job warmth) :commitment single-minded")
    assert "(get wood store)" in kit.terms(events, "done") and "(burn)" in kit.terms(events, "done")
    assert stocks(world)["wood", "store"] == 2


def test_a_stock_is_cleared():
    text = """(stock litter :at (store woods) :amount 4)
    (need job :if ((at litter ?p)) :goal (not (at litter ?p)))"""
    world, events = run(text, "get", 30)
    assert stocks(world) == {} and world.agents["ann"].holds == {"litter": 8}
    assert not kit.of(events, "surprise")


def test_why_sees_past_a_put_to_the_lack_of_goods():
    world, _ = run("(need job :if ((not (busy self))) :goal (at wood store 5))", "get drop", 3)
    assert "drop would bring it about" in str(world.why("ann"))


def test_an_add_beside_a_put_conjures_nothing():
    text = """(need job :if ((not (busy self))) :goal (at wood store 3))
    (action stack () :pre ((at self store)) :add ((at wood store 3))
      :does ((take wood self 1) (put wood store 1)))"""
    world, events = run(text, "stack", 20, ":holds (wood 5)")
    assert stocks(world) == {("wood", "store"): 3} and world.agents["ann"].holds == {"wood": 2}
    assert not kit.of(events, "surprise")


def test_a_del_beside_a_take_does_not_contend_with_it():
    text = """(stock key :at store :amount 2) (need job :goal (holds self key) :start 1)
    (action pick (?p - place) :pre ((at self ?p) (at key ?p))
      :del ((at key ?p)) :add ((holds self key)) :does ((take key ?p 1) (put key self 1)))"""
    world, _ = run(text, "pick", 8)
    assert stocks(world) == {("key", "store"): 1} and world.agents["ann"].holds == {"key": 1}


@PLANNERS
def test_holdings_and_positions_may_be_written_as_in_strips(planner):
    text = """(need job :goal (busy self) :start 1 :rises 0)
    (action chop () :pre ((at self home)) :add ((holds self wood 2)))
    (action leap () :pre ((at self home)) :del ((at self home)) :add ((at self woods)))
    (action build () :pre ((at self woods)) :del ((holds self wood 3)) :add ((busy self)))"""
    world, events = run(text, "chop leap build", 8, ":actions (chop leap build)", planner)
    assert kit.terms(events, "done") == ["(chop)", "(chop)", "(leap)", "(build)"]
    assert world.agents["ann"].holds == {"wood": 1}


def test_a_mind_believes_where_move_puts_it():
    text = "(need job :goal (at self woods) :start 1) (action leap () :does ((move self woods)))"
    world, _ = run(text, "", 4, ":actions (leap)")
    assert world.agents["ann"].place == "woods"


@PLANNERS
def test_another_agent_can_be_moved_or_removed_for_a_goal(planner):
    text = """(kind rat) (kind lamb) (agents 2 :kind rat :at woods) (agent lu :kind lamb :at store)
    (need job :if ((is ?r rat) (at ?r ?p)) :goal (not (at ?r ?p)))
    (need herd :if ((is ?l lamb)) :goal (at ?l home))
    (action kill (?r - rat ?p - place) :pre ((at self ?p) (at ?r ?p))
      :del ((at ?r ?p)) :does ((remove ?r)))
    (action shoo (?l - lamb ?p - place) :pre ((at self ?p) (at ?l ?p))
      :del ((at ?l ?p)) :add ((at ?l home)))"""
    world, events = run(text, "kill shoo", 16, ":needs (job herd)", planner)
    assert not world.query("(is ?r rat)") and world.query("(at lu home)")
    assert not kit.of(events, "surprise")


@PLANNERS
def test_spending_in_several_steps_is_no_surprise(planner):
    text = """(need job :goal (holds self key 2) :start 1)
    (action buy () :does ((take wood self 2) (put key self 1)))"""
    world, events = run(text, "buy", 5, ":holds (wood 5)", planner)
    assert world.agents["ann"].holds == {"wood": 1, "key": 2}
    assert len(kit.of(events, "plan")) == 1 and not kit.of(events, "surprise")


@pytest.mark.parametrize("count", [1, 3])
def test_of_the_places_that_a_need_picks_none_is_filled_from_another(count):
    text = f"""(predicate cold (place)) (stock wood :at woods :amount 9)
    (fact (cold home) :known true)
    (fact (cold store) :known true) (need job :if ((cold ?p)) :goal (at wood ?p {count}))"""
    world, events = run(text, "get drop", 60)
    assert list(stocks(world).values()) == [count, count, 9 - 2 * count]
    assert len(kit.of(events, "plan")) == 2 and not kit.of(events, "surprise")


def test_litter_is_dropped_only_where_the_need_allows():
    text = """(stock litter :at (store woods) :amount 2)
    (need job :if ((at litter ?p) (!= ?p home)) :goal (not (at litter ?p)))"""
    world, _ = run(text, "get drop", 60, ":carries 1")
    assert stocks(world) == {("litter", "home"): 3} and world.agents["ann"].holds == {"litter": 1}


def test_one_action_may_take_from_a_stock_and_put_on_another():
    text = """(stock wood :at woods :amount 9) (need job :if ((at wood ?p)) :goal (at wood store 3))
    (action haul (?from ?to - place) :pre ((at wood ?from))
      :does ((take wood ?from 1) (put wood ?to 1)))"""
    world, _ = run(text, "haul", 20)
    assert stocks(world) == {("wood", "store"): 3, ("wood", "woods"): 6}


def test_the_count_in_a_goal_about_a_stock_may_be_a_variable():
    text = """(stock wood :at woods) (stock key :at home :amount 3)
    (need job :if ((at key home ?n)) :goal (at wood store ?n))"""
    world, _ = run(text, "get drop", 40)
    assert stocks(world)["wood", "store"] == 3 and world.agents["ann"].goal is None


def test_a_fact_that_one_action_deletes_twice_is_claimed_once():
    text = """(predicate lit (place)) (fact (lit home) :known true)
    (need job :goal (busy self) :start 1)
    (action douse (?p ?q - place) :pre ((lit ?p) (lit ?q))
      :del ((lit ?p) (lit ?q)) :add ((busy self)))"""
    world, events = run(text, "douse", 4)
    assert kit.terms(events, "done") == ["(douse home home)"] and not world.query("(lit ?p)")


def test_a_habit_does_not_redo_the_part_of_a_goal_that_is_met():
    text = """(on-tick 15 (move ann woods))
    (action toil () :pre ((at self store)) :add ((busy self)))
    (need job :if ((is self worker)) :goal (and (busy self) (at self home)))"""
    world, events = run(text, "toil", 25)
    assert kit.of(events, "learn") and kit.terms(events, "done").count("(toil)") == 1
    assert world.agents["ann"].place == "home"
