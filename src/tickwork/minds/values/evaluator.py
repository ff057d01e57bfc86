"""Serves the requests of `logic/values.py`. Only a world whose minds have numbers compiles it."""

import math

from tickwork.core import limits
from tickwork.core.containers.ragged import assign, cells
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    argument_of,
    fits,
    is_counted,
    predicate_of,
    with_argument,
)
from tickwork.core.rows import Array
from tickwork.language.machine import begin, result, retry
from tickwork.language.scalars import as_real
from tickwork.logic.knowledge import FRESH, between
from tickwork.logic.values import Nature, ValueRequest, is_attribute, is_spatial, nature_of
from tickwork.minds.context import MindContext, need_state_of, temperament_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, UNIT, NeedTrait
from tickwork.minds.values.questions import (
    Evaluator,
    answer_all,
    as_felt,
    as_named,
    cite_value,
    own_atom,
)
from tickwork.minds.values.state import BelievedValue
from tickwork.minds.values.store import (
    believe_value,
    believed_count,
    believed_word,
    deliver_readings,
    forget_value,
    number_in,
    own_values,
    suppose_number,
    testimony_on,
    word_for,
)
from tickwork.minds.values.vicinity import is_around, places_around

_LEAST_SHORTFALL = 1e-9
"""That of a strict comparison whose sides are equal."""
_READS_FOR_FUEL = 8


@kernel(short_loops=True)
def serve(evaluator: Evaluator, what: int, operand: int) -> int:
    if evaluator.is_busy and evaluator.deeper.address:
        return invoke(evaluator.deeper, what, operand)
    context, knowledge, answer = evaluator.context, evaluator.context.knowledge, 0
    evaluator.is_busy, evaluator.cites = True, what == ValueRequest.CITE
    if evaluator.is_outermost and what != ValueRequest.VALUE and what != ValueRequest.SUPPOSE:
        knowledge.cells_read.count = 0
    if what == ValueRequest.EVALUATE or what == ValueRequest.TRAIT:
        knowledge.number[0] = _evaluate(evaluator, operand)
        _charge(evaluator, what == ValueRequest.EVALUATE)
    elif what == ValueRequest.SHORTFALL:
        knowledge.number[0] = _shortfall(evaluator, operand)
        _charge(evaluator, True)
    elif what == ValueRequest.CITE:
        is_cell = is_attribute(knowledge, operand)
        answer = int(cite_value(evaluator, operand) if is_cell else _holds(evaluator, operand))
    elif what == ValueRequest.TEST:
        answer = int(_holds(evaluator, operand))
    elif what == ValueRequest.LIST:
        _list(evaluator, operand)
    elif what == ValueRequest.RETIME:
        _retime(evaluator, context.minds.rows[context.slot])
    elif what == ValueRequest.IS_GUESS:
        _holds(evaluator, operand & ~DENIED)
        for cell in live(knowledge.cells_read):
            answer |= int(is_attribute(knowledge, cell) and not _is_seen(context, cell))
    elif what == ValueRequest.FORGET:
        answer = int(_is_seen(context, operand) or forget_value(context, operand))
    else:
        _use_store(context, what, operand)
    evaluator.is_busy = False
    return answer


@kernel(inline=True)
def _charge(evaluator: Evaluator, is_thought: bool) -> None:
    """The one unit that a step of search costs covers a few reads, but not a long aggregate."""
    cost = evaluator.context.knowledge.cells_read.count // _READS_FOR_FUEL if is_thought else 0
    evaluator.caller.fuel = max(evaluator.caller.fuel - cost, 0)


@kernel(inline=True)
def _use_store(context: MindContext, what: int, cell: int) -> None:
    number, values = context.knowledge.number, context.minds.values
    if what == ValueRequest.VALUE:
        word = believed_count(context, cell) if is_counted(cell) else believed_word(context, cell)
        number[0] = number_in(context, cell, word)
    elif what == ValueRequest.SUPPOSE:
        suppose_number(context, cell, number[0])
    elif what == ValueRequest.DELIVER:
        deliver_readings(context, context.minds.rows[context.slot])
    elif what == ValueRequest.FORK:
        assign(values.forks, context.slot, cells(values.own, context.slot))
    elif not _is_seen(context, cell):
        believe_value(context, cell, word_for(context, cell, number[0]), SELF, context.minds.tick)


@kernel(inline=True)
def _is_seen(context: MindContext, cell: int) -> bool:
    said = testimony_on(context, cell)
    return len(said) > 0 and said[0].tick >= FRESH


@kernel
def _solve(evaluator: Evaluator, index: int) -> bool:
    """Find a formula's first solution, for the arguments in `knowledge.given`."""
    context, machine = evaluator.context, evaluator.machine
    formula = context.minds.values.formulas[index]
    machine.bindings[0], evaluator.draws_afresh = own_atom(context), formula.draws_afresh
    for position in range(formula.arity):
        if formula.slots[position] <= formula.given:
            atom = context.knowledge.given[position]
            machine.bindings[formula.slots[position]] = as_named(context, atom)
    return answer_all(evaluator, begin(machine, formula.entry))


@kernel
def _evaluate(evaluator: Evaluator, index: int) -> float:
    is_solved = _solve(evaluator, index)
    if not (is_solved and evaluator.context.minds.values.formulas[index].is_number):
        return 1.0 if is_solved else 0.0
    number = as_real(result(evaluator.machine))
    return 0.0 if math.isnan(number) else number


@kernel(inline=True)
def _give(evaluator: Evaluator, literal: int) -> int:
    """Make a computed literal's arguments those given, and return the formula that takes all."""
    context, predicate = evaluator.context, predicate_of(literal)
    layout = context.knowledge.layouts[predicate]
    for position in range(layout.arity):
        context.knowledge.given[position] = argument_of(layout, literal, position)
    return context.minds.values.tests[predicate] + (1 << layout.arity) - 1


