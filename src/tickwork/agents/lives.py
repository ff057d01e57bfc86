"""Births and deaths: which agents have minds, and the slots that those minds live in."""

from typing import Any

import numpy as np

from tickwork.agents.border import Border, Lane, Stir
from tickwork.agents.daemons import kind_of
from tickwork.agents.drives import start_drives
from tickwork.agents.reach import subscribe
from tickwork.core.kernel import kernel
from tickwork.core.ragged import Ragged, cells
from tickwork.core.rows import Array
from tickwork.core.terms import SELF
from tickwork.core.vector import live
from tickwork.logic.knowledge import FRESH, Note, find, note_index
from tickwork.minds.beliefs import believe, set_confidence
from tickwork.minds.head import attend
from tickwork.minds.learning import Learning
from tickwork.minds.state import PURSUIT
from tickwork.minds.traits import BODY, NEVER, NONE
from tickwork.truth.facts import write_fact


def columns_of(border: Border, learning: Learning | None) -> list[tuple[Any, str]]:
    """Every array that has a row for each slot, as its owner and its name."""
    named: list[tuple[Any, str]] = [
        (border.minds, name) for name in ("rows", "urges", "subjects", "intents", "ends", "wakes")
    ]
    named += [
        (border, name) for name in ("rows", "vantages", "began", "ripens", "stirs", "personal")
    ]
    return named + [(learning, name) for name in ("trials", "exposure", "evidence") if learning]


def lists_of(border: Border) -> list[Ragged[Any]]:
    minds = border.minds
    lists: list[Ragged[Any]] = [minds.beliefs, minds.views, minds.plans, minds.expectations]
    return [*lists, minds.thoughts, minds.forks, border.feeds]


def take_slots(border: Border, learning: Learning | None, count: int) -> Any:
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


def vacate(border: Border, learning: Learning | None, slots: Any) -> None:
    border.slots[border.rows[slots]] = NONE
    for owner, name in columns_of(border, learning):
        getattr(owner, name)[slots] = 0
    for lists in lists_of(border):
        lists.spans["length"][slots] = 0
    _mark_free(border, slots)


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
        border.rows[slot], border.slots[row], border.vantages[slot] = (
            row,
            slot,
            population.places[row],
        )
        border.stirs[slot] = Stir.BORN
        if not border.is_subscribed[population.places[row]]:
            subscribe(lane, population.places[row])
        mind = border.minds.rows[slot]
        mind.id, mind.temperament, mind.here = (
            population.ids[row],
            temperaments[at],
            population.places[row],
        )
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
