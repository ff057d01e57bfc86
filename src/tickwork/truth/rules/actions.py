"""What agents try to do, and what really comes of it."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np

from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.jit.intrinsics import copy_cells, prefetch
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import FIRST_AGENT, FIRST_ATOMS, SELF, WORD
from tickwork.core.rows import I4, Array, Matrix, Row
from tickwork.core.state import Tables
from tickwork.truth.query.bindings import ORIGIN, Bindings, reserve_rows
from tickwork.truth.query.context import Context
from tickwork.truth.rules.claims import FiringResult
from tickwork.truth.rules.effects import Production
from tickwork.truth.rules.rounds import Round
from tickwork.truth.space.movement import fetch_ways, leads_to
from tickwork.truth.state import ENDLESS, NOBODY, Truth
from tickwork.truth.storage.facts import prefetch_about, row_of
from tickwork.truth.storage.population import relocate

__all__ = ["ActionResolver", "Attempt", "FiringResult", "Walk"]

ACTOR = 1
"""The slot of `self`, which the parameters follow."""


class Walk(Row):
    row: I4
    target: I4
    outcome: I4


class Attempt(Row):
    arguments: Annotated[Array[np.int32], ARITY]
    row: I4
    production: I4
    outcome: I4


class Parameter(Row):
    """The atoms that an argument may be."""

    first: I4
    count: I4


class AttemptTable(Tables):
    """A round's attempts, as one table that is sorted by production."""

    table: Bindings
    parameters: Matrix[Parameter]
    """By production. One that is past the last has a `count` of 0."""
    starts: Array[np.int32]
    ends: Array[np.int32]
    wanted: Vector[np.int32]
    """The productions that anybody attempts."""


@kernel(inline=True)
def _is_alive(truth: Truth, row: int) -> bool:
    population = truth.population
    return population.alive == len(population.ids) or population.ids[row] != NOBODY


@kernel(inline=True)
def _cell_for(truth: Truth, parameter: Parameter, atom: int, row: int) -> int:
    """An argument as a table holds it, or -1 if it is dead or of the wrong sort."""
    if parameter.first == FIRST_AGENT:
        return row if atom == SELF else row_of(truth, atom - FIRST_AGENT)
    return atom - parameter.first if 0 <= atom - parameter.first < parameter.count else -1


@kernel
def _allot(attempt_table: AttemptTable, attempts: Vector[Attempt]) -> None:
    """Give each production a run of the table's rows."""
    starts, ends, rows = attempt_table.starts, attempt_table.ends, 0
    for production in range(len(ends)):
        ends[production] = 0
    for attempt in live(attempts):
        ends[attempt.production] += 1
    attempt_table.wanted.count = 0
    for production in range(len(ends)):
        if ends[production]:
            append(attempt_table.wanted, production)
        starts[production], rows = rows, rows + ends[production]
        ends[production] = starts[production]
    reserve_rows(attempt_table.table, rows)


@kernel
def _sort_by_production(
    truth: Truth, attempt_table: AttemptTable, attempts: Vector[Attempt]
) -> None:
    _allot(attempt_table, attempts)
    cells = attempt_table.table.cells
    for at in range(attempts.count):
        attempt = attempts.cells[at]
        attempt.outcome = FiringResult.UNMET
        # The conditions and effects that follow would each wait for these, one attempt at a time.
        prefetch_about(truth, attempt.row)
        prefetch(truth.population.places, attempt.row)
        row, fits = attempt_table.ends[attempt.production], _is_alive(truth, attempt.row)
        cells[ORIGIN, row], cells[ACTOR, row] = at, attempt.row
        for slot in range(attempt_table.parameters.shape[1]):
            parameter = attempt_table.parameters[attempt.production, slot]
            cell = _cell_for(truth, parameter, attempt.arguments[slot], attempt.row)
            cells[ACTOR + 1 + slot, row] = cell
            fits &= (cell >= 0) | (parameter.count == 0)
        attempt_table.ends[attempt.production] += fits


@kernel
def _load(table: Bindings, attempt_table: AttemptTable, production: int, width: int) -> None:
    start, rows = (
        attempt_table.starts[production],
        attempt_table.ends[production] - attempt_table.starts[production],
    )
    reserve_rows(table, rows)
    for slot in range(width):
        copy_cells(table.cells[slot], 0, attempt_table.table.cells[slot], start, rows)
    table.rows, table.width = rows, width


@kernel
def _report(table: Bindings, attempts: Vector[Attempt], contested: bool) -> None:
    """An attempt with several solutions is done if any of them is."""
    for at in range(table.losers.count if contested else 0):
        attempts.cells[table.losers.cells[at].origin].outcome = table.losers.cells[at].outcome
    for row in range(table.rows):
        attempts.cells[table.cells[ORIGIN, row]].outcome = FiringResult.DONE


