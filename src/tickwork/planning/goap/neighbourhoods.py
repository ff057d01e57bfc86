"""The places within a mind's reach, and their shape: all that a frame knows of the map."""

from tickwork.core.containers.hashmap import MISSING, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.limits import PLACES
from tickwork.core.notation.terms import INDEX, PLACE
from tickwork.core.random import blend
from tickwork.flow.flood import begin_flood, cross, is_new, leads_on
from tickwork.flow.graph import UNGATED
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.numeric import route_formula
from tickwork.planning.planner import Planner, forget_neighbourhoods
from tickwork.planning.routing.crowding import is_taken
from tickwork.planning.routing.graph import ways_from
from tickwork.planning.routing.ways import (
    has_gates,
    has_terrain,
    is_open,
    length_into,
    paths_from,
    update_chart,
)
from tickwork.planning.workspace import Neighbourhood

MOST_PLACES = 1024
"""A larger neighbourhood is taken to have no places, and has no frames."""
_CACHED_REACHES = 2**31 // PLACES - 1
_SPREAD = 40_503


@kernel(inline=True)
def _slot_for(planner: Planner, place: int) -> int:
    return (place + planner.reach * _SPREAD) & (len(planner.neighbourhoods.visits) - 1)


@kernel(inline=True)
def fetch_neighbourhood(planner: Planner, place: int) -> None:
    """Start loading what `look_around` will need there, if the reach stays as it is."""
    prefetch(planner.neighbourhoods.visits, _slot_for(planner, place))


@kernel(inline=True)
def look_around(planner: Planner) -> Neighbourhood:
    """Make `planner.objects` the places within reach, ascending, or none if no frame will do."""
    cache, objects = planner.neighbourhoods, planner.objects
    visit = cache.visits[_slot_for(planner, planner.here)]
    tag = planner.reach * PLACES + planner.here + 1
    index = visit.neighbourhood
    if visit.tag != tag:
        is_gated = _explore(planner)
        index = _intern(planner)
        if not is_gated and planner.reach < _CACHED_REACHES:
            visit.tag, visit.neighbourhood = tag, index
    found = cache.rows.cells[index]
    objects.count = 0
    reserve(objects, found.count)
    for slot in range(found.count):
        objects.cells[slot] = PLACE + planner.here + cache.offsets.cells[found.first + slot]
    objects.count = planner.first_agent = found.count
    may_be_barred = has_terrain(planner) or planner.router.capacity != 0
    if route_formula(planner) != NO_FORMULA or (may_be_barred and not _is_level(planner)):
        objects.count = planner.first_agent = cache.order.count = 0
        index = _intern(planner)
        return cache.rows.cells[index]
    return found


@kernel
def _is_level(planner: Planner) -> bool:
    """Whether the places within reach are believed to be just as the bare map has them.

    Walls, mud and people make each neighbourhood unlike any other, and no frame would serve twice.
    """
    chart = planner.router.chart
    update_chart(planner)
    for atom in live(planner.objects):
        place = atom & INDEX
        if (
            length_into(chart, place) != 1
            or len(paths_from(chart, place))
            or is_taken(planner, place)
        ):
            return False
    return True


@kernel
def _explore(planner: Planner) -> bool:
    """Gather the places in `order`. Returns whether any path out of one of them has a gate."""
    cache, found, atlas = planner.neighbourhoods, planner.objects, planner.library.atlas
    begin_flood(found, cache.slots, planner.here)
    cache.order.count = at = 0
    while found.count <= MOST_PLACES and leads_on(found, cache.slots, at, planner.reach):
        for way in ways_from(atlas, found.cells[at]):
            is_unseen = is_new(found, cache.slots, at, way)
            if is_unseen and (way.gate == UNGATED or is_open(planner, way.gate)):
                cross(found, cache.slots, at, way)
        at += 1
    is_gated = False
    for place in live(found):
        if found.count <= MOST_PLACES:
            heap_push(cache.order, place, 0)
        if has_gates(planner.library):
            for way in ways_from(atlas, place):
                is_gated |= way.gate != UNGATED
    return is_gated


@kernel
def _intern(planner: Planner) -> int:
    """The index of the neighbourhood that was just explored."""
    cache, places = planner.neighbourhoods, planner.objects
    if cache.offsets.count > 8 * planner.frames.room:
        forget_neighbourhoods(cache)
    key, places.count = cache.order.count, 0
    while cache.order.count:
        place = heap_pop(cache.order)[0]
        store(cache.slots, place, places.count)
        append(places, PLACE + place)
        key = blend(key, place - planner.here)
    shape = _shape(planner)
    index = lookup(cache.index, key ^ shape)
    if index == MISSING:
        index = cache.rows.count
        store(cache.index, key ^ shape, index)
        row = push(cache.rows)
        row.shape, row.first, row.count = shape, cache.offsets.count, places.count
        row.centre = lookup(cache.slots, planner.here)
        for atom in live(places):
            append(cache.offsets, (atom & INDEX) - planner.here)
    return index


@kernel
def _shape(planner: Planner) -> int:
    """A hash of the paths among the places, and of which of them a schema or a gate names."""
    # From a state of 0, `blend` makes 0 of -1, so a lone place would pass for no place at all.
    library, shape = planner.library, planner.objects.count
    for atom in live(planner.objects):
        shape = blend(shape, identity(planner, atom))
        for way in ways_from(library.atlas, atom & INDEX):
            slot = lookup(planner.neighbourhoods.slots, (atom & INDEX) + way.offset)
            if slot != MISSING:
                shape = blend(shape, way.length << 32 | slot + 1)
                shape = shape if way.gate == UNGATED else blend(shape, way.gate)
    return shape


@kernel(inline=True)
def identity(planner: Planner, atom: int) -> int:
    """What tells an object from others of its sort, for the purposes of a frame."""
    return -1 if lookup(planner.library.named, atom) == MISSING else atom
