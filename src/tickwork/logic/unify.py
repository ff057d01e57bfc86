"""Terms that are stored once each, so that equal terms are equal integers.

A **value** is an atom, UNBOUND, or the `value_of` a stored term with no variables. Since a slot is
either empty or ground, unifying a goal with values is one pass, with no trail and no occurs check.
"""

from typing import Annotated

import numpy as np

from tickwork.core.hashmap import MISSING, HashMap, lookup, store
from tickwork.core.kernel import kernel
from tickwork.core.limits import ARITY
from tickwork.core.machine_ops import wrap
from tickwork.core.random import GOLDEN
from tickwork.core.rows import I4, I8, Array, Row
from tickwork.core.state import Tables
from tickwork.core.terms import UNBOUND, resolve
from tickwork.core.vector import Vector, reserve
from tickwork.logic.rules import NONE, Goal, Script


class Compound(Row):
    functor: I8
    arguments: Annotated[Array[np.int32], ARITY]
    arity: I4
    meaning: I4
    """Free for whoever stored the term. It starts as NONE."""


class Compounds(Tables):
    rows: Vector[Compound]
    by_hash: HashMap


@kernel(inline=True)
def value_of(index: int) -> int:
    """The value of a stored term, and equally the index of such a value."""
    return -2 - index


@kernel(inline=True)
def draft(terms: Compounds, functor: int, arity: int) -> Compound:
    """A spare row. Fill in its arguments, and then `intern` it or leave it."""
    reserve(terms.rows, 1)
    term = terms.rows.cells[terms.rows.count]
    term.functor, term.arity, term.meaning = functor, arity, NONE
    return term


@kernel(inline=True)
def fill(term: Compound, arguments: Array[np.int32], bindings: Array[np.int32]) -> bool:
    """Give a draft the values of these arguments. Tells whether they all have one."""
    is_ground = True
    for position in range(term.arity):
        term.arguments[position] = resolve(arguments[position], bindings)
        is_ground &= term.arguments[position] != UNBOUND
    return is_ground


@kernel
def intern(terms: Compounds) -> int:
    """The index of the term that equals the draft, which is kept if it is the first."""
    rows = terms.rows
    term = rows.cells[rows.count]
    key = term.functor
    for position in range(term.arity):
        key = wrap(key * GOLDEN + term.arguments[position])
    while True:
        index = lookup(terms.by_hash, key)
        if index == MISSING:
            store(terms.by_hash, key, rows.count)
            rows.count += 1
            return rows.count - 1
        if _same(rows.cells[index], term):
            return index
        key = wrap(key + 1)


@kernel(inline=True)
def _same(one: Compound, other: Compound) -> bool:
    for position in range(one.arity):
        if one.arguments[position] != other.arguments[position]:
            return False
    return one.functor == other.functor and one.arity == other.arity


@kernel
def build(terms: Compounds, script: Script, goal: Goal, bindings: Array[np.int32]) -> None:
    """Give a value to each of a goal's nested terms whose parts all have one."""
    index = goal.last_shape
    while index > goal.first_shape:
        index -= 1
        shape = script.shapes.cells[index]
        is_open = bindings[shape.slot] == UNBOUND
        if is_open and fill(draft(terms, shape.functor, shape.arity), shape.arguments, bindings):
            bindings[shape.slot] = value_of(intern(terms))


@kernel
def unify(
    terms: Compounds, script: Script, goal: Goal, term: Compound, bindings: Array[np.int32]
) -> bool:
    """Match a goal with a term's arguments. An UNBOUND argument matches anything."""
    if not _bind(goal.arguments, term, bindings):
        return False
    for index in range(goal.first_shape, goal.last_shape):
        shape = script.shapes.cells[index]
        value = bindings[shape.slot]
        if value >= 0:
            return False
        if value != UNBOUND:
            part = terms.rows.cells[value_of(value)]
            if part.functor != shape.functor or part.arity != shape.arity:
                return False
            if not _bind(shape.arguments, part, bindings):
                return False
    return True


@kernel(inline=True)
def _bind(arguments: Array[np.int32], term: Compound, bindings: Array[np.int32]) -> bool:
    for position in range(term.arity):
        value, known = term.arguments[position], resolve(arguments[position], bindings)
        if known == UNBOUND:
            bindings[~arguments[position]] = value
        elif value != known and value != UNBOUND:
            return False
    return True
