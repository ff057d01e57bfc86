"""Slow thought: a plan over everything that the mind believes.

1. The goal is regressed to the options that bear on it (`subgoals`).
2. A plan is drafted by working out what is needed (`draft`), with any of the mind's macros as
   steps. Most thoughts end here. If the plan may be dear, it is drafted again without them.
3. If it fails, a search backward finds an order that fits the load limit, or shows that there is
   too little of something (`packing`).
4. If there is still no plan, or a lower bound says that it may be far from cheap, a best-first
   search tries each option in turn, and drafts again from each state that it reaches.

If quicker thought has found a plan already, that is the **rival**. Then it looks only at the places
where a much cheaper plan could lie, and may find none.

Steps are tried in imagination, so deletions, counts, values, rules and gates all count exactly.
All of it goes in small units of work, between any two of which it can be paused.
"""

import math

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import wrap
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import MOST_COUNT, is_counted, subject_of
from tickwork.core.random import blend
from tickwork.logic.values import has_evaluator
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.draft import DraftStatus, advance_draft, begin_draft, end_draft, take
from tickwork.planning.fol.estimates import estimate, sort_wants, work_out_demand
from tickwork.planning.fol.habits import list_habits
from tickwork.planning.fol.packing import advance_packing, begin_packing, unpack
from tickwork.planning.fol.simulate import (
    enter,
    go_back,
    imagine,
    is_news,
    remember,
    start_over,
    take_as_counted,
    wake,
)
from tickwork.planning.fol.state import HOPELESS, NONE, RULE, TRAVEL, Measure, Phase
from tickwork.planning.fol.subgoals import begin_agenda, has_more_to_regress, regress_next
from tickwork.planning.fol.travel import go_to, guess_walk, map_key, values_key, write_plan
from tickwork.planning.fol.wants import GOAL, count_key, held, needs_of, reprice
from tickwork.planning.macros.learn import NO_MACRO
from tickwork.planning.outlines import Literals, is_holding
from tickwork.planning.planner import (
    Planner,
    begin_thought,
    has_load_limit,
    holds_schema,
    layouts_of,
    spend,
)
from tickwork.planning.queries import can_jump, count_said, index_of
from tickwork.planning.relevance import survey_of
from tickwork.planning.routing.routes import NO_ROUTE, nearest, next_nearest
from tickwork.planning.routing.ways import open_ways, update_chart
from tickwork.planning.schemas import GO, blank_step
from tickwork.planning.search.solve import Result

MARGIN = 1.2
"""A plan is kept without more ado if it costs at most so many times a lower bound."""

PATIENCE = 2000
"""The fuel that is spent, once there is a plan, on looking for a cheaper one."""
PERSISTENCE = 20_000
"""The fuel that is spent on looking for a first plan, if there is a rival to fall back on."""
SCRUPLES = 20_000
"""The fuel that is spent on looking for a plan that undoes none of the mind's other goals."""
BREADTH = 12

FOR_EVER = 2**62


@kernel
def fol_plan(planner: Planner, goal: Literals) -> int:
    """Think a goal through in one go."""
    planner.chain.phase = Phase.FRESH
    think_slowly(planner, goal, FOR_EVER, NONE)
    return read_result(planner)


@kernel
def think_slowly(planner: Planner, goal: Literals, until: int, rival: int) -> None:
    """Go on with `planner.chain` until it is DONE, or has spent `until` in all its slices.

    `prover.fuel` is the most that it may ever spend. The beliefs must be the same in each slice.
    `rival` is the cost of a plan that the mind has already, or NONE.
    """
    chain, allowance = planner.chain, planner.prover.fuel
    if chain.phase == Phase.DONE:
        return
    begin_thought(planner)
    planner.objects.count = 0
    imagine(planner)
    take_as_counted(planner, goal)
    if chain.phase == Phase.FRESH:
        _begin(planner, goal, rival)
    else:
        planner.prover.fuel -= chain.spent
        go_back(planner, chain.version)
    while chain.phase != Phase.DONE and allowance - planner.prover.fuel < until:
        _work(planner)
        chain.spent = allowance - planner.prover.fuel
        chain.ran_out = planner.out_of_fuel
        if chain.ran_out or chain.spent >= chain.deadline:
            chain.phase = Phase.DONE
    chain.spent = allowance - planner.prover.fuel
    if chain.phase != Phase.DONE:
        remember(planner)
    wake(planner)


@kernel
def read_result(planner: Planner) -> int:
    """Of a thought that is DONE. It fills `planner.steps` and `planner.cost`."""
    if planner.chain.best != NONE:
        write_plan(planner, planner.chain.best)
        return Result.PLAN
    planner.steps.count = planner.cost = 0
    return Result.OUT_OF_FUEL if planner.chain.ran_out else Result.EXHAUSTED


