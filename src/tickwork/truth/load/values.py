"""The values that attributes start with: `:start`, the `:values` of agents, and `(fact (= …))`."""

import graphlib
import itertools
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

import numpy as np

from tickwork.core.forms import flag, pairs
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import FIRST_AGENT, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.language import columns, tree
from tickwork.language.reader import Reader
from tickwork.truth.load.columns import data, term_with_columns
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.query.context import Context
from tickwork.truth.query.metrics import Observed
from tickwork.truth.rules.assignments import KERNELS, CellUpdate, writable, write
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.value_store import OWNERS, Initial
from tickwork.truth.storage.values import write_values

_TITLE = "a first value"
_HOLDERS: dict[tuple[str, ...], Scope] = {
    ("agent",): {"self": "agent"},
    ("place",): {"?place": "place"},
}


class FirstValue:
    """A number, a column, or an expression that is worked out once for each holder."""

    def __init__(
        self, context: Context, attribute: Attribute, node: Node, rows: int | None, scope: Scope
    ) -> None:
        self._context, self.attribute, self.node, self._scope = context, attribute, node, scope
        self.reads: set[int] = set()
        self._computed: Observed | None = None
        context.needs(*KERNELS)
        if isinstance(node, Number) or node.is_form("data"):
            self._given = _given(context.stage, attribute, node, rows)
        else:
            name = f"start {attribute.name}" if scope else f"start {attribute.name} {node.offset}"
            self._computed = Observed(context, name, scope, node, whole=not attribute.is_real)
            terms = tree.terms_read(self._computed.tree, places=["?place"])
            self.reads = {term.predicate for term in terms}

    def numbers(self, cells: Any, chosen: Any = slice(None)) -> Any:
        """A column has a value for each of the cells, whichever are chosen."""
        if self._computed is None:
            return columns.broadcast(self._given, len(cells))[chosen]
        own = cells[chosen]
        value = self._computed.over(len(own), *[own] * len(self._scope))
        return writable(self._context, self.attribute, value, len(own), _TITLE, self.node)

    def write(self, cells: Any, chosen: Any = slice(None)) -> None:
        """The cells are positions in a dense column."""
        if len(own := np.asarray(cells[chosen], np.int32)):
            numbers = self.numbers(cells, chosen)
            write(self._context, CellUpdate(self.attribute, own, numbers, False, _TITLE, self.node))


def _in_order(values: Mapping[Attribute, FirstValue]) -> list[FirstValue]:
    """Each comes after those that it reads, as in `:values (hp (strength self) strength 9)`."""
    needs = {
        value: [other for other in values.values() if other.attribute.predicate in value.reads]
        for value in values.values()
    }
    if not any(needs.values()):
        return list(needs)
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as cycle:
        first = cycle.args[1][0]
        cause = f"the first value of '{first.attribute.name}' depends on itself"
        raise first.node.mistake(cause) from None


