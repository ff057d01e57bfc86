"""A sparse set of pairs, such as who holds which key."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.core.state import Snapshot, Tables, require, stored


class Relation(Tables):
    def __init__(self) -> None:
        super().__init__()
        self._related: dict[int, set[int]] = {}

    def __getitem__(self, first: int) -> list[int]:
        return sorted(self._related.get(first, ()))

    def add(self, first: int, second: int) -> None:
        self._related.setdefault(first, set()).add(second)

    def discard(self, first: int, second: int) -> None:
        self._related.get(first, set()).discard(second)
        if not self._related.get(first):
            self._related.pop(first, None)

    def columns(self) -> Any:
        """Every pair, ascending, as two columns."""
        pairs = [(first, second) for first in sorted(self._related) for second in self[first]]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    def snapshot(self) -> Snapshot:
        return {"pairs": self.columns().T}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        pairs = stored(snapshot, "pairs", np.int64, 2)
        require(pairs.shape[1] == 2 and (pairs >= 0).all(), "pairs")
        self._related = {}
        for first, second in pairs.tolist():
            self.add(first, second)
