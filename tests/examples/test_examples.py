import io
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import tickwork as tw

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def play(monkeypatch, capsys):
    def run(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
        runpy.run_path(str(EXAMPLES / "colony_game.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_colony_game_can_be_won(play):
    wood = ["go woods", *["fell-tree"] * 6, "go yard"]
    chairs = ["go workshop", *["make-chair"] * 2, "go market", *["sell-chair-to dee"] * 2]
    assert "You win, with 10 coins" in play(*wood, *chairs)


def test_the_colony_game_can_be_lost(play):
    assert "Time is up, with 0 coins at tick 120" in play(*["wait"] * 119)


def test_the_colony_game_explains_undoes_and_survives_nonsense(play):
    screens = play("make-chair", "undo", "1", "why bo", "99", "fly )(", "why zed", "quit")
    assert "it really needs (at you workshop), which is false" in screens
    assert re.findall(r"Tick (\d+),", screens)[:4] == ["1", "6", "1", "3"]
    assert "> workshop" in screens
    assert "it pursues work" in screens
    assert "choose from 1 to" in screens
    assert "unknown agent 'zed'" in screens


@pytest.mark.skipif(not shutil.which("node"), reason="the Node client needs node on the PATH")
def test_the_node_client_reaches_the_digest_that_python_does():
    world = tw.load("empty-cave").run(1)
    world.command("(do ada (go river) (catch river) (eat))")
    command = ["node", EXAMPLES / "client.mjs", sys.executable, "-m", "tickwork"]
    printed = subprocess.check_output(command, encoding="utf-8", timeout=300)
    assert "5 failed (catch cave)" in printed
    assert "smell-means-fish" in printed
    assert "animate (catch river) from tick 3 to 5" in printed
    assert "unknown action 'fly'" in printed
    assert printed.split()[-1] == world.run(5).digest()


def test_vaccinating_hubs_shrinks_the_network_epidemic(capsys):
    runpy.run_path(str(EXAMPLES / "epidemic.py"), run_name="__main__")
    unchecked, checked = map(int, re.findall(r"(\d+) of 2000 fell ill", capsys.readouterr().out))
    assert unchecked > 3 * checked > 0


def test_a_certain_epidemic_spreads_one_edge_of_the_graph_a_tick():
    graph = runpy.run_path(str(EXAMPLES / "epidemic.py"))["contacts"](200)
    world = tw.load(f"{EXAMPLES / 'epidemic.py'}:build", people=200, cases=1, beta=1, gamma=0)
    sick = {int(row["?a"][1:]) for row in world.run(2).query("(sick ?a)")}
    assert sick == set(nx.single_source_shortest_path_length(graph, 199, 2))
