"""Terms that are stored once each, so that equal terms are equal integers.

A **value** is an atom, UNBOUND, or the `value_of` a stored term with no variables. Since a slot is
either empty or ground, unifying a goal with values is one pass, with no trail and no occurs check.
"""

from typing import Annotated

import numpy as np

from tickwork.core.jit.intrinsics import shift_right, wrap
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import UNBOUND, resolve
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, Array, Row
from tickwork.core.state import Moving, Tables, grow
from tickwork.logic.indexing import arity_of, row, unsigned
from tickwork.logic.rules import NONE, ClauseBodies, Goal

_USERS = 2
_BUCKETS_PER_TERM = 4
_LAST_ORIGIN = 2**30
"""Past this the buckets are really cleared, so that none overflows."""


class Compound(Row):
    arguments: Annotated[Array[np.int32], ARITY]
    functor: I4
    arity: I4
    meaning: I4
    """Free for whoever stored the term. It starts as NONE."""
    next: I4
    """The term before it in its bucket."""
    users: Annotated[Array[np.int32], _USERS]
    """The earliest terms whose first nested argument it is. They are found here, unhashed."""


class Compounds(Tables):
    """A bucket holds `origin` plus the index of its latest term, so clearing moves the origin."""

    rows: Moving[Array[Compound]]
    buckets: Moving[Array[np.int32]]
    count: int
    origin: int

    def grow(self, _: int, __: int) -> None:
        rows = np.zeros(max(2 * len(self.rows), 64), Compound)
        rows[: self.count] = self.rows[: self.count]
        self.rows, self.buckets = rows, np.full(_BUCKETS_PER_TERM * len(rows), NONE)


@kernel(inline=True)
def forget(terms: Compounds) -> None:
    terms.origin += terms.count
    terms.count = 0
    if terms.origin > _LAST_ORIGIN:
        terms.origin = 0
        for bucket in range(len(terms.buckets)):
            terms.buckets[bucket] = NONE


@kernel(inline=True)
def term_at(terms: Compounds, index: int) -> Compound:
    return terms.rows[unsigned(index)]


@kernel(inline=True)
def value_of(index: int) -> int:
    """The value of a stored term, and equally the index of such a value."""
    return -2 - index


@kernel(inline=True)
def draft(terms: Compounds, functor: int, arity: int) -> Compound:
    """A spare row. Fill in its arguments, and then `intern` it or leave it."""
    if terms.count == len(terms.rows):
        _enlarge(terms)
    term = term_at(terms, terms.count)
    term.functor, term.arity, term.meaning = functor, arity, NONE
    return term


@kernel(inline=True)
def fill(term: Compound, arguments: Array[np.int32], bindings: Array[np.int32]) -> bool:
    """Give a draft the values of these arguments. Tells whether they all have one."""
    is_ground = True
    for position in range(arity_of(term)):
        term.arguments[position] = resolve(arguments[position], bindings)
        is_ground &= term.arguments[position] != UNBOUND
    return is_ground


@kernel(inline=True)
def is_flat(term: Compound) -> bool:
    """Whether no argument is nested, so that the term could match a stored fact."""
    return _first_nested(term) == UNBOUND


@kernel(inline=True)
def _first_nested(term: Compound) -> int:
    for position in range(arity_of(term)):
        if term.arguments[position] < UNBOUND:
            return term.arguments[position]
    return UNBOUND


@kernel(inline=True)
def intern(terms: Compounds) -> int:
    """The index of the term that equals the draft, which is kept if it is the first."""
    term = term_at(terms, terms.count)
    nested = _first_nested(term)
    if nested != UNBOUND:
        users = term_at(terms, value_of(nested)).users
        for at in range(_USERS):
            if users[at] == NONE:
                users[at] = terms.count
                return keep(terms)
            if same(term_at(terms, users[at]), term):
                return users[at]
    bucket = _bucket(terms, term)
    index = term.next = max(terms.buckets[bucket] - terms.origin, NONE)
    while index != NONE:
        if same(term_at(terms, index), term):
            return index
        index = term_at(terms, index).next
    terms.buckets[bucket] = terms.origin + terms.count
    return keep(terms)


@kernel(inline=True)
def keep(terms: Compounds) -> int:
    """Store the draft without hashing it, so that `intern` may or may not find it later."""
    for at in range(_USERS):
        term_at(terms, terms.count).users[at] = NONE
    terms.count += 1
    return terms.count - 1


@kernel(inline=True)
def _bucket(terms: Compounds, term: Compound) -> int:
    key = wrap(term.functor * GOLDEN)
    for position in range(arity_of(term)):
        key = wrap((key + term.arguments[position]) * GOLDEN)
    return unsigned(shift_right(key, 32) & (len(terms.buckets) - 1))


@kernel
def _enlarge(terms: Compounds) -> None:
    grow(terms, 0, 0)
    count, terms.count = terms.count, 0
    while terms.count < count:
        intern(terms)


@kernel(inline=True)
def same(one: Compound, other: Compound) -> bool:
    if one.functor != other.functor or one.arity != other.arity:
        return False
    position = 0
    while position < one.arity and one.arguments[position] == other.arguments[position]:
        position += 1
    return position == one.arity


@kernel(inline=True)
def build(terms: Compounds, script: ClauseBodies, goal: Goal, bindings: Array[np.int32]) -> None:
    """Give a value to each of a goal's nested terms whose parts all have one."""
    index = goal.last_shape
    while index > goal.first_shape:
        index -= 1
        shape = row(script.shapes, index)
        is_open = bindings[unsigned(shape.slot)] == UNBOUND
        if is_open and fill(draft(terms, shape.functor, shape.arity), shape.arguments, bindings):
            bindings[unsigned(shape.slot)] = value_of(intern(terms))


@kernel(inline=True)
def unify(
    terms: Compounds, script: ClauseBodies, goal: Goal, term: Compound, bindings: Array[np.int32]
) -> bool:
    """Match a goal with a term's arguments. An UNBOUND argument matches anything."""
    if not _bind(goal.arguments, term, bindings):
        return False
    for index in range(goal.first_shape, goal.last_shape):
        shape = row(script.shapes, index)
        value = bindings[unsigned(shape.slot)]
        if value >= 0:
            return False
        if value != UNBOUND:
            part = term_at(terms, value_of(value))
            if part.functor != shape.functor or part.arity != shape.arity:
                return False
            if not _bind(shape.arguments, part, bindings):
                return False
    return True


@kernel(inline=True)
def _bind(arguments: Array[np.int32], term: Compound, bindings: Array[np.int32]) -> bool:
    for position in range(arity_of(term)):
        value, known = term.arguments[position], resolve(arguments[position], bindings)
        if known == UNBOUND:
            bindings[~arguments[position]] = value
        elif value != known and value != UNBOUND:
            return False
    return True
