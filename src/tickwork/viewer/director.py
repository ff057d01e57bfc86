"""The one thread that touches the world. It runs jobs, ticks and draws, and nobody waits for it."""

import contextlib
import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from tickwork.core import limits
from tickwork.core.errors import BadInput
from tickwork.core.migration.report import MigrationReport
from tickwork.viewer.lens import Lens
from tickwork.viewer.scene import Scenery, encode
from tickwork.viewer.timeline import Timeline
from tickwork.world.load import load
from tickwork.world.model.sources import describe_failure
from tickwork.world.persistence.past import NoPast
from tickwork.world.watching import Watcher
from tickwork.world.world import Unfinished, World

PATIENCE = 0.08
"""Seconds for which a request for a frame waits for a new picture, before it goes without."""
FRAME_SECONDS = 1 / 30
TICKING_SHARE = 3
"""While a world plays, it gets this many times as long as each picture took, if it can use it."""
ABANDONED_SECONDS = 90
"""Play stops when no tab has asked for this long. A hidden tab may ask only once a minute."""
MOST_TABS = 16
WATCH_SECONDS = 0.25

Tick = Annotated[int, msgspec.Meta(ge=0, le=limits.TICKS)]


class Wish(msgspec.Struct, forbid_unknown_fields=True):
    """What the transport controls ask for. It is granted at once, and carried out between ticks."""

    playing: bool | None = None
    speed: Annotated[float, msgspec.Meta(ge=0.1, le=1e9)] | None = None
    """Ticks a second."""
    seek: Tick | None = None
    step: Annotated[int, msgspec.Meta(ge=-1, le=1)] = 0


class Glance(msgspec.Struct, forbid_unknown_fields=True):
    tab: Annotated[str, msgspec.Meta(max_length=64)]
    lens: Lens = Lens()


@dataclass
class _Tab:
    lens: Lens
    is_asking: bool = True
    drawn: tuple[int, Lens] | None = None
    """The revision and the lens of its last picture."""
    picture: bytes | None = None
    """Not yet collected."""
    seen_at: float = field(default_factory=time.monotonic)


