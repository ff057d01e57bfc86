"""Questions put to truth."""

from typing import Any

from tickwork.core.errors import BadInput
from tickwork.core.reader import read_one
from tickwork.world.simulation import Simulation


def query(simulation: Simulation, text: str) -> list[dict[str, Any]]:
    if simulation.truth is None:
        raise BadInput("this world has no facts to ask about")
    return simulation.truth.query([read_one(text, "<query>")])
