"""Level 4: one slice of one thought, which is a Lisp program over a fork of the mind's beliefs.

The machine is frozen between slices. A search that a slice cannot pay for keeps only what has been
paid, and how much is known to be too little. It is run again, looking twice as far ahead, once that
is passed. Since its answer depends on the fork alone, that is the same as resuming it.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.ragged import assign, cells, resize
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import NO_FACT
from tickwork.core.prefetch import ahead
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.lisp import (
    NIL,
    Status,
    Tag,
    answer,
    argument,
    box,
    cons,
    first,
    freeze,
    give,
    integer,
    is_box,
    pending,
    refuse,
    rest,
    run,
    start,
    tag_of,
    thaw,
    truth,
    unbox,
)
from tickwork.logic.prover import Proof, prove
from tickwork.logic.values import fork_values
from tickwork.minds.acting.plans import drop_plan
from tickwork.minds.acting.reactions import get_wide, put_wide
from tickwork.minds.acting.speech import plan_questions
from tickwork.minds.context import (
    FUEL,
    EventKind,
    MindContext,
    attend,
    is_traced,
    need_state_of,
    temperament_of,
    trait,
)
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.goals.goals import has_new_lead, log_goal, shelve, turn_to
from tickwork.minds.learning.expectations import rely_on
from tickwork.minds.learning.macro_utility import charge_matching, compiles, recall_best
from tickwork.minds.prefetch import NEAR, fetch_lists, fetch_mind
from tickwork.minds.state import Mind
from tickwork.minds.thinking.board import fork_board, hide_board
from tickwork.minds.thinking.primitives import Call, Label, literal_in, report_fault
from tickwork.minds.traits import NONE, Trait
from tickwork.planning.fol.plan import fol_plan
from tickwork.planning.goap.neighbourhoods import fetch_neighbourhood
from tickwork.planning.goap.plan import goap_plan
from tickwork.planning.macros.recall import distil
from tickwork.planning.search.solve import Result

DELIBERATE = "(or (recall goal) (goap-plan goal) (fol-plan goal))"

HERE, HORIZON, PAID, TOO_LITTLE, WORDS = range(5)
"""What a suspended thought holds: the rest of its fork, the state of a search, then the machine."""

LENGTH, COST, METHOD, MACRO = range(4)
"""The arguments of the row, with action NONE, that heads each plan among the drafts."""


@kernel(short_loops=True)
def think_all(context: MindContext, slots: Array[np.int64], grant: int) -> int:
    """Give each of these minds a slice of thought, and return the fuel that they used."""
    used = 0
    for at in range(len(slots)):
        fetch_mind(context.minds, ahead(slots, at, NEAR))
        fetch_lists(context.minds, ahead(slots, at, 1))
        fetch_neighbourhood(context.planner, context.minds.rows[ahead(slots, at, 1)].here)
        used += _think(context, attend(context, slots[at]), grant)
    context.journal.tallies[FUEL] += used
    return used


@kernel(inline=True)
def _think(context: MindContext, mind: Mind, grant: int) -> int:
    machine, planner = context.machine, context.planner
    planner.pace, planner.reach = (
        trait(context, mind, Trait.PACE),
        trait(context, mind, Trait.REACH),
    )
    planner.frame_bits = trait(context, mind, Trait.FRAME_BITS)
    # After a failure that nothing explains, it breaks ties afresh rather than repeat the plan.
    planner.tie_break = blend(need_state_of(context, mind.goal).failures, mind.id)
    context.drafts.count = context.lineage.count = context.paid = context.too_little = 0
    turn_to(context, mind, mind.goal)
    if mind.is_thinking:
        _resume(context)
    else:
        _begin(context, mind)

    fuel = grant = min(grant, limits.THOUGHT_FUEL - mind.effort)
    while True:
        status = run(machine, fuel)
        fuel -= machine.fuel_used
        if status != Status.CALL:
            break
        fuel -= _serve(context, mind, fuel)
        if machine.status == Status.CALL:
            break
    mind.effort += grant - fuel

    if status == Status.DONE or status == Status.FAULT:
        _conclude(context, attend(context, context.slot))
    elif mind.effort < limits.THOUGHT_FUEL:
        _suspend(context, mind)
    else:
        # At the cap the thought is dropped. Its staleness starts from nothing, so it queues last.
        drop_plan(context, mind)
        mind.waiting = context.minds.tick + 2
    if mind.is_stalled or mind.leak != NONE:
        append(context.restless, context.slot)
    return grant - fuel


@kernel(inline=True)
def _begin(context: MindContext, mind: Mind) -> None:
    machine, goal = context.machine, NIL
    start(machine, temperament_of(context, mind).deliberate)
    literals = literals_of(context, mind, mind.goal)
    for at in range(len(literals) - 1, -1, -1):
        goal = cons(machine, box(machine, Label.LITERAL, literals[at]), goal)
    give(machine, goal)


@kernel
def _suspend(context: MindContext, mind: Mind) -> None:
    minds, frozen = context.minds, freeze(context.machine)
    if not mind.is_thinking:
        mind.is_thinking = True
        assign(minds.forks, context.slot, context.knowledge.own)
        fork_values(context.knowledge)
        fork_board(context)
    assign(minds.plans, context.slot, live(context.drafts))
    thought = resize(minds.thoughts, context.slot, WORDS + len(frozen))
    thought[HERE], thought[HORIZON] = context.planner.here, context.knowledge.horizon
    thought[PAID], thought[TOO_LITTLE] = context.paid, context.too_little
    copy_cells(thought, WORDS, frozen, 0, len(frozen))


@kernel
def _resume(context: MindContext) -> None:
    thought = cells(context.minds.thoughts, context.slot)
    hide_board(context)
    context.knowledge.own = cells(context.minds.forks, context.slot)
    context.knowledge.is_forked = True
    context.planner.here, context.knowledge.horizon = thought[HERE], thought[HORIZON]
    context.paid, context.too_little = thought[PAID], thought[TOO_LITTLE]
    for step in cells(context.minds.plans, context.slot):
        append(context.drafts, step)
    thaw(context.machine, window(thought, WORDS, len(thought) - WORDS))


@kernel
def _serve(context: MindContext, mind: Mind, fuel: int) -> int:
    """Answer the machine's call if the fuel will stretch to it, and return what was spent."""
    machine, call, given = context.machine, pending(context.machine), argument(context.machine, 0)
    if call == Call.PLAN_COST and _draft_in(context, given) != NONE:
        answer(machine, integer(context.drafts.cells[_draft_in(context, given)].arguments[COST]))
        return 0
    if call > Call.BELIEVES or not _read_goal(context, given, call == Call.BELIEVES):
        refuse(machine, given)
        return 0
    paid, affordable = context.paid, context.paid + fuel
    if affordable > context.too_little:
        allowance = 2 * affordable if paid else affordable
        context.prover.fuel = allowance
        result = _search(context, mind, call)
        cost = allowance - context.prover.fuel
        if result != Result.OUT_OF_FUEL and cost <= affordable:
            context.paid = context.too_little = 0
            answer(machine, _value_of(context, mind, call, result == Result.PLAN))
            return cost - paid
        context.too_little = allowance if result == Result.OUT_OF_FUEL else cost - 1
    context.paid = affordable
    return fuel


