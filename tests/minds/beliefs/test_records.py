import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tickwork.core.errors import Source
from tickwork.embodiment.load import aspects

MEADOW = """(world meadow :seed 3) (grid 6 6) (things berry nut) (predicate muddy (place))
(stock berry :at (share 0.5) :amount 2 :regrows 1 :every 9) (stock nut :at (share 0.5) :amount 4)
(law rain :if ((pick ?p (is ?p place))) :does ((assert (muddy ?p))) :every 3)
(law sun :if ((pick ?p (muddy ?p))) :does ((retract (muddy ?p))) :every 5)
(predicate fed (agent))
(action pick (?p - place) :pre ((at self ?p) (at berry ?p)) :add ((fed self))
  :does ((take berry ?p 1)))
(need hunger :goal (fed self) :rises 0.05)
(reaction hoard :on (at nut ?p 3) :do ((wander)))
(sense eyes :of (at) :range 1) (sense feet :of (muddy) :memory 15)
(kind mouse :senses (eyes feet) :needs (hunger) :actions (go pick) :reactions (hoard)
  :idle (wander) :memory 40)
(agents 8 :kind mouse :at random)"""


def beliefs(world):
    return [list(agent.beliefs.items()) for agent in world.agents if agent.beliefs]


def life(text):
    world = tw.loads(text)
    return [(world.step(20, events=True), beliefs(world)) for _ in range(5)]


def records_in(world):
    return len(world.snapshot()["minds.minds.records.cells"])


@pytest.mark.parametrize("seed", [None, *range(10)])
def test_minds_live_the_same_life_however_many_of_the_facts_have_bits(seed, monkeypatch):
    text = MEADOW if seed is None else random_world(seed, jobs=seed % 2)
    expected = life(text)
    for most in 0, 1:
        monkeypatch.setattr(aspects, "MOST_ASPECTS", most)
        assert life(text) == expected


@pytest.mark.parametrize(
    ("old", "new", "keeps_records"),
    [
        ("(things berry nut)", "(things moss nut berry)", True),
        ("(grid 6 6)", "(grid 40 6)", True),
        ("(sense feet :of (muddy)", "(sense feet :of (muddy at)", True),
        ("(kind mouse", "(filter dream :on (at nut ?p 9) :becomes ()) (kind mouse", False),
    ],
)
def test_what_was_seen_is_still_believed_under_a_model_with_other_bits(old, new, keeps_records):
    world = tw.loads(MEADOW)
    world.step(60)
    before = [dict(each) for each in beliefs(world)]
    assert records_in(world) > 20
    world.reload(Source("new", MEADOW.replace(old, new)))
    assert [dict(each) for each in beliefs(world)] == before
    assert (records_in(world) > 0) == keeps_records
    world.step(20)
