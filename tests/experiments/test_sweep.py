import concurrent.futures
import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tickwork as tw
from tests.cli.conftest import tickwork as tickwork
from tests.cli.test_run import apart
from tests.world.pond import MODEL, build, pond
from tickwork.experiments import design, workers
from tickwork.experiments.design import spread
from tickwork.world.output.tables import csv_lines

EVENTFUL = f"""
import os, pathlib, runpy, signal, time
def build(fate="none", seed=None):
    def meet_fate(now):
        if now.tick == 2:
            with open("started", "a") as log:
                print(fate, seed, os.getpid(), file=log)
            if fate == "raise":
                1 / 0
            if fate == "die" or (fate == "die-once" and not os.path.exists("died")):
                pathlib.Path("died").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            while fate == "wait" and not os.path.exists("go"):
                time.sleep(0.02)
    return runpy.run_path({MODEL.rpartition(":")[0]!r})["build"]().use(meet_fate)
"""


def started():
    return [line.split() for line in Path("started").read_text().splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_rows_are_single_runs(rows):
    for row in rows:
        world = pond(fish=row["fish"], seed=row["seed"]).run()
        assert (row["digest"], row["weight"]) == (world.digest(), world.metrics()["weight"])


def test_each_row_has_the_digest_of_the_single_run_that_it_names(tickwork):
    arguments = "--vary fish=2..3 --seeds 3 --workers 1 --out out --plot out/p.png"
    assert tickwork("sweep", MODEL, *arguments.split()).status == 0
    rows = pq.read_table("out/runs.parquet").to_pylist()
    assert [(row["fish"], row["seed"]) for row in rows] == [
        (f, s) for f in (2, 3) for s in (1, 2, 3)
    ]
    assert len({row["digest"] for row in rows}) == 6
    assert_rows_are_single_runs(rows)
    series = pq.read_table("out/series.parquet", filters=[("fish", "=", 3), ("seed", "=", 2)])
    assert series["metric.fish"] == pond(seed=2).record()["fish"]
    assert Path("out/p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("model", [build, build(), pond()], ids=["function", "builder", "world"])
def test_any_executor_and_any_kind_of_model_will_do(model):
    with concurrent.futures.ThreadPoolExecutor(2) as executor:
        runs = tw.sweep(model, {"fish": range(2)}, seeds=[4, 9], executor=executor)
    assert runs["seed"].to_pylist() == [4, 9, 4, 9]
    assert_rows_are_single_runs(runs.to_pylist())


def test_a_run_that_fails_or_kills_its_worker_is_recorded_and_the_others_go_on(tickwork):
    Path("m.py").write_text(EVENTFUL)
    arguments = ["sweep", "m.py", "--vary", "fate=raise,a,die,b,die-once,=1+1", "--out", "out"]
    assert tickwork(*arguments).status == 1
    errors = {row["fate"]: row["error"] for row in pq.read_table("out/runs.parquet").to_pylist()}
    assert "m.py:9: in meet_fate: ZeroDivisionError" in errors.pop("raise")
    assert "the worker died" in errors.pop("die")
    assert errors == dict.fromkeys(["a", "b", "die-once", "=1+1"])
    assert list(csv.reader(Path("out/runs.csv").read_text().splitlines()))[-1][0] == "'=1+1"


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_sweep_leaves_no_worker_and_is_finished_by_repeating_it(tickwork, blow):
    Path("m.py").write_text(EVENTFUL)
    arguments = ["sweep", "m.py", "--vary", "fate=a,wait", "--seeds", "3", "--out", "out"]
    journal = Path("out/journal.jsonl")
    command = [sys.executable, "-m", "tickwork", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as sweep:
        wait_for(lambda: journal.exists() and journal.read_bytes().count(b"\n") == 3)
        sweep.send_signal(blow)
        _, said = sweep.communicate(timeout=60)  # Workers hold this pipe open while they live.
    assert (sweep.returncode, b"Traceback" in said) == (130 if blow == signal.SIGINT else -9, False)
    with journal.open("a") as file:
        file.write('{"number": 4, "err')
    Path("started").unlink()
    Path("go").touch()
    assert tickwork(*arguments).status == 0
    assert sorted(run[:2] for run in started()) == [["wait", seed] for seed in "123"]
    assert pq.read_table("out/runs.parquet")["digest"].null_count == 0


def test_a_full_disk_keeps_the_finished_runs_and_repeating_does_the_rest(tickwork):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    Path("m.py").write_text(EVENTFUL)
    arguments = ["sweep", "m.py", "--vary", "fate=a", "--seeds", "30", "--out", "out"]
    result = apart(*arguments, preexec_fn=small_disk)
    assert (result.returncode, "cannot write out/journal.jsonl" in result.stderr) == (2, True)
    kept = len(list(map(json.loads, Path("out/journal.jsonl").read_text().splitlines())))
    Path("started").unlink()
    assert tickwork(*arguments).status == 0
    assert kept > 0 and len(started()) == 30 - kept
    assert len(pq.read_table("out/runs.parquet")["digest"].drop_null()) == 30


def test_workers_that_cannot_start_end_the_sweep_with_the_likely_cause(tickwork):
    Path("script.py").write_text("""import tickwork as tw, tickwork.experiments.workers as workers
workers.START_METHOD = "spawn"
tw.sweep(tw.Builder(), seeds=50, workers=1)""")
    said = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stderr
    assert "no worker could start" in said.splitlines()[-1]


def test_start_up_is_paid_once_a_worker(tickwork):
    Path("m.py").write_text(EVENTFUL)
    tw.sweep("m.py", seeds=12, workers=2)
    assert len(started()) == 12
    assert len({pid for *_, pid in started()} - {str(os.getpid())}) in (1, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("--vary p=1,3", "parameters"),
        ("--vary p=1,2 --seeds 2", "seeds"),
        ("--vary p=1,2 --ticks 3", "ticks"),
        ("--vary p=1,2 --set q=2", "settings"),
        ("--vary p=1,2", "world"),
    ],
)
def test_a_folder_from_another_sweep_is_refused_and_untouched(tickwork, change, cause):
    Path("a.world").write_text("(world a) (param p 1) (param q 1)")
    tickwork("sweep", "a.world", "--vary", "p=1,2", "--out", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    if cause == "world":
        Path("a.world").write_text("(world a) (param p 1) (param q 5)")
    status, _, err = tickwork("sweep", "a.world", *change.split(), "--out", "out")
    assert (status, f"differs in its {cause}" in err) == (2, True)
    assert before == {path: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary fsh=1,2", "did you mean 'fish'"),
        ("--vary fish=1,1", "none twice"),
        ("--vary fish=1,,2", "missing"),
        ("--vary fish=3..1", "LOW..HIGH"),
        ("--vary fish=1..2:0", "LOW..HIGH"),
        ("--vary fish=1 --vary fish=2", "twice"),
        ("--vary fish=1 --set fish=2", "both set and varied"),
        ("--vary a_b=1 --set a-b=2", "both set and varied"),
        ("--vary a_b=1 --vary A-B=2", "varied twice"),
        ("--vary seed=1,2", "cannot be varied"),
        ("--vary fish=1..2000 --seeds 2000", "1,000,000 runs"),
        (" ".join(f"--vary {name}=1..1000" for name in "abcdefg"), "1,000,000 runs"),
        ("--out .", "holds other files"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(tickwork, arguments, cause):
    Path("notes").touch()
    status, _, err = tickwork("sweep", MODEL, "--out", "out", *arguments.split())
    assert (status, cause in err) == (2, True)
    assert list(Path().iterdir()) == [Path("notes")]


def test_a_range_has_exact_steps_and_both_ends():
    assert spread("0..0.3:0.1, 7..8,never") == ["0.0", "0.1", "0.2", "0.3", "7", "8", "never"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.1..0.9", "needs a step"),
        ("1..2.5", "needs a step"),
        ("1,000,2,500", "thousands"),
        ("1,500,2,750", "thousands"),
        ("500,10,000", "thousands"),
    ],
)
def test_values_that_could_mean_something_else_are_refused(text, cause):
    with pytest.raises(tw.BadInput, match=cause):
        spread(text)


@pytest.mark.parametrize("text", ["1,10,100,1000", "500,100,200", "50,100", "1, 500, 2, 750"])
def test_ordinary_lists_are_not_taken_for_thousands(text):
    assert spread(text) == [each.strip() for each in text.split(",")]


def test_dates_times_and_truth_values_stay_text_and_other_words_are_left_bare():
    marked = ["mar-1", "Sept2", "1-jan", "3am", "5 PM", "true", "FALSE", "$5", "(5)", "#N/A"]
    bare = ["may", "market-1", "p-1-2", "e5", "a1", "p2", "3rd", "truest", "#7", "café"]
    written = csv_lines([[each] for each in marked + bare]).decode().splitlines()
    assert written == [f"'{each}" for each in marked] + bare


COUNTER = """(param rate 0.5) (param label x) (world w :ticks 9 :until (>= (total coin) 7))
(places a) (things coin) (law mint :does ((put coin a 1))) (metric level (* $rate (total coin)))"""


def test_letters_beyond_ascii_get_a_byte_order_mark(tickwork):
    Path("w.world").write_text(COUNTER)
    tw.sweep("w.world", {"label": ["café"]}, out="out", workers=1)
    assert Path("out/runs.csv").read_text("utf-8").startswith("\ufefflabel,")


def test_each_row_of_a_table_is_run_once_and_in_order(tickwork):
    Path("w.world").write_text(COUNTER)
    rates = [0.9, 1 / 3, 0.9, 1.5e-7]
    rows = [{"rate": rate, "label": "ab"[at % 2]} for at, rate in enumerate(rates)]
    for table in rows, pa.Table.from_pylist(rows):
        runs = tw.sweep("w.world", table, workers=1)
        assert runs.select(["rate", "label"]).to_pylist() == rows
        assert runs["level"].to_pylist() == pytest.approx([7 * rate for rate in rates])
    with pytest.raises(tw.BadInput, match="row 1 of the table has no value for 'label'"):
        tw.sweep("w.world", [rows[0], {"rate": 1}])


def test_another_version_of_the_engine_neither_resumes_a_sweep_nor_works_for_it(
    tickwork, monkeypatch
):
    Path("w.world").write_text(COUNTER)
    tw.sweep("w.world", out="out", workers=1)
    (task,) = workers.tasks_for(design.Design("w.world", {}, {}, [1], 1, 1), [design.Run(0, {}, 1)])
    assert "a worker has Tickwork" in workers.perform(task._replace(engine="0.0.1")).error
    monkeypatch.setattr(design, "engine_version", lambda: "9.9")
    with pytest.raises(tw.BadInput, match="differs in its version of Tickwork"):
        tw.sweep("w.world", out="out", workers=1)


def test_losing_the_scheduler_leaves_tables_of_the_finished_runs(tickwork):
    distributed = pytest.importorskip("distributed")
    Path("w.world").write_text(COUNTER)
    loopback = {"dashboard_address": None, "host": "127.0.0.1", "protocol": "tcp"}
    with (
        pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "0.5s"}),
        distributed.LocalCluster(1, 1, False, silence_logs=50, **loopback) as cluster,
        distributed.Client(cluster.scheduler_address, timeout=1, set_as_default=False) as client,
    ):

        def lose(done, _):
            if done == 3:
                cluster.sync(cluster.scheduler.close)

        executor = client.get_executor(pure=False)
        with pytest.raises(tw.BadInput, match="takes no more runs"):
            tw.sweep("w.world", seeds=600, out="out", executor=executor, progress=lose)
    assert pq.read_table("out/runs.parquet")["error"].null_count >= 3
    assert tw.sweep("w.world", seeds=600, out="out", workers=1)["error"].null_count == 600


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=a1", " +1", "@x", "-b", "1-2", "007", "1e5", "12", "0.25", "fish", -3, None]
    assert csv_lines([cells]) == b"'=a1,' +1,'@x,'-b,'1-2,'007,'1e5,12,0.25,fish,-3,\n"


def test_a_dask_cluster_on_loopback_gives_the_same_rows_though_a_worker_is_killed(tickwork):
    distributed = pytest.importorskip("distributed")
    Path("m.py").write_text(EVENTFUL)
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", silence_logs=50, **loopback
    ) as cluster:
        arguments = "sweep m.py --vary fate=a,die-once --seeds 3 --out out --cluster"
        assert tickwork(*arguments.split(), cluster.scheduler_address).status == 0
    assert Path("died").exists()
    local = tw.sweep("m.py", {"fate": ["a", "die-once"]}, seeds=3)
    assert pq.read_table("out/runs.parquet") == local
