import numpy as np
import pytest

from tickwork.core.kernel import COMPILED, feature_test, kernel, version_of
from tickwork.core.rows import Array


@feature_test("rules")
def is_marked(cells: Array[np.int64], at: int) -> bool:
    return cells[at] < 0


@kernel
def _surcharge(cell: int) -> int:
    return 100 - cell


@kernel
def _price(cells: Array[np.int64], at: int) -> int:
    if at > 0 and is_marked(cells, at):
        return _surcharge(cells[at])
    return cells[at]


@kernel
def total(cells: Array[np.int64]) -> int:
    whole = 0
    for at in range(len(cells)):
        whole += _price(cells, at)
    return whole


@kernel
def _uncompilable(at: int) -> int:
    return len({at: "kernels cannot allocate"})


@kernel
def guarded(cells: Array[np.int64]) -> int:
    return _uncompilable(0) if is_marked(cells, 0) else 7


def test_both_versions_agree_where_no_feature_is_used():
    cells = np.array([1, 2, 3])
    assert total(cells) == version_of(total, True)(cells) == version_of(total, False)(cells) == 6


@pytest.mark.skipif(not COMPILED, reason="Python runs one version")
def test_the_plain_version_makes_no_test_however_deep_it_lies():
    cells = np.array([1, -2, 3])
    assert (total(cells), version_of(total, True)(cells)) == (106, 2)


def test_what_a_feature_test_guards_is_not_compiled():
    assert version_of(guarded, True)(np.array([1])) == 7
