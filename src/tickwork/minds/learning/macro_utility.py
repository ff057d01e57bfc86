"""Level 9: the macros that a mind keeps, and what each is worth to it.

A macro's note holds its utility, in sixteenths of a unit of fuel for each goal pursued. That is a
running mean of `savings × frequency - match cost`, all measured in fuel.
"""

import numpy as np

from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Assertion, Note, find, note_index, note_key, notes
from tickwork.minds.beliefs.store import erase, note
from tickwork.minds.context import EventKind, MindContext, log, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, Trait
from tickwork.planning.macros.recall import recall
from tickwork.planning.schemas import GO
from tickwork.planning.search.solve import Result

PRECISION = 16
INERTIA = 8
MOST_MACROS = 32


@kernel(inline=True)
def utility(macro: Assertion) -> int:
    return macro.tick


@kernel(inline=True)
def savings(macro: Assertion) -> int:
    """The fuel of the search that it replaces."""
    return macro.source


@kernel(inline=True)
def need_served(macro: Assertion) -> int:
    return macro.trust


@kernel(inline=True)
def length(macro: Assertion) -> int:
    return macro.confidence


@kernel(inline=True)
def compiles(context: MindContext, mind: Mind) -> bool:
    return trait(context, mind, Trait.COMPILES_ABOVE) != NEVER


@kernel
def recall_best(context: MindContext, mind: Mind, goal: Array[np.int64]) -> int:
    """Try the macros for the mind's need, shortest first, until one applies."""
    macros, last = notes(context.knowledge.own, Note.MACRO), -1
    context.tried.count = 0
    while True:
        best = NEVER
        for at in range(len(macros)):
            order = length(macros[at]) * MOST_MACROS + at
            if need_served(macros[at]) == mind.goal and last < order < best:
                best = order
        if best == NEVER:
            return Result.EXHAUSTED
        last, before = best, context.prover.fuel
        key = note_index(macros[best % MOST_MACROS].literal)
        result = recall(context.planner, key, goal)
        tried = push(context.tried)
        tried.item, tried.rank = key, before - context.prover.fuel
        if result == Result.PLAN or result == Result.OUT_OF_FUEL:
            return result


@kernel
def charge_matching(context: MindContext, mind: Mind, applied: int) -> None:
    """Charge each macro in `head.tried`, and forget those that have ceased to pay."""
    for tried in live(context.tried):
        at = find(context.knowledge.own, note_key(Note.MACRO, tried.item))
        if at >= 0:
            macro = context.knowledge.own[at]
            macro.tick += (-tried.rank * PRECISION - utility(macro)) // INERTIA
            if tried.item != applied and not _pays(context, mind, utility(macro)):
                log(context, mind.id, EventKind.FORGET, macro.literal, 0, 0)
                erase(context, at)


@kernel(inline=True)
def _pays(context: MindContext, mind: Mind, worth: int) -> bool:
    return worth > trait(context, mind, Trait.COMPILES_ABOVE) * PRECISION


@kernel
def on_plan_succeeded(context: MindContext, mind: Mind) -> None:
    if mind.macro == NONE:
        return
    key = note_key(Note.MACRO, mind.macro)
    at = find(context.knowledge.own, key)
    if at >= 0:
        macro = context.knowledge.own[at]
        if mind.is_recalled:
            macro.tick += savings(macro) * PRECISION // INERTIA
        return
    # Until it has been tried, a macro is supposed to serve every other time.
    worth = mind.effort * PRECISION // 2
    has_room = len(notes(context.knowledge.own, Note.MACRO)) < MOST_MACROS
    if has_room and not mind.is_recalled and _pays(context, mind, worth):
        macro = note(context, mind, key, _deeds_in_plan(context))
        macro.tick, macro.source, macro.trust = worth, mind.effort, mind.goal
        log(context, mind.id, EventKind.LEARN, key, NONE, 0)


@kernel(inline=True)
def _deeds_in_plan(context: MindContext) -> int:
    deeds = 0
    for step in cells(context.minds.plans, context.slot):
        deeds += step.action != GO
    return min(deeds, 127)
