"""The substrate of what is really so. It reads its forms, runs the laws and answers the minds."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from tickwork.core.containers.numbering import number_rows
from tickwork.core.containers.texts import join_texts
from tickwork.core.containers.vector import Vector
from tickwork.core.copies import copy_state
from tickwork.core.forms import items_of
from tickwork.core.kernel import prepare
from tickwork.core.migration.migration import Migration
from tickwork.core.migration.patch import Patch
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import DENIED, BuiltIn
from tickwork.core.state import Snapshot
from tickwork.core.substrate import Measure, Roster, Stage, Substrate
from tickwork.flow.columns import distinct
from tickwork.language.attributes import PATH_LENGTH
from tickwork.language.formulas import declare_formula
from tickwork.language.reader import ASSIGNMENTS, FUNCTIONS, PATH_EFFECTS, VERBS, check_formulas
from tickwork.language.space import extent_of
from tickwork.truth.load.columns import draw_each
from tickwork.truth.load.gates import Gates
from tickwork.truth.load.initial_state import (
    check_ids,
    check_room,
    declare_names,
    mentions_holdings,
    place_by_lot,
    populate,
)
from tickwork.truth.load.kinds import Cohort, Kind, declare_cast, read_cohort, read_kinds
from tickwork.truth.load.map import (
    build_map,
    declare_changing_paths,
    declare_map,
    refuse_path_effect,
)
from tickwork.truth.load.stocks import Stock, read_facts, regrow, regrowths, top_up
from tickwork.truth.load.terrain import Terrain
from tickwork.truth.load.tiles import tile_facts
from tickwork.truth.load.values import FirstValues
from tickwork.truth.migration.facts import carried_facts, dense_layout, had_rows
from tickwork.truth.migration.novelties import Novelties
from tickwork.truth.migration.population import Recasting, roster_for
from tickwork.truth.migration.snapshot import carried_without_facts
from tickwork.truth.migration.values import carried_cells
from tickwork.truth.query.bindings import gather, pair_with_each
from tickwork.truth.query.context import Context, Questions
from tickwork.truth.query.expressions import draw_reals
from tickwork.truth.query.fusion import run_steps
from tickwork.truth.query.joins import look_up, match, occupying, of_kind, scan, standing
from tickwork.truth.query.metrics import Query, read_measure
from tickwork.truth.query.row_eval import RowProgram, Scratch
from tickwork.truth.rules.actions import ActionResolver, Attempt, Walk
from tickwork.truth.rules.assignments import KERNELS
from tickwork.truth.rules.claims import (
    CONTEST,
    claim_absence,
    claim_cells,
    claim_each,
    claim_entry,
    claim_facts,
    claim_load,
    claim_room,
)
from tickwork.truth.rules.commit import bear_each, bury_each, move_each, write_each
from tickwork.truth.rules.diffusion import fadings
from tickwork.truth.rules.laws import Law, enforce, in_phases
from tickwork.truth.rules.rounds import VerbCommand
from tickwork.truth.space.continuous import Continuum
from tickwork.truth.space.distance import count_around, spread, take_census
from tickwork.truth.space.movement import choose_neighbours
from tickwork.truth.space.scatter import SCATTER
from tickwork.truth.state import ENDLESS, Changes, Truth
from tickwork.truth.storage.by_row import as_kept
from tickwork.truth.storage.changes import collect
from tickwork.truth.storage.columns import count_each
from tickwork.truth.storage.facts import count_of, row_of, write_facts
from tickwork.truth.storage.names import recall_names
from tickwork.truth.storage.population import reindex, sort_occupants
from tickwork.truth.storage.values import collect_values, value_of, write_value, write_values
from tickwork.truth.validation import validate
from tickwork.truth.view import Window, view

_OWN_COUNTS = np.zeros(0, np.int64)

_IDS_PER_LOOKUP = 200
"""NumPy scans about so many ids in the time that it takes to look one agent up."""


class TruthSubstrate(Substrate, Questions):
    state: Truth

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.state = Truth(seed=stage.seed)
        self.changes = Changes()
        self.cohorts: list[Cohort] = []
        self.context = Context(stage, self.state, self)
        self.laws: dict[str, Law] = {}
        self._stocks: list[Stock] = []
        self._facts: list[Any] = []
        self._indexes_agents = False
        self._first_ids = 0
        self.continuum: Continuum | None = None

    @property
    def kinds(self) -> list[Kind]:
        return self.context.kinds

    def declare(self) -> None:
        stage, population = self.stage, self.state.population
        stage.read_each("formula", lambda form: declare_formula(stage.vocabulary, form))
        self._terrain_options = declare_map(stage, self.state.places)
        stage.vocabulary.wraps = bool(self.state.places.grid.wraps)
        declare_names(stage)
        for form in stage.each("space"):
            stage.vocabulary.extent = extent_of(form)
            self.continuum = Continuum(self.state, stage.vocabulary)
        declare_changing_paths(stage)
        self._cast = declare_cast(stage)
        attributes, formulas = stage.vocabulary.attributes, stage.vocabulary.formulas
        verbs, numbers = (
            VERBS + ASSIGNMENTS * bool(attributes) + PATH_EFFECTS * (PATH_LENGTH in attributes),
            [*FUNCTIONS, *attributes, *formulas],
        )
        stage.verbs |= dict.fromkeys(PATH_EFFECTS, refuse_path_effect)
        stage.verbs |= dict.fromkeys(verbs, functools.partial(VerbCommand, self.context))
        stage.measures |= dict.fromkeys(numbers, functools.partial(read_measure, self.context))
        stage.measures["count-firings"] = self._count_firings
        stage.tallies["spawn"] = lambda: population.born - self._founders
        stage.tallies["remove"] = lambda: population.born - population.alive
        stage.tallies["law"] = lambda: int(self.state.firings.sum())

    def build(self) -> None:
        stage, context = self.stage, self.context
        self.gate_conditions = Gates(context, self.condition)
        build_map(stage, self.state.places, self.gate_conditions)
        self.gates = [gate.facts for gate in self.gate_conditions]
        """By key, each as literals. Minds add those that stand for its other conditions."""
        self.state.facts.lay_out(stage.vocabulary, mentions_holdings(stage))
        self.state.values.lay_out(stage.vocabulary)
        check_formulas(stage)
        kinds = read_kinds(stage)
        context.kinds = list(kinds.values())
        self.state.population.kind_atoms = np.array([kind.atom for kind in self.kinds], np.int32)
        for form, first, count in self._cast:
            with stage.mistakes.gather():
                self.cohorts.append(read_cohort(stage, kinds, form, first, count))
        self._first_ids = max((first + count for _, first, count in self._cast), default=0)
        self._founders = stage.roster.founders if stage.roster else self._first_ids
        check_room(stage, self.state.places, self.cohorts)
        with stage.mistakes.gather():
            check_ids(stage, self.cohorts)
        outfits = [kind.outfit for kind in self.kinds] + [cohort.outfit for cohort in self.cohorts]
        context.anyone_is_bounded = any(outfit.carries != ENDLESS for outfit in outfits)
        self.first_values = FirstValues(context, self.cohorts)
        context.give_values = self.first_values.give
        self.terrain = Terrain(context, self._terrain_options, self._noted)
        context.refresh_terrain, context.follow_paths = (
            self.terrain.refresh,
            self.terrain.follow_paths,
        )
        self._fadings = fadings(context)
        stage.read_each("tiles", self._read_tiles)
        stage.read_each("fact", self._read_fact)
        known = (literals for literals, is_known in self._facts if is_known)
        self.known = distinct(np.concatenate([_OWN_COUNTS, *known]))
        earlier, facts = Counter[int](), [literals for literals, _ in self._facts]
        stage.read_each("stock", lambda f: self._stocks.append(Stock(stage, f, earlier, facts)))
        stage.read_each("law", self._read_law)
        self._phases = in_phases(list(self.laws.values()))
        self._regrowths = regrowths(self._stocks)
        self._until: Query | None = None
        if "until" in stage.settings:
            self._until = Query(context, items_of(stage.settings["until"]))

    def _read_tiles(self, form: Form) -> None:
        for fact in tile_facts(self.stage, form):
            self._read_fact(fact)

    def _read_fact(self, form: Form) -> None:
        if form.arguments(1, 1)[0].is_form("="):
            self.first_values.read_fact(form)
        else:
            self._facts.append(read_facts(self.stage, form, self._first_ids))

    def _read_law(self, form: Form) -> None:
        law = Law(self.context, form, len(self.laws))
        if self.laws.setdefault(law.name, law) is not law:
            raise form.items[1].mistake(f"the law '{law.name}' is declared twice")

    def _count_firings(self, form: Form) -> Measure:
        law = form.parts(1)[0][0].lookup("law", self.laws)
        return lambda: int(self.state.firings[law.index])

    def prepare(self) -> None:
        prepare(collect, write_facts, top_up, row_of, draw_each, *SCATTER, *self.context.kernels)
        prepare(*[regrow] * bool(self._regrowths), *[sort_occupants] * self._indexes_agents)
        if self.continuum:
            self.continuum.prepare()
        self.gate_conditions.prepare()
        self.terrain.prepare()
        if self.state.values.attributes:
            prepare(collect_values, write_values, value_of, write_value)

    def prepare_for_anything(self) -> None:
        """Also compile what the world's own forms do not need, but a command or a query may."""
        prepare(gather, pair_with_each, scan, look_up, match, of_kind, standing, occupying)
        prepare(spread, take_census, count_around, choose_neighbours)
        prepare(*CONTEST, claim_each, claim_facts, write_each, move_each, bear_each, bury_each)
        prepare(claim_absence, *[claim_room] * bool(self.state.places.capacity))
        prepare(*[claim_entry] * self.state.places.has_terrain)
        prepare(count_each, number_rows, join_texts, count_of)
        if self.state.values.attributes:
            prepare(*KERNELS, claim_cells, draw_reals, run_steps)
        prepare(*[claim_load] * self.context.anyone_is_bounded)

    def begin(self) -> None:
        truth = self.state
        truth.firings = np.zeros(len(self.laws), np.int64)
        with self.unwatched():
            populate(truth, self.cohorts)
            literals = np.concatenate([_OWN_COUNTS, *(literals for literals, _ in self._facts)])
            write_facts(truth, np.sort(literals[literals & DENIED == 0]), _OWN_COUNTS)
            for stock in self._stocks:
                stock.lay(truth)
            for cohort in self.cohorts:
                ids = np.arange(cohort.first, cohort.first + cohort.count)
                cohort.outfit.give(self.stage, truth, ids)
            top_up(truth, literals)
            self.first_values.begin(lambda: place_by_lot(truth))
            self.settle(afresh=True)
        self.terrain.check_starts(self.cohorts)
        self.terrain.refresh(everywhere=True)
        self._index_agents()

    @contextlib.contextmanager
    def unwatched(self) -> Iterator[None]:
        """What is written in the block is how the world began, and not a change."""
        truth = self.state
        journal, watched = truth.journal.open, truth.facts.watched
        truth.journal.open, truth.facts.watched = False, np.zeros_like(watched)
        sensed = truth.values.storage["is_watched"].copy()
        truth.values.storage["is_watched"] = False
        yield
        truth.values.storage["is_watched"] = sensed
        truth.journal.open, truth.facts.watched = journal, watched

    def step(self) -> None:
        self.settle()
        for laws in self._phases:
            enforce(self.context, laws)
            self.settle()
        for fading in self._fadings:
            fading.step()
        for timer, key, gain, places, full in self._regrowths:
            if timer.rings(self.stage.tick):
                regrow(self.state, key, places, full, gain)

    def settle(self, afresh: bool = False) -> None:
        """In a continuous space, make each agent's place and coordinates agree."""
        if self.continuum:
            self.continuum.settle(afresh)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        self._reindex()

    def copy_from(self, other: Self) -> None:
        copy_state(self.state, other.state, self.stage.threads)
        self._reindex()

    def _reindex(self) -> None:
        reindex(self.state)
        recall_names(self.state, self.stage.vocabulary)
        self.settle(afresh=True)
        self.terrain.refresh(everywhere=True)
        self._index_agents()

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        validate(self.state, self.stage, snapshot)

    def numberings(self) -> Mapping[str, Sequence[str]]:
        return {"law": list(self.laws)}

    def layout(self) -> Mapping[str, Sequence[int]]:
        return dense_layout(self.state.facts)

    def roster_for(self, patch: Patch, born: int) -> Roster:
        """The ids for a new model's agents, in a world of this model where so many were born."""
        return roster_for(patch, self.cohorts, self.kinds, self._founders, born)

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        """Facts and sparse values are written anew, since where they lie depends on their names."""
        stage, truth = self.stage, self.state
        recasting = Recasting(stage, truth.places, self.cohorts, self.kinds)
        self.reopen(carried_without_facts(stage, truth, recasting, saved, migration))
        with self.unwatched():
            facts, counts = carried_facts(saved, migration, earlier.stage.governed)
            write_facts(truth, as_kept(truth, stage.vocabulary, facts, had_rows(migration)), counts)
            if truth.values.attributes or earlier.state.values.attributes:
                write_values(truth, *carried_cells(saved, stage.vocabulary, migration))
        if migration.patch:
            born = truth.population.born
            migration.start("agent", recasting.add_newcomers(truth))
            self.first_values.start_new(migration, born)
            facts = np.concatenate([_OWN_COUNTS, *(literals for literals, _ in self._facts)])
            Novelties(stage, truth, migration, born).start(
                facts, self._stocks, self.cohorts, self.kinds
            )
            self._index_agents()
        self.terrain.refresh(everywhere=True)

    def view(self, window: Window | None = None) -> dict[str, Any]:
        return view(self.context, window, self.terrain.paths)

    def births(self) -> int:
        return max(self.state.population.born, self._first_ids)

    def deaths(self) -> int:
        return self.state.population.born - self.state.population.alive

    def first_ids(self, kind: str) -> list[range]:
        own = (each for each in self.cohorts if self.kinds[each.kind].name == kind)
        return [range(each.first, each.first + each.count) for each in own]

    def are_dead(self, ids: Any) -> Any:
        if len(ids) * _IDS_PER_LOOKUP < len(living := self.state.population.ids):
            return np.array([self.row_of(int(each)) < 0 for each in ids])
        return ~np.isin(ids, living)

    def row_of(self, agent: int) -> int:
        """Where the agent with this id is kept, or NOBODY."""
        return int(row_of(self.state, agent))

    def finished(self) -> bool:
        """Whether the world's `:until` holds."""
        return self._until is not None and self._until.holds()

    def ask(self, nodes: Sequence[Node]) -> Query:
        return Query(self.context, [each for node in nodes for each in items_of(node)])

    def query(self, nodes: Sequence[Node]) -> list[dict[str, Any]]:
        return self.ask(nodes).solutions()

    def condition(self, nodes: Sequence[Node], scope: Scope) -> RowProgram:
        """Conditions for the kernel `satisfies` to test."""
        return self._noted(RowProgram(self.context, scope, nodes))

    def number(
        self, node: Node, scope: Scope, whole: bool = False, given: Sequence[Node] = ()
    ) -> RowProgram:
        """A number for the kernel `evaluate` to work out, once any `given` conditions hold.

        `whole` is as in `Reader.number`.
        """
        return self._noted(RowProgram(self.context, scope, given, node, whole))

    def _noted(self, program: RowProgram) -> RowProgram:
        stands = (term for term in program.terms if term.predicate == BuiltIn.AT_AGENT)
        if any(isinstance(term.arguments[0], str) for term in stands):
            self.index_agents()
        return program

    def scratch(self) -> Scratch:
        return Scratch.of(self.context)

    @functools.cached_property
    def resolver(self) -> ActionResolver:
        return ActionResolver(self.context)

    def production(
        self,
        scope: Scope,
        really: Iterable[Node],
        delete: Iterable[Node],
        add: Iterable[Node],
        does: Iterable[Node],
    ) -> int:
        """What an action really needs and does. Its scope is `self`, then its parameters."""
        return self.resolver.add(scope, list(really), list(delete), list(add), list(does))

    def attempt(
        self,
        walks: Vector[Walk],
        attempts: Vector[Attempt],
        other_walks: Callable[[], object] = lambda: None,
    ) -> None:
        """Resolve one round, and set each `outcome`. `resolver.reasons` explains the refused.

        `other_walks` is called when walks are made: after all is judged, and before any effect.
        """
        self.context.set_tick()
        self.resolver.resolve(walks, attempts, other_walks)

    def watch(self, predicates: Iterable[int]) -> None:
        """Report changes to these, and all moves, births and deaths. Call it in `build`."""
        self.state.journal.open = True
        watched = list(predicates)
        self.state.facts.watched[watched] = self.state.values.storage["is_watched"][watched] = True
        _ = self.resolver

    def index_agents(self) -> None:
        """Have `agents_at` up to date whenever changes have been collected."""
        self._indexes_agents = True

    def take_in_published(self) -> None:
        published = self.stage.published
        for literals in published:
            write_facts(self.state, np.ascontiguousarray(literals, np.int64), _OWN_COUNTS)
        published.clear()

    def collect_changes(self) -> Changes:
        self.settle()
        self.context.set_tick()
        self.take_in_published()
        self.terrain.refresh()
        collect(self.state, self.changes)
        if self.state.values.attributes:
            collect_values(self.state)
        self._index_agents()
        return self.changes

    def _index_agents(self) -> None:
        if self._indexes_agents:
            sort_occupants(self.state)
