"""Wants and options, and what they come to in the state that is imagined."""

from tickwork.core.containers.hashmap import MISSING, lookup, store
from tickwork.core.containers.vector import live, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    PLACE,
    UNBOUND,
    count_in,
    is_counted,
    subject_of,
    with_count,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.values import has_evaluator, is_attribute, is_computed, shortfall
from tickwork.planning.count_effects import CountEffect, count_after, effect_on
from tickwork.planning.fol.simulate import go_back, is_supposed, perform, remember
from tickwork.planning.fol.state import (
    ALL,
    HOPELESS,
    NONE,
    RULE,
    Agenda,
    Measure,
    Option,
    Requirement,
    Service,
    Want,
)
from tickwork.planning.keeping import amount_kept
from tickwork.planning.numeric import step_cost
from tickwork.planning.outlines import is_holding, is_position
from tickwork.planning.planner import Planner, layouts_of, spend
from tickwork.planning.queries import believes, count_believed, is_any_said, is_derived, is_numeric
from tickwork.planning.schemas import NO_SITE, Step
from tickwork.planning.steps import load_gain, unfold

GOAL = 0
"""The want, the service and the option of finishing."""


@kernel(inline=True)
def needs_of(agenda: Agenda, option: Option) -> Array[Requirement]:
    return window(agenda.needs.cells, option.first_need, option.last_need - option.first_need)


@kernel(inline=True)
def services_of(agenda: Agenda, want: Want) -> Array[Service]:
    return window(agenda.services.cells, want.first_service, want.last_service - want.first_service)


@kernel
def _measure_of(planner: Planner, literal: int, blank: int) -> int:
    knowledge = planner.prover.knowledge
    if is_position(layouts_of(planner), literal & ~blank) or is_attribute(knowledge, literal):
        return Measure.ASSUMED
    if blank:
        return Measure.ASSUMED if literal & DENIED or is_derived(planner, literal) else Measure.ANY
    if is_computed(knowledge, literal):
        return Measure.COMPARISON
    return Measure.CONCLUSION if is_derived(planner, literal) else Measure.COUNT


@kernel(inline=True)
def count_key(literal: int) -> int:
    """Needs for different counts of one thing share a want."""
    return blend(with_count(literal, 1) | literal & DENIED, 0)


@kernel
def want_for(planner: Planner, literal: int, blank: int) -> int:
    """The index of an outline's want, which is added to the agenda if it is new."""
    agenda, measure = planner.chain.agenda, _measure_of(planner, literal, blank)
    key = count_key(literal) if measure == Measure.COUNT else blend(literal, blank)
    index = lookup(agenda.want_index, key)
    if index == MISSING:
        index = agenda.wants.count
        store(agenda.want_index, key, index)
        add_want(planner, literal, blank, measure)
    return index


@kernel
def add_want(planner: Planner, literal: int, blank: int, measure: int) -> None:
    want = push(planner.chain.agenda.wants)
    want.literal, want.blank, want.measure, want.version = literal, blank, measure, NONE
    want.first_service = want.last_service = 0
    want.most, want.plenty, want.is_pursued, want.is_dormant = -HOPELESS, 0.0, False, False
    want.real, want.is_reread = NONE, False
    is_count = measure == Measure.COUNT and not literal & DENIED
    want.is_borne = is_count and is_holding(layouts_of(planner), literal)
    want.reserved = amount_kept(planner, literal) if is_count else 0


@kernel
def add_need(planner: Planner, literal: int, blank: int) -> Requirement:
    """Have the option that is being made need a literal. The row is good until the next call."""
    agenda, index = planner.chain.agenda, want_for(planner, literal, blank)
    need, want = push(agenda.needs), agenda.wants.cells[index]
    need.want, need.level, need.taken, need.extra = index, 1.0, 0.0, 0.0
    if want.measure == Measure.COUNT:
        need.level = 1 - count_in(literal) if literal & DENIED else count_in(literal)
    elif want.measure == Measure.COMPARISON:
        need.level = 0.0
    want.most = max(want.most, need.level)
    agenda.roams |= is_position(layouts_of(planner), literal & ~blank)
    return need


@kernel
def fit_need(agenda: Agenda, need: Requirement, effect: CountEffect) -> None:
    """Set what a step needs of a count, and takes from it, by its effect."""
    want = agenda.wants.cells[need.want]
    if want.measure == Measure.COUNT and is_counted(want.literal):
        is_fewer = want.literal & DENIED != 0
        need.level = -effect.most if is_fewer else effect.least
        need.taken = max(effect.gain if is_fewer else -effect.gain, 0)
        want.most = max(want.most, need.level)


@kernel(inline=True)
def held(planner: Planner, want: Want) -> float:
    if want.version != planner.chain.version:
        want.held, want.version = _take_stock(planner, want), planner.chain.version
    return want.held


