"""`set` and `add`. In a round the sets come first, then the sum of the adds, and then the clamp."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.syntax import Node
from tickwork.language import columns, tree
from tickwork.language.columns import Column, Ratio
from tickwork.language.scalars import Function
from tickwork.truth.query.bindings import NO_SLOT, Bindings
from tickwork.truth.query.conditions import compile_number
from tickwork.truth.query.context import Context
from tickwork.truth.query.fusion import Fused
from tickwork.truth.query.query_plan import QueryPlan
from tickwork.truth.storage.value_store import OWNERS
from tickwork.truth.storage.values import values_of, write_column, write_values


class CellUpdate(NamedTuple):
    """Numbers for some cells of one attribute, and where in the world's text they come from."""

    attribute: Attribute
    cells: Any
    """Positions in a dense column, as int32, or else literals."""
    numbers: Any
    adds: bool
    title: str
    node: Node


class Assignment:
    def __init__(self, plan: QueryPlan, effect: tree.Assign) -> None:
        self._plan, self._effect = plan, effect
        self.attribute = plan.context.vocabulary.attribute_at(effect.term.predicate)
        self.is_dense = self.attribute.sorts in OWNERS
        slots = [plan.slot(argument) for argument in effect.term.arguments]
        self.slot = slots[0] if slots else NO_SLOT
        self._evaluate = compile_number(plan, effect.value)
        plan.context.needs(*KERNELS)

    def cells(self, table: Bindings) -> Any:
        if not self.is_dense:
            return columns.broadcast(self._plan.literals(table, self._effect.term), table.rows)
        return np.zeros(table.rows, np.int32) if self.slot == NO_SLOT else table.column(self.slot)

    def evaluate(self, table: Bindings) -> None:
        """Call it before the round writes anything."""
        source = self._plan.title, self._effect.node
        value = self._evaluate(table)
        if not (
            self.attribute.is_real
            and isinstance(self._evaluate, Fused)
            and self._evaluate.was_finite
        ):
            value = writable(self._plan.context, self.attribute, value, table.rows, *source)
        self._numbers: Any = value

    def update(self, table: Bindings) -> CellUpdate:
        """Call it once the round's newborn have rows."""
        numbers, effect = self._numbers, self._effect
        del self._numbers
        cells = self.cells(table)
        return CellUpdate(
            self.attribute, cells, numbers, effect.adds, self._plan.title, effect.node
        )


KERNELS: tuple[Callable[..., Any], ...] = (values_of, write_column, write_values, *columns.KERNELS)


def writable(
    context: Context, attribute: Attribute, value: Column, rows: int, title: str, node: Node
) -> Any:
    """An array of finite reals, or of integers of any size."""
    value = columns.as_real(value) if attribute.is_real else columns.floor(value)
    if not np.all(columns.has_value(value)):
        cause = f"'{attribute.name}' would not be a finite number"
        raise context.stopped(title, node, f"{cause}; look for overflow or a division by zero")
    numbers = columns.broadcast(value if attribute.is_real else value.top, rows)
    # A narrower column may be a view of a table, whose cells are used again.
    return numbers.astype(np.int64) if numbers.itemsize < 8 else numbers


def commit(context: Context, updates: Iterable[CellUpdate]) -> None:
    by_attribute = defaultdict(list)
    for update in updates:
        by_attribute[update.attribute].append(update)
    for own in by_attribute.values():
        sets, adds = ([each for each in own if each.adds == adds] for adds in (False, True))
        if adds:
            sets.append(_totals(context, sets, adds))
        for update in sets:
            write(context, update)


def _totals(context: Context, sets: Sequence[CellUpdate], adds: Sequence[CellUpdate]) -> CellUpdate:
    """What the cells that are added to come to."""
    first = adds[0]
    attribute, cells, sums = first.attribute, first.cells, _as_column(first, first.numbers)
    if len(adds) > 1 or not (cells[1:] > cells[:-1]).all():
        cells, groups = _grouped(np.concatenate([each.cells for each in adds]))
        terms = _as_column(first, np.concatenate([each.numbers for each in adds]))
        sums = columns.fold(tree.Fold.SUM, groups, len(cells), terms)
    before = _read(context, attribute, cells)
    for update in sets:
        at = np.minimum(np.searchsorted(cells, update.cells), len(cells) - 1)
        shared = cells[at] == update.cells
        before = before.astype(np.result_type(before, update.numbers), copy=False)
        before[at[shared]] = update.numbers[shared]
    total = columns.operate(Function.ADD, _as_column(first, before), sums)
    titles = " and ".join(dict.fromkeys(each.title for each in adds))
    numbers = writable(context, attribute, total, len(cells), titles, first.node)
    return CellUpdate(attribute, cells, numbers, False, titles, first.node)


def _as_column(update: CellUpdate, numbers: Any) -> Column:
    return numbers if update.attribute.is_real else Ratio(numbers)


def _grouped(cells: Any) -> tuple[Any, Any]:
    """The distinct cells in order, and the position of each cell among them."""
    if cells.max() > 8 * len(cells):
        return np.unique(cells, return_inverse=True)
    is_used = np.zeros(cells.max() + 1, bool)
    is_used[cells] = True
    return is_used.nonzero()[0].astype(cells.dtype), (is_used.cumsum() - 1)[cells]


def _read(context: Context, attribute: Attribute, cells: Any) -> Any:
    if attribute.sorts in OWNERS:
        return context.truth.values.column(attribute).take(cells)
    words = np.empty(len(cells), np.int64)
    values_of(context.truth, cells, words)
    return words.view(attribute.dtype)


def write(context: Context, update: CellUpdate) -> None:
    attribute, numbers = update.attribute, update.numbers
    if numbers.dtype == object:
        too_low = not attribute.option("min") and numbers.min() < attribute.low
        if too_low or (not attribute.option("max") and numbers.max() > attribute.high):
            cause = f"'{attribute.name}' would overflow the 64 bits of a whole number"
            raise context.stopped(update.title, update.node, cause)
        numbers = np.clip(numbers, attribute.low, attribute.high).astype(np.int64)
    if attribute.sorts in OWNERS:
        write_column(context.truth, attribute.predicate, update.cells, numbers.view(np.int64))
    else:
        write_values(context.truth, update.cells, numbers.view(np.int64))
