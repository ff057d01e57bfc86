"""Level 4: one slice of one thought, which is a Lisp program over a fork of the mind's beliefs.

The machine is frozen between slices. A search that a slice cannot pay for keeps only what has been
paid, and how much is known to be too little. It is run again, looking twice as far ahead, once that
is passed. Since its answer depends on the fork alone, that is the same as resuming it.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import copy_cells, window
from tickwork.core.ragged import assign, cells, resize
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.terms import NO_FACT
from tickwork.core.vector import append, live, push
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
from tickwork.minds.conversation import plan_questions
from tickwork.minds.expectations import rely_on
from tickwork.minds.foresight import NEAR, ahead, fetch_lists, fetch_mind
from tickwork.minds.goals import has_new_lead, log_goal, shelve, turn_to
from tickwork.minds.habits import charge_matching, compiles, recall_best
from tickwork.minds.head import (
    FUEL,
    Happening,
    Head,
    attend,
    is_traced,
    temperament_of,
    trait,
    urge_of,
)
from tickwork.minds.plans import drop_plan
from tickwork.minds.primitives import Call, Label, literal_in, report_fault
from tickwork.minds.scripts import get_wide, put_wide
from tickwork.minds.state import Mind
from tickwork.minds.subjects import literals_of
from tickwork.minds.traits import NONE, Trait
from tickwork.planning.chaining import fol_plan
from tickwork.planning.frames import goap_plan
from tickwork.planning.macros import distil
from tickwork.planning.neighbourhoods import fetch_neighbourhood
from tickwork.planning.search import Result

DELIBERATE = "(or (recall goal) (goap-plan goal) (fol-plan goal))"

HERE, HORIZON, PAID, TOO_LITTLE, WORDS = range(5)
"""What a suspended thought holds: the rest of its fork, the state of a search, then the machine."""

LENGTH, COST, METHOD, MACRO = range(4)
"""The arguments of the row, with action NONE, that heads each plan among the drafts."""


@kernel(short_loops=True)
def think_all(head: Head, slots: Array[np.int64], grant: int) -> int:
    """Give each of these minds a slice of thought, and return the fuel that they used."""
    used = 0
    for at in range(len(slots)):
        fetch_mind(head.minds, ahead(slots, at, NEAR))
        fetch_lists(head.minds, ahead(slots, at, 1))
        fetch_neighbourhood(head.planner, head.minds.rows[ahead(slots, at, 1)].here)
        used += _think(head, attend(head, slots[at]), grant)
    head.journal.tallies[FUEL] += used
    return used


@kernel(inline=True)
def _think(head: Head, mind: Mind, grant: int) -> int:
    machine, planner = head.machine, head.planner
    planner.pace, planner.reach = trait(head, mind, Trait.PACE), trait(head, mind, Trait.REACH)
    planner.frame_bits = trait(head, mind, Trait.FRAME_BITS)
    # After a failure that nothing explains, it breaks ties afresh rather than repeat the plan.
    planner.bent = blend(urge_of(head, mind.goal).failures, mind.id)
    head.drafts.count = head.lineage.count = head.paid = head.too_little = 0
    turn_to(head, mind, mind.goal)
    if mind.is_thinking:
        _resume(head)
    else:
        _begin(head, mind)

    fuel = grant = min(grant, limits.THOUGHT_FUEL - mind.effort)
    while True:
        status = run(machine, fuel)
        fuel -= machine.fuel_used
        if status != Status.CALL:
            break
        fuel -= _serve(head, mind, fuel)
        if machine.status == Status.CALL:
            break
    mind.effort += grant - fuel

    if status == Status.DONE or status == Status.FAULT:
        _conclude(head, attend(head, head.slot))
    elif mind.effort < limits.THOUGHT_FUEL:
        _suspend(head, mind)
    else:
        # At the cap the thought is dropped. Its staleness starts from nothing, so it queues last.
        drop_plan(head, mind)
        mind.waiting = head.minds.tick + 2
    if mind.is_stalled or mind.leak != NONE:
        append(head.restless, head.slot)
    return grant - fuel


@kernel(inline=True)
def _begin(head: Head, mind: Mind) -> None:
    machine, goal = head.machine, NIL
    start(machine, temperament_of(head, mind).deliberate)
    literals = literals_of(head, mind, mind.goal)
    for at in range(len(literals) - 1, -1, -1):
        goal = cons(machine, box(machine, Label.LITERAL, literals[at]), goal)
    give(machine, goal)


@kernel
def _suspend(head: Head, mind: Mind) -> None:
    minds, frozen = head.minds, freeze(head.machine)
    if not mind.is_thinking:
        mind.is_thinking = True
        assign(minds.forks, head.slot, head.knowledge.own)
    assign(minds.plans, head.slot, live(head.drafts))
    thought = resize(minds.thoughts, head.slot, WORDS + len(frozen))
    thought[HERE], thought[HORIZON] = head.planner.here, head.knowledge.horizon
    thought[PAID], thought[TOO_LITTLE] = head.paid, head.too_little
    copy_cells(thought, WORDS, frozen, 0, len(frozen))


@kernel
def _resume(head: Head) -> None:
    thought = cells(head.minds.thoughts, head.slot)
    head.knowledge.own = cells(head.minds.forks, head.slot)
    head.planner.here, head.knowledge.horizon = thought[HERE], thought[HORIZON]
    head.paid, head.too_little = thought[PAID], thought[TOO_LITTLE]
    for step in cells(head.minds.plans, head.slot):
        append(head.drafts, step)
    thaw(head.machine, window(thought, WORDS, len(thought) - WORDS))


@kernel
def _serve(head: Head, mind: Mind, fuel: int) -> int:
    """Answer the machine's call if the fuel will stretch to it, and return what was spent."""
    machine, call, given = head.machine, pending(head.machine), argument(head.machine, 0)
    if call == Call.PLAN_COST and _draft_in(head, given) != NONE:
        answer(machine, integer(head.drafts.cells[_draft_in(head, given)].arguments[COST]))
        return 0
    if call > Call.BELIEVES or not _read_goal(head, given, call == Call.BELIEVES):
        refuse(machine, given)
        return 0
    paid, affordable = head.paid, head.paid + fuel
    if affordable > head.too_little:
        allowance = 2 * affordable if paid else affordable
        head.prover.fuel = allowance
        result = _search(head, mind, call)
        cost = allowance - head.prover.fuel
        if result != Result.OUT_OF_FUEL and cost <= affordable:
            head.paid = head.too_little = 0
            answer(machine, _value_of(head, mind, call, result == Result.PLAN))
            return cost - paid
        head.too_little = allowance if result == Result.OUT_OF_FUEL else cost - 1
    head.paid = affordable
    return fuel


