"""Slow thought: a plan over everything that the mind believes.

The agenda chains backward from the goal to the options that bear on it. Here they are put in
order, by trying them in imagination, so that deletions, counts, rules and gates all count exactly.
Each imagined state spreads over the map, nearest place first, for as long as it has errands.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window, wrap
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import DENIED, MOST_COUNT, PLACE, UNBOUND, is_counted, subject_of
from tickwork.core.random import blend
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.simulate import (
    imagine,
    is_possible,
    is_too_heavy,
    move_to,
    perform,
    start_over,
    suppose,
    wake,
)
from tickwork.planning.fol.subgoals import (
    FINISH,
    HOPELESS,
    RULE,
    add_want,
    begin_agenda,
    distance_to,
    is_wanted,
    judge,
    needs_of,
    pay_for_a_pass,
    regress_wants,
)
from tickwork.planning.outlines import (
    Literals,
    holdings,
    is_holding,
    is_position,
    outline_of,
    overlap,
)
from tickwork.planning.partials import (
    add_agents,
    branch_on_beliefs,
    branch_on_objects,
    is_listable,
    is_well_sorted,
    pop_partial,
)
from tickwork.planning.planner import (
    Planner,
    begin_thought,
    end_thought,
    holds_schema,
    layouts_of,
    spend,
)
from tickwork.planning.queries import can_effect, count_said, index_of, is_derived, is_volatile
from tickwork.planning.routing.search import (
    HOP,
    NO_STOP,
    begin_trail,
    fan_out,
    has_gates,
    latest,
    next_stop,
    offer,
    reopen,
    retrace,
)
from tickwork.planning.schemas import GO, NO_SITE, Step, conditions_of
from tickwork.planning.search.solve import Result
from tickwork.planning.steps import need_all, unfold
from tickwork.planning.workspace import Chain, Stop, Supposition

DETOUR = 16
"""How many hops a mind will look farther, before it tries a step that does not seem to help."""

SECOND_THOUGHTS = 8
"""How many steps are tried at a stop from the first that brings the goal nearer. Each is judged
against every option, so to try all the partners in a crowd would be quadratic."""

LOOSE_PLACES = 256
"""How many places are tried for a parameter that nothing else binds."""


class Readiness(Code):
    """Of an option, in some state."""

    UNREADY = 0
    POSSIBLE = 1
    USEFUL = 2


class Turn(Code):
    """What came of being at a stop."""

    GO_ON = 0
    FINISHED = 1
    RETHINK = 2
    """Something was in the way that the agenda had not allowed for, and now it does."""


@kernel
def fol_plan(planner: Planner, goal: Literals) -> int:
    """Find a plan, preferring few steps and then near places. It need not be the cheapest."""
    begin_thought(planner)
    planner.objects.count = 0
    begin_agenda(planner, goal)
    imagine(planner)
    turn: int = Turn.RETHINK
    while turn == Turn.RETHINK and not planner.out_of_fuel:
        start_over(planner)
        regress_wants(planner)
        turn = _search(planner, goal)
    wake(planner)
    return end_thought(planner, Result.PLAN if turn == Turn.FINISHED else Result.EXHAUSTED)


@kernel
def _search(planner: Planner, goal: Literals) -> int:
    chain, trail = planner.chain, planner.trail
    chain.states.count = chain.ready.count = chain.facts.count = 0
    clear(chain.state_index)
    start = _state_imagined(planner)
    if chain.states.cells[start].distance == HOPELESS:
        return Turn.GO_ON
    _remember(planner)
    begin_trail(trail, planner.here)
    can_travel = holds_schema(planner, GO)
    turn: int = Turn.GO_ON
    while turn == Turn.GO_ON and not planner.out_of_fuel:
        stop = next_stop(trail)
        if stop == NO_STOP:
            break
        turn = _try_options(planner, goal, stop)
        has_errands = chain.states.cells[trail.stops.cells[stop].state].errands > 0
        is_through = trail.stops.cells[stop].is_closed
        if turn == Turn.GO_ON and has_errands and can_travel and is_through:
            turn = _walk_on(planner, stop)
    return turn


@kernel
def _walk_on(planner: Planner, stop: int) -> int:
    trail = planner.trail
    turn: int = Turn.GO_ON
    if has_gates(planner.library):
        _enter(planner, stop)
    fan_out(planner, stop)
    for gate in live(trail.shut_gates):
        for literal in cells(planner.library.gates, gate):
            if not is_wanted(planner.chain, literal, 0) or not planner.chain.roams:
                turn = max(turn, _allow_for(planner, literal))
    trail.shut_gates.count = 0
    return turn


@kernel
def _allow_for(planner: Planner, literal: int) -> int:
    """A gate that the mind can open or shut makes it matter where any step is done."""
    is_movable = can_effect(planner, literal, 0) or can_effect(planner, literal ^ DENIED, 0)
    if not (is_movable or is_volatile(planner, literal)):
        return Turn.GO_ON
    add_want(planner, literal, 0, 1)
    planner.chain.roams = 1
    return Turn.RETHINK


@kernel
def _try_options(planner: Planner, goal: Literals, index: int) -> int:
    """Try what can be done at a stop. Given a lead, the rest may wait until that has failed."""
    chain, stop = planner.chain, planner.trail.stops.cells[index]
    state, tried, turn = int(stop.state), int(stop.tried), int(Turn.GO_ON)
    chain.at_hand.count = chain.since_lead = 0
    _list_options(planner, stop, Readiness.USEFUL)
    _list_options(planner, stop, Readiness.POSSIBLE)
    while turn == Turn.GO_ON and tried < chain.at_hand.count:
        if chain.since_lead >= SECOND_THOUGHTS:
            reopen(planner.trail, index, tried)
            break
        option, tried = chain.at_hand.cells[tried], tried + 1
        chain.states.cells[state].errands -= chain.options.cells[option].site >= 0
        turn = _try_option(planner, goal, index, option)
    return turn


@kernel(inline=True)
def _list_options(planner: Planner, stop: Stop, readiness: int) -> None:
    """Those that are sited at a stop, then those that can be done anywhere."""
    chain, option = planner.chain, lookup(planner.trail.sites, stop.place)
    ready = window(chain.ready.cells, stop.state * chain.options.count, chain.options.count)
    while option != MISSING:
        if ready[option] == readiness:
            append(chain.at_hand, option)
        option = chain.options.cells[option].next_here
    for option in live(chain.unsited):
        is_new_here = chain.options.cells[option].site != NO_SITE or stop.step != HOP or chain.roams
        if ready[option] == readiness and is_new_here:
            append(chain.at_hand, option)


@kernel
def _try_option(planner: Planner, goal: Literals, stop: int, option: int) -> int:
    _enter(planner, stop)
    step = planner.chain.steps.cells[option]
    if step.action == FINISH:
        need_all(planner, goal)
        if not is_possible(planner):
            return Turn.GO_ON
        retrace(planner, stop)
        return Turn.FINISHED
    append(planner.partials, step)
    if planner.chain.options.cells[option].site == UNBOUND:
        slot = ~planner.library.actions.cells[step.action].site
        planner.partials.cells[0].arguments[slot] = PLACE + planner.here
    turn: int = Turn.GO_ON
    while planner.partials.count and turn == Turn.GO_ON and not planner.out_of_fuel:
        step = pop_partial(planner)
        spend(planner, 1)
        if index_of(step.arguments, UNBOUND) >= 0:
            _branch(planner, step)
        elif is_well_sorted(planner, step) and unfold(planner, step) and is_possible(planner):
            turn = _lighten(planner) if is_too_heavy(planner) else _take(planner, stop, step)
    planner.partials.count = 0
    return turn


@kernel
def _branch(planner: Planner, step: Step) -> None:
    for pattern in conditions_of(planner.library, step.action):
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        if blank and not pattern.negated and is_listable(planner, literal):
            branch_on_beliefs(planner, step, pattern)
            return
    places, planner.objects.count = len(planner.library.atlas.styles), 0
    for offset in range(min(places, LOOSE_PLACES)):
        append(planner.objects, PLACE + (planner.here + offset) % places)
    planner.first_agent = planner.objects.count
    add_agents(planner)
    branch_on_objects(planner, step)


@kernel
def _lighten(planner: Planner) -> int:
    held, blank = holdings(layouts_of(planner))
    if is_wanted(planner.chain, held | DENIED, blank):
        return Turn.GO_ON
    add_want(planner, held | DENIED, blank, 1)
    return Turn.RETHINK


@kernel
def _take(planner: Planner, parent: int, step: Step) -> int:
    """Imagine a step, and offer where it leads. A step that brings the goal nearer ranks first."""
    chain, trail = planner.chain, planner.trail
    perform(planner)
    state, origin = _state_imagined(planner), trail.stops.cells[parent]
    distance, ticks = (
        chain.states.cells[state].distance,
        planner.library.actions.cells[step.action].takes,
    )
    setback = 1 + 2 * (distance - chain.states.cells[origin.state].distance)
    rank, cost = origin.rank + ticks + setback * _stride(planner), origin.cost + ticks
    if distance != HOPELESS and offer(trail, state, planner.here, rank, False):
        stop = latest(trail)
        stop.cost, stop.parent, stop.step = cost, parent, trail.steps.count
        stop.facts = _remember(planner)
        append(trail.steps, step)
        chain.since_lead += setback < 0 or chain.since_lead > 0
    if planner.partials.count:
        _enter(planner, parent)
    return Turn.GO_ON


@kernel(inline=True)
def _stride(planner: Planner) -> int:
    """The rank that one step nearer the goal is worth."""
    library = planner.library
    return DETOUR * planner.pace * library.atlas.usual_length + library.longest_action


@kernel
def _enter(planner: Planner, index: int) -> None:
    """Imagine being at a stop."""
    stop, facts = planner.trail.stops.cells[index], planner.chain.facts.cells
    start_over(planner)
    for literal in window(facts, stop.facts + 1, facts[stop.facts]):
        suppose(planner, literal)
    move_to(planner, stop.place)


@kernel
def _remember(planner: Planner) -> int:
    """Store the suppositions, but for the mind's position, and return where they start."""
    facts, start = planner.chain.facts, planner.chain.facts.count
    append(facts, 0)
    for supposed in live(planner.imagination.suppositions):
        if _is_news(planner, supposed):
            append(facts, supposed.literal)
    facts.cells[start] = facts.count - start - 1
    return start


