"""The working memory of one slow thought. It holds all that a paused search needs to go on."""

from typing import Annotated

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.heap import Ranked
from tickwork.core.containers.vector import Vector
from tickwork.core.kernel import Code
from tickwork.core.notation.terms import Pattern
from tickwork.core.rows import I1, I4, I8, Flag, Row
from tickwork.core.state import Tables
from tickwork.logic.knowledge import Supposed
from tickwork.planning.schemas import Step

F8 = Annotated[float, np.float64]

NONE = -1
FINISH, RULE, TRAVEL = -1, -2, -3
"""What stands in a `Step` for an action, where there is none."""

HOPELESS = 1e30
"""The cost of what is certain not to be possible."""
UNLIKELY = 1e9
"""The cost of what is possible only by some detour that the estimates do not follow."""
ALL = 1e12
"""The gain of a step that meets a want at once, however far short it is."""


class Measure(Code):
    """How to tell how much of a want is held."""

    COUNT = 0
    """The count of a stored fact, negated if fewer are wanted. A plain fact counts 0 or 1."""
    CONCLUSION = 1
    """1 if the prover proves it."""
    COMPARISON = 2
    """Minus the distance between its sides."""
    ANY = 3
    """1 if an instance of its outline is believed."""
    ASSUMED = 4
    """Always 1. It only brings steps to the search's notice, and is tested when a step is tried."""


class Want(Row):
    """Something that the goal regresses to, of which a plan may need more than is held."""

    literal: I8
    blank: I8
    version: I8
    held: F8
    """In that version of the imagined state."""
    real: F8
    """Of a count, how many are really believed, or NONE until that has been looked up."""
    most: F8
    """The highest level that any option needs."""
    plenty: F8
    """More than this is no use to any plan, so far as can be told."""
    setup: F8
    unit: F8
    """To get `n` more is guessed to cost `setup + n * unit`."""
    soonest: F8
    least: F8
    least_unit: F8
    """To get `n` more costs at least `least`, and at least `soonest + n * least_unit`."""
    overhead: F8
    """The most that is carried, beside one of it, on the way to making that one."""
    consumed: F8
    standing: F8
    """How many the rest of the plan uses up, and how many more it needs to have at hand."""
    due: F8
    """How many more it has to make."""
    reserved: F8
    first_service: I4
    last_service: I4
    best: I4
    """The cheapest service, or NONE."""
    depth: I4
    measure: I1
    is_borne: Flag
    is_pursued: Flag
    is_reread: Flag
    """Whether a want that was found no earlier needs it, and so is estimated before it."""
    is_dormant: Flag
    """Whether it is a comparison that has held in every state so far, and has no services yet."""


class Requirement(Row):
    """An option needs `level` of a want, and each use takes away `taken`."""

    level: F8
    taken: F8
    extra: F8
    """How much more to get if it can be had."""
    want: I4


class Option(Row):
    """A way to meet wants: a ground step, an instance of a rule, or finishing."""

    cost: F8
    load_gain: F8
    """For a step that `varies`, these and its needs are as they were last worked out."""
    travel: F8
    least_travel: F8
    called_for: F8
    """How many uses the goal has been found to call for."""
    first_need: I4
    last_need: I4
    site: I4
    """The index of its place, or NONE if it is done wherever the mind is."""
    rule: I4
    """Of which it is an instance, or NONE."""
    serves: I4
    """The want for which it was last found."""
    varies: Flag
    """Whether its cost or any of its amounts is computed."""
    is_negotiable: Flag
    """Whether the mind can change something from which its amounts are computed."""
    is_cut_off: Flag


class Service(Row):
    """An option meets a want, `gain` at a time."""

    version: I8
    gain: F8
    least: F8
    """A lower bound on the cost of its first use."""
    option: I4
    barred: I4
    """The serial of an errand that it has failed."""
    is_idle: Flag
    """Whether it was tried on a comparison, and brought the sides no nearer nor further."""


class SetbackCause(Code):
    LACK = 0
    LOAD = 1
    HARM = 2


class Rejection(Row):
    """Why a schema or a rule gave a want no service. Only explanations read it."""

    literal: I8
    blank: I8
    """The given that it lacked."""
    want: I4
    action: I4
    rule: I4
    cause: I1


class Leg(Row):
    """What is known of the walk from one place to another."""

    cost: F8
    first_hop: I4
    last_hop: I4
    is_exact: Flag
    """Otherwise the cost is a lower bound."""


class Branch(Row):
    """A walk and then a step. Each plan is a path through the tree of moves."""

    cost: F8
    """Of the whole plan so far."""
    parent: I4
    leg: I4


class ImaginedState(Row):
    """An imagined state, as runs of `Chain.facts` and `Chain.values`."""

    first_fact: I4
    last_fact: I4
    first_value: I4
    last_value: I4
    place: I4


class SearchState(Row):
    least: F8
    """No plan through it costs less."""
    move: I4
    moment: I4
    is_outdone: Flag


class Errand(Row):
    """A want that a draft is working on."""

    must: F8
    aim: F8
    """The level that is needed, and the level that would save coming back."""
    reached: F8
    room: F8
    """What the mind can carry, less what the errands beneath this one have set aside."""
    uses: I8
    """How many more times the service is to be used before anything more is fetched for it."""
    most_uses: I8
    want: I4
    service: I4
    need: I4
    """The one that is being fetched."""
    serial: I4
    fetches: I4
    """Since its last step. Needs that undo each other would be fetched for ever."""
    first_reservation: I4


