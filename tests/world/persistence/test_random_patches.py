"""Random worlds of minds, patched in mid-run: whatever has a name survives."""

import json
import random
import re

import pytest

import tickwork as tw
from tests.embodiment.random_worlds import random_world
from tests.fixtures.contents import contents
from tickwork.core.errors import Source
from tickwork.core.notation.reader import read

NAMES = (
    "fish wolf wood coin rock has fed rested reeks noise night vault one two stone sight smell "
    "fishy catch eat chop sell give flee gossip hunger fatigue thrift charity growl yawn dusk"
)
ADDITIONS = [
    "(things amber zinc)",
    "(places attic) (path attic p-0-0)",
    "(predicate owes (agent agent place)) (symbols aaa)",
    "(kind ghost) (agent boo :kind ghost :at p-0-0)",
    "(action hum () :takes 2)",
    "(sense touch :of (at))",
    "(predicate damp (place)) (fact (damp p-0-0)) (rule wet (damp ?p) :if ((reeks ?p)))",
    "(predicate calm (agent)) (need peace :goal (calm self) :leak fidget)",
    "(law idle :every 1000 :does ((assert (open))))",
    "(attribute luck (agent) :start 3)",
]
METRICS = """
(metric meals (count-acts eat)) (metric evenings (count-firings dusk))
(metric plans (count-events plan)) (metric births (count-events spawn))
"""


def respelt(text, renames):
    return re.sub(r"[\w-]+", lambda word: renames.get(word[0], word[0]), text)


def patched(text, rng):
    """The new text, and its renames. The new names sort otherwise than the old ones."""
    forms = [str(form) for form in read(Source("old", text))]
    forms += rng.sample(ADDITIONS, rng.randint(1, len(ADDITIONS)))
    crowds = [form for form in forms if form.startswith(("(agents", "(stock"))]
    forms = [form for form in forms if form not in crowds]
    rng.shuffle(forms)
    renames = {name: f"{rng.choice('az')}{name}" for name in NAMES.split() if rng.random() < 0.3}
    if rng.random() < 0.3:
        renames |= {"wood": "coin", "coin": "wood"}
    wider = re.sub(
        r"\(grid (\d)",
        lambda grid: f"(grid {int(grid[1]) + rng.randint(0, 2)}",
        "\n".join(forms + crowds),
    )
    return respelt(wider, renames), renames


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(inner) for key, inner in value.items()}
    return sorted(map(unordered, value), key=json.dumps) if isinstance(value, list) else value


def held(world, predicates, renames={}):  # noqa: B006
    """All that it holds, in the new names. Plans keep their order, and learned names are split."""
    found = contents(world, predicates)
    for agent in found["agents"]:
        agent["plan"] = " ".join(agent.get("plan", ()))
    text = json.dumps(found).replace("-means-", " means ")
    return unordered(json.loads(respelt(text, renames)))


@pytest.mark.parametrize("seed", range(6))
def test_everything_named_survives_a_patch(seed, tmp_path):
    rng, text = random.Random(seed), random_world(seed) + METRICS
    world = tw.loads(text, threads=1).run(rng.randint(20, 70))
    arities = {str(f.items[1]): len(f.items[2].items) for f in world.stage.each("predicate")}
    new_text, renames = patched(text, rng)
    expected, tick, old_cells = (
        held(world, arities, renames),
        world.tick,
        world.stage.vocabulary.grid[0],
    )
    earlier = world.fork(tick - 3).digest()
    world.save(tmp_path / "old.tick")

    world.reload(Source("new", new_text), renames=renames)
    found = held(world, {renames.get(name, name): arity for name, arity in arities.items()})
    found["agents"] = [agent for agent in found["agents"] if agent["name"] != "boo"]
    new_places = {"attic", *(f"p-{x}-{y}" for x in range(old_cells, 7) for y in range(4))}
    found["stocks"] = [row for row in found["stocks"] if new_places.isdisjoint(row)]
    by_id = [{agent["id"]: agent for agent in each.pop("agents")} for each in (found, expected)]
    assert by_id[0] == by_id[1]
    assert found == expected

    opened = tw.load(tmp_path / "old.tick", model=Source("new", new_text), renames=renames)
    assert opened.digest() == world.digest()
    world.run(15).save(tmp_path / "new.tick")
    reopened = tw.load(tmp_path / "new.tick", threads=2)
    assert reopened.fork(tick + 5).run(10).digest() == world.digest()
    reopened.rewind(tick - 3)
    assert reopened.digest() == earlier


@pytest.mark.parametrize("seed", range(12, 16))
def test_dropping_any_name_leaves_a_world_that_runs_and_saves(seed, tmp_path):
    rng, text = random.Random(seed), random_world(seed)
    world = tw.loads(text, threads=1).run(40)
    gone = rng.sample(NAMES.split(), 5)
    world.reload(Source("new", respelt(text, {name: f"new-{name}" for name in gone})), drop=gone)
    world.save(tmp_path / "new.tick")
    assert tw.load(tmp_path / "new.tick").run(20).digest() == world.run(20).digest()
    said = set(re.findall(r"[\w-]+", json.dumps([agent.describe() for agent in world.agents])))
    assert said.isdisjoint(set(gone) - {"one", "two"})
