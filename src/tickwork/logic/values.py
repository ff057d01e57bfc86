"""What a reasoner can ask about numbers.

A **cell** is the literal of an attribute, or the subject of a count. A **formula** is a compiled
number. A **computed** predicate stands for a comparison, and its facts are worked out when asked.
To the prover a cell is a fact too, which says that some value is believed of it.

The work is done by whatever is bound to `knowledge.evaluator`, so a world that has none of these
compiles only the calls. Nothing here may be called while that is unbound.
"""

import numpy as np

from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.jit.late import invoke
from tickwork.core.kernel import Code, feature_test, kernel
from tickwork.core.notation.terms import predicate_of
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Knowledge


class Nature(Code):
    """What a predicate is."""

    STORED = 0
    ATTRIBUTE = 1
    COMPUTED = 2
    COMPOUND = 3
    """It stands for an `or`, or for what a `not` denies, and only rules conclude it."""
    NEARNESS = 4
    VISIBILITY = 5
    """These two relate a pair of places, by the map that is believed. No plan changes them."""


class ValueRequest(Code):
    """What the evaluator is asked. Each has one operand."""

    VALUE = 0
    SUPPOSE = 1
    EVALUATE = 2
    SHORTFALL = 3
    CITE = 4
    """Test a computed fact or a cell, and add what the answer rests on to the prover's support."""
    LIST = 5
    """Put those of a predicate that fit `knowledge.given` and hold among the prover's facts."""
    FORK = 6
    CONCLUDE = 7
    """Believe `knowledge.number` of a cell, on the mind's own authority."""
    FORGET = 8
    """Answers whether the belief is gone, or else has been put right by what is in view."""
    DELIVER = 9
    RETIME = 10
    """Bring the drives whose `:rises` is computed up to date."""
    TRAIT = 11
    """A formula about the mind alone, whose draws are made once for its life."""
    IS_GUESS = 12
    """Whether a computed literal rests on a value that is out of view."""
    TEST = 13
    """Whether a computed fact holds. Unlike CITE, it does not say why."""


@feature_test("numbers")
def has_evaluator(knowledge: Knowledge) -> bool:
    return knowledge.evaluator.address != 0


@kernel(inline=True)
def nature_of(knowledge: Knowledge, predicate: int) -> int:
    natures = knowledge.natures
    return natures[predicate] if 0 <= predicate < len(natures) else Nature.STORED


@feature_test("numbers")
def is_computed(knowledge: Knowledge, literal: int) -> bool:
    return nature_of(knowledge, predicate_of(literal)) == Nature.COMPUTED


@feature_test("numbers")
def is_attribute(knowledge: Knowledge, literal: int) -> bool:
    return nature_of(knowledge, predicate_of(literal)) == Nature.ATTRIBUTE


@feature_test("numbers")
def is_evaluated(knowledge: Knowledge, predicate: int) -> bool:
    """Whether the evaluator has the facts of a predicate, rather than assertions and rules."""
    nature = nature_of(knowledge, predicate)
    return nature != Nature.STORED and nature != Nature.COMPOUND


@feature_test("numbers")
def is_condition(knowledge: Knowledge, literal: int) -> bool:
    """Whether it stands for a condition, and so can be neither perceived nor asserted."""
    nature = nature_of(knowledge, predicate_of(literal))
    return nature != Nature.STORED and nature != Nature.ATTRIBUTE


@feature_test("numbers")
def is_spatial(knowledge: Knowledge, literal: int) -> bool:
    nature = nature_of(knowledge, predicate_of(literal))
    return nature == Nature.NEARNESS or nature == Nature.VISIBILITY


@kernel(inline=True)
def request(knowledge: Knowledge, what: int, operand: int) -> int:
    return invoke(knowledge.evaluator, what, operand)


@kernel(inline=True)
def _number(knowledge: Knowledge, what: int, operand: int) -> float:
    request(knowledge, what, operand)
    return float(knowledge.number[0])


@kernel
def value_of(knowledge: Knowledge, cell: int) -> float:
    """What is supposed, or else believed, or else the attribute's `:start`. A count is exact."""
    return _number(knowledge, ValueRequest.VALUE, cell)


@kernel
def suppose_value(knowledge: Knowledge, cell: int, value: float) -> None:
    """Put it in `knowledge.supposed`, rounded and clamped as the world would."""
    knowledge.number[0] = value
    request(knowledge, ValueRequest.SUPPOSE, cell)


@kernel(inline=True)
def conclude_value(knowledge: Knowledge, cell: int, value: float) -> None:
    knowledge.number[0] = value
    request(knowledge, ValueRequest.CONCLUDE, cell)


@kernel(inline=True)
def evaluate_trait(knowledge: Knowledge, formula: int) -> float:
    return _number(knowledge, ValueRequest.TRAIT, formula)


@kernel
def evaluate(knowledge: Knowledge, formula: int, bindings: Array[np.int32]) -> float:
    """0 if it has no value, and 1 or 0 for a test. It fills `knowledge.cells_read`."""
    copy_cells(knowledge.given, 0, bindings, 0, min(len(bindings), len(knowledge.given)))
    return _number(knowledge, ValueRequest.EVALUATE, formula)


@kernel
def shortfall(knowledge: Knowledge, literal: int) -> float:
    """0 if a computed literal holds, and otherwise how far apart its sides are, or else 1.

    It fills `knowledge.cells_read`.
    """
    return _number(knowledge, ValueRequest.SHORTFALL, literal)


@kernel(inline=True)
def fork_values(knowledge: Knowledge) -> None:
    """Copy the believed values, for a thought that will resume with `knowledge.is_forked` set."""
    if has_evaluator(knowledge):
        request(knowledge, ValueRequest.FORK, 0)
