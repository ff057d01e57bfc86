"""What a step costs and does to numbers, worked out on what is believed or supposed."""

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.limits import COUNT, TICKS
from tickwork.core.notation.terms import NO_FACT, PLACE, Pattern, ground
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Supposed
from tickwork.logic.values import evaluate, has_evaluator, suppose_value, value_of
from tickwork.planning.formulas import NO_FORMULA, Computation
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.schemas import Library, Step


@feature_test
def has_numbers(library: Library, action: int) -> bool:
    """Whether a schema has a comparison, an update, a computed amount or a computed cost."""
    return bool(library.numbers.pricings[action].has_numbers)


@kernel(inline=True)
def is_quantitative(library: Library, action: int) -> bool:
    """Whether what a step needs, does or costs varies, so that no frame or macro can hold it."""
    return has_numbers(library, action) or library.actions.cells[action].moves_stock


@kernel(inline=True)
def may_read(library: Library, predicate: int) -> Array[Pattern]:
    """What a computed predicate may look at. Slot `i` is its argument `i`; see `Formula`."""
    return cells(library.numbers.tested, predicate)


@kernel(inline=True)
def read_by(library: Library, action: int) -> Array[Pattern]:
    """What a schema's amounts, updates and cost may look at. Its parameters are the first slots."""
    return cells(library.numbers.reads, action)


@kernel(inline=True)
def _ticks(planner: Planner, formula: int, step: Step) -> float:
    return min(max(evaluate(planner.prover.knowledge, formula, step.arguments), 0.0), float(TICKS))


@kernel
def step_cost(planner: Planner, step: Step) -> float:
    """In ticks, for any step but `go`: its `:cost`, or else its `:takes`."""
    formula = planner.library.numbers.pricings[step.action].cost
    if formula == NO_FORMULA:
        return float(planner.library.actions.cells[step.action].takes)
    return _ticks(planner, formula, step)


@kernel(inline=True)
def route_formula(planner: Planner) -> int:
    """The mind's `:route-cost`, or NO_FORMULA."""
    if not has_evaluator(planner.prover.knowledge):
        return NO_FORMULA
    formulas = planner.library.numbers.route_costs
    return int(formulas[planner.prover.knowledge.kind]) if len(formulas) else NO_FORMULA


@kernel
def hop_cost(planner: Planner, place: int) -> float:
    """What the mind's `:route-cost` adds to a hop into a place, in ticks."""
    knowledge, formula = planner.prover.knowledge, route_formula(planner)
    if formula == NO_FORMULA:
        return 0.0
    knowledge.given[0] = PLACE + place
    return min(max(evaluate(knowledge, formula, knowledge.given), 0.0), float(TICKS))


@kernel(inline=True)
def target_of(planner: Planner, computation: Computation, step: Step) -> int:
    """The cell of an update, the stock of a transfer, or NO_FACT if the arguments will not do."""
    pattern = planner.library.patterns.cells[computation.pattern]
    return ground(layouts_of(planner), pattern, step.arguments)


@kernel
def amount_of(planner: Planner, transfer: Computation, step: Step) -> int:
    """As in the world, it is rounded down, and is at least 0."""
    amount = evaluate(planner.prover.knowledge, transfer.formula, step.arguments)
    return int(min(max(amount, 0.0), float(COUNT + 1)))


@kernel
def predict_updates(planner: Planner, step: Step) -> Array[Supposed]:
    """Each cell that a step changes, with its value before it is rounded and clamped.

    As in the world, every number is worked out first, and an `add` counts on top of a `set`.
    """
    knowledge = planner.prover.knowledge
    knowledge.predicted.count = 0
    for adds in (False, True):
        for update in cells(planner.library.numbers.updates, step.action):
            cell = target_of(planner, update, step)
            if update.adds == adds and cell != NO_FACT:
                number = evaluate(knowledge, update.formula, step.arguments)
                predicted = _prediction_for(planner, cell)
                predicted.value = predicted.value + number if adds else number
    return live(knowledge.predicted)


@kernel
def _prediction_for(planner: Planner, cell: int) -> Supposed:
    knowledge = planner.prover.knowledge
    for at in range(knowledge.predicted.count):
        if knowledge.predicted.cells[at].cell == cell:
            return knowledge.predicted.cells[at]
    fresh = push(knowledge.predicted)
    fresh.cell, fresh.value = cell, value_of(knowledge, cell)
    return fresh


@kernel
def suppose_updates(planner: Planner, step: Step) -> None:
    """Call it before supposing the step's other effects, which its numbers must not see."""
    for predicted in predict_updates(planner, step):
        suppose_value(planner.prover.knowledge, predicted.cell, predicted.value)
