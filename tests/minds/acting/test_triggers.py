from tests.minds.kit import of, terms, trace, when, world
from tickwork.core import limits

BELLS = """
(grid 41 1) (predicate ringing (place)) (predicate logged (place)) (predicate fire ())
(sense ear :of (ringing fire) :range 40)
(action log (?p - place) :add ((logged ?p)) :takes 3) (action shout ())
(reaction note :on (ringing ?p) :if ((ringing ?p)) :do ((log ?p)))
(reaction alarm :on (fire) :do ((shout)) :priority 5)
(kind clerk :senses (ear) :reactions (note alarm) :actions (log))
(agent ada :kind clerk :at p-0-0)
"""


def ring(tick, *bells):
    return "".join(f"(on-tick {tick} (assert (ringing p-{bell}-0)))" for bell in bells)


def test_triggers_that_come_together_or_meanwhile_each_get_their_turn():
    events = trace(BELLS + ring(2, 1, 2, 3) + ring(3, 4), 20)
    assert terms(events, "done") == [f"(log p-{bell}-0)" for bell in (1, 2, 3, 4)]
    assert when(events, "done") == [5, 8, 11, 14]


def test_why_names_the_trigger_of_the_running_reaction_and_those_that_wait():
    why = world(BELLS + ring(2, 1, 2) + ring(3, 4)).run(6).agents["ada"].why(past=False)
    assert "the reaction note to (ringing p-2-0) at tick 2" in why
    assert why.find("triggers")[0]["triggers"] == ["(ringing p-4-0)"]


def test_a_trigger_whose_condition_has_ended_by_its_turn_is_passed_over():
    events = trace(BELLS + ring(2, 1, 2, 3) + "(on-tick 3 (retract (ringing p-2-0)))", 20)
    assert terms(events, "done") == ["(log p-1-0)", "(log p-3-0)"]


def test_a_higher_reaction_goes_first_and_the_lower_that_came_with_it_follow():
    events = trace(BELLS + ring(2, 1, 2) + "(on-tick 2 (assert (fire)))", 20)
    assert terms(events, "done") == ["(shout)", "(log p-1-0)", "(log p-2-0)"]


def test_triggers_beyond_the_bound_are_overlooked_and_the_trace_says_so():
    events = trace(BELLS + ring(2, *range(40)), 130)
    assert len(of(events, "done")) == limits.TRIGGERS
    assert len(of(events, "overlook")) == 40 - limits.TRIGGERS


def test_a_pursuer_heads_for_where_its_quarry_is_now():
    events = trace(
        """(grid 9 1) (sense eyes :of (at) :range 8 :agents true) (kind hare)
        (reaction chase :on (at ?who ?p) :if ((is ?who hare)) :do ((go ?p)))
        (kind hound :senses (eyes) :reactions (chase)) (agent rex :kind hound :at p-4-0)
        (agent pip :kind hare :at p-8-0) (on-tick 2 (move pip p-2-0))""",
        12,
    )
    assert terms(events, "done") == [f"(go p-{x}-0)" for x in (5, 4, 3, 2)]
