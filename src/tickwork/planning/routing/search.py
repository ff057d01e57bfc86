"""Slow thought's search outward from a place, over pairs of a place and an imagined state."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, push, reserve
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PLACE
from tickwork.flow.graph import UNGATED
from tickwork.planning.planner import Planner, in_turn, spend
from tickwork.planning.routing.graph import ways_from
from tickwork.planning.routing.ways import has_gates, is_open
from tickwork.planning.schemas import GO, blank_step
from tickwork.planning.workspace import Stop, Trail

__all__ = ["has_gates"]

HOP = -1
START = -2
NO_STOP = -1
PLACES_PER_FUEL = 4
"""Passing through a place is about that much less work than any other unit of thought."""


@kernel
def begin_trail(trail: Trail, place: int) -> None:
    trail.stops.count = trail.steps.count = trail.queue.count = trail.heap.count = 0
    trail.served = trail.shut_gates.count = 0
    trail.origin = place
    clear(trail.displaced)
    offer(trail, 0, place, 0, False)
    stop = trail.stops.cells[0]
    stop.cost, stop.facts, stop.parent, stop.step = 0, 0, NO_STOP, START


@kernel(inline=True)
def _entry_for(trail: Trail, place: int) -> int:
    """Counted from the origin, so that searches all over a regular map use the same few lines."""
    return (place - trail.origin) & (len(trail.last_stops) - 1)


@kernel(inline=True)
def _stop_at(trail: Trail, state: int, place: int) -> int:
    """The latest stop at a place in a state, or MISSING."""
    last = int(trail.last_stops[_entry_for(trail, place)])
    if last >= trail.stops.count or trail.stops.cells[last].place != place:
        return MISSING
    if trail.stops.cells[last].state == state:
        return last
    store(trail.displaced, trail.stops.cells[last].state << 32 | place, last)
    return lookup(trail.displaced, state << 32 | place)


@kernel(inline=True)
def offer(trail: Trail, state: int, place: int, rank: int, is_far: bool) -> bool:
    """Add a stop unless it is known at no higher rank. The caller fills in how it is reached.

    One that is far stays out of the queue, where it would send all the nearer ones to the heap.
    """
    known, index = _stop_at(trail, state, place), trail.stops.count
    if known != MISSING:
        rival = trail.stops.cells[known]
        if rival.rank <= rank or rival.is_closed:
            return False
        rival.is_closed = True
    trail.last_stops[_entry_for(trail, place)] = index
    stop = push(trail.stops)
    stop.state, stop.place, stop.rank = state, place, rank
    stop.tried, stop.is_closed = 0, False
    queue = trail.queue
    is_empty = trail.served == queue.count
    if not is_far and (is_empty or trail.stops.cells[queue.cells[queue.count - 1]].rank <= rank):
        append(queue, index)
    else:
        heap_push(trail.heap, rank, index)
    return True


@kernel
def reopen(trail: Trail, index: int, tried: int) -> None:
    """Have a stop come up again, after any of lower rank."""
    stop = trail.stops.cells[index]
    stop.tried, stop.is_closed = tried, False
    heap_push(trail.heap, stop.rank, index)


@kernel(inline=True)
def latest(trail: Trail) -> Stop:
    return trail.stops.cells[trail.stops.count - 1]


@kernel
def next_stop(trail: Trail) -> int:
    """Close the open stop of least rank and return it, or NO_STOP."""
    stops, queue, heap = trail.stops.cells, trail.queue, trail.heap
    while trail.served < queue.count or heap.count:
        if heap.count and (
            trail.served == queue.count
            or heap.cells[0].rank < stops[queue.cells[trail.served]].rank
        ):
            index = heap_pop(heap)[1]
        else:
            index = queue.cells[trail.served]
            trail.served += 1
        if not stops[index].is_closed:
            stops[index].is_closed = True
            return index
    return NO_STOP


@kernel
def fan_out(planner: Planner, index: int) -> None:
    """Offer each neighbour of a stop, and note the gates that are in the way.

    The mind's bent says which comes first, and so which of two equally near places it goes to.
    """
    trail = planner.trail
    ways = ways_from(planner.library.atlas, trail.stops.cells[index].place)
    reserve(trail.stops, len(ways))
    origin, first = trail.stops.cells[index], (planner.tie_break >> 1 & 0xFFFF) * len(ways) >> 16
    spend(planner, (index + 1) % PLACES_PER_FUEL == 0)
    for turn in range(first, first + len(ways)):
        way = ways[in_turn(planner, turn - len(ways) if turn >= len(ways) else turn, len(ways))]
        ticks, is_far = planner.pace * way.length, way.length > planner.library.atlas.usual_length
        if way.gate != UNGATED and not is_open(planner, way.gate):
            append(trail.shut_gates, way.gate)
        elif offer(trail, origin.state, origin.place + way.offset, origin.rank + ticks, is_far):
            stop = latest(trail)
            stop.cost, stop.facts = origin.cost + ticks, origin.facts
            stop.parent, stop.step = index, HOP


@kernel
def retrace(planner: Planner, last: int) -> None:
    """Add the steps that lead to a stop, and their cost, to the plan."""
    stops, steps = planner.trail.stops.cells, planner.steps
    planner.cost += stops[last].cost
    index = last
    while index > 0:
        blank_step(steps, GO, 0)
        index = stops[index].parent
    index, at = last, steps.count
    while index > 0:
        at -= 1
        if stops[index].step == HOP:
            steps.cells[at].arguments[0] = PLACE + stops[index].place
        else:
            steps.cells[at] = planner.trail.steps.cells[stops[index].step]
        index = stops[index].parent
