"""The terrain that a mind believes in, kept as a chart for the router.

A thread has one chart. It is drawn once from common knowledge, and then each mind's own beliefs
are laid over it, so a mind costs what it knows and not what the map holds. Only the cells of which
it believes otherwise than the last mind did are drawn again.

The **ground** of a cell is the list of all that is believed of it, with the cell left out. Grounds
form a tree, each being its parent and one belief more. `:blocked` and `:length` are worked out once
for a ground, at any of its cells, and again only when something that they read of the whole world
or of the mind itself is believed otherwise.
"""

import math

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.bitset import has_bit, set_bit
from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, live, push, refill
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PLACE, predicate_of, with_argument
from tickwork.core.random import blend
from tickwork.core.reals import bits_of
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.logic.knowledge import is_held, of_predicate
from tickwork.logic.spelling import beyond_common
from tickwork.logic.values import evaluate
from tickwork.minds.beliefs.paths import PathBeliefs, chart_paths
from tickwork.minds.beliefs.store import where
from tickwork.minds.context import MindContext
from tickwork.minds.values.store import believed_word, holds_value, own_values
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.routing.state import BLOCKED

OFF_THE_GRID, BARE = 0, 1
"""The first two grounds."""
SPARE_GROUNDS = 2**16
"""When minds have added so many, the chart is drawn afresh."""


class Ground(Row):
    known_for: I8
    """The `ChartBuilder.outlook` under which its length was worked out."""
    cells: I4
    """How many have it."""
    example: I4
    """One that has had it."""


class Overlay(Row):
    """One of a mind's own beliefs about a cell."""

    literal: I8
    word: I8
    cell: I4
    beneath: I4
    """The ground that the cell had before it."""


class ChartBuilder(Tables):
    context: MindContext
    blocked: int
    length: int
    opaque: int
    """Formulas of a cell, or NO_FORMULA."""
    local: Array[np.int32]
    """The predicates and attributes that they read at that cell, and those read elsewhere."""
    general: Array[np.int32]
    is_singular: int
    """Whether two cells can differ although the same is believed of them."""
    is_volatile: int
    """Whether the general predicates are not all that they can depend on."""
    is_personal: int
    """Whether they read a value of an agent, which common knowledge holds under its name."""
    paths: PathBeliefs

    grounds: Vector[Ground]
    children: HashMap
    """By a hash of a ground and a belief."""
    common_grounds: int
    overlays: Vector[Overlay]
    wanted: Vector[Overlay]
    """Those of the present mind, while they are compared with those that are laid."""
    differs: Array[np.int64]
    """A bit for each cell where they do. It is clear between calls."""
    outlook: int
    """A hash of what is believed of the general predicates."""
    cell: Array[np.int32]
    forced: Vector[np.int32]
    is_frozen: int
    """While it is set, the chart stays as it is. `openers.py` uses these two."""


@kernel
def draw_chart(builder: ChartBuilder, _: int, __: int) -> int:
    """Make the router's chart that of the present beliefs. Returns how many grounds it has."""
    if builder.is_frozen:
        return builder.grounds.count
    is_stale = not 0 < builder.grounds.count <= builder.common_grounds + SPARE_GROUNDS
    if is_stale:
        _draw_common(builder)
    who = builder.context.minds.rows[builder.context.slot].id * builder.is_personal
    outlook = blend(_hash_beliefs(builder, builder.general), who) | 1
    outlook = builder.outlook + 1 if builder.is_volatile else outlook
    if builder.context.planner.router.chart.has_paths:
        chart_paths(builder.context, builder.paths)
    _list_wanted(builder)
    has_changed = _compare(builder)
    if has_changed:
        _lay_over(builder)
    if is_stale or has_changed or outlook != builder.outlook:
        builder.outlook = outlook
        _measure(builder)
    return builder.grounds.count


