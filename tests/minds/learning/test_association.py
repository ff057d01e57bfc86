import functools
import statistics

import pytest

import tickwork as tw
from tests.minds.kit import of, trace, when

SMALL = {"side": 3, "folk": 40, "cooks": 10, "thieves": 10}


@functools.cache
def history(**settings):
    return tw.load("culture", **SMALL, **settings).step(4000, events=True)


def lessons(events):
    learned = (e for e in of(events, "learn") if e["provenance"] != "derived")
    return {(e["term"], e.get("symbol")) for e in learned}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_culture_grows_from_nothing(seed):
    culture = tw.load("culture", seed=seed)
    assert set(culture.metrics().values()) == {0}
    culture.step(4000)
    assert min(culture.metrics().values()) >= 0.1


def test_without_leaks_nothing_is_learned_though_people_still_hum():
    events = history(leaks=False)
    assert any("hum" in e["term"] for e in of(events, "percept"))
    assert lessons(events) == set()


@pytest.mark.parametrize(("hunger", "fatigue"), [("growl", "yawn"), ("yawn", "growl")])
def test_what_is_learned_follows_the_symbols_and_never_the_one_that_predicts_nothing(
    hunger, fatigue
):
    assert lessons(history(**{"hunger-sign": hunger, "fatigue-sign": fatigue})) == {
        (f"{hunger}-means-hunger", None),
        (f"{fatigue}-means-fatigue", None),
        ("complain", hunger),
        ("mask", fatigue),
    }


def test_lore_is_both_abduced_and_transmitted():
    events = history(**{"hunger-sign": "growl", "fatigue-sign": "yawn"})
    assert {"abduced", "transmitted"} <= {e["provenance"] for e in of(events, "learn")}


def test_complaining_is_planned_like_any_action_and_brings_help_sooner():
    events = trace(
        """(places camp) (things fish) (predicate has (agent thing)) (predicate fed (agent))
        (sense sight :of (at has fed distressed) :agents true)
        (action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
        (action feed (?who - agent) :add ((has ?who fish)))
        (need hunger :goal (fed self) :rises 0.01 :leak growl)
        (need care :if ((distressed ?who growl)) :goal (has ?who fish))
        (kind child :needs (hunger) :senses (sight) :actions (eat) :learns true :leaks-at 0.8)
        (kind parent :needs (care) :senses (sight) :actions (feed))
        (agent a :kind child :at camp) (agent b :kind parent :at camp)""",
        1500,
    )
    (learned,) = when(events, "learn", "complain")
    plans = [e for e in of(events, "plan", "a") if e["tick"] > learned]
    assert (plans[0]["steps"], plans[0]["by"]) == (["(complain)", "(eat)"], "goap")
    hungry, meals = when(events, "percept", "(not (fed self))", "a"), when(events, "done", "(eat)")
    waits = [(ate - since, ate > learned + 50) for since, ate in zip(hungry, meals, strict=False)]
    before, after = ([wait for wait, late in waits if late == which] for which in (False, True))
    assert statistics.median(after) < statistics.median(before) / 2


def test_one_that_masks_is_stalled_without_being_seen_to_be():
    events = history(**{"hunger-sign": "growl", "fatigue-sign": "yawn"})
    lesson = next(e for e in of(events, "learn") if e["term"] == "mask")
    who = lesson["agent"]
    until = min([*when(events, "forget", "mask", who), 4000])
    later = [e for e in events if e["agent"] == who and lesson["tick"] + 20 < e["tick"] < until]
    assert when(later, "stall", "(rested self)")
    assert not when(later, "leak", "yawn")


@pytest.mark.filterwarnings("ignore:.*none of its actions")
def test_an_answer_on_the_very_next_tick_counts_as_following_the_symbol():
    world = tw.loads("""(world w) (predicate rocked (agent))
        (need comfort :goal (rocked self) :start 0.5 :leak cry)
        (law rock :if ((distressed ?who cry)) :does ((assert (rocked ?who))))
        (kind baby :needs (comfort) :learns true) (agent ada :kind baby)""")
    assert lessons(world.step(1500, events=True)) == {("complain", "cry")}
