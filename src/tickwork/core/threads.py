"""The thread pool. A parallel kernel takes a range of rows, and writes those and its outbox."""

import concurrent.futures
import functools
import itertools
import math
import numbers
import os
from collections.abc import Callable, Sequence, Set
from typing import Any, TypeVar

import proclimits

from tickwork.core import arguments, limits
from tickwork.core.errors import BadInput

T = TypeVar("T")

GRAIN = 8192
_RUNS = 32


@functools.cache
def _pool(process: int) -> concurrent.futures.Executor:
    """Keyed by process, since threads do not survive a fork."""
    return concurrent.futures.ThreadPoolExecutor(limits.THREADS, "tickwork")


def allowed_cores() -> Set[int]:
    """Those on which the system may run this process."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


@functools.cache
def _quota() -> float:
    """How many cores' worth of time a container or a batch job has."""
    return proclimits.get_cpu_limit() or math.inf


def fair_share(own: Set[int], others: Sequence[Set[int]] = ()) -> int:
    """Threads for a process with these cores, beside the others of its job on this machine."""
    share = math.fsum(1 / (1 + sum(core in cores for cores in others)) for core in own)
    return max(1, round(min(share, _quota() / (1 + len(others)), limits.THREADS)))


class Threads:
    """How a world splits its work. Neither setting can change a result.

    `grain`, a power of two, is the fewest rows worth handing to another thread.
    """

    def __init__(self, count: int | None = None, grain: int = GRAIN) -> None:
        arguments.expect(count, numbers.Integral | None, "the number of threads", "a whole number")
        self.count = fair_share(allowed_cores()) if count is None else count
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
        count = min(self.count, runs)
        if count <= 1:
            return [(0, rows)]
        cuts = [min(rows, runs * index // count * grain) for index in range(count + 1)]
        return list(itertools.pairwise(cuts))

    def together(self, *jobs: Callable[[], object]) -> None:
        """Do unrelated jobs. Each thread takes the next, and the earliest job's error is raised."""
        waiting, errors = enumerate(jobs), dict[int, Exception]()

        def work() -> None:
            for number, job in waiting:
                try:
                    job()
                except Exception as error:
                    errors[number] = error
                if errors:
                    return

        self.run(work, [()] * min(self.count, len(jobs)))
        if errors:
            raise errors[min(errors)]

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
