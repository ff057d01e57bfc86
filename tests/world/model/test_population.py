"""The builder's data: labels of nodes, columns of agents and columns of components."""

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

import tickwork as tw

PEOPLE = {
    "x": [0, 2, 1],
    "y": [1, 0, 1],
    "net_worth": [1200.5, -3.25, 0.0],
    "age": [30, 41, 7],
    "employed": [True, False, True],
    "region": ["New York", None, "north"],
    "mood": [0.1, 0.2, 0.3],
}
DECLARATIONS = """(grid $side 2) (param side 3) (attribute net-worth (agent) :real true)
(attribute age (agent)) (predicate employed (agent)) (predicate region (agent symbol))
(predicate human (agent)) (kind k :facts ((human self)))"""


@pytest.mark.parametrize("as_table", [dict, pa.table])
def test_a_table_gives_reals_truths_names_and_cells(as_table, tmp_path):
    builder = tw.Builder("w").add("(agent first :kind k)").population("k", as_table(PEOPLE))
    builder.add(DECLARATIONS).component("mood", 0.5, per_agent=True)
    builder.build().save(tmp_path / "w.tick")
    world = tw.load(tmp_path / "w.tick")
    table = world.agents.table().slice(1).to_pydict()
    for name in PEOPLE.keys() - {"region"}:
        assert table[name.replace("_", "-")] == PEOPLE[name]
    assert table["human"] == [True] * 3
    assert world.components["mood"][0] == 0.5
    assert world.agents[1].values == {"net-worth": 1200.5, "age": 30}
    regions = {row["?a"]: row["?r"] for row in world.query("(region ?a ?r)")}
    assert regions == {"#1": "new-york", "#3": "north"}


@pytest.mark.parametrize(
    ("column", "advice"),
    [
        ([0.5], r"\(attribute income \(agent\) :real true\)"),
        ([True], r"\(predicate income \(agent\)\)"),
        (["low"], r"\(predicate income \(agent symbol\)\)"),
    ],
)
def test_a_column_that_nothing_declares_is_refused_with_what_to_declare(column, advice):
    with pytest.raises(tw.BadInput, match=advice):
        tw.Builder("w").kind("k").population("k", {"income": column}).build()


def with_a_component(first, agents=3, **options):
    builder = tw.Builder("w").add(f"(kind k) (param n {agents}) (agents $n :kind k)")
    world = builder.component("c", first, per_agent=True, **options).build()
    world.command("(spawn k random)")
    return world.run(1).components["c"].tolist()


def test_a_column_given_to_a_component_has_a_value_for_each_agent():
    assert with_a_component(np.array([1.5, 2.5, 3.5])) == [1.5, 2.5, 3.5, 0]
    assert with_a_component([1, 2, 3], is_column=False) == [[1, 2, 3]] * 4
    assert with_a_component(np.zeros(3)) == [[0, 0, 0]] * 4


@pytest.mark.parametrize("first", [np.arange(100), pa.array([1, 2])])
def test_a_column_of_another_length_is_refused(first):
    with pytest.raises(tw.BadInput, match=r"for 3 agents|a row for each agent"):
        with_a_component(first)


@pytest.mark.parametrize(
    "edges", [[(1, 2), (2, 3), (3, 4)], [(2, 0), (0, 1)], [(10**12, -5), (-5, "hub"), ("hub", 7)]]
)
def test_a_number_is_the_label_of_a_node(edges):
    graph = nx.Graph(edges)
    labels = sorted(node for node in graph if isinstance(node, int))

    def round_trip(now):
        assert now.match("(is ?a k) (at ?a ?p)")["?p"].tolist() == labels
        now.apply("(move ?a ?p)", now.bind(a=("agent", [0]), p=("place", labels[-1:])))

    builder = tw.Builder("w").kind("k").use(round_trip)
    builder.network(graph)
    world = builder.population("k", {"at": labels}).build()
    assert [agent.place for agent in world.agents] == [f"place-{label}" for label in labels]
    assert world.run(1).agents[0].place == f"place-{labels[-1]}"
    assert len(world.query("(is ?p place) (is ?q place) (near ?p ?q 1) (< ?p ?q)")) == len(edges)
    with pytest.raises(tw.BadInput, match="has no node 99"):
        builder.population("k", {"at": [99]}).build()


def test_a_column_names_a_node_as_the_graph_did():
    builder = tw.Builder("w").kind("k")
    builder.network(nx.Graph([("New York", "5th Avenue")]))
    world = builder.population("k", {"at": ["5th Avenue", "New York"]}).build()
    assert [agent.place for agent in world.agents] == ["place-5th-avenue", "new-york"]
