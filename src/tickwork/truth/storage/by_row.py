"""Facts whose agents are rows, because their predicate is too wide to hold every id.

An id is never reused, so in a long run ids outgrow the few bits that `(sold agent agent thing
place)` leaves them. Rows do not: there are about as many as there are agents alive. A death takes
with it every fact that mentions the agent, so a row in a fact always means the right one.

A mind may remember the dead, so this serves only predicates that nothing but truth's own columns
read. In their literals and keys, row `r` is written as the agent with the id `r` would be.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from tickwork.core.forms import items_of, values_of, words_in
from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import AGENT, FIRST_AGENT, PREDICATE_SHIFT
from tickwork.core.state import require_within
from tickwork.core.substrate import Stage
from tickwork.language.formulas import forms_in
from tickwork.language.reader import ASSIGNMENTS, VERBS
from tickwork.truth.state import NOBODY, Truth
from tickwork.truth.storage.facts import count_of, row_of

_OF_TRUTH = ("predicate", "law", "metric", "on-tick", "world", "emoji", "fact")


def private_predicates(stage: Stage) -> set[str]:
    """Those that only laws, metrics and truth's own effects mention."""
    shared: list[Node] = [form for form in stage.forms if not form.is_form(*_OF_TRUTH)]
    shared += [form for form in stage.each("fact") if any(values_of([form], ":known"))]
    shared += [each for each in forms_in(stage.each(*_OF_TRUTH)) if each.is_form("believes")]
    effects = [each for form in stage.each("on-tick") for each in form.items[2:]]
    for does in values_of(stage.each("law"), ":does"):
        with stage.mistakes.gather():
            effects += items_of(does)
    shared += [each for each in effects if not each.is_form(*VERBS, *ASSIGNMENTS)]
    names = {str(form.items[1]) for form in stage.each("predicate") if form.items[1:]}
    said = {word.value for word in words_in(stage.forms)}
    if "minds" not in stage.substrates or not said & {"betrayed", "paranoid", "policy"}:
        names.add("betrayed")  # A mind believes one only when its policy blames an informant.
    return names - {word.value for word in words_in(shared)}


def count_of_term(truth: Truth, vocabulary: Vocabulary, term: Term) -> int:
    """`count_of` a ground term, however its predicate is kept."""
    if term.predicate in vocabulary.by_row:
        sorts = vocabulary.predicates[term.predicate].sorts
        arguments = (
            FIRST_AGENT + row_of(truth, int(atom) - FIRST_AGENT) if sort == "agent" else atom
            for atom, sort in zip(term.arguments, sorts, strict=True)
        )
        term = term._replace(arguments=tuple(arguments))
    return int(count_of(truth, int(vocabulary.pack(term))))


def as_kept(truth: Truth, vocabulary: Vocabulary, literals: Any, had_rows: Collection[int]) -> Any:
    """Literals as truth keeps them now. They hold ids, but for the predicates that `had_rows`."""
    literals, ids = np.array(literals), np.asarray(truth.population.ids)
    for predicate in vocabulary.by_row ^ {*had_rows}:
        own = np.flatnonzero(literals >> PREDICATE_SHIFT == predicate)
        tags, masks, shifts, *_ = vocabulary.layouts[predicate].item()
        for at in np.flatnonzero(np.array(tags) == AGENT):
            mask, shift = int(masks[at]), int(shifts[at])
            old = (literals[own] >> shift & mask) - 1
            if predicate in had_rows:
                require_within(old, 0, len(ids), "facts")
                new = ids[old].astype(np.int64)
            else:
                new = np.array([row_of(truth, each) for each in old.tolist()], np.int64)
            require_within(new, NOBODY, mask, "facts")
            literals[own] += new - old << shift
    return literals
