"""Columns of text. Most of a crowd's words repeat another's, or those of the last frame."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.numbering import number_rows
from tickwork.core.containers.vector import Vector
from tickwork.core.notation.symbols import Vocabulary

_SPARE_WORDS = 2**18
_MOST_CELLS = 2**21


class Lexicon:
    """Words each distinct key once, and starts again when it has far more than a column needs."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._known, self._words = HashMap(), pa.nulls(1, pa.string())

    def column(self, keys: Any, rows: Any, word: Callable[[Any], Any]) -> pa.Array:
        """The text for some rows of a matrix of keys, or null for a row that is negative.

        `word` is given the rows whose keys are new, and returns their text.
        """
        # An interrupted call leaves keys that have no words.
        if not self._known.count + 1 == len(self._words) <= _SPARE_WORDS + 4 * len(rows):
            self._forget()
        numbers, fresh = np.array(rows, np.int32), Vector[np.int32]()
        number_rows(self._known, np.ascontiguousarray(keys, np.int32), numbers, fresh)
        if fresh.count:
            new = pa.array(word(np.asarray(fresh.values)), pa.string())
            self._words = pa.concat_arrays([self._words, new])
        return self._words.take(numbers_in(numbers))


def numbers_in(values: Any, is_valid: Any = None) -> pa.Array:
    """As `pa.array`, but several times as quick for a short column."""
    validity = None if is_valid is None else pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [validity, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def joined(*parts: Any) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


class PlaceNames:
    """All are worded at once, in bulk, unless the map is so large that this would be a waste."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, (self._width, height) = vocabulary, vocabulary.grid
        self._cells = self._width * height

    def column(self, places: Any) -> pa.Array:
        """A negative place is null."""
        if self._cells <= _MOST_CELLS:
            return self._all.take(numbers_in(places + 1))
        is_cell = (places >= 0) & (places < self._cells)
        named = self._named.take(numbers_in(places - self._cells, places >= self._cells))
        return pc.if_else(is_cell, self._of_cells(places), named)

    @functools.cached_property
    def _named(self) -> pa.Array:
        return pa.array(self._vocabulary.places, pa.string())

    @functools.cached_property
    def _all(self) -> pa.Array:
        cells = self._of_cells(np.arange(self._cells, dtype=np.int32))
        return pa.concat_arrays([pa.nulls(1, pa.string()), cells, self._named])

    def _of_cells(self, places: Any) -> pa.Array:
        y, x = (numbers_in(each).cast(pa.string()) for each in np.divmod(places, self._width or 1))
        return joined("p-", x, "-", y)
