"""Level 4: one slice of one thought, which is a Lisp program over a fork of the mind's beliefs.

The machine is frozen between slices, and slow thought is paused where it stands. Its workspace is
a cache, which the scheduler keeps: since its answer depends on the fork alone, a thought that has
lost it gets back to the same point by running again, unpaid.

The quicker searches are not paused. One that a slice cannot pay for keeps only what has been paid,
and how much is known to be too little. It is run again, looking twice as far, once that is passed.
"""

from tickwork.core import limits
from tickwork.core.containers.ragged import assign, cells, resize
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import NO_FACT
from tickwork.core.prefetch import ahead
from tickwork.core.random import blend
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
    pending,
    refuse,
    rest,
    run,
    start,
    tag_of,
    thaw,
    truth,
)
from tickwork.logic.prover import Proof, prove
from tickwork.logic.spelling import adopt, spell_all
from tickwork.logic.values import fork_values
from tickwork.minds.context import (
    FUEL,
    MindContext,
    attend,
    keeps,
    need_state_of,
    need_trait,
    temperament_of,
    trait,
)
from tickwork.minds.goals.bindings import literals_of
from tickwork.minds.goals.insistence import insistence
from tickwork.minds.goals.keeping import kept_literals
from tickwork.minds.learning.macro_utility import recall_best
from tickwork.minds.prefetch import AT_HAND, NEAR, fetch_lists, fetch_mind
from tickwork.minds.state import Mind
from tickwork.minds.thinking.board import fork_board, has_board, hide_board
from tickwork.minds.thinking.drafts import (
    COST,
    VERDICT,
    Merit,
    add_draft,
    best_draft,
    charge_recall,
    conclude,
    cost_to_beat,
    draft_in,
    merit_of,
)
from tickwork.minds.thinking.primitives import (
    Call,
    Opaque,
    asks_outcome,
    is_search,
    literal_in,
    report_fault,
)
from tickwork.minds.traits import NONE, UNIT, NeedTrait, Trait
from tickwork.planning.fol.diagnosis import diagnose
from tickwork.planning.fol.plan import read_result, think_slowly
from tickwork.planning.fol.state import Phase
from tickwork.planning.goap.neighbourhoods import fetch_neighbourhood
from tickwork.planning.goap.plan import goap_plan
from tickwork.planning.keeping import has_guards
from tickwork.planning.search.solve import Result

DELIBERATE = """(or (good-enough (recall goal))
    (let ((found (or (good-enough (goap-plan goal)) (fol-plan goal))))
      (best-plan)))"""
HABIT_STEPS = 5
"""The steps of the machine that `DELIBERATE` takes if its first line gives a plan."""

HERE, HORIZON, PAID, TOO_LITTLE, OUTCOME, RAN_OUT, FAILURES, WORDS = range(8)
"""What a suspended thought holds: the rest of its fork, the state of its searches, the machine."""

RESERVE = 1000
"""A search stops this far short of the cap, so that the program can still act on its failure."""


class Task(Code):
    """What `think_all` is to do. They share one entry, so that the planners are compiled once."""

    THINK = 0
    """Give each mind a slice of so much fuel. It stops after one that leaves a paused search in
    `planner.chain`: see `context.served`."""
    FOLLOW_HABITS = 1
    """End each thought that a habit can for so much fuel, and put the rest in `context.stalled`."""
    DIAGNOSE = 2
    """For an observer, return what `diagnose` says of that need of the one mind."""


@kernel(short_loops=True)
def think_all(context: MindContext, task: int, operand: int) -> int:
    """For `context.thinkers`. Returns the fuel that was used."""
    slots = context.thinkers
    if task == Task.DIAGNOSE:
        return _diagnose(context, attend(context, slots[0]), operand)
    used = 0
    for at in range(len(slots)):
        if task != Task.FOLLOW_HABITS or len(slots) > AT_HAND:
            fetch_mind(context.minds, ahead(slots, at, NEAR))
            fetch_lists(context.minds, ahead(slots, at, 1))
        mind = attend(context, slots[at])
        if task == Task.FOLLOW_HABITS:
            spent = _follow_habit(context, mind, operand)
            used += spent
            if not spent:
                _queue(context, mind)
            continue
        fetch_neighbourhood(context.planner, context.minds.rows[ahead(slots, at, 1)].here)
        used += _think(context, mind, operand)
        context.served = at + 1
        if context.planner.chain.phase != Phase.FRESH:
            break
    context.journal.tallies[FUEL] += used
    return used


