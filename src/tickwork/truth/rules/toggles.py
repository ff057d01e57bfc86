"""The claims of a firing that makes one of its own conditions false.

A firing that retracts a fact which it needs, or asserts one which it needs to be false, could not
follow another that does the same. So it claims the fact, or its absence.

Its other changes to that predicate count too. Say that `(not (link ?a ?b))` leads to asserting
`(link ?a ?b)` and `(link ?b ?a)`. The firing for ada and bo needs only the first to be false, but
it also spoils what the firing for bo and ada needs.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import COUNTED, INDEX, PREDICATE_SHIFT
from tickwork.truth.query.joins import KeyField
from tickwork.truth.query.query_plan import QueryPlan
from tickwork.truth.rules.claims import Absence


def _names(term: Term) -> tuple[int | str, ...]:
    return term.arguments[: -1 if term.predicate in COUNTED else None]


def is_among(term: Term, required: Sequence[Term]) -> bool:
    """Whether a condition is about the same fact, whatever its count."""
    return any(
        (each.predicate, _names(each)) == (term.predicate, _names(term)) for each in required
    )


def retractions(retracted: Sequence[Term], required: Sequence[Term]) -> list[tuple[Term, bool]]:
    """Those that are claims, and whether the firing needs each. The needed come first."""
    needed = [term for term in retracted if is_among(term, required)]
    predicates = {term.predicate for term in needed} - {*COUNTED}
    others = [term for term in retracted if term.predicate in predicates and term not in needed]
    return [(term, True) for term in needed] + [(term, False) for term in others]


def absences(
    plan: QueryPlan, asserted: Sequence[Term], denied: Sequence[Term]
) -> Iterator[tuple[Absence, bool]]:
    """What the assertions use up, and whether the firing needs each. The needed come first.

    In a denial, a variable that the plan has not bound means "any".
    """
    needed: dict[tuple[Term, tuple[int, ...]], None] = {}
    for denial in denied:
        fixed = tuple(at for at, each in enumerate(denial.arguments) if plan.has(each))
        for term in asserted:
            agrees = (term.arguments[at] == denial.arguments[at] for at in fixed)
            if term.predicate == denial.predicate and all(agrees):
                needed[term, fixed] = None
    others = {
        (other, fixed): None
        for term, fixed in needed
        for other in asserted
        if other.predicate == term.predicate and term.predicate not in COUNTED
    }
    for term, fixed in needed | others:
        yield _absence(plan, term, fixed), (term, fixed) in needed


def _absence(plan: QueryPlan, term: Term, fixed: Sequence[int]) -> Absence:
    shifts = plan.context.vocabulary.layouts[term.predicate]["shifts"].tolist()
    key, fields = term.predicate << PREDICATE_SHIFT, []
    for at in fixed:
        argument = term.arguments[at]
        if at == len(_names(term)):
            continue
        if isinstance(argument, str) or plan.is_agent(argument):
            # Within a round a row is as good as an id, and it fits any predicate.
            fields.append((plan.slot(argument), False, shifts[at], 0))
        else:
            key += (argument & INDEX) << shifts[at]
    return Absence(key=key, fields=np.array(fields, KeyField), home=~sum(1 << at for at in fixed))
