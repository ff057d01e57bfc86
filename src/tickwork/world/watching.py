"""Reloading a world whenever its file changes."""

import os
from pathlib import Path

from tickwork.core.errors import Source
from tickwork.core.migration.report import MigrationReport
from tickwork.core.notation.reader import fold
from tickwork.world.model.recipes import recipe_of
from tickwork.world.model.sources import PythonModel, built_in_worlds
from tickwork.world.world import World


class Watcher:
    """It has no thread of its own, so that a reload always falls between two ticks."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        """`model` is a `.world` file, a built-in name or `model.py:build`."""
        self._model, recipe = model, recipe_of(model)
        source = recipe.source if isinstance(recipe, PythonModel) else recipe
        assert isinstance(source, Source)
        self.path = built_in_worlds().get(fold(str(model))) or Path(source.name)
        self._seen = self._stamp()

    def poll(self, world: World) -> MigrationReport | None:
        """Reload if the file has changed since the last call, which otherwise costs one `stat`.

        A file that is refused raises `BadInput` once, and leaves the world as it was.
        """
        stamp = self._stamp()
        if stamp is None or stamp == self._seen:
            return None
        self._seen = stamp
        return world.reload(self._model)

    def _stamp(self) -> tuple[int, int, int] | None:
        """None while an editor that saves by renaming has taken the file away."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
