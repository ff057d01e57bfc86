"""Trying steps out on a fork of the mind's beliefs, which the prover then sees as its own."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.vector import append, live, push, refill
from tickwork.core.jit.intrinsics import copy_cells, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    SELF,
    is_counted,
    subject_of,
    with_count,
)
from tickwork.logic.aspects import aspect_of, first_fact, record_with
from tickwork.logic.knowledge import (
    FRESH,
    ONE,
    OUT_OF_VIEW,
    Assertion,
    Knowledge,
    count_stated,
    find,
    spell,
)
from tickwork.logic.values import has_evaluator, suppose_value
from tickwork.planning.count_effects import count_after
from tickwork.planning.numeric import has_numbers, suppose_updates
from tickwork.planning.outlines import Literals, is_holding, is_position, is_stock, position_at
from tickwork.planning.planner import Planner, has_load_limit, layouts_of
from tickwork.planning.queries import (
    count_believed,
    count_said,
    is_derived,
    load_of,
    meets,
)
from tickwork.planning.schemas import Step
from tickwork.planning.steps import place_after
from tickwork.planning.workspace import Supposition


@kernel
def imagine(planner: Planner) -> None:
    """Fork the beliefs. Call `wake` before the thought ends."""
    fork, knowledge = planner.imagination, planner.prover.knowledge
    fork.real, fork.real_records, fork.real_place = knowledge.own, knowledge.records, planner.here
    fork.suppositions.count = fork.originals.count = 0
    clear(fork.index)
    refill(fork.layer, knowledge.own)
    refill(fork.records, knowledge.records)
    knowledge.own, knowledge.records = live(fork.layer), live(fork.records)


@kernel
def take_as_counted(planner: Planner, goal: Literals) -> None:
    """A stock that is the goal does not last for ever, even if the mind has never counted it."""
    fork = planner.imagination
    for literal in goal:
        if is_stock(literal) and count_believed(planner, literal) == 1:
            suppose(planner, with_count(literal, 1))
    fork.suppositions.count = fork.originals.count = 0
    clear(fork.index)


@kernel(inline=True)
def wake(planner: Planner) -> None:
    fork, knowledge = planner.imagination, planner.prover.knowledge
    knowledge.own, knowledge.records, planner.here = fork.real, fork.real_records, fork.real_place
    knowledge.supposed.count = 0


@kernel(inline=True)
def _mark_change(planner: Planner) -> None:
    planner.chain.versions += 1
    planner.chain.version = planner.chain.versions


@kernel
def start_over(planner: Planner) -> None:
    """Take back every supposition."""
    fork = planner.imagination
    layer = live(fork.layer)
    for original in live(fork.originals):
        layer[find(layer, original.literal)] = original
    fork.suppositions.count = fork.originals.count = planner.prover.knowledge.supposed.count = 0
    clear(fork.index)
    planner.here = fork.real_place
    _mark_change(planner)


@kernel(inline=True)
def is_supposed(planner: Planner, literal: int) -> bool:
    """Whether anything is, of its subject."""
    return lookup(planner.imagination.index, subject_of(literal)) != MISSING


@kernel
def suppose(planner: Planner, literal: int) -> None:
    fork, at = planner.imagination, _room_for(planner, literal)
    index = lookup(fork.index, subject_of(literal))
    if index == MISSING:
        index = fork.suppositions.count
        store(fork.index, subject_of(literal), index)
        push(fork.suppositions).was = count_stated(planner.prover.knowledge, literal)
        append(fork.originals, fork.layer.cells[at])
    fork.suppositions.cells[index].literal = literal
    said = fork.layer.cells[at]
    said.literal, said.tick, said.source, said.confidence = literal, FRESH, SELF, ONE
    said.place = OUT_OF_VIEW


@kernel
def _room_for(planner: Planner, literal: int) -> int:
    """The position of the assertion on a subject. If there is none, it makes an unheld one."""
    layer, knowledge = planner.imagination.layer, planner.prover.knowledge
    at = find(live(layer), literal)
    if at < 0:
        at = ~at
        push(layer)
        copy_cells(layer.cells, at + 1, layer.cells, at, layer.count - at - 1)
        layer.cells[at].literal, layer.cells[at].confidence = literal, 0
        knowledge.own = live(layer)
        _unpack(knowledge, literal, layer.cells[at])
    return at


@kernel(inline=True)
def _unpack(knowledge: Knowledge, literal: int, out: Assertion) -> None:
    """If a record has a literal's subject, move that from the record to an assertion."""
    at = record_with(knowledge.aspects, knowledge.records, literal)
    if at >= 0:
        record, aspect = knowledge.records[at], aspect_of(knowledge.aspects, literal)
        spell(knowledge, record, first_fact(knowledge.aspects, aspect, record.place), out)
        record.aspects &= ~aspect


