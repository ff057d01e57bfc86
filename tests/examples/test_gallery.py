"""Each model of the gallery gives Mesa's curve, or the result that its authors published."""

import statistics

import pytest

import tickwork as tw
from benchmarks.classes import CURVES, MOST_ERRORS, disagreement, model_in
from benchmarks.peers.mesa_examples import TWINS

pytestmark = pytest.mark.filterwarnings("ignore:Random number generator", "ignore::RuntimeWarning")


def finals(file, metric, ticks, seeds, **values):
    model = model_in(file)
    return [tw.load(model, values, seed=seed).run(ticks).metrics()[metric] for seed in range(seeds)]


@pytest.mark.parametrize("file", CURVES)
def test_the_means_are_mesas_on_every_tick(file):
    assert disagreement(file, seeds=16) < MOST_ERRORS


def test_that_comparison_notices_another_rule():
    assert disagreement("virus.py", seeds=16, recovery=0.6) > MOST_ERRORS


def test_life_is_mesas_cell_for_cell():
    world, twin = tw.load(model_in("life.py"), side=12, density=0.4), TWINS["life.py"].make(0, 12)

    def living():
        return {each["?p"] for each in world.query("((is ?p place) (= (alive ?p) 1))")}

    first = living()
    for cell in twin.agents:
        cell.state = int(f"p-{cell.x}-{cell.y}" in first)
    for _ in range(15):
        world.step()
        twin.step()
        assert living() == {f"p-{cell.x}-{cell.y}" for cell in twin.agents if cell.is_alive}


def test_a_fire_crosses_the_forest_only_above_the_percolation_threshold():
    assert max(finals("forest_fire.world", "reach", None, 4, side=60, density=0.52)) < 1
    assert min(finals("forest_fire.world", "reach", None, 4, side=60, density=0.66)) == 1


@pytest.mark.parametrize(("tolerance", "camps"), [(0.5, 1), (0.2, 2), (0.11, 4)])
def test_deffuants_camps_number_the_whole_part_of_one_over_twice_the_tolerance(tolerance, camps):
    assert statistics.mode(finals("deffuant.py", "camps", 200, 15, tolerance=tolerance)) == camps


@pytest.mark.parametrize(("traits", "regions"), [(5, 1.0), (10, 3.2), (15, 20.0)])
def test_axelrods_stable_regions(traits, regions):
    """His means are of ten runs each, so they have an error of their own."""
    found = finals("axelrod.py", "regions", 100_000, 30, traits=traits)
    error = statistics.stdev(found) * (1 / 10 + 1 / 30) ** 0.5
    assert abs(statistics.fmean(found) - regions) <= 2.5 * error


def test_attendance_at_el_farol_hovers_round_sixty():
    weeks = tw.load(model_in("el_farol.py")).series(500)["attendance"][100:]
    assert statistics.fmean(weeks) == pytest.approx(60, abs=4)
    assert len(set(weeks)) > 10


def test_ants_use_up_the_nearest_food_first():
    near, middle, far = (sum(finals("ants.py", pile, 150, 5)) for pile in ("near", "middle", "far"))
    assert near < middle < far


def test_a_network_that_rewires_much_falls_into_small_communities():
    assert statistics.fmean(finals("rewiring.py", "largest", 10_000, 5, rewiring=0.2)) > 0.5
    assert max(finals("rewiring.py", "largest", 10_000, 5, rewiring=0.8)) < 0.15


def test_schellings_households_all_end_happy_and_wolves_starve_without_sheep():
    assert min(finals("schelling.py", "happy", 1, 3)) < 0.6
    assert min(finals("schelling.py", "happy", 100, 3)) > 0.99
    assert finals("wolf_sheep.py", "wolves", 26, 3, flock=0) == [0, 0, 0]
