"""The records of places spelled out as assertions, for whoever reads a run of own beliefs."""

from typing import Any

import numpy as np

from tickwork.core.containers.vector import Vector, append, live, push, reserve
from tickwork.core.jit.intrinsics import as_int64, count_ones, lowest_one, window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import PREDICATE_SHIFT, count_in, predicate_of
from tickwork.core.rows import Array
from tickwork.logic.aspects import (
    Aspects,
    PlaceRecord,
    aspect_of,
    aspects_of,
    common_at,
    first_fact,
    first_record,
    place_of_aspect,
)
from tickwork.logic.knowledge import (
    FRESH,
    Assertion,
    Knowledge,
    assertions,
    first_from,
    is_record_held,
    of_predicate,
    spell,
)


@kernel(inline=True)
def _aspects_like(aspects: Aspects, literal: int, blank: int) -> int:
    """Those of a literal's instances. `blank` has the bits of the arguments that are left open."""
    every = aspects_of(aspects, predicate_of(literal))
    if not every:
        return 0
    run = aspects.runs[predicate_of(literal)]
    is_open = (blank & ((1 << run.place_shift) - 1)) >> run.shift
    return every if is_open else aspect_of(aspects, literal)


@kernel
def _records_like(knowledge: Knowledge, literal: int, blank: int) -> Array[PlaceRecord]:
    """Those that could have an instance, given that it has aspects."""
    records = knowledge.records
    if blank >> knowledge.aspects.runs[predicate_of(literal)].place_shift:
        return records
    place = place_of_aspect(knowledge.aspects, literal)
    start = stop = first_record(records, place)
    while stop < len(records) and records[stop].place == place:
        stop += 1
    return window(records, start, stop - start)


@kernel(inline=True)
def list_recorded(knowledge: Knowledge, literal: int, blank: int, out: Vector[np.int64]) -> None:
    """Make `out` the instances of a literal that the records hold, ascending."""
    wanted, count = _aspects_like(knowledge.aspects, literal, blank), 0
    out.count = 0
    if wanted and count_in(literal) <= 1:
        records = _records_like(knowledge, literal, blank)
        reserve(out, len(records) * count_ones(wanted) + 1)
        first = knowledge.aspects.rows[lowest_one(wanted)]
        fact, shift, bit = first.fact, first.place_shift, wanted & -wanted
        for record in records:
            # Which places have it is anybody's guess, so each is written and counted or not.
            held, left = record.aspects * is_record_held(knowledge, record), wanted ^ bit
            out.cells[count] = fact + (as_int64(record.place) << shift)
            count += held & bit != 0
            while left:
                out.cells[count] = first_fact(knowledge.aspects, left, record.place)
                count += held & left & -left != 0
                left &= left - 1
        out.count = count


@kernel(inline=True)
def with_recorded(
    knowledge: Knowledge, said: Array[Assertion], literal: int, blank: int
) -> Array[Assertion]:
    """A run of own assertions, and in order among them the recorded instances of a literal.

    It is good until the next call.
    """
    wanted = _aspects_like(knowledge.aspects, literal, blank)
    if not wanted:
        return said
    knowledge.spelled.count = 0
    _merge(
        knowledge, said, _records_like(knowledge, literal, blank), wanted, False, knowledge.spelled
    )
    return live(knowledge.spelled)


@kernel
def beyond_common(knowledge: Knowledge, predicate: int) -> Array[Assertion]:
    """The own assertions of a predicate, less the recorded facts that everyone knows anyway."""
    said, wanted = of_predicate(knowledge.own, predicate), aspects_of(knowledge.aspects, predicate)
    knowledge.spelled.count = 0
    _merge(knowledge, said, knowledge.records, wanted, True, knowledge.spelled)
    return live(knowledge.spelled)


@kernel
def spell_all(knowledge: Knowledge, out: Vector[Assertion]) -> None:
    """Make `out` the whole of the own layer, which then needs no records beside it."""
    own, aspects, records = knowledge.own, knowledge.aspects, knowledge.records
    out.count = start = 0
    for predicate in range(len(aspects.runs)):
        if aspects.runs[predicate].count:
            stop = first_from(own, (predicate + 1) << PREDICATE_SHIFT)
            said = window(own, start, stop - start)
            _merge(knowledge, said, records, aspects_of(aspects, predicate), False, out)
            start = stop
    _merge(knowledge, window(own, start, len(own) - start), window(records, 0, 0), 0, False, out)


@kernel(inline=True)
def adopt(knowledge: Knowledge, whole: Array[Assertion]) -> None:
    """Believe a layer that `spell_all` has made."""
    knowledge.own, knowledge.records = whole, window(knowledge.records, 0, 0)


@kernel
def _merge(
    knowledge: Knowledge,
    said: Array[Assertion],
    records: Array[PlaceRecord],
    wanted: int,
    skips_common: bool,
    out: Vector[Assertion],
) -> None:
    """Append both in order. The wanted aspects are of one predicate, so they sort by place."""
    taken = 0
    for record in records:
        left = record.aspects & wanted
        left &= ~common_at(knowledge.aspects, record.place) if skips_common else -1
        while left:
            fact = first_fact(knowledge.aspects, left, record.place)
            while taken < len(said) and said[taken].literal < fact:
                append(out, said[taken])
                taken += 1
            spell(knowledge, record, fact, push(out))
            left &= left - 1
    for at in range(taken, len(said)):
        append(out, said[at])


def spelled(records: Any, aspects: Any, sources: Any) -> tuple[Any, Any]:
    """Outside kernels: the assertions of some records, and the index of the record of each.

    `aspects` are `Aspect` rows, and `sources` the names of the senses.
    """
    which, bits = np.nonzero(records["aspects"][:, None] >> np.arange(len(aspects)) & 1)
    records, aspects = records[which], aspects[bits]
    places = records["place"].astype(np.int64)
    rows = assertions(aspects["fact"] + (places << aspects["place_shift"]))
    rows["tick"], rows["trust"] = records["tick"], records["trust"]
    rows["source"] = sources[records["sense"]]
    rows["place"][records["tick"] == FRESH] = places[records["tick"] == FRESH]
    return rows, which
