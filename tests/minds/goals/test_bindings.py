"""Which of the ways in which its condition holds a need takes up."""

import pytest

import tickwork as tw
from tests.minds.kit import line, of, terms, when, world

FIRES = """
(predicate burning (place)) (predicate fierce (place))
(sense sight :of (burning) :range 20)
(action douse (?p - place)
  :pre ((at self ?p) (burning ?p)) :really ((not (fierce ?p))) :del ((burning ?p)))
(need duty :if ((burning ?p)) :goal (not (burning ?p)))
(kind fireman :needs (duty) :senses (sight) :actions (go douse))
"""
WARD = """
(predicate sick (agent))
(sense sight :of (at sick) :range 20 :agents true)
(action cure (?who - agent ?p - place)
  :pre ((at self ?p) (at ?who ?p) (sick ?who)) :del ((sick ?who)))
(need care :if ((sick ?who)) :goal (not (sick ?who)))
(kind person)
(kind doctor :needs (care) :senses (sight) :actions (go cure))
"""
UNSEEN = """(places away)
(agent ada :kind doctor :at p-0-0) (agent bo :kind person :at away)
(agent cy :kind person :at away) (agent di :kind person :at p-1-0)
(belief (ada) (sick bo)) (belief (ada) (sick cy))
"""


def burning(*cells):
    return " ".join(f"(fact (burning p-{x}-0))" for x in cells)


def deeds(events, action):
    return [term for term in terms(events, "done") if term.startswith(f"({action} ")]


def test_the_nearest_place_comes_first():
    text = f"{FIRES} {line(9)} {burning(0, 5, 7, 9)} (agent ada :kind fireman :at p-9-0)"
    events = world(text).step(30, events=True)
    assert deeds(events, "douse") == [f"(douse p-{x}-0)" for x in (9, 7, 5, 0)]


def test_the_nearest_agent_comes_first():
    sick = [f"(agent at{x} :kind person :at p-{x}-0 :facts ((sick self)))" for x in (6, 1, 3)]
    text = f"{WARD} {line(6)} {' '.join(sick)} (agent ada :kind doctor :at p-0-0)"
    events = world(text).step(20, events=True)
    assert deeds(events, "cure") == [f"(cure at{x} p-{x}-0)" for x in (1, 3, 6)]


def test_a_crowd_spreads_over_subjects_that_are_equally_near():
    text = f"{WARD} (agents 50 :kind person :facts ((sick self))) (agents 10 :kind doctor)"
    assert len(set(terms(world(text).step(1, events=True), "goal"))) >= 8


def test_each_subject_is_tried_once_however_the_mind_moves():
    fierce = "(fact (fierce p-0-0)) (fact (fierce p-1-0))"
    text = f"{FIRES} {line(9)} {burning(0, 1, 9)} {fierce} (agent ada :kind fireman :at p-0-0)"
    events = world(text).step(50, events=True)
    assert terms(events, "no-plan") == ["(not (burning p-0-0))", "(not (burning p-1-0))"]
    assert deeds(events, "douse") == ["(douse p-9-0)"]


def test_one_who_is_in_view_comes_before_those_who_are_lost():
    events = world(f"{WARD} {line(1)} {UNSEEN} (fact (sick di))").step(10, events=True)
    assert terms(events, "goal")[0] == "(not (sick di))"


@pytest.mark.parametrize(
    "news", ["(assert (sick di))", "(assert (sick cy)) (move cy p-1-0)"], ids=["new", "found"]
)
def test_a_need_whose_subjects_are_impossible_returns_for_one_that_is_not(news):
    events = world(f"{WARD} {line(1)} {UNSEEN} (on-tick 10 {news})").step(20, events=True)
    assert len(deeds(events, "cure")) == 1
    assert len(of(events, "no-plan")) == 2


def test_impossible_subjects_are_tried_again_after_the_retry():
    events = world(f"{WARD} {line(1)} {UNSEEN}").step(100, events=True)
    assert when(events, "no-plan") == [1, 2, 66, 67]


def test_a_save_remembers_which_subjects_are_impossible(tmp_path):
    first = world(f"{WARD} {line(1)} {UNSEEN}").run(1)
    first.save(tmp_path / "ward.tick")
    second = tw.load(tmp_path / "ward.tick")
    assert second.step(10, events=True) == first.step(10, events=True)