@kernel
def follow_habits(context: MindContext) -> None:
    """For `context.unplanned`. A mind whose share of fuel covers a habit waits for no other, so it
    is served while it is still in the processor's cache. The rest are queued."""
    context.thinkers = live(context.unplanned)
    invoke(context.think_all, Task.FOLLOW_HABITS, context.share)
    context.unplanned.count = 0


@kernel
def _diagnose(context: MindContext, mind: Mind, need: int) -> int:
    _brief_planner(context, mind, need, 0)
    context.prover.fuel = limits.THOUGHT_FUEL
    result = diagnose(context.planner, literals_of(context, mind, need))
    context.planner.chain.phase = Phase.FRESH
    return result


@kernel(inline=True)
def _is_default(context: MindContext, mind: Mind) -> bool:
    return bool(temperament_of(context, mind).deliberate == context.traits.default_program)


@kernel(inline=True)
def _follow_habit(context: MindContext, mind: Mind, grant: int) -> int:
    """Most thoughts are the default program, and end at its first line. This does the same as that
    without the machine, for the same fuel. If no habit will do, it changes nothing and returns 0.
    """
    if not _is_default(context, mind) or grant <= HABIT_STEPS or keeps(context, mind):
        return 0
    _take_up(context, mind)
    context.prover.fuel = grant - HABIT_STEPS
    result = recall_best(context, mind, literals_of(context, mind, mind.goal))
    used = grant - context.prover.fuel
    if result != Result.PLAN or merit_of(context, Call.RECALL) != Merit.GOOD:
        return 0
    mind.effort += used
    at = add_draft(context, Call.RECALL, charge_recall(context, mind, True), Merit.GOOD)
    conclude(context, mind, at)
    _note_if_restless(context, mind)
    return used


@kernel(inline=True)
def _queue(context: MindContext, mind: Mind) -> None:
    """By insistence × staleness."""
    tick, queued = context.minds.tick, push(context.stalled)
    pressing = insistence(context, mind, mind.goal, tick) // (UNIT // 10**6) + 1
    queued.item, queued.rank = context.slot, pressing * (1 + tick - mind.waiting)


@kernel(inline=True)
def _note_if_restless(context: MindContext, mind: Mind) -> None:
    if mind.is_stalled or mind.leak != NONE:
        append(context.restless, context.slot)


@kernel(inline=True)
def _take_up(context: MindContext, mind: Mind) -> int:
    """Begin or resume a thought. Returns how often the goal's plans had failed when it began."""
    context.drafts.count = context.lineage.count = context.paid = context.too_little = 0
    context.outcome, context.ran_out = Result.PLAN, False
    if mind.is_thinking:
        failures = _resume(context)
    else:
        context.planner.chain.phase = Phase.FRESH
        failures = int(need_state_of(context, mind.goal).failures)
    _brief_planner(context, mind, mind.goal, failures)
    return failures


@kernel(inline=True)
def _think(context: MindContext, mind: Mind, grant: int) -> int:
    failures, grant = _take_up(context, mind), min(grant, limits.THOUGHT_FUEL - mind.effort)
    machine, fuel = context.machine, grant
    if not mind.is_thinking:
        _start_program(context, mind)
    while True:
        status = run(machine, fuel)
        fuel -= machine.fuel_used
        if status != Status.CALL:
            break
        fuel -= _serve(context, mind, fuel, limits.THOUGHT_FUEL - mind.effort - grant + fuel)
        if machine.status == Status.CALL:
            break
    mind.effort += grant - fuel

    is_over = status == Status.DONE or status == Status.FAULT
    if is_over or mind.effort >= limits.THOUGHT_FUEL:
        context.ran_out |= not is_over
        attend(context, context.slot)
        if machine.status == Status.FAULT:
            report_fault(context, mind, machine.fault, machine.site)
        chosen = draft_in(context, machine.value) if machine.status == Status.DONE else NONE
        conclude(context, mind, chosen)
    else:
        _suspend(context, mind, failures)
    _note_if_restless(context, mind)
    return grant - fuel


