"""A planning task: operators over bits, with no start and no goal, so that many may share it.

A task is drafted, then packed into a block of words. A store can hold any number of blocks, and
opening one copies nothing.

    begin_draft(draft, bits)
    exactly_one(draft, first, count)                # groups come before operators
    add_operator(draft, cost); needs(draft, bit, True); sets(draft, bit, False)
    offset = pack(draft, store, task)
    open_task(task, store, offset)
"""

import numpy as np

from tickwork.core.containers.vector import Vector, append, push, reserve
from tickwork.core.jit.intrinsics import array_at, copy_cells, lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Moving, Tables
from tickwork.planning.search.regression import Operator


class MutexGroup(Row):
    """The run of bits, of which exactly one is true, that a bit belongs to. It may be empty."""

    first: I4
    end: I4


class OperatorSets(Row):
    """Sets of operators, by how they bear on a literal of a goal."""

    achievers: I8
    spoilers: I8
    """Those after which it is sure to be false."""


class TaskDraft(Tables):
    width: int
    groups: Vector[MutexGroup]
    operators: Vector[Operator]
    costs: Vector[np.int64]


class Task(Tables):
    """Views of one packed block. They go stale when its store grows."""

    width: int
    """Words in a state."""
    groups: Moving[Array[MutexGroup]]
    operators: Moving[Array[Operator]]
    costs: Moving[Array[np.int64]]
    grouped: Moving[Array[np.int64]]
    """The bits that are in some group."""
    bearings: Moving[Array[OperatorSets]]
    """For each block of 64 operators, a row for each literal `2 * bit + value`."""
    prices: Moving[Array[np.int64]]
    """For each literal, the least that it adds to a plan's cost. The heuristic fills this in."""
    priced_from: Moving[Array[np.int64]]
    """The complement of the grouped bits of the start that `prices` hold for. Zero at first."""


@kernel(inline=True)
def words_for(bits: int) -> int:
    return (bits + 63) >> 6


@kernel(inline=True)
def bit_in(word: int, bit: int) -> int:
    return wrap(1 << (bit & 63)) if bit >> 6 == word else 0


@kernel(inline=True)
def _below(word: int, end: int) -> int:
    return -1 if end >> 6 > word else wrap(bit_in(word, end) - 1) if end >> 6 == word else 0


@kernel(inline=True)
def members_in(word: int, group: MutexGroup) -> int:
    return _below(word, group.end) ^ _below(word, group.first)


@kernel(inline=True)
def literal_in(word: int, group: MutexGroup, bit: int, value: bool) -> tuple[int, int]:
    """One word of a literal's mask and value.

    A true bit denies the rest of its group, so `regress` alone finds that nobody is in two places.
    """
    own = bit_in(word, bit)
    if not value:
        return own, 0
    return own | members_in(word, group), own


@kernel(inline=True)
def operator_of(task: Task, index: int) -> Array[Operator]:
    return window(task.operators, index * task.width, task.width)


@kernel(inline=True)
def bearings_in(task: Task, block: int) -> Array[OperatorSets]:
    return window(task.bearings, block * len(task.prices), len(task.prices))


@kernel(inline=True)
def changed_by(op: Operator) -> int:
    """An effect that the operator needs anyway achieves nothing."""
    return op.effect_mask & (~op.pre_mask | (op.pre_value ^ op.effect_value))


@kernel
def begin_draft(draft: TaskDraft, bits: int) -> None:
    draft.width = max(words_for(bits), 1)
    draft.groups.count = draft.operators.count = draft.costs.count = 0
    for _ in range(bits):
        group = push(draft.groups)
        group.first = group.end = 0


@kernel
def exactly_one(draft: TaskDraft, first: int, count: int) -> None:
    """Promise that one of these bits is true in every state. Setting one clears the others."""
    for bit in range(first, first + count):
        draft.groups.cells[bit].first, draft.groups.cells[bit].end = first, first + count


