"""Births and deaths: which agents have minds, and the slots that those minds live in."""

from typing import Any

import numpy as np

from tickwork.core.containers.ragged import Ragged, cells
from tickwork.core.containers.vector import live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import SELF
from tickwork.core.rows import Array
from tickwork.embodiment.acting.drives import start_drives
from tickwork.embodiment.sensing.change_routing import kind_of
from tickwork.embodiment.sensing.inner_facts import inner_facts
from tickwork.embodiment.sensing.subscriptions import subscribe, subscribe_all
from tickwork.embodiment.sensing.values import endow
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.logic.knowledge import FRESH, Assertion, Note, find, note_index
from tickwork.minds.beliefs.store import believe, set_confidence
from tickwork.minds.context import MindContext, attend
from tickwork.minds.learning.association import Learning
from tickwork.minds.state import PURSUIT, SENSE_BITS, UNKNOWN, Hint, Mind
from tickwork.minds.traits import BODY, NEVER, NONE
from tickwork.truth.storage.facts import write_fact


def columns_of(bodies: Bodies, learning: Learning | None) -> list[tuple[Any, str]]:
    """Every array that has a row for each slot, as its owner and its name."""
    of_minds = (
        "rows",
        "need_states",
        "subjects",
        "intents",
        "ends",
        "wakes",
        "worked",
        "hints",
    )
    of_bodies = (
        "rows",
        "temperaments",
        "vantages",
        "came_from",
        "began",
        "ripens",
        "pending",
        "personal",
    )
    of_learning = ("trials", "exposure", "evidence") if learning else ()
    owners = [(bodies.minds, of_minds), (bodies, of_bodies), (learning, of_learning)]
    rates = [(bodies.minds.values, "rates")] * bodies.minds.values.is_used
    return rates + [(owner, name) for owner, names in owners for name in names]


def lists_of(bodies: Bodies) -> list[Ragged[Any]]:
    minds = bodies.minds
    lists: list[Ragged[Any]] = [minds.beliefs, minds.views, minds.plans, minds.expectations]
    lists += [minds.records, minds.triggers, minds.unfinished, minds.memories, minds.glimpses]
    lists += [minds.values.own, minds.values.forks] * minds.values.is_used
    return [*lists, minds.lost, minds.shelf, minds.thoughts, minds.forks, bodies.feeds]


def give_minds(worker: Worker, learning: Learning | None, rows: Any, temperaments: Any) -> None:
    """To those of these newborns that have a temperament."""
    has_mind = temperaments != NONE
    slots = _take_slots(worker.bodies, learning, int(has_mind.sum()))
    start_minds(
        worker, slots, rows[has_mind].astype(np.int32), temperaments[has_mind].astype(np.int32)
    )
    if worker.bodies.minds.values.is_used:
        endow(worker, slots)


