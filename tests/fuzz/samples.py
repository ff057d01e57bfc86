"""What the fuzzers start from, and what they do to a world that opens."""

import functools
from pathlib import Path

import tickwork as tw
from benchmarks.soak import MIXED
from tests.embodiment.random_worlds import random_world
from tests.embodiment.test_changing_maps import random_colony
from tests.fuzz.trees import parse, show
from tests.test_docs import PAGES, blocks
from tickwork.explain.story.narrator import Narrator
from tickwork.world.model.sources import built_in_worlds
from tickwork.world.persistence.atomic_files import json_lines

_TESTS = Path(__file__).parents[1]
_SMALL = {"side": 40, "width": 36}
_CROWD = 12


@functools.cache
def worlds():
    """By name, each as a list of forms, with its parameters turned down."""
    paths = [*built_in_worlds().values(), *sorted(_TESTS.glob("**/*.world")), MIXED]
    texts = {path.stem: path.read_text("utf-8") for path in paths}
    texts |= {f"random-{seed}": random_world(seed) for seed in range(8)}
    texts |= {f"colony-{seed}": random_colony(seed) for seed in (0, 2)}
    texts |= _worlds_of_the_manual()
    return {name: list(map(_shrunk, parse(text))) for name, text in texts.items()}


def _worlds_of_the_manual():
    """Each with all the blocks that add to it. Between them they use what the manual teaches."""
    texts = {}
    for page in PAGES:
        for number, block in enumerate(blocks(page, "lisp")):
            if "(world " in block:
                name = f"{page.stem}-{number}"
                texts[name] = block
            elif texts and name.startswith(f"{page.stem}-"):
                texts[name] += block
    return texts


def _shrunk(form):
    if form[0] == "param" and show(form[2]).isdigit() and int(form[2]) > 32:
        return [*form[:2], str(_SMALL.get(form[1], _CROWD))]
    return form


def open_sample(name, more=""):
    return tw.loads("\n".join(map(show, worlds()[name])) + more, threads=1)


def exercise(world, ticks):
    """Run it, and look at it in every way that a user can."""
    narrator = Narrator(world.stage.vocabulary)
    for events in world.ticks(ticks, events=len(world.agents) < 1000):
        narrator.lines(events)
        json_lines(events)
    json_lines([world.metrics(), world.digest()])
    for substrate in world.stage.substrates.values():
        substrate.view()
    for _, agent in zip(range(3), world.agents, strict=False):
        agent.describe()
        str(agent.why(past=False))
    json_lines([world.agents.table().to_pydict()])
