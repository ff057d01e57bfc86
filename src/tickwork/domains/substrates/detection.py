"""Detection in a world. Weights, decay and levels are decimals there, and millionths here."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import number, pairs, words_in
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import AGENT, DENIED, PREDICATE_SHIFT
from tickwork.core.state import Snapshot, require, require_within
from tickwork.core.substrate import Effect
from tickwork.domains.batches import NOBODY, waiting_rows
from tickwork.domains.detection import MOST_WEIGHT, NONE, Detection, Filing
from tickwork.domains.messages import Channel
from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.merging import merge_detection
from tickwork.domains.substrates.messages import MessagesSubstrate, says_something
from tickwork.domains.substrates.picture import MOST_NODES, MOST_ROWS, picture
from tickwork.flow import FlowGraph

ONE = 10**6


def _millionths(node: Node, low: int, high: int) -> int:
    scaled = node.number(low // ONE, high // ONE) * ONE
    if scaled.denominator != 1:
        raise node.expected("a number of at most six decimal places")
    return int(scaled)


class DetectionSubstrate(Domain[Detection]):
    predicates: ClassVar = {"alarmed": "observer alarm", "suspects": "observer agent alarm"}
    sorts = "desk", "topic"

    def declare(self) -> None:
        super().declare()
        for sort in "desk", "observer", "alarm":
            self.names.declare(sort, sort)
        self.stage.vocabulary.sorts.setdefault("topic", {})
        self.stage.read_each("observer", self._declare_topics)
        self.state = Detection(self.names.count("topic"))
        self.verb("file", "desk topic agent rate", self.state.file, defaults=[NOBODY, 1])
        self.measure("suspicion", "observer agent", self._suspicion)
        self.stage.tallies["filing"] = lambda: self.state.delivered_count
        self.stage.tallies["alarm"] = lambda: self.state.alarm_count

    def _declare_topics(self, form: Form) -> None:
        options = form.options("reads", "weighs", "decay")
        for topic, _ in pairs(form.required(options, "weighs")):
            self.stage.vocabulary.add_word(topic.name(), "topic")

    def _suspicion(self, observer: int | None = None, subject: int | None = None) -> float:
        if observer is None:
            return sum(self.state.levels()["level"].tolist()) / ONE
        return self.state.suspicion(observer, subject) / ONE

    def build(self) -> None:
        self._inboxes: dict[int, int] = {}
        self._responses: list[list[tuple[Node, Effect]]] = []
        self._responses_to_nobody: list[list[tuple[Node, Effect]]] = []
        self._any_alarmed = False
        self.state.add_desks(self.names.count("desk"))
        self.state.add_observers(self.names.count("observer"), [0] * self.names.count("topic"))
        self.read_each("desk", self._read_desk)
        self.read_each("observer", self._read_observer)
        self.read_each("alarm", self._read_alarm)

    def _read_desk(self, form: Form) -> None:
        (name,), options = form.parts(1, "delay", "inbox")
        desk = self.read(name, "desk")
        self.state.delays.cells[desk] = number(options, "delay", 1, 0, limits.TICKS - 1)
        if "inbox" in options:
            self._inboxes[desk] = self.read(options["inbox"], "agent")
            if "messages" not in self.stage.substrates:
                raise options["inbox"].mistake("nobody has a (contact … :by filing) to file by")

    def _read_observer(self, form: Form) -> None:
        (name,), options = form.parts(1, "reads", "weighs", "decay")
        observer = self.read(name, "observer")
        for desk in self.names.read_all(form.required(options, "reads"), "desk"):
            self.state.subscribe(observer, desk)
        for topic, weight in pairs(form.required(options, "weighs")):
            policy = self.state.weights[observer]
            policy[self.read(topic, "topic")] = _millionths(weight, -MOST_WEIGHT, MOST_WEIGHT)
        if "decay" in options:
            decay = _millionths(options["decay"], 0, MOST_WEIGHT)
            self.state.observers.cells["decay"][observer] = decay

    def _read_alarm(self, form: Form) -> None:
        _, options = form.parts(1, "of", "at", "files", "does")
        observer = self.read(form.required(options, "of"), "observer")
        level = _millionths(form.required(options, "at"), 0, limits.AMOUNT)
        if not level:
            raise options["at"].expected("a level above zero")
        report = self._read_report(options["files"].form()) if "files" in options else ()
        does = options["does"].form() if "does" in options else ()
        self._responses.append(self.effects(does, {"?subject": "agent"}))
        impersonal = (effect for effect in does if not _needs_a_subject(effect))
        self._responses_to_nobody.append(self.effects(impersonal, {}))
        self.state.add_threshold(observer, level, *report)

    def _read_report(self, form: Form) -> tuple[int, ...]:
        if len(form.items) not in (2, 3):
            raise form.expected("(desk topic) or (desk topic severity)")
        desk, topic, *severity = form
        given = (each.integer(0, limits.RATE) for each in severity)
        return self.read(desk, "desk"), self.read(topic, "topic"), *given

    def prepare(self) -> None:
        super().prepare()
        Detection.prepare()

    def advance(self) -> bool:
        self.state.now = self.stage.tick
        if self._inboxes and len(self.stage.get(MessagesSubstrate).just_read):
            for desk, agent in self._inboxes.items():
                self._file_inbox(desk, agent)
        if self.state.schedule.next_tick() is None:
            return self._any_alarmed
        delivered, alarms = self.state.advance(self.stage.tick)
        for filing in delivered[self.watched(np.full(len(delivered), NOBODY))]:
            details = {
                "desk": self.name("desk", filing["desk"]),
                "severity": int(filing["severity"]),
            }
            topic, subject = self.name("topic", filing["topic"]), self._subject(filing)
            self.stage.tell("filing", NOBODY, topic, subject=subject, **details)
        for alarm in alarms:
            self._respond(alarm)
        return len(delivered) > 0 or self._any_alarmed

    def _file_inbox(self, desk: int, agent: int) -> None:
        """The head of a term read by filing is its topic, and its first agent is its subject."""
        read, vocabulary = self.stage.get(MessagesSubstrate).just_read, self.stage.vocabulary
        own = (read["reader"] == agent) & (read["channel"] == Channel.FILING)
        if not own.any() or self.names.are_dead([agent])[0]:
            return
        literals = read["content"][own & says_something(read)]
        literals = literals[literals & DENIED == 0]
        for predicate in np.unique(literals >> PREDICATE_SHIFT).tolist():
            name, layout = vocabulary.predicates[predicate].name, vocabulary.layouts[predicate]
            if name not in vocabulary.sorts["topic"]:
                continue
            terms, first = literals[literals >> PREDICATE_SHIFT == predicate], layout["first_agent"]
            subjects = np.full(len(terms), NOBODY)
            if first >= 0:
                agents = AGENT + (terms >> layout["shifts"][first] & layout["masks"][first])
                subjects = self.names.indices("agent", agents)
            topic = self.names.indices("topic", vocabulary.find(name, "topic"))
            self.state.file(desk, topic, subjects)

    def _subject(self, row: Any) -> str:
        return "nobody" if row["subject"] == NOBODY else self.name("agent", row["subject"])

    def _respond(self, alarm: Any) -> None:
        """Where the filings named nobody, the effects that need `?subject` are left out."""
        name = self.name("alarm", alarm["threshold"])
        observer = self.name("observer", alarm["observer"])
        self.stage.tell("alarm", NOBODY, name, observer=observer, subject=self._subject(alarm))
        responses = self._responses_to_nobody if alarm["subject"] == NOBODY else self._responses
        effects = responses[alarm["threshold"]]
        self.perform(effects, {"?subject": self.names.atoms("agent", alarm["subject"])})

    def facts(self) -> Iterator[Any]:
        cases, self._any_alarmed = self.state.levels(), False
        for alarm, threshold in enumerate(self.state.thresholds.values):
            observer = threshold["observer"]
            above = (cases["observer"] == observer) & (cases["level"] >= threshold["level"])
            subjects = cases["subject"][above]
            if len(subjects):
                self._any_alarmed = True
                yield self.names.literals("alarmed", observer, alarm)
                yield self.names.literals("suspects", observer, subjects[subjects != NOBODY], alarm)

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        return self.merged(saved, migration, earlier, merge_detection)

    def check(self, saved: Detection) -> None:
        counts = saved.delays.count, *saved.weights.shape, saved.thresholds.count
        sorts = "desk", "observer", "topic", "alarm"
        require(counts == tuple(map(self.names.count, sorts)), "observers")
        for rows in saved.cases.values, waiting_rows(saved.schedule, Filing):
            require_within(rows["subject"], NOBODY, self.names.agents_born, "subjects")

    def view(self) -> dict[str, Any]:
        """Desks, then observers, with an edge for each reading and each filing onward."""
        state, desks = self.state, self.state.delays.count
        graph, thresholds = FlowGraph(desks + state.observers.count), state.thresholds.values
        read, readers = state.graph.subscriptions()
        onward = thresholds[thresholds["desk"] != NONE]
        graph.connect_all(read, desks + readers, kind=0)
        graph.connect_all(desks + onward["observer"], onward["desk"], kind=1)
        cases = state.levels()
        levels = np.bincount(desks + cases["observer"], cases["level"] / ONE, graph.node_count)
        return picture(
            graph,
            lambda n: self.name("desk", n) if n < desks else self.name("observer", n - desks),
            levels[:MOST_NODES].tolist(),
            "suspicion",
            kind=("reads", "files").__getitem__,
            transit=(
                (int(row["desk"]), int(row["desk"]), self.name("topic", row["topic"]), tick)
                for tick, filings in state.schedule
                for row in filings[:MOST_ROWS]
            ),
        )


def _needs_a_subject(effect: Node) -> bool:
    return any(word.is_word("?subject") for word in words_in([effect]))
