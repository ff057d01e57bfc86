import itertools

import numpy as np
import pytest

from tests.planning.routing.charts import Land, maze
from tickwork.planning.routing.regions import SHORT_SEARCH


def random_land(random):
    shape, named = random.integers(3, 14, 2), random.choice([0, 0, 3])
    lengths = random.choice([[1], [1, 1, 4], [2, 3, 200]][random.integers(3)], shape)
    lengths[random.random(shape) < random.choice([0, 0.15, 0.4])] = 0
    lengths[0, 0] = 2
    land = Land(lengths, *random.integers(0, 2, 2), named=named)
    ends = random.integers(0, land.count, (random.choice([0, 0, 2, 6]), 2))
    ends = ends[~land.grid.are_neighbours(*ends.T)]
    paths = [(a, b, int(random.integers(1, 9))) for a, b in ends.tolist()]
    return Land(lengths, land.grid.diagonal, land.grid.wraps, paths, named)


@pytest.mark.parametrize("seed", range(60))
def test_sites_come_in_the_order_and_at_the_costs_of_a_naive_search(seed):
    random = np.random.default_rng(seed)
    land = random_land(random)
    for _ in range(6):
        origin = int(random.integers(land.count))
        sites = random.choice(land.count, random.choice([1, 1, 4]), replace=False).tolist()
        naive = land.naive_costs(origin)
        costs, route, bound, _ = land.ask(origin, sites, int(random.integers(2**30)))
        assert costs == sorted(naive[site] for site in sites if site in naive)
        assert bound <= naive.get(sites[0], bound)
        hops = itertools.pairwise([origin, *route])
        walked = sum(min(length for c, length in land.ways(a) if c == b) for a, b in hops)
        assert not costs or (walked == costs[0] and [origin, *route][-1] in sites)


@pytest.mark.parametrize("diagonal", [False, True])
def test_open_ground_is_crossed_without_looking_aside(diagonal):
    land = Land(np.ones((40, 60), int), diagonal)
    costs, route, _, fuel = land.ask(62, [37 * 60 + 57])
    assert costs == [55 if diagonal else 91]
    assert land.planner.router.entries.count < 6 * len(route)
    assert fuel <= 3


def test_a_diagonal_route_does_not_overshoot_its_row():
    _, route, _, _ = Land(np.ones((20, 20), int), True).ask(5 * 20 + 1, [7 * 20 + 18])
    assert {cell // 20 for cell in route} == {6, 7}


def divided(seals):
    lengths = np.ones((70, 70), int)
    lengths[:, 60] = 0
    lengths[4:7, 4:7], lengths[5, 5] = 0, 1
    return Land(lengths, False, seals=seals)


def test_a_seal_saves_the_search_and_changes_no_answer():
    sealed, plain = divided(True), divided(False)
    origin, beyond, walled_in, gap = 40 * 70 + 30, 65, 5 * 70 + 5, 69 * 70 + 60
    for site, length in (walled_in, 0), (beyond, 0), (beyond, 0), (beyond, 1), (beyond, 0):
        sealed.change(gap, length)
        plain.change(gap, length)
        assert sealed.ask(origin, [site]) == plain.ask(origin, [site])
    reached = [set(land.planner.router.entries.values["place"]) for land in (sealed, plain)]
    assert len(reached[0]) < 1.1 * SHORT_SEARCH < 4000 < len(reached[1])


@pytest.mark.parametrize("diagonal", [False, True])
def test_leaving_out_dead_ends_changes_no_route_as_walls_come_and_go(diagonal):
    random = np.random.default_rng(5)
    lengths = maze(random, 120)
    pruned, plain = Land(lengths, diagonal), Land(lengths, diagonal, seals=False)
    for _ in range(25):
        for cell, length in random.integers(0, (lengths.size, 3), (4, 2)).tolist():
            pruned.change(cell, length)
            plain.change(cell, length)
        origin, *sites = random.choice(np.flatnonzero(pruned.lengths), 4).tolist()
        assert pruned.ask(origin, sites, origin) == plain.ask(origin, sites, origin)
    assert (pruned.planner.router.dead_ends > 0).sum() > 1000


@pytest.mark.parametrize("diagonal", [False, True])
def test_floods_find_that_a_maze_is_cut_and_change_no_answer(diagonal):
    random = np.random.default_rng(2)
    lengths = maze(random, 120)
    flooded, plain = Land(lengths, diagonal), Land(lengths, diagonal, seals=False)
    found = unsearched = 0
    for turn in range(80):
        origin, *sites = random.choice(np.flatnonzero(plain.lengths), 1 + turn % 2 + 1).tolist()
        shut = random.choice(np.flatnonzero(plain.lengths)) if turn > 5 else origin
        for land in flooded, plain:
            land.change(origin if turn % 9 == 0 else shut, 0 if turn % 4 == 0 else 1)
        answer = flooded.ask(origin, sites, turn)
        assert answer == plain.ask(origin, sites, turn)
        found += bool(answer[0])
        unsearched += not answer[0] and flooded.planner.router.entries.count == 1
    assert min(found, unsearched) > 10


def test_a_path_that_is_known_only_one_way_leads_into_a_walled_site():
    land, origin, site, gate = divided(True), 40 * 70 + 30, 5 * 70 + 5, 69 * 70
    chart = land.planner.router.chart
    chart.is_inland = np.zeros_like(chart.is_inland)
    land.planner.router.seals.bound[1].dead_ends.marks = np.zeros(0, np.int32)
    chart.paths.extend([(gate, site, 1)])
    assert land.ask(origin, [site])[0] == [30 + 29 + 1]


def huts(random, diagonal, wraps=False, mud=0.0):
    """Open ground, with sites in two huts whose doors face away from the far corner."""
    lengths = 1 + 2 * (random.random((150, 150)) < mud)
    for top, left in (4, 4), (6, 16):
        lengths[top : top + 9, left : left + 9] = 0
        lengths[top + 1 : top + 8, left + 1 : left + 8] = random.integers(1, 2 + (mud > 0), (7, 7))
        lengths[top, left + 4] = 1
    return Land(lengths, diagonal, wraps), [8 * 150 + 8, 10 * 150 + 20, 9 * 150 + 7]


@pytest.mark.parametrize("diagonal", [False, True])
def test_a_site_in_a_far_building_does_not_flood_the_ground_between(diagonal):
    land, sites = huts(np.random.default_rng(0), diagonal)
    _, route, _, _ = land.ask(90 * 150 + 140, sites[:1])
    assert land.planner.router.entries.count < 6 * len(route)


@pytest.mark.parametrize("seed", range(4))
def test_looking_back_leaves_every_route_shortest(seed):
    random = np.random.default_rng(seed)
    land, sites = huts(random, seed & 1, wraps=seed > 1, mud=0.02)
    origin, looked = 75 * 150 + 85, 0
    naive = land.naive_costs(origin)
    for chosen in sites[:1], sites[1:2], sites[2:], sites:
        costs, route, _, _ = land.ask(origin, chosen, seed)
        assert costs == sorted(naive[site] for site in chosen)
        assert land.lengths[route].sum() == costs[0]
        looked += land.planner.router.back.places.count > 0
    assert looked
