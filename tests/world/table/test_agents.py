"""The table of agents, against asking each agent."""

import json

import pytest

import tickwork as tw
from tickwork.world.output.protocol import reply
from tickwork.world.table import agents

SPARE = " ".join(f"spare-{n}" for n in range(14))
CAMP = f"""(world camp) (grid 4 3) (places tent) (path tent p-0-0)
(things {SPARE} wood) (attribute hp (agent) :start 9) (attribute goal (agent) :real true :start 0.5)
(predicate sick (agent)) (predicate well (agent)) (predicate tended (agent))
(sense sight :of (sick tended at) :range 2 :agents true)
(action tend (?who - agent) :pre ((sick ?who)) :add ((tended ?who)) :takes 3)
(need care :if ((sick ?who)) :goal (tended ?who))
(kind nurse :needs (care) :senses (sight) :actions (go tend) :idle ((wander)))
(kind rat :holds (wood (uniform 0 3)))
(agent ada :kind nurse :at tent :facts ((sick self))) (agents 2 :kind nurse) (agents 6 :kind rat)
(law turn :chance 0.1 :if ((is ?a rat)) :does ((remove ?a) (spawn rat random)))
(law ail :chance 0.2 :if ((is ?a rat)) :does ((assert (sick ?a))))
(on-tick 3 (do ada (go p-0-0) (go p-1-0)))"""


def coordinates(place):
    return [*map(int, place.split("-")[1:])] if place and place != "tent" else [None, None]


def row_of(agent):
    doing = agent.doing or dict.fromkeys(("step", "first", "last", "to"))
    return {
        "id": agent.id,
        "name": None if agent.name[0] == "#" else agent.name,
        **{each: getattr(agent, each) for each in ("kind", "place", "activity", "goal")},
        **dict(zip(("x", "y"), coordinates(agent.place), strict=True)),
        **doing,
        **dict(zip(("to.x", "to.y"), coordinates(doing["to"]), strict=True)),
        "hp": agent.values["hp"],
        "values.goal": agent.values["goal"],
        **{f"holds.{each}": agent.holds.get(each, 0) for each in [*SPARE.split(), "wood"]},
        **{each: f"({each} {agent.name})" in agent.facts for each in ("sick", "well", "tended")},
    }


@pytest.mark.parametrize("is_forgetful", [False, True])
def test_every_row_says_what_its_agent_says(is_forgetful, monkeypatch):
    if is_forgetful:
        monkeypatch.setattr(agents, "_SPARE_WORDS", -36)
    world, steps = tw.loads(CAMP), set()
    for _ in range(16):
        rows = world.agents.table().to_pylist()
        assert rows == [row_of(agent) for agent in world.agents]
        steps |= {row["step"].split()[0] for row in rows if row["step"]}
        world.step()
    assert steps == {"(go", "(wander)", "(tend"}


def test_long_and_foreign_names_are_whole():
    far, kind = "the-far-side-of-the-great-northern-forest", "лесничий-и-его-собака"
    world = tw.loads(f"""(world w) (places 家 {far}) (path 家 {far})
    (kind {kind} :idle ((go {far}) (go 家))) (agents 3 :kind {kind})""")
    for _ in range(6):
        table = world.run(1).agents.table(["kind", "place", "step"])
        table.validate(full=True)
        assert table.to_pylist() == [
            {"kind": kind, "place": each.place, "step": each.doing and each.doing["step"]}
            for each in world.agents
        ]


def test_a_table_does_not_change_with_the_world():
    world = tw.loads(CAMP).run(2)
    table = world.agents.table()
    before = table.to_pylist()
    world.run(5)
    assert table.to_pylist() == before


def test_serve_gives_the_columns_that_are_asked_for():
    world = tw.loads(CAMP).run(4)
    request = {"op": "agents", "columns": ["name", "step"]}
    columns = world.agents.table().select(request["columns"]).to_pydict()
    assert reply(world, json.dumps(request).encode())["result"] == {"tick": 4, "columns": columns}
    with pytest.raises(tw.BadInput, match=r"did you mean 'holds\.wood'"):
        world.agents.table(["holds.wod"])
