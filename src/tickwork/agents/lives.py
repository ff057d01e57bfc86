"""Births and deaths: which agents have minds, and the slots that those minds live in."""

from typing import Any

import numpy as np

from tickwork.agents.border import Border, Lane, Stir
from tickwork.agents.daemons import kind_of
from tickwork.agents.drives import start_drives
from tickwork.agents.reach import subscribe, subscribe_all
from tickwork.core.kernel import kernel
from tickwork.core.ragged import Ragged, cells
from tickwork.core.rows import Array
from tickwork.core.terms import SELF
from tickwork.core.vector import live
from tickwork.logic.knowledge import FRESH, Note, find, note_index
from tickwork.minds.beliefs import believe, set_confidence
from tickwork.minds.head import attend
from tickwork.minds.learning import Learning
from tickwork.minds.state import PURSUIT, SENSE_BITS
from tickwork.minds.traits import BODY, NEVER, NONE
from tickwork.truth.facts import write_fact


def columns_of(border: Border, learning: Learning | None) -> list[tuple[Any, str]]:
    """Every array that has a row for each slot, as its owner and its name."""
    of_minds = ("rows", "urges", "subjects", "intents", "ends", "wakes")
    of_border = ("rows", "temperaments", "vantages", "began", "ripens", "stirs", "personal")
    of_learning = ("trials", "exposure", "evidence") if learning else ()
    owners = [(border.minds, of_minds), (border, of_border), (learning, of_learning)]
    return [(owner, name) for owner, names in owners for name in names]


def lists_of(border: Border) -> list[Ragged[Any]]:
    minds = border.minds
    lists: list[Ragged[Any]] = [minds.beliefs, minds.views, minds.plans, minds.expectations]
    return [*lists, minds.shelf, minds.thoughts, minds.forks, border.feeds]


def give_minds(lane: Lane, learning: Learning | None, rows: Any, temperaments: Any) -> None:
    """To those of these newborns that have a temperament."""
    has_mind = temperaments != NONE
    slots = _take_slots(lane.border, learning, int(has_mind.sum()))
    quicken(lane, slots, rows[has_mind].astype(np.int32), temperaments[has_mind].astype(np.int32))


def _take_slots(border: Border, learning: Learning | None, count: int) -> Any:
    """Free slots for so many newborns."""
    had = len(border.rows)
    if count > border.free.count:
        extra = max(count - border.free.count, had // 4)
        for owner, name in columns_of(border, learning):
            old = getattr(owner, name)
            grown = np.zeros((had + extra, *old.shape[1:]), old.dtype)
            grown[:had] = old
            setattr(owner, name, grown)
        for lists in lists_of(border):
            lists.set_rows(had + extra)
        _mark_free(border, np.arange(had + extra - 1, had - 1, -1))
    border.free.count -= count
    return np.array(border.free.cells[border.free.count : border.free.count + count][::-1])


def bury(border: Border, learning: Learning | None, rows: Any) -> None:
    """Free the slots of the dead, and make room for truth's new rows."""
    if fresh := len(border.truth.population.ids) - len(border.slots):
        border.slots = np.pad(border.slots, (0, fresh), constant_values=NONE)
    slots = np.sort(np.asarray(border.slots)[rows])
    slots = slots[slots != NONE]
    border.slots[rows] = NONE
    for place, subscriber in _feed_subscriptions(border, slots):
        border.truth.places.graph.unsubscribe(place, subscriber)
    for owner, name in columns_of(border, learning):
        getattr(owner, name)[slots] = 0
    for lists in lists_of(border):
        lists.spans["length"][slots] = 0
    _mark_free(border, slots)


def reindex(lane: Lane, tick: int) -> None:
    """Work out whatever follows from the state."""
    border, graph = lane.border, lane.border.truth.places.graph
    slots, places = len(border.rows), border.minds.traits.nowhere + 1
    border.minds.tick, border.minds.wakes = tick, np.zeros(slots, np.int32)
    border.temperaments = np.array(border.minds.rows["temperament"])
    border.personal, border.local = _nones(slots), _nones(places)
    border.marks, border.is_subscribed = np.zeros(places, np.int8), np.zeros(places, bool)
    border.noticed.count = border.marked.count = 0
    # Free slots, whose row is NONE, write to a spare cell at the end.
    by_row = _nones(len(border.truth.population.ids) + 1)
    by_row[np.asarray(border.rows)] = np.arange(slots, dtype=np.int32)
    border.slots = by_row[:-1]
    graph.taps.fill(np.zeros(len(graph.taps), np.int32), [])
    subscribe_all(lane)
    feeds = _feed_subscriptions(border, np.flatnonzero(border.feeds.spans["length"]))
    border.has_feeds = bool(feeds)
    for place, subscriber in feeds:
        graph.subscribe(place, subscriber)


def _feed_subscriptions(border: Border, slots: Any) -> list[tuple[int, int]]:
    """Each place that one of these minds has a feed of, and the subscriber that stands for it."""
    return [
        (view >> SENSE_BITS, len(border.marks) + slot)
        for slot in slots[border.feeds.spans["length"][slots] > 0].tolist()
        for view in border.feeds[slot].tolist()
    ]


def _nones(count: int) -> Any:
    return np.full(count, NONE, np.int32)


def _mark_free(border: Border, slots: Any) -> None:
    border.minds.rows["id"][slots] = border.rows[slots] = border.personal[slots] = NONE
    border.minds.wakes[slots] = border.ripens[slots] = NEVER
    border.free.extend(slots)


@kernel
def quicken(
    lane: Lane, slots: Array[np.int32], rows: Array[np.int32], temperaments: Array[np.int32]
) -> None:
    """Give new agents their minds."""
    border, head, population = lane.border, lane.head, lane.border.truth.population
    for at in range(len(slots)):
        slot, row = slots[at], rows[at]
        border.rows[slot] = row
        border.slots[row] = slot
        border.vantages[slot] = population.places[row]
        border.stirs[slot], border.temperaments[slot] = Stir.BORN, temperaments[at]
        if not border.is_subscribed[population.places[row]]:
            subscribe(lane, population.places[row])
        mind = border.minds.rows[slot]
        mind.id = population.ids[row]
        mind.temperament = temperaments[at]
        mind.here = population.places[row]
        mind.macro = mind.goal = mind.leak = NONE
        mind.activity = PURSUIT
        attend(head, slot)
        start_drives(lane, mind)
        for literal in live(lane.outbox):
            write_fact(border.truth, literal)
        lane.outbox.count = 0
        if border.knows_its_kind:
            believe(head, mind, kind_of(lane, row, SELF), head.traits.sense_names[BODY], FRESH)
        for inborn in cells(border.heritage, mind.temperament):
            if inborn.literal < 0:
                set_confidence(
                    head, mind, Note.TRUST, note_index(inborn.literal), inborn.confidence
                )
            else:
                believe(head, mind, inborn.literal, inborn.source, border.minds.tick)
                head.knowledge.own[
                    find(head.knowledge.own, inborn.literal)
                ].confidence = inborn.confidence
