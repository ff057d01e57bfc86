"""History on random worlds of minds, with every domain, a lattice and Python on the same clock."""

import concurrent.futures
import random

import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tickwork.core.threads import Threads
from tickwork.world.persistence import history

EVERYTHING_ELSE = """
(kind clerk :senses (sight dial) :actions (go) :idle (wander) :reactions (scram))
(agent ada :kind clerk :at p-0-0) (agent bo :kind clerk :at p-0-1) (agent desk-agent :kind stone)
(gates vlan) (device rack :cycles 4) (device camera :shows vault :sense sight)
(cable rack camera :gate vlan) (control ada rack) (key ada vlan)
(contact clerk clerk :by email) (reads bo email :every 5)
(account purse :balance 60 :owner ada) (account till) (flow rent purse till :amount 3 :every 4)
(floor 3 1 :fade 1) (machine cpu :position (0 0))
(machine core :position (2 0) :serves (thought 1) :heat 3) (wire cpu core)
(predicate fraud (agent))
(desk reports :inbox desk-agent) (observer auditor :reads reports :weighs (fraud 1) :decay 0.25)
(contact clerk desk-agent :by filing :one-way true)
(alarm audit :of auditor :at 1 :does ((revoke ?subject vlan)))
(lattice 8) (body (4 4 4) :radius 1)
(probe glowing :of packets :from (0 0 0) :to (7 7 7) :at-least 20 :at p-0-0)
(sense dial :of (glowing) :range 2)
(action vent () :does ((knobs :catch_gate 64) (pay purse till 1)))
(reaction scram :on (glowing p-0-0) :do ((vent) (tell bo (glowing p-0-0) :by email)))
"""

COMMANDS = [
    "(put fish {place} {n})",
    "(take fish {place} {n})",
    "(move #{n} {place})",
    "(remove #{n})",
    "(spawn two {place})",
    "(do #{n} (go {place}) (catch {place}))",
    "(do bo (tell desk-agent (fraud ada) :by filing))",
    "(do ada (tell bo (at fish {place}) :by email))",
    "(pay purse till {n})",
    "(tap ada camera)",
    "(revoke ada vlan)",
    "(make-tokens cpu thought {n})",
    "(knobs :catch_gate {n})",
    "(beam ({n} {n} 4) :along (1 1 0) :length 3 :count 20 :nu 12)",
]


def hunch(senses):
    everyone = senses.match("(is ?a one) (at ?a ?p)")
    senses.show("?a", "(reeks ?p)", everyone[senses.random("hunch").random(len(everyone)) < 0.05])


def mixed(seed, **options):
    return tw.loads(random_world(seed) + EVERYTHING_ELSE, plugins=[tw.daemon(hunch)], **options)


def play(world, ticks, seed):
    """The digest after each tick of a run with random commands."""
    rng, digests = random.Random(seed), []
    for _ in range(ticks):
        for command in rng.sample(COMMANDS, rng.choice([0, 0, 1, 3])):
            place = f"p-{rng.randrange(2)}-{rng.randrange(2)}"
            world.command(command.format(place=place, n=rng.randint(1, 4)))
        world.step()
        digests.append(world.digest())
    return digests


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "PATIENCE", 0)
    monkeypatch.setattr("tickwork.world.world.INTERVAL", 16)


@pytest.mark.parametrize("seed", range(5))
def test_going_back_to_any_tick_gives_the_digest_that_the_run_had_there(seed, tmp_path):
    world = mixed(seed, threads=Threads(1 + seed % 3, grain=2))
    assert set(world.stage.substrates) >= {"reach", "economy", "work", "lattice", "minds"}
    digests = [world.digest(), *play(world, 70, seed)]
    assert world.history.checkpoints
    world.save(tmp_path / "run.tick")
    reopened = tw.load(tmp_path / "run.tick", plugins=[hunch])
    for tick in sorted(random.Random(seed).sample(range(70), 5), reverse=True):
        assert world.fork(tick).digest() == digests[tick]
        world.rewind(tick)
        assert world.digest() == digests[tick]
        fresh = reopened.fork(tick)
        assert play(world, 6, tick) == play(fresh, 6, tick)
        world.rewind(tick)


def test_a_fork_and_its_parent_never_affect_each_other_even_on_two_threads():
    parent = mixed(7)
    play(parent, 20, 0)
    expected = [play(parent.fork(), 40, seed) for seed in (1, 2)]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, [parent, parent.fork()], [40, 40], [1, 2])) == expected
    assert expected[0][-1] != expected[1][-1]


def test_watching_changes_nothing():
    watched, unwatched = mixed(8), mixed(8)
    for tick in range(40):
        first, *_, last = watched.agents
        first.why(), last.why("(glowing ?p)", past=False), last.describe(), watched.metrics()
        for substrate in watched.stage.substrates.values():
            substrate.view()
        assert play(watched, 1, tick) == play(unwatched, 1, tick)
    assert watched.witness.world.digest() == unwatched.fork(39).digest()
