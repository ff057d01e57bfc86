"""The thread pool. A parallel kernel takes a range of rows, and writes those and its outbox."""

import concurrent.futures
import functools
import itertools
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tickwork.core import limits
from tickwork.core.errors import BadInput

T = TypeVar("T")

GRAIN = 8192
_RUNS = 32


@functools.cache
def _pool(process: int) -> concurrent.futures.Executor:
    """Keyed by process, since threads do not survive a fork."""
    return concurrent.futures.ThreadPoolExecutor(limits.THREADS, "tickwork")


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, limits.THREADS)


class Threads:
    """How a world splits its work. Neither setting can change a result.

    `grain`, a power of two, is the fewest rows worth handing to another thread.
    """

    def __init__(self, count: int | None = None, grain: int = GRAIN) -> None:
        self.count = _cores() if count is None else count
        self.grain = grain
        if not 1 <= self.count <= limits.THREADS:
            raise BadInput(f"threads must be from 1 to {limits.THREADS}, not {count}")

    def grain_for(self, rows: int) -> int:
        """A coarser grain for very many rows, so that the pool of each run can fill huge pages."""
        return max(self.grain, min(1 << (rows // _RUNS).bit_length(), 4 * self.grain))

    def split(self, rows: int, grain: int | None = None) -> list[tuple[int, int]]:
        """At least one and at most `count` ascending ranges, cut at multiples of the grain."""
        grain = grain or self.grain
        runs = -(-rows // grain)
        lanes = min(self.count, runs)
        if lanes <= 1:
            return [(0, rows)]
        cuts = [min(rows, runs * lane // lanes * grain) for lane in range(lanes + 1)]
        return list(itertools.pairwise(cuts))

    def together(self, *jobs: Callable[[], object]) -> None:
        """Do unrelated jobs, at once if there are threads for them. The first error is raised."""
        for start in range(0, len(jobs), self.count):
            self.run(operator.call, [(job,) for job in jobs[start : start + self.count]])

    def run(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> list[T]:
        """Make the calls at once, the first on this thread. All have ended when this returns."""
        if len(calls) <= 1:
            return [function(*call) for call in calls]
        others = [_pool(os.getpid()).submit(function, *call) for call in calls[1:]]
        try:
            first = function(*calls[0])
        finally:
            concurrent.futures.wait(others)
        return [first, *(other.result() for other in others)]
