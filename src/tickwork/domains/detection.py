"""Detection: observers read the filings at their desks, and grow suspicious of their subjects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.containers.vector import Vector, push
from tickwork.core.errors import BadInput
from tickwork.core.kernel import kernel, prepare
from tickwork.core.rows import I4, I8, Array, Matrix, Row
from tickwork.core.state import Derived, require, require_within
from tickwork.domains.batches import (
    NOBODY,
    Clocked,
    enrol,
    joined,
    known,
    moment,
    one,
    schedule_rows,
    table,
    waiting_rows,
)
from tickwork.flow.columns import column, whole
from tickwork.flow.graph import FlowGraph, subscribers_of
from tickwork.flow.schedule import Schedule

MOST_WEIGHT = limits.AMOUNT // limits.RATE
NONE = -1


class Filing(Row):
    desk: I4
    topic: I4
    subject: I4
    severity: I4


class Observer(Row):
    decay: I8
    """The suspicion that each of its cases loses in a tick."""
    lowest: I4
    """Its lowest threshold, or NONE."""


class Threshold(Row):
    level: I8
    observer: I4
    above: I4
    """The same observer's next threshold, or NONE."""
    desk: I4
    """Where the observer files when the threshold is crossed, or NONE."""
    topic: I4
    severity: I4


class Case(Row):
    """One observer's suspicion of one subject, as it stood on the tick `since`."""

    level: I8
    since: I4
    observer: I4
    subject: I4


class Alarm(Row):
    tick: I4
    observer: I4
    subject: I4
    threshold: I4


class Findings(NamedTuple):
    delivered: Any
    alarms: Any


