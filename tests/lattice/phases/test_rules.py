"""Small cases, worked by hand, for the rules that the scenes' totals do not pin."""

import numpy as np
import pytest

from tests.lattice.oracle import draw
from tickwork import Lattice
from tickwork.lattice.storage.geometry import EDGES, VECTORS

HERE = (4, 4, 4)
AHEAD, BEHIND = (5, 5, 4), (3, 3, 4)
"""Along channel 6."""
QUIET = {"ground_floor": 65535}
"""Nothing unwinds, so nothing is emitted."""


def node(winding=(), at=HERE, lattice=None, **knobs):
    lattice = lattice or Lattice(16, **QUIET | knobs)
    for channel, amount in dict(winding).items():
        lattice.write(at, channel, winding=amount)
    return lattice


def after(lattice, name, at=HERE, ticks=1):
    lattice.step(ticks)
    return now(lattice, name, at)


def now(lattice, name, at=HERE):
    """A node's register: a number, or its entries that are not 0."""
    value = lattice.register(name, at, at)[0, 0, 0]
    return {int(i): int(value[i]) for i in np.flatnonzero(value)} if value.ndim else int(value)


def offer(lattice, channel, nu, count=1, parity=0, hops=1):
    lattice.write(HERE, channel, incip=count, incip_nu=nu, incip_hops=hops, incip_par=parity)


def string(length, winding=160, side=32, start=(2, 2, 4), **knobs):
    lattice = Lattice(side, **QUIET | knobs)
    cells = lattice.torus.walk(start, [6] * length)
    lattice.add_winding(cells, winding * np.isin(np.arange(26), (6, 7)))
    lattice.step()
    return lattice


def test_matter_parks_the_charge_that_fits_and_the_rest_flies_on():
    lattice = node()
    lattice.write(HERE, mass=1, charge=100)
    lattice.write(BEHIND, 6, mass_flight=9, charge_flight=50)
    assert after(lattice, "charge") == 127
    assert (now(lattice, "mass"), now(lattice, "charge_flight")) == (10, {6: 23})


def test_a_slug_passes_through_vacuum():
    lattice = node()
    lattice.write(BEHIND, 6, mass_flight=9, charge_flight=-50)
    assert after(lattice, "charge_flight", AHEAD, ticks=2) == {6: -50}
    assert now(lattice, "mass_flight", AHEAD) == {6: 9}


@pytest.mark.parametrize(("charge", "drift"), [(47, 2), (-47, -2), (15, 0), (-15, 0)])
def test_a_sixteenth_of_the_charge_drifts_down_the_dominant_edge(charge, drift):
    lattice = node({0: 900, 9: 5})
    lattice.write(HERE, mass=1, charge=charge)
    assert after(lattice, "charge") == charge - drift
    assert now(lattice, "charge_flight") == ({9: drift} if drift else {})


def test_charge_that_fits_nowhere_is_vented():
    lattice = node({6: 5})
    lattice.write(HERE, mass=1, charge=127)
    lattice.write(BEHIND, 6, charge_flight=127)
    lattice.step()
    assert (now(lattice, "charge"), now(lattice, "charge_flight")) == (127, {6: 127})

    lattice = Lattice(16, **QUIET)
    lattice.write(HERE, charge=100)
    lattice.write(BEHIND, 6, charge_flight=127, packet=200, packet_nu=200)
    lattice.write(AHEAD, 7, packet=200, packet_nu=200)
    assert after(lattice, "charge") == 127
    assert (lattice.ledger()["vent_charge"], lattice.ledger()["charge"]) == (100, 227)


@pytest.mark.parametrize(("own", "around", "relaxed"), [(0, 100, 75), (10, 250, 254), (0, 255, 0)])
def test_the_phase_of_matter_moves_toward_its_neighbours_the_short_way(own, around, relaxed):
    lattice = node()
    lattice.write(HERE + VECTORS[EDGES], phase=around)
    lattice.write(HERE, mass=1, phase=own)
    assert after(lattice, "phase") == relaxed
    assert now(lattice, "phase", AHEAD) == around


@pytest.mark.parametrize(
    ("length", "winding", "energy"), [(11, 160, 0), (12, 160, 1536), (13, 128, 0), (13, 129, 1664)]
)
def test_a_string_needs_twelve_nodes_above_128(length, winding, energy):
    ledger = string(length, winding).ledger()
    assert ledger["mass"] + ledger["mass_flight"] == energy


def test_only_the_first_thirteen_nodes_of_a_long_string_break():
    lattice = string(20)
    assert [now(lattice, "winding", (2 + i, 2 + i, 4))[7] for i in range(20)] == [96] * 13 + [
        160
    ] * 7
    assert lattice.nonzero("mass")[0].tolist() == [[2, 2, 4], [14, 14, 4]]


