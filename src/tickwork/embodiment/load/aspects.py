"""Which facts are aspects. They take the order of truth's dense columns, so a view is its words."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.terms import COUNTED, DENIED, PREDICATE_SHIFT, BuiltIn
from tickwork.embodiment.state import SenseTables
from tickwork.logic.aspects import MOST_ASPECTS, OTHER_FACTS, Aspect, AspectRun, Aspects
from tickwork.minds.traits import Traits
from tickwork.truth.storage.fact_store import PLACES, Facts


def lay_out_aspects(
    store: Facts, traits: Traits, senses: SenseTables, together: Sequence[Sequence[int]]
) -> Aspects:
    """`together` lists each set of senses that one mind can have.

    A predicate that two of a mind's senses carry is handed from one view to the other fact by fact.
    So is everything where filters alter percepts, since they work on single facts.
    """
    covers, dense = np.asarray(traits.covers), np.asarray(store.dense_columns)
    has_bits = covers & (not senses.are_altered)
    for own in map(list, together):
        has_bits[own] &= covers[own].sum(axis=0) < 2
    rows, runs = list[tuple[int, int]](), np.zeros(len(dense), AspectRun)
    shown, senses.shows_more = np.zeros(len(covers), np.int32), np.zeros(len(covers), bool)
    for predicate in np.flatnonzero((dense["side"] == PLACES) & (dense["size"] > 0)).tolist():
        size, shift, *_ = dense[predicate].item()
        layout = store.layouts[predicate]
        first, place_shift = len(rows), int(layout["shifts"][layout["first_place"]])
        count = min(size, MOST_ASPECTS - first)
        keys = ((predicate << PREDICATE_SHIFT) + (index << shift) for index in range(count))
        rows += [(key | (predicate in COUNTED) << 1, place_shift) for key in keys]
        if has_bits[:, predicate].any():
            runs[predicate] = first, count, shift or place_shift, place_shift
        shown[has_bits[:, predicate]] |= ((1 << count) - 1) << first
        is_counted = predicate == BuiltIn.AT_THING and len(senses.thresholds) > 0
        is_whole = has_bits[:, predicate] & (count == size and not is_counted)
        senses.shows_more |= covers[:, predicate] & ~is_whole
    return Aspects(
        rows=np.array(rows, Aspect),
        runs=runs[: max(np.flatnonzero(runs["count"]), default=-1) + 1],
        shown=shown,
        sources=traits.sense_names,
        can_be_invented=senses.are_altered,
    )


def _bits(is_member: Any) -> int:
    return sum(1 << aspect for aspect in np.flatnonzero(is_member).tolist())


def note_uses(
    aspects: Aspects, traits: Traits, walked: Collection[int], scenery: Collection[int]
) -> None:
    """`walked` has the predicates that bear on a route."""
    facts, shifts = (np.asarray(aspects.rows)[name] for name in ("fact", "place_shift"))
    reactions, places = np.asarray(traits.reactions), (1 << PREDICATE_SHIFT) - (1 << shifts)
    differs = (facts ^ reactions["value"][:, None]) & reactions["mask"][:, None] & ~places
    predicates = facts >> PREDICATE_SHIFT
    aspects.heeded = _bits((differs == 0).any(axis=0) | np.isin(predicates, list(walked)))
    aspects.scenery = _bits(np.isin(predicates, list(scenery)))


def note_common_knowledge(aspects: Aspects, layouts: Any, traits: Traits, common: Any) -> None:
    """Give each place the bits of what a view of it could find missing."""
    literals, facts = np.array(common["literal"]), np.asarray(aspects.rows["fact"])
    layouts, predicates = np.asarray(layouts), literals >> PREDICATE_SHIFT
    is_sensed = np.asarray(traits.covers)[1:].any(axis=0) & (layouts["first_place"] >= 0)
    literals = literals[is_sensed[predicates] & (literals & DENIED == 0)]
    if len(literals):
        shifts = layouts["shifts"][np.arange(len(layouts)), layouts["first_place"]].astype(np.int64)
        shifts = shifts[literals >> PREDICATE_SHIFT]
        places = literals % (1 << PREDICATE_SHIFT) >> shifts
        found = index_among(facts, literals - (places << shifts))
        by_place = np.zeros(traits.nowhere + 1, np.int32)
        np.bitwise_or.at(
            by_place, places, np.where(found < 0, OTHER_FACTS, 1 << found.clip(0)).astype(np.int32)
        )
        aspects.common = by_place


def index_among(facts: Any, wanted: Any) -> Any:
    """Of each wanted fact among some that ascend, or -1."""
    at = np.searchsorted(facts, wanted)
    return np.where(np.append(facts, -1)[at] == wanted, at, -1)
