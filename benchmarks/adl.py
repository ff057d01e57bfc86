"""How many ADL problems are solved in a given time, beside Fast Downward's optimal search.

Each domain grows until a planner fails. Fast Downward is credited with its best setting for each.
"""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import problems
from benchmarks.planning import SEED, Files, downward_driver, tickwork
from benchmarks.table import Figure, Options, Row

SIZES, SECONDS = range(2, 21), 10
ESTIMATES = (
    "blind()",
    "hmax()",
    "merge_and_shrink(shrink_strategy=shrink_bisimulation(),merge_strategy=merge_sccs("
    "merge_selector=score_based_filtering([goal_relevance(),dfp(),total_order()])),"
    "label_reduction=exact(before_shrinking=true,before_merging=false),"
    "max_states=50k,threshold_before_merge=1)",
)
"""Its admissible estimates that take conditional effects, which `lmcut` refuses."""


def _finishes(command: Sequence[object], sign: str, patience: int) -> bool:
    """A whole process, start-up included. Its children end with it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, *map(str, command)],
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            return sign in process.communicate(timeout=patience)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return False


def rows(options: Options) -> Iterator[Row]:
    patience = 2 if options.quick else SECONDS
    planners = {"": lambda files: _finishes(["-m", "tickwork", "plan", *files], "; cost", patience)}
    for estimate in ESTIMATES:
        search = "--search", f"astar({estimate})"
        planners[estimate] = lambda files, search=search: _finishes(
            [downward_driver(), *files, *search], "Plan cost", patience
        )
    ours, theirs = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for name in (each.__name__ for each in problems.ADL):
            suite = [Files(*problems.write(Path(folder), name, size, SEED)) for size in SIZES]
            tickwork(suite[0])
            solved = [len(list(itertools.takewhile(each, suite))) for each in planners.values()]
            ours[name], theirs[name] = solved[0], max(solved[1:])
    note = "solved: " + ", ".join(f"{name} {ours[name]} to {theirs[name]}" for name in ours)
    total = len(ours) * len(SIZES)
    left = (Figure((total - sum(each.values()),), "problems") for each in (ours, theirs))
    work = f"Optimal ADL, unsolved of {total} at {patience} s each"
    yield Row(work, next(left), "Fast Downward", next(left), target=1, note=note)
