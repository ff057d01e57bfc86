"""Turning a plan that worked into a macro."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, lookup, store
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import shift_right, window
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    NUMBER,
    PLACE,
    SELF,
    Pattern,
    is_counted,
    predicate_of,
    with_count,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.knowledge import NOTE_BITS
from tickwork.planning.count_effects import UNLIMITED, demand, effect_on, has_needs
from tickwork.planning.macros.shape import has_fixed_shape
from tickwork.planning.macros.store import Macro, Macros
from tickwork.planning.numeric import is_priced, is_quantitative
from tickwork.planning.outlines import Literals, is_position, place_in, write_pattern
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.queries import count_believed, index_of, is_derived, is_numeric, is_volatile
from tickwork.planning.schemas import (
    GO,
    NO_SITE,
    Step,
    hash_arguments,
    patterns_of,
    site_of,
    tests_of,
)
from tickwork.planning.steps import destination, need_all, summarise, unfold_constants

NO_MACRO = -1
MOST_STEPS = 64


@kernel
def distil(planner: Planner, goal: Literals, steps: Array[Step]) -> int:
    """The key of the plan's macro, which waits in `planner.distilled` if it is new.

    NO_MACRO if the plan is only travel, is very long, is shaped by numbers, or misses the goal.
    """
    outbox = planner.distilled
    macro = push(outbox.rows)
    macro.goal, macro.first_step = outbox.patterns.count, outbox.steps.count
    macro.key = NO_MACRO
    if _write_steps(planner, macro, goal, steps) and _write_patterns(planner, macro, goal):
        _generalise(planner, macro)
        macro.key = NO_MACRO if _freezes_a_choice(planner, macro) else hash_of(outbox, macro)
    is_new = lookup(planner.macros.index, macro.key) == lookup(outbox.index, macro.key) == MISSING
    if is_new and macro.key != NO_MACRO:
        store(outbox.index, macro.key, outbox.rows.count - 1)
    else:
        outbox.rows.count -= 1
        outbox.patterns.count, outbox.steps.count = macro.goal, macro.first_step
    return macro.key


@kernel(inline=True)
def run_of(macros: Macros, start: int, stop: int) -> Array[Pattern]:
    return window(macros.patterns.cells, start, stop - start)


@kernel(inline=True)
def steps_of(macros: Macros, macro: Macro) -> Array[Step]:
    return window(macros.steps.cells, macro.first_step, macro.last_step - macro.first_step)


@kernel
def _write_steps(planner: Planner, macro: Macro, goal: Literals, steps: Array[Step]) -> bool:
    """Keep all but the hops, and regress the goal through them into `planner.summary`."""
    outbox = planner.distilled
    planner.summary.count = planner.reliances.count = 0
    macro.is_delicate = is_numerical = False
    for step in steps:
        if step.action != GO:
            if not unfold_constants(planner, step):
                return False
            is_numerical |= is_quantitative(planner.library, step.action)
            for effect in live(planner.unfolded):
                is_numerical |= is_numeric(planner, effect.subject)
            macro.is_delicate |= len(tests_of(planner.library, step.action)) > 0
            _rule_out_waste(planner)
            _take_in(planner, macro, site_of(planner.library, step.action, step.arguments))
            append(outbox.steps, step)
    need_all(planner, goal)
    if len(goal) != 1 or is_counted(goal[0]):
        _rule_out_waste(planner)
    _take_in(planner, macro, destination(planner, goal))
    macro.last_step = outbox.steps.count
    macro.is_delicate |= is_numerical
    is_short = 0 < macro.last_step - macro.first_step <= MOST_STEPS
    return is_short and (not is_numerical or has_fixed_shape(planner, goal, steps))


@kernel
def _rule_out_waste(planner: Planner) -> None:
    """Keep the macro from minds that already have more of what it fetches, and need fewer steps."""
    for effect in live(planner.unfolded):
        if effect.least > 0 and layouts_of(planner)[predicate_of(effect.subject)].first_place < 0:
            whole = effect_on(planner.summary, effect.subject)
            count = count_believed(planner, effect.subject) if whole.changes else UNLIMITED
            if count < effect.least and not is_derived(planner, effect.subject):
                demand(whole, 0, count)


@kernel
def _take_in(planner: Planner, macro: Macro, site: int) -> None:
    """Regression knows nothing of rules, nor of any position but the one that is travelled to."""
    for effect in live(planner.unfolded):
        if is_position(layouts_of(planner), effect.subject):
            is_site = PLACE + place_in(layouts_of(planner), effect.subject) == site
            macro.is_delicate |= effect.changes or effect.most == 0 or not is_site
        else:
            macro.is_delicate |= has_needs(effect) and is_volatile(planner, effect.subject)
    summarise(planner, 1, planner.reliances)


@kernel
def _write_patterns(planner: Planner, macro: Macro, goal: Literals) -> bool:
    patterns, summary = planner.distilled.patterns, live(planner.summary)
    for literal in goal:
        _write(planner, literal)
    macro.needs = patterns.count
    for effect in summary:
        if effect.least > effect.most:
            return False
        if effect.least > 0:
            _write(planner, with_count(effect.subject, effect.least))
        if effect.most < UNLIMITED:
            _write(planner, with_count(effect.subject, effect.most + 1) | DENIED)
    macro.gains = patterns.count
    for effect in summary:
        if effect.gain:
            _write(planner, with_count(effect.subject, abs(effect.gain)) | (effect.gain < 0))
    macro.effects = patterns.count
    for effect in summary:
        if effect.ceiling < MOST_COUNT:
            _write(planner, with_count(effect.subject, max(effect.ceiling, 0) + 1) | DENIED)
        if effect.floor > max(effect.gain, 0) or effect.floor > max(effect.ceiling, 0):
            _write(planner, with_count(effect.subject, effect.floor))
    macro.stop = patterns.count
    return True


@kernel
def _write(planner: Planner, literal: int) -> None:
    write_pattern(layouts_of(planner), literal, 0, push(planner.distilled.patterns))


@kernel
def _generalise(planner: Planner, macro: Macro) -> None:
    """Make a variable of each object that no schema insists on and that `recall` can bind again."""
    outbox, lifted = planner.distilled, planner.objects
    lifted.count = 0
    for index in range(macro.goal, macro.gains):
        pattern = outbox.patterns.cells[index]
        if index < macro.needs or not pattern.negated:
            for position in range(layouts_of(planner)[pattern.predicate].arity):
                _lift(planner, macro, pattern.arguments[position])
    for step in steps_of(outbox, macro):
        _lift(planner, macro, site_of(planner.library, step.action, step.arguments))
    macro.variables, macro.sites = (1 << lifted.count) - 1, 0
    for pattern in run_of(outbox, macro.goal, macro.stop):
        _replace(pattern.arguments, layouts_of(planner)[pattern.predicate].arity, live(lifted))
    for step in steps_of(outbox, macro):
        _replace(step.arguments, planner.library.actions.cells[step.action].arity, live(lifted))
        site = site_of(planner.library, step.action, step.arguments)
        macro.sites |= 1 << ~site if NO_SITE < site < 0 else 0


@kernel
def _lift(planner: Planner, macro: Macro, atom: int) -> None:
    lifted = planner.objects
    is_object = 0 <= atom < NUMBER and atom != SELF and lifted.count < ARITY
    if is_object and index_of(live(lifted), atom) < 0 and not _is_named(planner, macro, atom):
        append(lifted, atom)


@kernel
def _freezes_a_choice(planner: Planner, macro: Macro) -> bool:
    """Whether a step's cost may depend on an argument that has not become a variable."""
    for step in steps_of(planner.distilled, macro):
        arity = planner.library.actions.cells[step.action].arity
        for position in range(arity if is_priced(planner.library, step.action) else 0):
            atom = step.arguments[position]
            is_settled = atom == SELF or (atom < PLACE and _is_named(planner, macro, atom))
            if atom >= 0 and not is_settled:
                return True
    return False


