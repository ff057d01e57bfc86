"""Level 9: the macros that a mind keeps, and what each is worth to it.

A macro's note holds its utility, in sixteenths of a unit of fuel for each goal pursued. That is a
running mean of `savings × frequency - match cost`, all measured in fuel.
"""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.ragged import cells
from tickwork.core.rows import Array
from tickwork.core.vector import live, push
from tickwork.logic.knowledge import Assertion, Note, find, note_index, note_key, notes
from tickwork.minds.beliefs import erase, note
from tickwork.minds.head import Happening, Head, log, trait
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, Trait
from tickwork.planning.macros import recall
from tickwork.planning.schemas import GO
from tickwork.planning.search import Result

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
def compiles(head: Head, mind: Mind) -> bool:
    return trait(head, mind, Trait.COMPILES_ABOVE) != NEVER


@kernel
def recall_best(head: Head, mind: Mind, goal: Array[np.int64]) -> int:
    """Try the macros for the mind's need, shortest first, until one applies."""
    macros, last = notes(head.knowledge.own, Note.MACRO), -1
    head.tried.count = 0
    while True:
        best = NEVER
        for at in range(len(macros)):
            order = length(macros[at]) * MOST_MACROS + at
            if need_served(macros[at]) == mind.goal and last < order < best:
                best = order
        if best == NEVER:
            return Result.EXHAUSTED
        last, before = best, head.prover.fuel
        key = note_index(macros[best % MOST_MACROS].literal)
        result = recall(head.planner, key, goal)
        tried = push(head.tried)
        tried.item, tried.rank = key, before - head.prover.fuel
        if result == Result.PLAN or result == Result.OUT_OF_FUEL:
            return result


@kernel
def charge_matching(head: Head, mind: Mind, applied: int) -> None:
    """Charge each macro in `head.tried`, and forget those that have ceased to pay."""
    for tried in live(head.tried):
        at = find(head.knowledge.own, note_key(Note.MACRO, tried.item))
        if at >= 0:
            macro = head.knowledge.own[at]
            macro.tick += (-tried.rank * PRECISION - utility(macro)) // INERTIA
            if tried.item != applied and not _pays(head, mind, utility(macro)):
                log(head, mind.id, Happening.FORGET, macro.literal, 0, 0)
                erase(head, at)


@kernel(inline=True)
def _pays(head: Head, mind: Mind, worth: int) -> bool:
    return worth > trait(head, mind, Trait.COMPILES_ABOVE) * PRECISION


@kernel
def on_plan_succeeded(head: Head, mind: Mind) -> None:
    if mind.macro == NONE:
        return
    key = note_key(Note.MACRO, mind.macro)
    at = find(head.knowledge.own, key)
    if at >= 0:
        macro = head.knowledge.own[at]
        if mind.is_recalled:
            macro.tick += savings(macro) * PRECISION // INERTIA
        return
    # Until it has been tried, a macro is supposed to serve every other time.
    worth = mind.effort * PRECISION // 2
    has_room = len(notes(head.knowledge.own, Note.MACRO)) < MOST_MACROS
    if has_room and not mind.is_recalled and _pays(head, mind, worth):
        macro = note(head, mind, key, _deeds_in_plan(head))
        macro.tick, macro.source, macro.trust = worth, mind.effort, mind.goal
        log(head, mind.id, Happening.LEARN, key, NONE, 0)


@kernel(inline=True)
def _deeds_in_plan(head: Head) -> int:
    deeds = 0
    for step in cells(head.minds.plans, head.slot):
        deeds += step.action != GO
    return min(deeds, 127)
