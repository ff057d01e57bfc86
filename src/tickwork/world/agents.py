"""The agents of a world, as Python sees them."""

from collections.abc import Iterable
from typing import Any

from tickwork.core.errors import BadInput, unknown
from tickwork.core.reader import fold
from tickwork.core.terms import FIRST_AGENT

Who = int | str
"""An agent's id or name."""


class Agents:
    def __init__(self, world: Any) -> None:
        self._world = world

    def __len__(self) -> int:
        truth = self._world.simulation.truth
        return int((truth.state.population.ids >= 0).sum()) if truth else 0

    def id_of(self, who: Who) -> int:
        if not isinstance(who, str):
            return who
        vocabulary = self._world.stage.vocabulary
        atom = vocabulary.find(fold(who), "agent")
        if atom is None:
            raise BadInput(unknown("agent", who, vocabulary.sorts["agent"]))
        return atom - FIRST_AGENT

    def __getitem__(self, who: Who) -> Any:
        raise NotImplementedError

    def name_of(self, agent: int) -> str:
        return self._world.stage.vocabulary.name(FIRST_AGENT + agent)

    def ids_of(self, chosen: Who | Iterable[Who]) -> frozenset[int]:
        return frozenset(map(self.id_of, [chosen] if isinstance(chosen, Who) else chosen))
