"""What could matter to a goal, whatever the mind now believes. None of it costs fuel."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    SELF,
    Pattern,
    argument_of,
    is_counted,
    predicate_of,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.rules import NONE, body_of, last_rule
from tickwork.planning.count_effects import UNLIMITED
from tickwork.planning.outlines import (
    Literals,
    Outline,
    field_of,
    holdings,
    is_holding,
    is_position,
    outline_of,
    overlap,
    places_blank,
    write_pattern,
)
from tickwork.planning.planner import Planner, layouts_of, repertoire
from tickwork.planning.queries import concludes, is_any_said, serves
from tickwork.planning.schemas import changers_of, conditions_of
from tickwork.planning.workspace import Bearings


@kernel
def bears_on(planner: Planner, goal: Literals, literal: int) -> bool:
    """Whether a literal unifies with the goal, or with something that it regresses to.

    The mind's own position never does.
    """
    if is_position(layouts_of(planner), literal):
        return False
    for outline in _bearings(planner, goal):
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
    for is_known in (False, True):
        for outline in _bearings(planner, goal):
            literal, blank = outline.literal, outline.blank
            is_askable = not (literal & DENIED or _is_about_self(planner, literal, blank))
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
def _bearings(planner: Planner, goal: Literals) -> Array[Outline]:
    cache, key = planner.bearings, repertoire(planner) ^ (planner.carries < UNLIMITED)
    for literal in goal:
        key = blend(key, literal)
    index = lookup(cache.index, key)
    if index == MISSING:
        if cache.outlines.count + cache.starts.count > planner.frames.room:
            cache.outlines.count = cache.starts.count = 0
            clear(cache.index)
        index = cache.starts.count
        store(cache.index, key, index)
        append(cache.starts, cache.outlines.count)
        _regress(planner, goal)
        append(cache.starts, cache.outlines.count)
    start = cache.starts.cells[index]
    return window(cache.outlines.cells, start, cache.starts.cells[index + 1] - start)


@kernel
def _regress(planner: Planner, goal: Literals) -> None:
    cache, layouts = planner.bearings, layouts_of(planner)
    done, travels = cache.outlines.count, False
    clear(cache.seen)
    for literal in goal:
        _note(cache, literal, 0)
    while done < cache.outlines.count:
        literal, blank = cache.outlines.cells[done].literal, cache.outlines.cells[done].blank
        done += 1
        _regress_outline(planner, literal, blank)
        if is_position(layouts, literal & ~blank) and not travels:
            travels = True
            _note(cache, 0, places_blank(layouts))
            for part in planner.library.gate_literals:
                _note(cache, part, 0)
        if planner.carries < UNLIMITED and is_holding(layouts, literal):
            held, things = holdings(layouts)
            _note(cache, held | DENIED, things)


@kernel
def _regress_outline(planner: Planner, literal: int, blank: int) -> None:
    layouts, rules = layouts_of(planner), planner.prover.rules
    for changer in changers_of(planner.library, literal):
        if serves(planner, changer, literal, blank):
            for pattern in conditions_of(planner.library, changer.action):
                part, gaps = outline_of(layouts, pattern, planner.bindings)
                _note(planner.bearings, part, gaps)
    rule = last_rule(rules, predicate_of(literal))
    while rule != NONE:
        if concludes(planner, rule, literal, blank):
            for goal in body_of(rules, rule):
                if goal.predicate == EQUAL:
                    continue
                part, gaps = outline_of(layouts, goal, planner.bindings)
                _note(planner.bearings, part ^ (literal & DENIED), gaps)
        rule = rules.rules.cells[rule].earlier


@kernel
def _note(cache: Bearings, literal: int, blank: int) -> None:
    if lookup(cache.seen, blend(literal, blank)) == MISSING:
        store(cache.seen, blend(literal, blank), 0)
        outline = push(cache.outlines)
        outline.literal, outline.blank = literal, blank
