"""An agent that `spawn` names is known by that name, through saves, forks and rewinds."""

import pytest

import tickwork as tw

INN = "(world inn) (places hall yard) (things coin) (kind guest) (agent ada :kind guest)"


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


@pytest.mark.parametrize("name", ["ada", "zoë"])
def test_a_name_that_is_taken_refuses_the_birth(inn, name):
    inn.command(f"(spawn guest hall :name {name})")
    assert inn.step(events=True)[-1]["reason"] == "the name is taken"
    assert len(inn.agents) == 2


def test_of_many_firings_one_gets_the_name():
    law = "(law summon :if ((is ?p place)) :does ((spawn guest ?p :name boss)))"
    assert [agent.name for agent in tw.loads(INN + law).run(3).agents] == ["ada", "boss"]