@kernel
def add_operator(draft: TaskDraft, cost: int) -> int:
    """Start the next operator, and return its index. Its cost is from 0 to 2³¹."""
    for _ in range(draft.width):
        op = push(draft.operators)
        op.pre_mask = op.pre_value = op.effect_mask = op.effect_value = 0
    append(draft.costs, cost)
    return draft.costs.count - 1


@kernel
def drop_operator(draft: TaskDraft) -> None:
    """Take back the latest operator."""
    draft.operators.count -= draft.width
    draft.costs.count -= 1


@kernel
def needs(draft: TaskDraft, bit: int, value: bool) -> bool:
    """Give the latest operator a precondition. False if it fights an earlier one: then drop it."""
    fought = 0
    for word in range(draft.width):
        op = draft.operators.cells[draft.operators.count - draft.width + word]
        mask, bits = literal_in(word, draft.groups.cells[bit], bit, value)
        fought |= (op.pre_value ^ bits) & op.pre_mask & mask
        op.pre_mask |= mask
        op.pre_value |= bits
    return fought == 0


@kernel
def sets(draft: TaskDraft, bit: int, value: bool) -> None:
    """Give the latest operator an effect. Of a bit that is both set and cleared, setting wins."""
    for word in range(draft.width):
        op = draft.operators.cells[draft.operators.count - draft.width + word]
        mask, bits = literal_in(word, draft.groups.cells[bit], bit, value)
        op.effect_mask |= mask
        op.effect_value |= bits


@kernel
def pack(draft: TaskDraft, store: Vector[np.int64], task: Task) -> int:
    """Append the draft's block to a store, open it as `task`, and return its offset."""
    bits, count, offset = draft.groups.count, draft.costs.count, store.count
    size = 2 + 3 * bits + count + (4 * count + 2) * draft.width + 4 * bits * words_for(count)
    reserve(store, size)
    store.count += size
    for index in range(offset, store.count):
        store.cells[index] = 0
    store.cells[offset], store.cells[offset + 1] = bits, count
    open_task(task, store, offset)
    copy_cells(task.groups, 0, draft.groups.cells, 0, bits)
    copy_cells(task.operators, 0, draft.operators.cells, 0, draft.operators.count)
    copy_cells(task.costs, 0, draft.costs.cells, 0, count)
    for bit in range(bits):
        if task.groups[bit].end > 0:
            task.grouped[bit >> 6] |= bit_in(bit >> 6, bit)
    for index in range(count):
        _index(task, index)
    return offset


@kernel
def _index(task: Task, index: int) -> None:
    bearings, member = bearings_in(task, index >> 6), bit_in(index >> 6, index)
    for word in range(task.width):
        op = operator_of(task, index)[word]
        known = op.effect_mask | op.pre_mask
        after = op.effect_value | (op.pre_value & ~op.effect_mask)
        while known:
            bit = lowest_one(known)
            known &= wrap(known - 1)
            literal = 2 * (64 * word + bit) + (after >> bit & 1)
            bearings[literal].achievers |= member * (changed_by(op) >> bit & 1)
            bearings[literal ^ 1].spoilers |= member


@kernel
def open_task(task: Task, store: Vector[np.int64], offset: int) -> None:
    bits, count = store.cells[offset], store.cells[offset + 1]
    width = task.width = max(words_for(bits), 1)
    at = offset + 2
    task.grouped = window(store.cells, at, width)
    task.priced_from = window(store.cells, at + width, width)
    task.costs = window(store.cells, at + 2 * width, count)
    task.prices = window(store.cells, at + 2 * width + count, 2 * bits)
    at += 2 * width + count + 2 * bits
    task.operators = array_at(task.operators, _address(store, at), count * width)
    at += 4 * count * width
    task.groups = array_at(task.groups, _address(store, at), bits)
    task.bearings = array_at(task.bearings, _address(store, at + bits), 2 * bits * words_for(count))


@kernel(inline=True)
def _address(store: Vector[np.int64], index: int) -> int:
    return np.int64(store.cells.ctypes.data).item() + 8 * index
