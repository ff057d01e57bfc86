"""Reads a world's minds, and puts their tables together."""

import functools
from typing import Any

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.ragged import Ragged
from tickwork.core.jit.features import FEATURES
from tickwork.core.notation.syntax import Word
from tickwork.core.notation.terms import PREDICATE_SHIFT, SELF, BuiltIn
from tickwork.core.random import purpose
from tickwork.core.substrate import Stage
from tickwork.embodiment.load.aspects import lay_out_aspects, note_common_knowledge, note_uses
from tickwork.embodiment.load.jobs import mark_predicates, tabulate_jobs
from tickwork.embodiment.load.profiles import Profiles
from tickwork.embodiment.load.senses import SenseReader
from tickwork.embodiment.load.terrain import TerrainModel
from tickwork.embodiment.load.timing import TimingModel
from tickwork.embodiment.load.values import NumberModel
from tickwork.embodiment.sensing.sight import give_sight
from tickwork.embodiment.state import Bodies, Worker
from tickwork.flow.columns import distinct
from tickwork.logic.aspects import PlaceRecord
from tickwork.logic.knowledge import ONE, Assertion, Knowledge, assertions
from tickwork.logic.lisp import Machine
from tickwork.logic.prover import Prover
from tickwork.logic.rules import Rules
from tickwork.minds.acting.exploring import explore
from tickwork.minds.beliefs.glimpses import take_bearings
from tickwork.minds.context import FUEL, MindContext, TraceBuffer
from tickwork.minds.learning.association import TRIALS, Count, Learning, Trial
from tickwork.minds.learning.hypotheses import Hypotheses
from tickwork.minds.load.changeable import changed_by_laws, unchanging
from tickwork.minds.load.guards import guarded_goals
from tickwork.minds.load.jobs import read_posted
from tickwork.minds.load.own_name import as_self
from tickwork.minds.load.parse import BUILT_IN_ACTIONS, ActionForm, Repertoire
from tickwork.minds.load.trait_tables import TraitTables
from tickwork.minds.load.variable_sorts import forms_within
from tickwork.minds.state import (
    Expectation,
    Glimpse,
    Memory,
    Minds,
    NeedState,
    Shelved,
    Trigger,
    UnfinishedStep,
)
from tickwork.minds.traits import NONE, Trait, Traits
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.macros.store import Macros
from tickwork.planning.planner import Planner
from tickwork.planning.schemas import Library, Schema, Step
from tickwork.truth.events import EventsSubstrate
from tickwork.truth.state import Passer
from tickwork.truth.substrate import TruthSubstrate

_OPTIONAL = "keeps", "interrupts", "explores", "learns", "asks"
"""The flags of a temperament that have a `feature_test`."""


