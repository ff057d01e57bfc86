"""A running world, as Python drives it."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from tickwork.core import arguments, limits
from tickwork.core.errors import BadInput, LimitExceeded, WorldWarning
from tickwork.core.interrupts import HeldInterrupt
from tickwork.core.migration.report import MigrationReport
from tickwork.core.state import Snapshot
from tickwork.core.substrate import Event, Stage
from tickwork.explain.tree import Reason
from tickwork.flow.columns import whole
from tickwork.world.agents import Agents, Who
from tickwork.world.model.model import Model
from tickwork.world.output.notebook import as_html
from tickwork.world.persistence.atomic_files import replacing
from tickwork.world.persistence.history import INTERVAL, History
from tickwork.world.persistence.past import earliest, require_past, run_tick, start_for
from tickwork.world.persistence.reloading import Revision, reloaded, reworded
from tickwork.world.persistence.save import Save, write_save
from tickwork.world.plugins.plugins import Python
from tickwork.world.queries import read_conditions, truth_of, within_limit
from tickwork.world.simulation import Simulation
from tickwork.world.why import Witness
from tickwork.world.why_really import answer

if TYPE_CHECKING:
    import pyarrow as pa
    from matplotlib.figure import Figure

    from tickwork.lattice.lattice import Lattice

_MOST_POINTS = 1000

Watch = bool | Who | Iterable[Who]
"""Whose events are wanted: nobody's, everybody's, or those of the agents named."""


class Unfinished(BadInput):
    """A tick was cut short by an exception, so the state is not that of any tick."""


class Replay(NamedTuple):
    world: "World"
    events: list[Event]


class World:
    """Get one from `load`, `loads` or `Builder.build`. One thread at a time may use it."""

    def __init__(self, simulation: Simulation, history: History) -> None:
        self._simulation = simulation
        self.history = history
        self.tick = simulation.stage.tick
        """The last tick that ran to its end."""
        self._is_whole = True
        self.migration = MigrationReport()
        """What the last reload added, renamed and dropped, or else what opening its save did."""
        self.witness: Witness | None = None
        """The fork that answered the last `why`, from which the next may go on."""

    @property
    def simulation(self) -> Simulation:
        """The substrates as they stand. A rewind or a reload may replace it, so do not keep it."""
        if not self._is_whole:
            raise Unfinished(
                f"tick {self.tick + 1} did not finish; rewind to tick {self.tick} or earlier"
            )
        return self._simulation

    @property
    def stage(self) -> Stage:
        return self.simulation.stage

    @property
    def model(self) -> Model:
        return self._simulation.model

    @property
    def name(self) -> str:
        return self._simulation.header.name

    @property
    def seed(self) -> int:
        return self._simulation.header.seed

    @property
    def default_ticks(self) -> int:
        return self._simulation.header.ticks

    @property
    def parameters(self) -> dict[str, str]:
        """The value of each `(param …)`, as it would be written."""
        return {name: str(value) for name, value in self._simulation.parameters.items()}

    @property
    def agents(self) -> Agents:
        return Agents(self)

    @property
    def components(self) -> Mapping[str, Any]:
        """Copies of the user's own arrays. Only systems change them, so that replays agree."""
        own = self.stage.find(Python)
        return {name: values.copy() for name, values in own.components.items()} if own else {}

    @property
    def lattice(self) -> "Lattice":
        """To read. It changes only through ticks and commands, so that replays agree."""
        if "lattice" not in self.stage.substrates:
            raise BadInput(f"the world '{self.name}' has no lattice")
        from tickwork.lattice.lattice import ReadOnlyLattice
        from tickwork.lattice.substrate import LatticeSubstrate

        return ReadOnlyLattice(self.stage.get(LatticeSubstrate).lattice)

    @property
    def finished(self) -> bool:
        """Whether the world's `:until` holds, or its class has called `stop`."""
        if (classes := self.simulation.classes) and classes.has_stopped:
            return True
        return "until" in self.stage.settings and bool(truth_of(self.stage).finished())

    def step(self, ticks: int = 1, events: Watch = False) -> list[Event]:
        """Run exactly so many ticks, and return the events that were asked for."""
        stage, told = self.stage, list[Event]()
        ticks = self._room_for(ticks)
        if (watch := self._watch(events)) is not False:
            stage.watched = None if watch is True else watch
            stage.events = told
        try:
            if ticks == 1:
                self._tick()
            else:
                self._tick_until(self.tick + ticks)
        finally:
            self._simulation.stage.events = self._simulation.stage.watched = None
        return told

    def ticks(self, count: int | None = None, events: Watch = False) -> Iterator[list[Event]]:
        """Run one tick at a time, until the count is reached or `:until` holds."""
        count = self._room_for(self.default_ticks if count is None else count)
        watch = self._watch(events)
        for _ in range(count):
            if self.finished:
                return
            yield self.step(1, watch)

    def run(self, ticks: int | None = None) -> "World":
        """Run for the world's `:ticks`, or for so many, but stop once `:until` holds."""
        last = self.tick + self._room_for(self.default_ticks if ticks is None else ticks)
        with HeldInterrupt() as interrupt:
            while self.tick < last and not (interrupt.waiting or self.finished):
                self._tick(last)
        return self

    def series(self, ticks: int | None = None, every: int = 1) -> dict[str, list[int | float]]:
        """Run as `run` does, and keep `tick` and each metric on every so many ticks.

        The last tick that is run always has a row, and so has tick 0 if the run starts there.
        """
        every = whole(every, "'every'", 1)
        columns: dict[str, list[int | float]] = {n: [] for n in ("tick", *self.stage.metrics)}
        for _ in self._ticks_to_record(ticks, every):
            for name, value in {"tick": self.tick, **self.metrics()}.items():
                columns[name].append(value)
        return columns

    def record(
        self, ticks: int | None = None, every: int = 1, agents: Iterable[str] | None = None
    ) -> "pa.Table":
        """The same as an Arrow table.

        With `agents`, which names columns of `agents.table`, it has instead a row for each agent.
        """
        import pyarrow as pa

        from tickwork.world.output.tables import schema_of

        if agents is None:
            return pa.table(self.series(ticks, every), schema_of({"tick": 0, **self.metrics()}))
        names = list(dict.fromkeys(["id", *self.agents.table(agents).column_names]))

        def now() -> pa.Table:
            table = self.agents.table(names)
            return table.add_column(0, "tick", pa.array(np.full(len(table), self.tick, np.int64)))

        tables = [now() for _ in self._ticks_to_record(ticks, whole(every, "'every'", 1))]
        return pa.concat_tables(tables or [now().slice(0, 0)])

    def plot(
        self, colour: str | None = None, shade: str | None = None, metrics: bool = True
    ) -> "Figure":
        """A Matplotlib figure of the map as it stands, and of each metric over the run so far.

        `colour` is an attribute of agents, by default their kind. `shade` is one of places, by
        default the first, or `""` for none. The metrics take a replay.
        """
        from tickwork.world.output.figure import plot

        series: dict[str, list[int | float]] = {}
        if metrics and self.stage.metrics:
            twin = self.fork(self.earliest_tick)
            twin.history = self.history.until(self.tick)
            every = (self.tick - twin.tick) // _MOST_POINTS + 1
            rows = [{"tick": twin.tick, **twin.metrics()}]
            while twin.tick < self.tick:
                twin.step(min(every, self.tick - twin.tick))
                rows.append({"tick": twin.tick, **twin.metrics()})
            series = {name: [row.get(name, np.nan) for row in rows] for name in rows[-1]}
        title = f"{self.name}, seed {self.seed}, tick {self.tick:,}"
        return plot(title, self.simulation.truth, series, colour, shade)

    def command(self, text: str) -> None:
        """Check an effect now, apply it at the start of the next tick, and log it for replay."""
        command, _ = self.simulation.read_command(within_limit(text, "command"))
        self.history.note(self.tick + 1, str(command))

    def query(self, text: str) -> list[dict[str, Any]]:
        """Every way in which the conditions hold on truth, as values by variable."""
        return truth_of(self.stage).query(read_conditions(self.stage, text))

    def why(
        self,
        agent: Who | None = None,
        term: str | None = None,
        tick: int | None = None,
        past: bool | None = None,
    ) -> Reason:
        """As `Agent.why`, for the dead too. A fact, a value or a law needs no agent."""
        return answer(self, agent, term, tick, past)

    def metrics(self) -> dict[str, int | float]:
        return {name: plain_metric(name, measure()) for name, measure in self.stage.metrics.items()}

    def snapshot(self) -> Snapshot:
        """All the state, by field. The arrays may be views: copy what must outlast the tick."""
        return self.simulation.snapshot()

    def digest(self) -> str:
        """A fingerprint of the state. Commands that wait for the next tick are not in it yet."""
        return self.simulation.digest()

    def save(
        self, target: str | os.PathLike[str] | BinaryIO, notes: Mapping[str, str] = {}
    ) -> None:
        """Write a `.tick` file. What was at the path stays there until the new one is whole."""
        if isinstance(target, str | os.PathLike):
            with replacing(os.path.expanduser(target)) as file:
                self.save(file, notes)
        elif not hasattr(target, "write") or isinstance(target, io.TextIOBase):
            raise BadInput(f"a world is saved to a path or a binary file, not {target!r:.80}")
        else:
            state = dict(self.simulation.sections())
            write_save(
                target, Save(self.model, self.history, state, self.stage.legend, notes=notes)
            )

    def fork(self, tick: int | None = None, *, seed: int | None = None) -> "World":
        """An independent copy: of the world as it is, waiting commands included, or as it was.

        With a `seed` it has the same past and the same agents, and other luck from there on.
        """
        threads = self._simulation.stage.threads
        if tick is None or (self.check_is_past(tick) == self.tick and self._is_whole):
            copy = Simulation(self.model, threads).prepare().copy_from(self.simulation)
            twin = World(copy, self.history.until(self.tick + (tick is None)))
            twin.history.reloads = [r for r in twin.history.reloads if r.tick <= self.tick]
        else:
            tick = self.check_is_past(tick)
            twin = World(
                start_for(tick, self.history, self._last_model, threads), self.history.until(tick)
            )
            twin._tick_until(tick)
        if seed is not None:
            twin.reload(seed=seed)
        return twin

    def reload(
        self,
        model: Any = None,
        values: Mapping[str, Any] | None = None,
        *,
        renames: Mapping[str, str] | None = None,
        drop: Iterable[str] | None = None,
        seed: int | None = None,
        plugins: Iterable[Any] = (),
        **parameters: Any,
    ) -> MigrationReport:
        """Go on under another model, other parameters or another seed. State is matched by name.

        A model with a mistake, or with no name for something that the world holds, changes nothing.
        """
        values = {**arguments.by_name(values, "the parameters"), **parameters}
        revision = Revision(model, values, seed, plugins, renames, drop)
        state, earlier = self.snapshot(), Simulation(self.model, self.stage.threads)
        reload = revision.of(earlier, state)
        if reload.changes_nothing:
            self.migration = MigrationReport()
            return self.migration
        later, report = reloaded(earlier, state, reload)
        for substrate in later.stage.substrates.values() if model is not None else ():
            substrate.prepare_for_anything()
        waiting = reworded(self.history.waiting(self.tick), later, reload, report)
        with HeldInterrupt():
            self.history.note_reload(reload, waiting)
            self._simulation, self.migration, self.witness = later, report, None
        for warning in later.stage.mistakes.warnings if model is not None else ():
            warnings.warn(str(warning), WorldWarning, stacklevel=2)
        return report

    @property
    def earliest_tick(self) -> int:
        """0, unless it comes from a save of another release whose past cannot be replayed."""
        return earliest(self.history, self._last_model, self._simulation.stage.threads)

    @property
    def _last_model(self) -> Model:
        """A world that is replaying has reloads still before it."""
        return self.history.reloads[-1].after if self.history.reloads else self.model

    def replay(self, first: int, last: int | None = None, events: Watch = True) -> Replay:
        """Run past ticks again in a fork, and return it with their events."""
        last = self.check_is_past(self.tick if last is None else last)
        first = _ticks(first)
        if not 1 <= first <= last + 1:
            raise BadInput(f"the first tick to replay must be from 1 to {last}, not {first}")
        twin = self.fork(first - 1)
        twin.history = self.history.until(last)
        return Replay(twin, twin.step(last - twin.tick, events))

    def rewind(self, tick: int) -> None:
        """Go back to the end of a tick. Commands and reloads after it are forgotten."""
        tick, threads = self.check_is_past(tick), self._simulation.stage.threads
        require_past(tick, self.history, self._last_model, threads)
        model, self.history = (
            self.history.model_at(tick, self._last_model),
            self.history.until(tick),
        )
        if tick == self.tick and self._is_whole:
            return
        self.tick, self._is_whole = tick, False
        # Cached commands may hold a name that is yet to be given.
        reusable = None if self._simulation.stage.vocabulary.names_at_birth else self._simulation
        self._simulation = start_for(tick, self.history, model, threads, reusable)
        self.tick, self._is_whole = self._simulation.stage.tick, True
        self._tick_until(tick)

    def _ticks_until_interrupted(self, count: int | None) -> Iterator[None]:
        with HeldInterrupt() as interrupt:
            for _ in self.ticks(count):
                yield
                if interrupt.waiting:
                    return

    def _ticks_to_record(self, count: int | None, every: int) -> Iterator[None]:
        if (start := self.tick) == 0:
            yield
        yield from (None for _ in self._ticks_until_interrupted(count) if self.tick % every == 0)
        if self.tick > start and self.tick % every:
            yield

    def _tick_until(self, tick: int) -> None:
        with HeldInterrupt() as interrupt:
            while self.tick < tick and not interrupt.waiting:
                self._tick(tick)

    def _tick(self, last: int = 0) -> None:
        """One tick, or where that is quicker, several of those up to `last`."""
        self._is_whole = False
        try:
            self._simulation = run_tick(self._simulation, self.history, last)
        except MemoryError:
            raise LimitExceeded(f"out of memory at tick {self.tick + 1:,}") from None
        finally:
            self.tick = max(self.tick, self._simulation.stage.tick - 1)
        self.tick, self._is_whole = self._simulation.stage.tick, True
        if self.tick % INTERVAL == 0:
            self.history.offer(self._simulation)

    def _watch(self, events: Any) -> bool | frozenset[int]:
        is_flag = events is None or isinstance(events, bool | np.bool_)
        return bool(events) if is_flag else self.agents.ids_of(events)

    def _room_for(self, ticks: int) -> int:
        if (ticks := _ticks(ticks)) < 0:
            raise BadInput(f"cannot run {ticks} ticks; use rewind to go back")
        if self.tick + ticks > limits.TICKS:
            raise LimitExceeded(f"a run may have {limits.TICKS:,} ticks at most")
        return ticks

    def check_is_past(self, tick: int) -> int:
        if not 0 <= (tick := _ticks(tick)) <= self.tick:
            raise BadInput(f"tick {tick} is not in the past, which is ticks 0 to {self.tick}")
        return tick

    def __copy__(self) -> "World":
        """Two worlds that shared their state would each put the other's clock out."""
        return self.fork()

    def __deepcopy__(self, _: object) -> "World":
        return self.fork()

    def __getstate__(self) -> None:
        raise TypeError("a world cannot be pickled: save it, and load it in the other process")

    def __repr__(self) -> str:
        return f"<World {self.name} at tick {self.tick}>"

    def _repr_html_(self) -> str | None:
        return as_html(self) if self._is_whole else None


def _ticks(value: Any) -> int:
    """As Python's own integer, since a narrow one of NumPy's would wrap round in a sum."""
    return whole(value, "a tick, or a number of ticks,", -(2**63), 2**63)


def plain_metric(metric: str, value: Any) -> int | float:
    if isinstance(value, float | np.floating):
        return float(value)
    if abs(int(value)) >= 2**63:
        raise LimitExceeded(f"the metric '{metric}' is beyond 64 bits; divide it to make a float")
    return int(value)
