"""Level 9: the macros that a mind keeps, and what each is worth to it.

A macro's note holds its utility, in sixteenths of a unit of fuel for each goal pursued. That is a
running mean of `savings × frequency - match cost`, all measured in fuel.
"""

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.rows import I1, I4, I8, Array, Row
from tickwork.logic.knowledge import Assertion, Note, find, note_index, note_key, notes
from tickwork.minds.beliefs.store import erase, make_room
from tickwork.minds.context import EventKind, MindContext, log, need_of, trait
from tickwork.minds.learning.let_downs import forgive
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, Trait
from tickwork.planning.macros.errands import recall_quickly
from tickwork.planning.schemas import GO
from tickwork.planning.search.solve import Result

PRECISION = 16
INERTIA = 8
MOST_MACROS = 32


class MacroNote(Row):
    """A mind's note on a macro. It is as wide as an `Assertion`, and is kept among them.

    The compiler takes rows of two types for different memory, so all but the key is read and
    written only as this type.
    """

    key: I8
    utility: I4
    savings: I4
    """The fuel of the search that it replaces."""
    length: I1
    """Its steps, walking aside."""
    need: I1
    unused: I4


_MACRO_NOTE = MacroNote.dtype


@kernel(inline=True)
def _macros_in(rows: Array[Assertion]) -> Array[MacroNote]:
    return rows.view(_MACRO_NOTE)


@kernel(inline=True)
def _macro_at(context: MindContext, at: int) -> MacroNote:
    macro: MacroNote = _macros_in(context.knowledge.own)[at]
    return macro


@kernel(inline=True)
def compiles(context: MindContext, mind: Mind) -> bool:
    return trait(context, mind, Trait.COMPILES_ABOVE) != NEVER


@kernel
def recall_best(context: MindContext, mind: Mind, goal: Array[np.int64]) -> int:
    """Try the macros for goals of this form, whichever need they came from, shortest first."""
    rows, last = notes(context.knowledge.own, Note.MACRO), -1
    macros = _macros_in(rows)
    context.tried.count, form = 0, need_of(context, mind, mind.goal).reads
    while True:
        best = NEVER
        for at in range(len(macros)):
            order = macros[at].length * MOST_MACROS + at
            if last < order < best and need_of(context, mind, macros[at].need).reads == form:
                best = order
        if best == NEVER:
            return Result.EXHAUSTED
        last, before = best, context.prover.fuel
        key = note_index(rows[best % MOST_MACROS].literal)
        result = recall_quickly(context.planner, key, goal)
        if context.prover.fuel < before:
            tried = push(context.tried)
            tried.item, tried.rank = key, before - context.prover.fuel
        if result == Result.PLAN or result == Result.OUT_OF_FUEL:
            return result


@kernel
def charge_matching(context: MindContext, mind: Mind, applied: int) -> None:
    """Charge each macro in `context.tried`, and forget those that have ceased to pay."""
    for tried in live(context.tried):
        at = find(context.knowledge.own, note_key(Note.MACRO, tried.item))
        if at >= 0:
            macro = _macro_at(context, at)
            macro.utility += (-tried.rank * PRECISION - macro.utility) // INERTIA
            if tried.item != applied and not _pays(context, mind, macro.utility):
                log(context, mind.id, EventKind.FORGET, context.knowledge.own[at].literal, 0, 0)
                erase(context, at)


@kernel(inline=True)
def _pays(context: MindContext, mind: Mind, worth: int) -> bool:
    return worth > trait(context, mind, Trait.COMPILES_ABOVE) * PRECISION


@kernel
def on_plan_succeeded(context: MindContext, mind: Mind) -> None:
    forgive(context, mind)
    if mind.macro == NONE:
        return
    key = note_key(Note.MACRO, mind.macro)
    at = find(context.knowledge.own, key)
    if at >= 0:
        macro = _macro_at(context, at)
        if mind.is_recalled:
            macro.utility += macro.savings * PRECISION // INERTIA
        return
    # Until it has been tried, a macro is supposed to serve every other time.
    worth = mind.effort * PRECISION // 2
    has_room = len(notes(context.knowledge.own, Note.MACRO)) < MOST_MACROS
    if has_room and not mind.is_recalled and _pays(context, mind, worth):
        at = make_room(context, mind, key, ~at)
        context.knowledge.own[at].literal = key
        macro = _macro_at(context, at)
        macro.utility, macro.savings = worth, mind.effort
        macro.length, macro.need = _acts_in_plan(context), mind.goal
        log(context, mind.id, EventKind.LEARN, key, NONE, 0)


@kernel(inline=True)
def _acts_in_plan(context: MindContext) -> int:
    deeds = 0
    for step in cells(context.minds.plans, context.slot):
        deeds += step.action != GO
    return min(deeds, 127)
