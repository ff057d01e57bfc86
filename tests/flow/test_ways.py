import numpy as np

import tickwork as tw
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways


def test_a_grid_has_nine_lists_of_ways_and_lists_only_its_border():
    world = tw.Builder().grid(30, 20).build()
    places = world.stage.substrates["truth"].state.places
    assert places.ways.starts.count == 9 + 1
    assert places.graph.edges.count == 3 * (2 * 28 + 2 * 18) + 2 * 4
    sources, targets = places.ways.edges()
    assert len(sources) == 2 * (29 * 20 + 30 * 19)
    assert places.grid.are_neighbours(sources, targets).all()


def test_each_place_has_the_ways_of_its_links():
    random, graph = np.random.default_rng(1), FlowGraph(300)
    sources = random.integers(0, 298, 500)
    graph.connect_all(sources, sources + random.integers(0, 3, 500), 0, random.integers(-1, 1, 500))
    lengths, ways = random.integers(1, 3, 500), Ways()
    ways.lay(graph, lengths, Grid())
    for place in range(300):
        links = graph.edges_from(place)
        expected = zip(links["target"] - place, lengths[links["edge"]], links["gate"], strict=True)
        assert ways[place].tolist() == list(expected)
