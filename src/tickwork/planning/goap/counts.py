"""Regression search for a frame that has counts. A subgoal bounds each count from both sides.

As bits, a count would need an operator for each of its values, and several counts their product.
Here "three wood" regresses through a chop to "two wood" in one subtraction. Lane 0 is the position.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, push, reserve
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.planning.count_effects import (
    UNLIMITED,
    CountEffect,
    add_effect,
    demand,
    follow_with,
    regress_count,
)
from tickwork.planning.goap.compile import LOAD, effects_of
from tickwork.planning.search.solve import Result
from tickwork.planning.workspace import CountBounds, Counting, Frame, FrameResult, Frames

LANES_PER_FUEL = 128
"""To regress or compare so many lanes is about a unit of work."""


@kernel
def search_counts(frames: Frames, frame: Frame, centre: int, answer: FrameResult) -> None:
    """Fill in the answer, whose `fuel` is at first the most that may be used."""
    counting, fuel = frames.counting, answer.fuel
    answer.fuel, answer.result = 0, _lay_lanes(frames, frame)
    if answer.result != Result.EXHAUSTED or not counting.moves.count or counting.moves.cells[0]:
        return
    counting.subgoals.count = counting.bounds.count = counting.frontier.count = counting.work = 0
    clear(counting.alike)
    goal, wanted = _next_bounds(counting), _lanes_of(counting, 0)
    for lane in range(len(goal)):
        goal[lane].least, goal[lane].most = wanted[lane].least, wanted[lane].most
        if goal[lane].least > goal[lane].most:
            return
    _offer(frames, frame, 0, -1, 0)
    while counting.frontier.count:
        cost, subgoal = heap_pop(counting.frontier)
        if _is_reached(frames, _bounds_of(counting, subgoal), centre):
            answer.result, answer.cost = Result.PLAN, cost
            while subgoal > 0:
                append(frames.plans, counting.subgoals.cells[subgoal].move)
                subgoal = counting.subgoals.cells[subgoal].parent
            return
        counting.work += LANES_PER_FUEL + counting.moves.count * counting.lanes.count
        for index in range(1, counting.moves.count):
            before, move = _next_bounds(counting), counting.moves.cells[index]
            if _regress(_bounds_of(counting, subgoal), _lanes_of(counting, index), before):
                ticks = frames.moves.cells[frame.first_move + move].cost
                _offer(frames, frame, cost + ticks, subgoal, move)
        answer.fuel = counting.work // LANES_PER_FUEL
        if answer.fuel > fuel:
            answer.result = Result.OUT_OF_FUEL
            return


@kernel
def _lay_lanes(frames: Frames, frame: Frame) -> int:
    """Spread over the lanes each move that the unchanging cells allow.

    Returns NO_FRAME if one needs the mind not to be somewhere, which no bounds can say.
    """
    counting = frames.counting
    counting.lanes.count = counting.lane_of.count = 0
    counting.moves.count = counting.effects.count = 0
    append(counting.lanes, -1)
    counting.most_load = UNLIMITED
    for index in range(frame.last_cell - frame.first_cell):
        changes = frames.cells.cells[frame.first_cell + index].changes
        if frames.cells.cells[frame.first_cell + index].base == LOAD:
            counting.most_load = max(frame.carries, frames.start.cells[index])
        append(counting.lane_of, counting.lanes.count if changes else -1)
        if changes:
            append(counting.lanes, index)
    for move in range(frame.first_move, frame.last_move):
        for _ in range(counting.lanes.count):
            add_effect(counting.effects, 0)
        lanes, is_usable = _lanes_of(counting, counting.moves.count), True
        for effect in effects_of(frames, move):
            cell = effect.subject - frame.places
            if cell < 0 and effect.most == 0:
                return Result.NO_FRAME
            if cell < 0:
                _lay_position(lanes[0], effect)
            elif counting.lane_of.cells[cell] < 0:
                is_usable &= effect.least <= frames.start.cells[cell] <= effect.most
            else:
                lanes[counting.lane_of.cells[cell]] = effect
        if is_usable:
            append(counting.moves, move - frame.first_move)
        else:
            counting.effects.count -= len(lanes)
    return Result.EXHAUSTED


@kernel(inline=True)
def _lay_position(lane: CountEffect, effect: CountEffect) -> None:
    if effect.least > 0:
        demand(lane, effect.subject, effect.subject)
    if effect.floor > 0:
        follow_with(lane, 0, effect.subject, effect.subject)


@kernel(inline=True)
def _lanes_of(counting: Counting, index: int) -> Array[CountEffect]:
    return window(counting.effects.cells, index * counting.lanes.count, counting.lanes.count)


@kernel(inline=True)
def _bounds_of(counting: Counting, subgoal: int) -> Array[CountBounds]:
    return window(counting.bounds.cells, subgoal * counting.lanes.count, counting.lanes.count)


@kernel(inline=True)
def _next_bounds(counting: Counting) -> Array[CountBounds]:
    reserve(counting.bounds, counting.lanes.count)
    return _bounds_of(counting, counting.subgoals.count)


@kernel(inline=True)
def _is_reached(frames: Frames, goal: Array[CountBounds], centre: int) -> bool:
    for lane in range(len(goal)):
        count = frames.start.cells[frames.counting.lanes.cells[lane]] if lane else centre
        if not goal[lane].least <= count <= goal[lane].most:
            return False
    return True


@kernel(inline=True)
def _regress(
    goal: Array[CountBounds], move: Array[CountEffect], before: Array[CountBounds]
) -> bool:
    """False if the move is no help, or no state would do."""
    helps = False
    for lane in range(len(goal)):
        least, most = regress_count(move[lane], goal[lane].least, goal[lane].most)
        helps |= least < goal[lane].least or most > goal[lane].most
        least, most = max(least, move[lane].least), min(most, move[lane].most)
        if least > most:
            return False
        before[lane].least, before[lane].most = least, most
    return helps


@kernel
def _offer(frames: Frames, frame: Frame, cost: int, parent: int, move: int) -> None:
    """Queue the bounds past the last subgoal's, unless they ask too much.

    They do if the mind could not carry it, or if a subgoal that is as cheap asks for no more.
    """
    counting, load = frames.counting, 0
    goal = _bounds_of(counting, counting.subgoals.count)
    key = _alike(0, goal[0])
    for lane in range(1, len(goal)):
        cell = frames.cells.cells[frame.first_cell + counting.lanes.cells[lane]]
        key = _alike(key, goal[lane]) if cell.top == 1 else key
        load += goal[lane].least if cell.is_borne else 0
    if load > counting.most_load:
        return
    first = rival = lookup(counting.alike, key)
    while rival != MISSING:
        counting.work += 2
        is_as_cheap = counting.subgoals.cells[rival].cost <= cost
        if is_as_cheap and _covers(_bounds_of(counting, rival), goal):
            return
        rival = counting.subgoals.cells[rival].next_alike
    store(counting.alike, key, counting.subgoals.count)
    heap_push(counting.frontier, cost, counting.subgoals.count)
    row = push(counting.subgoals)
    row.cost, row.parent, row.move, row.next_alike = cost, parent, move, first
    counting.bounds.count += len(goal)


@kernel(inline=True)
def _alike(key: int, bounds: CountBounds) -> int:
    return blend(key, 2 * bounds.least + (bounds.most < UNLIMITED))


@kernel(inline=True)
def _covers(wide: Array[CountBounds], narrow: Array[CountBounds]) -> bool:
    for lane in range(len(wide)):
        if wide[lane].least > narrow[lane].least or wide[lane].most < narrow[lane].most:
            return False
    return True