@kernel
def _is_named(planner: Planner, macro: Macro, atom: int) -> bool:
    library = planner.library
    if lookup(library.named, atom) != MISSING:
        for step in steps_of(planner.distilled, macro):
            if mentions(planner, patterns_of(library, step.action), atom):
                return True
    return False


@kernel
def mentions(planner: Planner, patterns: Array[Pattern], argument: int) -> bool:
    for pattern in patterns:
        for position in range(layouts_of(planner)[pattern.predicate].arity):
            if pattern.arguments[position] == argument:
                return True
    return False


@kernel
def _replace(arguments: Array[np.int32], arity: int, lifted: Array[np.int32]) -> None:
    for position in range(arity):
        slot = index_of(lifted, arguments[position])
        arguments[position] = arguments[position] if slot < 0 else ~slot


@kernel
def hash_of(macros: Macros, macro: Macro) -> int:
    """The goal, the steps and the needs decide the rest."""
    key = 2 * (macro.needs - macro.goal) + macro.is_delicate
    for pattern in run_of(macros, macro.goal, macro.gains):
        key = blend(key, hash_arguments(2 * pattern.predicate + pattern.negated, pattern.arguments))
    for step in steps_of(macros, macro):
        key = blend(key, hash_arguments(~step.action, step.arguments))
    return shift_right(key, 64 - NOTE_BITS)
