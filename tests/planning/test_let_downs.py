import pytest

import tickwork as tw
from tests.minds.kit import FISHER, FISHING, fishing, of, terms
from tickwork.core.errors import Source

# She can see fish in the two near ponds, but they never bite.
PONDS = """(places one two road quiet) (path one two) (path two road) (path road quiet)
    (stock fish :at (one two quiet)) (agent ada :kind fisher :at one)
    (fact (at fish one) :known true) (fact (at fish two) :known true)
    (fact (at fish quiet) :known true)
    (action angle (?p - place) :pre ((at self ?p) (at fish ?p)) :really ((at self quiet))
      :add ((has self fish)))"""


def angling(traits="", places=""):
    own = f":at one :actions (go angle eat) :retry 1 {traits})"
    ponds = PONDS.replace(":at one)", own).replace("(places", f"(places {places}")
    return f"(world ponds) {FISHING} (kind fisher {FISHER}) {ponds}"


@pytest.mark.parametrize("traits", ["", ":deliberate (fol-plan goal)", ":reach 3"])
def test_a_mind_that_keeps_failing_at_near_places_tries_a_further_one(traits):
    events = tw.loads(angling(traits)).step(40, events=True)
    assert terms(events, "done")[-2:] == ["(angle quiet)", "(eat)"]
    assert len(of(events, "failed")) <= 4


def test_a_habit_avoids_a_place_that_has_let_it_down_and_forgives_it_in_time():
    test = fishing(
        """(places pond lake) (path pond lake) (stock fish :at pond :amount 9)
        (stock fish :at lake) (fact (at fish lake) :known true)
        (need chore :if ((not (fed self))) :goal (fed self))
        (agent ada :kind fisher :at pond :needs (chore))
        (on-tick 10 (retract (fed ada))) (on-tick 12 (take fish pond 8))
        (on-tick 13 (put fish pond 8))
        (on-tick 20 (move ada pond) (retract (fed ada)))
        (on-tick 80 (move ada pond) (retract (fed ada)))""",
    )
    catches = [term for term in terms(test.step(90, events=True), "done") if "catch" in term]
    assert catches == ["(catch pond)", "(catch lake)", "(catch lake)", "(catch pond)"]


def test_let_downs_survive_a_save_and_a_patch_that_renumbers_the_places(tmp_path):
    test, path = tw.loads(angling()).run(5), tmp_path / "a.tick"
    test.save(path)
    reopened, patched = tw.load(path), tw.load(path)
    patched.reload(Source("patch", angling(places="attic")))
    expected = terms(test.step(30, events=True), "act")
    assert [terms(each.step(30, events=True), "act") for each in (reopened, patched)] == [
        expected
    ] * 2


def test_a_mind_that_every_place_has_let_down_keeps_to_fast_thought():
    text = angling().replace("(fact (at fish quiet) :known true)", "")
    plans = of(tw.loads(text).step(20, events=True), "plan")
    assert (plans[-1]["by"], plans[-1]["fuel"] <= plans[0]["fuel"] + 5) == ("goap", True)
