"""Random colonies on changing maps, where each thread has its own chart, seals and dead ends."""

import random

import numpy as np
import pytest

import tickwork as tw
from tickwork.core.threads import Threads

TICKS = 60
PATH_EFFECTS = """
(law bridge :every 7 :if ((pick ?p (is ?p place)) (pick ?q (near ?p ?q 3))) :does ((connect ?p ?q)))
(law cut :every 2 :if ((pick ?p (is ?p place)) (pick ?q (path ?p ?q))) :does ((disconnect ?p ?q)))
"""


def random_colony(seed):
    rng, side = random.Random(seed), (12, 64)[seed % 2]

    def maybe(text):
        return text if rng.random() < 0.5 else ""

    marks = rng.choices(".#+~kP", (60, rng.choice([10, 32]), 4, 8, 1, 1), k=side * side)
    rows = " ".join(f'"{"".join(row)}"' for row in np.reshape(marks, (side, side)))
    return f"""(world colony :seed {seed} {maybe(":slice 50")})
    (things key) (predicate wall (place)) (predicate door (place)) (predicate post (place))
    (predicate bound-for (agent place)) (attribute mud (place))
    (grid {side} {side} {maybe(":neighbours 8")} {maybe(":wrap true")} {maybe(":capacity 1")}
      :blocked (or (wall ?p) (and (door ?p) (not (holds self key))))
      :opaque (or (wall ?p) (door ?p)) {maybe(":length (+ 1 (mud ?p))")})
    (tiles :rows ({rows}) {maybe(":known true")} :legend
      ("#" (wall ?p) "+" (door ?p) "k" (at key ?p) "~" (= (mud ?p) 2) "P" (post ?p)))
    (fact (post p-0-0)) {maybe("(places cellar) (path p-1-1 cellar :if ((holds self key)))")}
    (sense eyes :of (at wall door mud) :sight 5 {maybe(":cone 120")} {maybe(":agents true")})
    (sense ears :of (wall) :range 2)
    (action pick-up (?p - place) :pre ((at self ?p) (at key ?p))
      :does ((take key ?p) (put key self)))
    (need errand :if ((bound-for self ?p)) :goal (at self ?p))
    (kind k :needs (errand) :actions (go pick-up) :senses ({maybe("eyes")} {maybe("ears")}) :retry 9
      {maybe(":memory 25")} {maybe(":route-cost (/ (mud ?to) 3)")} {maybe(":idle (wander)")})
    (agents 8 :kind k) (agents 4 :kind k :holds (key 1) :pace 2)
    (law send :if ((is ?a k) (not (bound-for ?a ?any)) (pick ?p (post ?p)))
      :does ((assert (bound-for ?a ?p))))
    (law arrive :if ((bound-for ?a ?p) (near ?a ?p 1)) :does ((retract (bound-for ?a ?p))))
    (law build :if ((pick ?p (is ?p place))) :does ((assert (wall ?p))))
    (law breach :if ((pick ?p (wall ?p))) :does ((retract (wall ?p))))
    {PATH_EFFECTS * (seed % 3 == 0)}"""


def digests(world):
    return [world.step(1) or world.digest() for _ in range(TICKS)]


@pytest.mark.parametrize("seed", range(6))
def test_threads_saves_and_rewinds_change_nothing(seed, tmp_path):
    world = tw.loads(random_colony(seed), threads=1)
    places = [agent.place for agent in world.agents]
    expected = digests(world)
    assert places != [agent.place for agent in world.agents]
    assert digests(tw.loads(random_colony(seed), threads=Threads(3, grain=2))) == expected
    world.rewind(20 + seed)
    world.save(tmp_path / "run.tick")
    for each in world, tw.load(tmp_path / "run.tick"):
        each.step(TICKS - each.tick)
        assert each.digest() == expected[-1]


def test_one_who_moves_as_a_path_changes_goes_on_perceiving():
    world = tw.loads(
        """(world w) (places a b c d) (path a b) (things fish) (sense eyes :of (at) :range 1)
        (kind k :senses (eyes) :actions (go)) (agent ann :kind k :at a)
        (on-tick 2 (move ann c) (connect c d)) (on-tick 4 (put fish d 1))"""
    )
    assert "(at fish d)" in [e["term"] for e in world.step(5, events=True) if "term" in e]
