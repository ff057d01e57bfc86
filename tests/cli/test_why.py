import io
import json
import sys

import pytest

import tickwork as tw


def test_why_shows_the_smell_the_rule_and_that_there_were_no_fish(tickwork):
    status, out, _ = tickwork("why", "empty-cave", "ada", "(at fish cave)", "--tick", 2)
    assert status == 0
    assert out.splitlines() == [
        "At tick 2, ada believes (at fish cave) [really false: no fish at cave]",
        "└─ by the rule smell-means-fish: (at fish ?p) if (reeks ?p fish) (seeded)",
        "   └─ believes (reeks cave fish) [really true]",
        "      └─ sensed by smell, now",
    ]


@pytest.mark.parametrize(("options", "tick"), [([], 8), (["--tick", 6], 6), (["--tick", 11], 11)])
def test_a_save_answers_for_its_tick_its_past_and_its_future(tickwork, options, tick):
    tw.load("empty-cave").run(8).save("cave.tick")
    expected = tw.load("empty-cave").run(tick).why("ada").data()
    assert json.loads(tickwork("why", "cave.tick", "0", "--json", *options).out) == expected
    assert (
        json.loads(tickwork("why", "empty-cave", "ADA", "--json", "--tick", tick).out) == expected
    )


def test_without_a_tick_it_answers_for_the_end_of_the_run(tickwork):
    assert tickwork("why", "empty-cave", "ada").out.startswith("At tick 40, ada ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["adda"], "did you mean 'ada'"),
        (["7"], "no agent #7"),
        (["ada", "(at fish"], "closed"),
        (["ada", "(fish cave)"], "unknown predicate"),
        (["ada", "--tick", 2**40], "ticks at most"),
    ],
)
def test_a_bad_question_exits_with_2(tickwork, arguments, cause):
    status, out, error = tickwork("why", "empty-cave", *arguments)
    assert (status, out) == (2, "")
    assert cause in error


def test_serve_answers_why_and_outlives_bad_requests_about_minds(tickwork, monkeypatch):
    bad = [
        {"op": "why"},
        {"op": "why", "agent": "zed"},
        {"op": "why", "agent": 2**70},
        {"op": "why", "agent": "ada", "term": ""},
        {"op": "why", "agent": "ada", "term": "()"},
        {"op": "why", "agent": "ada", "term": "7"},
        {"op": "why", "agent": "ada", "term": "(" * 5000},
        {"op": "why", "agent": "ada", "tick": -1},
        {"op": "agent", "agent": 3},
        {"op": "command", "text": "(do ada (go river) (fly))"},
    ]
    good = [{"op": "why", "agent": "ada"}, {"op": "agent", "agent": 0}, {"op": "digest"}]
    lines = "\n".join(map(json.dumps, [{"op": "step", "ticks": 5}, *bad, {"op": "step"}, *good]))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    _, *errors, _, why, agent, digest = map(
        json.loads, tickwork("serve", "empty-cave").out.splitlines()
    )
    world = tw.load("empty-cave").run(6)
    assert len(errors) == len(bad)
    assert not any("Error" in each["error"] for each in errors)
    assert why["result"] == {"text": str(world.why("ada")), "tree": world.why("ada").data()}
    assert (agent["result"], digest["result"]) == (world.agents[0].describe(), world.digest())


def test_a_fact_or_a_law_can_be_asked_about_without_an_agent(tickwork):
    small = [
        "--set",
        "side=4",
        "--set",
        "people=9",
        "--set",
        "cases=1",
        "--set",
        "beta=1",
        "--tick",
        "2",
    ]
    assert "the law infect (line" in tickwork("why", "sir", "(sick ?a)", *small).out
    assert "the law mingle fired 10 times" in tickwork("why", "sir", "mingle", *small).out
