"""Believed values. They have their own layer, since an `Assertion` has no room for a number."""

from typing import Annotated

import numpy as np

from tickwork.core.containers.ragged import Ragged
from tickwork.core.kernel import Code
from tickwork.core.limits import ARITY
from tickwork.core.marks import By, Refers, Sorted
from tickwork.core.rows import I1, I4, I8, Array, Flag, Matrix, Row
from tickwork.core.state import Derived, Tables
from tickwork.flow.ways import Ways
from tickwork.language.attributes import Range
from tickwork.logic.knowledge import FRESH

FELT, IN_VIEW = FRESH, FRESH + 1
"""The ticks of a value that the body reports, and of one that another sense shows now."""


class Says(Code):
    """What a `Reading` says."""

    VALUE = 0
    NEW_VIEWS = 1
    """Whatever was in view is so no longer, unless it is read again."""
    PARTING = 2
    """The same of the values of one agent, its `source`."""
    UNWRITTEN = 3
    """The cells of its attribute and place that have not been read have their `:start`."""


STATED = 5
"""The argument of a `tell` that has one more than the index of its statement, or 0."""


class BelievedValue(Row):
    literal: Annotated[I8, Refers("literal")]
    """The cell of an attribute, or the subject of a count that is too large for a literal."""
    word: I8
    tick: I4
    source: Annotated[I4, Refers("atom")]
    confidence: I1


class Reading(Row):
    """A percept of a value."""

    literal: I8
    word: I8
    mind: I4
    source: I4
    tick: I4
    says: I1


class CompiledFormula(Row):
    slots: Annotated[Array[np.int32], ARITY]
    """By argument, where the machine keeps it. Slot 0 is `self`, and the given ones follow."""
    entry: I4
    arity: I4
    given: I4
    is_number: Flag
    """Otherwise it is a test."""
    draws_afresh: Flag


class ValueBeliefs(Tables):
    """It has rows only in a world whose minds have numbers."""

    own: Annotated[Ragged[BelievedValue], By("slot", optional=True), Sorted("literal")]
    forks: Annotated[Ragged[BelievedValue], By("slot", optional=True)]
    """As they were when a thought that is still suspended began."""
    rates: Annotated[Matrix[np.int64], By("slot", "need", optional=True)]
    """What a computed `:rises` last came to."""

    is_used: Derived[int]
    common: Derived[Array[BelievedValue]]
    heritage: Derived[Ragged[BelievedValue]]
    """By temperament, what a mind is born believing."""
    ranges: Derived[Array[Range]]
    """By predicate."""
    is_field: Derived[Array[np.bool_]]
    """By predicate, whether every place has a value, and no formula asks when one was seen."""
    statements: Derived[Array[np.int32]]
    """The formulas of the numbers that steps of speech state."""
    formulas: Derived[Array[CompiledFormula]]
    tests: Derived[Array[np.int32]]
    """By computed predicate, its formula for when no argument is given. See `Formulas.tests`."""
    both_ways: Derived[Ways]
    """The map as `near` sees it."""
    seed: Derived[int]

    def fit(self, slots: int) -> None:
        """Have a row for each slot, or none. A save may come from a model that differed in that."""
        rows = slots * self.is_used
        for lists in self.own, self.forks:
            if len(lists) != rows:
                lists.lay_out(np.zeros(rows, np.int32))
        if len(self.rates) != rows:
            self.rates = np.zeros((rows, self.rates.shape[1]), np.int64)
