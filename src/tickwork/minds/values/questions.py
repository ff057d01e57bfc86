"""The back end for beliefs: it runs a formula, and answers the machine from what one mind believes.

Beliefs call the mind `self`, but a formula may also name it. So inside the machine the mind goes by
its own atom, which is exchanged for SELF in each question and back again in each answer.
"""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.jit.late import Late
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    PLACE,
    SELF,
    UNBOUND,
    BuiltIn,
    Pattern,
    predicate_of,
    resolve,
    subject_of,
    substitute,
)
from tickwork.core.random import stream
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.flow.graph import UNGATED
from tickwork.flow.ways import ways_from
from tickwork.language.machine import FIRST_LISTING, FIRST_QUESTION, ExpressionMachine, Op, reply
from tickwork.language.scalars import Scalar, no_value, of_word, whole
from tickwork.logic.facts import asserted
from tickwork.logic.knowledge import testimony
from tickwork.logic.prover import Proof, Prover, instances, prove
from tickwork.logic.rules import NONE, derives
from tickwork.logic.values import is_attribute
from tickwork.minds.beliefs.conditions import fuel_for_condition
from tickwork.minds.beliefs.store import where, whose
from tickwork.minds.beliefs.views import is_in_view
from tickwork.minds.context import MindContext
from tickwork.minds.values.store import (
    believed_count,
    believed_word,
    is_real,
    testimony_on,
    value_strength,
)
from tickwork.minds.values.vicinity import Vicinity, consult_chart, is_around, places_around
from tickwork.planning.routing.ways import is_passable, length_into, paths_from


class Evaluator(Tables):
    """One for each thread, and a further one for each formula that can run inside another."""

    context: MindContext
    machine: ExpressionMachine
    caller: Prover
    """The prover that asks, to which it gives answers and links."""
    prover: Prover
    """For what its own questions need of rules."""
    deeper: Late
    is_busy: int
    is_outermost: int
    cites: int
    draws_afresh: int
    pattern: Array[Pattern]
    atoms: Array[np.int32]
    found: Vector[np.int64]
    reached: HashMap
    vicinity: Vicinity


@kernel(inline=True)
def own_atom(context: MindContext) -> int:
    return FIRST_AGENT + int(context.minds.rows[context.slot].id)


@kernel(inline=True)
def as_named(context: MindContext, atom: int) -> int:
    return own_atom(context) if atom == SELF else atom


@kernel(inline=True)
def as_felt(context: MindContext, atom: int) -> int:
    return SELF if atom == own_atom(context) else atom


@kernel
def answer_all(evaluator: Evaluator, question: int) -> bool:
    """Go on until the machine has no more questions, and return whether it found a solution."""
    while question >= FIRST_QUESTION:
        if question >= FIRST_LISTING:
            _list(evaluator, question)
            answer = no_value()
        elif question == Op.VALUE or question == Op.AMOUNT or question == Op.FACT:
            answer = _read(evaluator, question)
        else:
            answer = _answer(evaluator, question)
        question = reply(evaluator.machine, answer)
    return question == Op.HOLDS


@kernel(inline=True)
def _literal_asked(evaluator: Evaluator) -> int:
    context = evaluator.context
    literal = evaluator.machine.literal
    if context.knowledge.layouts[predicate_of(literal)].first_agent >= 0:
        literal = substitute(context.knowledge.layouts, literal, own_atom(context), SELF)
    append(context.knowledge.cells_read, subject_of(literal))
    return literal


@kernel(inline=True)
def _read(evaluator: Evaluator, question: int) -> Scalar:
    context, literal = evaluator.context, _literal_asked(evaluator)
    if question == Op.VALUE:
        if evaluator.cites:
            cite_value(evaluator, literal)
        return of_word(believed_word(context, literal), is_real(context, literal))
    if question == Op.FACT:
        return whole(int(_is_believed(evaluator, literal)))
    count = believed_count(context, subject_of(literal))
    # A rule can say that there are some, though not how many.
    is_open = count == 0 and derives(evaluator.prover.rules, predicate_of(literal))
    is_some = (is_open or evaluator.cites != 0) and _is_believed(evaluator, literal)
    return whole(max(count, int(is_some)))


