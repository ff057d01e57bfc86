"""A run's metrics for drawing, in memory that does not grow with the run."""

import json
from collections.abc import Callable
from typing import Any

from tickwork.world.world import World


class Curves:
    """Metrics on every `stride`th tick. The stride doubles when there are over `most` samples."""

    def __init__(self, most: int, measure: Callable[[World], Any] = World.metrics) -> None:
        self.samples: dict[int, dict[str, int | float]] = {}
        self._most, self._stride, self._measure = most, 1, measure

    def offer(self, world: World) -> None:
        """Sample the world as it stands, if its tick is wanted."""
        if world.tick % self._stride == 0 and world.tick not in self.samples:
            self.samples[world.tick] = self._measure(world)
        while len(self.samples) > self._most:
            self._stride *= 2
            self._keep(lambda tick: tick % self._stride == 0)

    def as_text(self) -> str:
        """For `take_on`, in a later process."""
        return json.dumps([self._stride, list(self.samples.items())])

    def take_on(self, text: str) -> None:
        self._stride, samples = json.loads(text)
        self.samples = dict(samples)

    def gaps(self) -> list[int]:
        """The first tick of each stretch that was wanted, and has not been seen."""
        last = max(self.samples, default=0)
        after = (tick + self._stride for tick in self.samples if tick < last)
        return [tick for tick in after if tick not in self.samples]

    def forget_after(self, last: int) -> None:
        self._keep(lambda tick: tick <= last)
        while self._stride > 1 and 2 * last < self._most * self._stride // 2:
            self._stride //= 2

    def _keep(self, is_kept: Callable[[int], bool]) -> None:
        self.samples = {tick: each for tick, each in self.samples.items() if is_kept(tick)}
