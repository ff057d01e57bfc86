"""A `MindContext` is what one thread needs in order to be one mind at a time."""

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, lookup
from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, push
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.jit.late import Late
from tickwork.core.kernel import Code, feature_test, kernel
from tickwork.core.notation.terms import Pattern
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Moving, Tables
from tickwork.logic.knowledge import Assertion, Knowledge
from tickwork.logic.lisp import Machine
from tickwork.logic.prover import Prover
from tickwork.logic.values import evaluate_trait
from tickwork.minds.beliefs.join import Join
from tickwork.minds.beliefs.sieves import Sieve
from tickwork.minds.state import Expectation, Mind, Minds, NeedState, Percept
from tickwork.minds.traits import (
    NONE,
    Need,
    NeedTrait,
    Temperament,
    Trait,
    Traits,
    TraitValue,
    reading,
)
from tickwork.minds.values.state import Reading
from tickwork.planning.planner import Planner
from tickwork.planning.schemas import Step
from tickwork.planning.steps import Reliance


class EventKind(Code):
    """The events of the trace."""

    PERCEPT = 0
    GOAL = 1
    STALL = 2
    NO_PLAN = 3
    REACT = 4
    PLAN = 5
    ACT = 6
    DONE = 7
    FAILED = 8
    SURPRISE = 9
    BLAME = 10
    LEAK = 11
    SAY = 12
    LEARN = 13
    FORGET = 14
    FAULT = 15
    STOP = 16
    RESUME = 17
    OVERLOOK = 18
    HOLD_BACK = 19
    RESERVE = 20
    RELEASE = 21
    OUTBID = 22
    EXPLORE = 23
    GAVE_UP = 24


class Interruption(Code):
    """Why a step was cut short."""

    REACTION = 0
    NEED = 1
    FUTILE = 2
    RESERVED = 3
    CANCELLED = 4


FUEL = len(EventKind)
"""Where `tallies` counts fuel."""


class TraceEvent(Row):
    """An event, whose three numbers `embodiment/trace.py` puts into words."""

    what: I8
    how: I8
    detail: I8
    agent: I4
    happening: I4


class TraceBuffer(Tables):
    entries: Vector[TraceEvent]
    steps: Vector[Step]
    literals: Vector[np.int64]
    tallies: Array[np.int64]
    watched: HashMap
    """The ids to trace, or empty for all."""
    is_open: int
    faulty: int
    """One more than the entry of a program that has failed, or 0."""
    fault: int
    given_up: Vector[np.int32]
    """The names of the needs whose thoughts have reached the cap on this tick."""


class MindContext(Tables):
    minds: Minds
    traits: Traits
    knowledge: Knowledge
    prover: Prover
    planner: Planner
    machine: Machine
    journal: TraceBuffer
    take_bearings: Late
    explore: Late
    """Both are bound only in a world with explorers."""

    fixed_knowledge: Array[Assertion]
    board: Array[Assertion]
    common_knowledge: Array[Assertion]
    """The other two together: what everyone is born knowing, and what is reserved now."""
    unreserved: Vector[Assertion]
    """Scratch, for common knowledge without the reservations."""
    walking: Late
    """`keep_to_route`, in a world where a route can be barred."""

    think_all: Late
    thinkers: Moving[Array[np.int64]]
    """The slots for which that is to be called."""
    share: int
    """The fuel that every mind is sure of, however many others think."""

    slot: int
    ripens: int
    """The tick on which the mind's next drive will wake, which it feels coming."""
    touched: int
    """The predicates, as in `Need.reads`, on which this mind has just changed its mind."""
    surprised: int
    has_reset_drives: int
    """Whether a belief has just reset a drive, so that the body must time it anew."""
    met_others: int
    paid: int
    too_little: int
    """What the search in hand has been given so far, and what it is known to need more than."""
    outcome: int
    """The `Result` of the thought's latest search."""
    served: int
    """How many minds the last call of `think_all` got through."""
    ran_out: int
    """Whether the thought, or any search in it, has been stopped by the cap on fuel."""

    percepts: Vector[Percept]
    """The queue in, for this thread's minds, by ascending slot."""
    readings: Vector[Reading]
    """The same for values. Those before `readings_read` have been taken in."""
    readings_read: int
    unchecked: Vector[Percept]
    """The views and sightings from which something that is believed may be missing."""
    news: Vector[np.int64]
    """What this mind has just perceived, less what `Aspects.heeded` leaves out."""
    unplanned: Vector[np.int64]
    """The minds that the latest visits left in need of a fresh thought."""
    stalled: Vector[Ranked]
    """Those of them that no habit has served."""
    thinking: Vector[Ranked]
    restless: Vector[np.int32]
    """The minds whose leak may have begun or ended."""

    all_beliefs: Vector[Assertion]
    goal: Vector[np.int64]
    effects: Vector[np.int64]
    literals: Vector[np.int64]
    bindings: Array[np.int32]
    answers: Vector[np.int32]
    join: Join
    patterns: Vector[Pattern]
    reliances: Vector[Reliance]
    lineage: Vector[Expectation]
    drafts: Vector[Step]
    tried: Vector[Ranked]
    """The macros that the last recall tried: the fuel that each took, and its key."""
    rivals: Vector[Ranked]
    """For each goal that a need could take up, a lot and the agent or place that it is about."""
    seen: HashMap
    in_view: Sieve
    named: Sieve
    """While many percepts are delivered: see `sift_places`."""