@kernel(inline=True)
def _refuel(evaluator: Evaluator) -> None:
    evaluator.prover.fuel = fuel_for_condition(evaluator.context.knowledge)


@kernel
def _is_believed(evaluator: Evaluator, literal: int) -> bool:
    _refuel(evaluator)
    is_proved = prove(evaluator.prover, literal) == Proof.PROVED
    if evaluator.cites:
        if not is_proved:
            prove(evaluator.prover, literal ^ DENIED)
        for link in live(evaluator.prover.support):
            if not _is_cited(evaluator, link.literal):
                append(evaluator.caller.support, link)
    return is_proved


@kernel(inline=True)
def _is_cited(evaluator: Evaluator, literal: int) -> bool:
    is_cited = False
    for link in live(evaluator.caller.support):
        is_cited |= link.literal == literal
    return is_cited


@kernel
def cite_value(evaluator: Evaluator, cell: int) -> bool:
    """Add the belief about a cell to the caller's support, and return whether there is one."""
    said = testimony_on(evaluator.context, cell)
    if len(said) and not _is_cited(evaluator, cell):
        link = push(evaluator.caller.support)
        link.literal, link.rule, link.depth = cell, NONE, 0
        link.source, link.tick = said[0].source, said[0].tick
        link.strength = value_strength(evaluator.context, said[0])
    return len(said) > 0


@kernel(inline=True)
def _now(context: MindContext) -> int:
    """In a resumed thought, it is the tick on which that began."""
    return context.knowledge.horizon + context.knowledge.memory


@kernel
def _answer(evaluator: Evaluator, question: int) -> Scalar:
    context, machine = evaluator.context, evaluator.machine
    if question == Op.AGE:
        return whole(_age(context, _literal_asked(evaluator)))
    if question == Op.TOTAL:
        return whole(_total(evaluator, machine.one))
    if question == Op.PLACE:
        _look_up(evaluator, BuiltIn.AT_AGENT, as_felt(context, machine.one), UNBOUND)
        found = live(evaluator.found)
        return whole(PLACE + where(context, found[0])) if len(found) else no_value()
    if question == Op.VISIBLE:
        one, other = machine.one - PLACE, machine.other - PLACE
        are_places = min(one, other) >= 0 and max(one, other) < context.traits.nowhere
        is_so = are_places and is_around(evaluator.vicinity, one, other, machine.literal, True)
        return whole(int(is_so))
    if question == Op.STREAM:
        tick = _now(context) if evaluator.draws_afresh else 0
        return whole(stream(context.minds.values.seed, machine.literal, tick))
    return whole(_now(context))


@kernel
def _age(context: MindContext, literal: int) -> int:
    """What a mind has never observed, or has forgotten, is older than any run."""
    seen = -limits.TICKS
    if is_attribute(context.knowledge, literal):
        for believed in testimony_on(context, literal):
            seen = believed.tick
    elif is_in_view(context, literal):
        return 0
    else:
        for said in testimony(context.knowledge, literal):
            seen = said.tick
    return max(_now(context) - seen, 0)


@kernel
def _look_up(evaluator: Evaluator, predicate: int, first: int, second: int) -> None:
    """Put in `evaluator.found` the asserted facts that have these first two arguments."""
    atoms = evaluator.atoms
    atoms[0], atoms[1], atoms[2] = first, second, UNBOUND
    evaluator.found.count = 0
    asserted(evaluator.context.knowledge, predicate, atoms, evaluator.found)


@kernel
def _total(evaluator: Evaluator, thing: int) -> int:
    total = 0
    for predicate in (as_int64(BuiltIn.HOLDS), as_int64(BuiltIn.AT_THING)):
        is_held = predicate == BuiltIn.HOLDS
        _look_up(evaluator, predicate, UNBOUND if is_held else thing, thing if is_held else UNBOUND)
        for literal in live(evaluator.found):
            count = believed_count(evaluator.context, subject_of(literal))
            # As in the world, a stock that never runs out adds nothing.
            total += count if count <= limits.COUNT else 0
    return total


