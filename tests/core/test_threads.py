import functools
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


@pytest.mark.parametrize("count", [1, 2, 5])
def test_jobs_are_each_done_once_and_the_earliest_error_is_raised(count):
    done = []
    threads.Threads(count).together(*(functools.partial(done.append, job) for job in range(40)))
    assert sorted(done) == list(range(40))
    with pytest.raises(ZeroDivisionError):
        threads.Threads(count).together(lambda: sum(range(10**6)) / 0, lambda: [][0])
