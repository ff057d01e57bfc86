"""What agents try to do, and what really comes of it."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Tables
from tickwork.core.syntax import Node
from tickwork.core.terms import FIRST_AGENT, NUMBER, PLACE, SELF, WORD
from tickwork.core.vector import Vector, append, live, reserve
from tickwork.core.vocabulary import Scope
from tickwork.truth.claims import Outcome
from tickwork.truth.context import Context
from tickwork.truth.deeds import Deed
from tickwork.truth.facts import row_of
from tickwork.truth.places import leads_to
from tickwork.truth.population import relocate
from tickwork.truth.rounds import Round
from tickwork.truth.state import ENDLESS, NOBODY, Truth
from tickwork.truth.table import ORIGIN, Table, reserve_rows

__all__ = ["Attempt", "Outcome", "Referee", "Walk"]

LAST = -1


class Walk(Row):
    row: I4
    target: I4
    outcome: I4


class Attempt(Row):
    arguments: Annotated[Array[np.int32], ARITY]
    row: I4
    deed: I4
    outcome: I4


class Parameter(Row):
    """The atoms that an argument may be."""

    first: I4
    count: I4


class Signature(Tables):
    deed: int
    parameters: Array[Parameter]


class Docket(Tables):
    """A round's attempts, chained by deed."""

    wanted: Vector[np.int32]
    """The deeds that anybody attempts."""
    first: Array[np.int32]
    next: Vector[np.int32]


@kernel
def _sort_by_deed(docket: Docket, attempts: Vector[Attempt]) -> None:
    for deed in live(docket.wanted):
        docket.first[deed] = LAST
    docket.wanted.count = docket.next.count = 0
    reserve(docket.next, attempts.count)
    for at in range(attempts.count - 1, -1, -1):
        attempt = attempts.cells[at]
        attempt.outcome = Outcome.UNMET
        if docket.first[attempt.deed] == LAST:
            append(docket.wanted, attempt.deed)
        docket.next.cells[at], docket.first[attempt.deed] = docket.first[attempt.deed], at


@kernel(inline=True)
def _cell_for(truth: Truth, parameter: Parameter, atom: int, row: int) -> int:
    """An argument as a table holds it, or -1 if it is dead or of the wrong sort."""
    if parameter.first == FIRST_AGENT:
        return row if atom == SELF else row_of(truth, atom - FIRST_AGENT)
    return atom - parameter.first if 0 <= atom - parameter.first < parameter.count else -1


@kernel
def _load(
    truth: Truth, table: Table, docket: Docket, attempts: Vector[Attempt], action: Signature
) -> None:
    at, rows = docket.first[action.deed], 0
    while at != LAST:
        attempt = attempts.cells[at]
        reserve_rows(table, rows + 1)
        table.cells[ORIGIN, rows], table.cells[1, rows] = at, attempt.row
        fits = truth.population.ids[attempt.row] != NOBODY
        for slot in range(len(action.parameters)):
            cell = _cell_for(truth, action.parameters[slot], attempt.arguments[slot], attempt.row)
            table.cells[2 + slot, rows] = cell
            fits &= cell >= 0
        at, rows = docket.next.cells[at], rows + fits
    table.rows, table.width = rows, 2 + len(action.parameters)


@kernel
def _mark_done(table: Table, attempts: Vector[Attempt]) -> None:
    for row in range(table.rows):
        attempts.cells[table.cells[ORIGIN, row]].outcome = Outcome.DONE


@kernel
def _judge_walks(truth: Truth, walks: Vector[Walk], start: int, end: int) -> None:
    for at in range(start, end):
        walk = walks.cells[at]
        if truth.population.ids[walk.row] == NOBODY:
            walk.outcome = Outcome.UNMET
        else:
            walk.outcome = Outcome.DONE if leads_to(truth, walk.row, walk.target) else Outcome.SHUT


