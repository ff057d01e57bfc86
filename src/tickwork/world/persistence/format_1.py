"""The legend that a save of format 1 lacks, worked out from its model as release 0.1 numbered it.

The numbers here are those of that release, and must not follow the engine's. Today's legend for
the same model supplies only the names that users' own code declared, and those of the versions of
actions and rules that were derived from the written ones.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.recfunctions import append_fields

from tickwork.core.forms import words_in
from tickwork.core.migration.legend import Argument, Legend, SavedPredicate
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Snapshot
from tickwork.core.substrate import Stage

_PREDICATE_SHIFT = 53
_FRESH = 2**30 + 1
_WORD, _PLACE, _AGENT, _NUMBER = (tag << 29 for tag in range(4))
_TAGS = {"place": _PLACE, "agent": _AGENT, "count": _NUMBER}
_BUILT_IN_PREDICATES = (
    "at agent place",
    "holds agent thing count",
    "at thing place count",
    "distressed agent symbol",
    "betrayed agent agent",
    "is agent kind",
)
_HOLDS, _AT_THING, _IS = 1, 2, 5
_SORTS = "kind device automation gate channel account flow token machine desk observer alarm topic"
_BUILT_IN_SUBSTRATES = "truth reach messages economy work detection lattice minds script"
_ACTIONS = "go wander tell ask"
_EVENTS = (
    "percept goal stall no-plan react plan act done failed surprise blame leak say learn forget "
    "fault fuel"
)

Signature = tuple[str, tuple[str, ...]]
"""A predicate's name, and its sorts."""


def legend_of(stage: Stage, state: Mapping[str, Any]) -> Legend:
    """`stage` is that of the save's own model, built by today's engine."""
    today, words = stage.legend, _words(stage)
    sorts = {sort: [n for n in names if n in words] for sort, names in today.sorts.items()}
    predicates = _packed(_signatures(stage), today.size("place"), len(words))
    numberings = {"law": _names(stage, "law")}
    if "minds.rows" in state:
        numberings |= _of_minds(stage, state)
    layout = _shelving(stage, predicates, words, sorts) if "truth.facts.words" in state else {}
    places = today.grid, today.places
    return Legend(
        *places, [*words], today.agents, sorts, predicates, _PREDICATE_SHIFT, numberings, layout
    )


def with_places(state: Snapshot) -> Snapshot:
    """That release kept the place at which a belief was in view in its tick, counted from FRESH."""
    beliefs = state.get("minds.minds.beliefs.cells")
    if beliefs is None:
        return state
    is_in_view = (beliefs["tick"] > _FRESH) & (beliefs["literal"] >= 0)
    places = np.where(is_in_view, beliefs["tick"] - (_FRESH + 1), -1)
    beliefs = append_fields(beliefs, "place", places, usemask=False)
    beliefs["tick"][is_in_view] = _FRESH
    return {**state, "minds.minds.beliefs.cells": beliefs}


def _names(stage: Stage, head: str) -> list[str]:
    return [str(form.items[1]) for form in stage.each(head)]


def _words(stage: Stage) -> dict[str, int]:
    """Those that were declared, substrate by substrate, and then every other word of the text."""
    sorts, users = stage.legend.sorts, stage.declared.keys() - _BUILT_IN_SUBSTRATES.split()
    words = [*sorts["thing"], *(str(n) for form in stage.each("symbols") for n in form.items[1:])]
    words += [
        name for sort in _SORTS.split() for name in sorts.get(sort, ()) if _is_built_in(stage, name)
    ]
    words += [word for name, own in stage.declared.items() if name in users for word in own.words]
    words += ["body"] * ("minds" in stage.substrates)
    words += [word.value for word in words_in(stage.forms) if word.value[0] not in "?:$"]
    return {word: at for at, word in enumerate(dict.fromkeys(words))}


def _is_built_in(stage: Stage, word: str) -> bool:
    """Whether the first to declare it was a built-in substrate."""
    return any(
        word in stage.declared[n].words for n in _BUILT_IN_SUBSTRATES.split() if n in stage.declared
    )


def _signatures(stage: Stage) -> list[Signature]:
    today = {each.name: each.sorts for each in stage.legend.predicates}
    names = _names(stage, "predicate")
    for substrate, declared in stage.declared.items():
        names += declared.predicates if substrate not in ("truth", "minds") else ()
    signatures = [(name, tuple(sorts)) for name, *sorts in map(str.split, _BUILT_IN_PREDICATES)]
    signatures += [(name, today[name]) for name in names]
    if "minds" in stage.substrates:
        if any(item.is_word(":learns") for form in stage.forms for item in form):
            signatures.append(("needs", ("agent", "symbol")))
        for hops in _distances(stage):
            for agents, name in enumerate(("within", "nigh", "near")):
                signatures.append(
                    (f"{name}-{hops}", ("agent",) * agents + ("place",) * (2 - agents))
                )
    return signatures


def _distances(stage: Stage) -> list[str]:
    """Those for which minds had rules to judge `near` by."""
    found = []
    for form in stage.each("action", "need", "reaction", "rule"):
        for option, value in zip(form.items, form.items[1:], strict=False):
            parts = [*_within(value)] if option.is_word(":pre", ":goal", ":if", ":on") else []
            denied = [each.items[-1] for each in parts if each.is_form("not")]
            for near in (each for each in parts if each.is_form("near")):
                if str(near.items[-1]) != "0" or near in denied or option.is_word(":goal"):
                    found.append(str(near.items[-1].integer()))
    return list(dict.fromkeys(found))


