"""Which facts the forms of a world can change. Minds know that much about how their world works."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import PREDICATE_SHIFT, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.logic.matching import atoms_in
from tickwork.minds.load.variable_sorts import forms_within

_LASTING = BuiltIn.HOLDS, BuiltIn.AT_THING, BuiltIn.IS
"""The built-in predicates that only a form can change."""

Change = tuple[int, Sequence[Node]]
"""A predicate and its leading arguments, as they are written."""


def changed_by_laws(stage: Stage) -> Any:
    """By predicate, whether some law can change one of its facts."""
    changed = np.zeros(len(stage.vocabulary.predicates), bool)
    changed[[predicate for predicate, _ in _changes(stage.each("law"), stage.vocabulary)]] = True
    return changed


def unchanging(stage: Stage, facts: Any) -> Any:
    """Which of these true facts no form can make false."""
    vocabulary, predicates = stage.vocabulary, facts >> PREDICATE_SHIFT
    declared = [vocabulary.predicate_ids.get(str(f.items[1])) for f in stage.each("predicate")]
    # The other predicates belong to substrates, which change them by rules of their own.
    lasts = np.isin(predicates, [*filter(None, declared), *_LASTING])
    if any(form.is_form("remove") for form in forms_within(stage.forms)):
        lasts &= np.asarray(vocabulary.layouts)["first_agent"][predicates] < 0
    for predicate, arguments in _changes(stage.forms, vocabulary):
        touched = np.flatnonzero(predicates == predicate)
        sorts = vocabulary.predicates[predicate].sorts
        for position, (node, sort) in enumerate(zip(arguments, sorts, strict=False)):
            is_named = sort != "count" and not node.is_variable() and not node.is_word("self")
            if is_named and not isinstance(node, Form):
                atoms = atoms_in(vocabulary, facts[touched], predicate, position)
                touched = touched[atoms == vocabulary.find(str(node), sort)]
        lasts[touched] = False
    return lasts


def _changes(forms: Iterable[Form], vocabulary: Vocabulary) -> Iterator[Change]:
    for form in forms_within(forms):
        head, *arguments = form.items or [form]
        if head.is_word("put", "take"):
            yield BuiltIn.AT_THING, arguments[:2]
            yield BuiltIn.HOLDS, arguments[:2][::-1]
        elif head.is_word("move", "wander"):
            yield BuiltIn.AT_AGENT, ()
        elif head.is_word("assert", "retract"):
            yield from _facts_in(arguments, vocabulary)
        for option, value in itertools.pairwise(form.items):
            if option.is_word(":add", ":del", ":goal"):
                yield from _facts_in([value], vocabulary)


def _facts_in(nodes: Iterable[Node], vocabulary: Vocabulary) -> Iterator[Change]:
    for form in forms_within(nodes):
        if form.items and str(form.items[0]) in vocabulary.predicate_ids:
            yield vocabulary.predicate_ids[form.head], form.items[1:]
