"""Opening a world, whatever it is given as."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tickwork.core.errors import BadInput, Source
from tickwork.core.threads import Threads
from tickwork.world.model.model import Model
from tickwork.world.model.sources import PythonModel, call_with, find
from tickwork.world.persistence.history import BUDGET, History, Log
from tickwork.world.persistence.save import is_save, read_save, refusing_damage
from tickwork.world.plugins.plugins import as_plugins, matching
from tickwork.world.simulation import Simulation
from tickwork.world.world import World

Recipe = Source | Model | PythonModel | Callable[..., Any]
"""What makes a model, given values for its parameters and a seed."""


class Start(NamedTuple):
    """A model, and how far a Python function had already taken it."""

    model: Model
    log: Log
    tick: int

    def reach(self, threads: Threads, history_bytes: int = BUDGET) -> World:
        world = World(Simulation(self.model, threads).begin(), History(self.log, history_bytes))
        world.step(self.tick)
        return world


def load(
    world: str | os.PathLike[str] | Recipe,
    values: Mapping[str, Any] | None = None,
    /,
    *,
    seed: int | None = None,
    threads: int | Threads | None = None,
    plugins: Iterable[Any] = (),
    history_bytes: int = BUDGET,
    unattended: bool = False,
    **parameters: Any,
) -> World:
    """Open a built-in name, a `.world` file, a `.tick` file or `model.py:build`.

    Parameters are keywords, or a mapping for those whose names are taken. `plugins` are systems
    and `Substrate` classes. Nothing compiles after this returns. `unattended` shortens a first
    start by leaving out what only commands and queries need, which then compiles at its first use.
    """
    pool = threads if isinstance(threads, Threads) else Threads(threads)
    values = {**(values or {}), **parameters}
    if isinstance(world, str | os.PathLike) and is_save(Path(world).expanduser()):
        if values or seed is not None:
            raise BadInput(f"{world} is a save, so its seed and parameters cannot change")
        opened = _reopen(Path(world).expanduser(), pool, plugins, history_bytes)
    else:
        start = start_of(recipe_of(world), values, seed)
        plugins = as_plugins([*start.model.plugins, *plugins])
        model = dataclasses.replace(start.model, plugins=plugins)
        opened = start._replace(model=model).reach(pool, history_bytes)
    for substrate in () if unattended else opened.stage.substrates.values():
        substrate.prepare_for_anything()
    return opened


def loads(text: str, values: Mapping[str, Any] | None = None, /, **options: Any) -> World:
    """As `load`, from the text of a world file."""
    return load(Source("<text>", text), values, **options)


def recipe_of(world: Any) -> Recipe:
    if isinstance(world, str | os.PathLike):
        return find(world if isinstance(world, str) else Path(world))
    if isinstance(world, Source | Model | PythonModel) or callable(world):
        return world
    if isinstance(model := getattr(world, "model", None), Model):
        return model
    raise BadInput(f"expected a world's name, a file, a Builder or a function, not {world!r}")


def start_of(recipe: Recipe, values: Mapping[str, Any], seed: int | None) -> Start:
    """A function gets the values that it has arguments for, and the rest go to `(param …)`."""
    if isinstance(recipe, Source | Model):
        model = Model(recipe) if isinstance(recipe, Source) else recipe
        return Start(model.varied(values, seed), {}, 0)
    function = recipe.resolve() if isinstance(recipe, PythonModel) else recipe
    made, rest = call_with(function, values, seed)
    if not isinstance(getattr(made, "model", None), Model):
        raise BadInput(f"the function must return a World or a Builder, not {made!r:.80}")
    log, tick = (made.history.log, made.tick) if isinstance(made, World) else ({}, 0)
    return Start(made.model.varied(rest, seed), log, tick)


def _reopen(path: Path, threads: Threads, plugins: Iterable[Any], history_bytes: int) -> World:
    save = read_save(path)
    model = dataclasses.replace(save.model, plugins=matching(save.plugins, plugins))
    with refusing_damage(path):
        simulation = Simulation(model, threads).prepare().restore(save.state, trusted=False)
    return World(simulation, History(save.log, history_bytes))
