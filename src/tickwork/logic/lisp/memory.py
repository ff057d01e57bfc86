"""The machine's registers, its heap of cells, and the collector that keeps the heap small."""

import numpy as np

from tickwork.core.containers.vector import Vector, live, push, refill, reserve
from tickwork.core.kernel import Code, kernel
from tickwork.core.rows import I8, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.lisp.expressions import NONE, LispExpression
from tickwork.logic.lisp.programs import Programs
from tickwork.logic.lisp.values import NIL, Tag, payload, tag_of, tagged


class Status(Code):
    DONE = 0
    OUT_OF_FUEL = 1  # also a machine that is running, or ready to
    CALL = 2
    FAULT = 3


class HeapCell(Row):
    """A pair; a function and its environment; or a label and the host's word."""

    first: I8
    rest: I8


class Continuation(Row):
    """One step of the continuation. The role of the awaited expression says which kind."""

    awaited: I8
    environment: I8
    function: I8
    operands: I8
    """Newest first, on top of the function's own environment, so that a call copies nothing."""


class Machine(Tables):
    """Control, environment and continuation. None of it is state until it is frozen."""

    programs: Derived[Programs]
    control: Derived[int]
    """The expression to evaluate next, or NONE if `value` is on its way to the continuation."""
    environment: Derived[int]
    """A list of the variables' values, innermost first. During a CALL, that of its arguments."""
    continuation: Derived[Vector[Continuation]]
    value: Derived[int]
    """The result when DONE, the primitive during a CALL, and the culprit of a FAULT."""
    status: Derived[int]
    fault: Derived[int]
    site: Derived[int]
    """The latest call outside the prelude, which is where a fault is reported."""
    fuel_used: Derived[int]
    """By the latest `run`."""
    heap: Derived[Vector[HeapCell]]
    spare: Derived[Vector[HeapCell]]
    crowded: Derived[int]
    """The size at which the next collection is due."""
    frozen: Derived[Vector[np.int64]]


@kernel(inline=True)
def expression_at(machine: Machine, index: int) -> LispExpression:
    return machine.programs.expressions.cells[index]


@kernel(inline=True)
def cell_of(machine: Machine, value: int) -> HeapCell:
    return machine.heap.cells[payload(value)]


@kernel
def allocate(machine: Machine, tag: int, first: int, rest: int) -> int:
    """A new cell. Only `run` and `freeze` collect, so values stay good between those."""
    cell = push(machine.heap)
    cell.first, cell.rest = first, rest
    return tagged(tag, machine.heap.count - 1)


@kernel(inline=True)
def cons(machine: Machine, first: int, rest: int) -> int:
    return allocate(machine, Tag.PAIR, first, rest)


@kernel(inline=True)
def first(machine: Machine, items: int) -> int:
    """NIL for anything but a pair, like `rest`."""
    return cell_of(machine, items).first if tag_of(items) == Tag.PAIR else NIL


@kernel(inline=True)
def rest(machine: Machine, items: int) -> int:
    return cell_of(machine, items).rest if tag_of(items) == Tag.PAIR else NIL


@kernel(inline=True)
def nth(machine: Machine, items: int, position: int) -> int:
    while position > 0:
        items, position = rest(machine, items), position - 1
    return first(machine, items)


@kernel(inline=True)
def box(machine: Machine, label: int, word: int) -> int:
    """Any int64 of the host's, as a value that a program can only pass on and compare."""
    return allocate(machine, Tag.BOX, tagged(Tag.LABEL, label), word)


@kernel(inline=True)
def is_box(machine: Machine, value: int, label: int) -> bool:
    return tag_of(value) == Tag.BOX and payload(cell_of(machine, value).first) == label


@kernel(inline=True)
def unbox(machine: Machine, value: int) -> int:
    return cell_of(machine, value).rest


@kernel(inline=True)
def size(machine: Machine) -> int:
    return machine.heap.count + machine.continuation.count


@kernel(inline=True)
def fail(machine: Machine, fault: int, culprit: int) -> None:
    machine.status, machine.fault, machine.value = Status.FAULT, fault, culprit
    machine.control, machine.environment, machine.continuation.count = NONE, NIL, 0


@kernel
def collect(machine: Machine) -> None:
    """Keep only the cells in reach, in the order in which Cheney's algorithm meets them."""
    heap, spare = machine.heap, machine.spare
    spare.count = 0
    reserve(spare, heap.count)
    machine.value = _move(machine, machine.value if machine.control == NONE else NIL)
    needs_environment = machine.control != NONE or machine.status == Status.CALL
    machine.environment = _move(machine, machine.environment if needs_environment else NIL)
    for frame in live(machine.continuation):
        frame.environment = _move(machine, frame.environment)
        frame.function = _move(machine, frame.function)
        frame.operands = _move(machine, frame.operands)
    scanned = 0
    while scanned < spare.count:
        cell = spare.cells[scanned]
        if tag_of(cell.first) != Tag.LABEL:
            cell.first = _move(machine, cell.first)
            cell.rest = _move(machine, cell.rest)
        scanned += 1
    refill(heap, live(spare))


@kernel
def _move(machine: Machine, value: int) -> int:
    if tag_of(value) < Tag.PAIR:
        return value
    cell, spare = cell_of(machine, value), machine.spare
    if tag_of(cell.first) != Tag.MOVED:
        spare.cells[spare.count] = cell
        cell.first = tagged(Tag.MOVED, spare.count)
        spare.count += 1
    return tagged(tag_of(value), payload(cell.first))
