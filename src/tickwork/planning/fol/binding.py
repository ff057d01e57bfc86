"""Choosing what the parameters of a step, or the variables of a rule, could stand for.

A condition that the mind could never bring about is a **given**, and only its believed instances
will do. Of the many places or agents that may be left, the nearest and readiest few are kept.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import heap_pop, heap_push
from tickwork.core.containers.vector import append, live
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    AGENT,
    INDEX,
    NO_FACT,
    PLACE,
    SELF,
    UNBOUND,
    BuiltIn,
    Pattern,
    resolve,
)
from tickwork.core.rows import Array
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.fol.state import NONE, RULE
from tickwork.planning.numeric import has_numbers
from tickwork.planning.outlines import outline_of
from tickwork.planning.partials import (
    add_agents,
    branch_on_beliefs,
    is_listable,
    is_well_sorted,
    objects_of,
    pop_partial,
)
from tickwork.planning.planner import Planner, layouts_of, spend
from tickwork.planning.queries import (
    believes,
    index_of,
    is_crowded,
    is_given,
    is_volatile,
    serves,
)
from tickwork.planning.routing.routes import (
    NO_ROUTE,
    begin_sweep,
    least_cost,
    nearest,
    next_nearest,
    next_place,
)
from tickwork.planning.schemas import (
    AGENTS,
    NO_SITE,
    PLACES,
    Step,
    add_step,
    changers_of,
    conditions_of,
    site_of,
)

SMALL_MAP = 32
"""On a map of no more places, a search that fails has tried them all for every parameter."""
LOOSE_PLACES = 3
"""On a larger one, how many are tried for a parameter that nothing picks out."""
FAR_OFF = 24
"""Beyond so many hops, places are ranked as the crow flies, which spares a search of the map."""
_FAR = 2**40


@kernel(inline=True)
def is_presence(pattern: Pattern, step: Step) -> bool:
    """Whether a condition says where the mind must be."""
    who = pattern.arguments[0]
    is_self = (who if who >= 0 else step.arguments[~who]) == SELF
    return pattern.predicate == BuiltIn.AT_AGENT and is_self and not pattern.negated


@kernel
def site_argument(conditions: Array[Pattern], step: Step) -> int:
    """The place or variable of the first such condition, or NO_SITE."""
    for pattern in conditions:
        if is_presence(pattern, step):
            return int(pattern.arguments[1])
    return NO_SITE


@kernel
def bind(planner: Planner, conditions: Array[Pattern]) -> None:
    """Complete the one step in `planner.partials`, in each way worth trying, as the candidates."""
    agenda, start = planner.chain.agenda, planner.partials.cells[0]
    most = agenda.breadth
    for slot in range(ARITY if start.action != RULE else 0):
        sort = planner.library.actions.cells[start.action].sorts[slot]
        if start.arguments[slot] == UNBOUND and sort != PLACES and sort != AGENTS:
            most *= len(objects_of(planner, sort))
    agenda.candidates.count, agenda.lacked = 0, NO_FACT
    # Every step descends from the first, and so meets the given whose instances that branched on.
    listed, is_first = NONE, True
    while planner.partials.count and not planner.out_of_fuel:
        step = pop_partial(planner)
        spend(planner, 1)
        is_fit = step.action == RULE or (is_well_sorted(planner, step) and _is_near(planner, step))
        is_fit = is_fit and _meets_givens(planner, step, conditions, listed)
        if is_fit and index_of(step.arguments, UNBOUND) >= 0:
            given = _branch_on_given(planner, step, conditions)
            listed = given if is_first else listed
            is_fit = given == NONE and not _branch(planner, step, conditions)
        if is_fit:
            append(agenda.candidates, step)
        is_first = False
    planner.partials.count = 0
    if agenda.candidates.count > most:
        _narrow(planner, conditions, most)


@kernel(inline=True)
def _is_near(planner: Planner, step: Step) -> bool:
    site = site_of(planner.library, step.action, step.arguments)
    if planner.chain.agenda.radius == UNLIMITED or site < 0:
        return True
    return least_cost(planner, planner.here, site & INDEX) <= planner.chain.agenda.radius


@kernel
def _meets_givens(planner: Planner, step: Step, conditions: Array[Pattern], met: int) -> bool:
    """`met` is the position of a condition that is known to hold, or NONE. It is still paid for."""
    for at in range(len(conditions)):
        pattern = conditions[at]
        spend(planner, at == met)
        if at == met or is_presence(pattern, step):
            continue
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        if blank == 0 and is_given(planner, literal, 0) and not believes(planner, literal):
            planner.chain.agenda.lacked, planner.chain.agenda.lacked_blank = literal, 0
            return False
    return True


@kernel
def _branch_on_given(planner: Planner, step: Step, conditions: Array[Pattern]) -> int:
    """Push the believed instances of the first open given. Returns its position, or NONE."""
    for at in range(len(conditions)):
        pattern = conditions[at]
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        if _can_list(planner, step, pattern) and is_given(planner, literal, blank):
            planner.chain.agenda.lacked, planner.chain.agenda.lacked_blank = literal, blank
            branch_on_beliefs(planner, step, pattern)
            return at
    return NONE


@kernel
def _branch(planner: Planner, step: Step, conditions: Array[Pattern]) -> bool:
    """Push the ways to bind something that no given does. Returns False if the step is complete."""
    site = site_argument(conditions, step)
    if step.action == RULE:
        is_open = NO_SITE < site < 0 and step.arguments[~site] == UNBOUND
        return is_open and _branch_on_places(planner, step, conditions, ~site, True)
    sorts = planner.library.actions.cells[step.action].sorts
    for slot in range(ARITY):
        if step.arguments[slot] == UNBOUND and sorts[slot] != PLACES:
            _branch_on_names(planner, step, slot, sorts[slot])
            return True
    for slot in range(ARITY):
        if step.arguments[slot] == UNBOUND and slot != ~site:
            return _branch_on_places(planner, step, conditions, slot, False)
    return _branch_on_places(planner, step, conditions, ~site, True)


@kernel
def _can_list(planner: Planner, step: Step, pattern: Pattern) -> bool:
    literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
    if blank == 0 or pattern.negated or is_presence(pattern, step):
        return False
    return is_listable(planner, literal) and not is_crowded(planner, literal, blank)


@kernel
def _branch_on_names(planner: Planner, step: Step, slot: int, sort: int) -> None:
    if sort == AGENTS and planner.objects.count == 0:
        planner.first_agent = 0
        add_agents(planner)
    names = objects_of(planner, sort)
    for index in range(len(names) - 1, -1, -1):
        add_step(planner.partials, step.action, step.arguments).arguments[slot] = names[index]


@kernel
def _branch_on_places(
    planner: Planner, step: Step, conditions: Array[Pattern], slot: int, is_site: bool
) -> bool:
    """A site of which nothing else is asked stays open: the step is done wherever the mind is."""
    agenda, listed, is_sifted = planner.chain.agenda, NONE, False
    matters = not is_site or (step.action != RULE and has_numbers(planner.library, step.action))
    for index in range(len(conditions)):
        pattern = conditions[index]
        if index_of(pattern.arguments, ~slot) >= 0 and not is_presence(pattern, step):
            literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
            matters = True
            if _can_list(planner, step, pattern):
                listed = index
            else:
                is_sifted |= not pattern.negated or is_given(planner, literal, blank)
    if not matters:
        return False
    places = len(planner.library.atlas.styles)
    if places <= min(agenda.breadth, SMALL_MAP):
        for offset in range(places - 1, -1, -1):
            copy = add_step(planner.partials, step.action, step.arguments)
            copy.arguments[slot] = PLACE + (planner.here + offset) % places
        return True
    is_thorough = (is_sifted and listed == NONE) or places <= SMALL_MAP
    most = agenda.breadth if is_sifted and listed == NONE else LOOSE_PLACES
    has_more = _sweep(planner, step, conditions, slot, most)
    agenda.is_narrowed |= is_thorough and (has_more or places <= SMALL_MAP)
    if listed != NONE:
        _branch_on_sources(planner, step, conditions[listed], slot)
        branch_on_beliefs(planner, step, conditions[listed])
    return True


@kernel
def _branch_on_sources(planner: Planner, step: Step, pattern: Pattern, slot: int) -> None:
    """Push the step at places where another could meet one of its conditions.

    So a log can be picked up wherever there is a tree to fell, though no log lies there yet.
    """
    library, partials = planner.library, planner.partials
    literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
    for changer in changers_of(library, literal, blank):
        if serves(planner, changer, literal, blank):
            place = library.patterns.cells[changer.pattern].arguments[
                index_of(pattern.arguments, ~slot)
            ]
            maker, first = planner.situated[0], partials.count
            maker.action = changer.action
            copy_cells(maker.arguments, 0, planner.bindings, 0, ARITY)
            if place >= 0 or maker.arguments[~place] != UNBOUND:
                append(partials, maker)
            else:
                _branch_on_given_places(planner, maker, ~place)
            for at in range(first, partials.count):
                atom = resolve(place, partials.cells[at].arguments)
                partials.cells[at] = step
                partials.cells[at].arguments[slot] = atom


@kernel(inline=True)
def _branch_on_given_places(planner: Planner, step: Step, slot: int) -> None:
    conditions = conditions_of(planner.library, step.action)
    for pattern in conditions:
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        is_about = index_of(pattern.arguments, ~slot) >= 0 and not pattern.negated
        if is_about and is_given(planner, literal, blank):
            if _can_list(planner, step, pattern):
                branch_on_beliefs(planner, step, pattern)
            else:
                _sweep(planner, step, conditions, slot, planner.chain.agenda.breadth)
            return


@kernel
def _sweep(planner: Planner, step: Step, conditions: Array[Pattern], slot: int, most: int) -> bool:
    """Push the step at the nearest places that meet its givens. Returns whether there are more."""
    found = 0
    begin_sweep(planner, planner.here)
    while found < most and not planner.out_of_fuel:
        place = next_place(planner)[0]
        if place == NO_ROUTE:
            return False
        copy = add_step(planner.partials, step.action, step.arguments)
        copy.arguments[slot] = PLACE + place
        is_fit = _meets_givens(planner, copy, conditions, NONE)
        planner.partials.count -= not is_fit
        found += is_fit
    return True


@kernel
def _narrow(planner: Planner, conditions: Array[Pattern], most: int) -> None:
    """Keep the candidates that lack the fewest conditions, and of those the nearest."""
    agenda, count = planner.chain.agenda, planner.chain.agenda.candidates.count
    agenda.is_narrowed = True
    _find_nearest(planner, conditions)
    agenda.ranks.count = 0
    for index in range(count):
        step, rank = agenda.candidates.cells[index], 0
        for pattern in conditions:
            literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
            if blank == 0 and not (is_presence(pattern, step) or is_given(planner, literal, 0)):
                rank += 0 if is_volatile(planner, literal) or believes(planner, literal) else _FAR
        place = _place_of(conditions, step)
        if place != NONE:
            turn = lookup(agenda.nearness, place)
            rank += count + least_cost(planner, planner.here, place) if turn == MISSING else turn
        heap_push(agenda.ranks, rank, index)
    for _ in range(most):
        append(planner.partials, agenda.candidates.cells[heap_pop(agenda.ranks)[1]])
    agenda.candidates.count = 0
    for step in live(planner.partials):
        append(agenda.candidates, step)
    planner.partials.count = 0


@kernel
def _find_nearest(planner: Planner, conditions: Array[Pattern]) -> None:
    """Number the nearest of the candidates' places, in `agenda.nearness`."""
    agenda = planner.chain.agenda
    planner.sites.count = 0
    clear(agenda.nearness)
    for step in live(agenda.candidates):
        site = _place_of(conditions, step)
        if site != NONE and least_cost(planner, planner.here, site) <= FAR_OFF * planner.pace:
            append(planner.sites, site)
    if planner.sites.count:
        place = nearest(planner, planner.here, live(planner.sites))[0]
        while place != NO_ROUTE and agenda.nearness.count < agenda.breadth:
            store(agenda.nearness, place, agenda.nearness.count)
            place = next_nearest(planner)[0]


@kernel
def _place_of(conditions: Array[Pattern], step: Step) -> int:
    """Its site, or else the first place among its arguments, or NONE."""
    site = site_argument(conditions, step)
    site = int(step.arguments[~site]) if NO_SITE < site < 0 else site
    for atom in step.arguments:
        site = int(atom) if site < 0 and PLACE <= atom < AGENT else site
    return site & INDEX if site >= 0 else NONE
