"""The substrate of minds: their steps of the tick, spread over threads."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from tickwork.agents import post
from tickwork.agents.appraisal import appraise
from tickwork.agents.assembly import Assembly
from tickwork.agents.border import Border
from tickwork.agents.crew import Crew
from tickwork.agents.daemons import sense_all
from tickwork.agents.filters import filter_all
from tickwork.agents.inspection import Inspection
from tickwork.agents.intents import gather, settle
from tickwork.agents.leakage import leak_all
from tickwork.agents.lives import bury, give_minds, quicken, reindex
from tickwork.agents.measures import Measures
from tickwork.agents.meddling import Meddling, address
from tickwork.agents.notices import route
from tickwork.agents.orders import Order, obey, slot_of
from tickwork.agents.polls import poll_beliefs, poll_lore
from tickwork.agents.reach import subscribe_all
from tickwork.agents.recognition import recognise_selves
from tickwork.agents.rounds import add_up, visit_all
from tickwork.agents.speech import converse
from tickwork.agents.trace import Wording
from tickwork.agents.validation import validate
from tickwork.core.copies import copy_state
from tickwork.core.digests import digest_in_place
from tickwork.core.kernel import prepare, preparing_meanwhile
from tickwork.core.state import Snapshot, digest, nest, part
from tickwork.core.substrate import Effect, Event, Stage, Substrate
from tickwork.core.syntax import Form, Word
from tickwork.core.vocabulary import Scope
from tickwork.logic.knowledge import note_key
from tickwork.minds import pruning
from tickwork.minds.budget import Budget
from tickwork.minds.deliberation import think_all
from tickwork.minds.forms import Repertoire
from tickwork.minds.head import Journal
from tickwork.minds.learning import learn_all
from tickwork.minds.nearness import Nearness
from tickwork.minds.temperaments import OPTIONS
from tickwork.minds.traits import NONE
from tickwork.minds.usage import forms_within
from tickwork.truth.facts import count_of, write_facts
from tickwork.truth.population import sort_occupants
from tickwork.truth.state import Changes
from tickwork.truth.substrate import TruthSubstrate

_LOG = logging.getLogger("tickwork")


class MindsSubstrate(Substrate):
    state: Border

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.truth: TruthSubstrate = stage.substrates["truth"]
        self._reported: set[tuple[int, int]] = set()
        self.meddlers: dict[str, list[Callable[[Meddling], object]]] = {"daemon": [], "filter": []}
        """The user's Python, in order. Add to it in `declare`."""
        self.onlooker: Callable[[], None] | None = None
        """Called just before intents are put to the world. It must change nothing."""

    @functools.cached_property
    def repertoire(self) -> Repertoire:
        return Repertoire(self.stage, self._nearness)

    def declare(self) -> None:
        stage = self.stage
        stage.agent_options += OPTIONS
        stage.vocabulary.add_word("body")
        if any(item.is_word(":learns") for form in stage.forms for item in form):
            stage.vocabulary.add_predicate("needs", ("agent", "symbol"))
        self._nearness = Nearness(stage)
        stage.verbs["do"] = self._order
        Measures(self).declare()

    def build(self) -> None:
        stage = self.stage
        self.assembly = Assembly(stage, self.truth, self.repertoire)
        if stage.mistakes.found:
            return
        self.state = self.assembly.border(any(self.meddlers.values()))
        self.learning = self.assembly.learning
        self.wording = Wording(self.assembly)
        self._budget = Budget(stage.settings, stage.threads)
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

    def prepare(self) -> None:
        is_used: dict[tuple[Any, ...], object] = {
            (gather, settle, route, sense_all, leak_all, add_up): True,
            (quicken, subscribe_all, write_facts, pruning.find_macros): True,
            (recognise_selves,): len(self.assembly.common),
            (filter_all,): len(self.state.senses.filters),
            (address,): any(self.meddlers.values()),
            (learn_all,): self.learning,
            (converse,): self._speaks,
            (post.switch_feed,): "reach" in self.stage.substrates,
            (slot_of, obey): "do" in self._words,
            (poll_beliefs, poll_lore, note_key): self._words & {"believes", "knows"},
        }
        with preparing_meanwhile(think_all, visit_all):
            self.truth.prepare()
            prepare(*(each for kernels in is_used if is_used[kernels] for each in kernels))
        self.crew = Crew(self.assembly, self.state)

    def prepare_for_anything(self) -> None:
        """Compile what a command, a query or a look into a mind can need."""
        prepare(converse, sort_occupants, slot_of, obey)
        prepare(poll_beliefs, poll_lore, note_key, appraise, count_of)

    def begin(self) -> None:
        self._reindex()
        temperaments = self.assembly.casting.temperaments(self.truth)
        with self.truth.unwatched():
            self._give_minds(np.arange(len(temperaments)), temperaments)
        if len(self.assembly.common):
            recognise_selves(self.crew.first)

    def finish_intents(self) -> None:
        crew = self.crew
        self.state.minds.tick = self.stage.tick
        crew.open_journals()
        if self.onlooker:
            self.onlooker()
        crew.run(gather)
        queue = crew.merged_queue()
        if queue.walks.count or queue.attempts.count:
            told = len(self.stage.events or ())
            self.truth.attempt(queue.walks, queue.attempts)
            settle(crew.first)
            if self.stage.events is not None:
                rows, ids = queue.attempts.values["row"], self.truth.state.population.ids
                reasons = self.truth.referee.reasons.items()
                refusals = {int(ids[rows[at]]): why for at, why in reasons}
                # A deed is told before the births, deaths and payments that it brings.
                self.stage.events[told:told] = self._read_journals(refusals)
        crew.empty_outboxes()

    def _read_journals(self, refusals: dict[int, str]) -> list[Event]:
        journals = [lane.head.journal for lane in self.crew]
        return self.wording.events(journals, self.stage.tick, refusals)

    def sense(self, changes: Changes) -> None:
        stage, border, lane = self.stage, self.state, self.crew.first
        if changes.died.count or changes.born.count:
            self._turn_over(changes)
        for feed in stage.feeds:
            post.connect(border, feed, self.assembly.sensorium.names[feed.sense])
        route(lane, changes)
        if stage.hearsay or lane.queue.speakers.count or border.replies.count:
            post.receive(stage, border)
            converse(lane)
            if border.posted.count:
                post.send(stage, border)
        self.crew.run(sense_all)
        for daemon in self.meddlers["daemon"]:
            self._meddle(daemon)

    def filter_percepts(self) -> None:
        if len(self.state.senses.filters):
            self.crew.run(filter_all)
        for filter_ in self.meddlers["filter"]:
            self._meddle(filter_)

    def _meddle(self, meddler: Callable[[Meddling], object]) -> None:
        queue = Meddling(self.stage.vocabulary, list(self.crew))
        meddler(queue)
        queue.commit()

    def deliver_and_arbitrate(self) -> None:
        self.crew.run(visit_all)
        if self.learning:
            calls = [(lane.head, self.learning, lane.due) for lane in self.crew]
            self.stage.threads.run(learn_all, calls)

    def deliberate(self) -> None:
        crew, border = self.crew, self.state
        self._budget.spend(crew.shares, len(border.rows) - border.free.count)
        self.assembly.macros.adopt(lane.head.planner for lane in crew)
        crew.run(leak_all)
        crew.empty_outboxes()
        for lane in crew:
            add_up(lane)
            if lane.head.journal.faulty:
                self._report(lane.head.journal)
        if self.stage.events is not None:
            self.stage.events += self._read_journals({})
        if self.stage.tick % pruning.INTERVAL == 0:
            pruning.prune(self.assembly.macros, border.minds)

    def inspect(self, agent: int) -> Inspection | None:
        """The mind of the agent with this id, if it is alive and has one."""
        slot = int(slot_of(self.crew.first, agent))
        return None if slot == NONE else Inspection(self, slot)

    def snapshot(self) -> Snapshot:
        return self.state.snapshot() | self._lore()

    def digest(self) -> str:
        return digest_in_place(self.state) + digest(self._lore())

    def _lore(self) -> Snapshot:
        learned = nest("learning", self.learning.snapshot()) if self.learning else {}
        return nest("macros", self.assembly.macros.snapshot()) | learned

    def reopen(self, snapshot: Mapping[str, Any]) -> None:
        """Copying trusts no index, so it can go on while they are checked."""
        check = functools.partial(validate, snapshot, self.assembly, self.state.snapshot())
        self.stage.threads.together(check, functools.partial(self.state.restore, snapshot))
        self._resume(snapshot)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.state.restore(snapshot)
        self._resume(snapshot)

    def copy_from(self, other: Self) -> None:
        copy_state(self.state, other.state, self.stage.threads)
        self._resume(other._lore())

    def _resume(self, lore: Mapping[str, Any]) -> None:
        self.assembly.macros.restore(part("macros", lore))
        if self.learning:
            self.learning.restore(part("learning", lore))
        self._reindex()

    def _reindex(self) -> None:
        self.crew.forget()
        reindex(self.crew.first, self.stage.tick)
        self.crew.share_out()

    def _turn_over(self, changes: Changes) -> None:
        bury(self.state, self.learning, changes.died.values["row"])
        rows = np.array(changes.born.values)
        kinds = self.truth.state.population.kinds[rows]
        self._give_minds(rows, np.array(self.assembly.casting.of_kind)[kinds])

    def _give_minds(self, rows: Any, temperaments: Any) -> None:
        give_minds(self.crew.first, self.learning, rows, temperaments)
        self.crew.share_out()

    def _report(self, journal: Journal) -> None:
        """Warn of a program that has failed, the first time that it does."""
        fault, journal.faulty = (journal.fault, journal.faulty - 1), 0
        if fault not in self._reported:
            self._reported.add(fault)
            cause = self.wording.fault(*fault)
            _LOG.warning("a mind's program failed at tick %d: %s", self.stage.tick, cause)

    def _order(self, form: Form, scope: Scope) -> Effect:
        return Order(self.stage.vocabulary, self.repertoire, lambda: self.crew.first, form, scope)
