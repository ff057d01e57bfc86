"""One lattice on several MPI ranks.

Rank 0 runs the world as any process would. Whatever its lattice asks of its own part, it first
broadcasts, and the other ranks do nothing but carry out those orders on theirs.
"""

import contextlib
import itertools
import math
import signal
import sys
import tempfile
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.core.threads import allowed_cores, fair_share
from tickwork.lattice.part import Crew, Machines, Part
from tickwork.lattice.torus import Torus

_FORWARDING_SECONDS = 2
"""Time for `mpiexec` to pass on a rank's error. An abort drops whatever it has not yet read."""


class _Order(NamedTuple):
    lattice: int
    method: Callable[..., Any] | None
    """Of `Part`, or None to make one."""
    arguments: tuple[Any, ...]
    dropped: list[int]
    """Lattices that rank 0 has finished with."""


class Rank(Machines):
    """This process's place among the ranks, and the parts that it holds."""

    def __init__(self, threads: int | None) -> None:
        try:
            from mpi4py import MPI
            from mpi4py.util import pkl5
        except (ImportError, RuntimeError) as error:
            advice = "pip install 'tickwork[mpi]', and mpich too if the system has no MPI"
            raise BadInput(f"--mpi cannot start ({error}); {advice}") from None
        self._world: Any = pkl5.Intracomm(MPI.COMM_WORLD)
        self.rank, self.ranks = self._world.rank, self._world.size
        machine = self._world.Split_type(MPI.COMM_TYPE_SHARED)
        self.ranks_here = machine.size
        cores = machine.allgather(allowed_cores())
        own = cores.pop(machine.rank)
        super().__init__(fair_share(own, cores) if threads is None else threads)
        self._parts: dict[int, Part] = {}
        self._numbers = itertools.count()
        self._dropped: list[int] = []

    def swap(self, letters: dict[int, Any]) -> list[Any]:
        sending = [self._world.isend(letter, rank) for rank, letter in letters.items()]
        received = [self._world.recv(source=rank) for rank in letters]
        for request in sending:
            request.wait()
        return received

    def crew(self, torus: Torus, seed: int) -> Crew:
        number = next(self._numbers)
        self.order(number, None, torus, seed)
        crew = _Crew(self, number, self._parts[number])
        weakref.finalize(crew, self._dropped.append, number)
        return crew

    def order(self, lattice: int, method: Any, *arguments: Any) -> list[Any]:
        dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
        with self._together():
            return self._obey(self._world.bcast(_Order(lattice, method, arguments, dropped)))

    def serve(self) -> None:
        """Rank 0 decides when to stop, so that an interrupted run can still be saved."""
        for interrupt in signal.SIGINT, signal.SIGTERM:
            signal.signal(interrupt, signal.SIG_IGN)
        with self._together():
            while order := self._world.bcast(None):
                self._obey(order)

    def dismiss(self) -> None:
        self._world.bcast(None)

    def _obey(self, order: _Order) -> list[Any]:
        for lattice in order.dropped:
            del self._parts[lattice]
        if order.method:
            return self._world.gather(order.method(self._parts[order.lattice], *order.arguments))
        torus, seed = order.arguments
        self._parts[order.lattice] = Part(torus, seed, self, self)
        return self._world.gather(None)

    @contextlib.contextmanager
    def _together(self) -> Iterator[None]:
        """The others would wait for ever for a rank that has failed, so it ends them all."""
        try:
            yield
        except BaseException as error:
            is_foreseen = isinstance(error, BadInput | MemoryError)
            cause = str(error) or repr(error) if is_foreseen else traceback.format_exc()
            status = 130 if isinstance(error, KeyboardInterrupt) else 2 if is_foreseen else 1
            try:
                print(f"rank {self.rank}: {cause}", file=sys.stderr, flush=True)
                time.sleep(_FORWARDING_SECONDS)
            finally:
                self._world.Abort(status)


class _Crew(Crew):
    def __init__(self, leader: Rank, number: int, part: Part) -> None:
        super().__init__(part)
        self._leader, self._number = leader, number

    def ask(self, method: Callable[..., Any], *arguments: Any) -> list[Any]:
        return self._leader.order(self._number, method, *arguments)

    def blank(self, shape: tuple[int, ...], dtype: Any) -> Any:
        """On disk, since the whole lattice need not fit on one machine."""
        if not math.prod(shape):
            return super().blank(shape, dtype)
        with tempfile.TemporaryFile() as file:
            return np.memmap(file, dtype, "w+", shape=shape)


@contextlib.contextmanager
def ranks(threads: int | None = None) -> Iterator[Rank]:
    """What to pass as `threads` to spread a lattice over the ranks of `mpiexec`.

    Only rank 0 enters the block. The others serve it until it leaves, and then exit.
    """
    rank = Rank(threads)
    if rank.rank:
        rank.serve()
        sys.exit(0)
    try:
        yield rank
    finally:
        rank.dismiss()
