import numpy as np
import pytest

from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.late import Late, invoke
from tickwork.core.kernel import kernel
from tickwork.core.state import Tables


class Countdown(Tables):
    again: Late
    visited: Vector[np.int64]


@kernel
def add_down(countdown: Countdown, number: int, total: int) -> int:
    append(countdown.visited, number)
    return invoke(countdown.again, number - 1, total + number) if number else total


@kernel
def call(late: Late, number: int) -> int:
    return invoke(late, number, 0)


def test_a_bound_kernel_gets_its_tables_and_may_reach_itself():
    countdown = Countdown()
    countdown.again.bind(add_down, countdown)
    assert call(countdown.again, 40) == sum(range(41))
    assert countdown.visited.values.tolist() == list(range(40, -1, -1))


def test_what_the_callee_raises_reaches_python():
    countdown = Countdown()
    countdown.again.bind(add_down, countdown)

    def refuse(*_):
        raise MemoryError("no room")

    countdown.visited.grow = refuse
    with pytest.raises(MemoryError, match="no room"):
        call(countdown.again, 3)
