"""`(do agent step …)`: driving a mind from outside, as a player or a learned policy does."""

from collections.abc import Callable

import numpy as np

from tickwork.agents.border import Lane
from tickwork.core.kernel import kernel
from tickwork.core.ragged import assign
from tickwork.core.rows import Array
from tickwork.core.substrate import Batch, Effect
from tickwork.core.syntax import Form
from tickwork.core.terms import FIRST_AGENT
from tickwork.core.vocabulary import Scope, Vocabulary
from tickwork.minds.forms import Repertoire
from tickwork.minds.head import attend
from tickwork.minds.plans import drop_plan
from tickwork.minds.state import ORDERS
from tickwork.minds.temperaments import ground_step
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Step
from tickwork.truth.facts import row_of
from tickwork.truth.state import NOBODY


class Order(Effect):
    """The steps replace the mind's plan after the step in hand, and no reaction stops them."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        repertoire: Repertoire,
        lane: Callable[[], Lane],
        form: Form,
        scope: Scope,
    ) -> None:
        form.options()
        who, *steps = form.arguments(2)
        self._vocabulary, self._lane = vocabulary, lane
        self._who = vocabulary.bound_argument(who, "agent", scope)
        self._steps = [repertoire.step(step, {**scope, "self": "agent"}) for step in steps]

    def refusals(self, batch: Batch) -> dict[int, str]:
        agents = batch.column(self._who).tolist()
        return {
            row: f"{self._vocabulary.name(agent)} is dead, or its kind has no :actions"
            for row, agent in enumerate(agents)
            if slot_of(self._lane(), agent - FIRST_AGENT) == NONE
        }

    def apply(self, batch: Batch) -> None:
        for row, agent in enumerate(batch.column(self._who).tolist()):
            values = {name: int(atoms[row]) for name, atoms in batch.columns.items()}
            steps = np.array(
                [ground_step(self._vocabulary, step, values) for step in self._steps], Step
            )
            obey(self._lane(), slot_of(self._lane(), agent - FIRST_AGENT), steps)


@kernel
def slot_of(lane: Lane, agent: int) -> int:
    """That of the mind with this id, or NONE."""
    row = row_of(lane.border.truth, agent)
    return NONE if row == NOBODY or row >= len(lane.border.slots) else lane.border.slots[row] + 0


@kernel
def obey(lane: Lane, slot: int, steps: Array[Step]) -> None:
    mind = attend(lane.head, slot)
    drop_plan(lane.head, mind)
    assign(lane.head.minds.plans, slot, steps)
    mind.activity, mind.steps, mind.waiting = ORDERS, len(steps), 0
    lane.head.minds.wakes[slot] = 0
