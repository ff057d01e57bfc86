import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.containers.ragged import Ragged, assign
from tickwork.core.containers.vector import Vector
from tickwork.core.copies import copy_state
from tickwork.core.digests import digest_in_place
from tickwork.core.state import Derived, Tables
from tickwork.core.threads import Threads


class Shelf(Tables):
    lists: Ragged[np.int32]
    loose: Vector[np.int32]
    count: int
    scratch: Derived[int]


def shelf(lists, loose, count, grain):
    made = Shelf(lists=Ragged[np.int32](0, grain), count=count, scratch=grain)
    made.lists.fill_from(lists)
    made.lists.grow(0, grain)
    made.loose.extend(loose)
    return made


cells = st.lists(st.integers(0, 1), max_size=2)
contents = st.tuples(st.lists(cells, max_size=5), cells, st.integers(0, 1))


@given(contents, contents, st.integers(0, 2))
def test_the_digest_depends_on_every_live_value_and_on_nothing_else(one, other, field):
    changed = [other[at] if at == field else one[at] for at in range(3)]
    same = digest_in_place(shelf(*one, grain=1)) == digest_in_place(shelf(*changed, grain=4))
    assert same == (one[field] == other[field])


@given(contents, contents)
def test_a_copy_has_the_same_state_and_shares_none_of_it(one, other):
    source, target = shelf(*one, grain=2), shelf(*other, grain=4)
    before = digest_in_place(source)
    copy_state(target, source, Threads(2))
    assert digest_in_place(target) == before
    for row in range(len(target.lists)):
        assign(target.lists, row, np.full(3 * row, 7, np.int32))
    target.loose.values[:] = 7
    assert digest_in_place(source) == before


def test_a_copy_that_is_spread_over_threads_is_whole():
    source, target = Shelf(), Shelf()
    source.lists.fill([2_500_001, 0, 3_000_000], np.arange(5_500_001))
    copy_state(target, source, Threads(3))
    assert digest_in_place(target) == digest_in_place(source)
