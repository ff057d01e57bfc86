"""Seeded social networks, from a ring through a small world to a random graph."""

from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.random import below, blend, happens, stream
from tickwork.core.rows import Matrix
from tickwork.flow.columns import distinct


@kernel
def _choose_partners(partners: Matrix[np.int64], seed: int, use: int, rewire: int) -> None:
    people, each_way = partners.shape
    for step in range(each_way):
        draws = stream(seed, use, step)
        for person in range(people):
            draw, offset = blend(draws, person), step + 1
            if happens(draw, rewire):
                offset = 1 + below(blend(draw, 0), people - 1)
            partners[person, step] = (person + offset) % people


def small_world(people: int, degree: int, rewire: int, seed: int, use: int) -> tuple[Any, Any]:
    """The distinct pairs of a Watts–Strogatz graph. `rewire` is in the units of `random.odds`."""
    partners = np.empty((people, min(degree // 2, people // 2)), np.int64)
    _choose_partners(partners, seed, use, rewire)
    persons = np.arange(people)[:, None]
    pairs = distinct(np.minimum(persons, partners) << 32 | np.maximum(persons, partners))
    return pairs >> 32, pairs & (2**32 - 1)
