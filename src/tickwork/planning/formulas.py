"""The parts of schemas that are numbers to be worked out, as written and as kernels hold them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.limits import ARITY
from tickwork.core.notation.symbols import Term, patterns
from tickwork.core.notation.terms import Pattern
from tickwork.core.rows import I1, I4, Array, Flag, Matrix, Row
from tickwork.core.state import Tables

NO_FORMULA = -1


class Trend(NamedTuple):
    """That a test can only gain by a rise in one attribute, or with a sign of -1 by a fall."""

    attribute: int = -1
    sign: int = 0


class Formula(NamedTuple):
    """A compiled number or test, whose first variables are given to `evaluate`."""

    entry: int
    given: tuple[str, ...]
    reads: tuple[Term, ...]
    """The cells and the facts that it may look at."""
    trend: Trend = Trend()

    def read_patterns(self) -> Any:
        """A variable that is not given takes a slot from ARITY up to twice that."""
        spare = [f" {position}" for position in range(2 * ARITY)]

        def opened(term: Term) -> Term:
            arguments = (
                spare[ARITY + at] if isinstance(each, str) and each not in self.given else each
                for at, each in enumerate(term.arguments)
            )
            return term._replace(arguments=tuple(arguments))

        return patterns(map(opened, self.reads), [*self.given, *spare[len(self.given) :]])


class Update(NamedTuple):
    """A `set` or an `add` of an attribute."""

    cell: Term
    number: Formula
    adds: bool
    sign: int = 0
    """That of the change, if it is always the same."""


class ComputedTransfer(NamedTuple):
    """A `put` or a `take` whose amount is no constant, or is too large for a literal."""

    stock: Term
    """That the holder has one, negated for a take."""
    amount: Formula


class Numbers(NamedTuple):
    """Those of one schema."""

    updates: tuple[Update, ...] = ()
    transfers: tuple[ComputedTransfer, ...] = ()
    cost: Formula | None = None
    """Its `:cost`, or else an estimate of a `:takes` that is computed."""

    @property
    def changes(self) -> Iterator[Term]:
        """The cells of its updates, and then the stocks of its transfers."""
        yield from (update.cell for update in self.updates)
        yield from (transfer.stock for transfer in self.transfers)

    @property
    def formulas(self) -> list[Formula]:
        amounts = [each.amount for each in self.transfers]
        return [*(each.number for each in self.updates), *amounts, *filter(None, [self.cost])]


class Computation(Row):
    """An update or a computed transfer."""

    pattern: I4
    """Of the cell or the stock, in `Library.patterns`."""
    formula: I4
    adds: Flag
    sign: I1


class Pricing(Row):
    cost: I4
    """A formula, or NO_FORMULA."""
    has_numbers: Flag


class NumberTables(Tables):
    """By schema, unless they say otherwise. None of it is state."""

    pricings: Array[Pricing]
    updates: Ragged[Computation]
    transfers: Ragged[Computation]
    reads: Ragged[Pattern]
    cost_reads: Ragged[Pattern]
    route_costs: Array[np.int32]
    """By kind, a formula of the place that a hop enters, or NO_FORMULA. Empty if none has one."""
    tested: Ragged[Pattern]
    """By predicate, what its facts are computed from. Slot `i` is its argument `i`."""
    trends: Matrix[np.int32]
    """By predicate, the `Trend` of its test."""

    def fill(self, schemas: Sequence[tuple[Numbers, int, bool]]) -> None:
        """Each has its numbers, where their patterns start, and whether it tests any."""
        updates, transfers, pricings = [], [], []
        for numbers, start, is_tested in schemas:
            updates.append(
                [
                    (at, u.number.entry, u.adds, u.sign)
                    for at, u in enumerate(numbers.updates, start)
                ]
            )
            moved = enumerate(numbers.transfers, start + len(numbers.updates))
            transfers.append([(at, each.amount.entry, True, 0) for at, each in moved])
            cost = numbers.cost.entry if numbers.cost else NO_FORMULA
            pricings.append((cost, is_tested or bool(numbers.formulas)))
        self.pricings = np.array(pricings, Pricing)
        self.updates.fill(list(map(len, updates)), np.array(_joined(updates), Computation))
        self.transfers.fill(list(map(len, transfers)), np.array(_joined(transfers), Computation))
        _fill_reads(self.reads, [numbers.formulas for numbers, _, _ in schemas])
        _fill_reads(self.cost_reads, [[*filter(None, [each.cost])] for each, _, _ in schemas])

    def fill_tested(self, tests: Mapping[int, Formula], predicates: int) -> None:
        _fill_reads(self.tested, [[tests[at]] if at in tests else [] for at in range(predicates)])
        trends = [tests[at].trend if at in tests else Trend() for at in range(predicates)]
        self.trends = np.array(trends, np.int32)


def _joined(lists: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for each in lists for item in each]


def _fill_reads(reads: Ragged[Pattern], formulas: Sequence[Sequence[Formula]]) -> None:
    lists = [_joined(formula.read_patterns() for formula in each) for each in formulas]
    reads.fill(list(map(len, lists)), np.array(_joined(lists), Pattern))