@kernel(inline=True)
def _read_goal(context: MindContext, value: int, is_single: bool) -> bool:
    """Put a literal, or a list of them, in `head.goal`."""
    context.goal.count = 0
    while is_single or tag_of(value) == Tag.PAIR:
        literal = literal_in(context, value if is_single else first(context.machine, value))
        append(context.goal, literal)
        if is_single or literal == NO_FACT:
            return literal != NO_FACT
        value = rest(context.machine, value)
    return value == NIL


@kernel(inline=True)
def _search(context: MindContext, mind: Mind, call: int) -> int:
    goal = live(context.goal)
    if call == Call.RECALL:
        return recall_best(context, mind, goal)
    if call == Call.GOAP_PLAN:
        return goap_plan(context.planner, goal)
    if call == Call.FOL_PLAN:
        return fol_plan(context.planner, goal)
    proof = prove(context.prover, goal[0])
    if proof == Proof.OUT_OF_FUEL:
        return Result.OUT_OF_FUEL
    return Result.PLAN if proof == Proof.PROVED else Result.EXHAUSTED


@kernel(inline=True)
def _value_of(context: MindContext, mind: Mind, call: int, succeeded: bool) -> int:
    if call == Call.BELIEVES:
        return truth(succeeded)
    macro = NONE
    if call == Call.RECALL:
        macro = context.tried.cells[context.tried.count - 1].item if succeeded else NONE
        context.knowledge.own = cells(context.minds.beliefs, context.slot)
        charge_matching(context, mind, macro)
        if mind.is_thinking:
            context.knowledge.own = cells(context.minds.forks, context.slot)
    if not succeeded:
        return NIL
    at, heading = context.drafts.count, push(context.drafts)
    heading.action = NONE
    heading.arguments[LENGTH] = context.planner.steps.count
    heading.arguments[COST], heading.arguments[METHOD] = context.planner.cost, call
    put_wide(heading, MACRO, macro)
    heading.arguments[MACRO + 2] = 0
    for step in live(context.planner.steps):
        append(context.drafts, step)
    return box(context.machine, Label.PLAN, at)


