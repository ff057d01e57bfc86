"""The manual's examples run as they stand, and its links lead somewhere."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import tickwork as tw
from tickwork.logic.lisp import Lisp

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def having(language):
    return [pytest.param(page, id=page.stem) for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", having("python"))
def test_the_python_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, block in enumerate(blocks(page, "python")):
        script = tmp_path / f"example_{number}.py"
        script.write_text(block, "utf-8")
        if "__main__" in block:
            subprocess.run([sys.executable, script], check=True)
        else:
            runpy.run_path(str(script))


@pytest.mark.parametrize("page", having("lisp"))
def test_the_worlds_on_a_page_run(page):
    """A block without a `world` form adds to the one before it."""
    text = ""
    for block in blocks(page, "lisp"):
        text = block if "(world " in block else text + block
        if "(world " in text:
            world = tw.loads(text)
            world.step(20)
            assert world.tick > 0
        else:
            assert Lisp().evaluate(text) is not None


def test_the_tutorial_tells_the_story_that_it_promises():
    def story(steps, edit=lambda text: text):
        text = "".join(blocks(ROOT / "docs/tutorial.md", "lisp")[:steps])
        return tw.loads(edit(text)).step(16, events=True)

    def happenings(events, agent, *kinds):
        chosen = (e for e in events if e["agent"] == agent and e["event"] in kinds)
        return [e.get("culprit", e["term"]) for e in chosen]

    assert happenings(story(2), "pip", "no-plan", "leak", "done") == ["(fed self)", "rumble"]
    assert happenings(story(3), "pip", "done") == ["(go market)", "(pick market)", "(eat)"]
    assert happenings(story(4), "quin", "blame", "done") == [
        *("(go orchard)", "blossom-means-apples"),
        *("(go hut)", "(go market)", "(pick market)", "(eat)"),
    ]
    sceptical = story(4, lambda text: text.replace("humble", "sceptic"))
    assert happenings(sceptical, "quin", "blame") == ["lookout"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