@pytest.mark.parametrize("side", [8, 16])
def test_a_ring_never_breaks(side):
    assert string(side, side=side).census()["break"] == 0


def test_the_slugs_of_a_broken_string_fly_apart():
    lattice = string(12, start=(30, 30, 4))
    assert after(lattice, "charge_flight", (29, 29, 4)) == {7: 8}
    assert now(lattice, "charge_flight", (10, 10, 4)) == {6: -8}


def test_the_odd_unit_of_a_fusion_is_heat():
    lattice = node()
    lattice.add_packets(BEHIND, 6, 3, 129)
    lattice.add_packets(AHEAD, 7, 3, 128)
    assert after(lattice, "mass_flight") == {6: 385, 7: 385}
    assert (now(lattice, "heat"), now(lattice, "charge_flight")) == (1, {6: 48, 7: -48})


def test_nothing_fuses_on_matter():
    lattice = node()
    lattice.write(HERE, mass=1)
    lattice.add_packets(BEHIND, 6, 3, 200)
    lattice.add_packets(AHEAD, 7, 3, 200)
    assert after(lattice, "mass_flight") == {}


@pytest.mark.parametrize(("shift", "moved"), [(2, 16), (0, 0)])
def test_a_dd_shift_of_zero_stops_conduction(shift, moved):
    lattice = node({6: 40, 7: 40}, AHEAD, node({6: 104, 7: 40}, dd_shift=shift))
    assert after(lattice, "winding", AHEAD) == {6: 40 + moved, 7: 40}


@pytest.mark.parametrize(
    ("knobs", "radiated", "turned"),
    [({}, 8, 4), ({"rad_shift": 0}, 0, 4), ({"bend_shift": 0}, 8, 0)],
)
def test_a_shift_of_zero_stops_its_part_of_a_bend(knobs, radiated, turned):
    lattice = node({6: 200, 7: 200}, AHEAD, node({6: 552, 7: 40}, **knobs))
    fan = dict.fromkeys((10, 12, 14, 16), turned) if turned else {}
    assert after(lattice, "winding") == {6: 552 - radiated - 4 * turned, 7: 40, **fan}
    assert lattice.census()["radiate"] == (radiated > 0)


@pytest.mark.parametrize(("cap", "confirms"), [(1, 1), (5, 5), (16, 8)])
def test_confirms_stop_at_the_cap(cap, confirms):
    lattice = node({0: 40, 1: 40}, confirm_cap=cap)
    offer(lattice, 6, 2, count=4)
    offer(lattice, 9, 2, count=4)
    lattice.step()
    assert lattice.census()["confirm"] == confirms


@pytest.mark.parametrize(
    ("bias", "parity", "deposit"),
    [
        (256, 0, {6: 8}),
        (-256, 0, {7: 8}),
        (0, 0, {6: 4, 7: 4}),
        (128, 0, {6: 6, 7: 2}),
        (128, -1, {6: 2, 7: 6}),
        (-128, 1, {6: 6, 7: 2}),
    ],
)
def test_dir_bias_splits_a_deposit_and_parity_outranks_its_sign(bias, parity, deposit):
    lattice = node({0: 40, 1: 40}, dir_bias=bias)
    offer(lattice, 6, 8, parity=parity)
    assert after(lattice, "winding") == {0: 40, 1: 40, **deposit}


def test_the_odd_unit_of_an_unbiased_deposit_goes_forward():
    lattice = node({0: 40, 1: 40}, dir_bias=0)
    offer(lattice, 6, 7)
    assert after(lattice, "winding") == {0: 40, 1: 40, 6: 4, 7: 3}


@pytest.mark.parametrize(
    ("before", "shared"),
    [
        ({}, {7: 14}),
        ({0: 40, 1: 40}, {0: 47, 1: 40, 7: 7}),
        ({0: 40, 1: 41, 2: 50, 3: 50}, {0: 40, 1: 44, 2: 54, 3: 50, 7: 7}),
    ],
)
def test_the_share_goes_to_as_many_as_two_other_pairs(before, shared):
    lattice = node(before, vol_share=128)
    lattice.write(HERE, mass=1)
    offer(lattice, 6, 14)
    assert after(lattice, "winding") == shared


@pytest.mark.parametrize(("gate", "offers"), [(64, {}), (127, {6: 1}), (0, {6: 1})])
def test_a_phase_gate_of_zero_lets_every_phase_in(gate, offers):
    lattice = node(catch_gate=1, phase_gate=gate)
    lattice.add_packets(BEHIND, 6, 9, 127)
    assert after(lattice, "incip") == offers


