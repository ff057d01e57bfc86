"""Step 4 of the tick: filters drop, rewrite or invent percepts. The mind cannot tell."""

import numpy as np

from tickwork.core.containers.vector import append, live, refill
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, NO_FACT, SELF, ground, predicate_of, substitute
from tickwork.core.rows import Array
from tickwork.embodiment.state import Filter, Worker, atom_of
from tickwork.logic.knowledge import FRESH, OUT_OF_VIEW
from tickwork.minds.beliefs.conditions import shows, unbound
from tickwork.minds.beliefs.store import where, whose
from tickwork.minds.state import Percept, has_literal
from tickwork.minds.traits import BODY, NONE
from tickwork.truth.query.row_eval import satisfies


@kernel(short_loops=True)
def filter_all(worker: Worker) -> None:
    senses, percepts, filtered = worker.bodies.senses, worker.context.percepts, worker.filtered
    for index in range(len(senses.filters)):
        filtered.count = 0
        for percept in live(percepts):
            is_affected = senses.affects[index, worker.bodies.minds.rows[percept.mind].temperament]
            is_fact = has_literal(percept.form) and percept.literal >= 0
            if not (is_affected and is_fact and _rewrite(worker, senses.filters[index], percept)):
                append(filtered, percept)
        refill(percepts, live(filtered))


@kernel
def _rewrite(worker: Worker, rule: Filter, percept: Percept) -> bool:
    """When what was rewritten ends, so does what it was rewritten as."""
    layouts, patterns = worker.context.knowledge.layouts, worker.bodies.senses.patterns
    agent = atom_of(worker.bodies, worker.bodies.rows[percept.mind])
    literal = substitute(layouts, percept.literal, SELF, agent)
    has_ended = literal & DENIED != 0 and not patterns[rule.trigger].negated
    bindings = unbound(worker.bindings, rule.variables)
    bindings[0] = agent
    if not shows(layouts, patterns[rule.trigger], literal - has_ended, bindings):
        return False
    if not _holds(worker, rule.condition, bindings):
        return False
    for pattern in window(patterns, rule.trigger + 1, rule.stop - rule.trigger - 1):
        becomes = ground(layouts, pattern, bindings)
        if becomes != NO_FACT and not (has_ended and pattern.negated):
            append(worker.filtered, percept)
            made = worker.filtered.cells[worker.filtered.count - 1]
            made.literal = substitute(layouts, becomes, agent, SELF) | has_ended
            settle_age(worker, made)
    return True


@kernel(inline=True)
def _holds(worker: Worker, condition: int, bindings: Array[np.int32]) -> bool:
    return condition == NONE or satisfies(worker.scratch, condition, bindings)


@kernel
def settle_age(worker: Worker, percept: Percept) -> None:
    """A percept that lies outside the view it came with must age, since nothing will end it."""
    context, literal = worker.context, percept.literal
    if percept.sense == BODY:
        belongs = whose(context, literal) == SELF
    else:
        is_there = where(context, literal) == NONE or where(context, literal) == percept.place
        belongs = is_there and whose(context, literal) != SELF
    if percept.tick == FRESH and not (
        belongs and context.traits.covers[percept.sense, predicate_of(literal)]
    ):
        percept.tick, percept.place = context.minds.tick, OUT_OF_VIEW