@kernel
def _take_stock(planner: Planner, want: Want) -> float:
    if want.measure == Measure.COUNT:
        count = _count_of(planner, want)
        return -count if want.literal & DENIED else count
    if want.measure == Measure.COMPARISON or want.measure == Measure.CONCLUSION:
        level = _level_of(planner, want)
        if want.is_dormant and level < _level_when_met(want):
            planner.chain.agenda.is_roused = planner.chain.must_restart = True
        return level
    return 1.0 * (want.measure == Measure.ASSUMED or is_any_said(planner, want.literal, want.blank))


@kernel(inline=True)
def _count_of(planner: Planner, want: Want) -> float:
    """A step changes few counts. The rest are looked up once in a thought."""
    if is_supposed(planner, want.literal):
        return float(count_believed(planner, want.literal))
    if want.real == NONE:
        want.real = count_believed(planner, want.literal)
    return want.real


@kernel(inline=True)
def _level_of(planner: Planner, want: Want) -> float:
    if want.measure == Measure.CONCLUSION:
        return 1.0 * believes(planner, want.literal)
    spend(planner, 1)
    return -shortfall(planner.prover.knowledge, want.literal)


@kernel(inline=True)
def _level_when_met(want: Want) -> float:
    return 1.0 if want.measure == Measure.CONCLUSION else 0.0


@kernel
def is_met_comparison(planner: Planner, want: Want) -> bool:
    """Or a conclusion that rests on one."""
    is_tested = want.measure == Measure.COMPARISON or want.measure == Measure.CONCLUSION
    is_tested = is_tested and is_numeric(planner, want.literal)
    return is_tested and held(planner, want) >= _level_when_met(want)


@kernel(inline=True)
def target(want: Want, need: Requirement, uses: float) -> float:
    """The level at which there is enough for so many uses, beside what is reserved."""
    return need.level + (uses - 1) * need.taken + (want.reserved if need.taken else 0.0)


@kernel
def situate(planner: Planner, step: Step) -> Step:
    """A copy of a step, good until the next call, that is done here if its site was open."""
    planner.situated[0] = step
    copy, site = planner.situated[0], planner.library.actions.cells[step.action].site
    if NO_SITE < site < 0 and copy.arguments[~site] == UNBOUND:
        copy.arguments[~site] = PLACE + planner.here
    return copy


@kernel
def gain_from(want: Want, effect: CountEffect) -> float:
    """How far one use of a step moves a count the way that is wanted."""
    if not is_counted(want.literal):
        is_denied = want.literal & DENIED
        return ALL if count_after(effect, is_denied) != is_denied else 0.0
    if want.literal & DENIED:
        return ALL if effect.ceiling <= MOST_COUNT else float(-effect.gain)
    return ALL if effect.floor > max(effect.gain, 0) else float(effect.gain)


@kernel(inline=True)
def refresh(planner: Planner, want: Want, service: Service) -> None:
    """Bring a service that depends on numbers up to date with the imagined state."""
    agenda = planner.chain.agenda
    if not has_evaluator(planner.prover.knowledge):
        return
    varies = agenda.options.cells[service.option].varies or (
        want.measure == Measure.COMPARISON and agenda.steps.cells[service.option].action != RULE
    )
    if varies and service.version != planner.chain.version:
        _recompute(planner, want, service)


@kernel
def _recompute(planner: Planner, want: Want, service: Service) -> None:
    """An amount that comes to nothing now may be all that is wanted once the needs are met."""
    version, step = planner.chain.version, reprice(planner, service.option)
    service.version, service.gain, service.is_idle = version, ALL, False
    if want.measure == Measure.COUNT and is_counted(want.literal):
        gain = gain_from(want, effect_on(planner.unfolded, subject_of(want.literal)))
        service.gain = gain if gain != 0 else ALL
    elif want.measure == Measure.COMPARISON and held(planner, want) < 0:
        remember(planner)
        perform(planner, step)
        service.gain = -shortfall(planner.prover.knowledge, want.literal) - want.held
        service.is_idle = service.gain == 0
        spend(planner, 2 + planner.imagination.suppositions.count // 4)
        go_back(planner, version)


@kernel
def reprice(planner: Planner, index: int) -> Step:
    """Unfold an option's step, and work out its cost and its amounts in the imagined state."""
    agenda = planner.chain.agenda
    option, step = agenda.options.cells[index], situate(planner, agenda.steps.cells[index])
    spend(planner, 1)
    unfold(planner, step)
    option.cost, option.load_gain = step_cost(planner, step), load_gain(planner)
    for need in needs_of(agenda, option):
        subject = subject_of(agenda.wants.cells[need.want].literal)
        for effect in live(planner.unfolded):
            if effect.subject == subject:
                fit_need(agenda, need, effect)
    return step
