import collections

import numpy as np
import pytest

from tests.planning.routing.charts import PLENTY, Land
from tickwork.core.notation.terms import INDEX
from tickwork.core.random import blend
from tickwork.planning.routing.open_ground import walk_to_nearest


def bare_land(shape, diagonal, wraps):
    land = Land(np.ones(shape, np.int32), diagonal, wraps, seals=False)
    land.planner.router.is_bare = True
    return land


def walk(land, origin, sites, mind):
    planner = land.planner
    planner.prover.fuel, planner.tie_break = PLENTY, blend(0, mind)
    planner.steps.count = planner.cost = 0
    site = walk_to_nearest(planner, origin, np.array(sites, np.int32))[0]
    return site, (planner.steps.values["arguments"][:, 0] & INDEX).tolist()


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("shape", [(7, 10), (3, 4)])
def test_the_walk_is_a_shortest_one_to_a_nearest_site(shape, diagonal, wraps):
    land, rng = bare_land(shape, diagonal, wraps), np.random.default_rng(1)
    for mind in range(100):
        origin, *sites = rng.integers(land.count, size=rng.integers(2, 6)).tolist()
        site, hops = walk(land, origin, sites, mind)
        costs, route = land.naive_costs(origin), [origin, *hops]
        assert route[-1] == site in sites
        assert len(hops) == land.planner.cost == min(costs[each] for each in sites)
        assert all((b, 1) in land.ways(a) for a, b in zip(route, hops, strict=False))


def test_a_crowd_spreads_over_sites_that_are_equally_near():
    land = bare_land((5, 5), False, False)
    chosen = collections.Counter(walk(land, 12, [7, 11, 13, 17], mind)[0] for mind in range(1000))
    assert len(chosen) == 4
    assert all(200 < count < 300 for count in chosen.values())