@kernel(inline=True)
def _brief_planner(context: MindContext, mind: Mind, goal: int, failures: int) -> None:
    """Set its inputs. After a failure that nothing explains, it breaks ties afresh."""
    planner = context.planner
    planner.pace = trait(context, mind, Trait.PACE)
    planner.reach = trait(context, mind, Trait.REACH)
    planner.frame_bits = trait(context, mind, Trait.FRAME_BITS)
    planner.tie_break = blend(failures, mind.id)
    if has_guards(planner):
        _weigh_goals(context, mind, goal)


@kernel
def _weigh_goals(context: MindContext, mind: Mind, goal: int) -> None:
    planner, weight = context.planner, need_trait(context, mind, goal, NeedTrait.WEIGHT)
    planner.aims.count = 0
    for literal in literals_of(context, mind, goal):
        append(planner.aims, literal)
    for need in range(temperament_of(context, mind).needs):
        planner.outweighs[need] = need_trait(context, mind, need, NeedTrait.WEIGHT) >= weight


@kernel(inline=True)
def _start_program(context: MindContext, mind: Mind) -> None:
    machine, goal = context.machine, NIL
    start(machine, temperament_of(context, mind).deliberate)
    if keeps(context, mind):
        for kept in kept_literals(context, mind):
            goal = cons(machine, box(machine, Opaque.LITERAL, int(kept)), goal)
    literals = literals_of(context, mind, mind.goal)
    for at in range(len(literals) - 1, -1, -1):
        goal = cons(machine, box(machine, Opaque.LITERAL, literals[at]), goal)
    give(machine, goal)


@kernel
def _suspend(context: MindContext, mind: Mind, failures: int) -> None:
    minds, frozen = context.minds, freeze(context.machine)
    if not mind.is_thinking:
        mind.is_thinking = True
        spell_all(context.knowledge, context.all_beliefs)
        assign(minds.forks, context.slot, live(context.all_beliefs))
        if has_board(context):
            fork_board(context)
        fork_values(context.knowledge)
    assign(minds.plans, context.slot, live(context.drafts))
    thought = resize(minds.thoughts, context.slot, WORDS + len(frozen))
    thought[HERE], thought[HORIZON] = context.planner.here, context.knowledge.horizon
    thought[PAID], thought[TOO_LITTLE] = context.paid, context.too_little
    thought[OUTCOME], thought[RAN_OUT] = context.outcome, context.ran_out
    thought[FAILURES] = failures
    copy_cells(thought, WORDS, frozen, 0, len(frozen))
    queued = push(context.thinking)
    queued.item, queued.rank = context.slot, 0


@kernel
def _resume(context: MindContext) -> int:
    thought = cells(context.minds.thoughts, context.slot)
    hide_board(context)
    adopt(context.knowledge, cells(context.minds.forks, context.slot))
    context.knowledge.is_forked = True
    context.planner.here, context.knowledge.horizon = thought[HERE], thought[HORIZON]
    context.paid, context.too_little = thought[PAID], thought[TOO_LITTLE]
    context.outcome, context.ran_out = thought[OUTCOME], thought[RAN_OUT]
    for step in cells(context.minds.plans, context.slot):
        append(context.drafts, step)
    thaw(context.machine, window(thought, WORDS, len(thought) - WORDS))
    return int(thought[FAILURES])