class Director:
    def __init__(self, world: World, source: str | None = None) -> None:
        """The world is reloaded whenever the file that `source` names is changed."""
        self._source, self._watcher = source, source and Watcher(source)
        self._mistake: str | None = None
        """Why the file, as it now is, was refused."""
        self._changed = threading.Condition()
        """Guards all below but the timeline and the scenery, which are the director's alone."""
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._tabs: dict[str, _Tab] = {}
        self._is_playing = self._is_stopped = False
        self._speed = 5.0 if world.default_ticks <= 200 else 20.0
        self._target: int | None = None
        self._notice: str | None = None
        self._revision = self._run = 0
        self._tick_at = self._draw_at = self._wished_at = self._watch_at = 0.0
        self._open(world)

    def _open(self, world: World) -> None:
        self._timeline, self._run = Timeline(world), self._run + 1
        self._scenery = Scenery(self._timeline, self._run)
        self._tick = world.tick

    # What any thread may call.

    def grant(self, wish: Wish) -> None:
        with self._changed:
            self._speed = wish.speed or self._speed
            if wish.seek is not None or wish.step:
                start = self._tick if self._target is None else self._target
                target = start + wish.step if wish.seek is None else wish.seek
                self._target, self._is_playing = min(max(target, 0), limits.TICKS), False
            elif wish.playing is not None:
                # Play waits for a seek to arrive, and goes on from there.
                self._target, self._is_playing = (
                    self._target if wish.playing else None,
                    wish.playing,
                )
            self._notice, self._tick_at, self._wished_at = None, 0, time.monotonic()
            self._revise()

    def frame(self, glance: Glance) -> dict[str, Any]:
        """How the run stands, and a picture if there is one that this tab has not had."""
        with self._changed:
            tab = self._tabs.pop(glance.tab, None) or _Tab(glance.lens)
            tab.lens, tab.is_asking, tab.seen_at = glance.lens, True, time.monotonic()
            self._tabs = dict([*self._tabs.items(), (glance.tab, tab)][-MOST_TABS:])
            self._changed.notify_all()
            self._changed.wait_for(lambda: tab.picture, PATIENCE)
            picture, tab.picture = tab.picture, None
            return {
                "tick": self._tick,
                "horizon": self._timeline.horizon,
                "target": self._target,
                "playing": self._is_playing,
                "speed": self._speed,
                "notice": self._notice,
                "mistake": self._mistake,
                "settled": tab.drawn == (self._revision, tab.lens) and self._target is None,
                "scene": picture and msgspec.Raw(picture),
            }

    def perform(self, job: Callable[[World], Any]) -> Future[Any]:
        return self._submit(lambda: self._perform(job))

    def restart(self, values: Mapping[str, str], seed: int | None) -> Future[Any]:
        """Begin again with other parameters. If they are wrong, the run goes on as it was."""
        return self._submit(lambda: self._restart(values, seed))

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            while self._jobs:
                _, future = self._jobs.popleft()
                if future.set_running_or_notify_cancel():
                    future.set_exception(BadInput("the viewer has stopped"))
            self._changed.notify_all()

    def _submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        with self._changed:
            if self._is_stopped:
                raise BadInput("the viewer has stopped")
            self._jobs.append((job, future))
            self._changed.notify_all()
        return future

    def _revise(self) -> None:
        self._revision += 1
        self._changed.notify_all()

    def _outdate(self) -> None:
        """A picture from before a change that the page asked for would seem to undo that change."""
        for tab in self._tabs.values():
            tab.picture, tab.is_asking = None, tab.is_asking or bool(tab.picture)
        self._revise()

    # The director's own thread.

    def run(self) -> None:
        """Until `stop`, or Ctrl-C."""
        while task := self._next_task():
            task()

    def _next_task(self) -> Callable[[], None] | None:
        with self._changed:
            while not self._is_stopped:
                now = time.monotonic()
                if self._jobs and not self._is_replaying():
                    return self._do_job
                if self._watcher and now >= self._watch_at and not self._is_replaying():
                    self._watch_at = now + WATCH_SECONDS
                    return functools.partial(self._reload, self._watcher.poll)
                if self._stale_tabs() and now >= self._next_drawing():
                    return self._draw
                if self._target is not None or (self._is_playing and now >= self._tick_at):
                    return self._advance
                due = [self._tick_at] * self._is_playing
                due += [self._next_drawing()] * bool(self._stale_tabs())
                self._changed.wait(min([*due, now + WATCH_SECONDS]) - now)
            return None

    def _is_replaying(self) -> bool:
        """The ticks on the way to one that was reached before are not for anyone to act on."""
        return self._target is not None and self._target <= self._timeline.horizon

    def _stale_tabs(self) -> list[_Tab]:
        tabs = () if self._is_replaying() else self._tabs.values()
        return [tab for tab in tabs if tab.is_asking and tab.drawn != (self._revision, tab.lens)]

    def _is_at_rest(self) -> bool:
        return not self._is_playing and self._target is None

    def _next_drawing(self) -> float:
        """A click is answered after the tick in hand. Other pictures must leave time for ticks."""
        drawn = [(tab.drawn, tab.lens) for tab in self._stale_tabs() if tab.drawn]
        has_turned = any(old != new and revision < self._revision for (revision, old), new in drawn)
        return 0 if has_turned or self._is_at_rest() else self._draw_at

    def _draw(self) -> None:
        with self._changed:
            start, revision, is_at_rest = time.monotonic(), self._revision, self._is_at_rest()
            asking = [(tab, tab.lens) for tab in self._stale_tabs()]
        pictures = {lens: self._picture(lens, is_at_rest) for lens in {lens for _, lens in asking}}
        with self._changed:
            for tab, lens in asking:
                tab.picture, tab.drawn, tab.is_asking = pictures[lens], (revision, lens), False
            taken = time.monotonic() - start
            is_behind = self._target is not None or self._tick_at <= start
            self._draw_at = start + max(FRAME_SECONDS, taken * (1 + TICKING_SHARE * is_behind))
            self._changed.notify_all()

    def _picture(self, lens: Lens, is_at_rest: bool) -> bytes:
        try:
            return encode(self._scenery.draw(lens, at_leisure=is_at_rest))
        except Exception as error:
            return encode({"error": describe_failure(error)})

    def _advance(self) -> None:
        timeline, target, world = self._timeline, self._target, self._timeline.world
        failure = timeline.metric_failure
        try:
            if target is not None and target < world.tick:
                timeline.fall_back(target)
            elif target != world.tick:
                timeline.step()
            is_over = world.tick >= timeline.horizon and world.finished
        except NoPast as error:
            with self._changed:
                self._is_playing, self._target, self._notice = False, None, str(error)
                self._revise()
            return
        except Exception as error:
            self._recover(f"Tick {world.tick + 1} failed: {describe_failure(error)}")
            return
        with self._changed:
            now, self._tick = time.monotonic(), world.tick
            self._tick_at = max((self._tick_at or now) + 1 / self._speed, now - FRAME_SECONDS)
            if self._target == world.tick or (is_over and (self._target or 0) > world.tick):
                self._target = None
            if timeline.metric_failure and not failure:
                self._is_playing, self._target = False, None
                self._notice = "At tick {:,}, {}".format(*timeline.metric_failure)
            elif (
                self._is_playing
                and target is None
                and (reason := self._reason_to_pause(is_over, now))
            ):
                self._is_playing, self._notice = False, reason
            self._revise()

    def _reason_to_pause(self, is_over: bool, now: float) -> str | None:
        seen_at = max([self._wished_at, *(tab.seen_at for tab in self._tabs.values())])
        if is_over:
            return "The world's :until holds."
        if self._tick == self._timeline.world.default_ticks:
            return f"The world's {self._tick:,} :ticks are over. Play goes on from here."
        return "Paused, since no tab was open." if now > seen_at + ABANDONED_SECONDS else None

    def _recover(self, notice: str) -> None:
        last_whole = self._timeline.world.tick
        self._timeline.recover()
        with self._changed:
            self._is_playing, self._target, self._notice = False, last_whole, notice
            self._revise()

    def _do_job(self) -> None:
        with self._changed:
            if not self._jobs:
                return
            job, future = self._jobs.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                # Ctrl-C can come just as the result is being handed over.
                if not future.done():
                    future.set_exception(BadInput(describe_failure(error)))
                if not isinstance(error, Exception):
                    raise

    def _perform(self, job: Callable[[World], Any]) -> Any:
        world = self._timeline.world
        reloads = len(world.history.reloads)
        result, has_changed = self._timeline.perform(job)
        if not _is_whole(world):
            self._recover(f"Tick {world.tick + 1} failed.")
        elif has_changed:
            with self._changed:
                self._tick = world.tick
                self._outdate()
            # The edits were in the future that has been dropped, and the file still has them.
            if self._source and len(world.history.reloads) < reloads:
                self._reload(lambda world: world.reload(self._source))
        return result

    def _reload(self, reload: Callable[[World], MigrationReport | None]) -> None:
        try:
            report, has_changed = self._timeline.perform(reload)
        except Exception as error:
            self._mistake = f"The world goes on as it was.\n{describe_failure(error)}"
            return
        if report is not None:
            with self._changed:
                self._mistake = None
                if has_changed:
                    self._notice = f"Reloaded at tick {self._tick:,}. {report or ''}".strip()
                self._outdate()

    def _restart(self, values: Mapping[str, str], seed: int | None) -> None:
        old = self._timeline.world
        options: Any = {"threads": old.stage.threads, "history_bytes": old.history.budget}
        latest = old.history.reloads[-1].after if old.history.reloads else old.model
        self._open(load(latest, values, seed=seed, **options))
        with self._changed:
            self._target = self._notice = None
            self._outdate()


def _is_whole(world: World) -> bool:
    with contextlib.suppress(Unfinished):
        return bool(world.simulation)
    return False