@kernel
def _make_walks(truth: Truth, walks: Vector[Walk]) -> None:
    for walk in live(walks):
        if walk.outcome == Outcome.DONE:
            relocate(truth, walk.row, walk.target)


class Referee:
    """Resolves the walks and attempts of one tick as one round."""

    def __init__(self, context: Context) -> None:
        self._context, self._docket = context, Docket()
        self._deeds: list[tuple[Deed, Signature]] = []
        self.reasons: dict[int, str] = {}
        """Why each REFUSED attempt of the last round was, by its index."""
        self._walk: Deed | None = None
        context.needs(_sort_by_deed, _load, _mark_done, _judge_walks, _make_walks)
        if context.truth.places.capacity:
            self._walk = walk = Deed(context, "go", {"self": "agent", "?to": "place"}, [], [])
            walk.identity = walk.plan.identity("claims", ["self"])
            walk.move(walk.plan.slot("self"), walk.plan.slot("?to"))

    def add(
        self,
        scope: Scope,
        really: Sequence[Node],
        delete: Sequence[Node],
        add: Sequence[Node],
        does: Sequence[Node],
    ) -> int:
        index, vocabulary = len(self._deeds), self._context.vocabulary
        deed = Deed(self._context, "attempt", scope, really, [*delete, *add, *does])
        sought = deed.variables[len(scope) :]
        deed.identity = deed.plan.identity("claims", ["self", *sorted(sought)])
        if sought:
            deed.once_for_each(ORIGIN, 0)
        for nodes, true in (delete, False), (add, True):
            for node in nodes:
                deed.make(node, true)
        deed.does(does)
        deed.table.open(0, deed.plan.width)
        ranges = {
            "place": (PLACE, vocabulary.place_count),
            "agent": (FIRST_AGENT, 0),
            "count": (NUMBER, ENDLESS),
        }
        parameters = [
            ranges.get(sort, (WORD, len(vocabulary.words))) for sort in list(scope.values())[1:]
        ]
        self._deeds.append(
            (deed, Signature(deed=index, parameters=np.array(parameters, Parameter)))
        )
        self._docket.first = np.full(len(self._deeds), LAST, np.int32)
        return index

    def resolve(self, walks: Vector[Walk], attempts: Vector[Attempt]) -> None:
        truth, threads = self._context.truth, self._context.stage.threads
        self.reasons = {}
        deeds = self._loaded(attempts) if attempts.count else []
        if walks.count:
            threads.run(
                _judge_walks, [(truth, walks, *span) for span in threads.split(walks.count)]
            )
            if self._walk:
                deeds.append(self._loaded_walks(self._walk, walks))
        round = Round(self._context, deeds) if deeds else None
        if round:
            round.contend()
            self._report(round, walks, attempts)
        if walks.count and not self._walk:
            _make_walks(truth, walks)
        if round:
            round.commit()

    def _loaded(self, attempts: Vector[Attempt]) -> list[Deed]:
        _sort_by_deed(self._docket, attempts)
        wanted = [self._deeds[index] for index in sorted(self._docket.wanted.values.tolist())]
        for deed, signature in wanted:
            _load(self._context.truth, deed.table, self._docket, attempts, signature)
        return [deed for deed, _ in wanted]

    def _loaded_walks(self, deed: Deed, walks: Vector[Walk]) -> Deed:
        values = np.asarray(walks.values)
        deed.table.load(walks.count, deed.plan.width, [values["row"], values["target"]])
        deed.table.select(values["outcome"] == Outcome.DONE)
        return deed

    def _report(self, round: Round, walks: Vector[Walk], attempts: Vector[Attempt]) -> None:
        for deed, origins, outcomes in round.losers:
            tried = walks.cells if deed is self._walk else attempts.cells
            tried["outcome"][origins] = outcomes
        for deed in round.deeds:
            if deed is not self._walk:
                _mark_done(deed.table, attempts)
        self.reasons = {origin: reason for (_, origin), reason in round.reasons.items()}
