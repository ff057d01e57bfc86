"""The numbers of an action as a mind understands them: amounts, updates, its time and its cost."""

import math
from collections.abc import Mapping, Sequence

from tickwork.core import limits
from tickwork.core.forms import items_of
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import MOST_COUNT, BuiltIn
from tickwork.language import tree
from tickwork.language.functions import call, exactly
from tickwork.language.reader import ASSIGNMENTS
from tickwork.minds.load.conditions import BeliefReader
from tickwork.minds.load.formulas import Formulas, as_felt, on_average
from tickwork.planning.formulas import ComputedTransfer, Formula, Numbers, Update
from tickwork.planning.schemas import CountTransfer

_MUCH = 64
"""A thousand steps that each take so many would use more than a literal can count."""


class ActionNumbers:
    def __init__(
        self, reader: BeliefReader, formulas: Formulas, variables: Sequence[str], is_planned: bool
    ) -> None:
        """An action `is_planned` if some mind has it among its `:actions`."""
        self._reader, self._formulas = reader, formulas
        self._variables, self._is_planned = variables, is_planned
        self.transfers: list[CountTransfer] = []
        """The constant amounts that it puts on agents or takes from them."""
        self.shifts: list[CountTransfer] = []
        """The same for places."""
        self.takes = 1
        """The least that it can, if that is computed."""
        self.duration: Node | None = None
        """Its `:takes`, if that is computed."""
        self.givens: list[Node] = []
        """The conditions of its `:pre` that give values to numbers, if the `duration` reads any."""
        self._updates: list[Update] = []
        self._computed: list[ComputedTransfer] = []
        self._cost: Formula | None = None

    @property
    def numbers(self) -> Numbers:
        takes_first = sorted(self._computed, key=lambda each: not each.stock.negated)
        return Numbers(tuple(self._updates), tuple(takes_first), self._cost)

    def read(self, does: Sequence[Node], options: Mapping[str, Node]) -> None:
        trees = self._reader.trees
        verbs = ("put", "take", *(ASSIGNMENTS if trees.vocabulary.attributes else ()))
        for effect in trees.effects(node for node in does if node.is_form(*verbs)):
            if isinstance(effect, tree.Transfer) and self._is_believed(effect, effect.amount):
                self._transfer(effect)
            elif isinstance(effect, tree.Assign) and self._is_believed(effect, effect.value):
                value = self._formula(on_average(effect.value))
                self._updates.append(
                    Update(as_felt(effect.term), value, effect.adds, _sign_of(effect))
                )
        cost = (
            self._read_takes(options["takes"], options.get("pre")) if "takes" in options else None
        )
        cost = trees.number(options["cost"]) if "cost" in options else cost
        self._cost = self._formula(cost) if cost else None

    def _is_believed(self, effect: tree.Transfer | tree.Assign, number: tree.Expression) -> bool:
        """What befalls a newborn, or someone whom only `:really` names, is no part of a plan."""
        if not self._reader.bound.issuperset(effect.term.variables):
            return False
        unknown = [name for name in number.needs if name not in self._reader.bound]
        if unknown and self._is_planned:
            cause = f"a mind cannot plan with this, since its :pre gives {unknown[0]} no value"
            raise number.node.mistake(cause)
        return not unknown

    def _transfer(self, effect: tree.Transfer) -> None:
        stock, amount = as_felt(effect.term), effect.amount
        is_held = stock.predicate == BuiltIn.HOLDS
        count = max(math.floor(amount.value), 0) if isinstance(amount, tree.Constant) else None
        if count is None or (is_held and count > MOST_COUNT):
            self._formulas.count_exactly(stock)
            formula = self._formula(on_average(amount))
            self._computed.append(
                ComputedTransfer(stock._replace(negated=not effect.gives), formula)
            )
            return
        if is_held and count >= _MUCH:
            self._formulas.count_exactly(stock)
            self._formulas.spends_much = True
        holder, thing = stock.arguments[:2] if is_held else stock.arguments[1::-1]
        transfer = CountTransfer(
            holder, thing, min(count, limits.COUNT) * (1 if effect.gives else -1)
        )
        (self.transfers if is_held else self.shifts).append(transfer)

    def _read_takes(self, node: Node, pre: Node | None) -> tree.Expression | None:
        """Returns a mind's estimate, if it is computed."""
        if not (isinstance(node, Form) or node.is_variable()):
            self.takes = node.integer(1, limits.TICKS // 4)
            return None
        ticks = call(node, "ceil", [self._reader.trees.number(node, whole=True)])
        ticks = call(node, "max", [ticks, exactly(node, 1)])
        if not isinstance(ticks, tree.Constant):
            self.duration, trees = node, self._reader.trees
            if any(trees.scope[name] == "count" for name in ticks.needs):
                self.givens = [each.node for each in trees.conditions(items_of(pre)) if each.number]
            return on_average(ticks)
        if ticks.value > limits.TICKS // 4:
            raise node.expected(f"a number from 1 to {limits.TICKS // 4:,}")
        self.takes = int(ticks.value)
        return None

    def _formula(self, number: tree.Expression) -> Formula:
        return self._reader.formula(number, self._variables)


def _sign_of(effect: tree.Assign) -> int:
    if not (effect.adds and isinstance(effect.value, tree.Constant)):
        return 0
    return (effect.value.value > 0) - (effect.value.value < 0)