@kernel
def _hash_beliefs(builder: ChartBuilder, predicates: Array[np.int32]) -> int:
    """The mind's own facts and values of these predicates, and the values that it supposes."""
    context, knowledge, key = builder.context, builder.context.knowledge, 0
    for at in range(len(predicates)):
        predicate = int(predicates[at])
        for said in beyond_common(knowledge, predicate):
            key = blend(key, said.literal) if is_held(knowledge, said) else key
        for believed in of_predicate(own_values(context), predicate):
            if holds_value(context, believed):
                key = blend(blend(key, believed.literal), believed.word)
        for supposed in live(knowledge.supposed):
            if predicate_of(supposed.cell) == predicate:
                key = blend(blend(key, supposed.cell), bits_of(supposed.value))
    return key


@kernel
def _draw_common(builder: ChartBuilder) -> None:
    chart, grid = builder.context.planner.router.chart, builder.context.planner.library.atlas.grid
    builder.grounds.count = chart.lengths.count = chart.was_open.count = builder.overlays.count = 0
    chart.is_opaque.count, chart.has_changed_all = 0, True
    clear(builder.children)
    _add_ground(builder, 0)
    _add_ground(builder, 0)
    builder.grounds.cells[BARE].cells = cells = grid.width * grid.height
    for place in range(len(chart.grounds)):
        chart.grounds[place] = BARE if place < cells else OFF_THE_GRID
    for cell in range(cells if builder.is_singular else 0):
        _mark(builder, cell, ~cell)
    for at in range(len(builder.local)):
        for said in of_predicate(builder.context.knowledge.common, int(builder.local[at])):
            _mark_literal(builder, said.literal, 0)
        for known in of_predicate(builder.context.minds.values.common, int(builder.local[at])):
            _mark_literal(builder, known.literal, known.word)
    builder.common_grounds = builder.grounds.count


@kernel
def _list_wanted(builder: ChartBuilder) -> None:
    knowledge, builder.wanted.count = builder.context.knowledge, 0
    for at in range(len(builder.local)):
        predicate = int(builder.local[at])
        for said in beyond_common(knowledge, predicate):
            if is_held(knowledge, said):
                _want(builder, said.literal, 0)
        for believed in of_predicate(own_values(builder.context), predicate):
            if holds_value(builder.context, believed):
                _want(builder, believed.literal, believed.word)
        for supposed in live(knowledge.supposed):
            if predicate_of(supposed.cell) == predicate:
                _want(builder, supposed.cell, believed_word(builder.context, supposed.cell))


@kernel(inline=True)
def _want(builder: ChartBuilder, literal: int, word: int) -> None:
    overlay = push(builder.wanted)
    overlay.literal, overlay.word = literal, word


@kernel
def _compare(builder: ChartBuilder) -> bool:
    """Pair off the wanted and the laid, and note the cell of each that is left without a partner.

    Both mostly ascend. Where they do not, more are left over than need be, which is only slower.
    """
    laid, at, pairs = live(builder.overlays), 0, 0
    for new in live(builder.wanted):
        while at < len(laid) and laid[at].literal < new.literal:
            set_bit(builder.differs, laid[at].cell)
            at += 1
        if at < len(laid) and laid[at].literal == new.literal and laid[at].word == new.word:
            new.cell, new.beneath = laid[at].cell, laid[at].beneath
            at, pairs = at + 1, pairs + 1
        else:
            new.cell = where(builder.context, new.literal)
            set_bit(builder.differs, new.cell)
    for rest in range(at, len(laid)):
        set_bit(builder.differs, laid[rest].cell)
    return pairs < max(len(laid), builder.wanted.count)


@kernel
def _lay_over(builder: ChartBuilder) -> None:
    """Strip each cell that differs down to common knowledge, and lay on it all that is wanted."""
    laid, wanted = builder.overlays, builder.wanted
    grounds = builder.context.planner.router.chart.grounds
    for at in range(laid.count - 1, -1, -1):
        old = laid.cells[at]
        if has_bit(builder.differs, old.cell):
            _set_ground(builder, old.cell, old.beneath)
    for new in live(wanted):
        if has_bit(builder.differs, new.cell):
            new.beneath = grounds[new.cell]
            _mark_literal(builder, new.literal, new.word)
    for overlays in live(laid), live(wanted):
        for overlay in overlays:
            builder.differs[overlay.cell >> 6] = 0
    refill(laid, live(wanted))


