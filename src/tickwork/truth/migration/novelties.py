"""What a new model brings to a running world: the starting state of its new names, and no more."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import DENIED, FIRST_AGENT, NUMBER, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.truth.load.kinds import Cohort, Kind, Outfit
from tickwork.truth.load.stocks import Stock, top_up
from tickwork.truth.migration.population import cohorts_of
from tickwork.truth.state import NOBODY, Truth
from tickwork.truth.storage.by_row import as_kept
from tickwork.truth.storage.facts import write_facts

_OWN_COUNTS = np.zeros(0, np.int64)


class Novelties:
    """They are written as changes, so that the minds that have them in view perceive them."""

    def __init__(self, stage: Stage, truth: Truth, migration: Migration, born: int) -> None:
        """`born` is how many agents there had been before the new model's."""
        self._stage, self._truth, self._migration, self._born = stage, truth, migration, born

    def start(
        self, facts: Any, stocks: Sequence[Stock], cohorts: Sequence[Cohort], kinds: Sequence[Kind]
    ) -> None:
        facts = facts[(facts & DENIED == 0) & self._migration.are_new(facts, self._born)]
        kept = as_kept(self._truth, self._stage.vocabulary, facts, ())
        write_facts(self._truth, np.sort(kept), _OWN_COUNTS)
        self._migration.start("fact", len(facts))
        for stock in stocks:
            literals = stock.literals(stock.places)
            is_new = self._migration.are_new(literals, self._born)
            write_facts(self._truth, literals[is_new], stock.start[is_new])
            self._migration.start("stock", is_new.sum())
        for cohort in cohorts:
            outfit = cohort.outfit if cohort.first >= self._born else self._new_part(cohort.outfit)
            outfit.give(self._stage, self._truth, cohort.first + np.arange(cohort.count))
        ids, of_kind = (np.asarray(getattr(self._truth.population, f)) for f in ("ids", "kinds"))
        is_spawned = (ids != NOBODY) & (cohorts_of(ids, cohorts) == GONE)
        for kind in kinds:
            own = ids[is_spawned & (of_kind == kind.number)]
            self._new_part(kind.outfit).give(self._stage, self._truth, own)
        top_up(self._truth, facts)

    def _new_part(self, outfit: Outfit) -> Outfit:
        def is_new(term: Term) -> bool:
            literal = self._stage.vocabulary.pack(term, {"self": FIRST_AGENT})
            return bool(self._migration.are_new(np.array([literal]), max(self._born, 1))[0])

        holds = {
            thing: amount
            for thing, amount in outfit.holds.items()
            if is_new(Term(BuiltIn.HOLDS, ("self", thing, NUMBER + 1)))
        }
        return dataclasses.replace(outfit, holds=holds, facts=list(filter(is_new, outfit.facts)))
