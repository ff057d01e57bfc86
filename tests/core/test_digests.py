import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.digests import digest_in_place
from tickwork.core.ragged import Ragged
from tickwork.core.state import Derived, Tables
from tickwork.core.vector import Vector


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
