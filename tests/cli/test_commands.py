import io
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwork as tw
from tests.world.pond import MODEL, Pond, pond
from tickwork.core import limits
from tickwork.world.output.protocol import OPS, reply


def test_check_reports_all_mistakes_or_none(tickwork):
    Path("a.world").write_text("(world a :ticks x)\n(metric)")
    status, _, err = tickwork("check", "a.world")
    assert (status, err.count("a.world:")) == (2, 2)
    assert tickwork("check", MODEL) == (0, "pond: no mistakes\n", "")


def test_the_version_is_the_latest_in_the_changelog(tickwork):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    status, out, _ = tickwork("--version")
    assert (status, out.split()) == (0, ["tickwork", changelog.split("## ")[1].split()[0]])


def test_worlds_lists_each_with_a_description(tickwork):
    assert "Villagers fish, drink and sleep.\n" in tickwork("worlds").out


def test_new_copies_a_world_under_a_new_name_and_never_overwrites(tickwork):
    assert tickwork("new", "My Town", "--from", "village").status == 0
    text = Path("My Town.world").read_text()
    assert "(world My-Town :seed 7" in text
    assert tickwork("new", "My Town").status == 2
    assert Path("My Town.world").read_text() == text


def test_diff_exits_with_1_where_runs_part(tickwork):
    for name, seed in [("a.tick", 1), ("b.tick", 1), ("c.tick", 2)]:
        pond(seed=seed).run().save(name)
    assert tickwork("diff", "a.tick", "b.tick", "--using", MODEL).status == 0
    status, out, _ = tickwork("diff", "a.tick", "c.tick", "--using", MODEL)
    assert (status, "tick 1, field pond.fish[0]" in out) == (1, True)


def test_verify_exits_with_1_for_a_system_that_reads_the_clock(tickwork):
    Path("m.py").write_text("""import time, tickwork as tw
def stamp(now):
    now.components["when"][0] = time.perf_counter_ns() * (now.tick > 2)
def build():
    return tw.Builder(ticks=5).component("when", [0]).use(stamp)""")
    status, out, _ = tickwork("verify", "m.py:build")
    assert (status, "tick 3, field python.when" in out) == (1, True)
    assert tickwork("verify", MODEL).status == 0


@pytest.fixture
def serve(tickwork, monkeypatch):
    def converse(*requests):
        lines = [
            each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests
        ]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\r\n".join(lines))))
        status, out, _ = tickwork("serve", MODEL)
        assert status == 0
        return list(map(json.loads, out.splitlines()))

    return converse


def test_serve_drives_a_world(serve):
    replies = serve(
        b'\xef\xbb\xbf{"id": 1, "op": "command", "text": "(net 1)"}',
        b"",
        {"id": "two", "op": "step", "ticks": 5, "events": True},
        {"op": "rewind", "tick": 2.0},
        {"op": "metrics"},
        {"op": "digest"},
        {"op": "save", "path": "a.tick"},
    )
    world = pond()
    world.command("(net 1)")
    step = {"tick": 5, "finished": False, "events": world.step(5, events=True)}
    assert replies[:2] == [{"id": 1, "result": {"applies_at": 1}}, {"id": "two", "result": step}]
    world.rewind(2)
    assert [each["result"] for each in replies[3:5]] == [world.metrics(), world.digest()]
    assert tw.load("a.tick", plugins=[Pond]).digest() == world.digest()


def test_a_bad_request_gets_an_error_changes_nothing_and_does_not_end_serve(serve):
    bad = {
        b"{": "JSON object",
        b"[1]": "JSON object",
        b"\xff\xfe": "UTF-8",
        b'{"id": ' + b"[" * 100_000: "JSON object",
        b" " * limits.REQUEST_BYTES + b"  {}": "bytes at most",
        b"{}": "needs an 'op'",
        b'{"op": "stepp"}': "did you mean 'step'",
        b'{"op": "step", "ticks": -1}': "ticks",
        b'{"op": "step", "tick": 3}': "unknown field of step 'tick'; did you mean 'ticks'?",
        b'{"op": "step", "events": ["zed"]}': "unknown agent",
        b'{"op": "command", "text": "(net x)"}': "expected a number",
        b'{"op": "rewind", "tick": 5}': "not in the past",
        b'{"op": "agent", "agent": 0}': "no agent",
        b'{"op": "save", "path": "notes.txt"}': "path",
        b'{"op": "save", "path": "no/such.tick"}': "cannot write",
    }
    *errors, _, last = serve(*bad, {"op": "step"}, {"op": "digest"})
    for cause, answer in zip(bad.values(), errors, strict=True):
        assert cause in answer["error"]
    assert last["result"] == pond().run(1).digest()


values = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 9) | st.text(max_size=4), st.lists
)
fields = st.dictionaries(
    st.sampled_from(["id", "ticks", "tick", "text", "agent", "events"]), values, max_size=2
)


@given(st.sampled_from([*OPS, "save"]), fields)
def test_any_request_over_a_network_is_answered_or_refused_in_words(op, fields):
    world = pond()
    answer = reply(world, json.dumps({"op": op, **fields}).encode())
    if "error" in answer:
        assert "Error:" not in answer["error"]
        assert (world.tick, world.history.log) == (0, {})
    assert op != "save" or answer["error"].startswith(("unknown op", "an 'id'"))
