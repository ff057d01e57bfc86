"""What it takes to go back: a log of commands and reloads, and checkpoints to replay from."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tickwork.core import limits
from tickwork.core.errors import LimitExceeded
from tickwork.core.state import Snapshot, copied
from tickwork.world.model.model import Model
from tickwork.world.persistence.footprint import footprint
from tickwork.world.simulation import Simulation

BUDGET = 256 * 2**20
INTERVAL = 128
"""Ticks between chances of a checkpoint."""
MOST_CHECKPOINTS = 64
PATIENCE = 40
"""A checkpoint waits until the run has taken this many times as long as the last one did."""

_COMMAND_OVERHEAD = 200
_ARRAY_OVERHEAD = 250

Log = dict[int, tuple[str, ...]]
"""Outside commands, by the tick that applies them."""


class Reload(NamedTuple):
    """A change of model. It belongs to the end of its tick, so going back to that tick keeps it."""

    tick: int
    before: Model
    after: Model
    renames: Mapping[str, str]
    drop: tuple[str, ...]

    @property
    def changes_nothing(self) -> bool:
        before, after = self.before, self.after
        is_alike = before.plugins == after.plugins and before.fingerprint() == after.fingerprint()
        return is_alike and not self.renames and not self.drop


@dataclass
class Origin:
    """The state that a save of another release was opened with. Forks share it.

    Today's rules lead on from it, but need not lead to it.
    """

    tick: int
    reloads: int
    """How many of the history's had been made by then."""
    release: str
    state: Snapshot
    is_reachable: bool | None = None
    """Whether a replay from tick 0 arrives at it, once one has been tried."""


class History:
    """The log is the truth. Which checkpoints exist depends on timing, and changes no result.

    Checkpoints are never written to, so forks share them. They give way to the log when the two
    together would pass the budget.
    """

    def __init__(
        self,
        log: Mapping[int, Sequence[str]],
        budget: int = BUDGET,
        reloads: Sequence[Reload] = (),
        origin: Origin | None = None,
    ) -> None:
        self.budget, self.reloads, self.origin = budget, list(reloads), origin
        self._log: Log = {tick: tuple(commands) for tick, commands in log.items()}
        self._noted: dict[int, list[str]] = {}
        self.checkpoints: dict[int, Snapshot] = {}
        self._sizes: dict[int, int] = {}
        self._log_bytes = sum(_logged_size(c) for commands in log.values() for c in commands)
        self._rested_at = 0.0

    @property
    def log(self) -> Log:
        """Commands join it only when it is read, so that many on one tick are copied once."""
        while self._noted:
            tick, commands = self._noted.popitem()
            self._log[tick] = (*self._log.get(tick, ()), *commands)
        return self._log

    @property
    def bytes(self) -> int:
        return self._log_bytes + sum(self._sizes.values())

    def note(self, tick: int, command: str) -> None:
        if self._log_bytes + _logged_size(command) > limits.COMMAND_LOG_BYTES:
            raise LimitExceeded(f"the command log is full, at {limits.COMMAND_LOG_BYTES >> 20} MB")
        self._noted.setdefault(tick, []).append(command)
        self._log_bytes += _logged_size(command)
        self._make_room(0, tick)

    def waiting(self, tick: int) -> tuple[str, ...]:
        """The commands that have been given since the end of a tick, for the next."""
        return self.log.get(tick + 1, ())

    def note_reload(self, reload: Reload, waiting: Sequence[str]) -> None:
        """`waiting` takes the place of the commands for the next tick."""
        self._log_bytes += sum(map(_logged_size, waiting))
        self._log_bytes -= sum(map(_logged_size, self.log.pop(reload.tick + 1, ())))
        self._log |= {reload.tick + 1: tuple(waiting)} if waiting else {}
        self.reloads.append(reload)
        self.checkpoints.pop(reload.tick, None)
        self._sizes.pop(reload.tick, None)

    def model_at(self, tick: int, latest: Model) -> Model:
        return next((each.before for each in self.reloads if each.tick > tick), latest)

    def entries(self, tick: int | None = None, budget: int = 0) -> "History":
        """A copy of the log as far as a tick, without the checkpoints."""
        tick = limits.TICKS + 1 if tick is None else tick
        log = {t: commands for t, commands in self.log.items() if t <= tick}
        origin = self.origin if self.origin and self.origin.tick <= tick else None
        return History(log, budget, [each for each in self.reloads if each.tick <= tick], origin)

    def until(self, tick: int) -> "History":
        """A copy that knows nothing of later ticks."""
        past = self.entries(tick, self.budget)
        past.checkpoints = {t: snapshot for t, snapshot in self.checkpoints.items() if t <= tick}
        past._sizes = {t: self._sizes[t] for t in past.checkpoints}
        past._rested_at = self._rested_at
        return past

    def latest(self, tick: int) -> Snapshot | None:
        """The last checkpoint at or before a tick."""
        earlier = [t for t in self.checkpoints if t <= tick]
        return self.checkpoints[max(earlier)] if earlier else None

    def offer(self, simulation: Simulation) -> None:
        """Take a checkpoint, if one is worth its time and fits."""
        start, tick = time.perf_counter(), simulation.stage.tick
        if start < self._rested_at or tick in self.checkpoints:
            return
        if footprint(simulation.stage) <= self.budget:
            snapshot = simulation.snapshot()
            size = sum(values.nbytes + _ARRAY_OVERHEAD for values in snapshot.values())
            if self._log_bytes + size <= self.budget:
                self._make_room(size, tick)
                self.checkpoints[tick] = {name: copied(v) for name, v in snapshot.items()}
                self._sizes[tick] = size
        self._rested_at = start + PATIENCE * (time.perf_counter() - start)

    def _make_room(self, size: int, now: int) -> None:
        most = MOST_CHECKPOINTS - (size > 0)
        while self._sizes and (self.bytes + size > self.budget or len(self._sizes) > most):
            spare = _least_missed(sorted(self._sizes), now)
            del self.checkpoints[spare], self._sizes[spare]


def _least_missed(ticks: list[int], now: int) -> int:
    """The checkpoint that leaves the smallest gap for its age, so the recent past stays dense."""
    around = zip([0, *ticks], ticks, [*ticks[1:], now], strict=False)
    return min(((after - before) / (abs(now - t) + INTERVAL), t) for before, t, after in around)[1]


def _logged_size(command: str) -> int:
    return len(command.encode()) + _COMMAND_OVERHEAD
