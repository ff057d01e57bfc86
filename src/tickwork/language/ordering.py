"""The order in which a list of conditions is solved.

The cheapest goes first, so a variable is sought through an index wherever some condition offers
one. The order in which they are written only breaks ties.
"""

import enum
from collections.abc import Callable, Collection, Iterator, Sequence

from tickwork.core.errors import Mistake
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import COUNTED, BuiltIn, Layout
from tickwork.core.rows import Array
from tickwork.language import tree
from tickwork.language.tree import Argument, Condition, bound_by, is_random, variables_in


class Cost(enum.IntEnum):
    """From the cheapest. Those from LOOK_HERE on may turn one solution into several."""

    TEST = enum.auto()
    FOLLOW = enum.auto()
    """One value for each solution, such as where an agent stands."""
    INQUIRE = enum.auto()
    """A test that runs conditions of its own."""
    LOOK_HERE = enum.auto()
    LOOK_AROUND = enum.auto()
    CROSS_REFER = enum.auto()
    SCAN_PREDICATE = enum.auto()
    SCAN_KIND = enum.auto()
    SCAN_COUNTS = enum.auto()
    SCAN_ALL = enum.auto()
    SCAN_HOLDERS = enum.auto()


def unbound(node: Node, variable: str) -> Mistake:
    return node.mistake(f"{variable} is unbound: no positive condition gives it a value")


class Ordering:
    """`bound` is the back end's own record of what has a value, which grows as it goes."""

    def __init__(self, layouts: Array[Layout], bound: Collection[object]) -> None:
        self._layouts, self._bound = layouts, bound

    def has(self, argument: Argument) -> bool:
        return not isinstance(argument, str) or argument in self._bound

    def each(self, conditions: Sequence[Condition]) -> Iterator[Condition]:
        """The caller must bind what one binds before it asks for the next."""
        missing, waiting = self._waits(conditions), list(conditions)
        # A lot is drawn afresh for each solution of the other conditions, so those go first.
        late = {each for each in conditions if is_random(each)}
        while waiting:
            ready = [each for each in waiting if not missing(each)]
            if not ready:
                raise unbound(waiting[0].node, missing(waiting[0])[0])
            certain = [each for each in ready if each not in late]
            cheapest = min(certain, key=self.cost) if certain else ready[0]
            waiting.remove(cheapest)
            yield cheapest

    def _waits(self, conditions: Sequence[Condition]) -> Callable[[Condition], list[str]]:
        """For each condition, the variables that others have still to bind."""
        outer = {*self._bound, *bound_by(conditions)}
        owners = {each.number: each for each in reversed(conditions)}
        for pick in (each for each in conditions if isinstance(each, tree.Pick)):
            if self.has(pick.variable) or owners.setdefault(pick.variable, pick) is not pick:
                raise pick.node.mistake(f"{pick.variable} has a value already")

        def waits_for(condition: Condition) -> list[str]:
            own, needs = condition.binds, condition.mentions
            if isinstance(condition, tree.Compare):
                needs = condition.left.needs + condition.right.needs
            elif isinstance(condition, tree.Not | tree.Or | tree.Pick):
                needs = []
            shared = [name for name in condition.mentions if name in outer]
            others = [name for name in own if owners.get(name, condition) is not condition]
            if isinstance(condition, tree.Compare) and condition.number in condition.right.needs:
                others.append(str(condition.number))
            return [name for name in (*needs, *shared) if name not in own] + others

        wanted = {each: waits_for(each) for each in conditions}
        return lambda condition: [name for name in wanted[condition] if not self.has(name)]

    def homes(self, literal: tree.Literal) -> list[Argument]:
        """The arguments by which its facts are indexed: its first agent, then its first place."""
        layout = self._layouts[literal.term.predicate]
        positions = (layout["first_agent"], layout["first_place"])
        return [literal.term.arguments[at] for at in positions if at >= 0]

    def chooses(self, condition: Condition) -> bool:
        """Whether it would give a name a value that the solution so far does not determine."""
        if isinstance(condition, tree.Or | tree.Pick):
            return not all(map(self.has, condition.binds))
        return self.cost(condition) >= Cost.LOOK_HERE

    def cost(self, condition: Condition) -> Cost:
        has = self.has
        match condition:
            case tree.Literal():
                return self._cost_of_literal(condition)
            case tree.Same(one=one, other=other):
                return Cost.FOLLOW if has(one) or has(other) else Cost.SCAN_ALL
            case tree.NameOrder():
                return Cost.FOLLOW
            case tree.Compare(left=left, right=right):
                if not all(map(has, condition.holders)):
                    return Cost.SCAN_HOLDERS
                plain = tree.Constant | tree.Variable | tree.Value
                is_plain = isinstance(left, plain) and isinstance(right, plain)
                return Cost.FOLLOW if is_plain else Cost.INQUIRE
            case (
                tree.Near(one=one, other=other)
                | tree.Visible(one=one, other=other)
                | tree.Path(origin=one, target=other)
            ):
                return (Cost.SCAN_ALL, Cost.LOOK_AROUND, Cost.INQUIRE)[has(one) + has(other)]
            case tree.Not(conditions=[only]) if self.cost(only) == Cost.TEST:
                return Cost.TEST
            case tree.Or(branches=branches) if self.chooses(condition):
                sought = {name for name in condition.binds if not has(name)}
                starts = ([each for each in b if sought & {*each.binds}] for b in branches)
                return max(min(map(self.cost, each)) for each in starts)
        return Cost.INQUIRE if all(map(has, condition.binds)) else Cost.SCAN_ALL

    def _cost_of_literal(self, literal: tree.Literal) -> Cost:
        has, predicate = self.has, literal.term.predicate
        if all(map(has, literal.names)):
            return Cost.TEST
        if predicate in (BuiltIn.AT_AGENT, BuiltIn.IS):
            agent, other = literal.names
            by_other = Cost.SCAN_KIND if predicate == BuiltIn.IS else Cost.LOOK_HERE
            return Cost.FOLLOW if has(agent) else by_other if has(other) else Cost.SCAN_ALL
        if any(map(has, self.homes(literal))):
            return Cost.LOOK_HERE
        if any(map(has, variables_in(*literal.names))):
            return Cost.CROSS_REFER
        return Cost.SCAN_COUNTS if predicate in COUNTED else Cost.SCAN_PREDICATE
