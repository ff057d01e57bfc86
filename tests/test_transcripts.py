"""The commands that the manual shows print what it says that they print."""

import re
import shlex
from pathlib import Path

import pytest

from tests.cli.conftest import tickwork  # noqa: F401 (a fixture)

DOCS = Path(__file__).parents[1] / "docs"
PAGES = [
    *("detection", "economy", "flows", "lattice", "machine-work", "messages", "reach"),
    *("cli", "saves", "sweeps", "beliefs", "talking", "why", "values"),
]


def sessions(page):
    """Each command with the lines shown under it, once the worlds above it have been written.

    A block without a `world` form adds to the one before it.
    """
    text = ""
    for language, block in re.findall(r"^```(lisp|console)\n(.*?)^```", page, re.M | re.S):
        if language == "console":
            yield from (each.splitlines() for each in re.split(r"^\$ ", block, flags=re.M)[1:])
            continue
        text = block if "(world " in block else text + block
        if name := re.search(r"\(world ([\w-]+)", text):
            Path(f"{name[1]}.world").write_text(text, "utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_a_command_prints_the_lines_that_are_shown(name, tickwork):  # noqa: F811
    """Lines may be left out, and `…` stands for any text."""
    commands = 0
    for command, *shown in sessions((DOCS / f"{name}.md").read_text("utf-8")):
        program, *arguments = shlex.split(command)
        status, out, err = tickwork(*arguments)
        assert (program, status in (0, 1) or bool(shown)) == ("tickwork", True), err
        printed, commands = iter((err + out).splitlines()), commands + 1
        for line in filter(lambda line: line != "…", shown):
            pattern = ".*".join(map(re.escape, line.strip().split("…")))
            assert any(re.fullmatch(pattern, each.strip()) for each in printed), (line, err + out)
    assert commands