@kernel
def _serve(context: MindContext, mind: Mind, fuel: int, to_cap: int) -> int:
    """Answer the machine's call if the fuel will stretch to it, and return what was spent."""
    machine, call = context.machine, pending(context.machine)
    if asks_outcome(call):
        answer(machine, truth(context.outcome == _outcome_asked(call)))
        return 0
    if call == Call.BEST_PLAN:
        at = best_draft(context)
        answer(machine, NIL if at == NONE else box(machine, Opaque.PLAN, at))
        return 0
    given = argument(machine, 0)
    if is_search(call) and _read_goal(context, given, call == Call.BELIEVES):
        return _pay_for_search(context, mind, call, fuel, to_cap)
    at = draft_in(context, given)
    if call == Call.GOOD_ENOUGH and (at != NONE or given == NIL):
        is_good = at != NONE and context.drafts.cells[at].arguments[VERDICT] == Merit.GOOD
        answer(machine, given if is_good else NIL)
    elif call == Call.PLAN_COST and at != NONE:
        answer(machine, integer(context.drafts.cells[at].arguments[COST]))
    else:
        refuse(machine, given)
    return 0


@kernel(inline=True)
def _outcome_asked(call: int) -> int:
    if call == Call.NO_PLAN:
        return Result.EXHAUSTED
    return Result.NO_FRAME if call == Call.NO_FRAME else Result.OUT_OF_FUEL


@kernel(inline=True)
def _pay_for_search(context: MindContext, mind: Mind, call: int, fuel: int, to_cap: int) -> int:
    paid = context.paid
    most = paid + to_cap - min(RESERVE, (paid + to_cap) // 4)
    affordable = min(paid + fuel, most)
    if call == Call.FOL_PLAN:
        result, cost = _think_slowly(context, mind, affordable, most)
    else:
        result, cost = _think_quickly(context, mind, call, affordable, most)
    if cost > affordable:
        context.paid = affordable
        return fuel
    context.paid = context.too_little = 0
    context.outcome = result
    context.ran_out |= result == Result.OUT_OF_FUEL
    answer(context.machine, _value_of(context, mind, call, result == Result.PLAN))
    return max(cost - paid, 0)


@kernel(inline=True)
def _think_slowly(context: MindContext, mind: Mind, affordable: int, most: int) -> tuple[int, int]:
    """Like `_think_quickly`, it returns a result and its cost, or a cost that is too much.

    The default program takes the best of its drafts, so it has no use for a plan that is no better.
    """
    planner, chain = context.planner, context.planner.chain
    context.prover.fuel = most
    rival = cost_to_beat(context) if _is_default(context, mind) else NONE
    think_slowly(planner, live(context.goal), affordable + 1, rival)
    if chain.spent > affordable:
        return Result.OUT_OF_FUEL, chain.spent
    chain.phase = Phase.FRESH
    return read_result(planner), chain.spent


@kernel(inline=True)
def _think_quickly(
    context: MindContext, mind: Mind, call: int, affordable: int, most: int
) -> tuple[int, int]:
    if affordable <= context.too_little and affordable < most:
        return Result.OUT_OF_FUEL, affordable + 1
    allowance = context.prover.fuel = min(2 * affordable if context.paid else affordable, most)
    result = _search(context, mind, call)
    cost = allowance - context.prover.fuel
    if result == Result.OUT_OF_FUEL:
        cost = min(allowance + 1, most)
    context.too_little = cost - 1
    return result, cost


@kernel(inline=True)
def _read_goal(context: MindContext, value: int, is_single: bool) -> bool:
    """Put a literal, or a list of them, in `context.goal`."""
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
    proof = prove(context.prover, goal[0])
    if proof == Proof.OUT_OF_FUEL:
        return Result.OUT_OF_FUEL
    return Result.PLAN if proof == Proof.PROVED else Result.EXHAUSTED


@kernel(inline=True)
def _value_of(context: MindContext, mind: Mind, call: int, succeeded: bool) -> int:
    if call == Call.BELIEVES:
        return truth(succeeded)
    macro = context.planner.chain.habit if call == Call.FOL_PLAN else NONE
    macro = charge_recall(context, mind, succeeded) if call == Call.RECALL else macro
    if not succeeded:
        return NIL
    at = add_draft(context, call, macro, merit_of(context, call))
    return box(context.machine, Opaque.PLAN, at)
