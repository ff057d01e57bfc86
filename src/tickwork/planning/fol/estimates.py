"""What each want would cost from the imagined state, as though no step undid another's work.

There are two figures. The guess adds up the costs of a step's needs, and says which way to try
first. The lower bound takes only the dearest, and says when a plan is good enough.
"""

import math

from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import live, push
from tickwork.core.kernel import kernel
from tickwork.planning.fol.state import (
    ALL,
    HOPELESS,
    NONE,
    UNLIKELY,
    Agenda,
    Measure,
    Option,
    Requirement,
    Service,
    Want,
)
from tickwork.planning.fol.travel import guess_walk, map_key
from tickwork.planning.fol.wants import GOAL, held, needs_of, refresh, services_of, target
from tickwork.planning.outlines import is_stock
from tickwork.planning.planner import Planner, has_load_limit, spend
from tickwork.planning.routing.routes import least_cost

EFFORT = 2.0**-10
"""Added to the guess for each step, so that one which costs nothing is still not taken idly."""
_MOST_GUESS = 1e15
MOST_PAIRS = 256
"""The walk from a need's site to its user's counts toward the bound, if there are no more such."""


@kernel
def estimate(planner: Planner) -> float:
    """The guess for the goal. It is HOPELESS only if there is certainly no plan."""
    agenda, key = planner.chain.agenda, map_key(planner)
    spend(planner, 1 + (agenda.wants.count + agenda.options.count) // 8)
    for option in live(agenda.options):
        option.travel = option.least_travel = guess_walk(planner, key, option)
        if agenda.bends_map and option.site != NONE:
            option.travel = min(option.travel, UNLIKELY)
            option.least_travel = (
                0 if agenda.jumps else least_cost(planner, planner.here, option.site)
            )
    for want in live(agenda.wants):
        held(planner, want)
        want.setup = want.unit = want.soonest = want.least = want.least_unit = HOPELESS
        want.best, want.depth, want.overhead = NONE, 0, 0.0
    for service in live(agenda.services):
        service.least = HOPELESS
    # Wants were found from the goal outward, so going backward settles most of them in one pass.
    # Another is needed only if one has changed since it was read.
    is_settled = False
    while not (is_settled or planner.out_of_fuel):
        is_settled = True
        spend(planner, 1 + (agenda.services.count + agenda.needs.count) // 16)
        for index in range(agenda.wants.count - 1, -1, -1):
            want = agenda.wants.cells[index]
            if want.first_service < want.last_service:
                is_settled &= _update(planner, want) or not want.is_reread
    goal = agenda.wants.cells[GOAL]
    return HOPELESS if goal.best == NONE else goal.setup + goal.unit


@kernel
def _update(planner: Planner, want: Want) -> bool:
    """Work a want's figures out from those of its needs. Returns whether its bounds stood."""
    agenda, least = planner.chain.agenda, want.least
    gap, cheapest = max(want.most - want.held, 1.0), HOPELESS
    if want.measure == Measure.COMPARISON and want.held < 0:
        gap = -want.held
    for index in range(want.first_service, want.last_service):
        service = agenda.services.cells[index]
        refresh(planner, want, service)
        cost = price(planner, service, gap, agenda.options.cells[service.option].travel)
        service.least = HOPELESS
        if cost < HOPELESS:
            _lower_bounds(planner, want, service)
        elif service.is_idle or (service.gain < 0 and want.last_service - want.first_service > 1):
            # It may be needed all the same, as when two strides must add up to an exact distance.
            cost = UNLIKELY
        if cost < cheapest:
            cheapest, want.best = cost, index
    if cheapest < HOPELESS:
        if want.least >= HOPELESS:
            want.soonest = want.least = want.least_unit = 0.0
        _adopt_best(planner, want, cheapest, gap)
    return want.least == least


@kernel
def _adopt_best(planner: Planner, want: Want, cost: float, gap: float) -> None:
    agenda = planner.chain.agenda
    service = agenda.services.cells[want.best]
    option = agenda.options.cells[service.option]
    each, depth = option.cost + EFFORT, 0
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        each += need.taken * source.unit if source.best != NONE else 0.0
        depth = max(depth, source.depth + 1) if need.taken or need.level > source.held else depth
    want.unit = min(each / (gap if not 0 < service.gain < ALL else service.gain), _MOST_GUESS)
    want.setup, want.depth = cost - gap * want.unit, depth
    if has_load_limit(planner):
        want.overhead = min(peak_load(agenda, option, 1.0) - want.is_borne, planner.carries)


@kernel(inline=True)
def uses_for(gap: float, gain: float) -> float:
    return 1.0 if gap <= gain else float(max(math.ceil(min(gap / gain, ALL) - 1e-9), 1))


@kernel
def uses_at_hand(planner: Planner, option: Option, uses: float) -> float:
    """So many, or fewer if it would run out of a stock, or of what cannot be made."""
    agenda = planner.chain.agenda
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        if need.taken and (source.best == NONE or is_stock(source.literal)):
            spare = held(planner, source) - target(source, need, 1.0)
            uses = min(uses, max(spare // need.taken, 0.0) + 1)
    return uses


@kernel
def price(planner: Planner, service: Service, gap: float, travel: float) -> float:
    """The guess for closing a gap by one service. One that runs out is priced as if it lasted."""
    agenda = planner.chain.agenda
    option = agenda.options.cells[service.option]
    if service.gain <= 0 or travel >= HOPELESS:
        return HOPELESS
    wanted = uses_for(gap, service.gain)
    uses = uses_at_hand(planner, option, wanted) if wanted > 1 else wanted
    cost = travel + uses * (option.cost + EFFORT)
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        short = target(source, need, uses) - held(planner, source)
        if short > 0 and source.best != NONE:
            cost += max(source.setup + short * source.unit, EFFORT)
        elif short > 0:
            if not (option.is_negotiable and need.taken):
                return HOPELESS
            cost += UNLIKELY
    return min(cost * wanted / uses, _MOST_GUESS)


@kernel
def _lower_bounds(planner: Planner, want: Want, service: Service) -> None:
    agenda = planner.chain.agenda
    option = agenda.options.cells[service.option]
    start = option.least_travel
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        short = target(source, need, 1.0) - source.held
        if short > 0 and source.best != NONE:
            start = max(start, source.least, source.soonest + short * source.least_unit)
            pairs = len(services_of(agenda, source)) * len(services_of(agenda, want))
            if option.site != NONE and pairs <= MOST_PAIRS and not agenda.jumps:
                start = max(start, _least_by_way_of(planner, source, short, option.site))
    # What the mind can bargain down might come to nothing.
    cost = 0.0 if option.is_negotiable else option.cost
    want.soonest, want.least = min(want.soonest, start), min(want.least, start + cost)
    want.least_unit, service.least = min(want.least_unit, cost / service.gain), start + cost


@kernel
def _least_by_way_of(planner: Planner, want: Want, short: float, site: int) -> float:
    """A lower bound on getting so much more of a want, and then from there to a site."""
    agenda, least = planner.chain.agenda, HOPELESS
    for service in services_of(agenda, want):
        origin = agenda.options.cells[service.option].site
        if service.least < least:
            walk = 0 if origin == NONE else least_cost(planner, origin, site)
            rest = max(short - service.gain, 0.0) * want.least_unit
            least = min(least, service.least + rest + walk)
    return want.least if least >= HOPELESS else least


@kernel(inline=True)
def borne_for(agenda: Agenda, need: Requirement, uses: float) -> float:
    return need.level + (uses - 1) * need.taken if agenda.wants.cells[need.want].is_borne else 0.0


@kernel
def peak_load(agenda: Agenda, option: Option, uses: float) -> float:
    """The most that is carried while an option's needs are gathered, and it is used so often.

    The need that takes most room to make is made first, while the hands are emptiest. This is
    Sethi and Ullman's order for evaluating an expression in the fewest registers.
    """
    needs, peak, total = needs_of(agenda, option), 0.0, 0.0
    for at in range(len(needs)):
        overhead = load = agenda.wants.cells[needs[at].want].overhead
        for other in range(len(needs)):
            rival = agenda.wants.cells[needs[other].want].overhead
            if rival > overhead or (rival == overhead and other <= at):
                load += borne_for(agenda, needs[other], uses)
        peak, total = max(peak, load), total + borne_for(agenda, needs[at], uses)
    return max(peak, total + uses * max(option.load_gain, 0.0))


@kernel
def sort_wants(planner: Planner) -> None:
    """Fill `agenda.order`, by the depths that the last estimate gave.

    Those that nothing serves call for nothing, so they come last, in any order.
    """
    agenda = planner.chain.agenda
    agenda.ranks.count = agenda.order.count = 0
    for index in range(agenda.wants.count):
        if agenda.wants.cells[index].best != NONE:
            heap_push(agenda.ranks, -agenda.wants.cells[index].depth, index)
    while agenda.ranks.count:
        push(agenda.order).item = heap_pop(agenda.ranks)[1]
    for index in range(agenda.wants.count):
        if agenda.wants.cells[index].best == NONE:
            push(agenda.order).item = index


@kernel
def work_out_demand(planner: Planner, only_certain: bool) -> bool:
    """Count how many of each thing the goal calls for, as a factory explodes a bill of materials.

    With `only_certain` it follows a want only if that has just one service, so every plan must
    make at least so many. It then returns False if there is too little of what cannot be made.
    """
    agenda, suffices = planner.chain.agenda, True
    spend(planner, 1 + (agenda.wants.count + agenda.needs.count) // 16)
    for want in live(agenda.wants):
        want.consumed, want.standing, want.due = 0.0, -HOPELESS, 0.0
    for option in live(agenda.options):
        option.called_for = 0.0
    for need in needs_of(agenda, agenda.options.cells[GOAL]):
        want = agenda.wants.cells[need.want]
        want.standing = max(want.standing, need.level + (0.0 if only_certain else need.extra))
    for entry in live(agenda.order):
        want = agenda.wants.cells[entry.item]
        if entry.item == GOAL or want.standing == -HOPELESS:
            continue
        if only_certain:
            # A tool may serve first and be used up afterward.
            level = max(want.consumed, want.standing) if want.consumed else want.standing
        else:
            level = want.consumed + want.standing
        want.due = max(level - held(planner, want), 0.0)
        suffices &= not (want.due > 0 and want.best == NONE)
        if want.due and want.best != NONE:
            service = agenda.services.cells[want.best]
            is_sure = len(services_of(agenda, want)) == 1 and want.measure != Measure.COMPARISON
            if not only_certain or (is_sure and not agenda.options.cells[service.option].varies):
                _call_for(
                    agenda, service, uses_for(want.due, service.gain) if service.gain > 0 else 1.0
                )
    return suffices


@kernel(inline=True)
def _call_for(agenda: Agenda, service: Service, uses: float) -> None:
    """A use that is called for already serves this want as well."""
    option = agenda.options.cells[service.option]
    uses = max(uses - option.called_for, 0.0)
    option.called_for += uses
    for need in needs_of(agenda, option):
        source = agenda.wants.cells[need.want]
        source.consumed += uses * need.taken if need.level > 0 else 0.0
        source.standing = max(source.standing, need.level - need.taken)
