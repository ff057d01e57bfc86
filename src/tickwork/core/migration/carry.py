"""Bringing saved fields into today's layout and a new model's numbering, by their marks."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.core.containers.heap import Heap, heap_pop, heap_push
from tickwork.core.errors import DamagedSave, LimitExceeded
from tickwork.core.kernel import kernel
from tickwork.core.marks import Marks
from tickwork.core.migration.fields import SavedField, Shape, fields_of, owners_of
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration, Translated
from tickwork.core.rows import Array
from tickwork.core.state import Snapshot, Tables, copied, nest, part, require, stored

Translator = Callable[[Any, Any, str | None], Translated]
"""Takes the values of a field, the owner of each, and the noun under which losses count."""


class Remapper:
    """A cell of a list that mentions a lost name is left out. In an array it starts afresh."""

    def __init__(
        self,
        migration: Migration,
        sizes: Mapping[str, int] = {},
        translators: Mapping[str, Translator] = {},
        sources: Mapping[str, Any] = {},
    ) -> None:
        """The last three are for what the legends cannot say.

        `sizes` has the numberings that stay as they are, such as the rows of truth. `sources` has,
        for a second axis that differs from row to row, the old index of each cell or GONE.
        """
        self._migration, self._sizes = migration, sizes
        self._translators, self._sources = translators, sources
        self.harmed: dict[str, Any] = {}
        """By field and column, the owners of the values that were lost."""

    def carry(self, tables: Tables, saved: Mapping[str, Any]) -> Snapshot:
        """`tables` are as they were built, and give what the save lacks. Nothing is checked yet."""
        snapshot: Snapshot = {}
        for field in fields_of(tables):
            is_there = field.name in saved or bool(part(field.name, saved))
            name = field.name if is_there else field.former_name
            if field.shape is Shape.OPAQUE:
                snapshot |= nest(field.name, part(name, saved) or field.blank.snapshot())
            elif field.shape is Shape.LISTS:
                snapshot |= nest(field.name, self._lists(field, part(name, saved)))
            else:
                cells = saved.get(name + field.cells.removeprefix(field.name))
                snapshot[field.cells] = self._array(field, cells)
        return snapshot

    def _array(self, field: SavedField, saved: Any) -> Any:
        axes = field.marks.axes
        if saved is None:
            if not axes or (field.marks.optional and not len(field.blank)):
                is_number = field.blank.ndim == 0 and field.marks.starts
                return _fresh(field, ()) if is_number else field.blank
            sizes = [len(self._sources_of(axis).T) for axis in axes]
            return _fresh(field, (*sizes, *field.blank.shape[len(axes) :]))
        cells = _conformed(field, saved)
        is_lost = self._translate(field, cells, None)
        if not axes:
            return cells[~is_lost] if field.shape is Shape.VECTOR and is_lost.any() else cells
        if field.marks.optional and not len(cells):
            return field.blank
        for position, axis in enumerate(axes):
            cells = self._rearranged(field, cells, position, axis)
        shape = (*cells.shape[: len(axes)], *field.blank.shape[len(axes) :])
        if shape == cells.shape:
            return cells
        resized, shared = _fresh(field, shape), tuple(map(slice, np.minimum(shape, cells.shape)))
        resized[shared] = cells[shared]
        return resized

    def _lists(self, field: SavedField, saved: Mapping[str, Any]) -> Snapshot:
        axis = next(iter(field.marks.axes), None)
        if not saved or (field.marks.optional and not len(saved["lengths"])):
            rows = len(self._sources_of(axis)) if axis and not field.marks.optional else 0
            return {"lengths": np.zeros(rows, np.int32), "cells": field.blank}
        lengths, cells = stored(saved, "lengths", np.int32, 1), _conformed(field, saved["cells"])
        require((lengths >= 0).all() and lengths.sum() == len(cells), field.name)
        if (is_lost := self._translate(field, cells, lengths)).any():
            owners = owners_of(cells.shape, lengths)[~is_lost]
            lengths, cells = np.bincount(owners, minlength=len(lengths)), cells.compress(~is_lost)
        if axis and axis not in self._sizes:
            what = field.marks.noun(field.name)
            owners, is_lost = self._migration.translate(axis, owners_of(cells.shape, lengths), what)
            cells = cells[~is_lost][np.argsort(owners[~is_lost], kind="stable")]
            lengths = np.bincount(owners[~is_lost], minlength=self._migration.new.size(axis))
        if order := field.marks.order:
            for column in reversed(order.columns or [None]):
                cells = sorted_within(lengths, cells, cells[column] if column else cells)
        return {"lengths": lengths.astype(np.int32), "cells": cells}

    def _translate(self, field: SavedField, cells: Any, lengths: Any) -> Any:
        """Translate in place, and return which cells along the first axis have lost something."""
        is_harmed = np.zeros(cells.shape[:1], bool)
        for column, refers in field.references():
            if refers.to in self._sizes or not cells.size:
                continue
            values, what = cells[column] if column else cells, field.marks.noun(field.name)
            if translator := self._translators.get(refers.to):
                translated, is_lost = translator(values, owners_of(values.shape, lengths), what)
            else:
                translated, is_lost = self._migration.translate(refers.to, values, what)
            if translated is not values:
                values[...] = translated
            if is_lost.any():
                values[is_lost] = max(refers.least, GONE)
                rows = is_lost.reshape(len(np.atleast_1d(cells)), -1).any(axis=1)
                is_harmed |= rows.reshape(is_harmed.shape)
                name = f"{field.name}.{column}" if column else field.name
                self.harmed[name] = owners_of(rows.shape, lengths)[rows]
        return is_harmed

    def _sources_of(self, axis: str) -> Any:
        if axis in self._sizes:
            return np.arange(self._sizes[axis])
        return self._sources[axis] if axis in self._sources else self._migration.sources(axis)

    def _rearranged(self, field: SavedField, cells: Any, position: int, axis: str) -> Any:
        if axis in self._sizes:
            require(cells.shape[position] == self._sizes[axis], field.name)
            return cells
        sources = self._sources_of(axis)
        if axis not in self._sources:
            require(cells.shape[position] == self._migration.old.size(axis), field.name)
            self._account_for(field, np.moveaxis(cells, position, 0), axis)
        size = cells.shape[position]
        if sources.shape[-1] == size and (sources == np.arange(size)).all():
            return cells
        # A fresh cell goes last, which is where GONE points.
        spare = _fresh(field, (*cells.shape[:position], 1, *cells.shape[position + 1 :]))
        padded = np.concatenate([_opaque(cells), _opaque(spare)], position)
        if sources.ndim == 1:
            return padded.take(sources, position).view(cells.dtype)
        return padded[np.arange(len(cells))[:, None], sources].view(cells.dtype)

    def _account_for(self, field: SavedField, cells: Any, axis: str) -> None:
        """Count what lies under the names that are gone, unless it is as it started."""
        gone = np.flatnonzero(self._migration.numbers(axis) == GONE)
        if len(gone) and (what := field.marks.noun(field.name)):
            is_set = (cells[gone] != _fresh(field, ())).reshape(len(gone), -1)
            self._migration.translate(axis, gone.repeat(is_set.sum(axis=1)), what)


def _opaque(cells: Any) -> Any:
    """NumPy moves bytes far faster than records."""
    return np.ascontiguousarray(cells).view(f"V{cells.itemsize}")


def _fresh(field: SavedField, shape: tuple[int, ...]) -> Any:
    cells = np.zeros(shape, field.blank.dtype)
    for column, marks in field.columns.items():
        if marks.starts:
            cells[column] = marks.starts
    if field.marks.starts:
        cells[...] = field.marks.starts
    return cells


def _conformed(field: SavedField, saved: Any) -> Any:
    """A copy, with today's types. Rows are matched column by column."""
    if saved.ndim != field.blank.ndim or bool(saved.dtype.names) != bool(field.columns):
        raise DamagedSave(f"its field {field.name!r} is of the wrong type")
    if saved.dtype == field.blank.dtype:
        return copied(saved)
    cells = _fresh(field, saved.shape)
    if not field.columns:
        _convert(cells, saved, field.name)
    for column, marks in field.columns.items():
        if source := _column_in(saved, column, marks):
            _convert(cells[column], saved[source], f"{field.name}.{column}")
    return cells


