"""A machine as plain words: its registers, then its frames, then the cells in reach.

The words depend only on the steps taken, never on where the machine was stopped before.
"""

import numpy as np

from tickwork.core.containers.vector import live, reserve
from tickwork.core.kernel import kernel
from tickwork.core.limits import LISP_CELLS
from tickwork.core.rows import Array
from tickwork.logic.lisp.expressions import NONE, ExpressionKind, Fault, Role
from tickwork.logic.lisp.memory import Machine, Status, cell_of, collect, expression_at, fail, size
from tickwork.logic.lisp.values import NIL, TRUE, Tag, payload, tag_of

_REGISTERS, _FRAME, _CELL = 8, 4, 2


@kernel
def freeze(machine: Machine) -> Array[np.int64]:
    """The words, good until the next freeze. The machine can go on, but its cells have moved."""
    room = machine.crowded - size(machine)
    collect(machine)
    machine.crowded = size(machine) + room
    frames, cells, frozen = live(machine.continuation), live(machine.heap), machine.frozen
    frozen.count = 0
    reserve(frozen, _REGISTERS + _FRAME * len(frames) + _CELL * len(cells))
    words, at = frozen.cells, _REGISTERS
    words[0], words[1], words[2] = machine.control, machine.environment, machine.value
    words[3], words[4], words[5] = machine.status, machine.fault, machine.site
    words[6], words[7] = room, len(frames)
    for frame in frames:
        words[at], words[at + 1] = frame.awaited, frame.environment
        words[at + 2], words[at + 3] = frame.function, frame.operands
        at += _FRAME
    for cell in cells:
        words[at], words[at + 1] = cell.first, cell.rest
        at += _CELL
    frozen.count = at
    return live(frozen)


@kernel
def thaw(machine: Machine, words: Array[np.int64]) -> bool:
    """Take on frozen words, if they make sense. If not, the machine is left at a FAULT."""
    is_sound = _load(machine, words) and _registers_are_sound(machine) and _rest_is_sound(machine)
    if not is_sound:
        machine.site = 0
        fail(machine, Fault.REFUSED, NIL)
    return is_sound


@kernel(inline=True)
def _load(machine: Machine, words: Array[np.int64]) -> bool:
    if len(words) < _REGISTERS or not 0 <= words[7] <= (len(words) - _REGISTERS) // _FRAME:
        return False
    frames, heap, at = machine.continuation, machine.heap, _REGISTERS
    cells = (len(words) - _REGISTERS - _FRAME * words[7]) // _CELL
    frames.count = heap.count = 0
    reserve(frames, words[7])
    reserve(heap, cells)
    frames.count, heap.count = words[7], cells
    machine.control, machine.environment, machine.value = words[0], words[1], words[2]
    machine.status, machine.fault, machine.site = words[3], words[4], words[5]
    machine.crowded = size(machine) + min(max(words[6], -LISP_CELLS), 4 * LISP_CELLS)
    for frame in live(frames):
        frame.awaited, frame.environment = words[at], words[at + 1]
        frame.function, frame.operands = words[at + 2], words[at + 3]
        at += _FRAME
    for cell in live(heap):
        cell.first, cell.rest = words[at], words[at + 1]
        at += _CELL
    return at == len(words)


@kernel(inline=True)
def _registers_are_sound(machine: Machine) -> bool:
    if not (_is_value(machine, machine.value) and _is_value(machine, machine.environment)):
        return False
    if not _is_expression(machine, machine.site):
        return False
    if machine.control != NONE:
        if machine.status != Status.OUT_OF_FUEL or not _is_expression(machine, machine.control):
            return False
        return expression_at(machine, machine.control).kind <= ExpressionKind.LAMBDA
    if machine.status == Status.CALL:
        return _function_kind(machine, machine.value) == ExpressionKind.HOST
    if machine.status == Status.FAULT:
        return 0 <= machine.fault <= Fault.RAISED
    return Status.DONE <= machine.status <= Status.OUT_OF_FUEL


@kernel(inline=True)
def _rest_is_sound(machine: Machine) -> bool:
    """Cycles and short environments need no check: walks are metered, and end in NIL."""
    for frame in live(machine.continuation):
        if not (_is_value(machine, frame.environment) and _is_value(machine, frame.operands)):
            return False
        if not _is_expression(machine, frame.awaited):
            return False
        role = expression_at(machine, frame.awaited).role
        is_function = _function_kind(machine, frame.function) != NONE
        fits_its_role = is_function if role == Role.OPERAND else frame.function == NIL
        if role == Role.TAIL or not fits_its_role:
            return False
    for cell in live(machine.heap):
        is_box = tag_of(cell.first) == Tag.LABEL
        if not (is_box or (_is_value(machine, cell.first) and _is_value(machine, cell.rest))):
            return False
    return True


@kernel(inline=True)
def _is_expression(machine: Machine, index: int) -> bool:
    return 0 <= index < machine.programs.expressions.count


@kernel
def _function_kind(machine: Machine, value: int) -> int:
    """NONE unless the value is a sound FUNCTION."""
    if tag_of(value) != Tag.FUNCTION or not _is_expression(machine, payload(value)):
        return NONE
    kind = expression_at(machine, payload(value)).kind
    return kind if kind >= ExpressionKind.LAMBDA else NONE


@kernel
def _is_value(machine: Machine, value: int) -> bool:
    tag = tag_of(value)
    if tag < Tag.PAIR:
        is_plain = NIL <= value <= TRUE if tag == Tag.TRUTH else tag <= Tag.SYMBOL
        return is_plain or _function_kind(machine, value) != NONE
    if tag > Tag.BOX or not 0 <= payload(value) < machine.heap.count:
        return False
    return (tag_of(cell_of(machine, value).first) == Tag.LABEL) == (tag == Tag.BOX)
