import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tickwork as tw


def edges(world):
    """Each one-way path, as the names of its ends and its length."""
    places, names = world.simulation.truth.state.places, world.stage.vocabulary.places
    found = zip(places.graph.edges.values, places.lengths.tolist(), strict=True)
    return sorted((names[edge["source"]], names[edge["target"]], length) for edge, length in found)


def test_the_builder_and_a_file_make_the_same_world():
    text = """(world w :seed 3) (grid 4 4 :wrap true) (things coin) (emoji coin "🪙")
    (kind saver :holds (coin 2)) (agents 5 :kind saver :at random)
    (law earn :if ((is ?a saver)) :chance 0.5 :does ((put coin ?a 1)))"""
    builder = tw.Builder("w", seed=3).grid(4, 4, wrap=True).things("coin").emoji(coin="🪙")
    builder.kind("saver", holds={"coin": 2}).agents(5, kind="saver", at="random")
    builder.law("earn", if_=[["is", "?a", "saver"]], chance=0.5, does="((put coin ?a 1))")
    assert builder.build().run(9).digest() == tw.loads(text).run(9).digest()
    with pytest.raises(AttributeError, match="did you mean 'grid'"):
        builder.gird(1, 1)


def test_a_graph_keeps_its_names_directions_and_lengths():
    graph = nx.DiGraph([("New York", 7, {"km": 3.0}), (7, (2, 3), {"km": 5}), (7, 7, {"km": 1})])
    builder = tw.Builder().places("earlier")
    names = builder.network(graph, "km")
    world = builder.kind("k").population("k", at=names[[2, 0]]).build()
    assert edges(world) == [("new-york", "place-7", 3), ("place-7", "place-2-3", 5)]
    assert [agent.place for agent in world.agents] == ["place-2-3", "new-york"]


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(9, 14, seed=1), nx.empty_graph(2)])
@pytest.mark.parametrize("as_matrix", [nx.to_numpy_array, nx.to_scipy_sparse_array])
def test_a_graph_and_its_matrix_give_the_same_map(graph, as_matrix):
    one, other = tw.Builder(), tw.Builder()
    one.network(graph)
    other.network(as_matrix(graph))
    assert edges(one.build()) == edges(other.build())
    assert len(edges(one.build())) == 2 * len(graph.edges)


@given(arrays(int, (3, 4), elements=st.integers(0, 3)), st.sampled_from([4, 8]))
def test_terrain_joins_open_neighbours_at_the_cost_of_the_cell_entered(costs, neighbours):
    builder = tw.Builder()
    places = builder.terrain(costs, neighbours)
    world, cells = builder.build(), np.argwhere(costs).tolist()
    assert edges(world) == sorted(
        (f"p-{x}-{y}", f"p-{u}-{v}", costs[v, u])
        for y, x in cells
        for v, u in cells
        if 0 < (x - u) ** 2 + (y - v) ** 2 <= neighbours // 4
    )
    assert all(world.stage.vocabulary.places[places[y, x]] == f"p-{x}-{y}" for y, x in cells)


