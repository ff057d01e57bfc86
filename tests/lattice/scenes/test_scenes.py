import subprocess
import sys

import numpy as np
import pytest

import tickwork as tw
from tickwork.lattice.storage.geometry import EDGES, VECTORS

COLUMNS = ("energy", "winding", "mass", "heat", "vent", "packets", "parity")
BUSY = {"vol_share": 128, "chain_share": 64, "res_emit": 1, "par_flip": 32, "rail_gate": 150}
TOTALS = [
    ("front", 30, {}, (48960, 0, 0, 1136, 0, 2984, 0)),
    ("rail", 2000, {}, (1536, 1152, 0, 0, 0, 12, 0)),
    ("string", 1, {}, (4160, 2496, 1536, 0, 0, 0, 0)),
    ("fusion", 1, {}, (1200, 0, 0, 0, 0, 0, 0)),
    ("nucleus", 1000, {}, (1702, 1288, 188, 226, 0, 0, 0)),
    ("nucleus", 1000, {"winding": 96, "mass": 1}, (2497, 1416, 273, 531, 277, 0, 0)),
    ("dimer", 1, {}, (7372, 5059, 0, 53, 0, 188, 188)),
    ("dimer", 8, {}, (7372, 4995, 0, 127, 0, 188, 188)),
    ("dimer", 500, {}, (7372, 3289, 0, 2457, 1626, 0, 0)),
    ("knot", 1, {}, (252176, 30968, 0, 1162, 2, 18302, 0)),
    ("knot", 2, {}, (252176, 31355, 0, 2251, 6, 18180, -5)),
    ("knot", 300, {}, (252176, 51449, 0, 66100, 130836, 281, -14)),
    ("box", 500, {}, (257536, 51866, 1664, 26863, 175943, 0, 0)),
    ("gas", 0, {"side": 8}, (3573919, 181099, 0, 0, 0, 47131, 399)),
    ("gas", 1, {"side": 8}, (3573919, 181006, 0, 44844, 249, 45856, 261)),
    ("gas", 2, {"side": 8}, (3573919, 186356, 12408, 95053, 870, 44416, 238)),
    ("gas", 40, {"side": 8}, (3573919, 279493, 105116, 1697403, 306110, 15587, 113)),
    ("gas", 40, {"side": 8, **BUSY}, (3573919, 180285, 158400, 957913, 655432, 16991, 201)),
]


@pytest.mark.parametrize(("name", "ticks", "settings", "totals"), TOTALS)
def test_a_scene_reaches_the_totals_of_the_rule_book(name, ticks, settings, totals):
    metrics = tw.load(name, **settings).run(ticks).metrics()
    assert tuple(metrics[column] for column in COLUMNS) == totals


def test_the_front_moves_one_hop_a_tick():
    world = tw.load("front")
    for tick in range(1, 31):
        world.step()
        cells, packets = world.lattice.nonzero("packet")
        found = {(c, *cells[at]) for at, c in np.argwhere(packets)}
        assert found == {(c, *(32 + tick * VECTORS[c])) for c in EDGES}


def test_twelve_packets_ride_the_rail_without_loss_and_none_without_it():
    series = tw.load("rail").series(2000)
    assert set(series["packets"]) == {12}
    assert set(series["heat"]) == {0}
    assert tw.load("rail", rail_gate=0).run().metrics()["packets"] == 0


def test_the_string_breaks_into_two_masses_and_two_recoiling_slugs():
    lattice = tw.load("string").run().lattice
    mass, slugs, recoil = map(lattice.register, ("mass", "mass_flight", "charge_flight"))
    assert mass[2, 2, 4] == mass[14, 14, 4] == 768
    assert slugs[2, 2, 4, 7] == slugs[14, 14, 4, 6] == 64
    assert mass.sum() + slugs.sum() == 2 * 768 + 128
    assert (recoil[2, 2, 4, 7], recoil[14, 14, 4, 6], abs(recoil).sum()) == (8, -8, 16)


@pytest.mark.parametrize(("nu", "flying"), [(128, 256), (127, 0)])
def test_fusion_fires_at_256_and_not_at_255(nu, flying):
    world = tw.load("fusion", count=1, nu=nu, other_nu=128).run()
    assert world.lattice.ledger()["mass_flight"] == flying


def test_a_knot_in_a_huge_box_costs_what_its_live_chunks_cost():
    storage = tw.load("knot", side=1024).run(20).lattice.storage()
    assert storage["chunks"] < 100
    assert storage["bytes"] < 2 * 200 * 8**3 * storage["chunks"]


def test_a_lattice_run_imports_nothing_of_minds():
    script = "import sys, tickwork; tickwork.load('box').run(3).metrics(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    packages = {name.split(".")[1] for name in modules if name.startswith("tickwork.")}
    assert "lattice" in packages
    assert not packages & {"minds", "truth", "planning", "logic"}
    assert "tickwork.embodiment.substrate" not in modules
