"""Step 4 of the tick: filters drop, rewrite or invent percepts. The mind cannot tell."""

import numpy as np

from tickwork.agents.border import Filter, Lane, atom_of
from tickwork.core.kernel import kernel
from tickwork.core.machine_ops import copy_cells, window
from tickwork.core.rows import Array
from tickwork.core.terms import DENIED, NO_FACT, SELF, ground, predicate_of, substitute
from tickwork.core.vector import append, live, reserve
from tickwork.logic.knowledge import FRESH
from tickwork.minds.beliefs import where, whose
from tickwork.minds.conditions import shows, unbound
from tickwork.minds.state import Percept, Seen
from tickwork.minds.traits import BODY, NONE
from tickwork.minds.views import place_of
from tickwork.truth.checks import satisfies


@kernel(short_loops=True)
def filter_all(lane: Lane) -> None:
    senses, percepts, filtered = lane.border.senses, lane.head.percepts, lane.filtered
    for index in range(len(senses.filters)):
        filtered.count = 0
        for percept in live(percepts):
            is_affected = senses.affects[index, lane.border.minds.rows[percept.mind].temperament]
            is_fact = percept.form < Seen.VIEW and percept.literal >= 0
            if not (is_affected and is_fact and _rewrite(lane, senses.filters[index], percept)):
                append(filtered, percept)
        percepts.count = 0
        reserve(percepts, filtered.count)
        copy_cells(percepts.cells, 0, filtered.cells, 0, filtered.count)
        percepts.count = filtered.count


@kernel
def _rewrite(lane: Lane, rule: Filter, percept: Percept) -> bool:
    """When what was rewritten ends, so does what it was rewritten as."""
    layouts, patterns = lane.head.knowledge.layouts, lane.border.senses.patterns
    agent = atom_of(lane.border, lane.border.rows[percept.mind])
    literal = substitute(layouts, percept.literal, SELF, agent)
    has_ended = literal & DENIED != 0 and not patterns[rule.trigger].negated
    bindings = unbound(lane.bindings, rule.variables)
    bindings[0] = agent
    if not shows(layouts, patterns[rule.trigger], literal - has_ended, bindings):
        return False
    if not _holds(lane, rule.condition, bindings):
        return False
    for pattern in window(patterns, rule.trigger + 1, rule.stop - rule.trigger - 1):
        becomes = ground(layouts, pattern, bindings)
        if becomes != NO_FACT and not (has_ended and pattern.negated):
            append(lane.filtered, percept)
            made = lane.filtered.cells[lane.filtered.count - 1]
            made.literal = substitute(layouts, becomes, agent, SELF) | has_ended
            settle_stamp(lane, made)
    return True


@kernel(inline=True)
def _holds(lane: Lane, condition: int, bindings: Array[np.int32]) -> bool:
    return condition == NONE or satisfies(lane.border.truth, lane.scratch, condition, bindings)


@kernel
def settle_stamp(lane: Lane, percept: Percept) -> None:
    """A percept that lies outside the view it came with must age, since nothing will end it."""
    head, literal = lane.head, percept.literal
    if percept.sense == BODY:
        belongs = whose(head, literal) == SELF
    else:
        is_there = where(head, literal) == NONE or where(head, literal) == place_of(percept.stamp)
        belongs = is_there and whose(head, literal) != SELF
    if percept.stamp >= FRESH and not (
        belongs and head.traits.covers[percept.sense, predicate_of(literal)]
    ):
        percept.stamp = head.minds.tick
