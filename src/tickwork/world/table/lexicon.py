"""Columns of text. A crowd's words are few pieces, which repeat from row to row and frame to frame.

A cell's name is a piece for its column and one for its line, so the pieces of even a large map
stay in the processor's cache.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.numbering import number_rows
from tickwork.core.containers.texts import EMPTY, STRIDE, Pieces, join_texts
from tickwork.core.containers.vector import Vector
from tickwork.core.errors import LimitExceeded
from tickwork.core.notation.symbols import Vocabulary

_USUAL_BYTES = 20
"""Room for so long a text in each row is tried first, which spares measuring most columns."""


class Words:
    """All the pieces of one table."""

    def __init__(self) -> None:
        self._pieces = Pieces()

    def add(self, texts: Sequence[str] | pa.Array) -> int:
        """Returns the number of the first, after which the others follow."""
        array = pa.array(texts, pa.string())
        _, offsets, utf8 = array.buffers()
        ends = np.frombuffer(offsets, np.int32, len(array) + 1)
        return self._pieces.add(ends[1:], np.frombuffer(utf8, np.uint8, ends[-1]))

    def column(self, parts: Sequence[Any], is_valid: Any = None) -> pa.Array:
        """Each part is an int32 column of pieces. A row's text is its pieces, joined."""
        numbers = np.stack(parts) if parts[1:] else parts[0][None]
        offsets = np.empty(numbers.shape[1] + 1, np.int32)
        utf8 = np.empty(_USUAL_BYTES * numbers.shape[1] + STRIDE, np.uint8)
        while (size := join_texts(self._pieces, numbers, offsets, utf8)) + STRIDE > len(utf8):
            if size >= 2**31:
                raise LimitExceeded("a column of text may have 2 GB at most; ask for other columns")
            utf8 = np.empty(size + STRIDE, np.uint8)
        buffers = [_bits(is_valid), pa.py_buffer(offsets), pa.py_buffer(utf8[:size])]
        return pa.Array.from_buffers(pa.string(), numbers.shape[1], buffers)


class Lexicon:
    """Words each distinct key once."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._known, self._pieces = HashMap(), np.array([EMPTY], np.int32)

    def __len__(self) -> int:
        return self._known.count

    def pieces(self, keys: Any, rows: Any, word: Callable[[Any], Sequence[str | None]]) -> Any:
        """Those for some rows of a matrix of keys. A negative row, or no text, has EMPTY.

        `word` is given the rows whose keys are new, and returns their text.
        """
        if len(self) + 1 != len(self._pieces):  # An interrupted call left keys without words.
            self._known, self._pieces = HashMap(), self._pieces[:1]
        numbers, fresh = np.array(rows, np.int32), Vector[np.int32]()
        number_rows(self._known, np.ascontiguousarray(keys, np.int32), numbers, fresh)
        if fresh.count:
            texts = word(np.asarray(fresh.values))
            first = self._words.add([text or "" for text in texts])
            new = [first + at if text else EMPTY for at, text in enumerate(texts)]
            self._pieces = np.append(self._pieces, np.array(new, np.int32))
        return self._pieces.take(numbers)


def _bits(flags: Any) -> pa.Buffer | None:
    return None if flags is None else pa.py_buffer(np.packbits(flags, bitorder="little"))


def numbers_in(values: Any, is_valid: Any = None) -> pa.Array:
    """As `pa.array`, but several times as quick for a short column."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(_arrow_type(values.dtype), len(values), [_bits(is_valid), data])


_arrow_type = functools.cache(pa.from_numpy_dtype)


class PlaceNames:
    def __init__(self, vocabulary: Vocabulary, words: Words) -> None:
        self.words, (self.width, self.height) = words, vocabulary.grid
        self.first_column = words.add(_numbered("p-", self.width))
        self.first_line = words.add(_numbered("-", self.height))
        self.first_named = words.add(vocabulary.places) if vocabulary.places else None


def _numbered(prefix: str, count: int) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(np.arange(count)).cast(pa.string()), "")


class Positions:
    """A column of places, as names and as coordinates. A negative place is null."""

    def __init__(self, names: PlaceNames, places: Any) -> None:
        self._names, self._places = names, places
        self._y = places // max(names.width, 1)
        self._x = places - self._y * names.width
        self._is_place = places >= 0
        self._is_cell = self._is_place & (self._y < names.height)

    def pieces(self) -> tuple[Any, Any]:
        """Two for each name. Multiplying by a flag is several times as quick as `np.where`."""
        names, is_cell = self._names, self._is_cell.astype(np.int32)
        first = (self._x + names.first_column) * is_cell
        if names.first_named is not None:
            number = self._places - names.width * names.height
            first += (number + names.first_named) * (number >= 0)
        return first, (self._y + names.first_line) * is_cell

    def name(self) -> pa.Array:
        return self._names.words.column(self.pieces(), self._is_place)

    def x(self) -> pa.Array:
        return numbers_in(self._x, self._is_cell)

    def y(self) -> pa.Array:
        return numbers_in(self._y, self._is_cell)
