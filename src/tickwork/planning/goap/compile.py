"""Compiling a frame: the ground steps that bear on a goal, over the objects within reach."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    AGENT,
    DENIED,
    INDEX,
    MOST_COUNT,
    NUMBER,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    argument_of,
    count_in,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.flow.graph import UNGATED
from tickwork.planning.count_effects import (
    UNLIMITED,
    CountEffect,
    add_effect,
    effect_on,
    follow_with,
    is_clamped,
)
from tickwork.planning.numeric import is_quantitative
from tickwork.planning.outlines import Literals, field_of, holdings, is_holding, position_at
from tickwork.planning.partials import (
    branch_on_objects,
    is_well_sorted,
    objects_of,
    pop_partial,
)
from tickwork.planning.planner import Planner, has_load_limit, holds_schema, in_turn, layouts_of
from tickwork.planning.queries import is_common, is_derived, is_volatile, serves
from tickwork.planning.routing.graph import ways_from
from tickwork.planning.schemas import GO, PLACES, Step, add_step, blank_step, changers_of, hash_step
from tickwork.planning.search.task import (
    add_operator,
    begin_draft,
    drop_operator,
    exactly_one,
    needs,
    pack,
    sets,
)
from tickwork.planning.steps import load_gain, need, need_all, place_after, unfold
from tickwork.planning.workspace import Frame, Frames, FrameSubject

MOST_CELLS = 2048
MOST_GROUNDINGS = 16_384
"""However many bits a mind has, a frame must be quick to compile, since that costs no fuel."""

LOAD = -2
"""The subject whose count is all that the mind carries."""


class FrameKind(Code):
    BITS = 0
    COUNTS = 1
    SOCIAL = 2
    """It must be compiled again, with agents among the objects."""
    NONE = 3


@kernel
def compile_frame(planner: Planner, goal: Literals) -> int:
    """Add a frame to the cache, and return its index."""
    frames = planner.frames
    if frames.effects.count + frames.rows.count + frames.tasks.count // 8 > 4 * frames.room:
        _forget(frames)
    frames.compiled += 1
    frame = push(frames.rows)
    frame.places, frame.carries, frame.fuel = planner.first_agent, planner.carries, 1
    frame.first_cell, frame.first_move = frames.cells.count, frames.moves.count
    frame.form = _ground(planner, goal) if frame.places else FrameKind.NONE
    if frame.form == FrameKind.BITS and frame.places > planner.frame_bits and _has_travel(planner):
        # Beside a hub the places alone are too many, and laying their paths would take long.
        frame.form, frame.fuel = FrameKind.NONE, 1 + planner.frame_bits
    if frame.form == FrameKind.BITS:
        _lay_moves(planner, goal)
        frame.last_move = frames.moves.count
        frame.form = _lay_cells(planner, frame)
        frame.last_cell = frames.cells.count
    if frame.form == FrameKind.BITS:
        frame.task = _pack(frames, frame)
    return frames.rows.count - 1


@kernel
def _forget(frames: Frames) -> None:
    frames.rows.count = frames.cells.count = frames.moves.count = frames.steps.count = 0
    frames.effects.count = frames.tasks.count = 0
    clear(frames.index)


@kernel
def _ground(planner: Planner, goal: Literals) -> int:
    """Chain backward from the goal, gathering fluents and the steps that could change them."""
    frames = planner.frames
    frames.fluents.count = frames.wanted.count = frames.grounded.count = 0
    clear(frames.fluent_index)
    clear(frames.grounded_index)
    for place in objects_of(planner, PLACES):
        _fluent(frames, position_at(layouts_of(planner), place & INDEX))
    need_all(planner, goal)
    _want_needs(planner)
    pursued = tried = 0
    while planner.partials.count or pursued < frames.wanted.count:
        if tried > MOST_GROUNDINGS or frames.fluents.count > MOST_CELLS:
            return FrameKind.NONE
        if planner.partials.count == 0:
            _pursue(planner, frames.wanted.cells[pursued])
            pursued += 1
            continue
        step, tried = pop_partial(planner), tried + 1
        has_agents = planner.objects.count > planner.first_agent
        if planner.library.actions.cells[step.action].has_agents and not has_agents:
            return FrameKind.SOCIAL
        if is_quantitative(planner.library, step.action):
            return FrameKind.NONE
        if not branch_on_objects(planner, step):
            _admit(planner, step)
    return FrameKind.BITS


@kernel
def _fluent(frames: Frames, subject: int) -> int:
    index = lookup(frames.fluent_index, subject)
    if index == MISSING:
        index = frames.fluents.count
        store(frames.fluent_index, subject, index)
        fluent = push(frames.fluents)
        fluent.subject, fluent.top, fluent.changes = subject, 1, False
        fluent.is_wanted[0] = fluent.is_wanted[1] = False
    return index


@kernel
def _want(frames: Frames, literal: int) -> int:
    index = _fluent(frames, subject_of(literal))
    fluent = frames.fluents.cells[index]
    fluent.top = max(fluent.top, count_in(literal))
    if not fluent.is_wanted[literal & DENIED]:
        fluent.is_wanted[literal & DENIED] = True
        append(frames.wanted, literal)
    return index


@kernel
def _want_needs(planner: Planner) -> None:
    """To care about one position is to care about them all, and about the gates between them."""
    frames, first = planner.frames, UNLIMITED
    had_travel = _has_travel(planner)
    for effect in live(planner.unfolded):
        if effect.least > 0:
            first = min(first, _want(frames, with_count(effect.subject, effect.least)))
        if effect.most < UNLIMITED:
            first = min(first, _want(frames, with_count(effect.subject, effect.most + 1) | DENIED))
    if first < planner.first_agent and not had_travel:
        for place in objects_of(planner, PLACES):
            _want(frames, position_at(layouts_of(planner), place & INDEX))
            for way in ways_from(planner.library.atlas, place & INDEX):
                if way.gate != UNGATED and _slot_of(planner, place + way.offset) >= 0:
                    for literal in cells(planner.library.gates, way.gate):
                        _want(frames, literal)


@kernel(inline=True)
def _has_travel(planner: Planner) -> bool:
    return planner.frames.fluents.cells[0].is_wanted[0]


@kernel
def _slot_of(planner: Planner, atom: int) -> int:
    """Where an atom stands among the objects, or MISSING. The mind itself has no slot."""
    if SELF < atom < NUMBER and planner.objects.count > planner.first_agent:
        return lookup(planner.agent_slots, atom)
    if not PLACE <= atom < AGENT:
        return MISSING
    slot = lower_bound(planner.objects.cells, 0, planner.first_agent, atom)
    return slot if slot < planner.first_agent and planner.objects.cells[slot] == atom else MISSING


@kernel
def _pursue(planner: Planner, literal: int) -> None:
    blank = 0
    if literal == LOAD | DENIED:
        held, blank = holdings(layouts_of(planner))
        literal = held | DENIED
    for changer in changers_of(planner.library, literal, blank):
        if serves(planner, changer, literal, blank):
            add_step(planner.partials, changer.action, planner.bindings)


@kernel
def _admit(planner: Planner, step: Step) -> None:
    frames, action = planner.frames, planner.library.actions.cells[step.action]
    for position in range(action.arity):
        if action.sorts[position] == PLACES and _slot_of(planner, step.arguments[position]) < 0:
            return
    if lookup(frames.grounded_index, hash_step(step)) != MISSING:
        return
    store(frames.grounded_index, hash_step(step), 0)
    if not (is_well_sorted(planner, step) and unfold(planner, step)):
        return
    if _slot_of(planner, PLACE + place_after(planner, planner.here)) >= 0:
        append(frames.grounded, step)
        _weigh(planner)
        _want_needs(planner)


@kernel
def _weigh(planner: Planner) -> None:
    """Add what a step does to the mind's load to its effects, if the load is bounded."""
    gain = load_gain(planner)
    if gain and has_load_limit(planner):
        load = add_effect(planner.unfolded, LOAD)
        follow_with(load, gain, UNLIMITED, 0)
        load.most = planner.carries - gain if gain > 0 else UNLIMITED