@kernel(inline=True)
def attend(context: MindContext, slot: int) -> Mind:
    """Become the mind in a slot."""
    mind = context.minds.rows[slot]
    context.slot = slot
    context.knowledge.own = cells(context.minds.beliefs, slot)
    context.knowledge.records = cells(context.minds.records, slot)
    context.knowledge.common = context.common_knowledge
    context.knowledge.kind = mind.temperament
    context.knowledge.memory, context.knowledge.is_forked = (
        trait(context, mind, Trait.MEMORY),
        False,
    )
    context.knowledge.horizon = context.minds.tick - context.knowledge.memory
    context.planner.here = mind.here
    context.planner.carries = temperament_of(context, mind).carries
    return mind


@kernel(inline=True)
def temperament_of(context: MindContext, mind: Mind) -> Temperament:
    return context.traits.temperaments[mind.temperament]


@kernel(inline=True)
def trait(context: MindContext, mind: Mind, which: int) -> int:
    return _value_of(context, mind, context.traits.values[mind.temperament, which])


@kernel(inline=True)
def _value_of(context: MindContext, mind: Mind, value: TraitValue) -> int:
    if _is_computed(value):
        return _worked_out(context, value.formula)
    return reading(context.traits, value, mind.id)


@feature_test("numbers")
def _is_computed(value: TraitValue) -> bool:
    return value.span < 0 and value.formula != NONE


@kernel
def _worked_out(context: MindContext, formula: int) -> int:
    return int(evaluate_trait(context.knowledge, formula))


@kernel(inline=True)
def need_of(context: MindContext, mind: Mind, goal: int) -> Need:
    return context.traits.needs[mind.temperament, goal]


@feature_test("jobs")
def is_job(context: MindContext, mind: Mind, goal: int) -> bool:
    """Whether a need has a condition, where others have a drive."""
    return need_of(context, mind, goal).condition != NONE


@feature_test("jobs")
def ranks_subjects(context: MindContext, mind: Mind, goal: int) -> bool:
    return bool(need_of(context, mind, goal).ranks_subjects)


@feature_test("keeps")
def keeps(context: MindContext, mind: Mind) -> bool:
    return temperament_of(context, mind).keeps


@feature_test("explores")
def explores(context: MindContext, mind: Mind) -> bool:
    return temperament_of(context, mind).explores


@feature_test("learns")
def learns(context: MindContext, mind: Mind) -> bool:
    return temperament_of(context, mind).learns


@feature_test("asks")
def asks(context: MindContext, mind: Mind) -> bool:
    return temperament_of(context, mind).asks


@kernel(inline=True)
def need_trait(context: MindContext, mind: Mind, goal: int, which: int) -> int:
    value = context.traits.need_values[mind.temperament, goal, which]
    if which == NeedTrait.RISES and _is_computed(value):
        return context.minds.values.rates[context.slot, goal]
    if _is_computed(value):
        return int(evaluate_for_need(context, goal, value.formula))
    return reading(context.traits, value, mind.id)


@kernel
def evaluate_for_need(context: MindContext, goal: int, formula: int) -> float:
    """The variables of the formula are the first of the need's subject."""
    subject, given = context.minds.subjects[context.slot, goal], context.knowledge.given
    copy_cells(given, 0, subject, 0, min(len(subject), len(given)))
    return evaluate_trait(context.knowledge, formula)


@kernel(inline=True)
def need_state_of(context: MindContext, goal: int) -> NeedState:
    return context.minds.need_states[context.slot, goal]


@kernel(inline=True)
def is_traced(context: MindContext, agent: int) -> bool:
    return context.journal.is_open != 0 and _is_watched(context.journal, agent)


@kernel
def _is_watched(journal: TraceBuffer, agent: int) -> bool:
    return journal.watched.count == 0 or lookup(journal.watched, agent) != MISSING


@kernel(inline=True)
def log(context: MindContext, agent: int, happening: int, what: int, how: int, detail: int) -> None:
    context.journal.tallies[happening] += 1
    if context.journal.is_open:
        _write(context.journal, agent, happening, what, how, detail)


@kernel
def _write(
    journal: TraceBuffer, agent: int, happening: int, what: int, how: int, detail: int
) -> None:
    if _is_watched(journal, agent):
        entry = push(journal.entries)
        entry.agent, entry.happening = agent, happening
        entry.what, entry.how, entry.detail = what, how, detail


@kernel(inline=True)
def log_step(context: MindContext, agent: int, happening: int, step: Step, detail: int) -> None:
    log(context, agent, happening, context.journal.steps.count, 0, detail)
    if is_traced(context, agent):
        append(context.journal.steps, step)
