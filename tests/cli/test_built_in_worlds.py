import json
import random
import subprocess
import sys

import pytest

import tickwork as tw
from tickwork.world.model.sources import built_in_worlds


def test_empty_cave_is_told_as_adas_story(tickwork):
    status, story, _ = tickwork("run", "empty-cave")
    assert status == 0
    for sentence in [
        "👃  Ada notices, by smell, that the cave reeks fish.",
        "Ada wants to be fed, and plans to go to the cave, catch there, then eat.",
        "Ada tries to catch at the cave, but nothing comes of it.",
        "Ada is surprised, having expected to have fish.",
        "Ada blames the rule smell-means-fish",
        "Ada lets slip a growl.",
        "that there is fish at the river.",
        "😋  Ada eats, and so is fed.",
    ]:
        assert sentence in story
        story = story.partition(sentence)[2]


def test_a_large_world_gets_a_progress_bar_and_a_summary_unless_one_agent_is_followed(tickwork):
    _, out, err = tickwork("run", "village", "--ticks", 30)
    assert out.startswith("village: tick 30, 1,000 agents")
    assert "30/30" in err
    story = tickwork("run", "village", "--ticks", 30, "--follow", 7).out.partition("village:")[0]
    assert {line.split()[2] for line in story.splitlines()} == {"#7"}


def test_a_new_file_runs_as_it_stands(tickwork):
    tickwork("new", "first")
    assert tickwork("check", "first.world") == (0, "first: no mistakes\n", "")
    assert json.loads(tickwork("run", "first.world", "--json").out)["metrics"]["meals"] > 0


def test_a_village_of_nobody_gives_valid_json_of_the_same_types(tickwork):
    def metrics(people):
        status, out, _ = tickwork(
            "run", "village", "--json", "--ticks", 3, "--set", f"people={people}"
        )
        assert status == 0
        return {name: type(value) for name, value in json.loads(out)["metrics"].items()}

    assert metrics(0) == metrics(5) == {"hungry": float, "meals": int, "fish": int}


@pytest.mark.parametrize("name", built_in_worlds())
def test_every_built_in_world_can_be_saved_reopened_and_rewound(name, tmp_path):
    world = tw.load(name, side=16) if name == "gas" else tw.load(name)
    chance, digests = random.Random(name), [world.digest()]
    for _ in range(12):
        if name in ("village", "sir") and chance.random() < 0.5:
            world.command(f"(remove #{chance.randrange(20)})")
        world.step(events=chance.random() < 0.5)
        digests.append(world.digest())
    earlier, later = sorted(chance.sample(range(12), 2))
    world.rewind(later)
    world.save(tmp_path / "a.tick")
    world = tw.load(tmp_path / "a.tick")
    assert world.digest() == digests[later]
    twin, _ = world.replay(earlier + 1)
    world.rewind(earlier)
    assert (world.digest(), twin.digest()) == (digests[earlier], digests[later])


def test_nothing_compiles_after_load_returns():
    script = """
import io, tickwork as tw
from numba.core import event
world = tw.load("village", people=40)
with event.install_recorder("numba:compiler_lock") as compiling:
    for command in [
        "(put wolf p-1-1 2)", "(take fish p-1-1 1)", "(spawn villager random)", "(remove #3)",
        "(move #4 random)", "(move #5 p-0-0)", "(assert (fed #6))", "(do #7 (wander))",
    ]:
        world.command(command)
    world.step(140, events=True)
    world.query("(near ?a ?b 2) (not (fed ?a)) (at ?b ?p) (at fish ?p ?n) (believes ?a (fed self))")
    world.metrics(), world.agents.table(), world.agents[0].describe(), world.save(io.BytesIO())
    world.fork(130).digest()
print(len(compiling.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"
