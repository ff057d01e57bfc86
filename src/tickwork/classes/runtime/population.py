"""Births and removals, lists of agents, and the start and the end of a tick."""

from tickwork.classes.runtime.moves import free_place, has_room, put, put_at_point
from tickwork.classes.runtime.occupancy import leave, pop_one
from tickwork.classes.runtime.plane import drop_point
from tickwork.classes.runtime.state import ANY_KIND, LAST_KIND, ClassRun, draw, is_among
from tickwork.core.containers.vector import append, live, reserve
from tickwork.core.jit.intrinsics import lowest_one, window, wrap
from tickwork.core.kernel import kernel
from tickwork.core.random import below, purpose, stream
from tickwork.core.reals import unit
from tickwork.truth.state import ENDLESS, NOBODY, UNPLACED
from tickwork.truth.storage.population import bear, bury, forget_the_dead

_USE = purpose("a model's code")
_GUESSES = 16


@kernel(inline=True)
def _bear(run: ClassRun, kind: int, place: int) -> int:
    """The caller has made sure of a free row."""
    if not has_room(run, place):
        raise ValueError("there is no room for a new agent at that place")
    row = bear(run.truth, kind, ENDLESS)
    append(run.roster, row)
    run.counts[kind] += 1
    return row


@kernel(short_loops=True)
def create(run: ClassRun, kind: int, place: int) -> int:
    """At a random place if it is UNPLACED."""
    size, words = run.plane.size, run.truth.values.of_agents
    chosen = free_place(run, False) if place == UNPLACED else place
    if chosen == UNPLACED:
        raise ValueError("no place has room for a new agent")
    row = _bear(run, kind, chosen)
    for field, column in enumerate(run.agent_columns):
        words[column, row] = run.starts[kind, field]
    if len(size) and place == UNPLACED:
        put_at_point(run, row, unit(draw(run)) * size[0], unit(draw(run)) * size[1])
    else:
        put(run, row, chosen)
    return row


@kernel(short_loops=True)
def spawn(run: ClassRun, parent: int, place: int) -> int:
    if run.kinds[parent] >= len(run.starts):
        raise TypeError("only an agent of one of the model's kinds can spawn")
    row, words = _bear(run, run.kinds[parent], place), run.truth.values.of_agents
    for column in run.agent_columns:
        words[column, row] = words[column, parent]
    if len(run.plane.size) and place == run.places[parent]:
        put_at_point(run, row, run.plane.xs[parent], run.plane.ys[parent])
    else:
        put(run, row, place)
    return row


@kernel(short_loops=True)
def remove(run: ClassRun, row: int) -> None:
    if run.is_removed[row]:
        return
    run.is_removed[row] = True
    append(run.removed, row)
    run.counts[min(run.kinds[row], LAST_KIND)] -= 1
    if run.is_indexed:
        leave(run, row, run.places[row])
    if run.plane.across:
        drop_point(run.plane, row)
    if run.truth.places.capacity:
        run.truth.places.room[run.places[row]] += 1


@kernel(short_loops=True)
def count(run: ClassRun, kinds: int) -> int:
    if kinds == ANY_KIND:
        return run.truth.population.alive - run.removed.count
    total = 0
    while kinds:
        total += run.counts[lowest_one(kinds)]
        kinds &= kinds - 1
    return total


@kernel
def push_all(run: ClassRun, kinds: int) -> int:
    """Put the agents of some kinds on the stack in order of id, and return how many they are."""
    found, start = run.found, run.found.count
    reserve(found, run.roster.count + 1)
    cells, end = found.cells, start
    if count(run, kinds) == run.roster.count:
        for at, row in enumerate(live(run.roster)):
            cells[start + at] = row
        end += run.roster.count
    else:
        for row in live(run.roster):
            cells[end] = row
            end += is_among(run, row, kinds) & (not run.is_removed[row])
    found.count = end
    return end - start


@kernel
def shuffle_top(run: ClassRun, size: int) -> None:
    """Fisher and Yates's shuffle of the group on top of the stack. One draw serves two swaps."""
    group, bits = window(run.found.cells, run.found.count - size, size), 0
    for at in range(1, size):
        bits = draw(run) if at & 1 else wrap(bits << 32)
        other = below(bits, at + 1)
        group[at], group[other] = group[other], group[at]


@kernel
def random_agent(run: ClassRun, kinds: int) -> int:
    """Guessing soon finds one of a common kind. Those of a rare kind are listed."""
    for _ in range(_GUESSES if run.roster.count else 0):
        row = run.roster.cells[below(draw(run), run.roster.count)]
        if is_among(run, row, kinds) and not run.is_removed[row]:
            return row
    return pop_one(run, push_all(run, kinds))


@kernel
def begin(run: ClassRun, task: int) -> None:
    """Before each piece of a model's code that the engine calls, so that none affects the next."""
    run.draws, run.actor = stream(run.truth.seed, _USE + task, run.tick), NOBODY
    run.found.count = run.plane.across = 0
    run.is_indexed &= run.is_in_order


@kernel
def bury_the_removed(run: ClassRun) -> None:
    truth, roster, kept = run.truth, live(run.roster), 0
    for row in roster:
        roster[kept] = row
        kept += not run.is_removed[row]
    run.roster.count = kept
    for row in live(run.removed):
        if truth.places.capacity:
            truth.places.room[run.places[row]] -= 1  # Burial frees it again.
        run.is_removed[row] = False
        bury(truth, row)
    run.removed.count = 0
    forget_the_dead(truth)
