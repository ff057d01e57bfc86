"""Numbers that read nothing of a running world, and so can be worked out before it begins."""

from typing import Any

import numpy as np

from tickwork.core.kernel import kernel, prepare
from tickwork.core.limits import COUNT
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import FIRST_ATOMS
from tickwork.core.random import stream
from tickwork.core.rows import Array
from tickwork.core.substrate import Stage
from tickwork.language import tree
from tickwork.language.machine import FIRST_QUESTION, ExpressionMachine, Op, begin, reply, result
from tickwork.language.programs import flatten, machine_for, programs_for
from tickwork.language.reader import Reader
from tickwork.language.scalars import whole, within

_HOLDERS = {"agent": "self", "place": "?place"}
_SELF_CONTAINED = (
    *(tree.Constant, tree.Operation, tree.If, tree.Compare),
    *(tree.Let, tree.Local, tree.Draw, tree.Coordinate),
)


@kernel
def _work_out(machine: ExpressionMachine, entry: int, seed: int, atoms: Array[np.int64]) -> None:
    """Replace each atom by its number. The only question can be for a stream of draws."""
    for at in range(len(atoms)):
        machine.bindings[0] = atoms[at]
        question = begin(machine, entry)
        while question >= FIRST_QUESTION:
            question = reply(machine, whole(stream(seed, machine.literal, 0)))
        atoms[at] = within(result(machine), 0, COUNT) if question == Op.HOLDS else 0


class FirstAmount:
    """A whole number for each agent, as `self`, or for each place, as `?place`."""

    def __init__(self, stage: Stage, use: str, node: Node, sort: str) -> None:
        scope = {_HOLDERS[sort]: sort}
        reader = Reader(stage, use, scope, [node])
        number = reader.number(node, whole=True)
        for part in tree.walk(number):
            if not isinstance(part, _SELF_CONTAINED) or (
                isinstance(part, tree.Coordinate) and tree.terms_read(part, places=["?place"])
            ):
                cause = "an amount at the start may use draws and the coordinates of cells"
                raise part.node.mistake(f"{cause}, but cannot read the world; use a law for that")
        programs = programs_for(stage.vocabulary)
        self._entry = flatten(programs, stage.vocabulary, reader.scope, [*scope], (), number).entry
        self._machine, self._first = machine_for(programs), FIRST_ATOMS[sort]
        self._stage = stage
        prepare(_work_out)

    def __call__(self, holders: Any) -> Any:
        """Given the ids of agents, or the indices of places."""
        atoms = np.asarray(holders, np.int64) + self._first
        _work_out(self._machine, self._entry, self._stage.first_seed, atoms)
        return atoms
