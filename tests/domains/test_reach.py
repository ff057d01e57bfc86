import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickwork.domains import Reach, Refused

RACK, SWITCH, CAMERA, VAULT, ISLAND = range(5)
MACHINE, GUARD = 0, 1
SEGMENT, BADGE = 7, 3


@pytest.fixture
def lab():
    lab = Reach()
    lab.add_devices(5, cycles=10)
    lab.cable(RACK, SWITCH)
    lab.cable(SWITCH, CAMERA, gate=SEGMENT)
    lab.cable(CAMERA, VAULT, gate=BADGE)
    lab.make_switch(SWITCH, SEGMENT)
    lab.make_sensor(CAMERA, owner=GUARD)
    lab.control(MACHINE, RACK)
    return lab


def test_a_refusal_names_the_first_shut_gate(lab, refused):
    assert refused(lab, lambda lab: lab.compromise(MACHINE, VAULT), "gate 7").gate == SEGMENT
    lab.compromise(MACHINE, SWITCH)
    assert refused(lab, lambda lab: lab.compromise(MACHINE, VAULT), "gate 3").gate == BADGE
    lab.grant(MACHINE, BADGE)
    lab.compromise(MACHINE, VAULT)
    assert refused(lab, lambda lab: lab.compromise(MACHINE, ISLAND), "no route").gate is None


def test_a_tap_keeps_the_owners_feed_and_a_take_removes_it(lab):
    lab.grant(MACHINE, SEGMENT)
    lab.tap(MACHINE, CAMERA)
    assert lab.viewers(CAMERA) == [MACHINE, GUARD]
    lab.take(MACHINE, CAMERA)
    assert (lab.senses(MACHINE), lab.senses(GUARD)) == ([CAMERA], [])


def test_automations_spend_a_devices_cycles_and_pause_out_of_reach(lab, refused):
    lab.install(MACHINE, 5, SWITCH, load=4, cost=10)
    refused(lab, lambda lab: lab.install(MACHINE, 6, SWITCH, load=7), "6 spare cycles")
    assert [len(lab.step()) for _ in range(5)] == [0, 0, 1, 0, 1]
    lab.cut(RACK, SWITCH)
    assert not any(len(lab.step()) for _ in range(5))
    assert lab.cycles_spent == 20
    lab.cable(RACK, SWITCH)
    lab.uninstall(MACHINE, 5, SWITCH)
    assert lab.spare_cycles(SWITCH) == 10


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda lab: lab.tap(MACHINE, 5), "unknown device 5"),
        (lambda lab: lab.tap(MACHINE, RACK), "not a sensor"),
        (lambda lab: lab.cable([0, 1], [2, -1]), "unknown device -1"),
        (lambda lab: lab.make_sensor(RACK, owner=-2), "an agent"),
        (lambda lab: lab.install(MACHINE, 0, RACK, load=-1), "a load"),
        (lambda lab: lab.add_devices(2, cycles=[1, 2, 3]), "1 or 2 values"),
    ],
)
def test_bad_input_changes_nothing(lab, refused, call, cause):
    refused(lab, call, cause)


VERBS = ["cable", "cable", "cut", "grant", "revoke", "evict", "compromise", "tap", "take", "untap"]
DEVICES = st.integers(0, 5)


@given(
    st.lists(st.tuples(st.sampled_from(VERBS), DEVICES, DEVICES, st.integers(0, 3)), min_size=30)
)
def test_nobody_acts_out_of_reach_and_feeds_go_to_exactly_the_subscribers(reopened, steps):
    lab = Reach()
    cables, keys, roots, owners = nx.MultiGraph(), set(), {(0, 0), (1, 5)}, {}
    for device in lab.add_devices(6):
        lab.make_sensor(device, owner=2)
        cables.add_node(device)
        owners[device] = 2
    feeds = {(2, device) for device in owners}
    lab.make_switch(1, gate=1)
    for root in roots:
        lab.control(*root)

    def reach(agent, more_keys=()):
        held = {key for who, key in keys if who == agent} | {None, *more_keys}
        held |= {1} if (agent, 1) in roots else set()
        view = nx.subgraph_view(cables, filter_edge=lambda *e: cables.edges[e]["gate"] in held)
        own = (root for who, root in roots if who == agent)
        return set().union(*(nx.node_connected_component(view, root) for root in own))

    for verb, a, device, gate in steps:
        agent = a % 2
        if verb == "cable":
            lab.cable(a, device, gate or None)
            cables.add_edge(a, device, gate=gate or None)
        elif verb == "cut":
            lab.cut(a, device)
            cables.remove_edges_from([(a, device)] * cables.number_of_edges(a, device))
        elif verb in ("grant", "revoke"):
            getattr(lab, verb)(agent, gate)
            (keys.add if verb == "grant" else keys.discard)((agent, gate))
        elif verb in ("evict", "untap"):
            getattr(lab, verb)(agent, device)
            (roots if verb == "evict" else feeds).discard((agent, device))
        elif device not in reach(agent):
            with pytest.raises(Refused) as refusal:
                getattr(lab, verb)(agent, device)
            assert (refusal.value.gate is None) == (device not in reach(agent, [1, 2, 3]))
            assert refusal.value.gate is None or reach(agent, [refusal.value.gate]) > reach(agent)
        else:
            getattr(lab, verb)(agent, device)
            if verb == "take":
                feeds.discard((owners[device], device))
                owners[device] = agent
            (roots if verb == "compromise" else feeds).add((agent, device))
        lab = reopened(lab) if gate == 3 else lab
        assert set(lab.reach_of(agent).tolist()) == reach(agent)
        assert lab.viewers(device) == sorted(who for who, sensor in feeds if sensor == device)


def test_spare_cycles_follow_installs_and_survive_a_save(reopened):
    reach = Reach()
    (rack,) = reach.add_devices(1, cycles=10)
    reach.control(0, rack)
    for automation, load in (0, 1), (1, 2), (0, 4):
        reach.install(0, automation, rack, load)
    earlier = reopened(reach)
    reach.uninstall(0, 0, rack)
    assert (earlier.spare_cycles(rack), reach.spare_cycles(rack)) == (3, 8)
    earlier.restore(reach.snapshot())
    assert earlier.spare_cycles(rack) == 8
