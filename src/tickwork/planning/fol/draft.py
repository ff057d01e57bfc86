"""Making one plan straight off, by working out what is needed. It costs what the plan is long.

The draft keeps a stack of **errands**. For the top one it picks the cheapest service, fetches that
service's needs as further errands, walks to its site, and takes the step in imagination. So what
it writes is always valid. It never takes a step back, and may fail where a search would not.
Where the mind has a macro for an errand, that can be the service (`habits`).
"""

from tickwork.core.containers.hashmap import MISSING
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import DENIED
from tickwork.core.rows import Array
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.estimates import (
    borne_for,
    peak_load,
    price,
    uses_at_hand,
    uses_for,
    work_out_demand,
)
from tickwork.planning.fol.habits import follow_habit
from tickwork.planning.fol.simulate import is_possible, is_too_heavy
from tickwork.planning.fol.state import (
    HOPELESS,
    NONE,
    RULE,
    UNLIKELY,
    Errand,
    Measure,
    Option,
    Requirement,
    Service,
    Want,
)
from tickwork.planning.fol.subgoals import want_obstacle
from tickwork.planning.fol.travel import (
    find_leg,
    go_to,
    guess_walk,
    is_measured,
    make_move,
    map_key,
    measure,
    measure_nearest,
)
from tickwork.planning.fol.wants import (
    GOAL,
    held,
    needs_of,
    refresh,
    services_of,
    situate,
    target,
    want_for,
)
from tickwork.planning.keeping import does_harm
from tickwork.planning.macros.learn import NO_MACRO
from tickwork.planning.outlines import holdings, is_position
from tickwork.planning.planner import (
    Planner,
    has_load_limit,
    holds_schema,
    in_turn,
    layouts_of,
    spend,
)
from tickwork.planning.queries import load_of
from tickwork.planning.routing.routes import blockers
from tickwork.planning.routing.ways import has_obstacles
from tickwork.planning.schemas import GO
from tickwork.planning.steps import need_all, unfold

MOST_SETBACKS = 16
"""In a row, with no step taken between them."""


class DraftStatus(Code):
    GOING = 0
    FINISHED = 1
    FAILED = 2


@kernel
def begin_draft(planner: Planner, invests: bool, follows_habits: bool) -> None:
    """Start from the imagined state, for which the wants have been estimated and sorted."""
    draft = planner.chain.draft
    draft.setbacks, draft.invests, draft.was_blocked = 0, invests, False
    draft.follows_habits, draft.habit = follows_habits and planner.chain.habits.count > 0, NO_MACRO
    work_out_demand(planner, False)
    _push_errand(planner, GOAL, 2.0, 2.0, float(planner.carries))


@kernel
def end_draft(planner: Planner) -> None:
    while planner.chain.draft.errands.count:
        _pop_errand(planner)


@kernel
def _push_errand(planner: Planner, index: int, must: float, aim: float, room: float) -> None:
    draft, want = planner.chain.draft, planner.chain.agenda.wants.cells[index]
    errand, draft.serials = push(draft.errands), draft.serials + 1
    errand.want, errand.must, errand.aim, errand.room = index, must, aim, room
    errand.reached, errand.uses, errand.most_uses = held(planner, want), 0, UNLIMITED
    errand.service = errand.need = NONE
    errand.serial, errand.fetches = draft.serials, 0
    errand.first_reservation, want.is_pursued = draft.reservations.count, True


@kernel
def _pop_errand(planner: Planner) -> None:
    """What the errand beneath had set aside while this one ran is free again."""
    draft, wants = planner.chain.draft, planner.chain.agenda.wants.cells
    draft.errands.count -= 1
    wants[draft.errands.cells[draft.errands.count].want].is_pursued = False
    first = _top(planner).first_reservation if draft.errands.count else 0
    while draft.reservations.count > first:
        draft.reservations.count -= 1
        reservation = draft.reservations.cells[draft.reservations.count]
        wants[reservation.want].reserved -= reservation.amount


@kernel(inline=True)
def _top(planner: Planner) -> Errand:
    errands = planner.chain.draft.errands
    return errands.cells[errands.count - 1]


@kernel
def advance_draft(planner: Planner) -> int:
    """Do one thing: end an errand, begin one, or take a step."""
    agenda, errand = planner.chain.agenda, _top(planner)
    want = agenda.wants.cells[errand.want]
    spend(planner, 1)
    if held(planner, want) >= errand.aim:
        _pop_errand(planner)
        return DraftStatus.GOING
    if not _can_repeat(planner, errand, want):
        if planner.chain.draft.follows_habits and _follow_habit(planner, errand, want):
            return DraftStatus.GOING
        errand.service = _choose(planner, errand, want)
        if errand.service == NONE:
            return DraftStatus.GOING if _open_way(planner, errand) else _give_up(planner)
        uses = _size_batch(planner, errand, want)
        errand.need = _next_need(planner, _option_of(planner, errand.service), uses)
        if errand.need != NONE:
            return _fetch(planner, errand, uses)
    return _use(planner, errand, want)


