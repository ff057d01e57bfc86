import math
from pathlib import Path

import pytest

import tickwork as tw

POND = """
(world pond)
(space 10 7.5 :wrap $wraps :cell 2)
(param wraps true)
(kind fish)
(agent ada :kind fish :values (x 9.5 y 0.25))
(agent bob :kind fish :values (x 0.5 y 7.25))
(agents 30 :kind fish)
"""


def points(world):
    truth = world.simulation.truth.state
    xs, ys = (truth.values.column(world.stage.vocabulary.attributes[axis]) for axis in "xy")
    rows = [agent.row() for agent in world.agents]
    return [(float(xs[row]), float(ys[row])) for row in rows]


def check_places(world):
    for agent, (x, y) in zip(world.agents, points(world), strict=True):
        assert 0 <= x < 10 and 0 <= y < 7.5
        assert agent.place == f"p-{math.floor(x / 2)}-{math.floor(y / 2)}"


def test_an_agent_starts_at_its_point_or_at_a_random_one_in_its_cell():
    world = tw.loads(POND)
    assert points(world)[:2] == [(9.5, 0.25), (0.5, 7.25)]
    assert len(set(points(world))) == 32
    check_places(world)


def test_the_point_follows_a_move_and_the_newborn_get_one(tmp_path):
    laws = """(law swim :if ((is ?f fish)) :does ((wander ?f)))
    (law hatch :phase 2 :if ((at ada ?p)) :does ((spawn fish ?p)))"""
    world = tw.loads(POND + laws)
    for _ in range(4):
        world.step()
        check_places(world)
    world.save(tmp_path / "pond.tick")
    reopened = tw.load(tmp_path / "pond.tick")
    assert reopened.run(3).digest() == world.run(3).digest()


@pytest.mark.parametrize("other", ["(grid 3 3)", "(places home)", "(attribute x (agent))"])
def test_a_space_is_the_only_map(other):
    with pytest.raises(tw.BadInput, match="continuous space"):
        tw.loads(POND + other)


def test_the_place_follows_the_point_and_distance_goes_the_short_way_round():
    world = tw.load(Path(__file__).with_name("pond.world")).run(3)
    assert points(world) == [(1.75, 0.25), (2.75, 7.25)]
    check_places(world)
    assert world.metrics()["gap"] == pytest.approx(math.hypot(1, 0.5))
    assert world.agents.table()["mood"].to_pylist() == ["calm", "darting"]


@pytest.mark.parametrize("option", [":labels (calm)", ":labels (calm 0.5)", ":link 3"])
def test_labels_and_links_are_checked_at_load(option):
    with pytest.raises(tw.BadInput, match=r"needs a value|whole number|true or false"):
        tw.loads(f"{POND} (attribute mood (agent) {option})")
