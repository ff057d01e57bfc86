"""What a mind could do about the terrain that keeps it from a place: fetch a key, or dig."""

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, NO_FACT, is_counted, predicate_of, with_count
from tickwork.logic.values import is_attribute
from tickwork.minds.beliefs.terrain import BARE, ChartBuilder, draw_chart, evaluate_at, example_of
from tickwork.planning.formulas import NO_FORMULA
from tickwork.planning.planner import Planner
from tickwork.planning.queries import can_effect, count_believed
from tickwork.planning.routing.routes import NO_ROUTE, route_cost
from tickwork.planning.routing.state import BLOCKED, Bearing
from tickwork.planning.routing.ways import length_into

FORCING = 32
"""A route is sought as if each cell that the mind might open were so many times as long."""


@kernel
def find_openers(builder: ChartBuilder, origin: int, target: int) -> int:
    """Add to `chart.openers` those of the cells on the best such route, and count them."""
    planner, chart = builder.context.planner, builder.context.planner.router.chart
    if builder.blocked == NO_FORMULA:
        return chart.openers.count
    builder.forced.count, first = 0, chart.openers.count
    for ground in range(BARE, draw_chart(builder, 0, 0)):
        if builder.grounds.cells[ground].cells and chart.lengths.cells[ground] == BLOCKED:
            _add_openers(builder, example_of(builder, ground))
            if chart.openers.count > first:
                append(builder.forced, ground)
                chart.lengths.cells[ground], chart.openers.count = FORCING * chart.least, first
                chart.has_changed_all |= not chart.was_open.cells[ground]
                chart.was_open.cells[ground] = True
    builder.is_frozen = True
    is_found = builder.forced.count > 0 and route_cost(planner, origin, target) != NO_ROUTE
    builder.is_frozen = False
    for ground in live(builder.forced):
        chart.lengths.cells[ground] = BLOCKED
    index = planner.router.settled if is_found else 0
    while index > 0:
        entry = planner.router.entries.cells[index]
        if length_into(chart, entry.place) == BLOCKED:
            _add_openers(builder, entry.place)
        index = entry.parent
    return chart.openers.count


@kernel
def _add_openers(builder: ChartBuilder, cell: int) -> None:
    """Of the facts that were read in finding a cell blocked, each that the mind could reverse."""
    planner, knowledge = builder.context.planner, builder.context.knowledge
    chart, first = planner.router.chart, planner.router.chart.openers.count
    evaluate_at(builder, builder.blocked, cell)
    for subject in live(knowledge.cells_read):
        append(chart.openers, subject)
    kept = first
    for at in range(first, chart.openers.count):
        subject = int(chart.openers.cells[at])
        if not is_attribute(knowledge, subject):
            opener = _reversal(planner, subject)
            chart.openers.cells[kept] = opener
            kept += opener != NO_FACT and can_effect(planner, opener, 0)
    chart.openers.count = kept


@kernel(inline=True)
def _reversal(planner: Planner, subject: int) -> int:
    """The change to what is believed of a fact that could open a cell, or NO_FACT."""
    bearing = planner.router.chart.bearings[predicate_of(subject)]
    count = count_believed(planner, subject)
    if count and bearing & Bearing.FACT_SHUTS:
        return with_count(subject, count) | DENIED
    can_rise = count == 0 or is_counted(subject)
    return (
        with_count(subject, count + 1) if can_rise and bearing & Bearing.DENIAL_SHUTS else NO_FACT
    )