@pytest.mark.parametrize("table", [dict, pa.table])
def test_a_population_comes_from_columns_and_survives_a_save(table, tmp_path):
    columns = table({"at": ["Inn", "mill", "inn"], "holds.coin": [5, 0, 70_000]})
    builder = tw.Builder().add("(places inn mill) (things coin) (kind guest)")
    builder.population("guest", columns).build().save(tmp_path / "a.tick")
    world = tw.load(tmp_path / "a.tick")
    assert world.fork(0).digest() == world.digest()
    described = [(agent.place, agent.holds) for agent in world.agents]
    assert described == [("inn", {"coin": 5}), ("mill", {}), ("inn", {"coin": 70_000})]


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda b: b.network(nx.path_graph(2), "km"), "no attribute 'km'"),
        (lambda b: b.network([[0, 1.5], [1, 0]]), "whole numbers"),
        (lambda b: b.network([[0, 1]]), "square"),
        (lambda b: b.network(nx.Graph([("A", "a")])), "declared twice"),
        (lambda b: b.grid(2, 2).terrain([[1]]), "cannot also have a grid"),
        (lambda b: b.population("k", {"at": [0], "carries": [1, 2]}), "one length"),
        (lambda b: b.kind("k").population("k", {"at": [5]}), "from 0 to 0"),
        (lambda b: b.component("c", [None]), "all numbers or all names"),
        (lambda b: b.component("c", 0, per_agent=True), "no agents"),
        (lambda b: b.use(print, print), "two plugins"),
        (lambda b: b.use(type("Truth", (tw.Substrate,), {})), "rename your class"),
    ],
)
def test_bad_data_is_refused_with_its_cause(misuse, cause):
    with pytest.raises(tw.BadInput, match=cause):
        misuse(builder := tw.Builder())
        builder.build()


def crowd():
    return tw.Builder().add("(grid 2 2) (things coin) (predicate sick (agent)) (kind k)")


@pytest.mark.parametrize(
    ("add", "cause"),
    [
        (lambda b: b.agents(2, kind="k").fact(["sick", np.array([False, True])]), "mask"),
        (lambda b: b.population("k", at=np.array([True, False])), "mask"),
        (lambda b: b.population("k", {"at": np.ma.array([1, 2], mask=[0, 1])}), "masked"),
        (lambda b: b.population("k", {"kind": ["k"]}), "both"),
        (lambda b: b.population("k", [{"at": 1}]), "named columns"),
        (lambda b: b.metric("tick", lambda now: 1), "already"),
        (lambda b: b.metric("m", "(total coin)").metric("M", lambda now: 1), "already"),
        (lambda b: b.metric("m", lambda now: None), "not a number"),
        (lambda b: b.use(lambda now: now.bind(a=[0, 1, 2])), "a type with each"),
        (lambda b: b.use(lambda now: now.apply("(remove ?a)", {"?a": [0]})), "match or bind"),
    ],
)
def test_python_that_would_be_misread_is_refused(add, cause):
    with pytest.raises(tw.BadInput, match=cause):
        add(crowd()).build().record(1)


def test_a_map_leaves_out_masked_cells_and_gives_names_as_the_world_does():
    assert tw.Builder().terrain(np.ma.array([[1, 1]], mask=[[0, 1]])).tolist() == [[0, -1]]
    assert tw.Builder().network(nx.Graph([("New York", 7)])).tolist() == ["new-york", "place-7"]


def assigned(first, values):
    builder = crowd().agents(2, kind="k").component("c", first, per_agent=True)
    return builder.use(lambda now: now.components.__setitem__("c", values)).build().run(1)


@pytest.mark.parametrize(
    ("first", "values"),
    [(np.int8(0), [1, 300]), ("a", ["b", "long"]), (0, [0.5, 1]), (7, [1]), (7, [1, 2, 3])],
)
def test_a_component_refuses_values_that_it_would_change_or_misplace(first, values):
    with pytest.raises(tw.BadInput, match="the component 'c'"):
        assigned(first, values)


@pytest.mark.parametrize("first", [np.uint8(0), np.float32(0), np.array(0, ">i4")])
def test_a_component_takes_values_that_fit(first):
    assert assigned(first, [1, 200]).fork().components["c"].tolist() == [1, 200]


@pytest.mark.parametrize("cost", [1.5, np.nan, np.inf, -1])
def test_a_wrong_value_in_a_column_is_named(cost):
    builder = tw.Builder()
    builder.terrain(np.array([[1, cost, 2]]))
    with pytest.raises(tw.BadInput, match=f"whole numbers from 1 to 1,000,000, not {cost}"):
        builder.build()


def test_a_population_without_a_column_says_what_it_needs():
    with pytest.raises(tw.BadInput, match="a table, or an option that is a NumPy array"):
        tw.Builder().population("k", at=["a", "b"])
