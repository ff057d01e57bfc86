import random

import pytest

import tickwork as tw
from tests.minds.kit import believes
from tickwork.core.threads import Threads

WARD = """(world ward) (places here) (things pill cup)
    (predicate sick (agent)) (predicate has (agent thing))
    (sense sight :of (at) :agents true)
    (action dose (?a - agent) :pre ((at ?a here)) :add ((has ?a pill)) :del ((sick ?a)))
    (law ail :if ((is ?a patient)) :chance 0.2 :does ((assert (sick ?a)) (retract (has ?a pill))))
    (law birth :every 7 :does ((spawn patient here :as ?new) (assert (has ?new cup))))
    (law death :if ((is ?a patient) (has ?a cup) (sick ?a)) :chance 0.1 :does ((remove ?a)))
    (kind stone) (kind patient :senses (sight) :actions (dose) :idle ((dose self)))
    (agents 3 :kind stone :at here) (agents 5 :kind patient :at here)"""


@pytest.mark.parametrize("threads", [1, 3])
def test_a_mind_feels_its_inner_facts_whatever_changes_them(threads):
    rng, ward = random.Random(threads), tw.loads(WARD, threads=Threads(threads, grain=1))
    assert ward.stage.substrates["minds"].state.inner.bit_count() == 3
    for _ in range(60):
        patients = [agent for agent in ward.agents if agent.kind == "patient"]
        one, other = (rng.choice(patients).name for _ in range(2))
        ward.command(f"({rng.choice(['assert', 'retract'])} (sick {one}))")
        ward.command(f"(do {one} (dose {other}))")
        ward.step(1)
        for agent in (agent for agent in ward.agents if agent.kind == "patient"):
            for fact in "(sick {})", "(has {} pill)", "(has {} cup)":
                is_true = bool(ward.query(fact.format(agent.name)))
                assert believes(ward, agent.name, fact.format("self")) == is_true


@pytest.mark.parametrize("is_patched", [False, True])
def test_what_a_domain_publishes_outside_a_tick_is_felt_alike_after_a_save(is_patched, tmp_path):
    text = """(world w) (places here) (action rest ()) (account bank)
        (kind k :actions (rest) :idle ((rest))) (agent ann :kind k :at here)"""
    (tmp_path / "new.world").write_text(text + "(accounts k :balance 50)")
    world = tw.loads(text) if is_patched else tw.load(tmp_path / "new.world")
    if is_patched:
        world.step(3)
        world.reload(tmp_path / "new.world")
    world.save(tmp_path / "run.tick")
    twins = world, world.fork(), tw.load(tmp_path / "run.tick")
    for each in twins:
        each.step(2)
        assert believes(each, "ann", "(solvent self)")
    assert len({each.digest() for each in twins}) == 1


def test_an_inner_fact_that_a_patch_starts_is_felt_after_a_save(tmp_path):
    text = """(world w) (places here) (predicate sick (agent)) (action rest ())
        (kind k :actions (rest) :idle ((rest))) (agent ann :kind k :at here)"""
    world = tw.loads(text)
    world.step(3)
    world.save(tmp_path / "old.tick")
    (tmp_path / "new.world").write_text(text + "(predicate lame (agent)) (fact (lame ann))")
    tw.load(tmp_path / "old.tick", model=tmp_path / "new.world").save(tmp_path / "new.tick")
    world = tw.load(tmp_path / "new.tick")
    world.step(1)
    assert believes(world, "ann", "(lame self)")
