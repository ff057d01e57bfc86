"""Opening a world."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tickwork.core.errors import Source
from tickwork.core.reader import read_source
from tickwork.core.threads import Threads
from tickwork.world.model import Model
from tickwork.world.simulation import Simulation
from tickwork.world.world import World

BUILT_IN = Path(__file__).parents[1] / "worlds"


def load(
    world: str | Path,
    /,
    *,
    seed: int | None = None,
    threads: int | Threads | None = None,
    plugins: Iterable[Any] = (),
    **values: Any,
) -> World:
    built_in = BUILT_IN / f"{world}.world"
    source = read_source(built_in if built_in.exists() else world)
    return loads(source, seed=seed, threads=threads, plugins=plugins, **values)


def loads(
    text: str | Source,
    /,
    *,
    seed: int | None = None,
    threads: int | Threads | None = None,
    plugins: Iterable[Any] = (),
    **values: Any,
) -> World:
    source = text if isinstance(text, Source) else Source("<text>", text)
    model = Model(source, plugins=tuple(plugins)).varied(values, seed)
    pool = threads if isinstance(threads, Threads) else Threads(threads)
    return World(Simulation(model, pool).begin())
