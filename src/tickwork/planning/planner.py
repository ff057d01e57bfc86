"""One thread's planner: what a thought is given, what it returns, and its fuel."""

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.hashmap import HashMap, clear
from tickwork.core.containers.vector import Vector, append
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import UNBOUND, Layout
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables
from tickwork.logic.knowledge import (
    HALF,
    Note,
    note_key,
    standing,
    strength,
)
from tickwork.logic.prover import Prover
from tickwork.planning.count_effects import UNLIMITED, CountEffect
from tickwork.planning.fol.state import Chain
from tickwork.planning.macros.store import Macros
from tickwork.planning.routing.state import Router
from tickwork.planning.schemas import Library, Step
from tickwork.planning.search.solve import Result
from tickwork.planning.workspace import (
    Bearings,
    Errands,
    Frames,
    Imagination,
    Neighbourhoods,
    Recollection,
    Reliance,
    Visit,
)

__all__ = ["UNLIMITED", "Planner"]

CACHE_ROOM = 2**17


class Planner(Tables):
    """Point `prover.knowledge` at a mind, set `prover.fuel` and the inputs, then plan."""

    prover: Prover
    library: Library
    macros: Macros

    here: int
    """The index of the mind's place."""
    pace: int
    reach: int
    frame_bits: int
    carries: int
    tie_break: int
    """Any number. It breaks ties, so that a crowd does not drift one way."""
    aims: Vector[np.int64]
    """The goal of the need in hand."""
    outweighs: Array[np.int8]
    """By need, whether its weight is at least that of the need in hand. See `keeping`."""

    steps: Vector[Step]
    cost: int
    """In ticks."""
    distilled: Macros
    """New macros, which wait here until `macros` adopts them."""

    out_of_fuel: int
    """Whether this thought has asked for more fuel than there was."""
    edition: int
    """How many schemas and rules there were when the caches were last emptied."""
    kind_keys: Vector[np.int64]
    objects: Vector[np.int32]
    """The places that an open parameter ranges over, then from `first_agent` on the agents."""
    first_agent: int
    agent_slots: HashMap
    """Where each agent but the mind itself stands among the objects."""
    bindings: Array[np.int32]
    guard_bindings: Array[np.int32]
    answers: Vector[np.int32]
    partials: Vector[Step]
    popped: Array[Step]
    situated: Array[Step]
    """One row each: see `pop_partial` and `situate`."""
    recollection: Recollection
    found: Vector[np.int64]
    predicates: Vector[np.int32]
    unfolded: Vector[CountEffect]
    """What the step that was last unfolded needs of each subject, and does to it."""
    summary: Vector[CountEffect]
    """The same for a whole plan."""
    reliances: Vector[Reliance]
    imagination: Imagination
    sites: Vector[np.int32]
    """Places to choose among."""
    router: Router
    chain: Chain
    neighbourhoods: Neighbourhoods
    frames: Frames
    bearings: Bearings
    errands: Errands

    def __init__(
        self, prover: Prover, library: Library, macros: Macros, room: int = CACHE_ROOM
    ) -> None:
        """`room` bounds each cache. It changes the speed, and never a result."""
        places = library.graph.node_count
        visits = 1 << min(2 * places, room).bit_length()
        super().__init__(
            prover=prover,
            library=library,
            macros=macros,
            bindings=np.zeros(limits.RULE_SIZE + limits.ARITY, np.int32),
            guard_bindings=np.zeros(limits.RULE_SIZE, np.int32),
            outweighs=np.zeros(limits.NEEDS, np.int8),
            popped=np.zeros(1, Step),
            situated=np.zeros(1, Step),
            recollection=Recollection(bound=np.zeros(1, Step), chosen=np.zeros(1, Step)),
            neighbourhoods=Neighbourhoods(visits=np.zeros(visits, Visit)),
            frames=Frames(room=room),
            router=Router(library.atlas),
        )
        self.pace, self.reach, self.frame_bits, self.carries = 1, 2, 64, UNLIMITED


@kernel(inline=True)
def layouts_of(planner: Planner) -> Array[Layout]:
    return planner.prover.knowledge.layouts


@feature_test("load limit")
def has_load_limit(planner: Planner) -> bool:
    return planner.carries < UNLIMITED


@kernel(inline=True)
def unbound(planner: Planner, count: int) -> Array[np.int32]:
    """Scratch bindings, good until the next call."""
    for slot in range(count):
        planner.bindings[slot] = UNBOUND
    return window(planner.bindings, 0, count)


@kernel(inline=True)
def in_turn(planner: Planner, index: int, count: int) -> int:
    """Half of all minds go through their choices backward."""
    return count - 1 - index if planner.tie_break & 1 else index


@kernel(inline=True)
def begin_thought(planner: Planner) -> None:
    planner.out_of_fuel = planner.cost = planner.steps.count = planner.partials.count = 0


@kernel(inline=True)
def spend(planner: Planner, fuel: int) -> None:
    planner.out_of_fuel |= fuel > planner.prover.fuel
    planner.prover.fuel = max(planner.prover.fuel - fuel, 0)


@kernel(inline=True)
def end_thought(planner: Planner, result: int) -> int:
    """Nothing that was concluded without fuel counts."""
    if planner.out_of_fuel or result != Result.PLAN:
        planner.cost = planner.steps.count = 0
    return Result.OUT_OF_FUEL if planner.out_of_fuel else result


@feature_test("rules", "learns")
def _has_lore(planner: Planner) -> bool:
    """Whether the mind has a note on any schema or rule. Those follow its other notes."""
    for said in planner.prover.knowledge.own:
        if said.literal >= note_key(Note.SCHEMA, 0):
            return bool(said.literal < 0)
    return False


@kernel
def holds_schema(planner: Planner, action: int) -> bool:
    knowledge = planner.prover.knowledge
    innate = planner.library.innate[knowledge.kind, action]
    if _has_lore(planner):
        return standing(knowledge, Note.SCHEMA, action, innate) > HALF
    return innate > HALF


@kernel
def repertoire(planner: Planner) -> int:
    """A hash of the schemas and rules that the mind holds. Every cache key starts from it."""
    knowledge = planner.prover.knowledge
    edition = planner.library.actions.count + planner.prover.rules.rules.count
    if edition != planner.edition:
        _begin_edition(planner, edition)
    key = planner.kind_keys.cells[knowledge.kind]
    if _has_lore(planner):
        for note in knowledge.own:
            if note.literal >= 0:
                break
            if note.literal >= note_key(Note.SCHEMA, 0):
                key = blend(key, note.literal + (strength(note) > HALF))
    return key


@kernel
def _begin_edition(planner: Planner, edition: int) -> None:
    schemas, rules = planner.library.innate, planner.prover.rules.innate
    planner.edition, planner.kind_keys.count = edition, 0
    for kind in range(len(schemas)):
        key = edition
        for action in range(schemas.shape[1]):
            key = blend(key, schemas[kind, action])
        for rule in range(planner.prover.rules.rules.count):
            key = blend(key, rules[kind, rule])
        append(planner.kind_keys, key)
    forget_neighbourhoods(planner.neighbourhoods)


@kernel
def forget_neighbourhoods(cache: Neighbourhoods) -> None:
    cache.rows.count = cache.offsets.count = 0
    clear(cache.index)
    for visit in cache.visits:
        visit.tag = 0
