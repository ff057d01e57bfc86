import pytest

from tests.minds.kit import fishing, line, of, terms, trace, when, world

CHORES = """
(places home)
(predicate swept (agent)) (predicate dusted (agent)) (predicate safe (agent))
(action sweep () :add ((swept self)) :takes 4)
(action dust () :pre ((swept self)) :add ((dusted self)) :takes 4)
(action hide () :add ((safe self)))
(need tidy :goal (dusted self) :start 0.5 :rises 0)
"""


def chores(fear, traits):
    return trace(
        f"""{CHORES} (need fear :goal (safe self) {fear})
        (kind k :needs (tidy fear) :actions (sweep dust hide) {traits})
        (agent a :kind k :at home)""",
        14,
    )


@pytest.mark.parametrize(
    ("commitment", "acts"),
    [
        ("open-minded", ["(sweep)", "(hide)", "(dust)"]),
        ("single-minded", ["(sweep)", "(dust)", "(hide)"]),
        ("blind", ["(sweep)", "(dust)", "(hide)"]),
    ],
)
def test_only_the_open_minded_switch_to_a_more_insistent_goal(commitment, acts):
    assert terms(chores(":rises 0.25", f":commitment {commitment}"), "act")[:3] == acts


@pytest.mark.parametrize(("weight", "second"), [(0.62, "(dust)"), (0.63, "(hide)")])
def test_a_rival_must_clear_the_hysteresis(weight, second):
    assert terms(chores(":rises 0.25", f":weights (fear {weight})"), "act")[1] == second


def test_a_deadline_raises_a_goal_above_its_rival():
    fear = ":start 0.3 :rises 0 :wakes 0.3"
    assert terms(chores(fear, ""), "act")[1] == "(dust)"
    assert terms(chores(f"{fear} :deadline 10", ""), "act")[1] == "(hide)"


def test_a_tie_goes_to_the_need_declared_first():
    events = trace(
        f"""{CHORES} (need fear :goal (safe self) :start 0.5 :rises 0)
        (kind k :needs (fear tidy) :actions (sweep dust hide)) (agent a :kind k :at home)""",
        1,
    )
    assert terms(events, "goal") == ["(dusted self)"]


def test_a_tenth_a_tick_wakes_after_exactly_ten_ticks_and_restarts_when_met():
    events = trace(
        f"""{CHORES} (need fear :goal (safe self) :rises 0.1 :wakes 1)
        (kind k :needs (fear) :actions (hide)) (agent a :kind k :at home)""",
        25,
    )
    assert when(events, "goal") == [10, 22]


@pytest.mark.parametrize(("commitment", "casts"), [("blind", 1), ("single-minded", 0)])
def test_only_the_blind_go_on_with_a_plan_that_they_can_see_will_fail(commitment, casts):
    world = fishing(
        f"{line(1)} (agent a :kind fisher :at p-0-0) (belief (a) (at fish p-1-0))",
        f":commitment {commitment}",
    )
    assert terms(world.step(8, events=True), "act").count("(catch p-1-0)") == casts


WOLVES = """
(places a b c) (path a b) (path b c) (path c a) (things wolf mouse)
(predicate rested (agent))
(sense sight :of (at) :range 5)
(action sleep () :add ((rested self)) :takes 10)
(action shout () :takes 3)
(action squeak ())
(need fatigue :goal (rested self) :start 1)
(reaction alarm :on (at wolf ?p) :do ((shout) (shout)) :priority 5)
(reaction start :on (at mouse ?p) :do ((squeak)) :priority 2)
(kind k :needs (fatigue) :senses (sight) :actions (sleep) :reactions (start alarm))
(agent x :kind k :at a)
"""


def test_one_wolf_in_a_ring_is_one_percept_and_one_reaction_which_interrupts():
    events = trace(f"{WOLVES} (on-tick 4 (put wolf b 1))", 14)
    assert when(events, "percept", "(at wolf b)") == when(events, "react") == [4]
    assert terms(events, "act") == ["(sleep)", "(shout)", "(shout)", "(sleep)"]
    assert "(sleep)" not in terms(events, "done")


def test_a_lower_reaction_cannot_interrupt_and_the_same_one_restarts():
    events = trace(
        f"{WOLVES} (on-tick 4 (put wolf b 1)) (on-tick 5 (put mouse a 1)) "
        "(on-tick 8 (put wolf c 1))",
        15,
    )
    assert terms(events, "react") == ["alarm", "alarm"]
    assert when(events, "act", "(shout)") == [4, 7, 10, 13]


