"""A `Head` is what one thread needs in order to be one mind at a time."""

import numpy as np

from tickwork.core.hashmap import MISSING, HashMap, lookup
from tickwork.core.heap import Ranked
from tickwork.core.kernel import Code, kernel
from tickwork.core.ragged import cells
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.core.terms import Pattern
from tickwork.core.vector import Vector, append, push
from tickwork.logic.knowledge import Knowledge
from tickwork.logic.lisp import Machine
from tickwork.logic.prover import Prover
from tickwork.minds.state import Expectation, Mind, Minds, Percept, Urge
from tickwork.minds.traits import Need, Temperament, Trait, Traits, reading
from tickwork.planning.planner import Planner
from tickwork.planning.schemas import Step
from tickwork.planning.steps import Reliance


class Happening(Code):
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


FUEL = len(Happening)
"""Where `tallies` counts fuel."""


class Entry(Row):
    """An event, whose three numbers `agents/trace.py` puts into words."""

    what: I8
    how: I8
    detail: I8
    agent: I4
    happening: I4


class Journal(Tables):
    entries: Vector[Entry]
    steps: Vector[Step]
    literals: Vector[np.int64]
    tallies: Array[np.int64]
    watched: HashMap
    """The ids to trace, or empty for all."""
    is_open: int
    faulty: int
    """One more than the entry of a program that has failed, or 0."""
    fault: int


class Head(Tables):
    minds: Minds
    traits: Traits
    knowledge: Knowledge
    prover: Prover
    planner: Planner
    machine: Machine
    journal: Journal

    slot: int
    touched: int
    """The predicates, as in `Need.reads`, on which this mind has just changed its mind."""
    surprised: int
    is_slaked: int
    """Whether a belief has just reset a drive, so that the body must time it anew."""
    met_others: int
    paid: int
    too_little: int
    """What the search in hand has been given so far, and what it is known to need more than."""

    percepts: Vector[Percept]
    """The queue in, for this thread's minds, by ascending slot."""
    news: Vector[np.int64]
    """What this mind has just perceived."""
    stalled: Vector[Ranked]
    thinking: Vector[Ranked]
    restless: Vector[np.int32]
    """The minds whose leak may have begun or ended."""

    goal: Vector[np.int64]
    effects: Vector[np.int64]
    literals: Vector[np.int64]
    bindings: Array[np.int32]
    answers: Vector[np.int32]
    patterns: Vector[Pattern]
    reliances: Vector[Reliance]
    lineage: Vector[Expectation]
    drafts: Vector[Step]
    tried: Vector[Ranked]
    """The macros that the last recall tried: the fuel that each took, and its key."""
    rivals: Vector[Ranked]
    """For each goal that a need could take up, a lot and the agent or place that it is about."""
    seen: HashMap


@kernel(inline=True)
def attend(head: Head, slot: int) -> Mind:
    """Become the mind in a slot."""
    mind = head.minds.rows[slot]
    head.slot = slot
    head.knowledge.own = cells(head.minds.beliefs, slot)
    head.knowledge.kind = mind.temperament
    head.knowledge.horizon = head.minds.tick - trait(head, mind, Trait.MEMORY)
    head.planner.here = mind.here
    head.planner.carries = temperament_of(head, mind).carries
    return mind


@kernel(inline=True)
def temperament_of(head: Head, mind: Mind) -> Temperament:
    return head.traits.temperaments[mind.temperament]


@kernel(inline=True)
def trait(head: Head, mind: Mind, which: int) -> int:
    return reading(head.traits, head.traits.dials[mind.temperament, which], mind.id)


@kernel(inline=True)
def need_of(head: Head, mind: Mind, goal: int) -> Need:
    return head.traits.needs[mind.temperament, goal]


@kernel(inline=True)
def need_trait(head: Head, mind: Mind, goal: int, which: int) -> int:
    return reading(head.traits, head.traits.need_dials[mind.temperament, goal, which], mind.id)


@kernel(inline=True)
def urge_of(head: Head, goal: int) -> Urge:
    return head.minds.urges[head.slot, goal]


@kernel(inline=True)
def is_traced(head: Head, agent: int) -> bool:
    return head.journal.is_open != 0 and _is_watched(head.journal, agent)


@kernel
def _is_watched(journal: Journal, agent: int) -> bool:
    return journal.watched.count == 0 or lookup(journal.watched, agent) != MISSING


@kernel(inline=True)
def log(head: Head, agent: int, happening: int, what: int, how: int, detail: int) -> None:
    head.journal.tallies[happening] += 1
    if head.journal.is_open:
        _write(head.journal, agent, happening, what, how, detail)


@kernel
def _write(journal: Journal, agent: int, happening: int, what: int, how: int, detail: int) -> None:
    if _is_watched(journal, agent):
        entry = push(journal.entries)
        entry.agent, entry.happening = agent, happening
        entry.what, entry.how, entry.detail = what, how, detail


@kernel(inline=True)
def log_step(head: Head, agent: int, happening: int, step: Step, detail: int) -> None:
    log(head, agent, happening, head.journal.steps.count, 0, detail)
    if is_traced(head, agent):
        append(head.journal.steps, step)
