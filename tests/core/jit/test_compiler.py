"""What the lean lowering promises LLVM, and what crosses between kernels and Python."""

import numpy as np
import pytest

from tickwork.core.containers.vector import Vector, append
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables


class Pair(Row):
    wide: I8
    narrow: I4


class Pond(Tables):
    count: int
    first: Array[np.int64]
    second: Array[np.int64]
    pairs: Array[Pair]
    ripples: Vector[np.int64]


@kernel
def write_one_and_read_the_other(one: Pond, other: Pond) -> int:
    before = other.count + other.second[0] + other.pairs[0].narrow
    one.count += 1
    one.first[0] += 10
    one.pairs[0].narrow += 100
    return other.count + other.second[0] + other.pairs[0].narrow - before


def test_a_write_is_seen_through_every_other_name_for_the_same_cell():
    cells = np.zeros(1, np.int64)
    pond = Pond(first=cells, second=cells, pairs=np.zeros(1, Pair))
    apart = Pond(second=cells.copy(), pairs=np.zeros(1, Pair))
    assert write_one_and_read_the_other(pond, pond) == 111
    assert write_one_and_read_the_other(pond, apart) == 0


@kernel
def ripple(pond: Pond, count: int) -> int:
    total = 0
    for value in range(count):
        append(pond.ripples, value)
        total += pond.ripples.cells[value // 2]
    return total


@kernel
def ripple_and_count(pond: Pond, count: int) -> None:
    ripple(pond, count)
    pond.count += 1


def test_a_list_that_moves_as_it_grows_is_read_at_its_new_address():
    assert ripple(Pond(), 5000) == sum(value // 2 for value in range(5000))


def test_what_python_raises_under_a_kernel_ends_every_kernel_above_it(monkeypatch):
    def refuse(*_):
        raise MemoryError("no room")

    pond = Pond()
    with monkeypatch.context() as patch:
        patch.setattr(type(pond.ripples), "grow", refuse)
        with pytest.raises(MemoryError, match="no room"):
            ripple_and_count(pond, 5000)
    assert pond.count == 0
    ripple_and_count(pond, 5000)
    assert pond.count == 1


@kernel
def checked(value: int) -> int:
    if value < 0:
        raise ValueError("below zero")
    return value


@kernel
def sum_checked(values: Array[np.int64]) -> int:
    total = 0
    for value in values:
        total += checked(value)
    return total


def test_what_a_callee_raises_reaches_python():
    assert sum_checked(np.array([1, 2])) == 3
    with pytest.raises(ValueError, match="below zero"):
        sum_checked(np.array([1, -2]))
