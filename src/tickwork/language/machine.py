"""Runs the flat form of a condition or a number, for one set of bindings, inside a kernel.

The machine does all the arithmetic, logic and backtracking, and knows nothing of any world. When it
needs to know something it stops with a question, so a back end is only this loop:

    question = begin(machine, entry)
    while question >= FIRST_QUESTION:
        question = reply(machine, answer_to(question))

It ends with HOLDS or FAILS. After HOLDS, `retry` looks for another solution in the same way.
"""

import math

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, push, reserve
from tickwork.core.jit.intrinsics import as_int64, window
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import (
    INDEX,
    NO_FACT,
    NUMBER,
    PLACE,
    UNBOUND,
    Layout,
    Pattern,
    ground,
    match,
    resolve,
)
from tickwork.core.random import blend
from tickwork.core.reals import gaussian, unit
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Derived, Tables
from tickwork.language.scalars import (
    REAL,
    Function,
    Scalar,
    as_real,
    compare,
    no_value,
    operate,
    real,
    whole,
    within,
)
from tickwork.language.sums import joined, larger, pieces


class Op(Code):
    """An operand is a register, or else an argument: an atom, or `~slot` of the bindings.

    Those from FACT on are the questions, and each comment says what the back end replies. It
    answers those from FACTS on by appending to `machine.items` instead.
    """

    FAILS = 0
    HOLDS = 1  # with `detail` variables bound, and any number in the register `first`
    JUMP = 2
    JUMP_BACK = 3  # to where the register `first` says
    CONSTANT = 4
    COPY = 5
    ATOM = 6  # the argument `first`, less `second`, as a number
    BIND = 7  # the slot `out` to the register `first`, as an atom
    BIND_COUNT = 8
    OPERATE = 9
    COMPARE = 10  # and jump unless it is one of the signs in `detail`
    COORDINATE = 11
    MIX = 12
    DRAW = 13
    LIST_SORT = 14  # places or words
    NEXT_ATOM = 15
    NEXT_FACT = 16
    OPEN = 17
    GATHER = 18
    CLOSE = 19

    FACT = 32  # 1 if `literal` is so, or else 0
    AMOUNT = 33  # how many there are of the subject of `literal`
    VALUE = 34  # that of the cell `literal`
    AGE = 35  # the ticks since `literal` was observed
    TOTAL = 36  # how many there are of the thing `one`
    PLACE = 37  # the atom of the place where the agent `one` stands, or no value
    VISIBLE = 38  # 1 if the place `other` can be seen from `one` within the radius `literal`
    TICK = 39
    STREAM = 40  # `random.stream` for the use `literal`
    FACTS = 41  # each literal that may match `pattern` with these bindings; the machine checks
    AGENTS = 42  # the atom of each agent
    NEAR = 43  # the atom of each place within `other` hops of the place `one`
    PATHS = 44  # the atom of each place that an open path leads to from `one`; if `other`, into it


FIRST_QUESTION, FIRST_LISTING = int(Op.FACT), int(Op.FACTS)


class Gathering(Code):
    """What CLOSE makes of what was gathered."""

    COUNT = 0
    SUM = 1
    MEAN = 2
    LEAST = 3
    MOST = 4
    PICK = 5


class Instruction(Row):
    top: I8
    bottom: I8
    op: I4
    out: I4
    first: I4
    second: I4
    detail: I4
    jump: I4


class Programs(Tables):
    """The code of one world. Machines share it, and only read it."""

    code: Derived[Vector[Instruction]]
    patterns: Derived[Vector[Pattern]]
    words: Derived[Vector[np.int64]]
    """The members of the sorts of words that are listed."""
    layouts: Derived[Array[Layout]]
    width: Derived[int]
    cells: Derived[int]
    """The width of the grid, and how many cells it has."""
    registers: Derived[int]
    """The most that any program uses."""


class Register(Row):
    top: I8
    bottom: I8


class Gathered(Row):
    key: I8
    top: I8
    bottom: I8


class ExpressionMachine(Tables):
    """One for each thread."""

    programs: Derived[Programs]
    bindings: Derived[Array[np.int32]]
    registers: Derived[Vector[Register]]
    items: Derived[Vector[np.int64]]
    """A stack of lists, one for each condition that has further values to try."""
    gathered: Derived[Vector[Gathered]]
    """A stack of lists, one for each aggregate that is being worked out."""
    seen: Derived[HashMap]
    at: Derived[int]
    literal: Derived[int]
    pattern: Derived[int]
    one: Derived[int]
    other: Derived[int]


