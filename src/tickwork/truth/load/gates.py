"""The `:if` of a path. Its plain facts are looked up, and anything else is a row program."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.core.forms import items_of, without_nots
from tickwork.core.jit.locks import acquire, release
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Scope, Term, Vocabulary
from tickwork.core.notation.syntax import Node, Number
from tickwork.core.notation.terms import MOST_COUNT
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.graph import UNGATED
from tickwork.truth.query.context import Context
from tickwork.truth.query.row_eval import RowProgram, Scratch, satisfies
from tickwork.truth.state import NO_PROGRAM, Passer

SCOPE: Scope = {"self": "agent"}


class Gate(NamedTuple):
    facts: tuple[Term, ...]
    others: tuple[Node, ...]
    program: RowProgram | None
    """Of the others, if there are any."""

    @property
    def reads(self) -> list[Term]:
        return [*self.facts, *(self.program.terms if self.program else ())]


class Gatekeeper(Tables):
    """Gates are tried from every thread, and in too many places to hand each a scratch."""

    scratch: Scratch
    bindings: Array[np.int32]
    lock: Array[np.int64]


@kernel
def admits(keeper: Gatekeeper, program: int, agent: int) -> int:
    acquire(keeper.lock)
    keeper.bindings[0] = agent
    holds = satisfies(keeper.scratch, program, keeper.bindings)
    release(keeper.lock)
    return 1 if holds else 0


class Gates(list[Gate]):
    """By key. Paths whose conditions are the same share one."""

    def __init__(
        self, context: Context, condition: Callable[[Sequence[Node], Scope], RowProgram]
    ) -> None:
        self._context, self._condition = context, condition
        self._keys: dict[object, int] = {(): UNGATED}

    def key_of(self, option: Node | None) -> int:
        vocabulary, nodes = self._context.vocabulary, items_of(option)
        others = tuple(node for node in nodes if not _is_a_fact(vocabulary, node))
        facts = tuple(vocabulary.term(node, dict(SCOPE)) for node in nodes if node not in others)
        if (written := (*facts, *map(str, others))) not in self._keys:
            self.append(Gate(facts, others, self._condition(others, SCOPE) if others else None))
            self._keys[written] = len(self) - 1
        return self._keys[written]

    def install(self) -> None:
        places, pack = self._context.truth.places, self._context.vocabulary.pack
        places.gate_starts = np.cumsum([0, *(len(gate.facts) for gate in self)])
        places.gate_literals = np.array([pack(t) for gate in self for t in gate.facts], np.int64)
        programs = [gate.program.index if gate.program else NO_PROGRAM for gate in self]
        places.gate_programs = np.array(programs, np.int32)

    def prepare(self) -> None:
        """Within a gate, `near` and `path` ignore gates, or one could depend on itself."""
        places = self._context.truth.places
        if any(gate.program for gate in self):
            scratch = Scratch.of(self._context)
            scratch.passer = Passer(ways=places.nearness.ways, ignores_gates=True)
            scratch.passer.heeds_walls = places.has_walls
            scratch.grow()  # Or its first use would call Python while it held the lock.
            cells = {"bindings": np.zeros(1, np.int32), "lock": np.zeros(1, np.int64)}
            places.gatekeeper.bind(admits, Gatekeeper(scratch=scratch, **cells))


def _is_a_fact(vocabulary: Vocabulary, node: Node) -> bool:
    """One that packs into the same literal for every mind, which an agent's name does not."""
    form, _ = without_nots(node)
    fits = (
        each.value <= MOST_COUNT if isinstance(each, Number) else each.is_word(str(each))
        for each in form
    )
    is_ground = not any(each.is_variable() for each in form)
    is_common = not any(str(each) in vocabulary.sorts["agent"] for each in form.items[1:])
    return form.is_form(*vocabulary.predicate_ids) and is_ground and is_common and all(fits)
