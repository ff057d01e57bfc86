"""The tables of the border, where a mind has a body in the world and the world has a witness."""

from typing import Annotated

import numpy as np

from tickwork.core.containers.hashmap import HashMap
from tickwork.core.containers.ragged import Ragged
from tickwork.core.containers.vector import Vector
from tickwork.core.jit.late import Late
from tickwork.core.kernel import Code, kernel
from tickwork.core.marks import By, Expendable, Refers, Starts, Was
from tickwork.core.notation.terms import FIRST_AGENT, Pattern
from tickwork.core.rows import I4, I8, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.knowledge import Assertion
from tickwork.minds.context import MindContext
from tickwork.minds.state import BY_SLOT, Minds, Percept
from tickwork.minds.traits import NONE
from tickwork.truth.query.row_eval import Scratch
from tickwork.truth.rules.actions import Attempt, Walk
from tickwork.truth.state import Passer, Truth
from tickwork.truth.storage.value_store import Cell


class Pending(Code):
    """Why the daemons must attend to a mind this tick. These are bits."""

    TOUCHED = 1
    ACTED = 2
    LOOK = 4
    BORN = 8
    AFRESH = 16
    """The senses have changed, so even a view that is kept must be seen whole."""
    LOOKED = 32
    """It has taken in its view by a quiet hop, but has yet to feel where it is."""


class Audience(Code):
    """Whose views may change when a fact of some predicate does. These are bits."""

    THERE = 1
    ITS_AGENT = 2
    EVERYONE = 4


class Sense(Row):
    range: I4
    sight: I4
    """The radius of its line of sight, or 0 if it goes by `range`."""
    cone: I4
    condition: I4
    has_cone: Flag
    sees_agents: Flag
    """Whether it shows facts about those who stand in its view."""
    sees_nowhere: Flag


class QuietHop(Row):
    """How much of a temperament's hop can go without percepts."""

    sense: I4
    """The one whose view can, or NONE."""
    only_wanders: Flag
    """Whether the visit can too, when the mind is idle."""


class Filter(Row):
    trigger: I4
    """The patterns that it becomes follow this one, up to `stop`."""
    stop: I4
    condition: I4
    variables: I4


class SenseTables(Tables):
    """The daemons and filters of a world. None of it is state."""

    rows: Array[Sense]
    installed: Ragged[np.int32]
    """By temperament."""
    farthest: int
    """The greatest `range`."""
    has_sight: int
    sees_agents: int
    scopes: Array[np.int8]
    """By predicate."""
    change_by_themselves: int
    """Whether a view may differ on any tick, as one that depends on the clock or a draw does."""
    thresholds: Array[np.int64]
    """`thing << 16 | count` for each count of a stock that matters. With a count of 0, all do."""
    shows_more: Array[np.bool_]
    """By sense, whether it can show a dense fact other than as an aspect."""
    fickle: Array[np.bool_]
    """By temperament: whether a filter has a condition, so that one view can look two ways."""
    filters: Array[Filter]
    patterns: Array[Pattern]
    affects: Matrix[np.bool_]
    """By filter and temperament."""
    are_altered: int
    """Whether there is any filter, or any daemon in Python."""


class Told(Row):
    """A value that has been said to a mind on this tick."""

    literal: I8
    word: I8
    source: I4
    tick: I4


class Rereading(Code):
    """Why a mind's values are read. They combine as bits."""

    BODY = 1
    VIEWS = 2
    """It has looked around, so that all is read."""
    CHANGES = 4


class ValueSenses(Tables):
    """Which values minds perceive. It is empty in a world with no numbers, and is not state."""

    carries: Matrix[np.bool_]
    """By sense and predicate."""
    is_carried: Array[np.bool_]
    """By predicate, whether some sense carries it."""
    shows_values: Array[np.bool_]
    """By sense, whether it carries any."""
    shows_places: Array[np.bool_]
    """By sense, whether it carries an attribute that is not just of an agent."""
    feels: Matrix[np.bool_]
    """By temperament and predicate, what the body reports."""
    looks: Array[np.bool_]
    """By temperament, whether it has a sense that shows values."""
    minds_time: Array[np.bool_]
    """By temperament, whether time alone can change one of its formulas."""
    sparse: Array[np.int32]
    """The perceived attributes of which truth keeps only the cells that have been written."""
    drawn: Ragged[np.int64]
    """For those with a drawn start, the cells of SELF or of place 0."""
    drawn_pairs: Array[np.int64]
    """For those of two agents instead, the cell of SELF and SELF."""
    is_exact: Array[np.bool_]
    """By word, whether it is a thing whose count is perceived however large it is."""
    has_exact_stocks: int
    has_exact_holdings: int
    has_large_stocks: int
    """Whether one of those may be too large for a literal. If not, no view need look for one."""
    are_stocks_checked: int
    """Whether that has been worked out since the state was last replaced."""
    told: Vector[Told]


class Notice(Row):
    """A change or an utterance on its way to those who can perceive it."""

    literal: I8
    next: I4
    next_plain: I4
    """At a place, the first from this one on that is about no agent, or NONE."""
    form: I4
    source: I4
    stamp: I4


