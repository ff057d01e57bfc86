"""Goals that cannot be met, however often they are woken, leave room for those that can."""

import pytest

from tests.minds.kit import terms, trace, when

WARD = """
(grid 4 1) (things dose) (attribute fever (agent))
(predicate spill (place)) (fact (spill p-3-0) :known true)
(sense eyes :of (at fever spill) :sight 9 :agents true)
(law worsen :if ((is ?a patient)) :does ((add (fever ?a) 1)))
(action treat (?x - patient) :pre ((near self ?x 1) (holds self dose)) :does ((set (fever ?x) 0)))
(action mop (?p - place) :pre ((at self ?p) (spill ?p)) :del ((spill ?p)) :takes 5)
(need care :if ((is ?x patient) (> (fever ?x) 90)) :goal (<= (fever ?x) 20) {care})
(need tidy :if ((spill ?p)) :goal (not (spill ?p)))
(kind patient :values (fever 100))
(kind nurse :needs (care tidy) :weights (care 5) :senses (eyes) :actions (go treat mop {acts})
  :defers never)
(agent ned :kind nurse :at p-1-0)
"""


def ward(patients, care="", acts="", more="", header="", ticks=40):
    beds = " ".join(f"(agent sick-{n} :kind patient :at p-0-0)" for n in range(patients))
    return trace(f"{WARD.format(care=care, acts=acts)} {beds} {more}", ticks, header)


@pytest.mark.parametrize("care", ["", ":interrupts true"])
@pytest.mark.parametrize("patients", [1, 2, 5])
def test_patients_who_cannot_be_helped_do_not_keep_a_nurse_from_mopping(patients, care):
    assert "(mop p-3-0)" in terms(ward(patients, care), "done")


def test_nor_do_they_when_each_thought_is_outdated_before_it_ends():
    assert "(mop p-3-0)" in terms(ward(2, header=":slice 10", ticks=150), "done")


def test_nor_when_she_asks_about_them_after_each_failure():
    events = ward(2, acts="ask", ticks=60)
    assert any(term.startswith("(ask") for term in terms(events, "act"))
    assert "(mop p-3-0)" in terms(events, "done")


def test_a_need_that_has_given_way_comes_first_again_once_it_can_be_met():
    events = ward(2, more="(on-tick 8 (put dose ned 1))")
    treated = [when(events, "done", f"(treat sick-{n})")[0] for n in range(2)]
    assert max(treated) < when(events, "done", "(mop p-3-0)")[0]


def test_hopeless_needs_take_turns_with_a_lesser_one_that_was_hopeless_too():
    wishes = " ".join(
        f"(predicate has-{n} (agent)) (need wish-{n} :goal (has-{n} self) :start 1)"
        f"(action get-{n} () :pre ((holds self gem)) :add ((has-{n} self)))"
        for n in range(3)
    )
    events = trace(
        f"""(things gem broom) (predicate swept (agent)) {wishes}
        (action sweep () :pre ((holds self broom)) :add ((swept self)))
        (need tidy :goal (swept self) :start 0.5 :rises 0)
        (kind k :needs (wish-0 wish-1 wish-2 tidy) :actions (get-0 get-1 get-2 sweep)
          :retry 2 :defers never)
        (agent a :kind k) (on-tick 20 (put broom a 1))""",
        30,
    )
    assert terms(events, "no-plan").count("(swept self)") >= 2
    assert terms(events, "done") == ["(sweep)"]


def test_a_builder_with_one_log_of_two_knows_at_once_that_there_is_no_way():
    """It must stand beside the site, so a search forward would try every place on the map."""
    events = trace(
        """(grid 30 30) (things log) (predicate built (place)) (attribute skill (agent))
        (action pick-up (?p - place) :pre ((at self ?p) (at log ?p))
          :does ((take log ?p 1) (put log self 1) (add (skill self) 1)))
        (action stack () :pre ((at self p-0-0)) :does ((take log self 1) (put log p-0-0 1)))
        (action build (?p - place) :pre ((near self ?p 1) (not (at self ?p))) :add ((built ?p))
          :does ((take log self 2)) :takes (- 40 (skill self)))
        (need building :if () :goal (built p-9-9))
        (kind k :needs (building) :actions (go pick-up stack build) :holds (log 1))
        (agent ada :kind k :at p-5-5)""",
        1,
        ":budget 2000",
    )
    assert when(events, "no-plan") == [1]


def test_a_builder_whose_hands_are_full_for_good_does_not_try_every_place_on_the_map():
    events = trace(
        """(grid 30 30) (things log ore) (predicate built (place)) (fact (at log p-7-7) :known true)
        (action pick-up (?p - place) :pre ((at self ?p) (at log ?p)) :does ((put log self 1)))
        (action build (?p - place) :pre ((near self ?p 1) (not (at self ?p))) :add ((built ?p))
          :does ((take log self 2)))
        (need building :if () :goal (built p-9-9))
        (kind k :needs (building) :actions (go pick-up build) :holds (ore 4) :carries 5)
        (agent ada :kind k :at p-5-5)""",
        1,
        ":budget 10000",
    )
    assert when(events, "no-plan") == [1]


def test_a_builder_who_stands_on_the_site_steps_aside():
    events = trace(
        """(grid 30 30) (predicate built (place)) (need building :if () :goal (built p-9-9))
        (action build (?p - place) :pre ((near self ?p 1) (not (at self ?p))) :add ((built ?p)))
        (kind k :needs (building) :actions (go build)) (agent ada :kind k :at p-9-9)""",
        5,
    )
    assert terms(events, "done")[1:] == ["(build p-9-9)"]