@kernel
def _lay_moves(planner: Planner, goal: Literals) -> None:
    frames = planner.frames
    need_all(planner, goal)
    blank_step(frames.steps, GO, 0)
    _lay_move(planner, 0)
    for index in range(frames.grounded.count):
        step = frames.grounded.cells[in_turn(planner, index, frames.grounded.count)]
        unfold(planner, step)
        _weigh(planner)
        append(frames.steps, step)
        _lay_move(planner, planner.library.actions.cells[step.action].takes)
    if _has_travel(planner) and holds_schema(planner, GO):
        places = objects_of(planner, PLACES)
        for index in range(len(places)):
            _lay_hops(planner, places[in_turn(planner, index, len(places))] & INDEX)


@kernel
def _lay_hops(planner: Planner, origin: int) -> None:
    library, layouts = planner.library, layouts_of(planner)
    for way in ways_from(library.atlas, origin):
        target = origin + way.offset
        if way.offset and _slot_of(planner, PLACE + target) >= 0:
            planner.unfolded.count = 0
            if way.gate != UNGATED:
                need_all(planner, cells(library.gates, way.gate))
            need(planner, position_at(layouts, origin))
            arrival = effect_on(planner.unfolded, position_at(layouts, target))
            follow_with(arrival, 0, UNLIMITED, 1)
            blank_step(planner.frames.steps, GO, 0).arguments[0] = PLACE + target
            _lay_move(planner, planner.pace * way.length)