class PlaceMark(Row):
    """What is pending for whoever has a place in sight."""

    place: I4
    pending: I4


class Utterance(Row):
    literal: Annotated[I8, Refers("literal")]
    word: I8
    """The value, if the literal is a cell."""
    observed: I4
    """For a question it is negative, and holds the gaps and the channel."""
    speaker: I4
    hearer: I4
    channel: Annotated[I4, Refers("atom", NONE)]


class Reservation(Row):
    what: Annotated[I4, Refers("atom")]
    holder: I4
    """An agent's id."""


class Bodies(Tables):
    minds: Minds
    rows: Annotated[Array[np.int32], BY_SLOT, Refers("row", NONE)]
    """By slot, the agent's row in truth."""
    vantages: Annotated[Array[np.int32], BY_SLOT, Refers("place"), Expendable()]
    """Where each stood when its senses last ran."""
    came_from: Annotated[
        Array[np.int32], BY_SLOT, Refers("place", NONE), Starts(NONE), Expendable()
    ]
    """Where one with sight stood before that, which says which way it faces."""
    began: Annotated[Array[np.int32], BY_SLOT]
    ripens: Annotated[Array[np.int32], BY_SLOT]
    """When its next drive wakes."""
    free: Annotated[Vector[np.int32], Refers("slot")]
    feeds: Annotated[Ragged[np.int32], BY_SLOT, Refers("view")]
    """The views that it has from afar."""
    pending: Annotated[Array[np.int8], BY_SLOT, Was("stirs")]
    replies: Annotated[Vector[Utterance], Expendable()]
    """Said on this tick, to be heard on the next."""
    acts: Annotated[Array[np.int64], By("action"), Expendable()]
    """By action, how often it has taken effect."""
    reservations: Annotated[Vector[Reservation], Expendable()]

    truth: Derived[Truth]
    senses: Derived[SenseTables]
    value_senses: Derived[ValueSenses]
    slots: Derived[Array[np.int32]]
    """By row of truth, or NONE for an agent with no mind."""
    temperaments: Derived[Array[np.int32]]
    """By slot, so that the daemons need not load the mind."""
    quiet_hops: Derived[Array[QuietHop]]
    """By temperament. It is empty if no mind can make one."""
    sights: Derived[Array[np.int32]]
    """If there are any: by place, its aspects, with OTHER_FACTS if it has a listed fact."""
    inner: Derived[int]
    felt: Derived[Array[np.int32]]
    """A bit for each inner fact, and by row those that were true when its senses last ran."""
    productions: Derived[Array[np.int32]]
    takes: Derived[Array[np.int32]]
    heritage: Derived[Ragged[Assertion]]
    """By temperament, what a mind is born believing."""
    knows_its_kind: Derived[int]
    has_learners: Derived[int]
    """If so, they learn between their visits and their habits."""
    has_feeds: Derived[int]
    senses_after_acting: Derived[int]
    draws: Derived[int]
    """The purpose of this substrate's random numbers, with the seed mixed in."""

    notices: Derived[Vector[Notice]]
    personal: Derived[Array[np.int32]]
    """By slot, its first notice, or NONE."""
    local: Derived[Array[np.int32]]
    """The same by place."""
    noticed: Derived[Vector[np.int32]]
    """The places that have one."""
    marks: Derived[Array[np.int8]]
    """By vantage, what is `Pending` for whoever stands there."""
    marked: Derived[Vector[np.int32]]
    everyone: Derived[int]
    """What is `Pending` for all."""
    is_subscribed: Derived[Array[np.bool_]]
    unhindered: Derived[Passer]
    """For subscriptions, which must hold whichever gates are open."""
    place_marks: Derived[Vector[PlaceMark]]

    heard: Derived[Vector[Utterance]]
    posted: Derived[Vector[Utterance]]
    """For the messages domain to carry."""


class IntentQueue(Tables):
    """The intents that finish on this tick. The first worker's takes in those of the rest."""

    walks: Vector[Walk]
    attempts: Vector[Attempt]
    speakers: Vector[np.int32]
    new_vantages: Vector[np.int32]


class Worker(Tables):
    """One thread's share of the minds, and its scratch."""

    bodies: Bodies
    context: MindContext
    start: int
    stop: int
    queue: IntentQueue
    acts: Array[np.int64]
    """What it has to add to `Bodies.acts`."""
    outbox: Vector[np.int64]
    """Literals for truth to take in."""
    due: Vector[np.int32]
    scratch: Scratch
    bindings: Array[np.int32]
    facts: Vector[np.int64]
    cells: Vector[Cell]
    value_senses: Late
    timing: Late
    views: Vector[np.int32]
    passer: Passer
    """For a sense's `:range`. Its `terrain` is this thread's."""
    sight: Late
    """Given a sense and a vantage, lists in `frontier` the places in line of sight."""
    frontier: Vector[np.int32]
    reached: HashMap
    filtered: Vector[Percept]


@kernel(inline=True)
def atom_of(bodies: Bodies, row: int) -> int:
    return FIRST_AGENT + bodies.truth.population.ids[row]
