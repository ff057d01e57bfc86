import itertools

import numpy as np
import pytest

import tickwork as tw
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways


def places_of(text):
    return tw.loads(f"(world w) {text}").simulation.truth.state.places


def test_a_grid_has_nine_lists_of_ways_and_its_graph_only_the_border():
    assert places_of("(grid 30 20)").ways.starts.count == 9 + 1
    places = places_of("(grid 30 20) (places a b) (path a b)")
    assert places.grid_edges == 3 * (2 * 28 + 2 * 18) + 2 * 4
    places = places_of("(grid 30 20)")
    sources, targets = places.ways.edges()
    assert len(sources) == 2 * (29 * 20 + 30 * 19)
    assert places.grid.are_neighbours(sources, targets).all()


@pytest.mark.parametrize("others", ["", "(places a)", "(places a b) (path a b)"])
@pytest.mark.parametrize("options", ["", ":wrap true", ":neighbours 8", ":neighbours 8 :wrap true"])
def test_a_cell_has_one_way_to_each_neighbour_however_narrow_the_grid(options, others):
    for width, height in itertools.product((1, 2, 3, 5), repeat=2):
        places, cells = places_of(f"(grid {width} {height} {options}) {others}"), width * height
        for cell in range(cells):
            expected = np.flatnonzero(places.grid.are_neighbours(cell, np.arange(cells)))
            assert sorted(cell + places.ways[cell]["offset"]) == expected.tolist()
        assert not others or len(places.ways[cells]) == ("path" in others)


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