class Assembly:
    """The model of a world's minds. Making it finds every mistake in their forms."""

    def __init__(self, stage: Stage, truth: TruthSubstrate, repertoire: Repertoire) -> None:
        self.stage, self.truth, self.repertoire = stage, truth, repertoire
        self.posted = read_posted(stage)
        repertoire.board_predicates |= self.posted
        self.profiles = profiles = Profiles(stage, truth)
        self.sense_reader = SenseReader(stage, truth, profiles)
        self._terrain = TerrainModel(truth, repertoire.formulas)
        profiles.read_heritage(self.sense_reader.names)
        places, kinds = truth.state.places, len(profiles.profiles)
        self.library = Library(
            stage.vocabulary,
            places.graph,
            places.lengths,
            truth.gates,
            kinds,
            places.grid,
            repertoire.formulas.tests,
        )
        self.rules, self.macros = Rules(kinds), Macros()
        self.rule_names = list(repertoire.rules)
        self.learning: Learning | None = None

        self._productions = [NONE] * len(BUILT_IN_ACTIONS)
        actions = list(repertoire.actions.values())[1:]
        self.library.add_all([action.schema for action in actions])
        for action in actions:
            if action.schema.name not in BUILT_IN_ACTIONS:
                self._productions.append(NONE)
                with stage.mistakes.gather():
                    self._productions[-1] = self._production(action)
        for clause in repertoire.rules.values():
            self.rules.add(clause)
        for predicate in np.flatnonzero(repertoire.formulas.is_evaluated()).tolist():
            self.rules.add_computed(predicate)
        tabulator = TraitTables(stage, repertoire)
        self.installed: list[list[int]] = []
        """By temperament, its senses."""
        for kind, profile in enumerate(profiles.profiles):
            with stage.mistakes.gather():
                schemas = self._schemas(profile.name)
                held = tabulator.chosen(profile, "actions", repertoire.actions)
                self.library.grant(kind, [schemas[at] for at in held])
                rules = tabulator.chosen(profile, "rules", repertoire.rules)
                rules = [self._rule(at, profile.name) for at in rules + repertoire.common_rules]
                self.rules.innate[kind, rules] = ONE
                self.installed.append(tabulator.chosen(profile, "senses", self.sense_reader.names))
                tabulator.add(profile, schemas)
        if not stage.mistakes.found:
            self.traits = tabulator.tables()
            self.needs = tabulator.needs
            """Those of each temperament."""
            self.library.guard(
                guarded_goals(needs.values(), self.schemas_of(kind))
                for kind, needs in enumerate(self.needs)
            )
            self._finish(self.traits)
            self._timing = TimingModel(truth, repertoire, profiles.profiles)
            if max(tabulator.route_costs, default=NONE) != NONE:
                self.library.numbers.route_costs = np.array(tabulator.route_costs)
            with stage.mistakes.gather():
                self.numbers = NumberModel(truth, repertoire, self.sense_reader)
                self.numbers.lay_out(self.installed, tabulator.reads, self.traits)

    @functools.cached_property
    def is_plain(self) -> bool:
        """Whether every `feature_test` is false, so that the plain kernels will do.

        Nothing that happens in a run can change it.
        """
        places, temperaments = self.truth.state.places, self.traits.temperaments
        guards, terrain = self.library.guards, self.truth.terrain
        uses = {
            "rules": self.rules.rules.count,
            "numbers": self.repertoire.formulas.is_used,
            "board": self.repertoire.board_predicates,
            "obstacles": self.truth.gates or terrain.paths or places.has_terrain or places.capacity,
            "resumable": self.traits.is_resumable.any(),
            "load limit": (temperaments["carries"] < UNLIMITED).any(),
            "guards": any(len(guards[kind]) for kind in range(len(guards))),
            "jobs": any(need.condition for needs in self.needs for need in needs.values()),
            **{flag: temperaments[flag].any() for flag in _OPTIONAL},
        }
        if unknown := FEATURES - uses.keys():
            raise NotImplementedError(f"nothing says whether a world has {sorted(unknown)}")
        return not any(uses.values())

    def schemas_of(self, kind: int) -> list[Schema]:
        """Those that a temperament is born with."""
        return [self.library.schemas[at] for at in np.flatnonzero(self.library.innate[kind])]

    def _schema(self, action: int, schema: Schema) -> int:
        """The index of a version of an action's schema, which is added if it is new."""
        if schema not in self.library.schemas:
            self.library.add(schema)
            self._productions.append(self._productions[action])
        return self.library.schemas.index(schema)

    def _schemas(self, name: int | None) -> list[int]:
        """For each action, its schema as the mind of this name understands it."""
        written = [action.schema for action in self.repertoire.actions.values()]
        pairs = enumerate(as_self(written, name))
        return [at if own == written[at] else self._schema(at, own) for at, own in pairs]

    def _rule(self, rule: int, name: int | None) -> int:
        own = as_self(self.rules.clauses[rule], name)
        if own == self.rules.clauses[rule]:
            return rule
        self.rules.add(own)
        self.rule_names.append(self.rule_names[rule])
        return len(self.rule_names) - 1

    def _production(self, action: ActionForm) -> int:
        scope = {"self": "agent", **dict(zip(*action.schema[1:3], strict=True))}
        return self.truth.production(scope, action.really, action.delete, action.add, action.does)

    def _finish(self, traits: Traits) -> None:
        vocabulary, covers = self.stage.vocabulary, self.sense_reader.covers
        events = self.stage.find(EventsSubstrate)
        happenings = list(events.predicates.values()) if events else []
        self.carries = np.array(covers)
        """By sense and predicate, with the events that `Traits.covers` leaves out."""
        for row in covers:
            row[[*happenings, *self.repertoire.board_predicates]] = False
        traits.covers = np.array(covers)
        mark_predicates(traits, self.repertoire, happenings)
        traits.is_shared = traits.covers[1:].sum(axis=0) > 1
        traits.sensed.fill_from([np.flatnonzero(row).tolist() for row in covers])
        traits.sense_names = np.array(
            [vocabulary.add_word(name) for name in self.sense_reader.names]
        )
        traits.laws_change = changed_by_laws(self.stage)
        traits.is_certain = unchanging(self.stage, self.common["literal"])
        traits.nowhere = vocabulary.place_count
        traits.written, traits.written_rules = len(self.library.schemas), len(self.rule_names)
        traits.signals = np.full(traits.written, NONE)
        traits.meanings = np.array([self._meaning(n) for n in self.repertoire.programs.symbols])
        if traits.temperaments["learns"].any():
            self._suppose(traits)
        derived = np.flatnonzero(self.rules.latest != NONE)
        traits.senses_show_derived = bool(traits.covers[1:, derived].any())
        tabulate_jobs(traits, self.repertoire, self.library.schemas)

    def _meaning(self, name: str) -> list[int]:
        vocabulary = self.stage.vocabulary
        atoms = [vocabulary.find(name, sort) for sort in ("symbol", "place", "agent")]
        atoms[2] = SELF if name == "self" else atoms[2]
        return [NONE if a is None else a for a in (*atoms, vocabulary.predicate_ids.get(name))]

    def _suppose(self, traits: Traits) -> None:
        """The symbols are those that needs leak, and any other that the model shows as distress."""
        vocabulary = self.stage.vocabulary
        shown = [f.items[-1] for f in forms_within(self.stage.forms) if f.is_form("distressed")]
        shown += [n.options["leak"] for n in self.repertoire.needs.values() if "leak" in n.options]
        names = {word.value for word in shown if isinstance(word, Word) and not word.is_variable()}
        symbols = sorted(map(vocabulary.add_word, names))
        windows = traits.values[:, Trait.WINDOW][traits.temperaments["learns"]]
        hypotheses = Hypotheses(vocabulary, self.rules, self.library)
        learning = hypotheses.enumerate(self.repertoire, symbols, max(int(windows["low"].max()), 1))
        learning.trials = np.zeros((0, TRIALS), Trial)
        learning.exposure = np.zeros((0, 2 * len(symbols)), Count)
        learning.evidence = np.zeros((0, len(learning.hypotheses)), Count)
        self.learning = learning
        self.rule_names += hypotheses.rule_names
        traits.signals = np.append(traits.signals, hypotheses.signals)
        for symbol, schema in hypotheses.masks.items():
            traits.needs["mask"][traits.needs["leak"] == symbol] = schema

    @functools.cached_property
    def _mentions_kinds(self) -> bool:
        sorts = [sort for schema in self.library.schemas for sort in schema.sorts]
        minds_forms = self.stage.each("action", "reaction", "need", "rule", "path", "paths")
        return "agent" in sorts or any(form.is_form("is") for form in forms_within(minds_forms))

    @functools.cached_property
    def common(self) -> Any:
        kinds = list(self.profiles.known_kinds(self.truth)) if self._mentions_kinds else []
        literals = distinct(np.concatenate([self.truth.known, np.array(kinds, np.int64)]))
        on_board = np.isin(literals >> PREDICATE_SHIFT, list(self.repertoire.board_predicates))
        return assertions(literals[~on_board])

    def bodies(self, has_hooks: bool) -> Bodies:
        """With no minds in it yet."""
        traits, schemas = self.traits, self.library.schemas
        grain = self.stage.threads.grain_for(sum(cohort.count for cohort in self.truth.cohorts))
        subjects = max((len(need.subject) for need in self.repertoire.needs.values()), default=0)
        minds = Minds(
            traits=traits,
            need_states=np.zeros((0, traits.needs.shape[1]), NeedState),
            subjects=np.zeros((0, traits.needs.shape[1], subjects), np.int32),
            values=self.numbers.beliefs(self.profiles.inborn_values, grain),
            tallies=np.zeros(FUEL + 1, np.int64),
            beliefs=Ragged[Assertion](0, grain),
            records=Ragged[PlaceRecord](0, grain),
            views=Ragged[np.int32](0, grain),
            plans=Ragged[Step](0, grain),
            expectations=Ragged[Expectation](0, grain),
            thoughts=Ragged[np.int64](0, grain),
            shelf=Ragged[Shelved](0, grain),
            forks=Ragged[Assertion](0, grain),
            triggers=Ragged[Trigger](0, grain),
            unfinished=Ragged[UnfinishedStep](0, grain),
            memories=Ragged[Memory](0, grain),
            lost=Ragged[np.int64](0, grain),
            glimpses=Ragged[Glimpse](0, grain),
        )
        senses = self.sense_reader.tables(self.installed)
        senses.are_altered = has_hooks or len(senses.filters) > 0
        # A feed can give any mind any sense.
        together = [range(len(senses.rows))] if "reach" in self.stage.substrates else self.installed
        self.aspects = lay_out_aspects(self.truth.state.facts, traits, senses, together)
        note_common_knowledge(self.aspects, self.stage.vocabulary.layouts, traits, self.common)
        note_uses(self.aspects, traits, self._terrain.walked, self._terrain.scenery)
        minds.aspects = self.aspects
        has_outer_goal = ((traits.needs["condition"] == NONE) & ~traits.needs["is_bodily"]).any()
        bodies = Bodies(
            minds=minds,
            truth=self.truth.state,
            senses=senses,
            value_senses=self.numbers.senses,
            unhindered=Passer(ways=self.truth.state.places.ways, ignores_gates=True),
            acts=np.zeros(len(schemas), np.int64),
            productions=self._productions + [NONE] * (len(schemas) - len(self._productions)),
            takes=[schema.takes for schema in schemas],
            has_learners=self.learning is not None,
            knows_its_kind=self._mentions_kinds,
            senses_after_acting=bool(senses.are_altered or has_outer_goal),
            draws=purpose(f"{self.stage.seed} minds"),
        )
        bodies.heritage.fill_from([list(beliefs.values()) for beliefs in self.profiles.heritage])
        return bodies

    def worker(self, bodies: Bodies) -> Worker:
        knowledge = Knowledge(layouts=self.stage.vocabulary.layouts, common=self.common)
        knowledge.aspects, knowledge.recalled = self.aspects, np.zeros(1, Assertion)
        knowledge.memories = self.sense_reader.memories()
        prover = Prover(knowledge=knowledge, rules=self.rules)
        planner = Planner(prover, self.library, self.macros)
        variables = int(self.traits.conditions["variables"].max(initial=0))
        context = MindContext(
            minds=bodies.minds,
            traits=self.traits,
            knowledge=knowledge,
            prover=prover,
            planner=planner,
            machine=Machine(programs=self.repertoire.programs),
            journal=TraceBuffer(tallies=np.zeros(FUEL + 1, np.int64)),
            bindings=np.zeros(variables + limits.ARITY, np.int32),
            fixed_knowledge=self.common,
            common_knowledge=self.common,
        )
        if self.traits.temperaments["explores"].any():
            context.take_bearings.bind(take_bearings, context)
            context.explore.bind(explore, context)
        variables = int(bodies.senses.filters["variables"].max(initial=0))
        is_plain = (bodies.senses.rows["condition"] == NONE).all() and not variables
        bindings = np.zeros(2 if is_plain else limits.VARIABLES, np.int32)
        places = bodies.truth.places
        worker = Worker(
            passer=Passer(ways=places.ways, notes_gates=True),
            acts=np.zeros_like(bodies.acts),
            bodies=bodies,
            context=context,
            scratch=self.truth.scratch(),
            bindings=bindings,
        )
        self.truth.terrain.bind(worker.passer.terrain, worker.scratch)
        if bodies.senses.has_sight:
            give_sight(worker)
        self._terrain.equip(context)
        self.numbers.equip(worker)
        self._timing.equip(worker, self.library.schemas)
        return worker

    def watched(self) -> list[int]:
        """The predicates whose changes minds may perceive."""
        watched = {*self.sense_reader.watched(), *self.numbers.watched()}
        return [p for p in sorted(watched) if p not in (BuiltIn.AT_AGENT, BuiltIn.IS)]
