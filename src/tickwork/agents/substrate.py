"""The substrate of minds: their steps of the tick, spread over threads."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tickwork.agents import post
from tickwork.agents.appraisal import appraise
from tickwork.agents.assembly import Assembly
from tickwork.agents.border import Border, Lane
from tickwork.agents.daemons import sense_all
from tickwork.agents.filters import filter_all
from tickwork.agents.inspection import Inspection
from tickwork.agents.intents import gather, settle
from tickwork.agents.leakage import leak_all
from tickwork.agents.lives import quicken, take_slots, vacate
from tickwork.agents.meddling import Meddling, address
from tickwork.agents.notices import route
from tickwork.agents.orders import Order, obey, slot_of
from tickwork.agents.polls import poll_beliefs, poll_lore
from tickwork.agents.reach import subscribe_all
from tickwork.agents.rounds import add_up, visit_all
from tickwork.agents.senses import forms_within
from tickwork.agents.speech import converse
from tickwork.agents.trace import Wording, name_of
from tickwork.agents.validation import validate
from tickwork.core import limits
from tickwork.core.digests import digest_in_place
from tickwork.core.kernel import prepare
from tickwork.core.state import Snapshot, digest, nest, part
from tickwork.core.substrate import Batch, Effect, Measure, Stage, Substrate
from tickwork.core.syntax import Form, Node, Number, Word
from tickwork.core.vocabulary import Scope, Term
from tickwork.logic.knowledge import NOTE_BITS, Note
from tickwork.minds.budget import SLICE, Budget
from tickwork.minds.deliberation import think_all
from tickwork.minds.forms import Repertoire
from tickwork.minds.head import FUEL, Happening
from tickwork.minds.learning import learn_all
from tickwork.minds.state import SENSE_BITS
from tickwork.minds.temperaments import OPTIONS
from tickwork.minds.traits import NONE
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
        self.lanes: list[Lane] = []
        self._active: list[tuple[Lane]] = []
        self._reported: set[tuple[int, int]] = set()
        self._reasons: dict[int, str] = {}
        self._watching: object = None
        self.meddlers: dict[str, list[Callable[[Meddling], object]]] = {"daemon": [], "filter": []}
        """The user's Python, in order. Add to it in `declare`."""
        self.onlooker: Callable[[], None] | None = None
        """Called just before intents are put to the world. It must change nothing."""

    @functools.cached_property
    def repertoire(self) -> Repertoire:
        return Repertoire(self.stage)

    def declare(self) -> None:
        stage = self.stage
        stage.agent_options += OPTIONS
        stage.vocabulary.add_word("body")
        if any(item.is_word(":learns") for form in stage.forms for item in form):
            stage.vocabulary.add_predicate("needs", ("agent", "symbol"))
        stage.verbs["do"] = self._order
        stage.measures["count-acts"] = self._count_acts
        stage.measures["fuel"] = lambda form: form.parts(0) and self._tally(FUEL)
        stage.tallies |= {name_of(each): self._tally(each) for each in Happening}
        self.truth.believes, self.truth.knows = self._believes, self._knows

    def build(self) -> None:
        self.assembly = assembly = Assembly(self.stage, self.truth, self.repertoire)
        if self.stage.mistakes.found:
            return
        self.state, self.learning, self.wording = (
            assembly.border(any(self.meddlers.values())),
            assembly.learning,
            Wording(assembly),
        )
        self.truth.watch(assembly.watched())
        self._words = words = {
            word.value
            for form in forms_within(self.stage.forms)
            for word in form
            if isinstance(word, Word)
        }
        self._speaks = bool(
            self.learning or words & {"tell", "ask"} or "messages" in self.stage.substrates
        )
        if self._speaks or self.state.senses.sees_agents:
            self.truth.index_agents()

        settings = self.stage.settings
        budget, is_unlimited = (
            settings.get("budget"),
            "budget" in settings and settings["budget"].is_word("unlimited"),
        )
        fuel = int(budget.value) if isinstance(budget, Number) else 2**62 if is_unlimited else None
        slice_ = limits.THOUGHT_FUEL if is_unlimited else SLICE
        self._budget = Budget(
            fuel,
            settings["slice"].integer(1) if "slice" in settings else slice_,
            self.stage.threads,
        )

    def prepare(self) -> None:
        prepare(gather, settle, route, sense_all, visit_all, think_all, leak_all, add_up)
        prepare(quicken, subscribe_all, write_facts)
        words = self._words
        optional: dict[tuple[Any, ...], object] = {
            (filter_all,): len(self.state.senses.filters),
            (address,): any(self.meddlers.values()),
            (learn_all,): self.learning,
            (converse,): self._speaks,
            (post.switch_feed,): "reach" in self.stage.substrates,
            (slot_of, obey): "do" in words,
            (poll_beliefs, poll_lore): words & {"believes", "knows"},
        }
        prepare(*(each for kernels, is_used in optional.items() if is_used for each in kernels))
        self.lanes.append(self.assembly.lane(self.state))

    def prepare_for_anything(self) -> None:
        """Compile what a command, a query or a look into a mind can need."""
        prepare(
            converse, sort_occupants, slot_of, obey, poll_beliefs, poll_lore, appraise, count_of
        )

    def begin(self) -> None:
        self._reindex()
        temperaments = self.assembly.casting.temperaments(self.truth)
        journal = self.truth.state.journal
        journal.open, watched = False, self.truth.state.facts.watched
        self.truth.state.facts.watched = np.zeros_like(watched)
        self._quicken(np.arange(len(temperaments)), temperaments)
        journal.open, self.truth.state.facts.watched = True, watched

    def finish_intents(self) -> None:
        border, lane = self.state, self.lanes[0]
        border.minds.tick = self.stage.tick
        self._open_journals()
        if self.onlooker:
            self.onlooker()
        self.stage.threads.run(gather, self._active)
        queue = lane.queue
        for (other,) in self._active[1:]:
            for name in ("walks", "attempts", "speakers"):
                getattr(queue, name).extend(getattr(other.queue, name).values)
        if queue.walks.count or queue.attempts.count:
            self.truth.attempt(queue.walks, queue.attempts)
            if self.stage.events is not None:
                rows, ids = queue.attempts.values["row"], self.truth.state.population.ids
                reasons = self.truth.referee.reasons.items()
                self._reasons = {int(ids[rows[at]]): why for at, why in reasons}
            settle(lane)
        self._empty_outboxes()

    def _empty_outboxes(self) -> None:
        """In an order that does not depend on how the minds were shared out."""
        if outboxes := [lane.outbox for (lane,) in self._active if lane.outbox.count]:
            literals = np.sort(np.concatenate([outbox.values for outbox in outboxes]))
            write_facts(self.truth.state, literals, literals[:0])
            for outbox in outboxes:
                outbox.count = 0

    def sense(self, changes: Changes) -> None:
        stage, border, lane = self.stage, self.state, self.lanes[0]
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
        stage.threads.run(sense_all, self._active)
        for daemon in self.meddlers["daemon"]:
            self._meddle(daemon)

    def filter_percepts(self) -> None:
        if len(self.state.senses.filters):
            self.stage.threads.run(filter_all, self._active)
        for filter_ in self.meddlers["filter"]:
            self._meddle(filter_)

    def _meddle(self, meddler: Callable[[Meddling], object]) -> None:
        queue = Meddling(self.stage.vocabulary, [lane for (lane,) in self._active])
        meddler(queue)
        queue.commit()

    def deliver_and_arbitrate(self) -> None:
        self.stage.threads.run(visit_all, self._active)
        if self.learning:
            self.stage.threads.run(
                learn_all, [(lane.head, self.learning) for (lane,) in self._active]
            )

    def deliberate(self) -> None:
        border = self.state
        self._budget.spend(self._shares, len(border.rows) - border.free.count)
        self.assembly.macros.adopt(head.planner for head, _, _ in self._shares)
        self.stage.threads.run(leak_all, self._active)
        self._empty_outboxes()
        for (lane,) in self._active:
            add_up(lane)
            if lane.head.journal.faulty:
                self._report(lane)
        if self.stage.events is not None:
            journals = [lane.head.journal for lane in self.lanes]
            self.stage.events += self.wording.events(journals, self.stage.tick, self._reasons)

    def inspect(self, agent: int) -> Inspection | None:
        """The mind of the agent with this id, if it is alive and has one."""
        slot = int(slot_of(self.lanes[0], agent))
        return None if slot == NONE else Inspection(self, slot)

    def snapshot(self) -> Snapshot:
        return self.state.snapshot() | self._lore()

    def digest(self) -> str:
        return digest_in_place(self.state) + digest(self._lore())

    def _lore(self) -> Snapshot:
        learned = nest("learning", self.learning.snapshot()) if self.learning else {}
        return nest("macros", self.assembly.macros.snapshot()) | learned

    def validate(self, snapshot: Mapping[str, Any]) -> None:
        validate(snapshot, self.assembly, self.state)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.state.restore(snapshot)
        self.assembly.macros.restore(part("macros", snapshot))
        if self.learning:
            self.learning.restore(part("learning", snapshot))
        self._reindex()

    def _reindex(self) -> None:
        """Work out whatever follows from the state."""
        border, graph = self.state, self.truth.state.places.graph
        slots, places = len(border.rows), border.minds.traits.nowhere + 1
        border.minds.tick, border.minds.wakes = self.stage.tick, np.zeros(slots, np.int32)
        border.personal, border.local = np.full(slots, NONE), np.full(places, NONE)
        border.marks, border.is_subscribed = np.zeros(places, np.int8), np.zeros(places, bool)
        border.noticed.count = border.marked.count = 0
        border.slots = np.full(len(self.truth.state.population.ids), NONE)
        taken = np.flatnonzero(border.rows != NONE)
        border.slots[border.rows[taken]] = taken
        graph.taps.fill(np.zeros(len(graph.taps), np.int32), [])
        subscribe_all(self.lanes[0])
        feeds = border.feeds.snapshot()
        border.has_feeds = len(feeds["cells"]) > 0
        for slot, view in zip(
            np.repeat(np.arange(slots), feeds["lengths"]), feeds["cells"], strict=True
        ):
            graph.subscribe(int(view) >> SENSE_BITS, places + int(slot))
        self._share_out()

    def _share_out(self) -> None:
        parts = self.stage.threads.split(len(self.state.rows))
        while len(self.lanes) < len(parts):
            self.lanes.append(self.assembly.lane(self.state))
            self._watching = NotImplemented
        for lane, (start, stop) in zip(self.lanes, parts, strict=False):
            lane.start, lane.stop = start, stop
        self._active = [(lane,) for lane in self.lanes[: len(parts)]]
        self._shares = [(lane.head, lane.start, lane.stop) for (lane,) in self._active]
        self._open_journals()

    def _turn_over(self, changes: Changes) -> None:
        border, population = self.state, self.truth.state.population
        border.slots = np.pad(
            border.slots, (0, len(population.ids) - len(border.slots)), constant_values=NONE
        )
        slots = np.asarray(border.slots)[changes.died.values["row"]]
        vacate(border, self.learning, np.sort(slots[slots != NONE]))
        rows = np.array(changes.born.values)
        self._quicken(rows, np.array(self.assembly.casting.of_kind)[population.kinds[rows]])

    def _quicken(self, rows: Any, temperaments: Any) -> None:
        rows, temperaments = (
            each[temperaments != NONE].astype(np.int32) for each in (rows, temperaments)
        )
        quicken(self.lanes[0], take_slots(self.state, self.learning, len(rows)), rows, temperaments)
        self._share_out()

    def _open_journals(self) -> None:
        stage = self.stage
        watching = None if stage.events is None else stage.watched or stage.watched is None
        if watching is not self._watching:
            self._watching, ids = watching, list(stage.watched or ())
            for lane in self.lanes:
                lane.head.journal.is_open = bool(watching)
                lane.head.journal.watched.fill(ids, ids)

    def _report(self, lane: Lane) -> None:
        journal = lane.head.journal
        fault, journal.faulty = (journal.fault, journal.faulty - 1), 0
        if fault not in self._reported:
            self._reported.add(fault)
            _LOG.warning(
                "a mind's program failed at tick %d: %s",
                self.stage.tick,
                self.wording.fault(*fault),
            )

    def _tally(self, index: int) -> Callable[[], int]:
        return lambda: int(self.state.minds.tallies[index])

    def _count_acts(self, form: Form) -> Measure:
        names = [schema.name for schema in self.assembly.library.schemas]
        (action,), _ = form.parts(1)
        name = action.one_of("action", [*names, *self.repertoire.broken])
        chosen = [at for at, each in enumerate(names) if each == name]
        return lambda: sum(int(self.state.acts[at]) for at in chosen)

    def _order(self, form: Form, scope: Scope) -> Effect:
        if any(step.is_form("tell", "ask") for step in form):
            self.truth.index_agents()
        return Order(self.stage.vocabulary, self.repertoire, lambda: self.lanes[0], form, scope)

    def _believes(self, term: Term, batch: Batch) -> Any:
        literals = np.broadcast_to(self.stage.vocabulary.pack(term, batch.columns), batch.rows)
        return self._poll(poll_beliefs, batch, np.array(literals, np.int64))

    def _knows(self, node: Node) -> Callable[[Batch], Any]:
        """`meaning` stands for any learned rule from a symbol to a need."""

        @functools.cache
        def keys() -> Any:
            assembly, name = self.assembly, node.name()
            rules, schemas = assembly.rule_names, [s.name for s in assembly.library.schemas]
            node.one_of("rule or action", [*rules, *schemas, "meaning", "complain", "mask"])
            learned = range(assembly.traits.written_rules, len(rules)) if name == "meaning" else ()
            found = [
                (Note.RULE, at) for at, each in enumerate(rules) if each == name or at in learned
            ]
            found += [(Note.SCHEMA, at) for at, each in enumerate(schemas) if each == name]
            return np.array(
                [(-topic << (NOTE_BITS + 1)) + (at << 1) for topic, at in found], np.int64
            )

        if hasattr(self, "wording"):
            keys()
        return lambda batch: self._poll(poll_lore, batch, keys())

    def _poll(self, poll: Callable[..., None], batch: Batch, asked: Any) -> Any:
        out = np.zeros(batch.rows, bool)
        poll(self.lanes[0], np.array(batch.columns["self"], np.int64), asked, out)
        return out
