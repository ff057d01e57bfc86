import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tickwork as tw
from tests.lattice.chaos import chaos, random_knobs
from tests.lattice.oracle import REGISTERS, Oracle, draw
from tickwork.core.threads import Threads
from tickwork.lattice.storage.geometry import EDGE_PAIRS


def assert_follows_the_rule_book(lattice, ticks):
    oracle = Oracle(lattice)
    for _ in range(ticks):
        lattice.step()
        oracle.step()
    for name in REGISTERS:
        np.testing.assert_array_equal(lattice.register(name), oracle.register(name), name)
    ledger = lattice.ledger()
    assert (ledger["vent"], ledger["vent_charge"]) == (oracle.vent, oracle.vent_charge)


def test_the_oracle_draws_the_numbers_of_the_rule_book():
    assert draw(1, 1, (32, 32, 32), (16, 16, 16), 6) == [30716, 37686, 63169, 17992]


@pytest.mark.parametrize("seed", range(12))
def test_every_register_of_a_crowded_lattice_follows_the_rule_book(seed):
    assert_follows_the_rule_book(chaos(seed), 3)


@pytest.mark.parametrize(("seed", "sides"), [(1, (24, 8, 8)), (2, (8, 24, 8)), (3, (8, 8, 24))])
def test_so_does_a_thin_one_across_chunks(seed, sides):
    assert_follows_the_rule_book(chaos(seed, sides, share=0.01), 4)


@pytest.mark.parametrize("pair", EDGE_PAIRS)
def test_so_does_a_long_string_in_any_direction(pair):
    lattice = tw.Lattice((16, 8, 8) if pair < 7 else (8, 8, 16))
    winding = 140 * (np.arange(26) // 2 == pair)
    lattice.add_winding(lattice.torus.walk((3, 5, 2), [2 * pair] * (12 + pair % 4)), winding)
    assert_follows_the_rule_book(lattice, 1)
    assert lattice.census()["break"] == 1


@pytest.mark.parametrize("seed", range(20))
def test_energy_and_charge_never_change_whatever_the_knobs_do(seed):
    lattice, rng = chaos(seed), np.random.default_rng(seed)
    start = lattice.ledger()
    for tick in range(300):
        if tick % 40 == 39:
            lattice.set_knobs(**random_knobs(rng))
        lattice.step()
        ledger = lattice.ledger()
        assert (ledger["energy"], ledger["charge"]) == (start["energy"], start["charge"])
    lattice.validate(lattice.snapshot())


@pytest.mark.parametrize("seed", range(6))
def test_neither_threads_nor_sleep_nor_a_snapshot_changes_the_digest(seed):
    threads = 1, Threads(3, grain=1), 1, 1
    lattices = [chaos(seed, (24, 16, 32), 0.002, each) for each in threads]
    _, _, sleepless, reopened = lattices
    for tick in range(60):
        sleepless.wake()
        if tick % 7 == 0:
            reopened.restore(reopened.snapshot())
        for lattice in lattices:
            if tick == 40:
                lattice.set_knobs(**random_knobs(np.random.default_rng(seed + 100)))
            lattice.step()
        assert len({lattice.digest() for lattice in lattices}) == 1
    assert all(lattice.ledger() == sleepless.ledger() for lattice in lattices)


def test_the_rules_give_the_same_digest_as_plain_python():
    script = (
        "from tests.lattice.chaos import chaos\n"
        "lattice = chaos(5, share=0.2); lattice.add_gas((0, 0, 0), (7, 7, 1))\n"
        "lattice.add_packets((2, 2, 6), 9, 200, 7, -1); lattice.step(2); print(lattice.digest())"
    )
    root = Path(__file__).parents[2]
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=root, env={**os.environ, "NUMBA_DISABLE_JIT": off}
        )
        for off in "01"
    )
    assert plain == compiled
