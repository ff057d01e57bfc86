"""A need whose weight or drive depends on its subject."""

import pytest

import tickwork as tw
from tests.minds.kit import of, terms, world

WARD = """(grid 9 1) (attribute fever (agent)) (sense eyes :of (at fever) :range 9 :agents true)
(action treat (?x - patient) :pre ((near self ?x 0)) :does ((set (fever ?x) 0)) :takes 6)
(kind patient) (agent nell :kind nurse :at p-0-0)
(agent mild :kind patient :at p-1-0 :values (fever 45))
(agent twin :kind patient :at p-8-0 :values (fever 70))
(agent grave :kind patient :at p-5-0 :values (fever 70))
"""
CARE = "(need care :if ((is ?x patient) (> (fever ?x) 40)) :goal (<= (fever ?x) 20) {})"
NURSE = "(kind nurse :needs (care {}) :senses (eyes) :actions (go treat) {})"
BY_FEVER = ":weights (care (/ (fever ?x) 50))"


def treated(text, ticks=50):
    done = terms(world(WARD + text).step(ticks, events=True), "done")
    return [term[len("(treat ") : -1] for term in done if "treat" in term]


@pytest.mark.parametrize(
    ("need", "kind", "order"),
    [
        ("", "", "mild grave twin"),
        ("", BY_FEVER, "grave twin mild"),
        (":drive (/ (fever ?x) 100) :wakes 0.4", "", "grave twin mild"),
        (":drive (/ (fever ?x) 100)", "", "grave twin"),
    ],
)
def test_the_most_insistent_subject_comes_first_and_then_the_nearest(need, kind, order):
    assert treated(CARE.format(need) + NURSE.format("", kind)) == order.split()


def test_another_need_takes_its_turn_among_the_subjects():
    rest = "(need rest :if ((> (fever mild) 0)) :goal (at self p-7-0))"
    weights = ":weights (care (/ (fever ?x) 50) rest 1.2)"
    events = world(WARD + CARE.format("") + rest + NURSE.format("rest", weights)).step(
        28, events=True
    )
    assert [event["need"] for event in of(events, "goal")][:4] == ["care", "care", "rest", "care"]


@pytest.mark.parametrize(("fever", "first"), [(75, "grave"), (500, "mild")])
def test_a_walk_is_given_up_only_for_a_much_graver_subject(fever, first):
    worse = f"(on-tick 4 (set (fever mild) {fever}))"
    assert treated(CARE.format("") + NURSE.format("", BY_FEVER) + worse)[0] == first


@pytest.mark.parametrize(("option", "first"), [("", "grave"), (":interrupts true", "mild")])
def test_a_step_is_cut_short_for_a_graver_subject_if_the_need_interrupts(option, first):
    worse = "(on-tick 9 (set (fever mild) 500))"
    assert treated(CARE.format(option) + NURSE.format("", BY_FEVER) + worse)[0] == first


def test_a_weight_may_use_a_variable_that_the_goal_does_not():
    alarm = "(need alarm :if ((is ?x patient)) :goal (at self p-8-0))"
    weights = ":weights (alarm (/ (fever ?x) 10))"
    nell = (
        world(WARD + CARE.format("") + alarm + NURSE.format("alarm", weights)).run(3).agents["nell"]
    )
    assert "weight 7" in nell.why()


def test_a_weight_cannot_use_a_variable_that_the_need_does_not_have():
    with pytest.raises(tw.BadInput, match=r"\?y"):
        world(WARD + CARE.format("") + NURSE.format("", ":weights (care (fever ?y))"))
