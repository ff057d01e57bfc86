"""What a user's system is handed: the running tick, read and written in batches."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.random import purpose
from tickwork.core.substrate import Stage


class Now:
    def __init__(self, stage: Stage, components: Mapping[str, Any]) -> None:
        self._stage = stage
        self.components: Any = components

    @property
    def tick(self) -> int:
        return self._stage.tick

    def random(self, use: str) -> np.random.Generator:
        """A generator whose draws depend only on the seed, this tick and the use that is named."""
        return np.random.default_rng([self._stage.seed, self.tick, purpose(use)])

    def ids_issued(self) -> int:
        raise NotImplementedError

    def read_only(self) -> "Now":
        return self