class Detection(Clocked):
    """A filing adds `severity × weight` to the suspicion of each observer at its desk.

    A threshold may file in its turn, so an aggregate observer is just one that reads those desks.
    Subjects are any numbers that the caller likes.
    """

    graph: FlowGraph
    delays: Vector[np.int32]
    observers: Vector[Observer]
    weights: Matrix[np.int64]
    thresholds: Vector[Threshold]
    cases: Vector[Case]
    case_index: Derived[HashMap]
    schedule: Schedule[Any]
    delivered_count: int
    alarm_count: int

    def __init__(self, topics: int = 1) -> None:
        super().__init__(weights=np.zeros((0, whole(topics, "the number of topics")), np.int64))

    @staticmethod
    def prepare() -> None:
        prepare(_weigh)

    def add_desks(self, count: int, delay: Any = 1) -> range:
        desks = enrol(self.delays, count, column(delay, "a delay", high=limits.TICKS))
        self.graph.ensure_nodes(self.delays.count)
        return desks

    def add_observers(self, count: int, weights: Any, decay: Any = 0) -> range:
        """`weights` is their policy, with one for each topic. A negative one clears a subject."""
        policy = column(weights, "a weight", -MOST_WEIGHT, MOST_WEIGHT + 1)
        if len(policy) != self.weights.shape[1]:
            raise BadInput(f"a policy needs {self.weights.shape[1]} weights, not {len(policy)}")
        rows = table(Observer, decay=column(decay, "a decay", high=MOST_WEIGHT + 1), lowest=NONE)
        observers = enrol(self.observers, count, rows)
        self.weights = np.concatenate([self.weights, np.tile(policy, (count, 1))])
        return observers

    def subscribe(self, observer: int, desk: int) -> None:
        self.graph.subscribe(self._desk(desk), self._observer(observer))

    def unsubscribe(self, observer: int, desk: int) -> None:
        self.graph.unsubscribe(self._desk(desk), self._observer(observer))

    def add_threshold(
        self, observer: int, level: int, desk: int | None = None, topic: int = 0, severity: int = 1
    ) -> int:
        """Raise an alarm whenever suspicion rises to this level, and with a `desk`, file there."""
        observer, level = self._observer(observer), whole(level, "a level", 1, limits.AMOUNT + 1)
        report = (NONE, 0, 0) if desk is None else (self._desk(desk), topic, severity)
        if desk is not None:
            self._filings(desk, topic, NOBODY, severity)
        self.thresholds.extend([(level, observer, NONE, *report)])
        rows = self.thresholds.values
        own = np.flatnonzero(rows["observer"] == observer)
        own = own[np.argsort(rows["level"][own], kind="stable")]
        self.observers.cells["lowest"][observer], rows["above"][own] = own[0], [*own[1:], NONE]
        return self.thresholds.count - 1

    def file(self, desk: Any, topic: Any = 0, subject: Any = NOBODY, severity: Any = 1) -> None:
        """Each argument is a value or a column. A filing arrives after its desk's delay."""
        self._send(self._filings(desk, topic, subject, severity), least_delay=0)

    def levels(self) -> Any:
        """Every case, as it stands now."""
        cases = np.array(self.cases.values)
        decay = np.asarray(self.observers.cells["decay"])[cases["observer"]]
        ticks = np.minimum(self.now - cases["since"], cases["level"] // np.maximum(decay, 1) + 1)
        cases["level"], cases["since"] = np.maximum(cases["level"] - decay * ticks, 0), self.now
        return cases

    def suspicion(self, observer: int, subject: int | None = None) -> int:
        """Of one subject, or of all together."""
        cases = self.levels()
        own = cases[cases["observer"] == self._observer(observer)]
        chosen = own if subject is None else own[own["subject"] == subject]
        return sum(chosen["level"].tolist())

    def advance(self, now: int) -> Findings:
        """Deliver what is due by `now`, tick by tick."""
        now, delivered, alarms = moment(now, self.now), [], Vector[Alarm]()
        while (tick := self.schedule.next_tick()) is not None and tick <= now:
            self.now, earlier = tick, alarms.count
            delivered.append(joined(self.schedule.due(tick), Filing))
            _weigh(self, delivered[-1], alarms)
            self._report(np.asarray(alarms.values[earlier:]))
        self.now = now
        self.delivered_count += sum(map(len, delivered))
        self.alarm_count += alarms.count
        return Findings(joined(delivered, Filing), np.asarray(alarms.values))

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        super().restore(snapshot)
        cases, thresholds = self.cases.values, self.thresholds.values
        desks, observers, topics = self.delays.count, *self.weights.shape
        require(desks == self.graph.node_count and observers == self.observers.count, "observers")
        require_within([self.delivered_count, self.alarm_count], 0, 2**62, "counts")
        require_within(self.delays.values, 0, limits.TICKS, "delays")
        require_within(self.observers.values["decay"], 0, MOST_WEIGHT + 1, "decays")
        for ids in self.graph.subscriptions()[1], cases["observer"], thresholds["observer"]:
            require_within(ids, 0, observers, "observers")
        links = np.concatenate([self.observers.values["lowest"], thresholds["above"]])
        chained = np.sort(links[links != NONE])
        require(np.array_equal(chained, np.arange(len(thresholds))), "thresholds")
        require_within(cases["level"], 0, limits.AMOUNT + 1, "suspicions")
        for rows in waiting_rows(self.schedule, Filing), thresholds[thresholds["desk"] != NONE]:
            require_within(rows["desk"], 0, desks, "filings")
            require_within(rows["topic"], 0, topics, "filings")
            require_within(rows["severity"], 0, limits.RATE + 1, "filings")
        keys = (cases["observer"].astype(np.int64) << 32) + cases["subject"]
        self.case_index.fill(keys, np.arange(len(keys)))

    def _desk(self, desk: int) -> int:
        return one(desk, "desk", self.delays.count)

    def _observer(self, observer: int) -> int:
        return one(observer, "observer", self.observers.count)

    def _filings(self, desk: Any, topic: Any, subject: Any, severity: Any) -> Any:
        return table(
            Filing,
            desk=known(desk, "desk", self.delays.count),
            topic=known(topic, "topic", self.weights.shape[1]),
            subject=column(subject, "a subject", NOBODY),
            severity=column(severity, "a severity", high=limits.RATE + 1),
        )

    def _send(self, filings: Any, least_delay: int) -> None:
        delays = np.maximum(self.delays.cells[filings["desk"]], least_delay, dtype=np.int64)
        schedule_rows(self.schedule, self.now + delays, filings)

    def _report(self, alarms: Any) -> None:
        """An observer's own filing takes at least a tick, so that a ring of observers ends."""
        crossed = np.asarray(self.thresholds.values)[alarms["threshold"]]
        fields = {name: crossed[name] for name in ("desk", "topic", "severity")}
        filings = table(Filing, subject=alarms["subject"], **fields)
        self._send(filings[filings["desk"] != NONE], least_delay=1)


@kernel(inline=True)
def _case_of(office: Detection, observer: int, subject: int) -> Case:
    key = (observer << 32) + subject
    index = lookup(office.case_index, key)
    if index == MISSING:
        index = office.cases.count
        store(office.case_index, key, index)
        case = push(office.cases)
        case.level, case.since, case.observer, case.subject = 0, office.now, observer, subject
    return office.cases.cells[index]


@kernel(inline=True)
def _read(office: Detection, observer: int, filing: Filing, alarms: Vector[Alarm]) -> None:
    case, policy = _case_of(office, observer, filing.subject), office.observers.cells[observer]
    ticks = min(office.now - case.since, case.level // max(policy.decay, 1) + 1)
    before = max(case.level - policy.decay * ticks, 0)
    weighed = filing.severity * office.weights[observer, filing.topic]
    case.level, case.since = min(max(before + weighed, 0), limits.AMOUNT), office.now
    threshold = policy.lowest
    while threshold != NONE and office.thresholds.cells[threshold].level <= case.level:
        if office.thresholds.cells[threshold].level > before:
            alarm = push(alarms)
            alarm.tick, alarm.observer = office.now, observer
            alarm.subject, alarm.threshold = filing.subject, threshold
        threshold = office.thresholds.cells[threshold].above


@kernel
def _weigh(office: Detection, filings: Array[Filing], alarms: Vector[Alarm]) -> None:
    for index in range(len(filings)):
        readers = subscribers_of(office.graph, filings[index].desk)
        for reader in range(len(readers)):
            _read(office, readers[reader], filings[index], alarms)
