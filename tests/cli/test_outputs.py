"""No output destroys a source, a save, or the results of another run."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import tickwork as tw
from tests.cli.test_run import apart

MINT = """(param n 1) (world mint :ticks 3) (places a) (things coin)
(law mint :does ((put coin a $n))) (metric coins (total coin))"""


@pytest.fixture(autouse=True)
def mint(tickwork):
    Path("mint.world").write_text(MINT)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "output",
    [
        "--trace model.py",
        "--save model.py",
        "--save OTHER.World",
        "--save new.world",
        "--trace kept.tick",
        "--record renamed.csv",
        "--record link.csv",
    ],
)
def test_no_output_replaces_a_source_and_only_a_save_replaces_a_save(tickwork, output):
    Path("model.py").write_text("# mine")
    Path("OTHER.World").write_text(MINT)
    Path("link.csv").symlink_to("model.py")
    for name in "kept.tick", "renamed.csv":
        tw.load("mint.world").save(name)
    before = contents()
    status, _, err = tickwork("run", "mint.world", *output.split())
    assert (status, "overwritten" in err, contents()) == (2, True, before)


def test_python_does_not_save_over_a_world_file_either():
    with pytest.raises(tw.BadInput, match="never overwritten"):
        tw.load("mint.world").save("mint.world")
    assert contents() == {"mint.world": MINT.encode()}


def test_a_second_run_is_refused_a_file_that_the_first_is_writing(tickwork):
    Path("first.py").write_text("""import subprocess, sys, tickwork as tw
def start_another(now):
    if now.tick == 2:
        command = "-m tickwork run mint.world --set n=1000 --record out.csv".split()
        subprocess.run([sys.executable, *command], stderr=open("second.txt", "w"))
build = lambda: tw.Builder.from_text(open("mint.world").read()).use(start_another)""")
    assert tickwork("run", "first.py", "--record", "out.csv").status == 0
    assert "another run is writing it" in Path("second.txt").read_text()
    assert Path("out.csv").read_text().split()[-3:] == ["1,1", "2,2", "3,3"]
    assert not list(Path().glob(".*"))


def test_a_world_whose_file_name_is_not_utf8_can_be_saved():
    name = os.fsdecode(b"caf\xe9.world")
    Path(name).write_text(MINT)
    assert apart("run", name, "--ticks", "2", "--json", "--save", "a.tick").returncode == 0
    assert tw.load("a.tick").metrics() == {"coins": 2}


def test_running_a_model_leaves_its_own_numba_cache_fit_for_a_script():
    Path("own.py").write_text("""import numba, numpy as np, tickwork as tw
@numba.njit(cache=True)
def total(n): return np.ones(n).sum()
build = lambda: tw.Builder().metric("three", lambda now: total(3))""")
    assert apart("run", "own.py", "--ticks", "1").returncode == 0
    script = "import own; print(own.total(3))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3.0\n"


LONG = "run mint.world --save a.tick --resume --record a.csv --trace a.jsonl --record-every 4"


def test_a_run_in_pieces_writes_what_an_unbroken_one_does(tickwork):
    tickwork(*LONG.replace("a.", "whole.").split(), "--ticks", 13)
    for ticks in 3, 8, 10, 13, 13:
        assert tickwork(*LONG.split(), "--ticks", ticks).status == 0
    rows = [f"{tick},{tick}" for tick in (0, 4, 8, 12, 13)]
    assert Path("a.csv").read_text().split() == ["tick,coins", *rows]
    assert Path("a.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()


@pytest.mark.parametrize(
    "other",
    [
        "--record a.csv --record-every 4 --ticks 4",
        "--record a.csv --record-every 4 --ticks 20 --set n=1000",
        "--trace a.jsonl --ticks 20 --set n=1000",
    ],
)
def test_resuming_does_not_splice_in_the_lines_of_another_run(tickwork, other):
    tickwork(*LONG.split(), "--ticks", 10)
    tickwork("run", "mint.world", *other.split())
    before = contents()
    status, _, err = tickwork(*LONG.split(), "--ticks", 13)
    assert (status, "does not hold what the saved run wrote" in err) == (2, True)
    assert contents().items() >= before.items()


@pytest.mark.parametrize("record", ["a.csv", "a.parquet"])
def test_no_file_is_replaced_while_it_is_open_which_windows_forbids(tickwork, monkeypatch, record):
    replace, process, replaced = Path.replace, psutil.Process(), []

    def as_on_windows(draft, target):
        held = {each.path for each in (*process.open_files(), *process.memory_maps())}
        replaced.append(held & {str(draft.resolve()), str(target)})
        return replace(draft, target)

    arguments = LONG.replace("a.csv", record).split()
    tickwork(*arguments, "--ticks", 6)
    Path("a.jsonl").rename("a.jsonl.partial")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert tickwork(*arguments, "--ticks", 9).status == 0
    assert len(replaced) >= 5 and not any(replaced)


def test_the_plot_of_a_resumed_run_is_that_of_an_unbroken_one(tickwork):
    tickwork("run", "mint.world", "--ticks", 12, "--plot", "whole.png")
    for ticks in 7, 12:
        tickwork(*LONG.split(), "--ticks", ticks, "--plot", "resumed.png")
    assert Path("resumed.png").read_bytes() == Path("whole.png").read_bytes()
