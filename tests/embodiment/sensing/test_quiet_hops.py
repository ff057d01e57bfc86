"""A traced run makes no quiet hops, so it is the oracle of one that does."""

import random

import pytest

import tickwork as tw


def walkers(seed):
    """Each option is one that could make a hop news, or an arrival more than a hop."""
    rng = random.Random(seed)
    pick, number = rng.choice, rng.randint

    def rarely(text):
        return text if rng.random() < 0.2 else ""

    return f"""
    (world walkers :seed {seed}) (grid {number(4, 9)} {number(4, 9)} {rarely(":capacity 3")})
    {rarely("(path p-0-0 p-3-3 :length 2)")} {rarely("(path p-1-0 p-3-2 :if ((wet p-1-0)))")}
    (things fish wolf wood) (predicate wet (place)) (predicate trail (place place))
    (predicate has (agent thing)) (predicate fed (agent))
    (stock fish :at (share 0.3) :amount {number(1, 3)} :regrows 1 :every {number(3, 20)})
    (stock wood :at (share 0.3)) {rarely("(fact (at fish p-2-2) :known true)")}
    {rarely("(fact (trail p-1-1 p-1-2))")}
    (on-tick 20 (put wolf p-1-1 1)) (on-tick 60 (take wolf p-1-1 1))
    (law rain :if ((is ?p place)) :chance 0.01 :does ((assert (wet ?p))))
    (law sun :if ((wet ?p)) :chance 0.03 :does ((retract (wet ?p))))
    {rarely("(law birth :chance 0.1 :does ((spawn folk random)))")}
    {rarely("(law death :if ((is ?a folk)) :chance 0.003 :does ((remove ?a)))")}
    {rarely("(law gust :if ((is ?a folk)) :chance 0.03 :does ((move ?a random)))")}
    {rarely("(law muster :if ((is ?a folk)) :chance 0.02 :does ((do ?a (go p-2-1) (wander))))")}
    {rarely("(rule damp (at fish ?p) :if ((wet ?p)))")}
    (sense sight :of (at wet trail) {rarely(":memory 15")})
    (action catch (?p - place) :pre ((at self ?p) (at fish ?p)) :add ((has self fish))
      :does ((take fish ?p 1)) :takes {number(1, 5)})
    (action eat () :pre ((has self fish)) :add ((fed self)) :del ((has self fish)))
    (action mop (?p - place) :pre ((at self ?p) (wet ?p)) :del ((wet ?p)))
    (reaction flee :on (at wolf ?p) :do ((wander) (wander)) :priority 5)
    (reaction shudder :on (at self p-1-2) :do ((wander)))
    (need hunger :goal (fed self) :start (uniform 0 0.5) :rises 0.015 :leak growl
      {rarely(":interrupts true")})
    (need tidiness :if ((wet ?p)) :goal (not (wet ?p)))
    (need home :goal (at self p-0-0) :rises 0.01)
    (kind folk :needs (hunger {rarely("tidiness")} {rarely("home")}) :senses (sight)
      :actions (go catch eat mop {rarely("explore")}) :reactions (flee {rarely("shudder")})
      :idle ((wander) {rarely("(go p-0-1)")}) :pace {pick([1, 2, 4, "(uniform 1 4)"])}
      {pick(["", f":memory {number(10, 60)}"])} {rarely(":learns true")}
      :blame {pick(["humble", "paranoid", "sceptic", "fatalist"])})
    (agents {number(6, 14)} :kind folk :at random)
    """


@pytest.mark.parametrize("seed", range(40))
def test_quiet_hops_change_nothing(seed):
    quiet, traced = tw.loads(walkers(seed)), tw.loads(walkers(seed))
    for _ in range(30):
        quiet.step(4)
        traced.step(4, events=True)
        assert quiet.digest() == traced.digest()


YARD = """(world yard) (grid 3 3) (things fish) (predicate wet (place)) {}
    (sense sight :of (at wet {})) (kind k :senses (sight) :idle ((wander)) :pace 1)
    (agent ann :kind k :at p-0-0)"""


def published_at_the_start(_):
    return tw.loads(YARD.format("(account till :balance 50 :at p-1-1)", "balanced"))


def patched_in_and_undone(folder):
    world = tw.loads(YARD.format("", ""))
    world.step(2)
    (folder / "new.world").write_text(
        YARD.format("(predicate muddy (place)) (fact (muddy p-1-1))", "muddy")
    )
    world.reload(folder / "new.world")
    world.command("(retract (muddy p-1-1))")
    return world


@pytest.mark.parametrize("make", [published_at_the_start, patched_in_and_undone])
def test_a_quiet_hop_sees_what_was_written_between_ticks(make, tmp_path):
    quiet, traced = make(tmp_path), make(tmp_path)
    quiet.step(60)
    traced.step(60, events=True)
    assert quiet.digest() == traced.digest()


@pytest.mark.parametrize("seed", range(40, 46))
def test_quiet_hops_go_on_alike_from_a_restored_state(seed):
    unbroken, restored = tw.loads(walkers(seed)), tw.loads(walkers(seed))
    for _ in range(30):
        restored.simulation.restore({k: v.copy() for k, v in restored.snapshot().items()}, False)
        unbroken.step(3)
        restored.step(3)
        assert unbroken.digest() == restored.digest()


def test_most_hops_of_villagers_need_no_percepts():
    def percepts(events):
        village, count = tw.load("village", people=200, threads=1), 0
        village.step(60)
        for _ in range(20):
            village.step(1, events=events)
            count += village.stage.substrates["minds"].pool.first.context.percepts.count
        return count

    assert percepts(events=False) < percepts(events=True) / 2
