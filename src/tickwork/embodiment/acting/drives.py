"""Drives. Each rises by itself, ends its goal when it wakes, and is 0 once that is true again."""

from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import as_int64, prefetch
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    NO_FACT,
    SELF,
    ground,
    is_declared,
    predicate_of,
    substitute,
)
from tickwork.core.prefetch import ahead
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.minds.context import is_job, need_of, need_state_of, need_trait, temperament_of
from tickwork.minds.prefetch import FAR, fetch_need_states
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, Need, NeedTrait, goal_patterns
from tickwork.truth.storage.fact_store import count_at, spot_of
from tickwork.truth.storage.facts import is_true, prefetch_about


@kernel(inline=True)
def _ripening(worker: Worker, mind: Mind, goal: int) -> int:
    """The tick on which a drive reaches `:wakes`."""
    context, need_state = worker.context, need_state_of(worker.context, goal)
    rises = need_trait(context, mind, goal, NeedTrait.RISES)
    short = need_trait(context, mind, goal, NeedTrait.WAKES) - need_state.level
    if short <= 0:
        return as_int64(need_state.since)
    return min(need_state.since + (short + rises - 1) // rises, NEVER) if rises else NEVER


@kernel(inline=True)
def _next_ripening(worker: Worker, mind: Mind, goal: int) -> int:
    """The same, but NEVER for a need that is ripe already or has no drive."""
    if is_job(worker.context, mind, goal) or need_state_of(worker.context, goal).is_ripe:
        return NEVER
    return _ripening(worker, mind, goal)


@kernel
def schedule(worker: Worker, mind: Mind) -> None:
    context, soonest = worker.context, NEVER
    for goal in range(temperament_of(context, mind).needs):
        soonest = min(soonest, _next_ripening(worker, mind, goal))
    worker.bodies.ripens[context.slot] = soonest


@kernel
def make_goal(worker: Worker, mind: Mind, goal: int, so: bool) -> None:
    """Make or unmake the parts of a goal that belong to its drive, as `is_owned` has it."""
    context, need = worker.context, need_of(worker.context, mind, goal)
    layouts, agent = context.knowledge.layouts, FIRST_AGENT + mind.id
    for pattern in goal_patterns(context.traits, need):
        felt = ground(layouts, pattern, worker.bindings)
        literal = substitute(layouts, felt, SELF, agent)
        if is_declared(predicate_of(literal)) and literal != felt and not need.is_inferred:
            append(worker.outbox, literal if so else literal ^ DENIED)


@kernel
def start_drives(worker: Worker, mind: Mind) -> None:
    for goal in range(temperament_of(worker.context, mind).needs):
        start_drive(worker, mind, goal)
    schedule(worker, mind)


@kernel(inline=True)
def start_drive(worker: Worker, mind: Mind, goal: int) -> None:
    context, need_state = worker.context, need_state_of(worker.context, goal)
    need_state.level = need_trait(context, mind, goal, NeedTrait.START)
    need_state.since = context.minds.tick
    if not is_job(context, mind, goal):
        need_state.is_ripe = _ripening(worker, mind, goal) <= context.minds.tick
        make_goal(worker, mind, goal, not need_state.is_ripe)


@kernel(inline=True)
def fetch_body(bodies: Bodies, slot: int) -> None:
    """Start loading what a mind's drives need."""
    prefetch(bodies.minds.rows, slot)
    fetch_need_states(bodies.minds, slot)
    prefetch(bodies.ripens, slot)
    prefetch_about(bodies.truth, bodies.rows[slot])


@kernel
def ripen(worker: Worker) -> None:
    """Wake the drives of the minds in `worker.due`."""
    context, bodies, due = worker.context, worker.bodies, live(worker.due)
    for at in range(len(due)):
        prefetch(bodies.rows, ahead(due, at, 2 * FAR))
        fetch_body(bodies, ahead(due, at, FAR))
        context.slot = due[at]
        mind = context.minds.rows[context.slot]
        soonest = NEVER
        for goal in range(temperament_of(context, mind).needs):
            tick = _next_ripening(worker, mind, goal)
            if tick <= context.minds.tick:
                need_state_of(context, goal).is_ripe, tick = True, NEVER
                make_goal(worker, mind, goal, False)
                bodies.pending[context.slot] |= Pending.TOUCHED
            soonest = min(soonest, tick)
        context.minds.wakes[context.slot], bodies.ripens[context.slot] = 0, soonest


@kernel(inline=True)
def _is_really_met(worker: Worker, mind: Mind, need: Need) -> bool:
    truth, layouts = worker.bodies.truth, worker.context.knowledge.layouts
    if (
        need.is_bodily
        and need.literal != NO_FACT
        and layouts[predicate_of(need.literal)].arity == 1
    ):
        # SELF has the index 0, so the subject is the key under which truth keeps it.
        home = truth.facts.first_row + worker.bodies.rows[worker.context.slot]
        count = count_at(truth.facts, home, spot_of(truth.facts, need.literal & ~DENIED))
        return (count > 0) != (need.literal & DENIED != 0)
    is_met = True
    for pattern in goal_patterns(worker.context.traits, need):
        felt = ground(layouts, pattern, worker.bindings)
        is_met &= is_true(truth, substitute(layouts, felt, SELF, FIRST_AGENT + mind.id))
    return is_met


@kernel(inline=True)
def reset_drives(worker: Worker, mind: Mind, felt: int) -> None:
    """Reset each drive whose goal has come true. `felt` has the `reads_bit` of what has changed."""
    context = worker.context
    for goal in range(temperament_of(context, mind).needs):
        need, need_state = need_of(context, mind, goal), need_state_of(context, goal)
        is_unfelt = need.is_bodily and not need.reads & felt
        if is_unfelt or is_job(context, mind, goal) or need.is_inferred:
            continue
        is_met = _is_really_met(worker, mind, need)
        if is_met and need_state.is_ripe:
            need_state.level, need_state.since, need_state.is_ripe = 0, context.minds.tick, False
            schedule(worker, mind)
        elif need.is_bodily and not is_met:
            need_state.is_ripe = True
