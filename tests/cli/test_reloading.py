"""Patches from the command line."""

import io
import json
import sys
from pathlib import Path

import pytest

import tickwork as tw

V1 = """
(param gain 1) (world shed) (places shed) (things log)
(law grow :does ((put log shed $gain))) (metric stock (total log))
"""
V2 = V1.replace("log", "wood")


@pytest.fixture
def files(tickwork):
    tw.loads(V1).run(3).save("old.tick")
    Path("v1.world").write_text(V1)
    Path("v2.world").write_text(V2)


@pytest.mark.usefixtures("files")
def test_run_opens_a_save_under_another_model(tickwork):
    run = "run", "old.tick", "--model", "v2.world", "--ticks", 2, "--json"
    refused = tickwork(*run)
    assert refused.status == 2
    assert "--rename log=" in refused.err
    renamed = tickwork(*run, "--rename", "log=wood", "--set", "gain=10")
    assert json.loads(renamed.out)["metrics"] == {"stock": 23}
    assert "renamed log to wood" in renamed.err
    assert json.loads(tickwork(*run, "--drop", "log").out)["metrics"] == {"stock": 2}
    assert "are for a save" in tickwork("run", "v1.world", "--model", "v2.world").err


class Requests(io.BytesIO):
    """Standard input on which a function is called instead of being sent."""

    def __init__(self, *requests):
        self._requests = iter(requests)

    def readline(self, _):
        while callable(request := next(self._requests, None)):
            request()
        return b"" if request is None else json.dumps(request).encode() + b"\n"


def serve(tickwork, monkeypatch, arguments, *requests):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Requests(*requests)))
    return list(map(json.loads, tickwork("serve", *arguments.split()).out.splitlines()))


@pytest.mark.usefixtures("files")
def test_serve_reloads_when_asked(tickwork, monkeypatch):
    refused, renamed, *_, metrics = serve(
        *(tickwork, monkeypatch, "old.tick"),
        {"op": "reload", "model": "v2.world"},
        {"op": "reload", "text": V2, "renames": {"log": "wood"}},
        {"op": "reload", "set": {"gain": 5}},
        *({"op": "step"}, {"op": "metrics"}),
    )
    assert "the thing 'log': 1 fact" in refused["error"]
    assert renamed["result"]["renamed"] == {"log": "wood"}
    assert metrics["result"] == {"stock": 8}


@pytest.mark.usefixtures("files")
def test_serve_watches_its_file(tickwork, monkeypatch):
    def write(text):
        return lambda: Path("v1.world").write_text(text)

    step = {"op": "step"}
    quiet, broken, mended, metrics = serve(
        *(tickwork, monkeypatch, "v1.world --watch"),
        *(step, write(V1 + "("), step, write(V1.replace("gain 1", "gain 100")), step),
        {"op": "metrics"},
    )
    assert "reload" not in quiet
    assert "v1.world:" in broken["reload"]["error"]
    assert "result" in mended["reload"]
    assert metrics == {"id": None, "result": {"stock": 102}}
