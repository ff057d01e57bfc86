"""What a reasoner has been told: sorted assertions in two layers, its own over common knowledge.

There is at most one assertion on a subject in a layer. One with a count says how many there are
thought to be. Notes, such as the confidence in a rule, are assertions with negative keys.

Most of what a walker has seen is kept more compactly, in the records of `aspects.py`. They are
part of the own layer, so a fact is looked up with `own_assertion`, and a run through `spelling.py`.
"""

from typing import Annotated, Any

import numpy as np

from tickwork.core.containers.search import lower_bound
from tickwork.core.containers.vector import Vector
from tickwork.core.jit.intrinsics import window
from tickwork.core.jit.late import Late
from tickwork.core.kernel import Code, kernel
from tickwork.core.marks import Starts
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    PREDICATE_SHIFT,
    SELF,
    Layout,
    count_in,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.rows import I1, I4, I8, Array, Row
from tickwork.core.state import Derived, Moving, Tables
from tickwork.logic.aspects import Aspects, PlaceRecord, aspect_of, first_fact, record_with

ONE = 100
"""Confidence and trust are in percent."""
HALF = ONE // 2

FRESH = 2**30 + 1
"""The tick of what is in view or felt: it never ages, and is held on any trust."""
OUT_OF_VIEW = -1

NOTE_BITS = 56
_FEW_NOTES = 8
_ARGUMENTS = (1 << PREDICATE_SHIFT) - 1


class Assertion(Row):
    literal: I8
    tick: I4
    source: I4
    """An atom: the name of a sense, an informant, or SELF."""
    confidence: I1
    trust: I1
    """The holder's trust in the source, kept here so that reading a belief is one lookup."""
    place: Annotated[I4, Starts(OUT_OF_VIEW)]
    """Where it is in view, or else OUT_OF_VIEW, as for what the body feels."""


class Note(Code):
    """What a note is about."""

    RULE = 1
    SCHEMA = 2
    MACRO = 3
    TRUST = 4
    LET_DOWN = 5
    """By place. Its confidence is how often the place has failed, and its tick when it last did."""


class Stance(Code):
    SILENT = 0
    AFFIRMS = 1
    DENIES = 2


class Supposed(Row):
    """A value that is imagined, in place of the one that is believed."""

    cell: I8
    value: Annotated[float, np.float64]


class Knowledge(Tables):
    """One reasoner's view. A thread points it at each mind in turn."""

    layouts: Derived[Array[Layout]]
    common: Moving[Array[Assertion]]
    own: Moving[Array[Assertion]]
    records: Moving[Array[PlaceRecord]]
    """The rest of the own layer, in order of place and sense."""
    aspects: Derived[Aspects]
    recalled: Derived[Array[Assertion]]
    spelled: Derived[Vector[Assertion]]
    """Scratch for what is read from the records: one assertion, and a run of them."""
    horizon: Derived[int]
    """Assertions from before this tick are no longer believed."""
    memory: Derived[int]
    """How long ago the horizon is."""
    memories: Derived[Array[np.int32]]
    """By word, the memory for what a sense of that name showed, or 0 if it has none of its own."""
    kind: Derived[int]
    """Which row of the tables of innate rules and schemas applies."""

    natures: Derived[Array[np.int8]]
    """By predicate, a `values.Nature`. This and the rest are empty in a world with no numbers."""
    spatial_facts: Derived[int]
    """About how many facts of the map one condition may have to go through."""
    evaluator: Derived[Late]
    given: Derived[Array[np.int32]]
    number: Derived[Array[np.float64]]
    """With `given`, the evaluator's further operands. Its result comes back in `number` too."""
    cells_read: Derived[Vector[np.int64]]
    """The cells and the facts that the last evaluation looked at."""
    supposed: Derived[Vector[Supposed]]
    predicted: Derived[Vector[Supposed]]
    """Scratch, for the updates of one step."""
    is_forked: Derived[int]
    """Whether values are read as they were when a suspended thought began."""


def assertions(literals: Any, tick: int = 0) -> Array[Assertion]:
    """Of what a reasoner takes for certain, on its own word."""
    rows = np.zeros(len(literals), Assertion)
    rows["literal"], rows["tick"], rows["source"], rows["place"] = literals, tick, SELF, OUT_OF_VIEW
    rows["confidence"] = rows["trust"] = ONE
    return rows


