"""The backward half of slow thought: what the goal regresses to, through schemas and rules.

Nothing is grounded in advance. A parameter is bound when a want names it, or by the beliefs that
meet a precondition which the mind could never bring about. The rest stay open.
"""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    INDEX,
    MOST_COUNT,
    SELF,
    BuiltIn,
    Pattern,
    count_in,
    predicate_of,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.rules import NONE, body_of, last_rule
from tickwork.planning.outlines import Literals, is_position, outline_of, overlap, places_blank
from tickwork.planning.partials import branch_on_beliefs, is_listable, is_well_sorted, pop_partial
from tickwork.planning.planner import Planner, layouts_of, spend
from tickwork.planning.queries import (
    believes,
    can_effect,
    concludes,
    count_believed,
    count_said,
    is_any_said,
    is_crowded,
    is_derived,
    is_volatile,
    serves,
)
from tickwork.planning.schemas import (
    NO_SITE,
    Changer,
    Step,
    add_step,
    blank_step,
    changers_of,
    conditions_of,
    hash_step,
    site_of,
)
from tickwork.planning.steps import destination
from tickwork.planning.workspace import Chain, Option, Want

FINISH, RULE = -1, -2
"""The actions of options that are not steps. Option 0 is to finish."""

BY_RULE = 0
"""The amount of a service that a rule gives."""

HOPELESS = 2**30
_FAR = 2**20


@kernel
def begin_agenda(planner: Planner, goal: Literals) -> None:
    chain, layouts = planner.chain, layouts_of(planner)
    chain.wants.count = chain.options.count = chain.steps.count = chain.needs.count = 0
    chain.services.count = chain.unsited.count = chain.pursued = chain.roams = 0
    clear(chain.want_index)
    clear(chain.option_index)
    clear(planner.trail.sites)
    for literal in goal:
        if literal & DENIED or not is_position(layouts, literal):
            append(chain.needs, add_want(planner, literal, 0, 1))
    blank_step(chain.steps, FINISH, 0)
    _add_option(planner, 0, destination(planner, goal))
    if len(changers_of(planner.library, 0)):
        # Some schema puts the mind somewhere, which may be the only way there.
        add_want(planner, 0, places_blank(layouts), 1)


@kernel
def add_want(planner: Planner, literal: int, blank: int, uses: int) -> int:
    chain, key = planner.chain, blend(literal, blank)
    index = lookup(chain.want_index, key)
    if index == MISSING:
        index = chain.wants.count
        store(chain.want_index, key, index)
        want = push(chain.wants)
        want.literal, want.blank, want.demand = literal, blank, 0
        want.was_met = blank != 0 and (
            literal & DENIED != 0 or is_any_said(planner, literal, blank)
        )
        chain.roams |= is_position(layouts_of(planner), literal & ~blank)
    want = chain.wants.cells[index]
    want.demand = min(want.demand + uses * count_in(literal), MOST_COUNT)
    return index


@kernel(inline=True)
def is_wanted(chain: Chain, literal: int, blank: int) -> bool:
    return lookup(chain.want_index, blend(literal, blank)) != MISSING


@kernel
def _add_option(planner: Planner, first_need: int, site: int) -> int:
    """Complete the option whose step and needs have just been added."""
    chain, index = planner.chain, planner.chain.options.count
    option = push(chain.options)
    option.first_need, option.last_need, option.site = first_need, chain.needs.count, site
    if site >= 0:
        option.next_here = lookup(planner.trail.sites, site & INDEX)
        store(planner.trail.sites, site & INDEX, index)
    elif chain.steps.cells[index].action != RULE:
        append(chain.unsited, index)
    return index


@kernel
def regress_wants(planner: Planner) -> None:
    """Find the options for each want, and so further wants, until there are no more."""
    chain = planner.chain
    while chain.pursued < chain.wants.count and not planner.out_of_fuel:
        index, chain.pursued = chain.pursued, chain.pursued + 1
        literal, blank = chain.wants.cells[index].literal, chain.wants.cells[index].blank
        spend(planner, 1)
        for changer in changers_of(planner.library, literal):
            if serves(planner, changer, literal, blank):
                add_step(planner.partials, changer.action, planner.bindings)
                _bind_steps(planner, index, _amount(planner, changer))
        if is_derived(planner, literal) and (blank or is_volatile(planner, literal)):
            _pursue_rules(planner, index)


@kernel(inline=True)
def _amount(planner: Planner, changer: Changer) -> int:
    """How far one step moves a count. An addition or a deletion is taken to go all the way."""
    is_transfer = changer.pattern >= planner.library.actions.cells[changer.action].transfers
    pattern = planner.library.patterns.cells[changer.pattern]
    return pattern.arguments[2] & INDEX if is_transfer else MOST_COUNT