@kernel(inline=True)
def begin(machine: ExpressionMachine, entry: int) -> int:
    """The program's given variables must be the first of the bindings."""
    reserve(machine.registers, machine.programs.registers)
    machine.items.count = machine.gathered.count = 0
    return _run(machine, entry)


@kernel(inline=True)
def reply(machine: ExpressionMachine, answer: Scalar) -> int:
    step = machine.programs.code.cells[machine.at]
    if step.op >= FIRST_LISTING:
        machine.registers.cells[step.out].bottom = machine.items.count
    else:
        _put(machine, step.out, answer)
    return _run(machine, machine.at + 1)


@kernel(inline=True)
def retry(machine: ExpressionMachine) -> int:
    """The same solution may come again, by another branch of an `or`."""
    return _run(machine, machine.programs.code.cells[machine.at].jump)


@kernel(inline=True)
def result(machine: ExpressionMachine) -> Scalar:
    return _get(machine, machine.programs.code.cells[machine.at].first)


@kernel(inline=True)
def _get(machine: ExpressionMachine, index: int) -> Scalar:
    register = machine.registers.cells[index]
    return Scalar(register.top, register.bottom)


@kernel(inline=True)
def _put(machine: ExpressionMachine, index: int, value: Scalar) -> None:
    register = machine.registers.cells[index]
    register.top, register.bottom = value.top, value.bottom


@kernel
def _run(machine: ExpressionMachine, at: int) -> int:
    code = machine.programs.code.cells
    while True:
        step, goes_on = code[at], True
        if step.op == Op.CONSTANT:
            _put(machine, step.out, Scalar(step.top, step.bottom))
        elif step.op == Op.COMPARE:
            order = compare(_get(machine, step.first), _get(machine, step.second))
            goes_on = order & step.detail != 0
        elif step.op == Op.HOLDS or step.op == Op.FAILS:
            machine.at = at
            return as_int64(step.op)
        elif step.op >= FIRST_QUESTION:
            if _pose(machine, step):
                machine.at = at
                return as_int64(step.op)
        elif step.op == Op.JUMP_BACK:
            at = _get(machine, step.first).top - 1
        else:
            goes_on = step.op != Op.JUMP and _execute(machine, step)
        at = at + 1 if goes_on else as_int64(step.jump)


@kernel(inline=True)
def _pose(machine: ExpressionMachine, step: Instruction) -> bool:
    """Set a question out. One about a fact that cannot exist is not asked, and has no value."""
    programs, bindings = machine.programs, machine.bindings
    if Op.FACT <= step.op <= Op.AGE:
        machine.literal = ground(programs.layouts, programs.patterns.cells[step.detail], bindings)
        _put(machine, step.out, no_value())
        return machine.literal != NO_FACT
    machine.one, machine.other = resolve(step.first, bindings), resolve(step.second, bindings)
    machine.literal, machine.pattern = step.top, step.detail
    if step.op == Op.FACTS:
        _unbind(machine, step)
    # While a list is in use, its register holds the position of the next item, and its end.
    _put(machine, step.out, Scalar(machine.items.count, 0))
    return True


@kernel(inline=True)
def _unbind(machine: ExpressionMachine, step: Instruction) -> None:
    """`top` has a bit for each argument of the pattern that is sought."""
    pattern = machine.programs.patterns.cells[step.detail]
    for position in range(len(pattern.arguments)):
        if step.top >> position & 1:
            machine.bindings[~pattern.arguments[position]] = UNBOUND


@kernel
def _execute(machine: ExpressionMachine, step: Instruction) -> bool:
    """Returns whether to go on to the next instruction, or else to jump."""
    op, bindings = step.op, machine.bindings
    if op == Op.NEXT_ATOM or op == Op.NEXT_FACT:
        return _next(machine, step)
    if op == Op.BIND:
        bindings[step.out] = _get(machine, step.first).top
        return _get(machine, step.first).bottom != 0
    if op == Op.BIND_COUNT:
        bindings[step.out] = NUMBER + within(_get(machine, step.first), 0, INDEX)
    elif op == Op.GATHER:
        value, entry = _get(machine, step.second), push(machine.gathered)
        entry.key, entry.top, entry.bottom = _get(machine, step.first).top, value.top, value.bottom
    else:
        _put(machine, step.out, _value(machine, step))
    return True