@kernel
def _list(evaluator: Evaluator, question: int) -> None:
    machine = evaluator.machine
    if question == Op.FACTS:
        _list_facts(evaluator, machine.programs.patterns.cells[machine.pattern])
    elif question == Op.AGENTS:
        _list_agents(evaluator)
    elif not 0 <= machine.one - PLACE < evaluator.context.traits.nowhere:
        return
    elif question == Op.NEAR:
        for place in places_around(evaluator.vicinity, machine.one - PLACE, machine.other, False):
            append(machine.items, PLACE + place)
    else:
        _list_paths(evaluator, machine.one - PLACE, machine.other != 0)


@kernel
def _list_facts(evaluator: Evaluator, written: Pattern) -> None:
    """The pattern is renumbered, since the prover copies every binding that it is given."""
    context, machine, pattern = evaluator.context, evaluator.machine, evaluator.pattern[0]
    pattern.predicate, pattern.negated = written.predicate, False
    for position in range(ARITY):
        atom = resolve(written.arguments[position], machine.bindings)
        pattern.arguments[position] = ~position if atom == UNBOUND else as_felt(context, atom)
        evaluator.atoms[position] = UNBOUND
    evaluator.found.count = 0
    _refuel(evaluator)
    instances(evaluator.prover, pattern, evaluator.atoms, evaluator.found)
    for literal in live(evaluator.found):
        append(context.knowledge.cells_read, subject_of(literal))
        append(
            machine.items, substitute(context.knowledge.layouts, literal, SELF, own_atom(context))
        )


@kernel
def _list_agents(evaluator: Evaluator) -> None:
    """Itself, and those whose kind or whereabouts it believes."""
    context = evaluator.context
    clear(evaluator.reached)
    _offer(evaluator, own_atom(context))
    for predicate in (as_int64(BuiltIn.IS), as_int64(BuiltIn.AT_AGENT)):
        _look_up(evaluator, predicate, UNBOUND, UNBOUND)
        for literal in live(evaluator.found):
            _offer(evaluator, as_named(context, whose(context, literal)))


@kernel
def _offer(evaluator: Evaluator, atom: int) -> None:
    """List an atom, unless it has been since `evaluator.reached` was cleared."""
    if lookup(evaluator.reached, atom) == MISSING:
        store(evaluator.reached, atom, 0)
        append(evaluator.machine.items, atom)


@kernel
def _list_paths(evaluator: Evaluator, place: int, is_inward: bool) -> None:
    consult_chart(evaluator.context)
    clear(evaluator.reached)
    for way in ways_from(evaluator.context.minds.values.both_ways, place):
        _offer_path(evaluator, place, place + way.offset, is_inward)
    for path in paths_from(evaluator.context.planner.router.chart, place):
        _offer_path(evaluator, place, path.target, is_inward)


@kernel(inline=True)
def _offer_path(evaluator: Evaluator, place: int, other: int, is_inward: bool) -> None:
    if _leads(evaluator, other, place) if is_inward else _leads(evaluator, place, other):
        _offer(evaluator, PLACE + other)


@kernel
def _leads(evaluator: Evaluator, origin: int, target: int) -> bool:
    """As on truth, no open path leads into a blocked cell or out of one."""
    planner, library = evaluator.context.planner, evaluator.context.planner.library
    if not (length_into(planner.router.chart, origin) and is_passable(planner, origin, target)):
        return False
    for path in paths_from(planner.router.chart, origin):
        if path.target == target:
            return True
    for way in ways_from(library.atlas, origin):
        is_open = origin + way.offset == target
        if is_open and way.gate != UNGATED:
            for literal in cells(library.gates, way.gate):
                is_open = is_open and _is_believed(evaluator, literal)
        if is_open:
            return True
    return False