@kernel(inline=True)
def note_key(topic: int, index: int) -> int:
    """Negative and even, and ascending in the index, which has at most NOTE_BITS bits."""
    return (-topic << (NOTE_BITS + 1)) + (index << 1)


@kernel(inline=True)
def note_index(key: int) -> int:
    return (key >> 1) & ((1 << NOTE_BITS) - 1)


def topic_and_index(keys: Any) -> tuple[Any, Any]:
    """The inverse of `note_key`, outside kernels, for a key or a column of them."""
    return -(keys >> (NOTE_BITS + 1)), (keys >> 1) & ((1 << NOTE_BITS) - 1)


@kernel(inline=True)
def first_from(layer: Array[Assertion], key: int) -> int:
    """The position of the first assertion whose literal is at least `key`."""
    return lower_bound(layer["literal"], 0, len(layer), key)


@kernel(inline=True)
def find(layer: Array[Assertion], literal: int) -> int:
    """The position of the assertion on this literal's subject, or else `~` where it would go."""
    subject = subject_of(literal)
    at = first_from(layer, subject)
    return at if at < len(layer) and subject_of(layer[at].literal) == subject else ~at


@kernel(inline=True)
def between(layer: Array[Assertion], low: int, high: int) -> Array[Assertion]:
    """The assertions with `low <= literal < high`."""
    start = stop = first_from(layer, low)
    while stop < len(layer) and layer[stop].literal < high:
        stop += 1
    return window(layer, start, stop - start)


@kernel(inline=True)
def of_predicate(layer: Any, predicate: int) -> Any:
    """Those of its rows, which may be assertions or believed values."""
    return between(layer, predicate << PREDICATE_SHIFT, predicate << PREDICATE_SHIFT | _ARGUMENTS)


@kernel(inline=True)
def common_for(knowledge: Knowledge, predicate: int) -> Array[Assertion]:
    """Common knowledge, or none of it if it all comes after a predicate.

    It is mostly a large map, and those of agents and goods, which are asked most, come first.
    """
    common = knowledge.common
    is_after = len(common) == 0 or predicate < predicate_of(common[0].literal)
    return window(common, 0, 0 if is_after else len(common))


@kernel(inline=True)
def head_with_notes(layer: Array[Assertion]) -> Array[Assertion]:
    """A start of the layer that holds all its notes. They are mostly few, so a search is short."""
    length = _FEW_NOTES
    while length < len(layer) and layer[length].literal < 0:
        length *= 2
    return window(layer, 0, min(length, len(layer)))


@kernel(inline=True)
def notes(layer: Array[Assertion], topic: int) -> Array[Assertion]:
    return between(head_with_notes(layer), note_key(topic, 0), note_key(topic - 1, 0))


@kernel(inline=True)
def strength(assertion: Assertion) -> int:
    if assertion.tick >= FRESH:
        return assertion.confidence
    return min(assertion.confidence, assertion.trust)


@kernel(inline=True)
def horizon_for(knowledge: Knowledge, source: int) -> int:
    """The tick before which what a source showed is no longer believed."""
    # The first test is the same throughout a loop, so it is made outside.
    if len(knowledge.memories) and source < len(knowledge.memories) and knowledge.memories[source]:
        return knowledge.horizon + knowledge.memory - int(knowledge.memories[source])
    return knowledge.horizon


@kernel(inline=True)
def is_held(knowledge: Knowledge, assertion: Assertion) -> bool:
    """Whether an assertion of the own layer counts. Common knowledge always does."""
    return assertion.tick >= horizon_for(knowledge, assertion.source) and strength(assertion) > HALF


@kernel(inline=True)
def stance_of(said: int, fact: int) -> int:
    """What one literal says about a fact on the same subject."""
    if said & DENIED:
        return Stance.DENIES if count_in(said) <= count_in(fact) else Stance.SILENT
    return Stance.AFFIRMS if count_in(said) >= count_in(fact) else Stance.DENIES


@kernel(inline=True)
def source_of(knowledge: Knowledge, record: PlaceRecord) -> int:
    return int(knowledge.aspects.sources[record.sense])


