import numpy as np
import pytest

import tickwork as tw
from tickwork.core.errors import DamagedSave
from tickwork.core.notation.reader import read_one
from tickwork.core.substrate import ONCE

WORLD = """(world w) (grid 3 3 :capacity 2) (things fish) (kind cat :holds (fish 1))
    (predicate fed (agent)) (predicate owns (agent place)) (predicate likes (agent agent))
    (stock fish :at p-0-0 :amount 3) (agents 6 :kind cat)
    (law meet :if ((near ?a ?b 1) (at ?a ?p)) :does ((assert (likes ?a ?b)) (assert (owns ?a ?p))))
    (law turn :if ((is ?a cat)) :chance 0.3 :does ((remove ?a) (spawn cat random)))"""


@pytest.fixture(scope="module")
def truth():
    """In the middle of a tick, so that every field holds something."""
    world = tw.loads(WORLD)
    truth = world.stage.substrates["truth"]
    truth.watch(range(9))
    world.step(4)
    one, other, *_ = (found["?a"] for found in world.query("(is ?a cat)"))
    for effect in (f"(remove {one})", f"(wander {other})", "(spawn cat random :name kit)"):
        world.stage.effect(read_one(effect), {}).apply(ONCE)
    return truth


HARMLESS = ("journal.ledger.keys", "journal.ledger.homes")


def damages(snapshot):
    for name, values in snapshot.items():
        assert values.size, name
        yield name, np.zeros(values.shape)
        if values.ndim and "pending" not in name:
            yield name, values[:-1]
        for field in values.dtype.names or [...]:
            damaged = values.copy()
            damaged[field] = -7
            if name not in HARMLESS:
                yield name, damaged


def test_every_field_out_of_range_or_of_the_wrong_length_is_refused(truth):
    snapshot = truth.snapshot()
    truth.validate(snapshot)
    for name, damaged in damages(snapshot):
        with pytest.raises(DamagedSave):
            truth.validate(snapshot | {name: damaged})
            pytest.fail(f"{name} was accepted")


def test_a_listed_fact_with_any_bit_of_its_key_flipped_is_refused_or_is_another_fact(truth):
    snapshot, twin = truth.snapshot(), tw.loads(WORLD)
    cells, accepted = snapshot["facts.lists.cells"], 0
    living = {found["?a"] for found in truth.query([read_one("(is ?a cat)")])}
    for at, bit in np.ndindex(2, 63):
        damaged = cells.copy()
        damaged["key"][-at] ^= 1 << bit
        try:
            truth.validate(snapshot | {"facts.lists.cells": damaged})
        except DamagedSave:
            continue
        accepted += 1
        twin.stage.substrates["truth"].restore(snapshot | {"facts.lists.cells": damaged})
        assert {found["?b"] for found in twin.query("(likes ?a ?b)")} <= living
    assert accepted < 10
