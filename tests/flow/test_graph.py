import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.core.errors import BadInput, DamagedSave
from tickwork.core.state import digest
from tickwork.flow import UNGATED, UNREACHED, FlowGraph

NODES = st.integers(0, 11)
EDGES = st.tuples(NODES, NODES, st.integers(0, 2), st.sampled_from([None, 0, 7, 2**31 - 1]))
EDITS = st.lists(EDGES | st.lists(EDGES, max_size=12) | st.integers(0, 99), max_size=25)


def edited(edits):
    """A graph after single additions, bulk additions and removals, and its edges by id."""
    graph, edges = FlowGraph(12), {}
    for edit in edits:
        if isinstance(edit, tuple):
            edges[graph.connect(*edit)] = edit
        elif isinstance(edit, list):
            rows = [(*edge[:3], UNGATED if edge[3] is None else edge[3]) for edge in edit]
            edges.update(zip(graph.connect_all(*np.reshape(rows, (-1, 4)).T), edit, strict=True))
        elif graph.edges.count:
            graph.remove(edit % graph.edges.count)
            edges.pop(edit % graph.edges.count, None)
    return graph, edges


def test_a_gated_node_is_reached_only_with_the_key():
    graph = FlowGraph()
    graph.link(0, 1)
    graph.link(1, 2, gate=5)
    graph.connect(3, 2)
    assert graph.reachable_from([0]).tolist() == [0, 1]
    assert graph.reachable_from({0}, lambda key: key == 5).tolist() == [0, 1, 2]
    assert graph.is_reachable([3], 0, lambda key: True)
    assert not graph.is_reachable([0], 3, lambda key: True)


def test_a_root_that_no_edge_names_reaches_itself():
    graph = FlowGraph()
    graph.connect(0, 1)
    assert graph.reachable_from([9, 0]).tolist() == [0, 1, 9]
    assert graph.distances([3]).tolist() == [UNREACHED] * 3 + [0]
    assert graph.node_count == 2


@given(EDITS, st.sets(NODES, min_size=1), st.sets(st.sampled_from([0, 7])), st.none() | st.just(1))
def test_reach_and_distances_agree_with_networkx(edits, roots, keys, kind):
    graph, edges = edited(edits)
    lengths = np.arange(graph.edges.count) * 7 % 5
    oracle = nx.MultiDiGraph()
    oracle.add_nodes_from(range(12))
    for edge, (source, target, its_kind, gate) in edges.items():
        if gate in {None, *keys} and kind in (None, its_kind):
            oracle.add_edge(source, target, weight=lengths[edge])
    expected = nx.multi_source_dijkstra_path_length(oracle, roots)
    assert graph.reachable_from(roots, keys.__contains__, kind).tolist() == sorted(expected)
    distances = graph.distances(roots, lengths, keys.__contains__, kind)
    assert distances.tolist() == [expected.get(node, UNREACHED) for node in range(12)]
    hops = nx.multi_source_dijkstra_path_length(oracle, roots, weight=lambda *_: 1)
    distances = graph.distances(roots, None, keys.__contains__, kind)
    assert distances.tolist() == [hops.get(node, UNREACHED) for node in range(12)]


@given(EDITS)
def test_the_predicate_is_asked_once_about_each_key_in_use(edits):
    graph, edges = edited(edits)
    asked = []
    graph.reachable_from([0], asked.append)
    assert asked == sorted({edge[3] for edge in edges.values()} - {None})


def test_linking_in_bulk_equals_linking_one_by_one():
    bulk, single = FlowGraph(), FlowGraph()
    assert bulk.link_all([0, 4], np.array([1, 2]), 3, [UNGATED, 8]) == range(4)
    assert [single.link(0, 1, 3), single.link(4, 2, 3, 8)] == [(0, 1), (2, 3)]
    assert digest(bulk.snapshot()) == digest(single.snapshot())
    assert bulk.edges_between(2, 4) == [3]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 6))))
def test_taps_behave_like_a_sorted_set(changes):
    graph, taps = FlowGraph(), set()
    for wanted, *tap in changes:
        changed = (graph.subscribe if wanted else graph.unsubscribe)(*tap)
        assert changed == (wanted != (tuple(tap) in taps))
        (taps.add if wanted else taps.discard)(tuple(tap))
    for each in range(7):
        assert graph.subscribers(each) == sorted(who for node, who in taps if node == each)
        assert graph.subscriptions_of(each) == sorted(node for node, who in taps if who == each)


def test_a_tap_keeps_the_owners_feed_and_taking_removes_it():
    graph, owner, player = FlowGraph(), 7, 2
    graph.subscribe(3, owner)
    graph.subscribe(3, player)
    assert graph.subscribers(3) == [player, owner]
    graph.unsubscribe(3, owner)
    assert (graph.subscriptions_of(owner), graph.subscriptions_of(player)) == ([], [3])


@given(EDITS)
def test_a_graph_round_trips_and_goes_on_with_the_same_ids(edits):
    graph, _ = edited(edits)
    graph.subscribe(2, 5)
    copy = FlowGraph(40)
    copy.restore(graph.snapshot())
    assert copy.connect(1, 2) == graph.connect(1, 2)
    assert digest(copy.snapshot()) == digest(graph.snapshot())
    for node in range(12):
        assert copy.edges_from(node)["edge"].tolist() == graph.edges_from(node)["edge"].tolist()


def test_a_snapshot_with_an_edge_to_nowhere_is_refused():
    graph = FlowGraph()
    graph.connect(0, 1)
    snapshot = graph.snapshot()
    snapshot["edges.cells"]["target"] = 2
    with pytest.raises(DamagedSave, match="edges"):
        FlowGraph().restore(snapshot)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda graph: graph.connect(-1, 0), "a node must be from 0"),
        (lambda graph: graph.link(0, 2**40), "a node must be from 0"),
        (lambda graph: graph.connect(0, 1.5), "whole number"),
        (lambda graph: graph.connect(0, 1, gate=-1), "a gate key"),
        (lambda graph: graph.connect_all([0, 1], [1, 2, 3]), "one length"),
        (lambda graph: graph.connect_all(np.array([0.5]), [1]), "whole numbers"),
        (lambda graph: graph.connect_all([True, False], [1, 1]), "not bool"),
        (lambda graph: graph.remove(1), "an edge id"),
        (lambda graph: graph.distances([0], [-1]), "a length"),
        (lambda graph: graph.distances([0], [1, 1]), "2 lengths"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(mistake, cause):
    graph = FlowGraph()
    graph.connect(0, 1)
    before = digest(graph.snapshot())
    with pytest.raises(BadInput, match=cause):
        mistake(graph)
    assert digest(graph.snapshot()) == before
