"""Drives. Each rises by itself, ends its goal when it wakes, and is 0 once that is true again."""

from tickwork.agents.border import Border, Lane, Stir
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import prefetch
from tickwork.core.terms import DENIED, FIRST_AGENT, SELF, BuiltIn, ground, predicate_of, substitute
from tickwork.core.vector import append, live
from tickwork.minds.foresight import FAR, ahead, fetch_urges
from tickwork.minds.head import need_of, need_trait, temperament_of, urge_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NEVER, NONE, NeedTrait, goal_patterns
from tickwork.truth.facts import is_true, prefetch_about


@kernel
def _ripening(lane: Lane, mind: Mind, goal: int) -> int:
    """The tick on which a drive reaches `:wakes`."""
    head, urge = lane.head, urge_of(lane.head, goal)
    rises = need_trait(head, mind, goal, NeedTrait.RISES)
    short = need_trait(head, mind, goal, NeedTrait.WAKES) - urge.level
    if short <= 0:
        return urge.since + 0
    return min(urge.since + (short + rises - 1) // rises, NEVER) if rises else NEVER


@kernel
def schedule(lane: Lane, mind: Mind) -> None:
    head, soonest = lane.head, NEVER
    for goal in range(temperament_of(head, mind).needs):
        if need_of(head, mind, goal).condition == NONE and not urge_of(head, goal).is_ripe:
            soonest = min(soonest, _ripening(lane, mind, goal))
    lane.border.ripens[head.slot] = soonest


@kernel
def _make_goal(lane: Lane, mind: Mind, goal: int, so: bool) -> None:
    """Make or unmake the parts of a goal that belong to its drive, as `is_owned` has it."""
    head, need = lane.head, need_of(lane.head, mind, goal)
    layouts, agent = head.knowledge.layouts, FIRST_AGENT + mind.id
    for pattern in goal_patterns(head.traits, need):
        felt = ground(layouts, pattern, lane.bindings)
        literal = substitute(layouts, felt, SELF, agent)
        if predicate_of(literal) > BuiltIn.IS and literal != felt and not need.is_inferred:
            append(lane.outbox, literal if so else literal ^ DENIED)


@kernel
def start_drives(lane: Lane, mind: Mind) -> None:
    head = lane.head
    for goal in range(temperament_of(head, mind).needs):
        urge = urge_of(head, goal)
        urge.level, urge.since = need_trait(head, mind, goal, NeedTrait.START), head.minds.tick
        if need_of(head, mind, goal).condition == NONE:
            urge.is_ripe = _ripening(lane, mind, goal) <= head.minds.tick
            _make_goal(lane, mind, goal, not urge.is_ripe)
    schedule(lane, mind)


@kernel(inline=True)
def fetch_body(border: Border, slot: int) -> None:
    """Start loading what a mind's drives need."""
    prefetch(border.minds.rows, slot)
    fetch_urges(border.minds, slot)
    prefetch(border.ripens, slot)
    prefetch_about(border.truth, border.rows[slot])


@kernel
def ripen(lane: Lane) -> None:
    """Wake the drives of the minds in `lane.due`."""
    head, border, due = lane.head, lane.border, live(lane.due)
    for at in range(len(due)):
        prefetch(border.rows, ahead(due, at, 2 * FAR))
        fetch_body(border, ahead(due, at, FAR))
        head.slot = due[at]
        mind = head.minds.rows[head.slot]
        for goal in range(temperament_of(head, mind).needs):
            urge, need = urge_of(head, goal), need_of(head, mind, goal)
            is_asleep = need.condition == NONE and not urge.is_ripe
            if is_asleep and _ripening(lane, mind, goal) <= head.minds.tick:
                urge.is_ripe = True
                _make_goal(lane, mind, goal, False)
                border.stirs[head.slot] |= Stir.TOUCHED
        head.minds.wakes[head.slot] = 0
        schedule(lane, mind)


@kernel
def slake(lane: Lane, mind: Mind, felt: int) -> None:
    """Reset each drive whose goal has come true. `felt` has the `reads_bit` of what has changed."""
    head, border = lane.head, lane.border
    layouts, agent = head.knowledge.layouts, FIRST_AGENT + mind.id
    for goal in range(temperament_of(head, mind).needs):
        need, urge = need_of(head, mind, goal), urge_of(head, goal)
        is_unfelt = need.is_bodily and not need.reads & felt
        if is_unfelt or need.condition != NONE or need.is_inferred:
            continue
        is_met = True
        for pattern in goal_patterns(head.traits, need):
            literal = substitute(layouts, ground(layouts, pattern, lane.bindings), SELF, agent)
            is_met &= is_true(border.truth, literal)
        if is_met and urge.is_ripe:
            urge.level, urge.since, urge.is_ripe = 0, head.minds.tick, False
            schedule(lane, mind)
        elif need.is_bodily and not is_met:
            urge.is_ripe = True
