"""Opening a world, whatever it is given as."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tickwork.core import arguments
from tickwork.core.errors import BadInput, Source, WorldWarning
from tickwork.core.threads import Threads
from tickwork.flow.columns import whole
from tickwork.world.model.model import Model
from tickwork.world.model.recipes import Recipe, made_by, recipe_of
from tickwork.world.persistence.history import BUDGET, History
from tickwork.world.persistence.opening import open_save
from tickwork.world.persistence.past import start_for
from tickwork.world.persistence.reloading import Revision
from tickwork.world.persistence.save import is_save
from tickwork.world.plugins.plugins import as_plugins
from tickwork.world.world import World

_OPTIONS_OF_SAVES = "model", "renames", "drop"
"""For anything but a save, these are names of parameters like any other."""


class Start(NamedTuple):
    """A model, and how far a Python function had already taken it."""

    model: Model
    history: History
    tick: int

    def reach(self, threads: Threads, history_bytes: int = BUDGET) -> World:
        history = self.history.entries(budget=history_bytes)
        world = World(start_for(0, history, self.model, threads), history)
        if self.tick:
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

    A save also takes `model`, `renames` and `drop`, as `World.reload` does.
    """
    pool = threads if isinstance(threads, Threads) else Threads(threads)
    given = arguments.by_name(values, "the parameters")
    history_bytes = whole(history_bytes, "'history_bytes'", 0, 2**63)
    arguments.truth_value(unattended, "unattended")
    if isinstance(world, str | os.PathLike) and is_save(Path(world).expanduser()):
        changes = {name: parameters[name] for name in _OPTIONS_OF_SAVES if name in parameters}
        values = {**given, **{n: v for n, v in parameters.items() if n not in changes}}
        is_revised = values or seed is not None or any(v is not None for v in changes.values())
        revision = Revision(values=values, seed=seed, **changes) if is_revised else None
        simulation, history, report = open_save(Path(world).expanduser(), pool, plugins, revision)
        opened = World(simulation, history)
        history.budget, opened.migration = history_bytes, report
    else:
        start = start_of(recipe_of(world), {**given, **parameters}, seed)
        plugins = as_plugins([*start.model.plugins, *as_plugins(plugins)])
        model = dataclasses.replace(start.model, plugins=plugins)
        opened = start._replace(model=model).reach(pool, history_bytes)
        for warning in opened.stage.mistakes.warnings:
            warnings.warn(str(warning), WorldWarning, stacklevel=2)
    for substrate in () if unattended else opened.stage.substrates.values():
        substrate.prepare_for_anything()
    return opened


def loads(text: str, values: Mapping[str, Any] | None = None, /, **options: Any) -> World:
    """As `load`, from the text of a world file."""
    return load(Source("<text>", arguments.text(text, "the world")), values, **options)


def start_of(recipe: Recipe, values: Mapping[str, Any], seed: int | None) -> Start:
    model, made = made_by(recipe, values, seed)
    if not isinstance(made, World):
        return Start(model, History({}), 0)
    if made.history.reloads or made.history.origin:
        raise BadInput("the function must return a world that it has built, and not reloaded")
    return Start(model, made.history, made.tick)