@kernel(inline=True)
def _begin(planner: Planner, goal: Literals, rival: int) -> None:
    chain = planner.chain
    chain.goal.count = chain.spent = chain.ran_out = chain.is_lenient = chain.was_refused = 0
    chain.legs.count = chain.hops.count = chain.moves.count = chain.steps.count = 0
    chain.draft.errands.count = chain.draft.reservations.count = 0
    chain.best, chain.agenda.breadth = NONE, BREADTH
    chain.habit, chain.rival, chain.agenda.radius = NO_MACRO, rival, UNLIMITED
    chain.deadline = FOR_EVER if rival == NONE else PERSISTENCE
    if rival != NONE and not can_jump(planner):
        chain.agenda.radius = math.ceil(rival / MARGIN) - 1 - survey_of(planner, goal).last_step
    list_habits(planner, goal)
    clear(chain.leg_index)
    for literal in goal:
        append(chain.goal, literal)
    start = push(chain.moves)
    start.cost, start.parent, start.leg = 0.0, NONE, NONE
    blank_step(chain.steps, TRAVEL, 0)
    _regress_afresh(planner)


@kernel
def _regress_afresh(planner: Planner) -> None:
    start_over(planner)
    begin_agenda(planner)
    planner.chain.phase, planner.chain.must_restart = Phase.REGRESS, False


@kernel(inline=True)
def _work(planner: Planner) -> None:
    chain = planner.chain
    if chain.must_restart:
        end_draft(planner)
        start_over(planner)
        chain.phase, chain.must_restart = Phase.REGRESS, False
    elif chain.phase == Phase.REGRESS:
        if has_more_to_regress(planner):
            regress_next(planner)
        else:
            _begin_search(planner)
    elif chain.phase == Phase.DRAFT:
        _draft(planner)
    elif chain.phase == Phase.PACK or chain.phase == Phase.UNPACK:
        _pack(planner)
    elif chain.phase == Phase.EXPAND:
        _expand(planner)
    else:
        _select(planner)


@kernel
def _begin_search(planner: Planner) -> None:
    chain = planner.chain
    chain.moments.count = chain.facts.count = chain.values.count = 0
    chain.nodes.count = chain.frontier.count = chain.move = chain.node = 0
    chain.packing.is_tried = False
    clear(chain.node_index)
    goal = chain.agenda.wants.cells[GOAL]
    is_promising = estimate(planner) < HOPELESS and _is_worth_trying(planner, goal.least)
    sort_wants(planner)
    if not (is_promising and work_out_demand(planner, True)):
        _fall_back(planner)
        return
    _add_node(planner)
    _begin_draft(planner, False, True)
    for want in live(chain.agenda.wants):
        want.plenty = want.consumed + max(want.standing, 0.0) + want.reserved
    for need in live(chain.agenda.needs):
        chain.agenda.wants.cells[need.want].plenty += abs(need.level) + need.extra
    store(chain.node_index, _state_key(planner), 0)


@kernel
def _fall_back(planner: Planner) -> None:
    """Having found no plan, look among more places, or put up with undoing another goal."""
    chain = planner.chain
    if not _has_plan(planner) and chain.agenda.is_narrowed:
        chain.agenda.breadth *= 8
    elif not _has_plan(planner) and chain.was_refused and not chain.is_lenient:
        chain.is_lenient, chain.agenda.breadth = True, BREADTH
    else:
        chain.phase = Phase.DONE
        return
    _regress_afresh(planner)


@kernel(inline=True)
def _has_plan(planner: Planner) -> bool:
    return planner.chain.best != NONE or planner.chain.rival != NONE


@kernel(inline=True)
def _cost_of(planner: Planner, move: int) -> float:
    return HOPELESS if move == NONE else planner.chain.moves.cells[move].cost


@kernel
def _add_node(planner: Planner) -> None:
    """Of the imagined state, which has just been estimated."""
    chain = planner.chain
    node = push(chain.nodes)
    node.least = _cost_of(planner, chain.move) + chain.agenda.wants.cells[GOAL].least
    node.move, node.moment, node.is_outdone = chain.move, remember(planner), False


