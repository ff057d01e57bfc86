import numpy as np

from tests.planning.puzzles import Puzzle, grid
from tickwork.flow.graph import FlowGraph
from tickwork.flow.grid import Grid
from tickwork.planning.routing.graph import RouteGraph


def test_a_grid_has_nine_lists_of_ways():
    assert len(Puzzle(grid(20), []).library.atlas.starts) == 9 + 1


def test_each_place_has_the_ways_of_its_links():
    random, graph = np.random.default_rng(1), FlowGraph(300)
    sources = random.integers(0, 298, 500)
    graph.connect_all(sources, sources + random.integers(0, 3, 500), 0, random.integers(-1, 1, 500))
    lengths = random.integers(1, 3, 500)
    atlas = RouteGraph(graph, lengths, Grid())
    for place, style in enumerate(atlas.styles):
        links = graph.edges_from(place)
        expected = zip(links["target"] - place, lengths[links["edge"]], links["gate"], strict=True)
        assert atlas.ways[atlas.starts[style] : atlas.starts[style + 1]].tolist() == list(expected)