def _within(node: Node) -> Iterator[Form]:
    """Last first."""
    if isinstance(node, Form):
        yield node
        for item in reversed(node.items):
            yield from _within(item)


def _packed(signatures: Sequence[Signature], places: int, words: int) -> list[SavedPredicate]:
    """The first place takes the highest bits, the last argument the lowest, and agents the rest."""
    bits = {_PLACE: max(places - 1, 1).bit_length(), _WORD: max(words - 1, 1).bit_length()}
    bits |= {_NUMBER: 16, _AGENT: 29}
    all_tags = [[_TAGS.get(sort, _WORD) for sort in sorts] for _, sorts in signatures]
    for tags in (tags for tags in all_tags if _AGENT in tags):
        left = _PREDICATE_SHIFT - 1 - sum(bits[tag] for tag in tags if tag != _AGENT)
        bits[_AGENT] = min(bits[_AGENT], left // tags.count(_AGENT))
    predicates = []
    for (name, sorts), tags in zip(signatures, all_tags, strict=True):
        place, shifts, shift = tags.index(_PLACE) if _PLACE in tags else -1, [0] * len(tags), 1
        for position in sorted(range(len(tags)), key=lambda at: (at == place, -at)):
            shifts[position], shift = shift, shift + bits[tags[position]]
        masks = [(1 << bits[tag]) - 1 for tag in tags]
        predicates.append(SavedPredicate(name, tuple(map(Argument, sorts, tags, masks, shifts))))
    return predicates


def _shelving(
    stage: Stage,
    predicates: Sequence[SavedPredicate],
    words: Mapping[str, int],
    sorts: Mapping[str, Sequence[str]],
) -> dict[str, list[int]]:
    """Up to 12 counts and 512 bits for each place and each agent, in order of predicate."""
    options = (item for form in stage.each("kind", "agent", "agents") for item in form)
    holds = "holds" in words or any(option.is_word(":holds") for option in options)
    shelves, used = list[int](), [0, 0]
    for number in range(_HOLDS if holds else _AT_THING, len(predicates)):
        own = predicates[number].sorts
        home = next((own.index(sort) for sort in ("agent", "place") if sort in own), None)
        others = [
            a
            for at, a in enumerate(predicates[number].arguments)
            if at != home and a.sort != "count"
        ]
        if (
            number == _IS
            or home is None
            or [a.sort for a in others] not in ([], ["thing"], ["kind"])
        ):
            continue
        side, width = int("agent" in own), 32 if "count" in own else 1
        keys = 1 + max(map(words.__getitem__, sorts[others[0].sort]), default=-1) if others else 1
        for index in range(min(keys, 12 if width > 1 else 512 - used[side])):
            key = (number << _PREDICATE_SHIFT) + (index << others[0].shift if others else 0)
            shelves += side, used[side], width, key
            used[side] += width
    return {"strides": [-(-each // 32) for each in used], "shelves": shelves}


def _of_minds(stage: Stage, state: Mapping[str, Any]) -> dict[str, list[str]]:
    # A world without minds never imports them.
    from tickwork.embodiment.substrate import MindsSubstrate
    from tickwork.world.persistence.format_1_versions import stock_versions

    today = stage.legend.numberings
    lore = set(today["hypothesis"])
    actions = [*_ACTIONS.split(), *_names(stage, "action")]
    rules = [f"{name}-{hops}" for hops in _distances(stage) for name in ("nigh", "near")]
    rules += _names(stage, "rule")
    own = [name for name in _versions(today["action"], actions, lore) if name not in lore]
    learned = [name for name in today["action"] if name in lore]
    return {
        "action": actions + own + stock_versions(stage.get(MindsSubstrate).assembly) + learned,
        "rule": rules + _versions(today["rule"], rules, lore),
        "reaction": today["reaction"],
        "sense": ["body", *_names(stage, "sense")],
        "need": _names(stage, "need"),
        "temperament": _temperaments(stage, state),
        "tally": _EVENTS.split(),
        "cue": today["cue"],
        "hypothesis": today["hypothesis"],
    }


def _versions(names: Iterable[str], written: Iterable[str], lore: set[str]) -> list[str]:
    written = set(written)
    return [n for n in names if n in lore or (" " in n and n.split()[0] in written)]


def _temperaments(stage: Stage, state: Mapping[str, Any]) -> list[str]:
    """Each has the needs of any one of its minds: its cohort's `:needs`, or else its kind's."""
    minds, kinds, cohorts = (
        state["minds.minds.rows"],
        [*stage.each("kind")],
        [*stage.each("agent", "agents")],
    )
    stops = np.cumsum([1 if form.head == "agent" else form.items[1].integer() for form in cohorts])
    slots = np.flatnonzero(minds["id"] >= 0)
    numbers, firsts = np.unique(minds["temperament"][slots], return_index=True)
    names, order = ["needs: "] * (len(kinds) + len(cohorts)), _names(stage, "need")
    for number, slot in zip(numbers.tolist(), slots[firsts].tolist(), strict=True):
        kind = kinds[state["truth.population.kinds"][state["minds.rows"][slot]]]
        cohort = int(np.searchsorted(stops, minds["id"][slot], "right"))
        items = [item for form in (kind, *cohorts[cohort : cohort + 1]) for item in form]
        listed = [value for key, value in itertools.pairwise(items) if key.is_word(":needs")]
        own = set(map(str, listed[-1].form())) if listed else set()
        names[number] = " ".join(["needs:", *(need for need in order if need in own), ""])
    return names
