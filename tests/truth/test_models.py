import pytest

from benchmarks.models import EXTREMES, MOST_ERRORS, TWINS, disagreement


@pytest.mark.parametrize(("name", "twin"), TWINS)
def test_a_classic_model_agrees_in_distribution_with_its_mesa_twin(name, twin):
    assert disagreement(name, twin, seeds=30) < MOST_ERRORS


def test_a_town_that_is_nearly_full_sorts_itself_as_in_mesa():
    name, twin, sizes = EXTREMES[0]
    assert disagreement(name, twin, 20, sizes) < MOST_ERRORS


@pytest.mark.parametrize(
    ("name", "changed"),
    [("schelling", {"alike": 9}), ("wolf-sheep", {"regrowth": 14}), ("sir", {"beta": 0.09})],
)
def test_that_comparison_notices_a_changed_rule(name, changed):
    assert disagreement(name, dict(TWINS)[name], seeds=20, **changed) > MOST_ERRORS
