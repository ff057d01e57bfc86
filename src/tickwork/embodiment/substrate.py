"""The substrate of minds: their steps of the tick, spread over threads."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from tickwork.core.containers.vector import Vector
from tickwork.core.copies import copy_state, restorers
from tickwork.core.digests import digest_in_place
from tickwork.core.kernel import F, prepare, version_of
from tickwork.core.limits import THOUGHT_FUEL
from tickwork.core.migration.fields import fields_of
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Word
from tickwork.core.sections import Sections, sections_of
from tickwork.core.state import Snapshot, digest, nest, part
from tickwork.core.substrate import Effect, Event, Stage, Substrate
from tickwork.embodiment.acting import messaging as post
from tickwork.embodiment.acting.free_walks import are_walks_free, make_free_walks
from tickwork.embodiment.acting.intents import gather, settle
from tickwork.embodiment.acting.leakage import leak_all
from tickwork.embodiment.acting.orders import Cancel, Order, cancel, obey, slot_of
from tickwork.embodiment.acting.reservations import JobBoard
from tickwork.embodiment.acting.speech import converse
from tickwork.embodiment.appraisal import appraise
from tickwork.embodiment.doings import read_doings
from tickwork.embodiment.lifecycle import free_minds, give_minds, reindex, start_minds
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.load.common_knowledge import recognise_selves
from tickwork.embodiment.load.quiet_hops import quiet_hops_of
from tickwork.embodiment.load.warnings import warn
from tickwork.embodiment.map_phases import MapPhases
from tickwork.embodiment.metrics import MindMetrics
from tickwork.embodiment.migration.minds import MindsMigration, temperaments_of
from tickwork.embodiment.migration.numberings import numberings_of
from tickwork.embodiment.migration.resuming import resume
from tickwork.embodiment.polls import poll_beliefs, poll_lore, poll_solutions
from tickwork.embodiment.sensing.change_routing import route
from tickwork.embodiment.sensing.daemons import sense_all
from tickwork.embodiment.sensing.filters import filter_all
from tickwork.embodiment.sensing.inner_facts import (
    choose_inner_facts,
    take_as_felt,
    touch_the_changed,
)
from tickwork.embodiment.sensing.python_hooks import PythonHooks, address
from tickwork.embodiment.sensing.quiet_hops import survey
from tickwork.embodiment.sensing.subscriptions import subscribe_all
from tickwork.embodiment.sensing.values import endow, route_values
from tickwork.embodiment.sensing.witnesses import Happenings, remember_all, witness_all
from tickwork.embodiment.state import Bodies, Worker
from tickwork.embodiment.trace import Wording
from tickwork.embodiment.validation import checks_of
from tickwork.embodiment.visits import add_up, visit_all
from tickwork.embodiment.workers import WorkerPool
from tickwork.logic.knowledge import note_key
from tickwork.minds.context import TraceBuffer
from tickwork.minds.learning import macro_pruning as pruning
from tickwork.minds.learning.association import learn_all
from tickwork.minds.load.jobs import declare_board
from tickwork.minds.load.near_rules import NearRules
from tickwork.minds.load.parse import Repertoire
from tickwork.minds.load.trait_tables import OPTIONS
from tickwork.minds.load.variable_sorts import forms_within
from tickwork.minds.thinking.deliberation import follow_habits, think_all
from tickwork.minds.thinking.scheduler import Budget
from tickwork.minds.traits import NONE
from tickwork.truth.events import EventsSubstrate
from tickwork.truth.rules.actions import Walk
from tickwork.truth.state import Changes
from tickwork.truth.storage.facts import count_of, write_facts
from tickwork.truth.storage.population import sort_occupants
from tickwork.truth.substrate import TruthSubstrate

_LOG = logging.getLogger("tickwork")
_NO_WALKS = Vector[Walk]()


class MindsSubstrate(Substrate):
    state: Bodies

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.truth = stage.get(TruthSubstrate)
        self._events = stage.find(EventsSubstrate)
        self._board: JobBoard | None = None
        self._reported: set[tuple[int, int]] = set()
        self._given_up: set[int] = set()
        self._is_new_state = True
        """Whether it has had no tick since it began, or was restored, copied or patched."""
        self.hooks: dict[str, list[Callable[[PythonHooks], object]]] = {
            "daemon": [],
            "filter": [],
        }
        """The user's Python, in order. Add to it in `declare`."""
        self.onlooker: Callable[[], None] | None = None
        """Called just before intents are put to the world. It must change nothing."""

    @functools.cached_property
    def repertoire(self) -> Repertoire:
        truth, gates = self.truth, [gate.others for gate in self.truth.gate_conditions]
        repertoire = Repertoire(
            self.stage, self._nearness, self._board_predicates, truth.births(), gates
        )
        truth.gates = [
            facts + rest for facts, rest in zip(truth.gates, repertoire.gates, strict=True)
        ]
        return repertoire

    def declare(self) -> None:
        stage = self.stage
        stage.agent_options += OPTIONS
        stage.vocabulary.add_word("body")
        if any(item.is_word(":learns") for form in stage.forms for item in form):
            stage.vocabulary.add_predicate("needs", ("agent", "symbol"))
        self._nearness = NearRules(stage)
        self._board_predicates = declare_board(stage)
        stage.verbs |= {"do": self._order, "cancel": self._cancel}
        MindMetrics(self).declare()

    def build(self) -> None:
        stage = self.stage
        self.assembly = Assembly(stage, self.truth, self.repertoire)
        if stage.mistakes.found:
            return
        warn(self.assembly, has_daemons=any(self.hooks.values()))
        self.state = self.assembly.bodies(any(self.hooks.values()))
        self.learning = self.assembly.learning
        self.wording = Wording(self.assembly)
        self._budget = Budget(stage.settings, stage.threads, self.assembly.is_plain)
        self._are_walks_free = are_walks_free(self.state)
        self.truth.watch(self.assembly.posted)
        self._inner = choose_inner_facts(self.state)
        self.truth.watch(self.assembly.watched())
        if self._speaks or self.state.senses.sees_agents:
            self.truth.index_agents()

    @functools.cached_property
    def _words(self) -> set[str]:
        forms = forms_within(self.stage.forms)
        return {word.value for form in forms for word in form if isinstance(word, Word)}

    @property
    def _speaks(self) -> bool:
        has_messages = "messages" in self.stage.substrates
        return bool(self.learning or self._words & {"tell", "ask"} or has_messages)

    def slow_to_compile(self) -> Sequence[Callable[..., Any]]:
        return self._version(think_all), self._version(visit_all)

    def _version(self, entry: F) -> F:
        return version_of(entry, self.assembly.is_plain)

    def prepare(self) -> None:
        is_used: dict[tuple[Any, ...], object] = {
            (*map(self._version, (gather, sense_all, leak_all)), settle, route, add_up): True,
            (start_minds, subscribe_all, write_facts, pruning.find_macros): True,
            (take_as_felt, survey): True,
            (self._version(make_free_walks),): self._are_walks_free,
            (touch_the_changed,): self.state.inner,
            (recognise_selves,): len(self.assembly.common),
            (filter_all,): len(self.state.senses.filters),
            (address,): any(self.hooks.values()),
            (learn_all, follow_habits): self.learning,
            (route_values, endow): self.state.minds.values.is_used,
            (converse,): self._speaks,
            (post.switch_feed,): "reach" in self.stage.substrates,
            (slot_of, obey): "do" in self._words,
            (slot_of, cancel): "cancel" in self._words,
            (witness_all, remember_all): self._events,
            (poll_beliefs, poll_lore, note_key): self._words & {"believes", "knows"},
        }
        prepare(*(each for kernels in is_used if is_used[kernels] for each in kernels))
        self.pool = WorkerPool(self.assembly, self.state)
        self._happenings = Happenings(carries=self.assembly.carries)
        if self._board_predicates or self.assembly.posted:
            self._board = JobBoard(
                self.pool, self.truth, self._board_predicates, self.assembly.posted
            )
        if not self._is_queue_used:
            self.state.quiet_hops = quiet_hops_of(self.state)
        self._map_phases = MapPhases(self.truth.terrain, self.pool.first)

    def prepare_for_anything(self) -> None:
        """Compile what a command, a query or a look into a mind can need."""
        prepare(converse, sort_occupants, slot_of, obey, cancel)
        prepare(poll_beliefs, poll_lore, note_key, appraise, count_of, read_doings)
        if self.assembly.rule_names:
            prepare(poll_solutions)

    def begin(self) -> None:
        self._reindex()
        temperaments = self.assembly.profiles.temperaments(self.truth)
        with self.truth.unwatched():
            self._give_minds(np.arange(len(temperaments)), temperaments)
        if len(self.assembly.common):
            recognise_selves(self.pool.first)

    def open_tick(self) -> None:
        """Until a state's first tick anything may write to it, so its inner facts are watched."""
        if self._is_new_state:
            self.truth.state.facts.watched[self._inner] = False
            take_as_felt(self.state)

    def finish_intents(self) -> None:
        pool = self.pool
        self.state.minds.tick = self.stage.tick
        pool.open_journals()
        if self.onlooker:
            self.onlooker()
        pool.run(self._version(gather))
        queue = pool.merged_queue(with_walks=not self._are_walks_free)
        if queue.attempts.count or any(worker.queue.walks.count for worker in pool):
            told = len(self.stage.events or ())
            if self._are_walks_free:
                self.truth.attempt(_NO_WALKS, queue.attempts, self._make_free_walks)
            else:
                self.truth.attempt(queue.walks, queue.attempts)
            self._map_phases.give_way()
            settle(pool.first)
            if self.stage.events is not None:
                rows, ids = queue.attempts.values["row"], self.truth.state.population.ids
                reasons = self.truth.resolver.reasons.items()
                refusals = {int(ids[rows[at]]): why for at, why in reasons}
                # A deed is told before the births, deaths and payments that it brings.
                self.stage.events[told:told] = self._read_journals(refusals)
        pool.empty_outboxes()

    def _make_free_walks(self) -> None:
        self.pool.run(self._version(make_free_walks))
        self.truth.state.occupants.current = False
        for worker in self.pool:
            if worker.queue.new_vantages.count:
                subscribe_all(worker, worker.queue.new_vantages.values)

    def _read_journals(self, refusals: dict[int, str]) -> list[Event]:
        journals = [worker.context.journal for worker in self.pool]
        return self.wording.events(journals, self.stage.tick, refusals)

    @functools.cached_property
    def _is_queue_used(self) -> bool:
        """Whether anything comes between senses and delivery, and so needs all of the percepts.

        If not, the senses run later, for each block of minds just before it is visited.
        """
        return bool(self.state.senses.are_altered or self._events or self._board)

    def sense(self, changes: Changes) -> None:
        stage, bodies, worker = self.stage, self.state, self.pool.first
        if changes.died.count or changes.born.count:
            self._turn_over(changes)
        for feed in stage.feeds:
            post.connect(bodies, feed, self.assembly.sense_reader.names[feed.sense])
        if self._board:
            self._board.note(changes)
        self._map_phases.route(changes)
        if self._is_new_state:
            survey(bodies, np.arange(len(bodies.sights), dtype=np.int32))
            self._is_new_state = False
        if bodies.minds.values.is_used:
            route_values(worker, changes)
        if stage.hearsay or worker.queue.speakers.count or bodies.replies.count:
            post.receive(stage, bodies)
            converse(worker)
            if bodies.posted.count:
                post.send(stage, bodies)
        if bodies.inner:
            self.pool.run_over_rows(touch_the_changed)
        self._map_phases.before_senses()
        if self._is_queue_used:
            self.pool.run(self._version(sense_all))
        if self._events and self._events.state.occurrences.count:
            self._happenings.index(
                self._events.state.occurrences.values, bodies.minds.traits.nowhere
            )
            stage.threads.run(witness_all, [(each, self._happenings) for each in self.pool])
        for daemon in self.hooks["daemon"]:
            self._run_hook(daemon)

    def filter_percepts(self) -> None:
        if len(self.state.senses.filters):
            self.pool.run(filter_all)
        for filter_ in self.hooks["filter"]:
            self._run_hook(filter_)

    def _run_hook(self, hook: Callable[[PythonHooks], object]) -> None:
        queue = PythonHooks(self.stage.vocabulary, list(self.pool))
        hook(queue)
        queue.commit()

    def deliver_and_arbitrate(self) -> None:
        if self._events:
            self.pool.run(remember_all)
        if self._board:
            self._board.settle()
        passes: list[Callable[[Worker], object]] = [self._version(visit_all)]
        if learning := self.learning:
            passes.append(lambda worker: learn_all(worker.context, learning, worker.due))
            passes.append(lambda worker: follow_habits(worker.context))
        for worker in self.pool:
            self._budget.open_queues(worker.context)
        if self._is_queue_used:
            self.pool.run(lambda worker: [each(worker) for each in passes])
        else:
            self.pool.run_in_blocks([self._version(sense_all), *passes])

    def deliberate(self) -> None:
        pool, bodies = self.pool, self.state
        self._budget.spend(pool.shares, len(bodies.rows) - bodies.free.count)
        self.assembly.macros.adopt(worker.context.planner for worker in pool)
        pool.run(self._version(leak_all))
        pool.empty_outboxes()
        if self._board:
            self._board.close()
        for worker in pool:
            add_up(worker)
            if worker.context.journal.faulty:
                self._report(worker.context.journal)
            if worker.context.journal.given_up.count:
                self._report_giving_up(worker.context.journal)
        if self.stage.events is not None:
            self.stage.events += self._read_journals({})
        if self.stage.tick % pruning.INTERVAL == 0:
            pruning.prune(self.assembly.macros, bodies.minds)

    def snapshot(self) -> Snapshot:
        return self.state.snapshot() | self._lore()

    def sections(self) -> Sections:
        return {**sections_of(self.state), **self._lore()}

    def digest(self) -> str:
        return digest_in_place(self.state) + digest(self._lore())

    def _lore(self) -> Snapshot:
        learned = nest("learning", self.learning.snapshot()) if self.learning else {}
        return nest("macros", self.assembly.macros.snapshot()) | learned

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        self.stage.threads.together(*self._checks_of(snapshot))

    def _checks_of(self, snapshot: Mapping[str, Any]) -> Sequence[Callable[[], None]]:
        learned = fields_of(self.learning, "learning.") if self.learning else ()
        return checks_of(snapshot, self.assembly, [*fields_of(self.state), *learned])

    def numberings(self) -> Mapping[str, Sequence[str]]:
        return numberings_of(self.assembly)

    def migrate(self, saved: Snapshot, migration: Migration, earlier: Self) -> None:
        carried = MindsMigration(self.assembly, earlier.assembly, self.state, saved, migration)
        self.reopen(carried.snapshot())
        if migration.patch:
            resume(self.pool.first, self.assembly, earlier.assembly, carried, migration)
            self._give_minds_to_the_rest(migration)

    def arrive(self, migration: Migration) -> None:
        self._reindex()
        self._give_minds_to_the_rest(migration)

    def _give_minds_to_the_rest(self, migration: Migration) -> None:
        """To the agents that are new, and to those whose kind had no mind before."""
        rows = np.flatnonzero(np.asarray(self.state.slots) == NONE)
        temperaments = temperaments_of(self.assembly, rows)
        self._give_minds(rows, temperaments)
        migration.start("mind", count := (temperaments != NONE).sum())
        if len(self.assembly.common) and (count or migration.has_changed("fact")):
            recognise_selves(self.pool.first)

    def reopen(self, snapshot: Mapping[str, Any]) -> None:
        """Copying trusts no index, so it can go on while they are checked."""
        self.stage.threads.together(*self._checks_of(snapshot), *restorers(self.state, snapshot))
        self._resume(snapshot)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.state.restore(snapshot)
        self._resume(snapshot)

    def copy_from(self, other: Self) -> None:
        copy_state(self.state, other.state, self.stage.threads)
        self._resume(other._lore())

    def _resume(self, lore: Mapping[str, Any]) -> None:
        self.wording = Wording(self.assembly)  # An id may now go to an agent with another name.
        self.assembly.macros.restore(part("macros", lore))
        if self.learning:
            self.learning.restore(part("learning", lore))
        self._reindex()

    def _reindex(self) -> None:
        self._is_new_state = True
        self.truth.state.facts.watched[self._inner] = True
        self.pool.forget()
        self._budget.forget()
        reindex(self.pool.first, self.stage.tick)
        self.pool.share_out()
        if self._board:
            self._board.reindex()
        else:
            self.state.reservations.count = 0

    def _turn_over(self, changes: Changes) -> None:
        free_minds(self.state, self.learning, changes.died.values["row"])
        rows = np.array(changes.born.values)
        rows = rows[self.state.slots[rows] == NONE]  # A reload gives its newcomers minds at once.
        kinds = self.truth.state.population.kinds[rows]
        self._give_minds(rows, np.array(self.assembly.profiles.of_kind)[kinds])

    def _give_minds(self, rows: Any, temperaments: Any) -> None:
        give_minds(self.pool.first, self.learning, rows, temperaments)
        self.pool.share_out()

    def _report(self, journal: TraceBuffer) -> None:
        """Warn of a program that has failed, the first time that it does."""
        fault, journal.faulty = (journal.fault, journal.faulty - 1), 0
        if fault not in self._reported:
            self._reported.add(fault)
            cause = self.wording.fault(*fault)
            _LOG.warning("a mind's program failed at tick %d: %s", self.stage.tick, cause)

    def _cancel(self, form: Form, scope: Scope) -> Effect:
        return Cancel(self.stage.vocabulary, lambda: self.pool.first, form, scope)

    def _report_giving_up(self, journal: TraceBuffer) -> None:
        """Warn of a need that takes too much thought, the first time that it does."""
        needs, journal.given_up.count = set(journal.given_up.values.tolist()), 0
        for need in sorted(needs - self._given_up):
            _LOG.warning(
                "a mind gave up on the need %s at tick %d, having found no plan in %s fuel; "
                "split its goal into smaller needs",
                self.stage.vocabulary.name(need),
                self.stage.tick,
                f"{THOUGHT_FUEL:,}",
            )
        self._given_up |= needs

    def _order(self, form: Form, scope: Scope) -> Effect:
        return Order(self.stage.vocabulary, self.repertoire, lambda: self.pool.first, form, scope)
