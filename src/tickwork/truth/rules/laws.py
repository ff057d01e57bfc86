"""What the world does by itself."""

import itertools
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import items_of, number
from tickwork.core.jit.compiler import without_collection
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.core.random import CERTAIN, odds, purpose
from tickwork.language import tree
from tickwork.language.ordering import unbound
from tickwork.truth.query.conditions import require_bound, solve
from tickwork.truth.query.context import Context
from tickwork.truth.rules.effects import Production
from tickwork.truth.rules.rounds import Round
from tickwork.truth.rules.trace import template
from tickwork.truth.state import NOBODY


class Timer(NamedTuple):
    every: int
    first: int

    @classmethod
    def of(cls, options: Mapping[str, Node]) -> "Timer":
        every = number(options, "every", 1, 1, limits.TICKS)
        return cls(every, number(options, "from", every, 0, limits.TICKS))

    def rings(self, tick: int) -> bool:
        return tick >= self.first and (tick - self.first) % self.every == 0


class Law(Production):
    def __init__(self, context: Context, form: Form, index: int) -> None:
        (name,), options = form.parts(1, "if", "does", "chance", "once", "every", "from", "phase")
        effects = items_of(form.required(options, "does"))
        conditions = items_of(options["if"]) if "if" in options else ()
        chances = [options["chance"]] if "chance" in options else []
        title = f"the law '{name}'"
        super().__init__(context, name.name(), {}, conditions, effects, title, chances)
        self.index, self.timer = index, Timer.of(options)
        self.phase = number(options, "phase", 1, 1, 1000)
        self.identity = self.plan.identity(f"claims {self.name}", sorted(self.variables))
        self.chance = options.get("chance")
        if self.chance is not None:
            self._thin(self.chance)
        if once := options.get("once"):
            if not once.is_variable():
                raise once.expected("a ?variable")
            if once.word() not in self.variables:
                raise unbound(once, once.word())
            self.once_for_each(self.plan.slots[once.word()], index)
        self.does(self.effects)
        self._templates = [template(effect, [*self.variables]) for effect in self.effects]

    def _thin(self, node: Node) -> None:
        """A chance that is worked out counts as 0 below that, and as 1 above that."""
        if isinstance(node, Number):
            node.number(0, 1)
        chance, use = self.reader.number(node), f"chance {self.name}"
        if not isinstance(chance, tree.Constant):
            require_bound(self.plan, chance, chance.needs)
            lot = tree.Draw(node, tree.Type.REAL, False, purpose(use))
            solve(self.plan, [tree.Compare(node, "<", lot, chance)])
        elif (constant := odds(Fraction(max(chance.value, 0)))) < CERTAIN:
            self.plan.thin(use, constant)

    @without_collection()
    def tell(self) -> None:
        """Each firing is told as an event of the first agent that the law mentions."""
        plan, table, watched = self.plan, self.table, self.context.stage.watched
        agents = [name for name in plan.scope if name in self.variables and plan.is_agent(name)]
        ids = plan.atoms(table, agents[0]) - FIRST_AGENT if agents else np.full(table.rows, NOBODY)
        rows = np.arange(table.rows) if watched is None else np.isin(ids, [*watched]).nonzero()[0]
        columns = [plan.names(table, name, rows) for name in self.variables]
        for agent, *values in zip(ids[rows].tolist(), *columns, strict=True):
            does = [each.format(*values) for each in self._templates]
            self.context.stage.tell("law", agent, self.name, does=does)


def in_phases(laws: Sequence[Law]) -> list[list[Law]]:
    ordered = sorted(laws, key=lambda law: law.phase)
    return [list(phase) for _, phase in itertools.groupby(ordered, lambda law: law.phase)]


def enforce(context: Context, laws: Sequence[Law]) -> None:
    """Run the laws of one phase that are due, as one round."""
    due = [law for law in laws if law.timer.rings(context.stage.tick)]
    if not due:
        return
    for law in due:
        law.table.load(1, law.plan.width)
    round = Round(context, due)
    round.contend()
    for law in due:
        context.truth.firings[law.index] += law.table.rows
        if context.stage.events is not None and law.table.rows:
            law.tell()
    round.commit()