@kernel(inline=True)
def is_record_held(knowledge: Knowledge, record: PlaceRecord) -> bool:
    horizon = horizon_for(knowledge, source_of(knowledge, record))
    return record.tick >= horizon and (record.tick == FRESH or record.trust > HALF)


@kernel(inline=True)
def is_recorded(knowledge: Knowledge, fact: int) -> bool:
    """Whether a record that is held has a fact. There must be some records."""
    at = record_with(knowledge.aspects, knowledge.records, fact)
    return (at >= 0) & is_record_held(knowledge, knowledge.records[max(at, 0)])


@kernel
def asserts_any_aspect(knowledge: Knowledge) -> bool:
    """If not, an aspect is believed to be somewhere only if a record has it."""
    for predicate in range(len(knowledge.aspects.runs)):
        if knowledge.aspects.runs[predicate].count:
            for said in of_predicate(knowledge.own, predicate):
                if not said.literal & DENIED:
                    return True
    return len(knowledge.common) > 0


@kernel(inline=True)
def spell(knowledge: Knowledge, record: PlaceRecord, fact: int, out: Assertion) -> None:
    """Write out the assertion that a record makes of one of its facts."""
    out.literal, out.tick, out.source = fact, record.tick, source_of(knowledge, record)
    out.confidence, out.trust = ONE, record.trust
    out.place = record.place if record.tick == FRESH else OUT_OF_VIEW


@kernel
def own_assertion(knowledge: Knowledge, literal: int) -> Array[Assertion]:
    """That on a literal's subject, held or not, as an array of one or else of none.

    It is only to be read, and is good until the next call.
    """
    at = record_with(knowledge.aspects, knowledge.records, literal)
    if at >= 0:
        record, aspect = knowledge.records[at], aspect_of(knowledge.aspects, literal)
        fact = first_fact(knowledge.aspects, aspect, record.place)
        spell(knowledge, record, fact, knowledge.recalled[0])
        return knowledge.recalled
    at = find(knowledge.own, literal)
    return window(knowledge.own, max(at, 0), 1 if at >= 0 else 0)


@kernel(inline=True)
def most_assertions(knowledge: Knowledge) -> int:
    """No fewer than the own layer has."""
    return len(knowledge.own) + len(knowledge.records) * len(knowledge.aspects.rows)


@kernel(inline=True)
def count_stated(knowledge: Knowledge, subject: int) -> int:
    """How many there are said to be. Like a literal's count, it stops at MOST_COUNT."""
    said = said_of(knowledge, subject)
    return 0 if said == NO_FACT or said & DENIED else count_in(said)


@kernel
def testimony(knowledge: Knowledge, fact: int) -> Array[Assertion]:
    """Like `own_assertion`, but only if it is held, and otherwise that of common knowledge."""
    said = own_assertion(knowledge, fact)
    if len(said) and is_held(knowledge, said[0]):
        return said
    at = find(common_for(knowledge, predicate_of(fact)), fact)
    return window(knowledge.common, max(at, 0), 1 if at >= 0 else 0)


@kernel
def said_of(knowledge: Knowledge, fact: int) -> int:
    """The literal of the `testimony`, or NO_FACT. Most askers need no more, and this is quicker."""
    at = record_with(knowledge.aspects, knowledge.records, fact)
    if at >= 0:
        if is_record_held(knowledge, knowledge.records[at]):
            return with_count(fact, 1)
    else:
        at = find(knowledge.own, fact)
        if at >= 0 and is_held(knowledge, knowledge.own[at]):
            return knowledge.own[at].literal
    at = find(common_for(knowledge, predicate_of(fact)), fact)
    return knowledge.common[at].literal if at >= 0 else NO_FACT


@kernel(inline=True)
def stance(knowledge: Knowledge, fact: int) -> int:
    """What is directly believed of a fact. Anything but SILENT beats a derivation."""
    said = said_of(knowledge, fact)
    return Stance.SILENT if said == NO_FACT else stance_of(said, fact)


@kernel
def standing(knowledge: Knowledge, topic: int, index: int, innate: int) -> int:
    """The strength of a rule or schema: that of the note on it, or else the kind's."""
    at = find(head_with_notes(knowledge.own), note_key(topic, index))
    return strength(knowledge.own[at]) if at >= 0 else innate
