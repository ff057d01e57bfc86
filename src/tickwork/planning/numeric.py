"""What a step costs and does to numbers, worked out on what is believed or supposed."""

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.limits import COUNT, TICKS
from tickwork.core.notation.terms import DENIED, NO_FACT, PLACE, Pattern, ground, predicate_of
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Supposed
from tickwork.logic.values import evaluate, has_evaluator, suppose_value, value_of
from tickwork.planning.formulas import NO_FORMULA, Computation
from tickwork.planning.let_downs import is_wary, reluctance
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.schemas import Changer, Library, Step


@feature_test("numbers")
def has_numbers(library: Library, action: int) -> bool:
    """Whether a schema has a comparison, an update, a computed amount or a computed cost."""
    return bool(library.numbers.pricings[action].has_numbers)


@feature_test("numbers")
def is_priced(library: Library, action: int) -> bool:
    return bool(library.numbers.pricings[action].cost != NO_FORMULA)


@feature_test("numbers")
def has_amounts(library: Library, action: int) -> bool:
    """Whether it puts or takes an amount that is computed."""
    return len(cells(library.numbers.transfers, action)) > 0


@kernel(inline=True)
def is_quantitative(library: Library, action: int) -> bool:
    """Whether what a step needs, does or costs varies, so that no frame can hold it."""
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
    """In ticks, for any step but `go`: its `:cost`, or else its `:takes`, and any reluctance."""
    takes = planner.library.actions.cells[step.action].takes
    return surcharge(planner, step) + (0 if is_priced(planner.library, step.action) else takes)


@kernel(inline=True)
def surcharge(planner: Planner, step: Step) -> float:
    """The part of a step's cost that may depend on its arguments."""
    ticks = 0.0
    if is_priced(planner.library, step.action):
        ticks = _ticks(planner, planner.library.numbers.pricings[step.action].cost, step)
    return ticks + reluctance(planner, step) if is_wary(planner) else ticks


@kernel
def works_against(library: Library, changer: Changer, comparison: int) -> bool:
    """Whether an update can only ever move a comparison's sides the wrong way."""
    trend = library.numbers.trends[predicate_of(comparison)]
    attribute, wanted = trend[0], -trend[1] if comparison & DENIED else trend[1]
    for update in cells(library.numbers.updates, changer.action):
        if update.pattern == changer.pattern and update.sign * wanted < 0:
            return bool(library.patterns.cells[update.pattern].predicate == attribute)
    return False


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
