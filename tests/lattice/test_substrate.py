import re

import pytest

import tickwork as tw
from tickwork.lattice.view import PIXELS, POINTS
from tickwork.world.compare import verify


def world(forms, **options):
    return tw.loads(f"(world test) (lattice 16) {forms}", **options)


def test_a_body_covers_its_radius_and_wraps_around():
    lattice = world("(body (0 0 0) :radius 1 :corners 0 :mass 3 :charge -2)").lattice
    assert len(lattice.nonzero("mass")[0]) == 13
    assert lattice.register("winding")[15, 0, 1].tolist() == [120] * 6 + [96] * 12 + [0] * 8
    assert lattice.ledger()["charge"] == -26


def test_a_channel_is_a_number_or_a_direction():
    beams = (
        f"(beam (2 2 2) :along {way} :length 3 :nu 5)" for way in (13, "(-1 0 1)", "((-1 0 1))")
    )
    assert len({world(beam).digest() for beam in beams}) == 1


def test_a_setting_outranks_the_knobs_form_in_either_spelling():
    forms = "(knobs :rail-gate 5 :par_flip 6)"
    assert world(forms).lattice.knobs["rail_gate"] == 5
    for settings in {"rail_gate": 9}, {"rail-gate": 9}:
        knobs = world(forms, **settings).lattice.knobs
        assert (knobs["rail_gate"], knobs["par_flip"]) == (9, 6)


def test_a_worlds_lattice_follows_the_run_and_refuses_a_change_that_no_replay_would_make():
    gas = world("(gas)")
    lattice, before = gas.lattice, gas.digest()
    for change in (
        lattice.step,
        lattice.add_gas,
        lambda: lattice.set_knobs(phase_gate=1),
        lambda: lattice.add_packets((0, 0, 0), 6, 1, 1),
        lambda: lattice.restore(tw.Lattice(16).snapshot()),
    ):
        with pytest.raises(tw.BadInput, match="only through"):
            change()
    assert gas.digest() == before
    gas.run(3)
    assert (lattice.tick, lattice.ledger()["heat"]) == (3, gas.metrics()["heat"])


def test_knobs_turn_in_mid_run_and_survive_a_save(tmp_path):
    turned = world("(gas) (on-tick 3 (knobs :phase_gate 1))").run(4)
    by_hand = tw.Lattice(16)
    by_hand.restore(world("(gas)").run(2).lattice.snapshot())
    by_hand.set_knobs(phase_gate=1)
    by_hand.step(3)
    turned.save(tmp_path / "turned.tick")
    assert tw.load(tmp_path / "turned.tick").run(1).lattice.digest() == by_hand.digest()


def test_an_injected_beam_is_entered_in_the_ledger():
    lit = world("(body (8 8 8)) (on-tick 2 (beam (2 2 8) :along 6 :length 4 :count 10 :nu 12))")
    start = lit.metrics()["energy"]
    lit.command("(beam (0 0 0) :along all :nu 1)")
    series = lit.series(3)
    assert series["injected"] == [0, 12, 492, 492]
    assert series["energy"] == [start, start + 12, start + 492, start + 492]


def test_a_world_can_measure_a_region_and_count_events():
    metrics = (
        world("""
        (string (0 0 0) :along 6 :length 12)
        (metric head (lattice mass :to (3 3 3)))
        (metric breaks (count-events break))
    """)
        .run(1)
        .metrics()
    )
    assert (metrics["head"], metrics["mass"], metrics["breaks"]) == (704, 1408, 1)


def test_a_run_is_the_same_however_it_is_made():
    busy = world(
        "(gas :to (15 15 3)) (on-tick 4 (knobs :commit_min 90) (beam (0 0 8) :along 9 :nu 9))"
    )
    assert [trial.difference for trial in verify(busy, 10)] == [None] * 7


def test_a_rewind_goes_back_to_a_checkpoint():
    box = tw.load("box").run(140)
    digest = box.digest()
    box.run(20).rewind(140)
    assert box.history.checkpoints
    assert box.digest() == digest


@pytest.mark.parametrize(("name", "side"), [("gas", 48), ("knot", 4096), ("string", 32)])
def test_a_view_is_bounded_and_its_ledger_adds_up(name, side):
    shown = tw.load(name, side=side).run(2)
    view = shown.stage.substrates["lattice"].view()
    assert 0 < len(view["points"]) == len(view["values"]) <= POINTS
    assert max(view["slice"].shape) <= PIXELS
    plane = (0, 0, view["slice_z"]), (side - 1, side - 1, view["slice_z"])
    assert view["slice"].sum() == shown.lattice.totals(*plane)["energy"] > 0
    assert sum(view["ledger"].values()) == shown.metrics()["energy"]


def test_an_empty_lattice_can_be_viewed_and_saved(tmp_path):
    empty = world("").run(2)
    assert not empty.stage.substrates["lattice"].view()["slice"].any()
    empty.save(tmp_path / "empty.tick")
    assert tw.load(tmp_path / "empty.tick").digest() == empty.digest()


@pytest.mark.parametrize(
    ("forms", "message"),
    [
        ("(lattice 20) (body (0 0 0)) (gas)", "a side must be a multiple of 8"),
        ("(lattice 8 8)", "one side or three"),
        ("(lattice 8) (lattice 8)", "this is a second"),
        ("(lattice 8192) (gas)", "GB of memory"),
        ("(body (0 0 0))", "'body' needs a (lattice side) form"),
        ("(lattice 8) (body (1 0 0))", "the cell (1 0 0) is odd"),
        ("(lattice 8) (body (0 0 8))", "outside the 8×8×8 lattice"),
        ("(lattice 8) (body 0 0 0)", "expected a cell, as (x y z)"),
        ("(lattice 8) (body (0 0 0) :radius 33)", "from 0 to 32"),
        ("(lattice 8) (beam (0 0 0) :along (1 0 0) :nu 1)", "an edge channel"),
        ("(lattice 8) (beam (0 0 0) :along () :nu 1)", "an edge channel"),
        ("(lattice 8) (beam (0 0 0) :along 6)", "'beam' needs :nu"),
        ("(lattice 8) (gas :from (4 0 0) :to (3 7 7))", "lies beyond"),
        ("(lattice 8) (knobs :fusion_wall 1)", "fusion_wall to be a whole number from 2 to 511"),
        ("(lattice 8) (on-tick 9 (knobs :res_emit 2))", "res_emit to be a whole number"),
        ("(lattice 8) (on-tick 9 (beam (1 0 0) :along 6 :nu 1))", "is odd"),
        ("(lattice 8) (metric m (lattice heet))", "did you mean 'heat'"),
    ],
)
def test_a_mistake_is_reported_once_at_its_place_before_anything_runs(forms, message):
    with pytest.raises(tw.BadInput, match=re.escape(message)) as caught:
        tw.loads(f"(world test)\n{forms}")
    assert str(caught.value).startswith("<text>:2:")
    assert str(caught.value).count("<text>:") == 1


def test_a_misspelt_knob_is_not_taken_for_a_parameter():
    with pytest.raises(tw.BadInput, match=r"did you mean 'rail.gate'"):
        tw.load("rail", rail_gat=1)
