import json
import resource
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import tickwork as tw
from tests.world.pond import MODEL, Pond, pond

STRUCK = f"""
import os, runpy
def strike(now):
    if now.tick == 25 and "STRIKE" in os.environ:
        os.kill(os.getpid(), int(os.environ["STRIKE"]))
def build():
    return runpy.run_path({MODEL.rpartition(":")[0]!r})["build"]().use(strike)
"""


def apart(*arguments, **options):
    command = [sys.executable, "-m", "tickwork", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def test_json_is_one_object_and_nothing_else(tickwork):
    status, out, err = tickwork("run", MODEL, "--json", "--seed", 2, "--set", "fish = 8")
    world, summary = pond(seed=2, fish=8).run(), json.loads(out)
    assert (status, err) == (0, "")
    assert 0 < summary.pop("seconds") < 5
    assert summary == {
        "world": "pond",
        "tick": 20,
        "digest": world.digest(),
        "agents": 0,
        "metrics": world.metrics(),
    }


def test_a_save_runs_on_for_further_ticks(tickwork):
    tickwork("run", MODEL, "--ticks", 7, "--save", "a.tick")
    out = tickwork("run", "a.tick", "--ticks", 5, "--using", MODEL, "--save", "a.tick").out
    assert pond().run(12).digest() in out
    assert tw.load("a.tick", plugins=[Pond]).tick == 12


@pytest.mark.parametrize(
    ("name", "read"), [("m.csv", pyarrow.csv.read_csv), ("m.parquet", pq.read_table)]
)
def test_a_run_writes_its_record_and_trace(tickwork, name, read):
    assert tickwork("run", MODEL, "--record", name, "--trace", "t.jsonl").status == 0
    assert read(name) == pond().record()
    assert list(map(json.loads, Path("t.jsonl").read_text().splitlines())) == pond().step(20, True)
    assert sorted(path.name for path in Path().iterdir()) == [name, "t.jsonl"]


def test_a_plot_is_a_picture_even_of_odd_names(tickwork):
    Path("m.py").write_text(
        "import tickwork as tw\nbuild = lambda: tw.Builder().metric('a$^$', lambda now: now.tick)"
    )
    assert tickwork("run", "m.py", "--plot", "p.png").status == 0
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_memory_stays_flat_while_a_long_run_is_recorded(tickwork):
    Path("m.py").write_text("""import tracemalloc, tickwork as tw
build = lambda: tw.Builder().metric("=bytes", lambda now: tracemalloc.get_traced_memory()[0])""")
    tracemalloc.start()
    tickwork("run", "m.py", "--ticks", 30_000, "--record", "m.csv", "--json")
    tracemalloc.stop()
    held = pyarrow.csv.read_csv("m.csv")["'=bytes"].to_pylist()
    assert len(held) == 30_001
    assert max(held[15_000:]) < max(held[:15_000]) + 300_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["vilage"], "did you mean 'village'"),
        (["absent.world"], "cannot read absent.world"),
        (["absent.tick"], "cannot read absent.tick"),
        (["."], "cannot read ."),
        (["bad.world"], "bad.world:2:3: unknown form 'metrc'"),
        (["bad.world", "--save", "bad.world"], "never overwritten"),
        (["bad.py:bild"], "did you mean 'build'"),
        (["bad.py"], "bad.py:2: in build: ZeroDivisionError"),
        ([MODEL, "--set", "fish"], "NAME=VALUE"),
        ([MODEL, "--set", "fish=many"], "expected a number, not many"),
        ([MODEL, "--ticks", "-1"], "--ticks"),
        ([MODEL, "--seed", "-1"], "seed must be"),
        ([MODEL, "--threads", "0"], "threads must be"),
        ([MODEL, "--record", "m.xlsx"], ".csv or .parquet"),
        ([MODEL, "--plot", "m.bmp"], ".png"),
        ([MODEL, "--save", "no/such/a.tick"], "cannot write no/such/a.tick"),
        ([MODEL, "--trace", "m.csv", "--record", "m.csv"], "two outputs"),
        ([MODEL, "--save-every", "2"], "needs --save"),
        ([MODEL, "--resume"], "needs a --save"),
        ([MODEL, "--follow", "zed"], "unknown agent 'zed'"),
    ],
)
def test_bad_input_exits_with_2_names_the_cause_and_writes_nothing(tickwork, arguments, cause):
    Path("bad.world").write_text("(world bad)\n (metrc a)")
    Path("bad.py").write_text("def build():\n    1 / 0")
    status, out, err = tickwork("run", *arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert sorted(path.name for path in Path().iterdir()) == ["bad.py", "bad.world"]


LONG_RUN = "run m.py --ticks 40 --json --save a.tick --save-every 10 --resume"
LONG_RUN += " --record m.parquet --trace t.jsonl"


def assert_resumes_as_if_unbroken(tickwork, tick):
    _, out, err = tickwork(*LONG_RUN.split())
    assert f"Resuming from tick {tick} " in err
    assert json.loads(out)["digest"] == tw.load("m.py").run(40).digest()
    assert pq.read_table("m.parquet") == pond().record(40)
    assert list(map(json.loads, Path("t.jsonl").read_text().splitlines())) == pond().step(40, True)


def test_ctrl_c_stops_at_a_tick_boundary_and_still_writes_everything(tickwork, monkeypatch):
    Path("m.py").write_text(STRUCK)
    monkeypatch.setenv("STRIKE", str(signal.SIGINT.value))
    status, out, _ = tickwork(*LONG_RUN.split())
    monkeypatch.delenv("STRIKE")
    assert (status, json.loads(out)["tick"]) == (130, 25)
    assert pq.read_table("m.parquet") == pond().record(25)
    assert_resumes_as_if_unbroken(tickwork, 25)


def test_a_killed_run_keeps_old_files_and_resumes_from_its_last_save(tickwork, monkeypatch):
    Path("m.py").write_text(STRUCK)
    Path("m.parquet").write_text("an earlier result")
    monkeypatch.setenv("STRIKE", str(signal.SIGKILL.value))
    assert apart(*LONG_RUN.split()).returncode == -signal.SIGKILL
    monkeypatch.delenv("STRIKE")
    assert Path("m.parquet").read_text() == "an earlier result"
    with Path("m.parquet.partial.csv").open("a") as partial:
        partial.write("21,9,9.0,9\n22,9")
    assert_resumes_as_if_unbroken(tickwork, 20)


def test_a_kill_in_mid_save_keeps_the_last_one_and_resuming_clears_its_draft(tickwork):
    Path("m.py").write_text(STRUCK)
    tickwork(*LONG_RUN.replace("40", "20").split())
    die = "import os; from tickwork.world.persistence.atomic_files import replacing\n"
    die += "with replacing('a.tick') as a, replacing('b.tick'): a.write(bytes(10**5)); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", die]).returncode == 9
    assert len(list(Path().glob(".*.draft"))) == 2
    assert_resumes_as_if_unbroken(tickwork, 20)
    assert [draft.name[:7] for draft in Path().glob(".*.draft")] == [".b.tick"]


