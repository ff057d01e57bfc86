"""Knowing that there is no route, without searching half of a large map to find that out.

A search that fails has been all over a region, and may leave a **seal**: the region, and the fence
of blocked cells and shut gates round it. While all of that fence stands in a mind's beliefs,
nothing outside can be reached from inside, whoever's search it was. And a search that goes on for
long floods out from both ends, which finds one that is walled in after a few steps.

Neither ever changes an answer, so each thread keeps its own.
"""

import numpy as np

from tickwork.core.containers.ragged import Ragged, assign, cells
from tickwork.core.containers.vector import Vector, append, live
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.graph import UNGATED
from tickwork.planning.planner import Planner
from tickwork.planning.routing.astar import FAR, PAUSED, begin_search, search
from tickwork.planning.routing.dead_ends import DeadEnds, is_worth_using, prune_search
from tickwork.planning.routing.floods import Floods, are_apart
from tickwork.planning.routing.graph import ways_from
from tickwork.planning.routing.lookback import set_out
from tickwork.planning.routing.state import BLOCKED, NO_ROUTE, Chart
from tickwork.planning.routing.ways import is_open, length_into

SEALS = 7
FENCED = 1 << SEALS
SHORT_SEARCH = 2048
"""So many places are searched before a cache is tried, unless dead ends are known to abound."""
MOST_FAILURES = 4
FLOOD_SHARE = 32
"""The floods cover one place for every so many that the search has."""


class Seals(Tables):
    planner: Planner
    marks: Array[np.uint8]
    """By place, a bit for each seal that it is inside, and FENCED while a fence is being listed."""
    fences: Ragged[np.int32]
    """By seal, the places that were blocked and the `~gate` of those that were shut."""
    paths: Array[np.int64]
    """By seal, a hash of the chart's paths."""
    made: int
    wasted: int
    """The places that searches have reached in vain since the last seal was made."""
    found: Vector[np.int32]
    floods: Floods
    failures: int
    """How many more searches have lately failed than succeeded, up to MOST_FAILURES."""
    dead_ends: DeadEnds


def use_seals(planner: Planner) -> None:
    """For a map on which a search can be long, or fail."""
    atlas, router = planner.library.atlas, planner.router
    places = len(atlas.styles)
    if places > SHORT_SEARCH:
        can_prune = atlas.is_two_way and not router.chart.has_paths
        router.dead_ends = np.zeros(places * can_prune, np.int32)
        router.back.savings = np.zeros(places, np.int64)
        seals = Seals(
            planner=planner,
            marks=np.zeros(places, np.uint8),
            fences=Ragged[np.int32](SEALS),
            paths=np.zeros(SEALS, np.int64),
            floods=Floods(planner=planner, sides=np.zeros(places, np.uint8)),
            dead_ends=DeadEnds(atlas=atlas, router=router, marks=router.dead_ends),
        )
        router.seals.bind(search_with_seals, seals)


@kernel
def search_with_seals(seals: Seals, _: int, __: int) -> int:
    """The next site, or NO_ROUTE."""
    place = NO_ROUTE if _fails_again(seals) else _search(seals)
    seals.failures = min(max(seals.failures + (1 if place == NO_ROUTE else -1), 0), MOST_FAILURES)
    return place


@kernel(inline=True)
def _fails_again(seals: Seals) -> bool:
    """In a maze that has been cut into pieces most searches fail, so the floods then go first."""
    router = seals.planner.router
    if not (seals.failures and is_worth_using(seals.dead_ends)) or router.settled != NO_ROUTE:
        return False
    prune_search(seals.dead_ends)
    is_hopeless = are_apart(seals.floods, len(seals.marks))
    router.pruning = False  # The start of a search must not depend on a cache. See `lookback.py`.
    return is_hopeless


@kernel(inline=True)
def _search(seals: Seals) -> int:
    planner, stretch = seals.planner, SHORT_SEARCH
    place = set_out(planner) if planner.router.settled == NO_ROUTE else PAUSED
    if place == PAUSED and not is_worth_using(seals.dead_ends):
        place = search(planner, stretch)
    if place == PAUSED and _is_sealed_off(seals):
        return NO_ROUTE
    if place == PAUSED and len(seals.dead_ends.marks):
        prune_search(seals.dead_ends)
    while place == PAUSED:
        if planner.library.atlas.is_two_way and are_apart(seals.floods, stretch // FLOOD_SHARE):
            return NO_ROUTE
        stretch *= 4
        place = search(planner, stretch)
    if place == NO_ROUTE:
        # Sealing takes about a pass over the map, so it waits until failures have cost half that.
        seals.wasted += planner.router.entries.count
        if 2 * seals.wasted > len(seals.marks) and stretch > SHORT_SEARCH:
            seals.wasted = 0
            _seal(seals)
    return place


@kernel
def _is_sealed_off(seals: Seals) -> bool:
    router = seals.planner.router
    apart = int(seals.marks[router.origin])
    for site in live(router.sites):
        apart &= ~int(seals.marks[site])
    for seal in range(SEALS):
        applies = apart >> seal & 1 and seals.paths[seal] == _hash_paths(router.chart)
        if applies and _stands(seals.planner, cells(seals.fences, seal)):
            return True
    return False


@kernel
def _stands(planner: Planner, fence: Array[np.int32]) -> bool:
    for at in range(len(fence)):
        post = int(fence[at])
        if is_open(planner, ~post) if post < 0 else length_into(planner.router.chart, post):
            return False
    return True


@kernel
def _hash_paths(chart: Chart) -> int:
    key = 0
    for path in live(chart.paths):
        key = blend(blend(key, path.origin << 32 | path.target), path.length)
    return key


@kernel
def _seal(seals: Seals) -> None:
    """Remember the region that a search has exhausted, in place of the oldest."""
    planner, router, marks = seals.planner, seals.planner.router, seals.marks
    if router.pruning:
        begin_search(planner, router.origin)
        while search(planner, FAR) != NO_ROUTE:
            pass
    seal, seals.found.count = seals.made % SEALS, 0
    seals.made += 1
    for place in range(len(marks)):
        marks[place] &= FENCED - 1 - (1 << seal)
    for entry in live(router.entries):
        marks[entry.place] |= 1 << seal
        for way in ways_from(planner.library.atlas, entry.place):
            _fence_if_blocked(seals, entry.place + way.offset)
            if way.gate != UNGATED and not is_open(planner, way.gate):
                append(seals.found, ~way.gate)
    for path in live(router.chart.paths):
        _fence_if_blocked(seals, path.target)
    assign(seals.fences, seal, live(seals.found))
    seals.paths[seal] = _hash_paths(router.chart)


@kernel(inline=True)
def _fence_if_blocked(seals: Seals, place: int) -> None:
    if length_into(seals.planner.router.chart, place) == BLOCKED and seals.marks[place] < FENCED:
        seals.marks[place] |= FENCED
        append(seals.found, place)
