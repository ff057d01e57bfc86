"""Reads a grid's `:blocked`, `:opaque` and `:length`, and keeps the map in step with truth."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from tickwork.core.forms import items_of
from tickwork.core.jit.late import Late
from tickwork.core.kernel import prepare
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import PLACE, SELF
from tickwork.flow.grid import corners
from tickwork.language import tree
from tickwork.language.attributes import PATH_LENGTH
from tickwork.truth.load.kinds import Cohort
from tickwork.truth.load.terrain_reads import CELL, Reads, reads_of
from tickwork.truth.query.context import Context
from tickwork.truth.query.row_eval import RowProgram, Scratch
from tickwork.truth.space.cells import (
    ABSENT,
    EVERYWHERE,
    HERE,
    CellEvaluator,
    flag_cells,
    length_for,
)
from tickwork.truth.space.changing_paths import ChangingPaths
from tickwork.truth.space.distance import goes_round_walls

__all__ = ["CELL", "Terrain"]

SCOPE: Scope = {"self": "agent", CELL: "place"}
FLAGGED = ("blocked", "opaque")

_REFUSED = tree.Draw | tree.Pick | tree.Path | tree.Visible


class Terrain:
    """What can change about the map: its cells and, with `connect` or `disconnect`, its paths."""

    def __init__(
        self,
        context: Context,
        options: Mapping[str, Node],
        noted: Callable[[RowProgram], RowProgram],
    ) -> None:
        self._context, self._options, truth = context, options, context.truth
        self.programs: dict[str, RowProgram] = {}
        """By option."""
        for name, node in options.items():
            with context.stage.mistakes.gather():
                self.programs[name] = noted(_read(context, name, node))
        self._flagged = flagged = self.reads(*FLAGGED)
        self._reaches = np.zeros(len(context.vocabulary.layouts), np.int8)
        self._reaches[list(flagged.local)] = HERE
        # What is true of the walker is never true of nobody in particular.
        impersonal = {term.predicate for term in self.terms(*FLAGGED) if SELF not in term.arguments}
        self._reaches[list(flagged.general & impersonal)] = EVERYWHERE
        is_watched = self._reaches > 0
        self.paths: ChangingPaths | None = None
        if path_length := context.vocabulary.attributes.get(PATH_LENGTH):
            self.paths = ChangingPaths(truth, path_length.predicate)
            is_watched[path_length.predicate] = True
        truth.facts.watched |= is_watched
        truth.values.storage["is_watched"] |= is_watched
        truth.places.flags = np.zeros(truth.places.grid.cells, np.uint8)

    def parts(self, *options: str) -> list[tree.Part]:
        return [
            part for name in options if name in self.programs for part in self.programs[name].tree
        ]

    def reads(self, *options: str) -> Reads:
        return reads_of(self._context.vocabulary, self.parts(*options))

    def terms(self, *options: str) -> list[Term]:
        """The facts and values that these options read."""
        return [
            term for name in options if name in self.programs for term in self.programs[name].terms
        ]

    def facts(self, option: str) -> list[Term]:
        return [term for term in self.terms(option) if not self._is_attribute(term.predicate)]

    def _is_attribute(self, predicate: int) -> bool:
        return self._context.vocabulary.attribute_of(predicate) is not None

    def _evaluator(self, scratch: Scratch) -> CellEvaluator:
        indices = {name: each.index for name, each in self.programs.items()}
        local, _, is_singular, _ = self._flagged
        return CellEvaluator(
            truth=self._context.truth,
            scratch=scratch,
            bindings=np.zeros(len(SCOPE), np.int32),
            reaches=self._reaches,
            local=list(local),
            has_no_bare_cells=is_singular or any(map(self._is_attribute, local)),
            **dict.fromkeys(("blocked", "opaque", "length"), ABSENT) | indices,
        )

    def bind(self, terrain: Late, scratch: Scratch) -> None:
        """Let one thread ask what its steps are like."""
        if self._context.truth.places.has_terrain:
            terrain.bind(length_for, self._evaluator(scratch))

    def prepare(self) -> None:
        if not self.programs:
            return
        scratch = Scratch.of(self._context)
        self._own = self._evaluator(scratch)
        self.bind(self._context.truth.places.terrain, scratch)
        prepare(*[flag_cells] * self._has_flags, *[corners] * ("blocked" in self.programs))

    @property
    def _has_flags(self) -> bool:
        return not self.programs.keys().isdisjoint(FLAGGED)

    def follow_paths(self, everywhere: bool = False) -> None:
        if self.paths:
            self.paths.follow(everywhere)

    def refresh(self, everywhere: bool = False) -> None:
        """Bring the map's ways and `Places.flags` up to date."""
        self.follow_paths(everywhere)
        if self._has_flags:
            self._context.set_tick()
            flag_cells(self._own, everywhere or self._flagged.is_volatile)

    def blocks(self, place: int, row: int) -> Node | None:
        """The grid's `:blocked`, if it holds of a place for the agent in a row."""
        is_blocked = "blocked" in self.programs and not length_for(self._own, place, row)
        return self._options["blocked"] if is_blocked else None

    def check_starts(self, cohorts: Iterable[Cohort]) -> None:
        stage, places = self._context.stage, self._context.truth.population.places
        for cohort in cohorts if "blocked" in self.programs else ():
            rows = range(cohort.first, cohort.first + cohort.count)
            row = next((r for r in rows if self.blocks(int(places[r]), r)), None)
            if row is not None:
                kind = self._context.kinds[cohort.kind].form.options(*stage.agent_options)
                node = (kind | cohort.form.options(*stage.agent_options)).get("at", cohort.form)
                cell = stage.vocabulary.name(PLACE + int(places[row]))
                if cohort.places[row - cohort.first] < 0:
                    raise node.mistake("there is no open cell left for these agents to start in")
                raise node.mistake(f"nobody can start at {cell}, which is blocked")


def _read(context: Context, option: str, node: Node) -> RowProgram:
    conditions, number = ([], node) if option == "length" else (items_of(node), None)
    program = RowProgram(context, dict(SCOPE), conditions, number)
    for part in tree.walk(*program.tree):
        if isinstance(part, _REFUSED):
            raise part.node.mistake(f":{option} cannot depend on chance, on paths or on sight")
        if isinstance(part, tree.Near) and goes_round_walls(context.truth.places, part.hops):
            cause = f"beyond one hop 'near' goes round blocked cells, so :{option} cannot use it"
            raise part.node.mistake(cause)
        if option == "opaque" and "self" in part.mentions:
            raise part.node.mistake("a cell is opaque to all or none, so self has no place here")
    return program
