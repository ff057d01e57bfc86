"""The queue in, as daemons and filters that are written in Python read and change it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import (
    COUNTED,
    DENIED,
    FIRST_AGENT,
    MOST_COUNT,
    NUMBER,
    PREDICATE_SHIFT,
    SELF,
)
from tickwork.core.rows import Array
from tickwork.core.substrate import Batch
from tickwork.embodiment.acting.orders import slot_of
from tickwork.embodiment.sensing.filters import settle_age
from tickwork.embodiment.state import Worker
from tickwork.logic.knowledge import OUT_OF_VIEW
from tickwork.logic.matching import atoms_in, subject
from tickwork.minds.state import Percept, Seen, has_literal
from tickwork.minds.traits import BODY, NONE

POSITION, ENDED = "percept", "ended"
"""The columns that `matching` adds to those of `self` and the variables."""


@kernel
def address(worker: Worker, percepts: Array[Percept], agents: Array[np.int64]) -> None:
    for at in range(len(percepts)):
        percepts[at].mind = slot_of(worker, agents[at] - FIRST_AGENT)
        settle_age(worker, percepts[at])


class PythonHooks:
    """One function's turn at the queue. Nothing changes until `commit`."""

    def __init__(self, vocabulary: Vocabulary, workers: Sequence[Worker]) -> None:
        self._vocabulary, self._workers, self._minds = vocabulary, workers, workers[0].bodies.minds
        queues = [np.asarray(worker.context.percepts.values) for worker in workers]
        self._percepts = np.concatenate(queues)
        self._kept = np.ones(len(self._percepts), bool)
        self._made: list[tuple[Any, Any]] = []
        """New percepts, and the positions in the queue that they take."""

    def matching(self, pattern: Term) -> Batch:
        """The percepts that fit. A fact's pattern also fits the percept that it has ended."""
        literals = self._percepts["literal"]
        is_fact = has_literal(self._percepts["form"]) & self._kept
        found = np.flatnonzero(is_fact & (literals >> PREDICATE_SHIFT == pattern.predicate))
        literals, slots = literals[found], self._percepts["mind"][found]
        selves = np.asarray(self._minds.rows)["id"][slots].astype(np.int64) + FIRST_AGENT
        columns, fits = {"self": selves, POSITION: found}, np.ones(len(found), bool)
        is_denial = literals & DENIED != 0
        for position, argument in enumerate(pattern.arguments):
            atoms = atoms_in(self._vocabulary, literals, pattern.predicate, position)
            atoms = np.where(atoms == SELF, selves, atoms)
            if isinstance(argument, str):
                fits &= columns.setdefault(argument, atoms) == atoms
            elif argument > NUMBER:
                is_denial |= atoms < argument
            else:
                fits &= atoms == (selves if argument == SELF else argument)
        fits &= is_denial | (not pattern.negated)
        columns[ENDED] = is_denial & (not pattern.negated)
        return Batch(len(found), columns).select(fits)

    def drop(self, batch: Batch) -> None:
        self._kept[batch.columns[POSITION]] = False

    def rewrite(self, batch: Batch, term: Term) -> None:
        """When what was rewritten ends, so does what it was rewritten as."""
        self.drop(batch)
        if term.negated:
            batch = batch.select(~batch.columns[ENDED])
        percepts = self._percepts[batch.columns[POSITION]]
        literals = self._literals(term, batch)
        percepts["literal"] = np.where(batch.columns[ENDED], self._none_of(term, batch), literals)
        self._add(percepts, batch, batch.columns[POSITION])

    def invent(self, batch: Batch, term: Term, source: int) -> None:
        """Nothing will end such a percept, so it ages from this tick on."""
        percepts = np.zeros(batch.rows, Percept)
        percepts["literal"], percepts["source"] = self._literals(term, batch), source
        percepts["tick"], percepts["place"] = self._minds.tick, OUT_OF_VIEW
        percepts["form"], percepts["sense"] = Seen.FACT, BODY
        self._add(percepts, batch, np.full(batch.rows, len(self._percepts)))

    def commit(self) -> None:
        if not self._made and self._kept.all():
            return
        kept = self._percepts[self._kept], np.flatnonzero(self._kept)
        percepts, positions = map(np.concatenate, zip(kept, *self._made, strict=True))
        percepts = percepts[np.lexsort((positions, percepts["mind"]))]
        self._minds.wakes[percepts["mind"]] = 0
        for worker in self._workers:
            worker.context.percepts.count = 0
            start, stop = np.searchsorted(percepts["mind"], [worker.start, worker.stop])
            worker.context.percepts.extend(percepts[start:stop])

    def _add(self, percepts: Any, batch: Batch, positions: Any) -> None:
        address(self._workers[0], percepts, np.array(batch.columns["self"], np.int64))
        has_mind = percepts["mind"] != NONE
        self._made.append((percepts[has_mind], positions[has_mind]))

    def _literals(self, term: Term, batch: Batch) -> Any:
        """As each row's mind would put it. A count of 0 makes it a denial."""
        columns = [batch.column(argument) for argument in term.arguments]
        columns = [np.where(atoms == batch.columns["self"], SELF, atoms) for atoms in columns]
        is_none = np.zeros(batch.rows, bool)
        if term.predicate in COUNTED:
            is_none = columns[-1] <= NUMBER
            columns[-1] = np.clip(columns[-1], NUMBER + 1, NUMBER + MOST_COUNT)
        named = {f"?{position}": atoms for position, atoms in enumerate(columns)}
        return self._vocabulary.pack(term._replace(arguments=tuple(named)), named) | is_none

    def _none_of(self, term: Term, batch: Batch) -> Any:
        return self._literals(subject(term), batch) | DENIED
