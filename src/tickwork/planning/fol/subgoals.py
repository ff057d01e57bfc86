"""The backward half of slow thought: what the goal regresses to, through schemas and rules.

Each **want** has the **options** that serve it, and each option has **needs** of further wants.
"""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live, push
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    INDEX,
    NO_FACT,
    PLACE,
    UNBOUND,
    BuiltIn,
    Pattern,
    is_counted,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.rules import body_of, last_rule
from tickwork.logic.values import is_attribute, is_computed
from tickwork.planning.count_effects import UNLIMITED, CountEffect, effect_on
from tickwork.planning.fol.binding import bind, is_presence, site_argument
from tickwork.planning.fol.state import ALL, FINISH, NONE, RULE, Measure, Option, SetbackCause
from tickwork.planning.fol.wants import (
    GOAL,
    add_need,
    add_want,
    fit_need,
    gain_from,
    held,
    is_met_comparison,
    needs_of,
    services_of,
    situate,
    want_for,
)
from tickwork.planning.keeping import does_harm, guards_of
from tickwork.planning.numeric import (
    has_amounts,
    has_numbers,
    is_priced,
    may_read,
    read_by,
    step_cost,
    works_against,
)
from tickwork.planning.outlines import (
    bind_arguments,
    is_holding,
    is_position,
    is_stock,
    outline_of,
    place_in,
    places_blank,
)
from tickwork.planning.planner import Planner, has_load_limit, layouts_of, spend, unbound
from tickwork.planning.queries import (
    can_effect,
    can_jump,
    concludes,
    is_derived,
    is_given,
    is_volatile,
    load_of,
    serves,
)
from tickwork.planning.schemas import (
    NO_SITE,
    Step,
    add_step,
    blank_step,
    changers_of,
    conditions_of,
    hash_step,
    site_of,
    tests_of,
)
from tickwork.planning.steps import destination, load_gain, unfold

FEW_GATES = 32
"""So many literals of gates are wanted from the start, in case they open a short cut. Others are
wanted only when there is no way round."""

MOST_HAULED = 1000
"""How much one plan adds to a stock, at most, for a mind that can carry any amount."""


@kernel
def begin_agenda(planner: Planner) -> None:
    agenda, layouts = planner.chain.agenda, layouts_of(planner)
    agenda.wants.count = agenda.options.count = agenda.steps.count = agenda.needs.count = 0
    agenda.shunned.count = 0
    agenda.services.count = agenda.is_narrowed = agenda.roams = planner.objects.count = 0
    agenda.bends_map = agenda.jumps = agenda.has_live_gates = agenda.compares = 0
    agenda.lighter, agenda.regressed, agenda.refusals.count = NONE, 1, 0
    agenda.dormant.count = agenda.is_roused = 0
    clear(agenda.want_index)
    clear(agenda.option_index)
    add_want(planner, 0, 0, Measure.ASSUMED)
    site = destination(planner, live(planner.chain.goal))
    for literal in live(planner.chain.goal):
        if literal & DENIED or not is_position(layouts, literal):
            _need_for_goal(planner, literal)
    blank_step(agenda.steps, FINISH, 0)
    _serve(planner, GOAL, _add_option(planner, 0, site, NONE), ALL)
    agenda.wants.cells[GOAL].last_service = 1
    if can_jump(planner):
        # That may be the only way to get somewhere.
        want_for(planner, 0, places_blank(layouts))
    for literal in planner.library.gate_literals:
        agenda.has_live_gates |= is_volatile(planner, literal) or is_position(layouts, literal)
        if len(planner.library.gate_literals) <= FEW_GATES:
            want_obstacle(planner, literal)


@kernel
def _need_for_goal(planner: Planner, literal: int) -> None:
    """A stock is worked on a load at a time, and any part of a load is worth the trip."""
    need = add_need(planner, literal, 0)
    want = planner.chain.agenda.wants.cells[need.want]
    if want.measure == Measure.COUNT and is_stock(literal):
        gap = min(need.level - held(planner, want), max(planner.carries, 1), MOST_HAULED)
        if gap > 0:
            need.level, need.extra = want.held + 1, gap - 1


@kernel
def want_obstacle(planner: Planner, literal: int) -> int:
    """The want of a literal that would open a way, or NONE if the mind cannot make it true."""
    agenda = planner.chain.agenda
    can_open = not is_given(planner, literal, 0)
    # A way that can be opened or shut makes it matter where any step is done.
    agenda.roams |= can_open or can_effect(planner, literal ^ DENIED, 0)
    agenda.bends_map |= can_open
    if not can_open:
        return NONE
    return add_need(planner, literal, 0).want