@kernel(inline=True)
def _is_news(planner: Planner, supposed: Supposition) -> bool:
    """A denial is news even of what nobody asserted, if it silences a rule."""
    is_changed = count_said(supposed.literal) != supposed.was or is_derived(
        planner, supposed.literal
    )
    return is_changed and not is_position(layouts_of(planner), supposed.literal)


@kernel
def _state_imagined(planner: Planner) -> int:
    """The index of the imagined state, which is judged when it is first met."""
    chain, key = planner.chain, 0
    for supposed in live(planner.imagination.suppositions):
        count = min(
            count_said(supposed.literal), supposed.was + _most_use(planner, supposed.literal)
        )
        if _is_news(planner, supposed) and (
            count != supposed.was or count == count_said(supposed.literal)
        ):
            key = wrap(key + blend(subject_of(supposed.literal), count))
    index = lookup(chain.state_index, key)
    if index == MISSING:
        index = chain.states.count
        store(chain.state_index, key, index)
        state = push(chain.states)
        state.distance = judge(planner)
        state.errands = _note_readiness(planner)
    return index


@kernel(inline=True)
def _note_readiness(planner: Planner) -> int:
    """Of each option, in the state that was just judged. Returns that state's errands."""
    chain, errands = planner.chain, 0
    first = chain.ready.count
    pay_for_a_pass(planner)
    for option in range(chain.options.count):
        row = chain.options.cells[option]
        is_ready = chain.steps.cells[option].action != RULE and distance_to(chain, row) == 0
        append(chain.ready, Readiness.POSSIBLE if is_ready else Readiness.UNREADY)
        is_anywhere = row.site == UNBOUND or (row.site == NO_SITE and chain.roams != 0)
        if is_ready:
            errands = UNLIMITED if is_anywhere else errands + (row.site >= 0)
    for want in live(chain.wants):
        want.is_pressing = False
    _press_for(chain, first, 0)
    for service in live(chain.services):
        if chain.wants.cells[service.want].is_pressing:
            _press_for(chain, first, service.option)
    return errands


@kernel
def _press_for(chain: Chain, first: int, option: int) -> None:
    """An option that the goal calls for is useful if it is ready. What it lacks presses."""
    if chain.ready.cells[first + option]:
        chain.ready.cells[first + option] = Readiness.USEFUL
    for need in needs_of(chain, chain.options.cells[option]):
        chain.wants.cells[need].is_pressing = chain.wants.cells[need].shortfall > 0


@kernel
def _most_use(planner: Planner, literal: int) -> int:
    """Gains beyond this make no new state, so that hoarding cannot go on for ever."""
    is_borne = planner.carries < UNLIMITED and is_holding(layouts_of(planner), literal)
    if is_borne or not is_counted(literal):
        return MOST_COUNT
    most = 0
    for want in live(planner.chain.wants):
        most += want.demand if overlap(literal, want.literal, want.blank) else 0
    return most
