"""What minds are made of. Each has a slot, which is its row in every table here."""

from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.kernel import Code, expression
from tickwork.core.limits import ARITY
from tickwork.core.marks import By, Expendable, Refers, Sorted, Was
from tickwork.core.notation.terms import NO_FACT
from tickwork.core.rows import I1, I2, I4, I8, Array, Cube, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.logic.aspects import Aspects, PlaceRecord
from tickwork.logic.knowledge import Assertion
from tickwork.minds.traits import NONE, Traits
from tickwork.minds.values.state import ValueBeliefs
from tickwork.planning.schemas import Step

PURSUIT, ORDERS, ASKING, IDLING, EXPLORING = -1, -2, -3, -4, -5
"""The activities that are not reactions: pursuing a goal, obeying a command, asking around, an idle
walk of several hops, and looking for what a search lacked."""

EFFECT = -1
NO_LINK = -2

BY_SLOT = By("slot")


class Mind(Row):
    macro: Annotated[I8, Refers("macro", NONE)]
    """The macro that its plan came from or could become, or NONE."""
    id: I4
    """NONE while the slot is free."""
    temperament: Annotated[I4, Refers("temperament")]
    here: Annotated[I4, Refers("place")]
    """Where it believes that it is."""
    cursor: I4
    """How many steps of its plan it has begun."""
    steps: I4
    walk_end: I4
    """If its written step is a far `go`, how many steps of its plan lead up to the arrival."""
    effort: I4
    """The fuel that its plan took to find."""
    waiting: I4
    """Since when it has needed a thought that has not ended, or 0."""
    sweep: I4
    """When next to clear out what it has forgotten."""
    leak: Annotated[I4, Refers("atom", NONE)]
    activity: Annotated[I2, Refers("reaction", EXPLORING)]
    idled: I2
    """The next of its idle steps."""
    goal: Annotated[I1, Refers("need", NONE)]
    stumbles: I1
    """How many hops of such a walk have failed in a row."""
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
    has_triggers: Flag


VAIN = 2
"""The `NeedState.vain_tries` of a need that was taken up again and still found no plan."""


class NeedState(Row):
    """One need of one mind. The body keeps the drive, as `level` at the tick `since`."""

    level: I4
    since: I4
    woke: I4
    """Since when its goal has been open, or 0."""
    shelved: I4
    """Until when, or 0."""
    attended: I4
    """It has been passed over since this tick or since it woke, whichever is later."""
    failures: I1
    """How many of its plans have failed in a row."""
    vain_tries: I1
    """How often no plan has been found for any of its goals since it took a step, up to VAIN."""
    give_ups: I1
    """How many thoughts about it in a row have reached the cap on fuel."""
    is_ripe: Flag
    is_kept: Flag
    """Whether the need has `:keep`, and has a met goal to keep."""
    is_held_back: Flag
    """Whether it was shelved while a stronger need kept a goal."""


class Shelved(Row):
    """One literal of a goal that has proved impossible, for a need that may have other goals."""

    key: I8
    """A hash of the whole goal."""
    literal: Annotated[I8, Refers("literal")]
    until: I4
    need: Annotated[I4, Refers("need")]
    tries: I1
    """How often in a row it has proved impossible."""
    is_due: Flag
    """Whether it may be tried again, so that only the record is left."""


class Trigger(Row):
    """A percept that has fired a reaction."""

    literal: Annotated[I8, Refers("literal")]
    tick: I4
    reaction: Annotated[I2, Refers("reaction")]
    is_running: Flag


class UnfinishedStep(Row):
    """A resumable step that was cut short."""

    action: Annotated[I4, Refers("action")]
    arguments: Annotated[Array[np.int32], ARITY, Refers("atom")]
    left: I4
    """Ticks of work."""


class Memory(Row):
    """One occurrence of an event, or a lie that the mind has told."""

    literal: Annotated[I8, Refers("literal")]
    tick: I4
    source: Annotated[I4, Refers("atom")]
    is_lie: Flag


class Glimpse(Row):
    """The places of one block that an explorer last saw at about one time, with one sense."""

    view: Annotated[I4, Refers("view")]
    """That of the block's first place."""
    seen: I4
    places: I4
    """A bit for each. No two glimpses of a block share one."""


class Expectation(Row):
    """One link of the lineage behind a predicted literal. Its links are consecutive rows."""

    predicted: Annotated[I8, Refers("literal")]
    belief: Annotated[I8, Refers("literal", NO_FACT)]
    """What was wrong if the prediction fails, or NO_FACT."""
    link: Annotated[I8, Refers("literal", NO_FACT)]
    source: Annotated[I4, Refers("atom")]
    tick: I4
    lapses: I4
    step: I4
    """The last step of the plan that relies on it, or EFFECT."""
    rule: Annotated[I2, Refers("rule", NO_LINK)]
    """A rule's index, NONE for an assertion, or NO_LINK where the lineage is empty."""
    need: Annotated[I1, Refers("need", NONE)]
    is_first: Flag