@kernel
def _add_option(planner: Planner, first_need: int, site: int, rule: int) -> int:
    """Complete the option whose step and needs have just been added."""
    agenda = planner.chain.agenda
    option = push(agenda.options)
    option.first_need, option.last_need = first_need, agenda.needs.count
    option.site, option.serves = site & INDEX if site >= 0 else NONE, NONE
    option.cost = option.load_gain = 0.0
    option.rule = rule
    option.varies = option.is_negotiable = option.is_cut_off = False
    return agenda.options.count - 1


@kernel
def _serve(planner: Planner, want: int, option: int, gain: float) -> None:
    agenda = planner.chain.agenda
    if agenda.options.cells[option].serves != want:
        agenda.options.cells[option].serves = want
        service = push(agenda.services)
        service.option, service.gain, service.version, service.barred = option, gain, NONE, NONE
        service.is_idle = False


@kernel
def _refuse(planner: Planner, want: int, action: int, rule: int, cause: int) -> None:
    agenda = planner.chain.agenda
    refusal = push(agenda.refusals)
    refusal.want, refusal.action, refusal.rule, refusal.cause = want, action, rule, cause
    refusal.literal, refusal.blank = agenda.lacked, agenda.lacked_blank


@kernel(inline=True)
def _note_lack(planner: Planner, want: int, action: int, rule: int) -> None:
    """After `bind`, if it has found nothing."""
    if planner.chain.agenda.candidates.count == 0 and planner.chain.agenda.lacked != NO_FACT:
        _refuse(planner, want, action, rule, SetbackCause.LACK)


@kernel(inline=True)
def has_more_to_regress(planner: Planner) -> bool:
    agenda = planner.chain.agenda
    return agenda.regressed < agenda.wants.count or bool(agenda.is_roused and agenda.dormant.count)


@kernel
def regress_next(planner: Planner) -> None:
    """Find the services of one more want, and so further wants.

    A comparison that holds is left dormant. Most never fail, and whatever changes their sides, as
    every chore changes one's energy, would fill the agenda for nothing.
    """
    agenda, knowledge = planner.chain.agenda, planner.prover.knowledge
    index, first = agenda.regressed, agenda.services.count
    if index < agenda.wants.count:
        agenda.regressed += 1
    else:
        agenda.dormant.count -= 1
        index = agenda.dormant.cells[agenda.dormant.count]
    want = agenda.wants.cells[index]
    literal, blank = want.literal, want.blank
    spend(planner, 1)
    want.is_dormant = not agenda.is_roused and is_met_comparison(planner, want)
    if want.is_dormant:
        append(agenda.dormant, index)
    elif is_computed(knowledge, literal):
        _find_changers_of_sides(planner, index)
    else:
        _find_steps(planner, index, literal, blank)
        if is_derived(planner, literal) and (blank or is_volatile(planner, literal)):
            _find_rules(planner, index)
    want = agenda.wants.cells[index]
    want.first_service, want.last_service = first, agenda.services.count
    for service in services_of(agenda, want):
        for need in needs_of(agenda, agenda.options.cells[service.option]):
            agenda.wants.cells[need.want].is_reread |= need.want <= index


@kernel
def _find_changers_of_sides(planner: Planner, index: int) -> None:
    """Any step that changes what a comparison reads may serve it. Trying it shows which way."""
    want, layouts = planner.chain.agenda.wants.cells[index], layouts_of(planner)
    literal, blank = want.literal, want.blank
    planner.chain.agenda.compares, is_local, is_indirect = True, False, False
    for pattern in may_read(planner.library, predicate_of(literal)):
        bindings = unbound(planner, 2 * ARITY)
        bind_arguments(layouts, literal, blank, bindings)
        cell, gaps = outline_of(layouts, pattern, bindings)
        for denial in range(2):
            _find_steps(planner, index, cell & ~DENIED | denial, gaps)
            if is_derived(planner, cell) and not is_attribute(planner.prover.knowledge, cell):
                want_for(planner, cell & ~DENIED | denial, gaps)
        is_indirect |= is_volatile(planner, cell)
        is_local |= is_position(layouts, cell & ~gaps)
    if is_local or is_indirect:
        # No one step serves it, but walking or a rule's body may. The search is left to find how.
        agenda = planner.chain.agenda
        agenda.roams |= is_local
        blank_step(agenda.steps, RULE, 0)
        option = _add_option(planner, agenda.needs.count, NO_SITE, NONE)
        agenda.options.cells[option].cost = planner.pace
        _serve(planner, index, option, 1.0)