def _take_slots(bodies: Bodies, learning: Learning | None, count: int) -> Any:
    """Free slots for so many newborns."""
    had = len(bodies.rows)
    if count > bodies.free.count:
        extra = max(count - bodies.free.count, had // 4)
        for owner, name in columns_of(bodies, learning):
            old = getattr(owner, name)
            grown = np.zeros((had + extra, *old.shape[1:]), old.dtype)
            grown[:had] = old
            setattr(owner, name, grown)
        for lists in lists_of(bodies):
            lists.set_rows(had + extra)
        _mark_free(bodies, np.arange(had + extra - 1, had - 1, -1))
    bodies.free.count -= count
    return np.array(bodies.free.cells[bodies.free.count : bodies.free.count + count][::-1])


def free_minds(bodies: Bodies, learning: Learning | None, rows: Any) -> None:
    """Free the slots of the dead, and make room for truth's new rows."""
    if fresh := len(bodies.truth.population.ids) - len(bodies.slots):
        bodies.slots = np.pad(bodies.slots, (0, fresh), constant_values=NONE)
        bodies.felt = np.pad(bodies.felt, (0, fresh))
    slots = np.sort(np.asarray(bodies.slots)[rows])
    slots = slots[slots != NONE]
    bodies.slots[rows] = NONE
    for place, subscriber in _feed_subscriptions(bodies, slots):
        bodies.truth.places.graph.unsubscribe(place, subscriber)
    for owner, name in columns_of(bodies, learning):
        getattr(owner, name)[slots] = 0
    for lists in lists_of(bodies):
        lists.spans["length"][slots] = 0
    _mark_free(bodies, slots)


def reindex(worker: Worker, tick: int) -> None:
    """Work out whatever follows from the state."""
    bodies = worker.bodies
    slots, places = len(bodies.rows), bodies.minds.traits.nowhere + 1
    bodies.minds.tick, bodies.minds.wakes = tick, np.zeros(slots, np.int32)
    bodies.minds.worked = np.zeros(slots, np.int32)
    bodies.minds.hints = np.zeros(slots, Hint)
    bodies.minds.hints["mentioned"] = UNKNOWN
    bodies.minds.values.fit(slots)
    bodies.temperaments = np.array(bodies.minds.rows["temperament"])
    bodies.personal, bodies.local = _nones(slots), _nones(places)
    bodies.felt = np.zeros(len(bodies.truth.population.ids), np.int32)
    bodies.value_senses.are_stocks_checked = False
    bodies.sights = np.zeros(places - 1 if len(bodies.quiet_hops) else 0, np.int32)
    bodies.marks = np.zeros(places, np.int8)
    bodies.noticed.count = bodies.marked.count = bodies.place_marks.count = 0
    # Free slots, whose row is NONE, write to a spare cell at the end.
    by_row = _nones(len(bodies.truth.population.ids) + 1)
    by_row[np.asarray(bodies.rows)] = np.arange(slots, dtype=np.int32)
    bodies.slots = by_row[:-1]
    resubscribe(worker)


def resubscribe(worker: Worker) -> None:
    """Subscribe every mind afresh to the places that it could sense."""
    bodies, graph = worker.bodies, worker.bodies.truth.places.graph
    bodies.is_subscribed = np.zeros(len(bodies.marks), bool)
    graph.taps.fill(np.zeros(len(graph.taps), np.int32), [])
    subscribe_all(worker, bodies.vantages)
    feeds = _feed_subscriptions(bodies, np.flatnonzero(bodies.feeds.spans["length"]))
    bodies.has_feeds = bool(feeds)
    for place, subscriber in feeds:
        graph.subscribe(place, subscriber)


def _feed_subscriptions(bodies: Bodies, slots: Any) -> list[tuple[int, int]]:
    """Each place that one of these minds has a feed of, and the subscriber that stands for it."""
    return [
        (view >> SENSE_BITS, len(bodies.marks) + slot)
        for slot in slots[bodies.feeds.spans["length"][slots] > 0].tolist()
        for view in bodies.feeds[slot].tolist()
    ]


def _nones(count: int) -> Any:
    return np.full(count, NONE, np.int32)


def _mark_free(bodies: Bodies, slots: Any) -> None:
    bodies.minds.rows["id"][slots] = bodies.rows[slots] = bodies.personal[slots] = NONE
    bodies.minds.wakes[slots] = bodies.ripens[slots] = NEVER
    bodies.free.extend(slots)


@kernel
def start_minds(
    worker: Worker, slots: Array[np.int32], rows: Array[np.int32], temperaments: Array[np.int32]
) -> None:
    """Give new agents their minds."""
    bodies, context, population = worker.bodies, worker.context, worker.bodies.truth.population
    for at in range(len(slots)):
        slot, row = slots[at], rows[at]
        bodies.rows[slot] = row
        bodies.slots[row] = slot
        bodies.vantages[slot], bodies.came_from[slot] = population.places[row], NONE
        bodies.pending[slot], bodies.temperaments[slot] = Pending.BORN, temperaments[at]
        if not bodies.is_subscribed[population.places[row]]:
            subscribe(worker, population.places[row])
        mind = bodies.minds.rows[slot]
        mind.id = population.ids[row]
        mind.temperament = temperaments[at]
        mind.here = population.places[row]
        mind.macro = mind.goal = mind.leak = NONE
        mind.activity = PURSUIT
        attend(context, slot)
        start_drives(worker, mind)
        write_outbox(worker)
        bodies.felt[row] = inner_facts(bodies, row) if bodies.inner else 0
        if bodies.knows_its_kind:
            know_own_kind(worker, mind)
        for inborn in cells(bodies.heritage, mind.temperament):
            inherit(context, mind, inborn)


@kernel(inline=True)
def write_outbox(worker: Worker) -> None:
    for literal in live(worker.outbox):
        write_fact(worker.bodies.truth, literal)
    worker.outbox.count = 0


@kernel(inline=True)
def know_own_kind(worker: Worker, mind: Mind) -> None:
    context, kind = worker.context, kind_of(worker, worker.bodies.rows[worker.context.slot], SELF)
    believe(context, mind, kind, context.traits.sense_names[BODY], FRESH)


@kernel(inline=True)
def inherit(context: MindContext, mind: Mind, inborn: Assertion) -> None:
    if inborn.literal < 0:
        set_confidence(context, mind, Note.TRUST, note_index(inborn.literal), inborn.confidence)
    else:
        believe(context, mind, inborn.literal, inborn.source, context.minds.tick)
        own = context.knowledge.own
        own[find(own, inborn.literal)].confidence = inborn.confidence
