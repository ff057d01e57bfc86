"""The files that a run writes as it goes, and at its end."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tickwork.core.errors import BadInput
from tickwork.core.substrate import Event
from tickwork.experiments.plots import MOST_POINTS, check_format, plot_run
from tickwork.world.output.curves import Curves
from tickwork.world.output.recording import Stream, Trace, record_format
from tickwork.world.persistence.atomic_files import check_writable, exclusively, is_stream
from tickwork.world.persistence.save import is_save, read_save
from tickwork.world.world import World

AfterTick = Callable[[list[Event]], None]


@dataclass
class Outputs:
    save: Path | None
    save_every: int | None
    trace: Path | None
    record: Path | None
    record_every: int
    plot: Path | None

    @property
    def _asked(self) -> list[Path]:
        return [path for path in (self.save, self.trace, self.record, self.plot) if path]

    @contextlib.contextmanager
    def reserved(self, world: str) -> Iterator[None]:
        """Check the files, and keep other runs from writing them."""
        self._check(world)
        with contextlib.ExitStack() as locks:
            for path in itertools.filterfalse(is_stream, self._asked):
                locks.enter_context(exclusively(path))
            yield

    def _check(self, world: str) -> None:
        """Refuse now what would fail, or destroy something, when the run is over."""
        if self.save_every and not self.save:
            raise BadInput("--save-every needs --save")
        if self.record:
            record_format(self.record)
        if self.plot:
            check_format(self.plot)
        files = [path.resolve() for path in self._asked if not is_stream(path)]
        source = Path(world.partition(".py:")[0] + ".py" if ".py:" in world else world)
        for path in self._asked:
            check_writable(path, with_a_save=path is self.save)
            if files.count(path.resolve()) > 1:
                raise BadInput(f"{path} is named for two outputs")
            is_saved_again = path is self.save and is_save(path)
            if source.is_file() and path.resolve() == source.resolve() and not is_saved_again:
                raise BadInput(f"{path} is the world itself, and would be overwritten")

    @contextlib.contextmanager
    def follow(self, world: World, resumed: bool) -> Iterator[AfterTick]:
        """Gives what to call after each tick. One file that fails does not stop the others."""
        curves, streams = Curves(MOST_POINTS), dict[str, Stream]()
        marks = read_save(self.save).notes if resumed and self.save else None
        if self.plot and marks and "plot" in marks:
            curves.take_on(marks["plot"])
        role = f"record every {self.record_every}"
        with contextlib.ExitStack() as closing:
            if self.record:
                mark, kind = _mark_of(role, marks), record_format(self.record)
                streams[role] = closing.enter_context(kind(self.record, mark, world.metrics()))
            if self.trace:
                streams["trace"] = closing.enter_context(
                    Trace(self.trace, _mark_of("trace", marks))
                )

            def add_row() -> None:
                if role in streams:
                    streams[role].add([(world.tick, *world.metrics().values())])

            def progress() -> dict[str, str]:
                """What a run that resumes from here needs, to finish the same files."""
                plotted = {"plot": curves.as_text()} if self.plot else {}
                return plotted | {name: stream.mark() for name, stream in streams.items()}

            def after_tick(events: list[Event]) -> None:
                if self.trace:
                    streams["trace"].add(events)
                if world.tick % self.record_every == 0:
                    add_row()
                if self.plot:
                    curves.offer(world)
                if self.save and self.save_every and world.tick % self.save_every == 0:
                    world.save(self.save, progress())

            if (start := world.tick) == 0 and not resumed:
                add_row()
            yield after_tick
            notes: dict[str, str] = {}
            with contextlib.ExitStack() as last_first:
                if self.plot:
                    last_first.callback(plot_run, world, curves, self.plot)
                if self.save:
                    last_first.callback(world.save, self.save, notes)
                last_first.callback(closing.close)
                # An unbroken run would not have the last row, so the marks leave it out.
                notes |= progress()
                if (resumed or world.tick > start) and world.tick % self.record_every:
                    add_row()


def _mark_of(role: str, marks: Mapping[str, str] | None) -> str | None:
    """A save that knows of no such file gives a mark that no file matches."""
    return None if marks is None else marks.get(role, "")
