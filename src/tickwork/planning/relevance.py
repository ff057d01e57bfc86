"""What could matter to a goal, whatever the mind now believes. None of it costs fuel."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, push
from tickwork.core.kernel import Code, kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    Pattern,
    argument_of,
    is_counted,
    predicate_of,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.rules import NONE, body_of, derives, last_rule
from tickwork.logic.values import is_attribute, is_computed, is_condition
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.numeric import has_numbers, is_priced, may_read, read_by
from tickwork.planning.outlines import (
    Literals,
    bind_arguments,
    field_of,
    holdings,
    is_holding,
    is_position,
    outline_of,
    overlap,
    places_blank,
    write_pattern,
)
from tickwork.planning.planner import Planner, has_load_limit, layouts_of, repertoire, unbound
from tickwork.planning.queries import (
    concludes,
    is_any_said,
    is_numeric,
    is_volatile,
    load_of,
    serves,
)
from tickwork.planning.routing.ways import may_open
from tickwork.planning.schemas import PLACES, changers_of, conditions_of
from tickwork.planning.workspace import Bearings, Survey


class Part(Code):
    """How an outline comes to bear on a goal. They combine as bits."""

    NEED = 1
    """It is a part of the goal, or a step or a rule needs it."""
    COST = 2
    """A step's cost is worked out from it."""
    INPUT = 4
    """Some other number is."""


@kernel
def bears_on(planner: Planner, goal: Literals, literal: int) -> bool:
    """Whether a literal unifies with the goal, or with something that it regresses to.

    The mind's own position never does. What may open the terrain bears on any goal with a walk.
    """
    if is_position(layouts_of(planner), literal):
        return False
    survey = survey_of(planner, goal)
    for at in range(survey.first, survey.last):
        outline = planner.bearings.outlines.cells[at]
        is_travel = is_position(layouts_of(planner), outline.literal & ~outline.blank)
        if is_travel and may_open(planner, literal):
            return True
        if overlap(literal, outline.literal, outline.blank):
            is_fewer = is_counted(literal) and outline.literal & DENIED != 0
            if is_fewer or (literal ^ outline.literal) & DENIED == 0:
                return True
    return False


@kernel
def lacking(planner: Planner, goal: Literals, out: Vector[Pattern]) -> None:
    """What another mind might tell this one, to further a goal for which it has no plan.

    First come the patterns of which it knows no instance, then those that may have more.
    """
    out.count = 0
    survey = survey_of(planner, goal)
    is_laden = survey.first_riddance < survey.last and load_of(planner) > 0
    for is_known in (False, True):
        for at in range(survey.first, survey.last if is_laden else survey.first_riddance):
            outline = planner.bearings.outlines.cells[at]
            literal, blank = outline.literal, outline.blank
            is_askable = not (literal & DENIED or _is_about_self(planner, literal, blank))
            is_askable = is_askable and not is_condition(planner.prover.knowledge, literal)
            if (
                is_askable
                and is_any_said(planner, literal, blank) == is_known
                and (blank or not is_known)
            ):
                write_pattern(layouts_of(planner), literal, blank, push(out))


@kernel(inline=True)
def _is_about_self(planner: Planner, literal: int, blank: int) -> bool:
    layout = layouts_of(planner)[predicate_of(literal)]
    if layout.first_agent < 0 or field_of(layout, layout.first_agent) & blank:
        return False
    return argument_of(layout, literal, layout.first_agent) == SELF


@kernel
def survey_of(planner: Planner, goal: Literals) -> Survey:
    """The row is good until the next call."""
    cache, key = planner.bearings, repertoire(planner) ^ has_load_limit(planner)
    for literal in goal:
        key = blend(key, literal)
    index = lookup(cache.index, key)
    if index == MISSING:
        if cache.outlines.count + cache.surveys.count > planner.frames.room:
            cache.outlines.count = cache.surveys.count = cache.rivals.count = 0
            clear(cache.index)
        index = cache.surveys.count
        store(cache.index, key, index)
        survey = push(cache.surveys)
        survey.first, survey.last_step = cache.outlines.count, UNLIMITED
        survey.first_rival = cache.rivals.count
        survey.has_other_choices = survey.acts_from_afar = False
        _regress(planner, goal, survey)
        survey.last, survey.last_rival = cache.outlines.count, cache.rivals.count
    return cache.surveys.cells[index]


