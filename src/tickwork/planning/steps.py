"""What ground steps need and do, one at a time and as a plan."""

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    INDEX,
    NO_FACT,
    PLACE,
    BuiltIn,
    Pattern,
    count_in,
    ground,
    is_counted,
    predicate_of,
    resolve,
    subject_of,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.planning.count_effects import (
    UNLIMITED,
    CountEffect,
    bounds_of,
    count_after,
    demand,
    effect_on,
    follow_with,
    has_needs,
    regress_count,
)
from tickwork.planning.numeric import (
    amount_of,
    has_amounts,
    has_numbers,
    predict_updates,
    target_of,
)
from tickwork.planning.outlines import (
    Literals,
    is_holding,
    is_position,
    is_stock,
    place_in,
    position_at,
)
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.queries import count_believed, is_volatile, lasts
from tickwork.planning.routing.ways import has_gates, toll
from tickwork.planning.schemas import GO, NO_SITE, Step, tests_of
from tickwork.planning.workspace import Reliance

__all__ = ["Reliance", "effects", "preconditions", "reliance"]


@kernel
def need(planner: Planner, literal: int) -> None:
    least, most = bounds_of(literal)
    demand(effect_on(planner.unfolded, subject_of(literal)), least, most)


@kernel
def need_all(planner: Planner, literals: Literals) -> None:
    """Make `planner.unfolded` those of a step that needs the literals and does nothing."""
    planner.unfolded.count = 0
    for literal in literals:
        need(planner, literal)


@kernel(inline=True)
def _literal_of(planner: Planner, pattern: int, step: Step) -> int:
    library = planner.library
    if library.literals.cells[pattern] != NO_FACT:
        return library.literals.cells[pattern]
    return ground(layouts_of(planner), library.patterns.cells[pattern], step.arguments)


@kernel(inline=True)
def passes(tests: Array[Pattern], bindings: Array[np.int32]) -> bool:
    """Whether the two arguments of each are equal or, if it is negated, differ."""
    all_pass = True
    for test in tests:
        left, right = resolve(test.arguments[0], bindings), resolve(test.arguments[1], bindings)
        all_pass &= (left == right) != test.negated
    return all_pass


@kernel(inline=True)
def passes_tests(planner: Planner, step: Step) -> bool:
    return passes(tests_of(planner.library, step.action), step.arguments)


@kernel
def unfold(planner: Planner, step: Step) -> bool:
    """Fill `planner.unfolded` for any step but `go`. False if its arguments will not do.

    Computed amounts are worked out on what is believed or supposed now.
    """
    if not unfold_constants(planner, step):
        return False
    return not has_numbers(planner.library, step.action) or _unfold_computed(planner, step)


@kernel
def _unfold_computed(planner: Planner, step: Step) -> bool:
    for transfer in cells(planner.library.numbers.transfers, step.action):
        stock = target_of(planner, transfer, step)
        if stock == NO_FACT:
            return False
        amount = min(amount_of(planner, transfer, step), UNLIMITED)
        _transfer(effect_on(planner.unfolded, subject_of(stock)), amount, stock & DENIED != 0)
    return True


@kernel(inline=True)
def _transfer(effect: CountEffect, amount: int, is_taken: bool) -> None:
    follow_with(effect, -amount if is_taken else amount, UNLIMITED, 0)
    if is_taken:
        demand(effect, -effect.gain, UNLIMITED)


@kernel
def unfold_constants(planner: Planner, step: Step) -> bool:
    """Like `unfold`, but it leaves out the amounts that are computed."""
    action = planner.library.actions.cells[step.action]
    planner.unfolded.count = 0
    for index in range(action.preconditions, action.stop):
        literal = _literal_of(planner, index, step)
        if literal == NO_FACT:
            return False
        effect = effect_on(planner.unfolded, subject_of(literal))
        least, most = bounds_of(literal)
        if index < action.effects:
            demand(effect, least, most)
        elif index < action.transfers:
            follow_with(effect, 0, most, least)
        elif not (
            literal & DENIED and is_stock(literal) and lasts(planner, literal, effect.least > 0)
        ):
            _transfer(effect, count_in(literal), literal & DENIED != 0)
    return passes_tests(planner, step)


@kernel
def gain_in(planner: Planner, step: Step, subject: int) -> int:
    """How much a step's puts and takes add to one count."""
    return effect_on(planner.unfolded, subject).gain if unfold(planner, step) else 0


@kernel
def load_gain(planner: Planner) -> int:
    """How much the puts and takes in `planner.unfolded` add to what the mind carries."""
    gain = 0
    for effect in live(planner.unfolded):
        gain += effect.gain if is_holding(layouts_of(planner), effect.subject) else 0
    return gain


@kernel
def place_after(planner: Planner, place: int) -> int:
    """Where `planner.unfolded` leave a mind that was at `place`."""
    for effect in live(planner.unfolded):
        if effect.floor > 0 and is_position(layouts_of(planner), effect.subject):
            place = place_in(layouts_of(planner), effect.subject)
    return place