@kernel(inline=True)
def _mark_literal(builder: ChartBuilder, literal: int, word: int) -> None:
    """Add to its cell's ground a fact, or the word that an attribute has."""
    layout = builder.context.knowledge.layouts[predicate_of(literal)]
    anywhere = with_argument(layout, literal, layout.first_place, PLACE)
    _mark(builder, where(builder.context, literal), blend(blend(0, anywhere), word))


@kernel
def _mark(builder: ChartBuilder, cell: int, belief: int) -> None:
    parent = int(builder.context.planner.router.chart.grounds[cell])
    if parent != OFF_THE_GRID:
        key = blend(blend(0, parent), belief)
        child = lookup(builder.children, key)
        if child == MISSING:
            child = _add_ground(builder, cell)
            store(builder.children, key, child)
        _set_ground(builder, cell, child)


@kernel
def _add_ground(builder: ChartBuilder, example: int) -> int:
    ground = push(builder.grounds)
    ground.known_for, ground.cells, ground.example = 0, 0, example
    append(builder.context.planner.router.chart.lengths, 1)
    append(builder.context.planner.router.chart.is_opaque, False)
    append(builder.context.planner.router.chart.was_open, builder.grounds.count == 1)
    return builder.grounds.count - 1


@kernel(inline=True)
def _set_ground(builder: ChartBuilder, cell: int, ground: int) -> None:
    chart = builder.context.planner.router.chart
    chart.has_changed_all |= chart.changed.count > len(chart.grounds) >> 3
    if not chart.has_changed_all:
        append(chart.changed, cell)
    builder.grounds.cells[chart.grounds[cell]].cells -= 1
    chart.grounds[cell] = ground
    builder.grounds.cells[ground].cells += 1
    builder.grounds.cells[ground].example = cell


@kernel
def _measure(builder: ChartBuilder) -> None:
    """Bring up to date each ground that some cell has."""
    chart = builder.context.planner.router.chart
    chart.least = limits.LENGTH
    for index in range(BARE, builder.grounds.count):
        ground = builder.grounds.cells[index]
        if ground.cells:
            if ground.known_for != builder.outlook:
                length = _length_into(builder, example_of(builder, index))
                chart.lengths.cells[index] = length
                if builder.opaque != NO_FORMULA:
                    is_opaque = evaluate_at(builder, builder.opaque, example_of(builder, index))
                    chart.is_opaque.cells[index] = is_opaque != 0
                if length != BLOCKED and not chart.was_open.cells[index]:
                    chart.was_open.cells[index] = True
                    chart.has_changed_all |= ground.known_for != 0
                ground.known_for = builder.outlook
            chart.least = min(chart.least, chart.lengths.cells[index] or limits.LENGTH)


@kernel
def example_of(builder: ChartBuilder, index: int) -> int:
    """A cell of a ground, which must have one."""
    grounds, ground = builder.context.planner.router.chart.grounds, builder.grounds.cells[index]
    while grounds[ground.example] != index:
        ground.example = ground.example + 1 if ground.example + 1 < len(grounds) else 0
    return int(ground.example)


@kernel
def evaluate_at(builder: ChartBuilder, formula: int, cell: int) -> float:
    """It costs the thought nothing, since the chart may or may not have had the answer."""
    planner, prover, builder.cell[0] = builder.context.planner, builder.context.prover, PLACE + cell
    fuel, was_out, prover.fuel = prover.fuel, planner.out_of_fuel, limits.GATE_FUEL
    number = evaluate(builder.context.knowledge, formula, builder.cell)
    prover.fuel, planner.out_of_fuel = fuel, was_out
    return number


@kernel
def _length_into(builder: ChartBuilder, cell: int) -> int:
    if builder.blocked != NO_FORMULA and evaluate_at(builder, builder.blocked, cell):
        return BLOCKED
    length = 1.0 if builder.length == NO_FORMULA else evaluate_at(builder, builder.length, cell)
    return math.ceil(min(max(length, 1.0), limits.LENGTH))