@kernel
def _holds(evaluator: Evaluator, fact: int) -> bool:
    """A `pick` chooses its variable even if that is given, so a solution may be another fact."""
    if is_spatial(evaluator.context.knowledge, fact):
        return _are_related(evaluator, fact)
    index = _give(evaluator, fact)
    return _solve(evaluator, index) and _solution(evaluator, index, predicate_of(fact)) == fact


@kernel
def _solution(evaluator: Evaluator, index: int, predicate: int) -> int:
    context, fact = evaluator.context, predicate << PREDICATE_SHIFT
    formula, layout = context.minds.values.formulas[index], context.knowledge.layouts[predicate]
    for position in range(layout.arity):
        atom = evaluator.machine.bindings[formula.slots[position]]
        fact = with_argument(layout, fact, position, as_felt(context, atom))
    return fact


@kernel
def _shortfall(evaluator: Evaluator, literal: int) -> float:
    if _holds(evaluator, literal & ~DENIED) != (literal & DENIED != 0):
        return 0.0
    read = evaluator.context.knowledge.cells_read.count
    gap = _evaluate(evaluator, _give(evaluator, literal) + 1)
    evaluator.context.knowledge.cells_read.count = read
    return max(gap, _LEAST_SHORTFALL)


@kernel
def _list(evaluator: Evaluator, predicate: int) -> None:
    context = evaluator.context
    layout = context.knowledge.layouts[predicate]
    wanted, fixed, mask = predicate << PREDICATE_SHIFT, -1 << PREDICATE_SHIFT, 0
    for position in range(layout.arity):
        atom = context.knowledge.given[position]
        if atom != UNBOUND:
            if not fits(layout, position, atom):
                return
            wanted, mask = with_argument(layout, wanted, position, atom), mask | 1 << position
            fixed |= layout.masks[position] << layout.shifts[position]
    if is_attribute(context.knowledge, wanted):
        _list_cells(evaluator, own_values(context), wanted, fixed)
        _list_cells(evaluator, context.minds.values.common, wanted, fixed)
        return
    if is_spatial(context.knowledge, wanted):
        _list_pairs(evaluator, wanted, mask)
        return
    index = context.minds.values.tests[predicate] + mask
    is_solved = _solve(evaluator, index)
    while is_solved:
        fact = _solution(evaluator, index, predicate)
        if fact & fixed == wanted:
            append(evaluator.caller.facts, fact)
        is_solved = answer_all(evaluator, retry(evaluator.machine))


@kernel(inline=True)
def _relation(evaluator: Evaluator, literal: int) -> tuple[int, bool]:
    """Of a spatial predicate: its distance, and whether that is by sight."""
    predicate = predicate_of(literal)
    by_sight = nature_of(evaluator.context.knowledge, predicate) == Nature.VISIBILITY
    return as_int64(evaluator.vicinity.extents[predicate]), by_sight


@kernel
def _are_related(evaluator: Evaluator, fact: int) -> bool:
    layout = evaluator.context.knowledge.layouts[predicate_of(fact)]
    one, other = argument_of(layout, fact, 0) - PLACE, argument_of(layout, fact, 1) - PLACE
    extent, by_sight = _relation(evaluator, fact)
    are_places = max(one, other) < evaluator.context.traits.nowhere
    return are_places and is_around(evaluator.vicinity, one, other, extent, by_sight)


@kernel
def _list_pairs(evaluator: Evaluator, wanted: int, given: int) -> None:
    """`given` has a bit for each end that is. Both relations hold either way round."""
    context, facts = evaluator.context, evaluator.caller.facts
    if given == 3:
        if _are_related(evaluator, wanted):
            append(facts, wanted)
        return
    layout, known = context.knowledge.layouts[predicate_of(wanted)], given >> 1
    extent, by_sight = _relation(evaluator, wanted)
    first = argument_of(layout, wanted, known) - PLACE
    for centre in range(first, min(first + 1 if given else limits.PLACES, context.traits.nowhere)):
        half = with_argument(layout, wanted, known, PLACE + centre)
        for place in places_around(evaluator.vicinity, centre, extent, by_sight):
            append(facts, with_argument(layout, half, 1 - known, PLACE + int(place)))
        if facts.count > limits.PROOF_FUEL:
            evaluator.caller.fuel = -1  # No proof could go through them all.
            return


@kernel
def _list_cells(evaluator: Evaluator, layer: Array[BelievedValue], wanted: int, fixed: int) -> None:
    """A cell that is in both layers comes twice, and the prover keeps one."""
    low = wanted & -1 << PREDICATE_SHIFT
    for believed in between(layer, low, low + (1 << PREDICATE_SHIFT)):
        cell = believed.literal
        if cell & fixed == wanted and len(testimony_on(evaluator.context, cell)):
            append(evaluator.caller.facts, cell)


@kernel
def _retime(evaluator: Evaluator, mind: Mind) -> None:
    """A drive is kept as a level, a tick and a rate, so a new rate starts from the level now."""
    context, tick = evaluator.context, evaluator.context.minds.tick
    rates = context.minds.values.rates[context.slot]
    for goal in range(temperament_of(context, mind).needs):
        formula = context.traits.need_values[mind.temperament, goal, NeedTrait.RISES].formula
        rate = int(_evaluate(evaluator, formula)) if formula != NONE else rates[goal]
        if rate != rates[goal]:
            state = need_state_of(context, goal)
            state.level = min(state.level + rates[goal] * (tick - state.since), UNIT)
            state.since, rates[goal], context.has_reset_drives = tick, rate, True
