"""`sweep`: a world run for every combination of some parameters, with each of some seeds."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwork.core import arguments
from tickwork.core.errors import BadInput
from tickwork.core.threads import Threads
from tickwork.experiments.bands import plot_sweep
from tickwork.experiments.design import Design, at_most_a_sweep, columns_of
from tickwork.experiments.plots import check_format
from tickwork.experiments.results import JOURNAL, Results, claim
from tickwork.experiments.workers import ExecutorLost, on_executor, on_processes, tasks_for
from tickwork.flow.columns import whole
from tickwork.world.model.recipes import recipe_of
from tickwork.world.persistence.atomic_files import check_writable, exclusively
from tickwork.world.persistence.save import is_save

if TYPE_CHECKING:
    import pyarrow as pa


def sweep(
    world: Any,
    vary: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]] | None = None,
    *,
    seeds: int | Iterable[int] = 1,
    out: str | os.PathLike[str] | None = None,
    ticks: int | None = None,
    fixed: Mapping[str, Any] | None = None,
    record_every: int = 1,
    plot: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> "pa.Table":
    """Return a row for each run: its parameters, `seed`, `tick`, `digest`, metrics and `error`.

    `vary` is a list of values for each parameter, or a table with a row for each combination.
    `seeds=3` means 1, 2 and 3. With `out`, each run is kept as it finishes, and repeating the call
    does only those that are missing or failed. The default executor is a local process a core.
    """
    if isinstance(world, str | os.PathLike) and is_save(Path(world)):
        raise BadInput(f"{world} is a save, so its seed and parameters cannot be swept")
    for name, path in ("out", out), ("plot", plot):
        arguments.expect(path, str | os.PathLike | None, f"'{name}'", "a path")
    arguments.expect(progress, Callable, "'progress'", "a function")
    ticks = None if ticks is None else whole(ticks, "ticks")
    fixed = arguments.by_name(fixed, "'fixed'")
    if isinstance(vary, Mapping):
        arguments.by_name(vary, "'vary'")
    if not isinstance(seeds, Iterable):
        seeds = range(1, whole(seeds, "the number of seeds", 0, 2**63) + 1)
    if vary is None or isinstance(vary, Mapping):
        columns = {name: at_most_a_sweep(values) for name, values in (vary or {}).items()}
    else:
        columns = columns_of(vary)
    design = Design(
        recipe_of(world),
        columns,
        dict(fixed),
        at_most_a_sweep(seeds),
        ticks,
        record_every,
        is_table=not (vary is None or isinstance(vary, Mapping)),
    )
    if plot:
        check_format(Path(plot))
    sample = design.sample()
    name, identity = sample.header.name, design.identity(sample.model)
    del sample
    with contextlib.ExitStack() as stack:
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        claim(folder, identity)
        stack.enter_context(exclusively(folder / JOURNAL))
        results = stack.enter_context(contextlib.closing(Results(folder, design)))
        if plot:
            check_writable(Path(plot))
        try:
            _run_the_rest(results, executor, Threads(workers).count, progress)
        except (KeyboardInterrupt, ExecutorLost):
            results.write_tables()
            raise
        runs = results.write_tables()
        if plot:
            plot_sweep(results, name, Path(plot))
        return runs


def _run_the_rest(
    results: Results, executor: Executor | None, workers: int, progress: Callable[[int, int], None]
) -> None:
    design, done = results.design, results.succeeded()
    progress(len(done), design.size)
    if len(done) == design.size:
        return
    tasks = tasks_for(design, (run for run in design.runs() if run.number not in done))
    workers = min(workers, design.size - len(done))
    outcomes = on_executor(tasks, executor) if executor else on_processes(tasks, workers)
    with contextlib.closing(outcomes):
        for count, outcome in enumerate(outcomes, len(done) + 1):
            results.add(outcome)
            progress(count, design.size)
