"""How many ADL problems are solved in a minute each, beside Fast Downward's optimal search.

Each domain is a ladder of sizes, which a planner climbs until its first failure. Time is the
processor's, for the whole process. Fast Downward's settings first climb with a twelfth of the time,
and the best of them on that ladder goes on with all of it. This takes a quarter of an hour.
"""

import functools
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import problems
from benchmarks.planning import SEED, Files, Run, downward_driver, tickwork
from benchmarks.table import Figure, Options, Row

SIZES, SECONDS, TRIAL_SHARE = range(2, 21), 60, 12
SETTINGS = {
    "blind": "blind()",
    "hmax": "hmax()",
    "LM-cut": "lmcut()",
    "merge-and-shrink": "merge_and_shrink(shrink_strategy=shrink_bisimulation(),"
    "merge_strategy=merge_sccs("
    "merge_selector=score_based_filtering([goal_relevance(),dfp(),total_order()])),"
    "label_reduction=exact(before_shrinking=true,before_merging=false),"
    "max_states=50k,threshold_before_merge=1)",
}
"""Its admissible estimates. The last two refuse some problems, which counts as a failure."""


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _attempt(command: Sequence[object], patience: int) -> Run:
    # The system's limit goes by a coarser clock, which can run ahead.
    before, most = _children_seconds(), patience + 1 + patience // 20
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, *map(str, command)],
            cwd=folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (most, most)),
        )
    seconds = _children_seconds() - before
    cost = re.search(r"(?:; cost =|Plan cost:) (\d+)", done.stdout)
    return Run(seconds, int(cost[1]) if cost and seconds <= patience else None)


def _climb(ladder: Sequence[Files], command: Callable[[Files], list], patience: int) -> list[Run]:
    runs = []
    for files in ladder:
        run = _attempt(command(files), patience)
        print(f"{files.problem.stem}: cost {run.cost} in {run.seconds:.1f} s", flush=True)
        if run.cost is None:
            break
        runs.append(run)
    return runs


def our_climb(ladder: Sequence[Files], patience: int) -> list[Run]:
    return _climb(ladder, lambda files: ["-m", "tickwork", "plan", *files], patience)


def their_climb(ladder: Sequence[Files], patience: int) -> tuple[str, list[Run]]:
    """The best setting, and what it solves."""

    def command(setting: str, files: Files) -> list:
        return [downward_driver(), *files, "--search", f"astar({SETTINGS[setting]})"]

    trial = max(patience // TRIAL_SHARE, 1)
    trials = {each: _climb(ladder, functools.partial(command, each), trial) for each in SETTINGS}
    best = max(trials, key=lambda s: (len(trials[s]), [-run.seconds for run in trials[s][-1:]]))
    rest = ladder[len(trials[best]) :]
    return best, trials[best] + _climb(rest, functools.partial(command, best), patience)


def row_of(name: str, ours: list[Run], setting: str, theirs: list[Run], patience: int) -> Row:
    if any(one.cost != other.cost for one, other in zip(ours, theirs, strict=False)):
        raise RuntimeError(f"Fast Downward finds other costs in {name}")
    left = [Figure((len(SIZES) - len(runs),), "problems") for runs in (ours, theirs)]
    note = f"solved {len(ours)} to {len(theirs)}"
    if both := min(len(ours), len(theirs)):
        times = (f"{runs[both - 1].seconds:.1f} s" for runs in (ours, theirs))
        note += f"; the largest that both solve takes {' to '.join(times)}"
    work = f"Optimal ADL, {name}: unsolved of {len(SIZES)} at {patience} s each"
    return Row(work, left[0], f"Fast Downward, {setting}", left[1], target=1, note=note)


def ladder_of(folder: Path, name: str) -> list[Files]:
    return [Files(*problems.write(folder, name, size, SEED)) for size in SIZES]


def rows(options: Options) -> Iterator[Row]:
    patience = 2 if options.quick else SECONDS
    with tempfile.TemporaryDirectory() as folder:
        for name in (each.__name__ for each in problems.ADL):
            ladder = ladder_of(Path(folder), name)[: 2 if options.quick else None]
            tickwork(ladder[0])
            ours = our_climb(ladder, patience)
            yield row_of(name, ours, *their_climb(ladder, patience), patience)
