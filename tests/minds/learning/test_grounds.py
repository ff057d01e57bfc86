"""A plan rests on what its rule-concluded preconditions follow from."""

import pytest

from tests.minds.kit import of, terms, when, world

CLINIC = """(grid 12 1) (things dose) (predicate sick (agent)) (predicate bench (place))
(fact (bench p-9-0) :known true) (sense eyes :of (at sick) :range 12 :agents true)
(action brew (?p - place) :pre ((at self ?p) (bench ?p)) :does ((put dose self 1)))
(action treat (?x - {}) :pre ((near self ?x 1)) :does ((take dose self 1)) :del ((sick ?x)))
(need care :if ((sick ?x)) :goal (not (sick ?x)))
(kind patient :facts ((sick self)))
(kind nurse :needs (care) :senses (eyes) :actions (go brew treat))
(agent pia :kind patient :at p-0-0) (agent ned :kind nurse :at p-1-0)
"""


@pytest.mark.parametrize("sort", ["patient", "agent"])
def test_a_mind_stops_working_for_one_whom_it_saw_die(sort):
    clinic = world(CLINIC.format(sort) + "(on-tick 4 (remove pia))")
    events = clinic.step(20, events=True)
    assert max(when(events, "act")) < 4 and not of(events, "no-plan")
    assert "(not (is pia patient))" in terms(events, "percept")


def test_a_mind_does_not_walk_to_where_it_has_seen_somebody_leave():
    events = world(CLINIC.format("patient") + "(on-tick 5 (move pia p-11-0))").step(20, events=True)
    assert terms(events, "done")[-3:] == ["(brew p-9-0)", "(go p-10-0)", "(treat pia)"]
    assert not of(events, "surprise")


def test_a_pursuer_catches_up_with_one_who_is_half_as_fast():
    chase = world("""(grid 60 1) (predicate tagged (agent))
        (sense eyes :of (at) :range 30 :agents true)
        (action tag (?x - hare) :pre ((near self ?x 2)) :add ((tagged ?x)))
        (need hunt :if ((is ?x hare)) :goal (tagged ?x))
        (kind hare :idle ((go p-59-0)) :actions (go) :pace 3) (agent hob :kind hare :at p-12-0)
        (kind hound :needs (hunt) :senses (eyes) :actions (go tag))
        (agent rex :kind hound :at p-0-0)""")
    assert chase.run(30).query("(tagged hob)")


def test_a_mind_drops_a_plan_on_seeing_that_a_rule_has_lost_a_premise():
    events = world("""(grid 9 1) (predicate ladder (place)) (predicate high (agent)) (things pear)
        (fact (ladder p-8-0)) (sense eyes :of (ladder) :range 9)
        (rule up (high self) :if ((at self ?p) (ladder ?p)))
        (action pick () :pre ((high self)) :really () :does ((put pear self 1)))
        (need greed :goal (holds self pear) :start 1) (on-tick 4 (retract (ladder p-8-0)))
        (kind k :needs (greed) :senses (eyes) :rules (up) :actions (go pick))
        (agent ann :kind k :at p-0-0)""").step(12, events=True)
    assert when(events, "surprise") == [4] and max(when(events, "act")) == 3


def test_one_who_must_reach_a_passer_by_gives_chase_and_is_not_surprised_at_each_step():
    chase = world("""(grid 30 1) (predicate held (agent))
        (action seize (?x - hare ?p - place) :pre ((at self ?p) (at ?x ?p)) :add ((held ?x)))
        (need hunt :if ((is ?x hare)) :goal (held ?x)) (sense nose :of (at) :range 30 :agents true)
        (kind hare :actions (go)) (agent hob :kind hare :at p-6-0) (on-tick 1 (do hob (go p-20-0)))
        (kind hound :needs (hunt) :senses (nose) :actions (go seize))
        (agent rex :kind hound :at p-0-0)""")
    events = chase.step(30, events=True)
    assert chase.query("(held hob)") and not of(events, "surprise")
