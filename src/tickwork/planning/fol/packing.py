"""Whether there is enough for a plan, and in what order to make things so that they can be carried.

When a draft has failed, this searches backward over **loads**: how many of each thing there must be
for the rest of the plan. Whatever else is held is taken to be dropped. A want that is no count is
taken to need one use of a service, and then to last, and walking is ignored. So if no order is
found, there is no plan.

A load that asks for less than an earlier one on its path can be reached if that one can. The
search therefore never goes back to the earlier one, which keeps it near linear when it succeeds.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, is_counted, subject_of
from tickwork.core.random import blend
from tickwork.planning.count_effects import UNLIMITED, regress_count
from tickwork.planning.fol.draft import DraftStatus, lighten, take
from tickwork.planning.fol.state import FINISH, NONE, RULE, Measure, Packing, Want
from tickwork.planning.fol.wants import GOAL, held, needs_of, services_of, situate
from tickwork.planning.numeric import has_amounts
from tickwork.planning.outlines import Atoms
from tickwork.planning.planner import Planner, spend
from tickwork.planning.queries import load_of
from tickwork.planning.steps import load_gain, unfold

MOST_FUEL = 50_000
"""After so much, the question is left to the search forward."""
RECENT_FAILURES = 64
"""A new load is compared with so many, and is hopeless if it asks for as much as one of them."""


@kernel
def begin_packing(planner: Planner) -> bool:
    """From the mind's real state, which has been estimated. False if amounts are computed."""
    agenda, packing = planner.chain.agenda, planner.chain.packing
    packing.lanes.count = packing.choices.count = packing.counts.count = agenda.ranks.count = 0
    packing.loads.count = packing.path.count = packing.failures.count = 0
    clear(packing.lane_index)
    clear(packing.lane_of_want)
    clear(packing.seen)
    for index in range(GOAL + 1, agenda.wants.count):
        want = agenda.wants.cells[index]
        # What nothing makes or uses up is either there or has made its options hopeless.
        is_lane = want.is_borne or want.best != NONE or is_counted(want.literal)
        if is_lane if _is_count(want) else _is_lacked(planner, want):
            # What takes least room to make is made last, and so is the first to be regressed.
            heap_push(agenda.ranks, int(want.overhead) * 2**20 + want.depth, index)
    while agenda.ranks.count:
        _add_lane(planner, heap_pop(agenda.ranks)[1])
    goal = _next_counts(packing)
    for lane in range(len(goal)):
        goal[lane] = 0
    _ask_for(planner, GOAL, goal)
    packing.most = max(planner.carries, load_of(planner))
    packing.deadline = planner.chain.spent + MOST_FUEL
    _add_load(packing, NONE, GOAL)
    for step in live(agenda.steps):
        if step.action not in (FINISH, RULE) and has_amounts(planner.library, step.action):
            return False
    return True


@kernel(inline=True)
def _is_count(want: Want) -> bool:
    return want.measure == Measure.COUNT and not want.literal & DENIED


@kernel(inline=True)
def _is_lacked(planner: Planner, want: Want) -> bool:
    """Whether it is short of some need's level, which only its own services can mend."""
    return want.measure != Measure.ANY and held(planner, want) < want.most


@kernel(inline=True)
def _add_lane(planner: Planner, index: int) -> None:
    agenda, packing = planner.chain.agenda, planner.chain.packing
    want = agenda.wants.cells[index]
    store(packing.lane_of_want, index, packing.lanes.count)
    if _is_count(want):
        store(packing.lane_index, subject_of(want.literal), packing.lanes.count)
    for service in services_of(agenda, want):
        if not agenda.options.cells[service.option].is_cut_off:
            choice = push(packing.choices)
            choice.rank, choice.item = packing.lanes.count, service.option
    lane = push(packing.lanes)
    lane.want, lane.is_borne, lane.is_count = index, want.is_borne, _is_count(want)
    lane.start = int(held(planner, want)) if lane.is_count else 0
    lane.is_made = want.best != NONE


@kernel
def _ask_for(planner: Planner, option: int, counts: Atoms) -> None:
    """Raise a load to what an option needs."""
    agenda, packing = planner.chain.agenda, planner.chain.packing
    for need in needs_of(agenda, agenda.options.cells[option]):
        lane = lookup(packing.lane_of_want, need.want)
        if lane != MISSING:
            is_lacked = held(planner, agenda.wants.cells[need.want]) < need.level
            level = int(need.level) if packing.lanes.cells[lane].is_count else int(is_lacked)
            counts[lane] = max(counts[lane], level)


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
        return DraftStatus.FAILED
    index = packing.next = packing.path.cells[packing.path.count - 1]
    load, counts, is_held = packing.loads.cells[index], _counts_of(packing, index), True
    spend(planner, 1)
    for lane in range(len(counts)):
        is_held &= counts[lane] <= packing.lanes.cells[lane].start
    if is_held:
        return DraftStatus.FINISHED
    while load.tried < packing.choices.count:
        choice, load.tried = packing.choices.cells[load.tried], load.tried + 1
        if counts[choice.rank] > 0:
            if _regress(planner, index, choice.item):
                _offer(planner, index, choice.item)
            return DraftStatus.GOING
    packing.path.count -= 1
    append(packing.failures, index)
    return DraftStatus.GOING


@kernel
def _regress(planner: Planner, later: int, option: int) -> bool:
    """Work out the load before a step, as the next counts. False if it cannot be carried."""
    packing, step, weight = planner.chain.packing, planner.chain.agenda.steps.cells[option], 0
    counts = _next_counts(packing)
    copy_cells(counts, 0, _counts_of(packing, later), 0, len(counts))
    spend(planner, packing.choices.count // 128)
    for choice in live(packing.choices):
        if choice.item == option and not packing.lanes.cells[choice.rank].is_count:
            counts[choice.rank] = 0
    planner.unfolded.count = 0
    if step.action != RULE:
        unfold(planner, situate(planner, step))
    for effect in live(planner.unfolded):
        lane = lookup(packing.lane_index, effect.subject)
        if lane != MISSING and effect.changes:
            counts[lane], most = regress_count(effect, counts[lane], UNLIMITED)
            if counts[lane] > min(most, effect.most):
                return False
    _ask_for(planner, option, counts)
    for index in range(len(counts)):
        row = packing.lanes.cells[index]
        weight += counts[index] if row.is_borne else 0
        if counts[index] > row.start and not row.is_made:
            return False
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
        return DraftStatus.FINISHED
    spend(planner, 1)
    gain = agenda.options.cells[load.option].load_gain
    if gain <= 0 or load_of(planner) + gain <= planner.carries:
        packing.next = load.later
        return DraftStatus.GOING if take(planner, load.option) else DraftStatus.FAILED
    _reserve(planner, 1)
    is_lighter = lighten(planner, window(agenda.needs.cells, 0, 0))
    _reserve(planner, -1)
    return DraftStatus.GOING if is_lighter else DraftStatus.FAILED


@kernel(inline=True)
def _reserve(planner: Planner, sign: int) -> None:
    packing = planner.chain.packing
    counts = _counts_of(packing, packing.next)
    for lane in range(len(counts)):
        want = planner.chain.agenda.wants.cells[packing.lanes.cells[lane].want]
        want.reserved += sign * counts[lane] * want.is_borne
