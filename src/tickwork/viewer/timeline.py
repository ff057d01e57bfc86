"""A run that can be scrubbed both ways. It has a horizon: the furthest tick that it has reached."""

import contextlib
from collections.abc import Callable
from typing import Any

from tickwork.viewer.chronicle import Chronicle
from tickwork.world.model.sources import describe_failure
from tickwork.world.output.curves import Curves
from tickwork.world.persistence.history import History
from tickwork.world.world import Unfinished, World, plain_metric

MOST_SAMPLES = 400
MOST_METRICS = 24


class Timeline:
    """Behind the horizon the world keeps its whole history, so that going on gives the same run.

    Changing the world there begins another run, and the old future is dropped.
    """

    def __init__(self, world: World) -> None:
        self.world, self.horizon = world, world.tick
        self.metric_failure: tuple[int, str] | None = None
        """The first tick on which a metric was found to have no value, and why."""
        self._curves = Curves(MOST_SAMPLES, self._metrics)
        self.chronicle = Chronicle(world, self._curves.offer)
        self._curves.offer(world)
        world.history.offer(world.simulation)

    def step(self) -> None:
        self.chronicle.step(self.world)
        self.horizon = max(self.horizon, self.world.tick)
        self._curves.offer(self.world)

    def fall_back(self, tick: int) -> None:
        """Go to the last checkpoint up to a tick. Steps, which can be stopped, do the rest."""
        whole = self.world.history
        known = [*whole.checkpoints, whole.origin.tick if whole.origin else 0]
        self.world.rewind(max((each for each in known if each <= tick), default=0))
        self.world.history = whole
        self._curves.offer(self.world)

    def recover(self) -> None:
        """After a tick that failed, give up its commands and go back to a whole one."""
        self.world.history = self.world.history.until(self.world.tick)
        self._branch(self.world.tick)
        self.fall_back(self.world.tick)

    def perform(self, job: Callable[[World], Any]) -> tuple[Any, bool]:
        """Let a job do as it likes with the world. Return its result, and whether it changed it."""
        world, whole = self.world, self.world.history
        if (tick := world.tick) < self.horizon:
            world.history = _as_of(whole, tick)
        model, before = world.model, _entries(world)
        try:
            result = job(world)
        finally:
            if has_changed := _entries(world) != before:
                # A reload changes the tick that it follows.
                self._branch(min(tick, world.tick) - (world.model is not model))
                with contextlib.suppress(Unfinished):
                    self._curves.offer(world)
            else:
                world.history = whole
        return result, has_changed

    def curves(self) -> dict[str, Any]:
        """A tick that has not been run here has no values, and the line breaks there."""
        now, samples = self._metrics(self.world), self._curves.samples
        ticks = sorted({*samples, *self._curves.gaps()})
        series = [
            {
                "name": name,
                "now": now[name],
                "values": [samples.get(t, {}).get(name) for t in ticks],
            }
            for name in list(now)[:MOST_METRICS]
        ]
        return {"ticks": ticks, "series": series}

    def _metrics(self, world: World) -> dict[str, Any]:
        """One that fails takes neither the others nor the run with it."""
        values: dict[str, Any] = dict.fromkeys(world.stage.metrics)
        for name, measure in world.stage.metrics.items():
            try:
                values[name] = plain_metric(name, measure())
            except Exception as error:
                self.metric_failure = self.metric_failure or (world.tick, describe_failure(error))
        return values

    def _branch(self, shared: int) -> None:
        """What is known of the ticks up to `shared` still holds."""
        self.horizon = self.world.tick
        self._curves.forget_after(shared)
        self.chronicle.forget_after(shared)
        if self.metric_failure and self.metric_failure[0] > shared:
            self.metric_failure = None


def _as_of(whole: History, tick: int) -> History:
    """The history as it was at a tick, with the commands that were then waiting."""
    present = whole.until(tick)
    for command in whole.waiting(tick):
        present.note(tick + 1, command)
    return present


def _entries(world: World) -> object:
    return world.tick, dict(world.history.log), list(map(id, world.history.reloads))
