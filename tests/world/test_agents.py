import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickwork as tw
from tickwork.world.output.protocol import reply

TOWN = """
(world town :ticks 50 :until (= (count ?a (is ?a cat)) 0))
(grid 3 2) (places loft) (path loft p-0-0)
(things coin fish)
(predicate sleepy (agent)) (predicate likes (thing agent))
(kind cat :holds (coin 2)) (kind mouse)
(agent tom :kind cat :at loft :facts ((likes fish self) (sleepy self)))
(agents 2 :kind mouse :at p-2-1)
(stock fish :at loft :amount 3)
(metric sleepers (share (sleepy self)))
"""


def test_an_agent_is_found_by_name_or_id_and_follows_its_world():
    world = tw.loads(TOWN)
    tom = world.agents["Tom"]
    assert reply(world, b'{"op": "agent", "agent": 0}')["result"] == {
        "id": 0,
        "name": "tom",
        "kind": "cat",
        "place": "loft",
        "holds": {"coin": 2},
        "values": {},
        "facts": ["(sleepy tom)", "(likes fish tom)"],
        **dict.fromkeys(["activity", "goal", "doing"]),
        "needs": {},
        "plan": [],
        "beliefs": {},
        "lore": [],
    }
    world.command("(move tom p-1-0)")
    world.step()
    assert (tom.place, world.query("(at ?a p-1-0)")) == ("p-1-0", [{"?a": "tom"}])
    world.rewind(0)
    assert tom.place == "loft"
    assert "<td>tom</td><td>cat</td><td>loft</td>" in world._repr_html_()
    with pytest.raises(LookupError, match="did you mean 'tom'"):
        world.agents["tim"]


def test_the_table_has_the_living_in_order_of_id_with_their_components():
    def age(now):
        now.components["age"] += 1

    builder = tw.Builder.from_text(TOWN).component("age", 0, per_agent=True).use(age)
    world = builder.build()
    for command in ("(remove #1)", "(spawn cat p-1-1)"):
        world.command(command)
        world.step(2)
    assert (1 in world.agents, "#3" in world.agents, len(world.agents)) == (False, True, 3)
    assert world.agents.table().to_pydict() == {
        "id": [0, 2, 3],
        "name": ["tom", None, None],
        "kind": ["cat", "mouse", "cat"],
        "place": ["loft", "p-2-1", "p-1-1"],
        "x": [None, 2, 1],
        "y": [None, 1, 1],
        "age": [4, 4, 2],
        "holds.coin": [2, 0, 2],
        "holds.fish": [0, 0, 0],
        "sleepy": [True, False, False],
    }


def test_a_run_stops_where_until_holds_and_nobody_left_changes_no_type():
    world = tw.loads(TOWN)
    schemas = world.record(2).schema, world.agents.table().schema
    for agent in world.agents:
        world.command(f"(remove {agent.name})")
    record = world.record()
    assert (world.tick, world.finished, len(world.agents)) == (3, True, 0)
    assert (record.schema, world.agents.table().schema) == schemas
    assert json.dumps(world.metrics(), allow_nan=False) == '{"sleepers": 0.0}'


def test_step_gives_the_events_of_the_chosen_agents_only():
    world = tw.loads(TOWN)
    world.command("(remove #1)")
    world.command("(remove #2)")
    events = world.step(events=[2, "tom"])
    assert [(e["agent"], e["event"]) for e in events if e["agent"]] == [("#2", "remove")]


def test_a_system_reads_and_writes_in_batches_through_claims():
    def feed(now):
        mice = now.match("(is ?a mouse) (at ?a ?p)")
        assert (mice["?a"].tolist(), mice["p"].tolist()) == ([1, 2], [5, 5])
        wishes = now.bind(a=("agent", mice["a"]), n=("count", [2, 2]), t=("thing", ["fish"] * 2))
        got = now.apply("(take ?t loft ?n)", wishes)
        now.apply("(put ?t ?a ?n)", wishes[got])

    world = tw.loads(TOWN, plugins=[feed]).run(2)
    assert [each["?n"] for each in world.query("(holds ?a fish ?n)")] == [2]
    assert world.query("(at fish loft ?n)") == [{"?n": 1}]


@pytest.mark.parametrize(
    "column", [("place", [7]), ("agent", [-1]), ("count", [0.5]), ("thing", ["cake"]), ("cat", [1])]
)
def test_a_system_cannot_hand_a_kernel_a_value_out_of_range(column):
    with pytest.raises(tw.BadInput, match=column[0]):
        tw.loads(TOWN, plugins=[lambda now: now.bind(x=column)]).step()


def test_a_metric_cannot_change_what_it_measures():
    builder = tw.Builder().component("heat", np.ones(2))
    builder.metric("meddling", lambda now: now.components["heat"].fill(0))
    with pytest.raises(ValueError, match="read-only"):
        builder.build().metrics()


COMMANDS = [
    "(spawn cat random)",
    "(spawn mouse loft)",
    "(remove #1)",
    "(remove #3)",
    "(move tom random)",
    "(take fish loft 2)",
    "(put coin #2 3)",
    "(assert (sleepy #2))",
    "(retract (sleepy tom))",
]
BUSY = TOWN + "(law roam :if ((is ?a mouse)) :chance 0.5 :does ((move ?a random)))"


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(COMMANDS), max_size=3), max_size=8), st.data())
def test_any_commands_can_be_rewound_and_watching_changes_nothing(moves, data):
    world, digests = tw.loads(BUSY), []
    for commands in [*moves, []]:
        digests.append(world.digest())
        for command in commands:
            world.command(command)
        world.step(events=True)
        world.metrics(), world.agents.table(), [agent.describe() for agent in world.agents]
    tick = data.draw(st.integers(0, len(moves)))
    world.rewind(tick)
    assert world.digest() == digests[tick]


def test_two_lookups_of_one_agent_are_equal():
    world = tw.load("four-blames")
    first, second, *_ = world.agents
    assert {first, second, world.agents[first.name]} == {world.agents[0], world.agents[1]}
    assert first != second and first != world.fork().agents[0]
