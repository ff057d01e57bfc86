"""What is drawn once and for all, such as where a stock grows, must not be drawn anew by a patch.

A draw is a function of names and numbers, and a patch can change both. So draws go by those that
each thing had in the first model that had it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tickwork.core.migration.patch import renamed
from tickwork.core.notation.symbols import Vocabulary

T = TypeVar("T")

MODEL_SHIFT = 32
"""A key is a number, with above these bits the count of the patches that came before it."""


class Firsts(NamedTuple):
    """As it is made, it is that of a world's first model, in which each number is its own key."""

    patches: int = 0
    names: Mapping[str, str] = {}
    """By its name now, the first name of whatever has been renamed."""
    words: Mapping[str, int] = {}
    places: Mapping[str, int] = {}
    """The keys of the words and of the named places that earlier models had."""
    grids: tuple[tuple[int, int, int], ...] = ()
    """The width and height of each earlier grid, and the count of the patches before it."""

    def spelt(self, text: str) -> str:
        return renamed(text, self.names)

    def word_keys(self, vocabulary: Vocabulary) -> Any:
        own = enumerate(vocabulary.words, self.patches << MODEL_SHIFT)
        return np.array([self.words.get(word, key) for key, word in own], np.int64)

    def place_keys(self, vocabulary: Vocabulary) -> Any:
        keys = np.arange(vocabulary.place_count) + (self.patches << MODEL_SHIFT)
        width, height = vocabulary.grid
        cells = keys[: width * height].reshape(height, width)
        for across, down, patches in reversed(self.grids):
            y, x = np.ogrid[: min(down, height), : min(across, width)]
            cells[:down, :across] = (patches << MODEL_SHIFT) + y * across + x
        for at, name in enumerate(vocabulary.places if self.places else (), width * height):
            keys[at] = self.places.get(name, keys[at])
        return keys

    def after(self, vocabulary: Vocabulary, renames: Mapping[str, str]) -> "Firsts":
        """Those of the model that follows the one with this vocabulary."""
        named = self.place_keys(vocabulary)[vocabulary.place_count - len(vocabulary.places) :]
        words = dict(zip(vocabulary.words, self.word_keys(vocabulary).tolist(), strict=True))
        places = dict(zip(vocabulary.places, named.tolist(), strict=True))
        names = _renamed({word: self.names.get(word, word) for word in words}, renames)
        is_known = vocabulary.grid in [grid[:2] for grid in self.grids]
        return Firsts(
            self.patches + 1,
            {now: first for now, first in names.items() if now != first},
            _renamed(words, renames),
            _renamed(places, renames),
            self.grids if is_known else (*self.grids, (*vocabulary.grid, self.patches)),
        )


def _renamed(table: dict[str, T], renames: Mapping[str, str]) -> dict[str, T]:
    """An old name stays as well, since a rename need not apply to all that has the name."""
    return table | {new: table[old] for old, new in renames.items() if old in table}
