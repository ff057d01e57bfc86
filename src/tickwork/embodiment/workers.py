"""The threads that run a world's minds: a worker each, and the merging of what they produce."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.load.values import reset_numbers
from tickwork.embodiment.state import Bodies, IntentQueue, Worker
from tickwork.minds.thinking.scheduler import Share
from tickwork.truth.storage.facts import write_facts

_GRAINS_A_BLOCK = 2
"""The minds of a block stay in the processor's cache, yet take far longer than a call does."""


class WorkerPool:
    def __init__(self, assembly: Assembly, bodies: Bodies) -> None:
        self._assembly, self._bodies, self._stage = assembly, bodies, assembly.stage
        self.first = assembly.worker(bodies)
        """It also does whatever is done on one thread."""
        self._workers = [self.first]
        self._watching: tuple[bool, frozenset[int] | None] | None = None
        self.share_out()

    def __iter__(self) -> Iterator[Worker]:
        return iter(self._workers)

    def share_out(self) -> None:
        """Divide the slots among the workers again, after their number has changed."""
        parts = self._stage.threads.split(len(self._bodies.rows), self._bodies.minds.beliefs.grain)
        del self._workers[len(parts) :]
        while len(self._workers) < len(parts):
            self._workers.append(self._assembly.worker(self._bodies))
            self._watching = None
        for worker, (start, stop) in zip(self._workers, parts, strict=True):
            worker.start, worker.stop = start, stop
        self.shares = [Share(worker.context, worker.start, worker.stop) for worker in self._workers]
        self._calls = [(worker,) for worker in self._workers]
        self.open_journals()

    def forget(self) -> None:
        """Drop whatever a tick that was cut short has left in the workers."""
        self._bodies.heard.count = 0
        for worker in self._workers:
            journal = worker.context.journal
            worker.acts[:] = journal.tallies[:] = 0
            worker.outbox.count = journal.entries.count = 0
            worker.context.planner.distilled.keep(())
            reset_numbers(worker.context)

    def run(self, kernel: Callable[[Worker], Any]) -> None:
        self._stage.threads.run(kernel, self._calls)

    def run_over_rows(self, kernel: Callable[[Worker, int, int], None]) -> None:
        """Each worker takes a range of the rows of truth, in place of its slots."""
        rows, count = len(self._bodies.slots), len(self._workers)
        shares = enumerate(self._workers)
        calls = [(each, rows * at // count, rows * (at + 1) // count) for at, each in shares]
        self._stage.threads.run(kernel, calls)

    def run_in_blocks(self, passes: Sequence[Callable[[Worker], object]]) -> None:
        """Each worker makes all of the passes over a block of its minds before the next block."""
        self._stage.threads.run(self._go_through_blocks, [(each, passes) for each in self._workers])

    def _go_through_blocks(
        self, worker: Worker, passes: Sequence[Callable[[Worker], object]]
    ) -> None:
        start, stop, block = worker.start, worker.stop, _GRAINS_A_BLOCK * self._stage.threads.grain
        try:
            for first in range(start, stop, block):
                worker.start, worker.stop = first, min(first + block, stop)
                for each in passes:
                    each(worker)
        finally:
            worker.start, worker.stop = start, stop

    def merged_queue(self, with_walks: bool) -> IntentQueue:
        queue = self.first.queue
        for worker in self._workers[1:]:
            if with_walks:
                queue.walks.extend(worker.queue.walks.values)
            queue.attempts.extend(worker.queue.attempts.values)
            queue.speakers.extend(worker.queue.speakers.values)
        return queue

    def empty_outboxes(self) -> None:
        """Into truth, in an order that does not depend on how the minds were shared out."""
        if outboxes := [worker.outbox for worker in self._workers if worker.outbox.count]:
            literals = np.sort(np.concatenate([outbox.values for outbox in outboxes]))
            write_facts(self._bodies.truth, literals, literals[:0])
            for outbox in outboxes:
                outbox.count = 0

    def open_journals(self) -> None:
        """For the agents whose events are wanted, if there are any."""
        watched = self._stage.watched
        is_open = self._stage.events is not None and watched != frozenset()
        if (is_open, watched) != self._watching:
            self._watching, ids = (is_open, watched), list(watched or ())
            for worker in self._workers:
                worker.context.journal.is_open = is_open
                worker.context.journal.watched.fill(ids, ids)
