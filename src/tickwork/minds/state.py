"""What minds are made of. Each has a slot, which is its row in every table here."""

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.kernel import Code
from tickwork.core.rows import I1, I2, I4, I8, Array, Cube, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.knowledge import Assertion
from tickwork.minds.traits import Traits
from tickwork.planning.schemas import Step

PURSUIT, ORDERS, ASKING = -1, -2, -3
"""The activities that are not reactions: pursuing a goal, obeying a command, and asking around."""


class Mind(Row):
    macro: I8
    """The macro that its plan came from or could become, or NONE."""
    id: I4
    """NONE while the slot is free."""
    temperament: I4
    here: I4
    """Where it believes that it is."""
    cursor: I4
    """How many steps of its plan it has begun."""
    steps: I4
    effort: I4
    """The fuel that its plan took to find."""
    waiting: I4
    """Since when it has needed a thought that has not ended, or 0."""
    sweep: I4
    """When next to clear out what it has forgotten."""
    leak: I4
    activity: I2
    idled: I2
    """The next of its idle steps."""
    goal: I1
    masked: I1
    """For how many more actions its distress stays hidden."""
    wants: Flag
    """Whether any of its goals is open."""
    is_stalled: Flag
    is_thinking: Flag
    is_recalled: Flag
    """Whether its plan came from a macro."""
    expects: Flag
    doubts: Flag
    """Whether it has any note on a source or a rule."""
    shelves: Flag
    """Whether it may have a shelved goal."""


class NeedState(Row):
    """One need of one mind. The body keeps the drive, as `level` at the tick `since`."""

    level: I4
    since: I4
    woke: I4
    """Since when its goal has been open, or 0."""
    shelved: I4
    """Until when, or 0."""
    failures: I1
    is_ripe: Flag


class Shelved(Row):
    """One literal of a goal that has proved impossible, for a need that may have other goals."""

    key: I8
    """A hash of the whole goal."""
    literal: I8
    until: I4
    need: I4


class Expectation(Row):
    """One link of the lineage behind a predicted literal. Its links are consecutive rows."""

    predicted: I8
    belief: I8
    """What was wrong if the prediction fails, or NO_FACT."""
    link: I8
    source: I4
    tick: I4
    lapses: I4
    step: I4
    """The last step of the plan that relies on it, or EFFECT."""
    rule: I2
    """A rule's index, NONE for an assertion, or NO_LINK where the lineage is empty."""
    need: I1
    is_first: Flag


EFFECT = -1
NO_LINK = -2


class Seen(Code):
    """What a percept says. From VIEW on it holds no literal, but frames those that follow."""

    FACT = 0
    RISE = 1
    FALL = 2
    OWN_DOING = 3
    TOLD = 4
    VIEW = 5
    LEAVING = 6
    SIGHTING = 7
    PARTING = 8


class Percept(Row):
    literal: I8
    """For a sighting or a parting, the agent."""
    mind: I4
    source: I4
    stamp: I4
    """The tick of the observation, or `fresh_at` the place where it stays in view."""
    form: I2
    sense: I2


SENSE_BITS = 6


class Minds(Tables):
    rows: Array[Mind]
    urges: Matrix[NeedState]
    subjects: Cube[np.int32]
    """By slot and need, what the variables of its goal stand for. Empty if no goal has any."""
    intents: Array[Step]
    """The queue out: what each mind is doing, or last did."""
    ends: Array[np.int32]
    """When each intent finishes, or 0."""
    beliefs: Ragged[Assertion]
    views: Ragged[np.int32]
    """Where its senses reach: `place << SENSE_BITS | sense`, ascending."""
    plans: Ragged[Step]
    """In mid-thought, the drafts instead."""
    expectations: Ragged[Expectation]
    shelf: Ragged[Shelved]
    thoughts: Ragged[np.int64]
    forks: Ragged[Assertion]
    """Its beliefs as they were when a thought that is still suspended began."""
    tallies: Array[np.int64]
    """By kind of event, and last the fuel."""

    wakes: Derived[Array[np.int32]]
    """When each next needs a visit. An early one changes nothing, so this is not state."""
    worked: Derived[Array[np.int32]]
    """When an action of each last took effect. A mind may read it only for what it has in view."""
    traits: Derived[Traits]
    tick: Derived[int]