@kernel
def _lay_move(planner: Planner, cost: int) -> None:
    """Make a move of the latest step and `planner.unfolded`, less what nothing needs."""
    frames = planner.frames
    arguments = frames.steps.cells[frames.steps.count - 1].arguments
    for position in range(ARITY):
        slot = _slot_of(planner, arguments[position])
        arguments[position] = arguments[position] if slot < 0 else ~slot
    move = push(frames.moves)
    move.cost, move.first_effect = cost, frames.effects.count
    load = lookup(frames.fluent_index, LOAD)
    for effect in live(planner.unfolded):
        if (
            load != MISSING
            and is_clamped(effect)
            and is_holding(layouts_of(planner), effect.subject)
        ):
            frames.fluents.cells[load].top = UNLIMITED
        index = lookup(frames.fluent_index, effect.subject)
        if index != MISSING:
            fluent = frames.fluents.cells[index]
            fluent.changes |= effect.changes
            fluent.top = max(fluent.top, MOST_COUNT if effect.gain else 1)
            effect.subject = index
            append(frames.effects, effect)
    move.last_effect = frames.effects.count


@kernel
def _lay_cells(planner: Planner, frame: Frame) -> int:
    """Returns the frame's form. A rule's conclusion can be a bit only while it stands still."""
    frames, has_counts, is_fit = planner.frames, False, True
    bits = frame.places if _has_travel(planner) else 0
    for index in range(frame.places, frames.fluents.count):
        fluent, cell = frames.fluents.cells[index], push(frames.cells)
        cell.base, cell.holes, cell.top, cell.changes = LOAD, 0, fluent.top, fluent.changes
        cell.is_borne = is_holding(layouts_of(planner), fluent.subject)
        if fluent.subject != LOAD:
            lift(planner, fluent.subject, cell)
            is_ruled = is_derived(planner, fluent.subject) and fluent.top > 1
            is_fit &= not (is_ruled or is_volatile(planner, fluent.subject))
        is_fit &= cell.top != UNLIMITED
        has_counts |= cell.top > 1
        predicate = predicate_of(fluent.subject) << PREDICATE_SHIFT
        bits += fluent.changes or not is_common(planner, predicate, (1 << PREDICATE_SHIFT) - 1)
    frame.fuel = 1 + min(bits, planner.frame_bits)
    if bits > planner.frame_bits or not is_fit:
        return FrameKind.NONE
    return FrameKind.COUNTS if has_counts else FrameKind.BITS


@kernel
def lift(planner: Planner, literal: int, cell: FrameSubject) -> None:
    """Make a hole of each argument that is one of the objects."""
    layout = layouts_of(planner)[predicate_of(literal)]
    cell.base, cell.holes = literal, 0
    for position in range(layout.arity):
        slot = _slot_of(planner, argument_of(layout, literal, position))
        if slot >= 0:
            cell.slots[cell.holes], cell.shifts[cell.holes] = slot, layout.shifts[position]
            cell.base &= ~field_of(layout, position)
            cell.holes += 1


@kernel(inline=True)
def effects_of(frames: Frames, move: int) -> Array[CountEffect]:
    row = frames.moves.cells[move]
    return window(frames.effects.cells, row.first_effect, row.last_effect - row.first_effect)


@kernel
def _pack(frames: Frames, frame: Frame) -> int:
    """Operator `i` is the frame's move `i`. One that can never apply is left with no effect."""
    draft = frames.draft
    begin_draft(draft, frames.fluents.count)
    exactly_one(draft, 0, frame.places)
    for move in range(frame.first_move, frame.last_move):
        add_operator(draft, frames.moves.cells[move].cost)
        is_sound = True
        for effect in effects_of(frames, move):
            is_sound &= effect.least == 0 or needs(draft, effect.subject, True)
            is_sound &= effect.most > 0 or needs(draft, effect.subject, False)
            if effect.floor > 0 or (effect.ceiling == 0 and effect.subject >= frame.places):
                sets(draft, effect.subject, effect.floor > 0)
        if not is_sound:
            drop_operator(draft)
            add_operator(draft, 0)
    return pack(draft, frames.tasks, frames.task)
