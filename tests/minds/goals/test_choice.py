import pytest

from benchmarks.liveness import is_live
from tests.minds.kit import of, terms, trace, when, world


def mine(traits):
    return world(
        f"""(things ore) (predicate fed (agent)) (predicate shift ()) (fact (shift) :known true)
        (sense sight :of (at)) (action dig () :does ((put ore here 1)) :takes 2)
        (action eat () :add ((fed self))) (need work :if ((shift)) :goal (at ore here 1000))
        (need hunger :goal (fed self) :rises 0.02) (agent ada :kind miner)
        (kind miner :needs (hunger work) :actions (dig eat) :senses (sight) {traits})"""
    )


@pytest.mark.parametrize("traits", ["", ":hysteresis 0", ":hysteresis 2"])
def test_a_full_drive_interrupts_a_standing_job_of_equal_weight(traits):
    meals = when(mine(traits).step(200, events=True), "done", "(eat)")
    assert len(meals) == 3
    assert 50 <= meals[0] <= 55


def test_a_need_that_a_job_outweighs_grows_overdue_and_has_its_turn():
    miner = mine(":weights (work 2)")
    assert "being overdue" in miner.run(150).agents["ada"].why("hunger")
    assert len(when(miner.step(100, events=True), "done", "(eat)")) == 1


def test_a_mind_that_defers_for_ever_keeps_strictly_to_its_weights():
    assert "(eat)" not in terms(
        mine(":weights (work 2) :defers never").step(900, events=True), "done"
    )


@pytest.mark.parametrize(("weight", "rises"), [(1.3, 0.05), (3, 0.05), (3, 0.2)])
def test_two_pressing_needs_at_opposite_ends_are_both_met(weight, rises):
    events = trace(
        f"""(grid 21 1) (predicate fed (agent)) (predicate quenched (agent))
        (action eat () :pre ((at self p-0-0)) :add ((fed self)))
        (action drink () :pre ((at self p-20-0)) :add ((quenched self)))
        (need hunger :goal (fed self) :start 0.5 :rises {rises})
        (need thirst :goal (quenched self) :start 0.5 :rises {rises})
        (kind k :needs (hunger thirst) :weights (hunger {weight}) :actions (go eat drink))
        (agent ada :kind k :at p-10-0)""",
        1200,
    )
    assert min(terms(events, "done").count(act) for act in ("(eat)", "(drink)")) >= 2


@pytest.mark.parametrize("seed", range(8))
def test_where_there_is_time_for_every_need_none_stays_open_for_ever(seed):
    assert is_live(seed)


def camp(flee="", sleep="", traits=""):
    return world(
        f"""(places bed cellar) (path bed cellar) (predicate rested (agent))
        (predicate hurt (agent)) (action sleep () :add ((rested self)) :takes 40 {sleep})
        (need tired :goal (rested self) :start 1 :rises 0)
        (need flee :if ((hurt self)) :goal (at self cellar) {flee})
        (kind c :needs (tired flee) :actions (go sleep) {traits}) (agent ada :kind c :at bed)
        (on-tick 12 (assert (hurt ada)))"""
    )


@pytest.mark.parametrize(
    ("flee", "weight", "leaves"),
    [
        ("", 9, 43),
        (":interrupts true", 9, 13),
        (":interrupts true", 1, 43),
        (":interrupts true :deadline 30", 0.5, 29),
    ],
)
def test_a_need_that_interrupts_cuts_the_step_short_on_the_tick_that_it_wins(flee, weight, leaves):
    events = camp(flee, traits=f":weights (flee {weight})").step(50, events=True)
    assert when(events, "act", "(go cellar)") == [leaves]


@pytest.mark.parametrize(("sleep", "wakes"), [("", 55), (":resumable true", 45)])
def test_resumable_work_is_kept_when_it_is_cut_short(sleep, wakes):
    events = camp(":interrupts true", sleep, ":weights (flee 9)").step(60, events=True)
    assert when(events, "done", "(sleep)") == [wakes]


def test_why_tells_of_a_step_that_was_broken_off_and_the_work_that_is_left():
    why = (
        camp(":interrupts true", ":resumable true", ":weights (flee 9)").run(13).agents["ada"].why()
    )
    assert "it broke off (sleep) at tick 12, for a need that interrupts" in why
    assert "it left (sleep) unfinished, with 30 ticks of work to go" in why


@pytest.mark.parametrize(
    ("more", "stops"),
    [("", [5]), (":commitment blind", []), (":needs ()) (on-tick 1 (do bo (chop wood))", [])],
)
def test_a_step_stops_when_its_precondition_is_seen_to_be_gone(more, stops):
    events = trace(
        f"""(places wood) (predicate tree (place)) (fact (tree wood)) (sense eyes :of (tree))
        (action chop (?p - place) :pre ((at self ?p) (tree ?p)) :del ((tree ?p)) :takes 40)
        (need work :if ((tree ?p)) :goal (not (tree ?p))) (on-tick 5 (retract (tree wood)))
        (kind d :needs (work) :senses (eyes) :actions (chop)) (agent bo :kind d {more})""",
        45,
    )
    assert when(events, "stop") == stops
    assert len(of(events, "failed")) == 1 - len(stops)


def test_a_subject_that_keeps_proving_absent_is_tried_less_and_less_often_until_it_is_seen():
    events = trace(
        """(places ward away) (predicate sick (agent)) (sense eye :of (at sick) :agents true)
        (action cure (?w - agent ?p - place) :pre ((at self ?p) (at ?w ?p)) :del ((sick ?w)))
        (need care :if ((sick ?w)) :goal (not (sick ?w))) (kind patient)
        (kind doctor :needs (care) :senses (eye) :actions (cure) :retry 10)
        (agent doc :kind doctor :at ward) (agent bo :kind patient :at away :facts ((sick self)))
        (belief (doc) (sick bo)) (on-tick 400 (move bo ward))""",
        405,
    )
    assert when(events, "no-plan") == [1, 11, 51, 211]
    assert when(events, "done") == [402]
