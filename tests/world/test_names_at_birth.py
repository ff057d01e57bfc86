"""An agent that `spawn` names is known by that name, through saves, forks and rewinds."""

import itertools

import pytest

import tickwork as tw
from tickwork.world.persistence import history

INN = "(world inn) (places hall yard) (things coin) (kind guest) (agent ada :kind guest)"
NAMINGS = "", ":name bob", ":name cy"
WARD = """
(world ward) (places ward) (predicate sick (agent)) (predicate well (agent))
(sense eyes :of (at sick well) :agents true)
(action treat (?who - agent) :pre ((sick ?who)) :add ((well ?who)) :takes 30)
(need care :if ((sick ?who)) :goal (well ?who))
(kind doctor :needs (care) :senses (eyes) :actions (treat)) (kind patient)
(agent doc :kind doctor :at ward)
(law fall-ill :if ((is ?a patient) (not (sick ?a))) :does ((assert (sick ?a))))
"""


@pytest.fixture
def inn():
    world = tw.loads(INN).run(1)
    world.command("(spawn guest yard :name zoë)")
    world.step()
    world.command("(put coin zoë 3)")
    return world


def test_the_name_serves_wherever_one_from_the_file_does(inn, tmp_path):
    inn.save(tmp_path / "inn.tick")
    patched = inn.fork()
    patched.reload(tw.Builder.from_text(INN + "(things ale)"))
    for world in tw.load(tmp_path / "inn.tick"), inn.fork(), patched, inn:
        assert world.run(1).agents["Zoë"].holds == {"coin": 3}
        assert world.query("(holds ?a coin)") == [{"?a": "zoë"}]
        assert world.agents.table()["name"].to_pylist() == ["ada", "zoë"]


def test_a_rewind_frees_the_name(inn):
    inn.run(1).rewind(1)
    assert "zoë" not in inn.agents
    inn.command("(spawn guest hall)")
    inn.command("(spawn guest hall :name zoë)")
    inn.run(1).command("(put coin zoë 3)")
    assert inn.run(1).query("(holds #2 coin 3)")


@pytest.mark.parametrize("first, second", list(itertools.permutations(NAMINGS, 2)))
def test_after_a_rewind_nobody_is_called_what_the_last_holder_of_the_id_was(
    first, second, monkeypatch
):
    def admit(world, naming):
        world.command(f"(spawn patient ward {naming})")
        return list(world.step(6, events=True)), world.agents.table().to_pylist()

    monkeypatch.setattr(history, "PATIENCE", 0)
    rewound, straight = tw.loads(WARD).run(200), tw.loads(WARD).run(200)
    assert rewound.history.latest(200)
    admit(rewound, first)
    rewound.rewind(200)
    (events, rows), expected = admit(rewound, second), admit(straight, second)
    assert rows[0]["step"] == f"(treat {second.removeprefix(':name ') or '#1'})"
    assert (events, rows) == expected


@pytest.mark.parametrize("name", ["ada", "zoë"])
def test_a_name_that_is_taken_refuses_the_birth(inn, name):
    inn.command(f"(spawn guest hall :name {name})")
    assert inn.step(events=True)[-1]["reason"] == "the name is taken"
    assert len(inn.agents) == 2


def test_of_many_firings_one_gets_the_name():
    law = "(law summon :if ((is ?p place)) :does ((spawn guest ?p :name boss)))"
    assert [agent.name for agent in tw.loads(INN + law).run(3).agents] == ["ada", "boss"]