@kernel
def _judge_walks(truth: Truth, walks: Vector[Walk], start: int, end: int) -> None:
    for at in range(start, end):
        walk, places = walks.cells[at], truth.population.places
        far, near = walks.cells[min(at + 16, end - 1)], walks.cells[min(at + 8, end - 1)]
        fetch_ways(truth, places[far.row], max(places[near.row], 0))
        if not _is_alive(truth, walk.row):
            walk.outcome = FiringResult.UNMET
        else:
            walk.outcome = (
                FiringResult.DONE if leads_to(truth, walk.row, walk.target) else FiringResult.SHUT
            )


@kernel
def _make_walks(truth: Truth, walks: Vector[Walk]) -> None:
    for walk in live(walks):
        if walk.outcome == FiringResult.DONE:
            relocate(truth, walk.row, walk.target)


class ActionResolver:
    """Resolves the walks and attempts of one tick as one round."""

    def __init__(self, context: Context) -> None:
        self._context, self._attempt_table = context, AttemptTable()
        self._productions: list[Production] = []
        self.reasons: dict[int, str] = {}
        """Why each REFUSED attempt of the last round was, by its index, if somebody watches."""
        self._parameters: list[list[tuple[int, int]]] = []
        self._attempt_table.table.open(0, ACTOR + 1 + ARITY)
        self._walk: Production | None = None
        context.needs(_sort_by_production, _load, _report, _judge_walks, _make_walks)
        if context.truth.places.capacity:
            self._walk = walk = Production(context, "go", {"self": "agent", "?to": "place"}, [], [])
            walk.identity = walk.plan.identity("claims", ["self"])
            walk.move(walk.plan.slot("self"), walk.plan.slot("?to"))
            walk.house_arrivals()

    def add(
        self,
        scope: Scope,
        really: Sequence[Node],
        delete: Sequence[Node],
        add: Sequence[Node],
        does: Sequence[Node],
    ) -> int:
        production = Production(self._context, "attempt", scope, really, [*delete, *add, *does])
        sought = production.variables[len(scope) :]
        production.identity = production.plan.identity("claims", ["self", *sorted(sought)])
        if sought:
            production.once_for_each(ORIGIN, 0)
        for nodes, true in (delete, False), (add, True):
            for node in nodes:
                production.make(node, true)
        production.does(does)
        production.table.open(0, production.plan.width)
        self._productions.append(production)
        self._note_parameters(list(scope.values())[1:])
        return len(self._productions) - 1

    def _note_parameters(self, sorts: list[str]) -> None:
        vocabulary = self._context.vocabulary
        sizes = {"place": vocabulary.place_count, "agent": 1, "count": ENDLESS}
        words = len(vocabulary.words)
        ranges = [(FIRST_ATOMS.get(sort, WORD), sizes.get(sort, words)) for sort in sorts]
        self._parameters.append(ranges)

    def _lay_out_attempt_table(self) -> None:
        attempt_table, most = self._attempt_table, max(map(len, self._parameters), default=0)
        padded = [each + [(WORD, 0)] * (most - len(each)) for each in self._parameters]
        attempt_table.parameters = np.array(padded, Parameter)
        attempt_table.starts, attempt_table.ends = np.zeros((2, len(padded)), np.int32)

    def resolve(
        self, walks: Vector[Walk], attempts: Vector[Attempt], other_walks: Callable[[], object]
    ) -> None:
        truth, threads = self._context.truth, self._context.stage.threads
        self.reasons = {}
        productions = self._loaded(attempts) if attempts.count else []
        if walks.count:
            spans = [(0, walks.count)] if truth.places.has_terrain else threads.split(walks.count)
            shares = [(truth, walks, *span) for span in spans]
            threads.run(_judge_walks, shares)
            if self._walk:
                productions.append(self._loaded_walks(self._walk, walks))
        round = Round(self._context, productions) if productions else None
        if round:
            round.contend()
            self._tell_outcomes(round, walks, attempts)
        if walks.count and not self._walk:
            _make_walks(truth, walks)
        other_walks()
        if round:
            round.commit()

    def _loaded(self, attempts: Vector[Attempt]) -> list[Production]:
        if len(self._attempt_table.starts) < len(self._productions):
            self._lay_out_attempt_table()
        _sort_by_production(self._context.truth, self._attempt_table, attempts)
        productions = []
        for index in self._attempt_table.wanted.values.tolist():
            productions.append(production := self._productions[index])
            _load(production.table, self._attempt_table, index, ACTOR + len(production.given))
        return productions

    def _loaded_walks(self, production: Production, walks: Vector[Walk]) -> Production:
        values = np.asarray(walks.values)
        production.table.load(walks.count, production.plan.width, [values["row"], values["target"]])
        production.table.select(values["outcome"] == FiringResult.DONE)
        return production

    def _tell_outcomes(self, round: Round, walks: Vector[Walk], attempts: Vector[Attempt]) -> None:
        for production in round.productions:
            if production is not self._walk:
                _report(production.table, attempts, round.was_contested)
            elif round.was_contested:
                losers = np.asarray(production.table.losers.values)
                walks.cells["outcome"][losers["origin"]] = losers["outcome"]
        self.reasons = {origin: reason for (_, origin), reason in round.reasons.items()}