@kernel
def _bind_steps(planner: Planner, want: int, amount: int) -> None:
    chain = planner.chain
    uses = -(-chain.wants.cells[want].demand // (1 if amount == MOST_COUNT else amount))
    while planner.partials.count and not planner.out_of_fuel:
        step = pop_partial(planner)
        spend(planner, 1)
        if is_well_sorted(planner, step) and not _branch_on_givens(planner, step):
            option = lookup(chain.option_index, hash_step(step))
            if option == MISSING:
                option = _adopt_step(planner, step, uses)
            if option != MISSING:
                _serve(chain, option, want, amount)


@kernel(inline=True)
def _is_given(planner: Planner, literal: int, blank: int) -> bool:
    """Whether no instance can ever be true that is not believed now."""
    return not (can_effect(planner, literal, blank) or is_volatile(planner, literal))


@kernel
def _branch_on_givens(planner: Planner, step: Step) -> bool:
    for pattern in conditions_of(planner.library, step.action):
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        is_open = blank != 0 and not pattern.negated and _is_given(planner, literal, blank)
        if is_open and is_listable(planner, literal) and not is_crowded(planner, literal, blank):
            branch_on_beliefs(planner, step, pattern)
            return True
    return False


@kernel
def _adopt_step(planner: Planner, step: Step, uses: int) -> int:
    """Make an option of a step, or return MISSING if something that it needs can never be."""
    chain, library, first_need = planner.chain, planner.library, planner.chain.needs.count
    site = library.actions.cells[step.action].site
    for pattern in conditions_of(library, step.action):
        if _is_site(pattern, site):
            continue
        literal, blank = outline_of(layouts_of(planner), pattern, step.arguments)
        if blank or not _is_given(planner, literal, 0):
            append(chain.needs, add_want(planner, literal, blank, uses))
        elif not believes(planner, literal):
            chain.needs.count = first_need
            return MISSING
    append(chain.steps, step)
    store(chain.option_index, hash_step(step), chain.options.count)
    return _add_option(planner, first_need, site_of(library, step.action, step.arguments))


@kernel(inline=True)
def _is_site(pattern: Pattern, site: int) -> bool:
    is_presence = pattern.predicate == BuiltIn.AT_AGENT and not pattern.negated
    return is_presence and pattern.arguments[0] == SELF and pattern.arguments[1] == site


@kernel(inline=True)
def _serve(chain: Chain, option: int, want: int, amount: int) -> None:
    service = push(chain.services)
    service.option, service.want, service.amount = option, want, amount


@kernel
def _pursue_rules(planner: Planner, index: int) -> None:
    """A conclusion is reached by the whole of a rule's body, and undone by undoing any of it."""
    chain, rules = planner.chain, planner.prover.rules
    literal, blank = chain.wants.cells[index].literal, chain.wants.cells[index].blank
    rule = last_rule(rules, predicate_of(literal))
    while rule != NONE:
        spend(planner, 1)
        if concludes(planner, rule, literal, blank):
            first_need = chain.needs.count
            for goal in body_of(rules, rule):
                if goal.predicate == EQUAL:
                    continue
                part, gaps = outline_of(layouts_of(planner), goal, planner.bindings)
                append(chain.needs, add_want(planner, part ^ (literal & DENIED), gaps, 1))
            if literal & DENIED:
                chain.needs.count = first_need
            blank_step(chain.steps, RULE, 0)
            _serve(chain, _add_option(planner, first_need, NO_SITE), index, BY_RULE)
        rule = rules.rules.cells[rule].earlier


@kernel
def judge(planner: Planner) -> int:
    """Guess how many steps the goal is from the imagined state, as though nothing were deleted.

    HOPELESS is no guess, but certain. It leaves each want's own distance set.
    """
    chain = planner.chain
    for want in live(chain.wants):
        want.shortfall = _shortfall(planner, want)
        want.distance = HOPELESS if want.shortfall else 0
    is_settled = False
    while not (is_settled or planner.out_of_fuel):
        is_settled = True
        pay_for_a_pass(planner)
        for index in range(chain.services.count - 1, -1, -1):
            service = chain.services.cells[index]
            want = chain.wants.cells[service.want]
            distance = (
                distance_to(chain, chain.options.cells[service.option]) if want.distance else 0
            )
            distance += _uses(chain, want, service.amount)
            if distance < want.distance:
                want.distance, is_settled = distance, False
    return distance_to(chain, chain.options.cells[0])


@kernel(inline=True)
def pay_for_a_pass(planner: Planner) -> None:
    """Over all the services."""
    spend(planner, 1 + planner.chain.services.count // 4)


@kernel(inline=True)
def _uses(chain: Chain, want: Want, amount: int) -> int:
    """A rule takes no step. But if the prover has failed, and would anywhere, one is missing."""
    if amount == BY_RULE:
        return 1 if want.blank == 0 and not chain.roams else 0
    return -(-want.shortfall // amount)


@kernel(inline=True)
def needs_of(chain: Chain, option: Option) -> Array[np.int32]:
    return window(chain.needs.cells, option.first_need, option.last_need - option.first_need)


@kernel(inline=True)
def distance_to(chain: Chain, option: Option) -> int:
    total = 0
    for need in needs_of(chain, option):
        if chain.wants.cells[need].distance == HOPELESS:
            return HOPELESS
        total += chain.wants.cells[need].distance
    return min(total, _FAR)


@kernel
def _shortfall(planner: Planner, want: Want) -> int:
    """By how many the imagined state misses a want. In doubt, by none."""
    literal, needed = want.literal, count_in(want.literal)
    if want.was_met or is_position(layouts_of(planner), literal & ~want.blank):
        return 0
    if want.blank:
        most = 0
        for supposed in live(planner.imagination.suppositions):
            if overlap(supposed.literal, literal, want.blank):
                most = max(most, count_said(supposed.literal))
        return max(needed - most, 0)
    if is_derived(planner, literal):
        return 0 if believes(planner, literal) else 1
    spend(planner, 1)
    count = count_believed(planner, literal)
    return max(count - needed + 1 if literal & DENIED else needed - count, 0)
