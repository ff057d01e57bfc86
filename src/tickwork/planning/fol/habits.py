"""A macro as one step of a draft: it meets a want in the way that has worked before."""

from tickwork.core.containers.hashmap import MISSING, lookup
from tickwork.core.containers.vector import append
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, INDEX, predicate_of
from tickwork.logic.knowledge import Note, note_index, notes
from tickwork.planning.fol.simulate import forget_moment, go_back, remember
from tickwork.planning.fol.state import NONE, Want
from tickwork.planning.fol.travel import go_to, make_move
from tickwork.planning.fol.wants import held
from tickwork.planning.keeping import does_harm
from tickwork.planning.macros.binding import bound_objects, fill_in, unbind_all
from tickwork.planning.macros.learn import NO_MACRO, run_of, steps_of
from tickwork.planning.macros.recall import follow, is_for, is_ready
from tickwork.planning.macros.sites import NOWHERE
from tickwork.planning.macros.store import Macro
from tickwork.planning.outlines import Literals, unify_subject
from tickwork.planning.planner import Planner, layouts_of, spend
from tickwork.planning.schemas import NO_SITE, site_of
from tickwork.planning.steps import unfold


@kernel
def list_habits(planner: Planner, goal: Literals) -> None:
    """Those of the mind's macros that are not for the whole goal, which `recall` tries.

    One of a single step is left out, since the draft has that step among its services anyway.
    """
    habits = planner.chain.habits
    habits.count = 0
    for note in notes(planner.prover.knowledge.own, Note.MACRO):
        key = note_index(note.literal)
        index = lookup(planner.macros.index, key)
        if index != MISSING:
            macro = planner.macros.rows.cells[index]
            if len(steps_of(planner.macros, macro)) > 1 and not is_for(planner, macro, goal):
                append(habits, key)


@kernel
def follow_habit(planner: Planner, want: Want, beyond: float) -> int:
    """Take the steps of a macro that brings a want beyond a level. Its key, or else NO_MACRO."""
    habits = planner.chain.habits
    spend(planner, habits.count // 8)
    for at in range(habits.count):
        macro = planner.macros.rows.cells[lookup(planner.macros.index, habits.cells[at])]
        if _is_about(planner, macro, want.literal) and is_ready(planner, macro):
            spend(planner, 1)
            if _binds(planner, macro) and _replay(planner, macro, want, beyond):
                return macro.key
    return NO_MACRO


@kernel(inline=True)
def _is_about(planner: Planner, macro: Macro, literal: int) -> bool:
    """Whether a part of its goal is the literal, counts aside. That binds some of its variables."""
    for pattern in run_of(planner.macros, macro.goal, macro.needs):
        if pattern.predicate == predicate_of(literal) and pattern.negated == literal & DENIED:
            unbind_all(planner)
            layout = layouts_of(planner)[pattern.predicate]
            if unify_subject(layout, pattern, literal, 0, bound_objects(planner)):
                return True
    return False


@kernel(inline=True)
def _binds(planner: Planner, macro: Macro) -> bool:
    version = planner.chain.version
    remember(planner)
    planner.steps.count = planner.cost = 0
    binds = follow(planner, macro, True) != NOWHERE
    go_back(planner, version)
    return binds


@kernel(inline=True)
def _replay(planner: Planner, macro: Macro, want: Want, beyond: float) -> bool:
    """Make moves of a bound macro's steps: all of them, or else none."""
    chain, works = planner.chain, True
    version, move, moves = chain.version, chain.move, chain.moves.count
    remember(planner)
    for lifted in steps_of(planner.macros, macro):
        planner.recollection.chosen[0] = lifted
        step = planner.recollection.chosen[0]
        fill_in(step, bound_objects(planner))
        site = site_of(planner.library, step.action, step.arguments)
        works = go_to(planner, NONE if site == NO_SITE else site & INDEX)
        works = works and unfold(planner, step) and not does_harm(planner, True)
        if not works:
            break
        make_move(planner, step)
    if works and held(planner, want) > beyond:
        forget_moment(planner)
        return True
    go_back(planner, version)
    chain.move, chain.moves.count, chain.steps.count = move, moves, moves
    return False
