"""Paths that `connect` and `disconnect` add and remove.

They are kept as the values of an attribute, so saves, patches, claims, senses and `why` need to
know nothing of them. The map's ways are made to follow those values.
"""

from typing import Any

import numpy as np

from tickwork.core.notation.terms import INDEX, PREDICATE_SHIFT
from tickwork.flow.graph import UNGATED
from tickwork.flow.ways import Way, Ways
from tickwork.language.attributes import AS_BUILT
from tickwork.truth.state import Truth


class ChangingPaths:
    def __init__(self, truth: Truth, predicate: int) -> None:
        self._truth, self.predicate = truth, predicate
        maps = {id(ways): ways for ways in (truth.places.ways, truth.places.nearness.ways)}
        self._maps = [_Changed(ways) for ways in maps.values()]
        self._origins: set[int] = set()

    def follow(self, everywhere: bool = False) -> None:
        """Follow what has been written since changes were last collected, or else all values."""
        values = self._truth.values
        if everywhere:
            has_cells = np.flatnonzero(values.lists.spans["length"][: self._truth.places.count])
            origins = self._origins | set(has_cells.tolist())
        else:
            written = values.pending.values
            origins = set(
                written["place"][written["literal"] >> PREDICATE_SHIFT == self.predicate].tolist()
            )
        for origin in origins:
            lengths = self._lengths_from(origin)
            if lengths or origin in self._origins:
                self._origins.add(origin)
                for each in self._maps:
                    each.change(origin, lengths)

    def amended(self, edges: Any) -> Any:
        """Some rows of `Edge`, less those that have been replaced, and with the new ones."""
        changed = {
            (origin, origin + offset): length
            for origin in sorted(self._origins)
            for offset, length in self._lengths_from(origin).items()
        }
        kept = [(edge["source"], edge["target"]) not in changed for edge in edges]
        added = [(*ends, 0, UNGATED) for ends, length in changed.items() if length > 0]
        return np.append(edges[np.array(kept, bool)], np.array(added, edges.dtype))

    def have_changed(self) -> bool:
        """Among the changes that were last collected."""
        return self.predicate in self._truth.values.changed.values["literal"] >> PREDICATE_SHIFT

    def _lengths_from(self, origin: int) -> dict[int, int]:
        layout, cells = self._truth.facts.layouts[self.predicate], self._truth.values.lists[origin]
        cells = cells[
            (cells["key"] >> PREDICATE_SHIFT == self.predicate) & (cells["word"] != AS_BUILT)
        ]
        targets = cells["key"] >> int(layout["shifts"][1]) & int(layout["masks"][1]) & INDEX
        pairs = zip(targets.tolist(), cells["word"].tolist(), strict=True)
        return {target - origin: length for target, length in pairs if target != origin}


class _Changed:
    """Some ways, and what they were as built."""

    def __init__(self, ways: Ways) -> None:
        self._ways, self._built = ways, np.array(ways.styles)
        self._styles: dict[bytes, int] = {}

    def change(self, origin: int, lengths: dict[int, int]) -> None:
        """The result depends on the lengths alone, and not on the changes that led to them."""
        built: Any = self._ways.of_style(self._built[origin])
        added = [(offset, length, UNGATED) for offset, length in lengths.items() if length > 0]
        own = np.append(built[~np.isin(built["offset"], list(lengths))], np.array(added, Way))
        if own.tobytes() not in self._styles:
            self._styles[own.tobytes()] = self._ways.add_style(own)
        self._ways.restyle(origin, self._styles[own.tobytes()])