@kernel
def _find_steps(planner: Planner, want: int, literal: int, blank: int) -> None:
    agenda = planner.chain.agenda
    wanted = agenda.wants.cells[want].literal
    for changer in changers_of(planner.library, literal, blank):
        if is_computed(planner.prover.knowledge, wanted) and works_against(
            planner.library, changer, wanted
        ):
            continue
        if serves(planner, changer, literal, blank):
            add_step(planner.partials, changer.action, planner.bindings)
            bind(planner, conditions_of(planner.library, changer.action))
            _note_lack(planner, want, changer.action, NONE)
            for index in range(agenda.candidates.count):
                _consider_step(planner, want, agenda.candidates.cells[index])


@kernel
def _consider_step(planner: Planner, index: int, step: Step) -> None:
    agenda = planner.chain.agenda
    spend(planner, 1)
    if not unfold(planner, situate(planner, step)):
        is_roaming = site_of(planner.library, step.action, step.arguments) == UNBOUND
        if not (is_roaming and len(tests_of(planner.library, step.action))):
            return
    key = hash_step(step)
    option = lookup(agenda.option_index, key)
    if option == MISSING:
        is_fixed = not has_numbers(planner.library, step.action)
        is_heavy = is_fixed and _is_unbearable(planner)
        if is_heavy or (is_fixed and does_harm(planner, False)):
            _refuse(
                planner,
                index,
                step.action,
                NONE,
                SetbackCause.LOAD if is_heavy else SetbackCause.HARM,
            )
            return
        option = _adopt_step(planner, step)
        store(agenda.option_index, key, option)
    want, gain = agenda.wants.cells[index], ALL
    if want.measure == Measure.COUNT:
        gain = gain_from(want, effect_on(planner.unfolded, subject_of(want.literal)))
    if gain > 0 or has_amounts(planner.library, step.action):
        _serve(planner, index, option, gain)


@kernel
def _adopt_step(planner: Planner, step: Step) -> int:
    """Make an option of a step that has been unfolded."""
    agenda, library = planner.chain.agenda, planner.library
    first_need = agenda.needs.count
    site = site_of(library, step.action, step.arguments)
    for effect in live(planner.unfolded):
        if is_position(layouts_of(planner), effect.subject):
            _heed_position(planner, effect, site)
        elif site == UNBOUND and layouts_of(planner)[predicate_of(effect.subject)].first_place >= 0:
            # Where it is done decides which fact it changes. Only a put is the same anywhere.
            agenda.roams |= effect.changes and (effect.gain <= 0 or _clears_a_stock(planner))
            _add_needs(planner, effect, False, not effect.changes)
        else:
            _add_needs(planner, effect, has_amounts(library, step.action), True)
    agenda.roams |= site == UNBOUND and len(tests_of(library, step.action)) > 0
    append(agenda.steps, step)
    index = _add_option(planner, first_need, site, NONE)
    option = agenda.options.cells[index]
    option.cost, option.load_gain = step_cost(planner, situate(planner, step)), load_gain(planner)
    option.varies = has_amounts(library, step.action) or is_priced(library, step.action)
    if has_numbers(library, step.action):
        _want_inputs(planner, option, step)
    return index


@kernel(inline=True)
def _clears_a_stock(planner: Planner) -> bool:
    """Whether any of the mind's goals might object to a put."""
    objects = False
    for guard in guards_of(planner):
        goal = planner.library.patterns.cells[guard.goal]
        objects |= goal.predicate == BuiltIn.AT_THING and goal.negated
    return objects


@kernel(inline=True)
def _heed_position(planner: Planner, effect: CountEffect, site: int) -> None:
    agenda, place = planner.chain.agenda, place_in(layouts_of(planner), effect.subject)
    is_site = PLACE + place == site or (site == UNBOUND and place == planner.here)
    agenda.roams |= effect.least > 0 and not is_site
    if effect.most == 0:
        append(agenda.shunned, place)
    agenda.jumps |= effect.changes
    agenda.bends_map |= effect.changes


@kernel
def _add_needs(planner: Planner, effect: CountEffect, may_vary: bool, applies: bool) -> None:
    """An amount that is computed may be 0 now and more later, so it is a need all the same."""
    agenda = planner.chain.agenda
    is_needed = effect.least > 0 or (may_vary and effect.changes and is_counted(effect.subject))
    if is_needed and applies:
        literal = with_count(effect.subject, max(effect.least, 1))
        fit_need(agenda, add_need(planner, literal, 0), effect)
    if effect.most < UNLIMITED and applies:
        literal = with_count(effect.subject, effect.most + 1) | DENIED
        fit_need(agenda, add_need(planner, literal, 0), effect)


