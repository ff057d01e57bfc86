"""What is believed of a place, as one record with a bit for each fact.

An **aspect** is a fact that names one place and no agent, such as `(wall p)` or `(at fish p)`, with
the place left out. A walker sees the same few aspects at place after place, so each has a bit, and
a whole view is compared with what was believed of it in one step.

A record says only that its aspects are there, and were all last seen at once. Any other belief
about an aspect, such as its denial, a count or hearsay, is an assertion. No subject is in both.
"""

from typing import Annotated

import numpy as np

from tickwork.core import limits
from tickwork.core.containers.search import lower_bound
from tickwork.core.jit.intrinsics import as_int64, choose, lowest_one
from tickwork.core.kernel import kernel
from tickwork.core.marks import Refers
from tickwork.core.notation.terms import PREDICATE_SHIFT, predicate_of
from tickwork.core.rows import I1, I4, I8, Array, Row
from tickwork.core.state import Tables

MOST_ASPECTS = 31
OTHER_FACTS = -1 << MOST_ASPECTS
"""In a set of aspects, stands for any facts at the place that have no bit."""


class PlaceRecord(Row):
    """What one sense showed at one place. Its fields mean what an `Assertion`'s do."""

    place: Annotated[I4, Refers("place")]
    tick: I4
    aspects: I4
    """Never empty."""
    sense: Annotated[I1, Refers("sense")]
    trust: I1


class Aspect(Row):
    fact: I8
    """At place 0."""
    place_shift: I8


class AspectRun(Row):
    """The aspects of one predicate, which are consecutive and ascend as their facts do."""

    first: I1
    count: I1
    shift: I1
    """Of the argument that tells them apart."""
    place_shift: I1


class Aspects(Tables):
    """Those of a world. None of it is state."""

    rows: Array[Aspect]
    runs: Array[AspectRun]
    """By predicate, as far as the last that has any."""
    shown: Array[np.int32]
    """By sense. No mind has two senses that share one, so it has one record of a subject."""
    sources: Array[np.int32]
    """By sense, its name."""
    common: Array[np.int32]
    """By place, those of common knowledge. It is empty if that says nothing of any place."""
    heeded: int
    """Those that could trigger a reaction or bear on a route. A view's others are not news."""
    can_be_invented: int
    """Whether a filter or a daemon can add to a view something that it does not show."""
    scenery: int
    """Those of the terrain, which a mind does not remember where common knowledge has them."""


@kernel(inline=True)
def aspects_of(aspects: Aspects, predicate: int) -> int:
    if predicate >= len(aspects.runs):
        return 0
    return ((1 << aspects.runs[predicate].count) - 1) << aspects.runs[predicate].first


@kernel(inline=True)
def aspect_of(aspects: Aspects, literal: int) -> int:
    """The bit of a literal's subject, or 0."""
    if not 0 <= predicate_of(literal) < len(aspects.runs):
        return 0
    run = aspects.runs[predicate_of(literal)]
    index = (literal & ((1 << run.place_shift) - 1)) >> run.shift
    return 1 << (run.first + index) if index < run.count else 0


@kernel(inline=True)
def place_of_aspect(aspects: Aspects, literal: int) -> int:
    """The place takes the highest bits after the predicate's."""
    run = aspects.runs[predicate_of(literal)]
    return (literal & ((1 << PREDICATE_SHIFT) - 1)) >> run.place_shift


@kernel(inline=True)
def first_fact(aspects: Aspects, among: int, place: int) -> int:
    """The fact of the lowest of some aspects."""
    aspect = aspects.rows[lowest_one(among)]
    return aspect.fact + (place << aspect.place_shift)


@kernel(inline=True)
def common_at(aspects: Aspects, place: int) -> int:
    return as_int64(aspects.common[place]) if len(aspects.common) else 0


@kernel(inline=True)
def first_record(records: Array[PlaceRecord], place: int) -> int:
    """The position of the first whose place is at least this one."""
    return lower_bound(records["place"], 0, len(records), place)


@kernel(inline=True)
def record_key(place: int, sense: int) -> int:
    """Both as one number, by which records ascend."""
    return place * (limits.SENSES + 1) + sense


@kernel(inline=True)
def key_at(records: Array[PlaceRecord], at: int) -> int:
    """That of the record nearest to a position. There must be some."""
    record = records[min(max(at, 0), len(records) - 1)]
    return record_key(record.place, record.sense)


@kernel(inline=True)
def find_record(records: Array[PlaceRecord], place: int, sense: int) -> int:
    """Its position, or else `~` where it would go."""
    at, wanted = first_record(records, place), record_key(place, sense)
    while at < len(records):
        key = record_key(records[at].place, records[at].sense)
        if key >= wanted:
            return choose(key == wanted, at, ~at)
        at += 1
    return ~at


@kernel(inline=True)
def record_with(aspects: Aspects, records: Array[PlaceRecord], literal: int) -> int:
    """The position of the record that has a literal's subject, or -1."""
    aspect, last = aspect_of(aspects, literal), len(records) - 1
    if not aspect or last < 0:
        return -1
    place = place_of_aspect(aspects, literal)
    at = min(first_record(records, place), last)
    # Few places have two records, so this is nearly always false. The rest needs no branch.
    while (records[min(at + 1, last)].place == place) & (at < last) and not records[
        at
    ].aspects & aspect:
        at += 1
    return choose((records[at].place == place) & (records[at].aspects & aspect != 0), at, -1)