class Earmark(Row):
    amount: F8
    want: I4


class Lane(Row):
    """A want that a load may ask for."""

    want: I4
    start: I4
    is_borne: Flag
    is_count: Flag
    """Otherwise a load asks for 1 while the want has yet to be served."""
    is_made: Flag


class Load(Row):
    """What must be held before a step, for that step and all after it. See `Packing.counts`."""

    later: I4
    """The load after the step, or NONE for the goal's."""
    option: I4
    tried: I4
    """How many of `Packing.choices` it has been through."""


class Phase(Code):
    FRESH = 0
    REGRESS = 1
    SELECT = 2
    DRAFT = 3
    EXPAND = 4
    PACK = 5
    UNPACK = 6
    DONE = 7


class Agenda(Tables):
    """What the goal regresses to."""

    wants: Vector[Want]
    want_index: HashMap
    regressed: int
    """How many wants have had their services found."""
    dormant: Vector[np.int32]
    is_roused: int
    """Whether a dormant want has been found unmet, so that all are to have their services."""
    options: Vector[Option]
    steps: Vector[Step]
    """By option."""
    option_index: HashMap
    needs: Vector[Requirement]
    services: Vector[Service]
    refusals: Vector[Rejection]
    lacked: int
    lacked_blank: int
    """The given on which binding last failed, or NO_FACT."""
    order: Vector[Ranked]
    """The wants, each before those that it is made from."""
    lighter: int
    """The want of holding less, or NONE until a load has been too heavy."""
    breadth: int
    """How many places or agents are kept for one schema and want."""
    is_narrowed: int
    """Whether any have been left out for that reason."""
    radius: int
    """A plan with a longer walk than this could not improve much on `Chain.rival`."""
    shunned: Vector[np.int32]
    """The places where some step cannot be taken. At one of them, a hop aside is worth trying."""
    roams: int
    """Whether a place that is no option's site may be worth standing in."""
    bends_map: int
    """Whether some step may open a way, or move the mind without a walk."""
    jumps: int
    """Whether some step moves the mind without a walk."""
    compares: int
    """Whether any want is a comparison, or any amount is computed."""
    has_live_gates: int
    """Whether a gate's state depends on where the mind is."""
    body: Vector[Pattern]
    candidates: Vector[Step]
    ranks: Vector[Ranked]
    nearness: HashMap


class Draft(Tables):
    """A plan that is being made by working out what is needed."""

    errands: Vector[Errand]
    reservations: Vector[Earmark]
    serials: int
    setbacks: int
    invests: int
    """Whether it may spend what it is gathering, in the hope of more, as a merchant does."""
    follows_habits: int
    habit: int
    """The key of the first macro that it has followed, or NO_MACRO."""
    missed_site: int
    """A site that would have served but for the walk, or NONE."""
    was_blocked: int
    """Whether there has been such a site."""
    blockers: Vector[np.int64]


class Packing(Tables):
    """A search backward for an order that fits the load limit."""

    lanes: Vector[Lane]
    lane_of_want: HashMap
    lane_index: HashMap
    """By subject, for counts."""
    choices: Vector[Ranked]
    """A lane, and an option that adds to it."""
    loads: Vector[Load]
    counts: Vector[np.int32]
    """By load and lane."""
    path: Vector[np.int32]
    """The loads that it may yet come back to."""
    failures: Vector[np.int32]
    seen: HashMap
    most: int
    """The load limit, or what the mind starts with if that is more."""
    next: int
    deadline: int
    is_tried: int


class Chain(Tables):
    """One slow thought."""

    phase: int
    spent: int
    """Fuel, in all its slices."""
    version: int
    versions: int
    """Of the imagined state: its own, and how many there have been. Figures are cached by it."""
    ran_out: int
    must_restart: int
    """Whether the agenda has changed under the search."""
    is_lenient: int
    """Whether it may undo another of the mind's goals."""
    was_refused: int
    """Whether a step has been ruled out that leniency would allow."""
    deadline: int
    """The fuel at which it settles for the plan that it has."""
    best: int
    """The last move of that plan, or NONE."""
    rival: int
    """The cost of a plan that quicker thought has found, or NONE."""
    move: int
    """The move that led to the imagined state."""
    node: int
    first_drafted: int
    """The draft's first move."""
    habit: int
    """The key of the first macro that is a step of that plan, or NO_MACRO."""
    habits: Vector[np.int64]
    """The keys of those that could be."""
    goal: Vector[np.int64]
    agenda: Agenda
    draft: Draft
    packing: Packing
    legs: Vector[Leg]
    leg_index: HashMap
    hops: Vector[np.int32]
    moves: Vector[Branch]
    steps: Vector[Step]
    """By move."""
    moments: Vector[ImaginedState]
    facts: Vector[np.int64]
    values: Vector[Supposed]
    nodes: Vector[SearchState]
    node_index: HashMap
    frontier: Vector[Ranked]
    untried: Vector[np.int32]
    """For the node in hand: the options that are ready, and as `~place` the hops."""
