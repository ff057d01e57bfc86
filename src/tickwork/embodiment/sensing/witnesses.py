"""Who perceives an event: whoever does it, and whoever has its place in view on its tick.

No sense covers an event in the ordinary way, so no view shows one later, or finds it missing.
"""

import numpy as np

from tickwork.core.containers.hashmap import HashMap, lookup
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, FIRST_AGENT, PLACE, SELF, predicate_of, substitute
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.embodiment.state import Worker
from tickwork.logic.knowledge import OUT_OF_VIEW
from tickwork.minds.beliefs.memories import remember, weigh_report
from tickwork.minds.beliefs.views import sense_in
from tickwork.minds.context import attend
from tickwork.minds.state import SENSE_BITS, Seen
from tickwork.minds.traits import BODY, NONE
from tickwork.truth.events import NOWHERE, Occurrence


class Happenings(Tables):
    """This tick's events, each listed under the atoms of its place and of its doers."""

    carries: Matrix[np.bool_]
    """By sense and predicate."""
    atoms: Array[np.int64]
    """Ascending."""
    events: Array[np.int64]
    starts: HashMap
    """By atom, where its events begin."""

    def index(self, occurrences: Array[Occurrence], nowhere: int) -> None:
        made = np.asarray(occurrences)
        places = PLACE + np.where(made["place"] == NOWHERE, nowhere, made["place"])
        atoms = np.concatenate([places, FIRST_AGENT + made["actor"], FIRST_AGENT + made["subject"]])
        self.atoms, self.events = np.unique([atoms, np.tile(made["literal"], 3)], axis=1)
        self.starts.fill(*np.unique(self.atoms, return_index=True))


@kernel
def _events_of(happenings: Happenings, atom: int) -> Array[np.int64]:
    start = stop = max(lookup(happenings.starts, atom), 0)
    while stop < len(happenings.atoms) and happenings.atoms[stop] == atom:
        stop += 1
    return window(happenings.events, start, stop - start)


@kernel(short_loops=True)
def witness_all(worker: Worker, happenings: Happenings) -> None:
    """Add this tick's events to the queue of percepts, which stays in order of slot."""
    context, merged, taken = worker.context, worker.filtered, 0
    merged.count = 0
    for slot in range(worker.start, worker.stop):
        while taken < context.percepts.count and context.percepts.cells[taken].mind == slot:
            append(merged, context.percepts.cells[taken])
            taken += 1
        context.slot, agent, first = slot, context.minds.rows[slot].id, merged.count
        if agent == NONE:
            continue
        for event in _events_of(happenings, FIRST_AGENT + agent):
            _show(worker, int(event), BODY, first)
        for view in cells(context.minds.views, slot):
            for event in _events_of(happenings, PLACE + (view >> SENSE_BITS)):
                if happenings.carries[sense_in(view), predicate_of(int(event))]:
                    _show(worker, int(event), sense_in(view), first)
    context.percepts.count = 0
    for percept in live(merged):
        append(context.percepts, percept)


@kernel
def _show(worker: Worker, event: int, sense: int, first: int) -> None:
    """Once to each mind, however many of its senses carry it."""
    context, merged = worker.context, worker.filtered
    agent = FIRST_AGENT + context.minds.rows[context.slot].id
    literal = substitute(context.knowledge.layouts, event, agent, SELF)
    for at in range(first, merged.count):
        if merged.cells[at].literal == literal:
            return
    percept = push(merged)
    percept.literal, percept.form, percept.sense = literal, Seen.FACT, sense
    percept.mind, percept.tick, percept.place = context.slot, context.minds.tick, OUT_OF_VIEW
    percept.source, percept.aspects = context.traits.sense_names[sense], 0
    context.minds.wakes[context.slot] = 0


@kernel(short_loops=True)
def remember_all(worker: Worker) -> None:
    """After the filters: list each event that is perceived, and drop idle reports."""
    context, kept = worker.context, 0
    for percept in live(context.percepts):
        is_literal = percept.literal >= 0 and (
            percept.form == Seen.FACT or percept.form == Seen.TOLD
        )
        is_kept = True
        if is_literal and context.traits.is_event[predicate_of(percept.literal)]:
            mind = attend(context, percept.mind)
            if percept.form == Seen.TOLD:
                is_kept = weigh_report(context, mind, percept.literal, percept.source, percept.tick)
                percept.form = Seen.FACT
            elif not percept.literal & DENIED:
                remember(context, percept.literal, context.minds.tick, percept.source, False)
        context.percepts.cells[kept] = percept
        kept += is_kept
    context.percepts.count = kept
