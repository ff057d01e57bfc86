"""A running world, as Python drives it."""

from collections.abc import Iterable

from tickwork.core.errors import BadInput
from tickwork.core.reader import fold, read_one
from tickwork.core.state import Snapshot, digest
from tickwork.core.substrate import Effect, Event, Stage
from tickwork.core.syntax import Node
from tickwork.core.terms import FIRST_AGENT
from tickwork.world.simulation import Simulation
from tickwork.world.tick import world_tick


class World:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._commands: list[tuple[Node, Effect]] = []

    @property
    def stage(self) -> Stage:
        return self._simulation.stage

    @property
    def name(self) -> str:
        return self._simulation.header.name

    @property
    def tick(self) -> int:
        return self.stage.tick

    def step(self, ticks: int = 1, events: bool | Iterable[int | str] = False) -> list[Event]:
        stage, told = self.stage, list[Event]()
        stage.events = None if events is False else told
        stage.watched = None if isinstance(events, bool) else frozenset(map(self._id, events))
        for _ in range(ticks):
            commands, self._commands = self._commands, []
            world_tick(self._simulation, commands)
        stage.events = stage.watched = None
        return told

    def _id(self, who: int | str) -> int:
        if not isinstance(who, str):
            return who
        atom = self.stage.vocabulary.find(fold(who), "agent")
        if atom is None:
            raise BadInput(f"unknown agent '{who}'")
        return atom - FIRST_AGENT

    def command(self, text: str) -> None:
        node = read_one(text, "<command>")
        self._commands.append((node, self.stage.effect(node, {})))

    def snapshot(self) -> Snapshot:
        return self._simulation.snapshot()

    def digest(self) -> str:
        return digest(self.snapshot())

    def metrics(self) -> dict[str, int | float]:
        return {name: measure() for name, measure in self.stage.metrics.items()}

    def fork(self) -> "World":
        twin = Simulation(self._simulation.model, self.stage.threads).prepare()
        return World(twin.restore(self.snapshot(), trusted=False))
