import itertools
import json
from typing import NamedTuple

import pytest

from tests.fuzz.campaign import campaign
from tests.fuzz.samples import exercise, open_sample, worlds
from tests.fuzz.trees import Mutator, lists_in, mutate_json, parse, scramble, show
from tickwork.core.errors import BadInput
from tickwork.world.output import protocol as requests
from tickwork.world.persistence.atomic_files import json_lines

pytestmark = pytest.mark.usefixtures("compiled")

COMMANDS = {
    "mixed": """(put fish pond 2) (take fish pond 1) (spawn villager random) (remove ada)
        (move bo random) (assert (night)) (retract (fed ada)) (do ada (go pond) (catch pond))
        (do bo (tell ada (at fish pond) :by email)) (do bo (ask anyone (at fish ?p)))
        (pay ada bo 1) (knobs :rail_gate 64) (beam (1 1 1) :along 6 :length 3 :count 9 :nu 12)""",
    "lab": """(compromise machine switch) (tap machine camera) (seize machine camera)
        (install machine miner rack) (uninstall machine miner rack) (cable rack camera vlan)
        (cut rack switch) (grant ada finance) (evict machine rack) (pay operating slush 5)
        (inject ada operating slush 5 2) (redirect ada supplies slush) (stop-flow ada supplies)
        (audit ada operating) (send ada bo email (fraud machine)) (wiretap machine email ada)
        (forge machine ada bo email (approved coin)) (reroute machine email ada bo) (remove ada)
        (introduce ada machine email) (make-tokens cpu thought 2) (spawn staff hall)""",
    "outpost": """(assert (planned p-15-9)) (retract (marked p-9-9)) (assert (wall p-8-8))
        (set (mud p-3-3) 4) (add (hp colonist-1) -70) (set (skill colonist-2) (uniform 0 9))
        (do colonist-1 (go p-20-20) (sleep-rough)) (cancel colonist-1) (remove colonist-3)
        (spawn colonist random :holds (log 3) :values (hp 20) :name bob) (wander colonist-2)
        ((take berries p-1-1 1) (put sword colonist-0 1)) (spawn raider p-9-9)""",
}


class Line(NamedTuple):
    world: str
    text: str


def _after(world, keywords):
    """What follows any of these options in a sample."""
    pairs = (pair for items in lists_in(worlds()[world]) for pair in itertools.pairwise(items))
    return [value for keyword, value in pairs if keyword in keywords]


def test_mutated_commands_are_refused_or_applied():
    opened = {name: open_sample(name).run(5) for name in COMMANDS}
    samples = {name: parse(text) for name, text in COMMANDS.items()}
    mutator = Mutator([*samples.values(), *(worlds()[name] for name in COMMANDS)])

    def mutate(rng):
        name = rng.choice(list(samples))
        return Line(name, mutator.mutate([rng.choice(samples[name])], rng).text)

    def consume(line):
        opened[line.world].command(line.text)
        world = opened.pop(line.world)
        try:
            exercise(world, 2)
        finally:
            is_fresh = world.tick < 40 and world._is_whole
            opened[line.world] = world if is_fresh else open_sample(line.world)

    campaign(mutate, consume, 300)


def test_mutated_queries_and_questions_are_refused_or_answered():
    names = ("mixed", "colony", "random-1", "wolf-sheep", "outpost", "market", "whodunit")
    opened = {name: open_sample(name).run(20) for name in names}
    samples = {name: _after(name, (":if", ":pre")) for name in names}
    mutator = Mutator(worlds().values())

    def mutate(rng):
        name = rng.choice(names)
        conditions = parse(show(rng.choice(samples[name])).replace("self", "?me"))[0]
        return Line(name, mutator.mutate(conditions, rng).text)

    def consume(line):
        world = opened[line.world]
        before = world.digest()
        try:
            json_lines(world.query(line.text))
        finally:
            assert world.digest() == before
            agent = next(iter(world.agents))
            str(agent.why(line.text.partition("\n")[0].replace("?me", "self"), past=False))

    campaign(mutate, consume, 300)


def test_mutated_requests_all_get_an_answer_that_names_a_cause(monkeypatch):
    world, failures = open_sample("mixed", "(tool stock :does ((put fish ?p 1)))").run(5), []
    monkeypatch.setattr(requests, "describe_failure", lambda error: failures.append(error) or "no")
    samples = [
        {"op": "step", "ticks": 1, "events": ["ada", 1], "id": 1},
        {"op": "command", "text": "(put fish pond 1)", "id": "a"},
        {"op": "query", "text": "(at ?who ?where)"},
        {"op": "agent", "agent": "ada"},
        {"op": "why", "agent": 0, "term": "(fed self)", "tick": 2, "past": True},
        {"op": "rewind", "tick": 3},
        {"op": "why", "term": "(at fish pond)"},
        {"op": "agents", "columns": ["id", "place"]},
        {"op": "tool", "name": "stock", "targets": ["pond"]},
        {"op": "reload", "set": {"rail_gate": 64}, "seed": 2, "renames": {}, "drop": []},
        {"op": "metrics"},
        {"op": "digest"},
    ]

    def mutate(rng):
        if rng.random() < 0.3:
            return scramble(json.dumps(rng.choice(samples)).encode(), rng)
        return json.dumps(mutate_json(rng.choice(samples), rng)).encode()

    def consume(message):
        failures.clear()
        answer = json.loads(json_lines([requests.reply(world, message)]))
        if "error" in answer:
            raise failures[0] if failures else BadInput(answer["error"])

    campaign(mutate, consume, 300)