def test_a_save_of_other_settings_is_not_resumed(tickwork):
    tickwork("run", MODEL, "--save", "a.tick")
    status, _, err = tickwork("run", MODEL, "--save", "a.tick", "--resume", "--set", "fish=4")
    assert (status, "another world" in err) == (2, True)
    assert tw.load("a.tick", plugins=[Pond]).parameters == {"fish": "3"}


def test_a_full_disk_keeps_the_old_record_and_every_whole_row(tickwork):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    Path("m.csv").write_text("an earlier result")
    result = apart("run", MODEL, "--ticks", "20000", "--record", "m.csv", preexec_fn=small_disk)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert "cannot write" in result.stderr
    assert Path("m.csv").read_text() == "an earlier result"
    kept = pyarrow.csv.read_csv("m.csv.partial")
    assert len(kept) > 1000
    assert kept == pond().record(len(kept) - 1)


def test_a_run_that_reaches_a_limit_says_so_and_saves_its_last_whole_tick(tickwork):
    flood = "(world w) (places sea) (things rain) (law pour :does ((put rain sea 400000000)))"
    Path("flood.world").write_text(flood)
    status, out, err = tickwork("run", "flood.world", "--ticks", 9, "--save", "a.tick", "--json")
    assert (status, out) == (2, "") and "at tick 3 a count went over the limit" in err
    assert tw.load("a.tick").digest() == tw.loads(flood).run(2).digest()


def test_a_file_that_output_is_redirected_to_is_not_replaced(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    command = [sys.executable, "-m", "tickwork", "run", "sir", "--trace", "/dev/stdout"]
    with log.open("a") as output:
        ended = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, timeout=120)
    assert (ended.returncode, log.read_text()) == (2, "earlier\n")
    assert b"redirected" in ended.stderr


def test_files_are_written_though_the_reader_of_the_story_leaves(tmp_path):
    save = tmp_path / "w.tick"
    command = [sys.executable, "-m", "tickwork", "run", "sir", "--story", "--ticks", "9"]
    with subprocess.Popen([*command, "--save", save], stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert (run.returncode, tw.load(save).tick) == (0, 9)


def test_a_world_file_is_not_taken_for_a_save_to_resume(tickwork):
    for name in "a.world", "b.txt":
        Path(name).write_text("(world w)")
    status, _, err = tickwork("run", "a.world", "--save", "b.txt", "--resume")
    assert (status, "not a save" in err, Path("b.txt").read_text()) == (2, True, "(world w)")


def test_a_metric_too_large_for_a_table_is_named(tickwork):
    Path("a.world").write_text("(world w) (places x) (metric huge (* 4000000000 4000000000))")
    status, _, err = tickwork("run", "a.world", "--record", "a.parquet")
    assert (status, "'huge' is beyond 64 bits" in err) == (2, True)


def test_a_sparse_record_has_the_start_and_the_last_tick(tickwork):
    assert tickwork("run", MODEL, "--record", "m.csv", "--record-every", 7).status == 0
    assert pyarrow.csv.read_csv("m.csv")["tick"].to_pylist() == [0, 7, 14, 20]


@pytest.mark.parametrize(
    "forms",
    [
        "(law grow :if ((is ?p place)) :does ((put grass ?p)))",
        "(kind k) (agent ada :kind k) (law grow :if ((is ?p place)) :does ((put grass ?p)))"
        "(on-tick 2 ((take grass p-0-0) (put grass ada)))",
        "(kind k) (agents 2 :kind k) (law breed :if ((is ?a k)) :does ((spawn k random)))",
    ],
)
def test_the_story_does_not_flood_the_terminal(tickwork, forms):
    Path("w.world").write_text(f"(world w :ticks 10) (grid 20 20) (things grass) {forms}")
    result = tickwork("run", "w.world")
    assert result.status == 0 < len(result.out.splitlines()) < 150