@kernel(inline=True)
def _value(machine: ExpressionMachine, step: Instruction) -> Scalar:
    op, programs = step.op, machine.programs
    if op == Op.ATOM:
        return whole(resolve(step.first, machine.bindings) - step.second)
    if op == Op.LIST_SORT:
        return _list_sort(machine, step)
    if op == Op.OPEN:
        return whole(machine.gathered.count)
    first = _get(machine, step.first)
    if op == Op.OPERATE:
        return operate(step.detail, first, _get(machine, step.second))
    if op == Op.MIX:
        return whole(blend(first.top, resolve(step.second, machine.bindings)))
    if op == Op.DRAW:
        return real(gaussian(first.top) if step.detail else unit(first.top))
    if op == Op.CLOSE:
        return _close(machine, step.detail, first.top, _get(machine, step.second).top)
    if op == Op.COORDINATE:
        cell = first.top - PLACE
        if not 0 <= cell < programs.cells:
            return no_value()
        return whole(cell % programs.width if step.detail else cell // programs.width)
    return first


@kernel
def _list_sort(machine: ExpressionMachine, step: Instruction) -> Scalar:
    """`first` and `second` bound a range of places, or with `detail` of `programs.words`."""
    start = machine.items.count
    for at in range(step.first, step.second):
        append(machine.items, machine.programs.words.cells[at] if step.detail else PLACE + at)
    return Scalar(start, machine.items.count)


@kernel(inline=True)
def _next(machine: ExpressionMachine, step: Instruction) -> bool:
    """Bind the next item of the list in `first`. Whatever was listed after that is done with."""
    cursor, programs = machine.registers.cells[step.first], machine.programs
    machine.items.count = cursor.bottom
    while cursor.top < cursor.bottom:
        item = machine.items.cells[cursor.top]
        cursor.top += 1
        if step.op == Op.NEXT_ATOM:
            machine.bindings[step.out] = item
            return True
        _unbind(machine, step)
        if match(programs.layouts, programs.patterns.cells[step.detail], item, machine.bindings):
            return True
    return False


@kernel
def _close(machine: ExpressionMachine, how: int, start: int, draws: int) -> Scalar:
    gathered = window(machine.gathered.cells, start, machine.gathered.count - start)
    machine.gathered.count = start
    if how == Gathering.PICK:
        return _pick(gathered, draws)
    clear(machine.seen)
    count = 0
    for at in range(len(gathered)):
        if lookup(machine.seen, gathered[at].key) == MISSING:
            store(machine.seen, gathered[at].key, 0)
            gathered[count] = gathered[at]
            count += 1
    if how == Gathering.COUNT or not count:
        return whole(count)
    total = _fold(window(gathered, 0, count), how)
    return operate(Function.DIVIDE, total, whole(count)) if how == Gathering.MEAN else total


@kernel
def _fold(gathered: Array[Gathered], how: int) -> Scalar:
    adds = how == Gathering.SUM or how == Gathering.MEAN
    function = Function.ADD if adds else Function.MIN if how == Gathering.LEAST else Function.MAX
    total, peak = Scalar(gathered[0].top, gathered[0].bottom), 0.0
    for each in window(gathered, 1, len(gathered) - 1):
        total = operate(function, total, Scalar(each.top, each.bottom))
    if not (adds and total.bottom == REAL):
        return total
    for each in gathered:
        peak = larger(peak, as_real(Scalar(each.top, each.bottom)))
    highs, lows = 0, 0
    for each in gathered:
        high, low = pieces(as_real(Scalar(each.top, each.bottom)), peak)
        highs, lows = highs + high, lows + low
    return real(joined(highs, lows, peak))


@kernel
def _pick(gathered: Array[Gathered], draws: int) -> Scalar:
    """The key with the lowest lot among those with the highest score."""
    best, lowest, chosen = -math.inf, 0, no_value()
    for each in gathered:
        score, lot = as_real(Scalar(each.top, each.bottom)), blend(draws, each.key)
        if score > best or (score == best and (lot < lowest or not chosen.bottom)):
            best, lowest, chosen = score, lot, whole(each.key)
    return chosen