class Seen(Code):
    """What a percept says: a literal, or from VIEW on, where those that follow were seen."""

    FACT = 0
    RISE = 1
    FALL = 2
    OWN_DOING = 3
    TOLD = 4
    VIEW = 5
    LEAVING = 6
    SIGHTING = 7
    PARTING = 8
    READINGS = 9
    """The mind has values to take in, from `MindContext.readings`."""


@expression
def has_literal(form: Any) -> Any:
    return form <= Seen.TOLD


@expression
def is_change(form: Any) -> Any:
    return (form == Seen.RISE) | (form == Seen.FALL)


class Percept(Row):
    literal: I8
    """For a sighting or a parting, `(at agent place)`."""
    mind: I4
    source: I4
    tick: I4
    place: I4
    """Both as in an `Assertion`."""
    aspects: I4
    """Of a view, those that it shows. Any other facts that it shows follow it one by one."""
    form: I2
    sense: I2


SENSE_BITS = 6
UNKNOWN = -1


class Hint(Row):
    """What spares most hops a search of a mind's beliefs."""

    mentioned: I8
    """The `bit_for` each place that its assertions name or are in view at, or UNKNOWN.

    It may have more, and may lack where the mind itself is.
    """
    key: I4
    """The `record_key` of the last view that it entered, or 0."""
    record: I4
    """Negative if that has no record. Otherwise where the record was, though it may have moved."""


class Minds(Tables):
    rows: Annotated[Array[Mind], BY_SLOT, Expendable()]
    need_states: Annotated[Matrix[NeedState], By("slot", "need"), Was("urges")]
    subjects: Annotated[Cube[np.int32], By("slot", "need"), Refers("atom", NONE), Expendable()]
    """By slot and need, what the variables of its goal, drive and weight stand for."""
    intents: Annotated[Array[Step], BY_SLOT, Refers("step")]
    """The queue out: what each mind is doing, or last did."""
    ends: Annotated[Array[np.int32], BY_SLOT]
    """When each intent finishes, or 0."""
    beliefs: Annotated[Ragged[Assertion], BY_SLOT, Refers("assertion"), Sorted("literal")]
    records: Annotated[Ragged[PlaceRecord], BY_SLOT, Sorted("place", "sense")]
    """The rest of its beliefs."""
    views: Annotated[Ragged[np.int32], BY_SLOT, Refers("view"), Sorted()]
    """Where its senses reach: `place << SENSE_BITS | sense`, ascending."""
    plans: Annotated[Ragged[Step], BY_SLOT, Refers("step")]
    """In mid-thought, the drafts instead."""
    expectations: Annotated[Ragged[Expectation], BY_SLOT, Expendable()]
    shelf: Annotated[Ragged[Shelved], BY_SLOT, Expendable()]
    thoughts: Annotated[Ragged[np.int64], BY_SLOT]
    forks: Annotated[Ragged[Assertion], BY_SLOT, Refers("assertion")]
    """Its beliefs as they were when a thought that is still suspended began."""
    triggers: Annotated[Ragged[Trigger], BY_SLOT, Expendable()]
    unfinished: Annotated[Ragged[UnfinishedStep], BY_SLOT, Expendable()]
    memories: Annotated[Ragged[Memory], BY_SLOT]
    glimpses: Annotated[Ragged[Glimpse], BY_SLOT, Sorted("view", "seen"), Expendable()]
    lost: Annotated[Ragged[np.int64], BY_SLOT, Refers("literal"), Expendable()]
    """What an explorer last believed of others who have left its view, latest last."""
    values: ValueBeliefs
    tallies: Annotated[Array[np.int64], By("tally")]
    """By kind of event, and last the fuel."""

    wakes: Derived[Array[np.int32]]
    """When each next needs a visit. An early one changes nothing, so this is not state."""
    worked: Derived[Array[np.int32]]
    """The tick, if an action of each has just taken effect. It may be read of what is in view."""
    is_stood_in: Derived[Array[np.bool_]]
    """By place, whether it is full and nobody there is walking. The same holds of reading it."""
    hints: Derived[Array[Hint]]
    turns: Derived[int]
    """See `turns_among`. It is 0 in a world with no job board."""
    traits: Derived[Traits]
    aspects: Derived[Aspects]
    tick: Derived[int]