def _column_in(saved: Any, column: str, marks: Marks) -> str | None:
    return next((name for name in (column, marks.was) if name in saved.dtype.names), None)


def _convert(target: Any, source: Any, name: str) -> None:
    require(source.dtype.kind in "biuf" and source.ndim == target.ndim, name)
    shared = (*map(slice, np.minimum(target.shape, source.shape)), ...)
    target[shared] = source[shared]
    if target.dtype != source.dtype and not np.array_equal(target[shared], source[shared]):
        raise LimitExceeded(f"the saved values of '{name}' do not fit {target.dtype}")


def sorted_within(lengths: Any, cells: Any, keys: Any) -> Any:
    """The cells of some lists, each list in ascending order of key. The sort is stable."""
    order = np.arange(len(cells))
    if _sort_lists(np.array(lengths, np.int64), np.array(keys, np.int64), order, Heap()):
        return _opaque(cells).take(order).view(cells.dtype)
    return cells


@kernel
def _sort_lists(
    lengths: Array[np.int64], keys: Array[np.int64], order: Array[np.int64], heap: Heap
) -> bool:
    """Returns whether any list was out of order."""
    start, has_moved = 0, False
    for row in range(len(lengths)):
        length, is_sorted = int(lengths[row]), True
        for at in range(start + 1, start + length):
            is_sorted &= keys[at - 1] <= keys[at]
        if not is_sorted:
            has_moved = True
            for at in range(start, start + length):
                heap_push(heap, keys[at], at)
            for at in range(start, start + length):
                order[at] = heap_pop(heap)[1]
        start += length
    return has_moved
