"""The threads that run a world's minds: a lane each, and the merging of what they produce."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tickwork.agents.assembly import Assembly
from tickwork.agents.border import Border, Lane, Queue
from tickwork.minds.budget import Share
from tickwork.truth.facts import write_facts


class Crew:
    def __init__(self, assembly: Assembly, border: Border) -> None:
        self._assembly, self._border, self._stage = assembly, border, assembly.stage
        self.first = assembly.lane(border)
        """It also does whatever is done on one thread."""
        self._lanes = [self.first]
        self._watching: tuple[bool, frozenset[int] | None] | None = None
        self.share_out()

    def __iter__(self) -> Iterator[Lane]:
        return iter(self._lanes)

    def share_out(self) -> None:
        """Divide the slots among the lanes again, after their number has changed."""
        parts = self._stage.threads.split(len(self._border.rows), self._border.minds.beliefs.grain)
        del self._lanes[len(parts) :]
        while len(self._lanes) < len(parts):
            self._lanes.append(self._assembly.lane(self._border))
            self._watching = None
        for lane, (start, stop) in zip(self._lanes, parts, strict=True):
            lane.start, lane.stop = start, stop
        self.shares = [Share(lane.head, lane.start, lane.stop) for lane in self._lanes]
        self._calls = [(lane,) for lane in self._lanes]
        self.open_journals()

    def forget(self) -> None:
        """Drop whatever a tick that was cut short has left in the lanes."""
        self._border.heard.count = 0
        for lane in self._lanes:
            journal = lane.head.journal
            lane.acts[:] = journal.tallies[:] = 0
            lane.outbox.count = journal.entries.count = 0
            lane.head.planner.distilled.keep(())

    def run(self, kernel: Callable[[Lane], Any]) -> None:
        self._stage.threads.run(kernel, self._calls)

    def merged_queue(self) -> Queue:
        queue = self.first.queue
        for lane in self._lanes[1:]:
            queue.walks.extend(lane.queue.walks.values)
            queue.attempts.extend(lane.queue.attempts.values)
            queue.speakers.extend(lane.queue.speakers.values)
        return queue

    def empty_outboxes(self) -> None:
        """Into truth, in an order that does not depend on how the minds were shared out."""
        if outboxes := [lane.outbox for lane in self._lanes if lane.outbox.count]:
            literals = np.sort(np.concatenate([outbox.values for outbox in outboxes]))
            write_facts(self._border.truth, literals, literals[:0])
            for outbox in outboxes:
                outbox.count = 0

    def open_journals(self) -> None:
        """For the agents whose events are wanted, if there are any."""
        watched = self._stage.watched
        is_open = self._stage.events is not None and watched != frozenset()
        if (is_open, watched) != self._watching:
            self._watching, ids = (is_open, watched), list(watched or ())
            for lane in self._lanes:
                lane.head.journal.is_open = is_open
                lane.head.journal.watched.fill(ids, ids)
