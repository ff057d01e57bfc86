"""Optimal PDDL beside Fast Downward and pyperplan, with every plan checked by unified-planning.

Each planner runs in a fresh process and reports its own time for parsing, grounding and search, so
nobody pays for starting up. pyperplan gets the best of its optimal settings on each problem. A peer
that runs out of patience counts as having finished just then, which understates the ratio.

`--pddl DIR` has a folder for each domain, with `domain.pddl` beside its problems.
"""

import importlib.resources
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import problems
from benchmarks.table import Figure, Options, Row

OWN_SIZES = {
    "airline": 6,
    "canteen": 3,
    "cellar": 7,
    "couriers": 5,
    "divers": 3,
    "joinery": 5,
    "lawn": 5,
    "masons": 6,
    "painters": 4,
    "pegs": 5,
    "sidings": 4,
    "telescopes": 4,
}
SMALL_SIZES = {"airline": (3, 4), "canteen": (2, 3), "divers": (2, 3), "lawn": (3, 4)}
"""Of the domains that pyperplan can read. On these, setting up takes as long as searching."""
SEED = 1
PYPERPLAN_SETTINGS = ("astar", "lmcut"), ("bfs", "blind"), ("astar", "hmax")
START_UP_SECONDS = 0.5
_REPORT = re.compile(
    r"([\d.]+)s wall-clock]\ntranslate.*Plan cost: (\d+).*Total time: ([\d.]+)s", re.DOTALL
)


class Files(NamedTuple):
    domain: Path
    problem: Path


class Run(NamedTuple):
    seconds: float
    cost: float | None = None
    """None if it ran out of patience."""
    plan: Sequence[str] = ()


Runs = list[list[Run]]
"""The repeats of each problem."""


def _python(*arguments: object, patience: float | None = None) -> str:
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=patience)
    return done.stdout or done.stderr


def tickwork(files: Files) -> Run:
    said = _python("-c", "from tickwork.cli import main; main()", "plan", *files, "--json")
    if not said.startswith('{"status": "plan"'):
        raise RuntimeError(f"no plan for {files.problem}: {said}")
    answer = json.loads(said)
    return Run(answer["seconds"], answer["cost"], answer["plan"])


def downward_driver() -> object:
    return importlib.resources.files("up_fast_downward") / "downward" / "fast-downward.py"


def fast_downward(files: Files, patience: int) -> Run:
    said = _python(
        downward_driver(), "--search-time-limit", patience, *files, "--search", "astar(lmcut())"
    )
    if "Time limit has been reached" in said:
        return Run(patience)
    parts = _REPORT.search(said)
    if not parts:
        raise RuntimeError(f"Fast Downward failed on {files.problem}: {said[-500:]}")
    return Run(float(parts[1]) + float(parts[3]), int(parts[2]))


def pyperplan(files: Files, patience: int) -> Run | None:
    """None if it cannot take the problem: it knows neither costs nor negative preconditions."""
    script, best = Path(__file__).with_name("peers") / "run_pyperplan.py", Run(patience)
    if "total-cost" in files.domain.read_text("latin-1").lower():
        return None
    for setting in PYPERPLAN_SETTINGS:
        try:
            said = _python(script, *files, *setting, patience=best.seconds + START_UP_SECONDS)
        except subprocess.TimeoutExpired:
            continue
        if said.startswith("Traceback"):
            return None
        best = min(best, Run(*json.loads(said)), key=lambda run: run.seconds)
    return best


def is_valid(files: Files, plan: Sequence[str]) -> bool:
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    get_environment().error_used_name = False
    reader, validator = PDDLReader(), SequentialPlanValidator()
    validator.skip_checks = True
    # Its reader takes `(in ?obj ?obj)`, as the logistics domain declares it, to have one argument.
    domain = files.domain.read_text("latin-1").replace("(in ?obj ?obj)", "(in ?obj ?other)")
    problem = reader.parse_problem_string(domain, files.problem.read_text("latin-1"))
    result = validator.validate(problem, reader.parse_plan_string(problem, "\n".join(plan)))
    return result.status == ValidationResultStatus.VALID


def _beside(
    work: str, ours: list[list[Run]], peer: str, theirs: list[list[Run]], target: int
) -> Row:
    if any(b[0].cost not in (None, a[0].cost) for a, b in zip(ours, theirs, strict=True)):
        raise RuntimeError(f"{peer} finds other costs")
    ratios = [_median(b) / _median(a) for a, b in zip(ours, theirs, strict=True)]
    note = f"from {min(ratios):.2g}× to {max(ratios):,.0f}×"
    if unsolved := sum(runs[0].cost is None for runs in theirs):
        note += f"; the peer ran out of time on {unsolved}"
    work = f"{work}, geometric mean of {len(ours)}"
    return Row(work, _geometric_mean(ours), peer, _geometric_mean(theirs), target, note=note)


def _median(runs: list[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def _geometric_mean(runs: Runs) -> Figure:
    rounds = zip(*runs, strict=True)
    return Figure(tuple(statistics.geometric_mean(run.seconds for run in each) for each in rounds))


def compare(work: str, suite: Sequence[Files], options: Options) -> Iterator[Row]:
    repeats, patience = (1, 2) if options.quick else (3, 30)
    ours, downward, python = [], [], []
    for files in suite:
        ours.append([tickwork(files) for _ in range(repeats)])
        if not is_valid(files, ours[-1][0].plan):
            raise RuntimeError(f"the plan for {files.problem} is not valid")
        downward.append([fast_downward(files, patience) for _ in range(repeats)])
        if run := pyperplan(files, patience):
            python.append((ours[-1], [run]))
    yield _beside(work, ours, "Fast Downward", downward, target=2)
    if python:
        yield _beside(work, [a for a, _ in python], "pyperplan", [b for _, b in python], target=30)
    slowest = Figure(tuple(run.seconds for run in max(ours, key=_median)))
    yield Row(f"{work}, the slowest", slowest, limit=60, note="every plan is valid")


def problems_in(folder: Path) -> list[Files]:
    return [
        Files(domain, problem)
        for domain in sorted(folder.resolve().rglob("domain.pddl"))
        for problem in sorted(domain.parent.glob("*.pddl"))
        if problem != domain
    ]


def rows(options: Options) -> Iterator[Row]:
    stride = 6 if options.quick else 1
    if options.pddl:
        if not (suite := problems_in(options.pddl)):
            raise FileNotFoundError(f"{options.pddl} has no domain.pddl with problems beside it")
        yield from compare("Optimal PDDL, given problems", suite[::stride], options)
    with tempfile.TemporaryDirectory() as folder:
        suite = [Files(*problems.write(Path(folder), *each, SEED)) for each in OWN_SIZES.items()]
        yield from compare("Optimal PDDL, generated problems", suite[::stride], options)
        small = ((name, size) for name, sizes in SMALL_SIZES.items() for size in sizes)
        suite = [Files(*problems.write(Path(folder), *each, SEED)) for each in small]
        yield from compare("Optimal PDDL, small generated problems", suite[::stride], options)
