"""The values that attributes start with: `:start`, the `:values` of agents, and `(fact (= …))`."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np

from tickwork.core.forms import flag, pairs
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT
from tickwork.core.substrate import Stage
from tickwork.truth.load.columns import data, term_with_columns
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.query.context import Context
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.values import write_values

Numbers = Callable[[Any], Any]
"""Gives a value for each of some rows of agents or places, or one value for them all."""


class FirstValues:
    def __init__(self, context: Context, cohorts: Sequence[Cohort]) -> None:
        self._context, self._stage, self._cohorts = context, context.stage, cohorts
        self._agents = max((cohort.first + cohort.count for cohort in cohorts), default=0)
        self._starts: dict[Attribute, Numbers] = {}
        self._facts: list[tuple[Any, Any]] = []
        self.known: list[tuple[Any, Any]] = []
        """Columns of literals and of words, for the values that every mind starts by believing."""
        for attribute in self._stage.vocabulary.attributes.values():
            with self._stage.mistakes.gather():
                self._read_start(attribute)
        self._of_kinds = [self._read_values(kind.form, None) for kind in context.kinds]
        self._of_cohorts = [self._read_values(each.form, each.count) for each in cohorts]

    def _read_start(self, attribute: Attribute) -> None:
        if node := attribute.option("start"):
            rows = self._stage.vocabulary.place_count if attribute.sorts == ("place",) else None
            numbers = self._numbers(attribute, node, rows)
            if attribute in self._context.truth.values.dense_attributes():
                self._starts[attribute] = numbers

    def _read_values(self, form: Form, rows: int | None) -> dict[Attribute, Numbers]:
        values: dict[Attribute, Numbers] = {}
        with self._stage.mistakes.gather():
            for name, node in pairs(form.options(*self._stage.agent_options).get("values")):
                attribute = self._stage.vocabulary.attribute_of_agents(name, values)
                values[attribute] = self._numbers(attribute, node, rows)
        return values

    def _numbers(self, attribute: Attribute, node: Node, rows: int | None) -> Numbers:
        given = _given(self._stage, attribute, node, rows)
        return lambda _: given

    def read_fact(self, form: Form) -> None:
        """`(fact (= cell number))`, in which columns may stand for the arguments and the number."""
        (equation,), options = form.parts(1, "known")
        (cell, number), _ = equation.form().parts(2)
        vocabulary = self._stage.vocabulary
        term, columns = term_with_columns(self._stage, cell.form(), vocabulary.cell)
        attribute = vocabulary.attributes[cell.form().head]
        for argument, sort in zip(term.arguments, attribute.sorts, strict=True):
            last = FIRST_AGENT + self._agents - 1
            if sort == "agent" and np.any(columns.get(argument, argument) > last):
                raise cell.mistake(f"this names an agent beyond the {self._agents:,} of the start")
        literals = np.array(vocabulary.pack(term, columns), np.int64, ndmin=1)
        values = np.empty(len(literals), attribute.dtype)
        values[:] = _given(self._stage, attribute, number, len(literals))
        self._facts.append((literals, (values + 0).view(np.int64)))
        if flag(options, "known"):
            self.known.append(self._facts[-1])

    def begin(self) -> None:
        truth = self._context.truth
        for attribute in truth.values.dense_attributes():
            truth.values.column(attribute)[:] = attribute.start
        for attribute, numbers in self._starts.items():
            if attribute.sorts != ("agent",):
                self._write(np.arange(len(truth.values.column(attribute))), {attribute: numbers})
        for cohort, own in zip(self._cohorts, self._of_cohorts, strict=True):
            rows = np.arange(cohort.first, cohort.first + cohort.count)
            self._write(rows, self.of_kind(cohort.kind) | own)
        for literals, words in self._facts:
            write_values(truth, literals, words)

    def start_new(self, migration: Migration, born: int) -> None:
        """As `begin`, for the attributes, places and agents that a running world has just gained.

        `born` is how many agents there had been before those.
        """
        truth, ids = self._context.truth, np.asarray(self._context.truth.population.ids)
        is_new = migration.sources("predicate") == GONE

        def write(rows: Any, is_fresh: Any, values: dict[Attribute, Numbers]) -> None:
            """A column has a value for each of the rows, so it is worked out for them all."""
            for attribute, numbers in values.items():
                chosen = (rows != NOBODY) & (is_fresh | is_new[attribute.predicate])
                if chosen.any():
                    given = np.broadcast_to(
                        numbers(np.where(rows == NOBODY, rows.max(), rows)), len(rows)
                    )
                    truth.values.column(attribute)[rows[chosen]] = given[chosen] + 0
                    migration.start("value", chosen.sum())

        for attribute in truth.values.dense_attributes():
            if attribute.sorts == ("agent",):
                truth.values.column(attribute)[ids >= born] = attribute.start
            elif attribute in self._starts:
                is_fresh = migration.sources("place") == GONE if attribute.sorts else np.False_
                write(
                    np.arange(len(truth.values.column(attribute))),
                    is_fresh,
                    {attribute: self._starts[attribute]},
                )
        rows = np.full(truth.population.born, NOBODY)
        rows[ids[ids != NOBODY]] = np.flatnonzero(ids != NOBODY)
        for cohort, own in zip(self._cohorts, self._of_cohorts, strict=True):
            members = rows[cohort.first : cohort.first + cohort.count]
            write(members.copy(), np.bool_(cohort.first >= born), self.of_kind(cohort.kind) | own)
            members[:] = NOBODY
        spawned = rows[rows != NOBODY]
        for kind in range(len(self._of_kinds)):
            write(spawned[truth.population.kinds[spawned] == kind], np.False_, self.of_kind(kind))
        for literals, words in self._facts:
            chosen = migration.are_new(literals, born)
            write_values(truth, literals[chosen], words[chosen])

    def of_kind(self, kind: int) -> dict[Attribute, Numbers]:
        starts = {each: start for each, start in self._starts.items() if each.sorts == ("agent",)}
        return starts | self._of_kinds[kind]

    def give(self, kind: int, rows: Any, but: Container[Attribute] = ()) -> None:
        """Start the newborn of a kind."""
        self._write(rows, {each: n for each, n in self.of_kind(kind).items() if each not in but})

    def _write(self, rows: Any, values: dict[Attribute, Numbers]) -> None:
        for attribute, numbers in values.items():
            self._context.truth.values.column(attribute)[rows] = numbers(rows) + 0


def _given(stage: Stage, attribute: Attribute, node: Node, rows: int | None) -> Any:
    """A number or a column. What the attribute could not hold as it is given is a mistake."""
    if not node.is_form("data"):
        return attribute.exactly(node)
    if rows is None:
        raise node.mistake("a column can stand only for the places, or for a group of agents")
    column = data(stage, node, rows)
    if column.dtype.kind not in "biuf":
        raise node.mistake(f"{node} must hold numbers")
    with np.errstate(invalid="ignore"):
        values = column.astype(attribute.dtype)
    fits = (attribute.low <= values) & (values <= attribute.high)
    if not (fits := fits if attribute.is_real else fits & (values == column)).all():
        odd = column[np.argmin(fits)]
        raise node.mistake(f"{node} holds {odd}, but {attribute.describe()}")
    return values
