"""Events: facts that are true for the one tick on which they are emitted."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.marks import Expendable, Refers
from tickwork.core.notation.soundness import require_literals
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form
from tickwork.core.notation.terms import DENIED, FIRST_AGENT, INDEX
from tickwork.core.rows import I4, I8, Row
from tickwork.core.state import Derived, Tables, require, stored
from tickwork.core.substrate import Batch, Effect, Stage, Substrate
from tickwork.truth.load.initial_state import declare_predicate
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import write_facts
from tickwork.truth.substrate import TruthSubstrate

NOWHERE = -1
_OWN_COUNTS = np.zeros(0, np.int64)


class Occurrence(Row):
    """Its place and its doers are taken when it is emitted, since it may be the death of them."""

    literal: I8
    place: I4
    """The first among its arguments, or else where its first agent stands, or else NOWHERE."""
    actor: I4
    """The id of the agent whose action emitted it, or NOBODY."""
    subject: I4
    """The id of the first agent among its arguments, or NOBODY."""


class Events(Tables):
    current: Annotated[Vector[np.int64], Refers("literal"), Expendable()]
    """Those of the last tick, which are true until the next begins."""
    occurrences: Derived[Vector[Occurrence]]


class EventsSubstrate(Substrate):
    state: Events

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.state, self.truth = Events(), stage.get(TruthSubstrate)
        self.predicates: dict[str, int] = {}

    def declare(self) -> None:
        self.stage.read_each("event", self._declare)
        self.stage.governed |= set(self.predicates.values())
        self.stage.verbs["emit"] = lambda form, scope: Emit(self, form, scope)

    def _declare(self, form: Form) -> None:
        predicate = declare_predicate(self.stage.vocabulary, form)
        self.predicates[form.items[1].name()] = predicate
        self.stage.vocabulary.add_word(form.items[1].name(), "event")

    def begin_tick(self) -> None:
        if self.state.current.count:
            write_facts(self.truth.state, self.state.current.values | DENIED, _OWN_COUNTS)
        self.state.current.count = self.state.occurrences.count = 0

    def emit(self, term: Term, batch: Batch) -> None:
        vocabulary, population = self.stage.vocabulary, self.truth.state.population
        layout, made = vocabulary.layouts[term.predicate], np.zeros(batch.rows, Occurrence)
        made["literal"] = vocabulary.pack(term.with_self_named(), batch.columns)
        made["place"], made["actor"], made["subject"] = NOWHERE, NOBODY, NOBODY
        if "self" in batch.columns:
            made["actor"] = batch.columns["self"] - FIRST_AGENT
        if layout["first_agent"] >= 0:
            made["subject"] = batch.column(term.arguments[layout["first_agent"]]) - FIRST_AGENT
        if layout["first_place"] >= 0:
            made["place"] = batch.column(term.arguments[layout["first_place"]]) & INDEX
        elif layout["first_agent"] >= 0:
            rows = [self.truth.row_of(agent) for agent in made["subject"].tolist()]
            made["place"] = population.places[rows]
        literals = np.sort(made["literal"])
        write_facts(self.truth.state, literals, _OWN_COUNTS)
        self.state.current.extend(literals)
        self.state.current.values.sort()
        self.state.occurrences.extend(made)

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        current = stored(snapshot, "current.cells", np.int64, 1)
        require_literals(self.stage.vocabulary, current)
        unpack = self.stage.vocabulary.unpack
        require(
            {unpack(each).predicate for each in current} <= {*self.predicates.values()}, "events"
        )


class Emit(Effect):
    def __init__(self, events: EventsSubstrate, form: Form, scope: Scope) -> None:
        (what,), _ = form.parts(1)
        (what.form().items or [what])[0].one_of("event", events.predicates)
        self._events, self._term = events, events.stage.vocabulary.bound_term(what, scope)

    def refusals(self, batch: Batch) -> dict[int, str]:
        sorts = self._events.stage.vocabulary.predicates[self._term.predicate].sorts
        is_dead = np.zeros(batch.rows, bool)
        for argument, sort in zip(self._term.arguments, sorts, strict=True):
            if sort == "agent":
                is_dead |= self._events.truth.are_dead(batch.column(argument) - FIRST_AGENT)
        return dict.fromkeys(
            np.flatnonzero(is_dead).tolist(), "it names an agent that is not alive"
        )

    def apply(self, batch: Batch) -> None:
        self._events.emit(self._term, batch)