@kernel
def _return_to_node(planner: Planner) -> None:
    chain = planner.chain
    chain.move = chain.nodes.cells[chain.node].move
    enter(planner, chain.nodes.cells[chain.node].moment)
    spend(planner, 1 + planner.imagination.suppositions.count // 8)


@kernel(inline=True)
def _is_worth_trying(planner: Planner, least: float) -> bool:
    chain = planner.chain
    return MARGIN * least < _cost_of(planner, chain.best) and not 0 <= chain.rival <= MARGIN * least


@kernel
def _select(planner: Planner) -> None:
    chain = planner.chain
    is_overdue = chain.was_refused and not chain.is_lenient and chain.spent > SCRUPLES
    if chain.frontier.count == 0 and not _has_plan(planner) and chain.agenda.dormant.count:
        # A comparison may have failed only at a step's site, where no estimate saw it.
        chain.agenda.is_roused = chain.must_restart = True
        return
    if chain.frontier.count == 0 or (is_overdue and not _has_plan(planner)):
        _fall_back(planner)
        return
    chain.node = heap_pop(chain.frontier)[1]
    node = chain.nodes.cells[chain.node]
    if not node.is_outdone and _is_worth_trying(planner, node.least):
        _return_to_node(planner)
        estimate(planner)
        sort_wants(planner)
        _begin_draft(planner, False, chain.best == NONE)


@kernel
def _begin_draft(planner: Planner, invests: bool, follows_habits: bool) -> None:
    planner.chain.phase, planner.chain.first_drafted = Phase.DRAFT, planner.chain.moves.count
    begin_draft(planner, invests, follows_habits)


@kernel
def _draft(planner: Planner) -> None:
    chain, progress = planner.chain, advance_draft(planner)
    is_cheaper = _cost_of(planner, chain.move) < _cost_of(planner, chain.best)
    if (progress == DraftStatus.GOING and is_cheaper) or planner.out_of_fuel or chain.must_restart:
        return
    end_draft(planner)
    if progress == DraftStatus.FINISHED and is_cheaper:
        _keep_plan(planner)
    else:
        chain.moves.count = chain.steps.count = chain.first_drafted
    if _has_plan(planner) and not _is_worth_trying(planner, chain.nodes.cells[chain.node].least):
        chain.phase = Phase.SELECT
        return
    _return_to_node(planner)
    if chain.node == 0:
        _review_start(planner)
    else:
        _list_untried(planner)


@kernel
def _keep_plan(planner: Planner) -> None:
    """A later one must do as much for a stock as this plan does, and not just cost less."""
    chain, agenda = planner.chain, planner.chain.agenda
    if chain.best == NONE:
        chain.deadline = chain.spent + PATIENCE
    chain.best, chain.habit = chain.move, chain.draft.habit
    for need in needs_of(agenda, agenda.options.cells[GOAL]):
        gained = min(held(planner, agenda.wants.cells[need.want]) - need.level, need.extra)
        need.level, need.extra = need.level + gained, 0.0


@kernel
def _review_start(planner: Planner) -> None:
    """The first draft has measured some walks, which may show that there is no need to search."""
    chain, draft = planner.chain, planner.chain.draft
    if draft.habit != NO_MACRO:
        _begin_draft(planner, False, False)
    elif chain.best == NONE and draft.was_blocked and cut_off_sites(planner):
        chain.must_restart = True
    elif not _has_plan(planner) and chain.agenda.is_narrowed:
        _fall_back(planner)
    elif chain.best == NONE and not draft.invests:
        _begin_draft(planner, True, False)
    else:
        estimate(planner)
        chain.nodes.cells[0].least = chain.agenda.wants.cells[GOAL].least
        if chain.best == NONE and not chain.packing.is_tried and begin_packing(planner):
            chain.phase, chain.packing.is_tried = Phase.PACK, True
        else:
            _list_untried(planner)


@kernel
def _pack(planner: Planner) -> None:
    """If the load limit was the trouble, the order found is followed, and a draft does the rest."""
    chain, is_searching = planner.chain, planner.chain.phase == Phase.PACK
    if has_load_limit(planner) and not is_searching:
        progress = unpack(planner)
    else:
        progress = advance_packing(planner)
    if not is_searching:
        if progress != DraftStatus.GOING:
            _begin_draft(planner, True, False)
    elif progress == DraftStatus.FAILED:
        _fall_back(planner)
    elif progress == DraftStatus.FINISHED and chain.agenda.lighter != NONE:
        chain.phase = Phase.UNPACK
    elif progress == DraftStatus.FINISHED or chain.spent > chain.packing.deadline:
        _list_untried(planner)


@kernel
def cut_off_sites(planner: Planner) -> bool:
    """Rule out the sites that the mind can never get to. Returns whether any are new."""
    agenda, is_new = planner.chain.agenda, False
    if agenda.bends_map:
        return False
    clear(agenda.nearness)
    found = NONE
    # A search passes over sites that are crowded, until it is asked for those alone.
    while agenda.nearness.count > found and holds_schema(planner, GO):
        found, planner.sites.count = agenda.nearness.count, 0
        for option in live(agenda.options):
            if option.site != NONE and lookup(agenda.nearness, option.site) == MISSING:
                append(planner.sites, option.site)
        place = nearest(planner, planner.here, live(planner.sites))[0]
        while place != NO_ROUTE:
            store(agenda.nearness, place, 0)
            place = next_nearest(planner)[0]
    for option in live(agenda.options):
        is_away = option.site != NONE and option.site != planner.here
        if is_away and not option.is_cut_off and lookup(agenda.nearness, option.site) == MISSING:
            option.is_cut_off = is_new = True
    return is_new


@kernel
def _list_untried(planner: Planner) -> None:
    """What could be done next from the node in hand, unless no plan through it is worth having."""
    chain, agenda = planner.chain, planner.chain.agenda
    chain.phase, chain.untried.count = Phase.SELECT, 0
    if not _is_worth_trying(planner, chain.nodes.cells[chain.node].least):
        return
    chain.phase = Phase.EXPAND
    may_hop = agenda.roams != 0 or index_of(live(agenda.shunned), planner.here) >= 0
    if may_hop and holds_schema(planner, GO):
        update_chart(planner)
        for way in open_ways(planner, planner.here):
            append(chain.untried, ~(planner.here + way.offset))
    spend(planner, (agenda.options.count + agenda.needs.count) // 16)
    key, so_far = map_key(planner), _cost_of(planner, chain.move)
    for index in range(agenda.options.count - 1, GOAL, -1):
        option = agenda.options.cells[index]
        is_ready = not option.is_cut_off
        is_ready &= agenda.steps.cells[index].action != RULE or option.site != NONE
        if has_evaluator(planner.prover.knowledge) and option.varies and is_ready:
            reprice(planner, index)
        if is_ready and _has_plan(planner):
            least = 0.0 if option.varies or option.site == NONE else option.cost
            is_ready = _is_worth_trying(planner, so_far + guess_walk(planner, key, option) + least)
        for need in needs_of(agenda, option):
            want = agenda.wants.cells[need.want]
            is_ready = is_ready and (
                want.measure != Measure.COUNT or held(planner, want) >= need.level
            )
        if is_ready:
            append(chain.untried, index)


@kernel
def _expand(planner: Planner) -> None:
    """Try one more move from the node in hand, and queue the state that it leads to."""
    chain, moves = planner.chain, planner.chain.moves.count
    if chain.untried.count == 0:
        chain.phase = Phase.SELECT
        return
    chain.untried.count -= 1
    choice = int(chain.untried.cells[chain.untried.count])
    _return_to_node(planner)
    is_taken = go_to(planner, ~choice) if choice < 0 else take(planner, choice)
    if not (is_taken and not chain.must_restart and _offer(planner)):
        chain.moves.count = chain.steps.count = moves


@kernel
def _offer(planner: Planner) -> bool:
    chain, key = planner.chain, _state_key(planner)
    cost, twin = _cost_of(planner, chain.move), lookup(chain.node_index, key)
    if twin != MISSING and _cost_of(planner, chain.nodes.cells[twin].move) <= cost:
        return False
    guess = estimate(planner)
    least = cost + chain.agenda.wants.cells[GOAL].least
    if guess >= HOPELESS or not _is_worth_trying(planner, least):
        return False
    if twin != MISSING:
        chain.nodes.cells[twin].is_outdone = True
    store(chain.node_index, key, chain.nodes.count)
    # Until there is some plan, getting nearer the goal counts for more than being cheap.
    rank = cost + guess * (3.0 if chain.best == NONE else 1.0)
    heap_push(chain.frontier, int(64 * min(rank, 2.0**55)), chain.nodes.count)
    _add_node(planner)
    return True


@kernel
def _state_key(planner: Planner) -> int:
    """Having more than plenty makes no new state, so that gathering cannot go on for ever."""
    key = blend(values_key(planner), planner.here)
    for supposed in live(planner.imagination.suppositions):
        count = count_said(supposed.literal)
        useful = min(count, supposed.was + _plenty(planner, supposed.literal))
        if is_news(planner, supposed) and (useful != supposed.was or useful == count):
            key = wrap(key + blend(subject_of(supposed.literal), useful))
    return key


@kernel
def _plenty(planner: Planner, literal: int) -> int:
    is_borne = has_load_limit(planner) and is_holding(layouts_of(planner), literal)
    if is_borne or not is_counted(literal):
        return MOST_COUNT
    agenda, plenty = planner.chain.agenda, 1.0
    for denial in range(2):
        index = lookup(agenda.want_index, count_key(subject_of(literal) | denial))
        plenty += 0.0 if index == MISSING else agenda.wants.cells[index].plenty
    return MOST_COUNT if agenda.compares else int(min(plenty, MOST_COUNT))
