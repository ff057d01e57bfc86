import json
import re
from pathlib import Path

import pytest

DOMAIN = """(define (domain lamp) (:predicates (plugged) (lit) (broken))
  (:action plug :effect (plugged)) (:action switch :precondition (plugged) :effect (lit)))"""


@pytest.fixture
def plan(tickwork):
    def run(goal, *options):
        Path("d.pddl").write_text(DOMAIN)
        Path("p.pddl").write_text(f"(define (problem p) (:domain lamp) (:init) (:goal {goal}))")
        return tickwork("plan", "d.pddl", "p.pddl", *options)

    return run


def test_a_plan_is_printed_as_validators_read_it(plan):
    assert plan("(lit)")[:2] == (0, "(plug)\n(switch)\n; cost = 2\n")


@pytest.mark.parametrize(
    ("goal", "options", "status", "expected"),
    [
        ("(lit)", [], 0, {"status": "plan", "cost": 2, "plan": ["(plug)", "(switch)"]}),
        ("(broken)", [], 1, {"status": "exhausted", "cost": None, "plan": []}),
        ("(lit)", ["--fuel", 1], 1, {"status": "out-of-fuel", "cost": None, "plan": []}),
    ],
)
def test_json_tells_the_three_results_apart(plan, goal, options, status, expected):
    result = plan(goal, "--json", *options)
    answer = json.loads(result.out)
    assert answer.pop("seconds") > 0
    assert (result.status, answer) == (status, expected)


def test_an_unsupported_feature_exits_with_2_and_its_name(plan):
    result = plan("(preference p (lit))")
    assert (result.status, result.out) == (2, "")
    assert ":preferences" in result.err


def test_a_missing_file_is_named(tickwork):
    result = tickwork("plan", "nowhere.pddl", "p.pddl")
    assert (result.status, "nowhere.pddl" in result.err) == (2, True)


def test_the_guide_prints_what_it_shows(tickwork):
    page = (Path(__file__).parents[2] / "docs/pddl.md").read_text("utf-8")
    for name, text in re.findall(r"^```pddl\n; (\S+)\n(.*?)^```", page, re.M | re.S):
        Path(name).write_text(text, "utf-8")
    shown = re.findall(r"^```console\n\$ tickwork (.*?)\n(.*?)^```", page, re.M | re.S)
    assert len(shown) == 3
    assert [tickwork(*command.split()).out for command, _ in shown] == [out for _, out in shown]