def test_a_shelved_goal_gives_way_and_returns_after_its_retry():
    events = trace(
        f"""{CHORES} (need fear :goal (safe self) :start 0.9 :rises 0)
        (kind k :needs (tidy fear) :actions (sweep dust) :retry 20) (agent a :kind k :at home)""",
        45,
    )
    assert when(events, "no-plan") == [1, 21, 41]
    assert terms(events, "done") == ["(sweep)", "(dust)"]


def test_a_shelved_goal_that_becomes_possible_is_taken_up_at_once():
    world = fishing("(places pond) (agent a :kind fisher :at pond) (on-tick 9 (put fish pond 1))")
    assert when(world.step(12, events=True), "plan") == [9]


def test_wanderers_leave_a_leaf_and_the_trapped_only_wait():
    events = trace(
        """(places leaf hub sink island) (path leaf hub) (path hub sink :one-way true)
        (kind k :idle (wander) :pace 3)
        (agent a :kind k :at leaf) (agent b :kind k :at sink) (agent c :kind k :at island)""",
        10,
    )
    assert of(events, "done", "a")[0]["to"] == "hub"
    for agent, place in [("b", "sink"), ("c", "island")]:
        assert [(e["tick"], e["to"]) for e in of(events, "done", agent)] == [
            (tick, place) for tick in (4, 7, 10)
        ]


NOISES = """
(places attic hall yard) (path hall yard)
(predicate noise (place)) (predicate searched (place))
(fact (noise attic) :known true) (fact (noise yard) :known true)
(action search (?p - place) :pre ((at self ?p)) :add ((searched ?p)))
(need investigate :if ((noise ?p)) :goal (searched ?p))
(kind k :needs (investigate) :actions (go search)) (agent a :kind k :at hall)
"""


def test_a_need_shelved_after_serving_another_subject_goes_on_alike_in_a_fork():
    stuck = world(NOISES).run(12)
    assert stuck.fork().run(3).digest() == stuck.run(3).digest()


def test_a_need_that_wakes_on_belief_serves_each_subject_that_it_can():
    events = trace(NOISES, 10)
    assert terms(events, "done") == ["(go yard)", "(search yard)"]
    assert set(terms(events, "no-plan")) == {"(searched attic)"}


def test_a_drive_toward_a_place_conjures_nothing_and_rests_when_it_is_reached():
    events = trace(
        f"""{line(3)} (need pilgrimage :goal (at self p-3-0) :rises 0.1)
        (kind k :needs (pilgrimage) :actions (go)) (agent a :kind k :at p-0-0)""",
        30,
    )
    assert when(events, "goal") == [5]
    assert terms(events, "done") == ["(go p-1-0)", "(go p-2-0)", "(go p-3-0)"]


def test_a_drive_whose_goal_only_a_rule_concludes_rests_when_that_is_believed():
    events = trace(
        """(places a) (things axe) (predicate equipped (agent))
        (rule r (equipped self) :if ((holds self axe))) (action forge () :does ((put axe self)))
        (need n :goal (equipped self) :start 0.5 :rises 0.1) (on-tick 5 (take axe ada))
        (kind k :needs (n) :actions (forge) :rules (r)) (agent ada :kind k)""",
        12,
    )
    assert (when(events, "goal"), when(events, "done")) == ([1, 8], [3, 10])
    assert not when(events, "no-plan")


def test_a_filter_on_something_else_does_not_make_a_bodily_reaction_fire_again():
    events = trace(
        """(places a) (things dust) (predicate sick (agent)) (on-tick 2 (assert (sick ada)))
        (filter f :on (at dust ?p) :becomes ()) (action cough ())
        (reaction r :on (sick self) :do ((cough))) (kind k :reactions (r)) (agent ada :kind k)""",
        8,
    )
    assert when(events, "react") == [2]


def test_failures_with_successes_between_them_do_not_shelve_a_goal():
    events = trace(
        """(places a) (things wood) (predicate dry ())
        (law sun :every 3 :from 1 :does ((assert (dry))))
        (law rain :every 3 :does ((retract (dry))))
        (action chop () :really ((dry)) :does ((put wood self)))
        (need n :goal (holds self wood 6) :start 1 :rises 0)
        (kind k :needs (n) :actions (chop)) (agent ada :kind k)""",
        24,
    )
    assert len(when(events, "done")) == 6
    assert len(when(events, "failed")) > 3
    assert not when(events, "no-plan")


def test_an_idle_mind_does_not_stroll_off_just_before_a_need_wakes():
    events = trace(
        f"""{line(3)} (predicate fed (agent)) (action eat () :add ((fed self)))
        (need hunger :goal (fed self) :rises 0.04)
        (kind k :needs (hunger) :actions (go eat) :idle (wander) :pace 5) (agent a :kind k)""",
        14,
    )
    assert (when(events, "goal"), when(events, "act")) == ([13], [1, 6, 14])
