import pytest

from benchmarks.models import MOST_ERRORS, TWINS, disagreement


@pytest.mark.parametrize(("name", "twin"), TWINS)
def test_a_classic_model_agrees_in_distribution_with_its_mesa_twin(name, twin):
    assert disagreement(name, twin, seeds=30) < MOST_ERRORS


@pytest.mark.parametrize(
    ("name", "changed"),
    [("schelling", {"alike": 9}), ("wolf-sheep", {"regrowth": 14}), ("sir", {"beta": 0.09})],
)
def test_that_comparison_notices_a_changed_rule(name, changed):
    assert disagreement(name, dict(TWINS)[name], seeds=20, **changed) > MOST_ERRORS
