"""The machine on its own: programs from text, and primitives and results as Python values."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput, DamagedSave, LimitExceeded, Source
from tickwork.core.kernel import kernel
from tickwork.core.notation.reader import fold, read
from tickwork.core.notation.syntax import Form
from tickwork.core.rows import Array
from tickwork.core.state import require_within
from tickwork.logic.lisp.expressions import Fault
from tickwork.logic.lisp.freezing import freeze, thaw
from tickwork.logic.lisp.machine import answer, give, run, start
from tickwork.logic.lisp.memory import HeapCell, Machine, Status
from tickwork.logic.lisp.programs import Programs
from tickwork.logic.lisp.values import MOST_INTEGER, NIL, TAG_BITS, TAG_MASK, TRUE, Tag

DEFAULT_FUEL = 10**8


class LispError(BadInput):
    """A program faulted, or did not finish on its fuel."""


class Lisp:
    """Python sees integers, strings for symbols, True, and lists. False and None are nil, `[]`."""

    def __init__(
        self, definitions: str = "", primitives: Mapping[str, Callable[..., Any]] | None = None
    ) -> None:
        named = {fold(name): function for name, function in (primitives or {}).items()}
        self.primitives = list(named.values())
        self.programs = Programs(
            {n: len(inspect.signature(f).parameters) for n, f in named.items()}
        )
        self.programs.define(read(Source("<definitions>", definitions)))
        self._entries: dict[tuple[str, ...], int] = {}

    def start(self, text: str, /, **variables: Any) -> "Run":
        """A program that has taken no step yet."""
        if (key := (text, *variables)) not in self._entries:
            source = Source("<program>", text)
            body = read(source) or [Form(source, 0, ())]
            self._entries[key] = self.programs.add([*map(fold, variables)], *body)
        started = Run(self)
        start(started.machine, self._entries[key])
        for value in variables.values():
            give(started.machine, started.encode(value))
        return started

    def evaluate(self, text: str, /, fuel: int = DEFAULT_FUEL, **variables: Any) -> Any:
        started = self.start(text, **variables)
        started.resume(fuel)
        return started.result

    def thaw(self, words: Any) -> "Run":
        """Take up a frozen run. This `Lisp` must have been given the same programs, in order."""
        thawed = Run(self)
        if not thaw(thawed.machine, np.array(words, np.int64).ravel()):
            raise DamagedSave("these words are not a frozen run of these programs")
        return thawed


class Run:
    """One program on its way to a result."""

    def __init__(self, lisp: Lisp) -> None:
        self._lisp = lisp
        self.machine = Machine(programs=lisp.programs)
        self.fuel_used = 0
        """Since it was started or thawed."""

    def resume(self, fuel: int) -> Status:
        """Take up to so many steps. The status is DONE, OUT_OF_FUEL or FAULT."""
        end = self.fuel_used + min(max(fuel, 0), MOST_INTEGER)
        while True:
            # Compiled code does not hear Ctrl-C, so it runs in spells.
            status = Status(run(self.machine, min(end - self.fuel_used, 10**7)))
            self.fuel_used += self.machine.fuel_used
            if status == Status.CALL:
                self._call_host()
            elif status != Status.OUT_OF_FUEL or self.fuel_used == end:
                return status

    def freeze(self) -> Array[np.int64]:
        _freeze(self.machine)
        return np.array(self.machine.frozen.values)

    @property
    def result(self) -> Any:
        machine = self.machine
        if machine.status == Status.DONE:
            return self.decode(machine.value)
        if machine.status != Status.FAULT:
            raise LispError(f"the program has not finished after {self.fuel_used:,} steps")
        mistake = machine.programs.explain(machine.fault, machine.site)
        if machine.fault == Fault.RAISED:
            mistake.cause += f": {self.decode(machine.value)}"
        raise LispError(str(mistake))

    def encode(self, value: Any, depth: int = 0) -> int:
        if value is None or isinstance(value, bool):
            return TRUE if value else NIL
        if isinstance(value, int | np.integer) and abs(int(value)) <= MOST_INTEGER:
            return int(value) << TAG_BITS | Tag.INTEGER
        if isinstance(value, str):
            return self._lisp.programs.symbol(fold(value))
        if not isinstance(value, list | tuple) or depth > limits.NESTING:
            raise BadInput(f"Lisp has no value for {value!r:.60}")
        items, heap = [self.encode(item, depth + 1) for item in value], self.machine.heap
        lists = [(heap.count + at) << TAG_BITS | Tag.PAIR for at in range(len(items))] + [NIL]
        heap.extend(np.array(list(zip(items, lists[1:], strict=True)), HeapCell))
        return lists[0]

    def decode(self, value: int) -> Any:
        """A list that does not end in nil gets "." before its tail. A function is "<function>"."""
        decoded: list[Any] = []
        pending = [(value, decoded, False)]
        for _ in range(8 * limits.LISP_CELLS):
            if not pending:
                return decoded[0]
            value, into, is_tail = pending.pop()
            if value & TAG_MASK == Tag.PAIR:
                if not is_tail:
                    into.append([])
                    into = into[-1]
                first, rest = np.asarray(self.machine.heap.cells)[value >> TAG_BITS].item()
                pending += [(rest, into, True), (first, into, False)]
            elif not (is_tail and value == NIL):
                into += ["."] * is_tail + [self._atom(value)]
        raise LimitExceeded("this Lisp value is too large to write out")

    def _atom(self, value: int) -> Any:
        tag, payload, symbols = value & TAG_MASK, value >> TAG_BITS, self._lisp.programs.symbols
        if tag == Tag.SYMBOL:
            require_within(payload, 0, len(symbols), "symbols")
            return symbols[payload]
        if tag == Tag.TRUTH:
            return True if value else []
        return payload if tag == Tag.INTEGER else "<function>"

    def _call_host(self) -> None:
        callee = self._lisp.programs.expressions.cells[self.machine.value >> TAG_BITS]
        arguments = reversed(self.decode(self.machine.environment))
        answer(self.machine, self.encode(self._lisp.primitives[callee["detail"]](*arguments)))


@kernel
def _freeze(machine: Machine) -> None:
    """Python cannot be handed a view."""
    freeze(machine)