@kernel
def _follow_habit(planner: Planner, errand: Errand, want: Want) -> bool:
    draft = planner.chain.draft
    if errand.want == GOAL or want.blank:
        return False
    key = follow_habit(planner, want, errand.reached)
    if key == NO_MACRO:
        return False
    draft.habit = key if draft.habit == NO_MACRO else draft.habit
    errand.reached = want.held
    work_out_demand(planner, False)
    errand.service, errand.uses, errand.fetches, draft.setbacks = NONE, 0, 0, 0
    return True


@kernel(inline=True)
def _option_of(planner: Planner, service: int) -> Option:
    agenda = planner.chain.agenda
    return agenda.options.cells[agenda.services.cells[service].option]


@kernel
def _can_repeat(planner: Planner, errand: Errand, want: Want) -> bool:
    if errand.service == NONE or errand.uses == 0:
        return False
    refresh(planner, want, planner.chain.agenda.services.cells[errand.service])
    return _next_need(planner, _option_of(planner, errand.service), 1.0) == NONE


@kernel
def _choose(planner: Planner, errand: Errand, want: Want) -> int:
    """The cheapest service, or NONE. It is not chosen until the walk to it has been measured.

    One search bounds many sites at the cost of the nearest, so of equals a measured one wins.
    """
    agenda, key, gap = planner.chain.agenda, map_key(planner), errand.aim - held(planner, want)
    while not planner.out_of_fuel:
        best, cheapest, count = NONE, HOPELESS, want.last_service - want.first_service
        is_sure = True
        planner.chain.draft.missed_site = NONE
        spend(planner, count // 4)
        for turn in range(count):
            index = want.first_service + in_turn(planner, turn, count)
            service = agenda.services.cells[index]
            refresh(planner, want, service)
            if service.barred != errand.serial:
                cost = _bid(planner, service, gap, key)
                if cost < cheapest or (cost == cheapest and not is_sure):
                    is_exact = is_measured(planner, key, _option_of(planner, index).site)
                    if cost < cheapest or is_exact:
                        best, cheapest, is_sure = index, cost, is_exact
        if is_sure:
            return best
        site = _option_of(planner, best).site
        if find_leg(planner, key, site) == MISSING:
            measure_nearest(planner, key, want)
        else:
            measure(planner, key, site)
    return NONE


@kernel
def _bid(planner: Planner, service: Service, gap: float, key: int) -> float:
    """Its price, unless it needs what is being worked toward, which would be going in a circle."""
    agenda, draft = planner.chain.agenda, planner.chain.draft
    option = agenda.options.cells[service.option]
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        is_short = held(planner, source) < target(source, need, 1.0)
        if is_short and source.best == NONE:
            return HOPELESS
        if source.is_pursued and (is_short or (need.taken > 0 and not draft.invests)):
            return HOPELESS
    walk = guess_walk(planner, key, option)
    if walk >= HOPELESS and not option.is_cut_off:
        draft.missed_site = option.site
    return price(planner, service, gap, walk)


@kernel
def _size_batch(planner: Planner, errand: Errand, want: Want) -> float:
    """How many uses to fetch for at once: all that are wanted, or as many as can be carried."""
    agenda = planner.chain.agenda
    service, option = agenda.services.cells[errand.service], _option_of(planner, errand.service)
    most = min(int(uses_for(errand.aim - held(planner, want), service.gain)), errand.most_uses)
    if errand.uses == 0:
        errand.uses = most
        if has_load_limit(planner):
            room, fits = errand.room - (want.held if want.is_borne else 0.0), 1
            while fits < errand.uses:
                middle = (fits + errand.uses + 1) >> 1
                if peak_load(agenda, option, float(middle)) <= room:
                    fits = middle
                else:
                    errand.uses = middle - 1
    errand.uses = min(errand.uses, most)
    return uses_at_hand(planner, option, float(errand.uses))


@kernel
def _next_need(planner: Planner, option: Option, uses: float) -> int:
    """The unmet need to fetch first, or NONE.

    A conclusion comes last, since it may hold only where the mind stands. Of the rest, the one
    that takes most room to make comes first, and then the nearest.
    """
    agenda, first, best = planner.chain.agenda, NONE, (False, 0.0, 0.0)
    spend(planner, (option.last_need - option.first_need) // 4)
    for index in range(option.first_need, option.last_need):
        need = agenda.needs.cells[index]
        source = agenda.wants.cells[need.want]
        if held(planner, source) < target(source, need, uses):
            walk = 0.0
            if source.best != NONE and option.last_need - option.first_need > 1:
                walk = guess_walk(planner, map_key(planner), _option_of(planner, source.best))
            rank = source.measure == Measure.CONCLUSION, -source.overhead, walk
            if first == NONE or rank < best:
                first, best = index, rank
    return first


@kernel
def _fetch(planner: Planner, errand: Errand, uses: float) -> int:
    """Set aside the needs that are met, and begin an errand for `errand.need`."""
    agenda, draft = planner.chain.agenda, planner.chain.draft
    option, wanted = _option_of(planner, errand.service), agenda.needs.cells[errand.need]
    want, source = agenda.wants.cells[errand.want], agenda.wants.cells[wanted.want]
    errand.fetches += 1
    if source.is_pursued or errand.fetches > 2 * (option.last_need - option.first_need) + 2:
        return _set_back(planner)
    must = target(source, wanted, uses)
    room = errand.room - (want.held if want.is_borne else 0.0)
    for need in needs_of(agenda, option):
        other = agenda.wants.cells[need.want]
        is_met = need.want != wanted.want and other.held >= target(other, need, uses)
        if is_met and need.level > 0 and other.overhead >= source.overhead:
            amount = need.level + (uses - 1) * need.taken
            reservation = push(draft.reservations)
            reservation.want = need.want
            reservation.amount = amount if need.taken else max(amount - other.reserved, 0.0)
            other.reserved += reservation.amount
            room -= borne_for(agenda, need, uses)
    aim = max(must + wanted.extra, source.held + _ahead(planner, source))
    _push_errand(planner, wanted.want, must, aim, room)
    return DraftStatus.GOING


@kernel
def _ahead(planner: Planner, want: Want) -> float:
    """How many to get while at it: all that the plan will need, if there is room to spare."""
    if not want.is_borne or planner.chain.draft.invests:
        return 0.0
    if not has_load_limit(planner):
        return want.due
    peak = planner.chain.agenda.wants.cells[GOAL].overhead
    return min(want.due, planner.carries - peak - load_of(planner))


@kernel
def _use(planner: Planner, errand: Errand, want: Want) -> int:
    """Go and use a service whose needs are met."""
    agenda, draft = planner.chain.agenda, planner.chain.draft
    index = agenda.services.cells[errand.service].option
    option, before = agenda.options.cells[index], want.held
    if index == GOAL:
        return _finish(planner)
    if has_load_limit(planner) and 0 < option.load_gain > planner.carries - load_of(planner):
        return (
            DraftStatus.GOING if lighten(planner, needs_of(agenda, option)) else _give_up(planner)
        )
    if not take(planner, index) or held(planner, want) <= before:
        # The walk itself may have undone a need, which is then worth fetching again.
        is_undone = _next_need(planner, option, 1.0) != NONE and errand.fetches < 2
        errand.fetches += 1
        return DraftStatus.GOING if is_undone and want.held >= before else _set_back(planner)
    want.due, errand.uses, errand.fetches = want.due - (want.held - before), errand.uses - 1, 0
    if want.held > errand.reached:
        errand.reached, draft.setbacks = want.held, 0
    elif errand.uses == 0:
        return _set_back(planner)
    return DraftStatus.GOING


@kernel
def take(planner: Planner, index: int) -> bool:
    """Imagine walking to an option's site and taking its step. Returns whether the mind can."""
    chain = planner.chain
    if not go_to(planner, chain.agenda.options.cells[index].site):
        return False
    if chain.agenda.steps.cells[index].action == RULE:
        return True
    step = situate(planner, chain.agenda.steps.cells[index])
    if not (unfold(planner, step) and is_possible(planner)) or does_harm(planner, True):
        return False
    if is_too_heavy(planner):
        _want_less(planner)
        return False
    make_move(planner, step)
    return True


@kernel
def _finish(planner: Planner) -> int:
    agenda = planner.chain.agenda
    if not go_to(planner, agenda.options.cells[GOAL].site):
        return _set_back(planner)
    if _next_need(planner, agenda.options.cells[GOAL], 1.0) != NONE:
        return DraftStatus.GOING
    need_all(planner, live(planner.chain.goal))
    for effect in live(planner.unfolded):
        if not is_position(layouts_of(planner), effect.subject):
            effect.least, effect.most = 0, UNLIMITED
    return DraftStatus.FINISHED if is_possible(planner) else DraftStatus.FAILED


@kernel
def _set_back(planner: Planner) -> int:
    """The top errand's service has failed. It tries a smaller batch, or else another service."""
    agenda, draft, errand = planner.chain.agenda, planner.chain.draft, _top(planner)
    draft.setbacks += 1
    if errand.uses > 1:
        errand.most_uses = errand.uses >> 1
        if errand.need != NONE and agenda.needs.cells[errand.need].taken:
            need = agenda.needs.cells[errand.need]
            source = agenda.wants.cells[need.want]
            at_hand = (held(planner, source) - target(source, need, 1.0)) // need.taken + 1
            errand.most_uses = int(min(max(at_hand, 1.0), errand.uses - 1))
    elif errand.service != NONE:
        agenda.services.cells[errand.service].barred = errand.serial
    errand.service, errand.uses, errand.fetches = NONE, 0, 0
    return DraftStatus.FAILED if draft.setbacks > MOST_SETBACKS else DraftStatus.GOING


@kernel
def _give_up(planner: Planner) -> int:
    """End the top errand short of its aim, which is no failure if it has what it must."""
    errand = _top(planner)
    if errand.want == GOAL:
        return DraftStatus.FAILED
    has_enough = held(planner, planner.chain.agenda.wants.cells[errand.want]) >= errand.must
    _pop_errand(planner)
    return DraftStatus.GOING if has_enough else _set_back(planner)


@kernel
def _want_less(planner: Planner) -> None:
    """Put the ways of holding less on the agenda, the first time that they could help."""
    if planner.chain.agenda.lighter == NONE:
        thing, blank = holdings(layouts_of(planner))
        planner.chain.agenda.lighter = want_for(planner, thing | DENIED, blank)
        planner.chain.must_restart = True


@kernel
def lighten(planner: Planner, spared: Array[Requirement]) -> bool:
    """Be rid of whatever would be missed least, but for some needs."""
    agenda, best, cheapest = planner.chain.agenda, NONE, HOPELESS
    _want_less(planner)
    if planner.chain.must_restart:
        return True
    work_out_demand(planner, False)
    lighter, key = agenda.wants.cells[agenda.lighter], map_key(planner)
    spend(planner, (lighter.last_service - lighter.first_service) // 8)
    for service in services_of(agenda, lighter):
        refresh(planner, lighter, service)
        option = agenda.options.cells[service.option]
        loss = _loss(planner, option, spared) if option.load_gain < 0 else HOPELESS
        if loss < HOPELESS:
            cost = (loss + option.cost + guess_walk(planner, key, option)) / -option.load_gain
            best, cheapest = (service.option, cost) if cost < cheapest else (best, cheapest)
    return cheapest < UNLIKELY * UNLIKELY and take(planner, best)


@kernel
def _loss(planner: Planner, option: Option, spared: Array[Requirement]) -> float:
    """What it would cost to make again all that an option uses up. HOPELESS if it is spoken for."""
    agenda, loss = planner.chain.agenda, 0.0
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        left = held(planner, source) - need.taken
        if source.held < target(source, need, 1.0) or (need.taken > 0 and source.is_pursued):
            return HOPELESS
        for other in spared:
            if other.want == need.want and left < target(source, other, 1.0):
                return HOPELESS
        if need.taken and left < source.consumed + source.standing:
            again = max(source.setup, 0.0) + need.taken * source.unit
            loss += UNLIKELY if source.best == NONE else again
    return loss


@kernel
def _open_way(planner: Planner, errand: Errand) -> bool:
    """Where only a walk was lacking, begin an errand to remove what blocks it."""
    chain, agenda, draft = planner.chain, planner.chain.agenda, planner.chain.draft
    site, best, cheapest, count = draft.missed_site, NONE, HOPELESS, agenda.wants.count
    if site == NONE:
        return False
    draft.was_blocked = True
    draft.blockers.count, level = 0, 0.0
    if has_obstacles(planner) and holds_schema(planner, GO):
        blockers(planner, planner.here, site, draft.blockers)
    for literal in live(draft.blockers):
        index = want_obstacle(planner, literal)
        if index != NONE and index < count:
            want = agenda.wants.cells[index]
            if want.best != NONE and not want.is_pursued and want.setup + want.unit < cheapest:
                best, cheapest = index, want.setup + want.unit
                level = agenda.needs.cells[agenda.needs.count - 1].level
    chain.must_restart |= agenda.wants.count > count
    errand.fetches += 1
    if best == NONE or chain.must_restart or errand.fetches > MOST_SETBACKS:
        return chain.must_restart != 0
    errand.need, errand.uses = NONE, 0
    _push_errand(planner, best, level, level, errand.room)
    return True
