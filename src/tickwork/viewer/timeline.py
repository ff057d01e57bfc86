"""A run that can be scrubbed both ways. It has a horizon: the furthest tick that it has reached."""

from collections import deque
from collections.abc import Callable
from typing import Any

from tickwork.explain.story.narrator import Narrator
from tickwork.explain.story.sentences import Line
from tickwork.world.output.curves import Curves
from tickwork.world.persistence.history import Log
from tickwork.world.world import World

MOST_SAMPLES = 400
MOST_METRICS = 24
STORY_AGENTS = 20
"""The most agents whose doings are told."""
STORY_LINES, SHOWN_LINES = 5000, 60


class Timeline:
    """Going back keeps later commands, so that going forward again gives the same run.

    Changing the world behind the horizon begins another run, and the old future is dropped.
    """

    def __init__(self, world: World) -> None:
        self.world, self.horizon = world, world.tick
        self._curves = Curves(MOST_SAMPLES)
        self._future: Log = {}
        self._story: deque[Line] = deque(maxlen=STORY_LINES)
        self._narrator = Narrator(world.stage.vocabulary)
        self.is_told = 0 < len(world.agents) <= STORY_AGENTS
        self._curves.offer(world)
        world.history.offer(world.simulation)

    def step(self) -> None:
        world = self.world
        self._reissue()
        is_new = world.tick == self.horizon
        is_told = is_new and self.is_told and len(world.agents) <= STORY_AGENTS
        events = world.step(1, is_told)
        self._story.extend(self._narrator.lines(events) if is_told else ())
        self.horizon = max(self.horizon, world.tick)
        if world.tick == self.horizon:
            self._reissue()
        self._curves.offer(world)

    def fall_back(self, tick: int) -> None:
        """Go to the last checkpoint up to a tick. Steps, which can be stopped, do the rest."""
        history = self.world.history
        start = max((each for each in history.checkpoints if each <= tick), default=0)
        self._future |= {at: commands for at, commands in history.log.items() if at > start}
        self.world.rewind(start)

    def recover(self) -> None:
        """After a tick that failed, give up its commands and go back to a whole one."""
        self.world.history = self.world.history.until(self.world.tick)
        self._branch(self.world.tick)
        self.fall_back(self.world.tick)

    def perform(self, job: Callable[[World], Any]) -> tuple[Any, bool]:
        """Let a job do as it likes with the world. Return its result, and whether it changed it."""
        world = self.world
        tick, log = world.tick, dict(world.history.log)
        result = job(world)
        if has_changed := (world.tick, world.history.log) != (tick, log):
            self._branch(min(tick, world.tick))
        return result, has_changed

    def curves(self) -> dict[str, Any]:
        now, samples = self.world.metrics(), self._curves.samples
        ticks = sorted(samples)
        series = [
            {"name": name, "now": now[name], "values": [samples[tick][name] for tick in ticks]}
            for name in list(now)[:MOST_METRICS]
        ]
        return {"ticks": ticks, "series": series}

    def story(self) -> list[Line]:
        return [line for line in self._story if line.tick <= self.world.tick][-SHOWN_LINES:]

    def waiting_commands(self) -> tuple[str, ...]:
        tick = self.world.tick + 1
        return self.world.history.log.get(tick) or self._future.get(tick, ())

    def _reissue(self) -> None:
        for command in self._future.pop(self.world.tick + 1, ()):
            self.world.command(command)

    def _branch(self, shared: int) -> None:
        """What is known of the ticks up to `shared` still holds."""
        self._future, self.horizon = {}, self.world.tick
        self._curves.forget_after(shared)
        while self._story and self._story[-1].tick > shared:
            self._story.pop()