@kernel
def _regress(planner: Planner, goal: Literals, survey: Survey) -> None:
    cache, layouts = planner.bearings, layouts_of(planner)
    done, travels, gates, after_gates = cache.outlines.count, False, 0, 0
    clear(cache.seen)
    for literal in goal:
        _note(cache, literal, 0, Part.NEED)
    own, is_borne = cache.outlines.count, False
    survey.first_riddance = UNLIMITED
    while done < cache.outlines.count:
        literal, blank = cache.outlines.cells[done].literal, cache.outlines.cells[done].blank
        done += 1
        if done > survey.first_riddance and is_holding(layouts, literal) and not literal & DENIED:
            continue  # A mind does not fetch a thing in order to be rid of it.
        first = cache.rivals.count
        ways, quickest = _regress_outline(planner, done - 1, survey)
        # Walking is one way to be anywhere, and going round is one way past a gate.
        is_travel = is_position(layouts, literal & ~blank) or gates <= done - 1 < after_gates
        ways, schemas = ways + is_travel, cache.rivals.count - first
        # The ways to meet a step's comparison matter only when it fails, and `recall` says so then.
        is_own = done <= own or gates <= done - 1 < after_gates
        survey.has_other_choices |= ways > max(schemas, 1) and (
            is_own or not is_numeric(planner, literal)
        )
        if done <= own:
            survey.last_step = 0 if is_travel else min(survey.last_step, quickest)
        if is_position(layouts, literal & ~blank) and not travels:
            travels = True
            _note(cache, 0, places_blank(layouts), Part.NEED)
            gates = cache.outlines.count
            for part in planner.library.gate_literals:
                _note(cache, part, 0, Part.NEED)
            after_gates = cache.outlines.count
        is_borne |= has_load_limit(planner) and is_holding(layouts, literal)
        if done == cache.outlines.count < survey.first_riddance:
            survey.first_riddance = done
            if is_borne:
                held, things = holdings(layouts)
                _note(cache, held | DENIED, things, Part.NEED)
    survey.first_riddance = min(survey.first_riddance, done)
    for at in range(survey.first_rival, cache.rivals.count):
        outline = cache.outlines.cells[cache.rivals.cells[at].outline]
        cache.rivals.cells[at].part = lookup(cache.seen, blend(outline.literal, outline.blank))


@kernel
def _regress_outline(planner: Planner, index: int, survey: Survey) -> tuple[int, int]:
    """Returns how many schemas and rules could make it true, and the least that one would cost."""
    library, rules, ways, quickest = planner.library, planner.prover.rules, 0, UNLIMITED
    outline = planner.bearings.outlines.cells[index]
    literal, blank = outline.literal, outline.blank
    for changer in changers_of(library, literal, blank):
        if serves(planner, changer, literal, blank):
            action = library.actions.cells[changer.action]
            for pattern in conditions_of(library, changer.action):
                _note_pattern(planner, pattern, 0, Part.NEED)
            if has_numbers(library, changer.action):
                _note_numbers(planner, changer.action, survey)
            rival = push(planner.bearings.rivals)
            rival.action, rival.outline = changer.action, index
            least = 0 if is_priced(library, changer.action) else action.takes
            ways, quickest = ways + 1, min(quickest, least)
            survey.acts_from_afar |= is_position(layouts_of(planner), literal & ~blank)
            for slot in range(action.arity):
                survey.acts_from_afar |= action.sorts[slot] == PLACES and slot != ~action.site
    if is_computed(planner.prover.knowledge, literal):
        bind_arguments(layouts_of(planner), literal, blank, unbound(planner, ARITY))
        _note_reads(planner, may_read(library, predicate_of(literal)), ARITY, Part.INPUT)
        return 2, 0
    rule, can_sway = last_rule(rules, predicate_of(literal)), is_volatile(planner, literal)
    while rule != NONE:
        if concludes(planner, rule, literal, blank):
            ways, quickest = ways + can_sway, 0
            for goal in body_of(rules, rule):
                if goal.predicate != EQUAL:
                    part, gaps = outline_of(layouts_of(planner), goal, planner.bindings)
                    _note(planner.bearings, part ^ (literal & DENIED), gaps, Part.NEED)
        rule = rules.rules.cells[rule].earlier
    return ways, quickest


@kernel
def _note_numbers(planner: Planner, action: int, survey: Survey) -> None:
    library, arity = planner.library, planner.library.actions.cells[action].arity
    for transfer in cells(library.numbers.transfers, action):
        if library.patterns.cells[transfer.pattern].negated:
            _note_pattern(planner, library.patterns.cells[transfer.pattern], DENIED, Part.NEED)
    _note_reads(planner, read_by(library, action), arity, Part.INPUT)
    _note_reads(planner, cells(library.numbers.cost_reads, action), arity, Part.COST)
    for pattern in cells(library.numbers.cost_reads, action):
        survey.has_other_choices |= derives(planner.prover.rules, pattern.predicate) and not (
            is_attribute(planner.prover.knowledge, pattern.predicate << PREDICATE_SHIFT)
        )


@kernel
def _note_reads(planner: Planner, patterns: Array[Pattern], given: int, part: int) -> None:
    """A change either way in what a number is worked out from may help."""
    for slot in range(given, 2 * ARITY):
        planner.bindings[slot] = UNBOUND
    for pattern in patterns:
        _note_pattern(planner, pattern, 0, part)
        _note_pattern(planner, pattern, DENIED, part)


@kernel(inline=True)
def _note_pattern(planner: Planner, pattern: Pattern, denial: int, part: int) -> None:
    literal, blank = outline_of(layouts_of(planner), pattern, planner.bindings)
    _note(planner.bearings, literal ^ denial, blank, part)


@kernel
def _note(cache: Bearings, literal: int, blank: int, part: int) -> None:
    parts = lookup(cache.seen, blend(literal, blank))
    store(cache.seen, blend(literal, blank), part if parts == MISSING else part | parts)
    if parts == MISSING:
        outline = push(cache.outlines)
        outline.literal, outline.blank = literal, blank