@kernel(inline=True)
def _read_goal(head: Head, value: int, is_single: bool) -> bool:
    """Put a literal, or a list of them, in `head.goal`."""
    head.goal.count = 0
    while is_single or tag_of(value) == Tag.PAIR:
        literal = literal_in(head, value if is_single else first(head.machine, value))
        append(head.goal, literal)
        if is_single or literal == NO_FACT:
            return literal != NO_FACT
        value = rest(head.machine, value)
    return value == NIL


@kernel(inline=True)
def _search(head: Head, mind: Mind, call: int) -> int:
    goal = live(head.goal)
    if call == Call.RECALL:
        return recall_best(head, mind, goal)
    if call == Call.GOAP_PLAN:
        return goap_plan(head.planner, goal)
    if call == Call.FOL_PLAN:
        return fol_plan(head.planner, goal)
    proof = prove(head.prover, goal[0])
    if proof == Proof.OUT_OF_FUEL:
        return Result.OUT_OF_FUEL
    return Result.PLAN if proof == Proof.PROVED else Result.EXHAUSTED


@kernel(inline=True)
def _value_of(head: Head, mind: Mind, call: int, succeeded: bool) -> int:
    if call == Call.BELIEVES:
        return truth(succeeded)
    macro = NONE
    if call == Call.RECALL:
        macro = head.tried.cells[head.tried.count - 1].item if succeeded else NONE
        head.knowledge.own = cells(head.minds.beliefs, head.slot)
        charge_matching(head, mind, macro)
        if mind.is_thinking:
            head.knowledge.own = cells(head.minds.forks, head.slot)
    if not succeeded:
        return NIL
    at, heading = head.drafts.count, push(head.drafts)
    heading.action = NONE
    heading.arguments[LENGTH] = head.planner.steps.count
    heading.arguments[COST], heading.arguments[METHOD] = head.planner.cost, call
    put_wide(heading, MACRO, macro)
    heading.arguments[MACRO + 2] = 0
    for step in live(head.planner.steps):
        append(head.drafts, step)
    return box(head.machine, Label.PLAN, at)


@kernel
def _draft_in(head: Head, value: int) -> int:
    """Where among the drafts a value that is a plan begins, or NONE."""
    at = unbox(head.machine, value) if is_box(head.machine, value, Label.PLAN) else NONE
    return at if 0 <= at < head.drafts.count and head.drafts.cells[at].action == NONE else NONE


@kernel(inline=True)
def _conclude(head: Head, mind: Mind) -> None:
    machine, goal, effort = head.machine, mind.goal, mind.effort
    if machine.status == Status.FAULT:
        report_fault(head, mind, machine.fault, machine.site)
    at = _draft_in(head, machine.value) if machine.status == Status.DONE else NONE
    has_plan = at != NONE and head.drafts.cells[at].arguments[LENGTH] > 0
    is_outdated = not has_plan and mind.is_thinking and has_new_lead(head, mind)
    drop_plan(head, mind)
    mind.waiting = 0
    if has_plan:
        _install(head, mind, at, effort)
    elif not is_outdated:
        shelve(head, mind, goal)
        if temperament_of(head, mind).asks:
            turn_to(head, mind, goal)
            plan_questions(head, mind, literals_of(head, mind, goal))


@kernel(inline=True)
def _install(head: Head, mind: Mind, at: int, effort: int) -> None:
    """Adopt a plan, unless what it relies on has ceased to be believed while it was thought out."""
    heading, goal = head.drafts.cells[at], literals_of(head, mind, mind.goal)
    steps = window(head.drafts.cells, at + 1, heading.arguments[LENGTH])
    if not rely_on(head, mind, goal, steps):
        drop_plan(head, mind)
        return
    assign(head.minds.plans, head.slot, steps)
    mind.steps, mind.effort, mind.is_stalled = len(steps), effort, False
    mind.is_recalled = heading.arguments[METHOD] == Call.RECALL
    if mind.is_recalled:
        mind.macro = get_wide(heading, MACRO)
    elif compiles(head, mind):
        head.prover.fuel = limits.THOUGHT_FUEL
        mind.macro = distil(head.planner, goal, steps)
    log_goal(head, mind, Happening.PLAN, mind.goal, head.journal.steps.count)
    if is_traced(head, mind.id):
        heading.arguments[COST] = effort
        for step in window(head.drafts.cells, at, len(steps) + 1):
            append(head.journal.steps, step)
