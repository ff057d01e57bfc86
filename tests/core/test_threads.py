import math

import pytest

from tickwork.core import threads

ALL, LEFT, RIGHT = set(range(16)), set(range(8)), set(range(8, 16))


@pytest.mark.parametrize(
    ("own", "others", "quota", "expected"),
    [
        (ALL, [], math.inf, 16),
        (ALL, [], 2.0, 2),
        (ALL, [], 0.25, 1),
        (ALL, [ALL], math.inf, 8),
        (LEFT, [RIGHT], math.inf, 8),
        (LEFT, [LEFT, RIGHT, RIGHT], math.inf, 4),
        (LEFT, [RIGHT], 6.0, 3),
    ],
)
def test_a_process_takes_its_share_of_the_cores_and_the_quota(
    own, others, quota, expected, monkeypatch
):
    monkeypatch.setattr(threads, "_quota", lambda: quota)
    assert threads.fair_share(own, others) == expected
