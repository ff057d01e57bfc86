"""A thousand small runs of `schelling`: on one core and on two, and beside Mesa's `batch_run`.

Both sides build each model, run it, and measure it once at the end.
"""

import multiprocessing
import os
from collections.abc import Iterator

import mesa

import tickwork as tw
from benchmarks.peers.mesa_models import Schelling
from benchmarks.table import Options, Row, side_by_side
from tickwork.experiments.workers import START_METHOD

SMALL = {"side": 40, "each": 640}
ALIKE = [6, 7, 8, 9]
TICKS = 20


class Collected(Schelling):
    """`batch_run` reads the collector's entry for the last step, so each step must have one."""

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.datacollector = mesa.DataCollector({"metrics": Collected.at_the_end})

    def step(self):
        super().step()
        self.datacollector.collect(self)

    def at_the_end(self):
        return self.metrics() if self.steps == TICKS else None


def ours(runs: int, workers: int) -> None:
    done = tw.sweep(
        "schelling",
        {"alike": ALIKE},
        seeds=runs // len(ALIKE),
        fixed=SMALL,
        ticks=TICKS,
        record_every=TICKS + 1,
        workers=workers,
    )
    assert done["error"].null_count == runs


def on_one_core(runs: int) -> None:
    """The sweep's own process shares the core with its worker, where the system can pin them."""
    if not hasattr(os, "sched_setaffinity"):
        return ours(runs, 1)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        ours(runs, 1)
    finally:
        os.sched_setaffinity(0, cores)


def theirs(runs: int) -> None:
    parameters = {**SMALL, "alike": ALIKE, "seed": range(1, runs // len(ALIKE) + 1)}
    done = mesa.batch_run(Collected, parameters, 2, max_steps=TICKS - 1, display_progress=False)
    assert sum(row["metrics"] is not None for row in done) == runs


def their_single_run() -> None:
    model = Schelling(1, **SMALL)
    for _ in range(TICKS):
        model.step()
    model.metrics()


def rows(options: Options) -> Iterator[Row]:
    # Mesa asks for spawned workers, whose start would weigh on its few runs.
    multiprocessing.set_start_method(START_METHOD, force=True)
    runs, their_runs = (40, 4) if options.quick else (1000, 60)
    single, their_single = side_by_side(
        lambda: tw.load("schelling", SMALL, threads=1).run(TICKS).metrics(), their_single_run
    )
    yield (lead := Row("One small run, built and measured", single, "Mesa", their_single))
    one, two, batch = side_by_side(
        lambda: on_one_core(runs),
        lambda: ours(runs, 2),
        lambda: theirs(their_runs),
        repeats=options.repeats,
        warm=False,
    )
    work, rate = f"A sweep of {runs:,} such runs on two cores", two.rate(runs, "runs")
    yield Row(work, rate, "one core", one.rate(runs, "runs"), target=1.8)
    note = f"Mesa's rate is from {their_runs} runs; one run leads by {lead.ratio:.0f}×"
    yield Row(work, rate, "Mesa batch_run", batch.rate(their_runs, "runs"), note=note)