@kernel
def move_to(planner: Planner, place: int) -> None:
    if place != planner.here:
        suppose(planner, position_at(layouts_of(planner), planner.here) | DENIED)
        suppose(planner, position_at(layouts_of(planner), place))
        planner.here = place
        _mark_change(planner)


@kernel
def is_possible(planner: Planner) -> bool:
    """Whether the mind believes all that `planner.unfolded` need."""
    for effect in live(planner.unfolded):
        if not meets(planner, effect):
            return False
    return True


@kernel
def is_too_heavy(planner: Planner) -> bool:
    """Whether `planner.unfolded` would add to the load, and leave it over the limit."""
    if not has_load_limit(planner):
        return False
    gain = 0
    for effect in live(planner.unfolded):
        if effect.changes and is_holding(layouts_of(planner), effect.subject):
            count = count_believed(planner, effect.subject)
            gain += count_after(effect, count) - count
    return gain > 0 and load_of(planner) + gain > planner.carries


@kernel
def perform(planner: Planner, step: Step) -> None:
    """Suppose the effects of a step that has just been unfolded."""
    knowledge = planner.prover.knowledge
    if has_numbers(planner.library, step.action):
        suppose_updates(planner, step)
    for effect in live(planner.unfolded):
        if effect.changes and not is_position(layouts_of(planner), effect.subject):
            count = count_believed(planner, effect.subject) if is_counted(effect.subject) else 0
            count = count_after(effect, count)
            suppose(planner, with_count(effect.subject, count))
            if count >= MOST_COUNT and has_evaluator(knowledge):
                suppose_value(knowledge, effect.subject, float(count))
    move_to(planner, place_after(planner, planner.here))
    _mark_change(planner)


@kernel(inline=True)
def is_news(planner: Planner, supposed: Supposition) -> bool:
    """A denial is news even of what nobody asserted, if it silences a rule."""
    count = count_said(supposed.literal)
    is_changed = count != supposed.was or is_derived(planner, supposed.literal)
    return is_changed and not is_position(layouts_of(planner), supposed.literal)


@kernel
def remember(planner: Planner) -> int:
    """Store the imagined state as a moment, and return its index."""
    chain = planner.chain
    moment = push(chain.moments)
    moment.first_fact, moment.first_value = chain.facts.count, chain.values.count
    for supposed in live(planner.imagination.suppositions):
        if not is_position(layouts_of(planner), supposed.literal):
            append(chain.facts, supposed.literal)
    for value in live(planner.prover.knowledge.supposed):
        append(chain.values, value)
    moment.last_fact, moment.last_value = chain.facts.count, chain.values.count
    moment.place = planner.here
    return chain.moments.count - 1


@kernel
def enter(planner: Planner, index: int) -> None:
    """Imagine a moment again."""
    chain, moment = planner.chain, planner.chain.moments.cells[index]
    start_over(planner)
    for at in range(moment.first_fact, moment.last_fact):
        suppose(planner, chain.facts.cells[at])
    values = window(chain.values.cells, moment.first_value, moment.last_value - moment.first_value)
    for value in values:
        append(planner.prover.knowledge.supposed, value)
    move_to(planner, moment.place)


@kernel
def go_back(planner: Planner, version: int) -> None:
    """Return to the latest moment, which had this version, and forget it."""
    enter(planner, planner.chain.moments.count - 1)
    forget_moment(planner)
    planner.chain.version = version


@kernel(inline=True)
def forget_moment(planner: Planner) -> None:
    chain = planner.chain
    chain.moments.count -= 1
    moment = chain.moments.cells[chain.moments.count]
    chain.facts.count, chain.values.count = moment.first_fact, moment.first_value
