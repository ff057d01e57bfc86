"""The paths that a mind believes to have been added or removed, put on the router's chart."""

import numpy as np

from tickwork.core.containers.bitset import clear_bit, has_bit, put_bit
from tickwork.core.containers.sorting import sort_distinct
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    INDEX,
    PLACE,
    PREDICATE_SHIFT,
    argument_of,
    predicate_of,
    with_argument,
)
from tickwork.core.state import Tables
from tickwork.language.attributes import AS_BUILT
from tickwork.logic.knowledge import of_predicate
from tickwork.minds.context import MindContext
from tickwork.minds.values.store import believed_word, own_values, testimony_on
from tickwork.planning.routing.state import BLOCKED


class PathBeliefs(Tables):
    predicate: int
    """That of `path-length`."""
    cells: Vector[np.int64]
    spare: Vector[np.int64]


@kernel(inline=True)
def path_cell(context: MindContext, predicate: int, origin: int, target: int) -> int:
    layout = context.knowledge.layouts[predicate]
    cell = with_argument(layout, predicate << PREDICATE_SHIFT, 0, PLACE + origin)
    return with_argument(layout, cell, 1, PLACE + target)


@kernel(inline=True)
def _ends(context: MindContext, cell: int) -> tuple[int, int]:
    layout = context.knowledge.layouts[predicate_of(cell)]
    return argument_of(layout, cell, 0) & INDEX, argument_of(layout, cell, 1) & INDEX


@kernel(inline=True)
def _reversed(context: MindContext, cell: int) -> int:
    origin, target = _ends(context, cell)
    return path_cell(context, predicate_of(cell), target, origin)


@kernel
def chart_paths(context: MindContext, paths: PathBeliefs) -> None:
    """A path changes both ways at once, so the later word of either end counts for both."""
    chart, atlas = context.planner.router.chart, context.planner.library.atlas
    for path in live(chart.paths):
        put_bit(chart.is_inland, path.origin, has_bit(atlas.is_inland, path.origin))
    chart.paths.count = 0
    _list_cells(context, paths)
    for cell in live(paths.cells):
        origin, target = _ends(context, cell)
        low, high = min(cell, _reversed(context, cell)), max(cell, _reversed(context, cell))
        word = believed_word(context, high if _when(context, high) > _when(context, low) else low)
        if word != AS_BUILT and origin != target:
            path = push(chart.paths)
            path.origin, path.target, path.length = origin, target, max(word, BLOCKED)
            clear_bit(chart.is_inland, origin)


@kernel
def _list_cells(context: MindContext, paths: PathBeliefs) -> None:
    paths.cells.count = 0
    for layer in own_values(context), context.minds.values.common:
        for believed in of_predicate(layer, paths.predicate):
            append(paths.cells, believed.literal)
    for supposed in live(context.knowledge.supposed):
        if predicate_of(supposed.cell) == paths.predicate:
            append(paths.cells, supposed.cell)
    for at in range(paths.cells.count):
        append(paths.cells, _reversed(context, paths.cells.cells[at]))
    sort_distinct(paths.cells, paths.spare)


@kernel
def _when(context: MindContext, cell: int) -> int:
    said = testimony_on(context, cell)
    return as_int64(said[0].tick) if len(said) else -1
