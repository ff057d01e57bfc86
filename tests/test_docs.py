"""The manual's examples run as they stand, and its links lead somewhere."""

import itertools
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import tickwork as tw
from tickwork.cli import app
from tickwork.logic.lisp import Lisp
from tickwork.world.substrates import known_heads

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
            assert not world.stage.mistakes.warnings
            first = world.digest()
            world.step(20)
            assert world.fork(0).digest() == first
            assert world.replay(1, events=False).world.digest() == world.digest()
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
    assert happenings(story(3), "pip", "done") == ["(go market)", "(pick-an-apple market)", "(eat)"]
    assert happenings(story(4), "quin", "blame", "done") == [
        *("(go orchard)", "blossom-means-apples"),
        *("(go hut)", "(go market)", "(pick-an-apple market)", "(eat)"),
    ]
    sceptical = story(4, lambda text: text.replace("humble", "sceptic"))
    assert happenings(sceptical, "quin", "blame") == ["lookout"]


def test_the_tutorial_shows_the_answer_that_why_gives():
    page = ROOT / "docs/tutorial.md"
    world = tw.loads("".join(blocks(page, "lisp")[:4])).run(2)
    assert str(world.why("quin", "(at apple orchard)")) in blocks(page, "console")[0]


def test_an_order_takes_the_hero_across_the_map_and_the_sentry_patrols():
    world = tw.loads(blocks(ROOT / "docs/games.md", "lisp")[0])
    round_trip = [world.agents["sentry"].place for _ in world.ticks(40)]
    assert world.agents["hero"].place == "p-7-7"
    posts = [place for place, _ in itertools.groupby(round_trip) if place in ("p-0-3", "p-6-3")]
    assert posts[:4] == ["p-0-3", "p-6-3"] * 2


def test_the_guide_to_jobs_tells_the_story_that_it_promises():
    events = tw.loads("".join(blocks(ROOT / "docs/jobs.md", "lisp"))).step(120, events=True)
    deeds = [(e["agent"], e["term"].split()[0]) for e in events if e["event"] == "done"]
    assert sorted({deed for deed in deeds if deed[1] != "(go"}) == [
        *[("ada", "(fell"), ("bo", "(fell"), ("cy", "(saw"), ("dee", "(saw")],
        *[("eli", "(fell"), ("fay", "(eat"), ("hal", "(dig"), ("kit", "(dose")],
    ]
    doses = [e["term"] for e in events if e["event"] == "done" and e["term"].startswith("(dose")]
    assert doses == ["(dose jo)", "(dose ivy)"]
    assert [(e["tick"], e["agent"]) for e in events if e.get("cause") == "need"] == [(14, "eli")]


def test_the_guide_to_events_tells_the_story_that_it_promises():
    world = tw.loads("".join(blocks(ROOT / "docs/events.md", "lisp")))
    ada, cy, theft = world.agents["ada"], world.agents["cy"], "(stole tom gem shop)"
    heard = [cy.believes(theft) for ticks in (7, 4, 4) if world.run(ticks)]
    assert heard == [False, True, False]
    assert [each["tick"] for each in ada.memories(theft)] == [3]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert named and [name for name in named if not (ROOT / "src/tickwork" / name).exists()] == []


def test_the_manual_names_every_form_command_and_option():
    def names_in(command):
        yield from (name for each in command.params for name in each.opts if name[0] == "-")
        for name, inner in getattr(command, "commands", {}).items():
            yield from (f" {name}", *names_in(inner))

    manual = "".join(page.read_text("utf-8") for page in PAGES)
    manual = re.sub(r"\(([\w-]+)\)", r"(\1 )", manual)
    forms = [f"({head} " for head in known_heads([]) - {"component"}]  # Only a builder writes it.
    assert [name for name in (*forms, *names_in(get_command(app))) if name not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    def anchors(target):
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
        return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
