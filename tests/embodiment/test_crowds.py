from collections import Counter

import pytest

from tests.minds.kit import of, terms, world

MARKET = """
(places square)
(things bread wine coin)
(predicate fed (agent))
(sense sight :of (at holds) :range 0 :agents true)
(action buy (?who - agent ?t - thing ?p - place)
  :pre ((at self ?p) (at ?who ?p) (is ?who baker) (holds ?who ?t))
  :does ((take ?t ?who 1) (put ?t self 1)))
(action eat () :pre ((holds self bread)) :does ((take bread self 1)) :add ((fed self)))
(action dine ()
  :pre ((holds self bread) (holds self wine)) :does ((take bread self 1)) :add ((fed self)))
(need hunger :goal (fed self) :start 0.6 :rises 0.1 :wakes 0.5)
(kind baker :holds (bread 1000 wine 1000))
(kind buyer :needs (hunger) :senses (sight) :frame-bits 256)
"""


def plans(bakers, buyers, traits, ticks=1):
    crowd = f"(agents {bakers} :kind baker :at square) (agents {buyers} :kind buyer :at square"
    events = world(f"{MARKET} {crowd} {traits})", ":budget unlimited").step(ticks, events=True)
    return of(events, "plan")


@pytest.mark.parametrize(
    ("thought", "by"),
    [
        ("(goap-plan goal)", "goap"),
        ("(fol-plan goal)", "fol"),
        ("(or (recall goal) (fol-plan goal))", "macro"),
    ],
)
def test_a_crowd_spreads_over_partners_that_are_alike(thought, by):
    made = plans(10, 60, f":actions (buy eat) :deliberate {thought}", 15)
    chosen = Counter(plan["steps"][0] for plan in made if plan["by"] == by)
    assert len(chosen) == 10
    assert max(chosen.values()) < chosen.total() / 3


@pytest.mark.parametrize("actions", ["buy eat", "buy dine"])
def test_slow_thought_costs_fuel_in_proportion_to_the_partners_known(actions):
    traits = f":actions ({actions}) :deliberate (fol-plan goal)"
    (few,), (many,) = (plans(bakers, 1, traits) for bakers in (50, 500))
    assert len(few["steps"]) == len(many["steps"])
    assert many["fuel"] < 11 * few["fuel"]


@pytest.mark.parametrize("blame", ["fatalist", "paranoid"])
def test_buying_beside_others_is_no_surprise(blame):
    crowd = "(agents 1 :kind baker :at square) (agents 3 :kind buyer :at square :actions (buy eat)"
    events = world(f"{MARKET} {crowd} :blame {blame})").step(20, events=True)
    assert of(events, "learn")
    assert not of(events, "surprise")


@pytest.mark.parametrize(("really", "surprises"), [("()", False), ("((open))", True)])
def test_a_gain_that_a_law_eats_into_surprises_only_if_the_act_failed(really, surprises):
    text = f"""(places den) (things energy) (predicate open ())
    (law burn :if ((holds ?a energy)) :does ((take energy ?a 1)))
    (action graze () :really {really} :does ((put energy self 5)))
    (need strength :if ((not (holds self energy 20))) :goal (holds self energy 20))
    (kind cow :needs (strength) :actions (graze) :holds (energy 19))
    (agent daisy :kind cow :at den)"""
    events = world(text).step(12, events=True)
    assert of(events, "failed" if surprises else "done")
    assert bool(of(events, "surprise")) == surprises


WALKER = """(need errand :if ((not (at self {goal}))) :goal (at self {goal}))
(kind walker :needs (errand) :actions (go)) (kind statue) (agent ada :kind walker :at p-0-0)"""


def test_bumps_with_headway_between_them_do_not_shelve_a_goal():
    slow = """(grid 12 1 :capacity 1) (agent bo :kind statue :at p-1-0)
    (law plod :every 2 :if ((at bo ?p) (near ?p ?q 1) (is ?q place) (> ?q ?p))
      :does ((move bo ?q)))"""
    events = world(slow + WALKER.format(goal="p-10-0")).step(40, events=True)
    assert len(of(events, "failed")) > 3
    assert not of(events, "no-plan")


def test_a_mind_that_is_blocked_may_try_another_way_that_is_as_short():
    def is_tried(blocked, other, others):
        text = f"""(grid 2 2 :capacity 1) (places away) (kind nobody)
        (agents {others} :kind nobody :at away) {WALKER.format(goal="p-1-1")}
        (agent bo :kind statue :at {blocked})"""
        return f"(go {other})" in terms(world(text).step(10, events=True), "act")

    ways = ["p-1-0", "p-0-1"]
    assert any(is_tried(*ways, ids) and is_tried(*ways[::-1], ids) for ids in range(1, 6))


def test_news_that_revives_the_most_insistent_goal_does_not_bare_a_lesser_one():
    text = """(things fish) (predicate fed (agent)) (predicate rested (agent))
    (action eat () :pre ((holds self fish)) :add ((fed self))) (action chat () :takes 20)
    (need hunger :goal (fed self) :start 1 :leak growl)
    (need fatigue :goal (rested self) :start 0.7 :rises 0.001 :leak yawn)
    (agent ada :kind folk) (kind folk :needs (hunger fatigue) :actions (eat) :idle (chat))
    (on-tick 10 (put fish ada))"""
    events = world(text).step(20, events=True)
    assert terms(events, "leak")[-1] == "growl"


def test_a_count_that_a_law_drains_does_not_halt_a_plan_that_adds_to_it():
    text = """(grid 7 1) (things grass energy) (stock grass :at p-6-0)
    (fact (at grass p-6-0) :known true)
    (law burn :if ((holds ?a energy)) :does ((take energy ?a 1)))
    (action graze (?p - place) :pre ((at self ?p) (at grass ?p)) :does ((put energy self 2)))
    (need strength :if ((not (holds self energy 20))) :goal (holds self energy 20))
    (kind cow :needs (strength) :actions (go graze) :holds (energy 12))
    (agent daisy :kind cow :at p-0-0)"""
    events = world(text).step(9, events=True)
    assert terms(events, "done")[-1] == "(graze p-6-0)"
    assert not of(events, "surprise")


@pytest.mark.parametrize(("really", "surprises"), [("()", False), ("((open))", True)])
def test_a_loss_that_a_law_makes_good_surprises_only_if_the_act_failed(really, surprises):
    text = f"""(things coin) (predicate fed (agent)) (predicate open ())
    (law dole :if ((is ?a agent) (not (holds ?a coin))) :does ((put coin ?a 1)))
    (action dine () :really {really} :does ((take coin self 1)) :add ((fed self)))
    (need hunger :goal (fed self) :start 0.6)
    (kind diner :needs (hunger) :actions (dine) :holds (coin 1)) (agent ada :kind diner)"""
    events = world(text).step(4, events=True)
    assert of(events, "failed" if surprises else "done")
    assert bool(of(events, "surprise")) == surprises