@pytest.mark.parametrize(("bond", "caught"), [(0, 1), (127, 1), (128, 2), (896, 8), (9000, 8)])
def test_the_share_that_is_caught_rises_with_the_level_up_to_eight(bond, caught):
    lattice = Lattice(32, catch_gate=16, phase_gate=0, **QUIET)
    nodes = np.array([cell for cell in np.ndindex(32, 32, 32) if sum(cell) % 2 == 0])
    lattice.add_winding(nodes, bond * (np.arange(26) < 2))
    lattice.add_packets(nodes, 6, 9, 1)
    lattice.step()
    assert round(16 * lattice.census()["offer"] / len(nodes)) == caught


@pytest.mark.parametrize(("bond", "excited"), [(127, False), (128, True)])
def test_only_a_node_of_level_two_emits_or_is_stimulated(bond, excited):
    lattice = node({0: bond, 1: bond}, catch_gate=1, ground_floor=0)
    lattice.add_packets(BEHIND, 6, 9, 1)
    assert after(lattice, "incip_stim") == ({6: 1} if excited else {})
    unlit = node({0: bond, 1: bond}, ground_floor=0)
    unlit.step(60)
    assert unlit.census()["emit"] == excited


@pytest.mark.parametrize(("mass", "condenses"), [(0, False), (49, True), (50, False)])
def test_a_node_with_mass_condenses_until_it_has_an_eighth_of_its_bonds(mass, condenses):
    lattice = node({0: 200, 1: 200}, ground_floor=199)
    lattice.write(HERE, mass=mass)
    lattice.step(60)
    assert (lattice.census()["condense"], lattice.census()["emit"]) == (condenses, not condenses)


@pytest.mark.parametrize(("commit_min", "energy"), [(160, 1664), (161, 0)])
def test_only_a_committed_string_is_saturated(commit_min, energy):
    ledger = string(13, commit_min=commit_min).ledger()
    assert ledger["mass"] + ledger["mass_flight"] == energy


def test_a_packet_turns_within_its_fan_only_for_a_draw_below_deflect_align():
    def turn(seed, deflect_align):
        lattice = Lattice(16, seed, catch_gate=1, deflect_align=deflect_align)
        offer(lattice, 6, 5, count=4)
        lattice.add_packets(BEHIND, 6, 9, 5)
        (channel,) = after(lattice, "packet").keys() - {6}
        return channel

    for seed in range(1, 9):
        _, _, r2, r3 = draw(seed, 1, (16, 16, 16), HERE, 6)
        assert turn(seed, r2 % 256 + 1) == (10, 12, 14, 16)[r3 % 4]
        assert turn(seed, r2 % 256) == 7 + r3 % 11


def test_an_ack_goes_back_as_far_as_the_packet_came_and_records_the_distance():
    sender = (1, 1, 4)
    lattice = node({0: 40, 1: 40}, sender, node({0: 40, 1: 40}))
    offer(lattice, 6, 8, hops=3)
    assert after(lattice, "bond_dist", sender, ticks=3) == {}
    assert after(lattice, "bond_dist", sender) == {0: 3}
    assert now(lattice, "winding", sender) == {0: 39, 1: 40, 7: 1}


def test_emission_prefers_the_nearest_bond_to_the_dominant_edge():
    lattice = node({0: 600, 1: 600, 6: 30, 13: 9, 16: 9}, ground_floor=512)
    lattice.write(HERE, 12, bond_dist=2)
    lattice.write(HERE, 16, bond_dist=3)
    while not lattice.census()["emit"]:
        lattice.step()
    assert now(lattice, "packet") == {13: 1}


def test_what_overflows_a_register_is_heat_and_what_overflows_heat_is_vented():
    lattice = node({7: 65530})
    lattice.write(HERE, mass=1, heat=100)
    offer(lattice, 6, 8)
    assert (after(lattice, "winding"), now(lattice, "heat")) == ({7: 65535}, 103)

    lattice = node()
    lattice.write(HERE, mass=65535, heat=65535)
    lattice.write(BEHIND, 6, mass_flight=60000)
    assert (after(lattice, "mass"), now(lattice, "heat")) == (65535, 65535)
    assert lattice.ledger()["vent"] == 60000


def test_packets_beyond_255_are_heat():
    lattice = node()
    lattice.add_packets([HERE, HERE], 6, 200, 10)
    assert (now(lattice, "packet"), now(lattice, "heat")) == ({6: 255}, 1450)


def test_a_lower_commit_min_wakes_sleeping_winding():
    lattice = node({6: 20, 7: 20}, AHEAD, node({6: 28, 7: 20}))
    lattice.step(5)
    assert lattice.storage()["awake"] == 0
    lattice.set_knobs(commit_min=20)
    assert after(lattice, "winding", AHEAD) == {6: 22, 7: 20}
