"""Doing runs on an executor, and going on when a worker dies."""

import itertools
import multiprocessing
import multiprocessing.connection
import os
import queue
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, NamedTuple

import cloudpickle
import msgspec

from tickwork.core.errors import BadInput
from tickwork.core.threads import Threads
from tickwork.experiments.design import Design, Run, engine_version
from tickwork.world.load import start_of
from tickwork.world.model.classes import is_model_class
from tickwork.world.model.recipes import Recipe
from tickwork.world.model.sources import describe_failure

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""A forked worker has the kernels loaded already. Only Linux forks safely."""

_SILENCE_SECONDS = 2

_AHEAD = 256
"""How many runs an executor of unknown size is given at a time."""

_MOST_PROCESSES = 61 if sys.platform == "win32" else sys.maxsize
"""Windows cannot wait for more."""


class ExecutorLost(BadInput):
    """The caller's executor, or its cluster, takes no more work."""


class RunResult(msgspec.Struct):
    number: int
    error: str | None = None
    tick: int | None = None
    digest: str | None = None
    metrics: dict[str, int | float | None] = {}
    series: dict[str, list[Any]] = {}


class RunOrder(NamedTuple):
    """All that a worker needs, so that it needs no shared disk."""

    recipe: Recipe
    run: Run
    ticks: int | None
    record_every: int
    engine: str

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot import a class from a notebook, so a class is sent whole."""
        if not is_model_class(self.recipe):
            return RunOrder, tuple(self)
        return _task_with_a_class, (cloudpickle.dumps(self.recipe), *self[1:])


def _task_with_a_class(pickled: bytes, *rest: Any) -> RunOrder:
    return RunOrder(cloudpickle.loads(pickled), *rest)


Waiting = dict[Future[RunResult], RunOrder]
Finished = Iterator[tuple[RunOrder, Future[RunResult]]]


def tasks_for(design: Design, runs: Iterable[Run]) -> Iterator[RunOrder]:
    for run in runs:
        whole = run._replace(values=design.fixed | run.values)
        yield RunOrder(design.recipe, whole, design.ticks, design.record_every, engine_version())


def perform(task: RunOrder) -> RunResult:
    number, values, seed = task.run
    if task.engine != engine_version():
        cause = f"a worker has Tickwork {engine_version()}, and the sweep has {task.engine}"
        return RunResult(number, cause)
    try:
        world = start_of(task.recipe, values, seed).reach(Threads(1), history_bytes=0)
        series = world.series(task.ticks, task.record_every)
        return RunResult(number, None, world.tick, world.digest(), dict(world.metrics()), series)
    except (Exception, SystemExit) as error:
        return RunResult(number, describe_failure(error))


def on_executor(tasks: Iterator[RunOrder], executor: Executor) -> Generator[RunResult, None, None]:
    """On the caller's executor, which is left running. What it loses is a failed run."""
    waiting: Waiting = {}
    try:
        yield from itertools.starmap(_outcome, _finishing(tasks, executor, _AHEAD, waiting))
    finally:
        for future in waiting:
            future.cancel()


def on_processes(tasks: Iterator[RunOrder], workers: int) -> Generator[RunResult, None, None]:
    """On local processes, which live for the whole sweep unless one dies.

    A death breaks the pool, and does not say which run caused it. So each run that was under way is
    done again alone, and fails only if it kills that worker too.
    """
    while True:
        suspects: list[RunOrder] = []
        for task, future in _on_a_pool(tasks, workers):
            if isinstance(future.exception(), BrokenExecutor):
                suspects.append(task)
            else:
                yield _outcome(task, future)
        if not suspects:
            return
        for suspect in suspects:
            yield from itertools.starmap(_outcome, _on_a_pool(iter([suspect]), 1))


def _on_a_pool(tasks: Iterator[RunOrder], workers: int) -> Finished:
    context = multiprocessing.get_context(START_METHOD)
    listening, lifeline = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        min(workers, _MOST_PROCESSES), context, _serve, (listening, lifeline)
    )
    with pool, listening, lifeline:
        if pool.submit(int).exception():
            raise BadInput(
                "no worker could start; is the script guarded by __name__ == '__main__'?"
            )
        yield from _finishing(tasks, pool, 2 * workers, {})
        pool.shutdown()


def _serve(listening: Any, lifeline: Any) -> None:
    """A worker leaves Ctrl-C to the sweep, and ends when the sweep lets go or is killed."""

    def end_with_the_sweep() -> None:
        multiprocessing.connection.wait([listening])
        os._exit(1)

    lifeline.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_sweep, daemon=True).start()


def _finishing(
    tasks: Iterator[RunOrder], executor: Executor, ahead: int, waiting: Waiting
) -> Finished:
    """Tasks as they finish. Once the executor is broken, no more are taken."""
    finished: queue.SimpleQueue[Future[RunResult]] = queue.SimpleQueue()
    while True:
        for task in itertools.islice(tasks, ahead - len(waiting)):
            waiting[future := _submit(executor, perform, task)] = task
            future.add_done_callback(finished.put)
        if not waiting:
            return
        future = _next_finished(finished, executor)
        if not future.cancelled() and isinstance(future.exception(), BrokenExecutor):
            tasks = iter(())
        yield waiting.pop(future), future


def _next_finished(
    finished: "queue.SimpleQueue[Future[RunResult]]", executor: Executor
) -> Future[RunResult]:
    """What Dask is given just as it loses its scheduler never ends, so a silence is looked into."""
    while True:
        try:
            return finished.get(timeout=_SILENCE_SECONDS)
        except queue.Empty:
            if not isinstance(executor, ProcessPoolExecutor):
                _submit(executor, int).cancel()


def _submit(executor: Executor, *call: Any) -> Future[RunResult]:
    try:
        return executor.submit(*call)
    except BrokenExecutor as error:
        refused: Future[RunResult] = Future()
        refused.set_exception(error)
        return refused
    except Exception as error:  # Dask raises a plain Exception once it has lost its scheduler.
        cause = f"the executor takes no more runs ({str(error) or type(error).__name__})"
        raise ExecutorLost(f"{cause}; the finished ones are kept, so repeat the sweep") from None


def _outcome(task: RunOrder, future: Future[RunResult]) -> RunResult:
    try:
        return future.result()
    except BrokenExecutor:
        return RunResult(task.run.number, "the worker died, perhaps for lack of memory")
    except Exception as error:
        return RunResult(task.run.number, describe_failure(error))
