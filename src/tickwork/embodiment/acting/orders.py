"""`(do agent step …)` and `(cancel agent)`: driving a mind from outside, as a player does."""

from collections.abc import Callable

import numpy as np

from tickwork.core.containers.ragged import assign
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Scope, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT, SELF
from tickwork.core.rows import Array
from tickwork.core.substrate import Batch, Effect
from tickwork.embodiment.state import Worker
from tickwork.minds.acting.plans import abandon, cut_short, drop_plan
from tickwork.minds.acting.triggers import forget_triggers
from tickwork.minds.context import Interruption, attend
from tickwork.minds.load.own_name import as_self
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.load.trait_tables import ground_step
from tickwork.minds.state import ORDERS
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Step
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import row_of


class _Directive(Effect):
    """An effect on the mind of the agent that an argument names."""

    def __init__(
        self, vocabulary: Vocabulary, worker: Callable[[], Worker], who: Node, scope: Scope
    ) -> None:
        self._vocabulary, self._worker = vocabulary, worker
        self._who = vocabulary.bound_argument(who, "agent", scope)

    def _slots(self, batch: Batch) -> list[int]:
        return [
            slot_of(self._worker(), atom - FIRST_AGENT) for atom in batch.column(self._who).tolist()
        ]

    def refusals(self, batch: Batch) -> dict[int, str]:
        agents = batch.column(self._who).tolist()
        return {
            row: f"{self._vocabulary.name(agents[row])} is dead, or its kind has no :actions"
            for row, slot in enumerate(self._slots(batch))
            if slot == NONE
        }


class Cancel(_Directive):
    def __init__(
        self, vocabulary: Vocabulary, worker: Callable[[], Worker], form: Form, scope: Scope
    ) -> None:
        super().__init__(vocabulary, worker, form.parts(1)[0][0], scope)

    def apply(self, batch: Batch) -> None:
        for slot in self._slots(batch):
            cancel(self._worker(), slot)


class Order(_Directive):
    """The steps replace the mind's plan after the step in hand, and no reaction stops them."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        repertoire: Repertoire,
        worker: Callable[[], Worker],
        form: Form,
        scope: Scope,
    ) -> None:
        form.options()
        who, *steps = form.arguments(2)
        super().__init__(vocabulary, worker, who, scope)
        self._steps = [repertoire.step(step, {**scope, "self": "agent"}) for step in steps]
        self._named = {each for step in self._steps for each in step.arguments}
        self._named |= {each for step in self._steps if step.said for each in step.said.arguments}

    def apply(self, batch: Batch) -> None:
        for row, slot in enumerate(self._slots(batch)):
            values = {name: int(atoms[row]) for name, atoms in batch.columns.items()}
            own = values[self._who] if isinstance(self._who, str) else self._who
            values = {name: SELF if atom == own else atom for name, atom in values.items()}
            written = as_self(self._steps, own) if own in self._named else self._steps
            steps = [ground_step(self._vocabulary, step, values) for step in written]
            obey(self._worker(), slot, np.array(steps, Step))


@kernel
def slot_of(worker: Worker, agent: int) -> int:
    """That of the mind with this id, or NONE."""
    row = row_of(worker.bodies.truth, agent)
    return (
        NONE
        if row == NOBODY or row >= len(worker.bodies.slots)
        else as_int64(worker.bodies.slots[row])
    )


@kernel
def cancel(worker: Worker, slot: int) -> None:
    """A step that has already finished on this tick stands."""
    mind = attend(worker.context, slot)
    cut_short(worker.context, mind, Interruption.CANCELLED)
    drop_plan(worker.context, mind)
    abandon(worker.context, mind)
    forget_triggers(worker.context, mind)
    worker.context.minds.wakes[slot] = 0


@kernel
def obey(worker: Worker, slot: int, steps: Array[Step]) -> None:
    mind = attend(worker.context, slot)
    drop_plan(worker.context, mind)
    assign(worker.context.minds.plans, slot, steps)
    mind.activity, mind.steps, mind.waiting = ORDERS, len(steps), 0
    worker.context.minds.wakes[slot] = 0