@kernel
def destination(planner: Planner, goal: Literals) -> int:
    """The place at which the goal has the mind end, or NO_SITE."""
    for literal in goal:
        if is_position(layouts_of(planner), literal) and not literal & DENIED:
            return PLACE + place_in(layouts_of(planner), literal)
    return NO_SITE


@kernel
def preconditions(planner: Planner, step: Step, out: Vector[np.int64]) -> None:
    """In the schema's order. Those of a hop from `planner.here` are its gate's."""
    out.count = 0
    if step.action == GO and has_gates(planner.library):
        for literal in toll(planner.library, planner.here, step.arguments[0] & INDEX):
            append(out, literal)
    action = planner.library.actions.cells[step.action]
    for index in range(action.preconditions, action.effects):
        literal = _literal_of(planner, index, step)
        if literal != NO_FACT:
            append(out, literal)
    if has_numbers(planner.library, step.action):
        _add_supplies(planner, step, out)


@kernel
def _add_supplies(planner: Planner, step: Step, out: Vector[np.int64]) -> None:
    """That each holder has what a computed `take` would take."""
    for transfer in cells(planner.library.numbers.transfers, step.action):
        stock = target_of(planner, transfer, step)
        amount = amount_of(planner, transfer, step) if stock != NO_FACT and stock & DENIED else 0
        if amount:
            append(out, with_count(stock, amount))


@kernel
def effects(planner: Planner, step: Step, out: Vector[np.int64]) -> None:
    """What will be true of each subject that the step changes: deletions, additions, transfers.

    Last come the cells that it updates.
    """
    action, layouts = planner.library.actions.cells[step.action], layouts_of(planner)
    out.count = 0
    if step.action == GO:
        append(out, position_at(layouts, step.arguments[0] & INDEX))
    if action.has_fixed_effects:
        for index in range(action.effects, action.stop):
            append(out, planner.library.literals.cells[index])
        return
    if not unfold(planner, step):
        return
    for index in range(action.effects, action.stop):
        subject = subject_of(_literal_of(planner, index, step))
        effect = effect_on(planner.unfolded, subject)
        if effect.changes and action.is_hopeful and predicate_of(subject) == BuiltIn.AT_THING:
            if effect.floor > 0:
                append(out, with_count(subject, 1))
        elif effect.changes:
            count = count_believed(planner, subject) if is_counted(subject) else 0
            append(out, with_count(subject, count_after(effect, count)))
        effect.changes = False
    if has_numbers(planner.library, step.action):
        _add_computed_effects(planner, step, out)


@kernel
def _add_computed_effects(planner: Planner, step: Step, out: Vector[np.int64]) -> None:
    for effect in live(planner.unfolded):
        if effect.changes:
            count = count_after(effect, count_believed(planner, effect.subject))
            append(out, with_count(effect.subject, count))
    for predicted in predict_updates(planner, step):
        append(out, predicted.cell)


@kernel
def reliance(planner: Planner, goal: Literals, steps: Array[Step], out: Vector[Reliance]) -> None:
    """What a plan from `planner.here` needs now, since no earlier step supplies it.

    The mind's position is left out, and so is what a rule may conclude from earlier steps. It
    ends at a step with a computed amount, since what that supplies is not known until its turn.
    """
    place = planner.here
    out.count = planner.summary.count = 0
    for index in range(len(steps)):
        step = steps[index]
        if step.action == GO:
            origin, place = place, step.arguments[0] & INDEX
            if not has_gates(planner.library):
                continue
            need_all(planner, toll(planner.library, origin, place))
        elif unfold_constants(planner, step):
            place = place_after(planner, place)
        summarise(planner, index, out)
        if has_amounts(planner.library, step.action):
            return
    need_all(planner, goal)
    summarise(planner, len(steps), out)


@kernel
def summarise(planner: Planner, index: int, out: Vector[Reliance]) -> None:
    """Regress a step's needs through `planner.summary`, the plan so far, then add its effects."""
    for effect in live(planner.unfolded):
        if is_position(layouts_of(planner), effect.subject):
            continue
        whole = effect_on(planner.summary, effect.subject)
        if has_needs(effect) and not (index > 0 and is_volatile(planner, effect.subject)):
            least, most = regress_count(whole, effect.least, effect.most)
            demand(whole, least, most)
            if least > 0:
                _rely(out, with_count(effect.subject, least), index)
            if most < UNLIMITED:
                _rely(out, with_count(effect.subject, most + 1) | DENIED, index)
        if effect.changes:
            follow_with(whole, effect.gain, effect.ceiling, effect.floor)


@kernel(inline=True)
def _rely(out: Vector[Reliance], literal: int, index: int) -> None:
    row = push(out)
    row.literal, row.step = literal, index