@kernel
def _is_unbearable(planner: Planner) -> bool:
    """Whether what `planner.unfolded` need, or leave, is more than the mind could ever carry."""
    if not has_load_limit(planner):
        return False
    load, gain = 0, load_gain(planner)
    for effect in live(planner.unfolded):
        load += effect.least if is_holding(layouts_of(planner), effect.subject) else 0
    return load + max(gain, 0) > max(planner.carries, load_of(planner) if gain <= 0 else 0)


@kernel
def _want_inputs(planner: Planner, option: Option, step: Step) -> None:
    """Whatever changes a step's amounts or its cost is worth the search's notice."""
    planner.chain.agenda.compares = True
    for pattern in read_by(planner.library, step.action):
        bindings = unbound(planner, 2 * ARITY)
        copy_cells(bindings, 0, step.arguments, 0, ARITY)
        cell, blank = outline_of(layouts_of(planner), pattern, bindings)
        for denial in range(1 if is_attribute(planner.prover.knowledge, cell) else 2):
            if not is_given(planner, cell & ~DENIED | denial, blank):
                want_for(planner, cell & ~DENIED | denial, blank)
                option.is_negotiable = True


@kernel
def _find_rules(planner: Planner, index: int) -> None:
    """A conclusion is reached by the whole of a rule's body, and undone by undoing any of it."""
    agenda, rules = planner.chain.agenda, planner.prover.rules
    literal, blank = agenda.wants.cells[index].literal, agenda.wants.cells[index].blank
    rule = last_rule(rules, predicate_of(literal))
    while rule != NONE:
        spend(planner, 1)
        if concludes(planner, rule, literal, blank):
            slots = rules.rules.cells[rule].slots
            if literal & DENIED or slots > ARITY:
                _serve_by_parts(planner, index, rule, literal & DENIED)
            else:
                start = blank_step(planner.partials, RULE, 0)
                copy_cells(start.arguments, 0, planner.bindings, 0, slots)
                bind(planner, _flat_body(planner, rule))
                _note_lack(planner, index, RULE, rule)
                for at in range(agenda.candidates.count):
                    _adopt_rule(planner, index, rule, agenda.candidates.cells[at])
        rule = rules.rules.cells[rule].earlier


@kernel
def _flat_body(planner: Planner, rule: int) -> Array[Pattern]:
    """The goals of a rule that are plain literals."""
    body = planner.chain.agenda.body
    body.count = 0
    for goal in body_of(planner.prover.rules, rule):
        if goal.predicate != EQUAL and goal.first_shape == goal.last_shape:
            pattern = push(body)
            pattern.predicate, pattern.negated = goal.predicate, goal.negated
            copy_cells(pattern.arguments, 0, goal.arguments, 0, ARITY)
    return live(body)


@kernel
def _serve_by_parts(planner: Planner, want: int, rule: int, denial: int) -> None:
    """Make an option of each goal of a rule, as though that one were enough."""
    agenda = planner.chain.agenda
    for pattern in _flat_body(planner, rule):
        part, gaps = outline_of(layouts_of(planner), pattern, planner.bindings)
        add_need(planner, part ^ denial, gaps)
        blank_step(agenda.steps, RULE, 0)
        _serve(planner, want, _add_option(planner, agenda.needs.count - 1, NO_SITE, rule), ALL)


@kernel
def _adopt_rule(planner: Planner, want: int, rule: int, instance: Step) -> None:
    agenda, key = planner.chain.agenda, blend(hash_step(instance), rule)
    option = lookup(agenda.option_index, key)
    if option == MISSING:
        first_need, argument = agenda.needs.count, site_argument(live(agenda.body), instance)
        for pattern in live(agenda.body):
            part, gaps = outline_of(layouts_of(planner), pattern, instance.arguments)
            is_site = is_presence(pattern, instance) and pattern.arguments[1] == argument
            if not is_site and (gaps or not is_given(planner, part, 0)):
                add_need(planner, part, gaps)
        append(agenda.steps, instance)
        site = instance.arguments[~argument] if NO_SITE < argument < 0 else argument
        option = _add_option(planner, first_need, site, rule)
        store(agenda.option_index, key, option)
    _serve(planner, want, option, ALL)
