"""The order in which to make things, when the load limit is too tight for a draft to hit on it.

It searches backward over **loads**: how many of each thing the mind must hold for the rest of the
plan. Whatever else it holds is taken to be dropped, and all that is not a count is ignored. So if
no order is found, there is no plan.

A load that asks for less than an earlier one on its path can be reached if that one can. The
search therefore never goes back to the earlier one, which keeps it near linear when it succeeds.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, subject_of
from tickwork.core.random import blend
from tickwork.planning.count_effects import UNLIMITED, regress_count
from tickwork.planning.fol.draft import Progress, lighten, take
from tickwork.planning.fol.state import NONE, Measure, Packing
from tickwork.planning.fol.wants import GOAL, held, needs_of, services_of, situate
from tickwork.planning.outlines import Atoms
from tickwork.planning.planner import Planner, spend
from tickwork.planning.queries import load_of
from tickwork.planning.steps import load_gain, unfold

RECENT_FAILURES = 64
"""A new load is compared with so many, and is hopeless if it asks for as much as one of them."""


@kernel
def begin_packing(planner: Planner) -> bool:
    """From the mind's real state, which has been estimated. False if amounts are computed."""
    agenda, packing = planner.chain.agenda, planner.chain.packing
    packing.lanes.count = packing.choices.count = packing.counts.count = agenda.ranks.count = 0
    packing.loads.count = packing.path.count = packing.failures.count = 0
    clear(packing.lane_index)
    clear(packing.seen)
    for index in range(GOAL + 1, agenda.wants.count):
        want = agenda.wants.cells[index]
        is_count = want.measure == Measure.COUNT and not want.literal & DENIED
        if is_count and (want.is_borne or want.best != NONE):
            # What takes least room to make is made last, and so is the first to be regressed.
            heap_push(agenda.ranks, int(want.overhead) * 2**20 + want.depth, index)
    while agenda.ranks.count:
        _add_lane(planner, heap_pop(agenda.ranks)[1])
    goal = _next_counts(packing)
    for lane in range(len(goal)):
        goal[lane] = 0
    for need in needs_of(agenda, agenda.options.cells[GOAL]):
        want = agenda.wants.cells[need.want]
        lane = lookup(packing.lane_index, subject_of(want.literal))
        if lane != MISSING and packing.lanes.cells[lane].want == need.want:
            goal[lane] = max(goal[lane], int(need.level))
    packing.most = max(planner.carries, load_of(planner))
    _add_load(packing, NONE, GOAL)
    return not agenda.compares


@kernel(inline=True)
def _add_lane(planner: Planner, index: int) -> None:
    agenda, packing = planner.chain.agenda, planner.chain.packing
    want = agenda.wants.cells[index]
    store(packing.lane_index, subject_of(want.literal), packing.lanes.count)
    for service in services_of(agenda, want):
        if not agenda.options.cells[service.option].is_cut_off:
            choice = push(packing.choices)
            choice.rank, choice.item = packing.lanes.count, service.option
    lane = push(packing.lanes)
    lane.want, lane.start, lane.is_borne = index, int(held(planner, want)), want.is_borne


@kernel(inline=True)
def _counts_of(packing: Packing, load: int) -> Atoms:
    return window(packing.counts.cells, load * packing.lanes.count, packing.lanes.count)


@kernel(inline=True)
def _next_counts(packing: Packing) -> Atoms:
    reserve(packing.counts, packing.lanes.count)
    return _counts_of(packing, packing.loads.count)


@kernel
def _add_load(packing: Packing, later: int, option: int) -> None:
    append(packing.path, packing.loads.count)
    load = push(packing.loads)
    load.later, load.option, load.tried = later, option, 0
    packing.counts.count += packing.lanes.count


@kernel(inline=True)
def _is_within(lesser: Atoms, greater: Atoms) -> bool:
    for lane in range(len(lesser)):
        if lesser[lane] > greater[lane]:
            return False
    return True


@kernel
def advance_packing(planner: Planner) -> int:
    """Regress the latest load through one more step. When FINISHED, `packing.next` is the first."""
    packing = planner.chain.packing
    if packing.path.count == 0:
        return Progress.FAILED
    index = packing.next = packing.path.cells[packing.path.count - 1]
    load, counts, is_held = packing.loads.cells[index], _counts_of(packing, index), True
    spend(planner, 1)
    for lane in range(len(counts)):
        is_held &= counts[lane] <= packing.lanes.cells[lane].start
    if is_held:
        return Progress.FINISHED
    while load.tried < packing.choices.count:
        choice, load.tried = packing.choices.cells[load.tried], load.tried + 1
        if counts[choice.rank] > 0:
            if _regress(planner, index, choice.item):
                _offer(planner, index, choice.item)
            return Progress.GOING
    packing.path.count -= 1
    append(packing.failures, index)
    return Progress.GOING


@kernel
def _regress(planner: Planner, later: int, option: int) -> bool:
    """Work out the load before a step, as the next counts. False if it cannot be carried."""
    packing, weight = planner.chain.packing, 0
    counts = _next_counts(packing)
    copy_cells(counts, 0, _counts_of(packing, later), 0, len(counts))
    unfold(planner, situate(planner, planner.chain.agenda.steps.cells[option]))
    for effect in live(planner.unfolded):
        lane = lookup(packing.lane_index, effect.subject)
        if lane != MISSING:
            least, most = regress_count(effect, counts[lane], UNLIMITED)
            counts[lane] = max(least, effect.least)
            if counts[lane] > min(most, effect.most):
                return False
    for lane in range(len(counts)):
        weight += counts[lane] if packing.lanes.cells[lane].is_borne else 0
    gain = load_gain(planner)
    return weight + gain <= planner.carries if gain > 0 else weight <= packing.most


@kernel
def _offer(planner: Planner, later: int, option: int) -> None:
    packing, key = planner.chain.packing, 0
    counts = _next_counts(packing)
    for count in counts:
        key = blend(key, count)
    if lookup(packing.seen, key) != MISSING:
        return
    store(packing.seen, key, 0)
    first = max(packing.failures.count - RECENT_FAILURES, 0)
    spend(planner, 1 + (packing.failures.count - first + packing.path.count) // 32)
    for at in range(first, packing.failures.count):
        if _is_within(_counts_of(packing, packing.failures.cells[at]), counts):
            return
    for at in range(packing.path.count):
        earlier = _counts_of(packing, packing.path.cells[at])
        if _is_within(earlier, counts):
            return
        if _is_within(counts, earlier):
            packing.path.count = at
            break
    _add_load(packing, later, option)


@kernel
def unpack(planner: Planner) -> int:
    """Take the next step of the order that was found, or drop something to make room for it."""
    packing, agenda = planner.chain.packing, planner.chain.agenda
    load = packing.loads.cells[packing.next]
    if load.later == NONE:
        return Progress.FINISHED
    spend(planner, 1)
    gain = agenda.options.cells[load.option].load_gain
    if gain <= 0 or load_of(planner) + gain <= planner.carries:
        packing.next = load.later
        return Progress.GOING if take(planner, load.option) else Progress.FAILED
    _reserve(planner, 1)
    is_lighter = lighten(planner, window(agenda.needs.cells, 0, 0))
    _reserve(planner, -1)
    return Progress.GOING if is_lighter else Progress.FAILED


@kernel(inline=True)
def _reserve(planner: Planner, sign: int) -> None:
    packing = planner.chain.packing
    counts = _counts_of(packing, packing.next)
    for lane in range(len(counts)):
        planner.chain.agenda.wants.cells[packing.lanes.cells[lane].want].reserved += (
            sign * counts[lane]
        )
