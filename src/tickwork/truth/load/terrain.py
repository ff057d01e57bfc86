"""Reads a grid's `:blocked`, `:opaque` and `:length`, and finds what they depend on."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import items_of
from tickwork.core.jit.late import Late
from tickwork.core.kernel import prepare
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import PLACE, SELF
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.query.context import Context
from tickwork.truth.query.row_eval import RowProgram, Scratch
from tickwork.truth.space.surveyor import ABSENT, EVERYWHERE, HERE, Surveyor, flag_cells, survey

CELL = "?p"
SCOPE: Scope = {"self": "agent", CELL: "place"}


class Terrain:
    def __init__(
        self,
        context: Context,
        options: Mapping[str, Node],
        condition: Callable[[Sequence[Node], Scope], RowProgram],
    ) -> None:
        self._context, self.options = context, options
        self._conditions: dict[str, RowProgram] = {}
        for name in options.keys() & {"blocked", "opaque"}:
            with context.stage.mistakes.gather():
                self._conditions[name] = condition(items_of(options[name]), dict(SCOPE))
        if any(SELF in term.arguments for term in self.terms("opaque")):
            with context.stage.mistakes.gather():
                raise options["opaque"].mistake(
                    "a cell is opaque to all or none, so self has no place here"
                )
        self._reaches = np.zeros(len(context.vocabulary.layouts), np.int8)
        for term in self.terms("blocked", "opaque"):
            if SELF not in term.arguments:
                reach = HERE if self.is_local(term) else EVERYWHERE
                self._reaches[term.predicate] = max(self._reaches[term.predicate], reach)
        truth = context.truth
        truth.facts.watched |= self._reaches > 0
        truth.values.storage["is_watched"] |= self._reaches > 0
        truth.places.flags = np.zeros(truth.places.grid.cells, np.uint8)

    def terms(self, *options: str) -> list[Term]:
        """The facts and values that these options read."""
        read = (self._conditions[name] for name in options if name in self._conditions)
        return [term for each in read for term in each.terms]

    def facts(self, option: str) -> list[Term]:
        attribute_of = self._context.vocabulary.attribute_of
        return [term for term in self.terms(option) if not attribute_of(term.predicate)]

    def is_volatile(self, option: str) -> bool:
        return False

    def is_local(self, term: Term) -> bool:
        """Whether it is kept at the cell."""
        place = self._context.vocabulary.layouts["first_place"][term.predicate]
        return bool(place >= 0 and term.arguments[place] == CELL)

    def _surveyor(self, scratch: Scratch) -> Surveyor:
        indices = {name: each.index for name, each in self._conditions.items()}
        return Surveyor(
            truth=self._context.truth,
            scratch=scratch,
            bindings=np.zeros(limits.VARIABLES, np.int32),
            reaches=self._reaches,
            **dict.fromkeys(("blocked", "opaque", "length"), ABSENT) | indices,
        )

    def bind(self, terrain: Late, scratch: Scratch) -> None:
        """Let one thread ask what its steps are like."""
        if self.options.keys() & {"blocked", "length"}:
            terrain.bind(survey, self._surveyor(scratch))

    def prepare(self, scratch: Scratch) -> None:
        self._own = self._surveyor(scratch)
        self.bind(self._context.truth.places.terrain, scratch)
        prepare(*[flag_cells] * bool(self._conditions))

    def refresh(self, everywhere: bool = False) -> None:
        """Bring `Places.flags` up to date."""
        if self._conditions:
            flag_cells(self._own, everywhere)

    def check_starts(self, cohorts: Iterable[Cohort]) -> None:
        stage, places = self._context.stage, self._context.truth.population.places
        for cohort in cohorts if "blocked" in self._conditions else ():
            rows = range(cohort.first, cohort.first + cohort.count)
            row = next((r for r in rows if not survey(self._own, int(places[r]), r)), None)
            if row is not None:
                kind = self._context.kinds[cohort.kind].form.options(*stage.agent_options)
                node = (kind | cohort.form.options(*stage.agent_options)).get("at", cohort.form)
                cell = stage.vocabulary.name(PLACE + int(places[row]))
                if cohort.places[row - cohort.first] < 0:
                    raise node.mistake("there is no open cell left for these agents to start in")
                raise node.mistake(f"nobody can start at {cell}, which is blocked")
