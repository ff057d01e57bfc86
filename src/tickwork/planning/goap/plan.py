"""Fast thought: the cheapest plan within a frame.

A frame depends on the shape of the neighbourhood and not on where it lies, and an answer only on
the frame and the beliefs projected into it. So minds all over the map share both. The caches are
keyed by 64-bit hashes, and a hit costs the fuel that the miss did.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import INDEX, resolve, with_count
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.aspects import aspect_of
from tickwork.logic.knowledge import asserts_any_aspect, is_recorded
from tickwork.planning.goap.compile import LOAD, FrameKind, compile_frame, effects_of, lift
from tickwork.planning.goap.counts import search_counts
from tickwork.planning.goap.neighbourhoods import identity, look_around
from tickwork.planning.let_downs import is_wary, reluctance_of_plan
from tickwork.planning.outlines import Literals
from tickwork.planning.partials import add_agents, objects_of
from tickwork.planning.planner import Planner, begin_thought, end_thought, repertoire, spend
from tickwork.planning.queries import believes, count_believed, is_derived, load_of
from tickwork.planning.schemas import AGENTS
from tickwork.planning.search.solve import Result, assume, begin_search, search_backward, want
from tickwork.planning.search.task import open_task
from tickwork.planning.workspace import Frame, FrameResult, Frames, FrameSubject

MOST_EFFORT = 4096
"""A search that takes more fuel than this is left to slow thought."""


@kernel
def goap_plan(planner: Planner, goal: Literals) -> int:
    """Plan among the places within reach. EXHAUSTED means only that there is no plan nearby."""
    begin_thought(planner)
    key = repertoire(planner)
    around = look_around(planner)
    key = blend(key ^ around.shape, 2 * planner.pace + (planner.tie_break & 1))
    key = blend(key, planner.frame_bits << 32 | planner.carries)
    if planner.out_of_fuel:
        return Result.OUT_OF_FUEL
    key = _with_goal(planner, goal, key)
    frame = _frame_for(planner, goal, key)
    if frame.form == FrameKind.SOCIAL:
        add_agents(planner)
        for agent in objects_of(planner, AGENTS):
            key = blend(key, identity(planner, agent))
        key = _with_goal(planner, goal, key)
        frame = _frame_for(planner, goal, key)
    spend(planner, frame.fuel)
    if frame.form == FrameKind.NONE:
        return end_thought(planner, Result.NO_FRAME)
    key = _project(planner, frame, blend(key, around.centre))
    if planner.out_of_fuel:
        return Result.OUT_OF_FUEL
    answer = _answer_for(planner, frame, around.centre, key)
    spend(planner, answer.fuel)
    _read_plan(planner, frame, answer)
    planner.cost += reluctance_of_plan(planner) if is_wary(planner) else 0
    return end_thought(planner, answer.result)


@kernel
def _with_goal(planner: Planner, goal: Literals, key: int) -> int:
    frames = planner.frames
    reserve(frames.cells, 1)
    cell = frames.cells.cells[frames.cells.count]
    for literal in goal:
        lift(planner, literal, cell)
        key = blend(key, cell.base)
        for hole in range(cell.holes):
            key = blend(key, ~(cell.slots[hole] << 8 | cell.shifts[hole]))
    return key


@kernel(inline=True)
def _frame_for(planner: Planner, goal: Literals, key: int) -> Frame:
    frames = planner.frames
    index = lookup(frames.index, key)
    if index == MISSING:
        index = compile_frame(planner, goal)
        planner.partials.count = 0
        store(frames.index, key, index)
    return frames.rows.cells[index]


@kernel(inline=True)
def _fill(cell: FrameSubject, objects: Array[np.int32]) -> int:
    subject = cell.base
    for hole in range(cell.holes):
        subject |= (objects[cell.slots[hole]] & INDEX) << cell.shifts[hole]
    return subject


@kernel
def _project(planner: Planner, frame: Frame, key: int) -> int:
    """Read the count of each cell into `frames.start`, and hash them into the key."""
    frames, knowledge = planner.frames, planner.prover.knowledge
    cells = window(frames.cells.cells, frame.first_cell, frame.last_cell - frame.first_cell)
    frames.start.count = 0
    reserve(frames.start, len(cells))
    records_say_all = len(knowledge.records) > 0 and not asserts_any_aspect(knowledge)
    for index in range(len(cells)):
        subject = _fill(cells[index], planner.objects.cells)
        if subject == LOAD:
            count = load_of(planner)
        elif is_derived(planner, subject):
            count = believes(planner, with_count(subject, 1)) * 1
        elif records_say_all and aspect_of(knowledge.aspects, subject):
            count = is_recorded(knowledge, subject) * 1
        else:
            count = count_believed(planner, subject)
        frames.start.cells[index] = count = min(count, cells[index].top)
        key = blend(key, index << 32 | count) if count else key
    return key


@kernel(inline=True)
def _answer_for(planner: Planner, frame: Frame, centre: int, key: int) -> FrameResult:
    index = lookup(planner.frames.answer_index, key)
    if index == MISSING:
        index = _search(planner, frame, centre, key)
    return planner.frames.answers.cells[index]


@kernel
def _search(planner: Planner, frame: Frame, centre: int, key: int) -> int:
    """Add an answer. It is remembered unless fuel ran out."""
    frames, allowed = planner.frames, min(planner.prover.fuel, MOST_EFFORT)
    if 4 * frames.answers.count + frames.plans.count // 4 > frames.room:
        frames.answers.count = frames.plans.count = 0
        clear(frames.answer_index)
    frames.searched += 1
    answer = push(frames.answers)
    answer.first, answer.fuel, answer.cost = frames.plans.count, allowed, 0
    if frame.form == FrameKind.COUNTS:
        search_counts(frames, frame, centre, answer)
    else:
        _search_bits(frames, frame, centre, answer)
    answer.count = frames.plans.count - answer.first
    if answer.result == Result.OUT_OF_FUEL and allowed < MOST_EFFORT:
        answer.fuel = allowed + 1
    else:
        if answer.result == Result.OUT_OF_FUEL:
            answer.fuel, answer.result = MOST_EFFORT, Result.NO_FRAME
        store(frames.answer_index, key, frames.answers.count - 1)
    return frames.answers.count - 1


@kernel
def _search_bits(frames: Frames, frame: Frame, centre: int, answer: FrameResult) -> None:
    search, task = frames.search, frames.task
    open_task(task, frames.tasks, frame.task)
    begin_search(search, task)
    assume(search, centre)
    for index in range(frame.last_cell - frame.first_cell):
        if frames.start.cells[index]:
            assume(search, frame.places + index)
    for effect in effects_of(frames, frame.first_move):
        if effect.least > 0:
            want(search, task, effect.subject, True)
        if effect.most == 0:
            want(search, task, effect.subject, False)
    answer.result = search_backward(search, task, answer.fuel)
    answer.fuel, answer.cost = search.fuel_used, search.cost
    for operator in live(search.plan):
        append(frames.plans, operator)


@kernel(inline=True)
def _read_plan(planner: Planner, frame: Frame, answer: FrameResult) -> None:
    frames = planner.frames
    planner.cost = answer.cost
    for move in window(frames.plans.cells, answer.first, answer.count):
        lifted, step = frames.steps.cells[frame.first_move + move], push(planner.steps)
        step.action = lifted.action
        for position in range(ARITY):
            step.arguments[position] = resolve(lifted.arguments[position], planner.objects.cells)