class FirstValues:
    def __init__(self, context: Context, cohorts: Sequence[Cohort]) -> None:
        self._context, self._stage, self._cohorts = context, context.stage, cohorts
        self._agents = max((cohort.first + cohort.count for cohort in cohorts), default=0)
        self._starts: dict[Attribute, FirstValue] = {}
        self._facts: list[tuple[Any, Any]] = []
        self.known: list[tuple[Any, Any]] = []
        """Columns of literals and of words, for the values that every mind starts by believing."""
        for attribute in self._stage.vocabulary.attributes.values():
            with self._stage.mistakes.gather():
                self._read_start(attribute)
        starts = {each: start for each, start in self._starts.items() if each.sorts == ("agent",)}
        self._of_others = self._ordered({a: v for a, v in self._starts.items() if a not in starts})
        attributes = self._stage.vocabulary.attributes.values()
        of_agents = {BuiltIn.AT_AGENT, *(a.predicate for a in attributes if a.sorts == ("agent",))}
        for value in self._of_others:
            if value.reads & of_agents:
                with self._stage.mistakes.gather():
                    raise value.node.mistake(
                        "agents start after places and the world, so this cannot read them"
                    )
        of_kinds = [starts | self._read_values(kind.form, None) for kind in context.kinds]
        self._of_kinds = [self._ordered(values) for values in of_kinds]
        self._of_cohorts = [
            self._ordered(of_kinds[each.kind] | self._read_values(each.form, each.count))
            for each in cohorts
        ]

    def _ordered(self, values: Mapping[Attribute, FirstValue]) -> list[FirstValue]:
        with self._stage.mistakes.gather():
            return _in_order(values) if values else []
        return []

    def _read_start(self, attribute: Attribute) -> None:
        node = attribute.option("start")
        if node is None or (isinstance(node, Number) and attribute.sorts not in OWNERS):
            return
        if attribute.sorts not in OWNERS:
            return self._read_sparse_start(attribute, node)
        rows = self._stage.vocabulary.place_count if attribute.sorts == ("place",) else None
        scope = _HOLDERS.get(attribute.sorts, {})
        self._starts[attribute] = FirstValue(self._context, attribute, node, rows, scope)

    def _read_sparse_start(self, attribute: Attribute, node: Node) -> None:
        """A cell that was never written takes no room, so its value must follow from its name."""
        reader, values = Reader(self._stage, "", {}, [node]), self._context.truth.values
        number = reader.number(node)
        is_drawn = node.is_form("uniform", "normal") and tree.is_random(number)
        nodes = node.form().arguments(2, 2) if is_drawn else (node, node)
        first, second = (reader.number(each) for each in nodes)
        if not (isinstance(first, tree.Constant) and isinstance(second, tree.Constant)):
            cause = "unless it is of one agent, one place or the world, an attribute's :start must"
            raise node.mistake(f"{cause} be a constant, or a uniform or a normal of constants")
        is_normal, storage = is_drawn and node.is_form("normal"), np.asarray(values.storage)
        is_die = is_drawn and not attribute.is_real and second.type == first.type == tree.Type.WHOLE
        scale = second.value if is_normal else second.value - first.value + is_die
        if not all(-(2**53) <= each <= 2**53 for each in (first.value, scale)):
            raise node.expected(f"a start within ±{2**53:,}")
        row = storage[attribute.predicate]
        row["start"] = Initial.NORMAL if is_normal else Initial.UNIFORM
        row["draws"] = self._stage.lasting_purpose(f"start {attribute.name}")
        firsts, vocabulary = self._stage.firsts, self._stage.vocabulary
        if is_drawn and firsts.patches:
            values.word_keys, values.place_keys = (
                firsts.word_keys(vocabulary),
                firsts.place_keys(vocabulary),
            )
        row["first"], row["second"] = np.array([first.value, scale], np.float64).view(np.int64)

    def _read_values(self, form: Form, rows: int | None) -> dict[Attribute, FirstValue]:
        values: dict[Attribute, FirstValue] = {}
        with self._stage.mistakes.gather():
            for name, node in pairs(form.options(*self._stage.agent_options).get("values")):
                each = self._stage.vocabulary.attribute_of_agents(name, values)
                values[each] = FirstValue(self._context, each, node, rows, _HOLDERS[each.sorts])
        return values

    def read_fact(self, form: Form) -> None:
        """`(fact (= cell number))`, in which columns may stand for the arguments and the number."""
        (equation,), options = form.parts(1, "known")
        (cell, number), _ = equation.form().parts(2)
        vocabulary = self._stage.vocabulary
        term, given = term_with_columns(self._stage, cell.form(), vocabulary.cell)
        attribute = vocabulary.attribute_at(term.predicate)
        for argument, sort in zip(term.arguments, attribute.sorts, strict=True):
            last = FIRST_AGENT + self._agents - 1
            if sort == "agent" and np.any(given.get(argument, argument) > last):
                raise cell.mistake(f"this names an agent beyond the {self._agents:,} of the start")
        literals = np.array(vocabulary.pack(term, given), np.int64, ndmin=1)
        value = FirstValue(self._context, attribute, number, len(literals), {})
        if value.reads:
            raise number.mistake("a fact cannot depend on the world; use :start, :values or a law")
        numbers = np.clip(value.numbers(literals), attribute.low, attribute.high)
        self._facts.append((literals, (numbers.astype(attribute.dtype) + 0).view(np.int64)))
        if flag(options, "known"):
            self.known.append(self._facts[-1])

    def begin(self, place_agents: Callable[[], None]) -> None:
        """Where an agent can be placed may depend on values, and its values on where it is."""
        for attribute in self._context.truth.values.dense_attributes():
            self._context.truth.values.column(attribute)[:] = attribute.start
        for value in self._of_others:
            if not isinstance(value.node, Number):
                value.write(np.arange(len(self._context.truth.values.column(value.attribute))))
        self._write_facts()
        waiting = []
        for cohort, values in zip(self._cohorts, self._of_cohorts, strict=True):
            rows = np.arange(cohort.first, cohort.first + cohort.count) if values else None
            early = list(itertools.takewhile(lambda v: BuiltIn.AT_AGENT not in v.reads, values))
            for value in early:
                value.write(rows)
            waiting += [(value, rows) for value in values[len(early) :]]
        self._write_facts()
        place_agents()
        for value, rows in waiting:
            value.write(rows)
        if waiting:
            self._write_facts()

    def _write_facts(self) -> None:
        """They come last, so that nothing replaces them, and first, for the rest to read."""
        for literals, words in self._facts:
            write_values(self._context.truth, literals, words)

    def give(self, kind: int, rows: Any, but: Container[Attribute] = ()) -> None:
        """Start the newborn of a kind, who have been placed and have the plain starts."""
        for value in self._of_kinds[kind]:
            if value.attribute not in but:
                value.write(rows)

    def start_new(self, migration: Migration, born: int) -> None:
        """As `begin`, for the attributes, places and agents that a running world has just gained.

        `born` is how many agents there had been before those.
        """
        truth, ids = self._context.truth, np.asarray(self._context.truth.population.ids)
        is_new = migration.sources("predicate") == GONE

        def start(cells: Any, is_fresh: Any, values: Sequence[FirstValue]) -> None:
            for value in values:
                chosen = (cells != NOBODY) & (is_fresh | is_new[value.attribute.predicate])
                value.write(cells, chosen)
                migration.start("value", chosen.sum())

        for attribute in truth.values.dense_attributes():
            if attribute.sorts == ("agent",):
                truth.values.column(attribute)[ids >= born] = attribute.start
        for value in self._of_others:
            is_fresh = migration.sources("place") == GONE if value.attribute.sorts else False
            start(np.arange(len(truth.values.column(value.attribute))), is_fresh, [value])
        rows = np.full(truth.population.born, NOBODY)
        rows[ids[ids != NOBODY]] = np.flatnonzero(ids != NOBODY)
        for cohort, values in zip(self._cohorts, self._of_cohorts, strict=True):
            members = rows[cohort.first : cohort.first + cohort.count]
            start(members, cohort.first >= born, values)
            members[:] = NOBODY
        spawned = rows[rows != NOBODY]
        for kind, values in enumerate(self._of_kinds):
            start(spawned[truth.population.kinds[spawned] == kind], False, values)
        for literals, words in self._facts:
            chosen = migration.are_new(literals, born)
            write_values(truth, literals[chosen], words[chosen])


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