@kernel
def _draft_in(context: MindContext, value: int) -> int:
    """Where among the drafts a value that is a plan begins, or NONE."""
    at = unbox(context.machine, value) if is_box(context.machine, value, Label.PLAN) else NONE
    return (
        at if 0 <= at < context.drafts.count and context.drafts.cells[at].action == NONE else NONE
    )


@kernel(inline=True)
def _conclude(context: MindContext, mind: Mind) -> None:
    machine, goal, effort = context.machine, mind.goal, mind.effort
    if machine.status == Status.FAULT:
        report_fault(context, mind, machine.fault, machine.site)
    at = _draft_in(context, machine.value) if machine.status == Status.DONE else NONE
    has_plan = at != NONE and context.drafts.cells[at].arguments[LENGTH] > 0
    is_outdated = not has_plan and mind.is_thinking and has_new_lead(context, mind)
    drop_plan(context, mind)
    mind.waiting = 0
    if has_plan:
        _install(context, mind, at, effort)
    elif not is_outdated:
        shelve(context, mind, goal)
        if temperament_of(context, mind).asks:
            turn_to(context, mind, goal)
            plan_questions(context, mind, literals_of(context, mind, goal))


@kernel(inline=True)
def _install(context: MindContext, mind: Mind, at: int, effort: int) -> None:
    """Adopt a plan, unless what it relies on has ceased to be believed while it was thought out."""
    heading, goal = context.drafts.cells[at], literals_of(context, mind, mind.goal)
    steps = window(context.drafts.cells, at + 1, heading.arguments[LENGTH])
    if not rely_on(context, mind, goal, steps):
        drop_plan(context, mind)
        return
    assign(context.minds.plans, context.slot, steps)
    mind.steps, mind.effort, mind.is_stalled = len(steps), effort, False
    mind.is_recalled = heading.arguments[METHOD] == Call.RECALL
    if mind.is_recalled:
        mind.macro = get_wide(heading, MACRO)
    elif compiles(context, mind):
        context.prover.fuel = limits.THOUGHT_FUEL
        mind.macro = distil(context.planner, goal, steps)
    log_goal(context, mind, EventKind.PLAN, mind.goal, context.journal.steps.count)
    if is_traced(context, mind.id):
        heading.arguments[COST] = effort
        for step in window(context.drafts.cells, at, len(steps) + 1):
            append(context.journal.steps, step)
