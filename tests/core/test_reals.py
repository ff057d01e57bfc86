import math
import random
import statistics

import pytest

from tickwork.core import reals


def ulps(got, expected):
    return abs(got - expected) / math.ulp(expected)


@pytest.mark.parametrize(
    ("own", "library", "low", "high"),
    [
        (reals.exp, math.exp, -740, 709),
        (reals.exp, math.exp, -1, 1),
        (reals.log, math.log, 0, 3),
        (reals.log, math.log, 0, 1e300),
        (reals.log, math.log, 0, 1e-310),
        (reals.sin, math.sin, -7, 7),
        (reals.cos, math.cos, -7, 7),
        (reals.sin, math.sin, -1e6, 1e6),
    ],
)
def test_a_function_is_within_a_few_units_of_the_last_place(own, library, low, high):
    draw = random.Random(1).uniform
    assert max(ulps(own(x), library(x)) for x in (draw(low, high) for _ in range(2000))) <= 3


def test_angles_and_powers_agree_with_the_c_library():
    draw = random.Random(2).uniform
    for x, y in ((draw(-9, 9), draw(-9, 9)) for _ in range(2000)):
        assert ulps(reals.atan2(y, x), math.atan2(y, x)) <= 8
        assert ulps(reals.power(abs(x), y), abs(x) ** y) <= 16


def test_values_that_can_be_exact_are():
    assert (reals.exp(0.0), reals.log(1.0), reals.sin(0.0), reals.cos(0.0)) == (1, 0, 0, 1)
    assert (reals.power(4.0, 1.5), reals.power(-2.0, 3.0), reals.power(2.0, -2.0)) == (8, -8, 0.25)
    assert (reals.power(0.0, 0.0), reals.power(0.0, 0.3)) == (1, 0)
    axes = [reals.atan2(y, x) for y, x in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (0.0, -1.0)]]
    assert axes == [0, 0, math.pi / 2, math.pi]


def test_outside_its_domain_a_function_has_no_value():
    none = [reals.log(0.0), reals.sqrt(-1.0), reals.power(-1.0, 0.3), reals.power(0.0, -1.0)]
    none += [reals.sin(math.inf), reals.exp(math.nan), reals.divide(1.0, 0.0)]
    assert all(map(math.isnan, none))
    assert (reals.exp(800.0), reals.exp(-800.0)) == (math.inf, 0)


def test_normal_draws_have_the_right_moments():
    draw = random.Random(3).getrandbits
    sample = [reals.gaussian(draw(64) - 2**63) for _ in range(20_000)]
    assert statistics.fmean(sample) == pytest.approx(0, abs=0.03)
    assert statistics.stdev(sample) == pytest.approx(1, abs=0.03)
